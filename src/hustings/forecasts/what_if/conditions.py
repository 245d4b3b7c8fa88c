"""One thing supposed, and how it is said."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Self

from pydantic import Field, model_validator

from hustings.elections import NATION, Election
from hustings.elections.fields import Table
from hustings.elections.schema import ONLY_RACE
from hustings.forecasts.sentences import PLAIN, contender, main_race
from hustings.language import Words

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


def place(election: Election, race: str, say: Words = PLAIN) -> str:
    """A race's name within a sentence."""
    if election.counting.rule == "two-round":
        return say("given.first_round")
    return say("given.nation") if race in (NATION, ONLY_RACE) else election.race_name(race)


def describe(election: Election, conditions: Sequence[Condition], say: Words = PLAIN) -> str:
    """The conditions as one clause, with each winner's races together."""
    wins: dict[str, list[str]] = {}
    clauses = []
    for each in conditions:
        if each.race and each.wins and not each.rival:
            races = wins.setdefault(election.label(each.race, each.party), [])
            races.append(place(election, each.race, say))
        else:
            clauses.append(_clause(election, each, say))
    won = [
        say("given.wins", races=say.listed(races, most=6), count=len(races), name=winner)
        for winner, races in wins.items()
    ]
    return say.listed([*won, *clauses], most=8, last="clauses")


def _clause(election: Election, condition: Condition, say: Words) -> str:
    def points(margin: float) -> str:
        return say("given.points", number=say.number(100 * margin, 1))

    def percent(share: float, digits: int = 6) -> str:
        return say("format.percent", number=say.marked(f"{100 * share:.{digits}g}"))

    def amount(written: Callable[[float], str]) -> str:
        low, high = ("" if end is None else written(end) for end in (condition.low, condition.high))
        key = "between" if low and high else "at_least" if low else "at_most"
        return low if low == high else say(f"given.{key}", low=low, high=high)

    race, party = condition.race, condition.party
    if condition.year:
        return say("given.year", year=str(condition.year))
    if race is None:
        return say("given.miss", name=contender(election, party), amount=amount(points))
    name, needed = election.label(race, party), election.counting.threshold_of(party)
    is_national = race in (NATION, ONLY_RACE)
    where = say(
        f"given.{'nationally' if is_national else 'in_race'}", race=election.race_name(race)
    )
    if rival := condition.rival and election.label(race, condition.rival):
        if condition.wins:
            return say("given.top_two", name=name, rival=rival, race=place(election, race, say))
        return say("given.lead", name=name, rival=rival, amount=amount(points), where=where)
    if race == main_race(election) and condition.bounds in ((0, needed), (needed, 1)):
        key = "misses" if condition.low is None else "clears"
        return say(f"given.{key}", name=name, share=percent(needed, 3))
    key = "two_party_share" if len(election.ballot(race)) == 2 else "share"
    return say(f"given.{key}", name=name, amount=amount(percent), where=where)
