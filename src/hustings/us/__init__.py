"""The United States: offices, law, and elections, polls and results from the public files."""

from hustings.us.offices import OFFICES, derive_election, results
from hustings.us.offices import is_us_general as has_results
from hustings.us.president import national_history
from hustings.us.public_polls import poll_file, poll_files
from hustings.us.public_sets import poll_sets
from hustings.us.record import national_votes, polling_errors

__all__ = [
    "OFFICES",
    "derive_election",
    "has_results",
    "national_history",
    "national_votes",
    "poll_file",
    "poll_files",
    "poll_sets",
    "polling_errors",
    "results",
]
