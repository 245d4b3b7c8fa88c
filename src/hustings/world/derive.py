"""A built-in election, from its facts and the votes of the election before it."""

import datetime as dt
from typing import Any

import pandas as pd

from hustings.elections import Election
from hustings.elections.districts import NEW
from hustings.elections.fields import OTHER
from hustings.errors import InputError
from hustings.world.facts import Facts, builtin_facts
from hustings.world.votes import (
    BY_DISTRICT,
    district_votes,
    district_votes_before,
    germany,
    national_shares,
)
from hustings.world.votes.tables import TOP_OTHER, first_votes, party_votes, pooled

DECIMALS = 3
DISTRICTS_NOTE = (
    "The figures in `counting.districts` are last shares, to three decimals, times the valid vote "
    "to the nearest hundred."
)


def derive_election(office: str, year: int) -> Election:
    """The election of an office such as "de-bundestag", using nothing from its result or later.

    Two things come from the file of its own votes, since both were known before: the districts
    with their seats, and who stood in each. A first round's result is dated the day after it.
    """
    held = {facts.date.year: facts for facts in builtin_facts().values() if facts.office == office}
    if year not in held:
        raise InputError(
            f"There is no {office} of {year}. Use one of: {', '.join(map(str, held))}."
        )
    facts = held[year]
    last, districts = _last_shares(facts), _districts(facts)
    lists = {
        key: each if districts else each | {"last": last[key]} for key, each in facts.lists.items()
    }
    return Election.model_validate(
        {
            "name": facts.name,
            "title": facts.title,
            "kind": "national",
            "country": facts.code,
            "date": facts.date,
            "dataset": facts.name,
            "credits": facts.credits,
            "notes": [*facts.notes, DISTRICTS_NOTE] if districts else facts.notes,
            "parties": {key: each | {"last": last.get(key)} for key, each in facts.parties.items()},
            "counting": facts.counting
            | _derived_rules(facts)
            | {"lists": lists, "districts": districts},
            "coalitions": facts.coalitions,
        }
    )


def _last_shares(facts: Facts) -> dict[str, float]:
    """Each party's share at the previous election, or in its first round."""
    last = facts.last
    if not last:
        shares = national_shares(facts.country)
        earlier = shares[(shares.index < facts.day) & (shares.count(axis=1) > 2)].tail(1)
        inherited = _inherited(earlier.fillna(0), facts).iloc[0]
        last = {str(key): share for key, share in inherited.items()}
    for key, each in facts.lists.items():
        if within := each.get("within"):
            last = last | {within: last.get(within, 0) + last[key]}
    return {key: round(share, DECIMALS) for key, share in last.items() if round(share, DECIMALS)}


def _derived_rules(facts: Facts) -> dict[str, Any]:
    if facts.counting["rule"] == "two-round":
        shares = national_shares(facts.country).loc[facts.day].filter(list(facts.parties)).round(5)
        known = facts.date + dt.timedelta(days=1)
        return {"first_round": {"value": shares.to_dict(), "known": known}}
    if facts.counting.get("overhang", "").endswith("compensated"):
        return {"population": germany.population(facts.date.year)}
    return {}


def _inherited(votes: pd.DataFrame, facts: Facts) -> pd.DataFrame:
    """The votes of parties that are gone, given to their heirs."""
    votes = votes.astype(float)
    for gone, heirs in facts.heirs.items():
        left = votes.pop(gone) / len(heirs)
        votes = votes.assign(**{heir: votes.get(heir, 0) + left for heir in heirs})
    for district, lists in facts.joined.items():
        for joint, members in lists.items() if district in votes.index else ():
            votes.loc[district, joint] = votes.loc[[district], list(members)].to_numpy().sum()
            votes.loc[district, list(members)] = 0
    return votes.fillna(0)


def _districts(facts: Facts) -> dict[str, dict[str, Any]]:
    before = district_votes_before(facts.country, facts.day)
    if before is None:
        return {}
    is_held = facts.day in BY_DISTRICT[facts.country]
    now = district_votes(facts.country, facts.day) if is_held else before
    before = before.loc[now.index]
    weight = party_votes(before).sum(axis=1).round(-2)
    kinds = {"votes": party_votes} | ({} if first_votes(now).empty else {"first": first_votes})
    votes = {kind: _last_votes(of(before), of(now), weight, facts) for kind, of in kinds.items()}
    about = now.filter(["name", "region", "seats"]).to_dict("index")
    districts = {
        str(code): {str(key): value for key, value in row.items()}
        | {kind: votes[kind][str(code)] for kind in kinds}
        for code, row in about.items()
    }
    if TOP_OTHER in before:
        strongest = _rounded(before[TOP_OTHER] / party_votes(before).sum(axis=1), weight)
        for code, count in strongest.drop(list(facts.retired)).items():
            districts[str(code)]["top_other"] = count
    for code, winner in facts.settled.items():
        districts[code]["settled"] = winner
    return districts


def _last_votes(
    before: pd.DataFrame, now: pd.DataFrame, weight: "pd.Series[float]", facts: Facts
) -> dict[str, dict[str, float | str]]:
    """The last votes of those who stand now. A party that takes another's map has none."""
    keys = [key for key in facts.counted if key not in facts.counting.get("like", ())]
    shares = pooled(_inherited(before, facts), keys).div(before.sum(axis=1), axis=0)
    last = shares.apply(_rounded, weight=weight).astype(int).to_dict("index")
    stands = (pooled(now, keys) > 0).to_dict("index")
    return {
        str(code): {
            str(key): count or NEW
            for key, count in counts.items()
            if (count if key == OTHER else stands[code][key])
        }
        for code, counts in last.items()
    }


def _rounded(shares: "pd.Series[float]", weight: "pd.Series[float]") -> "pd.Series[float]":
    """The least share that can be written is kept for any vote at all."""
    return (shares.round(DECIMALS).clip(lower=10**-DECIMALS).where(shares > 0, 0) * weight).round()
