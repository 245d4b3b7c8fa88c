"""What is expected of each race before any poll.

    strength[race, party] = swing * nation[party] + lean + earlier lean
                          + home and running mate (less last time's) + incumbency + overperformance
                          + experience + the file's own predictors

A party is a newcomer in a race where the others have something to go on and it has not. It starts
small, with a wide sd, and unsettles the others in proportion to its polls: nothing says from which
of them it draws, so their polls there say little of other races.
"""

import datetime as dt
from dataclasses import dataclass

import numpy as np

from hustings.elections import OTHER, Election
from hustings.elections.schema import ONLY_RACE
from hustings.engine.arrays import Bools, Floats
from hustings.model.geometry import TINY, Geometry
from hustings.model.nation import national_expectation, stated_strengths
from hustings.model.parameters import Parameters
from hustings.model.parties import PartyLoadings, party_loadings, surprises
from hustings.model.predictors import STANDS_AGAIN, Predictors, centred
from hustings.model.sample import Sample

# These are judgements. A newcomer's share of the others' vote, and that if polls leave it out:
NEWCOMER_SHARE, UNLISTED_SHARE = 0.05, 0.01
NEWCOMER_SD = 1.1
# The sd of each strength in a race, for each unit of the vote that goes to newcomers.
UNSETTLING = 4.0
# A runoff that has been polled is left to its polls.
RUNOFF_SD = 1.0
# The sd of the strength that a usual value of a predictor is worth, while its weight is unknown.
PREDICTOR_SD = 0.2


@dataclass(frozen=True)
class Expectation:
    """A normal prior for the free coordinates: `mean`, plus `swing` times standard normals, one a
    party factor, plus a remainder with `covariance`.

    Attributes:
        strengths: (races, parties), of which `mean` is the free races' ratios.
        nation: (parties,) the nation's expected strengths.
        known: (races, parties) false for a newcomer.
        rescale: (free,) the factor by which a stated prior changed each sd.
    """

    mean: Floats
    swing: Floats
    covariance: Floats
    strengths: Floats
    nation: Floats
    known: Bools
    rescale: Floats
    parties: PartyLoadings


def own_predictors(predictors: Predictors, parameters: Parameters) -> list[tuple[Floats, Floats]]:
    """For each of the file's own, the (races, parties) strengths that it adds, and their sd.

    Its weight is the file's, else the parameters', else left for this election's polls to find.
    """
    found = []
    for name, (predictor, strengths) in predictors.own.items():
        weight, sd = predictor.weight, 0.0
        if weight is None and name in parameters.predictors:
            weight = parameters.predictors[name]
            sd = parameters.uncertainty.get(f"predictors.{name}", 0.0)
        elif weight is None:
            weight, sd = 0.0, unknown_weight_sd(strengths)
        found.append(
            (weight * strengths, (sd if predictor.sd is None else predictor.sd) * strengths)
        )
    return found


def unknown_weight_sd(strengths: Floats) -> float:
    given = strengths[strengths != 0]
    return PREDICTOR_SD / float(np.sqrt((given**2).mean())) if len(given) else 0.0


def race_offsets(predictors: Predictors, parameters: Parameters) -> Floats:
    """(races, parties): the expected strengths, less the nation's."""
    fitted = parameters.fundamentals
    # Last time's home advantage is in the lean, and does not carry over.
    lean = predictors.lean - fitted.home * predictors.last_home
    lean -= fitted.running_mate * predictors.last_running_mate
    return (
        fitted.lean * lean
        + fitted.earlier_lean * predictors.earlier_lean
        + fitted.home * predictors.home
        + fitted.running_mate * predictors.running_mate
        + fitted.incumbency * predictors.elected
        + fitted.appointed * predictors.appointed
        + fitted.overperformance * predictors.overperformance
        + fitted.experience * predictors.experienced
        + sum(added for added, _ in own_predictors(predictors, parameters))
    )


