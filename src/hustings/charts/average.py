"""Altair charts of a polling `average`. `style` is as for `report.page`.

Examples:
    >>> import hustings, pandas as pd
    >>> rows = {"firm": ["A", "B"], "end": ["2024-10-01", "2024-10-20"], "Yes": 52, "No": 42}
    >>> found = hustings.average(pd.DataFrame(rows), ["Yes", "No"])
    >>> charts = average_trend(found), average_shares(found), average_tilts(found)
"""

import altair as alt

from hustings.charts import drawing
from hustings.charts.content import averages
from hustings.charts.content.newsroom import StyleSource, load_style
from hustings.charts.content.polls import SHOWN_POLLSTERS
from hustings.charts.content.shapes import Shape
from hustings.charts.content.subject import Voice
from hustings.forecasts.average import Average


def average_trend(average: Average, *, style: StyleSource = None) -> alt.LayerChart:
    """Each candidate's polls, average and 95% band."""
    voice = averages.voice_of(average, load_style(style))
    return _drawn(voice, averages.average_trend(average, voice))


def average_shares(average: Average, *, style: StyleSource = None) -> alt.LayerChart:
    """Each candidate's latest average, with its 95% band."""
    voice = averages.voice_of(average, load_style(style))
    return _drawn(voice, averages.average_shares(average, voice))


def average_tilts(average: Average, *, style: StyleSource = None) -> alt.LayerChart:
    """The tilts of the busiest pollsters between the two leaders, with 95% ranges."""
    voice = averages.voice_of(average, load_style(style))
    return _drawn(voice, averages.average_tilts(average, voice, SHOWN_POLLSTERS))


def _drawn(voice: Voice, shape: Shape) -> alt.LayerChart:
    day = voice.say.day(voice.election.date)
    dateline = voice.say("chart.dateline", title=averages.title(voice), day=day)
    return drawing.draw(voice, shape, [dateline])
