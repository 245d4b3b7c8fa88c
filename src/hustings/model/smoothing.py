"""Looking back through the polls: each race's path, the pollsters' effects, and residuals."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from hustings import engine
from hustings.engine.arrays import Floats, ranked
from hustings.model.posterior import Posterior

# Points of a path are worked out this many at a time, to bound memory.
PATH_BATCH = 2000

Moments = tuple[Floats, Floats]
"""Means and sds under each component of the posterior, both (components, queries)."""


@engine.one_thread()
def paths(
    posterior: Posterior, design: sparse.csr_array, days_left: Floats, *, as_polled: bool
) -> Moments:
    """Each row's sum of coordinates on its day. `as_polled` keeps the error that polls share."""
    batches = (slice(start, start + PATH_BATCH) for start in range(0, len(days_left), PATH_BATCH))
    parts = [_paths(posterior, design[rows], days_left[rows], as_polled) for rows in batches]
    means, sds = map(np.hstack, zip(*parts, strict=True))
    return means, sds


def _paths(
    posterior: Posterior, design: sparse.csr_array, days_left: Floats, as_polled: bool
) -> Moments:
    observed, priors = posterior.observations, posterior.priors
    past = observed.fit.smooth(observed.movement(design, days_left, on_grid=False))
    # After the latest poll, the path is a Brownian bridge to election day.
    left, whole = priors.parameters.walk.elapsed(days_left), posterior.days_of_drift
    elapsed = np.maximum(1 - left / whole, 0) if whole else np.zeros(len(left))
    removed = 0.0 if as_polled else 1.0
    prior_mean = past.mean + past.slope @ posterior.target_mean
    prior_mean += design @ (posterior.target_mean - removed * priors.error_mean)
    # What no poll can see arrives as the drift does, or else on the last day.
    arrived = removed * np.where(days_left <= 0, 1.0, elapsed)
    prior_mean += arrived * (design @ posterior.centring)
    # Each point is `design` times opinion, plus `slope` times the targets that were polled.
    polled, asked = (
        np.flatnonzero(observed.fit.evidence.precision.diagonal()),
        ranked(design.indices)[0],
    )
    design, slope, ahead = design[:, asked], past.slope.take(polled, axis=1), 1 - elapsed
    rows, among, across = design.toarray("C"), np.ix_(polled, polled), np.ix_(asked, polled)

    def variance_of(covariance: Floats) -> Floats:
        return _dots(design @ covariance[np.ix_(asked, asked)], rows)

    unseen = past.variance
    if priors.late_covariance is not None:
        unseen = unseen + arrived * variance_of(priors.late_covariance)
    means, sds = [], []
    for c in posterior.components:
        lasting, drift = c.opinion + c.error if as_polled else c.opinion, c.drift
        direct = design @ lasting[across] + ahead[:, None] * (design @ drift[across])
        cross = direct + slope @ c.target[among]
        variance = unseen + variance_of(lasting) + ahead * variance_of(drift)
        variance += _dots(cross + direct, slope) - _dots(cross @ c.update.shrink[among], cross)
        means.append(prior_mean + cross @ c.update.pull[polled])
        sds.append(np.sqrt(np.maximum(variance, 1e-18)))
    return np.array(means), np.array(sds)


def _dots(left: Floats, right: Floats) -> Floats:
    """Each row of one times that row of the other."""
    return np.asarray(np.einsum("qc,qc->q", left, right))


@engine.one_thread()
def effects(posterior: Posterior, queries: Mapping[str, engine.Term]) -> Moments:
    """Sums of the polls' terms, less their prior means."""
    return _over_targets(posterior, posterior.observations.fit.smooth(queries))


def house_effects(posterior: Posterior, party: int, rival: int) -> tuple[Floats, Floats]:
    """Each pollster's effect on the log-ratio of `party` to `rival`: its mean and sd."""
    observed, national = posterior.observations, posterior.priors.parties.national
    firms = len(observed.sample.pollsters)
    loadings = np.outer(observed.house_scales[0], national[party] - national[rival])
    query = engine.effects(engine.indicators(np.arange(firms), loadings))
    mean, variance = _pooled(posterior, effects(posterior, {"house": query}))
    return mean + observed.records[:, party] - observed.records[:, rival], np.sqrt(variance)


@engine.one_thread()
def residuals(posterior: Posterior) -> tuple[Floats, Floats]:
    """Each row of the polls minus what all the other rows predict for it, and that gap's sd."""
    observed = posterior.observations
    terms, contrasts = observed.fit.smooth(observed.terms), observed.contrasts
    signal = engine.Smoothed(terms.mean, terms.slope + observed.design, terms.variance)
    mean, variance = _pooled(posterior, _over_targets(posterior, signal))
    left_out = observed.noise / (observed.noise - variance)
    own = (contrasts.weights**2 * observed.own_variance[contrasts.poll]).sum(axis=1)
    return (observed.values - mean) * left_out, np.sqrt(own + variance * left_out)


def _pooled(posterior: Posterior, moments: Moments) -> tuple[Floats, Floats]:
    """The mean and variance over all the components."""
    means, sds = moments
    mean = posterior.weights @ means
    return mean, posterior.weights @ (sds**2 + (means - mean) ** 2)


def _over_targets(posterior: Posterior, smoothed: engine.Smoothed) -> Moments:
    target, slope = posterior.target, smoothed.slope
    variances = [(slope @ covariance * slope).sum(axis=1) for covariance in target.covariances]
    return smoothed.mean + target.means @ slope.T, np.sqrt(smoothed.variance + np.array(variances))
