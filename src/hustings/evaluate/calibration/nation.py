"""The regression of the national vote on the president's standing."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from hustings.model import Parameters

# Prior sds of the coefficients, around zero: two or three times any published estimate.
PRIOR_SDS = {"president": 0.2, "running": 0.2, "midterm": 0.2, "approval": 0.01, "growth": 0.04}
# A column for a past era's advantage, which is fitted and then has no part in a forecast.
ERA, ERA_SD = "era", 0.2
# The columns `approval_before` and `growth_before` are the figures this many days earlier.
BEFORE_DAYS = 182
DRIVERS = ("approval", "growth")
# A figure this many sds outside the earlier years' range is clipped, as it was in its own forecast.
FREAK = 2.0


def fit_nation(years: pd.DataFrame, start: Parameters) -> dict[str, Any]:
    """Changes to the parameters, from a row a year, in order.

    `years` has the president's party's `share`, and any of `running`, `midterm`, `approval` and
    `growth`. The residual sd is integrated out on a grid, so the national sd found is that of
    a new year, the doubt about the coefficients included.
    """
    columns = years.filter([*PRIOR_SDS, ERA]).astype(float).assign(president=1.0)
    columns = columns.dropna(axis=1, how="all").fillna(columns.mean())
    changes: dict[str, Any] = {f"nation.{name}": 0.0 for name in PRIOR_SDS if name not in DRIVERS}
    for name in DRIVERS:
        if name in columns:
            columns[name] = figure = _tamed(columns[name])
            span = {"effect": 0.0, "low": figure.min(), "high": figure.max()}
            changes[f"nation.{name}"] = {"typical": figure.mean(), "sd": figure.std(ddof=0), **span}
            if f"{name}_before" in years:
                kept = np.clip(figure.corr(_tamed(years[f"{name}_before"])), 0.05, 0.95)
                changes[f"nation.{name}"]["memory"] = -BEFORE_DAYS / np.log(kept)
        else:
            changes[f"nation.{name}"] = dict.fromkeys(("effect", "typical", "sd", "low", "high"), 0)
    design, outcome = columns.to_numpy(), logit(years["share"].to_numpy(float))
    names = [str(name) for name in columns.columns]
    prior = np.diag(np.array([PRIOR_SDS.get(name, ERA_SD) for name in names]) ** 2)
    steps = np.linspace(-4, 4, 81)
    sds = start.fundamentals.national * np.exp(0.7 * steps)
    totals = design @ prior @ design.T + sds[:, None, None] ** 2 * np.eye(len(design))
    inverses = np.linalg.inv(totals)
    log_weights = -(steps**2 + np.linalg.slogdet(totals)[1] + inverses @ outcome @ outcome) / 2
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()
    gains = prior @ design.T @ inverses
    doubt = prior - np.tensordot(weights, gains, axes=1) @ design @ prior
    for name, effect in zip(names, weights @ (gains @ outcome), strict=True):
        if name != ERA:
            changes[f"nation.{name}.effect" if name in DRIVERS else f"nation.{name}"] = effect
    variance = weights @ sds**2 + (design @ doubt * design).sum(axis=1).mean()
    return changes | {"fundamentals.national": np.sqrt(variance)}


def _tamed(figure: "pd.Series[float]") -> "pd.Series[float]":
    earlier = figure.shift().expanding(min_periods=8)
    low, high, slack = earlier.min(), earlier.max(), FREAK * earlier.std()
    return figure.mask(figure < low - slack, low).mask(figure > high + slack, high)
