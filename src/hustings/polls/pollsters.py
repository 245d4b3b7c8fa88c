"""Pollsters' names: one for each firm, where the alias table or the spelling shows it."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

from hustings.encoding import decode
from hustings.errors import InputError
from hustings.polls.ballot import Ballot
from hustings.polls.races import tagged_district
from hustings.polls.vocabulary import TAG, listed, load, meanings
from hustings.tables.headers import squash, words

Aliases: TypeAlias = Mapping[str, Sequence[str]] | str | os.PathLike[str]

MAX_POLLSTERS = 2_000
MAX_ALIAS_BYTES = 5_000_000


def check_count(pollsters: int) -> None:
    if pollsters > MAX_POLLSTERS:
        raise InputError(
            f"The polls name {pollsters:,} pollsters, over the limit of {MAX_POLLSTERS:,}. "
            'If the wrong column was taken, name the right one with --column pollster="HEADER".'
        )


def without_tags(name: str, ballot: Ballot) -> str:
    """A pollster's name without tags such as "(D)", "(R-Club for Growth)" or "(2nd CD only)"."""

    def untagged(tag: re.Match[str]) -> str:
        partisan = ballot.party(re.split("[-–:,/]", tag[1])[0])
        return "" if partisan or tagged_district(tag[0]) else tag[0]

    return re.sub(r"\s*/\s*", "/", " ".join(TAG.sub(untagged, name).split())) or name


@lru_cache(maxsize=1 << 14)
def name_key(name: str) -> str:
    """What two spellings share if they differ only in form.

    >>> name_key("The Globe / ACME, Inc.") == name_key("Acme/Globe")
    True
    """
    formal = listed("pollsters", "formal")
    parts = ("".join(word for word in words(part) if word not in formal) for part in _parts(name))
    return "/".join(sorted(filter(None, parts))) or name


def _in_full(name: str) -> str:
    """A name with "U." and "Coll." written out."""
    short = meanings("abbreviations")
    return re.sub(r"[^\W\d_]+", lambda word: short.get(word[0].casefold(), word[0]), name)


def _parts(name: str) -> list[str]:
    return re.split("[/|]", name)


@cache
def _built_in() -> tuple[dict[str, str], frozenset[str]]:
    table = load("pollsters.toml")
    return _index(table["firms"] | table["others"]), frozenset(table["firms"])


def _index(aliases: Mapping[str, Sequence[str]]) -> dict[str, str]:
    return {name_key(each): name for name, others in aliases.items() for each in (*others, name)}


class Pollsters:
    """The built-in alias table, with the user's entries before it."""

    def __init__(self, aliases: Aliases | None = None) -> None:
        self._own = _index(_checked(aliases)) if aliases is not None else {}

    def listed(self, name: str) -> str | None:
        """The table's name for a pollster, if it has one."""
        key = name_key(name)
        if key in self._own:
            return self._own[key]
        names, firms = _built_in()
        found = names.get(key) or names.get(name_key(_in_full(name)))
        if found is None:
            named = firms.intersection(names.get(part, "") for part in key.split("/"))
            found = next(iter(named)) if len(named) == 1 else None
        return found and self._own.get(name_key(found), found)


def pollster_key(name: str) -> str:
    """What a pollster's spellings share, by the built-in table. Match past records on this.

    >>> pollster_key("Daily Kos/PPP") == pollster_key("Public Policy Polling")
    True
    """
    return name_key(Pollsters().listed(name) or name)


def _checked(aliases: Aliases) -> Mapping[str, Sequence[str]]:
    example = 'Write a line for each pollster, such as "Acme Research" = ["Acme", "ACME Poll"].'
    where = "aliases"
    if not isinstance(aliases, Mapping):
        where = str(aliases)
        try:
            with Path(aliases).open("rb") as file:
                data = file.read(MAX_ALIAS_BYTES + 1)
            if len(data) > MAX_ALIAS_BYTES:
                raise ValueError(f"it is over {MAX_ALIAS_BYTES / 1e6:g} MB")
            aliases = tomllib.loads(decode(data))
        except OSError as error:
            raise InputError(f"Cannot read {where}: {error.strerror}. Check the path.") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{where} is not a TOML alias table: {error}. {example}") from error
    for name, others in aliases.items():
        if not isinstance(others, list | tuple) or not all(isinstance(x, str) for x in others):
            raise InputError(f"{where}: {name!r} needs a list of its other spellings. {example}")
    return aliases


@lru_cache(maxsize=1 << 14)
def _core(name: str) -> tuple[str, ...]:
    dull = listed("pollsters", "formal") | listed("pollsters", "common")
    return tuple(word for word in words(TAG.sub("", name)) if word not in dull)


def _initials(name: str) -> str:
    found = [word for word in words(name) if word not in ("the", "of", "and", "for", "inc")]
    return "".join(word[0] for word in found) if len(found) > 2 else ""


def _spelled_alike(one: str, other: str) -> bool:
    ours, theirs = _core(one), _core(other)
    if not ours or not theirs:
        return False
    if "".join(ours) in ("".join(theirs), _initials(other)) or "".join(theirs) == _initials(one):
        return True
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(differing) != 1:
        return False
    word, variant = differing[0]
    return word.isalpha() and len(word) > 5 and SequenceMatcher(None, word, variant).ratio() > 0.85


@lru_cache(maxsize=1 << 16)
def akin(one: str, other: str) -> bool:
    """Whether two names could be one firm's, as "Acme" and "Globe/Acme Research" could."""
    return any(
        _spelled_alike(ours, theirs) for ours in _parts(one) for theirs in _parts(other)
    ) or _spelled_alike(one, other)


def _trimmings(name: str) -> set[str]:
    """The words that `_core` leaves off and that may yet tell two firms apart."""
    found = set(words(name)) - set(_core(name))
    # In a well-known name, such as "Public Policy Polling", every word counts.
    idle = frozenset() if name_key(name) in _built_in()[0] else listed("pollsters", "idle")
    return found - listed("pollsters", "formal") - idle


def _one_firm(one: str, other: str) -> bool:
    """Whether one name shortens, abbreviates or misspells the other, and nothing more."""
    one, other = _in_full(one), _in_full(other)
    if not _spelled_alike(one, other):
        return False
    ours, theirs = _trimmings(one), _trimmings(other)
    if "".join(_core(one)) == "".join(_core(other)):
        return ours <= theirs or theirs <= ours
    return ours == theirs or _initials(one) == squash(other) or _initials(other) == squash(one)


def likely_variants(names: Iterable[str]) -> list[tuple[str, str]]:
    """Pairs of names that may be one firm's. Only neighbours in a few orders are compared."""
    names = sorted(set(names))
    keyed = [
        [("".join(_core(_in_full(name))), name) for name in names]
        + [(_initials(name), name) for name in names if _initials(name)],
        [("".join(_core(name))[::-1], name) for name in names],
    ]
    known = _built_in()[0]
    pairs = {
        (min(one, other), max(one, other))
        for entries in keyed
        for (_, one), (_, other) in pairwise(sorted(entries))
        if one != other and _one_firm(one, other)
        if not (name_key(one) in known and name_key(other) in known)
    }
    return sorted(pairs)
