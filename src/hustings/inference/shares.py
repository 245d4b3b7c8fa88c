"""One candidate's share in one poll. Every function takes numbers, or arrays of one length."""

from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from hustings.inference import checks
from hustings.inference.checks import Array, Real, plain
from hustings.inference.results import (
    Alternative,
    Estimate,
    Significance,
    critical_value,
    tail_area,
)

ShareMethod: TypeAlias = Literal["wilson", "normal"]


def checked_share(share: ArrayLike, n: ArrayLike, design_effect: ArrayLike) -> tuple[Array, Array]:
    """The share and the effective sample size, in one shape."""
    shares, sizes = checks.fractions("share", share), checks.effective_size(n, design_effect)
    checks.paired(share=share, n=n, design_effect=design_effect)
    shares, sizes = np.broadcast_arrays(shares, sizes)
    return shares, sizes


def standard_error(share: ArrayLike, n: ArrayLike, *, design_effect: ArrayLike = 1) -> Real:
    """The standard error of a share: sqrt(design_effect × p (1 − p) / n).

    Args:
        share: A share, from 0 to 1.
        n: The number of people asked.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The standard error.

    Examples:
        >>> round(standard_error(0.48, 25), 4)
        0.0999
    """
    shares, sizes = checked_share(share, n, design_effect)
    return plain(np.sqrt(shares * (1 - shares) / sizes))


def margin_of_error(
    share: ArrayLike, n: ArrayLike, *, level: float = 0.95, design_effect: ArrayLike = 1
) -> Real:
    """The margin that pollsters publish: z standard errors. Near 0 or 1, use `share_interval`.

    Args:
        share: A share, from 0 to 1.
        n: The number of people asked.
        level: The confidence level.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The margin, as a fraction.

    Examples:
        >>> round(margin_of_error(0.5, 1000), 3)
        0.031
    """
    return critical_value(level) * standard_error(share, n, design_effect=design_effect)


def share_interval(
    share: ArrayLike,
    n: ArrayLike,
    *,
    level: float = 0.95,
    method: ShareMethod = "wilson",
    design_effect: ArrayLike = 1,
) -> Estimate:
    """A confidence interval for a share.

    Wilson's (1927) is (p + z²/2n ± z sqrt(p (1 − p)/n + z²/4n²)) / (1 + z²/n), which keeps its
    level for small polls and small shares. "normal" is p ± z se, cut to the range 0 to 1.

    Args:
        share: A share, from 0 to 1.
        n: The number of people asked.
        level: The confidence level.
        method: "wilson" or "normal".
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The share, its standard error and its interval.

    Examples:
        >>> share_interval(0.47, 800)
        Share 0.47, 95% interval 0.4356 to 0.5046 (Wilson); standard error 0.01765
    """
    checks.choice("method", method, get_args(ShareMethod))
    shares, sizes = checked_share(share, n, design_effect)
    z, variance = critical_value(level), shares * (1 - shares) / sizes
    pull = z**2 / sizes if method == "wilson" else 0
    centre = (shares + pull / 2) / (1 + pull)
    reach = np.sqrt(z**2 * variance + pull**2 / 4) / (1 + pull)
    return Estimate(
        what="Share",
        value=plain(shares.copy()),
        se=plain(np.sqrt(variance)),
        low=plain(np.clip(centre - reach, 0, shares)),
        high=plain(np.clip(centre + reach, shares, 1)),
        level=level,
        method="Wilson" if method == "wilson" else "normal",
    )


def _sampling_sd(share: ArrayLike, n: ArrayLike, design_effect: ArrayLike) -> Array:
    shares, sizes = checked_share(share, n, design_effect)
    checks.require("share", shares, (shares > 0) & (shares < 1), "lie between 0 and 1 to vary")
    return np.sqrt(shares * (1 - shares) / sizes)


def chance_within(
    share: ArrayLike, n: ArrayLike, *, distance: ArrayLike, design_effect: ArrayLike = 1
) -> Real:
    """The chance that a poll lands within `distance` of the true `share`: 2 Φ(distance / se) − 1.

    Args:
        share: The true share, from 0 to 1.
        n: The number of people asked.
        distance: How near, such as 0.01 for one point.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The chance.

    Examples:
        >>> round(chance_within(0.48, 1000, distance=0.01), 2)
        0.47
    """
    sd, reach = _sampling_sd(share, n, design_effect), checks.fractions("distance", distance)
    checks.paired(share=share, n=n, distance=distance, design_effect=design_effect)
    return plain(special.erf(reach / sd / np.sqrt(2)))


def chance_above(
    share: ArrayLike, n: ArrayLike, *, threshold: ArrayLike = 0.5, design_effect: ArrayLike = 1
) -> Real:
    """The chance that a poll shows over `threshold` when the truth is `share` (normal curve).

    Args:
        share: The true share, from 0 to 1.
        n: The number of people asked.
        threshold: The share to exceed.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The chance.

    Examples:
        >>> round(chance_above(0.45, 100), 3)
        0.157
    """
    sd, bar = _sampling_sd(share, n, design_effect), checks.fractions("threshold", threshold)
    checks.paired(share=share, n=n, threshold=threshold, design_effect=design_effect)
    return plain(special.ndtr((np.asarray(share, dtype=float) - bar) / sd))


def share_test(
    share: ArrayLike,
    n: ArrayLike,
    *,
    null: float = 0.5,
    alternative: Alternative = "two-sided",
    design_effect: ArrayLike = 1,
) -> Significance:
    """The score test, z = (p − null) / sqrt(null (1 − null) / n). It agrees with Wilson's interval.

    Args:
        share: A share, from 0 to 1.
        n: The number of people asked.
        null: The share to test against.
        alternative: "two-sided", "greater" or "less".
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        z and its p-value.

    Examples:
        >>> share_test(0.52, 100)
        Share against 0.5: z = 0.4, p = 0.6892 (two-sided)
    """
    shares, sizes = checked_share(share, n, design_effect)
    null = checks.open_fraction("null", null)
    z = plain((shares - null) / np.sqrt(null * (1 - null) / sizes))
    return Significance(f"Share against {null:g}: z", z, tail_area(z, alternative), alternative)
