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
from hustings.elections import NATION, Election, load_election
from hustings.errors import InputError, did_you_mean
from hustings.evaluate.result_files import read_results
from hustings.forecasts.inputs import polls_for
from hustings.polls import Polls
from hustings.us.public_sets import POLL_SETS

Named: TypeAlias = str | Path | Election
Elections: TypeAlias = Named | Iterable[Named]

# Its share is so lopsided, and so seldom polled, that it would swamp a mean of squared errors.
CAPITAL = "DC"
# Polls of the same surveys as the default set, with the days on which they came out.
DATED = "{}-dated"


@dataclass(frozen=True, eq=False)
class Case:
    """One past election. `results` is as `datasets.results` gives it."""

    election: Election
    results: pd.DataFrame
    given_polls: Any = None

    @cached_property
    def polls(self) -> Polls:
        election = self.election
        if self.given_polls is not None:
            return polls_for(election, self.given_polls)
        dated = DATED.format(election.dataset)
        return datasets.public_polls(election, dataset=dated if dated in POLL_SETS else None)

    @cached_property
    def races(self) -> pd.DataFrame:
        """Every race and the nation: its `seats`, its `result`, whether the first party `won`,
        and which scores count it: `scored` (chances), `contested` (coverage), `measured` (errors).
        """
        election, codes = self.election, [*self.election.races, NATION]
        results, races = self.results.reindex(codes), election.races.values()
        seats = {code: race.seats for code, race in election.races.items()}
        folded: list[str] = []
        if election.office == "president":
            for code, race in election.races.items():
                seats[code] += sum(seats[part] for part in race.parts)
                folded += race.parts
        scored = ~results.index.isin([*folded, NATION])
        open_race = [race.settled is None for race in races]
        share = results["share"].where(results["share"].between(0, 1, inclusive="neither"))
        share = share.where(np.array([*open_race, True]))
        capital = (results.index == CAPITAL) & (election.office == "president")
        table = {
            "seats": [*seats.values(), 0],
            "result": share,
            "won": results["winner"] == election.sides[0],
            "scored": scored,
            "contested": scored & share.notna(),
            "measured": scored & share.notna() & ~capital,
        }
        return pd.DataFrame(table).rename_axis("race")

    def date(self, days: int) -> dt.date:
        return self.election.date - dt.timedelta(days=days)


def load_elections(elections: Elections) -> list[Election]:
    named = [elections] if isinstance(elections, str | Path | Election) else list(elections)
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


def _results(election: Election, source: Any, *, shared: bool) -> pd.DataFrame:
    if source is not None:
        return read_results(source, election, shared=shared)
    if election.date >= dt.date.today():
        raise InputError(f"{election.name} is on {election.date}. Choose one that has been held.")
    try:
        return datasets.results(election)
    except InputError as error:
        raise InputError(f"{error} Or give a file of results with --results.") from error
