"""The model's forecast on one past day, and what can be scored only from its joint draws."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scoringrules

from hustings import engine
from hustings.carrying import carried
from hustings.datasets.past import RUNOFF
from hustings.elections import NATION, outcomes, seats_at_stake
from hustings.engine.arrays import Floats, Ints
from hustings.evaluate.cases import Case
from hustings.evaluate.scores import INTERVALS, POINTS, QUANTILES
from hustings.forecasts import Forecast
from hustings.forecasts.chances import winning_chances
from hustings.model.shares import LEVELS


@dataclass(frozen=True)
class Day:
    """One replayed day.

    Attributes:
        entries: Columns of the forecast, over `Case.entries`.
        seats: Each party's seats against their intervals, with the joint scores.
        districts: One row on the winners called, if a parliament's are known.
        inside: For each level, the chance under the forecast itself that 0, 1, 2, ... of the
            contested shares fall inside their intervals.
    """

    entries: dict[str, Floats]
    seats: list[dict[str, Any]]
    districts: list[dict[str, Any]]
    inside: dict[int, Floats]


def replay(case: Case, forecast: Forecast) -> Day:
    race, party = case.cells
    draws = forecast.joint.shares[:, race, party]
    entries = {n: np.nan_to_num(forecast.by_race(n))[race, party] for n in ("share", *QUANTILES)}
    # Where the day's ballot is not the one that is compared, the shares are of another whole.
    running = forecast.posterior.ballots.running[: len(case.codes)]
    for at in np.flatnonzero((running & ~case.compared).any(axis=1)):
        shares = forecast.joint.shares[:, at]
        own = race == at
        draws[:, own] /= np.maximum(shares[:, case.compared[at]].sum(axis=1, keepdims=True), 1e-300)
        entries["share"][own] = draws[:, own].mean(axis=0)
        for name in QUANTILES:
            entries[name][own] = np.quantile(draws[:, own], LEVELS[name], axis=0)
    result = case.entries["result"].to_numpy()
    known, contested = np.isfinite(result), case.entries["contested"].to_numpy()
    entries |= {"win": winning_chances(forecast)[race, party], "crps": np.full(len(race), np.nan)}
    entries["crps"][known] = POINTS * scoringrules.crps_ensemble(
        result[known], np.sort(draws.T[known], axis=1), sorted_ensemble=True
    )
    inside = {}
    for level, (low, high) in INTERVALS.items():
        held = ((draws >= entries[low]) & (draws <= entries[high]) & contested).sum(axis=1)
        inside[level] = np.bincount(held, minlength=contested.sum() + 1) / len(draws)
    joint = {"energy": _energy(case, draws, forecast.seed), "joint_log": _joint_log(case, forecast)}
    seats = [row | joint for row in _seats(case, forecast) or [{}]]
    return Day(entries, seats, _districts(case, forecast), inside)


@carried
def actual_seats(case: Case) -> Ints | None:
    """Those of each of `election.seated`, if known. A race won by none of them adds to none."""
    election, results = case.election, case.results
    if election.counting.is_parliament:
        seats = [results.seats.get(key, 0) for key in election.seated]
        return np.array(seats) if results.seats else None
    deciding = [RUNOFF] if RUNOFF in results.winners else list(election.races)
    won = results.winners[deciding].to_numpy()[:, None] == np.array(election.sides, dtype=object)
    held = [election.counting.held.get(side, 0) for side in election.sides]
    return np.asarray(np.einsum("rw,rwp->p", won.astype(int), seats_at_stake(election)) + held)


def _seats(case: Case, forecast: Forecast) -> list[dict[str, Any]]:
    election, actual = case.election, actual_seats(case)
    if actual is None:
        return []
    happened = str(outcomes(election, actual[None])[0]) if election.counting.control else None
    chance = float((forecast.joint.outcome == happened).mean()) if happened else np.nan
    # Between two main parties, the first one's seats tell the story.
    nation = np.array(election.sides)[case.compared[-1]]
    shown = nation[:1].tolist() if case.is_duel[-1] else election.seated
    outcome, rows = forecast.outcome.set_index("party"), []
    # One who won seats that the forecast had ruled out is a miss, and must show as one.
    winners = {key for key, won in zip(election.seated, actual, strict=True) if won}
    for party in (key for key in shown if key in outcome.index or key in winners):
        place = election.seated.index(party)
        own: Any = outcome.loc[party] if party in outcome.index else defaultdict(float)
        drawn, won = forecast.joint.seats[:, place], int(actual[place])
        rows.append(
            {
                "party": party,
                "actual": won,
                "seats": own["seats"],
                **{name: int(own[name]) for name in QUANTILES},
                **{
                    f"inside{level}": bool(own[low] <= won <= own[high])
                    for level, (low, high) in INTERVALS.items()
                },
                "percentile": float((drawn < won).mean() + (drawn == won).mean() / 2),
                "win": own["win"],
                "outcome": happened,
                "chance": chance,
            }
        )
    return rows


def _districts(case: Case, forecast: Forecast) -> list[dict[str, Any]]:
    """Only districts that the polls cover count, and none that was settled beforehand."""
    counting = case.election.counting
    winners = {
        code: case.results.districts[code]
        for code, row in counting.districts.items()
        if code in case.results.districts and not (row.settled or row.region in counting.unpolled)
    }
    if not winners:
        return []
    table = forecast.districts[forecast.districts["district"].isin(winners)]
    won = table["list"] == table["district"].map(winners)
    favourites = table.groupby("district")["win"].idxmax()
    # A winner who has no row was given no chance.
    squares = ((table["win"] - won) ** 2).sum() + len(winners) - won.sum()
    return [
        {
            "districts": len(winners),
            "called": int(won[favourites].sum()),
            "expected": float(table["win"][favourites].sum()),
            "brier": float(squares / 2 / len(winners)),
        }
    ]


def _energy(case: Case, draws: Floats, seed: int) -> float:
    """In points, over the root of the number of shares."""
    result, measured = case.entries["result"].to_numpy(), case.entries["measured"].to_numpy()
    if not measured.any():
        return np.nan
    # The estimator pairs each draw with another, which must not be its mirror image or its kin.
    order = np.random.default_rng(seed).permutation(len(draws))
    energy = scoringrules.es_ensemble(
        result[measured], draws[:, measured].T.take(order, axis=1).T, estimator="akr"
    )
    return float(POINTS * energy / np.sqrt(measured.sum()))


def _joint_log(case: Case, forecast: Forecast) -> float:
    """Minus the log density of the shares in points, for each share that is free to vary.

    The density of a race's shares is that of its log-ratios over the product of the shares.
    """
    posterior, size = forecast.posterior, len(case.codes)
    counts = case.in_density & posterior.geometry.is_free[:size]
    seen = np.isfinite(case.shares) & posterior.ballots.running[:size] & counts[:, None]
    seen &= seen.sum(axis=1, keepdims=True) > 1
    if not seen.any():
        return np.nan
    last = seen.cumsum(axis=1).argmax(axis=1)
    race, party = np.nonzero(seen & (np.arange(seen.shape[1]) != last[:, None]))
    rows, opinion = posterior.ballots.contrasts(race, party, last[race]), posterior.opinion
    covariances = np.array([rows @ (rows @ each).T for each in opinion.covariances])
    ratios = engine.Mixture(opinion.weights, (rows @ opinion.means.T).T, covariances)
    density = ratios.log_density(np.log(case.shares[race, party] / case.shares[race, last[race]]))
    totals = np.where(seen, case.shares, 0).sum(axis=1)
    logs = np.log(case.shares[seen] / totals[np.nonzero(seen)[0]])
    return float(np.log(POINTS) + (logs.sum() - density) / len(race))


def horizon(case: Case, days: int, polls: pd.DataFrame) -> dict[str, Any]:
    """What the polls had to offer that day. They reach it if any race has been polled."""
    races = set(polls["race"].unique().tolist()) - {NATION}
    return {
        "election": case.election.name,
        "days": days,
        "date": pd.Timestamp(case.date(days)),
        "reached": bool(len(polls if case.election.counting.is_parliament else races)),
        "polls": len(polls),
        "races_polled": len(races),
        "newest": polls["end"].max(),
        "dated": polls["published"].notna().mean(),
    }
