"""A table of nominees as the lines of a file that extends a built-in election."""

import datetime as dt
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from hustings.elections import NATION, Election, find_race
from hustings.elections.schema import FORMAT, RESERVED_KEYS, Candidate
from hustings.elections.writing import toml_lines
from hustings.errors import InputError, did_you_mean
from hustings.evaluate.race_table import RaceTable
from hustings.polls.cells import CellError
from hustings.polls.offices import office_named
from hustings.polls.people import person, same_person
from hustings.polls.races import RaceFinder, parse_place
from hustings.polls.vocabulary import TAG, meanings, mentioned
from hustings.tables.headers import squash, words
from hustings.tables.numbers import is_blank

ROLES = {
    "race": ("race", "race code", "state", "seat", "constituency"),
    "district": ("district", "cd", "district number", "seat number"),
    "office": ("office", "race type", "chamber"),
    "party": ("party", "side", "affiliation"),
    "name": ("name", "candidate", "nominee", "candidate name", "full name"),
    "known": ("known", "date", "nominated", "primary date", "as of"),
    "caucus": ("caucus",),
}
# Words beside a party's name, as in "Republican Party nominee".
FILLER = {"the", "party", "candidate", "nominee", "name"}
HEADER = "# Nominees for a built-in election. What this file does not say stays as it is there.\n"


class Nominee(NamedTuple):
    row: int
    race: str
    party: str
    name: str
    known: dt.date | None
    caucus: str


def nominees_toml(election: Election, file: Path) -> tuple[str, list[str]]:
    """The text of the election file, and a note on each row that it leaves out."""
    table = RaceTable.read(file, ROLES).of(election, shared=False)
    tables: dict[str, dict[str, Any]] = {}
    taken: dict[tuple[str, str], Nominee] = {}
    notes, unset = [], []
    if not ("name" in table and "party" in table):
        headed = {_party_named(election, header) for header in _name_columns(table, election)}
        notes += [
            f"No column is headed {election.parties[side].name}, so their nominees are unchanged."
            for side in election.main_parties
            if side in election.parties and side not in headed
        ]
    for nominee in _nominees(table, election):
        side = _side(table, election, nominee)
        if side is None:
            notes.append(
                f"Row {nominee.row} is left out: {nominee.name} ({nominee.party}). A minor "
                "candidate needs nothing; for a real contender, fill in a `caucus` column."
            )
            continue
        first = taken.setdefault((nominee.race, side), nominee)
        if not same_person(person(first.name), person(nominee.name)):
            raise table.fault(
                nominee.row,
                f"{nominee.race} already has {first.name} for {side} (row {first.row}). Keep one.",
            )
        if side not in election.parties:
            tables[f"parties.{side}"] = {"name": nominee.party}
        candidate = _candidate(table, election, nominee, side)
        if nominee.race == NATION:
            tables.setdefault(f"parties.{side}", {})["candidate"] = candidate
            continue
        lines = tables.setdefault(f"races.{nominee.race}", {"candidates": {}})
        lines["candidates"][side] = candidate
        race = election.races[nominee.race]
        old = _named(election, nominee.race, side)
        if old and old.name != candidate.name and race.incumbent and race.incumbent.value == side:
            lines["incumbent"] = (
                {"value": "none", "known": nominee.known} if nominee.known else "none"
            )
        if race.settled and race.settled.value != side and old is None:
            unset.append(f"races.{nominee.race}.settled")
    if not tables:
        raise InputError(f"{table.name} names no nominee of {election.name}. Check its rows.")
    top = {"format": FORMAT, "extends": election.name, "unset": tuple(dict.fromkeys(unset))}
    sections = [f"[{heading}]\n{toml_lines(lines)}" for heading, lines in sorted(tables.items())]
    stated = {key: value for key, value in top.items() if value}
    return "\n".join([HEADER + toml_lines(stated), *sections]), notes


def _nominees(table: RaceTable, election: Election) -> list[Nominee]:
    """From a row a candidate, or a row a race with a column for each party."""
    if "office" in table:
        offices = table.texts("office").map(office_named)
        # A column that names no office at all says something else, such as "regular" or "special".
        if any(mentioned(text, "offices") for text in table.texts("office").unique()):
            table = replace(table, frame=table.frame[offices.isin(["", election.office])])
    if "name" in table and "party" in table:
        columns = [(table.texts("party"), table.texts("name"))]
    else:
        headers = _name_columns(table, election)
        wide = replace(table, headers={header: header for header in headers})
        columns = [(pd.Series(header, table.frame.index), wide.texts(header)) for header in headers]
    if not columns:
        raise InputError(
            f"{table.name} needs the columns `race`, `party` and `name`, or `race` and a column "
            f"for each party. It has: {', '.join(map(str, table.frame.columns))}."
        )
    blank = pd.Series("", table.frame.index)
    place, district, caucus, known = (
        table.texts(role) if role in table else blank
        for role in ("race", "district", "caucus", "known")
    )
    dated = replace(table, frame=table.frame[known != ""])
    days = dated.dates("known").to_dict() if (known != "").any() else {}
    finder, found = RaceFinder(election), []
    for parties, names in columns:
        for row in names.index[~names.map(_is_nobody).astype(bool)]:
            try:
                race = _race(finder, place[row], district[row])
            except InputError as error:
                raise table.fault(row, str(error)) from None
            if race:
                name = _as_spoken(names[row])
                found.append(Nominee(row, race, parties[row], name, days.get(row), caucus[row]))
    return found


