"""Backtests, result and forecast files, checks and records with more than two parties."""

import io

import numpy as np
import pandas as pd
import pytest
from parliaments import listed
from scipy import stats

import hustings
from hustings import InputError, datasets, evaluate, world
from hustings.cli.backtest_text import backtest_lines
from hustings.cli.evaluate_text import check_lines
from hustings.evaluate.result_files import read_results

PARTIES = {
    "blue": {"name": "Blues", "candidate": "Ada Rivera"},
    "gold": {"name": "Golds", "candidate": "Ben Okafor"},
    "teal": {"name": "Teals", "candidate": "Cy Lund"},
}
VOTES = "party,votes\nblue,300\ngold,250\nteal,450\n"
DESK = "party,win,share\nblue,0.5,0.36\ngold,0.2,0.26\nteal,0.3,0.38\n"
RESULTS = {
    "rows": VOTES,
    "columns": "Teal votes,Blue votes,Gold votes,Total\n450,300,250,1000\n",
    "candidates in percent": "Candidate;Share\nLund;44,1 %\nRivera;29,4 %\nOkafor;24,5 %\nX;2 %\n",
    "votes and shares": "blue %,blue,gold,teal,teal %\n30,300,250,450,45\n",
}


def city(**keys):
    return hustings.load_election({"name": "city", "date": "2019-05-07", "parties": PARTIES} | keys)


def polls_of(*questions, firms=("Acme", "Best", "Civic")):
    rows = [
        {"pollster": firm, "end": pd.Timestamp("2019-05-05") - pd.Timedelta(days=at), "n": 900}
        | question
        for question in questions
        for at, firm in enumerate(firms)
    ]
    return pd.DataFrame(rows)


POLLS = polls_of({"blue": 32, "gold": 24, "teal": 34})


def replayed(election, polls=POLLS, results=VOTES, **options):
    return evaluate.backtest(election, polls=polls, results=io.StringIO(results), **options)


def scored(text, election=None, results=VOTES):
    return evaluate.score(io.StringIO(text), election or city(), results=io.StringIO(results))


@pytest.mark.parametrize("text", RESULTS.values(), ids=RESULTS)
def test_results_by_row_or_by_column(text):
    results = read_results(io.StringIO(text), city())
    assert results.shares.loc["national"].tolist() == pytest.approx([0.3, 0.25, 0.45])
    assert results.winners["national"] == "teal"


@pytest.mark.slow
def test_a_third_contenders_column_counts_where_she_stands():
    parties = {"blue": "Blues", "gold": "Golds", "ind": "Independents"}
    races = {"N": {}, "S": {}, "W": {"candidates": {"ind": "Ivy Stone"}}}
    election = city(parties=parties, races=races)
    votes = "race,blue,gold,Stone\nN,60,40,\nS,45,55,\nW,35,20,45\n"
    assert read_results(io.StringIO(votes), election).winners[:3].tolist() == [
        "blue",
        "gold",
        "ind",
    ]
    desk = "race,party,win\nN,blue,0.9\nS,gold,0.7\nW,blue,0.1\nW,gold,0.7\nW,Stone,0.2\n"
    scores = scored(desk, election, votes).scores.iloc[0]
    assert scores["races"] == 3
    assert scores["brier"] == pytest.approx((0.01 + 0.09 + (0.01 + 0.49 + 0.64) / 2) / 3)
    with pytest.raises(InputError, match="row 4: there is no column for ind"):
        read_results(io.StringIO("race,blue,gold\nN,6,4\nS,4,6\nW,3,2\n"), election)


def test_scores_of_a_field_follow_their_definitions():
    result = scored(DESK)
    scores = result.scores.iloc[0]
    assert scores["brier"] == pytest.approx((0.5**2 + 0.2**2 + 0.7**2) / 2)
    assert scores["log_score"] == pytest.approx(-np.log(0.3))
    assert scores[["races", "mae", "rmse"]].tolist() == pytest.approx([1, 14 / 3, (86 / 3) ** 0.5])
    assert np.isnan(scores["bias"])
    by_party = result.parties.set_index("party")["bias"].to_dict()
    assert by_party == pytest.approx({"blue": 6, "gold": 1, "teal": -7})


def test_a_winner_who_was_not_listed_was_given_no_chance():
    scores = scored("party,win\nblue,0.6\ngold,0.4\n").scores.iloc[0]
    assert scores["brier"] == pytest.approx((0.36 + 0.16 + 1) / 2)
    assert scores["log_score"] == pytest.approx(-np.log(1e-4))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("win\n0.5\n", "Add a `party` column"),
        ("party,win\nblue,0.5\n", "add up to less than 1"),
        ("party,win\nblue,0.5\ngold,0.4\nteal,0.3\n", "add up to more than 1"),
        ("party,win\nblue,0.5\ngold,0.2\ntael,0.3\n", "row 4: this race lacks one of its parties"),
    ],
)
def test_faults_in_forecasts_of_a_field(text, message):
    with pytest.raises(InputError, match=message):
        scored(text)


