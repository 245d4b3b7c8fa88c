"""Which rows are about this election, and which of its races each is about."""

import datetime as dt
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hustings.elections import NATION, Election
from hustings.elections.countries import is_general_election_day
from hustings.errors import InputError
from hustings.polls.answers import NO_SHARES
from hustings.polls.ballot import CONGRESS, Ballot
from hustings.polls.cells import CellError, is_missing, is_true, whole_number
from hustings.polls.fieldwork import DateReader, Fieldwork
from hustings.polls.offices import ANOTHER_OFFICE, is_other, stated_offices
from hustings.polls.poll_table import Mask, PollTable, as_column, distinct
from hustings.polls.races import (
    CLASSES,
    NOT_HELD,
    OTHER_SEAT,
    Found,
    RaceFinder,
    parse_place,
    tagged_district,
)
from hustings.polls.rounds import RUNOFF, Rounds, keeps_both_rounds, may_be_runoff, read_rounds
from hustings.polls.vocabulary import listed, mentioned
from hustings.polls.years import gives_polls_years
from hustings.tables import Column
from hustings.tables.headers import words
from hustings.tables.numbers import is_blank

# Files are sometimes a day or two out about election day.
ELECTION_DAY_SLACK = 3
# Races head blocks of rows if this part of those written have a blank below them.
MOST_BLOCKS = 0.9
MOST_RACES_SHOWN = 20
ANOTHER_YEAR = "another election year"
ANOTHER_RACE = "another race"
OTHER_SCOPE = "a regional or European election"
OTHER_STAGES = {
    "primary": "a primary",
    "runoff": "a runoff",
    "recall": "a recall",
}


class Contests(NamedTuple):
    """Each row's race and office, and a second race that it could be about."""

    race: NDArray[np.object_]
    sibling: NDArray[np.object_]
    office: NDArray[np.object_]
    jungle: Mask
    primary: Mask
    rounds: Rounds


def race_cells(
    table: PollTable, finder: RaceFinder, race: str | None, among_others: bool
) -> Column:
    """The race column, or what stands in for it: a heading, `race`, or the only race there is."""
    election = finder.election
    only = next(iter(election.races)) if len(election.races) == 1 else None
    if table.has("race"):
        columns = table.columns("race")
        column = next((each for each in columns if any(map(finder.knows, each.texts))), columns[0])
        if any(column.texts) or not (only and election.office == "other"):
            return column
    for role in ("district", "seat"):
        if any(text and finder.knows(text) for text in table.column(role).texts):
            return table.column(role)
    headed = _heading_race(table.grid.headings, finder)
    if race and headed and among_others:
        ours, theirs = finder.place(race), finder.place(headed)
        same = ours.state == theirs.state and theirs.district in (0, ours.district)
        race = race if same else headed
    elif headed and not race:
        race = headed
        if not among_others:
            table.note(
                f"it has no race column, so its heading, {headed!r}, was taken for the race."
            )
    if divided := _dividers(table, finder, race or ""):
        return divided
    only = NATION if election.counting.is_parliament and not only else only
    if not (race or only):
        raise InputError(
            f"{table.grid.name} has no column for the race. If all its polls are of one race, "
            f"name that with --race (--race {NATION} for national polls). If a column names the "
            f'races, add --column race="ITS HEADER". The columns are: {headers(table)}.'
        )
    return Column.constant(race or only or "", len(table))


def headers(table: PollTable) -> str:
    return ", ".join(header[:40] for header in table.layout.headers[:60] if header)


def _heading_race(headings: tuple[str, ...], finder: RaceFinder) -> str:
    district = ""
    for heading in reversed(headings):
        if finder.knows(heading):
            return f"{heading} {district}".strip()
        if "district" in words(heading) and not district:
            district = str(parse_place(heading).district or "")
    return ""


def _dividers(table: PollTable, finder: RaceFinder, above: str) -> Column | None:
    """Races from rows that hold nothing but a race's name, each above its polls."""
    races = np.full(len(table), above, dtype=object)
    found = []
    for at in np.flatnonzero(table.left_out)[:5000].tolist():
        texts = set(table.grid.row(int(table.positions[at]))) - {""}
        if len(texts) == 1 and finder.knows(text := texts.pop()):
            found.append((at, text))
    title = set(table.grid.row(max(table.layout.top - 2, 0))) - {""}
    if not above and len(title) == 1 and finder.knows(text := title.pop()):
        found.insert(0, (-1, text))
    if not found or not (above or table.left_out[: max(found[0][0], 0)].all()):
        return None
    for (at, text), (stop, _) in zip(found, [*found[1:], (len(table), "")], strict=True):
        races[max(at, 0) : stop] = text
    return as_column(races)


