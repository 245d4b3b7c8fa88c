"""Any table as a data frame with its numbers typed, and its untrustworthy cells by row."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_string_dtype

from hustings.errors import InputError
from hustings.tables.body import ends_in_total, find_body
from hustings.tables.faults import EXTRA_CELLS, error_fault, has_extra_cells, is_error
from hustings.tables.grid import Column, Grid
from hustings.tables.numbers import is_blank, parse_number
from hustings.tables.sources import Source, read_source, source_name
from hustings.wording import count


@dataclass(frozen=True)
class Table:
    """A `frame` whose index, `row`, holds the row numbers that a spreadsheet shows.

    A cell that cannot be trusted is missing in `frame`, and `faults` says why, by column and row.
    `whole` gives, for each column with a percent sign in it, the number that stands for 100%:
    100 in text, and 1 where a workbook's fractions are kept as it stores them.
    """

    name: str
    frame: pd.DataFrame
    faults: dict[str, "pd.Series[str]"] = field(default_factory=dict)
    whole: dict[str, int] = field(default_factory=dict)

    def check(self, columns: Iterable[str], remedy: str = "Mend it.") -> None:
        """Refuse the first of the frame's rows that has a fault in one of `columns`."""
        found = [self.faults[label] for label in columns if label in self.faults]
        faults = pd.concat(found).sort_index(kind="stable") if found else pd.Series()
        faults = faults[faults.index.isin(self.frame.index)]
        if len(faults):
            more = faults.index.nunique() - 1
            also = f", and {count(more, 'more row')} cannot be right" if more else ""
            raise InputError(
                f"{self.name}, row {faults.index[0]}: {faults.iloc[0]}{also}. {remedy}"
            )


def read_frame(source: Source) -> pd.DataFrame:
    """The frame of `read_table`, for a table all of whose cells must be right.

    >>> import io
    >>> read_frame(io.StringIO("Turnout\\n\\nward;share\\nNorth;47,5\\nSouth;--\\n"))["share"]
    row
    4    47.5
    5     NaN
    Name: share, dtype: float64
    """
    table = read_table(source)
    table.check(table.faults)
    return table.frame


def read_table(source: Source, *, doubtful: str = ".,", drop_total: bool = False) -> Table:
    """A table from a path, a URL, `"-"` (standard input), an open file or a data frame.

    A column is numeric if all its cells are numbers or blank (`NA`, `--`); `47%` is 47. Titles
    above the header, notes below the table and empty rows are left off, and with `drop_total` a
    last row of totals. Of several sheets or tables, the largest is read. Between semicolons, one
    of the `doubtful` marks is a fault where nothing shows whether it groups thousands: `1.200`.
    """
    name = source_name(source)
    found = read_source(source, name)
    if isinstance(found, pd.DataFrame):
        return _from_frame(name, found.set_axis(pd.RangeIndex(2, len(found) + 2, name="row")))
    grid = max(found, key=lambda grid: int(grid.filled().sum()))
    header, positions = find_body(grid)
    if drop_total and len(positions) > 1 and ends_in_total(grid, positions):
        positions = positions[:-1]
    rows = pd.Index(positions + 1, name="row")
    spilled = has_extra_cells(grid, grid.row(header), header + 1, positions)
    written = _columns(grid, header, positions)
    errors = {label: column.map(partial(_error, label)) for label, column in written.items()}
    columns = {
        label: _without(written[label], spilled | (errors[label] != "")) for label in written
    }
    marks = {label: _decimal_marks(column) for label, column in columns.items()}
    decided = {mark for mark in marks.values() if len(mark) == 1}
    typed, by_column, whole = {}, {}, {}
    for label, column in columns.items():
        faults = errors[label]
        faults[spilled] = EXTRA_CELLS
        mark = marks[label]
        if len(mark) == 2 and len(decided) == 1:
            (mark,) = decided
        elif len(mark) == 2 and grid.separator == ";":
            faults += column.map(partial(_doubt, label, doubtful))
        if mark:
            numbers = column.map(partial(parse_number, decimal=mark[0]), float)
            if (signed := column.map(lambda text: text.endswith("%"), bool)).any():
                plain = np.where(signed, 0, np.abs(np.nan_to_num(numbers)))
                whole[label] = 100
                if plain.max() <= 1 and grid.in_workbook:
                    whole[label], numbers = 1, np.where(signed, numbers / 100, numbers)
                elif plain.max() <= 1:
                    faults[plain > 0] = f"column {label!r} mixes fractions with percentages"
            typed[label] = pd.Series(_narrowed(np.where(faults == "", numbers, np.nan)), rows)
        else:
            typed[label] = pd.Series(column.map(lambda text: text or None), rows, dtype="str")
        if (wrong := faults != "").any():
            by_column[label] = pd.Series(faults[wrong], rows[wrong])
    return Table(grid.name, pd.DataFrame(typed, rows), by_column, whole)


def _from_frame(name: str, frame: pd.DataFrame) -> Table:
    """Columns keep their types, but text may still hold the error values of a spreadsheet."""
    faults = {}
    for label, cells in frame.items():
        if is_string_dtype(cells.dtype):
            hashed = cells[cells.astype("str").str.startswith(("#", "Err"))]
            if len(errors := hashed[[is_error(str(cell)) for cell in hashed]]):
                faults[str(label)] = errors.map(partial(_error, str(label)))
                frame[label] = cells.mask(cells.index.isin(errors.index))
    return Table(name, frame, faults)


def _columns(grid: Grid, header: int, positions: NDArray[np.intp]) -> dict[str, Column]:
    columns = {}
    for index, label in enumerate(grid.row(header)):
        column = grid.column(index, positions)
        if label in columns:
            raise InputError(
                f"{grid.name}, row {header + 1}: two columns are named {label!r}. Rename one."
            )
        if label or any(column.texts):
            columns[label or f"column_{index + 1}"] = column
    return columns


def _without(column: Column, rows: NDArray[np.bool_]) -> Column:
    """The column with nothing for its blanks, and in `rows`."""
    texts = [*("" if is_blank(text) else text for text in column.texts), ""]
    used, codes = np.unique(np.where(rows, len(texts) - 1, column.codes), return_inverse=True)
    return Column([texts[code] for code in used], codes.astype(np.int32))


def _decimal_marks(column: Column) -> str:
    """The decimal marks with which every cell is a number."""
    texts = [text for text in column.texts if text]
    return "".join(
        mark for mark in ".," if all(parse_number(text, mark) is not None for text in texts)
    )


def _error(label: str, text: str) -> str:
    return error_fault(text, label) if is_error(text) else ""


def _doubt(label: str, marks: str, text: str) -> str:
    doubt = (
        f"{text!r} in column {label!r} may have a decimal {'comma' if ',' in text else 'point'} or "
        "a thousands separator: write thousands as 1200, and a decimal as 1.2000"
    )
    return doubt if any(mark in text for mark in marks) else ""


def _narrowed(numbers: NDArray[np.float64]) -> NDArray[np.float64] | NDArray[np.int64]:
    whole = bool(np.all((numbers == np.round(numbers)) & (np.abs(numbers) < 2**53)))
    return numbers.astype(np.int64) if whole else numbers
