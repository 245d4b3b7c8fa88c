"""The model's forecast on one past day, and what can be scored only from its joint draws."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scoringrules
from scipy.special import logit

from hustings.elections import NATION, outcomes, seats_at_stake
from hustings.engine.arrays import Floats
from hustings.evaluate.cases import Case
from hustings.evaluate.scores import INTERVALS, POINTS, QUANTILES
from hustings.forecasts import Forecast


@dataclass(frozen=True)
class Day:
    """One replayed day.

    Attributes:
        races: Columns of the first party's forecast, over the races and then the nation.
        whole: The seats against their intervals, and the joint scores.
        inside: For each level, the chance under the forecast itself that 0, 1, 2, ... of the
            contested races fall inside their intervals.
    """

    races: dict[str, Floats]
    whole: dict[str, Any]
    inside: dict[int, Floats]


def replay(case: Case, forecast: Forecast) -> Day:
    draws = forecast.joint.shares[..., 0]
    races = {name: forecast.by_race(name)[:, 0] for name in ("win", "share", *QUANTILES)}
    result = case.races["result"].to_numpy()
    known, contested = np.isfinite(result), case.races["contested"].to_numpy()
    races["crps"] = np.full(len(result), np.nan)
    ranked = np.sort(draws.T[known], axis=1)
    races["crps"][known] = POINTS * scoringrules.crps_ensemble(
        result[known], ranked, sorted_ensemble=True
    )
    inside = {}
    for level, (low, high) in INTERVALS.items():
        held = ((draws >= races[low]) & (draws <= races[high]) & contested).sum(axis=1)
        inside[level] = np.bincount(held, minlength=contested.sum() + 1) / len(draws)
    return Day(races, _seats(case, forecast) | _joint_scores(case, forecast), inside)


def actual_seats(case: Case) -> list[int]:
    """Each side's seats. A race that neither side won adds to neither."""
    election = case.election
    winners = case.results["winner"].reindex(list(election.races)).to_numpy()
    won = winners[:, None] == np.array(election.sides, dtype=object)
    seats = np.einsum("rw,rwp->p", won.astype(int), seats_at_stake(election))
    held = [election.counting.held.get(side, 0) for side in election.sides]
    return [int(total) for total in seats + held]


def _seats(case: Case, forecast: Forecast) -> dict[str, Any]:
    election, drawn, actual = case.election, forecast.joint.seats[:, 0], actual_seats(case)
    first = forecast.outcome.iloc[0]
    happened = str(outcomes(election, [actual])[0]) if election.counting.control else None
    return {
        "party": election.sides[0],
        "actual": actual[0],
        "seats": first["seats"],
        **{name: int(first[name]) for name in QUANTILES},
        **{
            f"inside{level}": bool(first[low] <= actual[0] <= first[high])
            for level, (low, high) in INTERVALS.items()
        },
        "percentile": float((drawn < actual[0]).mean() + (drawn == actual[0]).mean() / 2),
        "win": first["win"],
        "outcome": happened,
        "chance": float((forecast.joint.outcome == happened).mean()) if happened else np.nan,
    }


def _joint_scores(case: Case, forecast: Forecast) -> dict[str, float]:
    """The energy score and minus the log density, in points and per race."""
    races = case.races
    result, measured = races["result"].to_numpy(), races["measured"].to_numpy()
    if not measured.any():
        return {"energy": np.nan, "joint_log": np.nan}
    # The estimator pairs each draw with another, which must not be its mirror image or its kin.
    order = np.random.default_rng(forecast.seed).permutation(forecast.draw_count)
    draws = forecast.joint.shares[..., 0][:, measured][order]
    energy = scoringrules.es_ensemble(result[measured], draws, estimator="akr")
    # A whole is a sum of its parts and has no density beside them, so the parts stand for it.
    parts = np.isfinite(result) & ~races["scored"].to_numpy() & (races.index != NATION)
    free = forecast.posterior.geometry.free
    places = free[(measured | parts)[free]]
    shares, joint_log = result[places], np.nan
    if len(places):
        density = forecast.posterior.opinion.select(places).log_density(logit(shares))
        joint_log = np.log(POINTS * shares * (1 - shares)).mean() - density / len(places)
    return {
        "energy": float(POINTS * energy / np.sqrt(measured.sum())),
        "joint_log": float(joint_log),
    }


def horizon(case: Case, days: int, polls: pd.DataFrame) -> dict[str, Any]:
    """What the polls had to offer that day. They reach it if any race has been polled."""
    races = polls["race"][polls["race"] != NATION]
    return {
        "election": case.election.name,
        "days": days,
        "date": pd.Timestamp(case.date(days)),
        "reached": bool(len(races)),
        "polls": len(polls),
        "races_polled": races.nunique(),
        "newest": polls["end"].max(),
        "dated": polls["published"].notna().mean(),
    }
