"""What the observations say about the targets, and how that moves a prior."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from hustings.engine.arrays import Floats, cholesky, forward


@dataclass(frozen=True)
class Update:
    """How evidence moves any quantity that is jointly Gaussian with the targets.

    With `C` its prior covariance with the targets, its mean gains `C @ pull` and its covariance
    loses `C @ shrink @ C.T`.

    Attributes:
        pull: (targets,).
        shrink: (targets, targets).
        log_likelihood: The marginal likelihood of the observations.
    """

    pull: Floats
    shrink: Floats
    log_likelihood: float

    def apply(self, mean: Floats, covariance: Floats, cross: Floats) -> tuple[Floats, Floats]:
        """The posterior of quantities that are jointly Gaussian with the targets.

            posterior mean = mean + cross @ pull
            posterior covariance = covariance - cross @ shrink @ cross.T

        Args:
            mean: (quantities,) their prior mean.
            covariance: (quantities, quantities) their prior covariance.
            cross: (quantities, targets) their prior covariance with the targets.

        Returns:
            Their posterior mean and covariance.

        Examples:
            >>> from hustings.engine import integrate
            >>> evidence = integrate([2.0], [1.0], np.ones((1, 1)), {}).evidence
            >>> prior = np.zeros(1), np.eye(1)
            >>> print(*evidence.against(*prior).apply(*prior, np.eye(1)))
            [1.] [[0.5]]
        """
        informed = np.flatnonzero(self.shrink.diagonal())
        seen = cross[:, informed]
        lost = seen @ self.shrink[np.ix_(informed, informed)] @ seen.T
        return mean + cross @ self.pull, covariance - (lost + lost.T) / 2

    def widened(self, loadings: Floats) -> tuple["Update", Floats]:
        """The update had the targets' prior covariance been greater by `loadings @ loadings.T`.

        For a few columns this is far cheaper than weighing the evidence again. It also returns
        `regained`, (targets, columns): `shrink` has fallen by `regained @ regained.T`.
        """
        reach = self.shrink @ loadings
        factor = cholesky(np.eye(loadings.shape[1]) + loadings.T @ reach)
        regained = forward(factor, reach.T).T
        surprise = forward(factor, loadings.T @ self.pull[:, None])[:, 0]
        gain = float(surprise @ surprise / 2 - np.log(factor.diagonal()).sum())
        pull, shrink = self.pull - regained @ surprise, self.shrink - regained @ regained.T
        return Update(pull, shrink, self.log_likelihood + gain), regained


@dataclass(frozen=True)
class Evidence:
    """The log likelihood of targets x: `constant + vector @ x - x @ precision @ x / 2`.

    Attributes:
        precision: (targets, targets), singular where a target was not observed.
        vector: (targets,).
    """

    precision: Floats
    vector: Floats
    constant: float

    def against(self, mean: Floats, covariance: Floats) -> Update:
        """Weigh the evidence against a Gaussian prior for the targets, which may be singular.

            pull = (I + precision @ covariance)⁻¹ (vector - precision @ mean)
            shrink = (I + precision @ covariance)⁻¹ precision

        Args:
            mean: (targets,).
            covariance: (targets, targets).

        Returns:
            The update, with the marginal likelihood.

        Examples:
            >>> from hustings.engine import integrate
            >>> evidence = integrate([2.0], [1.0], np.ones((1, 1)), {}).evidence
            >>> evidence.against(np.zeros(1), np.eye(1)).pull.round(2).tolist()
            [1.0]
        """
        informed = np.flatnonzero(self.precision.diagonal())
        block = np.ix_(informed, informed)
        precision, prior = self.precision[block], covariance[block]
        surprise = self.vector - self.precision @ mean
        factors = linalg.lu_factor(np.eye(len(informed)) + precision @ prior, check_finite=False)
        pull, shrink = np.zeros_like(mean), np.zeros_like(self.precision)
        pull[informed] = linalg.lu_solve(factors, surprise[informed], check_finite=False)
        shrink[block] = linalg.lu_solve(factors, precision, check_finite=False)
        log_likelihood = (
            self.constant
            + (self.vector + surprise) @ mean / 2
            + surprise[informed] @ prior @ pull[informed] / 2
            - np.log(np.abs(factors[0].diagonal())).sum() / 2
        )
        return Update(pull, shrink, float(log_likelihood))
