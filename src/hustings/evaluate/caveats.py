"""What a reader of a backtest should be told."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from hustings import wording
from hustings.evaluate.cases import Case
from hustings.forecasts import Forecast
from hustings.forecasts.caveats import staleness


def of_case(case: Case) -> list[str]:
    """Where end dates stand in for publication dates, polls stop short, or seats are unknown."""
    election, table = case.election, case.polls.as_of(case.election.date).table
    undated, notes = int(table["published"].isna().sum()), []
    if undated:
        some = "" if undated == len(table) else f"{undated:,} of "
        notes.append(
            f"{election.name}: end dates stand in for publication dates in {some}its "
            f"{wording.count(len(table), 'poll')}, so a replay sees those a little early."
        )
    if len(table):
        stale = staleness(table["end"].max().date(), election.date, election.date)
        notes += [f"{election.name}, on election day: {note}" for note in stale]
    if election.counting.is_parliament and not case.results.seats:
        notes.append(f"{election.name}: seats are not scored. Add a `seats` column to its results.")
    return notes


def vintage(forecast: Forecast) -> dict[str, Any]:
    """The name of the forecast's `parameters`, and whether they were fitted with `hindsight`."""
    parameters = forecast.parameters
    late = parameters.known is not None and parameters.known > forecast.as_of
    return {
        "parameters": parameters.name,
        "hindsight": late or forecast.election.name in parameters.fitted_on,
    }


def of_horizons(horizons: pd.DataFrame) -> list[str]:
    notes = [
        f"{election} is not scored at {_listed(days)} days: no race had been polled by then."
        for election, days in horizons[~horizons["reached"]].groupby("election")["days"]
    ]
    late = horizons[horizons["reached"] & horizons["hindsight"]]
    return notes + [
        f"{election}: the parameters {name!r} were fitted on results not yet known, so these "
        "scores are hindsight."
        for election, name in late[["election", "parameters"]].drop_duplicates().to_numpy()
    ]


def of_forecasts(forecasts: pd.DataFrame, own: Mapping[str, Sequence[pd.DataFrame]]) -> list[str]:
    """Forecasters that skip races, and those of the user's without dates or on none of the days."""
    scored = forecasts[forecasts["scored"]]
    counts = scored.groupby(["election", "forecaster", "days"], sort=False)["race"].nunique()
    fewest = counts.groupby(["election", "forecaster"], sort=False).min().reset_index(name="races")
    fewest["most"] = fewest["election"].map(counts.groupby("election").max())
    notes = [
        f"{election}: {forecaster} covers as few as {races} of the {most} races, so its scores "
        "are not like for like. The comparisons use only the races that both forecast."
        for election, forecaster, races, most in fewest.to_numpy()
        if races < most
    ]
    crowded = scored[~scored["duel"] & scored["share"].notna()]
    for election, table in crowded.groupby("election", sort=False):
        listed = table.groupby(["forecaster", "days"], sort=False)["party"].nunique()
        short = listed[listed < listed.groupby("days").transform("max")]
        notes += [
            f"{election}: {forecaster} leaves out some parties, so its errors are not like for "
            "like. The comparisons use only the parties that both forecast."
            for forecaster in short.index.unique("forecaster")
        ]
    present = set(zip(fewest["election"], fewest["forecaster"], strict=True))
    for election, tables in own.items():
        for table in tables:
            for forecaster in table["forecaster"].unique():
                if not table["dated"].any():
                    notes.append(
                        f"{forecaster} has no `date` column, so it counts as made on election day."
                    )
                if (election, forecaster) not in present:
                    notes.append(f"{election}: {forecaster} has no forecast on these days.")
    return notes


def _listed(days: Iterable[int]) -> str:
    """
    >>> _listed([60, 30]), _listed(range(22, 150))
    ('30, 60', '22 to 149')
    """
    ranked = sorted(days)
    return f"{ranked[0]} to {ranked[-1]}" if len(ranked) > 4 else ", ".join(map(str, ranked))
