"""Refusing a forecast whose polls show a real contender that the election file lacks."""

import json
from typing import Any

import numpy as np
import pandas as pd

from hustings.elections import NATION, Election, builtin_names
from hustings.elections.schema import RESERVED_KEYS
from hustings.errors import InputError
from hustings.polls.collection import Polls
from hustings.polls.outsiders import ON_THE_BALLOT
from hustings.polls.party_names import INDEPENDENTS, PartyNames, joined_parts, party_key
from hustings.polls.vocabulary import TAG

LARGE_PARTY, LARGE_IN_REGION = 0.05, 0.15
FEWEST_SURVEYS = 3
# A contender has this part of the leader's share, or these parts of the second's and the leader's.
NEAR_LEADER = 0.6
NEAR_SECOND, WITHIN_SIGHT = 0.75, 0.4


def missing_contenders(polls: Polls, election: Election) -> pd.DataFrame:
    """The rows of `polls.outsiders` who could win, or in a parliament are large."""
    found = polls.outsiders[polls.outsiders["presence"] > 0.5]
    if election.counting.is_parliament:
        lists = election.counting.lists.items()
        known = {party_key(name) for key, each in lists for name in (key, each.name, *each.aliases)}
        # A party at 6% in one region may be at 1% in the nation.
        regional = (found["race"] != NATION) & (len(election.races) > 1)
        large = found["share"] >= np.where(regional, LARGE_IN_REGION, LARGE_PARTY)
        # Independents are many candidates, so however large they are no party that the file lacks.
        large &= ~found["name"].map(INDEPENDENTS.fullmatch).astype(bool)
        return found[large & ~found["key"].isin(known)].drop_duplicates("key")
    share, leader, second = found["share"], found["leader"], found["second"]
    near_second = (share >= NEAR_SECOND * second) & (share >= WITHIN_SIGHT * leader)
    could_win = (share >= ON_THE_BALLOT) & ((share >= NEAR_LEADER * leader) | near_second)
    # Pollsters try out people who never run, above all against one nominee alone.
    tried_out = (found["surveys"] < FEWEST_SURVEYS) & ((second == 0) | (len(election.races) > 1))
    own_party = found["name"].map(
        lambda name: name.endswith(tuple(f"({key})" for key in election.main_parties))
    )
    return found[could_win & ~tried_out & ~own_party.astype(bool) & ~found["replaces"].astype(bool)]


def contender_notes(polls: Polls, election: Election) -> list[str]:
    """A note on those whom `refuse_missing_contenders` lets pass in a public set of polls."""
    missing = missing_contenders(polls, election).to_dict("records")
    note = (
        f"Recent polls have {_who(election, missing)}, whom this forecast counts among the others."
    )
    return [note] if missing else []


def _who(election: Election, missing: list[Any]) -> str:
    several = len(election.races) > 1
    return ", ".join(
        f"{_name(each)} at {each['share']:.0%}"
        + f" in {election.race_name(each['race'])}" * several
        for each in missing
    )


def refuse_missing_contenders(polls: Polls, election: Election) -> None:
    """Raise `InputError`, with the lines to add. `polls` are those out by the forecast's date.

    A built-in election and its public polls were matched when it was built, and are not refused.
    """
    missing = [] if polls.public else missing_contenders(polls, election).to_dict("records")
    if not missing:
        return
    who = _who(election, missing)
    lines = _lines_to_add(election, missing)
    if election.name in builtin_names():
        where = f'Forecast a file that has extends = "{election.name}" and then these lines'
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
        name, race, key = toml_text(_name(each)), each["race"], key_for(each["key"])
        key += "2" * (key in taken)
        if election.counting.is_parliament:
            key += "2" * (f"parties.{toml_key(key)}" in tables)
            tables[f"parties.{toml_key(key)}"] = [f"name = {name}"]
        elif (
            race == NATION
            or len(election.races) == 1
            or election.candidate(NATION, election.main_parties[0])
        ):
            tables[f"parties.{toml_key(key)}"] = [f"name = {name}", f"candidate = {name}"]
        else:
            place = f"races.{toml_key(race)}.candidates"
            free = (
                independent not in election.ballot(race) and f"{place}.{independent}" not in tables
            )
            if each["name"].endswith(f"({independent})") and free:
                key, party = independent, toml_text("Independents")
            else:
                party = name
            if key not in election.parties:
                tables[f"parties.{toml_key(key)}"] = [f"name = {party}"]
            caucus = f'caucus = "none"  # or "{election.main_parties[0]}", or another party'
            tables[f"{place}.{toml_key(key)}"] = [f"name = {name}", caucus]
    return "\n\n".join("\n".join([f"[{name}]", *keys]) for name, keys in tables.items())


def _other_remedies(polls: Polls, election: Election, missing: list[Any]) -> str:
    names, remedies = PartyNames(election), []
    if unpolled := [key for key in election.parties if polls.table[key].isna().all()][:8]:
        remedies.append(
            f"If that is another name of one that no poll lists ({', '.join(unpolled)}), add it to "
            "that one's `aliases` instead."
        )
    if election.counting.is_parliament:
        remedies.append(
            "If it is part of a joint list, add it to that list's `members` instead. "
            'If it is the other parties together, add --column other="ITS HEADER".'
        )
    for each in missing:
        if parts := [part for part in map(names.party, joined_parts(_name(each))) if part]:
            remedies.append(f"{_name(each)} is a joint list, so also remove {' and '.join(parts)}.")
        if not each["second"] and not election.counting.is_parliament:
            remedies.append(f"If a party has nobody there, set `races.{each['race']}.parties`.")
        if each["race"] in election.races and election.races[each["race"]].parties:
            remedies.append(f"Also add the new key to `races.{each['race']}.parties`.")
    if not election.counting.is_parliament:
        remedies.append("For someone who has left the race, add `withdrew = YEAR-MONTH-DAY` too.")
    return " ".join(remedies)


def key_for(name: str) -> str:
    return "".join(filter(str.isalnum, party_key(name))) or "party"


def toml_text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def toml_key(text: str) -> str:
    return text if text.isascii() and text.replace("-", "").isalnum() else toml_text(text)
