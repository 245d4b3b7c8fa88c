"""National results for the record, where ParlGov lacks them or counts another electorate.

Each reader gives shares from 0 to 1, with a row an election and a column a party.
"""

from collections.abc import Callable

import pandas as pd

from hustings.world import parlgov
from hustings.world.files import read_csv
from hustings.world.polls import britain, presidents
from hustings.world.votes import national_shares


def _great_britain() -> pd.DataFrame:
    """ParlGov's shares count Northern Ireland, which the polls leave out."""
    early = britain.results().rename(columns=str.casefold) / 100
    days = [day for day in parlgov.shares("GBR").index if day > "1945"]
    early = early.set_axis(days)
    return pd.concat([early[early.index < "2010"], national_shares("uk")])


def _spain() -> pd.DataFrame:
    """`up` covers Unidas Podemos's forerunners, as it does in the polls."""
    rows = read_csv("results/spain_national_2008-2019.csv", index_col="PublDate")
    early = rows.loc[rows.index < "2016", "PSOE":"ERC"].rename(columns=str.casefold)
    return pd.concat([early, national_shares("es")])


def _french_round(number: str) -> pd.DataFrame:
    shares = national_shares("fr")
    return shares[(shares.count(axis=1) == 2) == (number == "2")]


def _german_state(land: str) -> pd.DataFrame:
    rows = read_csv("results/germany_states_1946-2025.csv")
    return rows[rows["land"] == land].pivot_table("vote_share", "electiondate", "party") / 100


READERS: dict[str, Callable[..., pd.DataFrame]] = {
    "britain": _great_britain,
    "counted": national_shares,
    "france": _french_round,
    "france-families": lambda kind: presidents.french_family_results(kind) / 100,
    "german-state": _german_state,
    "spain": _spain,
}


def read_results(name: str) -> pd.DataFrame:
    """The results of a reader, named with its argument if it takes one, as in "counted nl"."""
    reader, *arguments = name.split()
    return READERS[reader](*arguments)
