"""Tables as lines of plain text."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

import pandas as pd

Row = Mapping[Hashable, Any]

NAME_WIDTH = 32


def aligned(rows: Sequence[Sequence[str]], *, right: Sequence[int] = ()) -> list[str]:
    """Rows as indented columns. Those numbered in `right` are flush right."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        return cell.rjust(widths[column]) if column in right else cell.ljust(widths[column])

    return [("  " + "  ".join(padded(*pair) for pair in enumerate(row))).rstrip() for row in rows]


def tabulated(rows: Sequence[Mapping[str, str]], *, left: Collection[str] = ()) -> list[str]:
    """Rows of cells by heading, without the columns that are blank throughout.

    The first column and those in `left` are flush left.

    >>> tabulated([{"Party": "Reds", "Note": "", "Seats": "9"}])
    ['  Party  Seats', '  Reds       9']
    """
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    right = [place for place, heading in enumerate(headings) if place and heading not in left]
    return aligned([headings, *([row[h] for h in headings] for row in rows)], right=right)


def percent(share: float) -> str:
    return f"{share:.1%}"


def percent_range(low: float, high: float) -> str:
    """
    >>> percent_range(0.031, 0.25)
    ' 3.1 to 25.0'
    """
    return f"{100 * low:4.1f} to {100 * high:4.1f}"


def rows_of(table: pd.DataFrame) -> Sequence[Row]:
    return table.to_dict("records")


def number(value: float, form: str) -> str:
    return "-" if pd.isna(value) else format(value, form)


def printable(text: str, width: int = NAME_WIDTH) -> str:
    """Short, and without anything that a terminal would obey."""
    plain = "".join(letter if letter.isprintable() else " " for letter in text)
    return plain if len(plain) <= width else plain[: width - 1] + "…"
