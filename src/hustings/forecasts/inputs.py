"""From what a user has to hand to a `Forecast`."""

import datetime as dt
from pathlib import Path
from typing import Any

from hustings import datasets
from hustings.elections import NATION, Election, ElectionSource, load_election
from hustings.elections.nominations import nominated_by
from hustings.errors import InputError
from hustings.forecasts.dates import parse_day
from hustings.forecasts.estimate import DRAWS
from hustings.forecasts.history import usable
from hustings.forecasts.result import Forecast
from hustings.model import Parameters, default_parameters, load_parameters
from hustings.polls import Polls
from hustings.polls.contenders import refuse_missing_contenders
from hustings.polls.races import lone_race

EARLIEST_YEARS = 10


def forecast(
    election: ElectionSource,
    polls: Any = None,
    *,
    as_of: str | dt.date | None = None,
    parameters: str | Path | Parameters | None = None,
    seed: int = 0,
    draws: int = DRAWS,
) -> Forecast:
    """Forecast an election from the polls available on one day.

    The model is linear and Gaussian given its scales, so the posterior is computed, not sampled.
    For each party, up to a constant for each poll,

        log share in a poll = opinion[race, day] + error[race] + the poll's effects + noise
        opinion[race, day] = opinion[race, day + 1] + a step of a random walk
        opinion[race, election day] ~ normal(fundamentals)

    Args:
        election: A built-in name, a TOML file, a dict of its keys or an `Election`.
        polls: `Polls`, or anything that `read_polls` takes. By default the election's public data
            set, and no polls where it has none.
        as_of: By default today, or election day (that of the first round) if all is past.
        parameters: By default the latest vintage fitted before `as_of`.
        seed: For the draws.
        draws: How many joint draws stand behind the seats and the outcome.

    Returns:
        The forecast, whose tables are worked out on first use.

    Examples:
        >>> forecast("us-president-2028", as_of="2026-01-01").outcome.party.tolist()
        ['dem', 'rep', 'tie']
    """
    election = load_election(election)
    day = forecast_day(election, as_of)
    chosen = load_parameters(parameters) if parameters else default_parameters(election, day)
    available = usable(polls_for(election, polls), election, day)
    _refuse_stray_national_polls(election, available)
    refuse_missing_contenders(available, election)
    return Forecast(nominated_by(election, day), available, day, chosen, seed, draws)


def forecast_day(election: Election, as_of: str | dt.date | None) -> dt.date:
    if as_of is None:
        today = dt.date.today()
        return today if today <= election.last_day else election.date
    day = parse_day(as_of)
    if day > election.last_day:
        raise InputError(
            f"The as-of date {day} is after the election, on {election.last_day}. "
            "Give that day or an earlier one, or leave it out."
        )
    if election.date.year - day.year > EARLIEST_YEARS:
        raise InputError(
            f"The as-of date {day} is over {EARLIEST_YEARS} years before the election, on "
            f"{election.date}. Check its year."
        )
    return day


def _refuse_stray_national_polls(election: Election, polls: Polls) -> None:
    """A referendum's polls are often labelled national, and would then barely move its one race."""
    if (code := lone_race(election)) and (polls.table["race"] == NATION).any():
        raise InputError(
            f"Some polls are marked as national, and {election.name} has one race, {code}, with "
            "no `lean` to tie it to the nation. If they are polls of that race, add --ignore race "
            "and leave out --race. If not, remove them or give the race a `lean`."
        )


def polls_for(election: Election, polls: Any) -> Polls:
    if polls is None:
        return datasets.public_polls(election) if election.dataset else Polls.none(election)
    if not isinstance(polls, Polls):
        return datasets.read_polls(polls, election=election)
    if polls.election != election.name or not set(election.parties) <= set(polls.sides):
        raise InputError(
            f"These polls were read for {polls.election}, not {election.name}. "
            f"Read them again with election={election.name!r}."
        )
    if strangers := set(polls.table["race"].unique()) - {*election.races, NATION}:
        raise InputError(
            f"{election.name} has no race {min(strangers)!r}, which these polls cover. "
            "Read them again against this election."
        )
    return polls
