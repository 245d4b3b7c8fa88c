"""A user's own forecasts, as the first party's chance, share and quantiles."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from hustings.elections import Election
from hustings.errors import InputError
from hustings.evaluate.race_table import RaceTable
from hustings.evaluate.scores import INTERVALS, QUANTILES

ROLES = {
    "forecaster": ("forecaster", "model"),
    "party": ("party", "side", "candidate", "favourite", "favorite", "leader", "pick"),
    "winner": ("winner", "predicted winner", "projected winner"),
    "date": ("date", "as_of", "forecast date", "model date"),
    "win": ("win", "chance", "probability", "prob", "win probability", "win prob", "win chance"),
    "share": ("share", "two-party share", "vote share"),
    **{name: (name,) for name in QUANTILES},
}
VALUES = ("win", "share", *QUANTILES)
MIRROR = dict(zip(QUANTILES, QUANTILES[::-1], strict=True))
# Two chances or shares, each rounded to a whole percent, add up to within this of 1.
ROUNDING = 0.011


def other_side(table: pd.DataFrame) -> pd.DataFrame:
    """The same forecasts for the other party."""
    return table.assign(**{n: 1 - table[n] for n in VALUES if n in table}).rename(columns=MIRROR)


def read_forecasts(sources: Any, elections: Sequence[Election]) -> dict[str, list[pd.DataFrame]]:
    """By election, tables of `forecaster`, `date`, `dated`, `race` and the first party's figures.

    `sources` is a file or frame, a list of them, or a mapping from a forecaster's name to one.
    """
    if isinstance(sources, Mapping):
        named = [(str(name), source) for name, source in sources.items()]
    else:
        named = [
            ("", each) for each in (sources if isinstance(sources, list | tuple) else [sources])
        ]
    tables: dict[str, list[pd.DataFrame]] = {election.name: [] for election in elections}
    for name, source in named:
        file = RaceTable.read(source, ROLES)
        if "win" not in file and "share" not in file:
            raise InputError(
                f"{file.name} has neither a `win` nor a `share` column. Give the first party's "
                "chance of winning each race, its two-party share, or both."
            )
        if name:
            file = replace(
                file, headers={k: v for k, v in file.headers.items() if k != "forecaster"}
            )
        name = name or (Path(file.name).stem if isinstance(source, str | Path) else "Yours")
        parts = [(each, file.of(each, shared=len(elections) > 1)) for each in elections]
        if all(part.frame.empty for _, part in parts):
            raise InputError(
                f"{file.name} has no row about {' or '.join(tables)}. Check its `election` or "
                "`year` column."
            )
        for election, part in parts:
            if len(part.frame):
                tables[election.name].append(_tidy(part, election, name))
    return tables


def _tidy(file: RaceTable, election: Election, name: str) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "forecaster": file.texts("forecaster").replace("", name)
            if "forecaster" in file
            else name,
            "date": file.dates("date") if "date" in file else election.date,
            "dated": "date" in file,
            "race": file.races(election),
            **{n: file.fractions(n, may_be_tiny=n == "win") for n in VALUES if n in file},
        }
    )
    file.refuse(
        table["date"] > election.date,
        f"the forecast is dated after the election, on {election.date}. Remove the row.",
    )
    table["date"] = pd.to_datetime(table["date"])
    for low, high in INTERVALS.values():
        if (low in file) != (high in file):
            raise InputError(f"{file.name} has only one of `{low}` and `{high}`. Give both.")
        if low in file:
            file.refuse(table[low] > table[high], f"`{low}` is above `{high}`. Swap them.")
    if "party" not in file:
        file.refuse_winners_figures(
            election,
            table["race"],
            table["win" if "win" in table else "share"],
            "If so, rename that column `party`; if not, remove it.",
        )
    keys = ["forecaster", "date", "race"]
    side = file.sides("party", election, table["race"]) if "party" in file else election.sides[0]
    every = table.assign(side=side)
    table = every[every["side"] != ""]
    if table.empty:
        raise InputError(
            f"{file.name} has no row for {' or '.join(election.sides)}. Use those keys, or the "
            f"parties' names, in its column {file.headers['party']!r}."
        )
    file.refuse(
        (every["side"] == "") & ~every.set_index(keys).index.isin(table.set_index(keys).index),
        f"this race has a row for neither {' nor '.join(election.sides)}. Check the party's name.",
    )
    file.refuse(
        table.duplicated([*keys, "side"]),
        "this race is forecast twice. Keep one row, or add a `date` or `forecaster` column.",
    )
    if "win" in table:
        file.refuse(
            table.groupby(keys)["win"].transform("sum") > 1 + ROUNDING,
            "the two sides' chances in this race add up to more than 1. Mend them.",
        )
    if "share" in table:
        both = table.groupby(keys)["share"].transform("sum", min_count=2)
        # Shares of all votes become shares of the two parties' votes.
        scale = both.where((both - 1).abs() > ROUNDING).fillna(1.0)
        table = table.assign(**{n: table[n] / scale for n in VALUES[1:] if n in table})
    first = table.pop("side") == election.sides[0]
    # Where one side's figure is blank, the other side's gives it.
    sides = pd.concat([table[first], other_side(table[~first])])
    return sides.groupby(keys, sort=False, as_index=False).first()
