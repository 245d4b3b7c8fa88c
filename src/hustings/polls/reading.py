"""Reading poll files into `Polls`."""

import datetime as dt
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hustings.elections import NATION, Election, find_race, load_election
from hustings.errors import InputError, did_you_mean
from hustings.polls import conflicts, storage
from hustings.polls.ballot import Ballot
from hustings.polls.cells import CellError
from hustings.polls.collection import Polls
from hustings.polls.fieldwork import shared_order
from hustings.polls.layout import Recogniser
from hustings.polls.pollsters import Aliases, Pollsters
from hustings.polls.publication import NEVER, NOT_YET
from hustings.polls.races import RaceFinder
from hustings.polls.roles import ROLES
from hustings.polls.sections import check_mapped, find_sheets
from hustings.polls.sheet import row_list
from hustings.polls.surveys import gather_surveys
from hustings.polls.versions import Reading, read_versions
from hustings.tables import Source, read_grids, source_name
from hustings.wording import count

MOST_FAULTS_SHOWN = 100
MOST_NAMES_SHOWN = 30


@dataclass(frozen=True)
class PollFile:
    """A source with options of its own, for reading beside others."""

    source: Source
    name: str | None = None
    race: str | None = None
    ignore: Collection[str] = ()


def read_polls(
    source: Source | PollFile | Sequence[Source | PollFile],
    *,
    election: Election | str | Path,
    race: str | None = None,
    columns: Mapping[str, str] | None = None,
    ignore: Collection[str] = (),
    day_first: bool | None = None,
    year: int | None = None,
    aliases: Aliases | None = None,
    skip_bad: bool = False,
    any_contest: bool = False,
    allow_empty: bool = False,
) -> Polls:
    """Read an election's polls, and account for every row. `docs/polls.md` has the rules.

    Args:
        source: A path, URL, `"-"` (standard input), open file or data frame, or a list of them.
        election: An `Election`, a built-in's name or the path of an election file.
        race: The race of the files that have no race column.
        columns: Role or party key -> header, for columns that are not recognised.
        ignore: Roles whose columns are not to be trusted, such as `("mode", "n")`.
        day_first: Whether 03/04 is 3 April. By default the file must show it.
        year: The year of the newest poll, for dates written without one.
        aliases: Pollster -> its other spellings, or the path of a TOML file of them.
        skip_bad: Leave out the rows that cannot be right, instead of refusing the file.
        any_contest: Keep polls of these candidates whatever their year, office or election
            date, and leave out unknown races without complaint.
        allow_empty: Give no polls, instead of refusing, where no row is usable.

    >>> import io
    >>> sheet = io.StringIO('''State,Pollster,Dates,Sample,Clinton,Trump
    ... N.H.,Acme (D),Oct 30 - Nov 2,"1,004 LV",47%,44%''')
    >>> polls = read_polls(sheet, election="us-president-2016")
    >>> polls.table[["race", "pollster", "end", "n", "sponsor", "dem", "rep"]]
      race pollster        end       n sponsor   dem   rep
    0   NH     Acme 2016-11-02  1004.0     dem  0.47  0.44
    """
    election = load_election(election)
    ballot, finder, pollsters = Ballot(election), RaceFinder(election), Pollsters(aliases)
    mapped = {_role(role, election): header for role, header in (columns or {}).items()}
    gathered = _Gathered()
    for file in _named(source):
        unwanted = {_role(role, election) for role in (*_each(ignore), *_each(file.ignore))}
        chosen = _checked_race(file.race or race, finder)
        latest = _latest(election, year)
        reading = Reading(ballot, finder, chosen, day_first, latest, any_contest, unwanted)
        gathered.add(file, Recogniser(ballot, mapped, unwanted), reading)
    if gathered.headers:
        check_mapped(Recogniser(ballot, mapped, ()), gathered.headers, " or ".join(gathered.names))
    polls = gathered.polls(election, pollsters, any_contest)
    if gathered.faults and not skip_bad:
        raise InputError(_list_faults(gathered.faults))
    if not len(polls) and not allow_empty:
        raise InputError(_why_empty(polls, election, gathered))
    return polls


