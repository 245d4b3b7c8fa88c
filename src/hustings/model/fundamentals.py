"""What is expected of each race before any poll."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from hustings.elections import Election
from hustings.elections.fields import known_on
from hustings.elections.schema import Prior
from hustings.engine.arrays import Floats
from hustings.model.figures import STANDS_AGAIN, Figures, stated_on
from hustings.model.geometry import Geometry
from hustings.model.parameters import Fundamentals, Parameters

# A logit so large that the share is 1 to rounding, whatever else happens.
CERTAIN = 50.0


@dataclass(frozen=True)
class Expectation:
    """A normal prior for the free logits: `mean`, plus `swing` times one standard normal, plus a
    remainder with `covariance`. `nation` is the national vote's expected logit, and `rescale` the
    factor by which a stated prior changed each sd."""

    mean: Floats
    swing: Floats
    covariance: Floats
    nation: float
    rescale: Floats


def national_expectation(
    election: Election, parameters: Parameters, as_of: dt.date
) -> tuple[float, float]:
    """The mean and sd of the national logit. Figures not yet known widen it."""
    national, fitted = election.national, parameters.nation
    if stated := stated_on(national.prior, as_of):
        return _on_logit_scale(stated)
    mean = fitted.president + fitted.midterm * national.midterm
    variance = parameters.fundamentals.national**2
    running = known_on(national.president_running, as_of)
    mean += fitted.running * (0.5 if running is None else running)
    variance += fitted.running**2 / 4 * (running is None)
    for figure, driver in ((national.approval, fitted.approval), (national.growth, fitted.growth)):
        value = known_on(figure, as_of)
        if value is None:
            mean += driver.effect * driver.typical
            variance += (driver.effect * driver.sd) ** 2
        else:
            edge = min(max(value, driver.low), driver.high)
            mean += driver.effect * edge
            # Nothing in the record says what a figure beyond it does, if anything.
            variance += (driver.effect * min(abs(value - edge), abs(edge - driver.typical))) ** 2
    party = known_on(national.president_party, as_of)
    if party is None:
        return 0.0, float(np.sqrt(variance + mean**2))
    return mean if party == election.sides[0] else -mean, float(np.sqrt(variance))


def race_offsets(figures: Figures, fitted: Fundamentals) -> Floats:
    """Each undivided race's expected logit when the nation is tied."""
    # Last time's home advantage is in the lean, and does not carry over.
    lean = figures.lean - fitted.home * figures.last_home
    lean -= fitted.running_mate * figures.last_running_mate
    return (
        fitted.lean * lean
        + fitted.earlier_lean * figures.earlier_lean
        + fitted.home * figures.home
        + fitted.running_mate * figures.running_mate
        + fitted.incumbency * figures.elected
        + fitted.appointed * figures.appointed
        + fitted.overperformance * figures.overperformance
    )


def race_covariance(figures: Figures, geometry: Geometry, parameters: Parameters) -> Floats:
    """(free, free): how races depart from their offsets and the national swing."""
    fitted, count = parameters.fundamentals, len(figures.codes)
    homes = figures.unknown_homes * fitted.home**2
    homes += figures.unknown_running_mates * fitted.running_mate**2
    personal = (
        fitted.incumbency * figures.elected + fitted.overperformance * figures.overperformance
    )
    further = (
        fitted.open_seat**2 * figures.open_seat
        + fitted.redrawn**2 * figures.redrawn
        + fitted.independent**2 * figures.independent
        + fitted.no_lean**2 * figures.no_lean
        + fitted.incumbency**2 * figures.unknown_incumbent
        + personal**2 * (1 / STANDS_AGAIN - 1) * figures.may_retire
        + homes / count
    )
    covariance = geometry.covariance(
        fitted.model_copy(update={"national": 0.0}), parameters.similarity
    )
    covariance[range(count), range(count)] += further
    holder = figures.elected + figures.appointed
    covariance[:count, :count] += fitted.incumbents**2 * (np.outer(holder, holder) > 0)
    if count < len(geometry.free):
        covariance[:count, :count] += fitted.together**2
    return covariance


def expect(
    election: Election, figures: Figures, geometry: Geometry, parameters: Parameters, as_of: dt.date
) -> Expectation:
    nation, national_sd = national_expectation(election, parameters, as_of)
    count = len(figures.codes)
    follows = np.where(
        geometry.is_race * (not election.partition), parameters.fundamentals.swing, 1
    )
    mean, swing = follows * nation, follows * max(national_sd, 1e-4)
    mean[:count] += race_offsets(figures, parameters.fundamentals)
    covariance = race_covariance(figures, geometry, parameters)
    if election.partition and not any(figures.stated) and not figures.settled.any():
        mean += _shift_to(nation, mean, geometry.weights[-1])
    rescale = np.ones_like(mean)
    for index, stated in enumerate(figures.stated):
        if stated:
            mean[index], sd = _on_logit_scale(stated)
            rescale[index] = sd / np.sqrt(swing[index] ** 2 + covariance[index, index])
    mean[:count] = np.where(figures.settled, CERTAIN * figures.settled, mean[:count])
    covariance *= np.outer(rescale, rescale)
    return Expectation(mean, swing * rescale, covariance, nation, rescale)


def _on_logit_scale(prior: Prior) -> tuple[float, float]:
    return float(logit(prior.share)), prior.sd / (prior.share * (1 - prior.share))


def _shift_to(nation: float, logits: Floats, weights: Floats) -> float:
    """The uniform swing that makes the races add up to the national vote."""
    shift = 0.0
    for _ in range(12):
        shift += nation - float(logit(weights @ expit(logits + shift)))
    return shift
