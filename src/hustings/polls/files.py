"""Reading poll files into `Polls`."""

import datetime as dt
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hustings.elections import NATION, Election, builtin_names, find_race, load_election
from hustings.errors import InputError, did_you_mean
from hustings.polls import conflicts, storage
from hustings.polls.ballot import Ballot
from hustings.polls.cells import CellError
from hustings.polls.collection import Polls
from hustings.polls.contenders import refuse_missing_contenders
from hustings.polls.fieldwork import shared_order
from hustings.polls.layout import Recogniser
from hustings.polls.poll_table import row_list
from hustings.polls.pollsters import Aliases, Pollsters
from hustings.polls.publication import NEVER, NOT_YET
from hustings.polls.races import RaceFinder
from hustings.polls.roles import ROLES
from hustings.polls.rounds import RUNOFF
from hustings.polls.surveys import gather_surveys
from hustings.polls.table_finder import check_mapped, find_tables
from hustings.polls.versions import Context, read_versions
from hustings.tables import Source, read_grids, source_name
from hustings.wording import count

MOST_FAULTS_SHOWN = 100
MOST_NAMES_SHOWN = 30
MOST_RACES_SHOWN = 3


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
        any_contest: Keep polls of these candidates whatever their year, office or election date,
            and leave out unknown races without complaint.
        allow_empty: Give no polls, instead of refusing, where no row is usable.

    Returns:
        The polls, with a ledger of every row and notes on what was assumed.

    Examples:
        >>> import io
        >>> text = io.StringIO('''State,Pollster,Dates,Sample,Clinton,Trump
        ... N.H.,Acme (D),Oct 30 - Nov 2,"1,004 LV",47%,44%''')
        >>> polls = read_polls(text, election="us-president-2016")
        >>> polls.table[["race", "pollster", "end", "n", "sponsor", "dem", "rep"]]
          race pollster        end       n sponsor   dem   rep
        0   NH     Acme 2016-11-02  1004.0     dem  0.47  0.44
    """
    election = load_election(election)
    options = Options(race, columns or {}, ignore, day_first, year, aliases, skip_bad, any_contest)
    gathered = gather(source, Ballot(election), options)
    polls = gathered.polls(gathered.store)
    if not len(polls) and not allow_empty:
        refuse_missing_contenders(polls.as_of(dt.date.today()), election)
        raise InputError(why_empty(polls, election, gathered))
    return polls


class Options(NamedTuple):
    """Those of `read_polls`."""

    race: str | None
    columns: Mapping[str, str]
    ignore: Collection[str]
    day_first: bool | None
    year: int | None
    aliases: Aliases | None
    skip_bad: bool
    any_contest: bool


def gather(source: Any, ballot: Ballot, options: Options) -> "Gathered":
    """Read every source, and gather the versions into surveys."""
    election = ballot.election
    finder, pollsters = RaceFinder(election), Pollsters(options.aliases)
    mapped = {_role(role, election): header for role, header in options.columns.items()}
    gathered = Gathered(election)
    for file in _named(source):
        unwanted = {_role(role, election) for role in (*_each(options.ignore), *_each(file.ignore))}
        race = _checked_race(file.race or options.race, finder)
        latest = _latest(election, options.year)
        context = Context(
            ballot, finder, race, options.day_first, latest, options.any_contest, unwanted
        )
        gathered.add(file, Recogniser(ballot, mapped, unwanted), context)
    if gathered.headers:
        check_mapped(Recogniser(ballot, mapped, ()), gathered.headers, " or ".join(gathered.names))
    gathered.merge(pollsters, options.any_contest)
    if gathered.faults and not options.skip_bad:
        raise InputError(_list_faults(gathered.faults))
    return gathered


class Gathered:
    """The sources read so far. After `merge`, `store` holds them all."""

    def __init__(self, election: Election) -> None:
        self.election = election
        self.store = storage.nothing()
        self._parts: list[storage.Store] = []
        self.notes: list[str] = []
        self.faults: list[tuple[str, int, str]] = []
        self.headers: list[str] = []
        self.names: list[str] = []
        # The size of the house, if some polls are in seats.
        self.house = 0
        self.unmatched: Counter[str] = Counter()
        self._unusable: list[str] = []
        self._unsaid: dict[str, tuple[str, ...]] = {}

    def add(self, file: PollFile, recogniser: Recogniser, context: Context) -> None:
        grids = read_grids(file.source, name=file.name)
        tables, unread = find_tables(grids, recogniser)
        if len(tables) > 1:
            day_first = shared_order(tables, context.day_first)
            context = replace(context, among_others=True, day_first=day_first)
        store = storage.joined([read_versions(table, context) for table in tables])
        for table in tables:
            bad = table.faulty & ~table.left_out
            faults = zip((table.positions[bad] + 1).tolist(), table.faults[bad], strict=True)
            self.faults += [(table.grid.name, row, fault) for row, fault in faults]
            self.notes += table.notes
            self.unmatched += table.unmatched
            self.headers += table.layout.headers
            self.house = table.house if table.in_seats.any() else self.house
        idle = (
            storage.rows_frame(each.grid.name, each.positions, each.reason, -1) for each in unread
        )
        rows = pd.concat([*idle, store.rows])
        order = {grid.name: number for number, grid in enumerate(grids)}
        rows = rows.take(np.lexsort((rows["row"], rows["source"].map(order))))
        self._parts.append(store._replace(rows=rows))
        self.names.append(str(file.name))
        self._unusable += [str(file.name)] if store.versions["lone"].all() else []

    def merge(self, pollsters: Pollsters, any_contest: bool) -> None:
        store = self.store = storage.joined(self._parts)
        self._parts.clear()
        self.notes += [f"{name} has no usable poll of this election." for name in self._unusable]
        if store.versions.empty:
            return
        _check_one_office(store.versions, self.election)
        surveys = gather_surveys(store.versions, pollsters)
        store = store.take(surveys.index.to_numpy())._replace(
            versions=surveys.reset_index(drop=True)
        )
        shares = store.wide(len(self.election.parties))[:, :-1]
        disputes = list(conflicts.find_disputes(store.versions, shares))
        self.notes += conflicts.dispute_notes([each for each in disputes if not each.grave])
        self.store = self._without_unusable(store, disputes)
        versions = self.store.versions
        self.notes += conflicts.shift_notes(versions)
        self.notes += [] if any_contest else _late_entries(versions, self.election)
        unsaid = versions[versions["office_unsaid"] & ~versions["lone"]]
        for source, races in unsaid.groupby("source")["race"]:
            self._unsaid[str(source)] = tuple(sorted(races.unique()))

    def polls(self, store: storage.Store) -> Polls:
        if self.election.counting.rule == "two-round":
            # A runoff poll begun on the first round's day knows that round's result.
            versions, day = store.versions, pd.Timestamp(self.election.date)
            knows = (versions["round"] == RUNOFF) & (versions["start"] >= day)
            knows &= versions["available"] <= day
            available = versions["available"].mask(knows, day + pd.Timedelta(days=1))
            store = store._replace(versions=versions.assign(available=available))
        return Polls(
            self.election.name,
            self.election.sides,
            store.typed().withheld(np.datetime64(dt.date.today())),
            tuple(dict.fromkeys(self.notes)),
            two_rounds=self.election.counting.rule == "two-round",
            office_unsaid=self._unsaid,
        )

    def _without_unusable(
        self, store: storage.Store, disputes: list[conflicts.Dispute]
    ) -> storage.Store:
        """Drop the versions that are disputed or held back."""
        grave = {each.survey: conflicts.fault(each) for each in disputes if each.grave}
        self.faults += [
            (row.source, row.row, grave[each.survey])
            for each in disputes
            for row in (each.one, each.other)
            if each.grave
        ]
        reasons = store.versions["survey"].map(grave).astype(object)
        reasons = reasons.mask(store.versions["available"] == NEVER, NOT_YET)
        return store.take(np.flatnonzero(reasons.isna()), reasons.to_numpy())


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
        return min(election.last_day, dt.date.today())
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
    late = int((versions.groupby("survey")["available"].min() > str(election.last_day)).sum())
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


def why_empty(polls: Polls, election: Election, gathered: Gathered) -> str:
    account = zip(polls.account["rows"], polls.account["reason"], strict=True)
    reasons = "; ".join(f"{reason} ({count(rows, 'row')})" for rows, reason in account)
    why = f"Left out: {reasons}." if reasons else "There are no rows below the header."
    hints = "".join(f" {note}" for note in polls.notes[:3] if "no usable poll" not in note)
    advice = "Check that the file and the election belong together."
    if "nominee" in reasons and all(election.candidate(NATION, side) for side in polls.parties):
        why += (
            f" The nominees are {' and '.join(election.label(NATION, s) for s in polls.parties)}."
        )
    elif races := _races_of_others(polls, election):
        for race in races[:MOST_RACES_SHOWN]:
            names = ", ".join(election.label(race, side) for side in election.ballot(race))
            why += f" The ballot in {election.race_name(race)} has {names}."
        advice += (
            " If the polls have the right candidates, name them in a table of race, party, "
            "name and (for an independent) caucus, "
            f"run `hustings init --extends {election.name} --nominees TABLE`, and use the "
            "file that it writes."
            if election.name in builtin_names()
            else " If the polls have the right candidates, name them in the election file."
        )
    found = [name[:40] for name, _ in gathered.unmatched.most_common() if name]
    if found:
        why += f" The names found are: {', '.join(found[:MOST_NAMES_SHOWN])}"
        why += ", ..." if found[MOST_NAMES_SHOWN:] else "."
    elsewhere = polls.ledger["reason"].dropna().str.extract("office: a matchup of (.*)")[0].dropna()
    if len(elsewhere):
        why += f" The candidates are those of {elsewhere.iloc[0]}."
    files = " or ".join(dict.fromkeys(gathered.names))
    return f"No usable poll of {polls.election} is in {files}. {why}{hints} {advice}"


def _races_of_others(polls: Polls, election: Election) -> list[str]:
    """The races whose polls were left out for naming other candidates."""
    races = polls.ledger["race"][polls.ledger["reason"] == storage.NO_MATCHUP].dropna().unique()
    return [race for race in races if race in election.races]
