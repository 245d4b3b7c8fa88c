"""Where each process is solved: in one group's filter, or in the border that all groups share.

A process seen by a single group is one state of that group's Kalman filter. Any other becomes a
latent variable for each time at which it is seen, with a tridiagonal prior precision.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hustings.engine.arrays import Floats, Ints, ranked
from hustings.engine.kalman import Filter
from hustings.engine.terms import Term

LOOSE = -1
# The most entries of any one dense array, which keeps a fit within about 3 GB.
MAX_ENTRIES = 64_000_000


class TooLargeError(ValueError):
    """The problem needs a dense array of over `MAX_ENTRIES` entries."""


def _check_size(rows: int, columns: int) -> None:
    if max(rows, columns) * columns > MAX_ENTRIES:
        raise TooLargeError(f"The fit needs a dense array of {rows:,} by {columns:,}.")


@dataclass(frozen=True)
class Latents:
    """The border's variables, in order of process and then time.

    Attributes:
        variance: Under the prior.
        rate: How fast its process decays.
    """

    process: Ints
    time: Floats
    variance: Floats
    rate: Floats

    @cached_property
    def _steps(self) -> tuple[Floats, Floats]:
        """Each variable's slope on the one before it, and its variance given that one."""
        follows = np.diff(self.process, prepend=-1) == 0
        gap = np.where(follows, np.diff(self.time, prepend=0.0), 0.0)
        slope = follows * np.exp(-self.rate * gap)
        return slope, self.variance - slope**2 * np.roll(self.variance, 1)

    @property
    def log_determinant(self) -> float:
        return float(np.log(self._steps[1]).sum())

    @cached_property
    def precision(self) -> tuple[Floats, Floats]:
        """The prior precision's diagonal, and the entries to the left of it (the first is 0)."""
        slope, variance = self._steps
        return 1 / variance + np.roll(slope**2 / variance, -1), -slope / variance


class Group(NamedTuple):
    """Rows that share a filter, with its processes and the border's columns that they touch."""

    rows: slice
    states: Ints
    filter: Filter
    columns: Ints


class Blocks:
    """Each group's rows of a sparse matrix as a dense array, without its empty columns."""

    def __init__(self, matrix: sparse.csr_array, edges: Ints) -> None:
        count, width = len(edges) - 1, matrix.shape[1]
        starts = matrix.indptr[edges[0] :]
        entries = slice(starts[0], None)
        row = np.repeat(np.arange(edges[0], edges[-1]), np.diff(starts))
        bounds = matrix.indptr[edges] - starts[0]
        group = np.repeat(np.arange(count), np.diff(bounds))
        keys, place = ranked(group * width + matrix.indices[entries])
        firsts = np.searchsorted(keys, np.arange(count + 1) * width)
        heights, widths = np.diff(edges), np.diff(firsts)
        if count:
            largest = (np.maximum(heights, widths) * widths).argmax()
            _check_size(int(heights[largest]), int(widths[largest]))
        self._cells = row * widths[group] + place - (edges[:-1] * widths + firsts[:-1])[group]
        self._columns, self._values = keys % max(width, 1), matrix.data[entries]
        self._entries, self._firsts = bounds.tolist(), firsts.tolist()
        self._heights = heights.tolist()

    def __getitem__(self, group: int) -> tuple[Floats, Ints]:
        """The array, and the columns kept."""
        columns = self._columns[self._firsts[group] : self._firsts[group + 1]]
        entries = slice(self._entries[group], self._entries[group + 1])
        dense = np.zeros((self._heights[group], len(columns)))
        dense.ravel()[self._cells[entries]] = self._values[entries]
        return dense, columns


