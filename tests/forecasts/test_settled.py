"""Called races, unopposed ones, and the notes on an election file."""

import numpy as np
import pytest
from campaigns import START, column, forecast_of, table_of
from simulation import DAY, invent_election, simulate

import hustings
from hustings.forecasts.caveats import of_file

PLAIN = invent_election(12, seed=3)
TABLE = simulate(PLAIN, START, polls=120)[0].query("race != 'R0'")


def edited(**race):
    document = PLAIN.model_dump()
    document["races"]["R0"] |= race
    return hustings.load_election(document)


@pytest.mark.parametrize(
    "race", [{"settled": "dem"}, {"settled": "rep"}, {"settled": "rep", "unopposed": True}]
)
def test_a_settled_race_moves_neither_the_nation_nor_any_other(race):
    plain, settled = (
        forecast_of(each, TABLE, parameters=START) for each in (PLAIN, edited(**race))
    )
    others = plain.races["race"] != "R0"
    for name in ("win", "share"):
        np.testing.assert_allclose(
            settled.races[name][others], plain.races[name][others], atol=1e-12
        )
    assert column(settled, "win", "R0")[race["settled"]] == 1
    assert (column(settled, "share", "R0").max() == 1) == ("unopposed" in race)


@pytest.mark.parametrize("winner", ["dem", "rep"])
def test_a_called_race_has_the_share_that_it_would_given_that_winner(winner):
    given = forecast_of(PLAIN, TABLE, parameters=START).given({"R0": winner})
    called = forecast_of(edited(settled=winner), TABLE, parameters=START)
    assert column(called, "share", "R0").tolist() == pytest.approx(
        column(given, "share", "R0").tolist(), abs=0.005
    )


@pytest.mark.parametrize("unopposed", [False, True])
def test_a_polled_challenger_in_a_settled_race_gets_a_note(unopposed):
    polls = table_of([{"dem": 41, "rep": 50}], race="R0").drop(columns="id")
    forecast = hustings.forecast(edited(settled="rep", unopposed=unopposed), polls, as_of=DAY)
    assert any("challenger: R0 (Blue at 41%)" in note for note in forecast.notes)


@pytest.mark.parametrize(
    ("named", "unopposed"), [({"dem": "Ada"}, True), ({"dem": "Ada", "rep": "Bo"}, False)]
)
def test_format_1_meant_unopposed_where_only_the_winner_is_named(named, unopposed):
    document = edited(settled="dem", candidates=named).model_dump(exclude_defaults=True)
    assert hustings.load_election(document | {"format": 1}).unopposed("R0", DAY) == unopposed


def notes_on(**changes):
    election = hustings.load_election({"extends": "us-president-2024", **changes})
    return " ".join(
        of_file(election, hustings.load_parameters("starting").replace({"nation.growth.effect": 0}))
    )


def test_a_built_in_election_has_no_note_on_its_keys():
    assert notes_on() == ""


def test_a_whole_whose_lean_contradicts_its_parts_gets_a_note():
    assert "lean of Maine (0.35) does not fit" in notes_on(races={"ME": {"lean": 0.35}})


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"national": {"growth": 9.5}}, "national.growth"),
        ({"races": {"ME": {"prior": {"share": 0.6, "sd": 0.05}}}}, "races.ME.prior"),
        ({"parties": {"dem": {"last": 0.51}}}, "parties.dem.last"),
        ({"races": {"PA": {"overperformance": 0.05}}}, "races.PA.overperformance"),
    ],
)
def test_a_key_that_the_model_ignores_gets_a_note(changes, key):
    assert f"no difference to this forecast: {key}." in notes_on(**changes)
