import pandas as pd
import pytest
import vl_convert

from hustings import regression
from hustings.charts import regression as charts
from hustings.errors import InputError

ELECTIONS = pd.DataFrame(
    {
        "year": [1, 1, 1, 1, 2, 2, 2],
        "state": list("ABCDCAB"),
        "dem. share": [40, 50, 60, 70, 61, 43, 52],
    }
)
COLUMNS = {"share": "dem. share", "election": "year", "place": "state"}


def drawn(chart):
    return vl_convert.vegalite_to_svg(chart.to_dict())


def test_elections_are_paired_by_place_and_gaps_are_counted():
    chart = charts.one_election_against_next(ELECTIONS, **COLUMNS, first=1, second=2)
    points = chart.layer[1].data
    assert points[["share", "next"]].to_numpy().tolist() == [[40, 43], [50, 52], [60, 61]]
    assert "Correlation 1.00. The line is no change. Missing from either: 1." in drawn(chart)


def test_an_election_that_is_not_there():
    with pytest.raises(InputError, match="No row has year 3"):
        charts.one_election_against_next(ELECTIONS, **COLUMNS, first=1, second=3)


@pytest.mark.slow
def test_the_check_chart_gives_the_verdict_on_all_draws(survey):
    check = regression.fit("y ~ x", survey, draws=6000).check(regression.group_error("town"))
    chart = charts.predictive_check(check)
    assert chart.layer[0].data["realised"].tolist() == check.realised[:2000].tolist()
    assert "in all 6,000 draws" in drawn(chart)


def test_forecasts_count_the_results_within_their_intervals(survey):
    prediction = regression.fit("y ~ x", survey).predict(survey.head(3))
    results = prediction.summary()["mean"] + [0, 1, 100]
    chart = charts.forecasts_against_results(
        {"plain": prediction}, results=results, labels=[*"abc"]
    )
    assert "plain 2 of 3" in drawn(chart)
    with pytest.raises(InputError, match="one value for each row"):
        charts.forecasts_against_results({"plain": prediction}, results=results, labels=[*"aab"])


@pytest.mark.slow
def test_held_out_errors_count_as_the_validation_does(survey):
    validation = regression.leave_one_group_out("y ~ x", survey, by="town", draws=500)
    held = validation.groups["mean_covered"].sum()
    assert f"plain {held} of 12" in drawn(charts.held_out_errors({"plain": validation}))
    assert f"{held} of the 12 group means" in str(validation)
