"""Calibration from any history: four fits in turn, and then their uncertainty carried forward."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from hustings import engine
from hustings.errors import InputError, did_you_mean
from hustings.evaluate.calibration import hyperpriors, likelihoods
from hustings.evaluate.calibration.nation import fit_nation
from hustings.evaluate.calibration.offices import fit_offices
from hustings.evaluate.calibration.past import Past
from hustings.evaluate.calibration.search import Belief, maximise
from hustings.evaluate.cases import CERTIFIED
from hustings.model import Parameters, load_parameters
from hustings.model.observations import Observations
from hustings.model.priors import priors_for

# Leans and incumbency change their meaning, so an election counts half after this many more.
HALF_LIFE = 1.5
# What other offices teach, and how far (in log sd, or sd) this office may differ from them.
BORROWED = {
    "error.national": 0.25,
    "error.tail": 0.2,
    "error.lean_slope": 0.1,
    "error.lopsided": 0.3,
}
# Results are final, and so usable, this long after election day.
# Scales that multiply others, and so are not themselves standard deviations.
NOT_SDS = ("polling.design_effect", "error.tail", "error.national")

Progress = Callable[[str], None]


@dataclass(frozen=True)
class History:
    """What one set of parameters is learned from.

    Attributes:
        elections: Of the office itself, oldest first.
        related: Of other offices, which inform the national polling error and the tail.
        ballot: Of all offices, for how far they miss together.
        nation: The national regression's rows, as `fit_nation` takes them.
        records: The house effect to expect of each pollster, by name.
    """

    elections: Sequence[Past]
    related: Sequence[Past] = ()
    ballot: Sequence[Past] = ()
    nation: pd.DataFrame | None = None
    records: Mapping[str, float] = field(default_factory=dict)


@engine.one_thread()
def learn(
    history: History,
    *,
    name: str,
    start: str | Parameters = "starting",
    fixed: Iterable[str] = (),
    half_life: float = HALF_LIFE,
    progress: Progress = lambda step: None,
) -> Parameters:
    """Parameters by marginal likelihood, under weak priors around `start`.

    Args:
        fixed: Dotted names to leave at their starting values.
        half_life: In elections, of an election's weight in the fundamentals.
        progress: Told of each step as it begins.
    """
    if not history.elections:
        raise InputError("There is no earlier election to learn from. Choose a later one.")
    start, fixed = load_parameters(start), frozenset(fixed)
    known = [*hyperpriors.FUNDAMENTALS, *hyperpriors.POLLING, *hyperpriors.ERROR]
    for unknown in sorted(fixed.difference(known)):
        raise InputError(
            f"{unknown!r} is not fitted, so it cannot be fixed.{did_you_mean(unknown, known)} "
            "Use a dotted name, such as error.lean_slope."
        )
    parameters = start.replace({"pollsters": history.records, "past_errors": {}})
    parameters = parameters.replace(fit_offices(history.ballot, start))
    if history.nation is not None:
        parameters = parameters.replace(fit_nation(history.nation, start))

    progress("fundamentals")
    weights = 0.5 ** (np.arange(len(history.elections))[::-1] / half_life)
    weighted = list(zip(history.elections, weights.tolist(), strict=True))
    found = maximise(
        lambda trial: sum(
            weight * likelihoods.of_results(past, trial) for past, weight in weighted
        ),
        parameters,
        hyperpriors.weak_priors(hyperpriors.FUNDAMENTALS, start, fixed),
    )
    parameters = _with(parameters, found)

    progress("walk and pollsters")
    polled = _polled(history.elections, parameters)
    found |= maximise(
        lambda trial: sum(likelihoods.of_polls(observed, trial) for _, observed in polled),
        _without_records(parameters),
        hyperpriors.weak_priors(hyperpriors.POLLING, start, fixed),
    )
    parameters = _with(parameters, found)

    progress("shared error")
    priors = hyperpriors.weak_priors(hyperpriors.ERROR, start, fixed)
    priors |= {key: found[key] for key in priors if key in found}
    priors |= _borrow(history.related, start.replace({"polling": parameters.polling}), priors)
    polled = _polled(history.elections, parameters)
    errors, past_errors = _fit_errors(polled, parameters, priors)
    if polled and polled[-1][0] is history.elections[-1]:
        parameters = parameters.replace({"past_errors": past_errors})
    return _finish(parameters, found | errors, history, name)


def _with(parameters: Parameters, found: Mapping[str, Belief]) -> Parameters:
    return parameters.replace({name: belief.value for name, belief in found.items()})


def _without_records(parameters: Parameters) -> Parameters:
    """Records come from these same polls, and would make them look more regular than they were."""
    return parameters.replace({"pollsters": {}})


def _polled(elections: Sequence[Past], parameters: Parameters) -> list[tuple[Past, Observations]]:
    plain = _without_records(parameters)
    return [
        (past, Observations(priors_for(past.election, plain, past.election.date, past.sample)))
        for past in elections
        if past.sample is not None
    ]


def _fit_errors(
    polled: Sequence[tuple[Past, Observations]],
    parameters: Parameters,
    priors: Mapping[str, Belief],
) -> tuple[dict[str, Belief], dict[str, float]]:
    """The shared error's parameters, and the last election's errors by race."""

    def fit(before: Sequence[Mapping[str, float]]) -> dict[str, Belief]:
        def log_likelihood(trial: Parameters) -> float:
            return sum(
                likelihoods.of_errors(*pair, trial.model_copy(update={"past_errors": errors}))
                for pair, errors in zip(polled, before, strict=False)
            )

        return dict(priors) | maximise(log_likelihood, parameters, priors)

    found = fit([{}] * len(polled))
    if "error.persistence" not in priors or not polled:
        return found, {}
    misses = [likelihoods.relative_errors(*pair, _with(parameters, found)) for pair in polled]
    return fit([{}, *misses]), misses[-1]


def _borrow(
    related: Sequence[Past], start: Parameters, priors: Mapping[str, Belief]
) -> dict[str, Belief]:
    polled = _polled(related, start)
    if not polled:
        return {}
    # Offices on one ballot share a national error, so each year counts once.
    weight = len({past.election.date for past, _ in polled}) / len(polled)
    found = maximise(
        lambda trial: weight * sum(likelihoods.of_errors(*pair, trial) for pair in polled),
        start,
        hyperpriors.weak_priors(
            hyperpriors.ERROR, start, frozenset(hyperpriors.ERROR.keys() - priors.keys())
        ),
    )
    return {
        name: Belief(found[name].kind, found[name].value, float(np.hypot(found[name].sd, apart)))
        for name, apart in BORROWED.items()
        if name in found and name in priors
    }


def _finish(
    parameters: Parameters, found: Mapping[str, Belief], history: History, name: str
) -> Parameters:
    """Carry the doubt about the scales into them, and record where everything came from.

    A forecast needs each sd's root mean square under its posterior, not its mode. Doubt about the
    national error is itself a scale shared by all races, so it also joins the tail.
    """
    values = {
        key: belief.moved(belief.sd if belief.kind == "scale" and key not in NOT_SDS else 0.0)
        for key, belief in found.items()
    }
    if "error.national" in found:
        tail = values.get("error.tail", parameters.error.tail)
        values["error.tail"] = min(float(np.hypot(tail, found["error.national"].sd)), 1.0)
    everything = list(dict.fromkeys([*history.elections, *history.related, *history.ballot]))
    changes: dict[str, Any] = {
        "name": name,
        "known": max(past.election.date for past in everything) + CERTIFIED,
        "fitted_on": [past.election.name for past in everything],
        "uncertainty": {key: (b.moved(1) - b.moved(-1)) / 2 for key, b in sorted(found.items())},
    }
    source = f"Marginal likelihood on the elections in fitted_on, from {parameters.name!r}"
    changes |= {f"{key.partition('.')[0]}.source": source for key in found}
    if history.nation is not None:
        years = history.nation.index
        changes["nation.source"] = f"Regression on the national vote, {years[0]}-{years[-1]}"
    return Parameters.model_validate(rounded(parameters.replace(values | changes).model_dump()))


def rounded(document: Any) -> Any:
    """Four figures are more than the data holds, and keep the files the same across machines."""
    if isinstance(document, dict):
        return {key: rounded(value) for key, value in document.items()}
    return float(f"{document:.4g}") if isinstance(document, float) else document
