"""The public poll files, with each one's known faults allowed for."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from hustings.catalogue import catalogue, checksum, load, path
from hustings.elections import NATION
from hustings.polls import PollFile
from hustings.polls.people import surname
from hustings.tables import Source
from hustings.us import public_sets as sets

# The files in UNTRUSTED are all smaller, so a larger file need not be read to rule it out.
LARGEST_UNTRUSTED = 2_000_000
LATE_DAYS = 21
# Each file of 2026's generic ballot gives way to the next a week before its own end, by when it
# has the polls that were slow to be published.
TIMES_UNTIL, VOTEHUB_UNTIL = "2026-05-13", "2026-07-27"


def poll_files(name: str) -> list[PollFile]:
    """The files of a set of polls, changed so that together they count no survey twice."""
    sources = {file: _source(file) for file in sets.POLL_SETS[name].files}
    for (file, beside), reconcile in RECONCILED.items():
        if file in sources and beside in sources:
            sources[file] = reconcile(sources[file])
    return list(sources.values())


def poll_file(source: Source) -> PollFile:
    """A source for `read_polls`, with a public file's faults allowed for if it is a copy."""
    name = _faulty_original(source)
    return PollFile(source) if name is None else _mended(name, Path(str(source)).expanduser())


def _source(name: str) -> PollFile:
    if name == sets.DSLABS:
        return PollFile(load("polls-2016"), name=name)
    return _mended(name, path(name))


def _faulty_original(source: Source) -> str | None:
    """The name of the faulty public file that has the same bytes as `source`, if any has."""
    if not isinstance(source, str | os.PathLike):
        return None
    try:
        file = Path(source).expanduser()
        # A pipe can be read only once, and that is left to the reader.
        if not file.is_file() or file.stat().st_size > LARGEST_UNTRUSTED:
            return None
        found = checksum(file)
    except (OSError, RuntimeError):
        return None  # The reader says what is wrong.
    return next((name for name in sets.UNTRUSTED if catalogue()[name].sha256 == found), None)


def _mended(name: str, file: Path) -> PollFile:
    source = MENDED[name](file) if name in MENDED else file
    race = NATION if name in (sets.VOTEHUB_2026, sets.GENERIC_2026) else None
    return PollFile(source, name=file.name, race=race, ignore=sets.UNTRUSTED.get(name, ()))


def _redated_2008(file: Path) -> pd.DataFrame:
    """The national polls run newest first into 2007 and 2006, but every one is dated 2008.

    Some seem to be from the last weeks of the campaign. The year turns where the order jumps.
    """
    table = pd.read_csv(file)
    end = pd.to_datetime(table["end.date"], format="%m/%d/%y")
    turned = end[table["state"] == "--"].diff() > pd.Timedelta(days=300)
    year = 2008 - turned.cumsum().reindex(table.index, fill_value=0)
    for column in ("start.date", "end.date"):
        table[column] = table[column].str[:-2] + year.astype(str)
    return table.assign(cycle=year)


def _before_the_late_polls(file: PollFile) -> PollFile:
    """The two files date and name the same surveys differently, so each keeps to its own days."""
    table = pd.read_csv(path(sets.STATE_RACES), sep="\t")
    days_left = pd.to_datetime(table["electionDate"]) - pd.to_datetime(table["endDate"])
    return _keeping(file, table, ~days_left.dt.days.between(0, LATE_DAYS))


def _with_publication_dates(file: PollFile) -> PollFile:
    """The final 2020 file has none. A poll takes its date from the earlier file.

    The reader would do that much, but cannot know that one that is not there came out later.
    """
    table = pd.read_csv(path(sets.FINAL_2020))
    earlier = pd.read_csv(path(sets.LONG_2020), usecols=["poll_id", "created_at"])
    entered = pd.to_datetime(earlier["created_at"], format="%m/%d/%y %H:%M").dt.normalize()
    end = pd.to_datetime(table["enddate"], format="%m/%d/%Y")
    published = table["poll_id"].map(entered.groupby(earlier["poll_id"]).min())
    published = published.fillna(end.where(end > entered.max(), entered.max()))
    return replace(file, source=table.assign(published=published))


