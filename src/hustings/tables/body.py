"""Finding a table's header and rows among titles, notes and totals, whatever it is about."""

import re
from collections import Counter
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hustings.errors import InputError
from hustings.tables.grid import Grid
from hustings.tables.numbers import parse_number

TITLE_ROWS = 50
TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


def find_body(grid: Grid) -> tuple[int, NDArray[np.intp]]:
    """The position of the header, and those of the rows of data."""
    filled = grid.filled()
    positions = np.flatnonzero(filled)
    if len(positions) < 2:
        raise InputError(f"{grid.name} has no rows. Give a header and at least one row below it.")
    usual = max(Counter(filled[positions].tolist()).items(), key=lambda item: item[::-1])[0]
    least = max(min(usual, 2), usual - 1 if usual < 6 else 0.7 * usual)
    # A merged title fills its whole row with one text, which a text file cannot do.
    tops = (
        int(at)
        for at in positions[:TITLE_ROWS]
        if filled[at] >= least
        and (grid.separator or len(set(grid.row(at)) - {""}) >= min(least, 2))
    )
    header = next(tops, int(positions[0]))
    # Where most rows spill, the first of them looks wide enough, but it has figures in it.
    above = positions[positions < header][-1:]
    if len(above) and filled[above[0]] > 1 and grid.separator and _has_figures(grid.row(header)):
        header = int(above[0])
    labels = grid.row(header)
    body = positions[positions > header]
    while len(body) > 1 and usual > 1 and _is_note(grid, int(body[-1]), filled):
        body = body[:-1]
    widest = max(range(len(labels)), key=lambda index: len(labels[index]))
    same = grid.column(widest, body).map(lambda text: text == labels[widest], bool)
    same[same] = [grid.row(at) == labels for at in body[same]]
    return header, body[~same]


def _has_figures(cells: list[str]) -> bool:
    """Whether a row has a number that is not a year."""
    return any(re.fullmatch(r"[-+]?[0-9]{1,3}([.,][0-9]+)?%?", cell) for cell in cells)


def _is_note(grid: Grid, position: int, filled: NDArray[np.intp]) -> bool:
    texts = set(grid.row(position)) - {""}
    if len(texts) > 1:
        return False
    text = texts.pop()
    return not filled[position - 1] or ":" in text or text[0] in "#*" or len(text.split()) > 3


def ends_in_total(grid: Grid, body: NDArray[np.intp]) -> bool:
    """Whether the last row alone says so, or all its figures are sums or means of those above."""
    cells = grid.row(int(body[-1]))
    for index, text in enumerate(cells):
        if TOTAL.fullmatch(text) and text not in grid.column(index, body[:-1]).texts:
            return True
    for mark in ".," if len(body) > 3 else "":
        number = partial(parse_number, decimal=mark)
        figures = {index: found for index, text in enumerate(cells) if (found := number(text))}
        above = (
            (last, grid.column(index, body[:-1]).map(number, float))
            for index, last in figures.items()
        )
        if len(figures) > 1 and all(_sums_up(*pair) for pair in above):
            return True
    return False


def _sums_up(last: float, above: NDArray[np.float64]) -> bool:
    above = above[np.isfinite(above)]
    if len(above) < 3 or last in above:
        return False
    return bool(np.isclose(last, [above.sum(), above.mean()], atol=0).any())
