"""A table of districts as arrays: who stands where, and with what share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from hustings.counting.methods import Flags, Floats, Ints
from hustings.elections import OTHER, Election
from hustings.elections.districts import NEW, District
from hustings.elections.parliament import counted_lists

# The part of `other` that is many candidates, who cannot win together. `other` itself is then
# the strongest of them alone.
POOLED = "(pooled)"


def list_keys(election: Election) -> tuple[str, ...]:
    """Whom the count tells apart, in the order of this package's `list` axis."""
    return (*counted_lists(election.counting, election.parties), POOLED)


def polled_as(election: Election, key: str) -> str:
    """The side under which polls report a list."""
    entry = election.counting.lists.get(key)
    return entry.within if entry else OTHER if key == POOLED else key


def seated_as(election: Election, key: str) -> str:
    """Whose seats a list's are, of `election.seated`."""
    return key if key in election.seated else polled_as(election, key)


def reach(election: Election) -> dict[str, float]:
    """The part of the polled voters on whose ballots each side stands.

    A regional party's national share is uncertain only by as much as its region's vote allows.
    """
    counting = election.counting
    if not counting.districts:
        return dict.fromkeys(election.sides, 1.0)
    results = Results.of(election, counting.districts, first=False).with_newcomers(election)
    polled = [row.region not in counting.unpolled for row in counting.districts.values()]
    weights, stands = results.votes.sum(axis=0) * polled, (results.votes > 0) | results.is_new
    sides = np.array([polled_as(election, key) for key in list_keys(election)])
    found = {side: stands[sides == side].any(axis=0) @ weights for side in election.parties}
    return {side: float(votes / weights.sum()) for side, votes in found.items()} | {OTHER: 1.0}


def summing(groups: Ints, size: int, weights: Floats | None = None) -> sparse.csr_array:
    """The matrix that adds up rows by their group. Groups from `size` on are left out."""
    rows = np.flatnonzero(groups.ravel() < size)
    entries = np.ones(groups.size) if weights is None else np.broadcast_to(weights, groups.shape)
    values = entries.ravel()[rows].astype(np.float32 if weights is None else weights.dtype)
    return sparse.csr_array((values, (groups.ravel()[rows], rows)), shape=(size, groups.size))


@dataclass(frozen=True)
class Results:
    """`votes[list, district]`, and where each list stands for the first time."""

    votes: Floats
    is_new: Flags

    @classmethod
    def of(cls, election: Election, districts: Mapping[str, District], *, first: bool) -> Self:
        """List votes or `first` votes. A list with no column of first votes has its list votes."""
        keys, rows = list_keys(election), districts.values()
        with_first = {key for row in rows for key in row.first} if first else set()
        votes, is_new = np.zeros((len(keys), len(rows))), np.zeros((len(keys), len(rows)), bool)
        for at, row in enumerate(rows):
            cells = {key: count for key, count in row.votes.items() if key not in with_first}
            for key, count in (cells | row.first if first else cells).items():
                place = keys.index(POOLED if key == OTHER else key), at
                is_new[place], votes[place] = count == NEW, 0 if count == NEW else count
        if first:
            votes[-2] = [row.top_other for row in rows]
            votes[-1] = np.maximum(votes[-1] - votes[-2], 0)
        return cls(votes, is_new)

    def with_newcomers(self, election: Election) -> "Results":
        """The results with each party that has no column standing, as new, in polled districts."""
        counting, keys = election.counting, list_keys(election)
        rows = counting.districts.values()
        named = {key for row in rows for key in (*row.votes, *row.first, row.settled)}
        polled = np.array([row.region not in counting.unpolled for row in rows])
        is_new = self.is_new.copy()
        for at, key in enumerate(keys):
            if key == OTHER or (OTHER if key == POOLED else key) in named:
                continue
            is_new[at] = polled
            if key in counting.like:
                model = keys.index(counting.like[key])
                is_new[at] = (self.votes[model] > 0) | self.is_new[model]
        return Results(self.votes, is_new)

    def shares(self, election: Election) -> Floats:
        """`shares[list, district]`, with a guess where a list is new.

        The guess is the share of the list that it is `like`, or else its own mean in the region.
        In a region where it did not stand at all, it is its lowest share anywhere.
        """
        counting, keys = election.counting, list_keys(election)
        size = self.votes.sum(axis=0)
        shares = self.votes / np.where(size > 0, size, 1)
        regions = np.array([row.region or "" for row in counting.districts.values()])
        same = regions[:, None] == regions
        stood = (self.votes > 0) * size @ same
        lowest = np.where(self.votes > 0, shares, 1).min(axis=1) * self.votes.any(axis=1)
        guess = np.where(stood > 0, self.votes @ same / np.maximum(stood, 1e-9), lowest[:, None])
        for at, key in enumerate(keys):
            if key in counting.like:
                # Its list votes, since a candidate's own following does not carry over.
                lists = Results.of(election, counting.districts, first=False).votes
                model = lists[keys.index(counting.like[key])] / np.maximum(lists.sum(axis=0), 1e-9)
                alike = (self.votes[at] > 0) @ (model * size)
                guess[at] = model * (self.votes[at].sum() / alike if alike else 1)
            elif not stood[at].any() and key in counting.lists:
                last = counting.lists[key].last or 0
                guess[at] = last * size.sum() / max(self.is_new[at] @ size, 1e-9)
        return np.where(self.is_new, np.minimum(guess, 1), shares)


