"""Tables of counts: are the rows and the columns related?"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from hustings.errors import InputError
from hustings.inference import checks
from hustings.inference.results import (
    Alternative,
    Estimate,
    Result,
    Significance,
    critical_value,
    figure,
    p_text,
)

# Below this expected count the chi-square curve is a poor guide (Cochran 1954).
FEWEST_EXPECTED = 5
MOST_FOR_FISHER = 1_000_000_000
TOTALS = ("total", "totals", "grand total", "sum")


@dataclass(frozen=True, repr=False, eq=False)
class ChiSquare(Result):
    """Pearson's test, with the counts expected if rows and columns were unrelated."""

    statistic: float
    p_value: float
    df: int
    yates: bool
    expected: pd.DataFrame

    def _sentence(self) -> str:
        sparse = self.expected.to_numpy().min() < FEWEST_EXPECTED
        caution = f" (some under {FEWEST_EXPECTED}, so p is rough)" if sparse else ""
        return (
            f"Chi-square({self.df}) = {figure(self.statistic)}{' (Yates)' if self.yates else ''}, "
            f"{p_text(self.p_value)}. Expected counts{caution}:"
        )

    def _table(self) -> pd.DataFrame:
        return self.expected


@dataclass(frozen=True, repr=False, eq=False)
class OddsRatio(Estimate):
    """An odds ratio. `se` is that of its logarithm."""

    def _detail(self) -> str:
        return f"standard error of its log {figure(self.se)}"


def _without_totals(table: ArrayLike) -> ArrayLike:
    """A labelled table less the row and column that `crosstab(margins=True)` or a typist adds."""
    if not isinstance(table, pd.DataFrame):
        return table
    counts = checks.counts("table", table)
    rows, columns = _not_totals(counts, table.index), _not_totals(counts.T, table.columns)
    return table.loc[rows, columns]


def _not_totals(counts: NDArray[np.int64], labels: Iterable[object]) -> list[bool]:
    kept = []
    for line, label in zip(counts, labels, strict=True):
        name = str(label).strip().casefold()
        adds_up = len(counts) > 2 and (2 * line == counts.sum(axis=0)).all()
        if name in TOTALS and not adds_up:
            raise InputError(
                f"table has {label!r}, which is not the sum of two or more others. "
                "Count each person in one cell, as two_by_two does."
            )
        # "All" can also be an answer, beside "Some" and "None".
        kept.append(not (adds_up and name in (*TOTALS, "all")))
    return kept


def _cells(table: ArrayLike, *, two_by_two: bool) -> NDArray[np.int64]:
    cells = checks.counts("table", _without_totals(table))
    if cells.ndim == 2 and min(cells.shape) > 2:
        both_add_up = all((2 * side[-1] == side.sum(axis=0)).all() for side in (cells, cells.T))
        if both_add_up:
            raise InputError(
                "The last row and column of table are the totals of the others. Leave them out, "
                "or, if they are real counts, put the rows in another order."
            )
    if cells.ndim != 2 or min(cells.shape) < 2 or (two_by_two and cells.size != 4):
        size = "2" if two_by_two else "at least 2"
        raise InputError(f"table has shape {cells.shape}. It needs {size} rows and {size} columns.")
    for axis, line in ((1, "row"), (0, "column")):
        if not (totals := cells.sum(axis)).all():
            raise InputError(
                f"table has only zeros in {line} {totals.argmin() + 1}, "
                "so there is nothing to compare it by."
            )
    return cells


def two_by_two(first: int, n_first: int, second: int, n_second: int) -> pd.DataFrame:
    """The table for "`first` of `n_first` against `second` of `n_second`".

    Args:
        first: How many of the first group said yes.
        n_first: The size of the first group.
        second: How many of the second group said yes.
        n_second: The size of the second group.

    Returns:
        A row for each group, with the columns `yes` and `no`.

    Examples:
        >>> two_by_two(290, 1635, 177, 1188).to_numpy().tolist()
        [[290, 1345], [177, 1011]]
    """
    rows = {}
    for name, some, among in (("first", first, n_first), ("second", second, n_second)):
        yes, total = checks.count(name, some, lowest=0), checks.count(f"n_{name}", among)
        if yes > total:
            raise InputError(f"{name} is {yes}. It must be at most n_{name}, which is {total}.")
        rows[name] = [yes, total - yes]
    return pd.DataFrame.from_dict(rows, orient="index", columns=["yes", "no"])


