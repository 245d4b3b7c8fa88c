"""How US forecasts are judged: on which shares, in which races, and against which last result."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from hustings.catalogue import path
from hustings.elections import NATION, Election
from hustings.us import congress, president
from hustings.us.law import census, election_day
from hustings.us.offices import is_us_general
from hustings.us.public_sets import LATE_POLLS, POLL_SETS

# Leans are quoted toward the first.
MAJOR_PARTIES = ("dem", "rep")
# Its share is so lopsided, and so seldom polled, that it would swamp a mean of squared errors.
CAPITAL = "DC"
# Years back to the seat's last election, latest first. Two states elect a governor every two.
TERMS = {"president": (4,), "senate": (6,), "house": (2,), "governor": (2, 4)}


def compared_parties(election: Election, race: str) -> tuple[str, ...]:
    """Those whose shares of a race are scored: its final ballot, or in the US the major parties.

    Forecasters there publish the two-party share, whoever else stands.
    """
    if is_us_general(election):
        return tuple(side for side in election.sides if side in MAJOR_PARTIES)
    return election.ballot(race, election.date)


def outlying_races(election: Election) -> list[str]:
    """The races that are left out of the errors of shares."""
    return [CAPITAL] if election.office == "president" else []


def dated_poll_set(election: Election) -> str | None:
    """The set with the same surveys as the election's own, and the days on which they came out."""
    name = f"{election.dataset}-dated"
    return name if name in POLL_SETS else None


def contest_name(election: Election, race: str) -> str:
    """What a poll of `race` is about. A year's offices share one generic ballot."""
    if race == NATION and election.office in ("senate", "house", "governor"):
        return f"{election.date.year} generic"
    return f"{election.name} {race}"


def last_shares(election: Election) -> pd.DataFrame:
    """By race and party, the shares when a seat was last contested on its lines, if on file."""
    year, shares = election.date.year, pd.Series(np.nan, list(election.races))
    if not is_us_general(election):
        return pd.DataFrame(index=shares.index)
    for back in TERMS[election.office]:
        if election.office == "president":
            shares = shares.fillna(president.results(year - back)["share"])
        elif year - back >= congress.derive.FIRST_YEAR[election.office]:
            shares = shares.fillna(congress.results(election.office, year - back)["share"])
    if election.office == "house":
        new_lines = census(year) != census(year - 2)
        redrawn = np.array([race.redrawn for race in election.races.values()])
        shares = shares.mask(redrawn | new_lines)
    return pd.DataFrame({"dem": shares, "rep": 1 - shares})


def late_polls() -> pd.DataFrame:
    """Polls of a Democrat, `first`, against a Republican on an even year's election day.

    The file carries each race's result, so it needs neither election files nor the poll reader.
    """
    return _late_polls(path(LATE_POLLS))


@cache
def _late_polls(file: Path) -> pd.DataFrame:
    table = pd.read_csv(file)
    held = pd.to_datetime(table["electiondate"], format="%m/%d/%Y")
    general = held.dt.date == table["year"].map(election_day)
    rivals = (table["cand1_party"] == "DEM") & (table["cand2_party"] == "REP")
    polls = pd.DataFrame(
        {
            "pollster": table["pollster"],
            "contest": table["race_id"],
            "held": held,
            "days_left": (held - pd.to_datetime(table["polldate"], format="%m/%d/%Y")).dt.days,
            "n": table["samplesize"],
            "first": table["cand1_pct"] / 100,
            "second": table["cand2_pct"] / 100,
            "tilt": table["partisan"].map({"D": 1.0, "R": -1.0}).fillna(0.0),
            "result": table["cand1_actual"] / (table["cand1_actual"] + table["cand2_actual"]),
        }
    )
    return polls[general & (table["year"] % 2 == 0) & rivals]
