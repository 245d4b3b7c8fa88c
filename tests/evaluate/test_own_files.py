import io

import pandas as pd
import pytest
from scipy import integrate, stats

from hustings import InputError, evaluate
from hustings.evaluate.result_files import read_results

RESULTS = {
    "share": "race,share\nN,0.6\nS,0.48\nW,0.3\n",
    "percent and names": "Count\n\nWard;Share\nnorthgate;60,0 %\n\nSOUTHBANK;48,0 %\nw;30 %\n",
    "votes": 'race,Gold votes,Blue votes\nW,"7,000","3,000"\nN,400,600\nS,520,480\n',
    "candidates": "race,Rivera,Okafor,Other\nN,54,36,10\nS,43.2,46.8,10\nW,27,63,10\n",
    "long": "race,party,votes\nN,blue,6\nN,gold,4\nN,Green,1\nS,Blue Party,48\nS,gold,52\n"
    "W,blue,3\nW,gold,7\n",
    "points between thousands": "race;blue;gold\nN;6.000;4.000\nS;4.800;5.200\nW;3.000;7.000\n",
    "one side in percent": "race,blue,gold\nN,60%,0.4\nS,48%,0.52\nW,30%,0.7\n",
    "shares and votes": "race,blue %,blue votes,gold votes\nN,60,6,4\nS,48,12,13\nW,30,3,7\n",
    "errors that are not read": "year,race,share,swing\n2015,N,#REF!,\n2019,N,0.6,#DIV/0!\n"
    "2019,S,0.48,1\n2019,W,0.3,2\n",
    "a row of totals": "race,party,votes\nN,blue,6\nN,gold,4\nN,Total,10\nS,blue,48\nS,gold,52\n"
    "W,blue,3\nW,gold,7\nW,Valid votes,10\n",
    "other columns": "race,blue,gold,green,Total votes,note\nN,6,4,1,11,a\nS,48,52,0,100,\n"
    "W,3,7,2,12,\n",
    "several years": "year,race,share\n2015,N,0.1\n2019,N,0.6\n2019,S,0.48\n2019,W,0.3\n",
}
FORECASTS = {
    "clean": "race,win,share\nN,0.9,0.57\nS,0.6,0.51\nW,0.2,0.34\n",
    "percent": "Ward\tChance\tShare\nNorthgate\t90%\t57%\nsouthbank\t60%\t51%\nW\t20%\t34%\n",
    "other party": "race,party,win,share\nN,gold,0.1,0.43\nS,Okafor,0.4,0.49\nW,blue,0.2,0.34\n",
    "by candidate": "race,candidate,win,share\nN,Rivera,.9,.57\nS,Rivera,.6,.51\nW,Okafor,.8,.66\n",
    "by favourite": "race,Favorite,win,share\nN,blue,90,57\nS,blue,60,51\nW,gold,80,66\n",
    "beside the winner": "race,winner,win,share\nN,blue,90,57\nS,gold,60,51\nW,gold,20,34\n",
    "shares of all votes": "race,party,win,share\nN,blue,90,51.3\nN,gold,10,38.7\nN,green,0,10\n"
    "S,blue,60,45.9\nS,gold,40,44.1\nW,blue,20,30.6\nW,gold,80,59.4\n",
    "one side blank": "race,party,win,share\nN,blue,,.57\nN,gold,.1,\nS,blue,.6,.51\n"
    "W,blue,.2,.34\n",
    "dated the eve": "date,race,win,share\n6 May 2019,N,.9,.57\n2019-05-06,S,.6,.51\n"
    '"May 6, 2019",W,.2,.34\n',
}


def read(text, election):
    """Blue's share and the winner, by race."""
    results = read_results(io.StringIO(text), election)
    return pd.DataFrame({"share": results.shares["blue"], "winner": results.winners})


def scored(text, town, **options):
    return evaluate.score(io.StringIO(text), town, results="results.csv", **options)


@pytest.mark.parametrize("text", RESULTS.values(), ids=RESULTS)
def test_results_as_people_save_them(town, text):
    results = read(text, town).drop("US")
    assert results["share"].tolist() == pytest.approx([0.6, 0.48, 0.3])
    assert results["winner"].tolist() == ["blue", "gold", "gold"]


def test_results_that_were_read_can_be_given_again(town):
    results = read(RESULTS["votes"], town).rename_axis("race")
    again = read_results(results, town)
    pd.testing.assert_series_equal(again.shares["blue"], results["share"], check_names=False)
    pd.testing.assert_series_equal(again.winners, results["winner"], check_names=False)


def test_a_named_winner_or_a_third_party_overrides_the_two_party_count(town):
    runoff = "race,share,winner\nN,0.6,Okafor\nS,0.48,\nW,,none\n"
    assert read(runoff, town)["winner"].tolist()[:3] == [
        "gold",
        "gold",
        "none",
    ]
    third = RESULTS["long"].replace("Green,1", "Green,9")
    assert read(third, town).loc["N", "winner"] == "none"


