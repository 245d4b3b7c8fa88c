"""ParlGov's results, left-right scores and cabinets."""

from collections.abc import Sequence
from functools import cache

import pandas as pd

from hustings.world.files import read_csv

REDATED = {"2022-04-22": "2022-04-24"}  # Slovenia's is filed two days early.
CENTRE = 5


def shares(country: str) -> pd.DataFrame:
    """A row an election and a column a party. `country` is a code such as "SWE"."""
    rows = _elections()[_elections()["country_name_short"] == country]
    table = rows.pivot_table("vote_share", "election_date", "party_name_short", aggfunc="max")
    return table.rename(index=REDATED) / 100


def left_right(country: str, parties: Sequence[str]) -> float | None:
    """The score of the first of `parties` that has one, from 0 on the left to 10 on the right."""
    scores = _scores()
    return next((scores[country, name] for name in parties if (country, name) in scores), None)


def bloc(score: float | None) -> str | None:
    return None if score is None else "left" if score < CENTRE else "right"


def governing(country: str, day: str) -> set[str]:
    """The parties of the last cabinet formed before `day` that was no caretaker."""
    cabinets = _cabinets().get(country, {})
    return cabinets.get(max((start for start in cabinets if start < day), default=""), set())


@cache
def _elections() -> pd.DataFrame:
    return _read("elections").query("election_type == 'parliament'")


@cache
def _scores() -> dict[tuple[str, str], float]:
    rows = _elections().dropna(subset="left_right")
    parties = zip(rows["country_name_short"], rows["party_name_short"], strict=True)
    return dict(zip(parties, rows["left_right"], strict=True))


@cache
def _cabinets() -> dict[str, dict[str, set[str]]]:
    rows = _read("cabinets").query("cabinet_party == 1 and caretaker == 0")
    cabinets: dict[str, dict[str, set[str]]] = {}
    for country, start, party in rows[
        ["country_name_short", "start_date", "party_name_short"]
    ].values:
        cabinets.setdefault(country, {}).setdefault(start, set()).add(party)
    return cabinets


def _read(table: str) -> pd.DataFrame:
    return read_csv(f"results/parlgov_{table}.csv", keep_default_na=False, na_values=[""])
