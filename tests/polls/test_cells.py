import contextlib
import datetime as dt
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hustings.polls import cells
from hustings.polls.cells import CellError
from hustings.polls.dates import parse_span
from hustings.polls.people import person, same_person
from hustings.polls.races import RaceFinder
from hustings.polls.vocabulary import clean


def span(text, day_first=False):
    return " ".join(f"{y}-{m}-{d}" for y, m, d in parse_span(text, day_first))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2016-11-03", "2016-11-3 2016-11-3"),
        ("2016/11/03", "2016-11-3 2016-11-3"),
        ("2016-11-03T23:16:30-05:00", "2016-11-3 2016-11-3"),
        ("2016-11-03 00:00:00", "2016-11-3 2016-11-3"),
        ("11/3/16 6:29 PM", "2016-11-3 2016-11-3"),
        ("11-03-2016", "2016-11-3 2016-11-3"),
        ("11/3/98", "1998-11-3 1998-11-3"),
        ("3-Nov-16", "2016-11-3 2016-11-3"),
        ("03NOV2016", "2016-11-3 2016-11-3"),
        ("3-Nov", "0-11-3 0-11-3"),
        ("Thursday, November 3rd, 2016", "2016-11-3 2016-11-3"),
        ("3rd of Nov. '16", "2016-11-3 2016-11-3"),
        ("through November 3, 2016", "2016-11-3 2016-11-3"),
        ("20161103", "2016-11-3 2016-11-3"),
        ("42677", "2016-11-3 2016-11-3"),
        ("42677.75", "2016-11-3 2016-11-3"),
        ("1478131200000", "2016-11-3 2016-11-3"),
        ("Oct 30 - Nov 2", "0-10-30 0-11-2"),
        ("Oct 30-Nov 2", "0-10-30 0-11-2"),
        ("Nov 3-16", "0-11-3 0-11-16"),
        ("3-16 Nov", "0-11-3 0-11-16"),
        ("Sept. 3–5, 2016", "2016-9-3 2016-9-5"),
        ("3–5 September 2016", "2016-9-3 2016-9-5"),
        ("30 Oct – 2 Nov 2016", "2016-10-30 2016-11-2"),
        ("October 30 to November 2, 2016", "2016-10-30 2016-11-2"),
        ("Dec 28 – Jan 3, 2016", "2015-12-28 2016-1-3"),
        ("Dec 28, 2015 – Jan 3", "2015-12-28 2016-1-3"),
        ("December 28, 2015–January 3, 2016", "2015-12-28 2016-1-3"),
        ("12/30, 2025 - 1/1, 2026", "2025-12-30 2026-1-1"),
        ("2/27 - 3/3, 2026", "2026-2-27 2026-3-3"),
        ("9/7 - 9/26", "0-9-7 0-9-26"),
        ("9/7-26", "0-9-7 0-9-26"),
        ("10/1-3/16", "2016-10-1 2016-10-3"),
        ("10/1-3/2016", "2016-10-1 2016-10-3"),
        ("10/28-11/12", "0-10-28 0-11-12"),
        ("1/28-2/12", "0-1-28 0-2-12"),
        ("10/28/16-11/2/16", "2016-10-28 2016-11-2"),
        ("2016-10-28 - 2016-11-02", "2016-10-28 2016-11-2"),
        ("2016-10-28/2016-11-02", "2016-10-28 2016-11-2"),
        ("2016-10-28 to 2016-11-02", "2016-10-28 2016-11-2"),
        ("Sep 3–5 & 8–10, 2020", "2020-9-3 2020-9-10"),
        ("February 2020", "2020-2-1 2020-2-29"),
        ("July–August 2020", "2020-7-1 2020-8-31"),
        ("Oct 12-10, 2020", "2020-10-12 2020-10-10"),
    ],
)
def test_dates_as_people_write_them(text, expected):
    assert span(text) == expected


def test_day_first():
    assert span("03.11.2016", True) == "2016-11-3 2016-11-3"
    assert span("28/10 - 2/11/16", True) == "2016-10-28 2016-11-2"
    assert span("1-3/11/2016", True) == "2016-11-1 2016-11-3"


@pytest.mark.parametrize(
    "text", ["soon", "2016", "17", "13/45/2016", "2/30/2016", "Feb 29, 2015", "Nov 00", "1/1/216"]
)
def test_what_is_no_date(text):
    with pytest.raises(CellError, match="unreadable date"):
        parse_span(text, False)


