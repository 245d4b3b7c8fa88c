"""Refusing a forecast whose polls show a real contender that the election file lacks."""

import json
from typing import Any

import pandas as pd

from hustings.elections import NATION, Election, builtin_names
from hustings.elections.schema import RESERVED_KEYS
from hustings.errors import InputError
from hustings.polls.collection import Polls
from hustings.polls.outsiders import ON_THE_BALLOT
from hustings.polls.party_names import PartyNames, joined_parts, party_key
from hustings.polls.vocabulary import TAG
from hustings.tables.headers import squash

LARGE_PARTY = 0.05
# A contender has this part of the leader's share, or these parts of the second's and the leader's.
NEAR_LEADER = 0.6
NEAR_SECOND, WITHIN_SIGHT = 0.75, 0.4


def missing_contenders(polls: Polls, election: Election) -> pd.DataFrame:
    """The rows of `polls.outsiders` who could win, or in a parliament are large."""
    found = polls.outsiders[polls.outsiders["presence"] > 0.5]
    share, leader = found["share"], found["leader"]
    if election.counting.is_parliament:
        lists = election.counting.lists
        known = {
            party_key(n) for key, each in lists.items() for n in (key, each.name, *each.aliases)
        }
        found = found[(share >= LARGE_PARTY) & ~found["key"].isin(known)]
        # A party at 6% in one region may be at 1% in the nation.
        whole = found["race"].isin([NATION, *list(election.races)[: len(election.races) == 1]])
        return found[whole | (found["share"] >= 3 * LARGE_PARTY)].drop_duplicates("key")
    near_second = (share >= NEAR_SECOND * found["second"]) & (share >= WITHIN_SIGHT * leader)
    return found[(share >= ON_THE_BALLOT) & ((share >= NEAR_LEADER * leader) | near_second)]


def refuse_missing_contenders(polls: Polls, election: Election) -> None:
    """Raise `InputError`, with the lines to add. `polls` are those out by the forecast's date."""
    missing = missing_contenders(polls, election).to_dict("records")
    if not missing:
        return
    several = len(election.races) > 1
    who = ", ".join(
        f"{_name(each)} at {each['share']:.0%}"
        + f" in {election.race_name(each['race'])}" * several
        for each in missing
    )
    lines = _lines_to_add(election, missing)
    if election.name in builtin_names():
        where = f'Add these lines to a file that starts with extends = "{election.name}", and forecast that'
    else:
        where = "Add these lines at the end of the election file"
    raise InputError(
        f"Recent polls have {who}, but {election.name} does not, so a forecast would be wrong. "
        f"{where}:\n\n{lines}\n\n{_other_remedies(polls, election, missing)}"
    )


def _name(outsider: Any) -> str:
    return str(TAG.sub("", outsider["name"]).strip() or outsider["name"])


def _lines_to_add(election: Election, missing: list[Any]) -> str:
    tables: dict[str, list[str]] = {}
    taken = {key.casefold() for key in election.parties} | RESERVED_KEYS
    independent = PartyNames(election).party("independent")
    for each in missing:
        name, race, key = _quoted(_name(each)), each["race"], squash(each["key"])
        key += "2" * (key in taken)
        if election.counting.is_parliament:
            key += "2" * (f"parties.{_key(key)}" in tables)
            tables[f"parties.{_key(key)}"] = [f"name = {name}"]
        elif (
            race == NATION
            or len(election.races) == 1
            or election.candidate(NATION, election.main_parties[0])
        ):
            tables[f"parties.{_key(key)}"] = [f"name = {name}", f"candidate = {name}"]
        else:
            place = f"races.{_key(race)}.candidates"
            free = (
                independent not in election.ballot(race) and f"{place}.{independent}" not in tables
            )
            if each["name"].endswith(f"({independent})") and free:
                key, party = independent, _quoted("Independents")
            else:
                party = name
            if key not in election.parties:
                tables[f"parties.{_key(key)}"] = [f"name = {party}"]
            caucus = f'caucus = "none"  # or "{election.main_parties[0]}", or another party'
            tables[f"{place}.{_key(key)}"] = [f"name = {name}", caucus]
    return "\n\n".join("\n".join([f"[{name}]", *keys]) for name, keys in tables.items())


def _other_remedies(polls: Polls, election: Election, missing: list[Any]) -> str:
    names, remedies = PartyNames(election), []
    if unpolled := [key for key in election.parties if polls.table[key].isna().all()][:8]:
        remedies.append(
            f"If that is another name of one that no poll lists ({', '.join(unpolled)}), add it to "
            "that one's `aliases` instead."
        )
    if election.counting.is_parliament:
        remedies.append("If it is part of a joint list, add it to that list's `members` instead.")
    for each in missing:
        if parts := [part for part in map(names.party, joined_parts(_name(each))) if part]:
            remedies.append(f"{_name(each)} is a joint list, so also remove {' and '.join(parts)}.")
        if each["race"] in election.races and election.races[each["race"]].parties:
            remedies.append(f"Also add the new key to `races.{each['race']}.parties`.")
    if not election.counting.is_parliament:
        remedies.append("For someone who has left the race, add `withdrew = YEAR-MONTH-DAY` too.")
    return " ".join(remedies)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _key(text: str) -> str:
    return text if text.isascii() and text.replace("-", "").isalnum() else _quoted(text)
