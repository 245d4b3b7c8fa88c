"""Each district's vote, from its last result and the vote of the nation or of its regions.

The swing is uniform on the square-root scale, which lies between a uniform and a proportional
swing. List l has in district d, of region r, a share in proportion to the square of

    sqrt(last[l, d]) + shift[party of l] + slope[l] * strength[l, d] + regional[l, r] + local[l, d]

or none if that is negative. `strength` is how far the first term is above the list's mean. The
last three terms are noise. The slope's mean is below zero, since a part of any stronghold was the
last election's own noise. The shifts are solved for in each draw, so that the districts add up to
the vote that was drawn. A list that polls do not report has noise in place of a shift and, where
its rivals are polled, a `surge` that multiplies its odds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from hustings.counting.ballots import (
    POOLED,
    Ballots,
    Results,
    areas_of,
    list_keys,
    polled_as,
    summing,
)
from hustings.counting.methods import Floats, Ints
from hustings.elections import OTHER, Election
from hustings.elections.districts import District
from hustings.elections.fields import Table

Scale = Annotated[float, Field(ge=0, le=1)]
# The root of the share of a list that stands and has lost every vote. It keeps sums above zero.
LEAST_ROOT = 1e-4
# The shifts are found when no party is further than this from its share. Votes are then scaled.
TOLERANCE = {np.dtype(np.float32): 3e-3, np.dtype(np.float64): 1e-9}
MAX_STEPS = {np.dtype(np.float32): 4, np.dtype(np.float64): 200}
MAX_STEP = 0.2
SPARE_NOISE = 1 << 20


class SwingScales(Table):
    """Standard deviations of the noise, which is logistic.

    At a share of 25%, 0.01 in its root is one point. First votes take the shift of their party's
    list votes, and each district keeps its last part of the national turnout. The defaults are
    round figures, for use where no earlier election can be learned from.

    Attributes:
        regional: A list's swing in one region.
        local: Its swing in a district of one seat.
        local_large: Its swing in a district of several.
        new: Its vote where it did not stand last time, around its mean in that region. A party that
            is `like` another has `local` instead.
        unpolled: The national swing of a list that polls do not report.
        surge: The change in the log of its odds against polled rivals, even without districts. It
            is not learned. The default is the root mean square of 79 changes between successive
            elections, from 1945 to 2009, of 15 regional parties in Britain, Canada and Spain. Each
            is ParlGov's national share over a round figure for the region's part of the electorate.
            It overlaps `unpolled`, which errs toward doubt.
        first: The national swing of a list's first votes against its list votes.
        slope: The slope on strength.
        fade: No deviation, but minus the mean of that slope.
    """

    regional: Scale = 0.03
    local: Scale = 0.045
    local_large: Scale = 0.015
    new: Scale = 0.08
    unpolled: Scale = 0.08
    surge: Scale = 0.36
    first: Scale = 0.025
    slope: Scale = 0.15
    fade: Scale = 0.1


class Noise:
    """Independent noise of unit variance. It is logistic, as upsets outnumber a normal's.

    Drawing a hundred million numbers would take longer than all the rest, so each request gets a
    stretch of one long series, from a random start.
    """

    def __init__(self, rng: np.random.Generator, most: int) -> None:
        self._rng, self._series = rng, _logistic_series(most + SPARE_NOISE)

    def __call__(self, *shape: int) -> Floats:
        start = int(self._rng.integers(SPARE_NOISE))
        return self._series[start : start + int(np.prod(shape))].reshape(shape)


@lru_cache(maxsize=1)
def _logistic_series(length: int) -> Floats:
    series = np.random.default_rng(0).logistic(size=length).astype(np.float32)
    return np.asarray((series - series.mean()) / series.std())


@dataclass(frozen=True)
class Terrain:
    """The last result on each ballot, as `[place, district]`, and whose shift each place takes.

    A group is one of the given parties in one race. Places that take no shift have the group
    after the last. `means` is each list's mean root, from which `strength` is measured.
    """

    ballots: Ballots
    roots: Floats
    means: Floats
    strength: Floats
    local: Floats
    groups: Ints
    races: Ints
    weights: Floats

    def noisy_roots(self, draws: int, shared: "SharedNoise | None", noise: Noise | None) -> Floats:
        """`[place, district, draw]`: all the terms but the shift."""
        if shared is None or noise is None:
            return np.repeat(self.roots[..., None], draws, axis=-1)
        roots = shared.slope.take(self.ballots.lists, axis=0)
        roots *= self.strength[..., None]
        roots += self.roots[..., None]
        roots += shared.regional.reshape(-1, draws).take(self.ballots.pairs, axis=0)
        roots += noise(*roots.shape) * self.local[..., None]
        return roots

    def shifted(self, roots: Floats, shifts: Floats) -> Floats:
        moved = shifts.take(self.groups, axis=0)
        moved += roots
        return np.maximum(moved, LEAST_ROOT, out=moved)


@dataclass(frozen=True)
class SharedNoise:
    """The noise that districts share: `slope[list, draw]` and `regional[list, area, draw]`."""

    slope: Floats
    regional: Floats


class Swing:
    """Moves an election's districts to the shares of `parties`, in the nation or in each race.

    `parties` are the sides, or some lists in place of their side, and `other` comes last. In a
    mixed-member system the list votes are moved by region, which is all that the count needs,
    and the first votes of each district follow them.
    """

    def __init__(
        self,
        election: Election,
        parties: Sequence[str],
        scales: SwingScales,
        *,
        races: Sequence[str] = (),
        dtype: type[np.floating[Any]] = np.float32,
    ) -> None:
        self._election, self._parties, self._scales = election, list(parties), scales
        self._races, self._dtype = list(races), np.dtype(dtype)
        self._size = max(len(races), 1) * len(parties)
        counting = election.counting
        self._is_mixed = counting.rule == "mixed-member"
        self.districts = self._terrain(first=counting.rule != "proportional", by_area=False)
        self.lists = self._terrain(first=False, by_area=True) if self._is_mixed else self.districts
        terrain = self.lists
        unpolled = [scales.unpolled * (self._party_of(key) < 0) for key in terrain.ballots.keys]
        self._unpolled = np.array(unpolled, dtype)[:, None, None]
        polled = terrain.ballots.stands & (terrain.races < max(len(races), 1))
        self._surging = np.unique(terrain.ballots.lists[polled & (terrain.groups == self._size)])
        weights = terrain.weights * terrain.ballots.stands
        self._to_groups = summing(terrain.groups, self._size, weights)
        self._reach = self._sum(np.ones_like(terrain.roots)[..., None])
        whole = np.bincount(terrain.races, terrain.weights)[: max(len(races), 1)]
        self._whole = whole.astype(dtype)[:, None, None]

    @property
    def noise_needed(self) -> int:
        """The most numbers that one draw takes at a time."""
        ballots = self.districts.ballots
        return max(ballots.lists.size, len(ballots.keys) * ballots.area_count)

    def votes(self, shares: Floats, noise: Noise | None = None) -> tuple[Floats, Floats]:
        """The votes on each ballot and the list votes, from `shares[race, party, draw]`.

        They are `[place, district, draw]` and `[list, area, draw]`, as parts of the national vote.
        """
        draws, lists = shares.shape[-1], len(self.districts.ballots.keys)
        scales, shared = self._scales, None
        if noise is not None:
            regional = scales.regional * noise(lists, self.districts.ballots.area_count, draws)
            regional += self._unpolled * noise(lists, 1, draws)
            shared = SharedNoise(scales.slope * noise(lists, draws) - scales.fade, regional)
            # A root is its list's mean plus its strength, so these two terms multiply it.
            growth = np.expm1(scales.surge / 2 * noise(len(self._surging), draws))
            shared.slope[self._surging] += growth
            regional[self._surging] += (self.lists.means[self._surging, None] * growth)[:, None]
        roots = self.lists.noisy_roots(draws, shared, noise)
        shifts, votes = self._solve(roots, shares.astype(self._dtype))
        list_votes = self.lists.ballots.by_list(votes)
        if self._is_mixed:
            if shared is not None and noise is not None:
                shared.regional[:] += scales.first * noise(lists, 1, draws)
            votes = self.districts.shifted(self.districts.noisy_roots(draws, shared, noise), shifts)
            votes *= votes
        return votes, list_votes

    def _solve(self, roots: Floats, shares: Floats) -> tuple[Floats, Floats]:
        """`shifts[group, draw]` and the votes that they give, by Newton's method on each party."""
        terrain, reach = self.lists, np.maximum(self._reach, 1e-12)
        shares = shares * (self._reach > 0)
        shifts: Floats = np.zeros((self._size + 1, roots.shape[-1]), self._dtype)
        by_group: Floats = shifts[:-1].reshape(shares.shape)
        # Were no root negative and no district scaled to one, the shift would solve a quadratic.
        mean, square = self._sum(roots) / reach, self._sum(roots * roots) / reach
        wanted: Floats = self._wanted(shares, square * reach) / reach
        by_group += np.sqrt(np.maximum(wanted - square + mean**2, 0)) - mean - (wanted == 0)
        for steps_left in reversed(range(MAX_STEPS[self._dtype])):
            moved = terrain.shifted(roots, shifts)
            votes: Floats = moved * moved
            per_vote: Floats = 1 / votes.sum(axis=0)
            votes *= per_vote
            found = np.maximum(self._sum(votes), 1e-20)
            wanted = self._wanted(shares, found)
            if not steps_left or np.abs(wanted - found).max() < TOLERANCE[self._dtype]:
                break
            moved *= per_vote
            # A party that is strong where it stands gains less from a shift than a weak one.
            damping = np.clip(
                (1 - found / reach) / np.maximum(1 - found / self._whole, 0.1), 0.3, 1
            )
            gradient = np.maximum(self._sum(moved) * damping / np.sqrt(found), 1e-6)
            by_group += np.clip((np.sqrt(wanted) - np.sqrt(found)) / gradient, -MAX_STEP, MAX_STEP)
        scale = np.ones_like(shifts)
        scale[:-1] = (wanted / found).reshape(self._size, -1)
        votes *= scale.take(terrain.groups, axis=0)
        votes *= (terrain.weights * terrain.ballots.stands)[..., None]
        return shifts, votes

    def _wanted(self, shares: Floats, found: Floats) -> Floats:
        """Each group's part of the national vote, once `other` has paid for the unpolled lists."""
        unpolled = np.clip(self._whole - found.sum(axis=1, keepdims=True), 0, 0.99 * self._whole)
        wanted = shares * self._whole
        wanted[:, -1:] = np.maximum(wanted[:, -1:] - unpolled, 0)
        total = np.maximum(wanted.sum(axis=1, keepdims=True), 1e-20)
        return np.asarray(wanted * ((self._whole - unpolled) / total))

    def _sum(self, values: Floats) -> Floats:
        """`[race, party, draw]`: the sum over each group's places, weighted by their districts."""
        draws = values.shape[-1]
        summed = self._to_groups @ values.reshape(-1, draws)
        return np.asarray(summed).reshape(-1, len(self._parties), draws)

    def _terrain(self, *, first: bool, by_area: bool) -> Terrain:
        election, scales = self._election, self._scales
        districts, keys = dict(election.counting.districts), list_keys(election)
        results = Results.of(election, districts, first=first).with_newcomers(election)
        shares, is_new = results.shares(election), results.is_new
        stands, weights = (results.votes > 0) | is_new, results.votes.sum(axis=0)
        races = np.array([self._race_of(code, row) for code, row in districts.items()])
        for at, code in enumerate(self._races):
            weights[races == at] *= (election.races[code].weight or 1) / weights[races == at].sum()
        weights /= weights[races < max(len(self._races), 1)].sum()
        several = np.array([row.seats > 1 for row in districts.values()])
        no_map = is_new & ~np.isin(keys, list(election.counting.like))[:, None]
        local = np.where(no_map, scales.new, np.where(several, scales.local_large, scales.local))
        if by_area:
            is_mapped = stands & ~no_map
            names, areas = areas_of(districts)
            member = areas[:, None] == np.arange(len(names))
            shares = shares * weights @ member / np.maximum(weights @ member, 1e-12)
            stands, weights, races = stands @ member, weights @ member, races[member.argmax(axis=0)]
            districts = dict.fromkeys(names, District.model_construct())
            local = scales.new * ~(is_mapped @ member)
        ballots = Ballots.of(keys, stands, districts)
        roots, reach = np.sqrt(shares), np.maximum(stands @ weights, 1e-12)
        means = (roots * stands) @ weights / reach
        parties = np.array([self._party_of(key) for key in keys])[ballots.lists]
        groups = races * len(self._parties) + parties
        groups[(parties < 0) | (groups > self._size) | ~ballots.stands] = self._size
        return Terrain(
            ballots,
            np.where(ballots.stands, ballots.by_place(roots), -10).astype(self._dtype),
            means.astype(self._dtype),
            ballots.by_place(roots - means[:, None]).astype(self._dtype),
            ballots.by_place(local).astype(self._dtype),
            groups,
            races,
            weights.astype(self._dtype),
        )

    def _race_of(self, code: str, district: District) -> int:
        if district.region in self._election.counting.unpolled:
            return max(len(self._races), 1)
        return self._races.index(district.race or district.region or code) if self._races else 0

    def _party_of(self, key: str) -> int:
        """The position of the party whose shift a list takes, or -1."""
        side = polled_as(self._election, key)
        if key != OTHER and key in self._parties:
            return self._parties.index(key)
        return self._parties.index(side) if side != OTHER or key == POOLED else -1
