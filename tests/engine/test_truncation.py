import numpy as np
import pytest
from scipy import integrate, special, stats

from hustings.engine import Mixture
from hustings.engine.truncation import Region, truncate

INF = np.inf


def normal(mean, covariance):
    return Mixture(np.ones(1), np.array([mean], float), np.array([covariance], float))


def region(rows, low, high, *curve):
    return Region(np.array(rows, float), np.array(low, float), np.array(high, float), *curve)


def random_mixture(size, seed=0):
    rng = np.random.default_rng(seed)
    loadings = rng.normal(0.3, 0.5, (size, size))
    covariance = loadings @ loadings.T / size + 0.1 * np.eye(size)
    covariances = np.array([0.3, 1.0, 2.5])[:, None, None] * covariance
    return Mixture(np.array([0.3, 0.5, 0.2]), rng.normal(0, 0.2, (3, size)), covariances)


def mix(draws):
    return special.logit(special.expit(draws[:, :2]) @ [[0.4], [0.6]])


def assert_matches_rejection(mixture, bounds):
    everything = mixture.draw(1_000_000, seed=1)
    values = bounds.measure(everything)
    kept = everything[((values >= bounds.low) & (values <= bounds.high)).all(axis=1)]
    found = truncate(mixture, bounds, count=40_000, seed=2)
    error = np.sqrt(1 / len(kept) + 1 / found.effective)
    assert np.exp(found.log_probability) == pytest.approx(len(kept) / 1e6, rel=4 * error)
    assert np.abs((found.draws.mean(0) - kept.mean(0)) / kept.std(0)).max() < 4 * error
    assert found.draws.std(0) == pytest.approx(kept.std(0), rel=5 * error)
    assert np.abs(np.corrcoef(found.draws.T) - np.corrcoef(kept.T)).max() < 6 * error


@pytest.mark.slow
def test_linear_bounds_match_rejection():
    rows = [[1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 1, -1, 0]]
    assert_matches_rejection(random_mixture(5), region(rows, [0.3, -INF, -0.5], [INF, 0.1, 0.4]))


def test_more_bounds_than_dimensions_match_rejection():
    triangle = region([[1, 0], [0, 1], [1, 1], [2, 2]], [0, 0, -INF, -9], [INF, INF, 1, 9])
    assert_matches_rejection(random_mixture(2), triangle)


def test_a_curved_bound_matches_rejection():
    bounds = region([[1, 0, 0], [0, 1, 0]], [0, -INF, -0.3], [INF, 0, -0.1], mix)
    assert_matches_rejection(random_mixture(3), bounds)


@pytest.mark.slow
def test_a_curved_equality_matches_quadrature():
    mixture, wanted = random_mixture(2, seed=3), 0.8

    def second(first):
        return special.logit((special.expit(wanted) - 0.4 * special.expit(first)) / 0.6)

    firsts = np.linspace(0, 12, 200_001)
    points = np.column_stack([firsts, second(firsts)])
    density = sum(
        weight * stats.multivariate_normal(mean, covariance).pdf(points)
        for weight, mean, covariance in zip(*vars(mixture).values(), strict=True)
    )
    slope = 0.6 * stats.logistic.pdf(points[:, 1]) / stats.logistic.pdf(wanted)
    density = density / slope
    bounds = region([[1, 0]], [0, wanted], [INF, wanted], mix)
    found = truncate(mixture, bounds, count=40_000, seed=0)
    assert mix(found.draws) == pytest.approx(wanted, abs=1e-8)
    assert np.exp(found.log_probability) == pytest.approx(np.trapezoid(density, firsts), rel=0.01)
    assert found.draws.mean(0) == pytest.approx(density @ points / density.sum(), abs=0.006)


def test_equalities_match_exact_conditioning():
    mixture, rows, values = random_mixture(4), np.array([[1.0, 1, 0, 0], [0, 0, 0, 1]]), [3, -1]
    exact, log_density = mixture.given(rows, np.array(values))
    found = truncate(mixture, region(rows, values, values), count=40_000, seed=0)
    assert found.log_probability == pytest.approx(log_density, abs=1e-9)
    assert found.draws.mean(0) == pytest.approx(exact.mean, abs=0.01)
    assert np.cov(found.draws.T) == pytest.approx(exact.covariance, abs=0.03)


@pytest.mark.sweep
@pytest.mark.parametrize(("size", "edge"), [(2, 4.2), (30, 2.0), (30, 6.0), (200, 1.0)])
def test_rare_orthants_match_quadrature(size, edge):
    # With equal correlations, the coordinates are independent given one factor.
    def integral(of):
        def height(factor):
            above = special.log_ndtr(factor - np.sqrt(2) * edge)
            return of(factor) * np.exp(size * above - factor**2 / 2) / np.sqrt(2 * np.pi)

        return integrate.quad(height, -5, 20, points=range(-4, 20), epsabs=0)[0]

    mixture = normal(np.zeros(size + 1), (1 + np.eye(size + 1)) / 2)
    bounds = region(np.eye(size + 1)[:size], [edge] * size, [INF] * size)
    found = truncate(mixture, bounds, count=5000, seed=0)
    chance = integral(lambda factor: 1)
    assert chance < 2e-4
    assert np.exp(found.log_probability) == pytest.approx(chance, rel=0.03)
    assert found.effective > 4500
    assert found.draws[:, :size].min() >= edge
    free_mean = integral(lambda factor: factor / np.sqrt(2)) / chance
    assert found.draws[:, -1].mean() == pytest.approx(free_mean, abs=0.04)


def test_a_rare_region_moves_weight_to_the_wide_component():
    mixture = Mixture(np.array([0.99, 0.01]), np.array([[0, 0], [0, 50.0]]), np.zeros((2, 2, 2)))
    mixture.covariances[:] = np.eye(2), np.diag([1.2**2, 1])
    each = mixture.weights * stats.norm.sf(5, scale=[1, 1.2])
    found = truncate(mixture, region([[1, 0]], [5], [INF]), count=20_000, seed=0)
    assert np.exp(found.log_probability) == pytest.approx(each.sum(), rel=1e-9)
    assert (found.draws[:, 1] > 25).mean() == pytest.approx(each[1] / each.sum(), abs=0.015)


@pytest.mark.slow
def test_an_empty_region_has_no_draws():
    nowhere = region([[1, 0], [0, 1], [1, 1]], [0, 0, -INF], [INF, INF, -1])
    found = truncate(random_mixture(2), nowhere, count=100, seed=0)
    assert (found.draws, found.log_probability, found.effective) == (None, -INF, 0)


@pytest.mark.slow
def test_a_sliver_reports_how_few_draws_it_has():
    sliver = region([[1, 0], [0, 1], [1, 1]], [0, 0, -INF], [INF, INF, 0.01])
    found = truncate(random_mixture(2), sliver, count=50_000, seed=0)
    assert found.effective == pytest.approx(len(np.unique(found.draws[:, 0])), rel=0.1)
    assert found.effective < 25_000


def test_dependent_equalities_are_refused():
    with pytest.raises(ValueError, match="follows from the others"):
        truncate(random_mixture(2), region([[1, 1], [2, 2]], [1, 2], [1, 2]), count=10, seed=0)


def test_the_seed_fixes_the_draws():
    bounds = region([[1, 0]], [1], [INF])
    one, same, other = (truncate(random_mixture(2), bounds, count=99, seed=s) for s in (1, 1, 2))
    assert np.array_equal(one.draws, same.draws)
    assert not np.array_equal(one.draws, other.draws)
