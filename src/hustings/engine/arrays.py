"""Array types, and two LAPACK calls without SciPy's checks, which cost more than small solves."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def cholesky(matrix: Floats) -> Floats:
    """The lower factor of a C-ordered matrix, from its lower triangle, which is overwritten."""
    upper, failed = lapack.dpotrf(matrix.T, lower=False, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    return np.asarray(upper.T)


def forward(factor: Floats, columns: Floats) -> Floats:
    """`inverse(factor) @ columns`, for a lower triangular `factor`."""
    if columns.size == 0:
        return columns
    return np.asarray(blas.dtrsm(1.0, factor.T, columns.T, side=1).T)
