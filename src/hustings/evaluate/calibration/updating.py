"""Learning one election at a time, so that each is read once however many vintages follow it.

What the earlier elections said of the parameters is carried as a normal likelihood, in units of
the priors' sds. The next election's likelihood is added to it, the sum is maximised by Newton's
method, and the result is again taken to be normal. This is assumed density filtering.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hustings.engine.arrays import Floats, Ints
from hustings.evaluate.calibration.search import REACH, Belief
from hustings.model import Parameters

STEP, NUDGE = 0.05, 1e-4
# The curvature is measured again after a move of this many prior sds, at most this many times.
FAR, PASSES = 1.5, 2
# The search stops when a step would gain less log density than this.
CLOSE, MOST_STEPS = 0.15, 8

Function = Callable[[Floats], float]


@dataclass(frozen=True)
class Learned:
    """The log likelihood so far of z, the parameters in prior sds: vector z - z precision z / 2."""

    priors: Mapping[str, Belief]
    precision: Floats
    vector: Floats

    @classmethod
    def nothing(cls, priors: Mapping[str, Belief]) -> Self:
        return cls(priors, np.zeros((len(priors), len(priors))), np.zeros(len(priors)))

    @property
    def beliefs(self) -> dict[str, Belief]:
        """Each parameter's posterior. One on which every election was silent is left out."""
        covariance = np.linalg.inv(np.eye(len(self.vector)) + self.precision)
        mode, sds = np.clip(covariance @ self.vector, -REACH, REACH), np.sqrt(covariance.diagonal())
        return {
            name: Belief(prior.kind, prior.moved(z), prior.sd * float(sd))
            for (name, prior), z, sd in zip(self.priors.items(), mode, sds, strict=True)
            if z or sd < 1
        }

    def faded(self, factor: float) -> Self:
        return replace(self, precision=factor * self.precision, vector=factor * self.vector)

    def after(self, log_likelihood: Callable[[Parameters], float], parameters: Parameters) -> Self:
        """With one more likelihood. Whatever is not being learned is held as in `parameters`."""
        held = np.eye(len(self.vector)) + self.precision

        def fit(point: Floats) -> float:
            pairs = zip(self.priors.items(), point, strict=True)
            return log_likelihood(
                parameters.replace({k: prior.moved(z) for (k, prior), z in pairs})
            )

        point = np.clip(np.linalg.solve(held, self.vector), -REACH, REACH)
        for _ in range(PASSES):
            origin = point
            point, slope, curvature = self._climb(fit, origin, held)
            if np.abs(point - origin).max(initial=0) < FAR:
                break
        vector = self.vector + slope + curvature @ point
        return replace(self, precision=self.precision + curvature, vector=vector)

    def _climb(self, fit: Function, point: Floats, held: Floats) -> tuple[Floats, Floats, Floats]:
        """A point near the mode, and the likelihood's slope and curvature there."""

        def earlier(at: Floats) -> float:
            return float(self.vector @ at - at @ held @ at / 2)

        value = fit(point)
        slope, bends = _derivatives(fit, point, value)
        felt = np.flatnonzero((slope != 0) | (bends.diagonal() != 0))
        curvature, nudges = _concave(bends, felt), NUDGE * np.eye(len(point))
        for _ in range(MOST_STEPS):
            uphill = slope + self.vector - held @ point
            move = np.linalg.solve(held + curvature, uphill)
            if move @ uphill / 2 < CLOSE:
                return point, slope, curvature
            for length in 0.5 ** np.arange(5) / max(np.abs(move).max(), 1.0):
                trial = np.clip(point + length * move, -REACH, REACH)
                if (reached := fit(trial)) + earlier(trial) > value + earlier(point):
                    break
            else:
                break
            step, before, point, value = trial - point, slope.copy(), trial, reached
            slope[felt] = [(fit(point + nudges[place]) - value) / NUDGE for place in felt]
            # The BFGS update: the change in slope corrects the curvature along the step.
            seen, foreseen = before - slope + held @ step, (held + curvature) @ step
            if seen @ step > 0:
                change = np.outer(seen, seen) / (seen @ step)
                change -= np.outer(foreseen, foreseen) / (foreseen @ step)
                curvature = _concave(curvature + change, felt)
        # A step that was never tried could be wild, so the best point found is taken as the mode.
        return point, held @ point - self.vector, curvature


def _concave(bends: Floats, felt: Ints) -> Floats:
    """A likelihood that curves the wrong way tells nothing, and must not undo the prior."""
    sizes, axes = np.linalg.eigh(bends[np.ix_(felt, felt)])
    curvature = np.zeros_like(bends)
    curvature[np.ix_(felt, felt)] = axes * np.maximum(sizes, 0) @ axes.T
    return curvature


def _derivatives(fit: Function, point: Floats, value: float) -> tuple[Floats, Floats]:
    """The slope, and minus the second derivatives. Both are exactly 0 where nothing depends."""
    moves = STEP * np.eye(len(point))
    up, down = (np.array([fit(point + sign * move) for move in moves]) - value for sign in (1, -1))
    felt = np.maximum(np.abs(up), np.abs(down)) > 1e-7
    second = np.diag((up + down) * felt)
    for row, column in zip(*np.nonzero(np.tril(np.outer(felt, felt), -1)), strict=True):
        both = fit(point + moves[row] + moves[column]) - value
        second[row, column] = second[column, row] = both - up[row] - up[column]
    return (up - down) * felt / (2 * STEP), -second / STEP**2
