"""One cell's date, or range of dates, as people write them."""

import calendar
import datetime as dt
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from hustings.polls.cells import CellError
from hustings.polls.vocabulary import VOCABULARY
from hustings.tables.headers import squash

MONTHS = {
    name[:length]: number
    for number, name in enumerate(VOCABULARY["dates"]["months"], start=1)
    for length in (3, 4, len(name))
}
TIME = re.compile(
    r"(?:(?<=[0-9])t|\b)[0-9]{1,2}:[0-9]{2}(:[0-9]{2}([.,][0-9]+)?)?\s?([ap]\.?m\b\.?)?"
    r"\s?(z\b|utc\b|gmt\b|[ecmp][sd]?t\b)?([+-][0-9]{2}(:?[0-9]{2})?$)?",
    re.IGNORECASE,
)
FILLER = re.compile(
    rf"\b({'|'.join(VOCABULARY['dates']['filler'])})\b|(?<=[0-9])(st|nd|rd|th|er|o|º)\b"
)
BETWEEN = re.compile(rf"\b({'|'.join(VOCABULARY['dates']['between'])})\b|[-\u2010-\u2015−~&→]+")
WORD = re.compile(r"[^\W\d_]{3,}")
ENGLISH = {*MONTHS, *VOCABULARY["dates"]["filler"], *VOCABULARY["dates"]["between"]}
LANGUAGES = ("de", "de_AT", "fr", "es", "pt", "nl", "da", "nb", "sv", "fi")
QUARTER = re.compile(r"(?:([0-9]{4})[- ]?)?[qk]([1-4])(?(1)|[- ]([0-9]{4}))")
WITH_SLASHES = re.compile(r"([1-9][0-9]?)/([1-9][0-9]?)/([0-9]{2,4})")
SPREADSHEET_EPOCH = dt.date(1899, 12, 30)
LEAP_YEAR = 2000


class Day(NamedTuple):
    """A date, with 0 for each part that is not written."""

    year: int
    month: int
    day: int


Span = tuple[Day, Day]


def without_time(text: str) -> str:
    return TIME.sub("", text).strip() if ":" in text else text


@lru_cache(maxsize=1 << 15)
def parse_span(text: str, day_first: bool) -> Span:
    """The first and last day that a cell gives. Their year is 0 if it gives none.

    >>> parse_span("Dec 30 – Jan 2, 2016", False)
    (Day(year=2015, month=12, day=30), Day(year=2016, month=1, day=2))
    >>> parse_span("1-3/10", True)
    (Day(year=0, month=10, day=1), Day(year=0, month=10, day=3))
    """
    spans: Iterable[Span]
    if numbers := WITH_SLASHES.fullmatch(text):
        # The commonest cell of all, which needs no tidying.
        month, day = (numbers[2], numbers[1]) if day_first else (numbers[1], numbers[2])
        spans = [(Day(year, int(month), int(day)),) * 2 for year in _year(numbers[3])]
    else:
        plain = WORD.sub(_in_english, without_time(text).casefold().replace("t/m", "-"))
        plain = BETWEEN.sub("-", FILLER.sub("", plain))
        plain = " ".join(plain.replace("'", " ").replace("’", " ").split()).strip(" ,()")
        plain = plain.removeprefix("- ")  # "through August 15"
        spans = _readings(plain, day_first) if len(plain) <= 80 else ()
    for span in spans:
        if all(map(_exists, span)):
            return span
    raise CellError(f"unreadable date: {text!r}")


@lru_cache(maxsize=1 << 15)
def read_span(text: str, day_first: bool) -> Span | None:
    """As `parse_span`, with None for a cell that is no date."""
    try:
        return parse_span(text, day_first)
    except CellError:
        return None


def is_date(text: str) -> bool:
    return bool(read_span(text, True) or read_span(text, False))


def _in_english(word: re.Match[str]) -> str:
    return word[0] if word[0] in ENGLISH else _other_months().get(squash(word[0]), word[0])


@cache
def _other_months() -> dict[str, str]:
    """The English for each name of a month in the `LANGUAGES`, and for its first letters."""
    from babel.dates import get_month_names

    meant: dict[str, set[int]] = {}
    for language, context in product(LANGUAGES, ("format", "stand-alone")):
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, context, language).items():  # type: ignore[arg-type]
                for letters in (3, 4, len(name)):
                    meant.setdefault(squash(name)[:letters], set()).add(number)
    english = VOCABULARY["dates"]["months"]
    return {name: english[min(months) - 1] for name, months in meant.items() if len(months) == 1}


def _readings(text: str, day_first: bool) -> Iterator[Span]:
    if counted := _counted(text):
        yield counted, counted
        return
    if quarter := QUARTER.fullmatch(text):
        year, last = int(quarter[1] or quarter[3] or 0), 3 * int(quarter[2])
        yield _completed(Day(year, last - 2, 0), Day(year, last, 0))
        return
    # "3-Nov-16" and "2016-11-03" are single dates, but "Nov 3-16" is a range.
    if "-" not in text or re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+){1,2}", text):
        whole = [day for day in _days(text, day_first) if day.month]
        if whole:
            yield _completed(whole[0], whole[0])
            return
    text = re.sub(r"(?<=-[0-9]{2})/(?=[0-9]{4}-)", " - ", text)
    cuts = [found.start() for found in re.finditer("-", text)]
    spans = [
        _completed(first, last)
        for cut in cuts
        for first in _days(text[:cut], day_first)
        for last in _days(text[cut + 1 :], day_first)
        if (first.month or last.month) and bool(first.day) == bool(last.day)
        if first.day or last.year
        # The "10/29" of "10/29 - 11/2" is not the 10th of some month in 2029.
        if first.month or not first.year
        # "10/1-3/16" may end on the 3rd of 2016, but only when written so, with the month first.
        if last.month
        or not re.fullmatch(r"[0-9]+[./][0-9]{2}", text[cut + 1 :].strip())
        or not (day_first or " " in text)
    ]
    if len(cuts) > 1 and not spans and re.search("[a-z]", text):
        spans = list(_in_waves(text, cuts, day_first))
    yield from sorted((span for span in spans if all(map(_exists, span))), key=_oddness)