def race_covariance(
    predictors: Predictors,
    parties: PartyLoadings,
    parameters: Parameters,
    *,
    is_nation: bool = False,
) -> Floats:
    """(free, free): how races depart from their offsets and the national swing.

    `is_nation` says that the one race is the national vote, and so needs no lean.
    """
    fitted, geometry = parameters.fundamentals, parties.geometry
    is_race = geometry.is_local & (np.arange(len(geometry.is_local)) < geometry.ballots.nation)
    homes = predictors.unknown_homes * fitted.home**2
    homes += predictors.unknown_running_mates * fitted.running_mate**2
    further = (
        fitted.open_seat**2 * predictors.open_seat
        + fitted.redrawn**2 * predictors.redrawn
        + fitted.independent**2 * predictors.independent
        + fitted.no_lean**2 * ~predictors.has_lean.any(axis=1) * (not is_nation)
        + fitted.incumbency**2 * predictors.unknown_incumbent
        + homes / is_race.sum()
    )
    own = fitted.race * fitted.new_nominees**predictors.new_nominees
    spread = fitted.model_copy(update={"national": 0.0, "race": own})
    covariance = parties.covariance(spread, parameters.similarity)
    covariance += parties.within(np.where(is_race, further, RUNOFF_SD**2 * geometry.is_local))
    personal = fitted.incumbency * predictors.elected
    personal += fitted.overperformance * predictors.overperformance
    gamble = geometry.free_ratios(personal * predictors.may_retire[:, None])
    covariance += (1 / STANDS_AGAIN - 1) * geometry.same_race * np.outer(gamble, gamble)
    holders = _by_party(geometry, predictors.elected + predictors.appointed > 0)
    covariance += fitted.incumbents**2 * holders @ holders.T
    for _, doubt in own_predictors(predictors, parameters):
        covariance += np.outer(geometry.free_ratios(doubt), geometry.free_ratios(doubt))
    if geometry.is_free[geometry.ballots.nation] or geometry.ballots.nation == 1:
        covariance += parties.between(np.where(np.outer(is_race, is_race), fitted.together**2, 0.0))
    return covariance


def expect(
    election: Election,
    predictors: Predictors,
    geometry: Geometry,
    sample: Sample,
    parameters: Parameters,
    as_of: dt.date,
) -> Expectation:
    ballots, fitted = geometry.ballots, parameters.fundamentals
    nation, has_share, national_sd = national_expectation(election, parameters, as_of)
    has_last = any(party.last for party in election.parties.values())
    is_nation = ballots.nation == 1 and any(has_share) and (has_last or ONLY_RACE in election.races)
    follows = np.where(geometry.is_local & (not election.partition), fitted.swing, 1.0)
    follows[0] = 1.0 if is_nation else follows[0]
    strengths = follows[:, None] * nation + race_offsets(predictors, parameters)
    known, new_party = _known(predictors, sample, has_share)
    sds = {}
    for race, prior in enumerate(predictors.stated):
        if prior:
            strengths[race], known[race], sds[race] = stated_strengths(election, prior)
    if election.partition and not sds:
        strengths += _shift_to(nation, strengths, known, geometry)
    newcomer = ballots.listed & ~known
    strengths = np.where(newcomer, _newcomers(strengths, known, sample), strengths)

    mean = geometry.free_ratios(strengths)
    levels = _levels(ballots.shares(geometry.completed(mean)), sample, geometry)
    sized = known | np.isfinite(sample.recent).any(axis=0)
    parties = party_loadings(election, geometry, levels, sized, parameters.parties)
    swing = follows[geometry.free_race, None] * max(national_sd, 1e-4) * parties.shared
    covariance = race_covariance(predictors, parties, parameters, is_nation=is_nation)
    rescale = np.ones_like(mean)
    for race, sd in sds.items():
        one, other = np.argsort(np.where(known[race], strengths[race], -np.inf))[-2:, None]
        (row,) = ballots.contrasts(np.array([race]), one, other).toarray()[:, geometry.free]
        variance = ((row @ swing) ** 2).sum() + row @ covariance @ row
        rescale[geometry.free_race == race] = sd / np.sqrt(variance)
    if sds:
        covariance *= np.outer(rescale, rescale)
    if parameters.parties.surprise:
        sizes = parameters.parties.surprise * surprises(election, levels[ballots.nation])
        far = _by_party(geometry, np.broadcast_to(sizes, levels.shape))
        covariance += far @ far.T
    if newcomer.any():
        covariance += _newcomers_covariance(newcomer, new_party, parties, sample)
    swing = swing * rescale[:, None]
    return Expectation(mean, swing, covariance, strengths, nation, known, rescale, parties)


