import pandas as pd
import pytest

import hustings

ELECTION = {
    "extends": "us-senate-2026",
    "name": "later",
    "races": {"ME": {"candidates": {"dem": {"name": "Ada Rivera", "known": "2026-06-10"}}}},
}
POLLS = pd.DataFrame(
    {
        "pollster": ["Acme", "Birch"],
        "state": "ME",
        "end": ["2026-04-20", "2026-04-25"],
        "dem_name": ["Ada Rivera", "Ben Okafor"],
        "rep_name": "Susan Collins",
        "dem": [44, 52],
        "rep": [48, 42],
    }
)


@pytest.mark.parametrize(
    ("day", "label", "firms"),
    [("2026-06-09", "Democrats", ["Acme", "Birch"]), ("2026-06-10", "Rivera", ["Acme"])],
)
def test_a_nominee_picks_the_matchup_only_once_known(day, label, firms):
    forecast = hustings.forecast(ELECTION, POLLS, as_of=day, draws=200)
    assert forecast.election.label("ME", "dem") == label
    assert forecast.polls.table["pollster"].tolist() == firms


def test_a_name_of_your_own_does_not_take_the_replaced_nominees_day():
    mine = ELECTION | {"races": {"ME": {"candidates": {"dem": "Ada Rivera"}}}}
    assert hustings.load_election(mine).candidate("ME", "dem").known is None


def test_a_forecast_from_before_the_nominations_is_saved_whole(tmp_path):
    forecast = hustings.forecast(ELECTION, POLLS, as_of="2026-05-05", draws=200)
    forecast.save(tmp_path / "may.json")
    pd.testing.assert_frame_equal(type(forecast).load(tmp_path / "may.json").races, forecast.races)
