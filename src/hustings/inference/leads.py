"""The lead in one poll, and the change from one poll to another."""

from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from hustings.errors import InputError
from hustings.inference import checks
from hustings.inference.checks import Array, Real, plain
from hustings.inference.results import (
    Alternative,
    Difference,
    Estimate,
    Significance,
    critical_value,
    tail_area,
)

LeadMethod: TypeAlias = Literal["multinomial", "two-party"]

# With fewer people than this on one side, the plain formulas claim a precision that is not there.
FEWEST_PEOPLE = 5


class _Reading(NamedTuple):
    """What a poll shows, and the centre and variance that its interval is built on."""

    value: Array
    centre: Array
    variance: Array


def lead_variance(first: Array, second: Array, method: LeadMethod = "multinomial") -> Array:
    """The variance of one person's answer, scored 1, −1 or 0."""
    checks.choice("method", method, get_args(LeadMethod))
    decided = first + second if method == "multinomial" else 1
    return np.asarray(np.maximum(decided - (first - second) ** 2, 0))


def _read_lead(first: Array, second: Array, sizes: Array, method: LeadMethod) -> _Reading:
    first, second, sizes = np.broadcast_arrays(first, second, sizes)
    people = sizes * np.minimum(first + second, 1 - np.maximum(first, second))
    added = (people < FEWEST_PEOPLE - checks.ROUNDING) * float(method == "multinomial")
    total = sizes + 2 * added
    ahead, behind = (share + added * (1 - 2 * share) / total for share in (first, second))
    return _Reading(first - second, ahead - behind, lead_variance(ahead, behind, method) / total)


def _read_share(shares: Array, sizes: Array) -> _Reading:
    added = sizes * np.minimum(shares, 1 - shares) < FEWEST_PEOPLE - checks.ROUNDING
    total = sizes + 2 * added
    centre = shares + added * (1 - 2 * shares) / total
    return _Reading(shares, centre, centre * (1 - centre) / total)


def _poll(
    first: ArrayLike, second: ArrayLike, n: ArrayLike, method: LeadMethod, design_effect: ArrayLike
) -> _Reading:
    shares, sizes = checks.two_shares(first, second), checks.effective_size(n, design_effect)
    checks.paired(first=first, second=second, n=n, design_effect=design_effect)
    return _read_lead(*shares, sizes, method)


def lead_standard_error(
    first: ArrayLike,
    second: ArrayLike,
    n: ArrayLike,
    *,
    method: LeadMethod = "multinomial",
    design_effect: ArrayLike = 1,
) -> Real:
    """The standard error of the lead d = first − second.

    "multinomial" is sqrt((first + second − d²) / n). Where fewer than five people back the two
    together, or fewer than five do not back the leader, one person is first added to each side
    (Bonett and Price 2012). "two-party" is sqrt((1 − d²) / n), as if nobody backed anyone else.

    Args:
        first: The first candidate's share, from 0 to 1.
        second: The second candidate's share.
        n: The number of people asked.
        method: "multinomial", or "two-party", which is too large when some back neither.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The standard error.

    Examples:
        >>> round(lead_standard_error(0.47, 0.43, 2220), 4)
        0.0201
    """
    return plain(np.sqrt(_poll(first, second, n, method, design_effect).variance))


def lead_margin_of_error(
    first: ArrayLike,
    second: ArrayLike,
    n: ArrayLike,
    *,
    level: float = 0.95,
    method: LeadMethod = "multinomial",
    design_effect: ArrayLike = 1,
) -> Real:
    """The margin of error of a lead: z standard errors, nearly twice the margin of a share.

    Args:
        first: The first candidate's share, from 0 to 1.
        second: The second candidate's share.
        n: The number of people asked.
        level: The confidence level.
        method: "multinomial" or "two-party", as in `lead_standard_error`.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The margin, as a fraction.

    Examples:
        >>> round(lead_margin_of_error(0.47, 0.44, 800), 3)
        0.066
    """
    se = lead_standard_error(first, second, n, method=method, design_effect=design_effect)
    return critical_value(level) * se


def lead_interval(
    first: ArrayLike,
    second: ArrayLike,
    n: ArrayLike,
    *,
    level: float = 0.95,
    method: LeadMethod = "multinomial",
    design_effect: ArrayLike = 1,
) -> Estimate:
    """A confidence interval for first − second: d ± z se, with se as in `lead_standard_error`.

    Args:
        first: The first candidate's share, from 0 to 1.
        second: The second candidate's share.
        n: The number of people asked.
        level: The confidence level.
        method: "multinomial" or "two-party", as in `lead_standard_error`.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The lead, its standard error and its interval.

    Examples:
        >>> lead_interval(0.47, 0.44, 800)
        Lead 0.03, 95% interval -0.03607 to 0.09607 (multinomial); standard error 0.03371
    """
    lead = _poll(first, second, n, method, design_effect)
    se = np.sqrt(lead.variance)
    reach = critical_value(level) * se
    return Estimate(
        what="Lead",
        value=plain(lead.value),
        se=plain(se),
        low=plain(np.clip(lead.centre - reach, -1, lead.value)),
        high=plain(np.clip(lead.centre + reach, lead.value, 1)),
        level=level,
        method=method,
    )


