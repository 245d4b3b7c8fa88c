"""One table's versions: a question put to one population, with all that is known of it."""

import datetime as dt
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.polls import cells, publication, samples
from hustings.polls.answers import leave_out_notes
from hustings.polls.ballot import Ballot
from hustings.polls.contests import leave_out_untimely, place_rows, race_cells
from hustings.polls.fieldwork import MOST_DAYS_IN_FIELD, DateReader, Fieldwork
from hustings.polls.offices import leave_out_strays
from hustings.polls.poll_table import Mask, PollTable, as_column, distinct, firsts, group_codes
from hustings.polls.pollsters import check_count, without_tags
from hustings.polls.questions import Questions, read_questions
from hustings.polls.races import RaceFinder
from hustings.polls.roles import DATE_ROLES
from hustings.polls.rounds import FIRST, RUNOFF, UNSAID
from hustings.polls.storage import UNUSED, Store, held_long, rows_frame
from hustings.tables import EXTRA_CELLS, Column, has_extra_cells
from hustings.tables.headers import words
from hustings.tables.numbers import is_blank

# Two names with less than this between them are part of a first round, not a runoff.
LEAST_IN_RUNOFF = 0.6
MOST_MISDATED = 0.02
UNNAMED_FIRM, FEWEST_UNNAMED = "Unnamed", 20


@dataclass(frozen=True)
class Context:
    """What every table of one source is read against."""

    ballot: Ballot
    finder: RaceFinder
    race: str | None
    day_first: bool | None
    latest: dt.date
    any_contest: bool
    ignore: Collection[str]
    among_others: bool = False


