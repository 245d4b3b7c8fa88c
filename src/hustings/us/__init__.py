"""The United States: offices, law, and elections, polls and results from the public files."""

from hustings.elections import Election
from hustings.polls import PollFile
from hustings.us.offices import OFFICES, derive_election, results
from hustings.us.offices import is_us_general as has_results
from hustings.us.president import national_history

__all__ = ["OFFICES", "derive_election", "has_results", "national_history", "results"]


def poll_sets(election: Election) -> list[str]:
    return []


def poll_files(name: str) -> list[PollFile]:
    return []
