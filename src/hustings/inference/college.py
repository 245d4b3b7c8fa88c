"""The simplest electoral college: an average for each race, and winner takes all."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from hustings import wording
from hustings.errors import InputError
from hustings.inference import checks
from hustings.inference.bayes import posterior
from hustings.inference.checks import Column, Seed
from hustings.inference.results import Result


@dataclass(frozen=True, repr=False, eq=False)
class ElectoralCollege(Result):
    """The first candidate's electors in each simulated election, and a row for each race."""

    draws: NDArray[np.int64]
    to_win: int
    win: float
    mean: float
    sd: float
    races: pd.DataFrame

    def _sentence(self) -> str:
        low, high = np.quantile(self.draws, [0.025, 0.975], method="inverted_cdf")
        return (
            f"Chance of {self.to_win} or more: {wording.chance(self.win)}. Electors: mean "
            f"{self.mean:.0f}, 95% of {len(self.draws):,} draws from {low} to {high}"
        )


def race_averages(leads: ArrayLike, races: Column) -> pd.DataFrame:
    """For each race its number of polls, their mean lead, their sd, and se = sd / sqrt(polls).

    A race with one poll, or with polls that all agree, takes the median sd of the others.

    Args:
        leads: Each poll's lead, from −1 to 1.
        races: Each poll's race.

    Returns:
        A row a race, with `polls`, `lead`, `sd` and `se`.

    Examples:
        >>> race_averages([0.02, 0.06, -0.1], ["North", "North", "South"]).se.round(3).to_dict()
        {'North': 0.02, 'South': 0.028}
    """
    values = checks.fractions("leads", checks.sample("leads", leads), lowest=-1)
    race, names = pd.factorize(checks.labels("races", races), sort=True)
    checks.paired(leads=leads, races=races)
    polls = np.bincount(race)
    lead = np.bincount(race, values) / polls
    sd = np.sqrt(np.bincount(race, (values - lead[race]) ** 2) / np.maximum(polls - 1, 1))
    known = sd > checks.ROUNDING
    if not known.any():
        raise InputError("No race in races has two leads that differ, so there is no sd to use.")
    sd[~known] = np.median(sd[known])
    table = {"polls": polls, "lead": lead, "sd": sd, "se": sd / np.sqrt(polls)}
    return pd.DataFrame(table, pd.Index(names.tolist(), name="race"))


def _in_order_of(leads: ArrayLike, name: str, values: ArrayLike) -> ArrayLike:
    """Match a labelled column to labelled leads. No race may be lost on the way."""
    if not (isinstance(leads, pd.Series) and isinstance(values, pd.Series)):
        return values
    if values.index.equals(leads.index):
        return values
    if not (leads.index.is_unique and values.index.is_unique):
        raise InputError(f"leads or {name} lists a race twice. Give each race once.")
    if len(absent := leads.index.difference(values.index)):
        raise InputError(f"{name} lacks {', '.join(map(str, absent))}. Give it for every race.")
    if len(unpolled := values.index.difference(leads.index)):
        raise InputError(
            f"{name} has races with no lead: {', '.join(map(str, unpolled))}. Leave them out, "
            "and count the electors of those that the first candidate will win in safe."
        )
    return values.reindex(leads.index)


def electoral_college(
    leads: ArrayLike,
    se: ArrayLike,
    electors: ArrayLike,
    *,
    to_win: int,
    shared_sd: float,
    independent_sd: float = 0,
    prior_mean: ArrayLike = 0,
    prior_sd: float | None = None,
    safe: int = 0,
    draws: int = 20_000,
    seed: Seed = 0,
) -> ElectoralCollege:
    """Draw elections from the posterior of the simplest electoral college.

        average[race] = truth[race] + shared bias + own bias[race] + noise[race]

    Series are matched by their labels, and a race that is in one but not another is an error.
    Anything else is matched by position.

    Args:
        leads: Each race's average lead, from −1 to 1.
        se: Each lead's standard error.
        electors: What each race is worth.
        to_win: The electors needed.
        shared_sd: The sd of one bias common to all races. It has no default, because leaving it at
            0 gives false certainty.
        independent_sd: The sd of a bias drawn afresh for each race.
        prior_mean: The prior mean of each race's lead.
        prior_sd: The sd of that prior, which is flat without one. The gap between polls and prior
            also informs the shared bias, so it must be a prior that you believe.
        safe: Electors of races left out, which go to the first candidate.
        draws: How many elections to simulate.
        seed: A whole number, or a NumPy generator.

    Returns:
        The first candidate's electors in each draw, the chance of winning, and a table of races.

    Examples:
        >>> college = electoral_college([0.03] * 9, 0.01, 10, to_win=46, shared_sd=0.03)
        >>> round(college.win, 1)
        0.8
    """
    se, electors, prior_mean = (
        _in_order_of(leads, name, values)
        for name, values in (("se", se), ("electors", electors), ("prior_mean", prior_mean))
    )
    seen = checks.fractions("leads", checks.sample("leads", leads), lowest=-1)
    error, prize = checks.fractions("se", se), checks.counts("electors", electors)
    expected = checks.fractions("prior_mean", prior_mean, lowest=-1)
    checks.paired(leads=leads, se=se, electors=electors, prior_mean=prior_mean)
    shared = checks.one("shared_sd", checks.fractions("shared_sd", shared_sd))
    own = checks.one("independent_sd", checks.fractions("independent_sd", independent_sd))
    if prior_sd is not None:
        prior_sd = checks.one("prior_sd", checks.fractions("prior_sd", prior_sd))
    to_win, safe = checks.count("to_win", to_win), checks.count("safe", safe, lowest=0)
    draws = checks.count("draws", draws, lowest=2)
    prize = np.broadcast_to(prize, seen.shape)
    if to_win > safe + prize.sum():
        raise InputError(
            f"to_win is {to_win}, but electors and safe come to only {safe + prize.sum()}."
        )

    # Given the shared bias the races are independent, so draw it first from its own posterior.
    unbiased = posterior(seen, error, prior_mean=expected, prior_sd=prior_sd, bias_sd=own)
    gap_precision = np.asarray(unbiased.shrinkage / (error**2 + own**2))
    bias_variance = shared**2 / (1 + shared**2 * gap_precision.sum())
    bias_mean = bias_variance * gap_precision @ (seen - expected)
    exposure = 1 - np.asarray(unbiased.shrinkage)

    rng = checks.generator(seed, size=draws * len(seen))
    bias = rng.normal(bias_mean, np.sqrt(bias_variance), (draws, 1))
    won = rng.normal(unbiased.value - exposure * bias, unbiased.se) > 0
    totals = safe + won @ prize
    mean = unbiased.value - exposure * bias_mean
    sd = np.sqrt(unbiased.se**2 + exposure**2 * bias_variance)
    return ElectoralCollege(
        draws=totals,
        to_win=to_win,
        win=float(np.mean(totals >= to_win)),
        mean=float(totals.mean()),
        sd=float(totals.std(ddof=1)),
        races=pd.DataFrame(
            {"electors": prize, "lead": mean, "sd": sd, "win": special.ndtr(mean / sd)},
            index=leads.index if isinstance(leads, pd.Series) else None,
        ),
    )
