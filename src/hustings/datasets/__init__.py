"""Named public data sets, from a package, a folder or a checked download."""

from hustings.catalogue import catalogue, load, path
from hustings.datasets.countries import derive_election, results
from hustings.datasets.public import known_places, public_polls, read_polls, with_known_faults
from hustings.us import national_history, poll_file

__all__ = [
    "catalogue",
    "derive_election",
    "known_places",
    "load",
    "national_history",
    "path",
    "poll_file",
    "public_polls",
    "read_polls",
    "results",
    "with_known_faults",
]
