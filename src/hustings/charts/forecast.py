"""The page's charts, each an Altair chart of a `forecast`.

`style` is a newsroom's colours, fonts and words, as for `report.page`. `race` is a code or a name:
by default the only race, the nation, or else the closest. `most` is how many rows to show.

Examples:
    >>> import hustings, pandas as pd
    >>> us = hustings.forecast("us-president-2016", as_of="2015-12-01")
    >>> overall = win_chances(us), seat_distribution(us), seat_chart(us), race_map(us)
    >>> races = race_margins(us, most=10), margin_distribution(us, "Ohio"), vote_shares(us, "Ohio")
    >>> over_time = win_history(us), change_causes(us), race_trend(us, "Ohio")
    >>> of_polls = heaviest_polls(us, "Ohio"), house_effects(us)
    >>> france = hustings.forecast("fr-president-2022")  # public data
    >>> runoff = runoff_places(france), runoff_pairings(france)
    >>> sweden = hustings.forecast("se-riksdag-2022")
    >>> seated = seat_ranges(sweden), threshold_risks(sweden), coalition_chances(sweden)
    >>> rows = {"pollster": "Acme", "end": "2026-01-05", "Cole (R)": [44, 46]}
    >>> rows |= {"Alder (D)": [47, None], "Beech (D)": [None, 45]}
    >>> early = hustings.read_polls(pd.DataFrame(rows), election="us-president-2028", race="US")
    >>> chart = matchups(hustings.forecast("us-president-2028", early, as_of="2026-01-10"))
"""

import datetime as dt
from pathlib import Path

import altair as alt

from hustings.charts import drawing
from hustings.charts.content import (
    distributions,
    history,
    parliament,
    polls,
    rankings,
    seats,
    trends,
    verdict,
)
from hustings.charts.content.newsroom import StyleSource, load_style
from hustings.charts.content.shapes import Ranking, Shape
from hustings.charts.content.subject import Subject
from hustings.errors import InputError
from hustings.forecasts import Forecast
from hustings.forecasts.what_if.conditions import describe


def win_chances(forecast: Forecast, *, style: StyleSource = None) -> alt.LayerChart:
    """Each side's chance of winning, as a hundred dots."""
    subject = _subject(forecast, style)
    return _drawn(subject, verdict.win_chances(subject))


def seat_distribution(forecast: Forecast, *, style: StyleSource = None) -> alt.LayerChart:
    """The chance of each total of seats or electors, for each of the leading parties."""
    subject = _subject(forecast, style)
    return _drawn(subject, distributions.seat_distribution(subject))


def seat_chart(forecast: Forecast, *, style: StyleSource = None) -> alt.LayerChart:
    """Every seat by rating, or a parliament's hemicycle of expected seats."""
    subject = _subject(forecast, style)
    return _drawn(subject, seats.seat_chart(subject))


def race_map(forecast: Forecast, *, style: StyleSource = None) -> alt.LayerChart:
    """A tile for each race, with its favourite's chance: a map, or else the closest hundred."""
    subject = _subject(forecast, style)
    return _drawn(subject, seats.race_map(subject))


def race_margins(
    forecast: Forecast, *, most: int = 30, style: StyleSource = None
) -> alt.LayerChart:
    """The `most` closest races in order of margin, with 80% ranges and the tipping point."""
    subject = _subject(forecast, style)
    return _drawn(subject, rankings.race_margins(subject, _at_least_one(most)))


def margin_distribution(
    forecast: Forecast, race: str | None = None, *, style: StyleSource = None
) -> alt.LayerChart:
    """The chance of each margin between a race's two leaders."""
    subject = _subject(forecast, style)
    return _drawn(subject, distributions.margin_distribution(subject, _open(forecast, race)))


def vote_shares(
    forecast: Forecast, race: str | None = None, *, style: StyleSource = None
) -> alt.LayerChart:
    """Each candidate's or party's share of a race, with its 80% range."""
    subject = _subject(forecast, style)
    return _drawn(subject, rankings.vote_shares(subject, _open(forecast, race)))


def runoff_places(forecast: Forecast, *, style: StyleSource = None) -> alt.LayerChart:
    """Each candidate's chance of reaching the runoff, of winning without one, and in all."""
    subject = _subject(forecast, style)
    return _drawn(subject, rankings.runoff_places(subject))


def runoff_pairings(forecast: Forecast, *, style: StyleSource = None) -> alt.LayerChart:
    """The likeliest runoffs, and how each would go."""
    subject = _subject(forecast, style)
    return _drawn(subject, _filled(rankings.runoff_pairings(subject), "No runoff is likely"))


