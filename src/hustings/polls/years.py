"""The years and months that a table keeps apart from its dates, or leaves to be inferred."""

import datetime as dt
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hustings.polls.cells import is_missing
from hustings.polls.dates import length, read_span
from hustings.polls.poll_table import PollTable, as_column, distinct
from hustings.polls.races import YEAR
from hustings.polls.vocabulary import VOCABULARY
from hustings.tables import Column

Ints = NDArray[np.int64]

HALF_YEAR = 183
# A range of days that runs back by more than this ends in the next month; by less, it is a slip.
LONGEST_SLIP = 7
# Tables sorted by start or release date have end dates a little out of order.
DISORDER = 21
USUAL_GAP = 120
FEWEST_STEPS = 4
WELL_POLLED = 10
MOST_DIVIDERS = 5000
ONLY_DAYS = re.compile(r"[0-9]{1,2}(st|nd|rd|th)?( ?[-–—] ?[0-9]{1,2}(st|nd|rd|th)?)?")
SHORT_DATE = re.compile(r"(?<![0-9./])([0-9]{2})([./-])([0-9]{1,2}|[A-Za-z]{3})\2([0-9]{1,2})\b")


def gives_polls_years(table: PollTable) -> bool:
    """Whether the year column is the poll's. A plain "Year" beside an office is the election's."""
    beside = table.has("election_date") or table.has("office")
    return table.has("year") and (table.has("cycle") or not (beside and is_plain_year(table)))


def is_plain_year(table: PollTable) -> bool:
    return all(table.layout.headers[at].isalpha() for at in table.layout.roles.get("year", ()))


def year_cells(table: PollTable, role: str) -> Ints:
    """The year in each of a role's cells, or 0. Among years in full, a small number is none."""
    in_full = any(map(YEAR.search, table.column(role).texts))

    def year(text: str) -> int:
        short = re.fullmatch(r"['’]?([0-9]{2})(\.0)?", text)
        if short and not (in_full and text[0].isdigit()):
            return int(short[1]) + (2000 if int(short[1]) < 69 else 1900)
        return int(found[0]) if len(text) < 12 and (found := YEAR.search(text)) else 0

    return table.column(role).map(year, np.int64)


def years_above(table: PollTable, stated: Ints) -> Ints:
    """For each row, the last year given: in a heading, a row of its own or the year column."""
    years = np.concatenate([[0], stated])
    title = set(table.grid.row(max(table.layout.top - 2, 0))) - {""}
    for heading in filter(YEAR.fullmatch, (*table.grid.headings, *title)):
        years[0] = int(heading)
    for at in np.flatnonzero(table.left_out)[:MOST_DIVIDERS].tolist():
        texts = set(table.grid.row(int(table.positions[at]))) - {""}
        if len(texts) == 1 and YEAR.fullmatch(text := texts.pop()):
            years[at + 1] = int(text)
    return _filled_down(years, years > 0)[1:]


def _filled_down(values: NDArray[Any], given: NDArray[np.bool_]) -> NDArray[Any]:
    return values[np.maximum.accumulate(np.where(given, np.arange(len(values)), 0))]


def with_months(days: Column, months: Column) -> Column:
    """Cells that give only days, such as "13-15", joined to the month in a column of its own."""
    if not any(months.texts):
        return days
    given = months.map(lambda text: not is_missing(text), bool)
    pairs, groups = distinct([days, Column(months.texts, _filled_down(months.codes, given))])

    def joined(day: str, month: str) -> str:
        day, month = day.removesuffix(".0").strip("?-– "), month_name(month)
        # Fieldwork of "28-2" is filed under the month in which it began.
        ends, span = re.findall("[0-9]+", day), read_span(month, False)
        if ONLY_DAYS.fullmatch(day) and span and int(ends[0]) - int(ends[-1]) > LONGEST_SLIP:
            return f"{ends[0]} {month} - {ends[-1]} {month_name(str(span[0].month % 12 + 1))}"
        return f"{day} {month}" if ONLY_DAYS.fullmatch(day) else day

    return as_column(np.array([joined(*pair) for pair in pairs], dtype=object)[groups])


def month_name(month: str) -> str:
    if not (month := month.removesuffix(".0")).isdecimal():
        return month
    return (
        VOCABULARY["dates"]["months"][int(month) - 1] if 1 <= int(month) <= 12 else f"month {month}"
    )


def year_in_full(text: str) -> str:
    """A date that starts with a two-digit year, with all four.

    >>> year_in_full("19.03.14–19.03.15")
    '2019/03/14–2019/03/15'
    """
    return SHORT_DATE.sub(
        lambda date: f"{19 if int(date[1]) >= 69 else 20}{date[1]}/{date[3]}/{date[4]}", text
    )


