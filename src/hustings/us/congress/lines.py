"""When a House district's lines were drawn, and when the public knew them."""

import datetime as dt

from hustings.us.congress.contests import Contest
from hustings.us.congress.facts import Redraw, facts
from hustings.us.congress.returns import PRIMARIES_OVER
from hustings.us.law import census, electors

# The last state to redraw after a census, Kansas in 2012, had its lines on this day.
CENSUS_LINES_SET = (6, 7)


def is_at_large(contest: Contest) -> bool:
    return electors(contest.state, contest.year) == 3


def lines_drawn(contest: Contest, year: int) -> int:
    """The first election on the lines that a district of this number had in `year`."""
    used = [redraw.year for redraw in _redraws(contest) if not redraw.abandoned]
    return max([census(year) + 2, *(drawn for drawn in used if drawn <= year)])


def is_redrawn(contest: Contest) -> bool:
    if contest.office != "house" or is_at_large(contest):
        return False
    return lines_drawn(contest, contest.year) == contest.year


def lines_known(contest: Contest, year: int) -> dt.date:
    """A day by which the lines that the district had in `year` were set."""
    drawn = lines_drawn(contest, year)
    for redraw in _redraws(contest):
        if redraw.year == drawn:
            return redraw.known or dt.date(drawn, *PRIMARIES_OVER)
    return dt.date(drawn, *CENSUS_LINES_SET)


def abandoned(contest: Contest, year: int | None = None) -> tuple[dt.date, dt.date] | None:
    """The days from which and until which lines that were never used were expected for `year`."""
    for redraw in _redraws(contest):
        if redraw.year == (year or contest.year) and redraw.known and redraw.abandoned:
            return redraw.known, redraw.abandoned
    return None


def _redraws(contest: Contest) -> list[Redraw]:
    return [
        redraw
        for redraw in facts().redraws
        if (contest.office, contest.state) == ("house", redraw.state)
        and (not redraw.districts or int(contest.seat) in redraw.districts)
    ]
