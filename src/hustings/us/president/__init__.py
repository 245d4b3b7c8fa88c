"""Presidential elections and their results, from the public files."""

from hustings.us.president.derive import derive_election
from hustings.us.president.national import national_history
from hustings.us.president.votes import results

__all__ = ["derive_election", "national_history", "results"]