def read_versions(table: PollTable, context: Context) -> Store:
    """The table's usable versions with their answers, and what became of each row."""
    ballot, election = context.ballot, context.ballot.election
    leave_out_notes(table)
    spilt = has_extra_cells(table.grid, table.layout.headers, table.layout.top, table.positions)
    table.garble(spilt, lambda _: EXTRA_CELLS)
    pollsters = _pollsters(table)
    check_count(len(np.unique(pollsters.codes[~table.left_out])))
    summary = pollsters.map(cells.is_summary, bool) | table.has("aggregator")
    # Median is also a polling firm in several countries.
    dated = np.any([table.column(role).map(bool, bool) for role in DATE_ROLES], axis=0)
    summary &= ~(dated & pollsters.map(lambda name: words(name) == ("median",), bool))
    races = race_cells(table, context.finder, context.race, context.among_others)
    table.leave_out(summary, samples.NOT_A_POLL)
    dates = DateReader(table, context.day_first)
    bare = ~(pollsters.map(bool, bool) | dates.first.map(bool, bool) | dates.last.map(bool, bool))
    table.leave_out(bare & (not table.layout.long), "no pollster or date (a total or an average)")
    contests = place_rows(
        table, ballot, context.finder, races, dates, any_contest=context.any_contest
    )
    population = samples.populations(table, contests.primary, context.ignore)
    table.leave_out(population == cells.SUBGROUP, "a subgroup, not the electorate")
    blocks = np.cumsum(summary | (np.diff(races.codes, prepend=-1) != 0))
    distrust = "year" in context.ignore
    field = dates.read(blocks, context.latest, election.last_day, context.any_contest, distrust)
    published = publication.publication_days(table, dates, field)
    publication.note_long_delays(table, ~table.left_out, published, field)
    if not context.any_contest:
        leave_out_untimely(table, ballot.election, field)
    if ballot.of_lists:
        _leave_out_misdated(table, field)
    table.note_rows(
        dates.undated & ~table.left_out & ~table.faulty,
        "there are no dates of fieldwork, so the date of publication stands in for them, or else "
        "the row's other date or its month.",
    )
    n = samples.sample_sizes(table, contests.office, context.ignore)
    names = pollsters.rewrite(lambda text: without_tags(text, ballot))
    voting, ranked = contests.rounds
    first_day, last_day = np.datetime64(election.date), np.datetime64(election.last_day)
    voting_days = np.where((voting == RUNOFF) | (field.start > first_day), last_day, first_day)
    samples.leave_out_votes(
        table, names, field, n, population, None if context.any_contest else voting_days
    )
    table.fault(names.map(cells.is_missing, bool), lambda _: "no pollster: give its name")
    survey = [names.codes, field.start, field.end, published, n, population, voting, ranked]
    questions = read_questions(table, ballot, contests, [*survey, contests.office], field.end)
    of_row = questions.of_row
    if election.counting.rule == "two-round":
        voting = _two_rounds(table, questions, voting, field.end > first_day)
    unsaid = (contests.office == "") & ~questions.names_nominee[of_row]
    if not context.any_contest:
        race = questions.race[of_row]
        matchup = np.where(np.isnat(questions.settles), questions.matchup, "")[of_row]
        unsaid = leave_out_strays(table, ballot, race, matchup, unsaid)
    # Seats are worked out from a poll's shares, which are used where a file has both.
    hypothetical = table.column("hypothetical").map(cells.is_true, bool) | table.in_seats
    hypothetical |= as_column(questions.matchup).map(_is_generic, bool)[of_row]
    by_row = {
        "pollster": names.map(str),
        "start": field.start,
        "end": field.end,
        "published": published,
        "n": n,
        "population": population,
        "mode": table.column("mode").map(cells.parse_mode),
        "sponsor": _sponsors(table, context, questions),
        "client": table.verbatim("sponsor")[-1].map(_unless_blank),
        "poll_id": table.verbatim("poll_id")[0].map(_unless_blank),
        "question": table.verbatim("question")[0].codes,
        "one_day": field.one_day,
        "round": voting,
        "election_day": dates.stated_day(),
        "ranked": ranked,
        "primary": contests.primary,
        "hypothetical": hypothetical,
        "office": contests.office,
        "office_unsaid": unsaid,
        "row": table.positions + 1,
    }
    if pollsters.texts == [UNNAMED_FIRM] and not table.has("poll_id"):
        # Polls of one day may then be different firms'.
        by_row["poll_id"] = (table.positions[firsts(of_row)][of_row] + 1).astype(str).astype(object)
    # A fault's description would give away the figures.
    table.leave_out(table.faulty & (published == publication.NEVER), publication.NOT_YET)
    bad = table.faulty & ~table.left_out
    spoilt = np.bincount(of_row[bad], minlength=len(questions.race))[of_row] > 0
    table.leave_out(spoilt & ~bad, "another row of its question is bad")
    leader = firsts(of_row)
    kept = ~(table.left_out | table.faulty)[leader]
    by_question = {
        "race": questions.race,
        "first": questions.leading[:, 0],
        "second": questions.leading[:, 1],
        "other": questions.other,
        "matchup": questions.matchup,
        "extras": questions.extras,
        "lineup": questions.lineup,
        "settles": questions.settles,
        "lapses": questions.lapses,
        "split": questions.split,
        "figures": group_codes(*questions.shares.T),
        "lone": questions.lone,
    }
    versions = pd.DataFrame(
        {name: values[leader[kept]] for name, values in by_row.items()}
        | {name: values[kept] for name, values in by_question.items()}
    ).assign(source=table.grid.name, own=table.layout.own)
    listed = ~np.isnan(questions.shares[kept])
    versions["contest"] = _contests(ballot, versions, listed)
    versions["mismatch"] = 0 if ballot.whole_field else _mismatches(ballot, versions, listed)
    places = np.where(kept, np.cumsum(kept) - 1, -1)
    outsiders = questions.outsiders.assign(version=places[questions.outsiders["version"]])
    reasons = np.where(table.faulty & ~table.left_out, table.faults, table.reasons)
    rows = rows_frame(table.grid.name, table.positions, reasons, places[of_row])
    unused = (places[of_row] < 0) & (names.map(bool, bool))
    known = {"pollster": by_row["pollster"], "race": contests.race, "end": field.end}
    # One row's embargo holds for the other rows of its survey.
    out = pd.Series(np.fmax(published, field.end)).groupby(group_codes(names.codes, field.end))
    for name, values in (known | {"available": out.transform("max")}).items():
        rows[name] = pd.Series(values).where(unused)
    return Store(
        versions,
        held_long(np.column_stack([questions.shares, questions.other])[kept]),
        outsiders[outsiders["version"] >= 0],
        rows.astype(UNUSED),
    )


