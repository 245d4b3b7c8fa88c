"""Where each process is solved: in one group's filter, or in the border that all groups share.

A process seen by a single group is one state of that group's Kalman filter. Any other becomes a
latent variable for each time at which it is seen, with a tridiagonal prior precision.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hustings.engine.arrays import Floats, Ints
from hustings.engine.kalman import Filter
from hustings.engine.terms import Term

LOOSE = -1
# The most entries of any one dense array, which keeps a fit within about 3 GB.
MAX_ENTRIES = 64_000_000
Entries = tuple[Ints, Ints, Floats]


class TooLargeError(ValueError):
    """The problem needs a dense array of over `MAX_ENTRIES` entries."""


def _check_size(rows: int, columns: int) -> None:
    if max(rows, columns) * columns > MAX_ENTRIES:
        raise TooLargeError(f"The fit needs a dense array of {rows:,} by {columns:,}.")


@dataclass(frozen=True)
class Latents:
    """One term's variables in the border, ordered by process and then time."""

    term: Term
    process: Ints
    time: Floats

    @cached_property
    def _steps(self) -> tuple[Floats, Floats]:
        """Each variable's slope on the one before it, and its variance given that one."""
        follows = np.diff(self.process, prepend=-1) == 0
        gap = np.where(follows, np.diff(self.time, prepend=0.0), 0.0)
        slope = follows * np.exp(-self.term.rate * gap)
        variance = self.term.variance(self.time)
        return slope, variance - slope**2 * np.roll(variance, 1)

    @property
    def log_determinant(self) -> float:
        return float(np.log(self._steps[1]).sum())

    @property
    def precision(self) -> tuple[Floats, Floats]:
        """The prior precision's diagonal, and the entries to the left of it (the first is 0)."""
        slope, variance = self._steps
        return 1 / variance + np.roll(slope**2 / variance, -1), -slope / variance


@dataclass(frozen=True)
class Group:
    """Rows that share a filter, with the border's columns that they touch."""

    rows: slice
    states: Ints
    filter: Filter
    columns: Ints


class Layout:
    """Terms split between filters and the border. Rows come whitened, by group and then time."""

    def __init__(self, terms: Sequence[Term], fixed: sparse.csr_array, groups: Ints) -> None:
        self.terms, self._groups = terms, groups
        self.offsets = np.cumsum([0, *(term.loadings.shape[1] for term in terms)])
        self.latents: list[Latents] = []
        local: list[Entries] = []
        shared: list[Entries] = []
        self.size = 0
        for term, offset in zip(terms, self.offsets, strict=False):
            entries = term.loadings
            row = np.repeat(np.arange(len(groups)), np.diff(entries.indptr))
            process, value = entries.indices, entries.data
            owner = np.zeros(entries.shape[1], dtype=groups.dtype)
            group = groups[row]
            owner[process] = group
            owner[process[owner[process] != group]] = LOOSE
            is_local = owner[process] != LOOSE
            local.append((row[is_local], process[is_local] + offset, value[is_local]))
            in_border = ~is_local & (term.variance(term.time) > 0)[row]
            row, process = row[in_border], process[in_border].astype(np.int64)
            times, tick = np.unique(term.time, return_inverse=True)
            keys, column = np.unique(process * len(times) + tick[row], return_inverse=True)
            which, when = np.divmod(keys, max(len(times), 1))
            self.latents.append(Latents(term, which, times[when]))
            shared.append((row, column + self.size, value[in_border]))
            self.size += len(keys)
        _check_size(self.size, self.size)
        extra = fixed.tocoo()
        shared.append((extra.row, extra.col + self.size, extra.data))
        self.border = _assemble(shared, (len(groups), self.size + fixed.shape[1]))
        self._local = _assemble(local, (len(groups), int(self.offsets[-1])))
        self.loose = int(np.searchsorted(groups, 0))

    def groups(self) -> Iterator[tuple[Group, Floats]]:
        """Each group, filtered, with its dense part of the border."""
        if self.loose == len(self._groups):
            return
        times = np.array([term.time for term in self.terms]).reshape(-1, len(self._groups)).T
        variances = np.where([term.grows for term in self.terms], times, 1.0)
        term_of = np.repeat(np.arange(len(self.terms)), np.diff(self.offsets))
        rates = np.array([term.rate for term in self.terms])[term_of]
        starts = np.flatnonzero(np.diff(self._groups, prepend=LOOSE)).tolist()
        for start, stop in zip(starts, [*starts[1:], len(self._groups)], strict=True):
            rows = slice(start, stop)
            for matrix in (self._local, self.border):
                if max(stop - start, matrix.shape[1]) * matrix.shape[1] > MAX_ENTRIES:
                    _check_size(stop - start, len(np.unique(matrix[rows].indices)))
            later, states = dense_rows(self._local, rows, first=rates > 0)
            decaying = states[rates[states] > 0]
            clock = times[rows].take(term_of[decaying], axis=1) * rates[decaying]
            earlier = variances[rows].take(term_of[states], axis=1)
            earlier *= later
            border, columns = dense_rows(self.border, rows)
            yield Group(rows, states, Filter(later, earlier, clock), columns), border


def dense_rows(
    matrix: sparse.csr_array, rows: slice, *, first: NDArray[np.bool_] | None = None
) -> tuple[Floats, Ints]:
    """Consecutive rows as a dense array without its empty columns, and the columns kept.

    With `first`, the columns that it marks lead, and the rest follow in order of first use.
    """
    starts = matrix.indptr[rows.start : rows.stop + 1]
    column, value = (part[starts[0] : starts[-1]] for part in (matrix.indices, matrix.data))
    place = np.full(matrix.shape[1], -1)
    place[column[::-1]] = np.arange(len(column))[::-1]
    kept = np.flatnonzero(place >= 0)
    if first is not None:
        kept = kept[np.lexsort([place[kept], ~first[kept]])]
    place[kept] = np.arange(len(kept))
    dense = np.zeros((len(starts) - 1, len(kept)))
    row_start = np.repeat(np.arange(len(dense)) * len(kept), starts[1:] - starts[:-1])
    dense.ravel()[row_start + place[column]] = value
    return dense, kept


def _assemble(parts: Sequence[Entries], shape: tuple[int, int]) -> sparse.csr_array:
    if not parts:
        return sparse.csr_array(shape)
    row, column, value = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    # Each part is in row order already, which makes this sort a merge.
    order = np.argsort(row, kind="stable")
    starts = np.concatenate([[0], np.cumsum(np.bincount(row, minlength=shape[0]))])
    return sparse.csr_array((value[order], column[order], starts), shape=shape)
