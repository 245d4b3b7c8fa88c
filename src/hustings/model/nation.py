"""What is expected of the national vote before any poll."""

import datetime as dt
from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from hustings.carrying import carried
from hustings.elections import Election, known_on
from hustings.elections.fields import Figure
from hustings.elections.schema import Prior
from hustings.engine.arrays import Bools, Floats
from hustings.model.parameters import Driver, Parameters
from hustings.model.predictors import centred, log_shares, stated_on

# The days over which a new figure is phased in, and the usual age of the last one before a vote.
PHASING = {"approval": 21, "growth": 75}
AGE = {"approval": 7, "growth": 85}


class Reading(NamedTuple):
    """The latest figure, if any is known, and the mean and variance of election day's."""

    latest: float | None
    mean: float
    variance: float


def national_expectation(
    election: Election, parameters: Parameters, as_of: dt.date
) -> tuple[Floats, Bools, float]:
    """The parties' expected strengths, which have a share of their own to go on, and the sd.

        strength = last * log(share last time) + standing, for the president's party
        standing = president + running + midterm + approval + growth, each times its effect

    A figure that is not yet known takes its usual value, and widens the sd. A stated prior
    replaces it all.
    """
    if stated := stated_on(election.national.prior, as_of):
        return stated_strengths(election, stated)
    last = {side: party.last for side, party in election.parties.items() if party.last}
    (strengths,) = log_shares(election, [last if len(last) > 1 else None])
    known = np.isfinite(strengths)
    strengths = parameters.nation.last * centred(strengths, known)
    standing, variance = _presidents_standing(election, parameters, as_of)
    party = known_on(election.national.president_party, as_of)
    if party is None:
        return strengths, known, float(np.sqrt(variance + standing**2))
    strengths[election.sides.index(party)] += standing
    return strengths, known, float(np.sqrt(variance))


def stated_strengths(election: Election, prior: Prior) -> tuple[Floats, Bools, float]:
    """A prior's strengths, the parties that it covers, and the sd of its top two's log-ratio."""
    (logs,) = log_shares(election, [prior.share])
    known = np.isfinite(logs)
    return centred(logs, known), known, float(prior.sd * np.exp(-np.sort(logs[known])[-2:]).sum())


def readings(election: Election, parameters: Parameters, as_of: dt.date) -> dict[str, Reading]:
    """Approval and growth, as they bear on election day.

    A series is read on each of the last `PHASING` days and averaged, so that a release arrives
    little by little. A single figure counts as it stands.
    """
    found = {}
    for name in PHASING:
        driver: Driver = getattr(parameters.nation, name)
        series = getattr(election.national, f"{name}_by_day")
        if not series:
            value = known_on(getattr(election.national, name), as_of)
            found[name] = Reading(value, *_reverted(value, driver, 0))
            continue
        days, figures = _in_order(election)[name]
        ends = (bisect_right(days, as_of - dt.timedelta(back)) for back in range(PHASING[name]))
        latest = [figures[end - 1] if end else None for end in ends]
        moments = [
            _reverted(each.value, driver, (election.date - (each.known or as_of)).days - AGE[name])
            if each
            else _reverted(None, driver, 0)
            for each in latest
        ]
        value = latest[0].value if latest[0] else None
        found[name] = Reading(value, *np.mean(moments, axis=0).tolist())
    return found


@carried
def _in_order(election: Election) -> dict[str, tuple[list[dt.date], list[Figure[float]]]]:
    """Each series' days and figures, oldest first. Of two on one day, the file's first is last."""
    found = {}
    for name in PHASING:
        series = getattr(election.national, f"{name}_by_day")[::-1]
        figures = sorted(series, key=lambda figure: figure.known or dt.date.min)
        found[name] = [figure.known or dt.date.min for figure in figures], figures
    return found


def _reverted(value: float | None, driver: Driver, days: int) -> tuple[float, float]:
    """The mean and variance of a figure `days` later, as it returns toward its usual value."""
    if value is None:
        return driver.typical, driver.sd**2
    edge, kept = min(max(value, driver.low), driver.high), np.exp(-max(days, 0) / driver.memory)
    # Nothing in the record says what a figure beyond it does, if anything.
    beyond = min(abs(value - edge), abs(edge - driver.typical))
    variance = (1 - kept**2) * driver.sd**2 + (kept * beyond) ** 2
    return driver.typical + kept * (edge - driver.typical), variance


def _presidents_standing(
    election: Election, parameters: Parameters, as_of: dt.date
) -> tuple[float, float]:
    national, fitted = election.national, parameters.nation
    mean = fitted.president + fitted.midterm * national.midterm
    variance = parameters.fundamentals.national**2
    running = known_on(national.president_running, as_of)
    mean += fitted.running * (0.5 if running is None else running)
    variance += fitted.running**2 / 4 * (running is None)
    for name, reading in readings(election, parameters, as_of).items():
        effect = getattr(fitted, name).effect
        mean += effect * reading.mean
        variance += effect**2 * reading.variance
    return mean, variance
