"""How far to trust a mean score. Races miss together, so the independent unit is the election."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from hustings.engine.arrays import Floats
from hustings.evaluate.scores import BY_RACE, ENTRY, KEYS, SCORES, averaged

LEVEL = 0.95
GROUP = ["forecaster", "office", "days", "score"]
ALL = "all"
# Bias is best at 0 and coverage at its level, so a lower one is not a better one.
LOWER_IS_BETTER = ["brier", "brier_weighted", "log_score", "crps", "rmse", "mae"]
SIGNED = ["bias", "joint_log"]
AT_MOST_ONE = ["brier", "brier_weighted", "cover80", "cover95"]


def _over_elections(values: pd.DataFrame, column: str) -> pd.DataFrame:
    """The mean with its standard error and t interval. One election gives neither."""
    grouped = values.groupby(GROUP, sort=False)[column]
    table = pd.DataFrame({"elections": grouped.size(), "mean": grouped.mean(), "se": grouped.sem()})
    reach = table["se"] * stdtrit(np.maximum(table["elections"] - 1, 1), 0.5 + LEVEL / 2)
    return table.assign(low=table["mean"] - reach, high=table["mean"] + reach)


def intervals(scores: pd.DataFrame) -> pd.DataFrame:
    values = scores.melt(KEYS, SCORES, var_name="score").dropna(subset="value")
    table = _over_elections(values, "value").reset_index()
    table["low"] = table["low"].mask(~table["score"].isin(SIGNED) & (table["low"] < 0), 0.0)
    table["high"] = table["high"].mask(table["score"].isin(AT_MOST_ONE) & (table["high"] > 1), 1.0)
    return table


def comparisons(losses: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Paired differences from `reference`, each score on just the races that both forecast."""
    own, where = losses["forecaster"] == reference, ["election", "days", *ENTRY]
    pairs = losses[~own].merge(losses.loc[own, [*where, *BY_RACE]], on=where, suffixes=("", "_own"))
    theirs, ours = (
        pairs[BY_RACE],
        pairs[[f"{name}_own" for name in BY_RACE]].set_axis(BY_RACE, axis=1),
    )
    both = theirs.notna() & ours.notna()
    sides = {
        name: averaged(pairs.assign(**side.where(both)))[LOWER_IS_BETTER].stack()
        for name, side in (("ours", ours), ("theirs", theirs))
    }
    values = pd.DataFrame(sides).dropna().rename_axis([*KEYS, "score"]).reset_index()
    values["difference"] = values["ours"] - values["theirs"]
    values["better"] = values["difference"] < 0
    grouped = values.groupby(GROUP, sort=False)
    table = _over_elections(values, "difference").rename(columns={"mean": "difference"})
    t = table["difference"].abs() / table["se"]
    table = table.assign(
        ours=grouped["ours"].mean(),
        theirs=grouped["theirs"].mean(),
        better=grouped["better"].sum(),
        p=2 * stdtr(np.maximum(table["elections"] - 1, 1), -t),
    )
    order = ["elections", "better", "ours", "theirs", "difference", "se", "low", "high", "p"]
    return table[order].reset_index()


def coverage(losses: pd.DataFrame, inside: Mapping[Any, Floats]) -> pd.DataFrame:
    """The model's coverage against the range that it would itself expect.

    Args:
        losses: The model's alone.
        inside: By election, days and level, the chance of each count of races inside. Elections
            are independent, so the chances for their total are the convolution.
    """
    counts = losses.groupby(["office", "days", "election"], sort=False)[
        ["cover80", "cover95"]
    ].sum()
    rows = []
    for (office, days), elections in counts.groupby(["office", "days"], sort=False):
        names = elections.index.get_level_values("election")
        for level in (80, 95):
            held = dict(zip(names, elections[f"cover{level}"].astype(int), strict=True))
            for label, some in [(ALL, list(names)), *((name, [name]) for name in names)]:
                chances = reduce(np.convolve, (inside[name, days, level] for name in some))
                races, count = len(chances) - 1, sum(held[name] for name in some)
                below = np.cumsum(chances)
                low, high = np.searchsorted(below, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
                if races:
                    shares = count / races, low / races, high / races
                    rows.append((office, label, days, level, races, *shares, below[count]))
    columns = ["office", "election", "days", "level", "races", "covered", "low", "high", "as_low"]
    return pd.DataFrame(rows, columns=columns)
