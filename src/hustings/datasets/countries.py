"""Elections and results, from whichever country's package has them.

To add a country, write a package that has the names in `Country`, and list it in `countries`.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol

import pandas as pd

from hustings import us, world
from hustings.elections import Election, ElectionSource, load_election
from hustings.errors import InputError, did_you_mean
from hustings.polls import PollFile


class Country(Protocol):
    """A package that builds elections, polls and results from public files."""

    @property
    def OFFICES(self) -> Mapping[str, Sequence[int]]:
        """Each office that `derive_election` takes, with the years that are built in."""

    def derive_election(self, office: str, year: int) -> Election: ...

    def has_results(self, election: Election) -> bool:
        """Whether `results` can be about this election, and not another of its name or year."""

    def results(self, election: Election) -> pd.DataFrame: ...

    def poll_sets(self, election: Election) -> list[str]:
        """The names of the sets of public polls that cover an election."""

    def poll_files(self, name: str) -> list[PollFile]:
        """The files of one set, with their known faults allowed for."""


def countries() -> list[Country]:
    return [us, world]


def derive_election(office: str, year: int) -> Election:
    """An election built from the public files, using nothing from its own result or later.

    Args:
        office: "president", "senate", "house", "governor", or one such as "de-bundestag".
        year: Presidential years run from 1980 to 2028. The other US offices have every even year
            from 1998, and the House from 1994. Before 2018, their seats that are not up ignore
            changes of party.

    Returns:
        The election, as a built-in file would have it.

    Examples:
        >>> derive_election("president", 1984).total_seats  # public data
        538
    """
    builders = {known: country for country in countries() for known in country.OFFICES}
    if office not in builders:
        raise InputError(
            f"Unknown office {office!r}.{did_you_mean(office, builders)} "
            f"Use one of: {', '.join(builders)}."
        )
    return builders[office].derive_election(office, year)


def results(election: ElectionSource) -> pd.DataFrame:
    """What happened in an election.

    North Carolina's 9th of 2018 has the share of the voided count and the winner of the second
    election. In the House, Senate and governors, "US" is the two-party House vote had every seat
    been contested: a settled seat counts as the average of that party's wins with 65% or more. From
    1998 to 2022 this is within a point of the counted vote.

    Args:
        election: A built-in name, a TOML file, a dict of its keys or an `Election`.

    Returns:
        A row a race, with the nation as "US". `share` is the first party's two-party share on
        election day. It is NaN where the race was uncontested, was a three-way contest before 2018,
        or has no votes on file, as in Nebraska's districts in 2004. `winner` is the party that took
        the seat in the end, after any runoff, or "none". For other countries, see `world.results`.

    Examples:
        >>> results("us-president-2020").loc["PA", "winner"]  # public data
        'dem'
    """
    election = load_election(election)
    for country in countries():
        if country.has_results(election):
            return country.results(election)
    raise InputError(
        f"There are no public results for {election.name}. They cover the built-in elections, "
        "and others with the same `office`, election day and parties' keys."
    )
