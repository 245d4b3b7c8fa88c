"""Calibration from any history: an election at a time, and then the doubt carried forward."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from hustings import engine
from hustings.errors import InputError, did_you_mean
from hustings.evaluate.calibration import hyperpriors, likelihoods
from hustings.evaluate.calibration.nation import fit_nation
from hustings.evaluate.calibration.national_error import Misses, fit_national_error
from hustings.evaluate.calibration.offices import fit_offices, yearly_misses
from hustings.evaluate.calibration.past import Past
from hustings.evaluate.calibration.search import Belief
from hustings.evaluate.calibration.updating import Learned
from hustings.evaluate.cases import CERTIFIED
from hustings.model import Parameters, load_parameters
from hustings.model.fundamentals import unknown_weight_sd
from hustings.model.observations import Observations
from hustings.model.priors import priors_for

# Leans and incumbency change their meaning, so an election counts half after this many more.
HALF_LIFE = 1.5
# Scales that multiply others, and the median of a scale, need no root mean square.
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
        earlier: The office's national polling errors before `elections` have polls.
        elsewhere: Other records of national polling errors.
    """

    elections: Sequence[Past]
    related: Sequence[Past] = ()
    ballot: Sequence[Past] = ()
    nation: pd.DataFrame | None = None
    records: Mapping[str, float] = field(default_factory=dict)
    earlier: Misses = field(default_factory=lambda: Misses.joined([]))
    elsewhere: Sequence[Misses] = ()


@dataclass(frozen=True)
class Lessons:
    """What an office's elections have taught, up to one of them.

    Attributes:
        national: Each polled election's national error.
        misses, past_errors: The latest election's errors by race, as `race_misses` gives them.
    """

    fundamentals: Learned
    polling: Learned
    error: Learned
    national: tuple[Misses, ...] = ()
    misses: Mapping[str, float] = field(default_factory=dict)
    past_errors: Mapping[str, float] = field(default_factory=dict)

    @property
    def beliefs(self) -> dict[str, Belief]:
        return self.fundamentals.beliefs | self.polling.beliefs | self.error.beliefs

    def applied(self, start: Parameters) -> Parameters:
        values = {name: belief.value for name, belief in self.beliefs.items()}
        return start.replace({**values, "past_errors": self.past_errors})


