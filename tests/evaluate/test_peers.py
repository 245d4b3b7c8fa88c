"""The scoring against figures worked out separately from the same public files."""

import pandas as pd
import pytest

import hustings
from hustings import datasets, evaluate

PRESIDENTIAL = [f"us-president-{year}" for year in (2008, 2012, 2016, 2020)]


def beside_a_coin(elections, days):
    """The published forecasts' scores, which need no polls."""
    coin = [{"election": name, "race": "US", "win": 0.5} for name in elections]
    return evaluate.score(pd.DataFrame(coin), elections, days=days)


@pytest.fixture(scope="module")
def presidential(data_folder):
    return beside_a_coin(PRESIDENTIAL, (0, 60))


def test_fivethirtyeight_for_president(presidential):
    means = presidential.means.set_index(["forecaster", "days"]).loc["FiveThirtyEight"]
    assert means["brier"].round(4).to_dict() == {0: 0.0330, 60: 0.0420}
    assert means["elections"].to_dict() == {0: 4, 60: 1}
    assert pd.isna(means.loc[0, "rmse"]), "it gave no shares in 2008 or 2012"
    eve = presidential.scores.query("forecaster == 'FiveThirtyEight' and days == 0")
    assert eve["rmse"].round(2).tolist()[2:] == [3.55, 2.80]
    assert set(eve["races"]) == {51}


@pytest.mark.slow
def test_fivethirtyeight_in_2024(data_folder):
    scores = beside_a_coin(["us-president-2024", "us-senate-2024"], 0).scores
    theirs = scores.query("forecaster == 'FiveThirtyEight'")
    assert theirs["brier"].round(4).tolist() == [0.0338, 0.0289]


def test_the_economist(presidential, reference_folder):
    means = presidential.means.query("forecaster == 'The Economist'").iloc[0]
    assert (means["elections"], round(means["brier"], 4), round(means["rmse"], 2)) == (
        4,
        0.034,
        2.46,
    )


def test_without_its_file_the_economist_is_absent_with_a_note(data_folder, monkeypatch):
    monkeypatch.delenv("HUSTINGS_REFERENCE", raising=False)
    result = beside_a_coin(["us-president-2012"], 0)
    assert "The Economist" not in set(result.scores["forecaster"])
    assert any("HUSTINGS_REFERENCE" in note for note in result.notes)


def test_the_times_last_word_stands_for_election_day(presidential):
    times = presidential.forecasts.query("forecaster == 'New York Times'")
    dates = times.groupby("days")["date"].max().dt.strftime("%m-%d")
    assert dates.to_dict() == {0: "11-07", 60: "09-09"}


def test_states_carry_their_districts_electors(presidential):
    eve = presidential.forecasts.query("forecaster == 'FiveThirtyEight' and days == 0 and scored")
    assert set(eve.groupby("election")["seats"].sum()) == {538}


@pytest.mark.parametrize(
    ("office", "races", "lite", "classic"),
    [
        ("senate", 35, 0.0556, 0.0564),
        ("governor", 36, 0.0791, 0.0696),
        ("house", 435, 0.031, 0.0266),
    ],
)
def test_fivethirtyeight_in_2018(data_folder, office, races, lite, classic):
    scores = beside_a_coin([f"us-{office}-2018"], 0).scores.set_index("forecaster")
    versions = scores.loc[["FiveThirtyEight lite", "FiveThirtyEight classic"]]
    assert versions["brier"].round(4).tolist() == [lite, classic]
    assert set(versions["races"]) == {races}


def test_the_order_of_the_parties_does_not_change_a_peers_scores(presidential):
    election = hustings.load_election("us-president-2020")
    swapped = election.model_copy(update={"parties": dict(reversed(election.parties.items()))})
    coin = pd.DataFrame({"race": ["US"], "win": [0.5]})
    query = "forecaster == 'FiveThirtyEight' and days == 0 and election == 'us-president-2020'"
    mirrored = evaluate.score(coin, swapped).scores.query(query).iloc[0]
    usual = presidential.scores.query(query).iloc[0]
    names = ["brier", "rmse", "crps", "cover80"]
    assert mirrored[names].tolist() == pytest.approx(usual[names].tolist())
    assert mirrored["bias"] == pytest.approx(-usual["bias"])


def test_2016_replays_from_dated_polls_and_its_own_vintage(data_folder):
    result = evaluate.backtest("us-president-2016", progress=False)
    day = result.horizons.iloc[0]
    vintage = hustings.load_parameters("us-president-2016").name
    assert (day["dated"], day["parameters"], day["hindsight"]) == (1, vintage, False)
    assert result.seats[["actual", "outcome"]].iloc[0].tolist() == [232, "rep"]
    last = result.forecasts.query("forecaster == 'Last result'").set_index("race")["share"]
    assert last["OH"] == datasets.results("us-president-2012").loc["OH", "share"]


def test_the_senate_is_scored_on_all_races_and_its_shares_on_contested_ones(data_folder):
    result = evaluate.backtest("us-senate-2018", peers=False, progress=False)
    assert result.scores["races"].item() == 35
    assert set(result.coverage["races"]) == {34}, "California's was between two Democrats"
    assert result.seats["actual"].item() == 47
