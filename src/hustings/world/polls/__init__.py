"""Each country's public polls, cleared of results, exit polls, misdated rows and repeats."""

from collections.abc import Callable
from functools import cache

import pandas as pd

from hustings.world.polls import britain, germany, parliaments, presidents

READERS: dict[str, Callable[..., pd.DataFrame]] = {
    "australia": parliaments.australia,
    "brazil": presidents.brazil,
    "britain": britain.pollbase,
    "britain-2024": lambda: britain.to_2024(parliaments.europe_elects("gb")),
    "britain-since-2024": britain.since_2024,
    "canada": parliaments.canada,
    "europe": parliaments.europe_elects,
    "france-2017": presidents.france_2017,
    "france-families": presidents.french_families,
    "france-first-round": presidents.french_first_round,
    "france-runoffs": presidents.french_runoffs,
    "german-state": germany.state,
    "germany": germany.federal,
    "germany-latest": germany.to_date,
    "germany-recent": germany.recent,
    "new-zealand": parliaments.new_zealand,
    "spain": parliaments.spain,
    "spain-since-2018": parliaments.spain_since_2018,
    "sweden": parliaments.sweden,
}


@cache
def read_surveys(name: str) -> pd.DataFrame:
    """The surveys of a reader, named with its argument if it takes one, as in "europe at"."""
    reader, *arguments = name.split()
    return READERS[reader](*arguments)