def test_a_replay_scores_every_party_beside_the_plain_average():
    result = replayed(city())
    forecast = hustings.forecast(city(), POLLS, draws=4000)
    table = result.forecasts.set_index(["forecaster", "party"])
    columns = ["win", "share", "q10", "q90"]
    assert table.loc["hustings", columns].to_numpy() == pytest.approx(forecast.races[columns])
    average = np.array([32, 24, 34]) / 90
    assert table.loc["Poll average", "share"].tolist() == pytest.approx(average)
    leaders = np.random.default_rng(0).normal(average, 0.03 * 2**0.5, (200_000, 3)).argmax(axis=1)
    wins = np.bincount(leaders) / len(leaders)
    assert table.loc["Poll average", "win"].tolist() == pytest.approx(wins, abs=0.005)
    gap = result.comparisons.query("forecaster == 'Poll average' and score == 'mae'").iloc[0]
    assert gap["theirs"] == pytest.approx(100 * np.abs(average - [0.3, 0.25, 0.45]).mean())
    assert set(result.coverage["races"]) == {3}
    assert any(line.split()[:2] == ["teal", "45.0%"] for line in backtest_lines(result))
    again = evaluate.score(result.forecasts, city(), results=io.StringIO(VOTES))
    assert again.scores["brier"].tolist() == pytest.approx(result.scores["brier"].tolist())


@pytest.mark.slow
def test_the_joint_log_score_is_a_density_of_the_shares():
    draws = 100 * hustings.forecast(city(), POLLS, draws=200_000).joint.shares[:, 0, :2]
    near = (np.abs(draws - [35, 27]) < 0.5).all(axis=1).mean()
    scores = replayed(city(), results="party,votes\nblue,35\ngold,27\nteal,38\n").scores
    assert scores["joint_log"][0] == pytest.approx(-np.log(near) / 2, abs=0.04)


@pytest.mark.slow
def test_the_order_of_the_parties_does_not_change_the_scores():
    turned = city(parties=dict(reversed(PARTIES.items())))
    usual, other = (replayed(each).scores.iloc[0] for each in (city(), turned))
    assert other["joint_log"] == pytest.approx(usual["joint_log"])
    assert other["mae"] == pytest.approx(usual["mae"], abs=0.05)


def test_before_a_withdrawal_shares_are_of_those_who_stayed():
    election = city(parties=PARTIES | {"gold": PARTIES["gold"] | {"withdrew": "2019-05-07"}})
    result = replayed(election, results="party,votes\nblue,48\nteal,52\n", days=1)
    (row,) = result.forecasts.query("forecaster == 'hustings'").to_dict("records")
    assert (row["party"], row["share"]) == ("blue", pytest.approx(32 / 66, abs=0.01))


def test_a_referendum_is_scored_on_passing():
    election = city(parties={"yes": "Yes", "no": "No"}, counting={"needs": 0.7})
    result = replayed(election, polls_of({"yes": 56, "no": 44}), "yes,no\n570,430\n")
    assert not result.forecasts["won"].any()
    assert (result.forecasts["win"] < 0.2).all()
    assert result.seats["outcome"].item() == "no"


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "party,votes,winner\nblue,300,blue\ngold,250,\nteal,450,\n",
        "round,party,votes\n1,blue,300\n1,gold,250\n1,teal,450\n2,blue,520\n2,teal,480\n",
        "race,blue,gold,teal\nnational,30,25,45\nrunoff,52,,48\n",
    ],
)
def test_two_rounds_have_a_leader_and_a_winner(text):
    election = city(counting={"rule": "two-round"})
    polls = polls_of({"round": 1, "blue": 32, "gold": 24, "teal": 34})
    polls = pd.concat([polls, polls_of({"round": 2, "blue": 60, "teal": 40})], ignore_index=True)
    result = replayed(election, polls, text)
    assert set(result.forecasts.query("won")["party"]) == {"teal"}
    assert set(result.seats["outcome"]) == {"blue"}
    average = result.forecasts.query("forecaster == 'Poll average' and party == 'blue'")
    assert average["share"].item() == pytest.approx(32 / 90)


def test_a_runoff_that_was_needed_must_be_given():
    with pytest.raises(InputError, match="who won the runoff"):
        read_results(io.StringIO(VOTES), city(counting={"rule": "two-round"}))


