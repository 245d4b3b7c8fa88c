"""Altair's drawing of each of `content.shapes`."""

import json
from collections.abc import Iterable, Sequence
from textwrap import shorten, wrap
from typing import Any

import altair as alt
import numpy as np

from hustings.charts.content import shapes
from hustings.charts.content.palette import Palette, mixed
from hustings.charts.content.shapes import GREY, INK, OUTLINE, TOSS_UP, Axis, Paint, Piece, Shape
from hustings.charts.content.subject import Voice
from hustings.charts.style import HEIGHT, WIDTH, styled

ROW_HEIGHT, LINE_LENGTH = 22, 95
# About the width of a letter, in pixels.
LETTER = 6.6
LINES: dict[str, dict[str, Any]] = {
    "line": {"strokeWidth": 2.5},
    "ahead": {"strokeWidth": 2, "strokeDash": [4, 5]},
    "average": {"strokeWidth": 1.2, "opacity": 0.7},
    "step": {"strokeWidth": 1.2, "strokeDash": [1, 3]},
}
Layers = list[alt.Chart]


def draw(voice: Voice, shape: Shape, dateline: Sequence[str]) -> alt.LayerChart:
    """A chart travels alone, so its `dateline` names its election, date and what-if."""
    palette, style = voice.palette, voice.style
    match shape:
        case shapes.Timeline():
            layers, height = _timeline(palette, shape), HEIGHT
        case shapes.Histogram():
            height = 200 if len(shape.rows) == 1 else 110 * len(shape.rows)
            layers = _histogram(palette, shape, height)
        case shapes.Ranking():
            layers, height = _ranking(palette, shape)
        case shapes.Pieces():
            layers, height = _pieces(palette, shape)
        case shapes.Tiles():
            layers, height = _tiles(palette, shape)
    layers = [layer for layer in layers if layer["data"]["values"]]
    # Positions are pixels at this size, but go through scales so that the chart can be resized.
    for layer in layers:
        for channel, domain in (("x", [0, WIDTH]), ("y", [height, 0])):
            layer.encoding[channel]["scale"] = {"domain": domain, "nice": False, "zero": False}
            layer.encoding[channel]["axis"] = None
    lines = [*dateline, shape.about, getattr(shape, "note", ""), style.name or ""]
    title = alt.Title(shape.title, subtitle=[p for line in lines for p in wrap(line, LINE_LENGTH)])
    chart = styled(alt.LayerChart(layer=layers, title=title, width=WIDTH, height=height))
    chart["config"] |= {"font": style.fonts.text, "background": style.colours.background}
    chart["config"]["title"] |= {"color": style.colours.text, "offset": 16}
    chart["config"]["title"]["subtitleColor"] = palette.shades[GREY].text
    return chart


def _marks(kind: str, rows: Iterable[dict[str, Any]], **look: Any) -> alt.Chart:
    """Marks whose fields are Vega-Lite's channels, with positions in pixels."""
    values = json.loads(json.dumps(list(rows), default=float))
    channels: dict[str, Any] = {}
    for name in values[0] if values else ():
        is_number = name in ("x", "y", "order", "size")
        channels[name] = {"field": name}
        if name not in ("x2", "y2"):
            channels[name]["type"] = "quantitative" if is_number else "nominal"
        if name in ("fill", "stroke"):
            channels[name]["scale"] = None
    # Inline values, because Altair refuses to show a data frame of more than 5,000 rows.
    chart: alt.Chart = getattr(alt.Chart({"values": values}), f"mark_{kind}")(**look)
    return chart.encode(**channels)


def _texts(
    palette: Palette, rows: Iterable[tuple[float, float, str, int]], **look: Any
) -> alt.Chart:
    values = ({"x": x, "y": y, "text": t, "fill": palette.shades[h].text} for x, y, t, h in rows)
    return _marks("text", values, **{"fontSize": 12, "baseline": "middle"} | look)


def _rules(colour: str, rows: Iterable[Sequence[float]], **look: Any) -> alt.Chart:
    values = (dict(zip(("x", "y", "x2", "y2"), row, strict=True)) for row in rows)
    return _marks("rule", values, color=colour, **look)


def _faint(palette: Palette) -> str:
    return mixed(palette.colours.background, palette.colours.text, 0.1)


def _across(palette: Palette, axis: Axis, height: float, width: float = WIDTH) -> Layers:
    """An axis along the foot of a chart."""
    ticks = [tick for tick in axis.ticks if axis.holds(tick.value)]
    labels = [(width * float(axis.fractions(t.value)), height + 12, t.text, t.hue) for t in ticks]
    layers = [
        _rules(palette.shades[GREY].full, [(0, height, width, height)]),
        _texts(palette, labels),
    ]
    for side, x, align in zip(axis.sides, (0, width), ("left", "right"), strict=False):
        layers.append(_texts(palette, [(x, height + 30, side.text, side.hue)], align=align))
    return layers