def _with_firms_names(file: Path) -> pd.DataFrame:
    """The final 2024 file keeps a model's codes and weights beside the polls' own columns."""
    columns = [
        *("poll_id", "question_id", "cycle", "state", "pollster_rating_name", "partisan"),
        *("created_at", "start_date", "end_date", "sample_size", "methodology", "population"),
        *("party", "candidate_name", "pct"),
    ]
    table = pd.read_csv(file, usecols=columns)
    return table.rename(columns={"pollster_rating_name": "pollster"})


def _with_sponsors(file: Path) -> pd.DataFrame:
    """The August file has no sponsors, but says which firms lean to a party.

    Among the polls that the Times's files also have, every sponsored one is by such a firm, and
    seven in ten of those firms' polls are sponsored. So the lean stands in.
    """
    return pd.read_csv(file).rename(columns={"lean": "partisan"})


def _without_polls_of(fuller: str, file: PollFile) -> PollFile:
    """A poll that is in both is taken from the file that says more of it."""
    table = _table(file)
    known = pd.read_parquet if fuller.endswith(".parquet") else pd.read_csv
    return _keeping(file, table, ~table["poll_id"].isin(known(path(fuller))["poll_id"]))


def _without_matchups_of(fuller: str, file: PollFile) -> PollFile:
    """As above, but the fuller file may lack some of a poll's matchups, or its other offices."""
    table, known = _table(file), pd.read_csv(path(fuller)).dropna(subset="candidate_name")
    polled = set(zip(known["poll_id"], known["candidate_name"].map(surname), strict=True))
    rows = table[["poll_id", "dem_name", "rep_name"]].fillna("").to_numpy()
    had = [all((poll, surname(name)) in polled for name in names) for poll, *names in rows]
    return _keeping(file, table, ~pd.Series(had, table.index))


def _generic_ballots(after: str, until: str, file: PollFile) -> PollFile:
    """The file without its generic ballots of other days."""
    table = _table(file)
    end = pd.to_datetime(table["end_date" if "end_date" in table else "date_end"], format="mixed")
    is_race = table["state"] != "US" if "state" in table else False
    return _keeping(file, table, is_race | end.between(after, until, inclusive="right"))


def _table(file: PollFile) -> pd.DataFrame:
    return file.source if isinstance(file.source, pd.DataFrame) else pd.read_csv(str(file.source))


def _keeping(file: PollFile, table: pd.DataFrame, rows: "pd.Series[bool]") -> PollFile:
    # Rows are emptied, not removed, so that the ledger's row numbers stay the file's.
    return replace(file, source=table.astype(object).where(rows, axis=0))


MENDED: dict[str, Callable[[Path], pd.DataFrame]] = {
    sets.MISDATED_2008: _redated_2008,
    sets.FINAL_2024: _with_firms_names,
    sets.RACES_2026: _with_sponsors,
}
# How a file is changed when it is read beside another, in this order.
RECONCILED: dict[tuple[str, str], Callable[[PollFile], PollFile]] = {
    (sets.STATE_RACES, sets.LATE_POLLS): _before_the_late_polls,
    (sets.FINAL_2020, sets.LONG_2020): _with_publication_dates,
    (sets.FINAL_2024, sets.LONG_2024): partial(_without_polls_of, sets.LONG_2024),
    **{
        (sets.RACES_2026, fuller): partial(_without_matchups_of, fuller)
        for fuller in (sets.SENATE_2026, sets.HOUSE_2026, sets.GOVERNOR_2026)
    },
    (sets.HOUSE_2026, sets.VOTEHUB_2026): partial(_generic_ballots, "2024-11-05", TIMES_UNTIL),
    (sets.VOTEHUB_2026, sets.HOUSE_2026): partial(_generic_ballots, TIMES_UNTIL, VOTEHUB_UNTIL),
    (sets.GENERIC_2026, sets.VOTEHUB_2026): partial(_generic_ballots, VOTEHUB_UNTIL, "2026-11-03"),
}
