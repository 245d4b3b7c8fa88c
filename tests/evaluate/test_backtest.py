import datetime as dt
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logit

import hustings
from hustings import InputError, evaluate
from hustings.evaluate import backtesting


def own(table, **where):
    for name, value in ({"forecaster": "hustings"} | where).items():
        table = table[table[name] == value]
    return table


def forecast_of(campaign, days, **options):
    day = campaign.election.date - dt.timedelta(days=days)
    return hustings.forecast(
        campaign.election, campaign.polls, as_of=day, parameters="starting", **options
    )


def test_a_replayed_day_is_that_days_forecast(three, backtest):
    races = forecast_of(three[1], 30, draws=backtesting.DRAWS).races.query("party == 'dem'")
    replayed = own(backtest.forecasts, election="invented-2008", days=30)
    columns = ["race", "win", "share", "q025", "q10", "q90", "q975"]
    assert replayed[columns].to_dict("list") == races[columns].to_dict("list")


def test_later_polls_change_nothing_for_anyone(campaign, replayed):
    def spoil(table):
        late = table["end"] > pd.Timestamp("2004-05-04") - pd.Timedelta(days=30)
        return table.assign(dem=table["dem"].mask(late, 0.7), rep=table["rep"].mask(late, 0.2))

    plain, spoilt = (replayed([campaign(**how)], days=(0, 30)) for how in ({}, {"edit": spoil}))
    pd.testing.assert_frame_equal(*(b.forecasts.query("days == 30") for b in (plain, spoilt)))
    assert own(spoilt.scores, days=0)["bias"].item() > own(plain.scores, days=0)["bias"].item() + 5


@pytest.mark.slow
def test_scores_follow_their_definitions(three, backtest):
    forecast = forecast_of(three[0], 0, draws=backtesting.DRAWS)
    races = forecast.races.query("party == 'dem' and race != 'US'").set_index("race")
    result = three[0].results.set_index("race")["share"].drop("US")
    won, error = result > 0.5, 100 * (races["share"] - result)
    draws, truth = 100 * forecast.draws[result.index].to_numpy(), 100 * result.to_numpy()
    grid = np.linspace(0, 100, 20_001)
    cdf = np.array([np.searchsorted(np.sort(column), grid) / len(column) for column in draws.T])
    apart = np.linalg.norm(draws[:1000, None] - draws[None, 1000:2000], axis=-1).mean()
    energy = np.linalg.norm(draws - truth, axis=1).mean() - apart / 2
    scores = own(backtest.scores, election="invented-2004", days=0).iloc[0]
    exact = {
        "races": 10,
        "brier": ((races["win"] - won) ** 2).mean(),
        "brier_weighted": np.average((races["win"] - won) ** 2, weights=races["seats"]),
        "rmse": np.sqrt((error**2).mean()),
        "bias": error.mean(),
        "cover80": result.between(races["q10"], races["q90"]).mean(),
        "cover95": result.between(races["q025"], races["q975"]).mean(),
    }
    assert scores[list(exact)].to_dict() == pytest.approx(exact)
    chances = races["win"].where(won, 1 - races["win"])
    assert scores["log_score"] == pytest.approx(-np.log(chances).mean(), abs=1e-4)
    crps = np.trapezoid((cdf - (grid >= truth[:, None])) ** 2, grid).mean()
    assert scores["crps"] == pytest.approx(crps, abs=0.005)
    assert scores["energy"] == pytest.approx(energy / np.sqrt(10), rel=0.05)


def test_the_joint_log_score_is_the_mixtures_density(three, backtest):
    opinion = forecast_of(three[0], 0).posterior.opinion
    shares = three[0].results["share"].to_numpy()[:-1]
    density = sum(
        weight * stats.multivariate_normal(mean[:-1], covariance[:-1, :-1]).pdf(logit(shares))
        for weight, mean, covariance in zip(
            opinion.weights, opinion.means, opinion.covariances, strict=True
        )
    )
    in_points = density / np.prod(100 * shares * (1 - shares))
    scores = own(backtest.scores, election="invented-2004", days=0)
    assert scores["joint_log"].item() == pytest.approx(-np.log(in_points) / 10)


