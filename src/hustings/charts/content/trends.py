"""Each race over time: its polls, their plain average, and the estimate of opinion."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hustings.charts.content import axes
from hustings.charts.content.shapes import GREY, INK, End, Label, Series, Timeline
from hustings.charts.content.standings import standings
from hustings.charts.content.subject import Subject, Voice, remembered
from hustings.charts.content.verdict import threshold_text
from hustings.elections import OTHER
from hustings.engine.arrays import Floats, Ints
from hustings.forecasts.trends import trend_table
from hustings.model.sample import RECENT_DAYS

TREND_DAYS, SHORTEST = 150, 28
POINTS, COARSE_POINTS, MANY_RACES = 75, 16, 100
NEW_AFTER_DAYS = 21
MOST_DOTS, MOST_LINES = 2500, 8


class Dots(NamedTuple):
    """One race's polls, oldest first.

    Attributes:
        rows: Their places in `Polls.table`.
        days: The middle of each one's fieldwork, as an ordinal.
        shares: (polls, parties) without the undecided, and NaN for a party not listed.
        trust: Each one's weight as an outlier, which is 1 for most.
    """

    rows: Ints
    days: Floats
    shares: Floats
    trust: Floats

    def averages(self, days: Sequence[float]) -> Floats:
        """(days, parties) the mean of the polls taken by then, the latest counting most."""
        # The floor keeps a party that only very old polls list.
        recency = np.exp(np.maximum((self.days - self.days.max()) / RECENT_DAYS, -600))
        weights = np.greater_equal.outer(days, self.days) * recency * self.trust
        totals = weights @ np.isfinite(self.shares)
        return np.asarray(weights @ np.nan_to_num(self.shares) / np.where(totals, totals, np.nan))


@remembered
def poll_dots(subject: Subject) -> dict[str, Dots]:
    """For each race with polls of its own."""
    polled = np.unique(subject.forecast.posterior.sample.race)
    return {
        subject.codes[place]: dots
        for place in polled[polled < len(subject.codes)]
        if (dots := dots_of(subject, place, subject.figures["share"][place]))
    }


def dots_of(subject: Subject, place: int, forecast: Floats) -> Dots | None:
    """Those whom a poll lists divide what the forecast gives them, so that all polls compare."""
    sample = subject.forecast.posterior.sample
    rows = np.flatnonzero(sample.race == place)
    # A poll's `other` is not counted where it includes parties that other polls list.
    listed = np.where(sample.counted[rows], sample.published[rows], np.nan) + 0 * forecast
    totals = np.nansum(listed, axis=1)
    is_usable = (np.isfinite(listed).sum(axis=1) > 1) & (totals > 0)
    rows, listed, totals = rows[is_usable], listed[is_usable], totals[is_usable]
    shares = listed * (np.nansum(0 * listed + forecast, axis=1) / totals)[:, None]
    days = sample.vote_day.toordinal() - sample.days_left[rows]
    trust = subject.forecast.posterior.observations.trust[rows].min(axis=1)
    return Dots(rows, days, shares, trust) if len(rows) else None


@remembered
def polling_averages(subject: Subject) -> dict[str, Floats]:
    """(parties,) for each race with polls of its own."""
    return {code: dots.averages([dots.days.max()])[0] for code, dots in poll_dots(subject).items()}


def race_trends(subject: Subject, codes: Sequence[str]) -> dict[str, Timeline]:
    days, paths, past = share_paths(subject, codes, subject.election.date)
    return {
        code: (_of_lead if subject.is_duel(code) else _of_shares)(subject, code, days, path, past)
        for code, path in zip(codes, paths, strict=True)
    }


def share_paths(subject: Subject, codes: Sequence[str], end: dt.date) -> tuple[Ints, Floats, int]:
    """To `end`, from five months before the newest poll or longer if that is further off.

    Gives the days, (races, days, parties, 3) shares with their ranges, and the newest poll's place.
    """
    forecast, election = subject.forecast, subject.election
    newest = min(forecast.newest_poll or forecast.as_of, end)
    ahead = (end - newest).days
    back = max(TREND_DAYS, ahead)
    if forecast.polls_used:
        back = min(back, (newest - forecast.polls.table["start"].min().date()).days + 3)
    span = max(back, SHORTEST) + ahead
    is_coarse = len(codes) > 1 and len(election.races) > MANY_RACES
    step = math.ceil(span / (COARSE_POINTS if is_coarse else POINTS))
    steps = math.ceil(span / step)
    days = end.toordinal() - step * np.arange(steps, -1, -1)
    start, posterior = dt.date.fromordinal(days[0]), forecast.plain("trend").posterior
    table = trend_table(posterior, codes, start=start, end=end, step=step, as_polled=False)
    paths = np.full((len(codes), len(days), len(election.sides), 3), np.nan)
    race = table["race"].map({code: at for at, code in enumerate(codes)})
    party = table["party"].map({side: at for at, side in enumerate(election.sides)})
    day = table["date"].rank(method="dense").astype(int) - 1
    paths[race, day, party] = table[["share", "q10", "q90"]].to_numpy()
    return days, paths, int(np.searchsorted(days, newest.toordinal()))


def _of_lead(subject: Subject, code: str, days: Ints, path: Floats, past: int) -> Timeline:
    say, race, dots = subject.say, standings(subject)[code], poll_dots(subject).get(code)
    party, rival = map(subject.election.sides.index, race.contrast[1:])
    names = [side.text for side in race.sides]

    def end(height: float, lead: float, key: str) -> End:
        points = say.number(abs(100 * lead), 1, signed=True)
        return End(height, points, say(f"trend.{key}"), race.sides[int(lead < 0)].hue)

    # In a duel, one side's low is the other's high.
    margin, low, high = (path[:, party] - path[:, rival][:, [0, 2, 1]]).T
    series, seen = [Series("band", INK, days, low, high)], [low, high]
    ends = [end(margin[-1], race.margin, "forecast")]
    if dots:
        leads = dots.shares[:, party] - dots.shares[:, rival]
        drawn = np.flatnonzero(dots.days >= days[0])[-MOST_DOTS:]
        hues = np.select([leads > 0, leads < 0], [side.hue for side in race.sides], GREY)
        for own in (drawn[hues[drawn] == hue] for hue in np.unique(hues[drawn])):
            series.append(Series("dots", int(hues[own[0]]), dots.days[own], leads[own]))
        first, last = np.maximum([dots.days.min(), dots.days.max()], days[0])
        when = [first, *days[(days > first) & (days < last)], last]
        averages = dots.averages(when)
        average = averages[:, party] - averages[:, rival]
        series.append(Series("average", INK, when, average))
        step = [average[-1], average[-1], margin[-1]]
        series.append(Series("step", INK, [last, days[-1], days[-1]], step))
        ends.append(end(average[-1], average[-1], "average"))
        seen += [leads[drawn], average]
    return Timeline(
        title=say("trend.title", race=race.name, lead=race.lead),
        about=say("trend.lead_about") + f" {say('trend.elsewhere')}" * (subject.layout != "race"),
        across=axes.dates(say, days[0], days[-1]),
        up=axes.margins(say, np.concatenate(seen), race.sides),
        series=[*series, *_line(INK, days, margin, past)],
        readings=readings(subject, days, [say.lead(lead, *names) for lead in margin]),
        ends=ends,
    )


def _of_shares(subject: Subject, code: str, days: Ints, path: Floats, past: int) -> Timeline:
    parties = [party for party in subject.running(code) if party != OTHER][:MOST_LINES]
    if subject.election.counting.needs:
        parties = [subject.election.sides[0]]
    sides = {party: subject.side(party, code) for party in parties}
    finals, dots = subject.figures["share"][subject.codes.index(code)], poll_dots(subject).get(code)
    lines = share_lines(subject, subject.race_name(code), sides, finals, dots, days, path, past)
    if subject.is_counted:
        return replace(lines, about=f"{lines.about} {subject.say('trend.counted')}")
    return lines


def share_lines(
    subject: Subject,
    name: str,
    sides: dict[str, Label],
    finals: Floats,
    dots: Dots | None,
    days: Ints,
    path: Floats,
    past: int,
) -> Timeline:
    """A line for each of `sides`, which ends in its figure among `finals`."""
    election, say, needs = subject.election, subject.say, subject.election.counting.needs
    below, lines, ends, figures, seen = [], [], [], [], [np.array([needs] if needs else [])]
    for party, side in sides.items():
        at = election.sides.index(party)
        share, low, high = path[:, at].T
        # A new party's line starts with its polls.
        listed = dots.days[np.isfinite(dots.shares[:, at])] if dots else days[:0]
        is_new = dots and len(listed) and listed.min() > dots.days.min() + NEW_AFTER_DAYS
        first = min(max(int(np.searchsorted(days, listed.min())) - 1, 0), past) if is_new else 0
        below.append(Series("band", side.hue, days[first:], low[first:], high[first:]))
        if dots:
            is_drawn = (dots.days >= days[0]) & np.isfinite(dots.shares[:, at])
            own = np.flatnonzero(is_drawn)[-MOST_DOTS // len(sides) :]
            below.append(Series("dots", side.hue, dots.days[own], dots.shares[own, at]))
            seen.append(dots.shares[own, at])
        lines += _line(side.hue, days[first:], share[first:], past - first)
        # The line is an approximation, so its label is the forecast's own figure.
        final = finals[at]
        ends.append(End(share[-1], say.percent(final, 1), side.text, side.hue))
        texts = (say.percent(each) for each in (*share[:-1], final))
        said = [say("chart.figure", name=side.text, figure=text) for text in texts]
        figures.append([""] * first + said[first:])
        seen += [low[first:], high[first:]]
    up = axes.shares(say, np.concatenate(seen))
    if needs:
        clear = [tick for tick in up.ticks if abs(tick.value - needs) > (up.end - up.start) / 15]
        up = replace(up, ticks=[*clear, Label(needs, threshold_text(say, needs), INK, True)])
    return Timeline(
        title=say("trend.shares_title", race=name),
        about=say("trend.shares_about"),
        across=axes.dates(say, days[0], days[-1]),
        up=axes.upright(up),
        series=[*below, *lines],
        readings=readings(
            subject, days, [", ".join(filter(None, day)) for day in zip(*figures, strict=True)]
        ),
        ends=ends,
        crowd=30,
    )


def readings(voice: Voice, days: Ints, texts: Sequence[str]) -> list[Label]:
    say, has_years = voice.say, days[-1] - days[0] > 300
    return [
        Label(day, say("chart.reading", day=axes.day_text(say, day, year=has_years), text=text))
        for day, text in zip(days.tolist(), texts, strict=True)
    ]


def _line(hue: int, days: Ints, values: Floats, past: int) -> list[Series]:
    """Dashed after the newest poll."""
    ahead = [Series("ahead", hue, days[past:], values[past:])] * (past < len(days) - 1)
    return [Series("line", hue, days[: past + 1], values[: past + 1]), *ahead]
