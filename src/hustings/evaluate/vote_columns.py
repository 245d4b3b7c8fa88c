"""The votes in a file of results, whether parties are its columns or its rows.

Both layouts give a row a race and a column a party, with `other` for all the rest of the vote and
"none" for the strongest single candidate among that rest.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hustings.counting.ballots import polled_as
from hustings.datasets.past import compared_parties
from hustings.elections import NATION, OTHER, Election
from hustings.elections.counting import NOBODY
from hustings.elections.lookup import find_seated
from hustings.errors import InputError
from hustings.evaluate.race_table import RaceTable, side_named
from hustings.forecasts.sentences import listed
from hustings.tables.headers import words

# Someone unopposed has at least this share, whatever was written in.
UNOPPOSED = 0.9
# Rounded shares may add up to a little more than the whole.
ROUNDED = 1.02
UNITS = re.compile("votes?|share|percent|pct|%")
NO_COUNT = "Fill it in, with 0 where nobody stood, or say who won in a `winner` column."
# A row or column with one of these words is a sum or a fact about the race, and not a party.
NOT_A_PARTY = frozenset(
    {"total", "totals", "sum", "turnout", "electorate", "electors", "registered", "eligible"}
    | {"valid", "cast", "ballots", "voters", "invalid", "spoilt", "spoiled", "rejected"}
    | {"abstentions", "margin", "majority", "lead", "swing", "change", "seats", "population"}
    | {"precincts", "reporting", "counted", "id", "code", "fips", "number", "unnamed"}
)
THE_REST = (("other",), ("others",))


def both_sides(pair: Sequence[str], share: "pd.Series[float]") -> pd.DataFrame:
    """A column for each of two parties, from the first one's two-party share."""
    return pd.DataFrame(dict(zip(pair, (share, 1 - share), strict=True)))


def by_column(
    file: RaceTable, election: Election, races: "pd.Series[str]", needed: "pd.Series[bool]"
) -> pd.DataFrame:
    """From a row a race. Rows that are `needed` must have each compared party's figure."""
    fields, main = file.fields(election, races), compared_parties(election, NATION)
    if columns := _side_columns(file, election):
        votes = _column_votes(file, election, races, columns)
        for side in election.parties:
            stands = needed & fields.map(lambda field, side=side: side in field)
            lack = f"column {columns.get(side)!r} is blank" if side in columns else ""
            file.refuse(
                stands & votes[side].isna() & votes.notna().any(axis=1),
                f"{lack or f'there is no column for {side}'}. {NO_COUNT}",
            )
        _refuse_unknown_winners(file, election, votes, needed)
    elif len(main) == 2 and ("share" in file or "winner" in file):
        share = file.fractions("share") if "share" in file else pd.Series(np.nan, races.index)
        remedy = f"Give columns `{main[0]}` and `{main[1]}`, with each side's votes or share."
        file.refuse_winners_figures(election, races, share, remedy)
        votes = both_sides(main, share).reindex(columns=[*election.parties, OTHER])
    else:
        short = f", or `share` with {main[0]}'s two-party share" if len(main) == 2 else ""
        raise InputError(
            f"{file.name} has no results that can be recognised. Give columns "
            f"{listed([f'`{side}`' for side in main])} with each side's votes{short}."
        )
    return _with_rest(file, election, votes.assign(**{NOBODY: 0.0}).set_axis(pd.Index(races)))


