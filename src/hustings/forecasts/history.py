"""The forecast as it would have been on each earlier day."""

import datetime as dt
from typing import TypeVar

import pandas as pd

from hustings.carrying import carrying
from hustings.elections import NATION, Election
from hustings.elections.nominations import nominated_by
from hustings.errors import InputError
from hustings.forecasts.estimate import Estimate
from hustings.model import default_parameters
from hustings.polls import Polls

MAX_DAYS = 1500
# Enough drawn shares for a line on a chart. Every day has the same normals, so the line is smooth.
DRAWN_SHARES = 500_000
MIN_DRAWS = 3000
AnyEstimate = TypeVar("AnyEstimate", bound=Estimate)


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


def lightened(forecast: AnyEstimate) -> AnyEstimate:
    """The forecast with only as many draws as it takes to see how it moves."""
    election = forecast.election
    enough = max(DRAWN_SHARES // len(election.races), MIN_DRAWS)
    if election.counting.districts:
        enough = min(DRAWN_SHARES // len(election.counting.districts), MIN_DRAWS)
    return forecast.refitted(draw_count=min(enough, forecast.draw_count))


@carrying()
def history_table(forecast: Estimate, days: int, step: int) -> pd.DataFrame:
    if not (0 <= days <= MAX_DAYS and step >= 1):
        raise InputError(f"days must be from 0 to {MAX_DAYS:,}, and step 1 or more.")
    light, outcomes = lightened(forecast), {}
    for back in reversed(range(0, days + 1, step)):
        day = forecast.as_of - dt.timedelta(days=back)
        outcomes[pd.Timestamp(day)] = (rewound(light, day) if back else forecast).outcome
    return pd.concat(outcomes, names=["date"]).reset_index(level="date").reset_index(drop=True)