def _known(predictors: Predictors, sample: Sample, has_share: Bools) -> tuple[Bools, Bools]:
    """(races, parties) who is no newcomer, and (parties,) who is new to the whole nation."""
    ballots, has_lean = sample.ballots, predictors.has_lean
    main = ballots.listed[ballots.nation]
    has_record = has_share | (main & has_lean.any(axis=0))
    if has_record.sum() < 2:
        # With nothing to tell them apart the parties start level, but for any that polls omit.
        polled = np.isfinite(sample.recent).any(axis=0) | (not len(sample))
        has_record = main & polled & (np.array(ballots.sides) != OTHER)
    known = np.where(has_lean.any(axis=1, keepdims=True), has_lean, has_record & ballots.listed)
    known[ballots.nation + 1 :] = False
    too_few = known.sum(axis=1, keepdims=True) < np.where(has_lean.any(axis=1), 1, 2)[:, None]
    known = np.where(too_few, ballots.listed, known)
    if ballots.sides[-1] != OTHER:
        # Whatever a party did before, its candidate is minor if a race's polls all omit them.
        left = known & ~_omitted(sample)
        known = np.where(left.any(axis=1, keepdims=True), left, known)
    return known, main & ~has_record


def _omitted(sample: Sample) -> Bools:
    """(races, parties) who is running in a race whose polls list two others, and never them."""
    polled = np.isfinite(sample.recent) & sample.ballots.running
    return np.asarray(sample.ballots.running & ~polled & (polled.sum(axis=1, keepdims=True) > 1))


def _newcomers(strengths: Floats, known: Bools, sample: Sample) -> Floats:
    """(races, parties) the strength of a newcomer."""
    polled = np.isfinite(sample.recent)
    # A race without polls goes by the others'.
    polled = np.where(polled.any(axis=1, keepdims=True), polled, polled.any(axis=0))
    is_main = sample.ballots.listed[sample.ballots.nation]
    has_polls = np.isfinite(sample.recent).any(axis=1, keepdims=True) | (
        is_main & bool(len(sample))
    )
    unlisted = has_polls & ~polled & (np.array(sample.ballots.sides) != OTHER)
    others = (np.exp(strengths) * known).sum(axis=1, keepdims=True)
    return np.asarray(np.log(others * np.where(unlisted, UNLISTED_SHARE, NEWCOMER_SHARE)))


def _newcomers_covariance(
    newcomer: Bools, new_party: Bools, parties: PartyLoadings, sample: Sample
) -> Floats:
    geometry = parties.geometry
    ballots, everywhere = geometry.ballots, _by_party(geometry, newcomer & new_party)
    taken = (parties.levels * newcomer * (np.array(ballots.sides) != OTHER)).sum(axis=1)
    unsettled = (UNSETTLING * taken[:, None]) ** 2 * ~(newcomer & _omitted(sample))
    variance = NEWCOMER_SD**2 * (newcomer & ~new_party) + unsettled
    return np.asarray(NEWCOMER_SD**2 * everywhere @ everywhere.T + each_alone(geometry, variance))


def each_alone(geometry: Geometry, variance: Floats) -> Floats:
    """(free, free): the covariance of independent strengths with this (races, parties) variance."""
    own = _by_party(geometry, np.sqrt(variance))
    return np.asarray(geometry.same_race * (own @ own.T))


def _by_party(geometry: Geometry, sizes: Floats | Bools) -> Floats:
    """(free, parties): loadings on one effect a party, of these (races, parties) sizes."""
    return geometry.free_ratios(sizes[..., None] * np.eye(sizes.shape[1]))


def _levels(expected: Floats, sample: Sample, geometry: Geometry) -> Floats:
    """(races, parties) rough shares: the latest polls' where there are any, else those expected."""
    ballots = sample.ballots
    recent = np.where(ballots.running, sample.recent, np.nan)
    polled = np.isfinite(recent)
    decided = np.maximum(np.nansum(recent, axis=1, keepdims=True), TINY)
    theirs = (expected * polled).sum(axis=1, keepdims=True)
    levels = np.where(polled, np.maximum(recent / decided, 1e-4) * theirs, expected)
    if not polled[ballots.nation].any() and polled[: ballots.nation].any():
        races = levels[: ballots.nation][polled[: ballots.nation].any(axis=1)]
        levels[ballots.nation] = (races.mean(axis=0) + TINY) * ballots.running[ballots.nation]
    return np.asarray(levels / levels.sum(axis=1, keepdims=True))


def _shift_to(nation: Floats, strengths: Floats, known: Bools, geometry: Geometry) -> Floats:
    """(parties,) the uniform swing that makes the races add up to the national vote."""
    place, shift = geometry.ballots.nation, np.zeros_like(nation)
    counted = known[place] & known[geometry.weights[place] > 0].any(axis=0)
    for _ in range(12):
        odds = np.exp(strengths + shift) * known
        total = geometry.weights[place] @ (odds / odds.sum(axis=1, keepdims=True))
        shift += centred(nation - np.log(np.maximum(total, TINY)), counted)
    return shift
