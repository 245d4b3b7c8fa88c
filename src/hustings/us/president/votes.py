"""The two nominees' votes in each state and district, 1976 to 2024."""

from functools import cache
from pathlib import Path

import pandas as pd

from hustings.catalogue import path
from hustings.elections.schema import NATION
from hustings.errors import InputError
from hustings.us.president.tickets import TICKETS
from hustings.us.states import STATES

SIDES = ["dem", "rep"]
DISTRICTS = {"ME": ("ME-1", "ME-2"), "NE": ("NE-1", "NE-2", "NE-3")}
# The codes that FiveThirtyEight's files give the districts.
DISTRICT_CODES = {part: part[0] + part[-1] for parts in DISTRICTS.values() for part in parts}
FIRST_WITH_DISTRICTS = 2000


def votes(year: int) -> pd.DataFrame:
    """Columns `dem` and `rep`, by race: the states, DC, the nation, and any districts on file."""
    if year not in TICKETS:
        raise InputError(
            f"There are no presidential results for {year}. "
            f"Choose an election year from {min(TICKETS)} to {max(TICKETS)}."
        )
    if year < FIRST_WITH_DISTRICTS:
        lines = _mit_lines(path("results/president_1976-2020.csv"))
    else:
        lines = _fivethirtyeight_lines(path("results/president_2000-2024.csv"))
    lines = lines[(lines["year"] == year) & lines["race"].isin([*STATES, *DISTRICT_CODES])]
    # A nominee's votes on other parties' lines count too, as in New York.
    nominees = {side: lines[lines["party"] == side]["candidate"].mode()[0] for side in SIDES}
    table = pd.DataFrame(
        {
            side: lines[lines["candidate"] == nominee].groupby("race")["votes"].sum()
            for side, nominee in nominees.items()
        }
    )
    table.loc[NATION] = table.loc[list(STATES)].sum()
    return table


def results(year: int) -> pd.DataFrame:
    """The Democrat's two-party `share` and the `winner`, by race."""
    table = votes(year)
    share = table["dem"] / table.sum(axis=1)
    winner = (share > 0.5).map({True: "dem", False: "rep"}).to_dict()
    if year >= FIRST_WITH_DISTRICTS:
        # Nebraska's districts in 2004 are not on file; all three went with the state.
        for state, parts in DISTRICTS.items():
            winner = dict.fromkeys(parts, winner[state]) | winner
    return pd.DataFrame({"share": share, "winner": pd.Series(winner)}).rename_axis("race")


@cache
def _mit_lines(file: Path) -> pd.DataFrame:
    table = pd.read_csv(file)
    return pd.DataFrame(
        {
            "year": table["year"],
            "race": table["state_po"],
            "candidate": table["candidate"],
            "party": table["party_simplified"].str[:3].str.lower(),
            "votes": table["candidatevotes"],
        }
    )


@cache
def _fivethirtyeight_lines(file: Path) -> pd.DataFrame:
    table = pd.read_csv(file, low_memory=False)
    lines = pd.DataFrame(
        {
            "year": table["cycle"],
            "race": table["state_abbrev"].replace({v: k for k, v in DISTRICT_CODES.items()}),
            "candidate": table["candidate_name"],
            "party": table["ballot_party"].str.lower(),
            "votes": table["votes"],
        }
    )
    # Alabama's lines for 2000 are on file twice.
    return lines[table["stage"] == "general"].drop_duplicates()