def _leave_out_misdated(table: PollTable, field: Fieldwork) -> None:
    """A long public record has a few impossible ranges of dates, which its user cannot mend."""
    days = field.end - field.start
    misdated = (days < np.timedelta64(0, "D")) | (days > np.timedelta64(MOST_DAYS_IN_FIELD, "D"))
    misdated &= ~table.left_out
    if misdated.sum() <= MOST_MISDATED * len(table):
        table.note_rows(misdated, "left out, as the first and last days cannot both be right.")
        table.leave_out(misdated, "impossible dates of fieldwork")


def _two_rounds(
    table: PollTable, questions: Questions, said: NDArray[np.int64], after_first: Mask
) -> NDArray[np.int64]:
    """Each row's round. Where the file does not say, a question with just two names is a runoff."""
    shares = questions.shares
    is_pair = (((~np.isnan(shares)).sum(axis=1) == 2) & (questions.extras == 0))[questions.of_row]
    whole = (np.nansum(shares, axis=1) >= LEAST_IN_RUNOFF)[questions.of_row]
    implied = np.where(is_pair & whole & (after_first | (shares.shape[1] > 2)), RUNOFF, FIRST)
    rounds = np.where(said == UNSAID, implied, said)
    table.leave_out(
        (rounds == RUNOFF) & ~is_pair, "a runoff that is not between two of the candidates"
    )
    table.leave_out((rounds == FIRST) & after_first, "ended after the first round")
    return rounds


def _contests(ballot: Ballot, versions: pd.DataFrame, listed: Mask) -> NDArray[np.object_]:
    """What each version is a poll of: its race and, in a runoff, the pairing."""
    contests = versions["race"].to_numpy(object, copy=True)
    for at in np.flatnonzero(versions["round"] == RUNOFF).tolist():
        pairing = "+".join(np.array(ballot.sides)[listed[at]])
        two_rounds = ballot.election.counting.rule == "two-round"
        contests[at] += f":{pairing if two_rounds else 'runoff'}"
    if ballot.whole_field:
        contests[versions["primary"].to_numpy()] += ":primary"
    return contests


def _mismatches(ballot: Ballot, versions: pd.DataFrame, listed: Mask) -> NDArray[np.intp]:
    """In how many parties each version differs from the ballot as it stood when it was taken."""
    if len(ballot.sides) == 2:
        return np.asarray(2 - listed.sum(axis=1))
    kinds = group_codes(versions["race"].to_numpy(), versions["end"].to_numpy())
    heads = versions.take(firsts(kinds))
    ballots = map(ballot.election.ballot, heads["race"], heads["end"].dt.date)
    running = np.array([[side in each for side in ballot.sides] for each in ballots], dtype=bool)
    return np.asarray((running.reshape(-1, len(ballot.sides))[kinds] != listed).sum(axis=1))


def _is_generic(matchup: str) -> bool:
    return "generic" in words(matchup)


def _unless_blank(text: str) -> str:
    return "" if is_blank(text) else text


def _pollsters(table: PollTable) -> Column:
    """The pollsters' names, without the sample or the days in the field that a file adds."""
    names = table.column("pollster").rewrite(lambda text: cells.split_pollster(text)[0])
    if len(table) >= FEWEST_UNNAMED and all(map(cells.is_missing, names.texts)):
        table.note("it names no pollster, so all its polls are taken for one firm's.")
        return Column.constant(UNNAMED_FIRM, len(table))
    if not table.has("days"):
        return names
    pairs, groups = distinct([names, table.column("days")])
    plain = [name.removesuffix(f"-{days}") for name, days in pairs]
    return as_column(np.array(plain, dtype=object)[groups])


def _sponsors(table: PollTable, context: Context, questions: Questions) -> NDArray[np.object_]:
    # Only a tag marks a pollster as partisan: "The Republican" is a newspaper.
    tagged = table.column("pollster").rewrite(lambda text: text if "(" in text else "")
    sponsor = np.full(len(table), "", dtype=object)
    races = as_column(questions.race[questions.of_row])
    for column in (*table.columns("sponsor"), tagged) if "sponsor" not in context.ignore else ():
        pairs, groups = distinct([column, races])
        sides = [context.ballot.sponsor(text, race, questions.tagged) for text, race in pairs]
        sponsor = np.where(sponsor == "", np.array(sides, dtype=object)[groups], sponsor)
    return sponsor