class Layout:
    """Terms split between filters and the border. Rows come whitened, by group and then time.

    Args:
        terms: Of which only the kinds and widths are used.
        loadings: (rows, processes) those of all the terms side by side, and then the fixed columns.
        times: (terms, rows).
        groups: (rows,) labels in order, with `LOOSE` first.

    Attributes:
        border: (rows, latents and then those fixed columns that any row sees).
        offsets: Where each term's processes begin, and the last one's end.
        loose: The number of rows without a filter.
    """

    def __init__(
        self, terms: Sequence[Term], loadings: sparse.csr_array, times: Floats, groups: Ints
    ) -> None:
        self.loadings, self.times = loadings, times
        self.offsets = np.cumsum([0, *(term.loadings.shape[1] for term in terms)])
        self._edges = np.append(np.flatnonzero(np.diff(groups, prepend=LOOSE)), len(groups))
        self.loose = int(self._edges[0])

        # The fixed columns count as one more term, which never changes and is always shared.
        count, processes = loadings.shape[1], int(self.offsets[-1])
        self._term = np.repeat(np.arange(len(terms) + 1), np.diff([*self.offsets, count]))
        self._rates = np.array([*(term.rate for term in terms), 0.0])[self._term]
        clocks = np.vstack([times, np.zeros(len(groups))])
        grows = np.array([*(term.grows for term in terms), False])
        self._variances = np.where(grows[:, None], clocks, 1.0)

        row = np.repeat(np.arange(len(groups)), np.diff(loadings.indptr))
        process, group = loadings.indices.astype(np.intp), groups[row]
        owner = np.full(count, LOOSE)
        owner[process] = group
        owner[process[owner[process] != group]] = LOOSE
        owner[processes:] = LOOSE
        is_local = (owner != LOOSE)[process]
        self._place_states(row, process, np.flatnonzero(is_local))

        moment = self._term[process] * len(groups) + row
        shared = np.flatnonzero(~is_local & (self._variances > 0).ravel()[moment])
        ticks = np.array([_ticks(clock) for clock in clocks])
        span = int(ticks.max(initial=0)) + 1
        keys, column = ranked(process[shared] * span + ticks.ravel()[moment[shared]])
        self.size = int(np.searchsorted(keys, processes * span))
        _check_size(self.size, self.size)
        which, when = keys // span, np.empty(len(keys), np.intp)
        when[column] = moment[shared]
        latent, when = which[: self.size], when[: self.size]
        self.latents = Latents(
            latent, clocks.ravel()[when], self._variances.ravel()[when], self._rates[latent]
        )
        self.border = self._part(shared, column, len(keys))
        self._seen, self._fixed = which[self.size :] - processes, count - processes

    def unpacked(self, values: Floats) -> Floats:
        """(..., the border's fixed columns) as (..., all of them), with 0 for those unseen."""
        if len(self._seen) == self._fixed:
            return values
        every = np.zeros((*values.shape[:-1], self._fixed))
        every[..., self._seen] = values
        return every

    def _place_states(self, row: Ints, process: Ints, local: Ints) -> None:
        """Order the filters' states: those that decay, and then by first use."""
        first = np.full(self.loadings.shape[1], len(self._variances.T))
        np.minimum.at(first, process[local], row[local])
        self._states = np.lexsort([first, self._rates == 0])
        self._local = self._part(local, np.argsort(self._states)[process[local]], len(first))

    def _part(self, entries: Ints, columns: Ints, width: int) -> sparse.csr_array:
        """Some of the loadings' entries, moved to other columns."""
        starts = np.searchsorted(entries, self.loadings.indptr)
        shape = self.loadings.shape[0], width
        return sparse.csr_array((self.loadings.data[entries], columns, starts), shape=shape)

    @cached_property
    def borders(self) -> Blocks:
        """Each group's dense part of the border."""
        return Blocks(self.border, self._edges)

    def groups(self) -> Iterator[tuple[Group, Floats]]:
        """Each group, filtered, with its dense part of the border."""
        local = Blocks(self._local, self._edges)
        variances, decays = self._variances.T.copy(), self._rates.any()
        for index, (start, stop) in enumerate(pairwise(self._edges.tolist())):
            rows, (later, kept) = slice(start, stop), local[index]
            states = self._states[kept]
            clock = later[:, :0]
            if decays:
                decaying = states[self._rates[states] > 0]
                clock = self.times[self._term[decaying], rows].T * self._rates[decaying]
            earlier = variances[rows].take(self._term[states], axis=1)
            earlier *= later
            border, columns = self.borders[index]
            yield Group(rows, states, Filter(later, earlier, clock), columns), border


def _ticks(time: Floats) -> Ints:
    """The rank of each time among the distinct ones."""
    if not time.any():
        return np.zeros(len(time), np.intp)
    return np.unique(time, return_inverse=True)[1]
