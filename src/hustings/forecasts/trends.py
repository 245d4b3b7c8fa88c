"""Tables that look back through the polls: paths, house effects, and each poll's treatment."""

import datetime as dt
from collections.abc import Sequence

import numpy as np
import pandas as pd

from hustings.model import Posterior, shares, smoothing
from hustings.model.observations import Observations

DAYS_WITHOUT_POLLS = 90


def trend_table(
    posterior: Posterior,
    races: Sequence[str],
    *,
    start: dt.date | None,
    end: dt.date,
    step: int,
    as_polled: bool,
) -> pd.DataFrame:
    ballots, sample, last = posterior.ballots, posterior.sample, posterior.sample.vote_day
    earliest = int(sample.days_left.max()) if len(sample) else DAYS_WITHOUT_POLLS
    if start is not None:
        earliest = (last - start).days
    latest = (last - end).days
    days_left = np.arange(latest, max(earliest, latest) + 1, step)[::-1]
    places = np.array([ballots.codes.index(race) for race in races])
    columns = shares.over_time(posterior, places, days_left.astype(float), as_polled=as_polled)
    dates = pd.Timestamp(last) - pd.to_timedelta(days_left, unit="D")
    index = pd.MultiIndex.from_product(
        [races, dates, ballots.sides], names=["race", "date", "party"]
    )
    table = pd.DataFrame(columns.reshape(len(columns), -1).T, index, list(shares.COLUMNS))
    return table[np.repeat(ballots.running[places], len(dates), axis=0).ravel()].reset_index()


def house_table(posterior: Posterior, party: str, rival: str) -> pd.DataFrame:
    """Each pollster's tilt toward `party` against `rival`, in the margin of a close race."""
    sample, ballots = posterior.sample, posterior.ballots
    pair = [ballots.sides.index(party), ballots.sides.index(rival)]
    levels = posterior.priors.parties.levels[ballots.nation, pair]
    # That is the slope of their margin in their log-ratio, when they are level.
    rate = (levels.sum() if levels.all() else 1.0) / 2
    effect, sd = (rate * each for each in smoothing.house_effects(posterior, *pair))
    table = pd.DataFrame(
        {
            "pollster": pd.array(sample.pollsters, dtype="str"),
            "polls": np.bincount(sample.pollster, minlength=len(sample.pollsters)),
            "effect": effect,
            "sd": sd,
            "q025": effect - 1.96 * sd,
            "q975": effect + 1.96 * sd,
        }
    )
    return table.sort_values(["polls", "pollster"], ascending=[False, True], ignore_index=True)


def outlier_table(observed: Observations, polls: pd.DataFrame) -> pd.DataFrame:
    """The polls with a figure that counts for under half its weight, furthest out first, and the
    `party` whose figure it is."""
    table = polls.iloc[: len(observed.sample)].assign(
        party=np.array(observed.sample.ballots.sides)[observed.distance.argmax(axis=1)],
        distance=observed.distance.max(axis=1),
        trust=observed.trust.min(axis=1),
    )
    far = table[table["trust"] < 0.5]
    return far.sort_values("distance", ascending=False, kind="stable", ignore_index=True)
