"""The number of polls in each public file that `test_public_files` does not count."""

import pandas as pd
import pytest

from hustings.elections import load_election
from hustings.elections.countries import place_names
from hustings.errors import InputError
from hustings.polls import read_polls

CODES = {name: code for code, name in place_names().items()}


@pytest.fixture(scope="module")
def both(data_folder):
    """A file as the reader takes it, and as pandas does, indexed by spreadsheet row."""

    def both(name, election, **options):
        path = data_folder / name
        raw = pd.read_parquet(path) if name.endswith("parquet") else pd.read_csv(path)
        return read_polls(path, election=election, **options), raw.set_axis(range(2, len(raw) + 2))

    return both


@pytest.fixture(scope="module")
def answers(both, make_election):
    """The same for a file of two answers and no election."""

    def answers(name, first, second, **options):
        parties = {key: {"name": key, "candidate": key} for key in (first, second)}
        election = make_election("other", {"all": {}}, date="2026-11-03", parties=parties)
        return both(f"us/polls/{name}", election, any_contest=True, **options)

    return answers


def kept(polls, raw):
    """The rows that were used or merged, with their survey's id."""
    ledger = polls.ledger.set_index("row")
    return raw.assign(survey=ledger["id"]).dropna(subset="survey")


def test_the_presidency_in_2024(both):
    polls, raw = both("us/polls/president_2024_final.csv", "us-president-2024")
    assert len(polls) == raw.groupby(["poll_id", "state"], dropna=False).ngroups
    assert not polls.table["pollster"].str.isdigit().any()
    assert polls.table["pollster"].nunique() > 0.9 * raw["pollster_rating_name"].nunique()
    polls, raw = both("us/polls/president_2024_long.parquet", "us-president-2024")
    nominees = raw[raw["candidate_name"].isin(["Kamala Harris", "Donald Trump"])]
    matchups = nominees[nominees.duplicated("question_id")]
    assert len(polls) == matchups.groupby(["poll_id", "state"], dropna=False).ngroups


@pytest.mark.parametrize(
    ("name", "election"),
    [
        ("polls/senate_2018-2022.csv", "us-senate-2022"),
        ("polls/governor_2018-2024.csv", "us-governor-2022"),
        ("polls/house_2018-2024.csv", "us-house-2024"),
        ("us/polls/senate_2024.csv", "us-senate-2024"),
    ],
)
def test_long_files_by_the_nominees_surnames(both, name, election):
    polls, raw = both(name, election)
    election = load_election(election)
    raw = raw[
        (raw["cycle"] == election.date.year) & raw["stage"].isin(["general", "jungle primary"])
    ]
    raw = raw[pd.to_datetime(raw["election_date"], format="%m/%d/%y") == str(election.date)]
    states, surveys = raw["state"].replace(CODES), set()
    for code, race in election.races.items():
        here = raw[states == code[:2]]
        if election.office == "house":
            here = here[here["seat_number"] == int(code[3:])]
        asked = [
            set(here["question_id"][here["candidate_name"].str.contains(rf"\b{each.label}\b")])
            for party, each in race.candidates.items()
            if party in election.main_parties
        ]
        questions = set.intersection(*asked) if len(asked) == 2 else set()
        surveys |= {(code, poll) for poll in here["poll_id"][here["question_id"].isin(questions)]}
    # In these two, a party's candidates are summed, so a poll need not name the nominee.
    pooled = ("AK", "LA")
    ours = polls.table["race"][~polls.table["race"].str.startswith(pooled)]
    # Three early polls of Utah in 2022 also list a Democrat, who was never nominated.
    ours = [*ours, *["UT"] * 3 * (election.name == "us-senate-2022")]
    assert sorted(ours) == sorted(code for code, _ in surveys if not code.startswith(pooled))