class _Gathered:
    """The versions and rows of the sources read so far."""

    def __init__(self) -> None:
        self.versions: list[pd.DataFrame] = []
        self.rows: list[pd.DataFrame] = []
        self.notes: list[str] = []
        self.faults: list[tuple[str, int, str]] = []
        self.headers: list[str] = []
        self.names: list[str] = []
        self.unusable: list[str] = []
        self.unmatched: Counter[str] = Counter()
        self.size = 0

    def add(self, file: PollFile, recogniser: Recogniser, reading: Reading) -> None:
        grids = read_grids(file.source, name=file.name)
        sheets, unread = find_sheets(grids, recogniser)
        if len(sheets) > 1:
            reading = replace(
                reading, among_others=True, day_first=shared_order(sheets, reading.day_first)
            )
        rows = [_rows(each.grid.name, each.positions, each.reason, -1) for each in unread]
        before = self.size
        for sheet in sheets:
            versions, places = read_versions(sheet, reading)
            bad = sheet.faulty & ~sheet.left_out
            faults = zip((sheet.positions[bad] + 1).tolist(), sheet.faults[bad], strict=True)
            self.faults += [(sheet.grid.name, row, fault) for row, fault in faults]
            reasons = np.where(bad, sheet.faults, sheet.reasons)
            places = np.where(places < 0, -1, places + self.size)
            rows.append(_rows(sheet.grid.name, sheet.positions, reasons, places))
            self.versions += [versions] if len(versions) else []
            self.size += len(versions)
            self.notes += sheet.notes
            self.unmatched += sheet.unmatched
            self.headers += sheet.layout.headers
        order = {grid.name: number for number, grid in enumerate(grids)}
        ledger = pd.concat(rows)
        self.rows.append(ledger.take(np.lexsort((ledger["row"], ledger["source"].map(order)))))
        self.names.append(str(file.name))
        self.unusable += [str(file.name)] if self.size == before else []

    def polls(self, election: Election, pollsters: Pollsters, any_contest: bool) -> Polls:
        rows = pd.concat(self.rows or [storage.empty(storage.ROWS)], ignore_index=True)
        versions = storage.empty(storage.VERSIONS)
        unsaid: dict[str, tuple[str, ...]] = {}
        notes = self.notes + [
            f"{name} has no usable poll of this election." for name in self.unusable
        ]
        if self.versions:
            versions = pd.concat(self.versions, ignore_index=True)
            self.versions.clear()
            _check_one_office(versions, election)
            versions = gather_surveys(versions, pollsters)
            disputes = list(conflicts.find_disputes(versions))
            notes += conflicts.dispute_notes([each for each in disputes if not each.grave])
            versions = self._without_unusable(versions, rows, disputes)
            notes += conflicts.shift_notes(versions)
            notes += [] if any_contest else _late_entries(versions, election)
            for source, races in versions[versions["office_unsaid"]].groupby("source")["race"]:
                unsaid[str(source)] = tuple(sorted(races.unique()))
        return Polls(
            election.name,
            election.sides,
            storage.typed(versions, storage.VERSIONS),
            storage.typed(rows, storage.ROWS),
            tuple(dict.fromkeys(notes)),
            office_unsaid=unsaid,
        )

    def _without_unusable(
        self, versions: pd.DataFrame, rows: pd.DataFrame, disputes: list[conflicts.Dispute]
    ) -> pd.DataFrame:
        """Drop the versions that are disputed or held back, and point `rows` at those left."""
        grave = {each.survey: conflicts.fault(each) for each in disputes if each.grave}
        self.faults += [
            (row.source, row.row, grave[each.survey])
            for each in disputes
            for row in (each.one, each.other)
            if each.grave
        ]
        reasons = versions["survey"].map(grave).astype(object)
        reasons = reasons.mask(versions["available"] == NEVER, NOT_YET)
        rows["reason"] = rows["version"].map(reasons).fillna(rows["reason"])
        versions = versions[reasons.isna()]
        rows["version"] = versions.index.get_indexer(pd.Index(rows["version"]))
        return versions


def _rows(source: str, positions: np.ndarray, reasons: object, places: object) -> pd.DataFrame:
    columns = {"source": source, "row": positions + 1, "reason": reasons, "version": places}
    return pd.DataFrame(columns).astype(storage.ROWS)


def _each(roles: Collection[str]) -> Iterable[str]:
    return [roles] if isinstance(roles, str) else roles


