"""What a backtest needs to know of a past election besides its shares, from whichever country."""

import pandas as pd

from hustings import world
from hustings.elections import Election
from hustings.us.peers import published_forecasts
from hustings.us.scoring import MAJOR_PARTIES as RECORD_SIDES
from hustings.us.scoring import (
    compared_parties,
    contest_name,
    dated_poll_set,
    last_shares,
    late_polls,
    outlying_races,
)
from hustings.world.outcomes import RUNOFF

__all__ = [
    "RECORD_SIDES",
    "RUNOFF",
    "compared_parties",
    "contest_name",
    "dated_poll_set",
    "district_winners",
    "last_shares",
    "late_polls",
    "outlying_races",
    "published_forecasts",
    "seats_won",
]


def seats_won(election: Election) -> dict[str, int]:
    """A parliament's seats by party, or nothing if they are not on file."""
    is_known = election.counting.is_parliament and world.has_results(election)
    return world.seats_won(election) if is_known else {}


def district_winners(election: Election) -> dict[str, str]:
    """The party or list that took each single-member district, where that is on file."""
    counting = election.counting
    if counting.districts and counting.rule != "proportional" and world.has_results(election):
        table: pd.DataFrame = world.district_results(election)
        return dict(zip(table["district"], table["winner"], strict=True))
    return {}
