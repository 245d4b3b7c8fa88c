"""The vintages of each kind of contest that is not an American general election."""

import datetime as dt
from collections.abc import Callable
from functools import partial

from hustings.evaluate.calibration.national import national_before
from hustings.evaluate.calibration.primaries import primaries_before
from hustings.model import Parameters

LEARNERS = {"national": national_before, "primary": primaries_before}
# Each vintage is learned from the elections before its year.
YEARS = {
    "national": (2000, 2010, 2017, 2021, 2023, 2026),
    "primary": (2008, 2024),
}


def shipped_vintages(
    progress: Callable[[str, str], None] = lambda name, step: None,
) -> dict[str, Parameters]:
    """Every one that the package ships, by name. `progress` is told each name and step."""
    found = {}
    for kind, years in YEARS.items():
        for year in years:
            name, day = f"{kind}-{year}", dt.date(year, 1, 1)
            found[name] = LEARNERS[kind](day, name=name, progress=partial(progress, name))
    return found
