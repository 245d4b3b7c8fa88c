import numpy as np
import pytest
from scipy import stats

from hustings.engine import Mixture, scale_mixture
from hustings.engine.mixture import mirrored_normals

BASE = np.array([[1.0, 0.6], [0.6, 2.0]])
MIXTURE = Mixture(np.array([0.7, 0.3]), np.array([[0.0, 1], [1, -1]]), np.array([BASE, 9 * BASE]))


def test_the_shared_scale_keeps_the_median_and_fattens_the_tails():
    scales, weights = scale_mixture(0.3)
    assert weights @ np.log(scales) == pytest.approx(0)
    assert weights @ scales**2 == pytest.approx(np.exp(2 * 0.3**2), rel=1e-3)


def test_draws_have_the_moments_and_quantiles():
    draws = MIXTURE.draw(400_001, seed=1)
    levels = [0.001, 0.1, 0.5, 0.975]
    np.testing.assert_allclose(draws.mean(axis=0), MIXTURE.mean, atol=0.01)
    np.testing.assert_allclose(np.cov(draws.T), MIXTURE.covariance, rtol=0.02, atol=0.03)
    for level, point in zip(levels, MIXTURE.quantiles(levels), strict=True):
        np.testing.assert_allclose(MIXTURE.cdf(point), level, atol=1e-12)
        np.testing.assert_allclose((draws < point).mean(axis=0), level, atol=0.002)


def test_conditioning_matches_the_density_along_a_line():
    def density(points):
        parts = zip(MIXTURE.weights, MIXTURE.means, MIXTURE.covariances, strict=True)
        return sum(w * stats.multivariate_normal(m, c).pdf(points) for w, m, c in parts)

    grid = np.linspace(-40, 40, 8001)
    along = density(np.column_stack([np.full_like(grid, 3), grid]))
    given, log_density = MIXTURE.given(np.array([[1.0, 0]]), np.array([3.0]))
    assert np.exp(log_density) == pytest.approx(np.trapezoid(along, grid))
    assert given.mean == pytest.approx([3, along @ grid / along.sum()])
    assert np.exp(MIXTURE.log_density(np.array([3.0, 2]))) == pytest.approx(density([3, 2]))


@pytest.mark.parametrize("count", [1, 2, 7, 5001])
def test_draws_are_the_transform_of_mirrored_normals(count):
    size = MIXTURE.means.shape[1]
    normals = mirrored_normals(count, size + 2, seed=3)[:, :size]
    draws = MIXTURE.draw(count, seed=3, width=size + 2)
    np.testing.assert_allclose(draws, MIXTURE.transform(normals), rtol=0, atol=1e-12)
