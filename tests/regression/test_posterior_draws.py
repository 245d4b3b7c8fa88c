import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import softmax

from hustings import regression
from hustings.regression import importance, posterior
from hustings.regression.design import Design
from hustings.regression.variances import Variances


def test_ordinary_intervals_are_the_classical_ones(survey):
    summary = regression.fit("y ~ x + z", survey).summary(level=0.9)
    ols = smf.ols("y ~ x + z", survey).fit()
    assert_allclose(summary["mean"].iloc[:3], ols.params)
    assert_allclose(summary[["low", "high"]].iloc[:3], ols.conf_int(0.1))


def test_ordinary_draws_follow_the_exact_posterior(survey):
    few = survey.head(12)
    fit, ols = regression.fit("y ~ x + z", few, draws=100_000), smf.ols("y ~ x + z", few).fit()
    variance = stats.invgamma(ols.df_resid / 2, scale=ols.ssr / 2)
    assert stats.kstest(fit.scales["sd(residual)"] ** 2, variance.cdf).pvalue > 0.001
    slope = stats.t(ols.df_resid, ols.params["x"], ols.bse["x"])
    assert stats.kstest(fit.coefficients["x"], slope.cdf).pvalue > 0.001
    assert_allclose(fit.coefficients.cov(), ols.cov_params() * 9 / 7, rtol=0.03, atol=0.01)
    draws = pd.concat([fit.coefficients, fit.scales], axis=1)
    simulated = np.column_stack([draws.mean(), draws.std(), draws.quantile([0.025, 0.975]).T])
    assert_allclose(fit.summary(), simulated, rtol=0.02, atol=0.03)


def test_nearly_collinear_columns_keep_their_digits():
    t = np.arange(1990, 2020.0)
    noise = np.random.default_rng(0).normal(size=30)
    y = 0.5 * (t - 2000) ** 2 + noise
    estimate = regression.fit("y ~ t + I(t^2)", {"y": y, "t": t}).summary()["mean"].iloc[2]
    assert estimate == pytest.approx(np.polyfit(t - 2000, y, 2)[0], rel=1e-9)


@pytest.mark.parametrize(
    ("prior", "groups", "sd"), [("weak", 4, 2), ("weak", 9, 0), ("flat", 9, 1)]
)
@pytest.mark.parametrize("shared_points", [False, True])
def test_the_posterior_agrees_with_quadrature(prior, groups, sd, shared_points, monkeypatch):
    """A balanced one-way layout, whose likelihood is that of its two sums of squares."""
    if shared_points:
        monkeypatch.setattr(posterior, "WORK_BUDGET", 0)
        monkeypatch.setattr(posterior, "FEWEST_POINTS", 7000)
    random = np.random.default_rng(groups)
    y = random.normal(0, sd, (groups, 1)) + random.normal(size=(groups, 4))
    data = {"y": y.ravel(), "g": np.repeat(range(groups), 4)}
    fit = regression.fit("y ~ (1 | g)", data, prior=prior, draws=20_000)

    tau, sigma = np.meshgrid(np.geomspace(1e-4, 300, 900), np.geomspace(0.2, 5, 300))
    means, total = y.mean(axis=1), tau**2 + sigma**2 / 4
    log = -3 * groups * np.log(sigma) - ((y - means[:, None]) ** 2).sum() / (2 * sigma**2)
    log += -(groups - 1) / 2 * np.log(total) - groups * means.var() / (2 * total) + np.log(tau)
    if prior == "weak":
        log += stats.t.logpdf(tau / y.std(ddof=1), 3)
    weights = softmax(log)
    assert_allclose(fit.scales.mean(), [(weights * tau).sum(), (weights * sigma).sum()], rtol=0.015)
    for level in (0.05, 0.5, 0.95):
        below = weights[tau < fit.scales["sd(g)"].quantile(level)].sum()
        assert below == pytest.approx(level, abs=0.015)
    shrunk = (weights * tau**2 / total).sum() * (means - means.mean())
    assert_allclose(fit.effects("g").mean(), shrunk, atol=0.04)
    spread = np.sqrt((weights * total).sum() / groups)
    assert fit.coefficients["Intercept"].std() == pytest.approx(spread, rel=0.05)
    assert len(fit.scales) == 20_000


