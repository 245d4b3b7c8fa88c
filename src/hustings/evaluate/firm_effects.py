"""What sets each firm's polls apart from other firms' polls of the same races.

    value = race's level + firm's effect that year + slope * covariate + noise
    firm's effect that year = a lasting part, which fades + a part for that year alone

Races' levels are free, so only comparisons within a race count. Every scale is chosen by marginal
likelihood. Years are solved one at a time, and then joined firm by firm.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from scipy import linalg, special

from hustings import engine
from hustings.engine.arrays import Floats, Ints

# Centres of weak log-normal priors, which settle the scales where there is little data.
DESIGN_EFFECT, NOISE, EFFECT, HALF_LIFE = 1.0, 0.04, 0.04, 8.0
PRIOR_LOG_SD = 1.5
SLOPE_SD = 0.2
# One wild poll should not make a firm's name.
WILDEST = 4.0
LOG_MULTIPLIERS = np.linspace(-1.5, 1.5, 301)
MULTIPLIER_SPREADS = np.linspace(0.02, 0.5, 25)


@dataclass(frozen=True)
class FirmEffects:
    """Each firm's lasting effect with its sd, and the multiplier of its polls' scatter."""

    mean: Floats
    sd: Floats
    noise: Floats


@dataclass(frozen=True)
class _Year:
    """One year's polls. `firm` is a place in `firms`, which holds places among all firms."""

    firms: Ints
    firm: Ints
    race: Ints
    value: Floats
    covariate: Floats
    sampling: Floats


class _Solved:
    """One year's posterior of the firms' effects, with the races' levels integrated out."""

    def __init__(self, year: _Year, point: Floats) -> None:
        design_effect, noise, self.effect_sd = np.exp(point[:3]) * (DESIGN_EFFECT, NOISE, EFFECT)
        self.year, count = year, len(year.firms)
        self.weight = weight = 1 / (design_effect * year.sampling + noise**2)
        self.total = np.bincount(year.race, weight)
        value = year.value - SLOPE_SD * point[3] * year.covariate
        self.centred = value - (np.bincount(year.race, weight * value) / self.total)[year.race]
        cells = np.zeros((len(self.total), count))
        cells[year.race, year.firm] = weight
        self.mix = cells / self.total[:, None]
        precision = np.diag(cells.sum(axis=0) + self.effect_sd**-2) - cells.T @ self.mix
        self.factor = linalg.cho_factor(precision)
        pull = np.bincount(year.firm, weight * self.centred, count)
        self.mean = linalg.cho_solve(self.factor, pull)
        volume = np.log(self.total).sum() - np.log(weight).sum()
        volume += 2 * np.log(self.factor[0].diagonal() * self.effect_sd).sum()
        self.log_likelihood = float(pull @ self.mean - weight @ self.centred**2 - volume) / 2

    @property
    def covariance(self) -> Floats:
        return np.asarray(linalg.cho_solve(self.factor, np.eye(len(self.mean))))

    def evidence(self) -> tuple[Floats, Floats]:
        """The precision and precision-weighted mean of each firm's effect, without its prior."""
        variance = self.covariance.diagonal()
        return np.maximum(1 / variance - self.effect_sd**-2, 0), self.mean / variance

    def left_out(self) -> tuple[Floats, Floats]:
        """Each poll's squared leave-one-out z, and its own noise's part in that z's variance."""
        year, weight = self.year, self.weight
        contrast = np.eye(len(self.mean))[year.firm] - self.mix[year.race]
        doubt = 1 / self.total[year.race] + (contrast @ self.covariance * contrast).sum(axis=1)
        own = 1 - weight * doubt
        return weight * (self.centred - contrast @ self.mean) ** 2 / own, own


