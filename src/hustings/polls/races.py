"""Which of the election's races a cell names."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from hustings.elections import NATION, Election
from hustings.elections.countries import place_names
from hustings.errors import did_you_mean
from hustings.polls.cells import CellError, whole_number
from hustings.polls.vocabulary import TAG, VOCABULARY, listed, meanings, phrases, spellings
from hustings.tables.headers import squash, words
from hustings.tables.numbers import is_blank

NOT_HELD = "no such race in this election"
NO_DISTRICT = "a whole state, not one of its districts"
OTHER_SEAT = "another of the state's seats"
SEATS_IN_HOUSE = 435
# Looking for a near spelling is slow, and no message lists more.
MOST_HINTS = 100
OFFICE_LETTERS = {"h": "house", "s": "senate", "g": "governor", "p": "president"}
YEAR = re.compile(r"(?<![0-9])(19|20|21)[0-9]{2}(?![0-9])")
CLASSES = {"i": 1, "ii": 2, "iii": 3, "1": 1, "2": 2, "3": 3}


class Place(NamedTuple):
    """A race as a file describes it. `state` is a postal code, "US" or ""; 0 is "not given"."""

    state: str = ""
    district: int = 0
    seat_class: int = 0
    special: bool = False
    office: str = ""
    year: int = 0
    primary: bool = False


@cache
def _places() -> dict[str, str]:
    states = {code: [code, name] for code, name in place_names().items()}
    codes = {code: [code] for code in VOCABULARY["places"]}
    return spellings(codes) | spellings(states) | meanings("places")


@cache
def _numbers() -> dict[str, str]:
    ordinals = dict(enumerate(VOCABULARY["races"]["ordinals"], start=1))
    numbers = {name: str(number) for number, name in ordinals.items()}
    for tens, pair in enumerate(VOCABULARY["races"]["tens"], start=2):
        stem, whole = pair.split()
        numbers[whole] = f"{tens}0"
        numbers |= {stem + ordinals[unit]: f"{tens}{unit}" for unit in range(1, 10)}
    return numbers


@lru_cache(maxsize=1 << 13)
def parse_place(text: str) -> Place:
    """What a cell says of a race.

    >>> parse_place("N.H.").state, parse_place("Maine CD-2")[:2], parse_place("AK-AL")[:2]
    ('NH', ('ME', 2), ('AK', 1))
    >>> code = parse_place("2026-H-PA-07")
    >>> code.year, code.office, code.state, code.district
    (2026, 'house', 'PA', 7)
    """
    if code := _places().get(squash(text)):
        return Place(code[:2], whole_number(code))
    seat = re.search(r"\bclass[\s_-]*(i{1,3}|[123])\b", text, re.IGNORECASE)
    text = text.replace(seat[0], " ") if seat else text
    # What follows may name the candidates: "Ohio Senate: Ryan vs. Vance".
    text = re.sub(r"['’]s\b|(:|\s[-–]\s).*\bvs?\b.*", "", text, flags=re.IGNORECASE)
    text = re.sub(r"(?<![A-Za-z])([A-Z]{2})((?i:sen|gov|pres))(?![a-z])", r"\1 \2", text)
    spelled, found = phrases(words(text), _numbers())
    numbers = [int(word) for word in (*spelled, *found) if word.isdigit() and len(word) < 4]
    offices, found = phrases([word for word in found if not word.isdigit()], meanings("offices"))
    special = "special" in found
    found = [word for word in found if word != "special"]
    # A compound code may give the office as one letter, and a primary's name has its party.
    letters = [word for word in found if word in OFFICE_LETTERS and " " not in text]
    primary = [word for word in found if len(word) > 2 and _marks_primary(word)]
    state, at_large = _state([word for word in found if word not in letters + primary])
    if not state:
        (state, at_large), letters, primary = _state(found), [], []
    office = next(iter(offices + [OFFICE_LETTERS[letter] for letter in letters]), "")
    if not state and "generic" in words(text):
        state = NATION
    district = (numbers[0] or 1) if numbers else int(at_large)
    district = 0 if office in ("senate", "governor") else district
    seat_class = CLASSES[seat[1].casefold()] if seat else 0
    year = int(stated[0]) if (stated := YEAR.search(text)) else 0
    return Place(state, district, seat_class, special, office, year, bool(primary))


def _marks_primary(word: str) -> bool:
    is_party = meanings("parties").get(word) in listed("candidates", "generic")
    return is_party or word in listed("stages", "primary")


def tagged_district(pollster: str) -> str:
    """The district that a file slips into a pollster's name, as in "Acme (2nd CD only)"."""
    tags = (tag for tag in TAG.findall(pollster) if {"cd", "district"}.intersection(words(tag)))
    return str(parse_place(next(tags, "")).district or "")


def _state(found: list[str]) -> tuple[str, bool]:
    """The state among a cell's words, and whether they say "at large"."""
    filler = listed("races", "filler") | {"in", "of", "at", "large", "al"}
    at_large = "large" in found or found[1:][-1:] == ["al"]
    nation = dict.fromkeys(listed("races", "nation"), NATION)
    for trimmed in (found, phrases(found, nation)[1]):
        # "IN", "ND" and "AL" are states as well as filler, so the longest stretch is tried first.
        core = [at for at, word in enumerate(trimmed) if word not in filler]
        for first in range(core[0] + 1 if core else 1):
            for stop in range(len(trimmed), core[-1] if core else 0, -1):
                if code := _places().get("".join(trimmed[first:stop])):
                    return code[:2], at_large
    named, rest = phrases(found, nation)
    is_nation = named and "statewide" not in found and all(word in filler for word in rest)
    return (NATION if is_nation else ""), at_large


