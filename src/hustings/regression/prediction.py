"""Joint predictions: rows that share a group, known or new, move together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hustings.errors import InputError
from hustings.regression.arrays import Block, Floats, tails
from hustings.regression.design import Matrices
from hustings.regression.display import Printable, Section, text
from hustings.regression.posterior import Draws
from hustings.wording import count

MOST_ROWS_SHOWN = 60


def summarise(draws: Floats, index: "pd.Index[str]", level: float) -> pd.DataFrame:
    """The mean, sd and central interval of each column of draws."""
    low, high = np.quantile(draws, tails(level), axis=0)
    columns = {"mean": draws.mean(axis=0), "sd": draws.std(axis=0, ddof=1)}
    return pd.DataFrame(columns | {"low": low, "high": high}, index=index)


def fresh_effects(
    factors: Floats, sigma: Floats, block: Block, start: int, random: np.random.Generator
) -> Floats:
    """Effects from their population, for the groups from `start` on: `[draw, group, k]`."""
    sets = block.variance_set[start:]
    effects = random.standard_normal((len(sigma), len(sets), block.width))
    for index in np.unique(sets):
        effects[:, sets == index] = effects[:, sets == index] @ factors[:, index].mT
    return sigma[:, None, None] * effects


def expected_values(draws: Draws, matrices: Matrices, random: np.random.Generator) -> Floats:
    """`[draw, row]`, with one effect a draw for each group that was not fitted."""
    values = draws.coefficients @ matrices.x.T
    for block, known, factors in zip(matrices.blocks, draws.effects, draws.factors, strict=True):
        new = fresh_effects(factors, draws.sigma, block, known.shape[1], random)
        for draw in range(0, len(values), 100):  # in pieces, to bound the working memory
            at = slice(draw, draw + 100)
            values[at] += block.contribution(np.concatenate([known[at], new[at]], axis=1))
    return values


@dataclass(frozen=True, repr=False, eq=False)
class Prediction(Printable):
    """Joint draws of the response for some rows.

    Examples:
        >>> from hustings.regression import fit
        >>> data = {"x": [1, 2, 3, 4, 5, 6], "y": [2.1, 3.9, 6.2, 7.8, 10.1, 11.9]}
        >>> prediction = fit("y ~ x", data).predict({"x": [2, 8], "votes": [3, 5]})
        >>> prediction.summary()["mean"].round().tolist()
        [4.0, 16.0]
        >>> prediction.chance_above(10).round(2).tolist()
        [0.0, 1.0]
        >>> round(float(prediction.electors("votes", above=10).mean()))
        5
        >>> prediction.describe().splitlines()[0]
        'Predictions for 2 rows, with 95% intervals.'
    """

    draws: Floats
    """`[draw, row]`."""
    data: pd.DataFrame
    """The rows predicted."""
    new_groups: dict[str, int]
    """For each grouping, how many of these rows' groups were not among those fitted."""

    def summary(self, *, level: float = 0.95) -> pd.DataFrame:
        """Each row's mean, sd and central interval.

        Args:
            level: The probability within each interval.

        Returns:
            A row for each row predicted, with `mean`, `sd`, `low` and `high`.
        """
        return summarise(self.draws, self.data.index, level)

    def chance_above(self, threshold: float) -> "pd.Series[float]":
        """Each row's chance of exceeding a threshold.

        Args:
            threshold: A value of the response.

        Returns:
            A chance for each row.
        """
        return pd.Series(self._above(threshold).mean(axis=0), index=self.data.index, name="chance")

    def electors(self, votes: str | ArrayLike, *, above: float, certain: float = 0) -> Floats:
        """Draws of the total `votes` of the rows won.

        Args:
            votes: A column's name, or a number for each row.
            above: A row is won where the response exceeds this.
            certain: Votes to add, from places that are not among the rows.

        Returns:
            The total in each draw.
        """
        if isinstance(votes, str):
            if votes not in self.data:
                raise InputError(f"votes names {votes!r}, which is not a column of these rows.")
            votes = self.data[votes]
        elif isinstance(votes, pd.Series) and not votes.index.equals(self.data.index):
            raise InputError("votes has another index than the rows predicted. Align it first.")
        weights = pd.to_numeric(pd.Series(np.ravel(votes)), errors="coerce").to_numpy(dtype=float)
        if len(weights) != len(self.data) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError(f"votes must be {len(self.data):,} numbers, none of them negative.")
        if not 0 <= certain < np.inf:
            raise InputError(f"certain must be a number of votes, not {certain!r}.")
        won = self._above(above)
        # 50 where the response runs from 0 to 1, or the reverse, would give a confident sweep.
        means = self.draws.mean(axis=0)
        lowest, highest = means.min(), means.max()
        if above > 0 and lowest > 0 and not lowest / 10 <= above <= 10 * highest:
            raise InputError(
                f"above is {above!r}, but the predictions run from {lowest:.3g} to {highest:.3g}. "
                "Give it in the units of the response."
            )
        totals: Floats = won @ weights + certain
        return totals

    def _above(self, threshold: float) -> Floats:
        if not np.isfinite(threshold):
            raise InputError(f"The threshold must be a finite number, not {threshold!r}.")
        return (self.draws > threshold).astype(float)

    def _notes(self) -> list[str]:
        """A sentence for each grouping in which these rows bring new groups."""
        return [
            f"{count(number, 'new group')} of {name}, drawn from the population of groups."
            for name, number in self.new_groups.items()
            if number
        ]

    def describe(self, *, level: float = 0.95) -> str:
        """Every row's summary, as text.

        Args:
            level: The probability within each interval.

        Returns:
            The text.
        """
        return text([self._heading(level), *self._notes(), self.summary(level=level)])

    def _heading(self, level: float) -> str:
        return f"Predictions for {count(len(self.data), 'row')}, with {100 * level:g}% intervals."

    def _sections(self) -> Sequence[Section]:
        shown = slice(MOST_ROWS_SHOWN)
        hidden = len(self.data) - MOST_ROWS_SHOWN
        return [
            self._heading(0.95),
            *self._notes(),
            summarise(self.draws[:, shown], self.data.index[shown], 0.95),
            *([f"summary() has the other {hidden:,}."] if hidden > 0 else []),
        ]
