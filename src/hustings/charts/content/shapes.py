"""The kinds of chart that there are. A hue is a place in a `Palette`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hustings.engine.arrays import Floats

INK, GREY = 0, 1
# Grades of paint. Between a toss-up and full colour come "leans" and "likely".
OUTLINE, TOSS_UP, PALE, FULL = -1, 0, 2, 3


class Paint(NamedTuple):
    hue: int
    grade: int = FULL


class Label(NamedTuple):
    """Words at a value on an axis. A `strong` one has a dark line."""

    value: float
    text: str
    hue: int = GREY
    strong: bool = False


@dataclass(frozen=True)
class Axis:
    """`start` is at the left or the top. `sides` say what lies toward each end."""

    start: float
    end: float
    ticks: Sequence[Label] = ()
    sides: Sequence[Label] = ()

    def fractions(self, values: ArrayLike) -> Floats:
        along = (np.asarray(values, dtype=float) - self.start) / (self.end - self.start)
        return np.asarray(along.clip(0, 1))

    def percent(self, value: float) -> float:
        return round(100 * min(max((value - self.start) / (self.end - self.start), 0), 1), 1)

    def holds(self, value: float) -> bool:
        return min(self.start, self.end) <= value <= max(self.start, self.end)


@dataclass(frozen=True, kw_only=True)
class Shape:
    title: str
    about: str = ""


class Series(NamedTuple):
    """Days are ordinals. A band runs from `values` to `highs`."""

    style: Literal["line", "ahead", "average", "step", "band", "dots"]
    hue: int
    days: ArrayLike
    values: ArrayLike
    highs: ArrayLike = ()


class End(NamedTuple):
    """A label to the right of a line."""

    value: float
    figure: str
    name: str
    hue: int


@dataclass(frozen=True, kw_only=True)
class Timeline(Shape):
    """`readings` say in words what it shows on each day. `shaded` is a span of days."""

    across: Axis
    up: Axis
    series: Sequence[Series]
    readings: Sequence[Label]
    ends: Sequence[End] = ()
    shaded: tuple[float, float] | None = None
    # From this many, a series' dots are drawn smaller.
    crowd: int = 150

    def end_heights(self, *, gap: float) -> Floats:
        """How far down each of the `ends` is, once moved just enough to keep `gap` apart."""
        wanted = self.up.fractions([end.value for end in self.ends])
        order, room = np.argsort(wanted, kind="stable"), gap * np.arange(len(wanted))
        spread = _isotonic(wanted[order] - room)
        heights = np.empty(len(wanted))
        heights[order] = spread.clip(0, 1 - gap / 2 - room.max(initial=0)) + room
        return heights


class Bar(NamedTuple):
    low: float
    high: float
    chance: float
    paint: Paint
    text: str


class Bars(NamedTuple):
    """One distribution, in bars of one width, with a `line` at what it takes to win."""

    name: Label
    bars: Sequence[Bar]
    line: Label | None = None


@dataclass(frozen=True, kw_only=True)
class Histogram(Shape):
    """The axis is a window on the bars, which may run on beyond it. No tail is piled up."""

    axis: Axis
    rows: Sequence[Bars]

    @property
    def tallest(self) -> float:
        return max(bar.chance for row in self.rows for bar in row.bars)


@dataclass(frozen=True)
class Row:
    """A dot at `value` in a `span`, or without a span a bar from 0. `cells` are its figures."""

    name: str
    hue: int
    value: float
    cells: Sequence[str]
    span: tuple[float, float] | None = None
    detail: str = ""
    highlighted: bool = False


@dataclass(frozen=True, kw_only=True)
class Ranking(Shape):
    """A table with a mark in each row. `headings` are over the names and then over the cells."""

    axis: Axis
    headings: Sequence[str]
    rows: Sequence[Row]
    line: float = 0.0
    note: str = ""


class Piece(NamedTuple):
    name: str
    paint: Paint
    size: int = 1


@dataclass(frozen=True, kw_only=True)
class Pieces(Shape):
    """Parts of a whole from left to right: a dot for each unit at `spots`, or else one bar.

    `middle` labels a line at the half, where there is one.
    """

    pieces: Sequence[Piece]
    spots: Floats | None = None
    radius: float = 0.0
    middle: str = ""
    key: Sequence[Piece] = ()

    @property
    def units(self) -> list[Piece]:
        return [piece for piece in self.pieces for _ in range(piece.size)]


class Tile(NamedTuple):
    """A place with no `race` is drawn in outline."""

    race: str
    label: str
    column: int
    row: int
    figure: str = ""
    paint: Paint = Paint(GREY, OUTLINE)


@dataclass(frozen=True, kw_only=True)
class Tiles(Shape):
    tiles: Sequence[Tile]
    key: Sequence[Piece]


def _isotonic(values: Floats) -> Floats:
    """The nearest rising sequence to a few values, without the wait to import SciPy's optimisers.

    Each is the largest, over starts at or before it, of the least mean of a run that covers it.

    >>> _isotonic(np.array([3.0, 1.0, 4.0])).tolist()
    [2.0, 2.0, 4.0]
    """
    sums, count = [0.0, *np.cumsum(values).tolist()], len(values)

    def least_mean(start: int, place: int) -> float:
        return min((sums[end] - sums[start]) / (end - start) for end in range(place + 1, count + 1))

    return np.array([max(least_mean(start, at) for start in range(at + 1)) for at in range(count)])
