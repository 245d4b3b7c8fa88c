import datetime as dt

import numpy as np
import pytest

from hustings.elections import load_election
from hustings.elections.fields import known_on

YEARS = range(2004, 2029, 4)


@pytest.mark.parametrize("year", YEARS)
def test_fifty_six_races_hold_538_electors_and_a_tied_nation(year):
    election = load_election(f"us-president-{year}")
    assert (len(election.races), election.total_seats) == (56, 538)
    assert all(race.state and race.region for race in election.races.values())
    undivided = [race for race in election.races.values() if not race.parts]
    leans, weights = zip(*[(race.lean.value, race.weight) for race in undivided], strict=True)
    assert np.average(leans, weights=weights) == pytest.approx(0.5, abs=0.002)


@pytest.mark.parametrize("year", YEARS)
@pytest.mark.parametrize("state", ["ME", "NE"])
def test_a_state_is_the_sum_of_its_districts(year, state):
    races = load_election(f"us-president-{year}").races
    parts = [races[part] for part in races[state].parts]
    weights = [part.weight for part in parts]
    assert (races[state].seats, races[state].weight) == (2, sum(weights))
    mean = np.average([part.lean.value for part in parts], weights=weights)
    # Moving the nation to a tie on the logit scale does not quite commute with averaging.
    assert mean == pytest.approx(races[state].lean.value, abs=0.002)


@pytest.mark.parametrize(
    ("year", "electors"),
    [(2008, [55, 34, 27, 3]), (2012, [55, 38, 29, 3]), (2024, [54, 40, 30, 4])],
)
def test_electors_follow_the_census(year, electors):
    races = load_election(f"us-president-{year}").races
    assert [races[state].seats for state in ("CA", "TX", "FL", "MT")] == electors


def test_districts_are_marked_when_their_lean_is_from_other_lines():
    def redrawn(year):
        races = load_election(f"us-president-{year}").races
        return {race.state for race in races.values() if race.redrawn}

    both = {"ME", "NE"}
    assert [redrawn(year) for year in YEARS] == [both, {"NE"}, both, set(), set(), both, set()]


def test_2024_learns_of_the_withdrawal_only_when_it_happened():
    election = load_election("us-president-2024")
    running = election.national.president_running
    assert known_on(running, dt.date(2024, 7, 20)) is None
    assert known_on(running, dt.date(2024, 7, 21)) is False
    assert known_on(election.parties["dem"].home, dt.date(2024, 7, 20)) is None


def test_2028_has_nothing_that_is_not_yet_known():
    election = load_election("us-president-2028")
    assert (election.national.approval, election.national.growth) == (None, None)
    assert [election.candidate("US", side) for side in election.sides] == [None, None]
    assert election.races["OH"].last_home == {"rep": "running_mate"}
