"""Do pollsters differ by more than chance?"""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from hustings.errors import InputError
from hustings.inference import checks
from hustings.inference.checks import Column
from hustings.inference.results import (
    Difference,
    Result,
    critical_value,
    figure,
    p_text,
    tail_area,
)

DifferenceMethod: TypeAlias = Literal["welch", "normal"]


@dataclass(frozen=True, repr=False, eq=False)
class Anova(Result):
    """The F test, the share of variance that lies between pollsters, and a row for each."""

    statistic: float
    p_value: float
    df: tuple[int, int]
    explained: float
    pollsters: pd.DataFrame

    def _sentence(self) -> str:
        return (
            f"F({self.df[0]}, {self.df[1]}) = {figure(self.statistic)}, {p_text(self.p_value)}; "
            f"{self.explained:.0%} of the variance lies between pollsters"
        )

    def _table(self) -> pd.DataFrame:
        return self.pollsters


@dataclass(frozen=True, repr=False, eq=False)
class Scatter(Result):
    """The sd of polls beside the sd that sampling would give, and Cochran's Q.

    `p_value` is small when they scatter too much, `p_herding` when they agree too well.
    """

    observed_sd: float
    sampling_sd: float
    statistic: float
    df: int
    p_value: float
    p_herding: float

    def _sentence(self) -> str:
        return (
            f"Observed sd {figure(self.observed_sd)}; sampling alone gives "
            f"{figure(self.sampling_sd)}. Q({self.df}) = {figure(self.statistic)}: "
            f"{p_text(self.p_value)} for too much scatter, {p_text(self.p_herding)} for too little"
        )


def pollster_difference(
    first: ArrayLike,
    second: ArrayLike,
    *,
    level: float = 0.95,
    method: DifferenceMethod = "welch",
) -> Difference:
    """The mean of one firm's polls minus another's, with se = sqrt(s₁²/n₁ + s₂²/n₂).

    "welch" uses t on Welch's (1947) degrees of freedom; "normal" needs many polls from each.

    Args:
        first: One firm's leads or shares.
        second: The other firm's.
        level: The confidence level.
        method: "welch" or "normal".

    Returns:
        The difference, its interval and its p-value.

    Examples:
        >>> round(pollster_difference([0.05, 0.03, 0.07], [0.0, 0.02, -0.02]).p_value, 3)
        0.038
    """
    checks.choice("method", method, get_args(DifferenceMethod))
    samples = checks.sample("first", first, fewest=2), checks.sample("second", second, fewest=2)
    if all(np.ptp(polls) <= checks.ROUNDING * np.abs(polls).max() for polls in samples):
        raise InputError("Neither first nor second varies, so there is no scatter to judge by.")
    sizes = np.array([len(polls) for polls in samples])
    variances = np.array([polls.var(ddof=1) for polls in samples]) / sizes
    gap, se = float(samples[0].mean() - samples[1].mean()), float(np.sqrt(variances.sum()))
    df = float(se**4 / (variances**2 / (sizes - 1)).sum()) if method == "welch" else None
    reach = critical_value(level, df=df) * se
    return Difference(
        what="Difference",
        value=gap,
        se=se,
        low=gap - reach,
        high=gap + reach,
        level=level,
        method="Welch" if method == "welch" else "normal",
        p_value=tail_area(gap / se, "two-sided", df=df),
    )


def anova(values: ArrayLike, pollsters: Column) -> Anova:
    """One-way analysis of variance: F is the mean square between pollsters over that within.

    Args:
        values: Each poll's lead or share.
        pollsters: Each poll's pollster.

    Returns:
        The F test, and a row for each pollster.

    Examples:
        >>> round(anova([0.05, 0.03, 0.0, 0.02], ["Acme", "Acme", "Best", "Best"]).statistic, 2)
        4.5
    """
    readings, names = checks.sample("values", values), checks.labels("pollsters", pollsters)
    checks.paired(values=values, pollsters=pollsters)
    firms = pd.Series(readings).groupby(pd.Index(names, name="pollster"))
    df = firms.ngroups - 1, len(readings) - firms.ngroups
    if min(df) < 1:
        raise InputError("pollsters must hold two or more names, one of them more than once.")
    fitted = firms.transform("mean").to_numpy()
    if np.abs(readings - fitted).max() <= checks.ROUNDING * np.abs(readings).max():
        raise InputError("values do not vary within any pollster, so F cannot be formed.")
    between, within = ((fitted - readings.mean()) ** 2).sum(), ((readings - fitted) ** 2).sum()
    statistic = float(between / df[0] / (within / df[1]))
    return Anova(
        statistic=statistic,
        p_value=float(special.fdtrc(*df, statistic)),
        df=df,
        explained=float(between / (between + within)),
        pollsters=pd.DataFrame(firms.agg(polls="size", mean="mean", sd="std")).sort_values("mean"),
    )


def excess_scatter(values: ArrayLike, se: ArrayLike) -> Scatter:
    """Set the scatter of polls against what their standard errors allow.

    The sampling sd is the root mean square of `se`. Q = Σ ((value − weighted mean) / se)² is
    chi-square if sampling is all there is (Cochran 1954).

    Args:
        values: Each poll's lead or share.
        se: Each value's standard error.

    Returns:
        The two sds, Q, and its p-values for too much scatter and for too little.

    Examples:
        >>> round(excess_scatter([0.01, 0.07, 0.04], 0.02).statistic, 2)
        4.5
    """
    readings, errors = checks.sample("values", values, fewest=2), checks.positive("se", se)
    checks.paired(values=values, se=se)
    weights, df = np.broadcast_to(errors**-2, readings.shape), len(readings) - 1
    statistic = float(weights @ (readings - np.average(readings, weights=weights)) ** 2)
    return Scatter(
        observed_sd=float(readings.std(ddof=1)),
        sampling_sd=float(np.sqrt(np.mean(errors**2))),
        statistic=statistic,
        df=df,
        p_value=float(special.chdtrc(df, statistic)),
        p_herding=float(special.chdtr(df, statistic)),
    )
