"""Invented polls, in the layouts that publishers use."""

import io
import json

import pytest

import hustings
from hustings.errors import InputError
from hustings.polls.pollsters import likely_variants
from hustings.tables import limits, read_frame

LAYOUTS = {
    "days in the field, repeated after the name": """
        Day,Len,State,EV,Dem,GOP,Date,Pollster
        294,3,Ohio,18,47,44,Oct 22,Acme-3
        1,1,Ohio,18,43,51,Jan 01,Election 2016-1
        """,
    "names beside shares, saved by pandas": """
        State,Poll source,Date,Democrat,%,Republican,%.1
        OH,Acme,"October 20–22, 2020",Joe Biden,47%,Donald Trump,44%
        """,
    "candidates beside shares": """
        State,Poll source,Date,Democratic candidate,%,Republican candidate,%,Leading by %
        OH,Acme,"October 20–22, 2020",Joe Biden,47%,Donald Trump,44%,3
        OH,Zenith,"October 20–22, 2020",Al Ash,49%,Donald Trump,44%,5
        """,
    "a header's lines run together": """
        State,Poll source,Date(s)administered,DonaldTrumpRepublican,JoeBidenDemocratic
        OH,Acme,Oct 20–22,44%,47%
        """,
    "headers with words to spare": """
        Polling firm/Link,State polled,poll_start_dt,poll_end_dt,biden,trump
        Acme,OH,2020-10-20,2020-10-22,47,44
        """,
    "all polls as a subgroup": """
        subgroup,state,pollster,startdate,enddate,dem,rep
        All polls,OH,Acme,10/20/2020,10/22/2020,47,44
        """,
    "a range whose first day shows the order": """
        State,Pollster,Dates,Biden,Trump
        OH,Acme,10/20-22/20,47,44
        """,
    "a result described at length": """
        State,Conducted by,Dates,Sample,Biden,Trump
        OH,Results of the vote in Ohio,3 Nov 2020,"55,000,000",45,53
        OH,Acme,20-22 Oct 2020,600,47,44
        """,
}
NESTED = {
    "state": "Ohio",
    "pollster": "Acme",
    "startDate": "2020-10-20",
    "endDate": "2020-10-22",
    "answers": [{"choice": "Biden", "pct": "47.0"}, {"choice": "Trump", "pct": "44.0"}],
}
LAYOUTS["answers nested in JSON"] = json.dumps([NESTED])
WIDE = "state,pollster,date,dem,rep\n"


@pytest.mark.sweep
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_poll(read, rows, layout):
    found = rows(read(LAYOUTS[layout]), "race pollster start end dem rep")
    assert found == [["OH", "Acme", "2020-10-20", "2020-10-22", 0.47, 0.44]]


def test_only_polls_are_unnested_and_within_the_limit(read, monkeypatch):
    assert len(read_frame(io.StringIO(json.dumps([NESTED])))) == 1
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)
    with pytest.raises(InputError, match="limit"):
        read(json.dumps([NESTED | {"notes": "x" * 4000}]))


@pytest.mark.parametrize(
    ("cell", "dates"),
    [
        ("10/29 - 11/2", ["2020-10-29", "2020-11-02"]),
        ("Late September", ["2020-09-01", "2020-09-30"]),
    ],
)
def test_dates_that_can_mean_only_one_thing(read, rows, cell, dates):
    assert rows(read(f"{WIDE}OH,Acme,{cell},47,44"), "start end") == [dates]


def test_the_sample_may_be_in_the_pollsters_cell(read, rows):
    polls = read(f'{WIDE}OH,"Acme Margin of error: ±3% Sample size: 1,004 LV",10/22/20,47,44')
    assert rows(polls, "pollster n population") == [["Acme", 1004, "lv"]]


@pytest.mark.slow
def test_an_unrecognised_column_of_sample_sizes_is_pointed_out(read):
    text = "state,pollster,date,dem,rep,Heads\nOH,Acme,10/22/20,47,44,812"
    assert '--column n="Heads"' in read(text).notes[0]
    assert read(text, columns={"n": "Heads"}).notes == ()


@pytest.mark.parametrize("cells", [("class", "1", "2"), ("Special", "FALSE", "TRUE")])
def test_a_column_tells_a_states_two_seats_apart(read, rows, senate, cells):
    text = "state,pollster,date,dem,rep,{}\nNE,Acme,10/22/22,47,44,{}\nNE,Acme,10/22/22,37,54,{}"
    polls = read(text.format(*cells), election=senate)
    assert sorted(rows(polls, "race dem")) == [["NE", 0.47], ["NE-special", 0.37]]
    assert polls.notes == ()


@pytest.mark.slow
@pytest.mark.parametrize("headers", ["Okafor PT,Le Roy RN", "Ada Okafor (PT),Bo Le Roy PiS"])
def test_a_party_from_elsewhere_may_follow_the_name(headers):
    text = f"Polling firm,Date,{headers},Lead\nAcme,22 Apr 2022,55%,45%,10"
    result = hustings.average(io.StringIO(text), ["Le Roy", "Okafor"])
    assert result.polls.table[["first", "second"]].to_numpy().tolist() == [[0.45, 0.55]]


def test_an_average_names_the_races_that_it_does_not_know():
    text = "Area,Pollster,Date,Ash,Birch\nNorth,Acme,22 Apr 2022,55,45"
    with pytest.raises(InputError, match=r"of Ash v Birch .* races are North\. Choose one"):
        hustings.average(io.StringIO(text), ["Ash", "Birch"])


def test_abbreviations_find_a_known_pollster(read, rows):
    assert rows(read(f"{WIDE}OH,Marist Coll.,10/22/20,47,44"), "pollster") == [["Marist College"]]


@pytest.mark.parametrize(
    ("names", "alike"),
    [
        (["Elm Assoc", "Elm Associates"], True),
        (["Elm", "Elm Research Center"], True),
        (["Zenithal Research", "Zenitthal Research"], True),
        (["ERG", "Elm Research Group"], True),
        (["American Research Group", "American Strategies"], False),
        (["American Research Group", "Research America"], False),
        (["Public Policy Polling", "Public Policy Inst."], False),
        (["Elm (Ash)", "Elm (Birch)"], False),
        (["ESR Group", "Elm Street Research"], False),
    ],
)
def test_which_names_are_suggested_as_one_firms(names, alike):
    assert bool(likely_variants(names)) == alike


def test_an_undated_copy_is_not_seen_before_its_survey_was_published(read):
    dated = "state,pollster,date,dem,rep,published\nOH,Acme,10/14/20,47,44,10/20/20"
    polls = read(f"{WIDE}OH,Acme,10/14/20,47,44", dated)
    assert [len(polls.as_of(day)) for day in ("2020-10-19", "2020-10-20")] == [0, 1]


@pytest.mark.slow
def test_a_namesake_in_another_state_does_not_stop_an_average():
    text = """state,pollster,date,candidate,pct
        GA,Acme,2022-04-22,Al Ash,48
        GA,Acme,2022-04-22,Bo Birch,44
        ME,Acme,2022-04-22,Cy Cedar,41
        ME,Acme,2022-04-22,Di Birch,50"""
    polls = hustings.average(io.StringIO(text), ["Ash", "Birch"], race="GA").polls
    assert polls.table[["first", "second"]].to_numpy().tolist() == [[0.48, 0.44]]
    assert polls.ledger["reason"].dropna().tolist() == ["another race"] * 2
