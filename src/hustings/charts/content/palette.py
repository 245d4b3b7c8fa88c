"""A colour for each party, with its paler shades and one that is legible as text."""

import colorsys
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hustings.charts.content.newsroom import Colours
from hustings.charts.content.shapes import FULL, GREY, OUTLINE, TOSS_UP, Paint
from hustings.elections import Election
from hustings.elections.counting import NOBODY
from hustings.engine.arrays import Floats
from hustings.us import customs

# The first six are Okabe and Ito's, or a little darker, and the rest are after Paul Tol's.
SPARE = (
    *("#0072b2", "#b84a00", "#007a59", "#cc79a7", "#d99400", "#56b4e9", "#5b3f9e"),
    *("#8a8a1f", "#882255", "#44aa99", "#6b4a2b", "#ee6677", "#22335f", "#9b8fd9"),
)
# Keys that readers would expect in one colour.
EXPECTED = {"blue": 0, "red": 1, "green": 2, "gold": 4, "yellow": 4}
EXPECTED |= {party: EXPECTED[colour] for party, colour in customs.PARTY_COLOURS.items()}
NO_PARTY, TOSS_UP_FILL, DARK = "#a5a29a", "#e4e1da", "#1d1d1b"
# The contrast that WCAG asks of text, with a little to spare for tinted rows.
LEGIBLE = 4.6
# Colours closer than this, in sRGB from 0 to 1, are taken for one another.
CONFUSABLE = 0.25


class Shades(NamedTuple):
    """`on_full` is for text on `full`. Dark text is legible on the two pale shades."""

    leans: str
    likely: str
    full: str
    text: str
    on_full: str


@dataclass(frozen=True)
class Palette:
    """The hues of one election: ink, grey, each party's, and that of independents."""

    election: Election
    colours: Colours

    @cached_property
    def keys(self) -> list[str]:
        """Whose each hue is."""
        return ["", "", *self.election.parties, *self.election.counting.lists, NOBODY]

    @cached_property
    def shades(self) -> list[Shades]:
        named = {**self.election.parties, **self.election.counting.lists}
        chosen = {key: each.colour for key, each in named.items() if each.colour}
        chosen |= {key: own for key, own in self.colours.parties.items() if key in self.keys}
        wanting = [key for key in self.keys if key and key not in chosen]
        for key in sorted(wanting, key=lambda key: key.casefold() not in EXPECTED):
            expected = [SPARE[EXPECTED[key.casefold()]]] if key.casefold() in EXPECTED else []
            chosen[key] = _unlike([*expected, *SPARE], list(chosen.values()))
        full = [self.colours.text, NO_PARTY, *(chosen[key] for key in self.keys if key)]
        return [self._shaded(colour) for colour in full]

    @property
    def on_highlight(self) -> str:
        return max(DARK, "#ffffff", key=lambda text: contrast(text, self.colours.highlight))

    def hue(self, party: str, race: str | None = None) -> int:
        """In a race, one who runs in a main party's place has the hue of those they would join."""
        election = self.election
        candidate = election.candidate(race, party) if race and party in election.parties else None
        if candidate and candidate.caucus and party in election.main_parties:
            party = candidate.caucus
        party = self._independents if party == NOBODY else party
        return self.keys.index(party) if party in self.keys else GREY

    def fill(self, paint: Paint) -> str:
        plain = {OUTLINE: self.colours.background, TOSS_UP: TOSS_UP_FILL}
        return plain.get(paint.grade) or self.shades[paint.hue][paint.grade - 1]

    def text_on(self, paint: Paint) -> str:
        shades = self.shades[paint.hue]
        return {OUTLINE: shades.text, FULL: shades.on_full}.get(paint.grade, DARK)

    @cached_property
    def _independents(self) -> str:
        """Where a file has a party for its independents, all of them take its hue."""
        election = self.election
        loners = (
            side
            for race in election.races.values()
            for side, candidate in race.candidates.items()
            if candidate.caucus == NOBODY and side not in election.main_parties
        )
        return next(loners, NOBODY)

    def _shaded(self, colour: str) -> Shades:
        likely = _legible(_tint(colour, 0.68), "#ffffff", on=DARK)
        wash = mixed(self.colours.background, self.colours.text, 0.04)
        return Shades(
            leans=_tint(colour, 0.86),
            likely=likely,
            full=colour,
            text=_legible(colour, self.colours.text, on=wash),
            on_full=max("#ffffff", "#000000", key=lambda text: contrast(text, colour)),
        )


def mixed(colour: str, other: str, part: float) -> str:
    return _written((1 - part) * _channels(colour) + part * _channels(other))


def contrast(one: str, other: str) -> float:
    """As WCAG 2 defines it.

    >>> round(contrast("#ffffff", "#767676"), 2)
    4.54
    """
    both = np.array([_channels(one), _channels(other)])
    linear = np.where(both > 0.04045, ((both + 0.055) / 1.055) ** 2.4, both / 12.92)
    dark, light = sorted(linear @ [0.2126, 0.7152, 0.0722] + 0.05)
    return float(light / dark)


def _tint(colour: str, lightness: float) -> str:
    """Mixing with white would turn a dark red to beige. A light colour gets lighter tints."""
    hue, own, saturation = colorsys.rgb_to_hls(*_channels(colour))
    lightness = 1 - (1 - lightness) * min((1 - own) / 0.55, 1)
    return _written(np.array(colorsys.hls_to_rgb(hue, lightness, 0.72 * saturation)))


def _written(channels: Floats) -> str:
    return "#" + bytes(np.rint(255 * channels).astype(np.uint8)).hex()


def _legible(colour: str, toward: str, *, on: str) -> str:
    steps = (mixed(colour, toward, part / 20) for part in range(21))
    return next((each for each in steps if contrast(each, on) >= LEGIBLE), toward)


def _unlike(spare: list[str], taken: list[str]) -> str:
    """The first that would not be mistaken for one taken, or else the furthest from them."""
    others = np.array([_channels(colour) for colour in taken]).reshape(-1, 3)
    gaps = [np.linalg.norm(others - _channels(c), axis=1).min(initial=CONFUSABLE) for c in spare]
    return spare[int(np.argmax(gaps))]


def _channels(colour: str) -> Floats:
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / 255
