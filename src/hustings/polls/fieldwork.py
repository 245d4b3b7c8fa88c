"""The dates of a table's rows: day or month first, the missing years, and the checks."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hustings.errors import InputError
from hustings.polls import years
from hustings.polls.cells import is_missing, whole_number
from hustings.polls.dates import is_date, length, parse_span, read_span, without_time
from hustings.polls.poll_table import Mask, PollTable, as_column, distinct
from hustings.polls.years import Ints, infer_years
from hustings.tables import Column
from hustings.wording import day as in_words

Days = NDArray[np.datetime64]

USUAL_DAYS_IN_FIELD = 31
MOST_DAYS_IN_FIELD = 364
NEARBY = np.timedelta64(45, "D")
LONGEST_CYCLE = 6
ORDER_OPTIONS = "Say which with --day-first or --month-first (day_first= in Python)."


class Fieldwork(NamedTuple):
    """`one_day` marks the rows that give a single date, which may be any day of the fieldwork."""

    start: Days
    end: Days
    one_day: Mask


class DateReader:
    def __init__(self, table: PollTable, day_first: bool | None) -> None:
        self.table = table
        cells = {
            role: table.column(role).rewrite(_bare)
            for role in ("start", "end", "dates", "published", "election_date")
        }
        month = table.column("month" if table.has("month") else "start_month")
        first_month = table.column("start_month") if table.has("start_month") else month
        ranged = not (table.has("start") and table.has("end")) and table.has("dates")
        last = next(filter(table.has, ("end", "dates", "start")), "published")
        first = "start" if table.has("start") else "dates" if ranged else "end"
        self.last = years.with_months(cells[last], first_month if last == "start" else month)
        self.first = years.with_months(cells[first], month if first == "end" else first_month)
        self.published, self.election = cells["published"], cells["election_date"]
        # Rows with no fieldwork dates at all go by the next best.
        self.undated = ~(self.first.map(bool, bool) | self.last.map(bool, bool))
        # Beside a month, "24-4" is two days and no date.
        whole = [years.with_months(column, month) for column in table.columns("dates")]
        spares = [self.published, *whole, month.rewrite(years.month_name)]
        spares = spares if self.undated.any() else []
        for spare in spares:
            blank = self.undated & ~self.last.map(bool, bool) & spare.map(is_date, bool)
            self.last = as_column(np.where(blank, spare.map(_bare), self.last.map(str)))
        self.year_first = self._starts_with_year(day_first)
        if self.year_first:
            self.first, self.last, self.published, self.election = (
                column.rewrite(years.year_in_full)
                for column in (self.first, self.last, self.published, self.election)
            )
        self.given = day_first
        self.day_first = day_first
        if day_first is None:
            self.day_first = self._shown_by([self.first, self.last])
        if self.day_first is None:
            self.day_first = self._shown_by([self.published, self.election, *spares[1:]])
        if self.day_first is None:
            self.day_first = self._shown_by_ranges()

    def _starts_with_year(self, day_first: bool | None) -> bool:
        likely, certain = years.year_first_signs(self.first, self.last)
        if likely and not certain and day_first is None:
            example = self._find([self.last], set(filter(years.SHORT_DATE.search, self.last.texts)))
            raise InputError(
                f"{example} may start with its year. If so, write the years with four digits. "
                f"If not, it starts with the day or the month. {ORDER_OPTIONS}"
            )
        if day_first is None and not certain and (doubt := years.lone_short_date(self.last)):
            self.table.note(
                f"{doubt!r} was read with its day first. If it starts with its year, write that "
                "with four digits."
            )
        return certain

    def _shown_by(self, columns: Sequence[Column]) -> bool | None:
        """The order in which alone some of the cells are dates."""
        texts = {text for column in columns for text in column.texts if text}
        only = [
            [text for text in texts if read_span(text, order) and not read_span(text, not order)]
            for order in (False, True)
        ]
        fewer, more = sorted(map(len, only))
        if fewer and more < 4 * fewer:
            month, day = (self._find(columns, set(texts)) for texts in only)
            raise InputError(
                f"{month} has the month first, but {day} has the day first. Write all dates one "
                f"way, or have the others listed. {ORDER_OPTIONS}"
            )
        return len(only[1]) > len(only[0]) if more else None

    def _shown_by_ranges(self) -> bool | None:
        """The order in which every poll is brief, if in the other some end before they start."""
        pairs = [pair for pair in distinct([self.first, self.last])[0] if all(pair)]
        lengths = [
            [
                length((first[0], last[1]))
                for start, end in pairs
                if (first := read_span(start, order)) and (last := read_span(end, order))
            ]
            for order in (False, True)
        ]
        for order in (False, True):
            brief = all(0 <= days <= USUAL_DAYS_IN_FIELD for days in lengths[order])
            if brief and min(lengths[not order], default=0) < 0:
                return order
        return None

    def _find(self, columns: Sequence[Column], texts: set[str]) -> str:
        found = [
            (int(rows[0]), column)
            for column in columns
            if len(rows := np.flatnonzero(column.map(texts.__contains__, bool)))
        ]
        at, column = min(found, key=lambda pair: pair[0])
        return f"{self.table.where(at)} ({column[at]!r})"

    def _parts(self, column: Column, day_first: bool | None) -> Ints:
        """Year, month and day of each cell's first and last date: [row, 2, 3]; 0 if not given."""
        wanted = set(np.unique(column.codes[~self.table.left_out]).tolist())
        unsure = {
            text
            for code, text in enumerate(column.texts if day_first is None else ())
            if code in wanted and read_span(text, False) != read_span(text, True)
        }
        if unsure:
            raise InputError(
                f"{self._find([column], unsure)} may have the day or the month first, and no date "
                f"in the file settles it. {ORDER_OPTIONS}"
            )
        none = ((0, 0, 0), (0, 0, 0))
        return self.table.parse(
            column,
            lambda text: parse_span(text, bool(day_first)) if text else none,
            none,
            np.dtype((np.int16, (2, 3))),
        )

    def _order_of(self, column: Column) -> bool | None:
        """A column that a program added may have an order of its own."""
        own = self._shown_by([column]) if self.given is None else None
        return self.day_first if own is None else own

    def gives_day(self, day: dt.date, slack: int) -> tuple[Mask, Mask]:
        """Which rows give an election date, and which give one within `slack` days of `day`."""
        order = self._order_of(self.election)

        def gaps(text: str) -> list[int]:
            spans = (
                read_span(text, each) for each in ((False, True) if order is None else (order,))
            )
            return [abs((dt.date(*span[1]) - day).days) for span in spans if span and span[1].year]

        return (
            self.election.map(lambda text: bool(gaps(text)), bool),
            self.election.map(lambda text: any(gap <= slack for gap in gaps(text)), bool),
        )

    def stated_day(self) -> Days:
        """The day of each row's election, where a column gives it with its year."""

        def day(text: str) -> dt.date | None:
            span = read_span(text, bool(self.day_first))
            return dt.date(*span[1]) if span and span[1].year else None

        return self.election.map(day, "datetime64[D]")

    def later_days(self, cells: Column, end: Days) -> Days:
        """The days in a column of what follows the fieldwork. NaT for a cell that is no date."""
        cells = cells.rewrite(lambda text: years.year_in_full(text) if self.year_first else text)
        cells = cells.rewrite(_bare)
        # A bare day of the month is the next such day.
        bare = cells.map(
            lambda text: int(text) if text.isdecimal() and len(text) < 3 else 0, np.int64
        )
        first_of = end.astype("datetime64[M]")
        same, following = ((first_of + on).astype("datetime64[D]") + (bare - 1) for on in (0, 1))
        by_day = (bare > 0) & (bare <= 31) & self.table.has("month")
        order = self._order_of(cells)
        orders = (False, True) if order is None else (order,)
        cells = cells.rewrite(lambda text: text * any(read_span(text, each) for each in orders))
        if order is None and any(cells.texts):
            # Publication follows the fieldwork, which may leave only one order.
            fits = [each for each in orders if not (self._after(cells, each, end) < end).any()]
            order = fits[0] if len(fits) == 1 else None
        days = self._after(cells, order, end)
        return np.where(by_day, np.where(same < end, following, same), days)

    def _after(self, cells: Column, day_first: bool | None, end: Days) -> Days:
        parts = self._parts(cells, day_first)[:, 1].astype(np.int64)
        year, month = np.divmod(end.astype("datetime64[M]").astype(np.int64), 12)
        # Without a year, a day long before the end of the fieldwork is in the next one.
        implied = np.where(np.isnat(end), 0, year + 1970 + (month + 1 - parts[:, 1] > 6))
        parts[:, 0] = np.where(parts[:, 0] == 0, implied, parts[:, 0])
        return self._days(parts)

    def read(
        self, blocks: Ints, latest: dt.date, last_day: dt.date, any_contest: bool, distrust: bool
    ) -> Fieldwork:
        """Each row's dates. Those with no year fall by `latest`; see `infer_years` for `blocks`.

        With `distrust`, years count as not written if they are all later than that. `last_day` is
        the election's.
        """
        table = self.table
        first, last = (self._parts(cells, self.day_first) for cells in (self.first, self.last))
        has_first, has_last = first[:, 0, 1:2] > 0, last[:, 1, 1:2] > 0
        start = np.where(has_first, first[:, 0], last[:, 0]).astype(np.int64)
        end = np.where(has_last, last[:, 1], first[:, 1]).astype(np.int64)
        table.fault(end[:, 1] == 0, lambda _: "no date: give the day that the poll ended")
        if (end[:, 0] > latest.year).all():
            if distrust:
                start[:, 0] = end[:, 0] = 0
            elif not any_contest and (end[:, 0] > last_day.year).all():
                table.note("all its years are after the election. If wrongly, add --ignore year.")
        inferred = self._fill_years(start, end, blocks, latest, any_contest)
        starts, ends = self._days(start), self._days(end)
        spent = table.column("days").map(whole_number, np.int64)
        spent[(starts != ends) | table.has("start")] = 0
        starts = starts - np.maximum(spent - 1, 0).astype("timedelta64[D]")
        days = (ends - starts).astype(np.float64)
        days[np.isnat(ends) | np.isnat(starts)] = 0
        table.fault(days < 0, lambda at: f"ends before it starts: {starts[at]} to {ends[at]}")
        table.fault(
            days > MOST_DAYS_IN_FIELD,
            lambda at: f"in the field for a year or more: {starts[at]} to {ends[at]}",
        )
        if len(guessed := ends[inferred & ~table.left_out & ~np.isnat(ends)]):
            table.note(
                "dates without a year were read as running from "
                f"{in_words(guessed.min().item())} to {in_words(guessed.max().item())}. "
                "If that is wrong, give the newest poll's year with --year, or write the years."
            )
        both_given = (table.has("start") & (has_first & has_last)[:, 0]) | (spent > 0)
        one_day = (starts == ends) & ~both_given
        return Fieldwork(starts, ends, one_day)

    def _fill_years(
        self, start: Ints, end: Ints, blocks: Ints, latest: dt.date, any_contest: bool
    ) -> Mask:
        """Give every date its year, in place. Returns the rows whose year had to be inferred."""
        table = self.table
        turn = start[:, 1] - end[:, 1] > 6
        stated = years.year_cells(table, "year") * years.gives_polls_years(table)
        began = years.year_cells(table, "start_year")
        self._check_years(began, start, start, cycles=False)
        start[:, 0] = np.where(start[:, 0] == 0, began, start[:, 0])
        end[:, 0] = np.where((end[:, 0] == 0) & (start[:, 0] > 0), start[:, 0] + turn, end[:, 0])
        bare = (end[:, 0] == 0) & (end[:, 1] > 0)
        # Where every date has its year, a plain "Year" may be that of the coming election.
        cycles = years.is_plain_year(table) and not (table.has("cycle") or bare.any())
        self._check_years(stated, end - np.outer(turn, [1, 0, 0]), end, cycles=cycles)
        given, unsure = stated, turn
        if bare.any():
            given = years.years_above(table, stated)
            for role in ("cycle", "year") if any_contest else ():
                given = np.where(given > 0, given, years.year_cells(table, role))
            end[bare, 0] = np.where(
                given[bare], given[bare], self._years(end, bare, blocks, latest)
            )
            now, later = _gaps_to_neighbours(end, turn)
            end[:, 0] += bare & turn & (given > 0) & (later < now) & (later < NEARBY)
            unsure = turn & (np.minimum(now, later) >= NEARBY)
        start[:, 0] = np.where(start[:, 0] == 0, end[:, 0] - turn, start[:, 0])
        inferred: Mask = bare & ((given == 0) | unsure)
        return inferred

    def _check_years(self, stated: Ints, start: Ints, end: Ints, *, cycles: bool) -> None:
        fits = (start[:, 0] <= stated) & (stated <= end[:, 0] + LONGEST_CYCLE * cycles)
        self.table.fault(
            (stated > 0) & (end[:, 0] > 0) & ~fits,
            lambda at: f"the year contradicts the date: {stated[at]}, but dated in {end[at, 0]}",
        )

    def _years(self, end: Ints, wanted: Mask, blocks: Ints, latest: dt.date) -> Ints:
        leap = np.column_stack([np.full(len(end), 2000), end[:, 1:]])
        day_of_year = (_calendar(leap) - np.datetime64("1999-12-31")).astype(np.int64)
        dated = np.flatnonzero(end[:, 0] > 0)
        if len(dated) > wanted.sum():
            # Among dates that have years, one without lies near the row above it.
            above = dated[np.maximum(np.searchsorted(dated, np.flatnonzero(wanted)) - 1, 0)]
            gap = day_of_year[above] - day_of_year[wanted]
            near = end[above, 0] + np.round(gap / 366).astype(np.int64)
            newest = infer_years(day_of_year[wanted], np.arange(len(near)), latest)
            return np.where(near < newest, near, newest)
        return infer_years(day_of_year[wanted], blocks[wanted], latest)

    def _days(self, parts: Ints) -> Days:
        days = _calendar(parts)
        rolled = (days.astype("datetime64[M]").astype(np.int64) % 12 + 1 != parts[:, 1]) & (
            parts[:, 1] > 0
        )
        self.table.fault(rolled, lambda at: f"unreadable date: {parts[at, 0]} has no 29 February")
        return np.where((parts[:, 1] > 0) & (parts[:, 0] > 1), days, np.datetime64("NaT", "D"))


