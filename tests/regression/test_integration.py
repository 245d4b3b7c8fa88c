"""The block elimination, against the dense covariance matrix of y."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag

from hustings.regression import system
from hustings.regression.design import Design
from hustings.regression.identification import identified
from hustings.regression.variances import Variances


@pytest.fixture(
    params=[
        "(1 | town)",
        "(1 | year) + (1 | county/town)",
        "(z | year) + (x + z | gr(town, by=coastal))",
        "(x || town) + (0 + z | year) + (x | county)",
    ]
)
def design(request, survey):
    return Design(f"y ~ x + mode + {request.param}", survey, drop_missing=False)


@pytest.fixture(params=["tabulated", "direct"])
def built(request, design, monkeypatch):
    if request.param == "direct":
        monkeypatch.setattr(system, "MOST_TABULATED", 0)
    variances = Variances(design)
    points = np.random.default_rng(0).normal(size=(3, len(variances.is_sd)))
    return system.System(identified(design), design.fitted.blocks), variances.factors(points)


def dense(design, factors, point):
    """Z, and the covariance of the effects in units of sigma squared."""
    columns, covariances = [], []
    for block, factor in zip(design.fitted.blocks, factors, strict=True):
        for group, variance_set in enumerate(block.variance_set):
            columns.append(block.z * (block.group == group)[:, None])
            covariances.append(factor[point, variance_set] @ factor[point, variance_set].T)
    return np.hstack(columns), block_diag(*covariances)


def test_the_likelihood_and_standard_errors(design, built):
    model, factors = built
    x, y = design.fitted.x, design.y
    for point, (log_determinant, squares) in enumerate(zip(*model.integrate(factors), strict=True)):
        z, covariance = dense(design, factors, point)
        precision = np.linalg.inv(np.eye(len(y)) + z @ covariance @ z.T)
        information = x.T @ precision @ x
        residuals = y - x @ np.linalg.solve(information, x.T @ precision @ y)
        expected = np.linalg.slogdet(information)[1] - np.linalg.slogdet(precision)[1]
        assert log_determinant == pytest.approx(expected, rel=1e-9)
        assert squares == pytest.approx(residuals @ precision @ residuals, rel=1e-9)
        errors = model.standard_errors([factor[[point]] for factor in factors], 2.0)
        assert_allclose(errors, 2 * np.sqrt(np.diag(np.linalg.inv(information))))


@pytest.mark.sweep
def test_the_draws_have_the_exact_joint_mean_and_covariance(design, built):
    model, factors = built
    sigma = np.tile([0] + [2.0] * 20_000, (3, 1))
    solution = model.solve(factors, sigma, np.random.default_rng(1))
    effects = [each[2].reshape(20_001, -1) for each in solution.effects]
    draws = np.hstack([solution.coefficients[2], *effects])

    z, prior = dense(design, factors, 2)
    both = np.hstack([design.fitted.x, z])
    covariance = np.linalg.inv(both.T @ both + block_diag(np.zeros((4, 4)), np.linalg.inv(prior)))
    assert_allclose(draws[0], covariance @ both.T @ design.y, atol=1e-7)
    whitened = np.linalg.solve(np.linalg.cholesky(4 * covariance), (draws[1:] - draws[0]).T)
    assert_allclose(whitened @ whitened.T / 20_000, np.eye(len(whitened)), atol=0.04)
