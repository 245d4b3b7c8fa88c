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


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("saved", [False, True])
def test_history_goes_by_the_nominees_known_on_each_day(saved, tmp_path):
    later = hustings.forecast(ELECTION, POLLS, as_of="2026-06-11", draws=200)
    if saved:
        later.save(tmp_path / "june.json")
        later = type(later).load(tmp_path / "june.json")
    unnamed = ELECTION | {"races": {"ME": {"candidates": {"dem": "Democrats"}}}}
    then = hustings.forecast(unnamed, POLLS, as_of="2026-06-09", draws=200)
    assert len(later.polls) == 1 < len(then.polls)
    first_day = later.history(days=2, step=1).head(3)
    assert first_day["win"].tolist() == then.outcome["win"].tolist()


@pytest.mark.slow
def test_a_nomination_is_no_edit_to_the_election():
    change = hustings.forecast(ELECTION, POLLS, as_of="2026-06-10", draws=200).change("2026-06-09")
    assert change.before.election.label("ME", "dem") == "Democrats"
    assert change.races.set_index("race").loc["ME", "election"] == 0


def with_an_independent(questions, **options):
    """Each question is its firm, its last day, and the shares by "Name (party)"."""
    ivy = {"name": "Ivy Stone", "affiliation": "independent", "known": "2026-08-01"}
    races = {"A": {"lean": 0.4, "candidates": {"dem": ivy, "rep": "Rob Hale"}}}
    election = {"name": "e", "date": "2026-11-03", "office": "senate", "races": races}
    election["parties"] = {"dem": "Democrats", "rep": "Republicans"}
    rows = [
        {"pollster": firm, "end": end, "question_id": place, "candidate": who, "pct": share}
        for place, (firm, end, shares) in enumerate(questions)
        for who, share in (shares | {"Rob Hale (R)": 47}).items()
    ]
    return hustings.forecast(election, pd.DataFrame(rows).assign(race="A"), draws=200, **options)


ALONE, DEMOCRAT = {"Ivy Stone (I)": 42}, {"Dan Frost (D)": 36}
SPLIT = {"Ivy Stone (I)": 20, "Dan Frost (D)": 22}


@pytest.mark.parametrize(
    ("fields", "shares"),
    [([SPLIT, ALONE, SPLIT, ALONE], [0.42, 0.42]), ([ALONE, *[SPLIT] * 3], [0.42, 0.2, 0.2, 0.2])],
)
def test_a_split_field_counts_only_while_it_is_the_usual_one(fields, shares):
    polls = [(f"Firm {at}", f"2026-08-1{at}", field) for at, field in enumerate(fields)]
    assert with_an_independent(polls, as_of="2026-09-01").polls.table["dem"].tolist() == shares


@pytest.mark.parametrize(
    ("day", "label", "shares"),
    [("2026-07-31", "Democrats", [0.36, 0.42]), ("2026-08-01", "Stone", [0.42])],
)
def test_an_independent_takes_a_side_only_once_known(day, label, shares):
    polls = [("Acme", "2026-07-01", DEMOCRAT), ("Birch", "2026-07-09", ALONE)]
    forecast = with_an_independent(polls, as_of=day)
    assert forecast.election.label("A", "dem") == label
    assert forecast.polls.table["dem"].tolist() == shares


def test_a_three_way_row_keeps_a_possible_nominee_until_the_real_one_is_known():
    mine = {"extends": "us-governor-2026", "name": "later"}
    row = {"pollster": "Acme", "state": "RI", "end": "2026-06-01", "dem_name": "Helena Foulkes"}
    row |= {"rep_name": "Rob Hale", "oth_name": "Ken Block", "dem": 40, "rep": 20, "oth": 25}
    real = row | {"end": "2026-07-01", "rep_name": "Aaron Guckian", "rep": 18}
    polls = hustings.read_polls(pd.DataFrame([row, real]), election=mine)
    before = polls.as_of("2026-09-22").table
    assert before[["dem", "rep", "ind"]].to_numpy().tolist() == [
        [0.4, 0.2, 0.25],
        [0.4, 0.18, 0.25],
    ]
    assert polls.as_of("2026-09-23").table["rep"].tolist() == [0.18]


@pytest.mark.parametrize(("race", "side"), [("SD", "dem"), ("MT", "ind")])
def test_an_independents_own_poll_is_sponsored_by_the_side_that_they_stand_for(race, side):
    row = {"pollster": "Acme", "state": race, "end": "2026-09-01", "partisan": "IND"}
    row |= {"Bengs" if race == "SD" else "Bodnar": 40, "rep": 45}
    table = hustings.read_polls(pd.DataFrame([row]), election="us-senate-2026").table
    assert table["sponsor"].tolist() == [side]
