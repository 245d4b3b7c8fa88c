import io

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from hustings.errors import InputError
from hustings.polls import PollFile, read_polls

SHOWN = "race pollster start end n population dem rep"
EXPECTED = [
    ["PA", "Acme", "2020-10-12", "2020-10-14", 1004, "lv", 0.475, 0.44],
    ["NH", "Zenith", "2020-10-30", "2020-11-02", None, "rv", 0.52, 0.41],
]
CLEAN = """\
state,pollster,start,end,n,population,dem,rep
PA,Acme,2020-10-12,2020-10-14,1004,lv,47.5,44
NH,Zenith,2020-10-30,2020-11-02,,rv,52,41
"""
FORMS = {
    "clean": CLEAN,
    "typed by hand": """
        My poll tracker
        Updated on Monday, with thanks

        State;Polling firm;Field dates;Sample size;MoE;Trump (R);Biden (D);Lead;Notes
        Pennsylvania;Acme*;Oct 12-14;1,004 LV;±3;44%;47,5%;Biden +3.5;
        ;;;;;;;;
        N.H.;  Zenith ;Oct 30 - Nov 2;RV;--;41 %;52 %;Biden +11;no sample given

        * Online panel
        """,
    "fractions, day first": """
        Location\tFirm\tFrom\tTo\tRespondents\tSample Type\tbiden_pct\ttrump_pct
        pa\tAcme\t12.10.20\t14.10.20\t1.004\tLikely voters\t0,475\t0,44
        nh\tZenith\t30.10.20\t02.11.20\tN/A\tRegistered\t0,52\t0,41
        """,
    "adjusted beside raw": """
        state,pollster,startDate,endDate,sampleSize,pop,adjpoll_biden,adjpoll_trump,rawpoll_biden,rawpoll_trump,actual_biden
        PA,Acme,44116,44118,1004,LV,1,2,47.5,44,50
        NH,Zenith,44134,44137,NA,RV,1,2,52,41,53
        """,
    "values": CLEAN.replace("dem,rep", "democrats_value,republicans_value"),
    "an unknown prefix": CLEAN.replace("dem,rep", "q1_biden,q1_trump"),
    "shares in brackets": CLEAN.replace("dem,rep", "Joe Biden (%),Donald Trump (%)"),
    "camel case": CLEAN.replace("dem,rep", "BidenPct,TrumpPct"),
    "party initials": CLEAN.replace("dem,rep", "D %,R %"),
    "name and party": CLEAN.replace("dem,rep", "Biden (D) %,Trump - R"),
    "long": """
        state,pollster,start_date,end_date,sample_size,population,candidate,pct,adjusted_pct
        PA,Acme,10/12/20,10/14/20,1004,lv,Joseph R. Biden Jr.,47.5,1
        NH,Zenith,10/30/20,11/2/20,,rv,Trump,41,1
        PA,Acme,10/12/20,10/14/20,1004,lv,Undecided,8.5,1
        PA,Acme,10/12/20,10/14/20,1004,lv,Donald Trump,44,1
        NH,Zenith,10/30/20,11/2/20,,rv,BIDEN,52,1
        """,
    "long, by party": """
        race,pollster,dates,sample,party,share
        PA,Acme,10/12 - 10/14,1004 LV,Democrat,.475
        PA,Acme,10/12 - 10/14,1004 LV,GOP,.44
        NH,Zenith,10/30 - 11/2,RV,D,.52
        NH,Zenith,10/30 - 11/2,RV,R,.41
        """,
    "numbered candidates": """
        location,pollster,dates,sample,cand1_name,cand1_pct,cand2_name,cand2_pct,cand1_actual
        PA,Acme,10/12-14/2020,1004 LV,Joe Biden,47.5,Donald Trump,44,50
        NH,Zenith,10/30/2020-11/2/2020,RV,Donald Trump,41,Joe Biden,52,45
        """,
    "names beside shares": """
        State,Poll source,Date administered,Democrat,%,Republican,%,Lead margin,Sample size
        PA,Acme[3],"October 12–14, 2020",Joe Biden,47.5%,Donald Trump,44%,3.5,"1,004 LV"
        PA,Acme[3],"October 12–14, 2020",Bernie Sanders,49%,Donald Trump,44%,5,"1,004 LV"
        NH,Zenith,"October 30–November 2, 2020",Joe Biden,52%,Donald Trump,41%,11,RV
        """,
    "names in their own columns": """
        state,pollster,dates,sample,dem_candidate,rep_candidate,dem_pct,rep_pct
        PA,Acme,Oct 12-14,1004 LV,Biden,Trump,47.5,44
        PA,Other,Oct 12-14,1004 LV,Warren,Trump,40,44
        NH,Zenith,Oct 30-Nov 2,RV,Biden,Trump,52,41
        """,
    "a header of two rows": """
        State,Pollster,Fieldwork,,Sample,Democratic,Republican
        ,,Start,End,,Biden,Trump
        PA,Acme,2020-10-12,2020-10-14,1004 LV,47.5,44
        NH,Zenith,2020-10-30,2020-11-02,RV,52,41
        """,
    "one table below another": """
        Pennsylvania
        Poll,Date,Sample,Biden,Trump
        Acme,10/12 - 10/14,1004 LV,47.5,44

        New Hampshire
        Poll,Date,Sample,Trump,Biden
        Zenith,10/30 - 11/2,RV,41,52
        """,
    "races as dividers": """
        Poll,Date,Sample,Biden,Trump
        Pennsylvania,,,,
        Acme,10/12 - 10/14,1004 LV,47.5,44
        New Hampshire,,,,
        Zenith,10/30 - 11/2,RV,52,41
        """,
    "markdown": """
        | State | Pollster | Dates | Sample | Biden | Trump |
        |-------|----------|-------|--------|------:|------:|
        | PA | Acme | Oct 12-14 | 1,004 LV | 47.5 | 44 |
        | NH | Zenith | Oct 30-Nov 2 | RV | 52 | 41 |
        """,
    "cells with markup": """
        State,Dates,Pollster,Sample,Influence,Democrats,Republicans,Net
        PA,"10/12 - 10/14, 2020@@7",<a href='x'>Acme</a>^Globe^,"1,004 LV@@1004",1,47.5,44,3.5
        NH,"10/30 - 11/2, 2020@@9",<b>Zenith</b>,RV@@0,0.9,52,41,11
        """,
    "JSON": """
        {"polls": [
          {"race": "PA", "pollster": "Acme", "start": "2020-10-12", "end": "2020-10-14", "n": 1004,
           "population": "lv", "shares": {"dem": 0.475, "rep": 0.44}},
          {"race": "NH", "pollster": "Zenith", "start": "2020-10-30", "end": "2020-11-02",
           "n": null, "population": "rv", "shares": {"dem": 0.52, "rep": 0.41}}]}
        """,
}


