"""The forecast through the campaign, and why it has lately moved."""

import datetime as dt

import numpy as np
import pandas as pd

from hustings.charts.content import axes
from hustings.charts.content.shapes import GREY, Axis, End, Label, Ranking, Row, Series, Timeline
from hustings.charts.content.subject import Subject, remembered
from hustings.charts.content.verdict import shown
from hustings.forecasts.explain import Change, story
from hustings.forecasts.explain.headline import measure
from hustings.forecasts.history import MAX_DAYS, rewound

HISTORY_DAYS, SHORTEST, WEEK = 120, 28, 7
# Each day of history is a whole refit, whose cost grows with the cube of the number of races.
MANY_RACES, VERY_MANY_RACES = 100, 500
# So many districts are slow to count, and this many draws give a mean to a fraction of a seat.
EARLIER_DRAWS = 2000
# After this long without a poll, the last 120 days would be mostly a level line.
QUIET_DAYS = 28
MOST_LINES = 6
# A cause smaller than this, in points or seats, is not drawn.
LEAST_CAUSE = 0.05


def history_step(subject: Subject) -> int:
    election = subject.election
    races = max(len(election.races), len(election.counting.districts))
    if races > VERY_MANY_RACES:
        return 2 * WEEK
    is_slow = races > MANY_RACES or len(election.main_parties) > 2
    return WEEK if is_slow or _quiet_days(subject) else 1


@remembered
def latest_change(subject: Subject) -> Change:
    """The favourite's, over the last week or else the history's last step."""
    forecast, days = subject.forecast, max(history_step(subject), WEEK)
    is_running = subject.favourite in subject.running(forecast.race_code(None))
    party = subject.favourite if is_running else None
    earlier = forecast
    if len(subject.election.counting.districts) > VERY_MANY_RACES:
        earlier = forecast.refitted(draw_count=min(forecast.draw_count, EARLIER_DRAWS))
    earlier = rewound(earlier, forecast.as_of - dt.timedelta(days=days))
    return forecast.change(earlier.without_draws(), party=party)


def history_days(subject: Subject) -> int:
    """From just before the first poll, or 120 days."""
    forecast, days = subject.forecast, min(HISTORY_DAYS + _quiet_days(subject), MAX_DAYS)
    if not forecast.polls_used:
        return days
    polled_for = (forecast.as_of - forecast.polls.table["end"].min().date()).days
    return min(days, max(polled_for + history_step(subject), SHORTEST))


def win_history(
    subject: Subject, change: Change | None = None, history: pd.DataFrame | None = None
) -> Timeline:
    """The headline on each of the `history_days`, from their `history` if that is to hand.

    The days of a `change` are shaded, and the line passes through its two figures.
    """
    election, say, forecast = subject.election, subject.say, subject.forecast
    step, column = history_step(subject), measure(election)
    parties = subject.ranked[:MOST_LINES] if subject.layout == "parliament" else shown(subject)
    if history is None:
        history = forecast.history(days=history_days(subject), step=step)
    table = history.pivot(index="date", columns="party", values=column)[parties].fillna(0)
    table.index = table.index.map(lambda date: date.toordinal())
    shaded = None
    if change and (since := change.before.as_of.toordinal()) in table.index:
        # The history has fewer draws, and could otherwise fall where the words say "risen".
        before = change.before.outcome.set_index("party")[column]
        table.loc[since], shaded = before.reindex(parties).fillna(0), (since, table.index[-1])
    if forecast.polls_used and not subject.has_fundamentals:
        # Before the first poll the chances are even only because nothing is known.
        polls = forecast.polls.table
        polled = polls["published"].fillna(polls["end"]).min().toordinal()
        table = table.loc[min(polled, *(shaded or table.index[-2:])) :]
    first, last = table.index[[0, -1]]
    is_soon = 0 <= (election.date - forecast.as_of).days <= last - first
    sides = [subject.side(party) for party in parties]

    def figure(value: float) -> str:
        return say.chance(value) if column == "win" else say.number(value, 1)

    def reading(day: int) -> Label:
        figures = (
            say("chart.figure", name=side.text, figure=figure(value))
            for side, value in zip(sides, np.ravel(table.loc[day]).tolist(), strict=True)
        )
        return Label(
            day, say("chart.reading", day=axes.day_text(say, day), text=", ".join(figures))
        )

    lines = list(zip(sides, table.to_numpy().T, strict=True))
    up = axes.chances(say) if column == "win" else axes.counts(say, table.to_numpy())
    about = [say(f"history.{column}", unit=subject.unit), say("history.step", count=step)]
    return Timeline(
        title=say("history.title"),
        about=" ".join([*about, *[say("history.shaded")] * bool(shaded)]),
        across=axes.dates(say, first, election.date.toordinal() if is_soon else last),
        up=axes.upright(up),
        series=[Series("line", side.hue, table.index, values) for side, values in lines],
        readings=[reading(day) for day in table.index],
        ends=[End(values[-1], figure(values[-1]), side.text, side.hue) for side, values in lines],
        shaded=shaded,
    )


def change_causes(subject: Subject, change: Change) -> Ranking:
    """The causes that do not round to nothing, largest first, in points of chance or in seats."""
    say, is_chance, side = subject.say, change.measure == "win", subject.side(change.party)
    sizes = change.parts.set_index("part")["change"] * (100 if is_chance else 1)
    sizes = sizes[sizes.abs() >= LEAST_CAUSE].sort_values(key=np.abs, ascending=False)
    rows = [
        Row(
            say(f"cause.{part}"),
            side.hue if size > 0 else GREY,
            size,
            [say.number(size, 1, signed=True)],
        )
        for part, size in sizes.items()
    ]
    unit = say("change.points_of_chance") if is_chance else subject.unit
    return Ranking(
        title=say("change.title", day=say.day(change.before.as_of)),
        about=story.opening(change, say),
        axis=Axis(min([-LEAST_CAUSE, *sizes]), max([LEAST_CAUSE, *sizes])),
        headings=[say("heading.cause"), say("heading.change")],
        rows=rows,
        note=say("change.unit", name=side.text, unit=unit),
    )


def _quiet_days(subject: Subject) -> int:
    forecast = subject.forecast
    days = (forecast.as_of - (forecast.newest_poll or forecast.as_of)).days
    return days if days > QUIET_DAYS else 0
