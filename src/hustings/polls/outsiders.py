"""The candidates and parties whom polls list and the election file does not."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.carrying import carried
from hustings.polls.party_names import joined_parts, party_key
from hustings.polls.people import surname
from hustings.polls.vocabulary import TAG

# A survey's weight in who is polled now falls by e over this many days, and over as many surveys.
RECENT_DAYS, RECENT_SURVEYS = 30.0, 5.0
# Someone with this share in most recent surveys is taken to be on the ballot.
ON_THE_BALLOT, ROUNDING = 0.10, 1e-12
# A party's own candidate, beside its independent, is on it if this part of them always list both.
USUALLY_SPLIT = 2 / 3
# More days than lie between any two dates.
EPOCH, SPAN = np.datetime64("1970-01-01"), 10**7
COLUMNS = ["race", "key", "name", "share", "presence", "leader", "second", "surveys", "replaces"]


def outsider_key(name: str, by_surname: bool = True) -> str:
    """What the spellings of one outsider share."""
    is_person = by_surname and len(name.split()) > 1 and not joined_parts(name)
    return party_key(surname(name) if is_person else TAG.sub("", name)) or name


def recency(versions: pd.DataFrame) -> "pd.Series[float]":
    """Each survey's weight, by its number. The weights of a race add up to 1."""
    surveys, first, which = np.unique(versions["survey"], return_index=True, return_inverse=True)
    ends = np.full(len(surveys), np.iinfo(np.int64).min)
    np.maximum.at(ends, which, (versions["end"].to_numpy() - EPOCH) // np.timedelta64(1, "D"))
    race = pd.factorize(versions["race"])[0][first]
    # In this order each race's surveys are together, the newest first.
    keys = race * SPAN - ends
    in_order = np.sort(keys)
    newest = np.searchsorted(np.sort(race), race)
    age, newer = keys - in_order[newest], np.searchsorted(in_order, keys) - newest
    weight = np.exp(-age / RECENT_DAYS - newer / RECENT_SURVEYS)
    return pd.Series(weight / np.bincount(race, weight)[race], surveys)


def plainly_standing(
    versions: pd.DataFrame, shown: NDArray[np.bool_], outsiders: pd.DataFrame
) -> NDArray[np.bool_]:
    """For each of the `outsiders`' answers, whether most of its race's recent surveys list that
    person, at `ON_THE_BALLOT` or more. Only the `shown` of the `versions` count."""
    version, (key, keys) = outsiders["version"].to_numpy(), pd.factorize(outsiders["key"])
    survey = versions["survey"].to_numpy()[version]
    who = pd.factorize(pd.factorize(versions["race"])[0][version] * len(keys) + key)[0]
    asked = np.flatnonzero(shown[version])
    asked = asked[np.argsort(version[asked], kind="stable")]
    asked = asked[np.unique((survey * len(keys) + key)[asked], return_index=True)[1]]
    weights = recency(versions[shown])
    weight = weights.to_numpy()[weights.index.searchsorted(survey[asked])]
    presence = np.bincount(who[asked], weight, len(who))
    total = np.bincount(who[asked], weight * outsiders["share"].to_numpy()[asked], len(who))
    share = total / np.maximum(presence, 0.5)
    return np.asarray(((presence > 0.5) & (share >= ON_THE_BALLOT - ROUNDING))[who])


def needlessly_split(versions: pd.DataFrame, live: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The `live` versions that divide a side's vote between its independent and the party's own
    candidate, in a race whose recent surveys show that the second is not a serious one."""
    split = live & (versions["split"].to_numpy() > 0)
    if not split.any():
        return split
    theirs = versions[live & versions["race"].isin(versions["race"][split]).to_numpy()]
    surveys = theirs.groupby("survey").agg({"race": "first", "split": "min"})
    usual = (recency(theirs) * surveys["split"]).groupby(surveys["race"]).sum()
    return np.asarray(split & versions["race"].isin(usual.index[usual < USUALLY_SPLIT]).to_numpy())


@carried
def with_keys(outsiders: pd.DataFrame, *, by_surname: bool) -> pd.DataFrame:
    codes, names = pd.factorize(outsiders["name"])
    keys = [outsider_key(name, by_surname) for name in names.tolist()]
    return outsiders.assign(key=pd.array(keys, dtype="str").take(codes))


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