def test_uncertainty_is_across_elections(backtest):
    ours = own(backtest.scores, days=0)["rmse"].to_numpy()
    theirs = own(backtest.scores, forecaster="Last result", days=0)["rmse"].to_numpy()
    mean = own(backtest.intervals, days=0, score="rmse").iloc[0]
    assert own(backtest.means, days=0)["rmse"].item() == pytest.approx(ours.mean())
    assert mean["high"] == pytest.approx(stats.ttest_1samp(ours, 0).confidence_interval().high)
    gap = own(backtest.comparisons, forecaster="Last result", days=0, score="rmse").iloc[0]
    paired = stats.ttest_rel(ours, theirs)
    assert gap[["low", "high", "p"]].tolist() == pytest.approx(
        [*paired.confidence_interval(), paired.pvalue]
    )
    assert (gap["elections"], gap["better"]) == (3, (ours < theirs).sum())


@pytest.mark.slow
def test_one_election_gives_no_interval(three, replayed):
    single = replayed(three[:1])
    assert single.intervals["se"].isna().all()
    assert single.comparisons[["low", "high", "p"]].isna().all(axis=None)


def test_simulated_coverage_is_that_of_whole_elections_drawn_from_the_forecasts(three, backtest):
    inside = 0
    for seed, each in enumerate(three, start=1):
        forecast = forecast_of(each, 0, seed=seed)
        races = forecast.races.query("party == 'dem' and race != 'US'").set_index("race")
        draws = forecast.draws[races.index]
        inside = inside + ((draws >= races["q10"]) & (draws <= races["q90"])).sum(axis=1)
    row = backtest.coverage.query("election == 'all' and days == 0 and level == 80").iloc[0]
    assert row["races"] == 30
    assert row["covered"] == pytest.approx(own(backtest.means, days=0)["cover80"].item())
    assert [row["low"], row["high"]] == pytest.approx(
        np.quantile(inside / 30, [0.025, 0.975]), abs=0.034
    )
    assert row["as_low"] == pytest.approx((inside <= round(30 * row["covered"])).mean(), abs=0.02)
    assert row["low"] < stats.binom.ppf(0.025, 30, 0.8) / 30, "races miss together"


def test_seats_are_counted_from_the_winners(three, backtest):
    election, _, results = three[2]
    won = results.set_index("race")["share"] > 0.5
    row = backtest.seats.query("election == 'invented-2012' and days == 0").iloc[0]
    assert row["actual"] == sum(race.seats for code, race in election.races.items() if won[code])
    outcome = forecast_of(three[2], 0, draws=backtesting.DRAWS).outcome.set_index("party")
    assert row["chance"] == outcome.loc[row["outcome"], "win"]
    assert row["inside80"] == (
        outcome.loc["dem", "q10"] <= row["actual"] <= outcome.loc["dem", "q90"]
    )


@pytest.mark.slow
def test_days_that_the_polls_do_not_reach_are_marked_and_not_scored(three, replayed):
    result = replayed(three[:1], days=(0, 120))
    assert result.horizons.set_index("days")["reached"].to_dict() == {120: False, 0: True}
    assert set(result.scores["days"]) == {0}
    assert any("not scored at 120 days" in note for note in result.notes)
    with pytest.raises(InputError, match="No race had been polled 120 days before"):
        replayed(three[:1], days=120)


@pytest.mark.slow
def test_publication_dates_are_used_and_their_absence_is_reported(campaign, replayed):
    dated = campaign(edit=lambda table: table.assign(published=table["end"] + pd.Timedelta(days=9)))
    with_dates, without = replayed([dated], days=30), replayed([campaign()], days=30)
    assert (with_dates.horizons["dated"].item(), without.horizons["dated"].item()) == (1, 0)
    assert with_dates.horizons["newest"].item() <= pd.Timestamp("2004-03-26")
    assert not any("end dates stand in" in note for note in with_dates.notes)
    assert any("end dates stand in" in note for note in without.notes)


