"""Many polls to one number. None of these can see an error that all the polls share."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from hustings.errors import InputError
from hustings.inference import checks
from hustings.inference.checks import Array, Column, Real, plain
from hustings.inference.leads import LeadMethod, lead_interval
from hustings.inference.results import Estimate, critical_value, figure
from hustings.inference.shares import ShareMethod, checked_share, share_interval

MeanMethod: TypeAlias = Literal["t", "normal"]


@dataclass(frozen=True, repr=False, eq=False)
class Mean(Estimate):
    """A mean, with the standard deviation and the number of the values behind it."""

    sd: Real
    count: int

    def _detail(self) -> str:
        return f"{super()._detail()}; sd {figure(self.sd)} among {self.count:,}"


@dataclass(frozen=True, repr=False, eq=False)
class RandomEffects(Estimate):
    """An average, with the sd of real differences between the `count` pollsters behind it."""

    between_sd: float
    count: int

    def _detail(self) -> str:
        return f"{super()._detail()}; sd {figure(self.between_sd)} between {self.count:,} pollsters"


def row_means(samples: Array, level: float, method: MeanMethod) -> Mean:
    """The interval for the mean along the last axis."""
    checks.choice("method", method, get_args(MeanMethod))
    count = samples.shape[-1]
    mean, sd = plain(samples.mean(axis=-1)), plain(samples.std(axis=-1, ddof=1))
    se = sd / count**0.5
    reach = critical_value(level, df=count - 1 if method == "t" else None) * se
    return Mean("Mean", mean, se, mean - reach, mean + reach, level, method, sd, count)


def mean_interval(values: ArrayLike, *, level: float = 0.95, method: MeanMethod = "t") -> Mean:
    """A confidence interval for a mean: mean ± t sd / sqrt(count), or with z for "normal".

    Args:
        values: Two or more numbers, such as each pollster's last lead.
        level: The confidence level.
        method: "t" or "normal".

    Returns:
        The mean and its interval, with the values' sd and count.

    Examples:
        >>> mean_interval([0.04, 0.01, 0.03, 0.06])
        Mean 0.035, 95% interval 0.001876 to 0.06812 (t); standard error 0.01041; sd 0.02082 among 4
    """
    sample = checks.sample("values", values, fewest=2)
    if np.ptp(sample) <= checks.ROUNDING * np.abs(sample).max():
        raise InputError("values are all the same, so their scatter cannot give an interval.")
    return row_means(sample, level, method)


def pool_shares(
    share: ArrayLike,
    n: ArrayLike,
    *,
    level: float = 0.95,
    method: ShareMethod = "wilson",
    design_effect: ArrayLike = 1,
) -> Estimate:
    """Several polls' shares as one poll of all their people: Σ n p / Σ n.

    Args:
        share: Each poll's share, from 0 to 1.
        n: Each poll's size.
        level: The confidence level.
        method: "wilson" or "normal", as in `share_interval`.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The pooled share and its interval, which counts sampling error only.

    Examples:
        >>> round(pool_shares([0.47, 0.51], [1500, 500]).value, 3)
        0.48
    """
    shares, sizes = checked_share(share, n, design_effect)
    total = sizes.sum()
    pooled = share_interval((shares * sizes).sum() / total, total, level=level, method=method)
    return replace(pooled, what="Pooled share")


def pool_leads(
    first: ArrayLike,
    second: ArrayLike,
    n: ArrayLike,
    *,
    level: float = 0.95,
    method: LeadMethod = "multinomial",
    design_effect: ArrayLike = 1,
) -> Estimate:
    """Several polls' leads as one poll of all their people. Only sampling error is counted.

    Args:
        first: The first candidate's share in each poll, from 0 to 1.
        second: The second candidate's.
        n: Each poll's size.
        level: The confidence level.
        method: "multinomial" or "two-party", as in `lead_standard_error`.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        The pooled lead and its interval.

    Examples:
        >>> round(pool_leads([0.47, 0.45], [0.44, 0.46], [1500, 500]).value, 3)
        0.02
    """
    shares, sizes = checks.two_shares(first, second), checks.effective_size(n, design_effect)
    checks.paired(first=first, second=second, n=n, design_effect=design_effect)
    *sides, sizes = np.broadcast_arrays(*shares, sizes)
    total = sizes.sum()
    ahead, behind = ((side * sizes).sum() / total for side in sides)
    pooled = lead_interval(ahead, behind, total, level=level, method=method)
    return replace(pooled, what="Pooled lead")


def latest_polls(
    pollsters: Column, dates: Column, *, n: ArrayLike | None = None
) -> NDArray[np.bool_]:
    """True for one poll a pollster: its latest; of those, the largest; of those, the first listed.

    Args:
        pollsters: Each poll's pollster.
        dates: Each poll's date: a date object, ISO text, a number such as 20161108, or a count such
            as days to the election.
        n: Each poll's size, to break ties.

    Returns:
        A mask with an entry for each poll.

    Examples:
        >>> latest_polls(["Acme", "Best", "Acme"], ["2016-11-01", "2016-11-02", "2016-11-05"])
        array([False,  True,  True])
    """
    names, days = checks.labels("pollsters", pollsters), checks.times("dates", dates)
    sizes = 1 if n is None else checks.at_least("n", n, 1)
    checks.paired(pollsters=pollsters, dates=dates, n=n)
    polls = pd.DataFrame({"pollster": names, "date": days, "n": sizes})
    newest_first = polls.sort_values(["date", "n"], ascending=False, kind="stable")
    return ~newest_first.duplicated("pollster").sort_index().to_numpy()


def random_effects_average(
    values: ArrayLike, se: ArrayLike, *, pollsters: Column | None = None, level: float = 0.95
) -> RandomEffects:
    """An average that allows each pollster a lean of its own, with weights 1 / (se² + τ²).

    τ is the sd at which the weighted scatter equals its degrees of freedom (Paule and Mandel
    1982). The interval uses t, since τ is estimated. With `pollsters`, a firm's polls share one
    lean, so that publishing more does not let it take over; without, each poll has its own.

    Args:
        values: Each poll's lead or share.
        se: Each value's standard error.
        pollsters: Each poll's pollster.
        level: The confidence level.

    Returns:
        The average and its interval, with τ as `between_sd`.

    Examples:
        >>> round(random_effects_average([0.01, 0.07, 0.04], 0.02).between_sd, 4)
        0.0224
    """
    from scipy.optimize import brentq

    readings, errors = checks.sample("values", values, fewest=2), checks.positive("se", se)
    names = np.arange(len(readings)) if pollsters is None else checks.labels("pollsters", pollsters)
    checks.paired(values=values, se=se, pollsters=pollsters)
    firm, firms = pd.factorize(names)
    if len(firms) < 2:
        raise InputError("pollsters holds only one name. Comparing leans needs at least two.")
    precision = np.broadcast_to(errors**-2, readings.shape)
    variances = 1 / np.bincount(firm, precision)
    means = np.bincount(firm, precision * readings) * variances
    df = len(firms) - 1

    def excess(between_sd: float) -> float:
        weights = 1 / (variances + between_sd**2)
        return float(weights @ (means - np.average(means, weights=weights)) ** 2 - df)

    widest = 2 * float(means.std(ddof=1))
    between_sd = brentq(excess, 0, widest, xtol=widest * 1e-12) if excess(0) > 0 else 0.0
    weights = 1 / (variances + between_sd**2)
    mean, error = float(np.average(means, weights=weights)), float(weights.sum() ** -0.5)
    reach = critical_value(level, df=df) * error
    return RandomEffects(
        what="Average",
        value=mean,
        se=error,
        low=mean - reach,
        high=mean + reach,
        level=level,
        method="random effects",
        between_sd=between_sd,
        count=len(firms),
    )
