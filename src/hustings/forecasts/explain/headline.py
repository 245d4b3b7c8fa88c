"""The headline figure under any posterior, from one set of normals so that differences are smooth.

It is one party's chance of winning, or its expected seats where a majority is not the point.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from hustings import engine
from hustings.elections import Election
from hustings.engine.arrays import Floats
from hustings.engine.mixture import mirrored_normals
from hustings.forecasts.draws import Draws
from hustings.forecasts.estimate import Estimate
from hustings.model import Posterior


def measure(election: Election) -> str:
    """The column of `Forecast.outcome` that is the headline: "win" or "seats"."""
    return "win" if election.counting.control and not election.counting.is_parliament else "seats"


def published(forecast: Estimate, party: str) -> float:
    """The figure in `Forecast.outcome`. A party that can hold no seat has none."""
    return float(forecast.outcome.set_index("party")[measure(forecast.election)].get(party, 0.0))


def figures(draws: Draws, party: str) -> dict[str, Floats]:
    """(draws,) whether `party` wins, and its seats, by their names as measures."""
    seats = draws.seats[:, draws.election.sides.index(party)]
    return {"win": (draws.outcome == party).astype(float), "seats": seats.astype(float)}


@dataclass(frozen=True)
class Scatter:
    """Draws around the means of one posterior's components, which may be given other means."""

    posterior: Posterior
    weights: Floats
    like: Estimate
    """Whose number of draws and seed to use."""

    @cached_property
    def _mixture(self) -> engine.Mixture:
        opinion = self.posterior.opinion.select(self.posterior.geometry.free)
        return engine.Mixture(self.weights, 0 * opinion.means, opinion.covariances)

    @property
    def _width(self) -> int:
        return max(self._mixture.means.shape[1], len(self.like.posterior.geometry.free))

    @engine.one_thread()
    def draws(self, means: Floats) -> Draws:
        """At these (components, coordinates) means."""
        free = self._mixture.draw(self.like.draw_count, seed=self.like.seed, width=self._width)
        for rows, mean in zip(
            self._mixture.deal(len(free)), means[:, self.posterior.geometry.free], strict=True
        ):
            free[rows] += mean
        return Draws.of(self.posterior.priors, free, self.like.seed)

    @engine.one_thread()
    def slopes(self, figures: Floats) -> Floats:
        """(components, free): how the mean of `figures` answers to each component's mean.

        By Stein's lemma it is the regression of the figures on the draws.
        """
        slopes, centred = [], figures - figures.mean()
        normals = mirrored_normals(len(figures), self._width, seed=self.like.seed)
        for rows, factor in zip(
            self._mixture.deal(len(figures)), self._mixture.factors, strict=True
        ):
            moment = centred[rows] @ normals[rows, : len(factor)] / len(figures)
            slopes.append(linalg.solve_triangular(factor.T, moment, check_finite=False))
        return np.array(slopes)
