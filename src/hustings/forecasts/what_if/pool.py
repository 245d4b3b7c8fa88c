"""Weighted draws that answer every combination of a few what-ifs, however unlikely.

The forecast's own draws are topped up with a batch for each combination in which they are too
few. A draw's weight is 1 over the rate at which all the batches together produce its like:
`1 / sum(n_j [it fits batch j] / P_j)`, the balance heuristic of Veach and Guibas (1995).
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hustings.engine.arrays import Floats, Ints
from hustings.engine.truncation import Truncated, truncate
from hustings.errors import InputError
from hustings.forecasts.draws import Draws
from hustings.forecasts.what_if.conditions import Condition
from hustings.forecasts.what_if.scenario import DRAWS_FOR_CHANCE, supposed
from hustings.model import Posterior

OPEN = -1
# Conditions of which at most one can hold: winners of a race, or ranges of one share.
Choice = Sequence[Condition]


class Pool(NamedTuple):
    """The forecast's own draws come first.

    Attributes:
        seats: (draws, parties), as in `Draws.seats`.
        met: (draws, choices) the place of the condition that holds, or `OPEN` if none does.
        weights: (draws,) which add up, over any combination, to its chance.
    """

    seats: Ints
    met: Ints
    weights: Floats


def pooled(
    posterior: Posterior,
    conditions: tuple[Condition, ...],
    draws: Draws,
    choices: Sequence[Choice],
    *,
    worth: int,
) -> Pool:
    """`draws`, which follow `conditions`, with at least `worth` for each combination of `choices`.

    A combination that cannot happen has no draws.
    """
    seats, met = [draws.seats], _met(draws, choices)
    batches = [((OPEN,) * len(choices), float(len(draws)))]

    def within(picks: Sequence[Condition], count: int) -> Truncated:
        region = supposed(posterior, (*conditions, *picks))
        return truncate(*region, count=count, seed=draws.seed + len(batches))

    before = within([], DRAWS_FOR_CHANCE).log_probability if conditions else 0.0
    # The winners on offer may be only some of those who could win.
    options = [[*range(len(choice)), *[OPEN] * choice[0].wins] for choice in choices]
    for combination in itertools.product(*options):
        picks = [own[at] for own, at in zip(choices, combination, strict=True) if at != OPEN]
        weights = _weights(met[_fits(met, combination)], batches)
        if weights.sum() ** 2 > worth * (weights @ weights) or _wins_and_misses(picks):
            continue
        try:
            found = within(picks, worth)
        except InputError:
            continue
        if found.draws is not None:
            # Draws that repeat would pass for independent ones.
            free = found.draws[:: round(worth / found.effective), : len(posterior.geometry.free)]
            batch = Draws.of(posterior.priors, free.copy(), draws.seed + len(batches))
            seats.append(batch.seats)
            met = np.vstack([met, _met(batch, choices)])
            batches.append((combination, len(batch) * math.exp(before - found.log_probability)))
    return Pool(np.vstack(seats), met, _weights(met, batches))


def _met(draws: Draws, choices: Sequence[Choice]) -> Ints:
    ballots, met = draws.priors.ballots, np.full((len(draws), len(choices)), OPEN)
    for column, choice in zip(met.T, choices, strict=True):
        for at, each in enumerate(choice):
            race, party = ballots.codes.index(each.race or ""), ballots.sides.index(each.party)
            share, (low, high) = draws.shares[:, race, party], each.bounds
            holds = draws.winner[:, race] == party if each.wins else (low < share) & (share < high)
            column[holds] = at
    return met


def _fits(met: Ints, combination: Sequence[int]) -> NDArray[np.bool_]:
    wanted = np.array(combination, dtype=int)
    return np.asarray(((met == wanted) | (wanted == OPEN)).all(axis=1))


def _weights(met: Ints, batches: Sequence[tuple[Sequence[int], float]]) -> Floats:
    return np.asarray(1 / sum(rate * _fits(met, combination) for combination, rate in batches))


def _wins_and_misses(picks: Sequence[Condition]) -> bool:
    """The most votes from under a threshold, which the sampler would be slow to give up on."""
    winners = {each.party for each in picks if each.wins}
    return any(each.party in winners and each.high is not None for each in picks)
