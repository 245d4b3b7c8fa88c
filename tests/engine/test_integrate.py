import numpy as np
import pytest
from scipy import linalg, stats
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother

from hustings import engine

RACES = 4


def random_terms(rng, race, time, width, scales):
    """Terms of every kind, some confined to a race and some not. Vectors have `width` entries."""

    def per_entry(loadings):
        return np.kron(loadings, scales["parties"])

    own, firm = np.eye(RACES)[race], rng.integers(6, size=len(race))
    clock = np.repeat(time, width)
    return {
        "national": engine.walk(per_entry(own @ scales["shared"]), np.floor(clock / 3)),
        "own": engine.walk(per_entry(0.1 * own), clock),
        "swing": engine.decay(per_entry(0.3 * own), clock, persistence=scales["persistence"]),
        "mood": engine.decay(per_entry(np.full((len(race), 1), 0.2)), clock, persistence=0.9),
        "firm": engine.effects(per_entry(0.5 * np.eye(6)[firm])),
        "pair": engine.effects(per_entry(0.2 * np.eye(6 * RACES)[firm * RACES + race])),
    }


def dense_covariance(first, second):
    total = 0
    for name, term in first.items():
        s, t = term.time[:, None], second[name].time
        kernel = np.minimum(s, t) if term.grows else np.exp(-term.rate * abs(s - t))
        total = total + term.loadings.toarray() @ second[name].loadings.toarray().T * kernel
    return total


@pytest.mark.parametrize("grouping", ["one filter", "by race", "none", "mixed", "arbitrary"])
@pytest.mark.parametrize(("count", "width"), [(1, 1), (9, 1), (400, 1), (150, 2), (40, 3)])
def test_equals_a_dense_solve(count, width, grouping):
    rng = np.random.default_rng([count, width, len(grouping)])
    scales = {
        "shared": rng.normal(0, 0.1, (RACES, 2)),
        "parties": np.linalg.cholesky(0.5 + 0.5 * np.eye(width)),
        "persistence": rng.choice([1e-9, 0.5, 0.95]),
    }
    race, time = rng.integers(RACES, size=count), rng.integers(60, size=count)
    terms = random_terms(rng, race, time, width, scales)
    design = np.kron(np.eye(RACES + 1)[race], np.eye(width))
    roots = rng.normal(0, 0.3, (count, width, width))
    noise = roots @ roots.transpose(0, 2, 1) + 0.05 * np.eye(width)
    values = rng.normal(size=(count, width))
    groups = {
        "one filter": None,
        "by race": race,
        "none": np.full(count, -1),
        "mixed": race - 1,
        "arbitrary": rng.integers(-1, 3, size=count),
    }[grouping]
    fit = engine.integrate(values, noise, design, terms, groups=groups)

    size = design.shape[1]
    mean, root = rng.normal(size=size), rng.normal(size=(size, size - 1))
    prior = root @ root.T
    nuisance = dense_covariance(terms, terms) + linalg.block_diag(*noise)
    total = nuisance + design @ prior @ design.T
    gain = np.linalg.solve(total, design @ prior).T
    update = fit.evidence.against(mean, prior)
    posterior_mean, posterior = update.apply(mean, prior, prior)
    close = {"atol": 1e-8, "rtol": 0}
    expected = mean + gain @ (values.ravel() - design @ mean)
    np.testing.assert_allclose(posterior_mean, expected, **close)
    np.testing.assert_allclose(posterior, prior - gain @ design @ prior, **close)
    outside = stats.multivariate_normal(design @ mean, total).logpdf(values.ravel())
    assert update.log_likelihood == pytest.approx(outside, abs=1e-8)
    extra = rng.normal(size=(size, 2))
    widened, anew = update.widened(extra)[0], fit.evidence.against(mean, prior + extra @ extra.T)
    for name in ("pull", "shrink", "log_likelihood"):
        np.testing.assert_allclose(getattr(widened, name), getattr(anew, name), **close)
    for found, columns in zip(fit.weighted(), (design, values.ravel()), strict=True):
        np.testing.assert_allclose(found, np.linalg.solve(nuisance, columns), **close)

    queries = random_terms(rng, rng.integers(RACES, size=30), rng.uniform(0, 70, 30), width, scales)
    del queries["mood"]
    smoothed = fit.smooth(queries)
    cross = dense_covariance(queries, terms)
    weights = np.linalg.solve(nuisance, cross.T).T
    variance = np.diag(dense_covariance(queries, queries) - weights @ cross.T)
    np.testing.assert_allclose(smoothed.mean, weights @ values.ravel(), **close)
    np.testing.assert_allclose(smoothed.slope, -weights @ design, **close)
    np.testing.assert_allclose(smoothed.variance, variance, **close)


