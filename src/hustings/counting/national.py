"""A count without a table of districts, and what every count ends with."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from hustings.counting.ballots import POOLED, list_keys, polled_as, seated_as
from hustings.counting.methods import Flags, Floats, Ints
from hustings.elections import OTHER, Election


def list_votes(
    election: Election, parties: Sequence[str], votes: Floats, surges: Floats | None = None
) -> Floats:
    """`[list, draw]` from `votes[party, draw]`, where `other` comes last.

    A party's lists divide its vote as they did last time. A list within `other` has its last
    share, with `surges[list, draw]` added to the log of its odds, as far as `other` has that much.
    """
    keys, lists = list_keys(election), election.counting.lists
    found = np.zeros((len(keys), votes.shape[-1]))
    for party, own in zip(parties, votes, strict=True):
        within = [k for k in lists if polled_as(election, k) == party and k not in parties]
        last = np.array([lists[key].last or 0 for key in within])[:, None]
        rows = [keys.index(key) for key in within]
        if party == OTHER:
            if surges is not None:
                last = expit(logit(last) + surges[rows])
            taken = np.minimum(last.sum(axis=0) * votes.sum(axis=0), own)
            found[keys.index(POOLED)], own = own - taken, taken
        elif not within:
            found[keys.index(party)] = own
        found[rows] = last / np.maximum(last.sum(axis=0), 1e-300) * own
    return found


def by_holder(election: Election, values: Ints | Flags) -> Ints:
    """`[draw, party]`, in the order of `election.seated`, summed from `values[list, draw]`."""
    summed = np.zeros((len(election.seated), values.shape[-1]), dtype=np.int64)
    for key, row in zip(list_keys(election), values, strict=True):
        summed[election.seated.index(seated_as(election, key))] += row
    return summed.T


def with_held(election: Election, seats: Ints) -> Ints:
    """`seats[draw, party]` from the elected `seats[list, draw]` and those outside the count."""
    held = [election.counting.held.get(key, 0) for key in election.seated]
    return np.asarray(by_holder(election, seats) + held)
