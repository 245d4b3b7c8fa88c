"""Other countries than the United States: elections, polls and results from the public files."""

from hustings.world.record import PastElection, past_elections

__all__ = ["PastElection", "past_elections"]
