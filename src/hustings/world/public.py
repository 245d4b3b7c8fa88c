"""The public polls of each built-in election, as files for the ordinary reader."""

from hustings.elections import Election
from hustings.polls import PollFile
from hustings.world.facts import builtin_facts


def poll_sets(election: Election) -> list[str]:
    """A set has the name of its election, and covers any that is held on the same day."""
    return [name for name, facts in builtin_facts().items() if facts.date == election.date]


def poll_files(name: str) -> list[PollFile]:
    return []
