"""Axes of leads, shares, counts and dates, with round ticks in the catalogue's words."""

import datetime as dt
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from hustings.charts.content.shapes import GREY, Axis, Label
from hustings.language import Words

MOST_DATES = 5


def round_step(least: float) -> int:
    """The smallest of 1, 2, 5, 10, 20, ... that is no less than `least`.

    >>> round_step(0.2), round_step(3), round_step(50.1)
    (1, 5, 100)
    """
    power = 10 ** max(math.floor(math.log10(max(least, 1))), 0)
    return int(next(step * power for step in (1, 2, 5, 10) if step * power >= least))


def multiples(step: int, low: float, high: float) -> range:
    return range(math.ceil(low / step) * step, math.floor(high) + 1, step)


def margins(say: Words, values: ArrayLike, sides: Sequence[Label], *, ticks: int = 5) -> Axis:
    """From the lead of the first of two `sides` to the second's, holding `values` and a tie."""

    def tick(points: int) -> Label:
        if not points:
            return Label(0, say("format.even"), GREY, strong=True)
        return Label(points / 100, say.number(abs(points), signed=True), sides[points < 0].hue)

    ahead = [side._replace(text=say("chart.ahead", name=side.text)) for side in sides]
    return upright(replace(_axis(np.append(values, [-0.02, 0.02]), 100, ticks, tick), sides=ahead))


def shares(say: Words, values: ArrayLike, *, ticks: int = 5) -> Axis:
    axis = _axis(values, 100, ticks, lambda points: Label(points / 100, say.percent(points / 100)))
    return replace(axis, start=max(axis.start, 0), end=min(axis.end, 1))


def chances(say: Words) -> Axis:
    return Axis(0, 1, [Label(at, say.percent(at), strong=at == 0.5) for at in (0.25, 0.5, 0.75)])


def counts(say: Words, values: ArrayLike, *, ticks: int = 5) -> Axis:
    axis = _axis(values, 1, ticks, lambda count: Label(count, say.number(count)))
    return replace(axis, start=max(axis.start, 0))


def upright(axis: Axis) -> Axis:
    """With the larger values first."""
    return replace(axis, start=axis.end, end=axis.start)


def dates(say: Words, first: int, last: int) -> Axis:
    """Between two ordinals: the first of every few months, or weeks where the span is short."""
    if last - first <= 70:
        step = 7 * math.ceil((last - first + 1) / 7 / (MOST_DATES - 1))
        weeks = [Label(day, day_text(say, day)) for day in range(last, first - 1, -step)]
        return Axis(min(first, last - 1), last, weeks)
    months = [day for day in map(dt.date.fromordinal, range(first, last + 1)) if day.day == 1]
    every = next((n for n in (1, 2, 3, 6) if len(months) / n <= MOST_DATES), 12)
    months = [month for month in months if (month.month - 1) % every == 0]
    ticks = [
        Label(month.toordinal(), str(month.year) if month.month == 1 else say.day(month, "month"))
        for month in months[:: math.ceil(len(months) / MOST_DATES)]
    ]
    return Axis(first, last, ticks)


def day_text(say: Words, ordinal: int, *, year: bool = False) -> str:
    return say.day(dt.date.fromordinal(ordinal), "short_day_year" if year else "short_day")


def _axis(values: ArrayLike, unit: int, ticks: int, tick: Callable[[int], Label]) -> Axis:
    scaled = unit * np.asarray(values, dtype=float)
    low, high = float(np.nanmin(scaled)), float(np.nanmax(scaled))
    pad = max((high - low) / 25, (2 - (high - low)) / 2)
    marked = multiples(round_step((high - low) / ticks), low - pad, high + pad)
    labels = [tick(value) for value in marked if value >= 0 or low < 0]
    return Axis((low - pad) / unit, (high + pad) / unit, labels)
