"""Restricted maximum likelihood: the variances' best single value, as lme4 reports it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hustings.regression.arrays import Floats, generator
from hustings.regression.checks import Theta
from hustings.regression.design import Design
from hustings.regression.display import Printable, Section, heading
from hustings.regression.identification import identified
from hustings.regression.importance import ConvergenceError
from hustings.regression.posterior import VariancePosterior
from hustings.regression.system import log_likelihood
from hustings.regression.variances import Variances, maximise

LINEAR_BELOW = 0.1
"""The search is linear in smaller factor entries, so it can reach 0, and logarithmic in larger."""


class Reml(Printable):
    """Point estimates of a regression. `reml` makes one.

    Examples:
        >>> data = {"firm": list("aabbcc"), "lead": [1, 3, 4, 6, 7, 9]}
        >>> reml("lead ~ (1 | firm)", data).effects("firm")["Intercept"].abs().round(2).tolist()
        [2.67, 0.0, 2.67]
    """

    def __init__(self, design: Design) -> None:
        self.design = design
        ordinary = identified(design)
        factors: list[Floats] = []
        self._effects: list[Floats] = []
        if design.groupings:
            posterior = VariancePosterior(design, ordinary, "weak")
            system, factors = posterior.system, _best_factors(posterior)
            log_determinant, squares = system.integrate(factors)
            sigma = np.sqrt(squares / ordinary.freedom)
            means = system.solve(factors, np.zeros((1, 1)), generator(0, "unused at sigma 0"))
            estimates = means.coefficients[0, 0]
            self._effects = [effects[0, 0] for effects in means.effects]
            errors = system.standard_errors(factors, sigma[0])
        else:
            log_determinant, squares = np.array([[ordinary.log_determinant], [ordinary.squares]])
            sigma, estimates = np.array([ordinary.s]), ordinary.estimate
            errors = ordinary.standard_errors(ordinary.s * np.eye(len(estimates)))

        self.coefficients = pd.DataFrame(
            {"estimate": estimates, "se": errors}, index=design.common.names
        )
        """The common coefficients, with standard errors that take the variances as known."""
        scales = Variances(design).describe(factors, sigma)
        self.scales = pd.Series({name: value[0] for name, value in scales.items()}, name="estimate")
        """The group sds, their correlations and the residual sd."""
        self.criterion = float(
            -2 * log_likelihood(log_determinant, squares, sigma, ordinary.freedom)[0]
        )
        """Minus twice the restricted log likelihood."""
        self.at_boundary = [
            grouping.name
            for grouping, factor in zip(design.groupings, factors, strict=True)
            if (np.diagonal(factor, axis1=-2, axis2=-1) == 0).any()
        ]
        """The groupings with an sd of 0 or a perfect correlation."""
        self.y = design.y.copy()
        """The response."""
        common = design.fitted.x @ estimates
        pairs = zip(design.fitted.blocks, self._effects, strict=True)
        expected = sum((block.contribution(effects) for block, effects in pairs), common)
        self.theta = Theta(
            self.coefficients["estimate"], float(sigma[0]), common, expected, design.data
        )
        """The estimates, as a test quantity takes them."""

    def effects(self, grouping: str) -> pd.DataFrame:
        """Each group's predicted departure from the common coefficients: its BLUP.

        Args:
            grouping: The grouping's name, such as "firm".

        Returns:
            A row a group and a column a coefficient.
        """
        index = self.design.grouping(grouping)
        found = self.design.groupings[index]
        return pd.DataFrame(
            self._effects[index] @ found.standardise.T,
            index=pd.Index(found.labels, name=grouping),
            columns=found.coefficients,
        )

    def _sections(self) -> Sequence[Section]:
        return [
            *heading("REML" if self.design.groupings else "Least squares", self.design),
            self.coefficients,
            self.scales.to_frame(),
            f"REML criterion {self.criterion:.1f}.",
            *(
                f"The best fit for {name} has an sd of 0 or a perfect correlation. "
                "The full posterior shows what else the data allow."
                for name in self.at_boundary
            ),
        ]


def _best_factors(posterior: VariancePosterior) -> list[Floats]:
    system, variances = posterior.system, posterior.variances

    def factors(points: Floats) -> list[Floats]:
        return variances.triangles(LINEAR_BELOW * np.sinh(points))

    def profile(points: Floats) -> Floats:
        log_determinant, squares = system.integrate(factors(points))
        deviance: Floats = log_determinant + system.ordinary.freedom * np.log(squares)
        return -deviance / 2

    # The posterior's mode is never on the boundary, where a search could stall.
    start = variances.entries(variances.factors(posterior.mode()[None]))[0]
    reach = float(np.arcsinh(system.largest_factor / LINEAR_BELOW))
    bounds = [(-reach, reach)] * len(start)
    best = maximise(profile, np.arcsinh(start / LINEAR_BELOW), bounds, tolerance=1e-6)
    for i in np.flatnonzero(abs(best) < 0.05):
        zeroed = np.where(np.arange(len(best)) == i, 0, best)
        if np.diff(profile(np.array([best, zeroed])))[0] > -1e-7:
            best = zeroed
    variances.check_precision(factors(best[None]), system.largest_factor)
    steps = 0.01 * np.eye(len(best))
    nearby = profile(np.vstack([best, best + steps, best - steps]))
    if nearby.max() > nearby[0] + 1e-3:
        raise ConvergenceError(
            "The search for the REML estimates stopped short of the best fit. Let fewer "
            "coefficients vary, or drop their correlations with ||."
        )
    return factors(best[None])


def reml(formula: str, data: Any, *, drop_missing: bool = False) -> Reml:
    """Restricted maximum likelihood estimates. Without varying terms, that is least squares.

    It ignores doubt about the variances, which matters when groups are few.

    Args:
        formula: The model, in the notation of lme4.
        data: A pandas, polars or Arrow table, or a dictionary of columns.
        drop_missing: Leave out rows with missing values, instead of refusing them.

    Returns:
        The estimates.

    Examples:
        >>> data = {"firm": list("aabbcc"), "lead": [1, 3, 4, 6, 7, 9]}
        >>> reml("lead ~ (1 | firm)", data).scales.round(3).to_dict()
        {'sd(firm)': 2.828, 'sd(residual)': 1.414}
    """
    return Reml(Design(formula, data, drop_missing=drop_missing))
