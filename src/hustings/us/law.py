"""Election day, and each state's electors."""

import datetime as dt

from hustings.elections.countries import general_election_day

FIRST_CENSUS = 1970
# Electors after the censuses of 1970, 1980, 1990, 2000, 2010 and 2020.
ELECTORS = {
    "AK": (3, 3, 3, 3, 3, 3),
    "AL": (9, 9, 9, 9, 9, 9),
    "AR": (6, 6, 6, 6, 6, 6),
    "AZ": (6, 7, 8, 10, 11, 11),
    "CA": (45, 47, 54, 55, 55, 54),
    "CO": (7, 8, 8, 9, 9, 10),
    "CT": (8, 8, 8, 7, 7, 7),
    "DC": (3, 3, 3, 3, 3, 3),
    "DE": (3, 3, 3, 3, 3, 3),
    "FL": (17, 21, 25, 27, 29, 30),
    "GA": (12, 12, 13, 15, 16, 16),
    "HI": (4, 4, 4, 4, 4, 4),
    "IA": (8, 8, 7, 7, 6, 6),
    "ID": (4, 4, 4, 4, 4, 4),
    "IL": (26, 24, 22, 21, 20, 19),
    "IN": (13, 12, 12, 11, 11, 11),
    "KS": (7, 7, 6, 6, 6, 6),
    "KY": (9, 9, 8, 8, 8, 8),
    "LA": (10, 10, 9, 9, 8, 8),
    "MA": (14, 13, 12, 12, 11, 11),
    "MD": (10, 10, 10, 10, 10, 10),
    "ME": (4, 4, 4, 4, 4, 4),
    "MI": (21, 20, 18, 17, 16, 15),
    "MN": (10, 10, 10, 10, 10, 10),
    "MO": (12, 11, 11, 11, 10, 10),
    "MS": (7, 7, 7, 6, 6, 6),
    "MT": (4, 4, 3, 3, 3, 4),
    "NC": (13, 13, 14, 15, 15, 16),
    "ND": (3, 3, 3, 3, 3, 3),
    "NE": (5, 5, 5, 5, 5, 5),
    "NH": (4, 4, 4, 4, 4, 4),
    "NJ": (17, 16, 15, 15, 14, 14),
    "NM": (4, 5, 5, 5, 5, 5),
    "NV": (3, 4, 4, 5, 6, 6),
    "NY": (41, 36, 33, 31, 29, 28),
    "OH": (25, 23, 21, 20, 18, 17),
    "OK": (8, 8, 8, 7, 7, 7),
    "OR": (6, 7, 7, 7, 7, 8),
    "PA": (27, 25, 23, 21, 20, 19),
    "RI": (4, 4, 4, 4, 4, 4),
    "SC": (8, 8, 8, 8, 9, 9),
    "SD": (4, 3, 3, 3, 3, 3),
    "TN": (10, 11, 11, 11, 11, 11),
    "TX": (26, 29, 32, 34, 38, 40),
    "UT": (4, 5, 5, 5, 6, 6),
    "VA": (12, 12, 13, 13, 13, 13),
    "VT": (3, 3, 3, 3, 3, 3),
    "WA": (9, 10, 11, 11, 12, 12),
    "WI": (11, 11, 11, 10, 10, 10),
    "WV": (6, 6, 5, 5, 5, 4),
    "WY": (3, 3, 3, 3, 3, 3),
}


def election_day(year: int) -> dt.date:
    """The Tuesday after the first Monday in November.

    >>> election_day(2016)
    datetime.date(2016, 11, 8)
    """
    return general_election_day("US", year)


def census(year: int) -> int:
    """The census by which the seats and district lines of an election year were drawn."""
    return (year - 2) // 10 * 10


def electors(state: str, year: int) -> int:
    """A state's electors, its districts' included."""
    return ELECTORS[state][(census(year) - FIRST_CENSUS) // 10]


def counted(year: int) -> dt.date:
    """The day by which an election's votes are all certified: Congress counts the electors."""
    return dt.date(year + 1, 1, 6)
