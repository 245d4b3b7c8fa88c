"""What can disturb an observation: lasting effects, random walks and passing swings."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hustings.engine.arrays import Floats, Ints

Loadings = Floats | sparse.csr_array


@dataclass(frozen=True)
class Term:
    """Independent standard Markov processes, and how each row of observations sees them.

    Rows i and j have covariance `(loadings[i] @ loadings[j]) * kernel(time[i], time[j])`.

    Attributes:
        loadings: (rows, processes). It carries the scale, and any correlation between rows.
        time: (rows,).
        grows: Whether variance grows with time from zero, as a walk's does.
        rate: How fast correlation decays with time.
    """

    loadings: sparse.csr_array
    time: Floats
    grows: bool = False
    rate: float = 0.0

    def variance(self, time: Floats) -> Floats:
        return time if self.grows else np.ones_like(time)

    def kernel(self, first: Floats, second: Floats) -> Floats:
        """One process's covariance between two sets of times: (first, second)."""
        if self.grows:
            return np.minimum.outer(first, second)
        return np.exp(-self.rate * np.abs(np.subtract.outer(first, second)))

    def rows(self, which: slice | Ints) -> Self:
        return replace(self, loadings=self.loadings[which], time=self.time[which])


def effects(loadings: Loadings) -> Term:
    """Standard normal effects that never change.

        cov[i, j] = loadings[i] @ loadings[j]

    Args:
        loadings: (rows, processes): how each row of observations sees each process, with its scale.

    Returns:
        The term, for `integrate`.

    Examples:
        >>> effects(np.eye(2)).loadings.shape
        (2, 2)
    """
    return Term(compressed(loadings), np.zeros(loadings.shape[0]))


def walk(loadings: Loadings, time: ArrayLike) -> Term:
    """Random walks that are zero at time 0, with unit variance per unit of time.

    For steps of covariance `Q` among series seen through `H`, pass `H @ cholesky(Q)`.

        cov[i, j] = (loadings[i] @ loadings[j]) * min(time[i], time[j])

    Args:
        loadings: (rows, processes): how each row of observations sees each process, with its scale.
        time: (rows,), none of them negative.

    Returns:
        The term, for `integrate`.

    Examples:
        >>> term = walk(np.ones((2, 1)), [1, 4])
        >>> term.kernel(term.time, term.time).tolist()
        [[1.0, 1.0], [1.0, 4.0]]
    """
    time = np.asarray(time, dtype=float)
    if (time < 0).any():
        raise ValueError("A walk's times count away from its start, so none can be negative.")
    return Term(compressed(loadings), time, grows=True)


def decay(loadings: Loadings, time: ArrayLike, *, persistence: float) -> Term:
    """Stationary AR(1) series of unit variance, with correlation `persistence` one unit apart.

        cov[i, j] = (loadings[i] @ loadings[j]) * persistence ** |time[i] - time[j]|

    Args:
        loadings: (rows, processes): how each row of observations sees each process, with its scale.
        time: (rows,).
        persistence: The correlation one unit of time apart.

    Returns:
        The term, for `integrate`.

    Examples:
        >>> term = decay(np.ones((2, 1)), [1, 3], persistence=0.5)
        >>> term.kernel(term.time, term.time).round(2).tolist()
        [[1.0, 0.25], [0.25, 1.0]]
    """
    if not 0 < persistence <= 1:
        raise ValueError(f"persistence must be above 0 and at most 1, not {persistence}.")
    rate = -float(np.log(persistence))
    return Term(compressed(loadings), np.asarray(time, dtype=float), rate=rate)


def indicators(
    codes: Ints, scale: ArrayLike = 1.0, *, levels: int | None = None
) -> sparse.csr_array:
    """Loadings for one effect a group, such as a pollster's.

    Args:
        codes: (rows,) each row's group. A negative code loads on nothing.
        scale: The loading, for all rows or for each. With (rows, k), each group has k effects.
        levels: The number of groups, by default as many as the codes need.

    Returns:
        (rows, levels) loadings, or (rows, levels * k).

    Examples:
        >>> indicators(np.array([1, 0, -1]), 0.5).toarray().tolist()
        [[0.0, 0.5], [0.5, 0.0], [0.0, 0.0]]
    """
    values = np.asarray(scale, dtype=float)
    if values.ndim < 2:
        values = np.broadcast_to(values, codes.shape)[:, None]
    count, (rows, each) = int(codes.max(initial=-1)) + 1 if levels is None else levels, values.shape
    row, effect = np.divmod(np.flatnonzero((values != 0) & (codes >= 0)[:, None]), max(each, 1))
    entries = values[row, effect], codes[row].astype(np.intp) * each + effect, _starts(row, rows)
    return sparse.csr_array(entries, shape=(rows, count * each))


def crossed(left: sparse.csr_array, right: Floats) -> sparse.csr_array:
    """Each row's Kronecker product: loadings for every pair of a `left` and a `right` process."""
    row, width = np.repeat(np.arange(len(right)), np.diff(left.indptr)), right.shape[1]
    values = left.data[:, None] * right[row]
    columns = left.indices[:, None].astype(np.int64) * width + np.arange(width)
    entries = values.ravel(), columns.ravel(), left.indptr.astype(np.int64) * width
    product = sparse.csr_array(entries, shape=(len(right), left.shape[1] * width))
    product.eliminate_zeros()
    return product


def compressed(loadings: Loadings) -> sparse.csr_array:
    """As a sparse array, by a quicker route than SciPy's for a dense one."""
    if not isinstance(loadings, np.ndarray):
        return loadings if isinstance(loadings, sparse.csr_array) else sparse.csr_array(loadings)
    row, column = np.divmod(np.flatnonzero(loadings != 0), max(loadings.shape[1], 1))
    entries = loadings[row, column], column, _starts(row, len(loadings))
    return sparse.csr_array(entries, shape=loadings.shape)


def _starts(row: Ints, count: int) -> Ints:
    """Where each of `count` rows begins among entries in order of `row`, and the last ends."""
    return np.cumsum(np.bincount(row + 1, minlength=count + 1))
