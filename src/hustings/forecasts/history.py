"""The forecast as it would have been on each earlier day."""

import datetime as dt
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from hustings.elections import Election
from hustings.elections.fields import known_on
from hustings.errors import InputError
from hustings.model import default_parameters
from hustings.polls import Polls

if TYPE_CHECKING:
    from hustings.forecasts.result import Forecast

MAX_DAYS = 1500
# Enough drawn shares for a line on a chart. Every day has the same normals, so the line is smooth.
DRAWN_SHARES = 500_000
MIN_DRAWS = 3000


def settled_races(election: Election, day: dt.date) -> dict[str, str]:
    """The races whose winner was known by `day`, with the winner's party."""
    winners = {code: known_on(race.settled, day) for code, race in election.races.items()}
    return {code: side for code, side in winners.items() if side}


def usable(polls: Polls, election: Election, day: dt.date) -> Polls:
    """The polls that had come out by `day`, of races still in doubt."""
    return polls.as_of(day).outside(settled_races(election, day), reason="the race is settled")


def rewound(forecast: "Forecast", day: dt.date) -> "Forecast":
    if day > forecast.as_of:
        raise InputError(f"{day} is after this forecast's date, {forecast.as_of}. Go back, not on.")
    parameters = forecast.parameters
    if parameters.known and day < parameters.known <= forecast.as_of:
        parameters = default_parameters(forecast.election, day)
    polls = usable(forecast.polls, forecast.election, day)
    return replace(forecast, polls=polls, as_of=day, parameters=parameters)


def history_table(forecast: "Forecast", days: int, step: int) -> pd.DataFrame:
    if not (0 <= days <= MAX_DAYS and step >= 1):
        raise InputError(f"days must be from 0 to {MAX_DAYS:,}, and step 1 or more.")
    enough = max(DRAWN_SHARES // len(forecast.election.races), MIN_DRAWS)
    light = replace(forecast, draw_count=min(enough, forecast.draw_count))
    outcomes = {}
    for back in reversed(range(0, days + 1, step)):
        day = forecast.as_of - dt.timedelta(days=back)
        outcomes[pd.Timestamp(day)] = (rewound(light, day) if back else forecast).outcome
    return pd.concat(outcomes, names=["date"]).reset_index(level="date").reset_index(drop=True)
