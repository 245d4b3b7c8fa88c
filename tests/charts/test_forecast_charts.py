import inspect
import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest
from invented import MARKUP, invented
from lxml import etree

from hustings import InputError, charts, wording

OF_ANY_ELECTION = [
    *("change_causes", "heaviest_polls", "house_effects", "margin_distribution", "race_map"),
    *("race_margins", "race_trend", "seat_chart", "seat_distribution", "vote_shares"),
    *("win_chances", "win_history"),
]


def words(chart, tmp_path):
    chart.save(tmp_path / "chart.svg")
    return " ".join(etree.parse(tmp_path / "chart.svg").getroot().itertext())


@pytest.mark.slow
@pytest.mark.parametrize("name", OF_ANY_ELECTION)
def test_each_chart_names_its_election_and_its_what_if(name, tmp_path):
    said = words(getattr(charts, name)(invented("what-if")), tmp_path)
    assert "2016 US presidential election, as of October 25, 2016" in said
    assert "What-if: Pennsylvania goes to Trump" in said or "Without the what-if" in said


@pytest.mark.sweep
@pytest.mark.parametrize("name", OF_ANY_ELECTION)
def test_each_chart_keeps_markup_as_text(name, tmp_path):
    assert f"</title>{MARKUP}" in words(getattr(charts, name)(invented("markup")), tmp_path)


@pytest.mark.sweep
@pytest.mark.parametrize("kind", ["one race", "third contender", "governors", "three-way"])
@pytest.mark.parametrize("name", ["race_map", "race_margins", "seat_chart", "seat_distribution"])
def test_charts_suit_every_kind_of_election(kind, name, tmp_path):
    said = words(getattr(charts, name)(invented(kind)), tmp_path)
    assert str(invented(kind).as_of.year) in said
    assert not {"NaN", "null", "undefined", "100%", "0%"} & set(said.split())


@pytest.mark.slow
def test_charts_carry_the_forecasts_figures(tmp_path):
    forecast = invented("college")
    race = forecast.races.set_index(["race", "party"]).loc["PA", "dem"]
    lead = wording.lead(2 * race["share"] - 1, "Clinton", "Trump")
    chance = wording.chance(max(race["win"], 1 - race["win"]))
    assert f"Pennsylvania: {lead}" in words(charts.race_trend(forecast, "pennsylvania"), tmp_path)
    margins = words(charts.race_margins(forecast), tmp_path)
    assert lead in margins
    assert chance in margins
    assert margins.count("Tipping point") == 1
    assert "270 to win" in words(charts.seat_distribution(forecast), tmp_path)
    now = f"Clinton {wording.chance(forecast.outcome['win'][0])}"
    assert now in words(charts.win_history(forecast), tmp_path)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("kind", "name", "expected"),
    [
        ("primary", "vote_shares", "Gndersen"),
        ("primary", "race_trend", "Rivera 2"),
        ("referendum", "margin_distribution", "60% to win"),
        ("two rounds", "runoff_places", "Wins outright"),
        ("two rounds", "runoff_pairings", "Rivera v Okafor"),
        ("unsettled", "matchups", "Bo Birch v Cal Cedar"),
        ("parliament", "seat_chart", "add up to 120"),
        ("parliament", "seat_ranges", "Most seats"),
        ("parliament", "threshold_risks", "Teal"),
        ("parliament", "coalition_chances", "Red + Green"),
        ("average", "average_trend", "Ada Rivera 3"),
        ("average", "average_shares", "95% band"),
        ("average", "average_tilts", "Harbour Research"),
    ],
)
def test_charts_of_crowds_parliaments_and_averages(kind, name, expected, tmp_path):
    said = words(getattr(charts, name)(invented(kind), style={"name": "The Courier"}), tmp_path)
    assert expected in said
    assert "The Courier" in said
    assert not {"NaN", "nan", "null", "undefined"} & set(said.split())


def test_saves_as_png(tmp_path):
    charts.race_map(invented("senate")).save(tmp_path / "map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: charts.win_chances(invented("governors")), "Use seat_distribution"),
        (lambda: charts.house_effects(invented("no polls")), "uses no polls"),
        (lambda: charts.heaviest_polls(invented("no polls")), "uses no polls"),
        (lambda: charts.race_trend(invented("college"), "Pensylvania"), "Did you mean"),
        (lambda: charts.race_trend(invented("council"), "port"), "is settled"),
        (lambda: charts.heaviest_polls(invented("council"), "port"), "is settled"),
        (lambda: charts.margin_distribution(invented("council"), "port"), "is settled"),
        (lambda: charts.seat_ranges(invented("council")), "not a parliament"),
        (lambda: charts.threshold_risks(invented("commons")), "No party is near"),
        (lambda: charts.matchups(invented("one race")), "one matchup or none"),
        (lambda: charts.race_margins(invented("college"), most=0), "1 or more"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, message):
    with pytest.raises(InputError, match=message):
        draw()


def test_the_package_exports_every_chart():
    modules = [
        each.name
        for each in pkgutil.iter_modules(charts.__path__)
        if each.name not in ("style", "drawing", "embedding")
    ]
    found = {
        name: function
        for module in modules
        for name, function in inspect.getmembers(
            import_module(f"hustings.charts.{module}"), inspect.isfunction
        )
        if name[0] != "_"
        and function.__module__.startswith(f"hustings.charts.{module}")
        and "Chart" in str(inspect.signature(function).return_annotation)
    }
    assert {name: getattr(charts, name) for name in charts.__all__} == found


@pytest.mark.slow
def test_the_page_does_not_load_altair():
    check = "import sys, hustings.report; sys.exit('altair' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["race_trend", "margin_distribution", "heaviest_polls"])
def test_a_local_election_charts_its_closest_race_and_has_no_nation(name):
    council, chart = invented("council"), getattr(charts, name)
    leads = (council.races.groupby("name")["share"].first() - 0.5).abs()
    assert chart(council).title.text.startswith(leads.idxmin())
    with pytest.raises(InputError, match="no national vote"):
        chart(council, "US")
