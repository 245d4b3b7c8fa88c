import io
import shutil

import pandas as pd
import pytest

from hustings import datasets
from hustings.elections import builtin_names, load_election
from hustings.errors import InputError
from hustings.polls import read_polls
from hustings.us.public_sets import DSLABS, POLL_SETS, UNTRUSTED


@pytest.mark.slow
def test_2016_needs_no_data_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HUSTINGS_DATA", str(tmp_path))
    polls = datasets.public_polls("us-president-2016")
    assert (polls.rows_read, polls.table["race"].nunique()) == (4208, 57)


def test_the_dated_2016_set_has_the_same_polls(data_folder):
    plain = datasets.public_polls("us-president-2016")
    dated = datasets.public_polls("us-president-2016", dataset="us-president-2016-dated")
    assert len(plain) == len(dated) == dated.table["published"].count()
    assert plain.table["dem"].sum() == pytest.approx(dated.table["dem"].sum(), abs=0.05)
    assert len(dated.as_of("2016-10-01")) < len(plain.as_of("2016-10-01"))


@pytest.mark.slow
def test_sets_name_catalogued_files_and_built_ins_name_sets_that_cover_them():
    assert {file for polls in POLL_SETS.values() for file in polls.files} <= {
        DSLABS,
        *datasets.catalogue(),
    }
    for election in map(load_election, builtin_names()):
        if election.name == "us-president-2028":
            assert election.dataset is None
        elif election.name.startswith("us-"):
            assert POLL_SETS[election.dataset].covers(election.office, election.date.year)


def test_2004_counts_no_survey_twice_and_trusts_only_real_sample_sizes(data_folder):
    polls = datasets.public_polls("us-president-2004")
    early = polls.table[polls.table["source"].str.startswith("state_races")]
    late = polls.table.drop(early.index)
    assert early["end"].max() < late["end"].min() == pd.Timestamp("2004-10-12")
    assert (len(early), early["n"].count(), late["n"].count()) == (665, 0, len(late))
    used = polls.ledger[polls.ledger["id"] == early["id"].iloc[-1]].iloc[0]
    lines = datasets.path("polls/state_races_2004-2012.tsv").read_text().splitlines()
    assert f'"{early["race"].iloc[-1]}"\t2004' in lines[used["row"] - 1]


def test_2008_leaves_out_the_polls_of_earlier_years(data_folder):
    polls = datasets.public_polls("us-president-2008")
    left_out = polls.ledger[polls.ledger["status"] == "left out"]
    assert list(left_out["row"]) == list(range(1270, 1325))
    # The file's 43-43 national poll of 29 October is from 2007.
    october = polls.table.query("race == 'US' and end >= '2008-10-01'")
    assert (october["dem"] > october["rep"]).all()


@pytest.mark.parametrize("year", [2008, 2012])
def test_a_renamed_copy_is_distrusted_like_the_original(data_folder, tmp_path, year):
    name, copy = f"us-president-{year}", tmp_path / "mine.csv"
    shutil.copyfile(datasets.path(f"polls/president_{year}.csv"), copy)
    table = read_polls(datasets.poll_file(copy), election=name).table
    assert table[["mode", "population"]].isna().all(axis=None)
    assert set(table["source"]) == {"mine.csv"}
    public = datasets.public_polls(name).table
    pd.testing.assert_frame_equal(table.drop(columns="source"), public.drop(columns="source"))
    copy.write_bytes(copy.read_bytes() + b"\n")
    assert datasets.poll_file(copy).ignore == ()


def test_every_faulty_file_is_recognised(data_folder):
    assert {name: datasets.poll_file(datasets.path(name)).ignore for name in UNTRUSTED} == UNTRUSTED


def test_other_sources_pass_untouched(tmp_path):
    for source in ("-", tmp_path, tmp_path / "absent.csv", "x" * 5000, io.StringIO("a,b")):
        file = datasets.poll_file(source)
        assert (file.source, file.ignore) == (source, ())


def test_2020_sees_no_poll_before_it_was_published(data_folder):
    both = datasets.public_polls("us-president-2020")
    dated = read_polls(datasets.path("polls/president_2020_long.csv"), election="us-president-2020")
    assert set(both.as_of("2020-09-04").table["id"]) == set(dated.as_of("2020-09-04").table["id"])
    assert both.table["end"].max() == pd.Timestamp("2020-11-02")
    assert len(both.as_of("2020-11-03")) == len(both) > len(dated) + 1000


def test_2024_has_each_survey_once_under_its_firms_name(data_folder):
    table = datasets.public_polls("us-president-2024").table
    assert table["end"].max() == pd.Timestamp("2024-11-03")
    assert table["published"].notna().all()
    assert not table["pollster"].str.isdigit().any()
    assert table.groupby(["race", "pollster", "end"])["source"].nunique().max() == 1


@pytest.mark.parametrize("office", ["senate", "house", "governor"])
def test_2026_runs_to_august_with_each_survey_once(data_folder, office):
    table = datasets.public_polls(f"us-{office}-2026").table
    assert set(table.groupby(table["race"] == "US")["end"].max().dt.month) == {8}
    assert table.groupby(["race", "end", "dem", "rep", "n"])["source"].nunique().max() == 1
    assert table[table["source"] == "races_2026_aug.csv"]["sponsor"].notna().mean() > 0.2


@pytest.mark.slow
def test_2026_keeps_a_matchup_that_the_fuller_file_lacks(data_folder):
    table = datasets.public_polls("us-governor-2026").table
    minnesota = table.loc[table["race"] == "MN", ["dem", "rep"]]
    assert minnesota.to_numpy().tolist() == [
        [0.49, 0.34],
        [0.511, 0.377],
        [0.48, 0.4],
        [0.52, 0.36],
    ]


@pytest.mark.parametrize("name", ["us-senate-2024", "us-governor-2018", "us-governor-2026"])
def test_other_offices_come_with_the_generic_ballot(data_folder, name):
    _, office, year = name.split("-")
    races = datasets.public_polls(datasets.derive_election(office, int(year))).table["race"]
    assert min((races == "US").sum(), (races != "US").sum()) > 100


@pytest.mark.parametrize(
    ("office", "year"), [("president", 2000), ("senate", 1998), ("governor", 2010), ("house", 2006)]
)
def test_the_late_polls_of_a_derived_election_are_near_its_results(data_folder, office, year):
    election = datasets.derive_election(office, year)
    table = datasets.public_polls(election).table
    actual = table["race"].map(datasets.results(election)["share"])
    assert len(table) > 50
    polled = table["dem"] / (table["dem"] + table["rep"])
    # The right way round: the sides swapped would fit far worse.
    assert (polled - actual).abs().mean() < (1 - polled - actual).abs().mean() * 0.6


@pytest.mark.parametrize(
    ("year", "dataset", "message"),
    [
        (2028, None, "names no public polls. Give a poll file with --polls."),
        (2024, "late-polls", "No poll set 'late-polls' covers us-president-2024"),
        (2016, "late_polls", "Did you mean 'late-polls'"),
    ],
)
def test_a_set_that_is_absent_or_of_another_election(year, dataset, message):
    with pytest.raises(InputError, match=message):
        datasets.public_polls(f"us-president-{year}", dataset=dataset)
