"""Who stood, from where, and when the public knew it."""

from datetime import date
from typing import NamedTuple


class Ticket(NamedTuple):
    """`clinched` is a day by which the nomination was settled; `named`, the running mate."""

    candidate: str
    home: str
    clinched: date
    running_mate_home: str
    named: date


TICKETS = {
    1976: {
        "dem": Ticket("Jimmy Carter", "GA", date(1976, 7, 14), "MN", date(1976, 7, 15)),
        "rep": Ticket("Gerald Ford", "MI", date(1976, 8, 18), "KS", date(1976, 8, 19)),
    },
    1980: {
        "dem": Ticket("Jimmy Carter", "GA", date(1980, 6, 3), "MN", date(1980, 6, 3)),
        "rep": Ticket("Ronald Reagan", "CA", date(1980, 5, 26), "TX", date(1980, 7, 17)),
    },
    1984: {
        "dem": Ticket("Walter Mondale", "MN", date(1984, 6, 6), "NY", date(1984, 7, 12)),
        "rep": Ticket("Ronald Reagan", "CA", date(1984, 5, 8), "TX", date(1984, 5, 8)),
    },
    1988: {
        "dem": Ticket("Michael Dukakis", "MA", date(1988, 6, 7), "TX", date(1988, 7, 12)),
        "rep": Ticket("George H. W. Bush", "TX", date(1988, 4, 26), "IN", date(1988, 8, 16)),
    },
    1992: {
        "dem": Ticket("Bill Clinton", "AR", date(1992, 6, 2), "TN", date(1992, 7, 9)),
        "rep": Ticket("George H. W. Bush", "TX", date(1992, 5, 5), "IN", date(1992, 5, 5)),
    },
    1996: {
        "dem": Ticket("Bill Clinton", "AR", date(1996, 3, 26), "TN", date(1996, 3, 26)),
        "rep": Ticket("Bob Dole", "KS", date(1996, 3, 26), "NY", date(1996, 8, 10)),
    },
    2000: {
        "dem": Ticket("Al Gore", "TN", date(2000, 3, 14), "CT", date(2000, 8, 8)),
        "rep": Ticket("George W. Bush", "TX", date(2000, 3, 14), "WY", date(2000, 7, 25)),
    },
    2004: {
        "dem": Ticket("John Kerry", "MA", date(2004, 3, 13), "NC", date(2004, 7, 6)),
        "rep": Ticket("George W. Bush", "TX", date(2004, 3, 10), "WY", date(2004, 3, 10)),
    },
    2008: {
        "dem": Ticket("Barack Obama", "IL", date(2008, 6, 3), "DE", date(2008, 8, 23)),
        "rep": Ticket("John McCain", "AZ", date(2008, 3, 4), "AK", date(2008, 8, 29)),
    },
    2012: {
        "dem": Ticket("Barack Obama", "IL", date(2012, 4, 3), "DE", date(2012, 4, 3)),
        "rep": Ticket("Mitt Romney", "MA", date(2012, 5, 29), "WI", date(2012, 8, 11)),
    },
    2016: {
        "dem": Ticket("Hillary Clinton", "NY", date(2016, 6, 6), "VA", date(2016, 7, 22)),
        "rep": Ticket("Donald Trump", "NY", date(2016, 5, 26), "IN", date(2016, 7, 15)),
    },
    2020: {
        "dem": Ticket("Joe Biden", "DE", date(2020, 6, 5), "CA", date(2020, 8, 11)),
        "rep": Ticket("Donald Trump", "FL", date(2020, 3, 17), "IN", date(2020, 3, 17)),
    },
    2024: {
        "dem": Ticket("Kamala Harris", "CA", date(2024, 7, 22), "MN", date(2024, 8, 6)),
        "rep": Ticket("Donald Trump", "FL", date(2024, 3, 12), "OH", date(2024, 7, 15)),
    },
}
OTHER_NAMES = {
    "Hillary Clinton": ("Hillary Rodham Clinton",),
    "Joe Biden": ("Joseph R. Biden Jr.", "Joseph Biden"),
    "Donald Trump": ("Donald J. Trump",),
}
# The day a president who could stand again launched a campaign or, in 2024, withdrew from it.
PRESIDENT_DECIDED = {
    1980: date(1979, 12, 4),
    1984: date(1984, 1, 29),
    1992: date(1992, 2, 12),
    1996: date(1995, 4, 14),
    2004: date(2003, 5, 16),
    2012: date(2011, 4, 4),
    2020: date(2019, 6, 18),
    2024: date(2024, 7, 21),
}
