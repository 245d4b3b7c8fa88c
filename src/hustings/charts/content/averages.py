"""A polling average: its trend, and where each candidate stands. Shares are as published."""

import numpy as np
import pandas as pd

from hustings.charts.content import axes, polls
from hustings.charts.content.newsroom import Style
from hustings.charts.content.palette import EXPECTED, SPARE
from hustings.charts.content.shapes import End, Label, Ranking, Row, Series, Timeline
from hustings.charts.content.subject import Voice
from hustings.charts.content.trends import MOST_DOTS, MOST_LINES, readings
from hustings.elections import Election
from hustings.elections.countries import place_names
from hustings.elections.schema import Party
from hustings.engine.arrays import Ints
from hustings.forecasts.average import Average
from hustings.us import customs

MOST_POINTS, MOST_DAYS = 150, 730


def voice_of(average: Average, style: Style) -> Voice:
    """An average has no election, so one is made up that has its names."""
    race = average.race if average.race.casefold() != "the race" else None
    parties = dict(zip(average.polls.parties, average.candidates, strict=True))
    usual = customs.two_parties(average.candidates)
    colours = {name: SPARE[EXPECTED[key]] for name, key in usual.items()} | style.colours.parties
    election = Election(
        name=average.race,
        title=race,
        date=average.as_of,
        country=customs.COUNTRY if usual or average.race in place_names().values() else None,
        parties={key: Party(name=name) for key, name in parties.items()},
    )
    colours |= {key: colours[name] for key, name in parties.items() if name in colours}
    chosen = style.colours.model_copy(update={"parties": colours})
    return Voice(election, style.model_copy(update={"colours": chosen}))


def title(voice: Voice) -> str:
    race = voice.election.title
    return voice.say("average.title_of", race=race) if race else voice.say("average.title")


def sides(average: Average, voice: Voice) -> dict[str, Label]:
    """By name."""
    return dict(zip(average.candidates, map(voice.side, voice.election.parties), strict=True))


def average_trend(average: Average, voice: Voice) -> Timeline:
    """The last two years at most."""
    say, named, table = voice.say, sides(average, voice), average.polls.table
    keys = dict(zip(average.candidates, voice.election.parties, strict=True))
    names = list(average.latest["candidate"][:MOST_LINES])
    wide = average.shares.pivot(index="date", columns="candidate").tail(MOST_DAYS)
    wide = wide.iloc[:: -(len(wide) // MOST_POINTS + 1)].iloc[::-1]
    days, taken = (
        _ordinals(wide.index),
        _ordinals(table["start"] + (table["end"] - table["start"]) / 2),
    )
    # The line starts when the first poll ends, which is after its dot.
    first = int(taken[_ordinals(table["end"]) > days[-1] - MOST_DAYS].min(initial=days[0]))
    below, lines, ends, seen = [], [], [], []
    for name in names:
        hue, published = named[name].hue, table[keys[name]].to_numpy(float)
        share, low, high = (
            wide[column][name].to_numpy(float) for column in ("share", "low", "high")
        )
        own = np.flatnonzero((taken >= first) & np.isfinite(published))[-MOST_DOTS // len(names) :]
        known = np.isfinite(share)
        below.append(Series("band", hue, days[known], low[known], high[known]))
        below.append(Series("dots", hue, taken[own], published[own]))
        lines.append(Series("line", hue, days[known], share[known]))
        ends.append(End(share[-1], say.percent(share[-1], 1), name, hue))
        seen += [low, high, published[own]]
    texts = [
        ", ".join(
            say("chart.figure", name=name, figure=say.percent(share, 1))
            for name, share in zip(names, day, strict=True)
            if np.isfinite(share)
        )
        for day in wide["share"][names].to_numpy(float)
    ]
    return Timeline(
        title=say("average.trend_title"),
        about=say("average.trend_about"),
        across=axes.dates(say, first, days[-1]),
        up=axes.upright(axes.shares(say, np.concatenate(seen))),
        series=[*below, *lines],
        readings=readings(voice, days, texts),
        ends=ends,
        crowd=30,
    )


def average_shares(average: Average, voice: Voice) -> Ranking:
    say, named, rows = voice.say, sides(average, voice), []
    for name, share, low, high in average.latest[["candidate", "share", "low", "high"]].to_numpy():
        band = say("format.short_span", low=say.number(100 * low, 1), high=say.percent(high, 1))
        rows.append(Row(name, named[name].hue, share, [say.percent(share, 1), band], (low, high)))
    return Ranking(
        title=say("average.shares_title"),
        about=say("average.band"),
        axis=axes.shares(say, [0, average.latest["high"].max()]),
        headings=["", say("heading.polls"), say("heading.band")],
        rows=rows,
    )


def average_tilts(average: Average, voice: Voice, most: int) -> Ranking:
    named = sides(average, voice)
    return polls.house_effects(voice, average.house_effects, [named[n] for n in average.pair], most)


def _ordinals(dates: "pd.Index[pd.Timestamp] | pd.Series[pd.Timestamp]") -> Ints:
    return np.array([date.toordinal() for date in dates])