@pytest.mark.parametrize(
    "text",
    [
        "race,blue,gold,winner\nN,,400,blue\nS,0,520,\nW,3,7,\n",
        "race,party,votes,winner\nN,gold,400,blue\nS,blue,0,\nS,gold,520,\nW,blue,3,\nW,gold,7,\n",
    ],
)
def test_a_missing_count_beside_a_named_winner_is_not_zero(town, text):
    results = read(text, town).drop("US")
    assert results["share"].tolist() == pytest.approx([float("nan"), 0, 0.3], nan_ok=True)
    assert results["winner"].tolist() == ["blue", "gold", "gold"]


def test_a_national_row_that_sums_the_races_is_kept(town):
    text = "race,blue,gold\nN,60,40\nS,48,52\nW,30,70\nUS,138,162\n"
    assert read(text, town).loc["US", "share"] == pytest.approx(0.46)


def test_a_large_vote_for_others_needs_a_named_winner(town):
    wide = "race,blue,gold,other,total\nN,6,4,9,19\nS,48,52,1,101\nW,3,7,0,10\n"
    with pytest.raises(InputError, match=r"row 2: .*`winner`"):
        read(wide, town)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("race,share\nN,0.6\nS,0.48\n", "who won W"),
        ("race,share\nN,0.6\nS,0.5\nW,0.3\n", "who won S"),
        ("race,share\nN,0.6\nSouthbnk,0.48\n", "row 3: .*Did you mean 'Southbank'"),
        ("race,share\nN,0.6\nN,0.48\n", "row 3: this race is listed twice"),
        ("race,share\nN,60\nS,0.48\nW,30\n", "row 3: .*mixes fractions with percentages"),
        ("race,share\nN,0.6\nS,lost\nW,0.3\n", "row 3: 'lost' .* is not a number"),
        ("race,blue,gold\nN,-6,4\n", "row 2: .*negative"),
        ("race,winner,share\nN,blue,60\nS,gold,52\nW,gold,70\n", "row 3: .*not blue's"),
        ("race,party,share\nN,blue,60\nS,gold,52\nW,gold,70\n", "row 2: .*Add the other side's"),
        ("race;blue;gold\nN;600;400\nS;980;1.200\nW;300;700\n", "row 3: .*not whole numbers"),
        ("race;party;votes\nN;blue;980\nN;gold;1.200\n", "row 3: .*not whole numbers"),
        ("race,blue,gold\nN,,400\n", "row 2: column 'blue' is blank"),
        ("race,blue,gold\nN,6,4\nS,48\n", "row 3: column 'gold' is blank"),
        ("race,blue,gold\nN,6,4\nS,--,52\n", "row 3: column 'blue' is blank"),
        ("race,blue,gold\nN,6,4\nS,#N/A,52\n", "row 3: spreadsheet error: #N/A"),
        ("race,blue,gold\nN,6,012,4,008\nS,4,800,5,200\n", "row 2: more cells than the header"),
        ("race,blue,gold\nN,60,40\nS,0.48,52\n", "row 3: .*mixes fractions"),
        ("race,party,votes\nN,blue,\nN,gold,4\n", "row 2: column 'votes' is blank"),
        ("race,party,votes\nN,blue,6\nN,gold,4\nN,green,\n", "row 4: column 'votes' is blank"),
        ("race,party,votes\nN,blue,6\nN,gold,4\nS,gold,5\n", "row 4: this race lacks a row"),
        ("race,party,votes\nN,blue,6\nN,gold,4\nS,bleu,6\nS,gold,5", "row 4: this race lacks"),
        ("race,share,winner\nN,0.6,#N/A\n", "row 2: spreadsheet error"),
        ("race,blue,gold,Green\nN,6,4,1\nS,30,28,42\nW,3,7,1\n", "row 3: column 'Green' is ahead"),
        ("race,blue,gold,Green\nN,60%,40%,0%\nS,30%,28%,42%\n", "row 3: column 'Green' is ahead"),
        ("race,turnout\nN,0.6\n", "no results that can be recognised"),
        ("place,share\nN,0.6\n", "no `race` column"),
        ("race,share,winner\nN,0.6,purple\n", "row 2: the winner is not recognised"),
    ],
)
def test_faults_in_results(town, text, message):
    with pytest.raises(InputError, match=message):
        read(text, town)


def test_one_file_for_several_elections_must_say_which_is_which(town):
    other = town.model_copy(update={"name": "city"})
    with pytest.raises(InputError, match="Add an `election` column"):
        evaluate.backtest([town, other], results="results.csv")


@pytest.mark.sweep
@pytest.mark.parametrize("text", FORECASTS.values(), ids=FORECASTS)
def test_forecasts_as_people_save_them(town, text):
    scores = scored(text, town).scores.iloc[0]
    assert scores["brier"] == pytest.approx((0.01 + 0.36 + 0.04) / 3)
    assert scores["brier_weighted"] == pytest.approx((0.01 + 3 * 0.36 + 0.04) / 5)
    assert scores["rmse"] == pytest.approx(((9 + 9 + 16) / 3) ** 0.5)
    assert scores["bias"] == pytest.approx((-3 + 3 + 4) / 3)
    assert scores[["crps", "cover80", "energy"]].isna().all()


