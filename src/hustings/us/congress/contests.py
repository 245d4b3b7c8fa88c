"""One election to one seat: who stood on each side, and how it came out."""

import datetime as dt
import math
from dataclasses import dataclass, field

from hustings.us.congress.facts import Ruling, Side
from hustings.us.congress.names import names_agree, nearly_equal
from hustings.us.law import election_day

SIDES: tuple[Side, Side] = ("dem", "rep")


@dataclass
class Runner:
    """A candidate, with all their ballot lines. `caucus` is set for independents alone.

    In the coming election, `known` is a day by which they were known to stand.
    """

    name: str
    side: Side | None
    person: str | None = None
    caucus: str | None = None
    votes: float = 0
    last_round: float = 0
    won: bool = False
    known: dt.date | None = None
    spellings: tuple[str, ...] = ()

    def is_same_person(self, other: "Runner", *, same_seat: bool) -> bool:
        """Without identifiers, names decide. Within one seat they may be misspelt."""
        if self.person and other.person:
            return self.person == other.person
        if self.side == other.side and names_agree(self.name, other.name):
            return True
        return same_seat and nearly_equal(self.name, other.name)

    def take_identity(self, known: "Runner") -> None:
        """Borrow an identifier, and a name that was not rebuilt from capitals."""
        self.person, self.name = known.person, known.name


@dataclass(eq=False)
class Contest:
    """`seat` is a Senate class, a district's number, or empty for a governor.

    `date` is the day of the first vote, `decided` that of any runoff, and `nominated` a day by
    which the ballot was known. `held_by` is the party that had the seat going in. In the coming
    election, `early` is the contest as it stood in spring, when its ballot was still `open`.
    """

    office: str
    state: str
    seat: str
    date: dt.date
    decided: dt.date
    nominated: dt.date
    special: bool = False
    held_by: Side | None = None
    runners: list[Runner] = field(default_factory=list)
    code: str = ""
    ruling: Ruling | None = None
    open: bool = False
    holder_unknown: bool = False
    early: "Contest | None" = None

    @property
    def year(self) -> int:
        return self.date.year

    @property
    def in_general(self) -> bool:
        """Whether it was part of a November general election. Louisiana has put some off."""
        if self.year % 2:
            return False
        return self.date == election_day(self.year) or (self.office == "house" and not self.special)

    def on(self, side: Side) -> list[Runner]:
        return [runner for runner in self.runners if runner.side == side]

    def find(self, member: Runner, *, seat: str) -> Runner | None:
        """The runner who is the member for `seat`. Of two namesakes, the one of their party."""
        same = [
            runner
            for runner in self.runners
            if runner.side and runner.is_same_person(member, same_seat=seat == self.seat)
        ]
        return max(same, key=lambda runner: runner.side == member.side, default=None)

    @property
    def settled(self) -> Side | None:
        """The party that was sure of the seat before the vote, if either was."""
        if self.ruling and self.ruling.settled:
            return self.ruling.settled
        standing = [side for side in SIDES if self.on(side)]
        return standing[0] if len(standing) == 1 and not self.open else None

    @property
    def share(self) -> float:
        """The first side's share of the two sides' votes; NaN unless they really contested it."""
        if self.settled or (self.ruling and self.ruling.three_way):
            return math.nan
        first, second = (sum(runner.last_round for runner in self.on(side)) for side in SIDES)
        if not (first and second):
            first, second = (sum(runner.votes for runner in self.on(side)) for side in SIDES)
        return first / (first + second) if first and second else math.nan

    @property
    def winner(self) -> Runner | None:
        return next((runner for runner in self.runners if runner.won), None)