def _name_columns(table: RaceTable, election: Election) -> list[str]:
    """The parties' columns. Beside `dem_name`, a column `dem_party` holds nobody's name."""
    sides = {header: _party_named(election, header) for header in map(str, table.frame)}
    plain = {side for header, side in sides.items() if "party" not in words(header)}
    return [
        header
        for header, side in sides.items()
        if side and ("party" not in words(header) or side not in plain)
    ]


def _race(finder: RaceFinder, place: str, district: str) -> str:
    """A race's code, or nothing for a race that names another office."""
    election = finder.election
    place, district = (place, district) if place else (district, "")
    if parse_place(place).office not in ("", election.office):
        return ""
    if not place and not (election.partition or len(election.races) == 1):
        raise InputError("the race is missing. Fill it in.")
    try:
        found = finder.find(place, district).race if place else NATION
    except CellError:
        found = ""
    return found or find_race(election, f"{place} {district}".strip())


def _is_nobody(name: str) -> bool:
    """A blank, or a placeholder such as "TBD", "(no Republican filed)" or "Generic Democrat"."""
    bare = [word for word in words(TAG.sub("", name)) if word not in FILLER | {"generic", "no"}]
    nobody = {"", "tbd", "tba", "none", "unknown", *meanings("parties")}
    return is_blank(name) or "".join(bare) in nobody


def _as_spoken(name: str) -> str:
    """Without a mark of party or incumbency, and with "Okafor, Ben" turned round."""
    name = re.sub(r"\s*(\*|\((\w|inc\w*\.?)\))", "", name, flags=re.IGNORECASE).strip()
    last, _, first = name.partition(",")
    is_suffix = squash(first) in ("", "jr", "sr", "ii", "iii", "iv")
    name = name if is_suffix else f"{first.strip()} {last}"
    return name.title() if name.isupper() else name


def _party_named(election: Election, text: str) -> str:
    bare = "".join(word for word in words(text) if word not in FILLER)
    for key, party in election.parties.items():
        names = (key, party.name, party.name.removesuffix("s"), *party.aliases)
        if {bare, squash(text)} & set(map(squash, names)):
            return key
    usual = meanings("parties").get(bare, "")
    return usual if usual in election.parties else ""


def _named(election: Election, race: str, side: str) -> Candidate | None:
    return election.candidate(race, side) if side in election.parties else None


def _is_person(candidate: Candidate | None, name: str) -> bool:
    names = (candidate.name, *candidate.aliases) if candidate else ()
    return any(same_person(person(name), person(known)) for known in names)


def _side(table: RaceTable, election: Election, nominee: Nominee) -> str | None:
    """The key of a party of the election or of a new one, or None for a minor candidate."""
    # An independent may already stand for one of the sides.
    for side in election.parties:
        if _is_person(election.candidate(nominee.race, side), nominee.name):
            return side
    side = _party_named(election, nominee.party)
    if side in election.main_parties or (side and nominee.caucus):
        return side
    if not squash(nominee.party):
        raise table.fault(nominee.row, "the party is missing. Fill it in.")
    main = [election.parties[key] for key in election.main_parties if key in election.parties]
    names = [name for party in main for name in (party.name, *party.aliases) if len(name) > 3]
    if nearest := did_you_mean(nominee.party, names):
        raise table.fault(nominee.row, f"there is no party {nominee.party!r}.{nearest}")
    if not nominee.caucus:
        return None
    key = re.sub(r"[^a-z0-9]", "", nominee.party.casefold())
    return key if key and key not in RESERVED_KEYS else "third"


def _candidate(table: RaceTable, election: Election, nominee: Nominee, side: str) -> Candidate:
    """Someone whom the election already has keeps their name, and so all else that it says."""
    if nominee.known and nominee.known > election.last_day:
        raise table.fault(nominee.row, f"{nominee.known} is after the election. Check the date.")
    caucus = None
    if nominee.caucus:
        is_none = squash(nominee.caucus) in ("none", "neither")
        caucus = "none" if is_none else _party_named(election, nominee.caucus)
        if not caucus:
            raise table.fault(nominee.row, f"no party is {nominee.caucus!r}. Name one, or none.")
    old = _named(election, nominee.race, side)
    name = old.name if old and _is_person(old, nominee.name) else nominee.name
    return Candidate(name=name, known=nominee.known, caucus=caucus)
