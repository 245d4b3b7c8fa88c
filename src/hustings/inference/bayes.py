"""Bayes' rule: for events, and for a normal estimate with a normal prior."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from hustings import wording
from hustings.errors import InputError
from hustings.inference import checks
from hustings.inference.checks import Array, Real, Seed, plain
from hustings.inference.results import Estimate, Result, critical_value, figure


@dataclass(frozen=True, repr=False, eq=False)
class Screening(Result):
    """The chance of having a condition after a positive test, and the people behind it."""

    chance: float
    people: pd.DataFrame

    def _sentence(self) -> str:
        return f"Chance of having the condition, given a positive test: {figure(self.chance)}"

    def _table(self) -> pd.DataFrame:
        return self.people


@dataclass(frozen=True, repr=False, eq=False)
class Posterior(Estimate):
    """A normal posterior: `value` is its mean, `se` its sd, `low` to `high` a credible interval.

    `shrinkage` is the weight on the prior mean; `win` is the chance of being above zero.

    Examples:
        >>> lead = posterior(0.02, 0.01)
        >>> round(lead.chance_above(0.01), 2), round(lead.chance_below(0), 2)
        (0.84, 0.02)
    """

    shrinkage: Real
    win: Real

    def chance_above(self, threshold: ArrayLike) -> Real:
        """The chance that the truth is above `threshold`.

        Args:
            threshold: A value, in the units of the estimate.

        Returns:
            The posterior probability.
        """
        return plain(special.ndtr(-self._standardised(threshold)))

    def chance_below(self, threshold: ArrayLike) -> Real:
        """The chance that the truth is below `threshold`.

        Args:
            threshold: A value, in the units of the estimate.

        Returns:
            The posterior probability.
        """
        return plain(special.ndtr(self._standardised(threshold)))

    def _standardised(self, threshold: ArrayLike) -> Array:
        bar = checks.numbers("threshold", threshold)
        checks.paired(posterior=self.value, threshold=bar)
        return (bar - self.value) / self.se

    def _detail(self) -> str:
        return (
            f"sd {figure(self.se)}; shrinkage {self.shrinkage:.0%}; "
            f"chance above 0: {wording.chance(float(self.win))}"
        )


def bayes_rule(
    prior: ArrayLike,
    likelihood: ArrayLike,
    *,
    otherwise: ArrayLike | None = None,
    evidence: ArrayLike | None = None,
) -> Real:
    """Bayes' rule: P(A | B) = P(A) P(B | A) / P(B).

    Args:
        prior: P(A).
        likelihood: P(B | A).
        otherwise: P(B | not A). Give this or `evidence`.
        evidence: P(B).

    Returns:
        P(A | B).

    Examples:
        >>> round(bayes_rule(0.00025, 0.99, otherwise=0.01), 3)
        0.024
    """
    before, given = checks.fractions("prior", prior), checks.fractions("likelihood", likelihood)
    checks.paired(prior=prior, likelihood=likelihood, otherwise=otherwise, evidence=evidence)
    both = before * given
    if otherwise is not None and evidence is None:
        total = both + (1 - before) * checks.fractions("otherwise", otherwise)
    elif evidence is not None and otherwise is None:
        total = checks.fractions("evidence", evidence) + np.zeros_like(both)
        slack = 1 + checks.ROUNDING
        checks.require(
            "evidence",
            total,
            (both <= total * slack) & (total <= (both + 1 - before) * slack),
            "be at least prior × likelihood, and at most that plus 1 − prior",
        )
    else:
        raise InputError("Give either otherwise, P(B | not A), or evidence, P(B).")
    checks.require("The chance of the evidence", total, total > 0, "be above 0 to have been seen")
    return plain(np.minimum(both / total, 1))


def _outcomes(prevalence: float, sensitivity: float, specificity: float) -> Array:
    ill, caught, cleared = (
        checks.one(name, checks.fractions(name, value))
        for name, value in (
            ("prevalence", prevalence),
            ("sensitivity", sensitivity),
            ("specificity", specificity),
        )
    )
    well = 1 - ill
    return np.array([ill * caught, ill * (1 - caught), well * (1 - cleared), well * cleared])


def _screened(cells: ArrayLike, remedy: str) -> Screening:
    people = pd.DataFrame(
        np.reshape(cells, (2, 2)), index=["with", "without"], columns=["positive", "negative"]
    )
    positive = people["positive"]
    if positive.sum() == 0:
        raise InputError(f"Nobody tests positive. {remedy}")
    return Screening(float(positive["with"] / positive.sum()), people)


def screening(
    prevalence: float, sensitivity: float, specificity: float, *, people: int = 100_000
) -> Screening:
    """What a positive test means, with the numbers to expect among `people`.

    Args:
        prevalence: The share of people who have the condition.
        sensitivity: The share of those whom the test flags.
        specificity: The share of the rest whom it clears.
        people: How many are tested.

    Returns:
        The chance of having the condition after a positive test, and the table of people.

    Examples:
        >>> round(screening(0.00025, 0.99, 0.99).chance, 3)
        0.024
    """
    expected = _outcomes(prevalence, sensitivity, specificity) * checks.count("people", people)
    return _screened(expected, "Check prevalence, sensitivity and specificity.")


def simulate_screening(
    prevalence: float,
    sensitivity: float,
    specificity: float,
    *,
    people: int = 100_000,
    seed: Seed = 0,
) -> Screening:
    """`screening`, by testing `people` invented people and counting.

    Args:
        prevalence: The share of people who have the condition.
        sensitivity: The share of those whom the test flags.
        specificity: The share of the rest whom it clears.
        people: How many are tested.
        seed: A whole number, or a NumPy generator.

    Returns:
        The share of positives who have the condition, and the table of people.

    Examples:
        >>> round(simulate_screening(0.00025, 0.99, 0.99, people=10**8).chance, 3)
        0.024
    """
    chances = _outcomes(prevalence, sensitivity, specificity)
    found = checks.generator(seed, size=4).multinomial(checks.count("people", people), chances)
    return _screened(found, "Simulate more people.")


def posterior(
    estimate: ArrayLike,
    se: ArrayLike,
    *,
    prior_mean: ArrayLike = 0,
    prior_sd: ArrayLike | None = None,
    bias_sd: ArrayLike = 0,
    level: float = 0.95,
) -> Posterior:
    """Combine an estimate with a normal prior. All arguments are in the same units.

    With v = se² + bias_sd², the shrinkage is B = v / (v + prior_sd²), the mean is B prior_mean + (1
    − B) estimate and the variance is (1 − B) v.

    Args:
        estimate: What the polls say, such as an average lead.
        se: Its standard error.
        prior_mean: The mean of the prior.
        prior_sd: The sd of the prior, which is flat without one.
        bias_sd: The sd of the error that all polls share, which no number of them averages away.
        level: The probability within the credible interval.

    Returns:
        The posterior's mean, sd and credible interval, with the shrinkage and the chance of being
        above zero.

    Examples:
        >>> round(posterior(0.029, 0.006, prior_sd=0.035, bias_sd=0.025).win, 2)
        0.82
    """
    seen, error = checks.numbers("estimate", estimate), checks.positive("se", se)
    expected, bias = (
        checks.numbers("prior_mean", prior_mean),
        checks.at_least("bias_sd", bias_sd, 0),
    )
    prior_precision = 0 if prior_sd is None else checks.positive("prior_sd", prior_sd) ** -2
    checks.paired(
        estimate=estimate, se=se, prior_mean=prior_mean, prior_sd=prior_sd, bias_sd=bias_sd
    )
    if prior_sd is None and expected.any():
        raise InputError("prior_mean has no effect on a flat prior. Give prior_sd too.")
    variance = 1 / (prior_precision + 1 / (error**2 + bias**2))
    shrinkage = prior_precision * variance
    mean, sd, shrinkage = np.broadcast_arrays(
        seen + shrinkage * (expected - seen), np.sqrt(variance), shrinkage
    )
    reach = critical_value(level) * sd
    return Posterior(
        what="Posterior mean",
        value=plain(mean),
        se=plain(sd),
        low=plain(mean - reach),
        high=plain(mean + reach),
        level=level,
        method="credible",
        shrinkage=plain(shrinkage),
        win=plain(special.ndtr(mean / sd)),
    )


def prior_sensitivity(
    estimate: float,
    se: float,
    *,
    prior_sd: ArrayLike,
    prior_mean: ArrayLike = 0,
    bias_sd: ArrayLike = 0,
    level: float = 0.95,
) -> pd.DataFrame:
    """The `posterior` for every combination of the priors and biases given, a row each.

    Args:
        estimate: What the polls say.
        se: Its standard error.
        prior_sd: The prior sds to try.
        prior_mean: The prior means to try.
        bias_sd: The sds of the shared error to try.
        level: The probability within each credible interval.

    Returns:
        The three assumptions, beside the columns of `Posterior.to_frame`.

    Examples:
        >>> prior_sensitivity(0.004, 0.007, prior_sd=[0.005, 0.05]).win.round(2).tolist()
        [0.63, 0.71]
    """
    axes = {
        "prior_mean": checks.numbers("prior_mean", prior_mean).ravel(),
        "bias_sd": checks.at_least("bias_sd", bias_sd, 0).ravel(),
        "prior_sd": checks.positive("prior_sd", prior_sd).ravel(),
    }
    grid = pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)
    beliefs = posterior(
        checks.one("estimate", checks.numbers("estimate", estimate)),
        checks.one("se", checks.positive("se", se)),
        prior_mean=grid["prior_mean"],
        prior_sd=grid["prior_sd"],
        bias_sd=grid["bias_sd"],
        level=level,
    )
    return grid.join(beliefs.to_frame())
