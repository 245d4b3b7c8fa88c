"""What is expected of the national vote before any poll."""

import datetime as dt

import numpy as np

from hustings.elections import Election, known_on
from hustings.elections.schema import Prior
from hustings.engine.arrays import Bools, Floats
from hustings.model.parameters import Parameters
from hustings.model.predictors import centred, log_shares, stated_on


def national_expectation(
    election: Election, parameters: Parameters, as_of: dt.date
) -> tuple[Floats, Bools, float]:
    """The parties' expected strengths, which have a share of their own to go on, and the sd.

        strength = last * log(share last time) + standing, for the president's party
        standing = president + running + midterm + approval * June's + growth * the second quarter's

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


def _presidents_standing(
    election: Election, parameters: Parameters, as_of: dt.date
) -> tuple[float, float]:
    national, fitted = election.national, parameters.nation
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
    return mean, variance