class Found(NamedTuple):
    """A race's code, or else why the row is left out. `sibling` is a race it could also be."""

    race: str = ""
    reason: str = ""
    sibling: str = ""


def lone_race(election: Election) -> str:
    """The election's one race, if nothing ties it to a wider vote; or else "".

    National polls are then its own, unless it is a state: there they can say nothing.
    """
    (code, race), *others = election.races.items()
    return "" if others or race.lean or election.partition or election.office != "other" else code


class RaceFinder:
    def __init__(self, election: Election) -> None:
        self.election = election
        self._own = spellings({code: race.aliases for code, race in election.races.items()})
        self._own |= spellings({code: [race.name or code] for code, race in election.races.items()})
        self._own |= spellings({code: [code] for code in election.races})
        self._place_of: dict[str, Place] = {}
        self._at: dict[str, list[str]] = {}
        self._unknown = 0
        for code, race in election.races.items():
            labels = [code, race.name or "", *race.aliases]
            if election.office not in ("house", "other"):
                labels.append(race.state or "")
            place = next((place for place in map(parse_place, labels) if place.state), None)
            if place is not None:
                self._place_of[code] = place._replace(
                    seat_class=parse_place(race.seat_name or "").seat_class,
                    special=race.special or place.special,
                )
                self._at.setdefault(place.state, []).append(code)

    @property
    def nation(self) -> str:
        """The race of the polls that are labelled national."""
        code = lone_race(self.election)
        return code if code and self._place_of.get(code, Place(NATION)).state == NATION else NATION

    def is_region(self, text: str) -> bool:
        """Whether `text` names a part of the country that a parliament's file has a race for."""
        named = self.election.counting.is_parliament and squash(text) in self._own
        return named and parse_place(text).state != NATION

    def place(self, text: str) -> Place:
        """The place in a race cell, where a blank, a dash or a bare year is the nation."""
        if is_blank(text) or YEAR.fullmatch(text):
            return Place(NATION)
        written = parse_place(text)
        if self.election.office == "president" and words(text)[-1:] in (("large",), ("al",)):
            written = written._replace(district=0)  # Electors "at large" are the state's own.
        own = self._place_of.get(self._own.get(squash(text), ""))
        return written if written.state or own is None else own

    def knows(self, text: str) -> bool:
        return squash(text) in self._own or bool(parse_place(text).state)

    def find(self, text: str, district: str = "", seat: str = "", special: bool = False) -> Found:
        """The race of a row, from its cells for the race, the district and the seat's name."""
        own = self._own.get(squash(text))
        place, named = self.place(text), parse_place(seat)
        if own is not None and not (own in self._place_of and parse_place(text).state):
            return Found(own)
        if not place.state:
            known = [*self.election.races, *map(self.election.race_name, self.election.races)]
            known += [*place_names().values(), "National"]
            self._unknown += 1
            hint = did_you_mean(text, known) if self._unknown <= MOST_HINTS else ""
            raise CellError(f"unknown race: {text!r}.{hint}".rstrip("."))
        if place.state == NATION or named.state == NATION:
            return Found(self._at.get(NATION, [NATION])[0])
        number = 0 if is_blank(district) or district == "0" else _district(district)
        # Beside "Class II", a seat's number is not a district's.
        if named.seat_class or self.election.office in ("senate", "governor"):
            number = 0
        elif not number and self.election.office == "house":
            number = named.district
        place = place._replace(
            district=place.district or number,
            seat_class=place.seat_class or named.seat_class,
            special=place.special or named.special or special,
        )
        return self._race_at(place, text)

    def _race_at(self, place: Place, text: str) -> Found:
        in_state = self._at.get(place.state, [])
        codes = [code for code in in_state if self._place_of[code].district == place.district]
        if not codes and in_state and self.election.office == "house":
            whole_house = len(self.election.races) >= SEATS_IN_HOUSE
            if not place.district:
                at_large = len(in_state) == 1 and self._place_of[in_state[0]].district == 1
                return Found(in_state[0]) if at_large else Found(reason=NO_DISTRICT)
            if whole_house:
                raise CellError(
                    f"unknown race: {text!r} has no district {place.district}. "
                    f"Its last is {max(in_state)}"
                )
        if not codes:
            return Found(reason=NOT_HELD)
        if place.seat_class:
            classes = {code: self._place_of[code].seat_class for code in codes}
            exact = [code for code in codes if classes[code] == place.seat_class]
            codes = exact or [code for code in codes if not classes[code]]
            if not codes:
                return Found(reason=OTHER_SEAT)
        codes.sort(key=lambda code: self._place_of[code].special != place.special)
        return Found(codes[0], sibling=codes[1] if codes[1:] and not place.special else "")

    def is_special(self, race: str) -> bool:
        return race in self._place_of and self._place_of[race].special


def _district(text: str) -> int:
    return 1 if squash(text) in listed("races", "at_large") else parse_place(text).district
