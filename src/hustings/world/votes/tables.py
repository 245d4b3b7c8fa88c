"""The one layout that every file of votes is brought to: a row a district, a column a party.

It is that of an election's district table. The parties have the keys of the built-in elections,
and `other` has the rest of the valid votes.
"""

import pandas as pd

from hustings.elections.fields import OTHER

TOP_OTHER = "top other"
FIRST = " first"
NOT_VOTES = ["name", "region", "seats", "winner", TOP_OTHER]


def by_district(rows: pd.DataFrame) -> pd.DataFrame:
    """From rows of `district`, `name`, `region`, `party` and `votes`. No party means `other`."""
    votes = rows.groupby(["district", rows["party"].fillna(OTHER)])["votes"].sum()
    about = rows.groupby("district", sort=False)[["name", "region"]].first()
    return about.join(votes.unstack(fill_value=0))


def party_votes(table: pd.DataFrame) -> pd.DataFrame:
    """The votes for parties, without those for candidates where a voter has both."""
    return table[[key for key in table.columns if key not in NOT_VOTES and not key.endswith(FIRST)]]


def first_votes(table: pd.DataFrame) -> pd.DataFrame:
    return table.filter(like=FIRST).rename(columns=lambda key: key.removesuffix(FIRST))


def with_winners(table: pd.DataFrame) -> pd.DataFrame:
    """Adds who came first in each single-member district."""
    votes = party_votes(table) if first_votes(table).empty else first_votes(table)
    return table.assign(winner=votes.assign(**{OTHER: table.get(TOP_OTHER, 0)}).idxmax(axis=1))


def pooled(votes: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """A column for each of `keys`, and `other` for all the rest."""
    rest = votes.drop(columns=keys, errors="ignore").sum(axis=1)
    return votes.reindex(columns=keys).fillna(0).assign(**{OTHER: rest})
