"""The history of American elections before a given one, from the public data."""

import datetime as dt
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import logit

from hustings import datasets, us, world
from hustings.elections.schema import Predictor
from hustings.evaluate.calibration.learning import History
from hustings.evaluate.calibration.nation import BEFORE_DAYS, DRIVERS, ERA
from hustings.evaluate.calibration.national_error import Misses
from hustings.evaluate.calibration.past import Past
from hustings.evaluate.cases import CERTIFIED
from hustings.evaluate.records import pollster_records
from hustings.model import load_parameters
from hustings.us.law import election_day
from hustings.us.record import LAST_YEAR
from hustings.us.scoring import dated_poll_set

FIRST_YEAR = {"president": 1980, "senate": 1998, "governor": 1998, "house": 1994}
# Races' own polls are on file from this year. Earlier errors come from the long record.
FIRST_POLLED = 1998
# Until this year the South gave the Democrats the House vote, whoever was president.
SOUTH_REALIGNED = 1994
MIN_RACES = 3
LATE_DAYS = 14


def history_before(office: str, day: dt.date) -> History:
    """Everything about `office` that was certified by `day`."""
    own = _elections(office, day)
    others = [past for other in FIRST_YEAR if other != office for past in _elections(other, day)]
    states, nothing = _long_record("president", day), Misses.joined([])
    return History(
        elections=own,
        related=others,
        ballot=[*own, *others],
        nation=_national_votes(office, day),
        records=_records(day),
        earlier=states if office == "president" else nothing,
        elsewhere=[
            nothing if office == "president" else states,
            _long_record("house", day),
            _abroad(day),
        ],
    )


def _elections(office: str, day: dt.date) -> list[Past]:
    years = range(FIRST_YEAR[office], LAST_YEAR + 1, 4 if office == "president" else 2)
    return [_past(office, year) for year in years if election_day(year) + CERTIFIED <= day]


@cache
def _past(office: str, year: int) -> Past:
    election = datasets.derive_election(office, year)
    # What a trait was worth is learned at its full value, even in a year that made no use of it.
    traits = {name: Predictor() for race in election.races.values() for name in race.traits}
    election, polls = election.model_copy(update={"predictors": traits}), None
    if election.dataset:
        found = datasets.public_polls(election, dataset=dated_poll_set(election))
        polls = found.as_of(election.date).table
    return Past(election, polls, datasets.results(election)["share"])


_votes, _errors = cache(us.national_votes), cache(us.polling_errors)


def _certified(years: pd.DataFrame, day: dt.date) -> pd.DataFrame:
    return years[years["date"] + CERTIFIED <= pd.Timestamp(day)]


def _national_votes(office: str, day: dt.date) -> pd.DataFrame | None:
    # The national House vote is the nation of all three other offices.
    vote = "president" if office == "president" else "house"
    before = _votes(vote, days=1 + BEFORE_DAYS)[list(DRIVERS)].add_suffix("_before")
    years = _certified(_votes(vote).join(before), day)
    if years.empty:
        return None
    sign = np.where(years["president_party"] == "dem", 1, -1)
    years = years.assign(share=0.5 + sign * (years["share"] - 0.5))
    if vote == "president":
        return years.drop(columns="midterm").rename(columns={"president_running": "running"})
    return years.assign(**{ERA: sign * (years.index < SOUTH_REALIGNED)})


def _long_record(vote: str, day: dt.date) -> Misses:
    """The errors of the states' polling averages, or of the generic ballot, before 1998."""
    years = _certified(_errors(vote), day).loc[: FIRST_POLLED - 1]
    error = logit(years["poll"].to_numpy()) - logit(years["share"].to_numpy())
    variance = _scatter(years["count"].to_numpy(), years["age"].to_numpy())
    if vote == "house" and len(years):
        # Those polls were of all adults, and leaned to the Democrats year after year.
        error -= error.mean()
    return Misses(error, variance)


def _abroad(day: dt.date) -> Misses:
    """The errors between the two parties that led the polls, in other countries' elections."""
    return Misses.joined([miss for date, miss in _foreign_misses() if date + CERTIFIED <= day])


@cache
def _foreign_misses() -> list[tuple[dt.date, Misses]]:
    found = []
    for past in world.past_elections():
        age = (pd.Timestamp(past.election.date) - past.polls["end"]).dt.days
        top = past.plain_average().reindex(list(past.election.parties)).dropna().nlargest(2)
        if past.level in ("parliament", "president") and len(top) == 2:
            error = -np.diff(np.log((top / past.result[top.index]).to_numpy()))
            firms = past.polls["pollster"][age <= LATE_DAYS].nunique()
            variance = _scatter(np.array([firms]), np.array([age[age <= LATE_DAYS].mean()]))
            found.append((past.election.date, Misses(error, variance)))
    return found


def _scatter(count: np.ndarray, age: np.ndarray) -> np.ndarray:
    """The variance that an average of `count` polls, `age` days old, has without a shared error."""
    start = load_parameters("starting")
    each = 4 / start.polling.default_n + start.polling.noise**2 + start.polling.house**2
    return np.asarray(each / count + start.walk.national**2 * age)


@cache
def _records(day: dt.date) -> dict[str, float]:
    records = pollster_records(before=day).query(f"races >= {MIN_RACES}").sort_index()
    return dict(zip(records.index, records["house"].round(4), strict=True))
