"""Races and parties as people name them on a command line."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from hustings.elections.election import Election
from hustings.elections.fields import OTHER
from hustings.elections.names import surname
from hustings.elections.schema import NATION, ONLY_RACE
from hustings.errors import InputError, did_you_mean

NATION_NAMES = ("USA", "national", "nation", "National vote", "popular vote", "United States")


def find_race(election: Election, text: str) -> str:
    """The code of the race (or "US") that `text` names: by code, name or alias, in any case.

    >>> from hustings.elections import load_election
    >>> find_race(load_election("us-president-2016"), "north carolina")
    'NC'
    """
    codes = {code: [code] for code in (*election.races, NATION)}
    names = {
        code: [election.race_name(code), *race.aliases] for code, race in election.races.items()
    }
    matches = [text] if text in codes else []
    matches = matches or _named(text, codes) or _named(text, names)
    matches = matches or _named(text, {NATION: NATION_NAMES})
    if matches == [NATION] and list(election.races) == [ONLY_RACE]:
        return ONLY_RACE
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"{text!r} could be race {' or '.join(matches)}. Give the code.")
    nearest = did_you_mean(text, [*codes, *(name for known in names.values() for name in known)])
    listed = ", ".join(list(codes)[:6]) + (", ..." if len(codes) > 6 else ".")
    raise InputError(f"{election.name} has no race {text!r}.{nearest} Use one of: {listed}")


def find_party(election: Election, race: str, text: str) -> str:
    """The key of the party that `text` names in `race`: by party or by candidate, in any case.

    >>> from hustings.elections import load_election
    >>> find_party(load_election("us-president-2016"), "PA", "trump")
    'rep'
    """
    ballot = election.ballot(race)
    keys = {side: [side] for side in ballot}
    names = {side: _names(election, race, side) for side in ballot}
    matches = _named(text, keys) or _named(text, names)
    if len(matches) == 1:
        return matches[0]
    choices = " or ".join(f"{side} ({election.label(race, side)})" for side in ballot)
    if matches:
        raise InputError(f"{text!r} could be more than one side in {race}. Use {choices}.")
    nearest = did_you_mean(text, [*keys, *(name for known in names.values() for name in known)])
    raise InputError(f"{race} has no party or candidate {text!r}.{nearest} Use {choices}.")


def find_seated(election: Election, text: str, *, or_list: bool = False) -> str:
    """The key, of `election.seated` or of any list, that `text` names, in any case."""
    lists = election.counting.lists
    names = {side: _names(election, NATION, side) for side in election.sides}
    names |= {
        key: [entry.name, *entry.aliases]
        for key, entry in lists.items()
        if or_list or entry.within == OTHER
    }
    matches = _named(text, {key: [key] for key in names}) or _named(text, names)
    # "CDU" is the list itself, even if polls also use it for the party that holds the list.
    matches = [key for key in matches if key in lists] or matches
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"{text!r} could be {' or '.join(matches)}. Give the key.")
    nearest = did_you_mean(text, [*names, *(name for known in names.values() for name in known)])
    raise InputError(
        f"{election.name} has no party {text!r}.{nearest} Use one of: {', '.join(names)}."
    )


def _names(election: Election, race: str, side: str) -> list[str]:
    party, candidate = election.parties.get(side), election.candidate(race, side)
    names = [party.name, *party.aliases] if party else [election.label(race, side)]
    if candidate:
        names += [candidate.name, candidate.label, surname(candidate.name), *candidate.aliases]
    return names


def _named(text: str, names: Mapping[str, Iterable[str]]) -> list[str]:
    wanted = _plain(text)
    return [key for key, known in names.items() if wanted in map(_plain, known)]


def _plain(text: str) -> str:
    """Without case, accents, punctuation or leading zeros, so that "pa 7" is "PA-07"."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.sub(r"[\W_]", "", re.sub(r"(?<!\d)0+(?=\d)", "", letters))
