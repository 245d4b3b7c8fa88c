"""Monte Carlo: run the same poll many times and watch. The same seed gives the same answer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hustings.inference import checks
from hustings.inference.averages import MeanMethod, row_means
from hustings.inference.checks import Array, Seed
from hustings.inference.results import Estimate, Result, figure, percent
from hustings.inference.shares import ShareMethod, share_interval, standard_error


@dataclass(frozen=True, repr=False, eq=False)
class SamplingDistribution(Result):
    """Estimates from repeated samples, the truth, and the standard error that theory gives."""

    draws: Array
    truth: float
    se: float

    @property
    def mean(self) -> float:
        """The mean of the estimates."""
        return float(self.draws.mean())

    @property
    def sd(self) -> float:
        """The standard deviation of the estimates, which `se` predicts."""
        return float(self.draws.std(ddof=1))

    @property
    def mean_absolute_error(self) -> float:
        """How far an estimate lands from the truth, on average."""
        return float(np.abs(self.draws - self.truth).mean())

    def _sentence(self) -> str:
        return (
            f"{len(self.draws):,} samples: mean {figure(self.mean)} (truth {figure(self.truth)}), "
            f"sd {figure(self.sd)} (theory {figure(self.se)}), "
            f"mean absolute error {figure(self.mean_absolute_error)}"
        )


@dataclass(frozen=True, repr=False, eq=False)
class Coverage(Result):
    """Intervals from repeated samples, the `rate` at which they hold the truth, and its `se`."""

    intervals: Estimate
    truth: float
    rate: float
    se: float

    def _sentence(self) -> str:
        return (
            f"{self.rate:.1%} of {np.size(self.intervals.value):,} {self.intervals.method} "
            f"intervals at {percent(self.intervals.level)} hold {figure(self.truth)} "
            f"(simulation error {self.se:.1%})"
        )


def _coverage(intervals: Estimate, truth: float) -> Coverage:
    held = np.asarray(intervals.covers(truth))
    rate = float(held.mean())
    return Coverage(intervals, truth, rate, float(standard_error(rate, held.size)))


def _samples(population: Array, n: int, draws: int, seed: Seed, *, fewest: int) -> Array:
    shape = checks.count("draws", draws, lowest=2), checks.count("n", n, lowest=fewest)
    return checks.generator(seed, size=shape[0] * shape[1]).choice(population, shape)


def simulate_shares(
    share: float, n: int, *, draws: int = 10_000, seed: Seed = 0
) -> SamplingDistribution:
    """The shares found by `draws` polls of `n` people, when the truth is `share`.

    Args:
        share: The true share, from 0 to 1.
        n: The number of people asked.
        draws: How many samples to simulate.
        seed: A whole number, or a NumPy generator.

    Returns:
        The estimates, with their sd beside the standard error that theory gives.

    Examples:
        >>> round(simulate_shares(0.45, 100).mean_absolute_error, 2)
        0.04
    """
    truth, n = checks.one("share", checks.fractions("share", share)), checks.count("n", n)
    draws = checks.count("draws", draws, lowest=2)
    found = checks.generator(seed, size=draws).binomial(n, truth, draws) / n
    return SamplingDistribution(found, truth, float(standard_error(truth, n)))


def simulate_means(
    population: ArrayLike, n: int, *, draws: int = 10_000, seed: Seed = 0
) -> SamplingDistribution:
    """The means of `draws` samples of `n`, taken from `population` with replacement.

    Args:
        population: The values to sample from.
        n: The size of each sample.
        draws: How many samples to simulate.
        seed: A whole number, or a NumPy generator.

    Returns:
        The estimates, with their sd beside the standard error that theory gives.

    Examples:
        >>> round(simulate_means([1, 2, 3, 4, 5, 6], 50).sd, 2)
        0.24
    """
    values = checks.sample("population", population, fewest=2)
    means = _samples(values, n, draws, seed, fewest=1).mean(axis=1)
    return SamplingDistribution(means, float(values.mean()), float(values.std() / np.sqrt(n)))


def share_coverage(
    share: float,
    n: int,
    *,
    level: float = 0.95,
    method: ShareMethod = "wilson",
    draws: int = 10_000,
    seed: Seed = 0,
) -> Coverage:
    """How often `share_interval` holds the true share.

    Args:
        share: The true share, from 0 to 1.
        n: The number of people asked.
        level: The confidence level.
        method: "wilson" or "normal", as in `share_interval`.
        draws: How many samples to simulate.
        seed: A whole number, or a NumPy generator.

    Returns:
        The intervals, and the rate at which they hold the truth.

    Examples:
        >>> round(share_coverage(0.45, 1000).rate, 2)
        0.95
    """
    polls = simulate_shares(share, n, draws=draws, seed=seed)
    return _coverage(share_interval(polls.draws, n, level=level, method=method), polls.truth)


def mean_coverage(
    population: ArrayLike,
    n: int,
    *,
    level: float = 0.95,
    method: MeanMethod = "t",
    draws: int = 10_000,
    seed: Seed = 0,
) -> Coverage:
    """How often `mean_interval`, on a sample of `n`, holds the mean of `population`.

    Args:
        population: The values to sample from.
        n: The size of each sample.
        level: The confidence level.
        method: "t" or "normal".
        draws: How many samples to simulate.
        seed: A whole number, or a NumPy generator.

    Returns:
        The intervals, and the rate at which they hold the truth.

    Examples:
        >>> round(mean_coverage(range(100), 50).rate, 2)
        0.95
    """
    values = checks.sample("population", population, fewest=2)
    intervals = row_means(_samples(values, n, draws, seed, fewest=2), level, method)
    return _coverage(intervals, float(values.mean()))


def simulate_polls(
    first: float,
    second: float,
    n: int,
    *,
    pollsters: int = 5,
    polls_each: int = 6,
    pollster_sd: float = 0,
    bias_sd: float = 0,
    elections: int = 1,
    seed: Seed = 0,
) -> pd.DataFrame:
    """Invented polls, in which lead = truth + bias + house effect + sampling error.

    The bias and the house effects move people from one candidate to the other, as far as there are
    any to move.

    Args:
        first: The first candidate's true share.
        second: The second candidate's.
        n: The size of each poll.
        pollsters: How many firms poll each election.
        polls_each: How many polls each firm takes.
        pollster_sd: The sd of the house effect that each firm draws for an election.
        bias_sd: The sd of the one general bias that each election draws.
        elections: How many elections to simulate.
        seed: A whole number, or a NumPy generator.

    Returns:
        A row a poll: `election`, `pollster`, `n`, `first`, `second`, `lead`, `bias` and
        `house_effect`.

    Examples:
        >>> len(simulate_polls(0.48, 0.46, 1000, pollster_sd=0.02, bias_sd=0.025))
        30
    """
    shares = checks.two_shares(first, second)
    first, second = checks.one("first", shares[0]), checks.one("second", shares[1])
    n = checks.count("n", n)
    shape = (
        checks.count("elections", elections),
        checks.count("pollsters", pollsters),
        checks.count("polls_each", polls_each),
    )
    general = checks.one("bias_sd", checks.fractions("bias_sd", bias_sd))
    between = checks.one("pollster_sd", checks.fractions("pollster_sd", pollster_sd))
    rng = checks.generator(seed, size=8 * shape[0] * shape[1] * shape[2], advice="elections")
    election, pollster, _ = np.indices(shape).reshape(3, -1)
    bias = rng.normal(0, general, shape[0])[election]
    house_effect = rng.normal(0, between, shape[:2])[election, pollster]
    moved = np.clip((bias + house_effect) / 2, -first, second)
    others = np.full_like(moved, max(1 - first - second, 0))
    chances = np.column_stack([first + moved, second - moved, others])
    found = rng.multinomial(n, chances / chances.sum(axis=1, keepdims=True)) / n
    return pd.DataFrame(
        {
            "election": election + 1,
            "pollster": pollster + 1,
            "n": n,
            "first": found[:, 0],
            "second": found[:, 1],
            "lead": found[:, 0] - found[:, 1],
            "bias": bias,
            "house_effect": house_effect,
        }
    )
