import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from statsmodels.nonparametric.smoothers_lowess import lowess
from statsmodels.stats.meta_analysis import combine_effects

from hustings import inference

LEADS = np.array([0.04, -0.02, 0.07, 0.01, 0.09, 0.03, -0.01])
ERRORS = np.array([0.02, 0.03, 0.015, 0.02, 0.04, 0.01, 0.025])


def test_mean_interval_matches_scipy():
    ours = inference.mean_interval(LEADS, level=0.9)
    assert (ours.low, ours.high) == pytest.approx(
        stats.ttest_1samp(LEADS, 0).confidence_interval(0.9)
    )
    normal = inference.mean_interval(LEADS, method="normal")
    assert normal.margin == pytest.approx(1.959964 * stats.sem(LEADS))


def test_pooling_counts_every_person_once():
    pooled = inference.pool_leads([0.5, 0.4], [0.4, 0.5], [300, 100])
    assert pooled.low == pytest.approx(inference.lead_interval(190 / 400, 170 / 400, 400).low)
    same_size = inference.pool_shares([0.5, 0.4], 200)
    assert same_size.low == pytest.approx(inference.share_interval(0.45, 400).low)


@pytest.mark.parametrize(
    "spell", [str, dt.date.fromisoformat, pd.Timestamp, np.datetime64, lambda day: int(day[-2:])]
)
def test_latest_poll_of_each_pollster(spell):
    firms = ["Acme", "Best", " ACME ", "acme", "Best"]
    days = [spell(f"2016-11-0{day}") for day in (1, 4, 5, 5, 2)]
    assert inference.latest_polls(firms, days).nonzero()[0].tolist() == [1, 2]
    by_size = inference.latest_polls(firms, days, n=[900, 500, 500, 600, 500])
    assert by_size.nonzero()[0].tolist() == [1, 3]


def test_random_effects_match_statsmodels():
    ours = inference.random_effects_average(LEADS, ERRORS)
    theirs = combine_effects(LEADS * 100, (ERRORS * 100) ** 2, method_re="iterated", use_t=True)
    assert ours.between_sd * 100 == pytest.approx(theirs.tau2**0.5, rel=1e-4)
    assert [ours.low * 100, ours.high * 100] == pytest.approx(theirs.conf_int()[3], rel=1e-3)


def test_polls_that_agree_keep_their_sampling_error():
    average = inference.random_effects_average([0.03] * 4, 0.02)
    assert (average.between_sd, average.se) == pytest.approx((0, 0.01))


def test_one_busy_pollster_does_not_take_over():
    leads, firms = [0.1] * 100 + [0.0, 0.01, -0.01], ["Flood"] * 100 + ["A", "B", "C"]
    assert inference.random_effects_average(leads, 0.02).value > 0.09
    assert inference.random_effects_average(leads, 0.02, pollsters=firms).value < 0.03


@pytest.mark.slow
def test_random_effects_cover_where_pooling_does_not():
    polls = inference.simulate_polls(0.48, 0.46, 1000, pollsters=8, pollster_sd=0.03, elections=400)
    polls["se"] = inference.lead_standard_error(polls["first"], polls["second"], 1000)
    held = [
        (
            inference.random_effects_average(e.lead, e.se, pollsters=e.pollster).covers(0.02),
            inference.pool_leads(e["first"], e["second"], e.n).covers(0.02),
        )
        for _, e in polls.groupby("election")
    ]
    random_effects, pooled = np.mean(held, axis=0)
    assert random_effects == pytest.approx(0.95, abs=0.03)
    assert pooled < 0.65


def test_pollster_difference_is_welchs_test():
    ours = inference.pollster_difference(LEADS[:3], LEADS[3:])
    theirs = stats.ttest_ind(LEADS[:3], LEADS[3:], equal_var=False)
    assert ours.p_value == pytest.approx(theirs.pvalue)
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval())


