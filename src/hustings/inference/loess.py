"""A smooth trend through polls, by local regression (Cleveland 1979)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hustings.errors import InputError
from hustings.inference import checks
from hustings.inference.checks import Array, Column
from hustings.inference.results import Result, critical_value, percent

# Past this many distinct dates the curve is fitted at a spread of them, so cost stays linear.
MOST_KNOTS = 1000


@dataclass(frozen=True, repr=False, eq=False)
class Trend(Result):
    """`curve` has series, date, value, se, low and high; `polls` has series, date and value."""

    curve: pd.DataFrame
    polls: pd.DataFrame
    span: float
    level: float

    def _sentence(self) -> str:
        return f"Loess trend (span {self.span:g}) at its last date, with {percent(self.level)} band"

    def _table(self) -> pd.DataFrame:
        return self.curve.groupby("series", sort=False).last()


def _local_fit(
    offsets: Array, distinct: Array, y: Array, weights: Array, neighbours: int, degree: int
) -> tuple[float, float, float]:
    """At offset 0: the fit, its variance over σ², and the leverage of a unit weight there."""
    distance = np.abs(offsets)
    radius = np.partition(distance, neighbours - 1)[neighbours - 1]
    # Polls bunch on a few days, so the nearest may hold too few dates to fix a line.
    needed = np.partition(np.abs(distinct), degree)[degree]
    if radius <= needed * (1 + 1e-6):
        radius = 1.5 * needed
    near = distance < radius
    scaled = offsets[near] / radius
    root = np.sqrt(weights[near] * (1 - np.abs(scaled) ** 3) ** 3)
    intercept = np.linalg.pinv(root[:, None] * np.vander(scaled, degree + 1, increasing=True))[0]
    pull = intercept * root
    return pull @ y[near], pull**2 @ (1 / weights[near]), intercept @ intercept


def _smooth(
    x: Array, y: Array, weights: Array, knots: Array, span: float, degree: int, level: float
) -> dict[str, Array]:
    distinct = np.unique(x)
    neighbours = max(int(span * len(x) + checks.ROUNDING), degree + 2)
    fit, variance, leverage = np.transpose(
        [_local_fit(x - at, distinct - at, y, weights, neighbours, degree) for at in knots]
    )
    df = len(x) - weights @ np.interp(x, knots, 2 * leverage - variance)
    if df < 1:
        raise InputError(
            f"A span of {span:g} over {len(x)} polls only joins the dots. "
            "Give a larger span, or more polls."
        )
    residual_variance = weights @ (y - np.interp(x, knots, fit)) ** 2 / df
    se = np.sqrt(residual_variance * variance)
    reach = critical_value(level, df=df) * se
    return {"value": fit, "se": se, "low": fit - reach, "high": fit + reach}


def trend(
    dates: Column,
    values: ArrayLike | pd.DataFrame,
    *,
    span: float = 0.3,
    degree: int = 1,
    weights: ArrayLike = 1,
    level: float = 0.95,
) -> Trend:
    """A loess curve through a lead, or through each column of a table of candidates' shares.

    At each poll's date, a line (or with `degree` 2, a parabola) is fitted to the nearest `span`
    of the polls, weighted by (1 − |distance|³)³ times `weights`, such as sample sizes. The band
    treats polls as independent. The curve uses polls from both sides of a date: it describes the
    past, and is not what was known at the time.

    Args:
        dates: Each poll's date: a date object, ISO text, a number such as 20161108, or a count such
            as days to the election.
        values: A number for each poll, or a table with a column for each candidate.
        span: The share of the polls behind each point of the curve.
        degree: 1 for lines, or 2 for parabolas.
        weights: Each poll's weight.
        level: The confidence level of the band.

    Returns:
        The curve and its band at the polls' dates, or at 1,000 of them if there are more.

    Examples:
        >>> line = trend(range(10), [0.01 * day for day in range(10)], span=0.8)
        >>> round(float(line.curve.value.iloc[-1]), 3)
        0.09
    """
    days, weight = checks.times("dates", dates), checks.positive("weights", weights)
    span = checks.one("span", checks.fractions("span", checks.positive("span", span)))
    if degree not in (1, 2):
        raise InputError(f"degree is {degree!r}. It must be 1 (lines) or 2 (parabolas).")
    if hasattr(values, "columns") and not isinstance(values, pd.DataFrame):
        import pyarrow

        values = pyarrow.table(values).to_pandas()
    series: dict[Any, Any] = (
        dict(values.items())
        if isinstance(values, pd.DataFrame)
        else {getattr(values, "name", None) or "value": values}
    )
    if not series or days.nunique() < degree + 2:
        raise InputError(f"A trend needs values on at least {degree + 2} different dates.")

    elapsed = days - days.min()
    x = np.asarray(elapsed / elapsed.max(), dtype=float)
    rows = np.unique(x, return_index=True)[1]
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_KNOTS)).round().astype(int)]
    curves, polls = [], []
    for name, column in series.items():
        y = checks.sample("values" if len(series) == 1 else f"values[{name!r}]", column)
        checks.paired(dates=dates, values=column, weights=weights)
        fitted = _smooth(x, y, np.broadcast_to(weight, y.shape), x[rows], span, int(degree), level)
        curves.append(pd.DataFrame({"series": str(name), "date": days[rows], **fitted}))
        polls.append(pd.DataFrame({"series": str(name), "date": days, "value": y}))
    return Trend(
        pd.concat(curves, ignore_index=True), pd.concat(polls, ignore_index=True), span, level
    )
