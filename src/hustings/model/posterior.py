"""Stage two: the polls' evidence weighed against fundamentals, shared error and drift.

    target = election-day opinion + shared error + drift back to the latest poll

The three are normal and independent, so with the polls' likelihood for the targets, opinion has

    mean = m + C pull,    covariance = C - C shrink C

where m and C are the fundamentals', and `pull` and `shrink` come from `engine.Evidence.against`.

An unknown scale multiplies the national part of the shared error, which gives it heavy tails, and
so may that of the drift. It leaves all else alone, or polls that happened to agree with the
fundamentals would vouch for themselves.
"""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from hustings import engine
from hustings.elections import Election
from hustings.engine.arrays import Floats
from hustings.engine.mixture import reweigh
from hustings.model.ballots import Ballots
from hustings.model.geometry import Geometry
from hustings.model.observations import Observations
from hustings.model.parameters import Parameters
from hustings.model.parties import levelling
from hustings.model.poll_arrays import PollArrays, arrays_of
from hustings.model.priors import Priors, priors_for
from hustings.model.sample import Sample, sample_of

View = Literal["full", "polls", "fundamentals"]
# A logit sd that leaves the answer to the polls.
VAGUE = 2.0


@dataclass(frozen=True)
class Component:
    """One value of the error's scale: the prior covariances under it, and the polls' update.

    `regained` is that of `engine.Update.widened`, from the first and smallest scale to this one.
    """

    priors: Priors
    scale: float
    opinion: Floats
    update: engine.Update
    regained: Floats

    @property
    def error(self) -> Floats:
        return self.priors.error_at(self.scale)

    @property
    def drift(self) -> Floats:
        return _days_of_drift(self.priors) * self.priors.step_at(self.scale)

    @property
    def target(self) -> Floats:
        return self.opinion + self.error + self.drift


@dataclass(frozen=True)
class Posterior:
    """The distribution of the coordinates after the polls. Mixes of races are linearised."""

    observations: Observations
    components: list[Component]
    prior_weights: Floats
    weights: Floats
    log_likelihood: float

    @property
    def priors(self) -> Priors:
        return self.observations.priors

    @property
    def sample(self) -> Sample:
        return self.priors.sample

    @property
    def ballots(self) -> Ballots:
        return self.priors.ballots

    @property
    def days_of_drift(self) -> float:
        """From the latest poll to the vote, in ordinary days."""
        return _days_of_drift(self.priors)

    @property
    def geometry(self) -> Geometry:
        return self.priors.geometry

    @property
    def target_mean(self) -> Floats:
        """The targets' prior mean."""
        return self.priors.mean + self.priors.error_mean

    @cached_property
    def opinion(self) -> engine.Mixture:
        """Election-day opinion."""
        return engine.Mixture(self.weights, self.opinion_means, self._opinion_covariances)

    @cached_property
    def opinion_means(self) -> Floats:
        """(components, coordinates), without the cost of the covariances where all are duels."""
        pulls = [c.opinion @ c.update.pull for c in self.components]
        return np.asarray(self.priors.mean + self.centring + np.array(pulls))

    @cached_property
    def target_means(self) -> Floats:
        """(components, coordinates), without the cost of the covariances."""
        pulls = [c.target @ c.update.pull for c in self.components]
        return np.asarray(self.target_mean + np.array(pulls))

    @cached_property
    def centring(self) -> Floats:
        """The `levelling` of a crowded race, and what keeps doubt from raising a small share.

        A log share of variance v has a mean share exp(v / 2) times its median. So each party's
        strength is lowered by half of what its variance has over those of its race's top two.
        """
        ballots, levels = self.ballots, self.priors.parties.levels
        race, party = np.nonzero(ballots.running & ~ballots.is_duel[:, None])
        if not len(race):
            return np.zeros(ballots.size)
        rows = ballots.rows(race, np.eye(len(ballots.sides))[party] - levels[race])
        covariance = np.tensordot(self.prior_weights, self._opinion_covariances, axes=1)
        variance = np.zeros(levels.shape)
        variance[race, party] = rows.multiply(rows @ covariance).sum(axis=1)
        in_top_two = levels >= np.sort(levels, axis=1)[:, -2:-1]
        excess = np.maximum(variance - (variance * in_top_two).max(axis=1, keepdims=True), 0)
        levelled = levelling(levels, self.days_of_drift, self.priors.parameters)
        shift = levelled * ~ballots.is_duel[:, None] - excess / 2
        return self.priors.linear.rows(self.geometry.free_ratios(shift))

    @cached_property
    @engine.one_thread()
    def _opinion_covariances(self) -> Floats:
        mean, late = self.priors.mean, self.priors.late_covariance
        first = self.components[0]
        least = first.update.apply(mean, first.opinion, first.opinion)[1]
        further = np.array([c.opinion @ c.regained for c in self.components])
        covariances = further @ further.swapaxes(1, 2)
        covariances += least if late is None else least + late
        return np.asarray(covariances)

    @cached_property
    def target(self) -> engine.Mixture:
        """What the polls now show, net of the pollsters' own effects."""
        return self._mixture(
            [c.update.apply(self.target_mean, c.target, c.target) for c in self.components]
        )

    def joint(self, on_opinion: Floats, on_error: Floats, on_drift: Floats) -> engine.Mixture:
        """Any linear combinations of the three parts. Each argument is (outputs, coordinates)."""
        mean = on_opinion @ (self.priors.mean + self.centring) + on_error @ self.priors.error_mean
        late = self.priors.late_covariance
        unseen = 0.0 if late is None else on_opinion @ late @ on_opinion.T
        moments = []
        with engine.one_thread():
            for c in self.components:
                opinion, error = on_opinion @ c.opinion, on_error @ c.error
                drift = on_drift @ c.drift
                covariance = opinion @ on_opinion.T + error @ on_error.T + drift @ on_drift.T
                moments.append(c.update.apply(mean, covariance + unseen, opinion + error + drift))
        return self._mixture(moments)

    def with_errors(self, rows: Floats) -> engine.Mixture:
        """The free coordinates of opinion, and then these combinations of the shared error."""
        free = self.geometry.free
        on_opinion, on_error, on_drift = np.zeros((3, len(free) + len(rows), self.ballots.size))
        on_opinion[np.arange(len(free)), free], on_error[len(free) :] = 1.0, rows
        return self.joint(on_opinion, on_error, on_drift)

    def _mixture(self, moments: list[tuple[Floats, Floats]]) -> engine.Mixture:
        means, covariances = zip(*moments, strict=True)
        return engine.Mixture(self.weights, np.array(means), np.array(covariances))


