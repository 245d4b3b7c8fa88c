"""A poll of one office is never used for another."""

import io
import json

import pytest

import hustings
from hustings.errors import InputError
from hustings.polls import PollFile, read_polls

PARTIES = "state,pollster,date,Democrat,Republican\nPA,Acme,10/14/22,47,44\n"


@pytest.mark.parametrize(
    ("election", "state", "names", "whose"),
    [
        ("us-senate-2024", "AZ", "Harris (D),Trump (R)", "names found are: Harris .D., Trump"),
        ("us-governor-2026", "TX", "Kamala Harris (D),Donald Trump (R)", "Kamala Harris"),
        (None, "PA", "Shapiro (D),Mastriano (R)", "those of us-governor-2022"),
        (None, "PA", "Biden (D),Trump (R)", "those of us-president-2020"),
    ],
)
def test_another_offices_candidates(read, make_election, election, state, names, whose):
    date = f"10/14/{election[-2:] if election else 22}"
    election = election or make_election("senate", {"PA": {}})
    with pytest.raises(InputError, match=whose):
        read(f"state,pollster,date,{names}\n{state},Acme,{date},47,44", election=election)


@pytest.mark.slow
def test_a_files_name_can_contradict_but_not_vouch(senate):
    def named(name, text=PARTIES):
        return read_polls(PollFile(io.StringIO(text), name), election=senate)

    with pytest.raises(InputError, match=r"another office \(governor\).*rename it"):
        named("pa_governor.csv")
    for name in ("senate.csv", "in-house.csv", "senate and governor.csv"):
        assert named(name).office_unsaid == {name: ("PA",)}
    by_name = PARTIES.replace("Democrat,Republican", "Alder,Birch")
    assert named("governor.csv", by_name).office_unsaid == {}


@pytest.mark.parametrize(
    "text",
    [
        f"Polls for governor\n\n{PARTIES}",
        PARTIES.replace("\nPA", "\n,,,Shapiro,Mastriano\nPA"),
        PARTIES.replace("state", "matchup,state").replace("PA", "Trump vs. Biden,PA"),
    ],
)
def test_another_office_beside_columns_of_parties(read, senate, text):
    with pytest.raises(InputError, match="No usable poll"):
        read(text, election=senate)


def test_nominees_names_outweigh_a_title(read, senate):
    text = PARTIES.replace("Democrat,Republican", "Alder,Birch")
    assert len(read(f"Polls since the President came\n{text}", election=senate)) == 1


def test_headings_tell_the_office(read, rows, senate):
    table = "<h2>{}</h2><table><tr><th>State<th>Poll<th>Date<th>Dem<th>Rep"
    table += "<tr><td>PA<td>Acme<td>10/14<td>{}<td>44</table>"
    polls = read(table.format("Governor", 52) + table.format("Senate", 47), election=senate)
    assert (rows(polls, "dem"), polls.office_unsaid) == ([[0.47]], {})


@pytest.mark.sweep
@pytest.mark.parametrize("header", ["race_id", "race", "Code"])
@pytest.mark.parametrize(
    "codes",
    [
        ("2022-SEN-PA", "2022-H-PA-07", "2018-SEN-PA"),
        ("PA_S_2022", "PA_G_2022", "PA_S_2018"),
        ("PASEN", "PAGOV", "2022 Pennsylvania Senate Democratic primary"),
    ],
)
def test_a_compound_code(read, rows, senate, header, codes):
    lines = (f"{code},Firm {at},10/14/22,{47 - at},44\n" for at, code in enumerate(codes))
    polls = read(f"{header},pollster,date,dem,rep\n{''.join(lines)}", election=senate)
    assert (rows(polls, "race dem"), polls.office_unsaid) == ([["PA", 0.47]], {})


def test_the_race_as_a_subject(read, rows, senate):
    def poll(kind, subject, *names):
        answers = [{"choice": name, "pct": 47 - at} for at, name in enumerate(names)]
        about = {"poll_type": kind, "subject": subject, "seat_name": None, "answers": answers}
        return about | {"pollster": "Acme", "end_date": "2022-10-14"}

    feed = [
        poll("approval", "Joe Biden", "Approve", "Disapprove"),
        poll("favorability", "Donald Trump", "Favorable", "Unfavorable"),
        poll("governor", "2022 Ohio", "Dem", "Rep"),
        poll("us-senator", "2022 Ohio Republican", "Zed Yew", "Al Ash"),
        poll("us-senator", "2022 Pennsylvania", "Bob Alder", "Cora Birch"),
        poll("us-senator", "2022 Ohio", "Zed Yew", "Bo Bay"),
        poll("generic-ballot", "2022", "Rep", "Dem"),
    ]
    polls = read(json.dumps(feed), election=senate)
    assert rows(polls, "race dem") == [["OH", 0.46], ["PA", 0.47], ["US", 0.46]]
    assert "Bo Bay v Zed Yew (1)" in polls.notes[0]


LONG = """state,pollster,date,party,answer,pct
US,Acme,2022-10-14,DEM,Generic Democrat,47
US,Acme,2022-10-14,REP,Generic Republican,44
"""


@pytest.mark.slow
@pytest.mark.parametrize("names", [("Democrats", "Republicans"), ("dem", "GOP")])
def test_an_average_of_two_parties(names):
    polls = hustings.average(io.StringIO(LONG), names).polls
    assert (polls.table[["first", "second"]].to_numpy().tolist(), polls.notes) == (
        [[0.47, 0.44]],
        (),
    )


def test_an_error_about_names_lists_those_found():
    with pytest.raises(InputError, match="names found are: Generic Democrat, Generic Republican"):
        hustings.average(io.StringIO(LONG), ["Ash", "Birch"])


@pytest.mark.parametrize(
    ("office", "answers"),
    [
        ("", ["Zed Yew", "Bo Bay"]),
        ("Senate", ["Zed Yew", "Bo Bay (I)"]),
        ("Senate", ["Zed Yew", "Bo Bay", "Al Ash"]),
    ],
)
def test_a_rivals_party_is_not_guessed_otherwise(read, senate, office, answers):
    lines = "".join(f"{office},OH,Acme,10/14/22,{name},30\n" for name in answers)
    with pytest.raises(InputError, match="No usable poll"):
        read(f"office,state,pollster,date,candidate,pct\n{lines}", election=senate)