def by_row(
    file: RaceTable, election: Election, races: "pd.Series[str]", needed: "pd.Series[bool]"
) -> pd.DataFrame:
    """From a row for each race and party."""
    if "votes" not in file and "share" not in file:
        raise InputError(f"{file.name} has a row for each party. Add a `votes` or `share` column.")
    role = "party" if "party" in file else "candidate"
    lists = lists_named(file, role, election)
    kept = lists.notna()
    file, races, needed = replace(file, frame=file.frame[kept]), races[kept], needed[kept]
    lists, keys = lists.dropna(), file.sides(role, election, races)
    keys = keys.where((keys != "") & ~lists.isin(election.counting.lists), lists)
    file.refuse(
        pd.DataFrame({"race": races, "key": keys}).duplicated() & ~keys.isin(["", OTHER]),
        "this party is listed twice in its race. Keep one row.",
    )
    sides = keys.map(lambda key: polled_as(election, key) if key else NOBODY)
    for side in compared_parties(election, NATION) if needed.any() else ():
        if side not in {*sides, OTHER}:
            raise InputError(
                f"{file.name} has no row for {side}. Use the election file's party keys or names "
                f"in column {file.headers[role]!r}."
            )
    role = "votes" if "votes" in file else "share"
    votes = _counts(file, role)
    _check_units(file, election, votes.where(sides != NOBODY).to_frame(), races)
    file.refuse(
        needed & votes.isna() & votes.notna().groupby(races).transform("any"),
        f"column {file.headers[role]!r} is blank. {NO_COUNT}",
    )
    unopposed = (role == "share") & (votes >= UNOPPOSED * (100 if (votes > 1).any() else 1))
    unopposed = unopposed.groupby(races).transform("any")
    unopposed &= votes.notna().groupby(races).transform("all")
    present = sides.groupby(races).agg(set)
    for row, race in races[needed & ~unopposed].drop_duplicates().items():
        field = compared_parties(election, race)
        if lacking := [side for side in field if side not in {*present[race], OTHER}]:
            raise file.fault(
                row,
                f"this race lacks a row for {listed(lacking)}. Add the other side's, with 0 where "
                "nobody stood, or check how the party is spelled.",
            )
    grouped = votes.groupby([races.rename("race"), sides.rename("side")])
    table = grouped.sum(min_count=1).unstack().reindex(columns=[*election.parties, OTHER, NOBODY])
    table[OTHER] = table[[OTHER, NOBODY]].sum(axis=1, min_count=1)
    table[NOBODY] = votes[sides == NOBODY].groupby(races).max()
    lone = table.loc[races[unopposed].unique(), list(election.parties)]
    return _with_rest(file, election, table.fillna(lone.fillna(0.0)))


def lists_named(file: RaceTable, role: str, election: Election) -> "pd.Series[Any]":
    """The party or list that each cell names: "" for a stranger, and missing for a total."""
    return file.parsed(role, partial(_list_named, election))


def _list_named(election: Election, text: str) -> str | None:
    try:
        return find_seated(election, text, or_list=True)
    except InputError:
        if words(text) in THE_REST:
            return OTHER
        return None if text and set(words(text)) <= NOT_A_PARTY | {"votes", "all"} else ""


def _with_rest(file: RaceTable, election: Election, votes: pd.DataFrame) -> pd.DataFrame:
    """Where the figures are shares, `other` is what the parties leave of the whole."""
    named, total = votes[list(election.parties)].sum(axis=1, min_count=1), votes.sum(axis=1)
    total -= votes[NOBODY].fillna(0)
    whole = np.select([total <= ROUNDED, total <= 100 * ROUNDED], [1, 100], np.nan)
    rest = (whole - named).clip(lower=0).fillna(votes[OTHER])
    if election.counting.has_other and (rest.isna() & named.notna()).any():
        raise InputError(
            f"{file.name} gives votes, and shares in a parliament are of all valid votes. "
            "Add `other`, with the votes of all the rest, or 0."
        )
    return votes.assign(**{OTHER: rest})


def _counts(file: RaceTable, role: str) -> "pd.Series[float]":
    counts = file.numbers(role)
    file.refuse(counts < 0, f"column {file.headers[role]!r} is negative. Give votes or shares.")
    return counts