def test_the_prior_is_half_t_on_sds_and_uniform_on_correlation_matrices(survey):
    variances = Variances(Design("y ~ (x + z | town)", survey, drop_missing=False))

    def prior(points, _):
        sigma = np.ones(len(points))
        return variances.log_prior(points.clip(-50, 50), sigma, 2.0), sigma

    random = np.random.default_rng(0)
    sample, _ = importance.sample(prior, np.zeros(6), np.eye(6), size=40_000, random=random)
    chosen = sample.points[importance.resample(sample.log_weights, 20_000, random)]
    factor = variances.factors(chosen)[0][:, 0]
    sds = np.linalg.norm(factor, axis=2)
    assert_allclose(np.median(sds, axis=0), 2 * stats.t.ppf(0.75, 3), rtol=0.04)
    correlations = (factor @ factor.mT / sds[:, :, None] / sds[:, None])[:, [0, 0, 1], [1, 2, 2]]
    assert_allclose(correlations.var(axis=0), 1 / 4, atol=0.01)  # Beta(3/2, 3/2) on (-1, 1)


@pytest.mark.slow
def test_intervals_cover_simulated_truth():
    random = np.random.default_rng(0)
    group = np.repeat(range(25), 8)
    truth, covered = np.array([1, 2, 1.5, 0.8, 0.5, 1]), []
    for seed in range(60):
        x = random.normal(size=200)
        effects = random.multivariate_normal([1, 2], [[2.25, 0.6], [0.6, 0.64]], 25)[group]
        y = effects[:, 0] + effects[:, 1] * x + random.normal(size=200)
        fit = regression.fit("y ~ x + (x | g)", {"y": y, "x": x, "g": group}, draws=1000, seed=seed)
        table = fit.summary(level=0.8)
        covered.append((table["low"] < truth) & (truth < table["high"]))
    assert np.mean(covered) == pytest.approx(0.8, abs=0.06)
    assert np.mean(covered, axis=0).min() > 0.65


@pytest.mark.slow
def test_units_and_origin_do_not_change_the_answer(sleep):
    formula = "Reaction ~ Days + (Days | Subject)"
    moved = sleep.assign(Reaction=sleep["Reaction"] / 1000 + 50, Days=24 * sleep["Days"] + 10_000)
    first, second = (regression.fit(formula, data).predict().summary() for data in (sleep, moved))
    assert_allclose(1000 * (second["mean"] - 50), first["mean"], rtol=1e-3)
    assert_allclose(1000 * second["sd"], first["sd"], rtol=1e-2)


def test_the_seed_fixes_the_draws(survey):
    a, b, c = (regression.fit("y ~ x + (1 | town)", survey, seed=seed) for seed in (1, 1, 2))
    assert a.coefficients.equals(b.coefficients)
    assert not a.coefficients.equals(c.coefficients)


@pytest.mark.parametrize("shape", [-0.3, 0.2, 0.9])
def test_pareto_k_recovers_the_shape_of_a_tail(shape):
    weights = stats.genpareto(shape).rvs(400_000, random_state=0)
    assert importance.pareto_k(weights) == pytest.approx(shape, abs=0.1)


def test_a_posterior_that_the_proposal_cannot_follow_is_an_error():
    def thin_shell(points, uniform):
        return -(((np.linalg.norm(points, axis=1) - 3) / 0.001) ** 2), uniform

    with pytest.raises(regression.ConvergenceError, match="could not be sampled reliably"):
        importance.sample(
            thin_shell, np.ones(3), np.eye(3), size=1000, random=np.random.default_rng(0)
        )


def test_a_heavy_tail_of_weights_is_unreliable_even_with_many_effective_points():
    weights = 20 + stats.genpareto(0.9).ppf((np.arange(20_000) + 0.5) / 20_000)
    diagnostic = regression.Diagnostic.of(np.log(weights))
    assert diagnostic.effective > importance.FEWEST_EFFECTIVE
    assert not diagnostic.reliable
