"""The long record: national votes beside what was known before them, and the polls' misses."""

import datetime as dt
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from hustings.catalogue import load, path
from hustings.errors import InputError
from hustings.us import president
from hustings.us.congress.leans import leans
from hustings.us.congress.returns import FIRST_YEAR, PARTY_LINES
from hustings.us.law import election_day, electors
from hustings.us.nation.approval import approval_on
from hustings.us.nation.economy import releases
from hustings.us.nation.presidents import president_on
from hustings.us.president.tickets import TICKETS
from hustings.us.states import BY_NAME, STATE_CODES

# The Democratic share of the two-party House vote before the results files begin. A language
# model recalled these; the tests compare their swings with those of Jacobson's districts.
EARLY_HOUSE_VOTE = {
    1946: 0.457, 1948: 0.537, 1950: 0.504, 1952: 0.502, 1954: 0.528,
    1956: 0.513, 1958: 0.562, 1960: 0.550, 1962: 0.527, 1964: 0.574,
    1966: 0.514, 1968: 0.509, 1970: 0.544, 1972: 0.529, 1974: 0.586,
}  # fmt: skip
LAST_YEAR = max(TICKETS)
# The file of generic ballots has the two parties in each other's columns in these years.
SWAPPED_YEARS = (2004, 2007, 2008)
WINDOW_DAYS = 21
# Polls that ended longer than this before a day say too little of it.
OLDEST_DAYS = 60


def national_votes(office: str, *, days: int = 1) -> pd.DataFrame:
    """Each national vote, with approval and growth as they stood beforehand.

    The House vote to 1974 was entered by a language model from memory. The tests compare its swings
    with those of Gary Jacobson's districts.

    Args:
        office: "president", from 1948, or "house", from 1946.
        days: How many days before each election.

    Returns:
        A row a year. `share` is the Democrats' of the two-party vote, known from `date`. `approval`
        (net, in points) and `growth` (over four quarters, in percent) are as they stood `days`
        before it, and NaN where nothing had been published. `growth_revised` marks the years before
        real-time vintages. The other columns are `president_party`, `president_running` and
        `midterm`.

    Examples:
        >>> int(national_votes("house").index[0])  # public data
        1946
    """
    history = president.national_history()
    shares = history["share"] if _checked(office) == "president" else _house_votes()
    rows = {}
    for year, share in zip(shares.index, shares, strict=True):
        date = election_day(year)
        day = date - dt.timedelta(days=days)
        sitting = president_on(date)
        same_party = day.year > 1945 and president_on(day).party == sitting.party
        approval = approval_on(day) if same_party else None
        release = max((each for each in releases() if each.known <= day), default=None)
        rows[year] = {
            "share": share,
            "president_party": sitting.party,
            "president_running": bool(history["president_running"].get(year, False)),
            "midterm": year % 4 == 2,
            "approval": approval[0] if approval else np.nan,
            "growth": release.growth if release else np.nan,
            "growth_revised": bool(release and release.revised),
            "date": pd.Timestamp(date),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("year")


def polling_errors(office: str, *, days: int = 1) -> pd.DataFrame:
    """How far the polls before each election were from its result.

    The file of generic ballots has the parties swapped in 2004, 2007 and 2008, which is mended.

    Args:
        office: "president" (1972-2016), for means over the `count` states with a polling average,
            weighted by House seats. Or "house" (1946-2020), for the mean of the `count` generic
            ballots in the three weeks to the newest.
        days: How many days before each election.

    Returns:
        A row a year. `poll` and `share` are Democratic two-party shares, and `error` is the first
        less the second. `age` is the days from the polls to `date`.

    Examples:
        >>> round(float(polling_errors("president").loc[2016, "error"]), 3)  # public data
        0.009
    """
    read = _state_averages if _checked(office) == "president" else _generic_ballots
    table = pd.DataFrame.from_dict(read(days), orient="index").rename_axis("year")
    dates = pd.to_datetime([election_day(year) for year in table.index])
    return table.assign(error=table["poll"] - table["share"], date=dates)


def _checked(office: str) -> str:
    if office not in ("president", "house"):
        raise InputError(f"There is no national vote for {office!r}. Use president or house.")
    return office


def _house_votes() -> pd.Series:
    """As counted until 1986, and from then on as if every seat had been contested."""
    counted = _counted_house_votes(path("results/house_1976-2024.csv"))
    filled = {year: leans().national(year) for year in range(FIRST_YEAR, LAST_YEAR + 1, 2)}
    return pd.Series(EARLY_HOUSE_VOTE | counted | filled)


@cache
def _counted_house_votes(file: Path) -> dict[int, float]:
    lines = pd.read_csv(file, usecols=["year", "party", "candidatevotes"])
    votes = lines.groupby(["year", lines["party"].map(PARTY_LINES)])["candidatevotes"].sum()
    sides = votes.unstack()
    return dict(zip(sides.index, sides["dem"] / sides.sum(axis=1), strict=True))


def _generic_ballots(days: int) -> dict[int, dict[str, float]]:
    polls = pd.read_csv(path("us/polls/generic_ballot_1942-2020.csv")).drop_duplicates()
    parts = polls[["year", "emonth", "eday"]].set_axis(["year", "month", "day"], axis=1)
    ended = pd.to_datetime(parts, errors="coerce")
    two_party = polls["dem"] / (polls["dem"] + polls["rep"])
    two_party = two_party.mask(polls["year"].isin(SWAPPED_YEARS), 1 - two_party)
    rows, shares = {}, _house_votes()
    for year, share in zip(shares.index, shares, strict=True):
        age = (pd.Timestamp(election_day(year)) - ended).dt.days
        age = age[age.between(days, days + OLDEST_DAYS)]
        if len(age := age[age < age.min() + WINDOW_DAYS]):
            poll = two_party[age.index].mean()
            rows[year] = {"poll": poll, "share": share, "count": len(age), "age": age.mean()}
    return rows


def _state_averages(days: int) -> dict[int, dict[str, float]]:
    lines = pd.read_csv(path("us/polls/president_state_averages_1972-2016.csv"))
    lines["state"] = lines["state"].map(STATE_CODES)
    lines = lines[lines["days_left"].between(days, days + OLDEST_DAYS)]
    averages = lines.pivot_table("avg_poll", ["year", "state", "days_left"], "party").dropna()
    latest = averages.reset_index().drop_duplicates(["year", "state"]).set_index("state")
    rows = {}
    for year in latest["year"].unique().tolist():
        own = latest[latest["year"] == year]
        states = pd.DataFrame(
            {
                "poll": own["democrat"] / (own["democrat"] + own["republican"]),
                "share": _state_shares(year),
                "age": own["days_left"],
            }
        ).dropna()
        seats = pd.Series({state: electors(state, year) - 2 for state in states.index})
        means = dict(zip(states.columns, seats @ states / seats.sum(), strict=True))
        rows[year] = means | {"count": len(states)}
    return rows


def _state_shares(year: int) -> pd.Series:
    if year in TICKETS:
        return president.results(year)["share"]
    table = load("bda-presidential").query(f"year == {year}")
    return pd.Series(table["Dvote"].to_numpy(), [BY_NAME[number - 1] for number in table["state"]])
