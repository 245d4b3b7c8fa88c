"""What the total of a row shows: that a figure is in it twice, or that it shares out seats."""

from collections.abc import Mapping
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

# In points. A smaller share counted twice cannot be told from rounding.
SMALLEST, ROUNDING = 5, 3
LEAST_TOTAL = 90
# The part of the vote that a poll in seats can give to parties that have none.
MOST_UNSEATED = 0.3


def repeats(columns: Mapping[int, NDArray[np.float64]]) -> dict[int, NDArray[np.bool_]]:
    """For each column of percentages, the rows in which it only repeats the column on its left.

    A copy of a web table does not show which cells were merged. The total does: the row is over
    100, and is whole once the figure counts once.

    >>> repeats({1: np.array([30, 30]), 2: np.array([30, 30]), 3: np.array([68, 38])})[2]
    array([ True, False])
    """
    places = sorted(columns)
    found = np.zeros((len(places), len(columns[places[0]])), dtype=bool)
    table = np.nan_to_num(np.array([columns[at] for at in places]), posinf=0)
    same = (table[1:] == table[:-1]) & (table[1:] >= SMALLEST) & (np.diff(places) == 1)[:, None]
    totals = table.sum(axis=0)
    for row in np.flatnonzero(same.any(axis=0) & (totals > 100 + ROUNDING)).tolist():
        runs = groupby(range(1, len(places)), key=lambda at: same[at - 1, row])
        extras = [(table[at, row].sum(), at) for equal, run in runs if equal for at in [list(run)]]
        total = totals[row]
        for extra, at in sorted(extras, reverse=True):
            if total > 100 + ROUNDING and total - extra >= LEAST_TOTAL:
                total -= extra
                found[at, row] = True
        found[:, row] &= total <= 100 + ROUNDING
    return dict(zip(places, found, strict=True))


def house_size(totals: NDArray[np.float64]) -> int:
    """The whole number that most rows of well over 100 share out, unless it is two hundreds."""
    large = totals[totals > 110].round(6)
    usual = np.median(large) if len(large) > len(totals) / 4 else 200
    return int(usual) if usual != 200 and usual % 1 == 0 and (large == usual).mean() > 0.8 else 0
