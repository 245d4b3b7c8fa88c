"""Named public data sets, from a package, a folder or a checked download."""

from hustings.datasets.countries import derive_election, results
from hustings.datasets.files import catalogue, path
from hustings.datasets.public import poll_file, public_polls, read_polls
from hustings.datasets.tables import load
from hustings.us.president import national_history

__all__ = [
    "catalogue",
    "derive_election",
    "load",
    "national_history",
    "path",
    "poll_file",
    "public_polls",
    "read_polls",
    "results",
]