@engine.one_thread()
def firm_effects(polls: pd.DataFrame, firms: int, *, at: float) -> FirmEffects:
    """The effects to expect in the year `at`. A firm with no rival in any race gets the prior.

    Args:
        polls: One row for each `firm` (a place among `firms`) and `contest`, with `year`, `value`,
            `covariate` and the `sampling` variance.
    """
    polls = polls[polls.duplicated("contest", keep=False)]
    calendar = np.unique(polls["year"])
    years = [_year(polls[polls["year"] == year]) for year in calendar]
    point = _most_likely(
        lambda point: sum(_Solved(year, point).log_likelihood for year in years),
        np.array([PRIOR_LOG_SD] * 3 + [1.0]),
    )
    precision, pull = np.zeros((2, firms, len(years)))
    scatter = np.zeros((firms, len(LOG_MULTIPLIERS)))
    for index, year in enumerate(years):
        solved = _Solved(year, point)
        precision[year.firms, index], pull[year.firms, index] = solved.evidence()
        squares, own = solved.left_out()
        variance = 1 + own[:, None] * np.expm1(2 * LOG_MULTIPLIERS)
        misfit = np.log(variance) + np.minimum(squares, WILDEST**2)[:, None] / variance
        np.add.at(scatter, year.firms[year.firm], -misfit / 2)
    mean, sd = _lasting(precision, pull, calendar - at)
    return FirmEffects(mean, sd, _multipliers(scatter))


def _year(polls: pd.DataFrame) -> _Year:
    firms, firm = np.unique(polls["firm"], return_inverse=True)
    numbers = polls[["value", "covariate", "sampling"]].to_numpy(float).T
    return _Year(firms, firm, pd.factorize(polls["contest"])[0], *numbers)


def _most_likely(log_likelihood: Callable[[Floats], float], prior_sd: Floats) -> Floats:
    def cost(point: Floats) -> float:
        return float(((point / prior_sd) ** 2).sum()) / 2 - log_likelihood(point)

    bounds = [(-4 * sd, 4 * sd) for sd in prior_sd]
    return scipy.optimize.minimize(
        cost, np.zeros(len(prior_sd)), method="L-BFGS-B", bounds=bounds
    ).x


def _lasting(precision: Floats, pull: Floats, when: Floats) -> tuple[Floats, Floats]:
    """Filter each firm's yearly evidence, (firms, years), forward to year 0."""

    def filtered(point: Floats) -> tuple[Floats, Floats, float]:
        lasting, passing, half_life = np.exp(point) * (EFFECT, EFFECT, HALF_LIFE)
        mean, variance = np.zeros(len(pull)), np.full(len(pull), lasting**2)
        log_likelihood = 0.0
        for seen, toward, gap in zip(precision.T, pull.T, np.diff(when, append=0), strict=True):
            # In information form, so that a year without polls needs no case of its own.
            spread, surprise = variance + passing**2, toward - seen * mean
            damping = 1 + seen * spread
            fit = surprise**2 * spread / damping + mean * (toward + surprise) - np.log(damping)
            log_likelihood += fit.sum() / 2
            mean = mean + variance * surprise / damping
            variance = variance - variance**2 * seen / damping
            kept = 0.5 ** (gap / half_life)
            mean, variance = kept * mean, kept**2 * variance + (1 - kept**2) * lasting**2
        return mean, np.sqrt(variance), log_likelihood

    point = _most_likely(lambda point: filtered(point)[2], np.full(3, PRIOR_LOG_SD))
    return filtered(point)[:2]


def _multipliers(log_likelihoods: Floats) -> Floats:
    """Each firm's root mean square multiplier, under the likeliest log-normal of mean square 1."""
    spreads = MULTIPLIER_SPREADS[:, None]
    priors = special.softmax(-(((LOG_MULTIPLIERS + spreads**2) / spreads) ** 2) / 2, axis=1)
    likelihoods = special.softmax(log_likelihoods, axis=1)
    prior = priors[np.log(likelihoods @ priors.T + 1e-300).sum(axis=0).argmax()]
    posterior = likelihoods * prior
    return np.asarray(np.sqrt(posterior @ np.exp(2 * LOG_MULTIPLIERS) / posterior.sum(axis=1)))
