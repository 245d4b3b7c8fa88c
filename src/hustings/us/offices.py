"""US elections and their results, whatever the office."""

import pandas as pd

from hustings.elections import NATION, Election
from hustings.errors import InputError, did_you_mean
from hustings.us import congress, president
from hustings.us.law import election_day

# Each office, with the years for which its election is built in.
OFFICES = {
    "president": range(2004, 2029, 4),
    "senate": range(2018, 2027, 2),
    "house": range(2018, 2027, 2),
    "governor": range(2018, 2027, 2),
}


def derive_election(office: str, year: int) -> Election:
    """A US election built from the public files, using nothing from its own result or later."""
    if office == "president":
        return president.derive_election(year)
    return congress.derive_election(office, year)


def results(election: Election) -> pd.DataFrame:
    """What happened in a US general election, indexed by race, with the nation as "US".

    `share` is the first party's two-party share, NaN where the race was uncontested or its votes
    are not on file. `winner` is a party's key.
    """
    year = election.date.year
    if election.office == "president":
        table = president.results(year)
    else:
        table = congress.results(election.office, year)
    if missing := [race for race in election.races if race not in table.index]:
        raise InputError(
            f"The public results for {year} have no race {missing[0]!r}."
            f"{did_you_mean(missing[0], table.index)} Use the built-in elections' race codes."
        )
    table = table.reindex([*election.races, NATION]).rename_axis("race")
    first = min(("dem", "rep"), key=election.sides.index)
    return table if first == "dem" else table.assign(share=1 - table["share"])


def is_us_general(election: Election) -> bool:
    """Whether the public files can be about this election, and not another of its year."""
    return (
        election.office in OFFICES
        and election.date == election_day(election.date.year)
        and {"dem", "rep"} <= set(election.sides)
    )
