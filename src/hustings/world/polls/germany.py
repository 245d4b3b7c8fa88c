"""German polls, federal and of the states."""

import json
from functools import cache

import pandas as pd

from hustings.world.files import path, read_csv
from hustings.world.polls.surveys import followed_by, surveys, widened

EARLY = "polls/germany_1950-2017.csv"
RECENT = "polls/germany_1998-2025.json"
LATEST = "polls/germany_2013-2026.csv"
STATES = "polls/germany_states_1993-2024.csv"
PARTIES = ["CDU/CSU", "SPD", "GRÜNE", "FDP", "LINKE", "AfD"]
CODES = dict(zip(["cdu", "spd", "gru", "fdp", "lin", "afd"], PARTIES, strict=True))
FIRMS = {
    "ALLENSBACH": "Allensbach",
    "DIMAP": "Infratest dimap",
    "EMNID": "Verian (Emnid)",
    "FORSA": "Forsa",
    "POLITBAROMETER": "Forschungsgruppe Wahlen",
    "YOUGOV": "YouGov",
}


@cache
def federal() -> pd.DataFrame:
    """Three files in turn, which change over at the election of 2009 and in August 2025."""
    early = _early()
    return followed_by(early[early["end"] < "2009-09-27"], to_date())


def to_date() -> pd.DataFrame:
    return followed_by(recent(), latest())


def _early() -> pd.DataFrame:
    rows = widened(read_csv(EARLY), ["date", "poll", "n"], "party", "share")
    # The result of 2005 is filed as three polls of this day.
    rows = rows[~((rows["date"] == "2002-09-18") & (rows["lin"] > 8))]
    shares = rows[list(CODES)].rename(columns=CODES)
    return surveys(
        EARLY, shares.where(shares > 0), pollster=rows["poll"], published=rows["date"], n=rows["n"]
    )


def recent() -> pd.DataFrame:
    """The file merges two sources. The scraped one repeats the other, and invents its sizes."""
    polls = json.loads(path(RECENT).read_bytes())["polls"]
    rows = pd.DataFrame([poll | poll["parties"] for poll in polls if poll["scope"] == "federal"])
    rows["GRÜNE"] = rows["GRÜNE"].fillna(rows["Grüne"])
    rows["LINKE"] = rows["LINKE"].fillna(rows["Linke"])
    rows["end"] = rows["fieldwork_end"].fillna(rows["date"])
    rows = rows.dropna(subset=["CDU/CSU", "SPD"])
    rows = rows.sort_values("source", kind="stable", key=lambda source: source != "DAWUM")
    is_scraped = rows["source"] != "DAWUM"
    repeats = rows.duplicated(["institute", "end"]) | rows.duplicated(["institute", "date"])
    rows = rows[~(is_scraped & repeats)]
    return surveys(
        RECENT,
        rows[[*PARTIES, "BSW"]],
        pollster=rows["institute"],
        start=rows["fieldwork_start"],
        end=rows["end"],
        published=rows["date"],
        n=rows["respondents"].mask(is_scraped),
    )


def latest() -> pd.DataFrame:
    """The file has 0 for the BSW throughout, so its share is what a row lacks of 100.

    A row that lacks over 5 points has lost another party too.
    """
    rows = read_csv(LATEST)
    lacking = 100 - rows[[*PARTIES, "Sonstige"]].sum(axis=1)
    is_listed = lacking.between(2, 5) & (rows["Datum"] > "2025-02-23")
    return surveys(
        LATEST,
        rows[PARTIES].where(rows[PARTIES] > 0).assign(BSW=lacking.where(is_listed)),
        pollster=rows["URL"].replace(FIRMS),
        published=rows["Datum"],
        n=rows["Umfang"].where(rows["Umfang"] > 0),
    )


@cache
def _states() -> pd.DataFrame:
    rows = read_csv(STATES)
    spelling = rows["institut"].str.casefold().str.replace(r"[\W_]", "", regex=True)
    rows["institut"] = rows.groupby(spelling)["institut"].transform("first")
    return widened(rows, ["land", "date", "institut"], "party", "poll_share")


def state(land: str) -> pd.DataFrame:
    """The polls of the state with this code, such as "by"."""
    rows = _states()[_states()["land"] == land]
    shares = rows.drop(columns=["land", "date", "institut", "nth"])
    return surveys(STATES, shares, pollster=rows["institut"], published=rows["date"])