def _in_waves(text: str, cuts: list[int], day_first: bool) -> Iterator[Span]:
    """From the first day to the last of "Sep 3-5 & 8-10, 2020"."""
    months = [MONTHS[word] for word in re.findall("[a-z]+", text) if word in MONTHS]
    for first in _days(text[: cuts[0]], day_first) if months else ():
        for last in _days(text[cuts[-1] + 1 :], day_first):
            if first.day and last.day:
                yield _completed(first._replace(month=months[0]), last._replace(month=months[-1]))


def _counted(text: str) -> Day | None:
    """A date as one number: 20161108, a spreadsheet's days, or Unix (milli)seconds."""
    if not re.fullmatch(r"[0-9]{5,13}([.,][0-9]+)?", text):
        return None
    number = int(float(text.replace(",", ".")))
    if 19_000_000 < number < 22_000_000:
        return Day(number // 10_000, number // 100 % 100, number % 100)
    if 10_000 < number < 80_000:
        date = SPREADSHEET_EPOCH + dt.timedelta(days=number)
    elif 10**8 < number < 4 * 10**9 or 10**11 < number < 4 * 10**12:
        date = dt.date(1970, 1, 1) + dt.timedelta(
            seconds=number // (1000 if number > 10**11 else 1)
        )
    else:
        return None
    return Day(date.year, date.month, date.day)


def _days(text: str, day_first: bool) -> list[Day]:
    """What one end of a range may mean."""
    text = text.strip()
    if re.search(r"[^a-z0-9 ,./-]| -|- ", text):
        return []
    parts = re.findall("[0-9]+|[a-z]+", text)
    if "-" in text and text.count("-") != len(parts) - 1:
        return []
    names = [part for part in parts if part.isalpha()]
    digits = [part for part in parts if part.isdigit()]
    if len(names) > 1 or any(len(part) not in (1, 2, 4) for part in digits):
        return []
    if names:
        return _with_month(MONTHS[names[0]], digits) if names[0] in MONTHS else []
    numbers = [int(part) for part in digits]
    if 0 in numbers[:1] or (len(numbers) == 3 and numbers[1] == 0):
        return []
    match [len(part) == 4 for part in digits]:
        case [False]:
            return [Day(0, 0, numbers[0])]
        case [True, False, False] if numbers[2]:
            return [Day(*numbers)]
        case [False, True]:
            return [Day(numbers[1], 0, numbers[0])]
        case [False, False] if numbers[1]:
            month, day = numbers[::-1] if day_first else numbers
            return [Day(0, month, day), *(Day(year, 0, numbers[0]) for year in _year(digits[1]))]
        case [False, False, _]:
            month, day = numbers[1::-1] if day_first else numbers[:2]
            return [Day(year, month, day) for year in _year(digits[2])]
    return []


def _with_month(month: int, digits: list[str]) -> list[Day]:
    digits = sorted(digits, key=lambda part: len(part) == 4)
    if not digits:
        return [Day(0, month, 0)]
    if len(digits[0]) == 4:
        return [Day(int(digits[0]), month, 0)] if len(digits) == 1 else []
    if len(digits) > 2 or not int(digits[0]):
        return []
    return [Day(year, month, int(digits[0])) for year in (_year(digits[1]) if digits[1:] else [0])]


def _year(digits: str) -> list[int]:
    if len(digits) == 2:
        return [int(digits) + (2000 if int(digits) < 69 else 1900)]
    return [int(digits)] if len(digits) == 4 and int(digits) else []


def _completed(first: Day, last: Day) -> Span:
    """Each end takes the month and year that it lacks from the other."""
    months = first.month or last.month, last.month or first.month
    turn = crosses_new_year(*months)
    years = (
        first.year or (last.year and last.year - turn),
        last.year or (first.year and first.year + turn),
    )
    # A February with no year must fit whichever year it is given later.
    last_day = last.day or calendar.monthrange(years[1] or LEAP_YEAR + 1, months[1])[1]
    return Day(years[0], months[0], first.day or 1), Day(years[1], months[1], last_day)


def crosses_new_year(first_month: int, last_month: int) -> bool:
    """December to January does; October to September is a mistake."""
    return first_month - last_month > 6


def _exists(day: Day) -> bool:
    if not (1 <= day.month <= 12 and (day.year == 0 or 1900 <= day.year <= 2200)):
        return False
    return (
        1 <= day.day <= 28
        or 1 <= day.day <= calendar.monthrange(day.year or LEAP_YEAR, day.month)[1]
    )


def length(span: Span) -> int:
    """Days from the first to the last."""
    first, last = span
    if first.year and last.year:
        return (dt.date(*last) - dt.date(*first)).days
    days = (dt.date(LEAP_YEAR, *last[1:]) - dt.date(LEAP_YEAR, *first[1:])).days
    return days + 366 * crosses_new_year(first.month, last.month)


def _oddness(span: Span) -> tuple[bool, bool]:
    """Ranks the readings of "10/1-3/16": a poll ends after it starts, and soon after."""
    return not 0 <= length(span) <= 92, span[1].year != 0
