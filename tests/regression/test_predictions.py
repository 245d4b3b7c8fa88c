import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import logsumexp

from hustings import regression
from hustings.errors import InputError


@pytest.mark.slow
def test_ordinary_predictions_have_the_classical_intervals(survey):
    old, new = survey.head(20), survey.tail(5)
    fit = regression.fit("y ~ x + z", old, draws=200_000)
    frame = smf.ols("y ~ x + z", old).fit().get_prediction(new).summary_frame()
    for noise, kind in [(True, "obs"), (False, "mean")]:
        summary = fit.predict(new, noise=noise).summary()
        assert list(summary.index) == list(new.index)
        expected = frame[[f"{kind}_ci_lower", f"{kind}_ci_upper"]]
        assert_allclose(summary[["low", "high"]], expected, atol=0.1)


def test_known_groups_keep_their_effects(survey):
    fit = regression.fit("y ~ x + (x | town) + (1 | year)", survey)
    new = pd.DataFrame({"x": [5.0], "town": [" t03"], "year": [2002.0]})
    town, year = fit.effects("town"), fit.effects("year")
    expected = fit.coefficients["Intercept"] + town["Intercept", "t03"] + year["Intercept", "2002"]
    expected += 5 * (fit.coefficients["x"] + town["x", "t03"])
    prediction = fit.predict(new, noise=False)
    assert_allclose(prediction.draws[:, 0], expected)
    assert prediction.new_groups == {"town": 0, "year": 0}


@pytest.mark.slow
def test_rows_of_a_new_group_move_together_with_their_own_sets_variance(survey):
    fit = regression.fit("y ~ x + (1 | gr(town, by=coastal))", survey, draws=40_000)
    new = {"x": [0, 0, 0], "town": ["new", "new", "other"], "coastal": [True, True, False]}
    departures = fit.predict(new).draws - fit.coefficients[["Intercept"]].to_numpy()
    inland, coastal, residual = (fit.scales**2).mean()
    expected = np.array([[coastal, coastal, 0], [coastal, coastal, 0], [0, 0, inland]])
    assert_allclose(np.cov(departures.T), expected + residual * np.eye(3), rtol=0.05, atol=0.25)
    assert "2 new groups of town" in str(fit.predict(new))


@pytest.mark.slow
def test_a_new_groups_slope_is_correlated_with_its_intercept(sleep):
    fit = regression.fit("Reaction ~ Days + (Days | Subject)", sleep, draws=40_000)
    draws = fit.predict({"Days": [0, 1], "Subject": ["new"] * 2}, noise=False).draws
    effects = np.column_stack([draws[:, 0], draws[:, 1] - draws[:, 0]]) - fit.coefficients
    a, b, correlation, _ = fit.scales.to_numpy().T
    assert_allclose(effects.var(), [np.mean(a**2), np.mean(b**2)], rtol=0.04)
    assert effects.cov().iloc[0, 1] == pytest.approx(np.mean(a * b * correlation), abs=4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mode": "fax"}, "'mode' has a category that was not fitted, such as 'fax'"),
        ({"x": np.nan}, "missing in column 'x', row 0"),
        ({"town": "T03"}, "both 't03' and 'T03'"),
        ({"coastal": "maybe"}, "No variance was fitted for 'coastal' = 'maybe'"),
        ({"coastal": False}, "'coastal' must be the same throughout each group"),
    ],
)
def test_rows_that_cannot_be_predicted(survey, change, message):
    fit = regression.fit("y ~ x + mode + (1 | gr(town, by=coastal))", survey, draws=100)
    row = {"x": 1, "mode": "web", "town": "t03", "coastal": True} | change
    with pytest.raises(InputError, match=message):
        fit.predict(pd.DataFrame([row]))


def test_electors_add_up_the_rows_won():
    rows = pd.DataFrame({"votes": [3, 10]})
    prediction = regression.Prediction(np.array([[51.0, 49], [52, 53], [40, 50]]), rows, {})
    assert list(prediction.electors("votes", above=50, certain=1)) == [4, 14, 1]
    assert list(prediction.electors([1, 1], above=50)) == [1, 2, 0]
    assert_allclose(prediction.chance_above(50), [2 / 3, 1 / 3])
    for votes, above, message in [
        ("votes", 0.5, "units of the response"),
        ("votes", np.nan, "finite"),
        ("seats", 50, "'seats'"),
        ([1, -1], 50, "negative"),
        ([1], 50, "2 numbers"),
        (rows["votes"].iloc[::-1], 50, "another index"),
    ]:
        with pytest.raises(InputError, match=message):
            prediction.electors(votes, above=above)


def test_a_check_finds_group_errors_only_where_the_model_ignores_them(survey):
    quantity = regression.group_error("town")
    assert regression.fit("y ~ x", survey, draws=500).check(quantity).p_value == 0
    fit = regression.fit("y ~ x + (1 | town)", survey, draws=500)
    assert 0.2 < fit.check(quantity).p_value < 0.8


