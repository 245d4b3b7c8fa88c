"""Cells and rows that cannot be trusted, whatever the table is about.

Each message is "the kind of fault: the particulars", for the caller to put after a row's number.
"""

import re
from collections.abc import Sequence
from itertools import dropwhile

import numpy as np
from numpy.typing import NDArray

from hustings.tables.grid import Grid
from hustings.tables.numbers import parse_number

# What a workbook's cell reads as if it has a formula that was never calculated.
UNCALCULATED = "#UNCALCULATED!"
# Error values differ by language, but all are a hash and a word, which is in capitals or has a
# slash or a closing mark. A column too narrow for its number is copied as hashes alone.
ERROR_WORD = re.compile(r"#[¡¿]?[^\W\d_](?:[^\W\d]|[ ./]){1,30}(?:(?<=[ ./_])0)?[!?]?")
ERROR_CODE = re.compile(r"#{3,}|(?:Err|Error|Fehler) ?: ?[57][0-9]{2}")
FOOTNOTES = 5
NOTES = re.compile(r"(note|comment|remark|source)s?", re.IGNORECASE)
# Longer than the marks for a missing figure, such as "N/A" and "none".
WORD = re.compile(r"[^\W\d_]{5}")
EXTRA_CELLS = (
    "more cells than the header: put quotation marks round any value with a separator in it, "
    'such as "1,200", or give the last column a header'
)


def is_error(text: str) -> bool:
    """Whether a cell holds a spreadsheet's error value.

    >>> [is_error(text) for text in ("#REF!", "#NV", "#¡DIV/0!", "#HIÁNYZIK", "#1", "#ohio")]
    [True, True, True, True, False, False]
    """
    if ERROR_WORD.fullmatch(text):
        return (text.isupper() and " " not in text) or "/" in text or text[-1] in "!?"
    return bool(ERROR_CODE.fullmatch(text))


def error_fault(text: str, header: str) -> str:
    """The fault of a cell for which `is_error` holds."""
    if text == UNCALCULATED:
        return (
            f"formula with no stored value: column {header!r} (open the workbook in a spreadsheet "
            "and save it again)"
        )
    return f"spreadsheet error: {text} in column {header!r}"


def has_extra_cells(
    grid: Grid, headers: Sequence[str], top: int, positions: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Which rows at `positions` spill past the `headers`, which end just above position `top`.

    A separator inside a value, as in 1,200, moves every later cell one column to the right.
    """
    headed = max((at + 1 for at, header in enumerate(headers) if header), default=0)
    extra = np.zeros(len(positions), dtype=bool)
    if not headed or not len(positions):
        return extra
    last = grid.column(headed - 1, positions)
    all_headed = all(dropwhile(lambda header: not header, headers[:headed]))
    wide = extra.copy()
    if grid.widths is not None:
        wide = grid.widths[positions] > max(grid.widths[top - 1], headed)
    if wide.any() and not wide.all():
        # What spilled may be the blank of a last column that is seldom filled.
        ends_filled = last.map(bool, bool)
        extra |= wide & ends_filled & (ends_filled[~wide].mean() < 0.5)
    if grid.widths is not None and grid.separator == "," and headed > 1:
        extra |= _spilled_into_notes(grid, headers[:headed], positions, grid.widths[positions])
    for index in range(headed, len(grid.columns)):
        beyond = grid.column(index, positions)
        filled = beyond.map(bool, bool)
        extra |= wide & filled
        if index == headed and all_headed and filled.any() and not filled.all():
            # A spreadsheet pads the header, so there a spilled cell is told from a note in the
            # margin by being like the cells of the last column, where no other column is bare.
            known = set(last.texts)
            like = beyond.map(known.__contains__, bool)
            if last.map(_is_number, bool)[~filled].any():
                like |= beyond.map(_is_number, bool)
            extra |= filled & like
    return extra


def _spilled_into_notes(
    grid: Grid, headers: Sequence[str], positions: NDArray[np.intp], widths: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Typed rows stop short of a last column of notes, so one that spills is no wider than that."""
    before, last = (grid.column(len(headers) - back, positions) for back in (2, 1))
    blank, figure = ~last.map(bool, bool), last.map(_is_number, bool)
    stop_short = blank.any() and (widths[blank] < len(headers)).all()
    has_words = last.map(lambda text: bool(WORD.search(text)), bool).sum() >= max(figure.sum(), 1)
    of_notes = has_words or NOTES.fullmatch(headers[-1])
    # Where rows run to the end, a spilled figure is told from a footnote's number by its size.
    theirs, own = (column.map(_size, float) for column in (before, last))
    usual = theirs[blank & np.isfinite(theirs)]
    is_alike = (own >= usual.min(initial=np.inf) / 2) & (own <= 2 * usual.max(initial=0))
    is_alike &= bool(NOTES.fullmatch(headers[-1])) & (own > FOOTNOTES)
    return np.asarray(figure & np.isfinite(theirs) & (bool(stop_short and of_notes) | is_alike))


def _size(text: str) -> float:
    number = parse_number(text, ".")
    return np.nan if number is None else number


def _is_number(text: str) -> bool:
    return parse_number(text, ".") is not None