def test_anova_matches_scipy():
    ours = inference.anova(LEADS, list("aaabbbc"))
    theirs = stats.f_oneway(LEADS[:3], LEADS[3:6], LEADS[6:])
    assert (ours.statistic, ours.p_value) == pytest.approx(theirs)
    assert ours.pollsters.polls.to_dict() == {"a": 3, "b": 3, "c": 1}
    assert ours.explained == pytest.approx(1 / (1 + 4 / (2 * theirs.statistic)))


def test_scatter_is_cochrans_q():
    ours = inference.excess_scatter(LEADS, ERRORS)
    theirs = combine_effects(LEADS, ERRORS**2).test_homogeneity()
    assert (ours.statistic, ours.p_value) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert inference.excess_scatter([0.02, 0.021, 0.019, 0.02], 0.03).p_herding < 0.001


def test_accuracy_by_hand():
    polls = pd.DataFrame(
        {"dem": [0.5, 0.45, 0.6], "rep": [0.46, 0.45, 0.3], "grade": ["A", "a", None]}, [7, 3, 5]
    )
    errors = inference.poll_errors(polls.dem, polls.rep, 1000, 0.02)
    assert errors.error.to_dict() == pytest.approx({7: 0.02, 3: -0.02, 5: 0.28})
    table = inference.accuracy(errors, by=polls.grade)
    assert table.loc["A"].tolist() == pytest.approx([2, 0, 0, 0.02, 0.02, 1, 0.5])
    assert table.loc["(none)", ["polls", "covered", "right_winner"]].tolist() == [1, 0, 1]
    assert inference.accuracy(errors, by=polls.grade, fewest=2).index.tolist() == ["A"]
    assert inference.accuracy(errors).polls.to_dict() == {"all": 3}


@pytest.mark.parametrize("span", [0.15, 0.5, 1])
def test_trend_matches_statsmodels(span):
    rng = np.random.default_rng(4)
    x = rng.uniform(0, 100, 150)
    y = np.sin(x / 15) + rng.normal(0, 0.3, 150)
    curve = inference.trend(x, y, span=span).curve
    np.testing.assert_allclose(curve[["date", "value"]], lowess(y, x, frac=span, it=0), atol=1e-8)


@pytest.mark.slow
def test_parabolas_follow_a_parabola_through_thousands_of_dates():
    x = np.linspace(-1, 1, 3000)
    curve = inference.trend(x, x**2, degree=2).curve
    assert (len(curve), curve.date.min(), curve.date.max()) == (1000, -1, 1)
    np.testing.assert_allclose(curve.value, curve.date**2, atol=1e-10)


@pytest.mark.slow
def test_trend_band_covers_a_straight_line_with_unequal_polls():
    rng = np.random.default_rng(5)
    days, n = rng.integers(0, 12, 40), rng.choice([200, 3000], 40)
    noisy = pd.DataFrame(0.001 * days[:, None] + rng.normal(size=(40, 500)) / np.sqrt(n)[:, None])
    curve = inference.trend(days, noisy, span=0.6, weights=n).curve
    assert curve.series.nunique() == 500
    held = (0.001 * curve.date).between(curve.low, curve.high)
    assert held.mean() == pytest.approx(0.95, abs=0.015)


def test_trend_copes_with_most_polls_on_one_day():
    days = ["2016-11-07"] * 30 + ["2016-10-01", "2016-10-15", "2016-10-20"]
    curve = inference.trend(days, [0.02, 0.04] * 15 + [0.03] * 3).curve
    assert curve.date.iloc[-1] == pd.Timestamp("2016-11-07")
    np.testing.assert_allclose(curve.value, 0.03)


def test_trend_of_each_candidate_from_a_polars_table():
    shares = {"North": 0.4 + LEADS, "South": 0.4 - LEADS}
    curve = inference.trend(pl.Series(range(7)), pl.DataFrame(shares), span=1).curve
    south = inference.trend(range(7), shares["South"], span=1).curve
    np.testing.assert_allclose(curve.value[curve.series == "South"], south.value)
