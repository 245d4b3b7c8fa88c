"""The rows below one header, and the verdict on each as reading goes on."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from hustings.polls.cells import CellError
from hustings.polls.layout import Layout
from hustings.polls.vocabulary import clean
from hustings.tables import Column, Grid, error_fault, is_error

Mask = NDArray[np.bool_]

MOST_ROWS_NOTED = 20
TITLE_ROWS = 4


class PollTable:
    """A row keeps the first reason for leaving it out, and the first fault found in it.

    A reason outranks a fault: a mistyped date in a poll of another contest stops nothing.
    But no reason can be read from a row whose cells are out of place or are error values.
    """

    def __init__(self, grid: Grid, layout: Layout, positions: NDArray[np.intp]) -> None:
        self.grid = grid
        self.layout = layout
        self.positions = positions
        self.reasons = np.full(len(positions), "", dtype=object)
        self.faults = np.full(len(positions), "", dtype=object)
        self.left_out = np.zeros(len(positions), dtype=bool)
        self.faulty = np.zeros(len(positions), dtype=bool)
        self._garbled = np.zeros(len(positions), dtype=bool)
        self.notes: list[str] = []
        # The rows whose figures are seats, and of how large a house.
        self.in_seats, self.house = np.zeros(len(positions), dtype=bool), 0
        # The names in the questions that are not the nominees' matchup.
        self.unmatched: Counter[str] = Counter()
        self._cleaned: dict[int, Column] = {}
        self._verbatim: dict[int, Column] = {}

    def __len__(self) -> int:
        return len(self.positions)

    def has(self, role: str) -> bool:
        return role in self.layout.roles

    def at(self, index: int | None) -> Column:
        """The cleaned cells of one column; blanks if there is no such column."""
        if index is None:
            return Column.constant("", len(self))
        if index not in self._cleaned:
            self._cleaned[index] = self._read(index).rewrite(clean)
        return self._cleaned[index]

    def _read(self, index: int) -> Column:
        cells, header = self.grid.column(index, self.positions), self.layout.headers[index]
        self.garble(cells.map(is_error, bool), lambda at: error_fault(cells[at], header))
        return cells

    def column(self, role: str) -> Column:
        return self.at(self.layout.roles.get(role, [None])[0])

    def columns(self, role: str) -> list[Column]:
        return [self.at(index) for index in self.layout.roles.get(role, [])]

    def verbatim(self, role: str) -> list[Column]:
        """A role's columns uncleaned, which is quicker for ids; blanks if there are none."""
        indexes = self.layout.roles.get(role, [])
        for index in set(indexes) - set(self._verbatim):
            self._verbatim[index] = self._read(index)
        return [self._verbatim[index] for index in indexes] or [self.at(None)]

    def narrow(self) -> Mask:
        """The rows that were typed with fewer cells than the header."""
        if (widths := self.grid.widths) is None:
            return np.zeros(len(self), dtype=bool)
        return np.asarray(widths[self.positions] < widths[self.layout.top - 1])

    def titles(self) -> Iterator[str]:
        """The titles and headings above the table, nearest first."""
        for position in reversed(range(max(self.layout.top - TITLE_ROWS, 0), self.layout.top)):
            if len(texts := set(self.grid.row(position)) - {""}) == 1:
                yield texts.pop()
        yield from reversed(self.grid.headings)

    def where(self, position: int) -> str:
        return f"{self.grid.name}, row {self.positions[position] + 1}"

    def note(self, sentence: str) -> None:
        self.notes.append(f"{self.grid.name}: {sentence}")

    def note_rows(self, rows: Mask, sentence: str) -> None:
        """A note on some rows. It gives their numbers alone, as they may not be published yet."""
        if rows.any():
            self.notes.append(f"{self.grid.name}, {row_list(self.positions[rows] + 1)}: {sentence}")

    def leave_out(self, rows: Mask, reason: str | NDArray[np.object_]) -> None:
        rows = rows & ~self.left_out & ~self._garbled
        self.reasons[rows] = reason if isinstance(reason, str) else reason[rows]
        self.left_out |= rows

    def fault(self, rows: Mask, message: Callable[[int], str]) -> None:
        rows = rows & ~self.faulty & ~self.left_out
        self.faults[rows] = [message(position) for position in np.flatnonzero(rows).tolist()]
        self.faulty |= rows

    def garble(self, rows: Mask, message: Callable[[int], str]) -> None:
        """A fault that no later reason outranks."""
        self.fault(rows, message)
        self._garbled |= rows & ~self.left_out

    def parse(
        self, column: Column, parse: Callable[[str], Any], blank: Any, dtype: DTypeLike
    ) -> NDArray[Any]:
        """What `parse` makes of each cell. A row that it refuses is faulty, and gets `blank`."""
        errors: dict[str, str] = {}

        def attempt(text: str) -> Any:
            try:
                return parse(text)
            except CellError as error:
                errors[text] = str(error)
                return blank

        values = column.map(attempt, dtype)
        if errors:
            self.fault(column.map(errors.__contains__, bool), lambda at: errors[column[at]])
        return values


def row_list(rows: Sequence[int] | NDArray[np.intp], most: int = MOST_ROWS_NOTED) -> str:
    """
    >>> row_list([4]), row_list([4, 5, 9], most=2)
    ('row 4', 'rows 4, 5 and 1 more')
    """
    more = f" and {len(rows) - most:,} more" if len(rows) > most else ""
    return f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:most]))}{more}"


def group_codes(*keys: NDArray[Any]) -> NDArray[np.intp]:
    """One number for each distinct combination of the keys, in order of first appearance."""
    combined, size = np.zeros(len(keys[0]), dtype=np.intp), 1
    for key in keys:
        codes, values = pd.factorize(key)
        if size * (len(values) + 1) >= 2**62:
            combined, seen = pd.factorize(combined)
            size = len(seen)
        combined = combined * (len(values) + 1) + codes + 1
        size *= len(values) + 1
    return pd.factorize(combined)[0]


def firsts(groups: NDArray[np.intp]) -> NDArray[np.intp]:
    """The first position of each group, for groups numbered from 0 without gaps."""
    positions = np.zeros(groups.max(initial=-1) + 1, dtype=np.intp)
    positions[groups[::-1]] = np.arange(len(groups))[::-1]
    return positions


def distinct(columns: Sequence[Column]) -> tuple[list[tuple[str, ...]], NDArray[np.intp]]:
    """The distinct combinations of cells, and which of them each row has."""
    groups = group_codes(*(column.codes for column in columns))
    return [tuple(column[at] for column in columns) for at in firsts(groups).tolist()], groups


def as_column(texts: NDArray[np.object_]) -> Column:
    codes, values = pd.factorize(texts)
    return Column(list(values), codes.astype(np.int32))
