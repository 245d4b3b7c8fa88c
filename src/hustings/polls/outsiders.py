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
COLUMNS = ["race", "key", "name", "share", "presence", "leader", "second", "surveys", "replaces"]


def outsider_key(name: str, by_surname: bool = True) -> str:
    """What the spellings of one outsider share."""
    is_person = by_surname and len(name.split()) > 1 and not joined_parts(name)
    return party_key(surname(name) if is_person else TAG.sub("", name)) or name


def recency(versions: pd.DataFrame) -> "pd.Series[float]":
    """Each survey's weight, by its number. The weights of a race add up to 1."""
    surveys = versions.groupby("survey").agg(race=("race", "first"), end=("end", "max"))
    ends = surveys.groupby("race")["end"]
    age = (ends.transform("max") - surveys["end"]).dt.days / RECENT_DAYS
    newer = ends.rank(method="min", ascending=False) / RECENT_SURVEYS
    weight = pd.Series(np.exp(-age - newer), surveys.index)
    return weight / weight.groupby(surveys["race"]).transform("sum")


def recent_outsiders(
    versions: pd.DataFrame, shares: NDArray[np.float64], outsiders: pd.DataFrame
) -> pd.DataFrame:
    """A row for each outsider of each race, by the recent surveys among `versions`.

    Args:
        versions: The versions to go by, indexed by their place in `shares`.
        shares: (versions, parties) the shares of the election's own parties.
        outsiders: Their answers, with `version`, `name`, `key` and `share`.

    Returns:
        `presence` is the part of those surveys that list them, and `surveys` how many
        ever did. `share` is their mean share there,
        and `leader` and `second` are those of the two leading parties in the same questions.
        `replaces` marks someone whom surveys ask about in place of one of the parties.
    """
    outsiders = outsiders[outsiders["version"].isin(versions.index)]
    if outsiders.empty:
        return pd.DataFrame({name: [] for name in COLUMNS})
    weight = recency(versions)
    asked = outsiders.assign(survey=versions["survey"][outsiders["version"]].to_numpy())
    asked = asked.sort_values("version")
    listed = pd.DataFrame(~np.isnan(shares[versions.index]), versions.index)
    in_survey = listed.groupby(versions["survey"]).transform("any").loc[asked["version"]]
    beside = listed.loc[asked["version"]].groupby(
        [asked["survey"].to_numpy(), asked["key"].to_numpy()]
    )
    apart = (in_survey.to_numpy() & ~beside.transform("any").to_numpy()).any(axis=1)
    asked = asked.assign(replaces=apart).drop_duplicates(["survey", "key"])
    leading = np.sort(np.nan_to_num(shares[asked["version"]]), axis=1)
    presence = weight[asked["survey"]].to_numpy()
    asked = asked.assign(
        race=versions["race"][asked["version"]].to_numpy(),
        presence=presence,
        surveys=1,
        replaces=presence * asked["replaces"],
        share=presence * asked["share"],
        leader=presence * leading[:, -1],
        second=presence * leading[:, -2],
    )
    sums = dict.fromkeys(COLUMNS[3:], "sum")
    table = asked.groupby(["race", "key"]).agg({"name": "last"} | sums).reset_index()
    means = {name: table[name] / table["presence"] for name in ("share", "leader", "second")}
    no_party = ~table["name"].str.contains("(", regex=False)
    means["replaces"] = (table["replaces"] > table["presence"] / 2) & no_party
    return table.assign(**means).sort_values(
        ["race", "share"], ascending=[True, False], ignore_index=True
    )
