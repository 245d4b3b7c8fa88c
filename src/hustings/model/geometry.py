"""How an election's races add up, and which of them are alike.

A race is free unless it is a mix of others, as a state is of its districts, or the nation of races
that partition it. The model's priors are stated for the free races, and the mixes follow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hustings.carrying import carried
from hustings.elections import NATION, Election
from hustings.elections.schema import ONLY_RACE
from hustings.engine.arrays import Bools, Floats, Ints
from hustings.model.ballots import Ballots
from hustings.model.parameters import Similarity
from hustings.model.predictors import Predictors

# Races are alike in lean as far as they sit near the same of these logits.
LEAN_KNOTS = np.linspace(-0.8, 0.8, 5)
TINY = 1e-15
# Draws are mixed in batches that fit the processor's cache.
CACHED_SHARES = 100_000


@dataclass(frozen=True)
class Geometry:
    """The fixed structure of one election. Arrays have a row for each race of `ballots`.

    Attributes:
        is_free: (races,).
        weights: (races, races), each race's shares as a mix of the free races' shares.
        states: (races,) a label common to the races of one state, and -1 for the nation.
        by_region, by_lean, by_state: (races, factors). A free race's row has length 1 and no
            negative entry, so that no two races are negatively correlated. The nation's is 0.
        region_names, state_names: What the columns of `by_region` and `by_state` stand for.
    """

    ballots: Ballots
    is_free: Bools
    weights: Floats
    states: Ints
    by_region: Floats
    by_lean: Floats
    by_state: Floats
    region_names: list[str]
    state_names: list[str]

    @cached_property
    def is_local(self) -> Bools:
        """(races,) the free races other than the nation, which have parts of their own."""
        return np.asarray(self.is_free & (self.states >= 0))

    @cached_property
    def free(self) -> Ints:
        """The free races' coordinates."""
        return np.flatnonzero(self.is_free[self.ballots.race])

    @cached_property
    def mixed(self) -> Ints:
        """The other coordinates."""
        return np.flatnonzero(~self.is_free[self.ballots.race])

    @cached_property
    def free_race(self) -> Ints:
        """(free,) the race of each free coordinate."""
        return self.ballots.race[self.free]

    @cached_property
    def same_race(self) -> Bools:
        """(free, free)."""
        return np.asarray(self.free_race[:, None] == self.free_race)

    def free_ratios(self, strengths: Floats) -> Floats:
        """Strengths, or their loadings, (races, parties, ...) as (free, ...)."""
        return self.ballots.ratios(strengths)[self.free]

    def similar(self, similarity: Similarity) -> Floats:
        """(races, factors) loadings of the similar-races part, of unit variance."""
        region = similarity.region
        return np.hstack([np.sqrt(region) * self.by_region, np.sqrt(1 - region) * self.by_lean])

    def own(self, similarity: Similarity) -> Floats:
        """(races, factors) loadings of the race-only part, of unit variance."""
        shared = self.by_state[:, self.by_state.sum(axis=0) > 1] * np.sqrt(similarity.state)
        alone = np.diag(np.sqrt(self.is_local - (shared**2).sum(axis=1)))
        return np.hstack([shared, alone[:, self.is_local]])

    def completed(self, free: Floats, mixes: Ints | None = None) -> Floats:
        """All the coordinates of one draw or many, with the mixes taken on the scale of shares.

        If only some `mixes` are asked for, the others are left at 0.
        """
        if not len(self.mixed):
            return free
        ratios = np.empty((*free.shape[:-1], self.ballots.size), order="F")
        ratios.T[self.free], ratios.T[self.mixed] = free.T, 0.0
        self.mix(ratios, np.flatnonzero(~self.is_free) if mixes is None else mixes)
        return ratios

    def mix(self, ratios: Floats, mixes: Ints) -> None:
        """Work out the coordinates of these mixed races from their parts', in place."""
        if not len(mixes):
            return
        ballots, parts = self.ballots, np.flatnonzero(self.weights[mixes].any(axis=0))
        mix, party = np.nonzero(ballots.has_coordinate[mixes])
        places, last = ballots.index[mixes[mix], party], ballots.last[mixes[mix]]
        weights, draws = self.weights[mixes][:, parts], np.atleast_2d(ratios)
        step = CACHED_SHARES // (len(parts) * len(ballots.sides)) + 1
        for start in range(0, len(draws), step):
            batch = draws[start : start + step]
            mixed = np.maximum(weights @ ballots.shares(batch, parts).T, TINY)
            batch[:, places] = np.log(mixed[party, mix] / mixed[last, mix]).T

    def linearised(self, centre: Floats) -> "Linear":
        """All the coordinates as a linear function of the free ones, near `centre`."""
        ballots, ratios = self.ballots, self.completed(centre)
        shares, race, party = ballots.shares(ratios), self.free_race, ballots.party[self.free]
        # The slope of each party's share of a race in each of that race's coordinates.
        own = shares[race].T * (np.eye(len(ballots.sides))[:, party] - shares[race, party])
        mix = ballots.race[self.mixed]
        totals = np.maximum(self.weights[mix] @ shares, TINY)

        def slopes_of(parties: Ints) -> Floats:
            total = totals[np.arange(len(mix)), parties]
            return np.asarray(self.weights[mix][:, race] * own[parties] / total[:, None])

        slopes = slopes_of(ballots.party[self.mixed]) - slopes_of(ballots.last[mix])
        return Linear(self, slopes, ratios[self.mixed] - slopes @ centre)


