"""The record against a baseline that was computed apart from this package."""

import pandas as pd
import pytest

from hustings.elections.fields import OTHER
from hustings.world import past_elections

KEYS = {
    "Germany": {"cdu": "CDU/CSU", "gru": "GRÜNE", "lin": "LINKE"},
    "Netherlands": {"glpvda": "GL+PvdA"},
    "Latvia": {"nan": "NA"},
    "Great Britain": {"Ref": "UKIP"},
}


@pytest.fixture(scope="module")
def record(data_folder):
    return past_elections()


@pytest.fixture(scope="module")
def errors(record, reference_folder):
    """Ours and the baseline's mean absolute error in each national election, in points."""
    rows = pd.read_csv(reference_folder / "world_baseline_parties.csv", keep_default_na=False)
    ours = {(past.series, str(past.election.date)): past for past in record}
    errors = {}
    for (series, day), theirs in rows.query("country != 'German states'").groupby(
        ["country", "election"]
    ):
        past = ours[series, day]
        own = {key.casefold(): key for key in past.election.parties}
        keys = [own.get(name.casefold()) or KEYS[series][name] for name in theirs["party"]]
        miss = 100 * (past.plain_average() - past.result)[keys]
        errors[series, day] = {
            "ours": miss.abs().mean(skipna=False),
            "theirs": (theirs["poll"] - theirs["result"]).abs().mean(),
        }
    return pd.DataFrame.from_dict(errors, orient="index")


# Where the baseline and the record differ by more than rounding, and why.
UNLIKE = {
    "the baseline omits polls that PollBase dates only by publication or month": [
        ("Great Britain", day)
        for day in ("1964-10-15", "1966-03-31", "1987-06-11", "1992-04-09", "1997-05-01")
    ],
    "the baseline averages in an empty row, which has 0 for Unidas Podemos": [
        ("Spain", day)
        for day in (
            *("2008-03-09", "2011-11-20", "2015-12-20", "2016-06-26", "2019-04-28", "2019-11-10"),
        )
    ],
    "ParlGov has one share wrong": [("Greece", "2023-05-21"), ("Hungary", "2022-04-03")],
    "two of one firm's polls end on the same day": [("Sweden", "2006-09-17")],
}


def test_the_plain_average_scores_as_the_baseline_does(errors):
    gap = (errors["ours"] - errors["theirs"]).abs()
    assert len(errors) == 101
    assert errors["ours"].mean(skipna=False) == pytest.approx(1.63, abs=0.01)
    assert set(gap.index[gap > 0.04]) == {each for some in UNLIKE.values() for each in some}
    assert gap.max() < 0.35


def test_the_german_states_score_as_the_baseline_does(record, reference_folder):
    baseline = pd.read_csv(reference_folder / "world_baseline.csv")
    states = {past.election.name: past for past in record if past.level == "state"}
    gaps = []
    for row in baseline.query("country == 'German states'").itertuples():
        past = states[f"German states {row.note} {row.election}"]
        miss = (past.plain_average() - past.result)[past.result >= 0.03]
        gaps.append(abs(100 * miss.abs().mean() - row.mae))
    assert pd.Series(gaps).median() < 0.01
    assert max(gaps) < 0.5


def test_every_table_is_whole_and_from_before_its_election(record):
    about = ["id", "race", "pollster", "start", "end", "published", "n", "population", "mode"]
    for past in record:
        polls, parties, day = past.polls, list(past.election.parties), past.election.date
        assert list(polls) == [*about, "sponsor", *parties, OTHER, "source"]
        assert (pd.Timestamp(day) - polls["end"]).dt.days.between(1, 730).all()
        assert polls["end"].is_monotonic_increasing
        assert polls["id"].is_unique
        assert (polls[parties].count(axis=1) >= 2).all()
        assert polls[parties].sum(axis=1).max() < 1.05, past.election.name
        assert tuple(past.result.index) == past.election.sides
        assert past.result.sum() == pytest.approx(1, abs=0.005), past.election.name


def test_no_result_passes_for_a_poll(record):
    for past in record:
        parties = list(past.election.parties)
        is_exact = (past.polls[parties] - past.result[parties]).abs().max(axis=1) < 0.0006
        assert len(parties) == 2 or not is_exact.any(), past.election.name


def test_a_joint_list_adds_up_its_members(record):
    czech = next(past for past in record if past.series == "Czechia")
    assert czech.election.parties["SPOLU"].last == pytest.approx(0.1132 + 0.058 + 0.0531)
    assert czech.polls["SPOLU"].between(0.15, 0.32).all()
