"""The built-in files as shipped. These need no public data."""

from datetime import date
from functools import cache

import pytest

import hustings
from hustings.elections import known_on, possible_outcomes
from hustings.us.congress.facts import Sourced, facts

YEARS = range(2018, 2027, 2)
SEATS = {"senate": 100, "house": 435, "governor": 50}
load_election = cache(hustings.load_election)


def race(election, code):
    return load_election(f"us-{election}").races[code]


@pytest.mark.parametrize("year", YEARS)
@pytest.mark.parametrize("office", SEATS)
def test_every_race_has_its_place_and_figures_dated_before_the_vote(office, year):
    election = load_election(f"us-{office}-{year}")
    assert election.total_seats == SEATS[office]
    assert election.national.midterm == (year in (2018, 2022, 2026))
    assert election.counting.control == (office != "governor")
    for code, contest in election.races.items():
        assert contest.state == code[:2]
        assert contest.region
        figures = [contest.lean, contest.earlier_lean, contest.overperformance, contest.settled]
        assert all(figure.known < election.date for figure in figures if figure)
        assert contest.note or not contest.settled
        assert contest.incumbent.value in ("dem", "rep") or not contest.overperformance


def test_tie_breaks():
    rules = [load_election(f"us-senate-{year}").counting.tie_break for year in YEARS]
    assert rules == ["rep", "president", "dem", "president", "rep"]


def test_a_second_seat_is_special_and_a_lone_one_is_not():
    assert race("senate-2024", "NE-special").seat_name == "Class II"
    assert race("senate-2024", "NE-special").appointed
    assert "CA-special" not in load_election("us-senate-2024").races
    assert race("senate-2020", "AZ").special
    for state in ("FL", "OH"):
        contest = race("senate-2026", state)
        assert (contest.special, contest.appointed, contest.seat_name) == (True, True, "Class III")


def test_independents_take_a_side_and_keep_their_caucus():
    stands = {code: race("senate-2024", code).candidates["dem"] for code in ("NE", "ME", "VT")}
    assert {each.label: each.caucus for each in stands.values()} == {
        "Osborn": "none",
        "King": "dem",
        "Sanders": "dem",
    }
    assert race("senate-2024", "ME").incumbent.value == "dem"
    assert "none" in possible_outcomes(load_election("us-senate-2026"))


@pytest.mark.parametrize(
    ("election", "code", "party"),
    [
        ("senate-2018", "CA", "dem"),
        ("senate-2020", "AR", "rep"),
        ("senate-2022", "AK", "rep"),
        ("house-2018", "CA-08", "rep"),
        ("house-2024", "FL-20", "dem"),
        ("house-2022", "CA-17", None),
        ("house-2024", "VT-01", None),
        ("senate-2020", "GA-special", None),
    ],
)
def test_settled_races(election, code, party):
    settled = race(election, code).settled
    assert (settled and settled.value) == party


@pytest.mark.parametrize(
    ("election", "code", "side"),
    [
        ("house-2018", "PA-01", "rep"),  # Fitzpatrick's district changed its number.
        ("house-2018", "PA-17", "none"),  # Lamb against Rothfus.
        ("house-2018", "NY-14", "none"),  # Crowley lost the primary, but kept a minor line.
        ("house-2018", "MI-09", "none"),  # A son followed his father.
        ("house-2018", "OH-12", "rep"),  # Won in August.
        ("house-2020", "NJ-02", "rep"),  # Van Drew changed party.
        ("house-2022", "GA-05", "dem"),  # Not the winner of the lame-duck runoff.
        ("house-2024", "NY-03", "dem"),  # A special election later than the results file.
        ("house-2024", "AL-07", "dem"),  # Terri in one file, Terrycina in the other.
        ("house-2024", "NY-07", "dem"),  # A garbled accent.
        ("house-2026", "TX-22", "none"),  # Nehls's twin.
        ("house-2026", "CA-03", "dem"),  # Bera followed the new lines.
        ("governor-2018", "AK", "none"),  # Walker withdrew.
        ("governor-2020", "WV", "rep"),
        ("senate-2026", "TX", "none"),
        ("senate-2026", "SC", "none"),
        ("house-2026", "FL-25", "dem"),
    ],
)
def test_incumbents(election, code, side):
    assert race(election, code).incumbent.value == side


def test_a_win_for_the_other_party_is_no_record():
    assert race("house-2020", "NJ-02").overperformance is None
    assert race("governor-2020", "WV").overperformance is None


