"""Countries' place names and election days, from `countries.toml`."""

import datetime as dt
import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def _countries() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def place_names() -> dict[str, str]:
    """The places that a poll file may name though its election has no such race, by code."""
    return {
        code: name for country in _countries().values() for code, name in country["places"].items()
    }


def general_election_day(country: str, year: int) -> dt.date:
    rule = _countries()[country]["general_election"]
    earliest = dt.date(year, rule["month"], rule["earliest"])
    return earliest + dt.timedelta(days=(rule["weekday"] - earliest.weekday()) % 7)


def is_general_election_day(day: dt.date) -> bool:
    """Whether a country's law fixes `day` for its general election."""
    return any(day == general_election_day(country, day.year) for country in _countries())
