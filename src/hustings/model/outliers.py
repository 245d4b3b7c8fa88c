"""Polls far from their neighbours, such as one with the candidates swapped, count for less."""

import numpy as np

from hustings.engine.arrays import Floats, Ints
from hustings.model.priors import Priors

NEIGHBOURS = 6
# Past this many sds a poll's weight falls so fast that its pull shrinks as it gets further out.
THRESHOLD = 3.0
# A far poll stands if another firm's far poll, at most this many days and sds away, bears it out.
ECHO_DAYS, ECHO_SDS = 30, 2.0
# Polls are compared this many at a time, to bound memory.
BATCH = 20_000


def distances(priors: Priors, logs: Floats, variance: Floats) -> Floats:
    """(polls, parties) how many sds each figure, against the rest, lies from its neighbours.

    Args:
        logs, variance: (polls, parties) log counts less their expected effects, and their noise.
    """
    sample, ballots, fitted = priors.sample, priors.ballots, priors.parameters.polling
    is_pair, walk = ballots.listed.sum(axis=1) == 2, priors.parameters.walk
    # A crowded race's polls list different names, so each figure is taken from the usual one.
    usual = np.log(np.where(ballots.running, priors.parties.levels, 1.0))
    usual[is_pair] = np.nan_to_num(
        ballots.strengths(priors.mean, np.flatnonzero(is_pair)), neginf=0
    )
    # The two figures of a pair are equally far out.
    poll, party = np.nonzero(
        sample.counted & (~is_pair[:, None] | ballots.has_coordinate)[sample.race]
    )
    race, own = sample.race[poll], np.eye(logs.shape[1])[party]
    others = (sample.counted / variance)[poll] * (1 - own)
    weights = own - others / others.sum(axis=1, keepdims=True)
    unit = (weights**2 * priors.parties.variances[race]).sum(axis=1)
    value = (weights * (logs[poll] - usual[race])).sum(axis=1) / np.sqrt(unit)
    spread = (weights**2 * variance[poll]).sum(axis=1) / unit
    spread += fitted.house**2 + fitted.house_race**2 + fitted.mode**2
    day, series = walk.elapsed(sample.days_left[poll]), race * logs.shape[1] + party

    doubt = priors.covariance.diagonal() + priors.error_covariance.diagonal()
    doubt = doubt + (priors.swing**2).sum(axis=1)
    place = ballots.index[race, party]
    doubt = doubt[place] + priors.step_covariance.diagonal()[place] * day
    # Only a lean can vouch against a poll: a stated prior is as likely to be the slip.
    stated = np.array([prior is not None for prior in priors.predictors.stated])
    is_blank = priors.geometry.is_local & (stated | ~priors.predictors.has_lean.any(axis=1))
    doubt[(is_blank | ~is_pair)[race]] = np.inf

    found = _from_neighbours(series, day, value, spread, doubt, walk.variance)
    # Sponsored polls, however many, cannot make outliers of the others.
    plain = sample.sponsor[poll] < 0
    plain &= np.isin(series, np.intersect1d(series[found > THRESHOLD], series[~plain]))
    if plain.any():
        apart = series[plain], day[plain], value[plain], spread[plain], doubt[plain]
        found[plain] = np.minimum(found[plain], _from_neighbours(*apart, walk.variance))
    far = np.flatnonzero(found > THRESHOLD)
    found[
        far[_echoed(series[far], day[far], value[far], spread[far], sample.pollster[poll[far]])]
    ] = THRESHOLD
    distance = np.zeros(logs.shape)
    distance[poll, party] = found
    return np.where(is_pair[sample.race, None], distance.max(axis=1, keepdims=True), distance)


def _from_neighbours(
    race: Ints, day: Floats, value: Floats, variance: Floats, doubt: Floats, step: float
) -> Floats:
    """How many sds each poll lies from the polls of its race nearest in time.

    With three or more neighbours, their median is the reference. With fewer, a poll needs only to
    agree with one of them or, if it has at most one, with the fundamentals.

    Args:
        value: Departures from the fundamentals, whose own variance is `doubt`.
        variance: Of each poll around its race's polling average.
        step: The variance of one day's change in opinion.
    """
    order, result = np.lexsort([day, race]), np.empty(len(race))
    for start in range(0, len(order), BATCH):
        window = order[max(start - NEIGHBOURS, 0) : start + BATCH + NEIGHBOURS]
        found = _in_order(
            race[window], day[window], value[window], variance[window], doubt[window], step
        )
        result[order[start : start + BATCH]] = found[min(start, NEIGHBOURS) :][:BATCH]
    return result


def _in_order(
    race: Ints, day: Floats, value: Floats, variance: Floats, doubt: Floats, step: float
) -> Floats:
    count = len(race)
    places = np.arange(count)[:, None] + np.delete(
        np.arange(-NEIGHBOURS, NEIGHBOURS + 1), NEIGHBOURS
    )
    others = np.clip(places, 0, count - 1)
    near = (places >= 0) & (places < count) & (race[others] == race[:, None])
    number, rows = near.sum(axis=1), np.arange(count)

    def median(values: Floats) -> Floats:
        ranked = np.sort(np.where(near, values, 1e9), axis=1)
        middle = ranked[rows, np.maximum(number - 1, 0) // 2] + ranked[rows, number // 2]
        return np.asarray(middle / 2)

    gaps = value[:, None] - value[others]
    drift = step * np.abs(day[:, None] - day[others])
    # The median of k normals has about pi / 2k of their variance.
    blur = median(drift) + median(variance[others]) * np.pi / (2 * np.maximum(number, 1))
    distance = np.abs(median(gaps)) / np.sqrt(variance + blur)
    few = np.flatnonzero(number < 3)
    from_each = np.abs(gaps[few]) / np.sqrt(
        variance[few, None] + variance[others[few]] + drift[few]
    )
    from_nearest = np.where(near[few], from_each, np.inf).min(axis=1)
    from_prior = np.where(number <= 1, np.abs(value) / np.sqrt(variance + doubt), np.inf)
    distance[few] = np.minimum(from_nearest, from_prior[few])
    return np.asarray(distance)


def _echoed(race: Ints, day: Floats, value: Floats, variance: Floats, firm: Ints) -> Ints:
    """Which of these far polls agree with another firm's. A slip is one firm's; news is not."""
    order, found = np.lexsort([day, race]), np.zeros(len(race), bool)
    for apart in range(1, min(NEIGHBOURS + 1, len(race))):
        one, other = order[:-apart], order[apart:]
        agree = (race[one] == race[other]) & (firm[one] != firm[other])
        agree &= day[other] - day[one] <= ECHO_DAYS
        agree &= (value[one] - value[other]) ** 2 <= ECHO_SDS**2 * (variance[one] + variance[other])
        found[one[agree]] = found[other[agree]] = True
    return np.flatnonzero(found)


def trust(distance: Floats) -> Floats:
    """The factor on a poll's weight."""
    return np.asarray((THRESHOLD / np.maximum(distance, THRESHOLD)) ** 6)
