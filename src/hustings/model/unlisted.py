"""What a poll's `other` says of the parties that it does not list."""

import numpy as np

from hustings.elections import Election
from hustings.engine.arrays import Floats, Ints

# A party has dropped out of the polls once this many since its last have an `other`
# under this part of what such parties last had. Judgements.
POLLS_WITHOUT, ROOM = 3, 2 / 3


def net_of_unpolled(election: Election, published: Floats) -> Floats:
    """`other`, less last time's share of the parties that no poll lists, which it must hide."""
    last = np.array([party.last or 0.0 for party in election.parties.values()])
    hidden = last @ np.isnan(published[:, :-1]).all(axis=0)
    return np.asarray(np.maximum(published[:, -1] - hidden, published[:, -1] / 4))


def with_dropped(published: Floats, days_left: Floats, race: Ints, recent: Floats) -> Floats:
    """The shares, with a part of `other` given to each party that has dropped out of the polls.

    A blank usually says nothing, but pollsters also stop listing a party that has sunk. Where
    `other` has no room for its last share, it is divided as that party and `other` last were.

    Args:
        published: (polls, parties), with `other` last and NaN where not listed.
        days_left, race: (polls,).
        recent: (races, parties) the latest shares of those who are running, and else NaN.
    """
    last_listed = np.full(recent.shape, np.inf)
    np.minimum.at(last_listed, race, np.where(np.isnan(published), np.inf, days_left[:, None]))
    lapsed = (days_left[:, None] < last_listed[race]) & np.isfinite(recent[race])
    lapsed[:, -1] = False
    theirs, other = np.where(lapsed, recent[race], 0.0), published[:, -1:]
    crowded_out = lapsed & (other < ROOM * theirs.sum(axis=1, keepdims=True))
    times = np.zeros(recent.shape)
    np.add.at(times, race, crowded_out)
    dropped = crowded_out & (times >= POLLS_WITHOUT)[race]
    if not dropped.any():
        return published
    parts = other * theirs / (theirs.sum(axis=1, keepdims=True) + recent[race, -1:] + 1e-12)
    filled = np.where(dropped, parts, published)
    filled[:, -1] -= np.sum(parts, axis=1, where=dropped)
    return filled
