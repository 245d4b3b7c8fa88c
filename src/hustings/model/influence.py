"""Each poll's exact weight in each race's estimate, for all races at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hustings import engine
from hustings.engine.arrays import Floats, Ints
from hustings.model.posterior import Posterior

EFFECTS = ("house", "population", "mode", "sponsor", "undecided")


@dataclass(frozen=True)
class Influence:
    """The estimates as a linear function of the polls' rows, on the scale of log-ratios."""

    posterior: Posterior

    @cached_property
    def _weighted(self) -> tuple[Floats, Floats]:
        return self.posterior.observations.fit.weighted()

    @property
    def evidence(self) -> Floats:
        """(rows, coordinates): the evidence that each row gives for each unit of its value."""
        return self._weighted[0]

    @cached_property
    def gains(self) -> Floats:
        """(components, coordinates, coordinates): opinion's mean for each unit of evidence."""
        with engine.one_thread():
            parts = self.posterior.components
            return np.array([c.opinion - c.opinion @ c.update.shrink @ c.target for c in parts])

    @cached_property
    def weights(self) -> Floats:
        """(coordinates, rows), before the polls reweigh the tail mixture."""
        with engine.one_thread():
            return np.tensordot(self.posterior.prior_weights, self.gains, 1) @ self.evidence.T

    @cached_property
    def departures(self) -> Floats:
        """(rows,) each row, less its expected effects and its race's fundamentals."""
        observed = self.posterior.observations
        return np.asarray(observed.values - observed.design @ observed.priors.mean)

    def by_poll(self, race: Ints, party: Ints, rival: Ints) -> tuple[Floats, Floats]:
        """Every poll's weight and pull, each (n, polls), on n log-ratios of a party to its rival.

        A weight is how far the estimate moves when the poll's own log-ratio of the two moves by 1.
        """
        contrasts = self.posterior.observations.contrasts
        on_rows = self.posterior.ballots.contrasts(race, party, rival) @ self.weights
        moved = (contrasts.weights[:, party] - contrasts.weights[:, rival]).T / 2
        return (on_rows * moved) @ contrasts.by_poll, (
            on_rows * self.departures
        ) @ contrasts.by_poll

    @cached_property
    def adjustments(self) -> dict[str, Floats]:
        """(polls, parties) what to add to each log share for each effect, and for `movement` since
        the poll ran. Only differences between parties have a meaning."""
        posterior, observed = self.posterior, self.posterior.observations
        target = posterior.weights @ posterior.target_means
        residual = self._weighted[1] - self.evidence @ target
        total = observed.values - observed.design @ target - observed.noise * residual
        learned = {}
        for name in (*EFFECTS, "house_race"):
            loadings = observed.terms[name].loadings
            learned[name] = loadings @ (loadings.T @ residual)
        learned["movement"] = total - sum(learned.values())
        learned["house"] += learned.pop("house_race")
        return {
            name: 0.0 - observed.contrasts.by_party(rows) - observed.expected.get(name, 0.0)
            for name, rows in learned.items()
        }