def shared_order(tables: Sequence[PollTable], given: bool | None) -> bool | None:
    """Whether the day is first, if all of one file's tables that show it agree."""
    shown = {DateReader(table, given).day_first for table in tables} - {None}
    return shown.pop() if len(shown) == 1 else None


def _gaps_to_neighbours(end: Ints, turn: Mask) -> NDArray[np.timedelta64]:
    """How far each row ends from the rows beside it, as dated and a year on: [2, row].

    That shows whether fieldwork over the new year is filed under its last day or its first.
    """
    others = np.flatnonzero(~turn & (end[:, 1] > 0))
    if not len(others):
        return np.full((2, len(end)), NEARBY)
    after = np.searchsorted(others, np.arange(len(end)))
    beside = _calendar(end)[others[np.clip([after - 1, after], 0, len(others) - 1)]]
    return np.array(
        [np.abs(beside - _calendar(end + np.array([on, 0, 0]))).min(axis=0) for on in (0, 1)]
    )


def _calendar(parts: Ints) -> Days:
    months = ((parts[:, 0] - 1970) * 12 + parts[:, 1] - 1).astype("datetime64[M]")
    days: Days = months.astype("datetime64[D]") + (parts[:, 2] - 1).astype("timedelta64[D]")
    return days


def _bare(text: str) -> str:
    return "" if is_missing(text := without_time(text)) else text
