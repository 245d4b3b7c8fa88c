"""Scales for a contest of one race, learned from how past ones would have been forecast.

The marginal likelihood is ruled by how polls differ from one another, and fits the walk to their
week-to-week wobble. So it gives only the polls' own scales here. The rest maximise the log score of
the results given the polls, as they stood at several distances from the vote.
"""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hustings.elections import Election
from hustings.engine.arrays import Floats
from hustings.evaluate.calibration import likelihoods
from hustings.evaluate.calibration.learning import rounded
from hustings.evaluate.calibration.search import REACH, Belief, maximise
from hustings.evaluate.calibration.trials import Trials
from hustings.model import Parameters
from hustings.model.observations import Observations
from hustings.model.posterior import observe

# Older polls add nothing to a forecast but the time that it takes.
LATEST_POLLS = 60
# The shares of the vote are known this long after it.
COUNTED = dt.timedelta(days=30)
# The search ends when its next step would be about a fifth of a standard error.
MAX_STEPS, NUDGE, TOLERANCE = 20, 1e-4, 0.04
# The prior sds, in logs, of the scales that the polls alone can tell.
POLLING = {"polling.design_effect": 0.7, "polling.noise": 0.7, "polling.house": 0.7}
# One race cannot tell these from the part that each follows, so their ratio is a judgement.
FOLLOWS = {
    "error.race": "error.national",
    "walk.race": "walk.national",
    "polling.house_race": "polling.house",
}


def observed_on(
    election: Election, polls: pd.DataFrame, parameters: Parameters, day: dt.date
) -> Observations | None:
    """Stage one, from the latest polls that had ended by `day`, if any had."""
    ended = polls[polls["end"] <= pd.Timestamp(day)].tail(LATEST_POLLS)
    return observe(election, ended, parameters, day) if len(ended) else None


def priors_around(start: Parameters, sds: Mapping[str, float]) -> dict[str, Belief]:
    """Each prior is normal for a slope or a weight, and log-normal for anything else."""
    effects = ("error.size_slope", "walk.levelling", "nation.last")
    return {
        name: Belief("effect" if name in effects else "scale", start.get(name), sd)
        for name, sd in sds.items()
    }


def following(parameters: Parameters, start: Parameters) -> Parameters:
    """With each of `FOLLOWS` in the ratio that `start` has."""
    return parameters.replace(
        {
            part: parameters.get(leader) * start.get(part) / start.get(leader)
            for part, leader in FOLLOWS.items()
        }
    )


def with_values(parameters: Parameters, found: Mapping[str, Belief]) -> Parameters:
    values = {name: belief.value for name, belief in found.items()}
    return following(parameters.replace(values), parameters)


def fit_polls(
    observed: Sequence[Observations], parameters: Parameters, priors: Mapping[str, Belief]
) -> dict[str, Belief]:
    """By the marginal likelihood of the polls alone."""

    def log_likelihood(trial: Parameters) -> float:
        trial = following(trial, parameters)
        return sum(likelihoods.of_polls(each, trial) for each in observed)

    return maximise(log_likelihood, parameters, priors)


def fit_results(
    trials: Trials, parameters: Parameters, priors: Mapping[str, Belief]
) -> dict[str, Belief]:
    """By the weighted log score of the trials' answers, with each prior's mode and Laplace sd.

    The outer products of the answers' gradients stand for the curvature (Berndt, Hall, Hall and
    Hausman, 1974), which takes a fifth of the evaluations that `maximise` would.
    """

    def scores(sds: Floats) -> Floats:
        values = {
            name: prior.moved(z) for (name, prior), z in zip(priors.items(), sds, strict=True)
        }
        return trials.log_scores(following(parameters.replace(values), parameters))

    weights, units = trials.weights, np.eye(len(priors))
    point = np.zeros(len(priors))
    here = scores(point)
    for _ in range(MAX_STEPS):
        slopes = np.array([scores(point + NUDGE * unit) - here for unit in units]) / NUDGE
        precision, rise = slopes * weights @ slopes.T + units, slopes @ weights - point
        step = np.linalg.solve(precision, rise)
        if step @ rise < TOLERANCE:
            break
        for size in 0.5 ** np.arange(MAX_STEPS):
            ahead = np.clip(point + size * step, -REACH, REACH)
            there = scores(ahead)
            if weights @ (there - here) > (ahead @ ahead - point @ point) / 2:
                break
        point, here = ahead, there
    spreads = np.sqrt(np.linalg.inv(precision).diagonal())
    return {
        name: Belief(prior.kind, prior.moved(z), prior.sd * float(spread))
        for (name, prior), z, spread in zip(priors.items(), point, spreads, strict=True)
    }


def finished(
    parameters: Parameters,
    found: Mapping[str, Belief],
    *,
    name: str,
    known: dt.date,
    fitted_on: Iterable[str],
) -> Parameters:
    """With a record of where the numbers came from."""
    changes: dict[str, Any] = {
        "name": name,
        "known": known,
        "fitted_on": list(fitted_on),
        "uncertainty": {key: (b.moved(1) - b.moved(-1)) / 2 for key, b in sorted(found.items())},
    }
    for section in {key.partition(".")[0] for key in found}:
        method = "Marginal likelihood" if section == "polling" else "Log score of the results"
        changes[f"{section}.source"] = f"{method} of fitted_on, from {parameters.name!r}"
    return Parameters.model_validate(rounded(parameters.replace(changes).model_dump()))
