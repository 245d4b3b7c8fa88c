import json
from pathlib import Path

import pandas as pd
import pytest

from hustings import InputError, evaluate
from hustings.charts import evaluate as charts

TOWN = ("town.toml", "--polls", "polls.csv", "--results", "results.csv")


def test_backtest_prints_scores_and_notes(run, town):
    status, out, err = run("backtest", *TOWN, "--days", "0,100")
    brier = evaluate.backtest(town, polls="polls.csv", results="results.csv").scores["brier"][0]
    assert status == 0
    assert "town, election eve" in out
    assert f"{brier:.4f}" in next(line for line in out.splitlines() if "hustings" in line)
    assert "Note: town is not scored at 100 days" in err


@pytest.mark.slow
def test_backtest_writes_json_tables_and_charts(run, town):
    status, out, _ = run("backtest", *TOWN, "--days", "0-8:2", "--json", "--out", "scores")
    document = json.loads(out)
    assert status == 0
    assert [row["days"] for row in document["horizons"]] == [8, 6, 4, 2, 0]
    written = pd.read_csv("scores/scores.csv")
    assert written["brier"].tolist() == pytest.approx([row["brier"] for row in document["scores"]])
    pictures = {file.stem for file in Path("scores").glob("*.svg")}
    assert pictures == {"calibration", "coverage", "brier_by_horizon", "rmse_by_horizon"}
    # What was written can be scored again, to the same figures.
    _, again, _ = run("score", "scores/forecasts.csv", "town.toml", *TOWN[3:], "--json")
    rescored = pd.DataFrame(json.loads(again)["scores"])
    assert rescored["rmse"].tolist() == pytest.approx(written["rmse"].tolist())


@pytest.mark.slow
def test_score_names_the_forecaster_after_the_file(run, town):
    Path("desk.csv").write_text("race,share\nN,57\nS,51\nW,34\n")
    status, out, _ = run("score", "desk.csv", "town.toml", *TOWN[3:], "--out", "scores")
    assert status == 0
    assert ["desk", "3.37", "+1.33"] in [line.split() for line in out.splitlines()]


@pytest.mark.slow
def test_out_never_replaces_a_file_being_read(run, town):
    Path("forecasts.csv").write_text("race,win\nN,0.9\n")
    status, _, err = run("score", "forecasts.csv", "town.toml", *TOWN[3:], "--out", ".")
    assert (status, Path("forecasts.csv").read_text()) == (2, "race,win\nN,0.9\n")
    assert "which is being read" in err


@pytest.mark.slow
def test_a_name_in_a_file_stays_text(run, town):
    Path("desk.csv").write_text('forecaster,race,win\n"=\u202e[bold]x",N,0.9\n', "utf-8")
    status, out, _ = run("score", "desk.csv", "town.toml", *TOWN[3:], "--out", "scores")
    assert status == 0
    assert "[bold]x" in out
    assert "\u202e" not in out
    assert pd.read_csv("scores/scores.csv")["forecaster"][0].startswith("'=")


@pytest.mark.slow
def test_pollsters_from_ones_own_files(run, town):
    status, out, _ = run("pollsters", *TOWN, "--name", "acme", "--json", "--out", "firms")
    document = json.loads(out)
    (firm,) = document["pollsters"]
    assert (status, document["toward"], firm["pollster"], firm["polls"]) == (0, "blue", "Acme", 2)
    assert firm["raw_error"] == pytest.approx((0 + 2 * (44 / 90 - 0.48)) / 2)
    assert pd.read_csv("firms/pollsters.csv")["pollster"].tolist() == ["Acme"]
    assert "This is 1 of 2 firms" in run("pollsters", *TOWN, "--top", "1").out


@pytest.mark.slow
def test_check(run, town):
    status, out, _ = run("check", *TOWN[:3], "--out", "fit")
    assert status == 0
    assert "Each of 5 polls" in out
    document = json.loads(run("check", *TOWN[:3], "--json").out)
    z = [row["z"] for row in document["residuals"]]
    assert pd.read_csv("fit/residuals.csv")["z"].tolist() == pytest.approx(z)
    assert "By pollster" in Path("fit/residuals.svg").read_text("utf-8")


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("backtest", *TOWN, "--days", "soon"), "--days soon"),
        (("backtest", *TOWN, "--days", "2000"), "from 0 to 1,500"),
        (("backtest", "town.toml", *TOWN[3:]), "--polls"),
        (("backtest", *TOWN[:3]), "--results"),
        (("score", "absent.csv", "town.toml", *TOWN[3:]), "absent.csv"),
        (("pollsters", *TOWN[1:]), "Name the elections"),
        (("pollsters", *TOWN, "--name", "Acmee"), "Did you mean 'Acme'"),
        (("pollsters", *TOWN, "--before", "May"), "is not a date"),
        (("check", "town.toml"), "uses 0 polls"),
    ],
)
def test_bad_input(run, town, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    assert message in err


def rows_of(chart):
    return pd.DataFrame(next(iter(chart.to_dict()["datasets"].values())))


def test_charts_hold_the_backtests_figures(backtest):
    bins = rows_of(charts.calibration(backtest)).query("forecaster == 'hustings'")
    eve = backtest.forecasts.query("forecaster == 'hustings' and days == 0 and scored")
    assert bins["races"] @ bins["won"] == pytest.approx(eve["won"].sum())
    assert bins["races"] @ bins["chance"] == pytest.approx(eve["win"].sum())
    lines = rows_of(charts.score_by_horizon(backtest, score="rmse"))
    assert lines["rmse"].tolist() == pytest.approx(backtest.scores["rmse"].tolist())
    assert rows_of(charts.coverage(backtest))["covered"].tolist() == pytest.approx(
        backtest.coverage["covered"].tolist()
    )
    with pytest.raises(InputError, match="Did you mean 'brier'"):
        charts.score_by_horizon(backtest, score="Briar")
    with pytest.raises(InputError, match="Nothing was scored at 7 days"):
        charts.calibration(backtest, days=7)
