"""One survey counts once, and `Polls` on any day is what a file cut at that day gives."""

import datetime as dt
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from hustings.errors import InputError
from hustings.polls import Polls, pollster_key, read_polls
from hustings.polls.export import as_files

HEAD = "state,pollster,dates,sample,Biden,Trump,Jorgensen,poll_id,published\n"


def sheet(*lines):
    return HEAD + "".join(f"PA,{line}{',' * (7 - line.count(','))}\n" for line in lines)


def test_likely_voters_over_registered_over_adults(read, rows):
    lines = ["A,10/14,1200 A,45,40", "A,10/14,1000 RV,46,42", "A,10/14,800 LV,47,44"]
    assert rows(read(sheet(*lines)), "population") == [["lv"]]
    assert rows(read(sheet(*lines[:2])), "population") == [["rv"]]
    assert read(sheet(*lines)).ledger["status"].tolist() == ["merged", "merged", "used"]


def test_head_to_head_over_a_longer_ballot(read, rows):
    assert rows(read(sheet("A,10/14,800 LV,45,43,4", "A,10/14,800 LV,47,44")), "dem") == [[0.47]]


@pytest.mark.sweep
@pytest.mark.parametrize(
    "lines",
    [
        ("Acme,10/14,600 LV,47,44", "Zenith,10/14,600 LV,47,44"),
        ("Pollster A,10/14,600 LV,47,44", "Pollster B,10/14,600 LV,47,44"),
        ("Acme,10/14,600 LV,47,44", "Acme,10/15,600 LV,47,44"),
        ("Acme,10/14,600 LV,47,44", "Acme,10/14,950 LV,44,45"),
        ("Acme,10/14,600 LV,47,44,,1", "Acme,10/14,600 LV,47,44,,2"),
        ("Acme,10/14,600 LV,47,44", "Acme,10/14,900 RV,47,42", "Acme,10/14,700 LV,45,44"),
        ("Acme Research,10/14,600 LV,47,44", "Acme Polling,10/14,600 LV,43,48"),
    ],
)
def test_polls_that_merely_look_alike_both_count(read, lines):
    polls = read(sheet(*lines))
    assert len(polls) == polls.table["id"].nunique() == 2


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Acme,10/12-10/14,600 LV,47,44", "ACME Inc.,10/12-10/14,600 LV,47,44"),
        ("PPP (D),10/14,600 LV,47,44", "Globe/Public Policy Polling,10/14,600 LV,46,43"),
        ("Acme,10/14,612 LV,47,44", "Globe/Acme Research,10/14,612 LV,47.3,43.8"),
        ("Acme,10/12-10/14,600 LV,47,44", "Acme,10/14,,47,44"),
        ("Acme,10/12-10/14,600 LV,47,44", "Acme,10/13,600,47,44"),
        ("Acme,10/14,600 LV,47,44,,7", "Acme,10/14,750 LV,49,45,,7"),
    ],
)
def test_one_survey_in_two_files_counts_once(read, one, other):
    assert len(read(sheet(one), sheet(other))) == 1


@pytest.mark.slow
def test_a_revised_poll_keeps_its_id(read, rows):
    for line in ("Acme,10/14,600 LV,47,44", "ACME,10/14,640 LV,48,43"):
        assert rows(read(sheet(line)), "id") == [["PA/acme/2020-10-14_2020-10-14"]]


@pytest.mark.slow
def test_likely_variants_are_suggested_and_aliases_join_them(read, tmp_path):
    text = sheet("Zenith Research,10/14,,47,44", "Zenith Polling,10/24,,47,44")
    polls = read(text)
    assert polls.table["pollster"].nunique() == 2
    assert "'Zenith Polling' and 'Zenith Research'" in polls.notes[-1]
    (tmp_path / "names.toml").write_text('Zenith = ["Zenith Research", "zenith polling"]')
    assert set(read(text, aliases=tmp_path / "names.toml").table["pollster"]) == {"Zenith"}
    with pytest.raises(InputError, match="needs a list"):
        read(text, aliases={"Zenith": "Zenith Research"})


def test_pollster_keys():
    assert pollster_key("Siena/NYT") == pollster_key("The New York Times/Siena College")
    assert pollster_key("Siena/NYT") != pollster_key("Siena")


def test_too_many_pollsters(read, monkeypatch):
    monkeypatch.setattr("hustings.polls.pollsters.MAX_POLLSTERS", 1)
    with pytest.raises(InputError, match="2 pollsters, over the limit of 1"):
        read(sheet("A,10/14,,47,44", "B,10/14,,47,44"))


def test_the_choice_of_version_is_redone_for_each_day(read, rows):
    polls = read(sheet("A,10/14,900 RV,46,42,,,10/15", "A,10/14,800 LV,47,44,,,10/18"))
    assert [rows(polls.as_of(f"2020-10-{day}"), "population") for day in (14, 15, 18)] == [
        [],
        [["rv"]],
        [["lv"]],
    ]
    early = polls.as_of(dt.date(2020, 10, 15))
    assert early.ledger["reason"].tolist()[1] == "not yet published"
    assert len(early.as_of("2020-11-01").ledger.query("status == 'used'")) == 1
    assert rows(early.as_of("2020-11-01"), "population") == [["rv"]]


