"""Sheets kept by hand over years, and polls of people who are not on the ballot."""

import datetime as dt

import pytest
from typer.testing import CliRunner

from hustings.cli import app
from hustings.errors import InputError


def by_state(*states):
    lines = (f"{state},Firm {at},2022-10-1{at},47,44\n" for at, state in enumerate(states))
    return "state,pollster,end,Dem,Rep\n" + "".join(lines)


@pytest.mark.parametrize(
    "states", [("PA", "", ""), ("PA", "", "OH", "", "PA", ""), ("TX", "", "PA", "")]
)
def test_a_state_typed_once_does_not_make_national_polls(read, senate, states):
    with pytest.raises(InputError, match=r"rows 3, .*no race"):
        read(by_state(*states), election=senate)


def test_a_lone_blank_is_pointed_out(read, senate):
    assert "row 3: read as a national" in "".join(read(by_state("PA", ""), election=senate).notes)


def test_a_record_with_other_questions_and_loose_dates(read, rows, mayor):
    text = """
        Year,Month,Fieldwork,,Pollster,Ash,Birch,Ash lead,Leader:,Question,Ash,Birch
        2021,Nov,13-14,13/11/21,Acme,44,45,-1,79,Who will win?,30,50
        ,Dec,20-11,20/12/21,Elm,43,45,-2,,,,
        2022,Jan,13-14,13/1/22,Oak,42,45,-3,,,,
        ,Feb,n/a,,Fir,41,45,-4,,,,
        ,,,3/7/22,Yew,40,45,-5,,,,
    """
    assert rows(read(text, election=mayor), "start end civic other") == [
        ["2021-11-13", "2021-11-14", 0.44, None],
        ["2021-12-20", "2022-01-11", 0.43, None],
        ["2022-01-13", "2022-01-14", 0.42, None],
        ["2022-02-01", "2022-02-28", 0.41, None],
        ["2022-07-03", "2022-07-03", 0.40, None],
    ]


@pytest.mark.slow
def test_a_rival_from_before_the_nomination_stands_in(read, rows, make_election):
    late = {"name": "Cora Birch", "known": dt.date(2022, 8, 1)}
    election = make_election("senate", {"PA": {"candidates": {"dem": "Bob Alder", "rep": late}}})

    def poll(day, rival, share):
        return f"senate,PA,A,2022-{day},Bob Alder,47\nsenate,PA,A,2022-{day},{rival},{share}\n"

    head = "office,state,pollster,end,candidate,pct\n"
    early, after = poll("06-01", "Bo Bay", 41), poll("09-01", "Bo Bay", 42)
    polls = read(head + early + after, election=election)
    assert rows(polls, "rep") == [[0.41]]
    assert "no poll of Cora Birch in PA" in "".join(polls.notes)
    real = poll("05-01", "Cora Birch", 43)
    assert rows(read(head + early + real, election=election), "rep") == [[0.43]]


def test_polls_of_other_candidates_are_refused_with_the_ballot(read, senate):
    text = "state,pollster,end,Rowan (R),Dale (D)\nPA,Acme,2022-10-14,47,45"
    with pytest.raises(InputError, match=r"ballot in .* has Alder, Birch.*name them"):
        read(text, election=senate)


def test_init_refuses_a_file_of_primaries(tmp_path):
    polls, file = tmp_path / "polls.csv", tmp_path / "e.toml"
    polls.write_text("Firm,Date,Stage,Ash,Birch\nAcme,2022-01-01,primary,50,40", encoding="utf-8")
    done = CliRunner().invoke(app, ["init", str(file), "--from", str(polls)])
    assert "are of primaries" in done.output + str(done.exception)
    assert not file.exists()
