"""Other countries than the United States: elections, polls and results from the public files.

A country is a file in `countries`, a reader in `polls`, and its votes in `votes`.
"""

from hustings.world.derive import derive_election
from hustings.world.facts import builtin_facts
from hustings.world.outcomes import district_results, has_results, results, seats_won, swing_record
from hustings.world.public import poll_files, poll_sets
from hustings.world.record import PastElection, past_elections

__all__ = [
    "OFFICES",
    "PastElection",
    "derive_election",
    "district_results",
    "has_results",
    "past_elections",
    "poll_files",
    "poll_sets",
    "results",
    "seats_won",
    "swing_record",
]

OFFICES: dict[str, list[int]] = {}
for _facts in builtin_facts().values():
    OFFICES.setdefault(_facts.office, []).append(_facts.date.year)