def lead_test(
    first: ArrayLike,
    second: ArrayLike,
    n: ArrayLike,
    *,
    alternative: Alternative = "two-sided",
    method: LeadMethod = "multinomial",
    design_effect: ArrayLike = 1,
) -> Significance:
    """Test a lead against a tie, by z = d / se. It agrees with `lead_interval`.

    Args:
        first: The first candidate's share, from 0 to 1.
        second: The second candidate's share.
        n: The number of people asked.
        alternative: "two-sided", "greater" or "less".
        method: "multinomial" or "two-party", as in `lead_standard_error`.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        z and its p-value.

    Examples:
        >>> lead_test(0.47, 0.44, 800)
        Lead against a tie: z = 0.8899, p = 0.3735 (two-sided)
    """
    lead = _poll(first, second, n, method, design_effect)
    rule = "lie between -1 and 1 for the two-party method"
    checks.require("first - second", np.asarray(lead.value), lead.variance > 0, rule)
    z = plain(lead.centre / np.sqrt(lead.variance))
    return Significance("Lead against a tie: z", z, tail_area(z, alternative), alternative)


def _change(what: str, before: _Reading, after: _Reading, level: float, most: float) -> Difference:
    centre, se = after.centre - before.centre, np.sqrt(before.variance + after.variance)
    value, reach = np.broadcast_to(after.value - before.value, se.shape), critical_value(level) * se
    return Difference(
        what=what,
        value=plain(value),
        se=plain(se),
        low=plain(np.clip(centre - reach, -most, value)),
        high=plain(np.clip(centre + reach, value, most)),
        level=level,
        method="independent polls",
        p_value=tail_area(centre / se, "two-sided"),
    )


def share_change(
    before: ArrayLike,
    n_before: ArrayLike,
    after: ArrayLike,
    n_after: ArrayLike,
    *,
    level: float = 0.95,
    design_effect: ArrayLike = 1,
) -> Difference:
    """The change in a share between two polls of different people. Their variances add.

    A poll with under five people on one side gains one on each (Agresti and Caffo 2000).

    Args:
        before: The share in the earlier poll.
        n_before: The size of the earlier poll.
        after: The share in the later poll.
        n_after: The size of the later poll.
        level: The confidence level.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The later less the earlier, with its interval and p-value.

    Examples:
        >>> round(share_change(0.44, 800, 0.47, 1000).p_value, 2)
        0.2
    """
    shares = checks.fractions("before", before), checks.fractions("after", after)
    earlier = checks.effective_size(n_before, design_effect, name="n_before")
    later = checks.effective_size(n_after, design_effect, name="n_after")
    checks.paired(
        before=before, n_before=n_before, after=after, n_after=n_after, design_effect=design_effect
    )
    readings = _read_share(shares[0], earlier), _read_share(shares[1], later)
    return _change("Change in share", *readings, level, most=1)


def _pair(name: str, poll: tuple[ArrayLike, ArrayLike]) -> tuple[Array, Array]:
    if not isinstance(poll, tuple | list | np.ndarray) or len(poll) != 2:
        raise InputError(f"{name} must be two candidates' shares, such as (0.47, 0.44).")
    return checks.two_shares(*poll, names=(f"{name}[0]", f"{name}[1]"))


def lead_change(
    before: tuple[ArrayLike, ArrayLike],
    n_before: ArrayLike,
    after: tuple[ArrayLike, ArrayLike],
    n_after: ArrayLike,
    *,
    level: float = 0.95,
    design_effect: ArrayLike = 1,
) -> Difference:
    """The change in the lead between two polls of different people, each as (first, second).

    Args:
        before: The two shares in the earlier poll.
        n_before: The size of the earlier poll.
        after: The two shares in the later poll.
        n_after: The size of the later poll.
        level: The confidence level.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The later less the earlier, with its interval and p-value.

    Examples:
        >>> round(lead_change((0.47, 0.44), 800, (0.45, 0.46), 1000).margin, 3)
        0.089
    """
    shares = _pair("before", before), _pair("after", after)
    earlier = checks.effective_size(n_before, design_effect, name="n_before")
    later = checks.effective_size(n_after, design_effect, name="n_after")
    for side in (0, 1):
        checks.paired(
            before=before[side],
            n_before=n_before,
            after=after[side],
            n_after=n_after,
            design_effect=design_effect,
        )
    return _change(
        "Change in lead",
        _read_lead(*shares[0], earlier, "multinomial"),
        _read_lead(*shares[1], later, "multinomial"),
        level,
        most=2,
    )
