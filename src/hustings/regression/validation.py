"""Leave-one-group-out validation: refit without each group, and predict it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaln, logsumexp

from hustings.errors import InputError
from hustings.regression.arrays import Floats, tails
from hustings.regression.bayesian import Fit
from hustings.regression.columns import categories, complete_rows
from hustings.regression.design import Design
from hustings.regression.display import Printable, Section
from hustings.regression.least_squares import LeastSquares
from hustings.regression.system import System, log_likelihood
from hustings.regression.variances import Prior

MOST_GROUPS = 1000


@dataclass(frozen=True, repr=False, eq=False)
class Validation(Printable):
    """How a model predicted each group from the others."""

    by: str
    level: float
    groups: pd.DataFrame
    """For each group: rows, log_density (joint), rmse, coverage, mean_error (observed less
    predicted), the low and high that the model expected for that, and mean_covered."""
    rows: pd.DataFrame
    """For each row: group, observed, and its prediction's mean, sd, low and high."""

    def summary(self) -> "pd.Series[float]":
        """Totals over all groups. A higher log density is better.

        Returns:
            `log_density`, `rmse`, `coverage` and `mean_covered`, as in `compare`.

        Examples:
            >>> data = {"year": list("aabbccdd"), "x": range(8), "y": [0, 1, 3, 3, 4, 6, 6, 7]}
            >>> float(leave_one_group_out("y ~ x", data, by="year").summary()["coverage"])
            1.0
        """
        rows = self.rows
        return pd.Series(
            {
                "log_density": self.groups["log_density"].sum(),
                "rmse": np.sqrt(((rows["observed"] - rows["mean"]) ** 2).mean()),
                "coverage": rows["observed"].between(rows["low"], rows["high"]).mean(),
                "mean_covered": self.groups["mean_covered"].mean(),
            }
        )

    def _sections(self) -> Sequence[Section]:
        total = self.summary()
        return [
            f"Each of {len(self.groups):,} groups of {self.by} predicted from the rest: "
            f"log density {total['log_density']:.1f}, RMSE {total['rmse']:#.3g}.",
            f"{100 * self.level:g}% intervals held {total['coverage']:.0%} of rows, and "
            f"{self.groups['mean_covered'].sum():,} of the {len(self.groups):,} group means.",
        ]


def leave_one_group_out(
    formula: str,
    data: Any,
    *,
    by: str,
    prior: Prior = "weak",
    level: float = 0.95,
    draws: int = 2000,
    drop_missing: bool = False,
    seed: int = 0,
) -> Validation:
    """Predict each group of the column `by` from a fit to all the others.

    Every fit starts afresh, so nothing of the held-out group reaches its variances or priors.

    Args:
        formula: The model, in the notation of lme4.
        data: A pandas, polars or Arrow table, or a dictionary of columns.
        by: The column that names the groups, of which there are at most 1,000.
        prior: The prior on the sds between groups, as in `fit`.
        level: The probability within each interval.
        draws: How many draws each fit keeps.
        drop_missing: Leave out rows with missing values, instead of refusing them.
        seed: The same seed gives the same draws.

    Returns:
        The scores of each group and each row.

    Examples:
        >>> data = {"year": list("aabbccdd"), "x": range(8), "y": [0, 1, 3, 3, 4, 6, 6, 7]}
        >>> leave_one_group_out("y ~ x", data, by="year").groups["rows"].to_dict()
        {'a': 2, 'b': 2, 'c': 2, 'd': 2}
    """
    quantiles = tails(level)
    whole = Design(formula, data, drop_missing=drop_missing)
    table = complete_rows(whole.data, [by])
    codes, labels = categories(table[by])
    if not 2 <= len(labels) <= MOST_GROUPS:
        raise InputError(
            f"Validation refits the model for each group, and takes 2 to {MOST_GROUPS:,} of them. "
            f"{by!r} has {len(labels):,}. Choose another column."
        )
    groups, rows = [], []
    for code, label in enumerate(labels):
        held = table.loc[codes == code]
        try:
            design = Design(formula, table.loc[codes != code], drop_missing=False)
            fit = Fit(design, prior=prior, draws=draws, seed=seed)
            prediction = fit.predict(held, seed=seed)
        except InputError as error:
            raise type(error)(f"With {by} {label!r} left out: {error}") from None
        observed = design.response(held)
        predicted = prediction.summary(level=level)
        rows.append(predicted.assign(group=label, observed=observed))
        errors = observed - predicted["mean"].to_numpy()
        means = prediction.draws.mean(axis=1)
        low, high = np.quantile(means - means.mean(), quantiles)
        groups.append(
            {
                "rows": len(held),
                "log_density": _log_density(fit, table),
                "rmse": np.sqrt(np.mean(errors**2)),
                "coverage": rows[-1]["observed"]
                .between(predicted["low"], predicted["high"])
                .mean(),
                "mean_error": errors.mean(),
                "low": low,
                "high": high,
                "mean_covered": low <= errors.mean() <= high,
            }
        )
    in_order = pd.concat(rows).iloc[np.argsort(np.argsort(codes, kind="stable"))]
    return Validation(
        by,
        level,
        pd.DataFrame(groups, index=pd.Index(labels, name=by)),
        in_order[["group", "observed", "mean", "sd", "low", "high"]],
    )


