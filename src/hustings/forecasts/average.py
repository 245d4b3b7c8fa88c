"""The polling average of one race, without an election file."""

import datetime as dt
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hustings.datasets import read_polls
from hustings.elections import NATION, Election, builtin_names, find_race, load_election
from hustings.elections.schema import Candidate, Party, Race
from hustings.errors import InputError
from hustings.forecasts import caveats, trends
from hustings.forecasts.dates import parse_day
from hustings.forecasts.exports import records
from hustings.forecasts.history import MAX_DAYS
from hustings.model import Posterior, default_parameters, solve
from hustings.model.posterior import VAGUE
from hustings.polls import Polls
from hustings.polls.pollsters import Aliases

SIDES = ("first", "second")
UNNAMED = "the race"
MAX_NAME = 300
# Races move at very different speeds, so the polls choose among these multiples of the usual one.
SPEEDS = (0.5, 1.0, 2.0, 4.0, 8.0)
SPEED_PRIOR_SD = 0.7
# How quickly the share who name neither candidate is followed, in days.
UNDECIDED_DAYS = 14.0
ANOTHER_RACE = "another race"


@dataclass(frozen=True, eq=False)
class Average:
    """What a typical pollster would find, net of each firm's own tilt.

    Attributes:
        trend: A row a day: `date`, each candidate's share as polls publish it (`first`, `second`),
            and the first one's `margin` with its 95% band (`low`, `high`). The band is the doubt
            about the average, and leaves out the error that all polls share.
    """

    candidates: tuple[str, str]
    race: str
    as_of: dt.date
    polls: Polls
    trend: pd.DataFrame
    house_effects: pd.DataFrame
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, object]:
        """The summary that `hustings average --json` prints."""
        days = records(self.trend.assign(date=self.trend["date"].dt.strftime("%Y-%m-%d")))
        return {
            "race": self.race,
            "as_of": self.as_of.isoformat(),
            "candidates": dict(zip(SIDES, self.candidates, strict=True)),
            "polls": {"read": self.polls.rows_read, "used": len(self.polls)},
            "average": days[-1],
            "trend": days,
            "notes": list(self.notes),
        }


def average(
    source: object,
    candidates: Sequence[str],
    *,
    race: str | None = None,
    as_of: str | dt.date | None = None,
    columns: Mapping[str, str] | None = None,
    ignore: Collection[str] = (),
    day_first: bool | None = None,
    year: int | None = None,
    aliases: Aliases | None = None,
    skip_bad: bool = False,
) -> Average:
    """Average one race's polls, up to `as_of` or else the newest poll.

    Args:
        source: Anything that `read_polls` takes.
        candidates: Two names, as the file has them.
        race: Which race, where the file holds several. `US` is the nation.
        columns: As for `read_polls`. A candidate's role is their name, or `first` or `second`.
        ignore, day_first, year, aliases, skip_bad: As for `read_polls`.
    """
    if (
        isinstance(candidates, str)
        or len({name.strip().casefold() for name in candidates} - {""}) != 2
    ):
        raise InputError("Name two different candidates, as the file has them.")
    if len(candidates) > 2 or max(map(len, [*candidates, race or ""])) > MAX_NAME:
        raise InputError(f"Give just two names, each of at most {MAX_NAME} characters.")
    first, second = (name.strip() for name in candidates)
    day = dt.date.today() if as_of is None else parse_day(as_of)
    stand_in, code = _stand_in((first, second), race, day)
    sides = {first.casefold(): SIDES[0], second.casefold(): SIDES[1]}
    polls = read_polls(
        source,
        election=stand_in,
        race=code,
        columns={sides.get(role.casefold(), role): name for role, name in (columns or {}).items()},
        ignore=ignore,
        day_first=day_first,
        year=year,
        aliases=aliases,
        skip_bad=skip_bad,
        any_contest=True,
    ).as_of(day)
    code = code if race else _only_race(polls)
    polls = polls.outside({*stand_in.races, NATION} - {code}, reason=ANOTHER_RACE)
    if not len(polls):
        raise InputError(f"No poll of that race had come out by {day}. Check --race and --as-of.")
    newest = polls.table["end"].max().date()
    day = newest if as_of is None else day
    if (day - newest).days > MAX_DAYS:
        raise InputError(
            f"The as-of date {day} is over {MAX_DAYS:,} days after the newest poll, of {newest}. "
            "Check its year, or leave it out."
        )
    name = stand_in.race_name(code)
    election = stand_in.model_copy(update={"date": day, "races": {UNNAMED: Race(name=name)}})
    table = polls.table.assign(race=UNNAMED)
    posterior = _solve(election, table)
    notes = (
        *caveats.staleness(newest, day, day),
        *caveats.outliers(election, trends.outlier_table(posterior.observations, table)),
        *polls.notes,
    )
    trend = _trend(posterior, table, day)
    return Average(
        (first, second), name, day, polls, trend, trends.house_table(posterior, *SIDES), notes
    )