def place_rows(
    table: PollTable,
    ballot: Ballot,
    finder: RaceFinder,
    cells: Column,
    dates: DateReader,
    *,
    any_contest: bool,
) -> Contests:
    """Find each row's race, leaving out the rows of other elections, offices and stages."""
    election = finder.election
    given, on_the_day = dates.gives_day(election.date, ELECTION_DAY_SLACK)
    on_the_day |= dates.gives_day(election.last_day, ELECTION_DAY_SLACK)[1]
    # An election file may itself describe a runoff or a primary, held on a day of its own.
    is_this = on_the_day & (not is_general_election_day(election.date))
    if not any_contest:
        table.leave_out(_other_cycle(table, cells, election) & ~is_this, ANOTHER_YEAR)
    offices = stated_offices(table, cells)
    national = cells.map(lambda text: finder.place(text).state == NATION, bool)
    if not any_contest:
        table.leave_out(is_other(offices, national, election), ANOTHER_OFFICE)
    stages = _stages(table)
    # The race of an election file that describes a primary may well be called one.
    if election.office != "other":
        stages[cells.map(lambda text: parse_place(text).primary, bool)] = "primary"
    rounds = read_rounds(table, ballot)
    stages[(rounds.voting == RUNOFF) & np.isin(stages, ("", "general"))] = "runoff"
    wanted = {
        "primary": election.kind == "primary" or ballot.whole_field,
        "runoff": keeps_both_rounds(ballot) or may_be_runoff(election),
    }
    for stage, reason in OTHER_STAGES.items():
        table.leave_out((stages == stage) & ~is_this & (not wanted.get(stage)), reason)
    if election.kind == "primary":
        table.leave_out((stages == "general") & ~is_this, "a general election, not a primary")
    table.leave_out(
        table.column("scope").map(_is_other_scope, bool) & ~cells.map(finder.is_region, bool),
        OTHER_SCOPE,
    )
    if not any_contest:
        table.leave_out(given & ~on_the_day, "an election held on another day")
    special = table.column("special").map(lambda text: is_true(text) or _is_special(text), bool)
    for role in ("office", "stage"):
        special |= table.column(role).map(_is_special, bool)
    races, siblings = _races(table, finder, cells, special, any_contest)
    _check_blanks(table, cells, national)
    if not any_contest:
        races[races == NATION] = finder.nation
    primary = (stages == "primary") | (election.kind == "primary")
    return Contests(races, siblings, offices, stages == "jungle", primary, rounds)


def _is_other_scope(text: str) -> bool:
    return not is_missing(text) and parse_place(text).state != NATION


def _other_cycle(table: PollTable, races: Column, election: Election) -> Mask:
    """By the election's year, in a column or in the race's name. For a poll's, see `years`."""
    stated = races.map(lambda text: parse_place(text).year, np.int64)
    if election.office == "other":
        stated[:] = 0
    if table.has("cycle") or not gives_polls_years(table):
        own = table.column("cycle" if table.has("cycle") else "year").map(whole_number, np.int64)
        stated = np.where(own > 0, own, stated)
    other: Mask = (stated > 1900) & (stated != election.date.year)
    return other


def _stage(text: str) -> str:
    named = mentioned(text, "stages")
    return next((stage for stage in ("jungle", *OTHER_STAGES, "general") if stage in named), "")


def _stages(table: PollTable) -> NDArray[np.object_]:
    stages = table.column("stage").map(_stage)
    stages = np.where(stages == "", table.column("office").map(_stage), stages)
    # Single letters are codes in a column, but initials in a heading.
    headed = (_stage(re.sub(r"\b\w{1,3}\b", "", text)) for text in table.grid.headings[::-1])
    above = next((stage for stage in headed if stage), "")
    return stages if table.has("stage") else np.where(stages == "", above, stages)


def _is_special(text: str) -> bool:
    return not listed("races", "special").isdisjoint(words(text))


