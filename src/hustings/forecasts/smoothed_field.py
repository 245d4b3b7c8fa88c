"""Each candidate's polls smoothed against the rest of the field.

A poll's figure for a candidate is taken as a part of its named answers, so the undecided move
nobody. If it lists fewer or more names than is usual at the time, that part is scaled to a usual
ballot. The model then follows the candidate against the rest, at one speed for the whole field, and
the result is scaled back by the share that polls give to named answers.
"""

import datetime as dt
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hustings.elections import Election
from hustings.elections.schema import ONLY_RACE, Party
from hustings.engine.arrays import Floats, Ints
from hustings.forecasts import trends
from hustings.model import Posterior, default_parameters, solve
from hustings.model.posterior import VAGUE

SIDES = ("first", "second")
# Races move at very different speeds, so the polls choose among these multiples of the usual one.
SPEEDS = (0.5, 1.0, 2.0, 4.0, 8.0)
SPEED_PRIOR_SD = 0.7
# How quickly the usual ballot and the share who name nobody are followed, in days.
RECENT_DAYS = 14.0
# A poll of this size has half the weight of an endless one.
HALF_WEIGHT = 4000
# The speed is that of this many leaders' latest polls.
LEADERS, POLLS_FOR_SPEED = 2, 400
FITTING_STEPS = 15
LARGEST_PART, SMALL = 0.999, 0.05


class Path(NamedTuple):
    """One candidate's average.

    Attributes:
        days: `date`, `share`, its 95% band (`low`, `high`), and its `part` of the named answers.
        houses: Each pollster's `effect` on that part, and its `sd`.
        outliers: The polls that were given little weight.
    """

    days: pd.DataFrame
    houses: pd.DataFrame
    outliers: pd.DataFrame


