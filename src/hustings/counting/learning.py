"""The noise of the swing, learned from elections whose districts have been counted."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from hustings.counting.ballots import Results, list_keys, polled_as
from hustings.counting.given import given_districts
from hustings.counting.methods import Floats, Ints
from hustings.counting.swing import Swing, SwingScales
from hustings.elections import OTHER, Election, ElectionSource, load_election

if TYPE_CHECKING:
    from hustings.tables import Source

# The noise matters where a list might win a seat, so weaker lists are not learned from.
LEAST_SHARE = 0.1
LEAST_DISTRICTS = 10
LEAST_DEGREES = 3


def learn_swing(
    elections: Iterable[tuple[ElectionSource, "Source"]], *, default: SwingScales | None = None
) -> SwingScales:
    """The scales that fit pairs of an election and the table of its districts' actual votes.

    Each election's districts are swung to the true national vote. What each list's root share
    misses by is split into a slope on its strength, a mean by region, and the rest, by the
    method of moments. Each election counts alike. A scale that none of them can tell keeps its
    `default`.
    """
    variances = defaultdict(list)
    for source, table in elections:
        for name, variance in _variances(load_election(source), table).items():
            variances[name].append(variance)
    learned = {name: float(np.sqrt(max(np.mean(each), 0))) for name, each in variances.items()}
    return (default or SwingScales()).model_copy(update=learned)


def _variances(election: Election, table: "Source") -> dict[str, float]:
    counting, keys = election.counting, list_keys(election)
    actual, first = given_districts(election, table), counting.rule != "proportional"
    polled = np.array([row.region not in counting.unpolled for row in actual.values()])
    national = np.zeros(len(election.sides))
    for key, votes in zip(keys, Results.of(election, actual, first=False).votes, strict=True):
        national[election.sides.index(polled_as(election, key))] += votes @ polled
    swing = Swing(election, election.sides, SwingScales(), dtype=np.float64)
    terrain, ballots = swing.districts, swing.districts.ballots
    swung = swing.votes(national[None, :, None] / national.sum())[0][..., 0]
    expected = swung / np.maximum(swung.sum(axis=0), 1e-30)
    shares = ballots.by_place(Results.of(election, actual, first=first).shares(election))
    last = Results.of(election, counting.districts, first=first)
    is_new = ballots.by_place(last.votes) == 0
    used = (expected >= LEAST_SHARE) & (shares > 0) & (ballots.lists < keys.index(OTHER))
    # Scaling a district's shares to one hides the part of the noise that lies along them.
    misses = (np.sqrt(shares) - np.sqrt(expected)) / np.sqrt(1 - np.minimum(expected, 0.9))
    sums: dict[str, Floats] = defaultdict(lambda: np.zeros(2))
    sums["new"] += (misses[used & is_new] ** 2).sum(), (used & is_new).sum()
    areas = np.broadcast_to(ballots.areas, used.shape)
    for at in range(len(keys)):
        if (own := used & ~is_new & (ballots.lists == at)).sum() >= LEAST_DISTRICTS:
            for name, parts in _split(misses[own], terrain.strength[own], areas[own]).items():
                sums[name] += parts
    found = {name: float(s / n) for name, (s, n) in sums.items() if n >= LEAST_DEGREES}
    if "new" in found and "regional" in found:
        found["new"] -= found["regional"]
    if "local" in found and ballots.seats.mean() > 1:
        found["local_large"] = found.pop("local")
    return found


def _split(misses: Floats, strength: Floats, areas: Ints) -> dict[str, tuple[float, float]]:
    """One list's sums of squares, each with its degrees of freedom."""
    centred = strength - strength.mean()
    slope = centred @ misses / max(centred @ centred, 1e-12)
    rest = misses - misses.mean() - slope * centred
    chance_slope = rest @ rest / (len(rest) - 2) / max(centred @ centred, 1e-12)
    parts = {"slope": (slope**2 - chance_slope, 1.0)} if centred.std() > 0.01 else {}
    _, area, sizes = np.unique(areas, return_inverse=True, return_counts=True)
    means, within = np.bincount(area, rest) / sizes, len(rest) - len(sizes)
    if not within:
        return parts
    local = float(((rest - means[area]) ** 2).sum())
    between = sizes @ means**2 - (len(sizes) - 1) * local / within
    degrees = len(rest) - sizes @ sizes / len(rest)
    return parts | {"local": (local, within), "regional": (between, degrees)}
