"""What states are like, beyond how they vote."""

import datetime as dt
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from hustings.catalogue import path
from hustings.us.law import election_day
from hustings.us.states import STATE_CODES

# The day that the Census Bureau published its American Community Survey of 2012-2016.
SURVEY_PUBLISHED = dt.date(2017, 12, 7)
CREDIT = "Education: American Community Survey, from the MIT Election Data and Science Lab"


def traits(state: str, year: int) -> dict[str, Any]:
    """A race's `traits`: none for Alaska, which the file lacks, or before the survey."""
    if election_day(year) < SURVEY_PUBLISHED:
        return {}
    shares = _whites_without_degree(path("us/results/county_2012-2016.csv"))
    if state not in shares:
        return {}
    return {"whites_without_degree": {"value": shares[state], "known": SURVEY_PUBLISHED}}


@cache
def _whites_without_degree(file: Path) -> dict[str, float]:
    """As a share of whites, each county weighted by its white population."""
    counties = pd.read_csv(file).dropna(subset="lesscollege_whites_pct")
    whites, state = counties["total_population"] * counties["white_pct"], counties["state"]
    without = (whites * counties["lesscollege_whites_pct"] / 100).groupby(state).sum()
    shares = (without / whites.groupby(state).sum()).round(3)
    return {STATE_CODES[name]: share for name, share in zip(shares.index, shares, strict=True)}
