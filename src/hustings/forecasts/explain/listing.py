"""Polls as published, each with the figures of the two parties that are being compared."""

import numpy as np
import pandas as pd

from hustings.engine.arrays import Floats, Ints
from hustings.forecasts.estimate import Estimate

POLL_COLUMNS = ["id", "race", "pollster", "start", "end", "n", "population", "mode", "sponsor"]


def listing(forecast: Estimate, polls: Ints, party: Ints, rival: Ints) -> pd.DataFrame:
    """Some polls with each one's `party` and `rival`, and their shares as `first` and `second`."""
    published, sides = forecast.posterior.sample.published, np.array(forecast.election.sides)
    table = forecast.polls.table[POLL_COLUMNS].take(polls).reset_index(drop=True)
    if forecast.election.counting.rule == "two-round":
        sample = forecast.posterior.sample
        table["round"] = 1 + (sample.race[polls] > sample.ballots.nation)
    return table.assign(
        party=pd.array(sides[party], dtype="str"),
        rival=pd.array(sides[rival], dtype="str"),
        first=published[polls, party],
        second=published[polls, rival],
    )


def with_own_leaders(forecast: Estimate, polls: Ints) -> tuple[Ints, Ints]:
    """The two that each poll is about: its race's leaders if it lists them, else its own."""
    sample, usual = forecast.posterior.sample, forecast.contrasts
    race = np.minimum(sample.race[polls], sample.ballots.nation)
    pair = np.column_stack([usual.party[race], usual.rival[race]])
    shares = np.where(sample.counted[polls], sample.published[polls], -1.0)
    own = np.argsort(-shares, axis=1, kind="stable")[:, :2]
    lists_both = np.take_along_axis(sample.counted[polls], pair, axis=1).all(axis=1, keepdims=True)
    party, rival = np.where(lists_both, pair, own).T
    return party, rival


def decided(forecast: Estimate, polls: Ints) -> Floats:
    """The share in each poll that names someone on the ballot."""
    sample = forecast.posterior.sample
    running = sample.ballots.running[sample.race[polls]]
    return np.asarray(np.maximum(np.nansum(sample.published[polls] * running, axis=1), 1e-9))
