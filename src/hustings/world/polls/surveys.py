"""The one layout that every poll file is brought to: a row a survey, a column a party.

Shares are in percent, under the file's own names for the parties, and NaN where a survey did not
list a party.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

DATE = "datetime64[us]"
ABOUT = {
    "pollster": "str",
    "start": DATE,
    "end": DATE,
    "published": DATE,
    "n": "float64",
    "mode": "str",
    "sponsor": "str",
    "source": "str",
}
UNNAMED = "Unnamed pollster"


def surveys(file: str, shares: pd.DataFrame, **about: Any) -> pd.DataFrame:
    """`shares` beside what is known `about` each row, oldest first and without repeats.

    A survey without an end ended when it was published, and one without a start took a day.
    """
    table = pd.DataFrame({"source": file} | about, index=shares.index)
    table = table.reindex(columns=list(ABOUT)).astype(ABOUT)
    table["end"] = table["end"].fillna(table["published"])
    table["start"] = table["start"].where(table["start"] <= table["end"], table["end"])
    table["published"] = table["published"].where(table["published"] >= table["end"])
    table["pollster"] = table["pollster"].str.replace(r"\s+", " ", regex=True).str.strip()
    table = table.join(shares.astype(float).round(4))
    table = table[table["end"].notna() & table["pollster"].notna() & (shares.count(axis=1) >= 2)]
    table = table.drop_duplicates(["pollster", "end", *shares])
    return table.sort_values("end", kind="stable").reset_index(drop=True)


def widened(rows: pd.DataFrame, survey: list[str], party: str, share: str) -> pd.DataFrame:
    """A file of a row a party, as a row a survey. A party's second row begins a further survey."""
    rows = rows.assign(nth=rows.groupby([*survey, party], dropna=False).cumcount())
    return rows.pivot(index=[*survey, "nth"], columns=party, values=share).reset_index()


def followed_by(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """Two files that overlap, of which `later` is used only from where `earlier` stops."""
    return pd.concat([earlier, later[later["end"] > earlier["end"].max()]], ignore_index=True)


def with_columns(table: pd.DataFrame, members: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """A column for each key: its own or, where a survey lacks that, the sum of its `members`.

    A sum needs the first member, which is the largest.
    """
    shares = table.reindex(columns=list(members)).astype(float)
    for key, names in members.items():
        if names:
            parts = table.reindex(columns=list(names))
            shares[key] = shares[key].fillna(parts.sum(axis=1).where(parts[names[0]].notna()))
    return shares
