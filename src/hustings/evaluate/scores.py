"""Scores of forecasts against results. Lower is better, but for bias and coverage."""

import numpy as np
import pandas as pd
import scoringrules
from scipy.special import ndtri

from hustings.engine.arrays import Floats

POINTS = 100
QUANTILES = ("q025", "q10", "q90", "q975")
INTERVALS = {80: ("q10", "q90"), 95: ("q025", "q975")}
# Published chances are rounded, and one wrong "0" would make a mean log score infinite.
LEAST_CHANCE = 1e-4
KEYS = ["forecaster", "office", "election", "days"]
# What one row of forecasts is about.
ENTRY = ["race", "party"]
OF_CHANCES = ["brier", "brier_weighted", "log_score"]
OF_SHARES = ["crps", "rmse", "mae", "bias", "cover80", "cover95"]
BY_RACE = [*OF_CHANCES, *OF_SHARES]
JOINT = ["energy", "joint_log"]
SCORES = [*BY_RACE, *JOINT]


def normal_crps(forecasts: pd.DataFrame) -> "pd.Series[float]":
    """The CRPS, in points, of a normal with the stated share and the widest stated interval."""
    sd = pd.Series(np.nan, forecasts.index)
    for level, (low, high) in INTERVALS.items():
        width = forecasts[high] - forecasts[low]
        sd = (width / (2 * ndtri(0.5 + level / 200))).fillna(sd)
    result, share = forecasts["result"].to_numpy(), forecasts["share"].to_numpy()
    crps = scoringrules.crps_normal(result, share, np.maximum(sd.to_numpy(), 1e-12))
    return pd.Series(POINTS * crps, forecasts.index)


def ensemble_crps(result: Floats, ranked: Floats) -> Floats:
    """The CRPS of each row of m sorted draws x, against its result y, in one pass:

        mean |x - y| - sum over i of (2i - m - 1) x[i] / m²

    >>> ensemble_crps(np.array([1.0]), np.array([[0.0, 2.0]])).tolist()
    [0.5]
    """
    count = ranked.shape[1]
    spread = ranked @ np.arange(1.0 - count, count, 2) / count**2
    return np.asarray(np.abs(ranked - result[:, None]).mean(axis=1) - spread)


def energy_score(result: Floats, draws: Floats) -> float:
    """Of (shares, draws) in random order: mean |x - y|, less half the mean |x - the next x|."""

    def mean_length(gaps: Floats) -> float:
        return float(np.sqrt(np.einsum("sd,sd->d", gaps, gaps)).mean())

    return mean_length(draws - result[:, None]) - mean_length(draws - np.roll(draws, 1, axis=1)) / 2


def losses(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Each forecast's part in each score, and NaN where that score does not count it.

    Chances are scored in a row a race, whose `party` is "", and shares in a row a party.
    """
    shares = _share_losses(forecasts)
    # The errors of a whole field cancel, so only a duel has a bias.
    shares = shares.assign(bias=shares["bias"].where(forecasts["duel"]), scored=False)
    return pd.concat([_chance_losses(forecasts), shares], ignore_index=True)


def _chance_losses(forecasts: pd.DataFrame) -> pd.DataFrame:
    """With p the chances of a race's parties and then of anyone else, and o marking the winner:

        brier = sum of (p - o)^2 / 2        log score = -log(sum of p o)

    A duel lists one party, and these are then the usual scores of its chance (Brier 1950).
    """
    win, won = forecasts["win"], forecasts["won"].astype(float)
    terms = forecasts.assign(won=won, square=(win - won) ** 2, given=win * won)
    grouped = terms.groupby([*KEYS, "race"], sort=False)
    sums = grouped[["win", "won", "square", "given"]].sum(min_count=1)
    races = grouped[["seats", "scored"]].first().assign(party="")
    rest, rest_won = (1 - sums["win"]).clip(lower=0), 1 - sums["won"].where(races["scored"])
    brier = (sums["square"] + (rest - rest_won) ** 2) / 2
    given = (sums["given"] + rest * rest_won).clip(LEAST_CHANCE, 1 - LEAST_CHANCE)
    return races.assign(brier=brier, brier_weighted=brier, log_score=-np.log(given)).reset_index()


def _share_losses(forecasts: pd.DataFrame) -> pd.DataFrame:
    error = POINTS * (forecasts["share"] - forecasts["result"]).where(forecasts["measured"])
    table = {
        "crps": forecasts["crps"].where(forecasts["measured"]),
        "rmse": error**2,
        "mae": error.abs(),
        "bias": error,
    }
    for level, (low, high) in INTERVALS.items():
        inside = forecasts["result"].between(forecasts[low], forecasts[high]).astype(float)
        counted = forecasts["contested"] & forecasts[low].notna() & forecasts[high].notna()
        table[f"cover{level}"] = inside.where(counted)
    return forecasts[[*KEYS, *ENTRY]].assign(**table)


def by_party(forecasts: pd.DataFrame) -> pd.DataFrame:
    """The scores of each party's shares, for each forecaster, election and horizon."""
    counted = forecasts[forecasts["contested"] & forecasts["share"].notna()]
    grouped = _share_losses(counted).groupby([*KEYS, "party"], sort=False)
    table = grouped[OF_SHARES].mean()
    table["rmse"] **= 0.5
    table.insert(0, "races", grouped.size())
    return table.reset_index()


def averaged(losses: pd.DataFrame) -> pd.DataFrame:
    """The scores of each forecaster, election and horizon."""
    seats = losses["seats"].where(losses["brier_weighted"].notna())
    weighted = losses.assign(seats=seats, brier_weighted=losses["brier_weighted"] * seats)
    grouped = weighted.groupby(KEYS, sort=False)
    table = grouped[[*BY_RACE, "seats"]].mean()
    table["brier_weighted"] /= table.pop("seats")
    table["rmse"] **= 0.5
    table.insert(0, "races", grouped["scored"].sum())
    return table