def _check_units(
    file: RaceTable, election: Election, votes: pd.DataFrame, races: "pd.Series[str]"
) -> None:
    """Beside 980 votes, 1.200 is not a little over one. Beside 40 alone, 0.6 is not 0.6%."""
    if (votes > 100).any(axis=None):
        file.refuse(
            (votes % 1 > 0).any(axis=1),
            "the votes are not whole numbers. Write them without a point between the thousands.",
        )
    total = votes.sum(axis=1).groupby(races).transform("sum")
    # A crowded field leaves more to those who are not listed.
    enough = 100 * UNOPPOSED ** (file.fields(election, races).map(len).clip(upper=5) - 1)
    file.refuse(
        ((votes > 0) & (votes < 1)).any(axis=1)
        & (total > ROUNDED)
        & (total < enough)
        & (votes.max(axis=1).groupby(races).transform("max") > 1),
        "this race mixes fractions with percentages. Write them all one way.",
    )


def _key_of(election: Election, header: str) -> str:
    """The party or list whose column this is, or ""."""
    name = UNITS.sub("", header.casefold().replace("_", " ")).strip(" ()")
    usual = election.ballot(NATION)
    races = [r for r in election.races if election.ballot(r) != usual or len(election.races) == 1]
    for text in (name, header):
        found = [_list_named(election, text), *(side_named(election, r, text) for r in races)]
        if key := next(filter(None, found), ""):
            return key
    return ""


def _side_columns(file: RaceTable, election: Election) -> dict[str, str]:
    """Each side's or list's column, or nothing. Of votes and shares, the kind that more have."""
    by_unit: dict[str, dict[str, str]] = {}
    first_found: dict[str, str] = {}
    for header in map(str, file.frame.columns):
        if key := _key_of(election, header):
            by_unit.setdefault("".join(UNITS.findall(header.casefold())), {}).setdefault(
                key, header
            )
            first_found.setdefault(key, header)
    fullest = max(by_unit.values(), key=lambda found: len(found.keys() - {OTHER}), default={})
    columns = first_found | fullest if len(fullest.keys() - {OTHER}) > 1 else first_found
    return columns if len(columns.keys() - {OTHER}) > 1 else {}


def _column_votes(
    file: RaceTable, election: Election, races: "pd.Series[str]", columns: dict[str, str]
) -> pd.DataFrame:
    in_percent = not file.whole.keys().isdisjoint(columns.values())
    read = partial(RaceTable.fractions, may_be_tiny=True) if in_percent else _counts
    votes = pd.DataFrame({key: read(replace(file, headers=columns), key) for key in columns})
    _check_units(file, election, votes.drop(columns=OTHER, errors="ignore"), races)
    votes = votes.T.groupby(lambda key: polled_as(election, str(key))).sum(min_count=1).T
    return votes.reindex(columns=[*election.parties, OTHER])


def _refuse_unknown_winners(
    file: RaceTable, election: Election, votes: pd.DataFrame, needed: "pd.Series[bool]"
) -> None:
    """The count names no winner where someone whom the election lacks may have beaten them all."""
    best = votes[list(election.parties)].max(axis=1)
    if not election.counting.has_other:
        file.refuse(
            needed & (votes[OTHER] > best),
            "others together outpolled every side. Say who won in a `winner` column.",
        )
    whole = next((whole for whole in (1, 100) if best.max() <= whole), np.inf)
    for header in map(str, file.frame.columns):
        is_known = header in file.headers.values() or _key_of(election, header)
        if is_known or set(words(header)) & NOT_A_PARTY:
            continue
        try:
            own = replace(file, headers={header: header}).numbers(header)
        except InputError:  # Text, and so no party's votes.
            continue
        own /= file.whole.get(header, 1) if whole == 1 else 1
        file.refuse(
            needed & (own > best) & (own <= whole),
            f"column {header!r} is ahead of every party. If it is one that won, add it to the "
            f"election file, or write {NOBODY} in a `winner` column. If not, remove the column.",
        )
