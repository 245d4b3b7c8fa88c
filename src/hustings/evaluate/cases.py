"""Past elections with their polls and results, and the races on which each is scored."""

import datetime as dt
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from hustings import datasets
from hustings.datasets import past
from hustings.elections import NATION, OTHER, Election, ElectionSource, load_election
from hustings.elections.schema import ONLY_RACE
from hustings.engine.arrays import Bools, Floats, Ints
from hustings.errors import InputError, did_you_mean
from hustings.evaluate.result_files import Results, read_results
from hustings.evaluate.scores import ENTRY
from hustings.evaluate.vote_columns import both_sides
from hustings.forecasts.inputs import polls_for
from hustings.polls import Polls

Elections: TypeAlias = ElectionSource | Iterable[ElectionSource]

# How long after an election its results count as known, to pollsters' records and to calibration.
CERTIFIED = dt.timedelta(days=62)


@dataclass(frozen=True, eq=False)
class Case:
    """One past election. Arrays are (races and the nation, parties)."""

    election: Election
    results: Results
    given_polls: Any = None

    @cached_property
    def polls(self) -> Polls:
        if self.given_polls is not None:
            return polls_for(self.election, self.given_polls)
        return datasets.public_polls(self.election, dataset=past.dated_poll_set(self.election))

    @property
    def codes(self) -> list[str]:
        return [*self.election.races, NATION]

    @cached_property
    def compared(self) -> Bools:
        """The parties among whom each race's shares add up to 1."""
        fields = [past.compared_parties(self.election, code) for code in self.codes]
        return np.array([[side in field for side in self.election.sides] for field in fields])

    @cached_property
    def is_duel(self) -> Bools:
        """(races,) whether two are compared, so that one's figures give the other's."""
        return np.asarray(self.compared.sum(axis=1) == 2)

    @cached_property
    def cells(self) -> tuple[Ints, Ints]:
        """The race and party of each of `entries`: all but `other`, and a duel's second party."""
        is_second = self.is_duel[:, None] & (self.compared.cumsum(axis=1) == 2)
        is_named = np.array(self.election.sides) != OTHER
        listed = self.compared & is_named & ~is_second
        listed[-1] &= list(self.election.races) != [ONLY_RACE]
        race, party = np.nonzero(listed)
        return race, party

    def among_compared(self, shares: Floats) -> Floats:
        """(..., races, parties) as shares of the compared parties' votes."""
        own = np.where(self.compared, shares, 0.0)
        total = own.sum(axis=-1, keepdims=True)
        return np.asarray(own / np.where(total > 0, total, np.nan))

    @cached_property
    def shares(self) -> Floats:
        """The result, and NaN for a party that had no contest or whose votes are not on file."""
        election = self.election
        table = self.results.shares.reindex(index=self.codes, columns=election.sides)
        shares = self.among_compared(table.to_numpy(float))
        is_open = np.array([not election.settled(code, election.date) for code in self.codes])
        return np.where(is_open[:, None] & (shares > 0) & (shares < 1), shares, np.nan)

    @cached_property
    def entries(self) -> pd.DataFrame:
        """By race and party: its race's `seats`, its `result`, whether it `won`, and which scores
        count it: `scored` (chances), `contested` (coverage), `measured` (errors)."""
        election, (race, party) = self.election, self.cells
        seats = {code: each.seats for code, each in election.races.items()}
        # A parliament's regions are only a way to its national vote.
        has_regions = election.counting.is_parliament and len(election.races) > 1
        unscored = [] if has_regions else [NATION]
        if election.office == "president":
            for code, each in election.races.items():
                seats[code] += sum(seats[part] for part in each.parts)
                unscored += each.parts
        codes, sides = np.array(self.codes)[race], np.array(election.sides)[party]
        scored, result = ~np.isin(codes, unscored), self.shares[race, party]
        contested = scored & np.isfinite(result)
        table = {
            "seats": np.array([*seats.values(), 0])[race],
            "result": result,
            "won": self.results.winners.reindex(codes).to_numpy() == sides,
            "duel": self.is_duel[race],
            "scored": scored,
            "contested": contested,
            "measured": contested & ~np.isin(codes, past.outlying_races(election)),
        }
        return pd.DataFrame(table, pd.MultiIndex.from_arrays([codes, sides], names=ENTRY))

    @cached_property
    def flags(self) -> dict[str, Bools]:
        """The last three columns of `entries`, as arrays."""
        return {name: self.entries[name].to_numpy() for name in ("scored", "contested", "measured")}

    @cached_property
    def in_density(self) -> Bools:
        """(races,) those that the joint density is of.

        A whole is a sum of its parts and has no density beside them, so the parts stand for it.
        """
        flags = self.entries.groupby("race")[["scored", "measured"]].any()
        flags = flags.reindex(self.codes, fill_value=False)
        return np.asarray(flags["measured"] | (~flags["scored"] & (flags.index != NATION)))

    def date(self, days: int) -> dt.date:
        return self.election.date - dt.timedelta(days=days)


def first_round(polls: pd.DataFrame) -> pd.DataFrame:
    """A table of polls without those of a runoff."""
    return polls[polls["round"] == 1] if "round" in polls else polls


def load_elections(elections: Elections) -> list[Election]:
    named = (
        [elections] if isinstance(elections, str | Path | Mapping | Election) else list(elections)
    )
    loaded = [load_election(election) for election in named]
    if not loaded:
        raise InputError("Name at least one election, such as us-president-2016.")
    names = [election.name for election in loaded]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two of the elections are named {name}. Give each once.")
    return loaded


def by_election(given: Any, elections: list[Election], what: str) -> dict[str, Any]:
    """A mapping by election name as it is, or else the one value for every election."""
    names = [election.name for election in elections]
    if not isinstance(given, Mapping):
        return dict.fromkeys(names, given)
    for name in given:
        if name not in names:
            raise InputError(
                f"There are {what} for {name!r}, which is not among the elections."
                f"{did_you_mean(str(name), names)} Use one of: {', '.join(names)}."
            )
    return {name: given.get(name) for name in names}


def gather(elections: Elections, *, polls: Any = None, results: Any = None) -> list[Case]:
    """`polls` and `results` are each one source or a mapping by election name; else the public."""
    loaded = load_elections(elections)
    own_polls = by_election(polls, loaded, "polls")
    shared = len(loaded) > 1 and not isinstance(results, Mapping)
    own_results = by_election(results, loaded, "results")
    return [
        Case(
            election,
            _results(election, own_results[election.name], shared=shared),
            own_polls[election.name],
        )
        for election in loaded
    ]


def _results(election: Election, source: Any, *, shared: bool) -> Results:
    if source is not None:
        return read_results(source, election, shared=shared)
    if election.last_day >= dt.date.today():
        raise InputError(f"{election.name} is on {election.date}. Choose one that has been held.")
    try:
        table = datasets.results(election)
    except InputError as error:
        raise InputError(f"{error} Or give a file of results with --results.") from error
    if set(election.sides) <= set(table):
        shares = table[list(election.sides)]
    else:
        shares = both_sides(past.compared_parties(election, NATION), table["share"])
    seats, districts = past.seats_won(election), past.district_winners(election)
    return Results(shares, table["winner"], seats, districts)