def _timeline(palette: Palette, shape: shapes.Timeline) -> Layers:
    across, up, layers = shape.across, shape.up, []
    if shape.shaded:
        x, x2 = WIDTH * across.fractions(shape.shaded)
        layers.append(
            _marks("rect", [{"x": x, "x2": x2, "y": 0, "y2": HEIGHT}], fill=_faint(palette))
        )
    for tick in up.ticks:
        y, colour = HEIGHT * float(up.fractions(tick.value)), palette.shades[GREY].text
        layers.append(_rules(colour if tick.strong else _faint(palette), [(0, y, WIDTH, y)]))
    labels = [(-6.0, HEIGHT * float(up.fractions(t.value)), t.text, t.hue) for t in up.ticks]
    corners = [(4.0, y, s.text, s.hue) for s, y in zip(up.sides, (6, HEIGHT - 10), strict=False)]
    layers += [_texts(palette, labels, align="right"), *_across(palette, across, HEIGHT)]
    for series in shape.series:
        colour = palette.shades[series.hue].full
        xs, ys = WIDTH * across.fractions(series.days), HEIGHT * up.fractions(series.values)
        points = [{"x": x, "y": y} for x, y in zip(xs.round(1), ys.round(1), strict=True)]
        if series.style == "band":
            highs = HEIGHT * up.fractions(series.highs)
            band = [point | {"y2": high} for point, high in zip(points, highs, strict=True)]
            layers.append(_marks("area", band, color=colour, opacity=0.1, orient="vertical"))
        elif series.style == "dots":
            size = 40 if len(points) < shape.crowd else 14
            layers.append(_marks("circle", points, color=colour, opacity=0.45, size=size))
        else:
            path = [point | {"order": at} for at, point in enumerate(points)]
            layers.append(_marks("line", path, color=colour, **LINES[series.style]))
    x = WIDTH * float(across.fractions(shape.readings[-1].value)) + 8
    heights = HEIGHT * shape.end_heights(gap=0.055)
    ends = [(x, y, f"{e.name} {e.figure}", e.hue) for e, y in zip(shape.ends, heights, strict=True)]
    return [*layers, _texts(palette, [*corners, *ends], align="left", fontWeight="bold")]


def _histogram(palette: Palette, shape: shapes.Histogram, height: int) -> Layers:
    axis, each, layers = shape.axis, height / len(shape.rows), []
    for at, row in enumerate(shape.rows):
        top, foot = at * each + 20, (at + 1) * each
        bars = [
            dict(zip(("x", "x2"), WIDTH * axis.fractions([bar.low, bar.high]), strict=True))
            | {"y": foot - (foot - top) * bar.chance / shape.tallest, "y2": foot}
            | {"fill": palette.fill(bar.paint), "tooltip": bar.text}
            for bar in row.bars
            if bar.chance and (axis.holds(bar.low) or axis.holds(bar.high))
        ]
        name = [(0.0, top, row.name.text, row.name.hue)]
        layers.append(_marks("rect", bars, stroke=palette.colours.background, strokeWidth=0.5))
        layers.append(_texts(palette, name, align="left", fontWeight="bold"))
        if row.line:
            x = WIDTH * float(axis.fractions(row.line.value))
            layers.append(_rules(palette.colours.text, [(x, top, x, foot)]))
            layers.append(_texts(palette, [(x, top - 8, row.line.text, INK)]))
    return layers + _across(palette, axis, height)


