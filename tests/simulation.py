"""Invented elections, and campaigns drawn from the model as the manual states it.

Nothing here calls the model's own code, so that it can serve as a check on it.
"""

import datetime as dt

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from hustings import Election

DAY = dt.date(2030, 11, 5)


def invent_election(races=12, *, partition=True, seed=0, date=DAY, **more):
    rng = np.random.default_rng(seed)
    leans = rng.normal(0, 0.3, races)
    return Election.model_validate(
        {
            "name": f"invented-{date.year}",
            "date": date,
            "partition": partition,
            "parties": {
                "dem": {"name": "Blues", "candidate": "Ada Blue"},
                "rep": {"name": "Reds", "candidate": "Bo Red"},
            },
            "national": {"prior": {"share": 0.5, "sd": 0.03}},
            "races": {
                f"R{index}": {
                    "seats": 1 + index % 5,
                    "weight": 1 + index % 5,
                    "region": f"region {index % 4}",
                    "lean": expit(lean),
                    "earlier_lean": expit(lean + rng.normal(0, 0.1)),
                }
                for index, lean in enumerate(leans)
            },
        }
        | more
    )


def covariance(election, spread, similarity, *, national=None):
    """Between the races, which must each be in a state of their own."""
    races = election.races.values()
    regions = np.array([race.region for race in races], dtype=object)
    leans = np.clip(logit([race.lean.value for race in races]), -0.8, 0.8)
    tents = np.maximum(0, 1 - abs(leans[:, None] - [-0.8, -0.4, 0, 0.4, 0.8]) / 0.4)
    tents /= np.linalg.norm(tents, axis=1)[:, None]
    alike = similarity.region * (regions[:, None] == regions)
    alike = alike + (1 - similarity.region) * tents @ tents.T
    national = spread.national if national is None else national
    return national**2 + spread.similar**2 * alike + spread.race**2 * np.eye(len(leans))


def house_factor(polling, day, firm, race):
    """For each poll, from the weeks in which its firm polled its race, fading with age."""
    newest = np.full((race.max() + 1, firm.max() + 1, day.max() // 7 + 1), np.inf)
    np.minimum.at(newest, (race, firm, day // 7), day)
    ages = newest[race, firm] - newest.min(axis=(1, 2))[race, None]
    activity = np.maximum(np.exp(-ages / 42).sum(axis=1), 0.1)
    return activity ** (-np.where(activity < 1, polling.stale or 0, polling.frequent) / 2)


def simulate(election, parameters, *, polls=300, firms=12, days=(0, 80), seed=0):
    """A table of polls and the true shares by race, for an election that partitions the nation."""
    rng = np.random.default_rng(seed)
    races, fitted, polling = election.races.values(), parameters.fundamentals, parameters.polling
    count = len(races)
    weights = np.array([race.weight for race in races]) / sum(race.weight for race in races)

    tail = parameters.error.tail
    scale = np.exp(tail * rng.normal())

    def draw(spread, size=None, national=None):
        matrix = covariance(election, spread, parameters.similarity, national=national)
        return rng.multivariate_normal(np.zeros(count), matrix, size, method="cholesky")

    centre = fitted.lean * logit([race.lean.value for race in races])
    centre += fitted.earlier_lean * logit([race.earlier_lean.value for race in races])
    for _ in range(20):
        centre -= logit(weights @ expit(centre))
    truth = centre + draw(fitted, national=0.12)
    walk = parameters.walk
    ahead, behind = draw(walk, days[0]), draw(walk, days[1] - days[0])
    steps = np.vstack([np.zeros(count), ahead, behind])
    error = draw(parameters.error, national=parameters.error.national * scale)
    seen = (
        truth + error + parameters.error.lean_slope * np.clip(centre, -1, 1) + steps.cumsum(axis=0)
    )
    nation = logit(expit(seen) @ weights) + parameters.error.national_polls * rng.normal()
    seen = np.column_stack([seen, nation])

    # Each poll takes one day, and no firm polls a race twice on a day.
    shape = (count + count // 4 + 1, firms, days[1] - days[0] + 1)
    race, firm, day = np.unravel_index(rng.choice(np.prod(shape), polls, replace=False), shape)
    race, day = np.minimum(race, count), day + days[0]
    mode, registered = rng.integers(3, size=polls), rng.random(polls) < 0.3
    overall = house_factor(polling, day, firm, 0 * race)
    in_race = house_factor(polling, day, firm, race) * (race < count)
    value = seen[day, race] + rng.normal(0, polling.house, firms)[firm] * overall
    value += rng.normal(0, polling.house_race, (firms, count + 1))[firm, race] * in_race
    value += rng.normal(0, polling.mode, 3)[mode] + rng.normal(0, polling.noise, polls)
    value += registered * rng.normal(polling.registered, polling.population)
    n = rng.choice([400, 800, 1500, 4000], polls)
    effective = np.round(0.9 * n / polling.design_effect).astype(int)
    share = rng.binomial(effective, expit(value)) / effective
    dates = pd.Timestamp(election.date) - pd.to_timedelta(day, unit="D")
    table = pd.DataFrame(
        {
            "race": np.array([*election.races, "US"])[race],
            "pollster": [f"Firm {number}" for number in firm],
            "start": dates,
            "end": dates,
            "n": n.astype(float),
            "population": np.where(registered, "rv", "lv"),
            "mode": np.array(["live", "automated", "online"])[mode],
            "sponsor": None,
            "dem": 0.9 * share,
            "rep": 0.9 * (1 - share),
        }
    ).drop_duplicates(["race", "pollster", "end"], ignore_index=True)
    shares = pd.Series([*expit(truth), weights @ expit(truth)], index=[*election.races, "US"])
    return table, shares
