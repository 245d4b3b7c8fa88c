"""Bayesian regression, ordinary or hierarchical: the fit that a user holds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaincinv, poch, stdtrit

from hustings.errors import InputError
from hustings.regression import checks
from hustings.regression.arrays import check_count, check_size, generator, tails
from hustings.regression.columns import as_frame, complete_rows
from hustings.regression.design import Design
from hustings.regression.display import Printable, Section, heading, text
from hustings.regression.identification import identified
from hustings.regression.importance import Diagnostic
from hustings.regression.posterior import Draws, VariancePosterior
from hustings.regression.prediction import Prediction, expected_values, summarise
from hustings.regression.variances import RESIDUAL, Prior, Variances

FEWEST_DRAWS = 100


class Fit(Printable):
    """A regression's posterior. `fit` makes one.

    Examples:
        >>> data = {"firm": list("aabbcc"), "lead": [1, 3, 4, 6, 7, 9]}
        >>> model = fit("lead ~ (1 | firm)", data, draws=1000)
        >>> model.summary().index.tolist()
        ['Intercept', 'sd(firm)', 'sd(residual)']
        >>> model.effects("firm").shape, model.predict({"firm": ["a", "new"]}).new_groups
        ((1000, 3), {'firm': 1})
        >>> model.describe(level=0.8).splitlines()[0]
        'Hierarchical regression: lead ~ (1 | firm)'
        >>> 0.025 < model.check(lambda y, theta: y.max(), draws=200).p_value < 0.975
        True
    """

    def __init__(self, design: Design, *, prior: Prior, draws: int, seed: int) -> None:
        if prior not in ("weak", "flat"):
            raise InputError(f"prior must be 'weak' or 'flat', not {prior!r}.")
        check_count("draws", draws, least=FEWEST_DRAWS)
        varying = sum(block.size for block in design.fitted.blocks)
        check_size(draws, len(design.common.names) + varying, "coefficients")
        random = generator(seed, "fit")
        self.design, self.prior = design, prior
        self.ordinary = identified(design, flat_prior=prior == "flat")
        self.diagnostic: Diagnostic | None = None
        """None without varying terms, where the draws are exact."""
        if design.groupings:
            posterior = VariancePosterior(design, self.ordinary, prior)
            self.arrays, self._means, self.diagnostic = posterior.draw(draws, random)
        else:
            self.arrays = Draws(*self.ordinary.draw(draws, random), effects=[], factors=[])
        self.coefficients = pd.DataFrame(self.arrays.coefficients, columns=design.common.names)
        """Draws of the common coefficients, a row a draw."""
        self.scales = pd.DataFrame(
            Variances(design).describe(self.arrays.factors, self.arrays.sigma)
        )
        """The same draws of the group sds, their correlations and the residual sd."""

    def summary(self, *, level: float = 0.95) -> pd.DataFrame:
        """The posterior mean, sd and central interval of each coefficient and scale.

        Args:
            level: The probability within each interval.

        Returns:
            A row a parameter, with `mean`, `sd`, `low` and `high`.
        """
        if not self.design.groupings:
            return self._exact_summary(level)
        draws = pd.concat([self.coefficients, self.scales], axis=1)
        table = summarise(draws.to_numpy(), draws.columns, level)
        table.iloc[: len(self._means), 0] = self._means
        return table

    def _exact_summary(self, level: float) -> pd.DataFrame:
        """The coefficients are t, and sigma² is a scaled inverse chi-square."""
        ordinary, freedom = self.ordinary, self.ordinary.freedom
        quantiles = np.array(tails(level))
        errors = ordinary.standard_errors(ordinary.s * np.eye(len(ordinary.estimate)))
        limits = ordinary.estimate[:, None] + np.outer(errors, stdtrit(freedom, quantiles))
        sds = errors * np.sqrt(freedom / (freedom - 2))
        mean = np.sqrt(ordinary.squares / 2) * poch(freedom / 2, -0.5)
        sigma = [
            mean,
            np.sqrt(ordinary.squares / (freedom - 2) - mean**2),
            *np.sqrt(ordinary.squares / (2 * gammaincinv(freedom / 2, quantiles[::-1]))),
        ]
        return pd.DataFrame(
            np.vstack([np.column_stack([ordinary.estimate, sds, limits]), sigma]),
            index=[*self.design.common.names, RESIDUAL],
            columns=["mean", "sd", "low", "high"],
        )

    def effects(self, grouping: str) -> pd.DataFrame:
        """Draws of each group's departure from the common coefficients.

        Args:
            grouping: The grouping's name, such as "firm".

        Returns:
            A row a draw, with the columns (coefficient, group).
        """
        index = self.design.grouping(grouping)
        found = self.design.groupings[index]
        effects = (self.arrays.effects[index] @ found.standardise.T).mT
        columns = pd.MultiIndex.from_product(
            [found.coefficients, found.labels], names=["coefficient", grouping]
        )
        return pd.DataFrame(effects.reshape(len(effects), -1), columns=columns)

    def predict(
        self, data: Any = None, *, noise: bool = True, draws: int | None = None, seed: int = 0
    ) -> Prediction:
        """Joint draws of the response for these rows, or for the rows fitted.

        A group that was fitted keeps its effect. A new one gets an effect from the population of
        groups, the same for all its rows, so that they move together.

        Args:
            data: The rows to predict. A new category of an ordinary predictor is refused.
            noise: If false, the draws are of the expected value.
            draws: How many of the fit's draws to use. By default, all.
            seed: The same seed gives the same draws.

        Returns:
            The joint draws.
        """
        rows = self.design.data if data is None else as_frame(data)
        complete_rows(rows, self.design.formula.predictor_columns)
        chosen = self._first(draws)
        check_size(len(chosen.sigma), len(rows), "rows")
        matrices = self.design.matrices(rows)
        random = generator(seed, "predict")
        values = expected_values(chosen, matrices, random)
        if noise:
            for row, sigma in zip(values, chosen.sigma, strict=True):
                row += sigma * random.standard_normal(len(row))
        pairs = zip(self.design.groupings, matrices.blocks, strict=True)
        return Prediction(values, rows, {g.name: b.groups - len(g.levels) for g, b in pairs})

    def check(
        self,
        quantity: checks.Quantity,
        *,
        new_groups: bool = False,
        draws: int | None = None,
        seed: int = 0,
    ) -> checks.Check:
        """A posterior predictive check: compare T(y, theta) with T(replica, theta).

        Args:
            quantity: T, a function of the response and a `Theta`, such as `group_error(column)`.
            new_groups: Draw each group's effects afresh for the replica, instead of keeping them.
            draws: How many of the fit's draws to use. By default, all.
            seed: The same seed gives the same draws.

        Returns:
            T for the data and for a replica under each draw, with the p-value and a verdict.
        """
        random = generator(seed, "check")
        return checks.check(
            self.design, self._first(draws), quantity, new_groups=new_groups, random=random
        )

    def _first(self, draws: int | None) -> Draws:
        if draws is None:
            return self.arrays
        check_count("draws", draws, least=FEWEST_DRAWS)
        if draws > len(self.scales):
            raise InputError(f"draws is {draws:,}, but the fit has {len(self.scales):,}. Refit it.")
        return self.arrays.first(draws)

    def describe(self, *, level: float = 0.95) -> str:
        """The summary as it is printed, with intervals at any level.

        Args:
            level: The probability within each interval.

        Returns:
            The text.
        """
        return text(self._sections(level))

    def _sections(self, level: float = 0.95) -> Sequence[Section]:
        table = self.summary(level=level)
        interval = f"Low and high bound the central {100 * level:g}% of the posterior"
        if self.diagnostic is None:
            return [
                *heading("Bayesian linear regression", self.design),
                table,
                f"{interval}, which is exact.",
            ]
        return [
            *heading("Hierarchical regression", self.design),
            table,
            f"{interval}, with a {self.prior} prior on group sds.",
            f"{len(self.scales):,} draws by importance sampling: {self.diagnostic}.",
        ]


def fit(
    formula: str,
    data: Any,
    *,
    prior: Prior = "weak",
    draws: int = 4000,
    drop_missing: bool = False,
    seed: int = 0,
) -> Fit:
    """The posterior of a linear regression, with or without varying terms such as `(1 | year)`.

        y = X β + Σ Z_g b_g + ε,    b_g ~ N(0, Σ_g),    ε ~ N(0, sigma²)

    β and the log of the residual sd have flat priors, and correlation matrices are uniform. See
    Gelman et al., *Bayesian Data Analysis*, chapters 14 and 15.

    An ordinary regression is solved by QR: its summary is exact, and its draws are independent. In
    a hierarchical one every coefficient is integrated out exactly. The few sds and correlations
    that remain are drawn by adaptive importance sampling from a skewed multivariate t, and the
    coefficients from their exact normal distribution given each draw. In large models one draw of
    the variances serves several of the coefficients.

    Args:
        formula: The model, in the notation of lme4.
        data: A pandas, polars or Arrow table, or a dictionary of columns.
        prior: The prior on each sd between groups. "weak" is a half-t with 3 degrees of freedom,
            scaled by the response's sd, and works with 3 groups. "flat" is uniform, and needs 4
            groups more than the group-level predictors and intercept use up. Both apply with each
            slope's predictor scaled to unit size and, where the slope is correlated with an
            intercept, centred. So the fit does not depend on a predictor's units, nor in `(x | g)`
            on its origin. Results are in the original units.
        draws: How many draws to keep, at least 100.
        drop_missing: Leave out rows with missing values, instead of refusing them.
        seed: The same seed gives the same draws.

    Returns:
        The posterior, as draws and as a summary.

    Examples:
        >>> data = {"x": [1, 2, 3, 4, 5, 6], "y": [2.1, 3.9, 6.2, 7.8, 10.1, 11.9]}
        >>> print(fit("y ~ x", data).summary().loc["x"].round(2).to_dict())
        {'mean': 1.98, 'sd': 0.06, 'low': 1.87, 'high': 2.09}
    """
    return Fit(
        Design(formula, data, drop_missing=drop_missing), prior=prior, draws=draws, seed=seed
    )
