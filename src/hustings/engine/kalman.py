"""A Kalman filter that takes a batch of rows at a step, so that each step is dense algebra.

It is the Cholesky factorisation of a covariance whose entry (i, j), for rows i >= j in time order,
is `[i == j] + sum over s of later[i, s] * earlier[j, s] * exp(clock[j, s] - clock[i, s])`.
Its cost is linear in the rows and quadratic in the states s.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hustings.engine.arrays import Floats, backward, cholesky, forward

BATCH = 96
# Within a batch the decay is split into two exponentials, which must not overflow.
MAX_DECAY = 200.0


class _Step(NamedTuple):
    rows: slice
    factor: Floats
    later: Floats
    gain: Floats
    fade: Floats


class Filter:
    """The factorisation of one covariance. `later` and `earlier` are (rows, states).

    The first few states decay, and `clock` is their rate times time, (rows, decaying). The others
    are cheapest in order of first use, as a step then touches only those met so far.

    Attributes:
        sds: (rows,) of each row given those before it.
    """

    def __init__(self, later: Floats, earlier: Floats, clock: Floats) -> None:
        count, self._states = later.shape
        if count <= BATCH and not clock.size:
            # Most filters have one plain step, which the loop below would make twice as slow.
            factor = _innovations(later, earlier)
            self._steps = [_Step(slice(count), factor, later, earlier, clock)]
            self.sds = factor.diagonal()
            return
        decaying = met = clock.shape[1]
        explained = np.zeros((self._states, self._states))
        self._steps = []
        for start, stop in pairwise(_boundaries(count, clock)):
            rows, fade = slice(start, stop), clock[:0, :1]
            if stop == count:
                met = self._states
            else:
                met += int(np.flatnonzero(later[rows, met:].any(axis=0)).max(initial=-1)) + 1
            left, right = later[rows, :met].copy(), earlier[rows, :met].copy()
            if decaying:
                growth = np.exp(clock[rows] - clock[start])
                left[:, :decaying] /= growth
                right[:, :decaying] *= growth
            if start:
                right -= left @ explained[:met, :met]
            factor, gain = _innovations(left, right), right
            if stop < count:
                gain = forward(factor, right)
                explained[:met, :met] += gain.T @ gain
                if decaying:
                    fade = np.exp(clock[start] - clock[stop])[:, None]
                    explained[:decaying] *= fade
                    explained[:, :decaying] *= fade.T
            self._steps.append(_Step(rows, factor, left, gain, fade))
        self.sds = np.concatenate([step.factor.diagonal() for step in self._steps])

    def whiten(self, columns: Floats) -> Floats:
        """Each column's standardised innovations, (rows, columns): the inverse factor times it."""
        if len(self._steps) == 1:
            return forward(self._steps[0].factor, columns)
        white = np.empty_like(columns)
        state = np.zeros((self._states, columns.shape[1]))
        for step in self._steps:
            met = state[: step.later.shape[1]]
            white[step.rows] = forward(step.factor, columns[step.rows] - step.later @ met)
            if step is not self._steps[-1]:
                met += step.gain.T @ white[step.rows]
                if step.fade.size:
                    met[: len(step.fade)] *= step.fade
        return white

    def solve(self, columns: Floats) -> Floats:
        """The inverse covariance times each column: `whiten`, and then its transpose, backward."""
        solved = self.whiten(columns)
        state = np.zeros((self._states, columns.shape[1]))
        for step in reversed(self._steps):
            met = state[: step.later.shape[1]]
            if step is not self._steps[-1]:
                if step.fade.size:
                    met[: len(step.fade)] *= step.fade
                solved[step.rows] -= step.gain @ met
            solved[step.rows] = backward(step.factor, solved[step.rows])
            met += step.later.T @ solved[step.rows]
        return solved


def _innovations(later: Floats, earlier: Floats) -> Floats:
    """The Cholesky factor of one step's covariance."""
    covariance = earlier @ later.T
    covariance.ravel()[:: len(covariance) + 1] += 1.0
    return cholesky(covariance)


def _boundaries(count: int, clock: Floats) -> list[int]:
    cuts = {*range(0, count, BATCH), count}
    if clock.size:
        elapsed = (clock - clock[0]).max(axis=1) // MAX_DECAY
        cuts.update((np.flatnonzero(np.diff(elapsed)) + 1).tolist())
    return sorted(cuts)
