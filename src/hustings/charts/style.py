"""The look that all our charts share. Colours are from Okabe and Ito's colour-blind-safe set."""

from collections.abc import Sequence
from typing import TypeVar

import altair as alt

from hustings.charts.embedding import with_safe_html

FIRST = "#0072B2"  # blue: the first party
SECOND = "#D55E00"  # vermilion: the second party
PALETTE = (FIRST, SECOND, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7A5195", "#555555")
INK = "#222222"  # text, and lines that mark a truth or a threshold
MUTED = "#767676"  # secondary text, and marks that belong to no party
GRID = "#E8E8E8"
FONT = "Helvetica Neue, Helvetica, Arial, sans-serif"
WIDTH = 560
HEIGHT = 300

AnyChart = TypeVar(
    "AnyChart",
    alt.Chart,
    alt.LayerChart,
    alt.FacetChart,
    alt.HConcatChart,
    alt.VConcatChart,
    alt.ConcatChart,
)


def colours(names: Sequence[str]) -> alt.Scale:
    """A colour scale that gives `names` the palette in order: blue, vermilion, green, ..."""
    return alt.Scale(domain=list(names), range=list(PALETTE))


def styled(chart: AnyChart) -> AnyChart:
    """A copy of a finished chart in the shared look, whose HTML keeps names as text.

    Altair's global theme is left alone. It cannot combine configured charts, so apply this last.
    """
    text = {"labelColor": INK, "labelFontSize": 12, "titleColor": INK, "titleFontSize": 12}
    copy = with_safe_html(chart)
    copy["config"] = {
        "font": FONT,
        "background": "white",
        "view": {"stroke": None, "continuousWidth": WIDTH, "continuousHeight": HEIGHT},
        "title": {
            "anchor": "start",
            "color": INK,
            "fontSize": 15,
            "offset": 10,
            "subtitleColor": MUTED,
            "subtitleFontSize": 12,
        },
        "axis": {
            **text,
            "titleFontWeight": "normal",
            "gridColor": GRID,
            "domainColor": MUTED,
            "tickColor": MUTED,
        },
        "legend": {**text, "titleFontWeight": "normal", "orient": "top"},
        "header": text,
        "mark": {"color": FIRST},
        "range": {"category": list(PALETTE)},
    }
    return copy
