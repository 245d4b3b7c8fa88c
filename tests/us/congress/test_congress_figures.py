"""Derived figures and results against other files and published counts."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from hustings.datasets import path
from hustings.datasets.poll_sets import POLL_SETS
from hustings.elections import load_election
from hustings.errors import InputError
from hustings.us import congress
from hustings.us.congress.history import history
from hustings.us.congress.leans import leans, lines_drawn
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


def test_a_published_lean_is_a_margin():
    assert load_election("us-house-2018").races["AK-01"].lean.value == pytest.approx(
        0.424, abs=1e-4
    )


def test_leans_from_house_results_mean_what_the_published_ones_do():
    house, baseline = history("house"), leans()
    same_lines = [one for one in house.general(2018).values() if lines_drawn(one, 2018) == 2012]
    published = np.array([baseline.of(one, 2018).value for one in same_lines])
    derived = np.array(
        [
            baseline.from_results(
                [house.general(year)[one.code] for year in (2012, 2014, 2016)]
            ).value
            for one in same_lines
        ]
    )
    assert len(same_lines) == 372
    assert np.polyfit(logit(derived), logit(published), 1)[0] == pytest.approx(1.02, abs=0.01)
    assert np.sqrt(np.mean((derived - published) ** 2)) == pytest.approx(0.043, abs=0.001)


def test_district_votes_average_to_their_states():
    """Only roughly, as Democratic districts cast fewer votes."""
    for year in (2024, 2026):
        states = load_election(f"us-president-{2024 if year == 2024 else 2028}").races
        districts = pd.DataFrame(
            (race.state, race.lean.value)
            for race in load_election(f"us-house-{year}").races.values()
            if year == 2026 or race.redrawn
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
            if (key := (STATES[race.state].name, side.upper())) in polled.groups:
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
