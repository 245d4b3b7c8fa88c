"""Approval and growth by day, and a file's own predictors."""

import datetime as dt
from contextlib import nullcontext

import numpy as np
import pytest
from campaigns import START, days_before, field, forecast_of, table_of
from simulation import DAY

from hustings import InputError
from hustings.carrying import carrying
from hustings.forecasts import caveats
from hustings.model import solve
from hustings.model.nation import national_expectation
from hustings.model.vintage import kind_of


def standing(days, **national):
    election = field(2, national={"president_party": "a"} | national)
    strengths, _, sd = national_expectation(election, START, days_before(days))
    return strengths[0] - strengths[1], sd


def dated(*figures):
    return [{"value": value, "known": days_before(days)} for days, value in figures]


def test_a_release_arrives_little_by_little_and_counts_in_full_by_the_vote():
    series = dated((175, 5), (82, -5))
    path = np.array([standing(days, growth_by_day=series)[0] for days in range(90, -1, -1)])
    assert path[-1] == pytest.approx(standing(0, growth=-5)[0])
    assert path[0] - path[-1] > 0.15
    assert np.abs(np.diff(path)).max() < 0.003


def test_doubt_grows_with_the_age_of_the_latest_figure():
    means, sds = zip(
        *(standing(0, approval_by_day=dated((days, -20))) for days in (30, 300, 3000)), strict=True
    )
    assert means[0] < means[1] < means[2] == pytest.approx(standing(0)[0], abs=0.001)
    assert sds[0] < sds[1] < sds[2] == pytest.approx(standing(0)[1], abs=0.001)


def test_new_nominees_widen_each_race_around_the_nation():
    races = {f"R{place}": {"lean": 0.5} for place in range(2)}
    none = table_of([{"a": 50, "b": 50}], race="R0").iloc[:0]
    parameters, gap = START.replace({"fundamentals.new_nominees": 1.5}), np.array([1, -1, 0])
    old, new = (
        solve(field(2, races=races, national={"new_nominees": are_new}), none, parameters, DAY)
        for are_new in (False, True)
    )
    added = gap @ (new.opinion.covariance - old.opinion.covariance) @ gap
    assert added == pytest.approx(2 * (1.5**2 - 1) * START.fundamentals.race**2)


def rated(count, predictor, values):
    races = {f"R{place}": {"traits": {"rating": value}} for place, value in enumerate(values)}
    keys = "abc"[:count]
    races = {code: race | {"lean": dict.fromkeys(keys, 0.3)} for code, race in races.items()}
    return field(count, races=races, predictors={"rating": predictor})


@pytest.mark.parametrize("count", [2, 3])
def test_a_stated_weight_adds_to_its_partys_share_from_the_day_it_is_known(count):
    values = [0, 2, {"value": 2, "known": DAY}]
    election = rated(count, {"weight": 0.01, "party": "b"}, values)
    none = table_of([{"a": 50, "b": 50}], race="R0").iloc[:0]
    strengths = solve(election, none, START, DAY - dt.timedelta(1)).priors.expectation.strengths
    assert strengths[:3, 1] - strengths[:3, 0] == pytest.approx([0, 0.08, 0])


@pytest.mark.parametrize(("days", "part"), [(0, 0), (1, 0.25), (3, 0.75), (9, 1)])
def test_a_value_can_be_phased_in(days, part):
    values = [0, {"value": 2, "known": DAY - dt.timedelta(days)}]
    election = rated(2, {"weight": 0.01, "phase_in": 4}, values)
    none = table_of([{"a": 50, "b": 50}], race="R0").iloc[:0]
    for context in (nullcontext, carrying):
        with context():
            assert solve(election, none, START, DAY).priors.mean[1] == pytest.approx(0.08 * part)


def test_an_unstated_weight_is_found_from_the_polls():
    values = [-2, -2, -1, 1, 2, 2, 2, -2]
    polls = [{"a": 50 + 4 * value, "b": 50 - 4 * value} for value in values[:6]] * 4
    table = table_of(polls).assign(race=[f"R{place}" for place in range(6)] * 4)
    shares = forecast_of(rated(2, {}, values), table, parameters=START).by_race("share")[:, 0]
    assert shares[6] - shares[7] == pytest.approx(0.16, abs=0.03)


def test_a_predictor_without_values_is_refused_by_name():
    with pytest.raises(InputError, match="Did you mean 'rating'"):
        field(2, races={"R0": {"traits": {"rating": 1}}}, predictors={"ratng": {}})


@pytest.mark.parametrize(("races", "noted"), [(["R0", "R1"], True), (["R0", "US"], False)])
def test_race_polls_without_the_generic_ballot_are_noted(races, noted):
    election = field(2, office="senate", races={"R0": {"lean": 0.5}, "R1": {"lean": 0.5}})
    forecast = forecast_of(election, table_of([{"a": 50, "b": 45}] * 2).assign(race=races))
    notes = caveats.of_polls(forecast.posterior.priors, forecast.polls)
    assert any("generic ballot" in note for note in notes) == noted


@pytest.mark.parametrize(("count", "kind"), [(3, "local"), (4, "national")])
def test_many_parties_with_no_candidates_or_races_get_national_scales(count, kind):
    parties = {key: key.upper() for key in "abcd"[:count]}
    assert kind_of(field(0, parties=parties)) == kind
    assert kind_of(field(count)) == "local"
