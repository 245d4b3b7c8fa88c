"""How each election went: by district where a file has that, and in the nation."""

import json
import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from hustings.elections.fields import OTHER
from hustings.world.files import path
from hustings.world.votes import commons, germany, spain
from hustings.world.votes.tables import party_votes

# The elections whose votes are on file by district.
BY_DISTRICT = {
    "ca": ("2015-10-19", "2019-10-21", "2021-09-20"),
    "de": ("2013-09-22", "2017-09-24", "2021-09-26", "2025-02-23"),
    "es": ("2016-06-26", "2019-04-28", "2019-11-10", "2023-07-23"),
    "uk": ("2010-05-06", "2015-05-07", "2017-06-08", "2019-12-12", "2024-07-04"),
}


@cache
def district_votes(country: str, day: str) -> pd.DataFrame:
    """A row a district, in the layout that `tables` describes."""
    if country == "es":
        return spain.votes(day[:7])
    readers = {"ca": commons.canadian, "de": germany.votes, "uk": commons.british}
    return readers[country](int(day[:4]))


def district_votes_before(country: str, day: str) -> pd.DataFrame | None:
    """The previous election's votes, on the boundaries of the one held on `day`."""
    earlier = [each for each in BY_DISTRICT.get(country, ()) if each < day]
    if not earlier:
        return None
    if country == "de" and day in BY_DISTRICT[country]:
        return germany.votes_before(int(day[:4]))
    if (country, day) == ("uk", "2024-07-04"):
        return commons.british_notional()
    return district_votes(country, earlier[-1])


@cache
def national_shares(country: str) -> pd.DataFrame:
    """Shares of the valid votes, a row an election or round. Britain's omit Northern Ireland."""
    votes: dict[str, Any] = {
        day: each["votes"] for day, each in declared(country).items() if "votes" in each
    }
    for day in BY_DISTRICT.get(country, ()):
        table = district_votes(country, day)
        votes[day] = party_votes(table[table["region"] != commons.NORTHERN_IRELAND]).sum().to_dict()
    if country == "fr":
        votes |= _french_rounds()
    table = pd.DataFrame.from_dict(votes, orient="index").sort_index()
    return table.where(table > 0).div(table.sum(axis=1), axis=0)


def seats_won(country: str, day: str) -> dict[str, int]:
    """The seats of each party or list that won any, as declared."""
    if day in declared(country):
        return declared(country)[day].get("seats", {})
    if country == "es":
        return spain.seats(day[:7])
    if day not in BY_DISTRICT.get(country, ()):
        return {}
    winners = district_votes(country, day)["winner"].fillna(OTHER)
    return {str(party): count for party, count in winners.value_counts().items()}


@cache
def declared(country: str) -> dict[str, dict[str, dict[str, int]]]:
    text = Path(__file__).with_name("declared.toml").read_text(encoding="utf-8")
    results: dict[str, dict[str, dict[str, int]]] = tomllib.loads(text).get(country, {})
    return results


def _french_rounds() -> dict[str, dict[str, int]]:
    """From 2012. A candidate's key is the name, less the first word, in plain small letters."""
    years = json.loads(path("results/france_president_1965-2017.json").read_bytes())
    rounds = [
        years[year][key] for year in ("2012", "2017") for key in ("premier_tour", "second_tour")
    ]
    return {
        each["date"]: {_key(name): count for name, count in each["resultats"].items()}
        for each in rounds
    }


def _key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.partition(" ")[2].casefold())
    return "".join(filter(str.isalpha, letters))
