"""Maximising a marginal likelihood over some of the parameters, under weak normal priors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy
from scipy.special import expit, logit

from hustings.engine.arrays import Floats
from hustings.model import Parameters

# Searches stay within this many prior sds, where every parameter is valid.
REACH = 4.0


@dataclass(frozen=True)
class Belief:
    """A normal belief about one parameter, on the scale that frees it of its bounds."""

    kind: Literal["scale", "effect", "fraction"]
    value: float
    sd: float

    def moved(self, sds: float) -> float:
        step = sds * self.sd
        if self.kind == "scale":
            return float(self.value * np.exp(step))
        if self.kind == "fraction":
            return min(float(expit(logit(self.value) + step)), 0.99)
        return float(self.value + step)


def maximise(
    log_likelihood: Callable[[Parameters], float],
    parameters: Parameters,
    priors: Mapping[str, Belief],
) -> dict[str, Belief]:
    """The posterior mode of each parameter named in `priors`, with its Laplace sd.

    Parameters that the likelihood does not depend on are left out.
    """
    base = parameters.replace({name: prior.value for name, prior in priors.items()})
    start = log_likelihood(base)

    def nudged(name: str, sds: float) -> float:
        return log_likelihood(base.replace({name: priors[name].moved(sds)})) - start

    step = 0.1
    rises = {name: (nudged(name, step), nudged(name, -step)) for name in priors}
    names = [name for name, pair in rises.items() if max(map(abs, pair)) > 1e-9]
    if not names:
        return {}
    # Units of about one posterior sd make the problem round, and so the search short.
    unit = np.array([(1 + abs(sum(rises[name])) / step**2) ** -0.5 for name in names])

    def loss(point: Floats) -> float:
        sds = point * unit
        values = {name: priors[name].moved(z) for name, z in zip(names, sds, strict=True)}
        return float(sds @ sds / 2 - log_likelihood(base.replace(values)) + start)

    found = scipy.optimize.minimize(
        loss,
        np.zeros(len(names)),
        method="L-BFGS-B",
        bounds=[(-REACH / size, REACH / size) for size in unit],
        options={"eps": 1e-4, "gtol": 0.02, "ftol": 1e-7, "maxcor": 25},
    )
    prior_curvature = np.diag(unit**2)
    values, vectors = np.linalg.eigh(_curvature(loss, found.x, found.fun) - prior_curvature)
    # A likelihood that curves the wrong way tells nothing, and must not undo the prior.
    precision = vectors * np.maximum(values, 0) @ vectors.T + prior_curvature
    spreads = np.sqrt(np.linalg.inv(precision).diagonal()) * unit
    return {
        name: Belief(priors[name].kind, priors[name].moved(z), priors[name].sd * float(spread))
        for name, z, spread in zip(names, found.x * unit, spreads, strict=True)
    }


def _curvature(loss: Callable[[Floats], float], point: Floats, lowest: float) -> Floats:
    step = 0.2
    moves = step * np.eye(len(point))
    up = np.array([loss(point + move) for move in moves]) - lowest
    down = np.array([loss(point - move) for move in moves]) - lowest
    curvature = np.diag(up + down)
    for row, column in zip(*np.tril_indices(len(point), -1), strict=True):
        both = loss(point + moves[row] + moves[column]) - lowest
        curvature[row, column] = curvature[column, row] = both - up[row] - up[column]
    return np.asarray(curvature / step**2)
