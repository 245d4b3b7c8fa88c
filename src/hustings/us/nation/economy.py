"""Growth as it was known on a day, from the Philadelphia Fed's real-time vintages."""

import datetime as dt
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from hustings.catalogue import path
from hustings.us.workbooks import first_sheet

FILE = "us/fundamentals/vintages/gdp.xlsx"
QUARTERS = 4


class Release(NamedTuple):
    """`growth` is that of real output over the last four quarters then published, in percent."""

    known: dt.date
    growth: float
    revised: bool


def releases() -> list[Release]:
    """One a quarter, 1948 to early 2024. Before late 1965, that year's vintage stands in."""
    return _releases(path(FILE))


@cache
def _releases(file: Path) -> list[Release]:
    table = first_sheet(file).set_index("DATE").apply(pd.to_numeric, errors="coerce")
    quarters = pd.PeriodIndex(table.index.str.replace(":", ""), freq="Q")
    first = pd.Period("1965Q4", freq="Q")
    found = []
    for quarter in pd.period_range(quarters[QUARTERS] + 1, quarters[-1] + 1):
        vintage = table[f"ROUTPUT{max(quarter, first).strftime('%yQ%q')}"]
        output = vintage[quarters < quarter].dropna().to_numpy()
        # A vintage is the data as they stood in the middle of its quarter.
        known = dt.date(quarter.year, 3 * quarter.quarter - 1, 15)
        growth = 100 * (output[-1] / output[-1 - QUARTERS] - 1)
        found.append(Release(known, float(growth), quarter < first))
    return found
