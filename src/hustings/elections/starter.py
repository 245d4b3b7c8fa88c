"""Commented election files to start from."""

import datetime as dt

from hustings.elections.election import Election
from hustings.elections.schema import FORMAT

OWN_CONTEST = """\
# An election for hustings. It runs as it is; make it yours by changing the names and the date.
# A line that starts with # is a comment: remove the # to use the setting.
format = {format}
name = "my-election"
title = "Mayor of Springfield"
date = {date}  # election day: year-month-day

# Two sides or more: add a table for each. A lone number for a share or a lean is the first side's
# part of the vote for the first two. A poll file may name a side by its key (blue), its name, an
# alias or its candidate.
[parties.blue]
name = "Blue Party"
candidate = "Ada Rivera"
# aliases = ["Blues"]

[parties.gold]
name = "Gold Party"
candidate = "Ben Okafor"

# One table for each race. With only one, a poll file needs no race column.
[races.mayor]
name = "Springfield"
# What you would expect without polls: 52%, give or take 8 points (one standard deviation).
# prior = {{ share = 0.52, sd = 0.08 }}

# For a council or a legislature, add a table for each seat, and say how they are counted.
# [races.north]
# name = "North ward"
# seats = 1
# candidates.blue = "Cai Lund"
# candidates.gold = "Dara Novak"
# lean = 0.55          # the first side's share here when the overall vote is tied
# incumbent = "blue"   # or "none" for an open seat

# [counting]
# body = "the council"
# held = {{ blue = 3, gold = 2 }}   # seats that are not up for election
# tie_break = "blue"              # who wins with exactly half of all seats
"""

EXTENSION = """\
# Changes to a built-in election. What this file does not say stays as it is there.
# `hustings elections {name}` prints all of it.
# A line that starts with # is a comment: remove the # to use the setting.
format = {format}
extends = "{name}"
"""
ONE_RACE = """
# [parties.{first}]
# candidate = "Ada Rivera"   # who leads it, or stands in its place
# aliases = ["Rivera list"]  # other headers that your polls give it
"""
MANY_RACES = """\
# unset = ["races.{race}.lean"]   # keys to take out

# [parties.{first}]
# candidate = "Ada Rivera"   # one nominee for every race that names none of its own

# [races.{race}]
# candidates.{second} = {{ name = "Ben Okafor", aliases = ["Benjamin Okafor"] }}
# lean = 0.52          # the {first} share of the two-party vote when the nation is tied
# incumbent = "none"   # "{first}", "{second}", or "none" for an open seat
"""


def starter_toml(*, today: dt.date, extends: Election | None = None) -> str:
    """A one-race election three months off, or a file that extends a built-in election."""
    if extends is None:
        return OWN_CONTEST.format(format=FORMAT, date=today + dt.timedelta(weeks=13))
    first, second, *_ = extends.sides
    race = next((code for code, race in extends.races.items() if race.lean), None)
    text = EXTENSION + (MANY_RACES if race else ONE_RACE)
    return text.format(format=FORMAT, name=extends.name, race=race, first=first, second=second)
