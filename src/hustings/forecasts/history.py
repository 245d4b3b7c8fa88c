"""The forecast as it would have been on each earlier day."""

import datetime as dt
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeAlias, TypeVar

import pandas as pd

from hustings import engine
from hustings.elections import NATION, Election
from hustings.elections.nominations import nominated_by
from hustings.errors import InputError
from hustings.forecasts.estimate import Estimate
from hustings.model import default_parameters
from hustings.polls import Polls
from hustings.workers import shared_out

MAX_DAYS = 1500
# Enough drawn shares for a line on a chart. Every day has the same normals, so the line is smooth.
DRAWN_SHARES = 500_000
MIN_DRAWS = 3000
AnyEstimate = TypeVar("AnyEstimate", bound=Estimate)
# A history that is under way. Calling it finishes it.
History: TypeAlias = Callable[[], pd.DataFrame]


def unopposed_races(election: Election, day: dt.date) -> list[str]:
    return [code for code in election.races if election.unopposed(code, day)]


def usable(polls: Polls, election: Election, day: dt.date) -> Polls:
    """The polls that had come out by `day`, of races that are contested."""
    polls = polls.as_of(day)
    if _is_apart_from_nation(election) and set(polls.table["race"]) > {NATION}:
        return polls.outside([NATION], reason="a national poll, in one place's primary")
    return polls.outside(unopposed_races(election, day), reason="the race is settled")


def _is_apart_from_nation(election: Election) -> bool:
    """Whether it is one place's primary, with no `lean` to say how it differs from the nation."""
    race, *others = election.races.values()
    return election.kind == "primary" and not (others or race.lean or election.partition)


def rewound(forecast: AnyEstimate, day: dt.date) -> AnyEstimate:
    if day > forecast.as_of:
        raise InputError(f"{day} is after this forecast's date, {forecast.as_of}. Go back, not on.")
    parameters = forecast.parameters
    if parameters.known and day < parameters.known <= forecast.as_of:
        parameters = default_parameters(forecast.election, day)
    polls = usable(forecast.polls, forecast.election, day)
    election = nominated_by(forecast.election, day)
    return forecast.refitted(election=election, polls=polls, as_of=day, parameters=parameters)


def lightened(forecast: AnyEstimate, shares: int = DRAWN_SHARES) -> AnyEstimate:
    """The forecast with only as many draws as it takes to see how it moves."""
    election = forecast.election
    enough = max(shares // len(election.races), MIN_DRAWS)
    if election.counting.districts:
        enough = min(DRAWN_SHARES // len(election.counting.districts), MIN_DRAWS)
    return forecast.refitted(draw_count=enough) if enough < forecast.draw_count else forecast


@contextmanager
def begun(forecast: Estimate, days: int, step: int) -> Iterator[History]:
    """Start on a history. Any spare cores work on it while the caller does something else."""
    if not (0 <= days <= MAX_DAYS and step >= 1):
        raise InputError(f"days must be from 0 to {MAX_DAYS:,}, and step 1 or more.")
    dates = [forecast.as_of - dt.timedelta(back) for back in reversed(range(0, days + 1, step))]
    with shared_out(partial(_outcome_on, lightened(forecast)), dates[:-1]) as earlier:

        def finished() -> pd.DataFrame:
            tables = [*earlier, forecast.outcome]
            joined = pd.concat(tables, keys=list(map(pd.Timestamp, dates)), names=["date"])
            return joined.reset_index(level="date").reset_index(drop=True)

        yield finished


@engine.one_thread()
def _outcome_on(forecast: Estimate, day: dt.date) -> pd.DataFrame:
    return rewound(forecast, day).outcome
