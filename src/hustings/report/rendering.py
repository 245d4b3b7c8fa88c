"""From a template and what it shows to HTML. Shapes are placed in percent, to fit any width."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from hustings.charts.content.shapes import Series, Timeline
from hustings.charts.content.standings import STEPS
from hustings.charts.content.subject import Voice
from hustings.forecasts.what_if.scenario import UNTESTED

Context = dict[str, Any]
FOLDER = Path(__file__).parent
# Paths are in whole thousandths of the plot, which is finer than a screen and short to write.
GRID = 1000
# The groups of the catalogue that the scripts use.
SCRIPTED = ("format.", "verdict.", "live.", "race.", "chart.figure", "seats.expected_about")
GENERIC_FONTS = ("serif", "sans-serif", "monospace", "system-ui")


def render(template: str, voice: Voice, context: Context, scripts: Iterable[str] = ()) -> str:
    """`context["data"]` is handed to the `scripts`, which follow those that every page has."""
    say = voice.say
    words = {key: text for key, text in say.patterns.items() if key.startswith(SCRIPTED)}
    shared = {
        "voice": voice,
        "say": say,
        "version": version("hustings"),
        "styles": _assets("page.css", "charts.css"),
        "script": _assets("words.js", "address.js", "browse.js", *scripts, "start.js"),
        "data": context.get("data", {}) | {"words": words, "steps": STEPS, "untested": UNTESTED},
    }
    return _environment().get_template(template).render(context | shared)


def path(series: Series, timeline: Timeline) -> str:
    """A series as SVG. A dot is a very short line with round ends."""

    def points(values: ArrayLike) -> list[str]:
        spots = [timeline.across.fractions(series.days), timeline.up.fractions(values)]
        return [f"{x} {y}" for x, y in np.rint(GRID * np.array(spots)).astype(int).T.tolist()]

    if series.style == "dots":
        return "".join(f"M{point}h.1" for point in points(series.values))
    back = points(series.highs)[::-1] if series.style == "band" else []
    return "M" + " ".join(points(series.values) + back)


def font_list(families: str) -> Markup:
    """`Style` allows nothing but names here."""
    names = (name.strip() for name in families.split(","))
    return Markup(", ".join(name if name in GENERIC_FONTS else f'"{name}"' for name in names))


def longest_word(texts: Iterable[str]) -> int:
    """In letters, for the styles to leave it room."""
    return max((len(word) for text in texts for word in text.split()), default=1)


def _assets(*names: str) -> Markup:
    return Markup("\n".join((FOLDER / "assets" / name).read_text("utf-8") for name in names))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "allow_nan": False,
        "ensure_ascii": False,
    }
    environment.filters.update(
        path=path,
        font_list=font_list,
        longest_word=longest_word,
        race_id=lambda code: f"race={quote(code, safe='')}",
    )
    return environment
