"""Every seat, and every race, painted by who is likely to win it."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hustings.charts.content import layouts
from hustings.charts.content.shapes import (
    FULL,
    GREY,
    OUTLINE,
    TOSS_UP,
    Paint,
    Piece,
    Pieces,
    Tile,
    Tiles,
)
from hustings.charts.content.standings import Standing, closest, races_of, standings, wing
from hustings.charts.content.subject import Subject
from hustings.charts.content.verdict import whole_seats
from hustings.elections import OTHER
from hustings.elections.counting import NOBODY

MOST_DOTS = 1000
MOST_TILES, BOARD_COLUMNS = 100, 10
# A bloc of one of these names is seated where readers expect it.
BLOC_PLACES = {"left": -1, "right": 1}
SEATING = Path(__file__).with_name("seating.toml")


@dataclass(frozen=True)
class Tally:
    """One party's seats by grade. It has a row in the key only while it has some."""

    name: str
    hue: int
    seats: Counter[int]


def seat_chart(subject: Subject) -> Pieces:
    election, say = subject.election, subject.say
    if subject.layout == "parliament":
        pieces = _expected_seats(subject)
        total = sum(piece.size for piece in pieces)
        title, about = say("seats.expected_title"), say("seats.expected_about", count=total)
        key = [
            piece._replace(name=say("chart.figure", name=piece.name, figure=piece.size))
            for piece in sorted(pieces, key=lambda piece: -piece.size)
        ]
    else:
        placed = [(_position(subject, race), _piece(race)) for race in races_of(subject)]
        pieces = [piece for _, piece in sorted([*placed, *held(subject)], key=lambda p: p[0])]
        pieces, total = [piece for piece in pieces if piece.size], election.total_seats
        title = say("seats.by_rating", count=total, unit=subject.unit)
        about, key = rule(subject), _key(subject, [piece.paint for piece in pieces])
    is_by_seat = subject.layout == "parliament" or all(
        r.seats <= 1 for r in election.races.values()
    )
    arrange = layouts.hemicycle if election.counting.control else layouts.block
    spots, radius = arrange(total) if is_by_seat and total <= MOST_DOTS else (None, 0.0)
    middle = say("seats.half", unit=subject.unit) if election.counting.control else ""
    return Pieces(
        title=title, about=about, pieces=pieces, spots=spots, radius=radius, middle=middle, key=key
    )


def held(subject: Subject) -> list[tuple[float, Piece]]:
    """The seats that are not up, each with its position: those of the wings are outermost."""
    name, seats = subject.say("seats.not_up"), subject.election.counting.held
    paints = {party: Paint(subject.palette.hue(party), OUTLINE) for party in seats}
    return [(2 * wing(subject, p.hue), Piece(name, p, seats[key])) for key, p in paints.items()]


def tallies(subject: Subject) -> list[Tally]:
    """A row for each hue that could have a seat, from left to right."""
    election, palette = subject.election, subject.palette
    pieces = [*map(_piece, races_of(subject)), *(piece for _, piece in held(subject))]
    hues = {palette.hue(side, code) for code in election.races for side in election.ballot(code)}
    rows = {
        hue: Tally(party_of(subject, hue), hue, Counter())
        for hue in sorted(hues | {p.paint.hue for p in pieces}, key=lambda h: (wing(subject, h), h))
    }
    for piece in pieces:
        rows[piece.paint.hue].seats[piece.paint.grade] += piece.size
    return list(rows.values())


def party_of(subject: Subject, hue: int) -> str:
    key = subject.palette.keys[hue]
    return subject.say("name.independents") if key == NOBODY else subject.name(key)


def rating(subject: Subject, paint: Paint) -> str:
    if paint.grade == TOSS_UP:
        return subject.say("rating.grade0")
    level = subject.say("rating.held" if paint.grade == OUTLINE else f"rating.grade{paint.grade}")
    return subject.say("rating.of_party", rating=level, name=party_of(subject, paint.hue))


