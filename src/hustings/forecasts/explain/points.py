"""The one rule that turns parts of a log-ratio into parts of a margin.

Every part is multiplied by the same rate: the change in margin over the change in log-ratio, from
where the parts start to where they end. So they add up on both scales, whatever their order. Both
functions are for two parties with the whole vote: multiply by the part of it that they have.
"""

import numpy as np
from numpy.typing import ArrayLike

from hustings.engine.arrays import Floats


def margin(logit: ArrayLike) -> Floats:
    """A party's lead at a log-ratio: 0.02 is two points."""
    return np.asarray(np.tanh(np.asarray(logit) / 2))


def rate(start: ArrayLike, end: ArrayLike) -> Floats:
    """Margin for each logit on the way from `start` to `end`.

    >>> rate([0.0, 0.0], [0.0, 2.0]).round(3)
    array([0.5  , 0.381])
    """
    start, end = np.asarray(start), np.asarray(end)
    # This form of the slope of tanh's chord loses no digits when the ends are close.
    half = np.maximum(np.abs(end - start) / 2, 1e-30)
    return np.asarray(np.sinh(half) / half / (2 * np.cosh(start / 2) * np.cosh(end / 2)))
