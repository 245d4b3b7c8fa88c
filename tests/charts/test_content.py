import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import invented, own_election
from scipy.spatial.distance import pdist

from hustings.charts import style
from hustings.charts.content import distributions, layouts, ratings, timelines
from hustings.charts.content.standings import favourite, seats_needed, stacked_seats, standings
from hustings.elections import Election, count_seats, load_election, outcomes
from hustings.us.states import STATES

SEVERAL = ["college", "what-if", "senate", "house", "council"]


def test_every_state_has_a_tile_of_its_own():
    tiles = layouts.state_tiles()
    assert set(tiles) == set(STATES)
    assert len(set(tiles.values())) == len(STATES)


@pytest.mark.parametrize("name", ["us-president-2020", "us-senate-2020", "us-governor-2024"])
def test_every_race_is_on_the_map_once(name):
    election = load_election(name)
    tiles = layouts.map_tiles(election)
    assert sorted(filter(None, tiles["race"])) == sorted(election.races)
    assert not tiles.duplicated(["column", "row"]).any()


def test_races_that_are_not_states_have_no_map():
    assert layouts.map_tiles(load_election("us-house-2018")) is None
    assert layouts.map_tiles(own_election({code: {} for code in STATES})) is None


@pytest.mark.parametrize("layout", [layouts.hemicycle, layouts.block])
def test_seats_never_overlap(layout):
    for count in [*range(2, 130), 435, 650, 1000]:
        spots, radius = layout(count)
        assert len(spots) == count
        assert pdist(spots).min() > 2 * radius > 0


@pytest.mark.parametrize("count", [10, 50, 100, 435])
def test_neither_side_of_the_line_has_more_than_half_the_seats(count):
    x = layouts.hemicycle(count)[0][:, 0].round(9)
    assert (x[: (x < 0).sum()] < 0).all()
    assert (x < 0).sum() == (x > 0).sum()


@pytest.mark.parametrize("kind", SEVERAL)
def test_the_tipping_point_is_where_the_counting_rule_turns(kind):
    forecast = invented(kind)
    election, side = forecast.election, favourite(forecast)
    races = standings(forecast).drop("US")[:: -1 if side else 1]
    # Row n gives the favourite its n + 1 best races.
    shares = np.zeros((len(races), len(races), 2))
    shares[:, races["place"], side] = np.tri(len(races))
    shares[..., 1 - side] = 1 - shares[..., side]
    seats = count_seats(election, shares)
    assert races["running"].tolist() == seats[:, side].tolist()
    wins = outcomes(election, seats) == election.sides[side]
    assert np.flatnonzero(races["tipping"]).tolist() == [wins.argmax()]


@pytest.mark.parametrize("kind", SEVERAL)
def test_solid_bars_add_up_to_the_chance_of_winning(kind):
    forecast = invented(kind)
    bars = distributions.seat_bars(forecast)
    for side, win in zip(forecast.election.sides, forecast.outcome["win"], strict=False):
        own = bars[bars["party"] == side]
        assert own["chance"].sum() == pytest.approx(1)
        assert own["chance"] @ own["wins"] == pytest.approx(win)


def test_margin_bars_add_up_to_the_chance_of_winning():
    forecast = invented("one race")
    bars = distributions.margin_bars(forecast, 0)
    assert bars["chance"] @ (bars["low"] >= 0) == pytest.approx(forecast.outcome["win"][0])


@pytest.mark.parametrize("kind", [*SEVERAL, "governors"])
def test_every_seat_is_drawn(kind):
    election, table = invented(kind).election, standings(invented(kind))
    assert stacked_seats(election, table)["seats"].sum() == election.total_seats
    if layouts.has_dots(election):
        assert len(layouts.seat_dots(election, table)[0]) == election.total_seats


def test_the_tie_break_lowers_what_one_side_needs():
    assert seats_needed(invented("council").election) == [6, 5]


def test_an_independent_who_sits_with_neither_has_neither_colour():
    table = standings(invented("council").given({"east": "blue"}))
    assert table.loc["east", ["rating", "chance", "favourite"]].tolist() == [
        "n3",
        "Given",
        "Stone (I)",
    ]
    assert table.loc["port", ["chance", "lead"]].tolist() == ["Settled", "Blue Party"]


@given(st.lists(st.floats(1e-9, 1), min_size=3, max_size=3))
def test_a_hundred_dots_follow_the_chances(weights):
    chances = np.array(weights) / sum(weights)
    dots = distributions.hundred(*chances[:2])
    counts = [dots.count(kind) for kind in ("a", "b", "even")]
    assert sum(counts) == 100 > max(counts)
    assert counts == pytest.approx(100 * chances, abs=1.001)


def test_a_trend_ends_at_the_forecast():
    forecast = invented("college")
    end, race = timelines.trends(forecast, ["PA"]).iloc[-1], standings(forecast).loc["PA"]
    assert end["date"].date() == forecast.election.date
    for column in ("margin", "low", "high"):
        assert end[column] == pytest.approx(race[column], abs=1e-6)


def test_republicans_are_never_blue():
    document = own_election({"a": {}}).model_dump()
    parties = {"rep": {"name": "Republicans"}, "dem": {"name": "Democrats"}}
    assert ratings.side_colours(Election(**document | {"parties": parties}))[1] == style.FIRST
    assert ratings.side_colours(load_election("us-senate-2020"))[0] == style.FIRST
