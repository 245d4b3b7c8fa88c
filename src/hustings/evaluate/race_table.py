"""A user's table of results or forecasts: its columns by role, and its faults by row."""

import datetime as dt
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from hustings.datasets.past import compared_parties
from hustings.elections import NATION, Election, find_party, find_race
from hustings.errors import InputError
from hustings.polls.cells import CellError
from hustings.polls.dates import parse_span
from hustings.polls.races import RaceFinder
from hustings.tables import ColumnRoles, Source, Table, read_table
from hustings.tables.headers import squash
from hustings.tables.numbers import parse_number

T = TypeVar("T")

KEYS = {
    "election": ("election",),
    "year": ("year", "cycle"),
    "race": ("race", "state", "district", "ward", "constituency", "seat"),
    "party": ("party", "side"),
}


@dataclass(frozen=True)
class RaceTable(Table):
    """A table whose `headers` give the column of each role that has one.

    A faulty cell is refused when its column is read, so the other columns block nothing.
    """

    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, source: Source, roles: Mapping[str, Sequence[str]]) -> Self:
        if isinstance(source, pd.DataFrame) and any(source.index.names):
            source = source.reset_index(drop=source.index.names[0] in source.columns)
        # Votes of 6.012 and 4.008 give the same share whatever the point means.
        table = read_table(source, doubtful=",")
        filled = [
            label
            for label, cells in table.frame.items()
            if cells.notna().any() or label in table.faults
        ]
        found = ColumnRoles({**KEYS, **roles}).find(list(map(str, filled)))
        return cls(**vars(table), headers={role: str(filled[at[0]]) for role, at in found.items()})

    def __contains__(self, role: str) -> bool:
        return role in self.headers

    def __getitem__(self, role: str) -> "pd.Series[Any]":
        self.check([self.headers[role]])
        return self.frame[self.headers[role]]

    def fault(self, row: Hashable, message: str) -> InputError:
        return InputError(f"{self.name}, row {row}: {message}")

    def refuse(self, wrong: "pd.Series[bool]", message: str) -> None:
        if wrong.any():
            raise self.fault(wrong.idxmax(), message)

    def of(self, election: Election, *, shared: bool) -> Self:
        """The rows about one election. A file `shared` by several must say which those are."""
        if "election" in self:
            own = self.texts("election").map(squash) == squash(election.name)
        elif "year" in self:
            own = self.numbers("year") == election.date.year
        elif shared:
            raise InputError(
                f"{self.name} does not say which election each row is about. "
                "Add an `election` column, or give one election at a time."
            )
        else:
            return self
        role = "election" if "election" in self else "year"
        self.refuse(self.texts(role) == "", f"the {role} is missing. Fill it in.")
        return replace(self, frame=self.frame[own])

    def texts(self, role: str) -> "pd.Series[str]":
        cells = self[role].convert_dtypes().astype("string")
        return cells.fillna("").str.strip().astype(str)

    def parsed(self, role: str, parse: Callable[[str], T]) -> "pd.Series[Any]":
        texts, meanings = self.texts(role), {}
        for row, text in texts.drop_duplicates().items():
            try:
                meanings[text] = parse(text)
            except InputError as error:
                raise self.fault(row, str(error)) from None
        return texts.map(meanings)

    def numbers(self, role: str) -> "pd.Series[float]":
        def number(text: str) -> float:
            found = parse_number(text, ".") if text else np.nan
            if found is None:
                raise InputError(
                    f"{text!r} in column {self.headers[role]!r} is not a number. "
                    "Write a plain number."
                )
            return found

        if pd.api.types.is_numeric_dtype(self[role]):
            return self[role].astype(float)
        return self.parsed(role, number).astype(float)

    def fractions(self, role: str, *, may_be_tiny: bool = False) -> "pd.Series[float]":
        """A column from 0 to 1, or in percent if any cell says so or is above 1."""
        values, header = self.numbers(role), self.headers[role]
        self.refuse(
            (values < 0) | (values > self.whole.get(header, 100)),
            f"column {header!r} is out of range. Write it from 0 to 1, or in percent.",
        )
        if header in self.whole and values.max() < 2:
            return values / self.whole[header]
        if not (values > 1).any():
            return values
        mixed = f"column {header!r} mixes fractions with percentages. Write them all one way."
        if values.max() < 2:
            self.refuse(values > 1, mixed)
        if not may_be_tiny:
            self.refuse(values.between(0, 1, inclusive="neither"), mixed)
        return values / 100

    def races(self, election: Election) -> "pd.Series[str]":
        if "race" not in self:
            if len(election.races) > 1:
                raise InputError(
                    f"{self.name} has no `race` column. Add one, with each race's code or name."
                )
            return pd.Series(next(iter(election.races)), self.frame.index)
        finder = RaceFinder(election)

        def race(text: str) -> str:
            if not text:
                raise InputError("the race is missing. Fill it in, with `national` for the nation.")
            try:
                found = finder.find(text).race
            except CellError:
                found = ""
            return found or find_race(election, text)

        return self.parsed("race", race)

    def fields(self, election: Election, races: "pd.Series[str]") -> "pd.Series[Any]":
        """The parties that are compared in each row's race."""
        found = {race: compared_parties(election, race) for race in races.unique()}
        return pd.Series([found[race] for race in races], races.index, dtype=object)

    def sides(self, role: str, election: Election, races: "pd.Series[str]") -> "pd.Series[str]":
        """The side that each cell names, by party or candidate, and "" if it names none."""
        pairs = list(zip(races, self.texts(role), strict=True))
        found = {pair: side_named(election, *pair) for pair in set(pairs)}
        return pd.Series([found[pair] for pair in pairs], self.frame.index, dtype=str)

    def refuse_winners_figures(
        self, election: Election, races: "pd.Series[str]", figures: "pd.Series[float]", remedy: str
    ) -> None:
        """Figures that are never under a half, whoever won, may not be the first party's."""
        if "winner" in self and not (figures < 0.5).any():
            first, second = compared_parties(election, NATION)[:2]
            self.refuse(
                (self.sides("winner", election, races) == second) & (figures > 0.5),
                f"the figures may be those of whoever is in column {self.headers['winner']!r}, "
                f"and not {first}'s. {remedy}",
            )

    def dates(self, role: str) -> "pd.Series[Any]":
        """Whole dates. Where 03/04 could be read both ways, some other cell must show which."""
        texts = self.texts(role)
        month_first, day_first = (
            texts.map({text: _date(text, order) for text in texts.unique()})
            for order in (False, True)
        )
        remedy = "Write year, month and day, like 2020-10-01."
        if month_first.isna().any() and day_first.isna().any():
            unread = month_first.isna() & day_first.isna()
            row = (unread if unread.any() else month_first.isna()).idxmax()
            raise self.fault(
                row, f"{texts.to_dict()[row]!r} is not a date like the others. {remedy}"
            )
        if month_first.notna().all() and day_first.notna().all():
            self.refuse(month_first != day_first, f"the day and month could be swapped. {remedy}")
        return month_first if month_first.notna().all() else day_first


def side_named(election: Election, race: str, text: str) -> str:
    try:
        return find_party(election, race, text) if text else ""
    except InputError:
        return ""


def _date(text: str, day_first: bool) -> dt.date | None:
    try:
        first, last = parse_span(text, day_first)
    except CellError:
        return None
    return dt.date(*last) if last.year and first == last else None
