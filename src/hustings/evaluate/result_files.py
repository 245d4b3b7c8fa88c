"""A user's own results, in the form that `datasets.results` gives."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from hustings.elections import NATION, Election
from hustings.elections.counting import NOBODY
from hustings.errors import InputError
from hustings.evaluate.race_table import RaceTable, side_named
from hustings.tables import Source

ROLES = {
    "share": ("share", "result", "two-party share", "percent", "pct"),
    "votes": ("votes",),
    "winner": ("winner",),
    "other": ("other", "others", "other votes"),
    "candidate": ("candidate", "name"),
}
NO_SIDE = (NOBODY, "other", "neither")
# Someone unopposed has at least this share, whatever was written in.
UNOPPOSED = 0.9
UNITS = re.compile("votes?|share|percent|pct|%")
NO_COUNT = "Fill it in, with 0 where nobody stood, or say who won in a `winner` column."


def read_results(source: Source, election: Election, *, shared: bool = False) -> pd.DataFrame:
    """The first party's two-party `share` and the `winner`, by race.

    The file has a row a race, with a column of votes or shares for each side, or the first party's
    two-party `share`; or a row for each race and `party`, with `votes` or `share`. A `winner`
    column overrides the count, as after a runoff.
    """
    file = RaceTable.read(source, ROLES).of(election, shared=shared)
    if file.frame.empty:
        raise InputError(f"{file.name} has no row about {election.name}. Add its results.")
    races = file.races(election)
    by_party = "party" in file or ("candidate" in file and "votes" in file)
    if not by_party:
        file.refuse(races.duplicated(), "this race is listed twice. Keep one row for each.")
    named = _winners(file, election, races) if "winner" in file else pd.Series(dtype=str)
    # Only where the winner is known anyway may a count be missing. The share is then unknown.
    settled = [code for code, race in election.races.items() if race.settled is not None]
    counted = ~races.isin([*named.index, *settled])
    votes = (_long if by_party else _wide)(file, election, races, counted)
    first, second = election.sides
    share = votes[first] / (votes[first] + votes[second])
    winner = pd.Series(first, votes.index).where(share > 0.5, second)
    winner = winner.where(share.notna() & (share != 0.5))
    winner = winner.mask(votes[NOBODY] > votes[[first, second]].max(axis=1, skipna=False), NOBODY)
    winner = named.reindex(winner.index).fillna(winner)
    table = pd.DataFrame({"share": share, "winner": winner}).reindex([*election.races, NATION])
    for code, race in election.races.items():
        if pd.isna(table.loc[code, "winner"]):
            if race.settled is None:
                raise InputError(
                    f"{file.name} does not show who won {code} in {election.name}. "
                    "Give that race's votes or share, or its `winner`."
                )
            table.loc[code, "winner"] = race.settled.value
    return table.rename_axis("race")


def _counts(file: RaceTable, role: str) -> "pd.Series[float]":
    counts = file.numbers(role)
    file.refuse(counts < 0, f"column {file.headers[role]!r} is negative. Give votes or shares.")
    return counts


def _check_units(file: RaceTable, votes: pd.DataFrame, races: "pd.Series[str]") -> None:
    """Beside 980 votes, 1.200 is not a little over one. Beside 40, 0.6 is not 0.6%."""
    if (votes > 100).any(axis=None):
        file.refuse(
            (votes % 1 > 0).any(axis=1),
            "the votes are not whole numbers. Write them without a point between the thousands.",
        )
    largest = votes.max(axis=1).groupby(races).transform("max")
    file.refuse(
        ((votes > 0) & (votes < 1)).any(axis=1) & largest.between(1, 100 * UNOPPOSED, "neither"),
        "this race mixes fractions with percentages. Write them all one way.",
    )


def _side_columns(file: RaceTable, election: Election) -> dict[str, str]:
    """Each side's column, or nothing. Where there are both votes and shares, two of one kind."""
    race = next(iter(election.races)) if len(election.races) == 1 else NATION
    by_unit: dict[str, dict[str, str]] = {}
    first_found: dict[str, str] = {}
    for header in map(str, file.frame.columns):
        label = header.casefold().replace("_", " ")
        name = UNITS.sub("", label).strip(" ()")
        if side := side_named(election, race, name) or side_named(election, race, header):
            by_unit.setdefault("".join(UNITS.findall(label)), {}).setdefault(side, header)
            first_found.setdefault(side, header)
    return next((found for found in (*by_unit.values(), first_found) if len(found) > 1), {})