def test_three_parties_match_the_kalman_smoother_of_statsmodels():
    rng = np.random.default_rng(3)
    days, step = 90, np.array([[0.02, 0.008], [0.008, 0.01]])
    shares = np.array([0.45, 0.35, 0.2])
    # Two log ratios against the third party, with their multinomial sampling covariance.
    noise = (np.diag(1 / shares[:2]) + 1 / shares[2]) / 300
    start, prior = np.log(shares[:2] / shares[2]), np.array([[0.3, 0.1], [0.1, 0.2]])
    values = start + rng.multivariate_normal([0, 0], step, days).cumsum(axis=0)
    values += rng.multivariate_normal([0, 0], noise, days)

    outside = KalmanSmoother(
        2, 2, design=np.eye(2), obs_cov=noise, transition=np.eye(2), selection=np.eye(2)
    )
    outside["state_cov"] = step
    outside.bind(values)
    outside.initialize_known(start, prior)
    expected = outside.smooth()

    design = np.tile(np.eye(2), (days, 1))
    terms = {"walk": engine.walk(design @ np.linalg.cholesky(step), np.repeat(range(days), 2))}
    fit = engine.integrate(values, np.tile(noise, (days, 1, 1)), design, terms)
    update = fit.evidence.against(start, prior)
    mean, covariance = update.apply(start, prior, prior)
    path = fit.smooth(terms)
    slope = design + path.slope
    variance = path.variance + (slope @ covariance * slope).sum(axis=1)
    assert update.log_likelihood == pytest.approx(expected.llf, abs=1e-7)
    np.testing.assert_allclose(
        path.mean + slope @ mean, expected.smoothed_state.T.ravel(), atol=1e-8
    )
    np.testing.assert_allclose(
        variance, np.diagonal(expected.smoothed_state_cov).ravel(), atol=1e-8
    )


@pytest.mark.parametrize("groups", [None, np.zeros(0, int)])
def test_no_observations_leave_the_prior(groups):
    terms = {"walk": engine.walk(np.zeros((0, 1)), [])}
    fit = engine.integrate([], [], np.zeros((0, 2)), terms, groups=groups)
    update = fit.evidence.against(np.ones(2), np.eye(2))
    mean, covariance = update.apply(np.ones(2), np.eye(2), np.eye(2))
    assert (mean == 1).all()
    assert (covariance == np.eye(2)).all()
    assert update.log_likelihood == 0
    assert fit.smooth({"walk": engine.walk(np.full((1, 1), 2.0), [3])}).variance == [12]


def test_without_terms_it_is_a_weighted_mean():
    evidence = engine.integrate([1, 4], [1, 2], np.ones((2, 1)), {}).evidence
    assert evidence.vector / evidence.precision[0] == pytest.approx([2])


def test_refuses_clocks_that_disagree():
    ones = np.ones((2, 1))
    terms = {"one": engine.walk(ones, [1, 2]), "other": engine.walk(ones, [2, 1])}
    with pytest.raises(ValueError, match="different orders"):
        engine.integrate([0, 0], [1, 1], ones, terms)
