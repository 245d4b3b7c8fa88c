"""The presidential vote in each House district, on each cycle's lines."""

from functools import cache
from pathlib import Path

import pandas as pd

from hustings.catalogue import path
from hustings.us.states import BY_NAME
from hustings.us.workbooks import first_sheet

Shares = dict[str, float]

# For each of The Downballot's sheets, the Democrat's column in each presidential election. The
# Republican's is the next. The reshaped CSV of these sheets mislabels a year, so it is not used.
SHEETS = {
    2010: {2008: 3, 2004: 5, 2000: 7},
    2012: {2008: 3},
    2014: {2012: 3, 2008: 5},
    2016: {2016: 3, 2012: 5, 2008: 7},
    2018: {2016: 3, 2012: 5, 2008: 7},
    2020: {2020: 3, 2016: 5, 2012: 7, 2008: 9},
    2022: {2020: 3},
    2024: {2024: 3, 2020: 6},
}
FIRST_CYCLE, LAST_CYCLE = 1992, 2026


def district_votes(cycle: int) -> dict[int, Shares]:
    """Democratic two-party shares on `cycle`'s lines, by presidential election and district.

    Some are of that same day's vote: the caller must pick an earlier one.
    """
    if cycle in SHEETS:
        return _sheet(path(f"us/results/district_president/lines_{cycle}.xlsx"), cycle)
    if cycle == LAST_CYCLE:
        return _newest(path("us/results/district_president_lines_2026.csv"))
    return {cycle // 4 * 4: _jacobson(path("us/results/house_jacobson_1946-2016.xls"))[cycle]}


@cache
def _sheet(file: Path, cycle: int) -> dict[int, Shares]:
    table = first_sheet(file, header=False)
    table = table[table[0].astype(str).str.fullmatch(r"[A-Z]{2}-(\d\d|AL)")].drop_duplicates(0)
    table = table.set_index(table[0].str.replace("-AL", "-01"))
    return {
        president: _shares(table[column], table[column + 1])
        for president, column in SHEETS[cycle].items()
    }


@cache
def _newest(file: Path) -> dict[int, Shares]:
    table = pd.read_csv(file, index_col="code").query("level == 'district'")
    return {
        2000 + year: _shares(table[f"pres{year}_dem"], table[f"pres{year}_rep"])
        for year in (20, 24)
    }


@cache
def _jacobson(file: Path) -> dict[int, Shares]:
    table = first_sheet(file).astype({"year": int, "stcd": int}).query(f"year >= {FIRST_CYCLE}")
    cycles: dict[int, Shares] = {}
    for year, number, percent in zip(table["year"], table["stcd"], table["dpres"], strict=True):
        code = f"{BY_NAME[number // 100 - 1]}-{number % 100:02}"
        cycles.setdefault(year, {})[code] = float(percent) / 100
    return cycles


def _shares(first: pd.Series, second: pd.Series) -> Shares:
    first, second = (pd.to_numeric(votes, errors="coerce") for votes in (first, second))
    shares = (first / (first + second)).dropna()
    return dict(zip(shares.index, shares, strict=True))
