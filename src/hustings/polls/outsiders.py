"""The candidates and parties whom polls list and the election file does not."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.polls.party_names import joined_parts, party_key
from hustings.polls.people import surname
from hustings.polls.vocabulary import TAG

# A survey's weight in who is polled now falls by e over this many days, and over as many surveys.
RECENT_DAYS, RECENT_SURVEYS = 30.0, 5.0
# Someone with this share in most recent surveys is taken to be on the ballot.
ON_THE_BALLOT = 0.10
COLUMNS = ["race", "key", "name", "share", "presence", "leader", "second"]


def outsider_key(name: str, by_surname: bool = True) -> str:
    """What the spellings of one outsider share."""
    is_person = by_surname and len(name.split()) > 1 and not joined_parts(name)
    return party_key(surname(name) if is_person else TAG.sub("", name)) or name


def recent_outsiders(
    versions: pd.DataFrame, shares: NDArray[np.float64], outsiders: pd.DataFrame
) -> pd.DataFrame:
    """A row for each outsider of each race, by the recent surveys among `versions`.

    Args:
        versions: The versions to go by, indexed by their place in `shares`.
        shares: (versions, parties) the shares of the election's own parties.
        outsiders: Their answers, with `version`, `name`, `key` and `share`.

    Returns:
        `presence` is the part of those surveys that list them. `share` is their mean share there,
        and `leader` and `second` are those of the two leading parties in the same questions.
    """
    outsiders = outsiders[outsiders["version"].isin(versions.index)]
    if outsiders.empty:
        return pd.DataFrame({name: [] for name in COLUMNS})
    surveys = versions.groupby("survey").agg(race=("race", "first"), end=("end", "max"))
    ends = surveys.groupby("race")["end"]
    age = (ends.transform("max") - surveys["end"]).dt.days / RECENT_DAYS
    weight = np.exp(-age - ends.rank(method="min", ascending=False) / RECENT_SURVEYS)
    weight /= weight.groupby(surveys["race"]).transform("sum")
    asked = outsiders.assign(survey=versions["survey"][outsiders["version"]].to_numpy())
    asked = asked.sort_values("version").drop_duplicates(["survey", "key"])
    leading = np.sort(np.nan_to_num(shares[asked["version"]]), axis=1)
    presence = weight[asked["survey"]].to_numpy()
    asked = asked.assign(
        race=surveys["race"][asked["survey"]].to_numpy(),
        presence=presence,
        share=presence * asked["share"],
        leader=presence * leading[:, -1],
        second=presence * leading[:, -2],
    )
    sums = dict.fromkeys(COLUMNS[3:], "sum")
    table = asked.groupby(["race", "key"]).agg({"name": "last"} | sums).reset_index()
    means = {name: table[name] / table["presence"] for name in ("share", "leader", "second")}
    return table.assign(**means).sort_values(
        ["race", "share"], ascending=[True, False], ignore_index=True
    )