@pytest.mark.parametrize(
    ("name", "office"),
    [
        ("polls/senate_2026_nyt.csv", "senate"),
        ("polls/house_2026_nyt.csv", "house"),
        ("us/polls/governor_2026_nyt.csv", "governor"),
    ],
)
def test_the_times_files_by_party(both, make_election, name, office):
    races = {code: {} for code in load_election(f"us-{office}-2026").races}
    polls, raw = both(name, make_election(office, races, date="2026-11-03"))
    dates = raw[["created_at", "start_date"]].apply(pd.to_datetime, format="mixed")
    general = raw[(raw["stage"] == "general") & (dates["created_at"] >= dates["start_date"])]
    parties = general["party"].replace("DFL", "DEM").groupby(general["question_id"])
    asked = parties.transform(lambda each: {"DEM", "REP"} <= set(each))
    dropped = polls.ledger["row"][polls.ledger["reason"].str.contains("no longer ask", na=False)]
    rows = general[asked.astype(bool)].drop(dropped, errors="ignore")
    ids = rows.groupby(["poll_id", "state", "seat_number"], dropna=False).ngroups
    # One Senate poll of North Carolina is entered under two ids.
    assert len(polls) == ids - (office == "senate")


@pytest.mark.parametrize(
    ("office", "ending"), [("senate", "SEN"), ("governor", "GOV"), ("house", "[0-9]")]
)
def test_three_offices_in_one_file(both, office, ending):
    polls, raw = both("us/polls/races_2026_aug.csv", f"us-{office}-2026")
    ours = raw["race_code"].str.contains(f"{ending}$")
    elsewhere = polls.ledger["reason"].isin(["another office", "no such race in this election"])
    assert elsewhere.tolist() == (~ours).tolist()
    # A few samples are entered under two ids.
    ids = kept(polls, raw).sort_values("n").drop_duplicates(["race_code", "poll_id"])
    assert len(polls) == len(ids.drop_duplicates(["race_code", "pollster", "end_date", "n"]))


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [("generic_ballot", "dem", "rep"), ("approval", "approve", "disapprove")],
)
def test_the_national_files_of_2026(answers, name, first, second):
    polls, raw = answers(f"{name}_2026_votehub.csv", first, second)
    # A row a population: a survey has as many samples as it has rows of one population.
    survey = ["pollster", "date_start", "date_end"]
    samples = raw.groupby(survey)["population"].value_counts(dropna=False)
    assert len(polls) == samples.groupby(survey).max().sum()
    polls, raw = answers(f"{name}_2026_aug.csv", first, second)
    assert len(kept(polls, raw)) == len(raw)
    # A few polls are entered twice, under two spellings of the firm or a day or two apart.
    assert 0 <= len(raw.drop_duplicates(["pollster", "end_date", "n"])) - len(polls) <= 5


def test_approval_since_1937(answers):
    polls, raw = answers("approval_1937-2025.csv", "approval", "disapproval", skip_bad=True)
    sound = raw[raw["polling_institute"].notna() & (raw["approval"] + raw["disapproval"] <= 101)]
    assert kept(polls, raw).index.equals(sound.index)
    surveys = sound.drop_duplicates(["polling_institute", "poll_start", "poll_end", "sample_size"])
    # A few more are copies under another name or a day apart.
    assert 0 <= len(surveys) - len(polls) <= 25


def test_the_generic_ballot_since_1942(answers):
    polls, raw = answers("generic_ballot_1942-2020.csv", "dem", "rep", skip_bad=True)
    rows = kept(polls, raw)
    assert len(rows) == raw["pollster"].count() - 1  # One ends a month before it starts.
    starts = rows[["year", "bmonth", "bday"]].set_axis(["year", "month", "day"], axis=1)
    used = polls.ledger.set_index("row").query("status == 'used'")
    theirs = pd.to_datetime(starts)[used.index]
    assert polls.table.set_index("id")["start"][used["id"]].tolist() == theirs.tolist()
    # One firm's rows of the same days are separate samples if they give different sizes.
    days = ["pollster", "year", "bmonth", "bday", "emonth", "eday"]
    assert len(polls) == rows.groupby(days)["sample_size"].nunique().clip(lower=1).sum()


@pytest.mark.parametrize(
    "name", ["generic_ballot_average_1995-2016.csv", "president_state_averages_1972-2016.csv"]
)
def test_files_of_averages_are_refused(both, name):
    with pytest.raises(InputError, match="no column that is recognised as the pollster"):
        both(f"us/polls/{name}", "us-president-2016")
