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
    """An election built from the public files, using nothing from its own result or later."""
    builders = {known: country for country in countries() for known in country.OFFICES}
    if office not in builders:
        raise InputError(
            f"Unknown office {office!r}.{did_you_mean(office, builders)} "
            f"Use one of: {', '.join(builders)}."
        )
    return builders[office].derive_election(office, year)


def results(election: ElectionSource) -> pd.DataFrame:
    """What happened in an election, indexed by race, with the nation as "US".

    `share` is the first party's two-party share, NaN where the race was uncontested or its votes
    are not on file. `winner` is a party's key.
    """
    election = load_election(election)
    for country in countries():
        if country.has_results(election):
            return country.results(election)
    raise InputError(
        f"There are no public results for {election.name}. They cover the built-in elections, "
        "and others with the same `office`, election day and parties' keys."
    )