@dataclass(frozen=True)
class Linear:
    """A map from the free coordinates to all of them. `slopes` is (mixed, free)."""

    geometry: Geometry
    slopes: Floats
    offsets: Floats

    def rows(self, free: Floats) -> Floats:
        """Changes or loadings (free, ...) as (coordinates, ...)."""
        if not len(self.slopes):
            return free
        spread = np.empty((self.geometry.ballots.size, *free.shape[1:]))
        spread[self.geometry.free] = free
        spread[self.geometry.mixed] = self.slopes @ free
        return spread

    def mean(self, free: Floats) -> Floats:
        mean = self.rows(free).copy()
        mean[self.geometry.mixed] += self.offsets
        return mean

    def covariance(self, free: Floats) -> Floats:
        return self.rows(self.rows(free).T)


@carried
def lay_out(election: Election, ballots: Ballots, predictors: Predictors) -> Geometry:
    place = {code: index for index, code in enumerate(ballots.codes)}
    parts: dict[str, Sequence[str]] = {code: race.parts for code, race in election.races.items()}
    is_divided = election.partition or list(election.races) == [ONLY_RACE]
    parts[NATION] = [code for code in parts if not parts[code]] if is_divided else ()
    weights = np.eye(len(place))
    for code in filter(parts.get, parts):
        weights[place[code], place[code]] = 0.0
        for part in parts[code]:
            weights[place[code], place[part]] = election.races[part].weight or 1.0
    is_free = weights.diagonal() > 0
    local = is_free & (np.arange(len(place)) != ballots.nation)
    whole = {part: code for code, race in election.races.items() for part in race.parts}
    states, regions = [], []
    for code in ballots.codes:
        race, outer = election.races.get(code), whole.get(code, code)
        states.append((race and election.races[outer].state) or f"race {outer}")
        regions.append((race and race.region) or states[-1])
    labels = np.unique(states, return_inverse=True)[1]
    labels[ballots.nation] = -1
    near = np.clip(predictors.tilt, LEAN_KNOTS[0], LEAN_KNOTS[-1])[:, None] - LEAN_KNOTS
    tents = np.maximum(1 - np.abs(near) / (LEAN_KNOTS[1] - LEAN_KNOTS[0]), 0)
    (region_names, by_region), (state_names, by_state) = (
        _one_hot(names, local) for names in (regions, states)
    )
    return Geometry(
        ballots=ballots,
        is_free=is_free,
        weights=weights / weights.sum(axis=1, keepdims=True),
        states=labels,
        by_region=by_region,
        by_lean=tents / np.linalg.norm(tents, axis=1, keepdims=True) * local[:, None],
        by_state=by_state,
        region_names=region_names,
        state_names=state_names,
    )


def _one_hot(names: list[str], marked: Bools) -> tuple[list[str], Floats]:
    levels = np.unique(np.array(names)[marked])
    return levels.tolist(), ((np.array(names)[:, None] == levels) & marked[:, None]).astype(float)
