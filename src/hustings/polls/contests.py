"""Which rows are about this election, and which of its races each is about."""

import datetime as dt
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hustings.elections import NATION, Election
from hustings.elections.countries import is_general_election_day
from hustings.errors import InputError
from hustings.polls.ballot import CONGRESS
from hustings.polls.cells import CellError, is_true, whole_number
from hustings.polls.fieldwork import DateReader, Fieldwork
from hustings.polls.offices import ANOTHER_OFFICE, is_other, stated_offices
from hustings.polls.races import (
    CLASSES,
    NOT_HELD,
    OTHER_SEAT,
    Found,
    RaceFinder,
    parse_place,
    tagged_district,
)
from hustings.polls.sheet import Mask, Sheet, as_column, distinct
from hustings.polls.vocabulary import listed, mentioned
from hustings.polls.years import gives_polls_years
from hustings.tables import Column
from hustings.tables.headers import words
from hustings.tables.numbers import is_blank

# Files are sometimes a day or two out about election day.
ELECTION_DAY_SLACK = 3
ANOTHER_YEAR = "another election year"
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


def race_cells(sheet: Sheet, finder: RaceFinder, race: str | None, among_others: bool) -> Column:
    """The race column, or what stands in for it: a heading, `race`, or the only race there is."""
    election = finder.election
    only = next(iter(election.races)) if len(election.races) == 1 else None
    if sheet.has("race"):
        columns = sheet.columns("race")
        column = next((each for each in columns if any(map(finder.knows, each.texts))), columns[0])
        if any(column.texts) or not (only and election.office == "other"):
            return column
    for role in ("district", "seat"):
        if any(text and finder.knows(text) for text in sheet.column(role).texts):
            return sheet.column(role)
    headed = _heading_race(sheet.grid.headings, finder)
    if race and headed and among_others:
        ours, theirs = finder.place(race), finder.place(headed)
        same = ours.state == theirs.state and theirs.district in (0, ours.district)
        race = race if same else headed
    elif headed and not race:
        race = headed
        if not among_others:
            sheet.note(
                f"it has no race column, so its heading, {headed!r}, was taken for the race."
            )
    if divided := _dividers(sheet, finder, race or ""):
        return divided
    if not (race or only):
        raise InputError(
            f"{sheet.grid.name} has no column for the race. If all its polls are of one race, "
            f"name that with --race (--race {NATION} for national polls). If a column names the "
            f'races, add --column race="ITS HEADER". The columns are: {headers(sheet)}.'
        )
    return Column.constant(race or only or "", len(sheet))


def headers(sheet: Sheet) -> str:
    return ", ".join(header[:40] for header in sheet.layout.headers[:60] if header)


def _heading_race(headings: tuple[str, ...], finder: RaceFinder) -> str:
    district = ""
    for heading in reversed(headings):
        if finder.knows(heading):
            return f"{heading} {district}".strip()
        if "district" in words(heading) and not district:
            district = str(parse_place(heading).district or "")
    return ""


def _dividers(sheet: Sheet, finder: RaceFinder, above: str) -> Column | None:
    """Races from rows that hold nothing but a race's name, each above its polls."""
    races = np.full(len(sheet), above, dtype=object)
    found = []
    for at in np.flatnonzero(sheet.left_out)[:5000].tolist():
        texts = set(sheet.grid.row(int(sheet.positions[at]))) - {""}
        if len(texts) == 1 and finder.knows(text := texts.pop()):
            found.append((at, text))
    title = set(sheet.grid.row(max(sheet.layout.top - 2, 0))) - {""}
    if not above and len(title) == 1 and finder.knows(text := title.pop()):
        found.insert(0, (-1, text))
    if not found or not (above or sheet.left_out[: max(found[0][0], 0)].all()):
        return None
    for (at, text), (stop, _) in zip(found, [*found[1:], (len(sheet), "")], strict=True):
        races[max(at, 0) : stop] = text
    return as_column(races)


def place_rows(
    sheet: Sheet, finder: RaceFinder, cells: Column, dates: DateReader, *, any_contest: bool
) -> Contests:
    """Find each row's race, leaving out the rows of other elections, offices and stages."""
    election = finder.election
    given, on_the_day = dates.gives_day(election.date, ELECTION_DAY_SLACK)
    # An election file may itself describe a runoff or a primary, held on a day of its own.
    is_this = on_the_day & (not is_general_election_day(election.date))
    if not any_contest:
        sheet.leave_out(_other_cycle(sheet, cells, election) & ~is_this, ANOTHER_YEAR)
    offices = stated_offices(sheet, cells)
    national = cells.map(lambda text: finder.place(text).state == NATION, bool)
    if not any_contest:
        sheet.leave_out(is_other(offices, national, election), ANOTHER_OFFICE)
    stages = _stages(sheet)
    # The race of an election file that describes a primary may well be called one.
    if election.office != "other":
        stages[cells.map(lambda text: parse_place(text).primary, bool)] = "primary"
    for stage, reason in OTHER_STAGES.items():
        sheet.leave_out((stages == stage) & ~is_this, reason)
    if not any_contest:
        sheet.leave_out(given & ~on_the_day, "an election held on another day")
    special = sheet.column("special").map(lambda text: is_true(text) or _is_special(text), bool)
    for role in ("office", "stage"):
        special |= sheet.column(role).map(_is_special, bool)
    races, siblings = _races(sheet, finder, cells, special, any_contest)
    _check_blanks(sheet, cells, national)
    return Contests(races, siblings, offices, stages == "jungle")


