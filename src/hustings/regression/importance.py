"""Adaptive importance sampling in a few dimensions, which fails aloud or not at all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv, logsumexp, ndtri, softmax

from hustings.errors import InputError
from hustings.regression.arrays import Floats

PROPOSAL_FREEDOM = 6
FEWEST_EFFECTIVE = 400
LARGEST_PARETO_K = 0.7
HARMLESS_WEIGHT = 0.002
"""Pareto k ignores scale, so it can be high when no weight matters. Below this share, none does."""
MOST_ADAPTATIONS = 8
MOST_BATCHES = 24

Target = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""Points and a uniform number for each, to log densities and a by-product to keep with each."""


class ConvergenceError(InputError):
    """The variance parameters could not be explored well enough to trust any result.

    The weighted points were worth fewer than 400 independent ones, or the Pareto k of their weights
    was over 0.7 and one point carried over 0.2% of the weight.
    """


@dataclass(frozen=True)
class Diagnostic:
    """How well importance sampling covered the posterior of the variance parameters."""

    points: int
    effective: float
    pareto_k: float
    largest_weight: float

    @classmethod
    def of(cls, log_weights: Floats) -> "Diagnostic":
        """Judge a weighted sample.

        Args:
            log_weights: The log of each point's importance weight.

        Returns:
            The diagnostic.

        Examples:
            >>> Diagnostic.of(np.linspace(0, 1, 1000)).reliable
            True
        """
        weights = softmax(log_weights)
        effective = float(1 / (weights @ weights))
        return cls(len(weights), effective, pareto_k(weights), float(weights.max()))

    @property
    def reliable(self) -> bool:
        """Whether the sample is good enough to report. A fit that is not raises an error."""
        tame = self.pareto_k <= LARGEST_PARETO_K or self.largest_weight <= HARMLESS_WEIGHT
        return tame and self.effective >= FEWEST_EFFECTIVE

    def __str__(self) -> str:
        return f"{self.effective:,.0f} effective points of {self.points:,}"


class Sample(NamedTuple):
    points: Floats
    by_product: Floats
    log_weights: Floats


def pareto_k(weights: Floats) -> float:
    """The shape of the weights' upper tail, by Zhang and Stephens's (2009) estimate."""
    size = int(min(len(weights) / 5, 3 * np.sqrt(len(weights))))
    top = np.sort(weights)[-size - 1 :]
    excess = top[1:] - top[0]
    quartile = excess[size // 4]
    if quartile <= 1e-100 * excess[-1]:
        return float("inf")
    grid = 30 + int(np.sqrt(size))
    rates = 1 / excess[-1] + (1 - np.sqrt(grid / (np.arange(grid) + 0.5))) / (3 * quartile)
    shapes = np.log1p(-rates[:, None] * excess).mean(axis=1)
    rate = rates @ softmax(size * (np.log(-rates / shapes) - shapes - 1))
    return float(np.log1p(-rate * excess).mean())


def _even_uniforms(size: int, dimensions: int, random: np.random.Generator) -> Floats:
    """A Latin hypercube: uniform numbers that cover each coordinate evenly."""
    strata = random.permuted(np.tile(np.arange(size), (dimensions, 1)), axis=1).T
    uniform: Floats = (strata + random.random(strata.shape)) / size
    return uniform.clip(1e-12, 1 - 1e-12)


class _Proposal:
    """A multivariate t, bent in each coordinate to follow a skewed posterior.

    A coordinate is `centre + width * bend(t)`, where `bend` stretches one side and shrinks the
    other, smoothly and by bounded amounts, so both tails stay heavy.
    """

    def __init__(self, centre: Floats, covariance: Floats, skew: Floats) -> None:
        self.centre, self.covariance, self.skew = centre, covariance, skew

    @classmethod
    def like(cls, sample: Sample, earlier: "_Proposal") -> "_Proposal":
        # Flatten the weights until enough points count, or one lucky point would be all there is.
        least, power = 10 * len(earlier.centre), 1.0
        while (weights := softmax(power * sample.log_weights)) @ weights > 1 / least:
            power *= 0.7
            if power < 1e-6:
                return earlier
        mean = weights @ sample.points
        deviations = sample.points - mean
        covariance = deviations.T * weights @ deviations
        sd = np.sqrt(np.diag(covariance))
        skew = np.clip(weights @ (deviations / sd) ** 3 / 2.5, -0.5, 0.5)
        return cls(mean - 0.35 * skew * sd, covariance * 0.85, skew)

    def sample(self, target: Target, size: int, random: np.random.Generator) -> Sample:
        dimensions = len(self.centre)
        uniform = _even_uniforms(size, dimensions + 2, random)
        chi_square = 2 * gammaincinv(PROPOSAL_FREEDOM / 2, uniform[:, 0])
        unit = ndtri(uniform[:, 2:]) / np.sqrt(chi_square / PROPOSAL_FREEDOM)[:, None]
        width = np.sqrt(np.diag(self.covariance))
        root = np.linalg.cholesky(self.covariance / np.outer(width, width))
        t = unit @ root.T
        points = self.centre + width * (t + self.skew * (np.hypot(t, 1) - 1))
        slopes = width * (1 + self.skew * t / np.hypot(t, 1))
        distance = np.log1p((unit**2).sum(axis=1) / PROPOSAL_FREEDOM)
        log_proposal = -(PROPOSAL_FREEDOM + dimensions) / 2 * distance - np.log(slopes).sum(axis=1)
        log_density, by_product = target(points, uniform[:, 1])
        return Sample(points, by_product, log_density - log_proposal)


def sample(
    target: Target, mode: Floats, covariance: Floats, *, size: int, random: np.random.Generator
) -> tuple[Sample, Diagnostic]:
    """Weighted points worth at least half of `size`, starting from a normal approximation."""
    proposal = _Proposal(mode, covariance, np.zeros(len(mode)))
    trial_size = max(size // 4, 150 * len(mode))
    for _ in range(MOST_ADAPTATIONS):
        trial = proposal.sample(target, trial_size, random)
        proposal = _Proposal.like(trial, proposal)
        efficiency = 2 * logsumexp(trial.log_weights) - logsumexp(2 * trial.log_weights)
        if np.exp(efficiency) > trial_size / 2:
            break
    batches: list[Sample] = []
    for _ in range(MOST_BATCHES):
        batches.append(proposal.sample(target, size, random))
        pooled = Sample(*(np.concatenate(parts) for parts in zip(*batches, strict=True)))
        diagnostic = Diagnostic.of(pooled.log_weights)
        if diagnostic.reliable and diagnostic.effective >= size / 2:
            break
    if not diagnostic.reliable:
        raise ConvergenceError(
            f"The posterior of the {len(mode)} variance parameters could not be sampled reliably "
            f"({diagnostic} and Pareto k {diagnostic.pareto_k:.2f}, where it takes "
            f"{FEWEST_EFFECTIVE} and at most {LARGEST_PARETO_K}). Let "
            "fewer coefficients vary, drop their correlations with ||, or use REML."
        )
    return pooled, diagnostic


def resample(log_weights: Floats, size: int, random: np.random.Generator) -> list[int]:
    """The positions of `size` equally weighted points, systematically chosen and shuffled."""
    edges = np.cumsum(softmax(log_weights))
    chosen = np.searchsorted(edges, (np.arange(size) + random.random()) / size * edges[-1])
    return list(random.permutation(chosen))