@pytest.mark.slow
def test_parameters_by_election_and_hindsight(three, replayed, backtest):
    starting = hustings.load_parameters("starting")
    later = starting.replace({"name": "later", "known": dt.date(2009, 1, 6), "error.national": 0.3})
    names = [each.election.name for each in three]
    result = replayed(three, parameters=dict(zip(names, ["starting", later, later], strict=True)))
    assert result.horizons["hindsight"].tolist() == [False, True, False]
    assert sum("hindsight" in note for note in result.notes) == 1
    same = own(result.scores)["crps"].to_numpy() == own(backtest.scores, days=0)["crps"].to_numpy()
    assert same.tolist() == [True, False, False]
    with pytest.raises(InputError, match="Did you mean 'invented-2004'"):
        replayed(three[:1], parameters={"invented-2005": "starting"})


@pytest.mark.parametrize("days", [[-1], [1.5], [], range(10**9), "30"])
def test_bad_days_are_refused(days):
    with pytest.raises(InputError, match=r"[Dd]ays before the election"):
        evaluate.backtest("us-president-2016", days=days)


def test_elections_must_be_distinct_and_held(three, replayed):
    with pytest.raises(InputError, match="Give each once"):
        replayed([three[0], three[0]])
    future = three[0].election.model_copy(update={"date": dt.date(2999, 5, 4)})
    with pytest.raises(InputError, match="one that has been held"):
        evaluate.backtest(future)
    with pytest.raises(InputError, match="--results"):
        evaluate.backtest(three[0].election)


def test_long_runs_report_on_standard_error(three, replayed, monkeypatch, capsys):
    monkeypatch.setattr(backtesting, "PROGRESS_SECONDS", 0)
    replayed(three[:1], days=(0, 1), progress=True)
    out, err = capsys.readouterr()
    assert not out
    assert err.startswith("Replayed 1 of 2 days (invented-2004)")


def test_the_summary_is_plain_json(backtest):
    document = json.loads(json.dumps(backtest.to_dict(), allow_nan=False))
    assert document["horizons"][0]["date"] == "2004-04-04"
    assert len(document["scores"]) == 3 * 2 * 4


@pytest.mark.slow
def test_the_baselines(town):
    forecasts = evaluate.backtest(town, polls="polls.csv", results="results.csv").forecasts
    table = forecasts.set_index(["forecaster", "race"])
    # March's poll is too old to count, and Westfield has only its lean.
    north, south = np.array([0.6, 0.5]), np.array([44 / 90, 48 / 90])
    average = [north.mean(), south.mean(), 0.42]
    assert table.loc["Poll average", "share"].tolist() == pytest.approx(average)
    assert table.loc["Last result", "share"].tolist() == pytest.approx([0.58, 0.5, 0.42])
    sd = np.hypot(stats.sem(2 * north - 1), 0.03)
    assert table.loc[("Textbook model", "N"), "win"] == pytest.approx(stats.norm.cdf(0.1 / sd))


@pytest.mark.slow
def test_a_settled_race_counts_in_the_brier_score_only(town):
    races = town.model_dump()["races"]
    races["W"]["settled"] = "gold"
    election = hustings.Election.model_validate(town.model_dump() | {"races": races})
    result = evaluate.backtest(election, polls="polls.csv", results="results.csv")
    assert (result.forecasts.query("race == 'W'")["win"] < 1e-9).all()
    assert set(result.scores["races"]) == {3}
    assert set(result.coverage["races"]) == {2}
    errors = own(result.forecasts).set_index("race").eval("share - result")[["N", "S"]]
    assert own(result.scores)["bias"].item() == pytest.approx(100 * errors.mean())