def _races(
    table: PollTable, finder: RaceFinder, cells: Column, special: Mask, any_contest: bool
) -> tuple[NDArray[np.object_], NDArray[np.object_]]:
    flags = Column(["", "special"], special.astype(np.int32))
    districts = table.column("district")
    if not table.has("district"):
        districts = table.column("pollster").rewrite(tagged_district)
    seats = table.column("seat")
    if table.has("seat") and "class" in words(table.layout.headers[table.layout.roles["seat"][0]]):
        seats = seats.rewrite(lambda text: f"class {text}" if text.casefold() in CLASSES else text)
    kinds, groups = distinct([cells, districts, seats, flags])
    wanted = set(groups[~table.left_out].tolist())
    found, errors = [], {}
    for kind, (text, district, seat, flag) in enumerate(kinds):
        try:
            found.append(
                finder.find(text, district, seat, bool(flag)) if kind in wanted else Found()
            )
        except CellError as error:
            found.append(Found(reason=NOT_HELD if any_contest else ""))
            errors[kind] = str(error)
    races, reasons, siblings = np.array(found, dtype=object).reshape(-1, 3)[groups].T
    # Beside a lone parliament's own polls, an unknown place is another parliament or a region.
    election = finder.election
    if election.counting.is_parliament and len(election.races) == 1 and (races != "").any():
        reasons = np.where(np.isin(groups, list(errors)), ANOTHER_RACE, reasons)
    if any_contest:
        reasons = np.where(reasons == NOT_HELD, ANOTHER_RACE, reasons)
    table.leave_out(reasons != "", reasons)
    table.fault(np.isin(groups, list(errors)), lambda at: errors[groups[at]])
    if any_contest and errors and table.left_out.all():
        unknown = ", ".join(sorted({kind[0] for kind in kinds})[:MOST_RACES_SHOWN])
        table.note(
            f"its races are {unknown}. Choose one with --race, or pool them with --ignore race."
        )
    if table.has("special") and special.any():
        siblings[:] = ""
    # A file that has both a state's regular and its special election, where we hold only one.
    for race in set(races[special & ~table.left_out]):
        here = (races == race) & ~table.left_out
        if (here & ~special).any():
            table.leave_out(here & (special != finder.is_special(race)), OTHER_SEAT)
    return races, siblings


def _check_blanks(table: PollTable, cells: Column, national: Mask) -> None:
    """A blank race is the nation, unless the table shows that it means something else."""
    rows, empty = ~table.left_out, cells.map(lambda text: not text, bool)
    blank = empty & rows
    if not blank.any():
        return
    spelled = national & ~cells.map(is_blank, bool) & rows
    # A block's first row may be one that is left out.
    polls = table.reasons != NO_SHARES
    gaps, named = empty[polls], cells.codes[polls & ~empty]
    blocks, once_each = (gaps[1:] & ~gaps[:-1]).sum(), len(set(named.tolist())) == len(named)
    like_dittos = not gaps[0] and (once_each or blocks >= MOST_BLOCKS * len(named))
    if (like_dittos and gaps.sum() > 1) or (spelled.sum() > blank.sum() and not table.has("seat")):
        table.fault(blank, lambda _: f"no race: fill it in ({NATION} for a national poll)")
    elif like_dittos:
        table.note_rows(blank, "read as a national poll, as its race is blank. If not, fill it in.")


def leave_out_untimely(table: PollTable, election: Election, field: Fieldwork) -> None:
    end, year = field.end, election.date.year
    if gives_polls_years(table) and not table.has("cycle"):
        given = table.column("year").map(whole_number, np.int64)
        other = (given > 1900) & (given != year) & (given != year - 1)
        # A row whose date puts it in this campaign is not excused by its year.
        disputed = table.faulty & (end >= np.datetime64(f"{year - 1}-01-01"))
        table.leave_out(other & ~disputed, ANOTHER_YEAR)
    table.leave_out(end > np.datetime64(election.last_day), "ended after election day")
    stated = table.layout.own or any(map(table.has, ("cycle", "election_date")))
    if not stated:
        years = 2 if election.office in CONGRESS else 5 if election.counting.is_parliament else 4
        earlier = election.date - dt.timedelta(days=365 * years)
        old = end < np.datetime64(earlier)
        # In a table of nothing but old polls, one whose date is unreadable is old too.
        old |= old.any() and (old | np.isnat(end)).all()
        table.leave_out(old, f"over {years} years before the election")