@pytest.mark.slow
def test_odd_publication_dates(read, rows):
    text = sheet("A,10/10-10/14/20,,46,42,,,10/11/20", "B,10/15/20,,47,44,,,3/18/22")
    polls = read(text)
    assert rows(polls, "published") == [["2020-10-14"], ["2022-03-18"]]
    assert len(polls.as_of("2020-11-03")) == 1
    assert "after election day" in polls.notes[-1]
    assert len(read(text, ignore=["published"]).as_of("2020-11-03")) == 2


def test_without(read, rows):
    polls = read(sheet("PPP,10/14,80 LV,46,42", "PPP,10/14,90 RV,46,42", "Zenith,10/15,,47,44"))
    assert rows(polls.without(pollsters=["ppp"]), "pollster") == [["Zenith"]]
    fewer = polls.without(ids=polls.table["id"][:1])
    assert fewer.ledger["reason"].tolist()[:2] == ["set aside on request"] * 2
    with pytest.raises(InputError, match="Did you mean 'Zenith'"):
        polls.without(pollsters=["Zenit"])
    with pytest.raises(InputError, match="No poll has the id 'x'"):
        polls.without(ids=["x"])


def test_no_polls(read, president):
    none = Polls.from_dict(Polls.none(president).as_of("2020-01-01").to_dict())
    assert (len(none), none.rows_read, none.notes, len(none.account)) == (0, 0, (), 0)
    assert_frame_equal(none.table, read(sheet("A,10/14,,47,44")).table[:0])


def test_saved_polls_of_another_format_or_damaged_are_refused(president):
    saved = Polls.none(president).to_dict()
    with pytest.raises(InputError, match="format 3"):
        Polls.from_dict(saved | {"format": 3})
    with pytest.raises(InputError, match="damaged"):
        Polls.from_dict(saved | {"rows": {}})


@st.composite
def poll_row(draw):
    """Few values for each field, so that rows collide in every way."""

    def pick(*options):
        return draw(st.sampled_from(options))

    end = dt.date(2020, 10, 14) + dt.timedelta(pick(0, 1))
    lag = pick(None, 0, 1, 3)
    return {
        "state": pick("PA", "PA", "National", "Guam"),
        "pollster": pick("Acme", "ACME", "Acme Research", "=Zenith (R)"),
        "start": pick(None, end - dt.timedelta(2)),
        "end": end,
        "published": None if lag is None else end + dt.timedelta(lag),
        "sample": pick("600 LV", "612 LV", "900 RV", "", "-1"),
        "mode": pick("IVR", ""),
        "poll_id": pick("", "", "1", "2"),
        "dem": pick(47, 47.3, 50),
        "rep": 44,
        "lib": pick(None, 2),
    }


COLUMNS = "state pollster start end published sample mode poll_id dem rep lib"
FILES = st.lists(st.lists(poll_row(), min_size=1, max_size=9), min_size=1, max_size=2)


@pytest.fixture(scope="module")
def read_rows(president):
    def read_rows(files):
        frames = [pd.DataFrame(file, columns=COLUMNS.split()) for file in files]
        return read_polls(frames, election=president, skip_bad=True, allow_empty=True)

    return read_rows


@pytest.mark.slow
@settings(max_examples=30)
@given(FILES, st.randoms(use_true_random=False))
def test_every_row_is_accounted_for_whatever_the_order(read_rows, files, random):
    polls = read_rows(files)
    ledger = polls.ledger
    assert ledger["row"].tolist() == [row + 2 for file in files for row in range(len(file))]
    assert polls.account["rows"].sum() == polls.rows_read == len(ledger)
    assert sorted(ledger["id"][ledger["status"] == "used"]) == sorted(polls.table["id"])
    assert (ledger["reason"].isna() == (ledger["status"] == "used")).all()
    shuffled = [random.sample(file * 2, 2 * len(file)) for file in files]
    assert_frame_equal(read_rows(shuffled).table, polls.table, check_exact=True)


@pytest.mark.slow
@settings(max_examples=30)
@given(FILES, st.integers(14, 18))
def test_as_of_equals_the_files_cut_at_that_day(read_rows, files, day):
    day = dt.date(2020, 10, day)
    if any(row["published"] for file in files for row in file):
        # An undated copy would wait for a dated one.
        files = [[row | {"published": row["published"] or row["end"]} for row in f] for f in files]
    cut = [[row for row in file if (row["published"] or row["end"]) <= day] for file in files]
    assert_frame_equal(read_rows(files).as_of(day).table, read_rows(cut).table, check_exact=True)


@pytest.mark.slow
@settings(max_examples=30)
@given(FILES)
def test_what_is_written_or_saved_reads_back_the_same(read_rows, read, files):
    polls = read_rows(files)
    again = read(as_files(polls)["polls.csv"], allow_empty=True)
    assert_frame_equal(again.table.iloc[:, :-1], polls.table.iloc[:, :-1], check_exact=True)
    loaded = Polls.from_dict(json.loads(json.dumps(polls.to_dict(), allow_nan=False)))
    assert_frame_equal(loaded.as_of("2020-10-15").table, polls.as_of("2020-10-15").table)
    assert_frame_equal(loaded.ledger, polls.ledger)
    assert loaded.notes == polls.notes