# The lessons up to each election, by how they were reached, for as long as the election is kept.
_REMEMBERED: WeakKeyDictionary[Past, dict[object, Lessons]] = WeakKeyDictionary()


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

        θ = argmax of log p(θ) + Σ log p(an election's polls and results | θ)

    `hustings.evaluate.calibration` gives the steps, and each election's weight in the sum.

    Args:
        history: The past elections to learn from.
        name: The name of the result.
        start: The parameters on which the priors are centred.
        fixed: Dotted names to leave at their starting values.
        half_life: In elections, of an election's weight in the fundamentals.
        progress: Told of each step as it begins.

    Returns:
        The parameters, with their standard errors.

    Examples:
        >>> from hustings import datasets, load_election
        >>> from hustings.evaluate.calibration import History, Past
        >>> election = load_election("us-governor-2020")
        >>> polls = datasets.public_polls(election).table  # public data
        >>> past = Past(election, polls, datasets.results(election)["share"])
        >>> learn(History([past]), name="from 2020").fitted_on
        ('us-governor-2020',)
    """
    start, fixed = load_parameters(start), frozenset(fixed)
    lessons = lessons_of(history.elections, start, fixed, half_life, progress)[-1]
    found = lessons.beliefs
    if lessons.national:
        own = Misses.joined([history.earlier, *lessons.national])
        others = [yearly_misses(history.related, start), *history.elsewhere]
        found |= fit_national_error(own, others, start, fixed)
    changes = {"pollsters": history.records} | fit_offices(history.ballot, start)
    if history.nation is not None:
        changes |= fit_nation(history.nation, start)
    return _finish(lessons.applied(start).replace(changes), found, history, name)


def lessons_of(
    elections: Sequence[Past],
    start: Parameters,
    fixed: frozenset[str] = frozenset(),
    half_life: float = HALF_LIFE,
    progress: Progress = lambda step: None,
) -> list[Lessons]:
    """The lessons after each election. Those of a history already learned from are not redone."""
    if not elections:
        raise InputError("There is no earlier election to learn from. Choose a later one.")
    steps = hyperpriors.FUNDAMENTALS, hyperpriors.POLLING, hyperpriors.ERROR
    priors = [hyperpriors.weak_priors(step, start, fixed) for step in steps]
    weights = _unknown_weights(elections)
    priors[0] |= {name: prior for name, prior in weights.items() if name not in fixed}
    known = [*(name for step in steps for name in step), *hyperpriors.NATIONAL_ERROR, *weights]
    for unknown in sorted(fixed.difference(known)):
        raise InputError(
            f"{unknown!r} is not fitted, so it cannot be fixed.{did_you_mean(unknown, known)} "
            "Use a dotted name, such as error.lean_slope."
        )
    # Records come from these same polls, and would make them look more regular than they were.
    start = start.replace({"pollsters": {}})
    first, second, third = map(Learned.nothing, priors)
    found = [Lessons(first, second, third)]
    settings = start.to_toml(), fixed, half_life, tuple(weights.items())
    for place, past in enumerate(elections):
        remembered, key = _REMEMBERED.setdefault(past, {}), (settings, *elections[:place])
        if key not in remembered:
            progress(f"learning from {past.election.name}")
            remembered[key] = _after(found[-1], past, start, half_life)
        found.append(remembered[key])
    return found[1:]


def _unknown_weights(elections: Sequence[Past]) -> dict[str, Belief]:
    """Priors for the files' own predictors that state no weight."""
    priors: dict[str, Belief] = {}
    for past in elections:
        for name, (predictor, strengths) in past.unpolled.predictors.own.items():
            if predictor.weight is None and strengths.any():
                prior = Belief("effect", 0.0, unknown_weight_sd(strengths))
                priors.setdefault(f"predictors.{name}", prior)
    return priors


def _after(before: Lessons, past: Past, start: Parameters, half_life: float) -> Lessons:
    faded = before.fundamentals.faded(0.5 ** (1 / half_life))
    fundamentals = faded.after(partial(likelihoods.of_results, past), before.applied(start))
    now, sample = replace(before, fundamentals=fundamentals), past.sample
    if sample is None:
        return replace(now, misses={}, past_errors={})

    def observed(lessons: Lessons) -> tuple[Observations, Parameters]:
        parameters = lessons.applied(start)
        priors = priors_for(past.election, parameters, past.election.date, sample)
        return Observations(priors), parameters

    def with_error(lessons: Lessons) -> Lessons:
        polls, parameters = observed(lessons)
        error = before.error.after(partial(likelihoods.of_errors, past, polls), parameters)
        return replace(lessons, error=error)

    # Until the shared error has been fitted once, the polls' scales would make up for it.
    polls, parameters = observed(now if before.national else with_error(now))
    polling = before.polling.after(partial(likelihoods.of_polls_given, past, polls), parameters)
    now = with_error(replace(now, polling=polling))
    polls, parameters = observed(now)
    misses, past_errors = likelihoods.race_misses(past, polls, parameters)
    national = (*before.national, likelihoods.national_miss(past, polls, parameters))
    return replace(now, national=national, misses=misses, past_errors=past_errors)


def _finish(
    parameters: Parameters, found: Mapping[str, Belief], history: History, name: str
) -> Parameters:
    """Carry the doubt about the scales into them, and record where everything came from.

    A forecast needs each sd's root mean square under its posterior, not its mode. Doubt about the
    national error is itself a scale shared by all races, so it joins the tail instead.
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
    changes.pop("predictors.source", None)
    if history.nation is not None:
        years = history.nation.index
        changes["nation.source"] = f"Regression on the national vote, {years[0]}-{years[-1]}"
    return Parameters.model_validate(rounded(parameters.replace(values | changes).model_dump()))


def rounded(document: Any) -> Any:
    """Four figures are more than the data holds, and keep the files the same across machines."""
    if isinstance(document, dict):
        return {key: rounded(value) for key, value in document.items()}
    return float(f"{document:.4g}") if isinstance(document, float) else document
