"""The spread of outcomes: in a hundred dots, and in bars."""

import math

import numpy as np
import pandas as pd

from hustings.charts.content.standings import seats_needed
from hustings.forecasts import Forecast

MOST_BARS = 60
# The bars cover all but this much of each tail, which is added to the bar at that end.
TAIL = 0.001


def hundred(first: float, second: float, *, certain: bool = False) -> list[str]:
    """A hundred dots, "a", "even" or "b", that match the two sides' chances as they are printed.

    No one kind has them all unless the outcome is `certain`.

    >>> [hundred(0.716, 0.277).count(kind) for kind in ("a", "even", "b")]
    [72, 0, 28]
    >>> hundred(0.9999, 0.0001).count("a")
    99
    """
    most = 100 if certain else 99
    a, b = (min(round(100 * chance), most) for chance in (first, second))
    if first + second > 1 - 1e-9 or max(first, second) > 0.99 or a + b > 100:
        a, b = (a, 100 - a) if first > second else (100 - b, b)
    neither = min(100 - a - b, most)
    return ["a"] * a + ["even"] * neither + ["b"] * (100 - a - neither)


def seat_bars(forecast: Forecast) -> pd.DataFrame:
    """Each `party`'s `chance` of `low` to `high` seats. No bar straddles what it needs to win."""
    draws, election = forecast.joint.seats, forecast.election
    needed = seats_needed(election)
    ends = np.quantile(draws, [TAIL, 1 - TAIL], axis=0, method="inverted_cdf")
    shown = [*ends.ravel(), *(needed if election.counting.control else ())]
    fewest, most = max(min(shown) - 1, 0), min(max(shown) + 1, election.total_seats)
    width = round_step((most - fewest + 1) / MOST_BARS)
    tables = []
    for side, won, target in zip(election.sides, draws.T, needed, strict=True):
        low = np.arange(fewest - (fewest - target) % width, most + 1, width)
        bar = np.clip((won - low[0]) // width, 0, len(low) - 1)
        columns = {
            "party": side,
            "low": low,
            "high": low + width - 1,
            "chance": np.bincount(bar, minlength=len(low)) / len(won),
            "wins": (low >= target) | (not election.counting.control),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def margin_bars(forecast: Forecast, place: int) -> pd.DataFrame:
    """The `chance` of a margin from `low` to `high` points, in the race at `place`."""
    margins = 200 * forecast.joint.shares_in(np.array([place]))[:, 0, 0] - 100
    least, most = np.quantile(margins, [TAIL, 1 - TAIL])
    least, most = min(least, -2), max(most, 2)
    width = round_step((most - least) / MOST_BARS)
    low = np.arange(math.floor(least / width), math.ceil(most / width)) * width
    bar = np.clip((margins - low[0]) // width, 0, len(low) - 1).astype(int)
    chance = np.bincount(bar, minlength=len(low)) / len(margins)
    return pd.DataFrame({"low": low, "high": low + width, "chance": chance})


def round_step(least: float) -> int:
    """The smallest of 1, 2, 5, 10, 20, ... that is no less than `least`.

    >>> round_step(0.2), round_step(3), round_step(50.1)
    (1, 5, 100)
    """
    power = 10 ** max(math.floor(math.log10(max(least, 1))), 0)
    return int(next(step * power for step in (1, 2, 5, 10) if step * power >= least))
