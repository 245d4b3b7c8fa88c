"""What is fitted at each step, and the weak priors on it."""

from collections.abc import Mapping

from hustings.evaluate.calibration.search import Belief
from hustings.model import Parameters

# A scale is within a factor of four of its starting value, 19 times in 20.
SCALE_SD = 0.7
FRACTION_SD = 1.0

FUNDAMENTALS: dict[str, float | None] = {
    "fundamentals.similar": None,
    "fundamentals.race": None,
    "fundamentals.together": None,
    "fundamentals.incumbents": None,
    "fundamentals.new_nominees": None,
    "fundamentals.open_seat": None,
    "fundamentals.redrawn": None,
    "fundamentals.independent": None,
    "fundamentals.swing": 0.3,
    "fundamentals.lean": 0.3,
    "fundamentals.earlier_lean": 0.3,
    "fundamentals.home": 0.1,
    "fundamentals.running_mate": 0.05,
    "fundamentals.incumbency": 0.2,
    "fundamentals.appointed": 0.1,
    "fundamentals.overperformance": 0.3,
    "similarity.region": None,
    "similarity.state": None,
}
POLLING: dict[str, float | None] = {
    "walk.national": None,
    "walk.similar": None,
    "walk.race": None,
    "polling.design_effect": None,
    "polling.noise": None,
    "polling.house": None,
    "polling.house_race": None,
    "polling.frequent": None,
    "polling.sponsor_noise": None,
    "polling.mode": None,
    "polling.population": None,
    "polling.registered": 0.04,
    "polling.adults": 0.04,
    "polling.sponsor": 0.05,
}
ERROR: dict[str, float | None] = {
    "error.similar": None,
    "error.race": None,
    "error.national_polls": None,
    "error.undecided": None,
    "error.lean_slope": 0.1,
    "error.persistence": 0.3,
    "error.lopsided": None,
}
# The centre of the prior for a scale that starts at 0. A judgement.
CENTRES = {"error.undecided": 0.2}
NATIONAL_ERROR = ("error.national", "error.tail")
# These have a meaning only between 0 and 1, and are centred on a half if they start at 0.
FRACTIONS = ("similarity.region", "similarity.state", "polling.frequent", "error.lopsided")


def weak_priors(
    step: Mapping[str, float | None], start: Parameters, fixed: frozenset[str]
) -> dict[str, Belief]:
    """Priors around `start`. `step` gives each effect's prior sd, and None for anything else."""
    priors = {}
    for name, sd in step.items():
        value = start.get(name) or CENTRES.get(name, 0.0)
        if name in fixed:
            continue
        if sd is not None:
            priors[name] = Belief("effect", value, sd)
        elif name in FRACTIONS:
            priors[name] = Belief("fraction", value if 0 < value < 1 else 0.5, FRACTION_SD)
        elif value:
            priors[name] = Belief("scale", value, SCALE_SD)
    return priors
