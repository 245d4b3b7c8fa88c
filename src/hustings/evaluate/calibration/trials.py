"""Past forecasts of one race, repeated under other parameters a thousand at a time.

Solving each again would take minutes for one trial of the parameters. So stage one, the polls'
evidence, is held as it was found, and stage two of `model.posterior` is done on stacked arrays. In
one race without a lean, every covariance is a multiple of the parties' own:

    opinion = f² P + newcomers and surprises,    error = e² P,    drift = days w² P

What is scored is the log-ratio of the votes of two sets of parties, such as one against all others.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy.special import logsumexp, ndtr

from hustings import engine
from hustings.elections import Election
from hustings.engine.arrays import Bools, Floats
from hustings.model import Parameters
from hustings.model.observations import Observations
from hustings.model.parties import (
    has_last,
    is_new,
    levelling,
    party_scales,
    restored,
    same_bloc,
    strength_loadings,
    surprises,
)
from hustings.model.priors import USUAL_UNDECIDED, priors_for

# These leave only the newcomers' part of the prior, and the last result at its full weight.
BARE_PRIOR = {
    **{f"fundamentals.{key}": 0.0 for key in ("national", "similar", "together", "no_lean")},
    "fundamentals.race": 1e-4,
    "nation.last": 1.0,
    "parties.surprise": 0.0,
}


@dataclass(frozen=True)
class Trial:
    """What no parameter of stage two changes about one forecast, or about a stack of them.

    Attributes:
        precision, vector: (parties, parties) and (parties,), the evidence about the strengths.
        levels: (parties,) the rough shares.
        scaled: (parties,) whether its scale follows its size.
        new: (parties,) whether it is a new party.
        together: (parties, parties) whether two are in one bloc.
        known: (parties,) false for a newcomer.
        strengths: (parties,) as expected. A newcomer's is against all the known parties together.
        newcomers: (parties, parties) the prior covariance that newcomers add.
        surprises: (parties,) how far each is from its last share.
        has_last: Whether the election file gives the last result.
        undecided: The square of the undecided share, less that of the usual one.
        horizon: Days from the latest poll to the vote.
    """

    precision: Floats
    vector: Floats
    levels: Floats
    scaled: Bools
    new: Bools
    together: Bools
    known: Bools
    strengths: Floats
    newcomers: Floats
    surprises: Floats
    has_last: Bools
    undecided: Floats
    horizon: Floats


def trial_of(observed: Observations, election: Election, as_of: dt.date) -> Trial:
    """From stage one of `election`, or of one that differs from it only in `last` and `bloc`."""
    parameters = observed.priors.parameters.replace(BARE_PRIOR)
    priors = priors_for(election, parameters, as_of, observed.sample)
    evidence, size = observed.fit.evidence, len(election.sides) - 1
    ratios = np.hstack([np.eye(size), -np.ones((size, 1))])
    known, strengths = priors.expectation.known[0], priors.expectation.strengths[0]
    return Trial(
        precision=ratios.T @ evidence.precision[:size, :size] @ ratios,
        vector=ratios.T @ evidence.vector[:size],
        levels=priors.parties.levels[0],
        scaled=(known | np.isfinite(observed.sample.recent[0])) & (size > 1),
        new=is_new(election),
        together=same_bloc(election),
        known=known,
        strengths=strengths - ~known * logsumexp(strengths[known]),
        newcomers=np.pad(priors.covariance[:size, :size], (0, 1)),
        surprises=surprises(election, priors.parties.levels[1]),
        has_last=np.array(has_last(election)),
        undecided=np.maximum(priors.undecided[0] ** 2 - USUAL_UNDECIDED**2, 0),
        horizon=np.array(observed.sample.horizon),
    )


@dataclass(frozen=True)
class Question:
    """The log-ratio of the votes of the parties `one` and `other`, each (parties,), as it came."""

    one: Bools
    other: Bools
    answer: float
    weight: float


class Trials:
    """Forecasts, each with its questions. Results have an entry a question, in the order given."""

    def __init__(self, asked: Sequence[tuple[Trial, Sequence[Question]]]) -> None:
        by_size: dict[int, list[int]] = defaultdict(list)
        for place, (trial, _) in enumerate(asked):
            by_size[len(trial.levels)].append(place)
        self.trial = np.repeat(np.arange(len(asked)), [len(each) for _, each in asked])
        questions = [question for _, each in asked for question in each]
        self.answers = np.array([question.answer for question in questions])
        self.weights = np.array([question.weight for question in questions])
        self._stacks = []
        for size, places in by_size.items():
            parts = ([getattr(asked[at][0], part.name) for at in places] for part in fields(Trial))
            own = np.flatnonzero(np.isin(self.trial, places))
            rows = np.searchsorted(places, self.trial[own])
            columns = np.arange(len(rows)) - np.searchsorted(rows, rows)
            # Trials with fewer questions are filled up with that of everyone against everyone.
            sets = np.ones((2, len(places), columns.max(initial=0) + 1, size), bool)
            for at, row, column in zip(own, rows, columns, strict=True):
                sets[:, row, column] = questions[at].one, questions[at].other
            self._stacks.append((Trial(*map(np.array, parts)), own, (rows, columns), sets))

    def predictions(self, parameters: Parameters) -> tuple[Floats, Floats, Floats]:
        """The weights, means and sds of a normal mixture, each (components, questions)."""
        count = len(engine.scale_mixture(parameters.error.tail)[0])
        weights, means, variances = np.zeros((3, count, len(self.answers)))
        for stack, own, (rows, columns), sets in self._stacks:
            chances, mean, covariance = opinion(stack, parameters)
            weights[:, own] = chances[:, rows]
            moments = np.array(_log_ratio(mean, covariance, sets))
            means[:, own], variances[:, own] = moments[..., rows, columns]
        return weights, means, np.sqrt(variances)

    def log_scores(self, parameters: Parameters) -> Floats:
        """The log density of each answer."""
        weights, means, sds = self.predictions(parameters)
        logs = -(((self.answers - means) / sds) ** 2) / 2 - np.log(sds)
        return np.asarray(logsumexp(logs, axis=0, b=weights))

    def ranks(self, parameters: Parameters) -> Floats:
        """The chance that was given to anything less than each answer."""
        weights, means, sds = self.predictions(parameters)
        return np.asarray((weights * ndtr((self.answers - means) / sds)).sum(axis=0))


def opinion(stack: Trial, parameters: Parameters) -> tuple[Floats, Floats, Floats]:
    """Election-day strengths: weights, means and covariances, each (components, trials, ...)."""
    fitted, error, walk = parameters.fundamentals, parameters.error, parameters.walk
    levels, size = stack.levels, stack.levels.shape[1]
    scales = party_scales(levels, parameters.parties) * parameters.parties.new**stack.new
    scales = np.where(stack.scaled, scales, 1.0)
    loadings = strength_loadings(levels, scales, stack.together, parameters.parties)
    parties = loadings @ loadings.swapaxes(1, 2)

    tails, prior_weights = engine.scale_mixture(error.tail)
    before = fitted.variance + fitted.together**2 + fitted.no_lean**2 * ~stack.has_last
    missed = error.variance + (tails[:, None] ** 2 - 1) * error.national**2
    step = walk.variance + (tails[:, None] ** (2 * walk.tail) - 1) * walk.national**2
    missed = missed + step * walk.elapsed(stack.horizon)
    prior = before[:, None, None] * parties + stack.newcomers
    prior += (parameters.parties.surprise * stack.surprises[:, None]) ** 2 * np.eye(size)
    target = prior + missed[..., None, None] * parties

    last = parameters.nation.last * stack.strengths
    whole = np.log((np.exp(last) * stack.known).sum(axis=1, keepdims=True))
    mean = np.where(stack.known, last, stack.strengths + whole)
    polled = mean + error.size_slope * np.log(levels + parameters.parties.floor)
    surprise = stack.vector - _times(stack.precision, polled)
    system = np.eye(size) + stack.precision @ target
    inverse = np.asarray(np.linalg.inv(system), dtype=float)
    pull = _times(inverse, surprise)
    logs = ((_times(target, pull) * surprise).sum(axis=-1) - np.linalg.slogdet(system)[1]) / 2
    weights = prior_weights[:, None] * np.exp(logs - logs.max(axis=0))

    late = parameters.polling.undecided**2 * stack.undecided
    late += stack.has_last * restored(walk.elapsed(stack.horizon), parameters)
    covariance = prior - prior @ inverse @ stack.precision @ prior + late[:, None, None] * parties
    centring = _centring(levels, np.tensordot(prior_weights, covariance, axes=1))
    centring += levelling(levels, walk.elapsed(stack.horizon)[:, None], parameters) * (size > 2)
    return weights / weights.sum(axis=0), mean + centring + _times(prior, pull), covariance


def _centring(levels: Floats, covariance: Floats) -> Floats:
    """As `Posterior.centring`."""
    with_all = _times(covariance, levels)
    variance = np.diagonal(covariance, axis1=1, axis2=2) - 2 * with_all
    variance = variance + (with_all * levels).sum(axis=1, keepdims=True)
    in_top_two = levels >= np.sort(levels, axis=1)[:, -2:-1]
    return np.asarray(-np.maximum(variance - (variance * in_top_two).max(axis=1)[:, None], 0) / 2)


def _log_ratio(mean: Floats, covariance: Floats, sets: Bools) -> tuple[Floats, Floats]:
    """The mean, to second order, and the variance of the log-ratio of two `sets`' votes."""
    odds = np.exp(mean)[:, :, None] * sets[:, None]
    totals = odds @ np.ones(odds.shape[-1])
    slopes = odds / totals[..., None]
    spread = slopes @ covariance
    own = np.diagonal(covariance, axis1=-2, axis2=-1)[:, :, None]
    one, other = np.log(totals) + np.einsum("...i,...i->...", slopes, own - spread) / 2
    return one - other, np.einsum("...i,...i->...", slopes[0] - slopes[1], spread[0] - spread[1])


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("...ij,...j->...i", matrices, vectors))
