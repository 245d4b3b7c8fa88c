"""Invented races of many candidates, and forecasts made straight from a table of polls."""

import datetime as dt
from types import SimpleNamespace

import numpy as np
import pandas as pd
from simulation import DAY

import hustings

START = hustings.load_parameters("starting")
# A local race: nothing is expected of it, and it has no error that the file could foresee.
LOCAL = START.replace({"fundamentals.national": 0.3})
NAMES = "abcdefghijkl"


def field(count, **more):
    """One race of `count` candidates, whose keys are letters."""
    parties = {key: {"candidate": f"Pat {key.upper()}"} for key in NAMES[:count]}
    return hustings.load_election({"name": "field", "date": DAY, "parties": parties} | more)


def table_of(shares, *, race="national", days_left=1, n=1000.0, firms=None, **more):
    """A poll for each dict of percentages, a day apart, each by its own firm by default."""
    dates = pd.Timestamp(DAY) - pd.to_timedelta(days_left + np.arange(len(shares)) % 40, unit="D")
    about = {
        "id": [f"{race}/{days_left}/{index}" for index in range(len(shares))],
        "race": race,
        "pollster": firms or [f"Firm {index}" for index in range(len(shares))],
        "start": dates,
        "end": dates,
        "n": n,
        "population": "lv",
        "mode": None,
        "sponsor": None,
    }
    return pd.concat([pd.DataFrame(about | more), pd.DataFrame(shares) / 100], axis=1)


def forecast_of(election, table, as_of=DAY, parameters=LOCAL, **options):
    """A forecast that takes the table as it is, with none of the reader's choices."""
    table = table.reindex(columns=list(dict.fromkeys([*table, "id", *election.sides])))
    return hustings.Forecast(
        election, Given(table.reset_index(drop=True)), as_of, parameters, **options
    )


class Given(SimpleNamespace):
    """As much of `Polls` as a forecast needs."""

    def __init__(self, table):
        none = hustings.Polls.none(field(2))
        unread = {name: getattr(none, name) for name in ("outsiders", "matchups", "notes")}
        super().__init__(table=table, rows_read=len(table), **unread)
        self.versions, self.chosen = table, np.arange(len(table))
        self.shares = {name: table[name].to_numpy(float) for name in table.select_dtypes("number")}

    def as_of(self, day):
        return Given(self.table[self.table["end"] <= pd.Timestamp(day)].reset_index(drop=True))

    def outside(self, races, reason):
        return Given(self.table[~self.table["race"].isin(races)].reset_index(drop=True))


def column(forecast, name, race="national"):
    return forecast.races.query("race == @race").set_index("party")[name]


def days_before(days):
    return DAY - dt.timedelta(days=days)
