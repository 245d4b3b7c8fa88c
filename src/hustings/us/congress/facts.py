"""What the public files lack, read from the TOML files beside this one."""

import datetime as dt
import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from hustings.elections.fields import Table

Side = Literal["dem", "rep"]
FILES = ("facts.toml", "districts.toml", "ballots_2026.toml")


class Sourced(Table):
    """`source` is a key of the `sources` table."""

    source: str


class Succession(Sourced):
    """Someone who came to a seat, or changed party in it, with no result on file to show it."""

    office: str
    state: str
    seat: str = ""
    name: str
    party: Side
    year: int
    elected: bool = False


class Ruling(Sourced):
    """A race whose sides are not simply the two parties' ballot lines."""

    office: str
    years: tuple[int, ...]
    race: str
    reason: str
    stands: dict[Side, str] = Field(default_factory=dict)
    caucus: str | None = None
    settled: Side | None = None
    three_way: bool = False


class Primaries(Sourced):
    """States, by their codes with spaces between, whose nominees were all chosen `by` a day."""

    by: dt.date
    states: str


class TermLimits(Sourced):
    """States, by their codes with spaces between, whose governors could not stand in a `year`."""

    year: int
    states: str


class FinalCount(Sourced):
    """The deciding count of a House race, where the results file has another."""

    year: int
    race: str
    votes: dict[Side, int]


class Redraw(Sourced):
    """New lines between censuses: for the whole state, unless `districts` lists some.

    `known` is a day by which they were set, and `abandoned` one by which they had been given up.
    """

    state: str
    year: int
    districts: tuple[int, ...] = ()
    known: dt.date | None = None
    abandoned: dt.date | None = None


class Ballots(Sourced):
    """What is settled of one office's coming races. Any holder not listed is standing again."""

    office: str
    leaving: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    nominees: dict[str, dict[Side, str]] = Field(default_factory=dict)


class Vacancy(Sourced):
    """A coming special Senate election that the list of races lacks."""

    state: str
    seat: str


class Upcoming(Table):
    """The election that has no results yet.

    `ballots` are as things stood on `known`. The public list of nominees is that of `listed`, and
    `final` has, by office and race, the names that differed from it once ballots were `complete`.
    """

    year: int
    known: dt.date
    listed: dt.date
    complete: dt.date
    specials: tuple[Vacancy, ...]
    ballots: tuple[Ballots, ...]
    final: dict[str, dict[str, dict[Side, str]]]


class Facts(Table):
    format: Literal[1]
    sources: dict[str, str]
    successions: tuple[Succession, ...]
    rulings: tuple[Ruling, ...]
    primaries: tuple[Primaries, ...]
    term_limits: tuple[TermLimits, ...]
    final_counts: tuple[FinalCount, ...]
    compound_surnames: tuple[str, ...]
    better_names: dict[str, dict[str, str]]
    other_names: dict[str, tuple[str, ...]]
    redraws: tuple[Redraw, ...]
    upcoming: Upcoming


@cache
def facts() -> Facts:
    merged: dict[str, object] = {}
    for name in FILES:
        merged |= tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
    return Facts.model_validate(merged)
