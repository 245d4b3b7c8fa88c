"""Senate, House and governor elections and their results, from the public files."""

from hustings.us.congress.derive import derive_election, results

__all__ = ["derive_election", "results"]
