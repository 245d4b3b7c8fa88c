"""Poll files as one tidy table, with a ledger of what was left out and why."""

from hustings.polls.collection import Polls
from hustings.polls.files import PollFile, read_polls
from hustings.polls.pollsters import pollster_key

__all__ = ["PollFile", "Polls", "pollster_key", "read_polls"]