def fisher_test(table: ArrayLike, *, alternative: Alternative = "two-sided") -> Significance:
    """Fisher's (1935) exact test of a 2 × 2 table, whose statistic is the top left count.

    With the totals fixed, that count is hypergeometric. "greater" asks whether it is too large.

    Args:
        table: Two rows of two counts, of at most a billion people.
        alternative: "two-sided", "greater" or "less".

    Returns:
        The top left count and its p-value.

    Examples:
        >>> fisher_test([[3, 1], [1, 3]], alternative="greater")
        Fisher's exact test: top left count = 3, p = 0.2429 (greater)
    """
    from scipy.stats import fisher_exact

    checks.choice("alternative", alternative, get_args(Alternative))
    cells = _cells(table, two_by_two=True)
    if cells.sum() > MOST_FOR_FISHER:
        raise InputError(f"table counts more than {MOST_FOR_FISHER:,}. Use the chi-square test.")
    p_value = float(fisher_exact(cells, alternative=alternative).pvalue)
    what = "Fisher's exact test: top left count"
    return Significance(what, float(cells[0, 0]), p_value, alternative)


def chi_square_test(table: ArrayLike, *, yates: bool = True) -> ChiSquare:
    """Pearson's Σ (observed − expected)² / expected, for a table of any size.

    In a 2 × 2 table each gap is first cut by a half (Yates 1934), unless `yates` is false.

    Args:
        table: Counts, as nested lists, an array or a data frame. A frame's row or column of totals,
            labelled "All", "Total" or "Sum", is left out. An unlabelled table that ends in both is
            refused, as is an empty row or column.
        yates: Whether to correct a 2 × 2 table for continuity.

    Returns:
        The statistic, its degrees of freedom, its p-value and the expected counts.

    Examples:
        >>> round(chi_square_test([[290, 1345], [177, 1011]]).p_value, 3)
        0.051
    """
    from scipy.stats import chi2_contingency

    cells = _cells(table, two_by_two=False)
    test = chi2_contingency(cells, correction=yates)
    expected = pd.DataFrame(test.expected_freq)
    if isinstance(labelled := _without_totals(table), pd.DataFrame):
        expected.index, expected.columns = labelled.index, labelled.columns
    return ChiSquare(
        statistic=float(test.statistic),
        p_value=float(test.pvalue),
        df=int(test.dof),
        yates=bool(yates) and cells.size == 4,
        expected=expected,
    )


def odds_ratio(table: ArrayLike, *, level: float = 0.95) -> OddsRatio:
    """The odds ratio ad / bc of [[a, b], [c, d]], with Woolf's (1955) interval.

    Its logarithm has se = sqrt(1/a + 1/b + 1/c + 1/d). If a cell is empty, a half is added to all
    four (Haldane and Anscombe), and `method` says so. An empty row or column is an error.

    Args:
        table: Two rows of two counts.
        level: The confidence level.

    Returns:
        The ratio and its interval.

    Examples:
        >>> round(odds_ratio([[290, 1345], [177, 1011]]).value, 2)
        1.23
    """
    cells = _cells(table, two_by_two=True)
    added = 0.0 if cells.all() else 0.5
    a, b, c, d = filled = cells.ravel() + added
    ratio, se = float(a * d / (b * c)), float(np.sqrt((1 / filled).sum()))
    factor = float(np.exp(critical_value(level) * se))
    method = "Woolf, 0.5 added to each cell" if added else "Woolf"
    return OddsRatio("Odds ratio", ratio, se, ratio / factor, ratio * factor, level, method)
