"""The votes that a user gives to be counted, checked against the election."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from pydantic import ValidationError

from hustings.counting.ballots import list_keys, polled_as
from hustings.counting.methods import Ints
from hustings.elections import OTHER, Election
from hustings.elections.districts import MAX_VOTES, NEW, District
from hustings.elections.lookup import find_seated
from hustings.elections.parliament import list_names
from hustings.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from hustings.tables import Source

T = TypeVar("T")
# How far rounded shares may fall from adding up to the whole.
ROUNDING = 0.015


def given_votes(
    election: Election, votes: Mapping[str, float]
) -> tuple[list[dict[str, float]], list[str]]:
    """Each way to read the figures, by party with `other` last, and notes on what was assumed."""
    given, notes = _by_key(election, votes), []
    for key, count in given.items():
        if not 0 <= count <= MAX_VOTES:
            raise InputError(f"{key}={count:g} is no number of votes. Give one from 0 up.")
        if key != OTHER and (side := polled_as(election, key)) in given.keys() - {key, OTHER}:
            raise InputError(f"{key} is a part of {side}. Give one or the other.")
    if outside := [key for key in given if _is_outside_polls(election, key)]:
        notes.append(
            f"The votes of {', '.join(outside)} were left out: "
            f"{' and '.join(election.counting.unpolled)} is taken to vote as it did last time."
        )
    parties: list[str] = []
    for side in election.parties:
        within = [key for key in election.counting.lists if polled_as(election, key) == side]
        parties += within if given.keys() & within else [side]
    if missing := [key for key in parties if key not in given]:
        notes.append(f"No votes were given for {', '.join(missing)}.")
    unpolled = [key for key in election.seated[len(election.sides) :] if key not in outside]
    figures = {key: given.get(key, 0.0) for key in parties}
    figures |= {key: given[key] for key in unpolled if key in given}
    if not any(figures.values()):
        raise InputError("No party has a vote. Give each party's votes, like red=41200.")
    total = sum(figures.values()) + given.get(OTHER, 0)
    whole = 1 if total <= 1 + ROUNDING else 100
    rests = [given.get(OTHER, 0.0)]
    are_whole = all(float(count).is_integer() for count in given.values())
    if OTHER not in given and total < whole and not math.isclose(total, whole):
        rests = [0, whole - total] if are_whole else [whole - total]
        notes += [] if are_whole else [f"The other {1 - total / whole:.1%} went to `other`."]
    elif not are_whole and ROUNDING < abs(total / whole - 1) < 1:
        notes.append(f"The shares add up to {total:g}, and were scaled to {whole}.")
    # A list that is not named lives on the votes of `other`, so it has none if `other` has none.
    idle = {k: 0.0 for k in unpolled if k not in given and not _is_outside_polls(election, k)}
    return [figures | ({} if rest else idle) | {OTHER: rest} for rest in rests], notes


def given_wins(election: Election, wins: Mapping[str, float] | None) -> tuple[Ints, list[str]]:
    """The districts won by each list, where there is no table of them, and what was assumed."""
    counting, keys = election.counting, list_keys(election)
    if wins and (counting.rule != "mixed-member" or counting.districts):
        raise InputError(
            "Districts won are given only for a mixed-member election that has no table of "
            "districts. Leave them out."
        )
    given = _by_key(election, wins or {})
    for key, won in given.items():
        if key not in keys:
            raise InputError(f"{key} counts as several lists. Give the districts won by each.")
        if not (won >= 0 and float(won).is_integer()):
            raise InputError(f"{key}={won:g} is no number of districts. Give a whole number.")
    likely = {key: sum(p >= 0.5 for p in each) for key, each in counting.assumed_wins.items()}
    assumed = {key: won for key, won in likely.items() if won and key not in given}
    if sum((assumed | given).values()) > counting.nominal_seats:
        raise InputError(f"That is more districts than the {counting.nominal_seats} seats.")
    listed = ", ".join(f"{key} {won}" for key, won in assumed.items())
    notes = [f"Districts assumed won: {listed}."] if assumed else []
    return np.array([int((assumed | given).get(key, 0)) for key in keys]), notes


def given_districts(election: Election, table: "Source") -> dict[str, District]:
    """The election's districts, in their order, with the votes in `table` for the last result."""
    # Tables need pandas, which is slow to import.
    from hustings.elections.district_table import read_districts
    from hustings.tables import source_name
    from hustings.tables.headers import squash

    own, name = election.counting.districts, source_name(table)
    if not own:
        raise InputError(f"{election.name} has no districts. Give each party's national votes.")
    codes = {squash(row.name): code for code, row in own.items() if row.name}
    codes |= {squash(code).lstrip("0"): code for code in own}
    names, found = list_names(election.parties, election.counting.lists), {}
    for label, row in read_districts(table, names).items():
        code = label if label in own else codes.get(squash(label).lstrip("0"))
        if code is None:
            raise InputError(
                f"{name}: {election.name} has no district {label!r}."
                f"{did_you_mean(label, own) or ' Name each as `hustings elections` does.'}"
            )
        if code in found:
            raise InputError(f"{name}: {code} is listed twice. Keep one.")
        votes = {key: row[key] for key in ("votes", "first", "top_other", "settled") if key in row}
        if NEW in (*row.get("votes", {}).values(), *row.get("first", {}).values()):
            raise InputError(f"{name}: {label} has `{NEW}` for a party's votes. Give the number.")
        # Votes that were cast outrank the election file's word on who would win.
        is_counted = row.get("votes", {}).get(own[code].settled)
        place = {"seats": own[code].seats, "region": own[code].region}
        try:
            found[code] = District(
                **place | ({} if is_counted else {"settled": own[code].settled}) | votes
            )
        except ValidationError:
            raise InputError(
                f"{name}: {label} has no votes, or fewer for `other` than for `top other`. Mend it."
            ) from None
    if missing := [code for code in own if code not in found]:
        raise InputError(
            f"{name} lacks {len(missing)} of the {len(own)} districts, such as {missing[0]}. "
            "Give the votes of each."
        )
    return {code: found[code] for code in own}


def _by_key(election: Election, given: Mapping[str, T]) -> dict[str, T]:
    found: dict[str, T] = {}
    for name, figure in given.items():
        key = find_seated(election, name, or_list=True)
        if key in found:
            raise InputError(f"{key} is given twice. Give it once.")
        found[key] = figure
    return found


def _is_outside_polls(election: Election, key: str) -> bool:
    counting = election.counting
    regions = {row.region for row in counting.districts.values() if row.votes.get(key)}
    return key in counting.lists and bool(regions) and regions <= set(counting.unpolled)
