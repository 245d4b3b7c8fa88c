"""The marginal likelihoods that calibration maximises, each for one past election.

The joint density of results and polls splits into the results given the fundamentals, and the polls
given the results. The polls' own scales and the shared error's are fitted in turn.
"""

from dataclasses import replace

import numpy as np
from scipy import linalg

from hustings import engine
from hustings.engine.arrays import Floats
from hustings.evaluate.calibration.national_error import Misses
from hustings.evaluate.calibration.past import Past
from hustings.model import Parameters
from hustings.model.fundamentals import race_covariance, race_offsets
from hustings.model.observations import Observations
from hustings.model.priors import Priors


def of_results(past: Past, parameters: Parameters) -> float:
    """The races' results, given the national vote."""
    fitted, priors = parameters.fundamentals, past.unpolled
    geometry, nation = priors.geometry, past.result[priors.ballots.nation]
    follows = 1.0 if past.election.partition else fitted.swing
    expected = follows * np.nan_to_num(nation) + race_offsets(priors.predictors, parameters)
    surprise = geometry.free_ratios(past.result - expected)
    is_plain = (priors.expectation.known == priors.ballots.listed).all(axis=1)
    is_sound = (geometry.is_local & is_plain)[geometry.free_race]
    known = np.flatnonzero(np.isfinite(surprise) & is_sound)
    covariance = race_covariance(priors.predictors, priors.parties, parameters)
    if past.election.partition or np.isnan(nation).any():
        # The races' common level is the national regression's to explain.
        covariance += priors.parties.between(fitted.national**2)
    factor = linalg.cholesky(covariance[np.ix_(known, known)], lower=True, check_finite=False)
    white = linalg.solve_triangular(factor, surprise[known], lower=True, check_finite=False)
    return float(-white @ white / 2 - np.log(factor.diagonal()).sum())


def of_polls(observed: Observations, parameters: Parameters) -> float:
    """The polls, with the fundamentals and the discounts for outliers held as they are."""
    priors = observed.priors
    trial = Observations(replace(priors, parameters=parameters), observed.trust)
    spread = priors.covariance + priors.swing @ priors.swing.T + priors.error_covariance
    return trial.fit.evidence.against(priors.mean, spread).log_likelihood


def of_polls_given(past: Past, observed: Observations, parameters: Parameters) -> float:
    """The polls given the results, with the shared error and the outliers held as they are."""
    trial = Observations(replace(observed.priors, parameters=parameters), observed.trust)
    return _given_results(past, trial, observed.priors).log_likelihood


def of_errors(past: Past, observed: Observations, parameters: Parameters) -> float:
    """The polls' evidence, given the results."""
    priors = replace(observed.priors, parameters=parameters)
    return _given_results(past, observed, priors).log_likelihood


def national_miss(past: Past, observed: Observations, parameters: Parameters) -> Misses:
    """The national part of the shared error, as one estimate for each independent contrast."""
    priors = replace(observed.priors, parameters=parameters.replace({"error.national": 0.0}))
    update, loadings = _given_results(past, observed, priors), priors.national
    precision, turn = np.linalg.eigh(loadings.T @ update.shrink @ loadings)
    seen = precision > 1e-6
    return Misses((update.pull @ loadings @ turn)[seen] / precision[seen], 1 / precision[seen])


def race_misses(
    past: Past, observed: Observations, parameters: Parameters
) -> tuple[dict[str, float], dict[str, float]]:
    """How each race's polls missed: in all, and beyond its lean's share and the average miss.

    Both are toward the first of the parameters' `between`, and empty without those parties.
    """
    priors = replace(observed.priors, parameters=parameters.replace({"past_errors": {}}))
    ballots, direction = priors.ballots, 2 * priors.direction
    if not direction.any():
        return {}, {}
    stand = ballots.running[:, direction != 0].all(axis=1)
    races = np.flatnonzero(priors.geometry.is_local & stand)
    rows = ballots.rows(races, np.tile(direction, (len(races), 1)))
    unforeseen = rows @ _usual_error(priors) @ _given_results(past, observed, priors).pull
    codes = [ballots.codes[race] for race in races]
    whole, relative = (
        dict(zip(codes, errors.round(4).tolist(), strict=True))
        for errors in (unforeseen + rows @ priors.error_mean, unforeseen - unforeseen.mean())
    )
    return whole, relative


def _usual_error(priors: Priors) -> Floats:
    return priors.error_at(_usual_scale(priors))


def _usual_scale(priors: Priors) -> float:
    """The root mean square of the error's scale. Its tail is fitted apart, to `national_miss`."""
    return float(np.exp(priors.parameters.error.tail**2))


def _given_results(past: Past, observed: Observations, priors: Priors) -> engine.Update:
    mean = priors.ballots.ratios(np.nan_to_num(past.result)) + priors.error_mean
    days, late = (
        float(priors.parameters.walk.elapsed(priors.sample.horizon)),
        priors.late_covariance,
    )
    spread = _usual_error(priors) + days * priors.step_at(_usual_scale(priors))
    return observed.fit.evidence.against(mean, spread if late is None else spread + late)