@given(
    st.dates(dt.date(1970, 1, 1), dt.date(2060, 1, 1)),
    st.integers(0, 60),
    st.sampled_from(["%Y-%m-%d", "%m/%d/%Y", "%m/%d/%y", "%b %d, %Y", "%d %B %Y", "%d-%b-%y"]),
    st.sampled_from([" - ", "–", " to "]),
)
def test_any_range_reads_back(start, days, style, between):
    end = start + dt.timedelta(days)
    first, last = parse_span(f"{start:{style}}{between}{end:{style}}", False)
    assert (dt.date(*first), dt.date(*last)) == (start, end)


@pytest.mark.parametrize(
    ("text", "n", "population"),
    [
        ("1,004 LV", 1004, "lv"),
        ("1,004LV", 1004, "lv"),
        ("1 004 (RV)", 1004, "rv"),
        ("1.004", 1004, ""),
        ("1.004,0", 1004, ""),
        ("n = 800 likely voters", 800, "lv"),
        ("~600 adults", 600, "a"),
        ("1.2k", 1200, ""),
        ("1.00E+03", 1000, ""),
        ("600.0", 600, ""),
        ("– (V)", None, "v"),
        ("N/A", None, ""),
        ("--", None, ""),
        ("400 Republican primary voters", 400, "subgroup"),
    ],
)
def test_samples(text, n, population):
    size = cells.parse_sample(text)
    assert (None if math.isnan(size) else size, cells.parse_population(text)) == (n, population)


@pytest.mark.parametrize("text", ["-500", "1.2", "3.5%", "1e99", "6O0"])
def test_what_is_no_sample(text):
    with pytest.raises(CellError, match="sample size"):
        cells.parse_sample(text)


@pytest.mark.parametrize(
    ("text", "race"),
    [
        *((text, "NH") for text in ("NH", "nh", "N.H.", "NEW  HAMPSHIRE")),
        *((text, "US") for text in ("", "--", "U.S.", "National", "United States", "Nat'l")),
        *((text, "DC") for text in ("D.C.", "Washington, D.C.", "District of Columbia")),
        *((text, "ME-2") for text in ("Maine CD-2", "ME-02", "ME2", "M2", "Maine 2nd")),
        ("Maine's second congressional district", "ME-2"),
        ("Nebraska (CD 2)", "NE-2"),
        ("Maine (statewide)", "ME"),
        ("Maine at-large", "ME"),
        ("Washington", "WA"),
        ("W.Va.", "WV"),
        ("Virginia", "VA"),
        ("IN", "IN"),
        ("ND President", "ND"),
        ("2020 United States presidential election in Indiana", "IN"),
        ("Ohio: Trump vs. Biden", "OH"),
    ],
)
def test_races(president, text, race):
    assert RaceFinder(president).find(text).race == race


@pytest.mark.parametrize(
    ("written", "known", "same"),
    [
        ("Robert P. Casey Jr.", "Bob Casey", True),
        ("CLINTON, HILLARY", "Hillary Rodham Clinton", True),
        ("J.D. Vance", "James David Vance", True),
        ("Kevin de Leon", "Kevin de León", True),
        ("Cortez Masto", "Catherine Cortez Masto", True),
        ("Harris/Walz", "Kamala Harris", True),
        ("Michelle Obama", "Barack Obama", False),
        ("Michelle Obama", "Obama", False),
        ("Chris Sununu", "John E. Sununu", False),
        ("Donald Trump Jr.", "Trump", False),
        ("Donald Trump Jr.", "Donald Trump Jr.", True),
    ],
)
def test_people(written, known, same):
    assert same_person(person(written), person(known)) is same


def test_cells_lose_what_cannot_be_seen():
    assert clean("\x1b[32mAc\u200bme\x1b[0m\0") == "Acme"
    assert cells.parse_share(clean("\uff14\uff17\uff05²")) == 47


PIECES = [*"0123456789 ,./-–:%<()[]^@'T", "Nov", "2016", "31", "00", " to ", "LV", "CD", "e", "٣"]
ANYTHING = st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.slow
@settings(max_examples=600)
@given(ANYTHING, st.booleans())
def test_any_cell_gives_a_value_or_a_clear_error(president, text, day_first):
    text = clean(text)
    with contextlib.suppress(CellError):
        for year, month, day in parse_span(text, day_first):
            assert dt.date(year or 2000, month, day).year >= 1900
    with contextlib.suppress(CellError):
        assert not cells.parse_share(text) < 0
    with contextlib.suppress(CellError):
        assert not cells.parse_sample(text) < 1
    with contextlib.suppress(CellError):
        found = RaceFinder(president).find(text)
        assert found.reason or found.race in (*president.races, "US")