def test_an_undated_forecast_is_election_days_with_a_note(town):
    result = scored(FORECASTS["clean"], town)
    assert result.scores["days"].item() == 0
    assert result.notes == ("Yours has no `date` column, so it counts as made on election day.",)


def test_intervals_give_coverage_and_a_crps(town):
    text = "race,party,share,q10,q90\nN,gold,0.43,0.39,0.47\nS,blue,0.51,0.49,0.53\n"
    result = scored(text, town)
    assert result.scores["cover80"].item() == 0.5
    normal = stats.norm(57, 4 / stats.norm.ppf(0.9))
    crps = integrate.quad(lambda x: (normal.cdf(x) - (x >= 60)) ** 2, 0, 100, points=[57, 60])[0]
    assert result.forecasts.set_index("race").loc["N", "crps"] == pytest.approx(crps)


def test_a_wrong_certainty_has_a_finite_log_score(town):
    assert scored("race,win\nN,0\n", town).scores["log_score"].item() == pytest.approx(9.21, 1e-3)


@pytest.mark.slow
def test_each_day_is_scored_from_that_days_rows(town):
    text = "date,race,win\n07/04/2019,N,0.5\n27/04/2019,N,0.8\n06/05/2019,N,0.9\n"
    by_day = scored(text, town).scores.set_index("days")["brier"]
    assert by_day.to_dict() == pytest.approx({30: 0.25, 10: 0.04, 1: 0.01})
    assert scored(text, town, days=(0, 9)).scores["days"].tolist() == [0]
    with pytest.raises(InputError, match="no forecast on those days"):
        scored(text, town, days=9)


@pytest.mark.slow
def test_a_forecaster_who_skips_races_is_compared_on_its_own_races(town):
    some = {"Mine": pd.DataFrame({"race": ["S"], "win": [0.3]})}
    result = evaluate.backtest(town, polls="polls.csv", results="results.csv", forecasts=some)
    south = result.forecasts.query("forecaster == 'hustings' and race == 'S'")["win"].item()
    gap = result.comparisons.query("forecaster == 'Mine' and score == 'brier'").iloc[0]
    assert gap[["ours", "theirs"]].tolist() == pytest.approx([south**2, 0.09])
    assert any("Mine covers as few as 1 of the 3 races" in note for note in result.notes)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("race,winner,win\nN,blue,0.9\nW,gold,0.8\n", "row 3: .*rename that column `party`"),
        ("race,party,win\nN,blue,0.9\nN,gold,0.9\n", "row 2: .*more than 1"),
        ("race,win\nN,0,9\nS,0,6\nW,0,2\n", "row 2: more cells than the header"),
        ("race,win\nN,0.9\nS,#WERT!\n", "row 3: spreadsheet error: #WERT! in column 'win'"),
        ("year,race,win\n2019,N,0.9\n,S,0.6\n", "row 3: the year is missing"),
        ("race,lead\nN,3\n", "neither a `win` nor a `share`"),
        ("race,win\nN,>99%\n", "row 2: '>99%' .* is not a number"),
        ("race,win\nN,0.4\nS,1.2\n", "row 3: .*mixes"),
        ("race,win\nN,140\n", "row 2: .*out of range"),
        ("race,win\nN,0.4\nN,0.5\n", "row 3: this race is forecast twice"),
        ("date,race,win\n2019-05-08,N,0.4\n", "row 2: .*dated after the election"),
        ("date,race,win\n03/04/2019,N,0.4\n", "row 2: the day and month could be swapped"),
        ("date,race,win\nsoon,N,0.4\n", "row 2: 'soon' is not a date"),
        ("race,share,q10\nN,0.5,0.4\n", "only one of `q10` and `q90`"),
        ("race,share,q10,q90\nN,0.5,0.6,0.4\n", "row 2: `q10` is above `q90`"),
        ("race,party,win\nN,dem,0.5\n", "no row for blue or gold"),
        ("race,party,win\nN,blue,0.5\nS,bleu,0.4\n", "row 3: .*neither blue nor gold"),
        ("election,race,win\ncity,N,0.5\n", "no row about town"),
    ],
)
def test_faults_in_forecasts(town, text, message):
    with pytest.raises(InputError, match=message):
        scored(text, town)


@pytest.mark.slow
def test_a_forecaster_cannot_take_anothers_name(town):
    mine = {"hustings": pd.DataFrame({"race": ["S"], "win": [0.3]})}
    with pytest.raises(InputError, match="Rename yours"):
        evaluate.backtest(town, polls="polls.csv", results="results.csv", forecasts=mine)


def test_small_chances_written_in_percent_stay_small(town):
    forecasts = scored("race,win\nN,1%\nS,0.5%\nW,0.2%\n", town).forecasts
    assert forecasts["win"].tolist() == pytest.approx([0.01, 0.005, 0.002])