@pytest.mark.parametrize(
    ("election", "code", "side", "name", "known"),
    [
        ("senate-2026", "NC", "dem", "Cooper", date(2026, 5, 20)),
        ("senate-2026", "ID", "dem", "Achilles", date(2026, 8, 21)),
        ("senate-2026", "SD", "dem", "Bengs", date(2026, 8, 21)),
        ("senate-2026", "SC", "rep", "Graham", date(2026, 9, 23)),
        ("governor-2026", "OK", "rep", "Mazzei", date(2026, 9, 23)),
        ("house-2026", "CO-06", "rep", "Clark", date(2026, 9, 23)),  # Another was confirmed.
        ("house-2026", "AZ-01", "dem", "Shah", date(2026, 9, 23)),  # Presumed in August.
    ],
)
def test_a_nominee_of_2026_counts_from_the_day_a_source_has_them(election, code, side, name, known):
    candidate = race(election, code).candidates[side]
    assert (candidate.label, candidate.known) == (name, known)


def test_a_member_who_lost_the_nomination_is_presumed_to_stand_until_that_was_known():
    incumbent = race("house-2026", "CO-01").incumbent
    assert [known_on(incumbent, date(2026, 8, day)) for day in (20, 21)] == ["dem", "none"]


def test_every_race_of_2026_has_two_nominees_or_is_settled():
    races = [each for o in SEATS for each in load_election(f"us-{o}-2026").races.values()]
    assert all(each.settled or {"dem", "rep"} <= set(each.candidates) for each in races)
    assert sum(bool(each.settled) for each in races) == 18


def test_old_lines_stand_in_until_new_ones_are_known():
    for year in YEARS:
        races = load_election(f"us-house-{year}").races.values()
        assert all(known_on(each.lean, date(year - 1, 2, 1)) for each in races)
    speakers = race("house-2026", "LA-04").lean
    assert known_on(speakers, date(2026, 5, 5)) < 0.3 < speakers.value < 0.4


def test_missouris_unused_map_counts_only_while_it_was_expected():
    lean = race("house-2026", "MO-05").lean
    days = date(2025, 6, 1), date(2026, 8, 21), date(2026, 9, 23)
    assert [round(known_on(lean, day), 1) for day in days] == [0.6, 0.4, 0.6]


def test_a_third_contender_stands_in_one_race_and_only_while_running():
    senate = load_election("us-senate-2026")
    assert [code for code in senate.races if "ind" in senate.ballot(code)] == ["MT"]
    assert senate.candidate("MT", "ind").caucus == "none"
    governors = load_election("us-governor-2018")
    ballots = [governors.ballot("AK", date(2018, 10, day)) for day in (18, 19)]
    assert ballots == [("dem", "rep", "ind"), ("dem", "rep")]


def test_experience_is_that_before_the_vote():
    def experience(election, code, side):
        return race(election, code).candidates[side].experience

    assert experience("senate-2026", "NC", "dem") == "statewide"  # A former governor.
    assert experience("senate-2018", "MO", "rep") == "statewide"  # The attorney general.
    assert experience("senate-2018", "TX", "dem") == "district"
    assert experience("senate-2022", "OH", "rep") is None  # Vance's first race, which he won.


def test_new_lines_are_flagged_and_explained():
    for year, states in {2018: "PA", 2020: "NC", 2024: "AL, GA, LA, NC, NY"}.items():
        election = load_election(f"us-house-{year}")
        redrawn = sorted({each.state for each in election.races.values() if each.redrawn})
        assert ", ".join(redrawn) == states
        assert any(f"new in {states}" in note for note in election.notes) == bool(states)
    assert (
        race("house-2022", "LA-06").lean.value < 0.4 < 0.55 < race("house-2024", "LA-06").lean.value
    )
    assert race("house-2026", "NC-01").redrawn
    assert not race("house-2026", "NC-02").redrawn


def test_every_fact_names_a_listed_source():
    tables = [value for _, value in (*facts(), *facts().upcoming) if isinstance(value, tuple)]
    cited = {entry.source for table in tables for entry in table if isinstance(entry, Sourced)}
    assert cited == set(facts().sources)


def test_a_term_limit_opens_the_seat_from_the_start():
    january = date(2026, 1, 1)
    assert known_on(race("governor-2026", "KS").incumbent, january) == "none"
    # Minnesota has no limit, so that its governor might yet have stood.
    assert known_on(race("governor-2026", "MN").incumbent, january) is None