def _log_density(fit: Fit, table: pd.DataFrame) -> float:
    """The joint log density of the rows of `table` that the fit has not seen.

    It is p(all rows | variances) / p(fitted rows | variances), averaged over the variances' draws.
    Coefficients are integrated exactly: averaging over their draws fails for a surprising group.
    """
    design = fit.design
    matrices = design.matrices(table)
    ordinary = LeastSquares(matrices.x, design.response(table), design.common.names)
    if not design.groupings:
        return _log_evidence(ordinary) - _log_evidence(fit.ordinary)

    def likelihood(system: System) -> Floats:
        integrated = system.integrate(fit.arrays.factors)
        return log_likelihood(*integrated, fit.arrays.sigma, system.ordinary.freedom)

    ratios = likelihood(System(ordinary, matrices.blocks))
    ratios -= likelihood(System(fit.ordinary, design.fitted.blocks))
    return float(logsumexp(ratios) - np.log(len(ratios)))


def _log_evidence(ordinary: LeastSquares) -> float:
    half = ordinary.freedom / 2
    return float(
        gammaln(half) - half * np.log(np.pi * ordinary.squares) - ordinary.log_determinant / 2
    )


def compare(validations: Mapping[str, Validation]) -> pd.DataFrame:
    """Rank models by how well they predicted groups that they had not seen.

    Args:
        validations: Each model's result from `leave_one_group_out`, by name.

    Returns:
        A row a model, best first. `log_density` is the sum over groups of the joint log density of
        the group's rows, and higher is better. `difference` is the loss against the best model, and
        `se` its standard error over groups. `rmse` is that of the rows. `coverage` and
        `mean_covered` are the shares of rows, and of group means, within their intervals.

    Examples:
        >>> data = {"year": list("aabbccdd"), "x": range(8), "y": [0, 1, 3, 3, 4, 6, 6, 7]}
        >>> models = {"flat": "y ~ 1", "line": "y ~ x"}
        >>> scored = {name: leave_one_group_out(f, data, by="year") for name, f in models.items()}
        >>> compare(scored).index.tolist()
        ['line', 'flat']
    """
    if not isinstance(validations, Mapping) or not validations:
        raise InputError("validations must give each model's validation under a name: {name: ...}.")
    table = pd.DataFrame({name: each.summary() for name, each in validations.items()}).T
    table = table.sort_values("log_density", ascending=False)
    best = validations[table.index[0]]
    errors = {}
    for name, each in validations.items():
        same_rows = each.rows[["group", "observed"]].equals(best.rows[["group", "observed"]])
        if not same_rows or each.level != best.level:
            raise InputError(
                f"{name!r} and {table.index[0]!r} were validated on different rows, groups, "
                "responses or levels, so their scores cannot be compared. Use the same for both."
            )
        gaps = each.groups["log_density"] - best.groups["log_density"]
        errors[name] = gaps.std() * np.sqrt(len(gaps))
    table.insert(1, "difference", table["log_density"] - table["log_density"].iloc[0])
    table.insert(2, "se", pd.Series(errors))
    return table
