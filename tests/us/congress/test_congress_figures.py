"""Derived figures and results against other files and published counts."""

import datetime as dt
import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from hustings.datasets import path
from hustings.elections import known_on, load_election
from hustings.errors import InputError
from hustings.us import congress
from hustings.us.congress.leans import leans
from hustings.us.congress.names import nearly_equal
from hustings.us.public_sets import POLL_SETS
from hustings.us.states import STATES

pytestmark = pytest.mark.usefixtures("data_folder")
OFFICES = ("senate", "house", "governor")


@pytest.mark.parametrize("year", range(2018, 2027, 2))
@pytest.mark.parametrize("office", OFFICES)
def test_built_in_files_are_up_to_date(office, year):
    assert congress.derive_election(office, year) == load_election(f"us-{office}-{year}")


@pytest.mark.parametrize(
    ("office", "first"), [("senate", 1998), ("house", 1994), ("governor", 1998)]
)
def test_early_years_have_results_for_their_races(office, first):
    for year in range(first, 2018, 2):
        election, table = congress.derive_election(office, year), congress.results(office, year)
        assert list(table.index) == [*election.races, "US"]
        for code, race in election.races.items():
            if race.settled:
                assert math.isnan(table.loc[code, "share"])
                assert table.loc[code, "winner"] == race.settled.value


@pytest.mark.parametrize(
    ("office", "year", "race", "first", "second", "winner"),
    [
        ("house", 2018, "ME-02", 142440, 138931, "dem"),  # The last ranked round.
        ("house", 2022, "AK-01", 137263, 112471, "dem"),
        ("house", 2024, "NY-01", 181647 + 1893, 200802 + 25483, "rep"),  # Fusion lines.
        ("house", 2024, "LA-06", 150323 + 23811 + 6252 + 3910, 111737, "dem"),  # A jungle.
        ("senate", 2020, "GA", 2374519, 2462617, "dem"),  # Behind, then won the runoff.
    ],
)
def test_shares(office, year, race, first, second, winner):
    row = congress.results(office, year).loc[race]
    assert row["share"] == pytest.approx(first / (first + second), abs=1e-4)
    assert row["winner"] == winner


@pytest.mark.parametrize(("office", "kind"), [("senate", "Sen-G"), ("governor", "Gov-G")])
def test_shares_agree_with_the_results_in_the_pollster_ratings_file(office, kind):
    polls = pd.read_csv(path("polls/late_polls_1998-2022.csv")).drop_duplicates("race_id")
    polls = polls[(polls["type_detail"] == kind) & (polls["year"] % 2 == 0)]
    polls = polls.query("cand1_party == 'DEM' and cand2_party == 'REP'")
    assert len(polls) > 250
    for year, races in polls.groupby("year"):
        theirs = races["cand1_actual"] / (races["cand1_actual"] + races["cand2_actual"])
        ours = congress.results(office, year)["share"][races["location"]]
        np.testing.assert_allclose(ours, theirs, atol=0.005)


def test_the_national_vote_fills_in_uncontested_seats():
    counted = pd.read_csv(path("results/generic_ballot.csv"))
    counted = counted.pivot_table(index="cycle", columns="ballot_party", values="votes")
    raw = counted["DEM"] / (counted["DEM"] + counted["REP"])
    shift = pd.Series({year: leans().national(year) for year in raw.index}) - raw
    assert shift.abs().max() < 0.01
    # Republicans left far more seats uncontested in 2018, and Democrats in 2022.
    assert shift[2018] < -0.003 < 0.003 < shift[2022]
    assert len({congress.results(office, 2018).loc["US", "share"] for office in OFFICES}) == 1


def test_a_states_lean_and_an_incumbents_record_by_hand():
    race = congress.derive_election("senate", 2018).races["WV"]
    in_2016 = logit(188794 / (188794 + 489371)) - logit(65853514 / (65853514 + 62984828))
    assert race.lean.value == pytest.approx(expit(in_2016), abs=2e-4)
    in_2008 = logit(303857 / (303857 + 397466)) - logit(69498516 / (69498516 + 59948323))
    expected = expit(in_2008 + logit(congress.results("house", 2012).loc["US", "share"]))
    manchin = 399908 / (399908 + 240787)
    assert race.overperformance.value == pytest.approx(manchin - expected, abs=2e-3)


