"""A forecast as JSON, CSV and labelled arrays."""

import datetime as dt
import json
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hustings.elections import NATION, OTHER
from hustings.engine.arrays import Ints
from hustings.errors import InputError
from hustings.forecasts import trends
from hustings.forecasts.columns import column_key
from hustings.forecasts.estimate import Estimate
from hustings.output import csv_text

if TYPE_CHECKING:
    import xarray

SAVED_NAME = "saved.json"
TREND_FILES = ("trend.csv", "trend_without_what_if.csv")
# The trend file is weekly for the last year, or coarser where that would pass this many points.
TREND_WEEKS, TREND_POINTS = 52, 6000


def records(table: pd.DataFrame) -> list[dict[Hashable, Any]]:
    """Rows as JSON takes them, with dates as text and None for what is missing."""
    dates = table.select_dtypes("datetime")
    table = table.assign(**{name: dates[name].dt.strftime("%Y-%m-%d") for name in dates.columns})
    return table.astype(object).where(table.notna(), None).to_dict("records")


def summary(forecast: Estimate) -> dict[str, Any]:
    tipping, newest = forecast.tipping_points, forecast.newest_poll
    return {
        "election": forecast.election.name,
        "as_of": forecast.as_of.isoformat(),
        "polls": {
            "read": forecast.polls.rows_read,
            "used": forecast.polls_used,
            "newest": newest and newest.isoformat(),
        },
        "scenario": forecast.scenario and forecast.scenario.to_dict(),
        "outcome": records(forecast.outcome),
        "races": records(forecast.races),
        "tipping_points": records(tipping[tipping["chance"] > 0]),
        **{name: records(table) for name, table in _rule_tables(forecast).items()},
        **({"house": forecast.house} if forecast.election.counting.is_parliament else {}),
        "split": forecast.split,
        "view": forecast.view,
        "parameters": forecast.parameters.name,
        "seed": forecast.seed,
        "draws": forecast.draw_count,
        "notes": list(forecast.notes),
    }


def _rule_tables(forecast: Estimate) -> dict[str, pd.DataFrame]:
    """The tables that only some counting rules have."""
    election, counting = forecast.election, forecast.election.counting
    wanted = {
        "rounds": counting.rule == "two-round",
        "runoffs": counting.rule == "two-round",
        "coalitions": counting.is_parliament or election.coalitions,
        "districts": counting.districts,
    }
    return {name: getattr(forecast, name) for name, has in wanted.items() if has}


def json_text(forecast: Estimate) -> str:
    return json.dumps(summary(forecast), indent=1, allow_nan=False) + "\n"


def tables(forecast: Estimate) -> dict[str, str]:
    """The tidy CSV files of `--out`, by name. A what-if has no trend of its own."""
    trend = "trend" if forecast.scenario is None else "trend_without_what_if"
    election = forecast.election
    start = forecast.as_of - dt.timedelta(weeks=TREND_WEEKS)
    if forecast.polls_used:
        start = max(start, forecast.polls.table["start"].min().date())
    points = (election.date - start).days / 7 * len(forecast.quantities) / 2
    step = 7 * (1 + int(points // TREND_POINTS))
    frames = {
        "races": _with_leads(forecast.races.assign(as_of=forecast.as_of)),
        "outcome": forecast.outcome,
        "seats": forecast.seats,
        "tipping_points": forecast.tipping_points,
        "house_effects": forecast.house_effects,
        **_rule_tables(forecast),
        trend: trends.trend_table(
            forecast.posterior,
            list(forecast.races["race"].unique()),
            start=start,
            end=election.date,
            step=step,
            as_polled=False,
        ),
        "polls": forecast.polls.table,
        "ledger": forecast.polls.ledger,
    }
    frames["columns"] = column_key(frames)
    return {
        f"{name}.csv": csv_text(frame.round(dict.fromkeys(frame.select_dtypes("float"), 6)))
        for name, frame in frames.items()
    }


def _with_leads(races: pd.DataFrame) -> pd.DataFrame:
    """With each party's `lead` over its strongest `rival`, which is never `other`."""
    named = races[races["party"] != OTHER].sort_values("share", ascending=False, kind="stable")
    first, second = (
        named.groupby("race").nth(place).set_index("race").loc[races["race"]].set_index(races.index)
        for place in (0, 1)
    )
    rival = first.where(first["party"] != races["party"], second)
    return races.assign(lead=races["share"] - rival["share"], rival=rival["party"])


def draw_table(forecast: Estimate) -> pd.DataFrame:
    ballots = forecast.posterior.ballots
    running, codes = ballots.running[: ballots.nation + 1], np.array(ballots.codes)
    if len(forecast.election.main_parties) == 2:
        race, party = np.arange(len(running)), running.argmax(axis=1)
        columns = pd.Index(codes[race])
    else:
        race, party = np.nonzero(running)
        names = [codes[race], np.array(ballots.sides)[party]]
        columns = pd.MultiIndex.from_arrays(names, names=["race", "party"])
    shares = forecast.joint.shares[:, race, party][_shuffle(forecast)]
    return pd.DataFrame(shares, columns=columns).rename_axis("draw")


def _shuffle(forecast: Estimate) -> Ints:
    return np.random.default_rng(forecast.seed).permutation(forecast.draw_count)


def data_tree(forecast: Estimate) -> "xarray.DataTree":
    try:
        import xarray
    except ImportError:
        raise InputError("Draws for ArviZ need xarray: install hustings[arviz].") from None
    order, joint = _shuffle(forecast), forecast.joint
    # A list that polls count under `other` has seats, but no share of its own.
    unpolled = len(forecast.election.seated) - len(forecast.election.sides)
    shares = np.pad(joint.shares[order], ((0, 0), (0, 0), (0, unpolled)), constant_values=np.nan)
    posterior = xarray.Dataset(
        {
            "share": (("chain", "draw", "race", "party"), shares[None]),
            "seats": (("chain", "draw", "party"), joint.seats[order][None]),
        },
        coords={
            "chain": [0],
            "draw": np.arange(len(order)),
            "race": [*forecast.election.races, NATION],
            "party": list(forecast.election.seated),
        },
        attrs={"election": forecast.election.name, "as_of": forecast.as_of.isoformat()},
    )
    return xarray.DataTree.from_dict({"posterior": posterior})