def test_the_chi_square_discrepancy_has_its_known_distribution(survey):
    def chi_square(y, theta):
        return np.sum((y - theta.expected) ** 2) / theta.sigma**2

    check = regression.fit("y ~ x", survey, draws=2000).check(chi_square)
    for values in (check.realised, check.replicated):
        assert stats.kstest(values, stats.chi2(240).cdf).pvalue > 0.001


@pytest.mark.slow
def test_replicas_can_have_new_groups(survey):
    def first_town(y, theta):
        return (y - theta.common)[theta.data["town"] == "t00"].mean()

    fit = regression.fit("y ~ x + (1 | town)", survey, draws=1000)
    same, new = fit.check(first_town), fit.check(first_town, new_groups=True)
    assert same.replicated.mean() == pytest.approx(same.realised.mean(), abs=0.1)
    assert abs(new.replicated.mean()) < 0.4 < abs(new.realised.mean())


def test_a_quantity_that_never_differs_is_no_failure(survey):
    assert regression.fit("y ~ x", survey, draws=100).check(lambda y, _: len(y)).p_value == 0.5


@pytest.mark.parametrize("value", [np.nan, None, np.ones(2)])
def test_a_quantity_must_be_one_number(survey, value):
    with pytest.raises(InputError, match="one finite number"):
        regression.fit("y ~ x", survey, draws=100).check(lambda y, theta: value)


def test_the_held_out_density_of_an_ordinary_regression_is_a_multivariate_t(survey):
    validation = regression.leave_one_group_out("y ~ x", survey, by="county")
    held = survey["county"] == "c2"
    ols = smf.ols("y ~ x", survey[~held]).fit()
    x = np.column_stack([np.ones(held.sum()), survey.loc[held, "x"]])
    shape = x @ ols.cov_params().to_numpy() @ x.T + ols.scale * np.eye(len(x))
    exact = stats.multivariate_t(x @ ols.params, shape, df=ols.df_resid)
    assert validation.groups.loc["c2", "log_density"] == pytest.approx(
        exact.logpdf(survey.loc[held, "y"])
    )
    assert validation.rows["observed"].equals(survey["y"])
    assert_allclose(validation.rows.loc[held, "mean"], x @ ols.params, atol=0.3)


@pytest.mark.slow
def test_the_held_out_density_of_a_hierarchical_regression_agrees_with_averaging_draws(survey):
    formula, held = "y ~ x + (1 | town)", survey["town"] == "t04"
    validation = regression.leave_one_group_out(formula, survey, by="town")
    fit = regression.fit(formula, survey[~held], draws=3000, seed=5)
    y, x = survey.loc[held, ["y", "x"]].to_numpy().T
    densities = [
        stats.multivariate_normal.logpdf(y, a + b * x, tau**2 + sigma**2 * np.eye(len(y)))
        for a, b, tau, sigma in np.hstack([fit.coefficients, fit.scales])
    ]
    expected = logsumexp(densities) - np.log(3000)
    assert validation.groups.loc["t04", "log_density"] == pytest.approx(expected, abs=0.06)


@pytest.mark.slow
def test_a_group_has_no_part_in_its_own_prediction(survey):
    held = survey["year"] == 2003
    changed = survey.assign(y=survey["y"] + 100 * held)
    first, second = (
        regression.leave_one_group_out("y ~ scale(x) + (1 | year)", data, by="year", draws=100)
        for data in (survey, changed)
    )
    assert first.rows.loc[held, ["mean", "sd"]].equals(second.rows.loc[held, ["mean", "sd"]])
    assert not second.groups.loc["2003", "mean_covered"]


@pytest.mark.slow
def test_comparison_prefers_the_true_model_and_refuses_unlike_scores(survey):
    def validate(formula):
        return regression.leave_one_group_out(formula, survey, by="town", draws=500)

    ordinary, hierarchical = validate("y ~ x"), validate("y ~ x + (1 | town)")
    table = regression.compare({"ordinary": ordinary, "hierarchical": hierarchical})
    assert list(table.index) == ["hierarchical", "ordinary"]
    assert table.loc["ordinary", "difference"] < -2 * table.loc["ordinary", "se"] < 0
    assert table.loc["ordinary", "mean_covered"] < 0.7 < table.loc["hierarchical", "mean_covered"]
    with pytest.raises(InputError, match="cannot be compared"):
        regression.compare({"y": ordinary, "double": validate("2 * y ~ x")})


def test_arguments_of_the_wrong_kind_are_explained(survey):
    with pytest.raises(InputError, match="must be a function"):
        regression.fit("y ~ x", survey).check("year")
    with pytest.raises(InputError, match="under a name"):
        regression.compare(["ordinary", "hierarchical"])
