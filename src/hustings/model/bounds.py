"""Things supposed of the shares, as a region of the coordinates.

A win is a linear bound against each rival. So is any bound on a share in a free duel. Other shares
are smooth curves, which the engine follows along their tangents.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from hustings.engine.arrays import Floats
from hustings.engine.truncation import Region
from hustings.model.geometry import TINY, Geometry


@dataclass(frozen=True)
class Bound:
    """Bounds on something of `party` in `race`, both by their places.

    Without a `rival` it is the party's share. With one it is the party's lead over the rival: in
    share, or in log-ratio if `is_ratio`.
    """

    race: int
    party: int
    low: float
    high: float
    rival: int | None = None
    is_ratio: bool = False


def region(geometry: Geometry, bounds: Sequence[Bound]) -> Region:
    """The free coordinates that meet all the bounds."""
    ballots, bounds = geometry.ballots, [_as_ratio(geometry, bound) for bound in bounds]
    bounds.sort(
        key=lambda b: (not (b.is_ratio and geometry.is_free[b.race]), not b.is_ratio, b.race)
    )
    race, party = np.array([(b.race, b.party) for b in bounds], dtype=int).reshape(-1, 2).T
    rival = np.array([b.party if b.rival is None else b.rival for b in bounds], dtype=int)
    low, high = np.array([(b.low, b.high) for b in bounds], dtype=float).reshape(-1, 2).T
    ratios = sum(bound.is_ratio for bound in bounds)
    flat = int(geometry.is_free[race[:ratios]].sum())
    rows = ballots.contrasts(race[:ratios], party[:ratios], rival[:ratios]).toarray()
    if flat == len(bounds):
        return Region(rows[:, geometry.free], low, high)

    # A share is followed as its logit, and a lead as the logit of half of 1 more.
    is_lead = (party != rival)[ratios:]
    for ends in (low, high):
        ends[ratios:] = logit(np.where(is_lead, (1 + ends[ratios:]) / 2, ends[ratios:]))
    each = np.arange(len(is_lead))

    def curve(free: Floats) -> Floats:
        complete = geometry.completed(free[:, : len(geometry.free)])
        shares = ballots.shares(complete, race[ratios:])
        own, theirs = shares[:, each, party[ratios:]], shares[:, each, rival[ratios:]]
        measured = np.clip(np.where(is_lead, (1 + own - theirs) / 2, own), TINY, 1 - TINY)
        return np.hstack([complete @ rows[flat:].T, logit(measured)])

    return Region(rows[:flat, geometry.free], low, high, curve)


def _as_ratio(geometry: Geometry, bound: Bound) -> Bound:
    """The same bound on a log-ratio, if it is on a share in a duel."""
    if bound.rival is not None or not geometry.ballots.is_duel[bound.race]:
        return bound
    (rival,) = set(np.flatnonzero(geometry.ballots.running[bound.race]).tolist()) - {bound.party}
    low, high = logit([bound.low, bound.high])
    return Bound(bound.race, bound.party, low, high, rival, is_ratio=True)
