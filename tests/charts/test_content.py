import itertools
import tomllib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import invented, own_election
from scipy.spatial.distance import pdist

import hustings
from hustings.charts import style
from hustings.charts.content import (
    averages,
    distributions,
    history,
    layouts,
    seats,
    trends,
    verdict,
)
from hustings.charts.content.newsroom import Colours, Style
from hustings.charts.content.palette import DARK, Palette, contrast
from hustings.charts.content.shapes import FULL
from hustings.charts.content.standings import races_of, standings
from hustings.charts.content.subject import Subject
from hustings.elections import Election, load_election, outcomes, seats_won
from hustings.us.states import STATES
from hustings.world.facts import builtin_facts

SEVERAL = ["college", "what-if", "senate", "house", "council", "third contender"]


def shown(kind):
    return Subject.of(invented(kind), Style())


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


@pytest.mark.slow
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


@pytest.mark.sweep
@pytest.mark.parametrize("kind", SEVERAL)
def test_the_tipping_point_is_where_the_counting_rule_turns(kind):
    subject = shown(kind)
    election, way = subject.election, -1 if subject.favourite == subject.wings[1] else 1
    races, winners = races_of(subject)[::way], np.zeros((len(election.races),) * 2, dtype=int)
    # Row n lets the favourite's n + 1 best races fall its way.
    for rank, race in enumerate(races):
        near, far = (election.sides.index(side) for side in race.contrast[1:][::way])
        winners[:, race.place] = np.where(np.arange(len(races)) >= rank, near, far)
    won = seats_won(election, winners)
    own = won[:, election.sides.index(subject.favourite)]
    assert [race.running for race in races] == own.tolist()
    wins = outcomes(election, won) == subject.favourite
    assert [rank for rank, race in enumerate(races) if race.tipping] == [wins.argmax()]


@pytest.mark.sweep
@pytest.mark.parametrize("kind", SEVERAL)
def test_each_bar_holds_its_own_totals_and_solid_ones_add_up_to_a_win(kind):
    subject = shown(kind)
    rows = distributions.seat_distribution(subject).rows
    for party, row in zip(verdict.shown(subject), rows, strict=True):
        drawn = subject.forecast.joint.seats[:, subject.election.sides.index(party)]
        counted = [((bar.low < drawn) & (drawn < bar.high)).mean() for bar in row.bars]
        assert [bar.chance for bar in row.bars] == pytest.approx(counted)
        solid = sum(bar.chance for bar in row.bars if bar.paint.grade == FULL)
        assert solid == pytest.approx(subject.outcome["win"][party])


@pytest.mark.parametrize(("kind", "race"), [("one race", "mayor"), ("referendum", "national")])
def test_margin_bars_add_up_to_the_chance_of_winning(kind, race):
    subject = shown(kind)
    (row,) = distributions.margin_distribution(subject, race).rows
    first = sum(bar.chance for bar in row.bars if bar.paint.hue == subject.side("blue").hue)
    assert first == pytest.approx(subject.outcome["win"]["blue"], abs=0.01)


@pytest.mark.sweep
@pytest.mark.parametrize("kind", [*SEVERAL, "governors", "parliament", "commons"])
def test_every_seat_is_drawn(kind):
    assert len(seats.seat_chart(shown(kind)).units) == invented(kind).election.total_seats


def test_the_tie_break_lowers_what_one_side_needs():
    assert [shown("council").needed(party) for party in ("blue", "gold")] == [6, 5]


@pytest.mark.parametrize(("kind", "party"), [("council", "blue"), ("third contender", "ind")])
def test_an_independent_has_one_colour_throughout(kind, party):
    subject = Subject.of(invented(kind).given({"east": party}), Style())
    race, (_, middle, _) = standings(subject)["east"], seats.tallies(subject)
    assert (race.chance, middle.name) == ("Given", "Independents")
    assert race.paint.hue == race.hue == middle.hue == subject.palette.hue("none")
    assert race.hue not in map(subject.palette.hue, subject.wings)


@pytest.mark.slow
@given(st.lists(st.floats(1e-9, 1), min_size=2, max_size=12))
def test_a_hundred_dots_follow_the_chances(weights):
    counts = verdict.apportioned(weights, 100)
    assert sum(counts) == 100
    assert counts == pytest.approx(100 * np.array(weights) / sum(weights), abs=1)


def test_a_trend_ends_at_the_forecast_and_its_average_stays_among_the_polls():
    subject = shown("college")
    chart, race = trends.race_trends(subject, ["PA"])["PA"], standings(subject)["PA"]
    by_style = {series.style: series for series in chart.series}
    band, step = by_style["band"], by_style["step"]
    ends = [band.values[-1], by_style["ahead"].values[-1], band.highs[-1]]
    assert ends == pytest.approx([race.low, race.margin, race.high], abs=1e-6)
    polls = subject.forecast.polls.table.query("race == 'PA'")
    leads = (polls["dem"] - polls["rep"]) / (polls["dem"] + polls["rep"])
    average = by_style["average"].values
    assert leads.min() - 1e-9 <= average.min() <= average.max() <= leads.max() + 1e-9
    assert step.values == pytest.approx([average[-1], average[-1], race.margin])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["council", "three-way", "parliament"])
