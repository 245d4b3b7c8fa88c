"""How large the national polling error is. An election gives one figure, so every record counts.

    miss[record, year] ~ normal(0, (median[record] * scale[record, year])² + its own variance)
    log scale ~ normal(0, tail²),    log median[record] ~ normal(log common, APART²)

The records are the office's own, other offices', older and foreign ones. They share the tail. The
medians and the tail are integrated out on grids.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import logsumexp

from hustings.engine.arrays import Floats
from hustings.engine.mixture import normal_nodes
from hustings.evaluate.calibration.hyperpriors import SCALE_SD
from hustings.evaluate.calibration.search import Belief
from hustings.model import Parameters

# One record's errors are within a factor of 1.8 of the common size, 19 times in 20. A judgement.
APART = 0.3
# The log sd of the prior on the tail, which would leave its valid range under the usual one.
TAIL_SD = 0.3
STEPS = np.linspace(-3.5, 3.5, 71)


class Misses(NamedTuple):
    """Independent estimates of national errors, as logits, and the variance of each."""

    error: Floats
    variance: Floats

    @classmethod
    def joined(cls, parts: Sequence["Misses"]) -> Self:
        return cls(*(np.concatenate([[], *(part[side] for part in parts)]) for side in (0, 1)))


def fit_national_error(
    own: Misses, others: Sequence[Misses], start: Parameters, fixed: frozenset[str]
) -> dict[str, Belief]:
    """The posterior of the office's median national error, and of the tail."""
    medians = np.log(start.error.national or 1e-4) + SCALE_SD * STEPS
    steps = STEPS[::5] if start.error.tail and "error.tail" not in fixed else np.zeros(1)
    tails = start.error.tail * np.exp(TAIL_SD * steps)
    nodes, weights = normal_nodes(9)
    squares = np.exp(2 * (medians[:, None] + tails[:, None, None] * nodes))[..., None]

    def log_likelihood(misses: Misses) -> Floats:
        """(tails, medians)."""
        total = squares + misses.variance
        each = -(misses.error**2 / total + np.log(total)) / 2
        return np.asarray(logsumexp(each, b=weights[:, None], axis=2).sum(axis=2))

    apart = -((np.subtract.outer(medians, medians) / APART) ** 2) / 2
    apart -= logsumexp(apart, axis=1, keepdims=True)
    common = -(steps[:, None] ** 2 + STEPS**2) / 2
    for record in others:
        common = common + logsumexp(log_likelihood(record)[:, None] + apart, axis=2)
    joint = logsumexp(common[..., None] + apart, axis=1) + log_likelihood(own)
    chances = np.exp(joint - logsumexp(joint))

    def belief(logs: Floats, chance: Floats) -> Belief:
        mean = chance @ logs
        return Belief("scale", float(np.exp(mean)), float(np.sqrt(chance @ (logs - mean) ** 2)))

    found = {}
    if start.error.national and "error.national" not in fixed:
        found["error.national"] = belief(medians, chances.sum(axis=0))
    if len(tails) > 1:
        found["error.tail"] = belief(np.log(tails), chances.sum(axis=1))
    return found