def lone_short_date(dates: Column) -> str:
    """A date such as 19.03.14 that has too few beside it to show which end is its year."""
    texts = [text for text in dates.texts if text]
    for text in texts if len(texts) <= FEWEST_STEPS // 2 else ():
        found, span = SHORT_DATE.fullmatch(text), read_span(year_in_full(text), False)
        if found and span and int(found[1]) > 12 and span[1].year <= dt.date.today().year:
            return text if read_span(text, True) not in (None, span) else ""
    return ""


def year_first_signs(first: Column, last: Column) -> tuple[bool, bool]:
    """Whether dates such as 19.03.14 seem to start with the year, and whether that is certain.

    A day taken for a year scatters the polls over years, and stretches their fieldwork too.
    """
    texts = {*first.texts, *last.texts}
    short = {text for text in texts if SHORT_DATE.search(text)}
    if not short or not all(read_span(year_in_full(text), False) for text in short):
        return False, False
    pairs = [(one or other, other or one) for one, other in distinct([first, last])[0]]
    pairs = [pair for pair in pairs if short.issuperset(pair)]

    def extent(rewrite: Callable[[str], str], day_first: bool) -> tuple[float, float]:
        """The days that all the polls cover, and the longest that one was in the field."""
        spans = [[read_span(rewrite(text), day_first) for text in pair] for pair in pairs]
        ends = [(one[0], other[1]) for one, other in spans if one and other]
        if not ends or len(ends) < len(spans):
            return np.inf, np.inf
        days = [day for span in ends for day in span]
        return length((min(days), max(days))), max(abs(length(span)) for span in ends)

    covered, longest = extent(year_in_full, False)
    usual = min(extent(str, day_first) for day_first in (False, True))
    certain = 0 < longest <= HALF_YEAR < usual[1] < np.inf
    scattered = 2 * HALF_YEAR - DISORDER < usual[0] < np.inf and covered < usual[0] / 2
    return certain or scattered, certain


def infer_years(day_of_year: Ints, blocks: Ints, latest: dt.date) -> Ints:
    """Years for the rows of a table, given each date's day in a leap year.

    Each date is put in the twelve months up to `latest`, unless the rows of the blocks (one
    race's polls each) run steadily back or forward through more than those months.
    """
    limit = latest.replace(year=2000).timetuple().tm_yday
    back = (day_of_year > limit).astype(np.int64)
    age = limit - day_of_year + 366 * back
    within = blocks[1:] == blocks[:-1]
    steps = np.diff(age)[within]
    steps = steps[steps != 0]
    if len(steps) < FEWEST_STEPS or steps.min() >= -DISORDER or steps.max() <= DISORDER:
        return latest.year - back
    nearest = (steps + HALF_YEAR) % 366 - HALF_YEAR
    long_and_orderly = (
        len(steps) >= 30 and np.mean(nearest > -DISORDER) >= 0.9 and np.mean(nearest > 0) > 0.5
    )
    if not (long_and_orderly or _steady(nearest) or _steady(-nearest)):
        return latest.year - back
    moves = np.diff(age)
    if long_and_orderly:
        # In so long and orderly a table, a step the wrong way is a gap of most of a year.
        turns = (moves < -DISORDER).astype(np.int64) - (moves > 366 - DISORDER)
    else:
        turns = (moves < -HALF_YEAR).astype(np.int64) - (moves > HALF_YEAR)
    laps = np.concatenate([[0], np.cumsum(turns * within)])
    starts = np.flatnonzero(np.concatenate([[True], ~within]))
    newest = np.repeat(np.minimum.reduceat(laps, starts), np.diff(starts, append=len(laps)))
    laps -= newest
    # A race is polled up to the day a table was saved only if it is polled often. A rarely polled
    # race whose newest poll seems later than that day last had one in the year before.
    sizes = np.diff(starts, append=len(laps))
    youngest = np.minimum.reduceat(age + 366 * laps, starts)
    if (sizes >= WELL_POLLED).sum() >= WELL_POLLED // 2:
        laps += np.repeat(youngest < youngest[sizes >= WELL_POLLED].min() - 2, sizes)
    years: Ints = latest.year - back - laps
    return years


def _steady(steps: Ints) -> bool:
    """Whether the steps go one way too regularly for rows in no order."""
    onward = steps > -DISORDER
    return bool(onward.all() or np.mean(onward & (steps <= USUAL_GAP)) >= 0.8)
