"""One thing supposed, and how it is said."""

import math
from collections.abc import Callable, Sequence
from typing import Self

from pydantic import model_validator

from hustings.elections import NATION, Election
from hustings.elections.fields import Table
from hustings.forecasts.sentences import contender, listed, points

MAX_MISS = 0.5


class Condition(Table):
    """Bounds on `party`'s two-party share in `race`. A missing bound is open.

    Without a race it bounds the polling miss: the margin by which `party` beats its polls.
    """

    race: str | None
    party: str
    low: float | None = None
    high: float | None = None

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        least, most = (-MAX_MISS, MAX_MISS) if self.race is None else (0, 1)
        ends = [end for end in (self.low, self.high) if end is not None]
        if not ends or ends != sorted(ends) or not least < ends[0] <= ends[-1] < most:
            raise ValueError(f"give low, high or both, in order, between {least} and {most}")
        return self

    def bounds(self, election: Election) -> tuple[float, float]:
        """The same bounds, for the election's first party."""
        least, most = (-math.inf, math.inf) if self.race is None else (0.0, 1.0)
        low = least if self.low is None else self.low
        high = most if self.high is None else self.high
        if self.party == election.sides[0]:
            return low, high
        return (-high, -low) if self.race is None else (1 - high, 1 - low)

    @property
    def is_win(self) -> bool:
        return self.race is not None and (self.low, self.high) == (0.5, None)


def place(election: Election, race: str) -> str:
    """A race's name within a sentence."""
    return "the national vote" if race == NATION else election.race_name(race)


def describe(election: Election, conditions: Sequence[Condition]) -> str:
    """The conditions as one clause, with each winner's races together."""
    wins: dict[str, list[str]] = {}
    clauses = []
    for condition in conditions:
        race, party = condition.race, condition.party
        if race is None:
            size = _amount(condition, points)
            clauses.append(f"the polls understate {contender(election, party)} by {size}")
        elif condition.is_win:
            wins.setdefault(election.label(race, party), []).append(place(election, race))
        else:
            share = _amount(condition, lambda share: f"{share * 100:.6g}%")
            where = "nationally" if race == NATION else f"in {election.race_name(race)}"
            clauses.append(
                f"the two-party share for {election.label(race, party)} is {share} {where}"
            )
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