def solve(
    election: Election,
    polls: PollArrays | pd.DataFrame,
    parameters: Parameters,
    as_of: dt.date,
    *,
    view: View = "full",
) -> Posterior:
    """The posterior from the polls available on `as_of`."""
    with engine.one_thread():
        arrays = arrays_of(election, polls) if isinstance(polls, pd.DataFrame) else polls
        used = arrays.rows(slice(0)) if view == "fundamentals" else arrays
        return weigh(observe(election, used, parameters, as_of), polls_only=view == "polls")


def observe(
    election: Election, polls: PollArrays | pd.DataFrame, parameters: Parameters, as_of: dt.date
) -> Observations:
    """Polls with their priors, before anything is solved."""
    return Observations(priors_for(election, parameters, as_of, sample_of(election, polls, as_of)))


@engine.one_thread()
def weigh(observations: Observations, *, polls_only: bool = False) -> Posterior:
    """Stage two. With `polls_only`, just the races without polls keep their fundamentals."""
    priors = observations.priors
    vagueness = _vagueness(priors) if polls_only and len(priors.sample) else 0.0
    scales, weights = engine.scale_mixture(priors.parameters.error.tail)
    days = _days_of_drift(priors)
    opinion = priors.opinion_covariance + vagueness
    narrowest = observations.fit.evidence.against(
        priors.mean + priors.error_mean,
        opinion + priors.error_at(scales[0]) + days * priors.step_at(scales[0]),
    )
    # Each larger scale adds only a national part to the targets' prior.
    variances = np.array([priors.further_national(scale) for scale in scales]) @ [1, days]
    components = [
        Component(priors, float(scale), opinion, *narrowest.widened(sd * priors.national))
        for scale, sd in zip(scales, np.sqrt(variances - variances[0]), strict=True)
    ]
    likelihoods = np.array([component.update.log_likelihood for component in components])
    return Posterior(observations, components, weights, *reweigh(weights, likelihoods))


def _days_of_drift(priors: Priors) -> float:
    return float(priors.parameters.walk.elapsed(priors.sample.horizon))


def _vagueness(priors: Priors) -> Floats:
    """A covariance that frees the nation, and each race with a poll, of the fundamentals."""
    geometry, sample, ballots = priors.geometry, priors.sample, priors.ballots
    polled = np.isfinite(sample.recent) & ballots.running
    # A whole polled only as a whole is freed through its parts, together.
    wholes = (geometry.weights[polled.any(axis=1) & (geometry.states >= 0)] > 0).astype(float)
    races = 1 + np.diag(polled.any(axis=1) * geometry.is_local) + wholes.T @ wholes
    # A party that no poll lists has nothing but its fundamentals.
    freed = polled.any(axis=0) & np.where(ballots.listed[ballots.nation], True, polled)
    parties = geometry.free_ratios(freed[..., None] * np.eye(len(ballots.sides)) / np.sqrt(2))
    between = races[geometry.free_race][:, geometry.free_race]
    return priors.linear.covariance(VAGUE**2 * between * (parties @ parties.T))
