"""The spread of outcomes, in bars."""

import math

import numpy as np

from hustings.charts.content import axes
from hustings.charts.content.shapes import FULL, PALE, Axis, Bar, Bars, Histogram, Label, Paint
from hustings.charts.content.standings import standings
from hustings.charts.content.subject import Subject
from hustings.charts.content.verdict import shown, threshold_text

MOST_BARS = 60
# The axis leaves out this much of each tail.
TAIL = 0.001


def seat_distribution(subject: Subject) -> Histogram:
    """Bars for every total that can happen. None straddles what its party needs to win."""
    election, say, parties = subject.election, subject.say, shown(subject)
    draws = subject.forecast.joint.seats[:, [election.seated.index(party) for party in parties]]
    has_line = election.counting.control and not election.counting.can_grow
    ends = np.quantile(draws, [TAIL, 1 - TAIL], axis=0, method="inverted_cdf")
    seen = [*ends.ravel(), *(map(subject.needed, parties) if has_line else ())]
    total = max(election.total_seats, int(draws.max()))
    fewest, most = max(min(seen) - 1, 0), min(max(seen) + 1, total)
    width = axes.round_step(max((most - fewest + 1) / MOST_BARS, total / MOST_BARS / 10))
    rows = []
    for party, won in zip(parties, draws.T, strict=True):
        side, needed = subject.side(party), subject.needed(party)
        lows = range(-(-needed % width), total + 1, width)
        chances = np.bincount((won - lows[0]) // width, minlength=len(lows)) / len(won)
        bars = []
        for low, chance in zip(lows, chances, strict=True):
            span = say.span(say.number(max(low, 0)), say.number(min(low + width - 1, total)))
            paint = Paint(side.hue, PALE if has_line and low < needed else FULL)
            text = say("distribution.seats", range=span, unit=subject.unit)
            bars.append(Bar(low - 0.5, low + width - 0.5, chance, paint, text))
        line = Label(needed - 0.5, say("distribution.to_win", count=needed)) if has_line else None
        rows.append(Bars(side, bars, line))
    marked = axes.multiples(axes.round_step((most - fewest) / 6), 0, total)
    return Histogram(
        title=say("distribution.seats_title"),
        about=say(f"distribution.seats_about{'_wins' * has_line}", unit=subject.unit),
        axis=Axis(fewest - 0.5, most + 0.5, [Label(seats, say.number(seats)) for seats in marked]),
        rows=rows,
    )


def margin_distribution(subject: Subject, code: str) -> Histogram:
    """The lead between a race's top two, or the share of one that needs more than half."""
    election, say, race = subject.election, subject.say, standings(subject)[code]
    shares = subject.forecast.joint.shares_in(np.array([race.place]))[:, 0]
    if needs := election.counting.needs:
        sides = [subject.side(party, code) for party in election.sides]
        values, cut = shares[:, 0], needs
        line = Label(cut, say("distribution.to_win", count=threshold_text(say, needs)))
    else:
        party, rival = (shares[:, election.sides.index(side)] for side in race.contrast[1:])
        sides, values, cut, line = list(race.sides), party - rival, 0.0, Label(0, "")
    ends = [*np.quantile(values, [TAIL, 1 - TAIL]), cut - 0.02, cut + 0.02]
    axis = axes.shares(say, ends) if needs else axes.margins(say, ends, sides, ticks=7)
    width = axes.round_step(100 * np.ptp(ends) / MOST_BARS) / 100
    first, last = (math.floor((end - cut) / width) for end in (values.min(), values.max()))
    counts = np.bincount(np.floor((values - cut) / width).astype(int) - first)
    bars = []
    for step, count in zip(range(first, last + 1), counts, strict=True):
        low, high, side = cut + step * width, cut + (step + 1) * width, sides[step < 0]
        if needs:
            text = say.span(threshold_text(say, max(low, 0)), threshold_text(say, min(high, 1)))
        else:
            points = map(say.number, sorted([abs(100 * low), abs(100 * high)]))
            text = say("distribution.lead", name=side.text, range=say.span(*points))
        bars.append(Bar(low, high, count / len(values), Paint(side.hue), text))
    about = "share" if needs else "duel" if subject.is_duel(code) else "top_two"
    return Histogram(
        title=say("distribution.margin_title", race=race.name),
        about=say(f"distribution.{about}_about", name=sides[0].text),
        axis=axis,
        rows=[Bars(Label(0, ""), bars, line)],
    )