def test_a_districts_lean_by_hand():
    # Alabama's 1st gave Romney 61.8 to 37.39. The sheet for 2016 leads with that year's own vote.
    in_2012 = logit(37.39 / (37.39 + 61.8)) - logit(65915795 / (65915795 + 60933504))
    race = congress.derive_election("house", 2016).races["AL-01"]
    assert race.lean.value == pytest.approx(expit(in_2012), abs=3e-4)


@pytest.mark.parametrize("year", [2018, 2020, 2022])
def test_district_leans_are_near_fivethirtyeights(year):
    theirs = pd.read_csv(path(f"fundamentals/district_lean_{year}.csv"), index_col="district")
    margins = theirs[str(year)].astype(str).str.replace("R+", "-").str.replace("D+", "")
    races = load_election(f"us-house-{year}").races
    gaps = [
        races[f"{code[:2]}-{int(code[3:]):02}"].lean.value - 0.5 - float(margin) / 200
        for code, margin in margins.items()
        if code[:2] != "DC"
    ]
    assert np.sqrt(np.mean(np.square(gaps))) < 0.03


def test_every_cycles_leans_are_known_in_time_and_predict_its_vote():
    for year in range(1994, 2025, 2):
        election = congress.derive_election("house", year)
        eve = election.date - dt.timedelta(days=1)
        lean = pd.Series({code: known_on(race.lean, eve) for code, race in election.races.items()})
        assert lean.notna().all()
        assert lean.corr(congress.results("house", year)["share"]) > 0.7, year


def test_the_nominees_of_2026_are_those_of_the_final_list(data_folder):
    final = pd.read_csv(data_folder / "us/fundamentals/nominees_2026_final.csv")
    for office, rows in final.groupby("office"):
        election = load_election(f"us-{office}-2026")
        for seat, *names in rows[["seat", "challenger", "republican"]].itertuples(index=False):
            code = f"{seat[:2]}-{int(seat[3:]):02}" if office == "house" else seat
            standing = election.races[code].candidates.values()
            ours = [name for each in standing for name in (each.name, *each.aliases)]
            for name in names:
                assert any(nearly_equal(name, each) for each in ours), (code, name)


def test_district_votes_average_to_their_states():
    """Only roughly, as Democratic districts cast fewer votes."""
    for year in (2024, 2026):
        states = load_election(f"us-president-{2024 if year == 2024 else 2028}").races
        districts = pd.DataFrame(
            (race.state, race.lean.value)
            for race in load_election(f"us-house-{year}").races.values()
        )
        for state, mean in districts.groupby(0)[1].mean().items():
            assert mean == pytest.approx(states[state].lean.value, abs=0.025), state


@pytest.mark.parametrize("year", [2018, 2020, 2022])
@pytest.mark.parametrize("office", OFFICES)
def test_names_are_the_poll_files_own(office, year):
    """October's polls know each statewide nominee, and every answer, by one of our names."""
    election = load_election(f"us-{office}-{year}")
    polls = pd.read_csv(path(POLL_SETS[election.name].files[0]), low_memory=False)
    polls = polls[(polls["cycle"] == year) & polls["end_date"].str.match(f"10/.*/{year % 100}")]
    polled = polls.groupby(["state", "party"])[["candidate_name", "answer"]]
    checked = 0
    for race in election.races.values():
        for side, candidate in race.candidates.items():
            if (
                side in ("dem", "rep")
                and (key := (STATES[race.state].name, side.upper())) in polled.groups
            ):
                rows = polled.get_group(key)
                names = {candidate.name, candidate.label, *candidate.aliases}
                assert set(rows[rows["candidate_name"].isin(names)]["answer"]) <= names
                if office != "house" and not (race.special or race.settled or candidate.caucus):
                    assert rows["candidate_name"].isin(names).any(), candidate
                checked += rows["candidate_name"].isin(names).any()
    assert checked >= 16


@pytest.mark.parametrize(
    ("call", "office", "year", "message"),
    [
        (congress.derive_election, "senate", 2019, "even year from 1998 to 2026"),
        (congress.derive_election, "house", 1992, "even year from 1994 to 2026"),
        (congress.derive_election, "mayor", 2018, "Use one of: senate, house, governor"),
        (congress.results, "house", 2026, "even year from 1994 to 2024"),
    ],
)
def test_uncovered_elections_are_refused(call, office, year, message):
    with pytest.raises(InputError, match=message):
        call(office, year)