def _named(source: Source | PollFile | Sequence[Source | PollFile]) -> list[PollFile]:
    """The sources, each with a name that no other source has."""
    given: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    if not given:
        raise InputError("No poll file was given. Give at least one.")
    files = [each if isinstance(each, PollFile) else PollFile(each) for each in given]
    names: dict[object, str] = {}
    taken: Counter[str] = Counter()
    named = []
    for file in files:
        identity = str(file.source) if isinstance(file.source, str | Path) else id(file.source)
        if identity not in names:
            name = file.name or source_name(file.source)
            taken[name] += 1
            names[identity] = name if taken[name] == 1 else f"{name} ({taken[name]})"
        named.append(replace(file, name=names[identity]))
    return named


def _role(name: str, election: Election) -> str:
    known = [*election.sides, "other", *ROLES]
    role = {each.casefold(): each for each in reversed(known)}.get(name.casefold())
    if role is None:
        raise InputError(
            f"{name!r} is not a column's role.{did_you_mean(name, known)} "
            f"Use one of: {', '.join(known)}."
        )
    return role


def _checked_race(race: str | None, finder: RaceFinder) -> str | None:
    if race is None:
        return None
    try:
        found = finder.find(race).race
    except CellError:
        found = ""
    return found or find_race(finder.election, race)


def _latest(election: Election, year: int | None) -> dt.date:
    """The last day on which a poll dated without a year can have ended."""
    if year is None:
        return min(election.date, dt.date.today())
    if not 1900 <= year <= 2200:
        raise InputError(f"{year} is not a poll's year. Give all four digits.")
    return dt.date(year, 12, 31)


def _check_one_office(versions: pd.DataFrame, election: Election) -> None:
    offices = sorted(set(versions["office"][versions["race"] != NATION].unique()) - {""})
    if len(offices) > 1:
        raise InputError(
            f"The polls are for several offices ({', '.join(offices[:6])}), and {election.name} "
            "does not say which it is for. Set `office` in the election file, or name the "
            "candidates, or keep one office's rows."
        )


def _late_entries(versions: pd.DataFrame, election: Election) -> list[str]:
    late = int((versions.groupby("survey")["available"].min() > str(election.date)).sum())
    note = (
        f"No forecast can see {count(late, 'poll')} whose publication date is after election day. "
        "If those are dates of data entry, --ignore published goes by end dates instead."
    )
    return [note] if late else []


def _list_faults(faults: list[tuple[str, int, str]]) -> str:
    """Every bad row, with those that have the same fault on one line."""
    rows: dict[tuple[str, str], list[int]] = {}
    for source, row, fault in dict.fromkeys(faults):
        rows.setdefault((source, fault), []).append(row)
    lines = [
        f"  {source}, {row_list(sorted(found), MOST_FAULTS_SHOWN)}: {fault}"
        for (source, fault), found in rows.items()
    ]
    if len(lines) > MOST_FAULTS_SHOWN:
        more = len(lines) - MOST_FAULTS_SHOWN
        lines[MOST_FAULTS_SHOWN:] = [f"  and {more:,} more, all listed by --skip-bad --out FOLDER"]
    bad = sum(map(len, rows.values()))
    return "\n".join(
        [
            f"{count(bad, 'row')} cannot be right:",
            *lines,
            f"Mend {'it' if bad == 1 else 'them'}, or leave {'it' if bad == 1 else 'them'} out "
            "with --skip-bad (skip_bad=True in Python).",
        ]
    )


def _why_empty(polls: Polls, election: Election, gathered: _Gathered) -> str:
    account = zip(polls.account["rows"], polls.account["reason"], strict=True)
    reasons = "; ".join(f"{reason} ({count(rows, 'row')})" for rows, reason in account)
    why = f"Left out: {reasons}." if reasons else "There are no rows below the header."
    hints = "".join(f" {note}" for note in polls.notes[:3] if "no usable poll" not in note)
    if "nominee" in reasons and all(election.candidate(NATION, side) for side in election.sides):
        why += f" The nominees are {' and '.join(election.label(NATION, s) for s in polls.sides)}."
    found = [name[:40] for name, _ in gathered.unmatched.most_common() if name]
    if found:
        why += f" The names found are: {', '.join(found[:MOST_NAMES_SHOWN])}"
        why += ", ..." if found[MOST_NAMES_SHOWN:] else "."
    elsewhere = polls.ledger["reason"].dropna().str.extract("office: a matchup of (.*)")[0].dropna()
    if len(elsewhere):
        why += f" The candidates are those of {elsewhere.iloc[0]}."
    files = " or ".join(dict.fromkeys(gathered.names))
    return (
        f"No usable poll of {polls.election} is in {files}. {why}{hints} "
        "Check that the file and the election belong together."
    )
