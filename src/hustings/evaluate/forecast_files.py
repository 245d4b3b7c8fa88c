"""A user's own forecasts, as each party's chance, share and quantiles."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hustings.datasets.past import compared_parties
from hustings.elections import OTHER, Election
from hustings.errors import InputError
from hustings.evaluate.race_table import RaceTable
from hustings.evaluate.scores import INTERVALS, QUANTILES
from hustings.forecasts.sentences import listed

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
# A chance or share that is rounded to a whole percent is off by less than this.
ROUNDING = 0.0055
# The chance that a forecast of a crowded race may leave to those whom it does not list.
LEFT_TO_OTHERS = 0.05
FORECAST = ["forecaster", "date", "race"]


def as_entries(election: Election, table: pd.DataFrame) -> pd.DataFrame:
    """Rows by `party`, with those of a duel's second party turned into the first's."""
    fields = {race: compared_parties(election, race) for race in table["race"].unique()}
    duels = {race: field for race, field in fields.items() if len(field) == 2}
    first, second = (table["race"].map({r: duels[r][at] for r in duels}) for at in (0, 1))
    is_second = table["party"] == second
    if not is_second.any():
        return table
    turned = table.assign(party=first, **{n: 1 - table[n] for n in VALUES if n in table})
    # Where one side's figure is blank, the other side's gives it.
    both = pd.concat([table[~is_second], turned[is_second].rename(columns=MIRROR)])
    return both.groupby([*FORECAST, "party"], sort=False, as_index=False).first()


def read_forecasts(sources: Any, elections: Sequence[Election]) -> dict[str, list[pd.DataFrame]]:
    """By election, tables of `forecaster`, `date`, `dated`, `race`, `party` and its figures.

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
                f"{file.name} has neither a `win` nor a `share` column. Give a party's chance "
                "of winning each race, its share, or both."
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
    races = file.races(election)
    is_crowded = bool((file.fields(election, races).map(len) > 2).any())
    table = pd.DataFrame(
        {
            "forecaster": file.texts("forecaster").replace("", name)
            if "forecaster" in file
            else name,
            "date": file.dates("date") if "date" in file else election.date,
            "dated": "date" in file,
            "race": races,
            **{
                n: file.fractions(n, may_be_tiny=is_crowded or n == "win")
                for n in VALUES
                if n in file
            },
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
    table["party"] = _parties(file, election, table)
    file.refuse(
        table.duplicated([*FORECAST, "party"]) & (table["party"] != ""),
        "this race is forecast twice. Keep one row, or add a `date` or `forecaster` column.",
    )
    return as_entries(election, _whole_races(file, election, table))


def _parties(file: RaceTable, election: Election, table: pd.DataFrame) -> "pd.Series[str]":
    """Whose figures each row has, and "" for a party that is not compared in its race."""
    fields = file.fields(election, table["race"])
    if "party" not in file:
        file.refuse(
            fields.map(len) > 2,
            "this race has more than two parties. Add a `party` column, and a row for each.",
        )
        file.refuse_winners_figures(
            election,
            table["race"],
            table["win" if "win" in table else "share"],
            "If so, rename that column `party`; if not, remove it.",
        )
        return fields.str[0]
    named = zip(file.sides("party", election, table["race"]), fields, strict=True)
    sides = pd.Series([side if side in field else "" for side, field in named], table.index)
    if (sides == "").all():
        raise InputError(
            f"{file.name} has no row for {listed(fields.iloc[0], last=' or ')}. Use those keys, or "
            f"the parties' names, in its column {file.headers['party']!r}."
        )
    rows = table.assign(is_known=sides != "", is_named=~sides.isin(["", OTHER]))
    # A stranger beside a gap is probably a misspelling.
    needed = fields.map(lambda field: 1 if len(field) == 2 else len(set(field) - {OTHER}))
    is_short = ~rows["is_known"] & (rows.groupby(FORECAST)["is_named"].transform("sum") < needed)
    if is_short.any():
        field = [side for side in fields[is_short].iloc[0] if side != OTHER]
        lack = "has a row for neither {} nor {}" if len(field) == 2 else "lacks one of its parties"
        file.refuse(is_short, f"this race {lack.format(*field)}. Check the party's name.")
    return sides


def _whole_races(file: RaceTable, election: Election, table: pd.DataFrame) -> pd.DataFrame:
    """The compared parties' rows, with chances that add up, and shares among themselves."""
    size, is_compared = file.fields(election, table["race"]).map(len), table["party"] != ""
    slack = ROUNDING * size
    if "win" in table:
        own = table.assign(win=table["win"].where(is_compared | (size > 2)))
        total = own.groupby(FORECAST)["win"].transform("sum", min_count=1)
        file.refuse(total > 1 + slack, "the chances in this race add up to more than 1. Mend them.")
        file.refuse(
            (size > 2) & (total < 1 - np.maximum(slack, LEFT_TO_OTHERS)),
            "the chances in this race add up to less than 1. Give one for each party that can win.",
        )
    table = table[is_compared]
    if "share" not in table:
        return table
    shares = table.groupby(FORECAST)["share"]
    total = shares.transform("sum").where(shares.transform("count") == size[is_compared])
    # Shares of all votes become shares of the compared parties' votes.
    scale = total.where((total - 1).abs() > slack[is_compared]).fillna(1.0)
    return table.assign(**{n: table[n] / scale for n in VALUES[1:] if n in table})