def _stand_in(names: tuple[str, str], race: str | None, day: dt.date) -> tuple[Election, str]:
    """An election to read the file against, with the states for races; and the race's code."""
    states = load_election(max(name for name in builtin_names() if "president" in name))
    races = {
        code: Race(name=each.name, aliases=each.aliases) for code, each in states.races.items()
    }
    try:
        code = find_race(states, race) if race else UNNAMED
    except InputError:
        code = UNNAMED
    if code == UNNAMED:
        races[code] = Race(name=race or "The race")
    elif code != NATION:
        # Other states' rows are then not read, so their namesakes and typos stop nothing.
        races = {code: races[code]}
    parties = {
        side: Party(name=name, candidate=Candidate(name=name, short=name))
        for side, name in zip(SIDES, names, strict=True)
    }
    title = " v ".join(names)[:MAX_NAME]
    return Election(name=title, date=day, parties=parties, races=races), code


def _only_race(polls: Polls) -> str:
    """The file's one race, or the nation if it has several."""
    races = sorted(polls.table["race"].unique())
    # The reader knows only the states by name, and has left out any other race.
    unlisted = (polls.ledger["reason"] == ANOTHER_RACE).any()
    if len(races) + unlisted > 1 and NATION not in races:
        listed = ", ".join(races[:6]) + (", ..." if len(races) > 6 or unlisted else "")
        raise InputError(f"The polls cover several races ({listed}). Choose one with --race.")
    return str(races[0]) if len(races) == 1 else NATION


def _solve(election: Election, table: pd.DataFrame) -> Posterior:
    usual = default_parameters(election, election.date)

    def at(speed: float) -> tuple[float, Posterior]:
        walk = {
            f"walk.{part}": speed * usual.get(f"walk.{part}")
            for part in ("national", "similar", "race")
        }
        # With nothing but polls to go on, there is no telling what error they share.
        plain = {"error.lean_slope": 0.0, "error.tail": 0.0}
        # Nor is any result expected, so a landslide is no outlier.
        plain["fundamentals.no_lean"] = VAGUE
        posterior = solve(election, table, usual.replace(walk | plain), election.date, view="polls")
        return posterior.log_likelihood - (np.log(speed) / SPEED_PRIOR_SD) ** 2 / 2, posterior

    return max(map(at, SPEEDS), key=lambda pair: pair[0])[1]


def _trend(posterior: Posterior, table: pd.DataFrame, day: dt.date) -> pd.DataFrame:
    path = trends.trend_table(posterior, [UNNAMED], start=None, end=day, step=1, as_polled=True)
    path = path[path["party"] == SIDES[0]].reset_index(drop=True)
    sample, weight = posterior.sample, 1 / posterior.observations.noise
    days, place = np.unique(sample.days_left, return_inverse=True)
    apart = np.abs(np.arange(len(path))[::-1, None] - days)
    nearness = np.exp((apart.min(axis=1, keepdims=True) - apart) / UNDECIDED_DAYS)
    totals = np.bincount(place, weight * sample.published.sum(axis=1))
    decided = nearness @ totals / (nearness @ np.bincount(place, weight))
    margins = {"margin": "share", "low": "q025", "high": "q975"}
    return pd.DataFrame(
        {
            "date": path["date"],
            "first": decided * path["share"],
            "second": decided * (1 - path["share"]),
            **{name: decided * (2 * path[column] - 1) for name, column in margins.items()},
        }
    )