def _other_cycle(sheet: Sheet, races: Column, election: Election) -> Mask:
    """By the election's year, in a column or in the race's name. For a poll's, see `years`."""
    stated = races.map(lambda text: parse_place(text).year, np.int64)
    if election.office == "other":
        stated[:] = 0
    if sheet.has("cycle") or not gives_polls_years(sheet):
        own = sheet.column("cycle" if sheet.has("cycle") else "year").map(whole_number, np.int64)
        stated = np.where(own > 0, own, stated)
    other: Mask = (stated > 1900) & (stated != election.date.year)
    return other


def _stage(text: str) -> str:
    named = mentioned(text, "stages")
    return next((stage for stage in ("jungle", *OTHER_STAGES) if stage in named), "")


def _stages(sheet: Sheet) -> NDArray[np.object_]:
    stages = sheet.column("stage").map(_stage)
    stages = np.where(stages == "", sheet.column("office").map(_stage), stages)
    # Single letters are codes in a column, but initials in a heading.
    headed = (_stage(re.sub(r"\b\w{1,3}\b", "", text)) for text in sheet.grid.headings[::-1])
    above = next((stage for stage in headed if stage), "")
    return stages if sheet.has("stage") else np.where(stages == "", above, stages)


def _is_special(text: str) -> bool:
    return not listed("races", "special").isdisjoint(words(text))


def _races(
    sheet: Sheet, finder: RaceFinder, cells: Column, special: Mask, any_contest: bool
) -> tuple[NDArray[np.object_], NDArray[np.object_]]:
    flags = Column(["", "special"], special.astype(np.int32))
    districts = sheet.column("district")
    if not sheet.has("district"):
        districts = sheet.column("pollster").rewrite(tagged_district)
    seats = sheet.column("seat")
    if sheet.has("seat") and "class" in words(sheet.layout.headers[sheet.layout.roles["seat"][0]]):
        seats = seats.rewrite(lambda text: f"class {text}" if text.casefold() in CLASSES else text)
    kinds, groups = distinct([cells, districts, seats, flags])
    wanted = set(groups[~sheet.left_out].tolist())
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
    if any_contest:
        reasons = np.where(reasons == NOT_HELD, "another race", reasons)
    sheet.leave_out(reasons != "", reasons)
    sheet.fault(np.isin(groups, list(errors)), lambda at: errors[groups[at]])
    if any_contest and errors and sheet.left_out.all():
        unknown = ", ".join(sorted({kinds[kind][0] for kind in errors})[:6])
        sheet.note(
            f"its races are {unknown}. Choose one with --race, or pool them with --ignore race."
        )
    if sheet.has("special") and special.any():
        siblings[:] = ""
    # A file that has both a state's regular and its special election, where we hold only one.
    for race in set(races[special & ~sheet.left_out]):
        here = (races == race) & ~sheet.left_out
        if (here & ~special).any():
            sheet.leave_out(here & (special != finder.is_special(race)), OTHER_SEAT)
    return races, siblings


def _check_blanks(sheet: Sheet, cells: Column, national: Mask) -> None:
    """A blank race is the nation, unless the sheet shows that it means something else."""
    rows = ~sheet.left_out
    blank = cells.map(lambda text: not text, bool) & rows
    if not blank.any():
        return
    named = cells.codes[rows & ~blank]
    heads = blank[rows][1:] & ~blank[rows][:-1]
    dittos = not blank[rows][0] and heads.sum() >= 3 and len(set(named.tolist())) == len(named)
    spelled = national & ~cells.map(is_blank, bool) & rows
    if dittos or (spelled.sum() > blank.sum() and not sheet.has("seat")):
        sheet.fault(blank, lambda _: f"no race: fill it in ({NATION} for a national poll)")


def leave_out_untimely(sheet: Sheet, election: Election, field: Fieldwork) -> None:
    end, year = field.end, election.date.year
    if gives_polls_years(sheet) and not sheet.has("cycle"):
        given = sheet.column("year").map(whole_number, np.int64)
        other = (given > 1900) & (given != year) & (given != year - 1)
        # A row whose date puts it in this campaign is not excused by its year.
        disputed = sheet.faulty & (end >= np.datetime64(f"{year - 1}-01-01"))
        sheet.leave_out(other & ~disputed, ANOTHER_YEAR)
    sheet.leave_out(end > np.datetime64(election.date), "ended after election day")
    stated = sheet.layout.own or any(map(sheet.has, ("cycle", "election_date")))
    if not stated:
        years = 2 if election.office in CONGRESS else 4
        earlier = election.date - dt.timedelta(days=365 * years)
        sheet.leave_out(end < np.datetime64(earlier), f"over {years} years before the election")