def smooth_field(
    table: pd.DataFrame, shares: Floats, keys: list[str], day: dt.date
) -> dict[str, Path]:
    """The averages of `keys`, whose figures are the first columns of `shares` (polls, everyone)."""
    ago = [(pd.Timestamp(day) - table[name]).dt.days.to_numpy() for name in ("start", "end")]
    age = np.maximum((ago[0] + ago[1]) // 2, 0)
    duel = Election(name="average", date=day, parties={side: Party(name=side) for side in SIDES})
    size = table["n"].fillna(default_parameters(duel, day).polling.default_n).to_numpy()
    weight, named = size / (size + HALF_WEIGHT), np.nansum(shares, axis=1)
    parts = shares / named[:, None] * _coverage(shares, age, weight)[:, None]
    parts = np.minimum(parts, LARGEST_PART)
    decided = _local_means(age, np.arange(age.max() + 1)[::-1], weight, named)
    is_pair = shares.shape[1] == 2

    def against_rest(place: int) -> pd.DataFrame:
        own = table["sponsor"] == [*keys, None][min(place, len(keys))]
        rival = table["sponsor"].notna() & is_pair
        polls: pd.DataFrame = table.drop(columns=keys).assign(
            race=ONLY_RACE,
            first=parts[:, place] * named,
            second=(1 - parts[:, place]) * named,
            other=np.nan,
            sponsor=np.select([own, rival], SIDES, ""),
        )[np.isfinite(parts[:, place])]
        return polls

    standing = np.nansum(parts * np.exp((age.min() - age) / (4 * RECENT_DAYS))[:, None], axis=0)
    leaders = np.argsort(-standing.round(9), kind="stable")[: 1 if is_pair else LEADERS]
    speed = _best_speed(duel, [against_rest(place).tail(POLLS_FOR_SPEED) for place in leaders])
    paths = {}
    for place, key in enumerate(keys):
        polls = against_rest(place)
        posterior = _solve(duel, polls, speed)
        outliers = trends.outlier_table(posterior.observations, table.loc[polls.index])
        # Rounding alone puts a small share far from its average.
        outliers = outliers if np.nanmean(parts[:, place]) >= SMALL else outliers[:0]
        paths[key] = _path(posterior, decided, day, outliers)
    return paths


def between(first: Path, second: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The first one's margin by day, with its band, and each pollster's tilt in it.

    The two bands are joined as for two shares of one sample, which between two is exact.
    """
    ours, theirs = first.days.align(second.days, join="inner")
    odds = [each["part"] / (1 - each["part"]) for each in (ours, theirs)]
    opposed = np.minimum(np.sqrt(odds[0] * odds[1]), 1)

    def joined(one: "pd.Series[float]", other: "pd.Series[float]", tie: Any) -> "pd.Series[float]":
        variance: pd.Series[float] = one**2 + other**2 + 2 * one * other * tie
        return variance**0.5

    margin = ours["share"] - theirs["share"]
    trend = pd.DataFrame(
        {
            "date": ours["date"],
            "first": ours["share"],
            "second": theirs["share"],
            "margin": margin,
            "low": margin
            - joined(ours["share"] - ours["low"], theirs["high"] - theirs["share"], opposed),
            "high": margin
            + joined(ours["high"] - ours["share"], theirs["share"] - theirs["low"], opposed),
        }
    )
    own, rival = first.houses.align(second.houses, join="inner")
    effect, sd = own["effect"] - rival["effect"], joined(own["sd"], rival["sd"], opposed.iloc[-1])
    houses = own.assign(effect=effect, sd=sd, q025=effect - 1.96 * sd, q975=effect + 1.96 * sd)
    houses = houses.reset_index().sort_values(["polls", "pollster"], ascending=[False, True])
    return trend.reset_index(drop=True), houses.reset_index(drop=True)


def _nearness(days: Ints, at: Ints) -> Floats:
    """(at, days) weights that fall with the gap, and are 1 for the nearest."""
    apart = np.abs(at[:, None] - days)
    return np.asarray(np.exp((apart.min(axis=1, keepdims=True) - apart) / RECENT_DAYS))


def _local_means(age: Ints, at: Ints, weight: Floats, values: Floats) -> Floats:
    days, place = np.unique(age, return_inverse=True)
    sums = np.column_stack([np.bincount(place, weight * values), np.bincount(place, weight)])
    parts = np.array_split(at, len(at) // 1000 + 1)
    local = np.concatenate([_nearness(days, part) @ sums for part in parts])
    return np.asarray(local[:, 0] / local[:, 1])


def _coverage(shares: Floats, age: Ints, weight: Floats) -> Floats:
    """The support for each poll's names, as a part of that for a usual ballot at the time.

    A share is fitted as the candidate's level at the time, times a scale for the poll.
    """
    listed = ~np.isnan(shares)
    if listed.all():
        return np.ones(len(shares))
    weeks, week = np.unique(age // 7 * 7, return_inverse=True)
    nearness = _nearness(weeks, weeks)

    def local(values: Floats) -> Floats:
        sums = [np.bincount(week, weight * column) for column in values.T]
        return np.asarray((nearness @ np.column_stack(sums))[week])

    named, scale = np.nansum(shares, axis=1), np.ones(len(shares))
    support = local(np.nan_to_num(shares))
    for _ in range(FITTING_STEPS):
        levels = support / np.maximum(local(listed * scale[:, None]), 1e-300)
        scale = named / (levels * listed).sum(axis=1)
    presence = local(listed.astype(float)) / local(np.ones((len(shares), 1)))
    return np.asarray((levels * listed).sum(axis=1) / (levels * presence).sum(axis=1))


def _solve(duel: Election, polls: pd.DataFrame, speed: float) -> Posterior:
    usual = default_parameters(duel, duel.date)
    walk = {
        f"walk.{part}": speed * usual.get(f"walk.{part}")
        for part in ("national", "similar", "race")
    }
    # With nothing but polls to go on, there is no telling what error they share.
    plain = {"error.lean_slope": 0.0, "error.tail": 0.0, "walk.campaign": 1.0}
    # Nor is any result expected, so a landslide is no outlier.
    plain["fundamentals.no_lean"] = VAGUE
    return solve(duel, polls, usual.replace(walk | plain), duel.date, view="polls")


def _best_speed(duel: Election, leaders: list[pd.DataFrame]) -> float:
    """The likeliest of the `SPEEDS`, found by climbing from the middle."""
    scores: dict[int, float] = {}

    def score(step: int) -> float:
        if step not in scores:
            fit = sum(_solve(duel, polls, SPEEDS[step]).log_likelihood for polls in leaders)
            scores[step] = fit - (np.log(SPEEDS[step]) / SPEED_PRIOR_SD) ** 2 / 2
        return scores[step]

    step = len(SPEEDS) // 2
    for way in (-1, 1):
        while 0 <= step + way < len(SPEEDS) and score(step + way) > score(step):
            step += way
    return SPEEDS[step]


def _path(posterior: Posterior, decided: Floats, day: dt.date, outliers: pd.DataFrame) -> Path:
    """Indexed by date and by pollster. `decided` has an entry a day, up to `day`."""
    path = trends.trend_table(posterior, [ONLY_RACE], start=None, end=day, step=1, as_polled=True)
    path = path[path["party"] == SIDES[0]].set_index("date", drop=False).rename_axis(None)
    decided = decided[len(decided) - len(path) :]
    columns = {"share": "share", "low": "q025", "high": "q975"}
    days = path[["date"]].assign(
        part=path["share"], **{k: decided * path[v] for k, v in columns.items()}
    )
    houses = trends.house_table(posterior, *SIDES).set_index("pollster")
    # Those tilts are in the margin of a close race between two.
    part = days["part"].iloc[-1]
    slope = 2 * part * (1 - part)
    return Path(
        days, houses.assign(effect=slope * houses["effect"], sd=slope * houses["sd"]), outliers
    )
