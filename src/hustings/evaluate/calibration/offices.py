"""How far the offices on one ballot have missed together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hustings.evaluate.calibration.national_error import Misses
from hustings.evaluate.calibration.past import Past
from hustings.model import Parameters

LATE_DAYS = 21
# The starting correlation counts as this many pairs of years, or of races.
PRIOR_PAIRS = 4
KINDS_OF_RACE = 4


def fit_offices(elections: Sequence[Past], start: Parameters) -> dict[str, Any]:
    """The correlation of late polls' errors between offices: each year's mean, and the rest.

    The polls' own scatter is taken out of the races' errors, or it would dilute `state`.
    """
    tables = [_late_errors(past) for past in elections if past.sample is not None]
    if len({past.election.office for past in elections if past.sample is not None}) < 2:
        return {}
    races = pd.concat(tables).groupby(["date", "office", "state"])["error"]
    errors = races.mean()
    national = errors.groupby(["date", "office"]).mean()
    scatter = (races.var().mean() / races.size()).mean()
    reliability = float(np.clip(np.nan_to_num(1 - scatter / (errors - national).var()), 0.3, 1))
    return {
        "offices.national": _correlation(national, start.offices.national, 1.0),
        "offices.state": _correlation(errors - national, start.offices.state, reliability),
        "offices.source": "Correlation of the errors of the last three weeks' polls",
    }


def yearly_misses(elections: Sequence[Past], start: Parameters) -> Misses:
    """The mean error of these elections' late polls, once for each election day."""
    tables = [_late_errors(past) for past in elections if past.sample is not None]
    if not tables:
        return Misses.joined([])
    years = pd.concat(tables).groupby(["date", "state"])["error"].mean().groupby("date")
    # A few kinds of race do not average away the error that similar races share.
    variance = years.sem() ** 2 + start.error.similar**2 / KINDS_OF_RACE
    return Misses(
        years.mean()[variance.notna()].to_numpy(float), np.asarray(variance.dropna(), float)
    )


def _late_errors(past: Past) -> pd.DataFrame:
    sample, races = past.sample, list(past.election.races.values())
    assert sample is not None
    first, second = map(past.election.sides.index, past.election.main_parties[:2])
    ratios = (
        sample.published[:, first]
        / np.where(sample.published > 0, sample.published, np.nan)[:, second]
    )
    late = (sample.days_left <= LATE_DAYS) & (sample.race < len(races)) & (ratios > 0)
    result = past.result[sample.race[late]]
    return pd.DataFrame(
        {
            "date": past.election.date,
            "office": past.election.office,
            "state": [races[race].state for race in sample.race[late]],
            "error": np.log(ratios[late]) - result[:, first] + result[:, second],
        }
    )


def _correlation(errors: "pd.Series[float]", prior: float, reliability: float) -> float:
    """Around zero, over every pair of offices in the same place, each place counting once."""
    table = errors.unstack("office")
    standard = (table / np.sqrt((table**2).mean())).dropna(thresh=2)
    squares, number = (standard**2).sum(axis=1), standard.count(axis=1)
    products = (standard.sum(axis=1) ** 2 - squares) / (number * (number - 1))
    together = products.sum() / reliability + PRIOR_PAIRS * prior
    return float(np.clip(together / ((squares / number).sum() + PRIOR_PAIRS), 0.0, 0.95))
