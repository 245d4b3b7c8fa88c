"""The marginal likelihoods that calibration maximises, each for one past election.

The joint density of results and polls splits into the results given the fundamentals, and the polls
given the results. The polls' own scales barely depend on the results, and so are fitted apart.
"""

from dataclasses import replace

import numpy as np
from scipy import linalg

from hustings import engine
from hustings.engine.arrays import Floats
from hustings.engine.mixture import reweigh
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
    expected = follows * np.nan_to_num(nation) + race_offsets(priors.predictors, fitted)
    surprise = geometry.free_ratios(past.result - expected)
    is_plain = (priors.expectation.known == priors.ballots.listed).all(axis=1)
    is_sound = (geometry.is_local & is_plain & past.has_sound_lean)[geometry.free_race]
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


def of_errors(past: Past, observed: Observations, parameters: Parameters) -> float:
    """The polls' evidence, given the results."""
    return _given_results(past, observed, replace(observed.priors, parameters=parameters))[1]


def relative_errors(past: Past, observed: Observations, parameters: Parameters) -> dict[str, float]:
    """How each race's polls missed, beyond its lean's share and the average miss.

    It is toward the first of the parameters' `between`, and there is none without those parties.
    """
    priors = replace(observed.priors, parameters=parameters.replace({"past_errors": {}}))
    ballots, direction = priors.ballots, 2 * priors.direction
    races = np.flatnonzero(
        priors.geometry.is_local & ballots.running[:, direction != 0].all(axis=1)
    )
    if not direction.any():
        return {}
    miss = (
        ballots.rows(races, np.tile(direction, (len(races), 1)))
        @ _given_results(past, observed, priors)[0]
    )
    return {
        ballots.codes[race]: round(float(error), 4)
        for race, error in zip(races, miss - miss.mean(), strict=True)
    }


def _given_results(past: Past, observed: Observations, priors: Priors) -> tuple[Floats, float]:
    """The shared error less its prior mean, and the log likelihood up to a constant."""
    parameters, evidence = priors.parameters, observed.fit.evidence
    mean = priors.ballots.ratios(np.nan_to_num(past.result)) + priors.error_mean
    days, late = float(parameters.walk.elapsed(priors.sample.horizon)), priors.late_covariance
    scales, weights = engine.scale_mixture(parameters.error.tail)
    errors, likelihoods = [], []
    for scale in scales:
        error, drift = priors.error_at(scale), days * priors.step_covariance
        update = evidence.against(mean, error + drift + (0.0 if late is None else late))
        errors.append(error @ update.pull)
        likelihoods.append(update.log_likelihood)
    weights, log_likelihood = reweigh(weights, np.array(likelihoods))
    return weights @ np.array(errors), log_likelihood