@dataclass(frozen=True)
class Ballots:
    """Each district's ballot paper: `lists[place, district]` is who stands in each place.

    Few of a country's lists stand in any one district, so arrays by place are smaller than
    arrays by list. A short ballot is filled up with lists for which `stands` is false.
    """

    keys: tuple[str, ...]
    lists: Ints
    stands: Flags
    seats: Ints
    areas: Ints
    settled: Flags

    @classmethod
    def of(cls, keys: tuple[str, ...], stands: Flags, districts: Mapping[str, District]) -> Self:
        """From `stands[list, district]`."""
        settled = np.array([[row.settled == key for row in districts.values()] for key in keys])
        stands = stands | settled
        lists = np.argsort(~stands, axis=0, kind="stable")[: stands.sum(axis=0).max()]
        return cls(
            keys,
            lists,
            np.take_along_axis(stands, lists, axis=0),
            np.array([row.seats for row in districts.values()]),
            areas_of(districts)[1],
            np.take_along_axis(settled, lists, axis=0),
        )

    def by_place(self, by_list: Floats) -> Floats:
        """`[place, district]` from `[list, district]`."""
        return np.take_along_axis(by_list, self.lists, axis=0) * self.stands

    def by_list(self, by_place: Floats | Ints | Flags) -> Floats:
        """Sums by `[list, area, draw]`, from `[place, district, draw]`."""
        draws = by_place.shape[-1]
        summed = self._to_areas @ by_place.reshape(-1, draws)
        return np.asarray(summed).reshape(len(self.keys), -1, draws)

    @cached_property
    def area_count(self) -> int:
        return int(self.areas.max()) + 1

    @cached_property
    def pairs(self) -> Ints:
        """Each place's position among all pairs of a list and an area."""
        return np.asarray(self.lists * self.area_count + self.areas)

    @cached_property
    def _to_areas(self) -> sparse.csr_array:
        return summing(self.pairs, len(self.keys) * self.area_count)


def areas_of(districts: Mapping[str, District]) -> tuple[Sequence[str], Ints]:
    """The regions, where a district without one is its own, and the position of each district's."""
    names = [row.region or code for code, row in districts.items()]
    positions = {name: at for at, name in enumerate(dict.fromkeys(names))}
    return list(positions), np.array([positions[name] for name in names])
