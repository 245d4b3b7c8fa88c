"""How far each party's strength moves and misses, and with which others'.

Every sd in `Parameters` is that of the log-ratio of two equal parties that have the whole vote. A
smaller party moves fewer points but more in proportion, so its strength has the sd

    sd * w / sqrt(2),   w = ((share + floor) / (1/2 + floor)) ** -smallness

With a smallness of 1/2, a share's sd is in proportion to sqrt(share * (1 - share)). The w of a race
are divided by the root mean square that its top two would have if they stood alone. So two parties
have the stated sd however they divide the vote, and a third without support changes nothing. A
regional party goes by its share in the districts where it stands, and a new party's w is
multiplied by `new`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from hustings.counting import reach
from hustings.elections import Election
from hustings.engine.arrays import Bools, Floats
from hustings.model.geometry import Geometry
from hustings.model.parameters import Parameters, Parties, Similarity, Spread

# The record is of forecasts up to a year out.
LONGEST_LEVELLING = 400
# The correlation of a runoff with its two parties' ratio in the first round. A judgement.
RUNOFF_LINK = 0.5


@dataclass(frozen=True)
class PartyLoadings:
    """Each party's loadings on independent factors, for a part of the model with an sd of 1.

    Attributes:
        levels: (races, parties) the shares that set the scales.
        variances: (races, parties) of each strength.
        by_race: (races, parties, factors) for what is a race's own. The nation's serves for all
            that races share.
        basis: (factors, parties) each factor as a mix of one standard normal a party.
    """

    geometry: Geometry
    levels: Floats
    variances: Floats
    by_race: Floats
    basis: Floats

    @property
    def national(self) -> Floats:
        """(parties, factors)."""
        return np.asarray(self.by_race[self.geometry.ballots.nation])

    @cached_property
    def shared(self) -> Floats:
        """(free, factors) the free coordinates' loadings for a part that races share.

        A runoff has the sd of any duel. Most of its voters are not its two parties' own, so it
        follows their factors only in part, and has a further factor for the rest.
        """
        shared = tidy(self.geometry.free_ratios(np.broadcast_to(self.national, self.by_race.shape)))
        is_runoff = self.geometry.free_race > self.geometry.ballots.nation
        shared[is_runoff] *= RUNOFF_LINK / np.linalg.norm(shared[is_runoff], axis=1, keepdims=True)
        rest = np.arange(len(shared))[:, None] == np.flatnonzero(is_runoff)
        return np.hstack([shared, np.sqrt(1 - RUNOFF_LINK**2) * rest])

    @cached_property
    def own(self) -> Floats:
        """(free, factors) the same for a race's own part."""
        return tidy(self.geometry.free_ratios(self.by_race))

    def within(self, variance: Floats) -> Floats:
        """(free, free): the covariance of a part of this `variance` in each race, and no other."""
        race = self.geometry.free_race
        return np.asarray(self.geometry.same_race * variance[race] * self._own_products)

    def between(self, covariance: Floats | float) -> Floats:
        """(free, free): the covariance of a shared part, given its `covariance` between races."""
        if isinstance(covariance, np.ndarray):
            covariance = covariance[self.geometry.free_race][:, self.geometry.free_race]
        return np.asarray(covariance * self._shared_products)

    def covariance(self, spread: Spread, similarity: Similarity) -> Floats:
        """(free, free): a covariance of races times one of parties, for each of the three parts."""
        geometry, race = self.geometry, self.geometry.free_race
        similar, state = geometry.similar(similarity)[race], geometry.by_state[race]
        own = np.where(
            geometry.same_race, geometry.is_local[race], similarity.state * state @ state.T
        )
        shared = spread.national**2 + spread.similar**2 * similar @ similar.T
        return np.asarray(
            shared * self._shared_products + spread.race**2 * own * self._own_products
        )

    @cached_property
    def _shared_products(self) -> Floats:
        return self.shared @ self.shared.T

    @cached_property
    def _own_products(self) -> Floats:
        return self.own @ self.own.T


def same_bloc(election: Election) -> Bools:
    """(parties, parties)."""
    blocs = [getattr(election.parties.get(side), "bloc", None) for side in election.sides]
    return np.array([[bloc is not None and bloc == other for other in blocs] for bloc in blocs])


def has_last(election: Election) -> bool:
    """Whether the file gives the last shares of two parties or more."""
    return sum(bool(party.last) for party in election.parties.values()) > 1


