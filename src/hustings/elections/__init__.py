"""What is being voted on: races, seats, candidates and the counting rule."""

from hustings.elections.counting import (
    count_seats,
    house_size,
    outcomes,
    possible_outcomes,
    seats_at_stake,
    seats_won,
)
from hustings.elections.election import Election
from hustings.elections.fields import OTHER, known_on
from hustings.elections.loading import ElectionSource, builtin_names, load_election
from hustings.elections.lookup import find_party, find_race
from hustings.elections.schema import NATION
from hustings.elections.writing import election_toml

__all__ = [
    "NATION",
    "OTHER",
    "Election",
    "ElectionSource",
    "builtin_names",
    "count_seats",
    "election_toml",
    "find_party",
    "find_race",
    "house_size",
    "known_on",
    "load_election",
    "outcomes",
    "possible_outcomes",
    "seats_at_stake",
    "seats_won",
]
