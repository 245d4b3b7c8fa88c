"""Planning a poll: how many to interview, and what weighting costs."""

import math

from numpy.typing import ArrayLike

from hustings.errors import InputError
from hustings.inference import checks
from hustings.inference.leads import lead_variance
from hustings.inference.results import critical_value


def _interviews(variance: float, se: float, design_effect: float) -> int:
    effect = checks.one("design_effect", checks.positive("design_effect", design_effect))
    if se < 1e-6:
        raise InputError("That precision needs more people than there are. Ask for less.")
    # The allowance keeps 2500.0000000000005 from becoming 2,501.
    return max(1, math.ceil(effect * variance / se**2 * (1 - 1e-12)))


def _target_se(margin: float | None, se: float | None, level: float) -> float:
    z = critical_value(level)
    if margin is not None and se is None:
        return checks.open_fraction("margin", margin) / z
    if se is not None and margin is None:
        return checks.open_fraction("se", se)
    raise InputError("Give either margin or se as the target, such as margin=0.03.")


def _lead_and_variance(first: float, second: float) -> tuple[float, float]:
    ahead, behind = checks.two_shares(first, second)
    lead = checks.one("first", ahead) - checks.one("second", behind)
    variance = float(lead_variance(ahead, behind))
    if variance == 0:
        raise InputError("With these first and second, everyone answers alike. Give other shares.")
    return lead, variance


def sample_size(
    margin: float | None = None,
    *,
    se: float | None = None,
    share: float = 0.5,
    level: float = 0.95,
    design_effect: float = 1,
) -> int:
    """The interviews for a share to have this margin, or this se: p (1 − p) / se², rounded up.

    Args:
        margin: The margin of error wanted, such as 0.03. Give this or `se`.
        se: The standard error wanted.
        share: The share expected. One half needs the most.
        level: The confidence level.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The number of interviews.

    Examples:
        >>> sample_size(0.03), sample_size(se=0.01)
        (1068, 2500)
    """
    share = checks.open_fraction("share", share)
    return _interviews(share * (1 - share), _target_se(margin, se, level), design_effect)


def lead_sample_size(
    margin: float | None = None,
    *,
    se: float | None = None,
    first: float = 0.5,
    second: float = 0.5,
    level: float = 0.95,
    design_effect: float = 1,
) -> int:
    """The interviews for a lead to have this margin, or this se. The defaults need the most.

    Args:
        margin: The margin of error wanted, such as 0.03. Give this or `se`.
        se: The standard error wanted.
        first: The first candidate's share, from 0 to 1.
        second: The second candidate's share.
        level: The confidence level.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The number of interviews.

    Examples:
        >>> lead_sample_size(0.03)
        4269
    """
    _, variance = _lead_and_variance(first, second)
    return _interviews(variance, _target_se(margin, se, level), design_effect)


def sample_size_to_detect(
    first: float,
    second: float,
    *,
    power: float = 0.8,
    level: float = 0.95,
    design_effect: float = 1,
) -> int:
    """The interviews for a true lead to fall outside its margin of error in `power` of polls.

    The standard error must be |d| / (z + Φ⁻¹(power)).

    Args:
        first: The first candidate's true share.
        second: The second candidate's.
        power: The chance of detecting the lead, above one half.
        level: The confidence level.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The number of interviews.

    Examples:
        >>> sample_size_to_detect(0.47, 0.44)
        7929
    """
    lead, variance = _lead_and_variance(first, second)
    if lead == 0:
        raise InputError("first and second are equal, so there is no lead for any poll to detect.")
    if checks.open_fraction("power", power) <= 0.5:
        raise InputError(f"power is {power:g}. It must be above 0.5; 0.8 is usual.")
    reach = critical_value(level) + critical_value(2 * power - 1)
    return _interviews(variance, abs(lead) / reach, design_effect)


def kish_design_effect(weights: ArrayLike) -> float:
    """How much unequal weights multiply the variance: n Σw² / (Σw)² (Kish 1965).

    Args:
        weights: Each respondent's weight.

    Returns:
        The design effect, which is at least 1.

    Examples:
        >>> kish_design_effect([1, 1, 3, 3])
        1.25
    """
    values = checks.positive("weights", checks.sample("weights", weights))
    return float((values**2).mean() / values.mean() ** 2)


def effective_sample_size(weights: ArrayLike) -> float:
    """The unweighted sample that is as precise as this weighted one: (Σw)² / Σw².

    Args:
        weights: Each respondent's weight.

    Returns:
        The number of people in that sample.

    Examples:
        >>> effective_sample_size([1, 1, 3, 3])
        3.2
    """
    return len(checks.sample("weights", weights)) / kish_design_effect(weights)


def implied_design_effect(margin: float, n: float, *, level: float = 0.95) -> float:
    """The design effect behind a published margin of error, which is for a share of one half.

    Args:
        margin: The published margin, such as 0.04.
        n: The number of people asked.
        level: The confidence level.

    Returns:
        The design effect, 4 n (margin / z)².

    Examples:
        >>> round(implied_design_effect(0.04, 900), 2)
        1.5
    """
    size = checks.one("n", checks.at_least("n", n, 1))
    return 4 * size * _target_se(margin, None, level) ** 2