def _ranking(palette: Palette, shape: shapes.Ranking) -> tuple[Layers, int]:
    axis, rows, width = shape.axis, shape.rows, 0.7 * WIDTH
    each = ROW_HEIGHT + 10 * any(row.detail for row in rows)
    height, ys = each * len(rows) + ROW_HEIGHT, each * (np.arange(len(rows)) + 0.5) + ROW_HEIGHT
    lit, spans, dots, names, details = [], [], [], [], []
    for row, y in zip(rows, ys, strict=True):
        fill, half = palette.shades[row.hue].full, 4 if row.span else 6
        x, x2, value = width * axis.fractions([*(row.span or (0, row.value)), row.value])
        spans.append({"x": x, "x2": x2, "y": y - half, "y2": y + half, "fill": fill})
        dots += [{"x": value, "y": y, "fill": fill}] * bool(row.span)
        lit += [{"x": 0, "x2": width, "y": y - each / 2, "y2": y + each / 2}] * row.highlighted
        names.append((-10.0, y - 6 * bool(row.detail), row.name, INK))
        details.append((-10.0, y + 7, shorten(row.detail, 60, placeholder="…"), GREY))
    line = width * float(axis.fractions(shape.line))
    layers = [
        _marks("rect", lit, fill=palette.colours.highlight),
        _marks("rect", spans, opacity=0.3 if dots else 1),
        _marks("circle", dots, size=70, opacity=1),
        _rules(palette.colours.text, [(line, ROW_HEIGHT, line, height)] * axis.holds(shape.line)),
        _texts(palette, names, align="right", limit=330),
        _texts(palette, details, align="right", fontSize=10),
        *_across(palette, axis, height, width),
    ]
    for at, heading in enumerate(shape.headings[1:]):
        cells = [row.cells[at] for row in rows]
        width += 14 + LETTER * max(map(len, [heading, *cells]))
        column = [(width, y, cell, INK) for y, cell in zip(ys, cells, strict=True)]
        layers.append(_texts(palette, [(width, 8, heading, GREY), *column], align="right"))
    return layers, height


def _painted(palette: Palette, paint: Paint) -> dict[str, str]:
    fill = palette.fill(paint)
    return {
        "fill": fill,
        "stroke": palette.shades[paint.hue].full if paint.grade == OUTLINE else fill,
    }


def _pieces(palette: Palette, shape: shapes.Pieces) -> tuple[Layers, int]:
    if shape.spots is None:
        height, reach = 60, 60.0
        edges = np.cumsum([0, *(piece.size for piece in shape.pieces)])
        edges = edges * WIDTH / edges[-1]
        bars = [
            {"x": x, "x2": x2, "y": 16, "y2": height, "tooltip": piece.name}
            | _painted(palette, piece.paint)
            for piece, x, x2 in zip(shape.pieces, edges, edges[1:], strict=False)
        ]
        layers = [_marks("rect", bars)]
    else:
        scale = WIDTH / 2 / (1 + shape.radius)
        rise = shape.spots[:, 1].max() + shape.radius
        height, reach = round(16 + scale * (rise + shape.radius)), 16 + scale * (rise - 0.33)
        dots = [
            {"x": WIDTH / 2 + scale * x, "y": 16 + scale * (rise - y), "tooltip": piece.name}
            | _painted(palette, piece.paint)
            for piece, (x, y) in zip(shape.units, shape.spots, strict=True)
        ]
        layers = [_marks("circle", dots, size=(2 * scale * shape.radius - 1) ** 2, opacity=1)]
    if shape.middle:
        layers.append(_rules(palette.colours.text, [(WIDTH / 2, 12, WIDTH / 2, reach)]))
        layers.append(_texts(palette, [(WIDTH / 2, 4, shape.middle, INK)]))
    return layers + _key(palette, shape.key, height), height


def _tiles(palette: Palette, shape: shapes.Tiles) -> tuple[Layers, int]:
    side = WIDTH / max(6, *(tile.column + 1 for tile in shape.tiles))
    height = round(side * max(tile.row + 1 for tile in shape.tiles))
    boxes, labels, figures = [], [], []
    for tile in shape.tiles:
        x, y = side * tile.column, side * tile.row
        box = {"x": x + 2, "x2": x + side - 2, "y": y + 2, "y2": y + side - 2}
        boxes.append(box | _painted(palette, tile.paint))
        if tile.paint.grade == TOSS_UP:
            boxes.append(box | {"y": y + side - 5} | _painted(palette, Paint(tile.paint.hue)))
        text = {"x": x + side / 2, "y": y + side / 2, "fill": palette.text_on(tile.paint)}
        labels.append(text | {"y": y + side / 2 - 7 * bool(tile.race), "text": tile.label})
        figures.append(text | {"text": tile.figure})
    layers = [
        _marks("rect", boxes, strokeWidth=0.5),
        _marks("text", labels, fontWeight="bold", fontSize=13, limit=side - 6),
        _marks("text", figures, dy=9),
    ]
    return layers + _key(palette, shape.key, height), height


def _key(palette: Palette, key: Sequence[Piece], top: float) -> Layers:
    spots = [(6 + WIDTH / 3 * (at % 3), top + 22 + 18 * (at // 3)) for at in range(len(key))]
    placed = list(zip(spots, key, strict=True))
    dots = [{"x": x, "y": y} | _painted(palette, piece.paint) for (x, y), piece in placed]
    names = [(x + 10, y, piece.name, INK) for (x, y), piece in placed]
    return [
        _marks("circle", dots, size=110, opacity=1),
        _texts(palette, names, align="left", limit=WIDTH / 3 - 20),
    ]