def by_position(subject: Subject) -> list[Standing]:
    return sorted(races_of(subject), key=lambda race: _position(subject, race))


def rule(subject: Subject) -> str:
    """What it takes to win."""
    election, say = subject.election, subject.say
    counting, total = election.counting, election.total_seats
    up = total - sum(counting.held.values())
    known = {"total": total, "unit": subject.unit, "needed": total // 2 + 1, "half": total // 2}
    if not counting.control:
        return say("rule.some_count" if up < total else "rule.all_up", count=up, **known)
    said = [say("rule.some_up", count=up, **known)] * (up < total)
    said.append(say("rule.needed" if up < total else "rule.needed_of_all", **known))
    if counting.can_grow:
        said.append(say("rule.overhang"))
    if counting.tie_break and total % 2 == 0:
        party = election.parties.get(counting.tie_break)
        key = "rule.vice_president" if election.office == "senate" else "rule.tie_break"
        said.append(say(key, name=party.name if party else say("rule.presidents_party"), **known))
    return " ".join(said)


def race_map(subject: Subject) -> Tiles:
    """States are in their places. Other races are in order of margin, and only the closest."""
    say, table, races = subject.say, standings(subject), races_of(subject)
    about, places = say("map.about"), layouts.map_tiles(subject.election)
    if places is None:
        shown = closest(races, MOST_TILES)
        tiles = [
            Tile(race.code, race.code, at % BOARD_COLUMNS, at // BOARD_COLUMNS)
            for at, race in enumerate(shown)
        ]
        if len(shown) < len(races):
            about += " " + say("map.closest", shown=len(shown), count=len(races))
    else:
        tiles = [Tile(*row) for row in places[["race", "label", "column", "row"]].to_numpy()]
    tiles = [
        tile._replace(figure=table[tile.race].chance, paint=table[tile.race].paint)
        if tile.race
        else tile
        for tile in tiles
    ]
    key = _key(subject, [race.paint for race in by_position(subject)])
    return Tiles(title=say("map.title"), about=about, tiles=tiles, key=key)


def _key(subject: Subject, paints: list[Paint]) -> list[Piece]:
    plain = [Paint(GREY, TOSS_UP) if paint.grade == TOSS_UP else paint for paint in paints]
    return [Piece(rating(subject, paint), paint) for paint in dict.fromkeys(plain)]


def _piece(race: Standing) -> Piece:
    return Piece(race.name, race.paint, race.seats)


def _position(subject: Subject, race: Standing) -> float:
    """From -1 for the left's surest to 1 for the right's. Others sit between them."""
    return wing(subject, race.paint.hue) * (1 if race.fixed else race.win)


def _expected_seats(subject: Subject) -> list[Piece]:
    seats = whole_seats(subject)
    return [
        Piece(subject.name(party), Paint(subject.palette.hue(party), FULL), seats[party])
        for party in seating(subject)
        if seats[party]
    ]


def seating(subject: Subject) -> list[str]:
    """A parliament from left to right. Parties sit where their country's readers expect them.

    Any others sit with their bloc, its largest nearest the centre.
    """
    election, seats = subject.election, whole_seats(subject)
    blocs = {key: party.bloc or "" for key, party in election.parties.items()}
    unplaced = [bloc for bloc in dict.fromkeys(blocs.values()) if bloc not in ("", *BLOC_PLACES)]
    places = dict(zip(unplaced, np.linspace(-0.5, 0.5, len(unplaced)), strict=True)) | BLOC_PLACES

    order = tomllib.loads(SEATING.read_text("utf-8")).get(election.country or "", OTHER).split()
    usual = {key: 2 * (at - order.index(OTHER)) / len(order) for at, key in enumerate(order)}

    def position(party: str) -> tuple[float, float]:
        place = usual.get(party, places.get(blocs.get(party, ""), 0))
        return place, seats[party] * (1 if place < 0 else -1)

    return sorted(seats, key=position)