def is_new(election: Election) -> Bools:
    """(parties,) those without a last share, in a file that gives the others'."""
    lacking = [side for side, party in election.parties.items() if not party.last]
    return np.isin(election.sides, lacking) & has_last(election)


def surprises(election: Election, levels: Floats) -> Floats:
    """(parties,) how far in logs the nation's `levels` are from the last shares, where given.

    A last share says little of a party that has since grown fiftyfold. Widening its prior by as
    much makes that prior heavy-tailed, so that its pull fades as the party leaves it behind.
    """
    last = np.array([getattr(election.parties.get(s), "last", None) or 0 for s in election.sides])
    given, found = (last > 0) & (levels > 0), np.zeros_like(levels)
    if given.any() and not election.national.prior:
        ratios = levels[given] / last[given]
        found[given] = np.abs(np.log(ratios * last[given].sum() / levels[given].sum()))
    return found


def levelling(levels: Floats, days: Floats | float, parameters: Parameters) -> Floats:
    """(races, parties) the expected change of strengths in so many ordinary `days`.

    Large parties tend to fall before a vote, and small ones to rise.
    """
    part = parameters.walk.levelling * np.sqrt(np.minimum(days, LONGEST_LEVELLING) / 100)
    return np.asarray(-part * np.log(levels + parameters.parties.floor))


def restored(days: Floats | float, parameters: Parameters) -> Floats:
    """The variance to put back if the last result is not to narrow a forecast, `days` out.

    A normal prior of variance f takes m² / (m + f) from the m of error and drift, and most from
    their tails. But the drift comes after the last result as well as the polls, and a party that
    is where it was last time is no less likely to break away.
    """
    fitted, walk = parameters.fundamentals, parameters.walk
    missed = parameters.error.variance + walk.variance * np.asarray(days)
    taken = missed**2 / (missed + fitted.variance + fitted.together**2)
    return np.asarray(taken * (not parameters.nation.narrows))


def party_scales(levels: Floats, fitted: Parties, stands: Floats | float = 1.0) -> Floats:
    """(races, parties) the w of each, from its share of that part of the vote where it `stands`."""

    def widening(shares: Floats) -> Floats:
        return np.asarray(((shares + fitted.floor) / (0.5 + fitted.floor)) ** -fitted.smallness)

    top = np.sort(levels, axis=1)[:, -2:]
    alone = widening(top / top.sum(axis=1, keepdims=True))
    where_it_stands = np.minimum(levels / np.maximum(stands, 1e-9), 1)
    return np.asarray(widening(where_it_stands) / np.sqrt((alone**2).mean(axis=1, keepdims=True)))


def strength_loadings(levels: Floats, scales: Floats, together: Bools, fitted: Parties) -> Floats:
    """(races, parties, parties) each strength as a mix of one standard normal a party.

    The mean of each bloc's normals, by share, is multiplied by `fitted.bloc`. That changes how its
    parties move together, and leaves each one's own sd as it was.
    """
    weights = together * levels[:, None, :]
    means = weights / np.maximum(weights.sum(axis=2, keepdims=True), 1e-12)
    loadings = (np.eye(levels.shape[1]) + (fitted.bloc - 1) * means) * scales[:, None, :]
    return np.asarray(
        loadings * (scales / np.sqrt(2) / np.linalg.norm(loadings, axis=2))[..., None]
    )


def party_loadings(
    election: Election, geometry: Geometry, levels: Floats, sized: Bools, fitted: Parties
) -> PartyLoadings:
    """`levels` are the (races, parties) rough shares, and `sized` those that are no guess."""
    ballots, count = geometry.ballots, len(election.sides)
    stands = reach(election) if ballots.nation == 1 else {}
    scales = party_scales(levels, fitted, np.array([stands.get(s, 1.0) for s in election.sides]))
    scales *= fitted.new ** is_new(election)
    scales[ballots.is_duel[:, None] | ~(ballots.running & sized)] = 1.0
    loadings = strength_loadings(levels, scales, same_bloc(election), fitted)

    # In this basis a race between the first two parties loads on one factor, which is quicker.
    basis = linalg.helmert(count, full=True)
    basis = basis[tidy(ballots.ratios(loadings @ basis.T)).any(axis=0)]
    return PartyLoadings(geometry, levels, scales**2 / 2, loadings @ basis.T, basis)


def tidy(loadings: Floats) -> Floats:
    """Without the rounding errors that would fill in a sparse matrix."""
    return np.where(np.abs(loadings) < 1e-12, 0.0, loadings)
