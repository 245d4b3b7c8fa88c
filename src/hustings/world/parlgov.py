"""ParlGov's results and left-right scores."""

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


@cache
def _elections() -> pd.DataFrame:
    rows = read_csv("results/parlgov_elections.csv", keep_default_na=False, na_values=[""])
    return rows.query("election_type == 'parliament'")


@cache
def _scores() -> dict[tuple[str, str], float]:
    rows = _elections().dropna(subset="left_right")
    parties = zip(rows["country_name_short"], rows["party_name_short"], strict=True)
    return dict(zip(parties, rows["left_right"], strict=True))
