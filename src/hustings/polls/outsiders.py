"""The candidates and parties whom polls list and the election file does not."""

from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.carrying import carried
from hustings.polls.party_names import joined_parts, party_key
from hustings.polls.people import surname
from hustings.polls.vocabulary import TAG

Whole: TypeAlias = NDArray[np.intp]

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
    surveys, weights = _recency(*_as_numbers(versions))
    return pd.Series(weights, surveys)


def _as_numbers(versions: pd.DataFrame) -> tuple[Whole, Whole, Whole]:
    """Each version's survey, race and last day."""
    ends = (versions["end"].to_numpy() - EPOCH) // np.timedelta64(1, "D")
    return versions["survey"].to_numpy(), pd.factorize(versions["race"])[0], ends


_carried_numbers = carried(_as_numbers)


def _recency(survey: Whole, race: Whole, end: Whole) -> tuple[Whole, NDArray[np.float64]]:
    surveys, first, which = np.unique(survey, return_index=True, return_inverse=True)
    ends, race = np.full(len(surveys), np.iinfo(np.int64).min), race[first]
    np.maximum.at(ends, which, end)
    # In this order each race's surveys are together, the newest first.
    keys = race * SPAN - ends
    in_order = np.sort(keys)
    newest = np.searchsorted(np.sort(race), race)
    age, newer = keys - in_order[newest], np.searchsorted(in_order, keys) - newest
    weight = np.exp(-age / RECENT_DAYS - newer / RECENT_SURVEYS)
    return surveys, weight / np.bincount(race, weight)[race]


def plainly_standing(
    versions: pd.DataFrame, shown: NDArray[np.bool_], outsiders: pd.DataFrame
) -> Whole:
    """For each version, how many it lists of the `outsiders` whom most of its race's recent surveys
    list, at `ON_THE_BALLOT` or more. Only the `shown` of the `versions` count."""
    described, (version, who, answer, share) = _large_outsiders(versions, outsiders)
    asked = np.flatnonzero(shown[version])
    if not len(asked):
        return np.zeros(len(versions), np.intp)
    asked = asked[np.unique(answer[asked], return_index=True)[1]]
    counted = shown & np.isin(described[1], described[1][version])
    surveys, weights = _recency(*(column[counted] for column in described))
    weight = weights[np.searchsorted(surveys, described[0][version[asked]])]
    presence = np.bincount(who[asked], weight, len(who))
    mean = np.bincount(who[asked], weight * share[asked], len(who)) / np.maximum(presence, 0.5)
    stands = (presence > 0.5) & (mean >= ON_THE_BALLOT - ROUNDING)
    return np.bincount(version[stands[who]], minlength=len(versions))


@carried
def _large_outsiders(
    versions: pd.DataFrame, outsiders: pd.DataFrame
) -> tuple[tuple[Whole, Whole, Whole], tuple[Whole, Whole, Whole, NDArray[np.float64]]]:
    """The versions as numbers, and in their order the answers for those who ever have a share that
    could count: the version, a code for the person in that race, one for them in that survey, and
    the share."""
    survey, race, _ = described = _carried_numbers(versions)
    version, share = outsiders["version"].to_numpy(), outsiders["share"].to_numpy()
    key, keys = pd.factorize(outsiders["key"])
    person = race[version] * len(keys) + key
    kept = np.flatnonzero(np.isin(person, person[share >= ON_THE_BALLOT - ROUNDING]))
    kept = kept[np.argsort(version[kept], kind="stable")]
    answer = survey[version] * len(keys) + key
    return described, (version[kept], pd.factorize(person[kept])[0], answer[kept], share[kept])


def needlessly_split(versions: pd.DataFrame, live: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The `live` versions that divide a side's vote between its independent and the party's own
    candidate, in a race whose recent surveys show that the second is not a serious one."""
    split = live & (versions["split"].to_numpy() > 0)
    if not split.any():
        return split
    survey, race, end = _carried_numbers(versions)
    theirs = live & np.isin(race, race[split])
    surveys, weights = _recency(survey[theirs], race[theirs], end[theirs])
    # A survey counts only if all its versions are split.
    always = weights * ~np.isin(surveys, survey[theirs & ~split])
    races = race[theirs][np.unique(survey[theirs], return_index=True)[1]]
    return np.asarray(split & (np.bincount(races, always, race.max() + 1) < USUALLY_SPLIT)[race])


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
