"""One thing supposed, and how it is said."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Self

from pydantic import Field, model_validator

from hustings.elections import NATION, Election
from hustings.elections.fields import Table
from hustings.elections.schema import ONLY_RACE
from hustings.forecasts.sentences import contender, listed, main_race, points

MAX_MISS = 0.5


class Condition(Table):
    """Something supposed of `party` in `race`. A missing bound is open.

    Attributes:
        race: Without one it bounds the polling miss: the margin by which `party` beats its polls.
        low, high: Bounds on the party's share, or with a `rival` on its lead over that rival.
        wins: The party wins, or with a `rival` those two come top. The bounds are then not used.
        year: The polls miss as they did that year, state by state. Nothing else is then used.
    """

    race: str | None
    party: str
    low: float | None = None
    high: float | None = None
    rival: str | None = Field(None, repr=False)
    wins: bool = Field(False, repr=False)
    year: int | None = Field(None, repr=False)

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        least, most = self.span
        ends = [end for end in (self.low, self.high) if end is not None]
        if self.year if self.race is None else self.wins:
            return self
        if not ends or ends != sorted(ends) or not least < ends[0] <= ends[-1] < most:
            raise ValueError(f"give low, high or both, in order, between {least} and {most}")
        return self

    @property
    def span(self) -> tuple[float, float]:
        """The furthest that the bounds can reach."""
        return (-MAX_MISS, MAX_MISS) if self.race is None else (-1.0 if self.rival else 0.0, 1.0)

    @property
    def bounds(self) -> tuple[float, float]:
        least, most = (-math.inf, math.inf) if self.race is None else self.span
        return least if self.low is None else self.low, most if self.high is None else self.high

    def to_dict(self) -> dict[str, Any]:
        unused = {key for key in ("rival", "wins", "year") if not getattr(self, key)}
        return self.model_dump(exclude=unused)


def place(election: Election, race: str) -> str:
    """A race's name within a sentence."""
    if election.counting.rule == "two-round":
        return "the first round"
    return "the national vote" if race in (NATION, ONLY_RACE) else election.race_name(race)


def describe(election: Election, conditions: Sequence[Condition]) -> str:
    """The conditions as one clause, with each winner's races together."""
    wins: dict[str, list[str]] = {}
    clauses = []
    for condition in conditions:
        race, party = condition.race, condition.party
        if condition.year:
            clauses.append(f"the polls miss as they did in {condition.year}")
            continue
        if race is None:
            size = _amount(condition, points)
            clauses.append(f"the polls understate {contender(election, party)} by {size}")
            continue
        name, rival = election.label(race, party), condition.rival
        needed = election.counting.threshold_of(party)
        where = "nationally" if race in (NATION, ONLY_RACE) else f"in {election.race_name(race)}"
        if condition.wins and rival:
            clauses.append(
                f"{name} and {election.label(race, rival)} come top in {place(election, race)}"
            )
        elif condition.wins:
            wins.setdefault(name, []).append(place(election, race))
        elif rival:
            size = _amount(condition, points)
            clauses.append(
                f"the lead of {name} over {election.label(race, rival)} is {size} {where}"
            )
        elif race == main_race(election) and condition.bounds in ((0, needed), (needed, 1)):
            verb = "misses" if condition.low is None else "clears"
            clauses.append(f"{name} {verb} the threshold of {needed * 100:.3g}%")
        else:
            share = _amount(condition, lambda share: f"{share * 100:.6g}%")
            kind = "two-party share" if len(election.ballot(race)) == 2 else "share"
            clauses.append(f"the {kind} for {name} is {share} {where}")
    won = [
        f"{listed(races, most=6)} {'goes' if len(races) == 1 else 'go'} to {winner}"
        for winner, races in wins.items()
    ]
    return listed([*won, *clauses], most=8, last=", and ")


def _amount(condition: Condition, say: Callable[[float], str]) -> str:
    low, high = (None if end is None else say(end) for end in (condition.low, condition.high))
    if low is None or high is None:
        return f"at least {low}" if high is None else f"at most {high}"
    return low if low == high else f"between {low} and {high}"
