"""Which scales each kind of contest gets, and that they behave far from the record."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

from hustings import InputError, load_election, load_parameters, world
from hustings.evaluate.calibration import primaries
from hustings.evaluate.calibration.kinds import YEARS
from hustings.evaluate.calibration.national import learn_national
from hustings.forecasts.caveats import borrowed_scales, unknown_figures
from hustings.model import default_parameters, solve

DAY = dt.date(2028, 6, 6)
PARLIAMENT = {"counting": {"rule": "proportional", "seats": 100, "method": "dhondt"}}


def election(parties="ab", **keys):
    if not isinstance(parties, dict):
        parties = {key: key.upper() for key in parties}
    return load_election({"name": "invented", "date": DAY, "parties": parties} | keys)


def drawn(contest, shares, *, days, polls=8, changes=None):
    """(draws, parties), from polls that all say the same."""
    day = DAY - dt.timedelta(days)
    ends = pd.Timestamp(day) - pd.to_timedelta(np.arange(polls)[::-1], unit="D")
    about = {"race": "national", "pollster": list("abcdefgh")[:polls], "start": ends, "end": ends}
    table = pd.DataFrame(about | {"n": 1000} | dict.fromkeys(["population", "mode", "sponsor"]))
    parameters = default_parameters(contest, day).replace(changes or {})
    posterior = solve(contest, table.assign(**shares), parameters, day)
    free = posterior.opinion.select(posterior.geometry.free).draw(20_000, seed=0)
    return posterior.ballots.shares(posterior.geometry.completed(free))[:, 0]


@pytest.mark.parametrize(
    ("keys", "family", "words"),
    [
        ({}, "us-governor", "borrowed from American general elections"),
        ({"kind": "primary"}, "primary", "learned from American presidential primaries"),
        ({"kind": "primary", "office": "senate"}, "primary", "primaries"),
        ({"kind": "referendum"}, "national", "borrowed from national elections"),
        ({"counting": {"needs": 0.6}}, "national", "borrowed from national elections"),
        ({"counting": {"rule": "two-round"}}, "national", "in many countries"),
        (PARLIAMENT, "national", "in many countries"),
        (PARLIAMENT | {"country": "swe"}, "national", "record of this country, SWE"),
        (PARLIAMENT | {"country": "MLT"}, "national", "none in MLT"),
    ],
)
def test_each_kind_has_its_scales_and_says_so(keys, family, words):
    contest = election(**keys)
    parameters = default_parameters(contest, DAY)
    assert parameters.name.rpartition("-")[0] == family
    assert words in borrowed_scales(contest, parameters)[0]


def test_a_country_is_given_by_its_code():
    with pytest.raises(InputError, match="three-letter ISO code"):
        election(country="Sweden")


def test_a_countrys_record_is_applied_once():
    pooled = default_parameters(election(**PARLIAMENT), DAY)
    own, record = default_parameters(election(country="DEU", **PARLIAMENT), DAY), pooled.countries
    assert own.error.national == pytest.approx(pooled.error.national * record["DEU"].error)
    assert own.walk.race == pytest.approx(pooled.walk.race * record["DEU"].walk)
    assert own.swing == record["DEU"].swing != pooled.swing
    assert own.in_country("DEU") == own


@pytest.mark.parametrize("kind", YEARS)
def test_a_vintage_is_used_from_the_day_that_it_was_known(kind):
    contest, names = election(kind=kind), [f"{kind}-{year}" for year in YEARS[kind]]
    for before, name in zip([names[0], *names], names, strict=False):
        known = load_parameters(name).known
        assert known < dt.date(int(name[-4:]), 2, 1)
        assert default_parameters(contest, known).name == name
        assert default_parameters(contest, known - dt.timedelta(1)).name == before
    day = dt.date(1980, 1, 1)
    assert "hindsight" in unknown_figures(contest, default_parameters(contest, day), day)[-1]


@pytest.mark.parametrize("polls", [1, 8])
@pytest.mark.parametrize(
    "last", [{}, *({"a": 0.45, "b": 0.35, "c": c, "d": 0.04} for c in (0.06, 0.002))]
)
def test_on_the_eve_odd_parties_stay_near_their_polls(polls, last):
    """One is at 60%, one has grown threefold or ninetyfold, and one has all but vanished."""
    shares = {"a": 0.6, "b": 0.19, "c": 0.18, "d": 0.003, "other": 0.027}
    contest = election({key: {"name": key, "last": last.get(key)} for key in "abcd"}, **PARLIAMENT)
    found = drawn(contest, shares, days=1, polls=polls)
    assert found.mean(axis=0) == pytest.approx(list(shares.values()), abs=0.025)
    assert np.quantile(found[:, 3], 0.975) < 0.025


def test_a_primary_a_year_out_is_open():
    shares = {"a": 0.28, "b": 0.18, "c": 0.12, "d": 0.08, "e": 0.06, "f": 0.04, "g": 0.03}
    wins = np.bincount(drawn(election(list(shares), kind="primary"), shares, days=365).argmax(1))
    assert 0.3 < wins[0] / wins.sum() < 0.6
    assert wins[3:].sum() / wins.sum() > 0.1


def test_the_top_two_are_as_uncertain_alone_as_in_their_field():
    shares, spreads = {"a": 0.3, "b": 0.25, "c": 0.18, "d": 0.12}, []
    for listed in ("ab", "abcd"):
        polled = {key: shares[key] for key in listed}
        found = drawn(election(listed, kind="primary"), polled, days=4)
        spreads.append(np.log(found[:, 0] / found[:, 1]).std())
    assert spreads[0] == pytest.approx(spreads[1], rel=0.25)


def test_levelling_takes_from_the_large_and_fades_as_the_day_nears():
    shares, contest = {"a": 0.6, "b": 0.3, "c": 0.1}, election("abc", kind="national")

    def moved(days):
        on, off = (
            drawn(contest, shares, days=days, changes={"walk.levelling": k}) for k in (0.1, 0)
        )
        return (on - off).mean(axis=0)

    assert moved(200)[0] < 4 * moved(1)[0] < 0 < moved(200)[2]


def test_polls_that_repeat_the_last_result_make_a_forecast_no_surer():
    shares = {"a": 0.45, "b": 0.35, "c": 0.2}
    full = election({k: {"name": k, "last": last} for k, last in shares.items()}, kind="national")

    def spread(contest, **changes):
        return drawn(contest, shares, days=200, changes={"error.tail": 0} | changes)[:, 0].std()

    unaided = spread(full, **{"fundamentals.national": 5})
    assert spread(full) == pytest.approx(unaided, rel=0.03)
    assert spread(full, **{"nation.narrows": True}) < 0.9 * unaided


def test_a_busy_firm_outweighs_others_only_once_they_have_stopped_polling():
    def share(days_ago):
        ends = pd.Timestamp(DAY) - pd.to_timedelta([*range(2, 200, 7), *[days_ago] * 3], unit="D")
        firms, a = ["busy"] * 29 + list("xyz"), np.array([0.36] * 29 + [0.42] * 3)
        about = {"race": "national", "pollster": firms, "start": ends, "end": ends, "n": 1000}
        table = pd.DataFrame(about | dict.fromkeys(["population", "mode", "sponsor"]))
        table = table.assign(a=a, b=0.8 - a, c=0.2).sort_values("end", ignore_index=True)
        contest = election("abc", kind="national")
        posterior = solve(contest, table, default_parameters(contest, DAY), DAY)
        return posterior.ballots.shares(posterior.opinion.mean)[0, 0]

    assert 0.36 < share(120) < 0.38 < 0.39 < share(2) < 0.42


def test_a_new_party_is_less_sure():
    parties = {key: {"name": key, "last": 0.45} for key in "ab"} | {"c": "C"}
    contest, shares = election(parties, kind="national"), {"a": 0.45, "b": 0.45, "c": 0.1}
    usual, wide = (drawn(contest, shares, days=1, changes={"parties.new": k}) for k in (1, 2))
    assert wide[:, 2].std() > 1.5 * usual[:, 2].std()


def test_the_first_vintage_for_primaries_is_the_one_that_its_record_gives(data_folder):
    shipped = load_parameters("primary-2008")
    found = primaries.primaries_before(dt.date(2008, 1, 1), name="again", progress=print)
    assert found.fitted_on == shipped.fitted_on == ("Primaries of 2000", "Primaries of 2004")
    for name, error in shipped.uncertainty.items():
        assert found.get(name) == pytest.approx(shipped.get(name), abs=error / 5), name


def test_the_top_two_of_a_primary_are_not_in_the_order_that_they_finished(data_folder):
    record = primaries.past_primaries()
    assert sum(len(primary.polls) for primary in record) == 1848
    assert 0.3 < np.mean([primary.result[0] > primary.result[1] for primary in record]) < 0.7


def test_swedish_polls_have_the_better_record(data_folder):
    record = [
        past
        for past in world.past_elections()
        if past.series in ("Sweden", "Great Britain") and 1985 < past.election.date.year < 2000
    ]
    found = learn_national(record, name="two countries")
    assert found.countries["SWE"].error < found.countries["GBR"].error
    assert found.fitted_on == ("Great Britain: 3 to 1997", "Sweden: 4 to 1998")
