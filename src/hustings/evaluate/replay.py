"""The model's forecast on one past day, and what can be scored only from its joint draws."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hustings import engine, forecasts
from hustings.carrying import carried
from hustings.datasets.past import RUNOFF
from hustings.elections import outcomes, seats_at_stake
from hustings.engine.arrays import Floats, Ints
from hustings.evaluate import caveats
from hustings.evaluate.baselines import baselines
from hustings.evaluate.cases import Case
from hustings.evaluate.scores import INTERVALS, POINTS, QUANTILES, energy_score, ensemble_crps
from hustings.forecasts import Forecast
from hustings.forecasts.chances import winning_chances
from hustings.model import Parameters
from hustings.model.shares import LEVELS


@dataclass(frozen=True)
class Campaign:
    """A past election to replay, with its `parameters` if they are not the default, and with the
    `last` election's shares if baselines are wanted."""

    case: Case
    parameters: Parameters | None
    last: pd.DataFrame | None


@dataclass(frozen=True)
class Day:
    """One replayed day.

    Attributes:
        entries: Columns of the forecast, over `Case.entries`.
        baselines: The same for each baseline, by its name.
        seats: Each party's seats against their intervals, with the joint scores.
        districts: One row on the winners called, if a parliament's are known.
        inside: For each level, the chance under the forecast itself that 0, 1, 2, ... of the
            contested shares fall inside their intervals.
    """

    entries: dict[str, Floats]
    baselines: dict[str, dict[str, Floats]]
    seats: list[dict[str, Any]]
    districts: list[dict[str, Any]]
    inside: dict[int, Floats]


@engine.one_thread()
def replay_day(
    campaigns: Mapping[str, Campaign], when: tuple[str, int], *, seed: int, draws: int
) -> tuple[dict[str, Any], Day | None]:
    """One election, so many days before it: what the polls offered, and if they reach, the day."""
    (name, days), campaign = when, campaigns[when[0]]
    case, last = campaign.case, campaign.last
    options: dict[str, Any] = {"parameters": campaign.parameters, "seed": seed, "draws": draws}
    today = forecasts.forecast(case.election, case.polls, as_of=case.date(days), **options)
    offer = {"election": name} | _horizon(case, days, today) | caveats.vintage(today)
    if not offer["reached"]:
        return offer, None
    plain = {} if last is None else baselines(case, days, today.poll_arrays, last)
    return offer, _scored(case, today, plain)


def _scored(case: Case, forecast: Forecast, plain: dict[str, dict[str, Floats]]) -> Day:
    race, party = case.cells
    # Each share's draws are a row.
    draws = forecast.joint.shares.T[party, race]
    entries = {n: np.nan_to_num(forecast.by_race(n)[race, party]) for n in ("share", *QUANTILES)}
    # Where the day's ballot is not the one that is compared, the shares are of another whole.
    running = forecast.posterior.ballots.running[: len(case.codes)]
    changed = np.flatnonzero((running & ~case.compared)[race].any(axis=1))
    for row in changed:
        whole = forecast.joint.shares.T[case.compared[race[row]], race[row]].sum(axis=0)
        draws[row] /= np.maximum(whole, 1e-300)
    ranked, result = np.sort(draws, axis=1), case.shares[race, party]
    if len(changed):
        entries["share"][changed] = draws[changed].mean(axis=1)
        quantiles = np.quantile(ranked[changed], [LEVELS[name] for name in QUANTILES], axis=1)
        for name, values in zip(QUANTILES, quantiles, strict=True):
            entries[name][changed] = values
    entries["win"] = winning_chances(forecast)[race, party]
    entries["crps"] = POINTS * ensemble_crps(result, ranked)
    inside, contested = {}, case.flags["contested"]
    for level, (low, high) in INTERVALS.items():
        held = (draws >= entries[low][:, None]) & (draws <= entries[high][:, None])
        counts = held[contested].sum(axis=0, dtype=np.int16)
        inside[level] = np.bincount(counts, minlength=contested.sum() + 1) / len(counts)
    joint = {"energy": _energy(case, draws, forecast.seed), "joint_log": _joint_log(case, forecast)}
    seats = [row | joint for row in _seats(case, forecast) or [{}]]
    return Day(entries, plain, seats, _districts(case, forecast), inside)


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
    table, rows = forecast.outcome, []
    outcome = {row[0]: dict(zip(table, row, strict=True)) for row in table.to_numpy()}
    # One who won seats that the forecast had ruled out is a miss, and must show as one.
    winners = {key for key, won in zip(election.seated, actual, strict=True) if won}
    for party in (key for key in shown if key in outcome or key in winners):
        place = election.seated.index(party)
        own = outcome.get(party, defaultdict(float))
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
    result, measured = case.shares[case.cells], case.flags["measured"]
    if not measured.any():
        return np.nan
    # The estimator pairs each draw with another, which must not be its mirror image or its kin.
    order = _shuffled(draws.shape[1], seed)
    energy = energy_score(result[measured], draws[measured].take(order, axis=1))
    return float(POINTS * energy / np.sqrt(measured.sum()))


@carried
def _shuffled(count: int, seed: int) -> Ints:
    return np.random.default_rng(seed).permutation(count)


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


def _horizon(case: Case, days: int, forecast: Forecast) -> dict[str, Any]:
    """What the polls had to offer that day. They reach it if any race has been polled."""
    polls, arrays = forecast.polls, forecast.poll_arrays
    races = np.count_nonzero(np.bincount(arrays.race)[: len(case.election.races)])
    return {
        "days": days,
        "date": pd.Timestamp(case.date(days)),
        "reached": bool(len(polls) if case.election.counting.is_parliament else races),
        "polls": len(polls),
        "races_polled": races,
        "newest": pd.Timestamp(arrays.end.max()).as_unit("us") if len(polls) else pd.NaT,
        "dated": arrays.is_dated.mean() if len(polls) else np.nan,
    }
