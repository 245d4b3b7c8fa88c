"""One sheet's versions: a question put to one population, with all that is known of it."""

import datetime as dt
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.polls import cells, publication, samples
from hustings.polls.ballot import Ballot
from hustings.polls.contests import leave_out_untimely, place_rows, race_cells
from hustings.polls.fieldwork import DateReader
from hustings.polls.offices import leave_out_strays
from hustings.polls.pollsters import check_count, without_tags
from hustings.polls.questions import leave_out_notes, read_questions
from hustings.polls.races import RaceFinder
from hustings.polls.sheet import Sheet, as_column, distinct, firsts
from hustings.tables import EXTRA_CELLS, Column, has_extra_cells
from hustings.tables.headers import words
from hustings.tables.numbers import is_blank

FINAL_ROUND = 99


@dataclass(frozen=True)
class Reading:
    """What every sheet of one source is read against."""

    ballot: Ballot
    finder: RaceFinder
    race: str | None
    day_first: bool | None
    latest: dt.date
    any_contest: bool
    ignore: Collection[str]
    among_others: bool = False


def read_versions(sheet: Sheet, reading: Reading) -> tuple[pd.DataFrame, NDArray[np.intp]]:
    """The sheet's usable versions, and each row's place among them (-1 for none)."""
    ballot = reading.ballot
    leave_out_notes(sheet)
    spilt = has_extra_cells(sheet.grid, sheet.layout.headers, sheet.layout.top, sheet.positions)
    sheet.garble(spilt, lambda _: EXTRA_CELLS)
    pollsters = _pollsters(sheet)
    check_count(len(np.unique(pollsters.codes[~sheet.left_out])))
    summary = pollsters.map(cells.is_summary, bool) | sheet.has("aggregator")
    races = race_cells(sheet, reading.finder, reading.race, reading.among_others)
    sheet.leave_out(summary, samples.NOT_A_POLL)
    dates = DateReader(sheet, reading.day_first)
    bare = ~(pollsters.map(bool, bool) | dates.first.map(bool, bool) | dates.last.map(bool, bool))
    sheet.leave_out(bare & (not sheet.layout.long), "no pollster or date (a total or an average)")
    contests = place_rows(sheet, reading.finder, races, dates, any_contest=reading.any_contest)
    population = samples.populations(sheet, reading.ignore)
    sheet.leave_out(population == cells.SUBGROUP, "a subgroup, not the electorate")
    blocks = np.cumsum(summary | (np.diff(races.codes, prepend=-1) != 0))
    field = dates.read(blocks, reading.latest, reading.any_contest)
    published = publication.publication_days(sheet, dates, field)
    publication.note_long_delays(sheet, ~sheet.left_out, published, field)
    if not reading.any_contest:
        leave_out_untimely(sheet, ballot.election, field)
    n = samples.sample_sizes(sheet, contests.office, reading.ignore)
    names = pollsters.rewrite(lambda text: without_tags(text, ballot))
    election_day = None if reading.any_contest else ballot.election.date
    samples.leave_out_votes(sheet, names, field, n, population, election_day)
    sheet.fault(names.map(cells.is_missing, bool), lambda _: "no pollster: give its name")
    rounds = sheet.column("round").map(cells.whole_number, np.int64)
    rounds[sheet.column("reallocated").map(cells.is_true, bool) & (rounds == 0)] = FINAL_ROUND
    survey = [names.codes, field.start, field.end, published, n, population, rounds]
    questions = read_questions(sheet, ballot, contests, [*survey, contests.office])
    of_row = questions.of_row
    unsaid = (contests.office == "") & ~questions.names_nominee[of_row]
    if not reading.any_contest:
        race, matchup = questions.race[of_row], questions.matchup[of_row]
        unsaid = leave_out_strays(sheet, ballot, race, matchup, unsaid)
    hypothetical = sheet.column("hypothetical").map(cells.is_true, bool)
    hypothetical |= as_column(questions.matchup).map(_is_generic, bool)[of_row]
    by_row = {
        "pollster": names.map(str),
        "start": field.start,
        "end": field.end,
        "published": published,
        "n": n,
        "population": population,
        "mode": sheet.column("mode").map(cells.parse_mode),
        "sponsor": _sponsors(sheet, reading),
        "client": sheet.verbatim("sponsor")[-1].map(_unless_blank),
        "poll_id": sheet.verbatim("poll_id")[0].map(_unless_blank),
        "question": sheet.verbatim("question")[0].codes,
        "one_day": field.one_day,
        "round": rounds,
        "hypothetical": hypothetical,
        "office": contests.office,
        "office_unsaid": unsaid,
        "row": sheet.positions + 1,
    }
    # A fault's description would give away the figures.
    sheet.leave_out(sheet.faulty & (published == publication.NEVER), publication.NOT_YET)
    bad = sheet.faulty & ~sheet.left_out
    spoilt = np.bincount(of_row[bad], minlength=len(questions.race))[of_row] > 0
    sheet.leave_out(spoilt & ~bad, "another row of its question is bad")
    leader = firsts(of_row)
    kept = ~(sheet.left_out | sheet.faulty)[leader]
    by_question = {
        "race": questions.race,
        "first": questions.shares[:, 0],
        "second": questions.shares[:, 1],
        "other": questions.other,
        "matchup": questions.matchup,
        "extras": questions.extras,
    }
    versions = pd.DataFrame(
        {name: values[leader[kept]] for name, values in by_row.items()}
        | {name: values[kept] for name, values in by_question.items()}
    ).assign(source=sheet.grid.name, own=sheet.layout.own)
    return versions, np.where(kept, np.cumsum(kept) - 1, -1)[of_row]


def _is_generic(matchup: str) -> bool:
    return "generic" in words(matchup)


def _unless_blank(text: str) -> str:
    return "" if is_blank(text) else text


def _pollsters(sheet: Sheet) -> Column:
    """The pollsters' names, without the sample or the days in the field that a file adds."""
    names = sheet.column("pollster").rewrite(lambda text: cells.split_pollster(text)[0])
    if not sheet.has("days"):
        return names
    pairs, groups = distinct([names, sheet.column("days")])
    plain = [name.removesuffix(f"-{days}") for name, days in pairs]
    return as_column(np.array(plain, dtype=object)[groups])


def _sponsors(sheet: Sheet, reading: Reading) -> NDArray[np.object_]:
    # Only a tag marks a pollster as partisan: "The Republican" is a newspaper.
    tagged = sheet.column("pollster").rewrite(lambda text: text if "(" in text else "")
    sponsor = np.full(len(sheet), "", dtype=object)
    for column in (*sheet.columns("sponsor"), tagged) if "sponsor" not in reading.ignore else ():
        sponsor = np.where(sponsor == "", column.map(reading.ballot.sponsor), sponsor)
    return sponsor
