"""Stage two's priors: fundamentals, shared error, and the drift until election day."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from hustings.elections import Election
from hustings.engine.arrays import Floats
from hustings.model.ballots import Ballots
from hustings.model.fundamentals import Expectation, each_alone, expect
from hustings.model.geometry import Geometry, Linear, lay_out
from hustings.model.parameters import Parameters
from hustings.model.parties import PartyLoadings, has_last, restored
from hustings.model.predictors import Predictors, centred, read_predictors
from hustings.model.sample import Sample

MOST_LOPSIDED = 3.0
# The slope of error on lean is learned where the widening is under this, and goes no further.
MOST_STRETCH = 1.5
# The shared error is learned from polls in which up to about this share name no one on the ballot.
USUAL_UNDECIDED = 0.25
# Further sds, on the eve and for each day before, where a contender is outside the main parties:
# of that one's own strength, and of the race for each unit of the vote that such contenders have.
# Judgements: too few such races are on file to fit them.
OUTSIDER_OWN, OUTSIDER_RACE = (0.25, 0.05), (0.4, 0.04)
# An outsider with more than this share moves less in proportion, as the root of it.
USUAL_OUTSIDER = 0.15


@dataclass(frozen=True)
class Priors:
    """What is believed before the polls are weighed. Vectors and matrices are over the coordinates.

    The polls enter only as rough shares, which say how large each party is and how many voters are
    undecided, and so set the scales.
    """

    election: Election
    parameters: Parameters
    as_of: dt.date
    sample: Sample
    predictors: Predictors
    geometry: Geometry
    expectation: Expectation
    linear: Linear

    @property
    def ballots(self) -> Ballots:
        return self.geometry.ballots

    @property
    def parties(self) -> PartyLoadings:
        return self.expectation.parties

    @cached_property
    def direction(self) -> Floats:
        """(parties,) the strengths that move the log-ratio of `Parameters.between` by 1."""
        return self.parameters.direction(self.election.sides)

    @cached_property
    def widening(self) -> Floats:
        """(races,) the factor on a race's own error: a point is more logits in a lopsided race."""
        expectation = self.expectation
        ranked = np.sort(np.where(expectation.known, expectation.strengths, -np.inf), axis=1)
        gap = np.nan_to_num(ranked[:, -1] - ranked[:, -2], posinf=0.0)
        share = expit(np.minimum(gap, MOST_LOPSIDED))
        return np.asarray((4 * share * (1 - share)) ** -self.parameters.error.lopsided)

    @cached_property
    def mean(self) -> Floats:
        """Of election-day opinion."""
        return self.linear.mean(self.expectation.mean)

    @cached_property
    def swing(self) -> Floats:
        """(coordinates, party factors) opinion's loadings on the national fundamentals' error."""
        return self.linear.rows(self.expectation.swing)

    @cached_property
    def covariance(self) -> Floats:
        """Of opinion, apart from `swing`."""
        return self.linear.covariance(self.expectation.covariance)

    @cached_property
    def opinion_covariance(self) -> Floats:
        """Of opinion in all. Past the races that they are learned from, the fundamentals widen in
        a landslide as the polls' error does, or they would overrule any number of polls."""
        covariance = self.covariance + self.swing @ self.swing.T
        is_fitted = (
            np.array([prior is None for prior in self.predictors.stated]) & self.geometry.is_local
        )
        beyond = np.maximum(self.widening**2 - MOST_STRETCH**2, 0) * is_fitted
        if beyond.any():
            further = self.parties.within(self.parameters.fundamentals.race**2 * beyond)
            covariance += self.linear.covariance(further)
        return covariance

    @cached_property
    def national(self) -> Floats:
        """(coordinates, party factors) loadings on a national part with an sd of 1."""
        return self.linear.rows(self.parties.shared)

    @cached_property
    def error_mean(self) -> Floats:
        """Of shared error, which is polls minus the result."""
        error, expectation = self.parameters.error, self.expectation
        distance = centred(expectation.strengths - expectation.nation, expectation.known)
        past = [self.parameters.past_errors.get(code, 0.0) for code in self.ballots.codes]
        stretch = np.minimum(self.widening, MOST_STRETCH)
        size = np.log(self.parties.levels + self.parameters.parties.floor)
        strengths = (
            error.lean_slope * np.clip(distance, -0.5, 0.5) * stretch[:, None]
            + error.persistence * np.outer(past, self.direction)
            + error.size_slope * size
        )
        return self.linear.rows(self.geometry.free_ratios(strengths))

    @cached_property
    def error_covariance(self) -> Floats:
        error, parties, ballots = self.parameters.error, self.parties, self.ballots
        free = parties.covariance(error, self.parameters.similarity)
        further = error.race**2 * np.maximum(self.widening**2 - 1, 0) * self.geometry.is_local
        further = further + self._unusually_undecided * self.predictors.has_lean.any(axis=1)
        if error.undecided:
            # Half of how the undecided divide is common to all races.
            polled = np.isfinite(self.sample.recent).any(axis=1)
            share = np.where(polled, self.undecided, self.undecided.sum() / max(polled.sum(), 1))
            half = error.undecided * np.minimum(share, USUAL_UNDECIDED) / np.sqrt(2)
            free = free + parties.between(np.outer(half, half))
            further = further + half**2 * self.geometry.is_local
        covariance = self.linear.covariance(free + parties.within(further))
        nation = np.flatnonzero(ballots.race == ballots.nation)
        own = ballots.ratios(parties.by_race)[nation]
        covariance[np.ix_(nation, nation)] += error.national_polls**2 * own @ own.T
        return covariance

    @cached_property
    def step_covariance(self) -> Floats:
        """Of one ordinary day's change in opinion."""
        free = self.parties.covariance(self.parameters.walk, self.parameters.similarity)
        return self.linear.covariance(free)

    @cached_property
    def undecided(self) -> Floats:
        """(races,) the share that the latest polls leave with no one on the ballot."""
        recent = np.where(self.ballots.running, self.sample.recent, np.nan)
        return np.asarray(
            np.maximum(1 - np.nansum(recent, axis=1), 0) * np.isfinite(recent).any(axis=1)
        )

    @cached_property
    def _unusually_undecided(self) -> Floats:
        """(races,) the variance of how they will divide. Where a lean says how, it is the polls
        that are in doubt, and elsewhere the result."""
        unusual = np.maximum(self.undecided**2 - USUAL_UNDECIDED**2, 0)
        return np.asarray(self.parameters.polling.undecided**2 * unusual * self.geometry.is_local)

    @cached_property
    def late_covariance(self) -> Floats | None:
        """Of what no poll can see, if anything: how unusually many undecided voters will divide,
        whether a third contender's will stay and where they will go, and how a runoff will move
        between the rounds."""
        ballots, walk = self.ballots, self.parameters.walk
        variance = self._unusually_undecided * ~self.predictors.has_lean.any(axis=1)
        if len(self.sample) and ballots.nation == 1 and has_last(self.election):
            variance[0] += restored(walk.elapsed(self.sample.horizon), self.parameters)
        outside = ballots.running & ~ballots.listed[ballots.nation] & ~self.expectation.known
        outside &= self.geometry.is_local[:, None]
        own, in_race = np.square([OUTSIDER_OWN, OUTSIDER_RACE]) @ [1, self.sample.horizon]
        variance += in_race * (self.parties.levels * outside).sum(axis=1) ** 2
        between_rounds = (self.election.last_day - self.sample.vote_day).days
        variance[ballots.nation + 1 :] += walk.variance * walk.elapsed(between_rounds)
        if not variance.any():
            return None
        sizes = own * outside * USUAL_OUTSIDER / np.maximum(self.parties.levels, USUAL_OUTSIDER)
        fading = each_alone(self.geometry, sizes)
        return self.linear.covariance(self.parties.within(variance) + fading)

    def further_national(self, scale: float) -> tuple[float, float]:
        """What a `scale` adds to the national variances of the shared error and of a day's step."""
        error, walk = self.parameters.error, self.parameters.walk
        return (scale**2 - 1) * error.national**2, (scale ** (2 * walk.tail) - 1) * walk.national**2

    def step_at(self, scale: float) -> Floats:
        """The covariance of a day still to come, in an election whose error has that `scale`."""
        return self._with_national(self.step_covariance, self.further_national(scale)[1])

    def error_at(self, scale: float) -> Floats:
        """The shared error's covariance, with its national part multiplied by `scale`."""
        return self._with_national(self.error_covariance, self.further_national(scale)[0])

    def _with_national(self, covariance: Floats, variance: float) -> Floats:
        return covariance + variance * self.national @ self.national.T if variance else covariance


def priors_for(
    election: Election, parameters: Parameters, as_of: dt.date, sample: Sample
) -> Priors:
    predictors = read_predictors(election, sample.ballots, as_of)
    geometry = lay_out(election, sample.ballots, predictors)
    expectation = expect(election, predictors, geometry, sample, parameters, as_of)
    linear = geometry.linearised(expectation.mean)
    return Priors(election, parameters, as_of, sample, predictors, geometry, expectation, linear)
