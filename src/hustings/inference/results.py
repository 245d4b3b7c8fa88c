"""What the functions return: small, frozen, and readable in a terminal or a notebook."""

from dataclasses import dataclass, fields
from html import escape
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from hustings.inference import checks
from hustings.inference.checks import Real, plain

Alternative: TypeAlias = Literal["two-sided", "greater", "less"]
ROWS_SHOWN = 20


def critical_value(level: float = 0.95, *, df: float | None = None) -> float:
    """How many standard errors each way an interval reaches: normal, or Student's t with `df`.

    Args:
        level: The confidence level.
        df: The degrees of freedom of t.

    Returns:
        The number of standard errors.

    Examples:
        >>> round(critical_value(0.95), 4), round(critical_value(0.95, df=14), 4)
        (1.96, 2.1448)
    """
    tail = (1 - checks.open_fraction("level", level)) / 2
    if df is None:
        return float(-special.ndtri(tail))
    return float(-special.stdtrit(checks.one("df", checks.positive("df", df)), tail))


def level_of(z: float) -> float:
    """The confidence level of `z` standard errors each way, for texts that use 1.96 or 2.

    Args:
        z: A number of standard errors.

    Returns:
        The level, to pass as any function's `level`.

    Examples:
        >>> round(level_of(2), 4)
        0.9545
    """
    return float(1 - 2 * special.ndtr(-checks.one("z", checks.positive("z", z))))


def tail_area(statistic: Real, alternative: Alternative, *, df: float | None = None) -> Real:
    """The p-value of a normal statistic, or of a t statistic with `df`."""
    checks.choice("alternative", alternative, get_args(Alternative))
    below = {"two-sided": -np.abs(statistic), "greater": -statistic, "less": statistic}[alternative]
    area = special.ndtr(below) if df is None else special.stdtr(df, below)
    return plain(2 * area if alternative == "two-sided" else area)


def figure(value: Real) -> str:
    """Four significant digits, without turning thousands into exponents."""
    return f"{value:,.0f}" if 1000 <= abs(float(value)) < 1e15 else f"{value:.4g}"


def percent(level: float) -> str:
    """A confidence level, with as many digits as it needs."""
    return f"{level * 100:.6g}%"


def p_text(p_value: Real) -> str:
    """A p-value, which is never shown as zero."""
    return "p < 1e-300" if p_value < 1e-300 else f"p = {p_value:.4g}"


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """Prints as a sentence, above a table where there is one."""

    def _sentence(self) -> str:
        raise NotImplementedError

    def _table(self) -> pd.DataFrame | None:
        return None

    def to_dict(self) -> dict[str, Any]:
        """The result as plain Python values.

        Returns:
            Every field by name, fit for JSON.

        Examples:
            >>> Significance("z", 2.0, 0.0455, "two-sided").to_dict()["p_value"]
            0.0455
        """
        return {field.name: _python(getattr(self, field.name)) for field in fields(self)}

    def __repr__(self) -> str:
        table = self._table()
        if table is None:
            return self._sentence()
        return f"{self._sentence()}\n{table.to_string(max_rows=ROWS_SHOWN, float_format=figure)}"

    def _repr_html_(self) -> str:
        table = self._table()
        rows = "" if table is None else table.to_html(max_rows=ROWS_SHOWN, float_format=figure)
        return f"<p>{escape(self._sentence())}</p>{rows}"


def _python(value: Any) -> Any:
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, pd.DataFrame):
        dates = value.select_dtypes("datetime")
        return value.astype(dict.fromkeys(dates, str)).to_dict("index")
    return value.tolist() if isinstance(value, np.ndarray) else value


@dataclass(frozen=True, repr=False, eq=False)
class Estimate(Result):
    """A value with its standard error and interval. The four are arrays if the data were.

    Examples:
        >>> from hustings.inference import lead_interval
        >>> lead = lead_interval(0.47, 0.44, 800)
        >>> round(lead.margin, 3), lead.covers(0), lead.to_dict()["method"]
        (0.066, True, 'multinomial')
        >>> list(lead.to_frame())
        ['value', 'se', 'low', 'high']
    """

    what: str
    value: Real
    se: Real
    low: Real
    high: Real
    level: float
    method: str

    @property
    def margin(self) -> Real:
        """Half the width of the interval."""
        return (self.high - self.low) / 2

    def covers(self, truth: ArrayLike) -> bool | NDArray[np.bool_]:
        """Whether the interval holds `truth`.

        Args:
            truth: The true value, or one for each interval.

        Returns:
            True or false, for each interval.
        """
        truths = checks.numbers("truth", truth)
        if np.ndim(self.value):
            checks.paired(intervals=self.value, truth=truths)
        inside = np.asarray((self.low <= truths) & (truths <= self.high))
        return inside if inside.ndim else bool(inside)

    def to_frame(self) -> pd.DataFrame:
        """The estimates as a table.

        Returns:
            A row an estimate, with `value`, `se`, `low`, `high` and any further figures.
        """
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        for label in ("what", "level", "method"):
            del columns[label]
        spread = np.broadcast_arrays(*columns.values())
        return pd.DataFrame({name: np.ravel(v) for name, v in zip(columns, spread, strict=True)})

    def _detail(self) -> str:
        return f"standard error {figure(self.se)}"

    def _sentence(self) -> str:
        if np.ndim(self.value):
            return f"{self.what}: {percent(self.level)} intervals ({self.method})"
        return (
            f"{self.what} {figure(self.value)}, {percent(self.level)} interval {figure(self.low)} "
            f"to {figure(self.high)} ({self.method}); {self._detail()}"
        )

    def _table(self) -> pd.DataFrame | None:
        return self.to_frame() if np.ndim(self.value) else None


@dataclass(frozen=True, repr=False, eq=False)
class Difference(Estimate):
    """An estimate of a difference, with the two-sided p-value for there being none."""

    p_value: Real

    def _detail(self) -> str:
        return f"{super()._detail()}; {p_text(self.p_value)}"


@dataclass(frozen=True, repr=False, eq=False)
class Significance(Result):
    """A test statistic and its p-value."""

    what: str
    statistic: Real
    p_value: Real
    alternative: str

    def _sentence(self) -> str:
        if np.ndim(self.p_value):
            return f"{self.what} ({self.alternative})"
        return (
            f"{self.what} = {figure(self.statistic)}, {p_text(self.p_value)} ({self.alternative})"
        )

    def _table(self) -> pd.DataFrame | None:
        if not np.ndim(self.p_value):
            return None
        return pd.DataFrame(
            {"statistic": np.ravel(self.statistic), "p_value": np.ravel(self.p_value)}
        )
