"""Who was president."""

import datetime as dt
from typing import NamedTuple


class President(NamedTuple):
    since: dt.date
    party: str


PRESIDENTS = {
    "Harry S. Truman": President(dt.date(1945, 4, 12), "dem"),
    "Dwight D. Eisenhower": President(dt.date(1953, 1, 20), "rep"),
    "John F. Kennedy": President(dt.date(1961, 1, 20), "dem"),
    "Lyndon B. Johnson": President(dt.date(1963, 11, 22), "dem"),
    "Richard Nixon": President(dt.date(1969, 1, 20), "rep"),
    "Gerald Ford": President(dt.date(1974, 8, 9), "rep"),
    "Jimmy Carter": President(dt.date(1977, 1, 20), "dem"),
    "Ronald Reagan": President(dt.date(1981, 1, 20), "rep"),
    "George H.W. Bush": President(dt.date(1989, 1, 20), "rep"),
    "Bill Clinton": President(dt.date(1993, 1, 20), "dem"),
    "George W. Bush": President(dt.date(2001, 1, 20), "rep"),
    "Barack Obama": President(dt.date(2009, 1, 20), "dem"),
    "Donald Trump": President(dt.date(2017, 1, 20), "rep"),
    "Joe Biden": President(dt.date(2021, 1, 20), "dem"),
    "Donald Trump, again": President(dt.date(2025, 1, 20), "rep"),
}


def president_on(day: dt.date) -> President:
    return max(president for president in PRESIDENTS.values() if president.since <= day)