def _wide(
    file: RaceTable, election: Election, races: "pd.Series[str]", counted: "pd.Series[bool]"
) -> pd.DataFrame:
    first, second = election.sides
    if columns := _side_columns(file, election):
        sides = replace(file, headers=columns)
        in_percent = not file.whole.keys().isdisjoint(columns.values())
        read = partial(RaceTable.fractions, may_be_tiny=True) if in_percent else _counts
        votes = pd.DataFrame({side: read(sides, side) for side in election.sides})
        _check_units(file, votes, races)
        for side, header in columns.items():
            file.refuse(
                counted & votes[side].isna() & votes.notna().any(axis=1),
                f"column {header!r} is blank. {NO_COUNT}",
            )
        if "other" in file:
            unnamed = file.texts("winner") == "" if "winner" in file else True
            file.refuse(
                (read(file, "other") > votes.max(axis=1)) & unnamed,
                "others together outpolled both sides. Say who won in a `winner` column.",
            )
    elif "share" in file or "winner" in file:
        share = file.fractions("share") if "share" in file else pd.Series(np.nan, races.index)
        remedy = f"Give columns `{first}` and `{second}`, with each side's votes or share."
        file.refuse_winners_figures(election, races, share, remedy)
        votes = pd.DataFrame({first: share, second: 1 - share})
    else:
        raise InputError(
            f"{file.name} has no results that can be recognised. Give columns `{first}` and "
            f"`{second}` with each side's votes, or `share` with {first}'s two-party share."
        )
    return votes.assign(**{NOBODY: 0.0}).set_axis(pd.Index(races))


def _long(
    file: RaceTable, election: Election, races: "pd.Series[str]", counted: "pd.Series[bool]"
) -> pd.DataFrame:
    if "votes" not in file and "share" not in file:
        raise InputError(f"{file.name} has a row for each party. Add a `votes` or `share` column.")
    role = "party" if "party" in file else "candidate"
    sides = file.sides(role, election, races)
    for side in election.sides:
        if side not in set(sides):
            raise InputError(
                f"{file.name} has no row for {side}. Use the election file's party keys or names "
                f"in column {file.headers[role]!r}."
            )
    rows = pd.DataFrame({"race": races, "side": sides.replace("", NOBODY)})
    file.refuse(
        rows.duplicated() & (sides != ""), "this party is listed twice in its race. Keep one row."
    )
    role = "votes" if "votes" in file else "share"
    rows["votes"] = votes = _counts(file, role)
    _check_units(file, rows[["votes"]].where(sides != "", axis=0), races)
    file.refuse(
        counted & votes.isna() & votes.notna().groupby(races).transform("any"),
        f"column {file.headers[role]!r} is blank. {NO_COUNT}",
    )
    unopposed = (role == "share") & (votes >= UNOPPOSED * (100 if (votes > 1).any() else 1))
    unopposed = unopposed.groupby(races).transform("any") & votes.notna().groupby(races).transform(
        "all"
    )
    both = races.isin(set.intersection(*(set(races[sides == side]) for side in election.sides)))
    file.refuse(
        counted & ~both & ~unopposed,
        f"this race lacks a row for {' or '.join(election.sides)}. Add the other side's, with 0 "
        "where nobody stood, or check how the party is spelled.",
    )
    largest = rows.groupby(["race", "side"])["votes"].max().unstack()
    largest = largest.reindex(columns=[*election.sides, NOBODY])
    return largest.fillna(largest.loc[races[unopposed].unique()].fillna(0.0))


def _winners(file: RaceTable, election: Election, races: "pd.Series[str]") -> "pd.Series[str]":
    texts, sides = file.texts("winner"), file.sides("winner", election, races)
    sides = sides.mask(texts.str.casefold().isin(NO_SIDE), NOBODY)
    file.refuse(
        (sides == "") & (texts != ""),
        f"the winner is not recognised. Write {', '.join(election.sides)} or {NOBODY}.",
    )
    return sides[sides != ""].groupby(races).first()
