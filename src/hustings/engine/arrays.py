"""Array types, and LAPACK calls without SciPy's checks, which cost more than small solves."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def cholesky(matrix: Floats) -> Floats:
    """The lower factor, from the upper triangle of a C-ordered matrix, which it overwrites."""
    lower, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    return np.asarray(lower)


def forward(factor: Floats, columns: Floats) -> Floats:
    """`inverse(factor) @ columns`, for a lower triangular `factor`."""
    if columns.size == 0:
        return columns
    return np.asarray(blas.dtrsm(1.0, factor, columns.T, side=1, lower=1, trans_a=1).T)


def backward(factor: Floats, columns: Floats) -> Floats:
    """`inverse(factor.T) @ columns`, for a lower triangular `factor`."""
    if columns.size == 0:
        return columns
    return np.asarray(blas.dtrsm(1.0, factor, columns.T, side=1, lower=1).T)


def ranked(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct `keys` in order, and each key's place among them. None may be negative.

    >>> ranked(np.array([7, 2, 7]))
    (array([2, 7]), array([1, 0, 1]))
    """
    span = int(keys.max(initial=0)) + 1
    # Marking them off is quicker than sorting, unless they are far apart.
    if span > 50 * len(keys):
        return np.unique(keys, return_inverse=True)
    marked, place = np.zeros(span, bool), np.empty(span, np.intp)
    marked[keys] = True
    distinct = np.flatnonzero(marked)
    place[distinct] = np.arange(len(distinct))
    return distinct, place[keys]
