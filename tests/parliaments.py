"""Invented parliaments."""

import numpy as np

from hustings.elections import load_election

PARTIES = {"red": "Reds", "blue": "Blues", "green": "Greens"}


def parliament(parties=PARTIES, top=(), **counting):
    keys = {"name": "test", "date": "2027-09-13", "parties": parties, "counting": counting}
    return load_election(keys | dict(top))


def listed(parties=PARTIES, top=(), **counting):
    return parliament(parties, top, **{"rule": "proportional", "method": "dhondt"} | counting)


def mixed(parties=PARTIES, top=(), **counting):
    rule = {"rule": "mixed-member", "method": "sainte-lague"}
    return parliament(parties, top, **rule | counting)


def country(size=60, regions=6, seed=0, **keys):
    """Districts in which the Reds and Blues have strongholds, and the Greens are weaker."""
    rng = np.random.default_rng(seed)
    roots = np.array([0.64, 0.6, 0.42, 0.2]) + rng.normal(size=(size, 4)) * [0.1, 0.1, 0.06, 0.02]
    return {
        f"d{at}": {
            "region": f"r{at % regions}",
            "votes": dict(
                zip([*PARTIES, "other"], (40_000 * row**2).round().tolist(), strict=True)
            ),
            **keys,
        }
        for at, row in enumerate(roots)
    }
