"""The chance of winning each race, which may take more than the most votes."""

import numpy as np

from hustings.engine.arrays import Floats
from hustings.forecasts.estimate import Estimate


def winning_chances(forecast: Estimate) -> Floats:
    """(races and the nation, parties), and 0 for a party that is not running."""
    if not forecast.election.counting.needs:
        return np.nan_to_num(forecast.by_race("win"))
    parties = np.arange(len(forecast.election.sides))
    return np.asarray((forecast.joint.winner[..., None] == parties).mean(axis=0))