@pytest.mark.sweep
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_polls(read, rows, form):
    assert rows(read(FORMS[form]), SHOWN) == EXPECTED


@pytest.mark.parametrize("convert", [lambda frame: frame, pl.from_pandas, pa.Table.from_pandas])
def test_frames(president, rows, convert):
    frame = pd.read_csv(io.StringIO(CLEAN), parse_dates=["start", "end"])
    assert rows(read_polls(convert(frame), election=president), SHOWN) == EXPECTED


def test_a_workbook_with_a_sheet_for_each_race(president, rows, tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Read me"
    book.active.append(["Kept by the politics desk"])
    book.active.append(["Ask before editing"])
    for race, firm, start, end, n, population, dem, rep in EXPECTED:
        sheet = book.create_sheet({"PA": "Pennsylvania", "NH": "NH"}[race])
        sheet.append(["Pollster", "Start", "End", "N", "Type", "Biden", "Trump"])
        sheet.append([firm, pd.Timestamp(start), pd.Timestamp(end), n, population, dem, rep])
    book.save(tmp_path / "desk.xlsx")
    polls = read_polls(tmp_path / "desk.xlsx", election=president)
    assert rows(polls, SHOWN) == EXPECTED
    assert polls.ledger[["source", "row", "status"]].to_numpy().tolist() == [
        ["desk.xlsx, sheet Read me", 2, "left out"],
        ["desk.xlsx, sheet Pennsylvania", 2, "used"],
        ["desk.xlsx, sheet NH", 2, "used"],
    ]


ARTICLE = """<!DOCTYPE html><html><body>
<h1>2020 United States presidential election in Pennsylvania</h1>
<table class="infobox"><tr><th>Nominee</th><td>Joe Biden</td><td>Donald Trump</td></tr>
<tr><th>Percentage</th><td>50%</td><td>49%</td></tr></table>
<h2>General election</h2><h3>Polling<span class="mw-editsection">[edit]</span></h3>
<table><tr><th>Source of poll<br>aggregation</th><th>Dates<br>administered</th>
<th>Joe<br>Biden<br><small>Democratic</small></th><th>Donald<br>Trump<br>Republican</th></tr>
<tr><td>Tally Town</td><td>October 1–30, 2020</td><td>50.1%</td><td>45.2%</td></tr></table>
<table><tbody>
<tr><th rowspan=2>Poll source</th><th rowspan=2>Date(s)<br>administered</th>
<th rowspan=2>Sample<br>size<sup class="reference">[b]</sup></th>
<th rowspan=2>Margin<br>of error</th>
<th>Donald<br>Trump<br><small>Republican</small></th>
<th>Joe<br>Biden<br><small>Democratic</small></th>
<th>Jo<br>Jorgensen<br><small>Libertarian</small></th><th rowspan=2>Other /<br>Undecided</th></tr>
<tr><th style="background:red"></th><th></th><th></th></tr>
<tr><td rowspan=2><a>Acme</a> (R)<sup>[A]</sup></td>
<td rowspan=2><span style="display:none">2020-11-02</span>October 30 – November 2, 2020</td>
<td>1,200 (RV)</td><td>± 3%</td><td>43%</td><td><b>49%</b></td><td>2%</td><td>6%</td></tr>
<tr><td>1,004 (LV)</td><td>± 3%</td><td>45%<sup>[c]</sup></td>
<td>48%</td><td>&lt;1%</td><td>6%</td></tr>
<tr><td></td><td>October 22, 2020</td><td colspan=6>The 2nd debate is held</td></tr>
<tr><td colspan=8>October 2, 2020: 3 rallies are called off</td></tr>
<tr><td>Zenith</td><td>September 3–5, 2020</td><td>– (V)</td><td>–</td><td colspan=2>46%</td>
<td>–</td><td>8%</td></tr>
</tbody></table>
<h4>Hypothetical polling</h4>
<table><tr><th>Poll source</th><th>Date(s) administered</th><th>Donald Trump Jr. Republican</th>
<th>Joe Biden Democratic</th></tr>
<tr><td>Acme</td><td>May 13, 2019</td><td>30%</td><td>55%</td></tr></table>
</body></html>"""


def test_an_encyclopedia_article(read, rows):
    polls = read(ARTICLE)
    assert rows(polls, "race pollster end n population sponsor dem rep other") == [
        ["PA", "Zenith", "2020-09-05", None, "v", None, 0.46, 0.46, None],
        ["PA", "Acme", "2020-11-02", 1004, "lv", "rep", 0.48, 0.45, 0.005],
    ]
    assert dict(zip(polls.account["reason"], polls.account["rows"], strict=True)) == {
        "": 2,
        "another version or copy of a survey that is used": 1,
        "no shares (a blank, a note or an event)": 2,
        "not a table of polls": 1,
        "an average or a result, not a poll": 1,
        "not the nominees' matchup": 1,
    }


def test_a_page_of_many_states_is_not_read_as_the_one_named(read, rows):
    table = "<h2>{}</h2><table><tr><th>Poll<th>Date<th>Biden<th>Trump"
    table += "<tr><td>A<td>10/14<td>{}<td>44</table>"
    page = table.format("Ohio", 45) + table.format("Texas", 41)
    assert rows(read(page, race="OH"), "race dem") == [["OH", 0.45], ["TX", 0.41]]


@pytest.mark.slow
def test_a_file_without_a_race_column(read, rows, president):
    text = "Poll,Date,Biden,Trump\nAcme,10/14,47,44"
    with pytest.raises(InputError, match=r"no column for the race.*--race US.*Poll, Date, Biden"):
        read(text)
    assert rows(read(text, race="ohio"), "race") == [["OH"]]
    with pytest.raises(InputError, match="Did you mean 'Ohio'"):
        read(text, race="Ohi0")
    files = [PollFile(io.StringIO(text), race=race) for race in ("US", "TX")]
    assert rows(read_polls(files, election=president), "race") == [["TX"], ["US"]]


def test_unrecognised_columns_are_listed_with_the_option_that_maps_them(read, rows):
    text = CLEAN.replace("pollster", "Who ran it").replace("dem,rep", "Blue,Red")
    with pytest.raises(InputError) as refusal:
        read(text)
    assert "state, Who ran it, start, end, n, population, Blue, Red" in str(refusal.value)
    assert '--column pollster="HEADER" --column dem="HEADER" --column rep=' in str(refusal.value)
    columns = {"pollster": "who ran it", "dem": "Blue", "rep": "Red"}
    assert rows(read(text, columns=columns), SHOWN) == EXPECTED


def test_a_mistyped_mapping_is_refused(read):
    with pytest.raises(InputError, match=r"no column 'populaton'.*Did you mean 'population'"):
        read(CLEAN, columns={"mode": "populaton"})
    with pytest.raises(InputError, match=r"not a column's role. Did you mean 'pollster'"):
        read(CLEAN, columns={"polster": "x"})


def test_adjusted_figures_alone_are_not_taken_for_published_ones(read):
    with pytest.raises(InputError, match="the shares of Biden and Trump"):
        read(CLEAN.replace("dem,rep", "adjpoll_biden,adjpoll_trump"))


@pytest.mark.slow
def test_ignored_columns(read, rows):
    text = "state,poll,date,sample,mode,dem,rep\nPA,Acme (D),10/14,600 LV,IVR,47,44"
    assert rows(read(text), "n population mode sponsor") == [[600, "lv", "automated", "dem"]]
    polls = read(text, ignore=("mode", "population", "sponsor"))
    assert rows(polls, "n population mode sponsor") == [[600, None, None, None]]
    assert rows(read(text, ignore=["n"]), "n population") == [[None, "lv"]]


def test_only_named_third_candidates_are_other(read, rows):
    text = """
        state,poll,date,Biden,Trump,Jorgensen,Smith (I),Other,Undecided,MoE
        PA,Acme,10/14,47,44,2,1,3,3,4
        PA,Acme,10/24,47,44,,--,3,6,4
        """
    assert rows(read(text), "other") == [[0.03], [None]]


@pytest.mark.slow
def test_a_mayoral_race_with_its_own_parties(read, rows, make_election):
    parties = {
        "civic": {"name": "Civic League", "candidate": "Ana Green"},
        "labour": {"name": "Labour", "candidate": "Tom Page"},
    }
    mayor = make_election("other", {"city": {}}, parties=parties)
    for header in ("Green,Page", "Ana Green,Tom Page", "Civic League %,Labour %", "civic,labour"):
        polls = read(f"Pollster,Date,{header}\nAcme (Labour),Oct 14,47,44", election=mayor)
        assert rows(polls, "race sponsor civic labour") == [["city", "labour", 0.47, 0.44]]


@pytest.mark.sweep
@pytest.mark.parametrize(
    "header",
    [
        ["Ash,Birch", "Harbour,Meadow"],
        ["Harbour,Meadow", "Ash,Birch"],
        ["Ash,Birch", "M5S,Independent", ","],
        [",", "Ash,Birch", "Civic League,Meadow", ","],
    ],
)
@pytest.mark.parametrize("spanned", [True, False])
def test_names_and_parties_in_rows_of_their_own(read, rows, mayor, header, spanned):
    lead = "Polling firm,Fieldwork date"
    lines = [f"{lead if spanned or not at else ','},{names}" for at, names in enumerate(header)]
    polls = read("\n".join([*lines, "Acme,10–12 Apr 2022,44%,35%"]), election=mayor)
    assert rows(polls, "pollster civic labour") == [["Acme", 0.44, 0.35]]
