"""The noise of the swing, learned from elections whose districts have been counted."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from hustings.counting.ballots import Results, list_keys, polled_as
from hustings.counting.given import given_districts
from hustings.counting.methods import Floats, Ints
from hustings.counting.swing import Swing, SwingScales, Terrain
from hustings.elections import OTHER, Election, ElectionSource, load_election
from hustings.elections.districts import District

if TYPE_CHECKING:
    from hustings.tables import Source

# The noise matters where a list might win a seat, so weaker lists are not learned from.
LEAST_SHARE = 0.1
LEAST_DISTRICTS = 10


def learn_swing(
    elections: Iterable[tuple[ElectionSource, "Source"]], *, default: SwingScales | None = None
) -> SwingScales:
    """The scales of the noise in districts that fit past elections.

    Each election's districts are swung to the true national vote. What each list's root share
    misses by is split into a slope on its strength, a mean by region, and the rest, by the method
    of moments. Each election counts alike.

    Args:
        elections: Pairs of an election and the table of its districts' actual votes.
        default: The values kept by any scale that none of the elections can tell.

    Returns:
        The scales, for the `swing` table of the parameters.

    Examples:
        >>> from hustings import world
        >>> votes = world.district_results("ca-commons-2021")  # public data
        >>> round(learn_swing([("ca-commons-2021", votes)]).local, 2)
        0.05
    """
    found = defaultdict(list)
    for source, table in elections:
        for name, moment in _moments(load_election(source), table).items():
            found[name].append(moment)
    means = {name: float(np.mean(each)) for name, each in found.items()}
    learned = {"fade": float(np.clip(means.pop("fade"), 0, 1))} if "fade" in means else {}
    if "slope" in means:
        means["slope"] -= means.pop("mean slope") ** 2
    learned |= {name: float(np.sqrt(np.clip(mean, 0, 1))) for name, mean in means.items()}
    return (default or SwingScales()).model_copy(update=learned)


def _moments(election: Election, table: "Source") -> dict[str, float]:
    """The mean square of each kind of noise in one election, and the means of the slope."""
    counting, keys = election.counting, list_keys(election)
    actual, first = given_districts(election, table), counting.rule != "proportional"
    terrain, expected = _swung(election, actual)
    ballots, shares = terrain.ballots, Results.of(election, actual, first=first).shares(election)
    shares = ballots.by_place(shares)
    is_new = ballots.by_place(Results.of(election, counting.districts, first=first).votes) == 0
    is_new &= ~np.isin(keys, list(counting.like))[ballots.lists]
    used = (expected >= LEAST_SHARE) & (shares > 0) & (ballots.lists < keys.index(OTHER))
    # Scaling a district's shares to one hides the part of the noise that lies along them.
    seen = np.sqrt(1 - np.minimum(expected, 0.9))
    misses = (np.sqrt(shares) - np.sqrt(expected)) / seen
    sums: dict[str, Floats] = defaultdict(lambda: np.zeros(2))
    if (used & is_new).sum() >= LEAST_DISTRICTS:
        sums["new"] += (misses[used & is_new] ** 2).sum(), (used & is_new).sum()
    areas = np.broadcast_to(ballots.areas, used.shape)
    for at, key in enumerate(keys):
        own = used & ~is_new & (ballots.lists == at)
        if own.sum() < LEAST_DISTRICTS:
            continue
        parts = _split(misses[own], terrain.strength[own], areas[own])
        # All lists fade at once, so that the scaling hides none of that.
        parts["fade"] = parts["mean slope"][0] * -seen[own].mean(), parts["mean slope"][1]
        if polled_as(election, key) == OTHER:
            parts["unpolled"] = misses[own].mean() ** 2, 1
        elif counting.rule == "mixed-member":
            parts["first"] = misses[own].mean() ** 2 * own.sum(), own.sum()
        for name, part in parts.items():
            sums[name] += part
    found = {name: float(total / weight) for name, (total, weight) in sums.items() if weight > 0}
    for name in {"new", "unpolled"} & found.keys():
        found[name] -= found.get("regional", 0)
    if "local" in found and ballots.seats.mean() > 1:
        found["local_large"] = found.pop("local")
    return found


def _swung(election: Election, actual: Mapping[str, District]) -> tuple[Terrain, Floats]:
    """The shares, by `[place, district]`, that the true national vote would lead one to expect."""
    polled = np.array([row.region not in election.counting.unpolled for row in actual.values()])
    votes = Results.of(election, actual, first=False).votes @ polled
    sides = [election.sides.index(polled_as(election, key)) for key in list_keys(election)]
    swing = Swing(election, election.sides, SwingScales(), dtype=np.float64)
    swung = swing.votes(np.bincount(sides, votes)[None, :, None] / votes.sum())[0][..., 0]
    return swing.districts, swung / np.maximum(swung.sum(axis=0), 1e-30)


def _split(misses: Floats, strength: Floats, areas: Ints) -> dict[str, tuple[float, float]]:
    """One list's weighted sums, each with its weight."""
    centred = strength - strength.mean()
    spread = max(float(centred @ centred), 1e-12)
    slope = float(centred @ misses) / spread
    rest = misses - misses.mean() - slope * centred
    parts = {
        "mean slope": (slope * spread, spread),
        "slope": (slope**2 * spread - float(rest @ rest) / (len(rest) - 2), spread),
    }
    _, area, sizes = np.unique(areas, return_inverse=True, return_counts=True)
    means, within = np.bincount(area, rest) / sizes, len(rest) - len(sizes)
    if not within:
        return parts
    local = float(((rest - means[area]) ** 2).sum())
    between = float(sizes @ means**2) - (len(sizes) - 1) * local / within
    degrees = len(rest) - float(sizes @ sizes) / len(rest)
    return parts | {"local": (local, within), "regional": (between, degrees)}
