"""Posterior predictive checks: could the model have produced data like these?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hustings.errors import InputError
from hustings.regression.arrays import Floats, Integers
from hustings.regression.columns import categories, complete_rows
from hustings.regression.design import Design
from hustings.regression.display import Printable, Section
from hustings.regression.posterior import Draws
from hustings.regression.prediction import fresh_effects


@dataclass(frozen=True, eq=False)
class Theta:
    """One value of the parameters, as a test quantity T(y, theta) receives it."""

    coefficients: "pd.Series[float]"
    sigma: float
    common: Floats
    """Each row's expected value from the common coefficients alone."""
    expected: Floats
    """Each row's expected value, with its groups' effects."""
    data: pd.DataFrame
    """The rows fitted, with all their columns."""


Quantity = Callable[[Floats, Theta], float]


def group_error(column: str) -> Quantity:
    """A test quantity: the root mean square, over groups, of the group's mean residual.

    It is large when the rows of a group miss together.

    Args:
        column: The column that names each row's group.

    Returns:
        The quantity, for `Fit.check`.

    Examples:
        >>> from hustings.regression import fit
        >>> data = {"year": list("aabbcc"), "x": range(6), "y": [0, 1.2, 2.1, 2.9, 3.8, 5.1]}
        >>> len(fit("y ~ x", data).check(group_error("year"), draws=200).realised)
        200
    """
    last: tuple[pd.DataFrame, Integers] | None = None

    def quantity(y: Floats, theta: Theta) -> float:
        nonlocal last
        if last is None or last[0] is not theta.data:
            last = theta.data, categories(complete_rows(theta.data, [column])[column]).codes
        means = np.bincount(last[1], y - theta.expected) / np.bincount(last[1])
        return float(np.sqrt(np.mean(means**2)))

    return quantity


@dataclass(frozen=True, repr=False, eq=False)
class Check(Printable):
    """A test quantity for the real data and for a replica, under each posterior draw."""

    realised: Floats
    replicated: Floats

    @property
    def p_value(self) -> float:
        """The share of draws in which the replica's T is the larger. Ties count half."""
        return float(np.mean(np.sign(self.replicated - self.realised)) + 1) / 2

    @property
    def verdict(self) -> str:
        """The result in words. A p-value below 0.025 or above 0.975 is a failure."""
        draws, p = len(self.realised), self.p_value
        if p in (0, 1):
            stated = f"in all {draws:,} draws"
        else:
            stated = f"(p = {p:.{2 if 0.01 <= p <= 0.99 else len(str(draws - 1))}f})"
        if 0.025 <= p <= 0.975:
            return f"The data look like the model's replicas {stated}."
        size = "larger" if p < 0.5 else "smaller"
        return f"The model fails: T is {size} for the data than for the replica {stated}."

    def _sections(self) -> Sequence[Section]:
        return [
            f"Mean T is {self.realised.mean():#.3g} for the data and "
            f"{self.replicated.mean():#.3g} for replicas.",
            self.verdict,
        ]


def check(
    design: Design,
    draws: Draws,
    quantity: Quantity,
    *,
    new_groups: bool,
    random: np.random.Generator,
) -> Check:
    """One replica at a time, so that memory does not grow with draws times rows."""
    if not callable(quantity):
        raise InputError(
            "The test quantity must be a function T(y, theta), such as group_error('year'), "
            f"not {quantity!r}."
        )
    names, blocks = pd.Index(design.common.names), design.fitted.blocks
    values = np.empty((len(draws.sigma), 2))
    for i, sigma in enumerate(draws.sigma):
        common = design.fitted.x @ draws.coefficients[i]
        expected, centre = common.copy(), common.copy()
        for block, effects, factors in zip(blocks, draws.effects, draws.factors, strict=True):
            expected += block.contribution(effects[i])
            if new_groups:
                fresh = fresh_effects(factors[i, None], draws.sigma[i, None], block, 0, random)
                centre += block.contribution(fresh[0])
        if not new_groups:
            centre = expected
        replica = centre + sigma * random.standard_normal(len(common))
        coefficients = pd.Series(draws.coefficients[i], index=names)
        for j, (y, mean) in enumerate([(design.y.copy(), expected), (replica, centre)]):
            value = quantity(y, Theta(coefficients, float(sigma), common, mean, design.data))
            if np.ndim(value) != 0 or value is None or not np.isfinite(value):
                got = "an array" if np.ndim(value) else repr(value)
                raise InputError(f"The test quantity must return one finite number, not {got}.")
            values[i, j] = value
    return Check(values[:, 0], values[:, 1])
