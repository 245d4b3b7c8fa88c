"""Polls unlike any that the scales were fitted on, and what a reader of them would conclude."""

import numpy as np
import pandas as pd
import pytest
from campaigns import LOCAL, START, column, field, forecast_of, table_of
from simulation import DAY

from hustings import load_parameters
from hustings.model import solve

SCALES = {"starting": LOCAL} | {
    name: load_parameters(name).replace({"fundamentals.national": 0.3})
    for name in ("us-governor-2026", "us-president-2028")
}
each_set = pytest.mark.parametrize("parameters", SCALES.values(), ids=SCALES)
each_field = pytest.mark.parametrize("rest", [{}, {"c": 12}], ids=["two", "three"])


def lead(rest, parameters, *tables):
    forecast = forecast_of(field(2 + len(rest)), pd.concat(tables), parameters=parameters)
    return column(forecast, "share")["a"] - column(forecast, "share")["b"]


@pytest.mark.parametrize("share", [50, 54, 62])
@pytest.mark.parametrize("level", [0.9, 0.95, 0.99])
def test_a_heavier_tail_widens_even_where_polls_agree_with_the_fundamentals(share, level):
    election = field(2, national={"prior": {"share": 0.5, "sd": 0.03}})
    table, widths = table_of([{"a": share, "b": 100 - share}] * 40), []
    for tail in (0, 0.25, 0.5):
        opinion = solve(election, table, START.replace({"error.tail": tail}), DAY).opinion
        widths.append(np.diff(opinion.quantiles([0.5 - level / 2, 0.5 + level / 2])[:, 0]).item())
    assert widths == sorted(widths)


@each_field
def test_a_mode_column_does_not_narrow_the_forecast(rest):
    table = table_of([{"a": 44, "b": 40} | rest] * 40)
    modes = np.resize(["live", "online", "mixed", "automated", "online"], 40)
    without, with_ = (
        solve(field(2 + len(rest)), each, LOCAL, DAY).opinion.covariance[0, 0]
        for each in (table, table.assign(mode=modes))
    )
    assert without <= with_ < 1.1 * without


@pytest.mark.sweep
@each_set
@each_field
@pytest.mark.parametrize(("count", "tilt"), [(30, 3), (300, 3), (60, 6)])
def test_a_flood_of_sponsored_firms_does_not_overturn_the_neutral_polls(
    parameters, rest, count, tilt
):
    neutral = table_of([{"a": 45, "b": 39} | rest] * 6, days_left=3)
    firms = [f"Front {index}" for index in range(count)]
    flood = table_of([{"a": 42 - tilt, "b": 42 + tilt} | rest] * count, firms=firms, sponsor="b")
    assert 0.01 < lead(rest, parameters, neutral, flood) < lead(rest, parameters, neutral)


@pytest.mark.sweep
@each_set
@each_field
def test_four_old_polls_do_not_outweigh_a_firm_that_has_kept_polling(parameters, rest):
    steady = [
        table_of([{"a": 45, "b": 39} | rest], firms=["Steady"], days_left=1 + 2 * index)
        for index in range(54)
    ]
    old = table_of([{"a": 39, "b": 45} | rest] * 4, days_left=100)
    assert lead(rest, parameters, *steady, old) > 0


def test_a_strong_third_contender_has_a_chance_and_a_weak_one_changes_nothing():
    parties = {"a": "Red", "b": "Blue", "c": "Independents"}
    races = {code: {"lean": 0.6, "parties": ["a", "b"]} for code in ("R0", "R1", "R2")}
    races["R0"]["parties"].append("c")
    election = field(0, parties=parties, races=races)

    def chances(shares):
        table = table_of([shares] * 10, race="R0", days_left=30)
        return column(forecast_of(election, table, parameters=START), "win", "R0")

    assert 0.04 < chances({"a": 42, "b": 26, "c": 29})["c"] < 0.25
    # The one who is last gains little from doubt about the one who is second.
    assert chances({"a": 44, "b": 22, "c": 28})["b"] < 0.01
    assert chances({"a": 55, "b": 40, "c": 1})["a"] > 0.93


@pytest.mark.parametrize(
    ("count", "other", "low", "high"),
    [(6, 3, 0.005, 0.03), (6, 9, 0.05, 0.07), (2, 3, 0.05, 0.07)],
    ids=["no room in other", "room", "too few to tell"],
)
def test_a_party_that_polls_stop_listing_must_fit_in_their_other(count, other, low, high):
    election = field(3, counting={"rule": "proportional", "seats": 100, "method": "dhondt"})
    earlier = table_of([{"a": 50, "b": 41, "c": 6, "other": 3}] * 6, days_left=30)
    later = table_of([{"a": 56 - other, "b": 44, "other": other}] * count)
    forecast = forecast_of(election, pd.concat([earlier, later], ignore_index=True))
    assert low < column(forecast, "share")["c"] < high


def test_a_poll_that_is_mostly_undecided_does_not_open_up_a_safe_seat():
    election = field(2, races={"R0": {"lean": 0.35}, "R1": {"lean": 0.5}})
    nation = table_of([{"a": 47, "b": 47}] * 10, race="US")
    vague = table_of([{"a": 15, "b": 25}], race="R0", n=170.0)
    without, with_ = (
        column(forecast_of(election, table, parameters=START), "win", "R0")["a"]
        for table in (nation, pd.concat([nation, vague], ignore_index=True))
    )
    assert with_ == pytest.approx(without, abs=0.005)