def test_the_history_passes_through_the_figures_of_the_change_below_it(kind):
    subject = shown(kind)
    change = history.latest_change(subject)
    chart = history.win_history(subject, change)
    (line,) = (each for each in chart.series if each.hue == subject.side(change.party).hue)
    drawn = dict(zip(line.days, line.values, strict=True))
    assert [drawn[day] for day in chart.shaded] == pytest.approx(change.headlines)


def test_republicans_are_never_blue():
    document = own_election({"a": {}}).model_dump()
    parties = {"rep": {"name": "Republicans"}, "dem": {"name": "Democrats"}}
    palette = Palette(Election(**document | {"parties": parties}), Colours())
    assert palette.shades[palette.hue("dem")].full == style.FIRST.lower()


def test_twelve_candidates_are_told_apart_and_pale_party_colours_stay_legible():
    crowd = shown("primary").palette
    colours = [crowd.shades[crowd.hue(party)].full for party in crowd.election.parties]
    channels = [np.array(list(bytes.fromhex(colour[1:]))) for colour in colours]
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(channels, 2)) > 40
    own = Palette(crowd.election, Colours(parties={"blue": "#ffff00", "gold": "#000000"}))
    assert own.shades[own.hue("blue")].full == "#ffff00"
    for shades in (*crowd.shades, *own.shades):
        pairs = (shades.text, "#ffffff"), (shades.on_full, shades.full), (shades.likely, DARK)
        assert min(contrast(*pair) for pair in pairs) >= 4.5


@pytest.mark.slow
def test_a_party_that_a_poll_puts_among_the_others_is_not_averaged_twice():
    shares = {"red": 40, "blue": 35, "green": 15, "teal": 8}
    election = Election.model_validate(
        {
            "name": "land",
            "date": "2030-11-05",
            "parties": {key: {"name": key, "last": share / 100} for key, share in shares.items()},
            "counting": {"rule": "proportional", "seats": 100, "method": "dhondt"},
        }
    )
    rows = [
        {"pollster": firm, "end": f"2030-10-{day}", "n": 2000} | shares | own
        for day in (10, 20)
        for firm, own in (("Acme", {"other": 2}), ("Gazette", {"teal": None, "other": 10}))
    ]
    forecast = hustings.forecast(election, pd.DataFrame(rows), as_of="2030-10-25")
    found = trends.polling_averages(Subject.of(forecast, Style()))["national"]
    assert 100 * found == pytest.approx([*shares.values(), 2], abs=0.3)


@pytest.mark.slow
def test_one_wild_poll_does_not_turn_the_polling_average():
    election = {"name": "town", "date": "2030-11-05", "parties": {"red": "Red", "blue": "Blue"}}
    rows = [
        {"pollster": f"Firm {day}", "end": f"2030-10-{day}", "n": 900, "red": 52, "blue": 48}
        for day in range(10, 17)
    ]
    rows[-2] |= {"red": 25, "blue": 75}
    forecast = hustings.forecast(election, pd.DataFrame(rows), as_of="2030-10-25")
    found = trends.polling_averages(Subject.of(forecast, Style()))["national"]
    assert found[0] == pytest.approx(0.52, abs=0.005)


@pytest.mark.slow
def test_with_polls_alone_the_history_starts_at_the_first_poll():
    subject = shown("three-way")
    first = subject.forecast.polls.table["end"].min().toordinal()
    assert 0 <= history.win_history(subject).across.start - first < 7


@pytest.mark.slow
@pytest.mark.parametrize("names", [["Trump", "Harris"], ["Republicans", "Democrats"]])
def test_an_average_draws_every_poll_and_its_republicans_are_never_blue(names):
    rows = [
        {"pollster": "Acme", "start": f"2024-10-{day}", "end": f"2024-10-{day + 4}", "n": 800}
        | dict(zip(names, (46, 48), strict=True))
        for day in (10, 16, 22)
    ]
    average = hustings.average(pd.DataFrame(rows), names)
    voice = averages.voice_of(average, Style())
    chart = averages.average_trend(average, voice)
    dots = [series.days for series in chart.series if series.style == "dots"]
    assert [sum(map(chart.across.holds, days)) for days in dots] == [3, 3]
    blue = voice.palette.shades[averages.sides(average, voice)[names[1]].hue].full
    assert (blue, voice.say.language) == (style.FIRST.lower(), "en-US")


def test_a_light_colours_ratings_are_told_apart():
    palette = Palette(own_election({"a": {}}), Colours(parties={"blue": "#5aa9ff"}))
    shades = palette.shades[palette.hue("blue")]
    assert contrast(shades.full, shades.likely) > 1.3
    assert contrast(shades.likely, shades.leans) > 1.2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "order"),
    [
        ("se-riksdag-2022", "v s mp c l kd m sd"),
        ("de-bundestag-2013", "linke spd greens fdp union afd"),
        ("nz-parliament-2023", "maori green labour nzfirst national act"),
    ],
)
def test_a_parliament_is_seated_as_its_readers_expect(name, order):
    forecast = hustings.forecast(name, hustings.Polls.none(name), draws=1000)
    seated = seats.seating(Subject.of(forecast, Style()))
    assert [party for party in seated if party in order.split()] == order.split()


def test_every_party_of_a_built_in_parliament_has_a_place():
    orders = tomllib.loads(seats.SEATING.read_text("utf-8"))
    for facts in builtin_facts().values():
        if facts.counting["rule"] != "two-round":
            assert {*facts.parties, *facts.lists, "other"} <= {*orders[facts.code].split()}