def seat_ranges(forecast: Forecast, *, style: StyleSource = None) -> alt.LayerChart:
    """Each party's seats in a parliament, with its chance of the most and of a majority."""
    subject = _subject(forecast, style)
    return _drawn(subject, parliament.seat_ranges(subject))


def threshold_risks(forecast: Forecast, *, style: StyleSource = None) -> alt.LayerChart:
    """The parties that may or may not clear a parliament's threshold."""
    subject = _subject(forecast, style)
    shape = parliament.threshold_risks(subject)
    return _drawn(subject, _filled(shape, "No party is near a national threshold"))


def coalition_chances(forecast: Forecast, *, style: StyleSource = None) -> alt.LayerChart:
    """The seats of each named coalition, and its chance of a majority."""
    subject = _subject(forecast, style)
    shape = parliament.coalition_chances(subject)
    return _drawn(subject, _filled(shape, "The election file names no [coalitions]"))


def win_history(forecast: Forecast, *, style: StyleSource = None) -> alt.LayerChart:
    """The chance of winning, or the expected seats, as it would have been on each day."""
    subject = _subject(forecast, style)
    return _drawn(subject, history.win_history(subject.plain), supposed=False)


def change_causes(
    forecast: Forecast,
    *,
    since: Forecast | dt.date | str | Path | None = None,
    style: StyleSource = None,
) -> alt.LayerChart:
    """Why the headline moved `since` a date, a forecast or a saved one: by default, a week ago."""
    subject, change = _subject(forecast, style), forecast.unconditioned.change(since)
    return _drawn(subject, history.change_causes(subject.plain, change), supposed=False)


def race_trend(
    forecast: Forecast, race: str | None = None, *, style: StyleSource = None
) -> alt.LayerChart:
    """A race's polls and their average, with opinion and its 80% band out to election day."""
    subject, code = _subject(forecast, style), _open(forecast, race)
    return _drawn(subject, trends.race_trends(subject.plain, [code])[code], supposed=False)


def heaviest_polls(
    forecast: Forecast, race: str | None = None, *, most: int = 10, style: StyleSource = None
) -> alt.LayerChart:
    """The polls with most weight in a race."""
    subject, code = _subject(forecast, style), _open(forecast, race)
    heaviest = _polled(forecast).explain(code).polls.head(_at_least_one(most))
    shape = polls.heaviest_polls(subject.plain, code, heaviest.to_dict("records"))
    return _drawn(subject, shape, supposed=False)


def matchups(
    forecast: Forecast, race: str | None = None, *, style: StyleSource = None
) -> alt.LayerChart:
    """Where a race's nominees are unsettled, the polls of each matchup side by side."""
    subject, code = _subject(forecast, style), _open(forecast, race)
    shape = _filled(polls.matchups(subject.plain, code), "Its polls have one matchup or none")
    return _drawn(subject, shape, supposed=False)


def house_effects(
    forecast: Forecast, *, most: int = polls.SHOWN_POLLSTERS, style: StyleSource = None
) -> alt.LayerChart:
    """The tilts of the `most` busiest pollsters, with 95% ranges."""
    shape = polls.forecast_tilts(_subject(_polled(forecast), style), _at_least_one(most))
    return _drawn(_subject(forecast, style), shape, supposed=False)


def _subject(forecast: Forecast, style: StyleSource) -> Subject:
    return Subject.of(forecast, load_style(style))


def _drawn(subject: Subject, shape: Shape, *, supposed: bool = True) -> alt.LayerChart:
    """`supposed` says whether the shape reflects a what-if, where the forecast has one."""
    say, forecast = subject.say, subject.forecast
    dateline = [say("chart.dateline", title=subject.title, day=say.day(forecast.as_of))]
    if forecast.scenario:
        key = "chart.what_if" if supposed else "chart.without_what_if"
        dateline.append(say(key, text=describe(subject.election, forecast.conditions, say)))
    return drawing.draw(subject, shape, dateline)


def _open(forecast: Forecast, race: str | None) -> str:
    code = forecast.race_code(race)
    if forecast.election.settled(code, forecast.as_of):
        name = forecast.election.race_name(code)
        raise InputError(f"{name} is settled, so there is nothing to chart. Choose another.")
    return code


def _polled(forecast: Forecast) -> Forecast:
    if not forecast.polls_used:
        raise InputError("This forecast uses no polls, so there are none to chart. Give it some.")
    return forecast.unconditioned


def _filled(shape: Ranking, why_not: str) -> Ranking:
    if not shape.rows:
        raise InputError(f"{why_not}, so there is nothing to chart.")
    return shape


def _at_least_one(most: int) -> int:
    if most < 1:
        raise InputError(f"most must be 1 or more, not {most}.")
    return most