PARLIAMENT = listed(top={"date": "2019-05-07"}, seats=100, threshold=0.05)
LISTS = polls_of({"red": 44, "blue": 36, "green": 12, "other": 8})


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "party,share\nReds,45\nBlues,36\nGreens,9\n",
        "party,votes\nred,4500\nblue,3600\ngreen,900\nPirates,600\nOthers,400\nTotal,10000\n",
        "red,blue,green,other\n4500,3600,900,1000\n",
    ],
)
def test_a_parliaments_shares_are_of_all_votes_and_fix_its_seats(text):
    result = replayed(PARLIAMENT, LISTS, text)
    own = result.forecasts.query("forecaster == 'hustings'")
    assert own["result"].tolist() == pytest.approx([0.45, 0.36, 0.09])
    assert result.seats.set_index("party")["actual"].to_dict() == {
        "red": 50,
        "blue": 40,
        "green": 10,
    }
    assert set(result.seats["outcome"]) == {"none"}


def test_a_parliaments_seats_can_be_given_and_its_other_votes_must_be():
    text = "party,share,seats\nred,45,52\nblue,36,39\ngreen,9,8\nPirates,4,1\n"
    seats = read_results(io.StringIO(text), PARLIAMENT).seats
    assert seats == {"red": 52, "blue": 39, "green": 8, "other": 1}
    with pytest.raises(InputError, match="Add `other`"):
        read_results(io.StringIO("red,blue,green\n4500,3600,900\n"), PARLIAMENT)


def sampled(seed, lift=0):
    """Twelve firms' honest polls of four parties, but that the first adds `lift` to the last."""
    random, keys = np.random.default_rng(seed), [*PARTIES, "plum"]
    firm = np.arange(120) % 12
    shares = random.multinomial(600, [0.35, 0.3, 0.2, 0.15], len(firm)) / 6
    shares[firm == 0] += [-lift / 3] * 3 + [lift]
    ends = pd.Timestamp("2019-05-05") - pd.to_timedelta(np.arange(len(firm)) // 2, unit="D")
    about = {"pollster": [f"Firm {at}" for at in firm], "end": ends, "n": 600}
    return pd.DataFrame(shares, columns=keys).assign(**about)


@pytest.mark.slow
def test_a_check_has_a_residual_for_each_party_and_names_the_one_that_a_firm_favours():
    election = city(parties=PARTIES | {"plum": "Plums"})
    fair, tilted = (evaluate.check(hustings.forecast(election, sampled(1, x))) for x in (0, 12))
    assert (fair.overall["polls"], len(fair.residuals)) == (120, 480)
    assert fair.residuals.groupby("id")["predicted"].sum().tolist() == pytest.approx([1] * 120)
    spreads = fair.residuals.groupby("party")["z"].std()
    assert spreads.max() / spreads.min() < 1.3
    assert stats.pearsonr(fair.residuals["z"], fair.residuals.eval("share - predicted"))[0] > 0.95
    assert not fair.by_pollster["flag"].str.contains(" on ").any()
    assert "high on plum" in tilted.by_pollster.set_index("pollster").loc["Firm 0", "flag"]
    assert "party by party" in check_lines(tilted)[2]


@pytest.mark.slow
def test_records_are_of_the_two_largest_or_of_any_two():
    def records(**pair):
        return evaluate.pollster_records(city(), polls=POLLS, results=io.StringIO(VOTES), **pair)

    usual, asked = records(), records(party="Okafor")
    assert (usual.attrs["sides"], asked.attrs["sides"]) == (("blue", "teal"), ("gold", "teal"))
    assert usual.loc["Acme", "raw_bias"] == pytest.approx(2 * (32 / 66 - 30 / 75))
    assert asked.loc["Acme", "raw_bias"] == pytest.approx(2 * (24 / 58 - 25 / 70))


def test_a_built_in_parliament_is_scored_on_shares_seats_and_districts(data_folder):
    result = evaluate.backtest("uk-commons-2024", draws=500, progress=False)
    seats = result.seats.set_index("party")["actual"]
    assert (seats.sum(), seats["lab"], seats["other"]) == (650, 411, 7)
    forecast = hustings.forecast("uk-commons-2024", draws=500).districts.drop_duplicates("district")
    actual = world.district_results("uk-commons-2024").set_index("district")["winner"]
    britain = forecast[(forecast["region"] != "Northern Ireland") & (forecast["list"] != "speaker")]
    called = (britain["list"] == britain["district"].map(actual)).sum()
    assert result.districts[["districts", "called"]].iloc[0].tolist() == [631, called]


def test_a_us_race_with_a_third_contender_is_scored_on_the_two_party_share(data_folder):
    result = evaluate.backtest("us-governor-2022", peers=False, progress=False)
    (oregon,) = result.forecasts.query("race == 'OR'").to_dict("records")
    shares = hustings.forecast("us-governor-2022").races.query("race == 'OR'")["share"]
    assert len(shares) == 3
    assert oregon["share"] == pytest.approx(shares.iloc[0] / shares.iloc[:2].sum(), abs=0.002)
    assert oregon["result"] == pytest.approx(datasets.results("us-governor-2022").share["OR"])
