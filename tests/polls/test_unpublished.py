"""A poll that is not out reaches no output."""

import io
import json

import pytest

import hustings
from hustings.forecasts.exports import tables
from hustings.forecasts.saving import saved_text
from hustings.polls.export import as_files, as_records

DAY = "2022-10-30"
SECRETS = ("Hush", "hush", "777", "41.7", "0.417")


def sheet(header, cell, out="2022-10-20", shares="41.7,52"):
    return (
        f"pollster,start,end,{header},n,Ash,Birch\n"
        f"Acme,2022-10-14,2022-10-16,{out},600,44,45\n"
        f"Hush,2022-10-24,2022-10-26,{cell},777,{shares}\n"
    )


def leaked(polls):
    text = json.dumps([as_files(polls), as_records(polls), polls.to_dict()])
    return [secret for secret in SECRETS if secret in text]


@pytest.mark.sweep
@pytest.mark.parametrize(
    "header",
    [
        "published",
        "Publication",
        "Date of release",
        "Embargoed until",
        "embargo_date",
        "Hold until",
    ],
)
@pytest.mark.parametrize("cell", ["TBD", "?", "next week", "2022-11-02", "Nov 2", "2021-11-02"])
def test_whatever_the_column_is_called(read, rows, reasons, mayor, header, cell):
    polls = read(sheet(header, cell), election=mayor).as_of(DAY)
    assert rows(polls, "pollster") == [["Acme"]]
    assert reasons(polls) == {3: "not yet published"}
    assert not leaked(polls)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("header", "cell", "out"),
    [
        ("Published?", "no", "yes"),
        ("Embargoed", "TRUE", "FALSE"),
        ("Under embargo", "x", ""),
        ("Notes", "EMBARGOED until Friday", "embargo lifted"),
        ("Go-live", "TBD", "2022-10-18"),
        ("Press release,published", "yes,2022-11-02", "no,2022-10-18"),
        ("Status", "Embargoed", "Out"),
        ("created_at,Publication", "2022-10-27,2022-11-02", "2022-10-17,2022-10-18"),
        ("published,embargo", "2022-10-27,2022-11-02", "2022-10-17,"),
    ],
)
def test_flags_and_second_columns(read, rows, mayor, header, cell, out):
    polls = read(sheet(header, cell, out), election=mayor).as_of(DAY)
    assert rows(polls, "pollster") == [["Acme"]]


def test_a_poll_is_used_once_its_embargo_ends(read, mayor):
    polls = read(sheet("Embargoed until", "2022-11-02"), election=mayor)
    assert [len(polls.as_of(day)) for day in ("2022-11-01", "2022-11-02")] == [1, 2]


def test_a_publication_may_be_a_newspaper(read, mayor):
    assert len(read(sheet("Publication", "The Globe", "Evening Star"), election=mayor)) == 2


@pytest.mark.slow
@pytest.mark.parametrize("cell", ["TBD", "2022-11-02"])
def test_neither_a_fault_nor_an_undated_copy_gives_it_away(read, mayor, cell):
    bad = read(sheet("published", cell, shares="41.7,92"), election=mayor, skip_bad=True)
    assert not leaked(bad.as_of(DAY))
    text = sheet("published", cell) + "Hush,2022-10-24,2022-10-26,,777,41.7,52\n"
    assert not leaked(read(text, election=mayor).as_of(DAY))


@pytest.mark.slow
def test_nor_does_setting_its_firm_aside(read, mayor):
    polls = read(sheet("published", "2022-11-02"), election=mayor)
    assert not leaked(polls.without(pollsters=["Hush"]).as_of(DAY))


@pytest.mark.slow
@pytest.mark.parametrize("cell", ["TBD", "2022-11-02"])
def test_a_forecasts_files(mayor, cell):
    forecast = hustings.forecast(mayor, io.StringIO(sheet("published", cell)), as_of=DAY)
    files = tables(forecast)
    assert "hush" not in "".join([*files.values(), saved_text(forecast), *forecast.notes]).lower()
    assert "777" not in files["polls.csv"] + json.dumps(json.loads(saved_text(forecast))["polls"])


@pytest.mark.slow
def test_a_recent_blank_is_named_once_its_poll_is_used(read, mayor):
    polls = read(
        sheet("published", "") + "Elm,2022-03-01,2022-03-02,2022-03-03,,44,45", election=mayor
    )
    assert "blank: Hush, ended 26 October 2022." in polls.notes[0]
    assert polls.as_of("2022-10-25").notes == ()
    assert read(sheet("published", "", out=""), election=mayor).notes == ()


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("header", "out", "held", "firm"),
    [
        ("Published?", "x", "", "Hush"),
        ("Status", "Released", "With the editor", "Hush"),
        ("Notes", "", "DO NOT PUBLISH", "Hush"),
        ("Confidential", "", "yes", "Hush"),
        ("Memo", "", "", "Hush (EMBARGOED)"),
    ],
)
def test_other_ways_to_mark_a_poll_as_not_out(read, rows, mayor, header, out, held, firm):
    text = f"pollster,end,Ash,Birch,{header}\nAcme,2022-10-01,50,40,{out}\n"
    text += f"{firm},2022-10-02,41,49,{held}"
    assert rows(read(text, election=mayor), "pollster") == [["Acme"]]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("header", "out", "held"),
    [
        ("Public?", "✓", ""),
        ("Status", "Released", "Scheduled"),
        ("Status", "", "Confidential"),
        ("Desk memo", "https://example.org/EMBARGOED.pdf", "do not publish"),
        ("Publication", "Gazette", "TBD"),
        ("Publisher", "Gazette", "TBA"),
        ("Date released", "10/20/2022", "11/02/2022"),
    ],
)
def test_only_the_poll_that_is_marked_is_held(read, rows, mayor, header, out, held):
    polls = read(sheet(header, held, out), election=mayor).as_of(DAY)
    assert rows(polls, "pollster") == [["Acme"]]
    assert not leaked(polls)


def test_the_fieldwork_shows_the_order_of_a_date_of_release(read, rows, mayor):
    polls = read("pollster,end,released,Ash,Birch\nA,2022-10-03,10/09/2022,44,45", election=mayor)
    assert rows(polls, "published") == [["2022-10-09"]]


@pytest.mark.slow
def test_a_heading_holds_back_the_rows_below_it(read, rows, mayor):
    head, polls = "pollster,end,Ash,Birch\n", [f"{firm},2022-10-03,44,45\n" for firm in "ABC"]
    divided = f"{head}{polls[0]}EMBARGOED,,,\n{polls[1]}Published,,,\n{polls[2]}"
    assert rows(read(divided, election=mayor), "pollster") == [["A"], ["C"]]
    titled = f"October (embargoed)\n{head}{polls[1]}"
    assert rows(read(head + polls[0], titled, election=mayor), "pollster") == [["A"]]
