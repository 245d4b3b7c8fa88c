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
from hustings.engine.mixture import Departures, mirrored_draws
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
    """Whose seed and normals to use."""
    count: int

    @cached_property
    def _mixture(self) -> engine.Mixture:
        opinion = self.posterior.opinion.select(self.posterior.geometry.free)
        return engine.Mixture(self.weights, 0 * opinion.means, opinion.covariances)

    @cached_property
    @engine.one_thread()
    def _departures(self) -> list[Departures]:
        like, width = self.like, len(self.like.posterior.geometry.free)
        return list(self._mixture.departures(self.count, seed=like.seed, width=width))

    @engine.one_thread()
    def draws(self, means: Floats) -> Draws:
        """At these (components, coordinates) means."""
        means = means[:, self.posterior.geometry.free]
        free = mirrored_draws(means, self._departures, self.count)
        return Draws.of(self.posterior.priors, free, self.like.seed)

    def release(self) -> None:
        """Give up the memory of the draws."""
        for cached in ("_departures", "_mixture"):
            vars(self).pop(cached, None)

    @engine.one_thread()
    def slopes(self, figures: Floats) -> Floats:
        """(components, free): how the mean of `figures` answers to each component's mean.

        By Stein's lemma it is the regression of the figures on the draws.
        """
        centred = np.append(figures - figures.mean(), np.zeros(len(figures) % 2))
        gaps = (centred[::2] - centred[1::2]) / len(figures)
        moments = np.zeros_like(self._mixture.means)
        for component, rows, values in self._departures:
            moments[component] += gaps[rows.start // 2 :][: len(values)] @ values
        pairs = zip(self._mixture.factors, moments, strict=True)
        return np.array([linalg.cho_solve((factor, True), moment) for factor, moment in pairs])
