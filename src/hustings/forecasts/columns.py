"""A key to the columns of the tables that `--out` writes."""

from collections.abc import Mapping

import pandas as pd

from hustings.model.shares import LEVELS

COMMON = {
    "race": "The race's code.",
    "name": "The name of the race or district.",
    "party": "The party's key in the election file.",
    "share": "The mean share of the vote, from 0 to 1, without undecided voters.",
    "sd": "The standard deviation of that figure.",
    **{k: f"The figure is this or less with a chance of {100 * p:g}%." for k, p in LEVELS.items()},
}
MEANINGS = {
    "races": {
        "candidate": "The candidate's short name, where one is named.",
        "win": "The chance of the most votes, from 0 to 1.",
        "seats": "The seats or electors at stake in the race.",
        "as_of": "The day of the forecast.",
        "lead": "`share` less that of `rival`, as on the page: 0.031 is 3.1 points ahead.",
        "rival": "The strongest other party in the race.",
    },
    "outcome": {
        "party": "A party's key, or `tie`, or `none` for no majority.",
        "win": "The chance of that outcome; in a parliament, of a majority alone.",
        "seats": "The mean number of seats or electors.",
        "largest": "The chance of the most seats.",
        "threshold": "The chance of clearing the threshold.",
        "qualifies": "The chance of list seats, by the threshold or by a waiver.",
    },
    "seats": {"seats": "A total.", "chance": "The chance of exactly that total."},
    "tipping_points": {"chance": "The chance that this race gives the winner the deciding seat."},
    "house_effects": {
        "pollster": "The firm.",
        "polls": "How many of its polls were used.",
        "effect": "Its tilt in the margin between the two leaders: 0.02 is two points.",
    },
    "rounds": {
        "outright": "The chance of winning in the first round.",
        "runoff": "The chance of being in a runoff.",
        "win": "The chance of winning in either round.",
    },
    "runoffs": {
        "rival": "The other party in the runoff.",
        "chance": "The chance that this runoff takes place.",
        "win": "If it does, the chance that `party` wins it.",
        "polls": "How many polls of it were used.",
    },
    "coalitions": {
        "coalition": "Its name in the election file.",
        "majority": "The chance that its parties have a majority together.",
        "seats": "Their mean number of seats.",
        "parties": "Their keys.",
    },
    "districts": {
        "district": "The district's code.",
        "region": "Its region.",
        "list": "The list on the ballot, where a party has several.",
        "win": "The chance of a seat there.",
        "seats": "The mean number of seats there.",
    },
    "trend": {"date": "The day whose opinion is estimated."},
}


def column_key(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each `column` of each `file` of results, with its `meaning`."""
    rows = [
        (f"{name}.csv", column, (COMMON | own)[column])
        for name, table in tables.items()
        if (own := MEANINGS.get(name.removesuffix("_without_what_if")))
        for column in table.columns
        if column in COMMON | own
    ]
    return pd.DataFrame(rows, columns=["file", "column", "meaning"])
