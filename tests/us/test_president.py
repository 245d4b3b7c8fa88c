import numpy as np
import pandas as pd
import pytest

from hustings import datasets
from hustings.elections import count_seats, load_election
from hustings.errors import InputError
from hustings.us import president
from hustings.us.law import electors
from hustings.us.president import derive, national
from hustings.us.states import STATES

pytestmark = pytest.mark.usefixtures("data_folder")

# Electors pledged to the Democrat, and the Democrat's two-party share in percent.
OFFICIAL = {
    1980: (49, 44.7),
    1984: (13, 40.8),
    1988: (112, 46.1),
    1992: (370, 53.5),
    1996: (379, 54.7),
    2000: (267, 50.3),
    2004: (252, 48.8),
    2008: (365, 53.7),
    2012: (332, 52.0),
    2016: (232, 51.1),
    2020: (306, 52.3),
    2024: (226, 49.2),
}


@pytest.mark.parametrize("year", OFFICIAL)
def test_counting_the_results_gives_the_actual_college(year):
    election = datasets.derive_election("president", year)
    results = datasets.results(election)
    won = (results["winner"].drop("US") == "dem").to_numpy(dtype=float)
    seats, share = OFFICIAL[year]
    others = [0 * won for _ in election.sides[2:]]
    counted = count_seats(election, np.stack([won, 1 - won, *others], axis=-1))
    assert list(counted[:2]) == [seats, 538 - seats]
    assert results.loc["US", "share"] * 100 == pytest.approx(share, abs=0.06)
    assert results["share"].isna().sum() == (3 if year == 2004 else 0)


@pytest.mark.parametrize("year", range(2004, 2029, 4))
def test_the_built_in_file_is_what_the_data_gives(year):
    assert load_election(f"us-president-{year}") == datasets.derive_election("president", year)


@pytest.mark.parametrize("year", [2000, 2004, 2008, 2024])
def test_an_election_takes_nothing_from_its_own_result_or_later(year, monkeypatch):
    expected = datasets.derive_election("president", year)
    votes, figures = derive.votes, national.national_figures()
    monkeypatch.setattr(derive, "votes", lambda past: votes(past) if past < year else None)
    monkeypatch.setattr(derive, "national_figures", figures.loc[:year].drop(columns="share").copy)
    assert datasets.derive_election("president", year) == expected


def test_a_lean_by_hand():
    # Pennsylvania and the nation in 2016, from the certified totals.
    odds = (2_926_441 / 2_970_733) / (65_853_514 / 62_984_828)
    race = datasets.derive_election("president", 2020).races["PA"]
    assert race.lean.value == pytest.approx(odds / (1 + odds), abs=1e-4)
    assert race.weight == 2_926_441 + 2_970_733


def test_doubled_and_fusion_lines_count_once():
    assert datasets.derive_election("president", 2004).races["AL"].weight == 692_611 + 941_173
    share = datasets.results("us-president-2016").loc["NY", "share"]
    assert share == pytest.approx(4_556_124 / (4_556_124 + 2_819_534), abs=1e-4)


def test_results_and_electors_agree_with_the_textbook_table():
    table = datasets.load("bda-presidential")
    by_name = sorted(set(STATES) - {"DC"}, key=lambda code: STATES[code].name)
    for year in (1976, 1984, 1988):
        rows = table[table["year"] == year]
        states = [by_name[number - 1] for number in rows["state"]]
        shares = president.results(year).loc[states, "share"]
        assert np.median(np.abs(shares.to_numpy() - rows["Dvote"].to_numpy())) < 0.001
        if year > 1976:
            assert [electors(state, year) for state in states] == list(rows["evotes"])


def test_national_history():
    history = datasets.national_history()
    assert list(history.index) == list(range(1948, 2025, 4))
    assert not history.isna().any(axis=None)
    assert list(history.loc[2008, ["president_party", "approval", "growth"]]) == ["rep", -40, 0.6]
    assert list(history.loc[2012:, "president_running"]) == [True, False, True, False]
    assert history.loc[1948, "date"] == pd.Timestamp("1948-11-02")
    assert list(history.index[history["growth_revised"]]) == [2020, 2024]


def test_results_are_the_first_partys_whichever_that_is():
    election = load_election("us-president-2020")
    swapped = election.model_copy(update={"parties": dict(reversed(election.parties.items()))})
    assert datasets.results(swapped).loc["US", "share"] == pytest.approx(0.477, abs=0.001)


def test_what_the_data_does_not_cover_is_refused():
    with pytest.raises(InputError, match="no presidential results for 2028"):
        datasets.results("us-president-2028")
    with pytest.raises(InputError, match="from 1980 to 2028"):
        datasets.derive_election("president", 2018)
    with pytest.raises(InputError, match="Did you mean 'senate'"):
        datasets.derive_election("senat", 2018)
    election = load_election("us-president-2012")
    abroad = election.model_copy(update={"date": election.date.replace(month=5)})
    with pytest.raises(InputError, match="no public results"):
        datasets.results(abroad)


def test_nominees_are_new_only_when_neither_stood_last_time():
    years = range(2004, 2029, 4)
    opened = [year for year in years if load_election(f"us-president-{year}").national.new_nominees]
    assert opened == [2008, 2016, 2028]
