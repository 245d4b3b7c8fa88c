"""Reading the public polls, with each file's known faults allowed for."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

import pandas as pd

from hustings import polls as reader
from hustings.datasets.countries import countries
from hustings.datasets.files import catalogue, checksum, path
from hustings.datasets.poll_sets import (
    DSLABS,
    FINAL_2020,
    LATE_POLLS,
    LONG_2020,
    MISDATED_2008,
    POLL_SETS,
    STATE_RACES,
    UNTRUSTED,
)
from hustings.datasets.tables import load
from hustings.elections import Election, load_election
from hustings.errors import InputError, did_you_mean
from hustings.polls import PollFile, Polls
from hustings.tables import Source

# The files in UNTRUSTED are all smaller, so a larger file need not be read to rule it out.
LARGEST_UNTRUSTED = 2_000_000
LATE_DAYS = 21
Options = ParamSpec("Options")


def public_polls(election: str | Path | Election, *, dataset: str | None = None) -> Polls:
    """The polls of an election's own public set, or of the set named by `dataset`.

    >>> public_polls("us-president-2016").rows_read
    4208
    """
    election = load_election(election)
    for country in countries():
        if (chosen := dataset or election.dataset) and chosen in country.poll_sets(election):
            return reader.read_polls(country.poll_files(chosen), election=election)
    files = POLL_SETS[_checked(dataset or election.dataset, election)].files
    sources = {name: _source(name) for name in files}
    for (name, beside), reconcile in RECONCILED.items():
        if name in sources and beside in sources:
            sources[name] = reconcile(sources[name])
    return reader.read_polls(list(sources.values()), election=election)


def poll_file(source: Source) -> PollFile:
    """A source for `read_polls`, with a public file's faults allowed for if it is a copy."""
    name = _faulty_original(source)
    return PollFile(source) if name is None else _mended(name, Path(str(source)).expanduser())


def _wary(
    read: Callable[Concatenate[Any, Options], Polls],
) -> Callable[Concatenate[Any, Options], Polls]:
    """The reader, with the faults of any copy of a public file allowed for."""

    @wraps(read, assigned=("__name__", "__doc__"))
    def wary(source: Any, /, *args: Options.args, **options: Options.kwargs) -> Polls:
        sources = source if isinstance(source, list | tuple) else [source]
        files = [each if isinstance(each, PollFile) else poll_file(each) for each in sources]
        return read(files, *args, **options)

    return wary


read_polls = _wary(reader.read_polls)


def _checked(name: str | None, election: Election) -> str:
    covering = [
        each
        for each, polls in POLL_SETS.items()
        if polls.covers(election.office, election.date.year)
    ]
    if name in covering:
        return name
    if name is None:
        cause = f"{election.name} names no public polls."
    elif name in POLL_SETS:
        cause = f"The poll set {name!r} does not cover {election.name}."
    else:
        cause = f"There is no poll set {name!r}.{did_you_mean(name, POLL_SETS)}"
    others = f", or name one of these sets: {', '.join(covering)}" if covering else ""
    raise InputError(f"{cause} Give a poll file with --polls{others}.")


def _source(name: str) -> PollFile:
    if name == DSLABS:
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
    return next((name for name in UNTRUSTED if catalogue()[name].sha256 == found), None)


def _mended(name: str, file: Path) -> PollFile:
    source = _redated_2008(file) if name == MISDATED_2008 else file
    return PollFile(source, name=file.name, ignore=UNTRUSTED.get(name, ()))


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
    table = pd.read_csv(path(STATE_RACES), sep="\t")
    days_left = pd.to_datetime(table["electionDate"]) - pd.to_datetime(table["endDate"])
    # Rows are emptied, not removed, so that the ledger's row numbers stay the file's.
    return replace(file, source=table.mask(days_left.dt.days.between(0, LATE_DAYS), axis=0))


def _with_publication_dates(file: PollFile) -> PollFile:
    """The final 2020 file has none. A poll takes its date from the earlier file.

    The reader would do that much, but cannot know that one that is not there came out later.
    """
    table = pd.read_csv(path(FINAL_2020))
    earlier = pd.read_csv(path(LONG_2020), usecols=["poll_id", "created_at"])
    entered = pd.to_datetime(earlier["created_at"], format="%m/%d/%y %H:%M").dt.normalize()
    end = pd.to_datetime(table["enddate"], format="%m/%d/%Y")
    published = table["poll_id"].map(entered.groupby(earlier["poll_id"]).min())
    published = published.fillna(end.where(end > entered.max(), entered.max()))
    return replace(file, source=table.assign(published=published))


# How a file is changed when it is read beside another.
RECONCILED: dict[tuple[str, str], Callable[[PollFile], PollFile]] = {
    (STATE_RACES, LATE_POLLS): _before_the_late_polls,
    (FINAL_2020, LONG_2020): _with_publication_dates,
}
