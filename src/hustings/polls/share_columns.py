"""The columns of shares in a wide table, and whose each is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hustings.elections import NATION
from hustings.polls.ballot import Ballot
from hustings.polls.cells import is_missing
from hustings.polls.people import person
from hustings.polls.vocabulary import clean, listed, role_of
from hustings.tables import Grid
from hustings.tables.headers import squash, words

THIRD_PARTY = "third party"


@dataclass(frozen=True)
class ShareColumn:
    """A column of shares. Whose they are is in its header (`label`), or in other columns.

    It is `guessed` if the election knows nothing of its header. Then an unreadable cell is blank.
    """

    index: int
    label: str = ""
    name: int | None = None
    party: int | None = None
    guessed: bool = False


def with_chosen(
    ballot: Ballot, shares: list[ShareColumn], chosen: Mapping[str, int]
) -> list[ShareColumn]:
    """The shares, with the columns that the user chose in place of those found."""
    for side in ballot.sides:
        if side in chosen:
            shares = [column for column in shares if side_of(ballot, column.label) != side]
            shares.append(ShareColumn(chosen[side], side))
    return shares + ([ShareColumn(chosen["other"], THIRD_PARTY)] if "other" in chosen else [])


def side_of(ballot: Ballot, label: str) -> str:
    """The side that a header names in every race, if it does."""
    name, party = ballot.split(label)
    named = ballot.answer("", label, "").side if name else -1
    return ballot.sides[named] if named >= 0 else party


def is_third(ballot: Ballot, label: str) -> bool:
    name, party = ballot.split(label)
    party = party or ballot.names.list_of(label)
    return bool(label) and party not in ballot.sides and not ballot.names_nominee(name)


def _is_teammate(ballot: Ballot, label: str) -> bool:
    name, party = ballot.split(label)
    return bool(name) and party in ballot.sides and not ballot.names_nominee(name)


def find_share_columns(
    ballot: Ballot, grid: Grid, top: int, headers: list[str], free: list[int]
) -> list[ShareColumn]:
    """The columns of shares among the `free` ones, which have no other role."""
    never = listed("shares", "never")
    free = [
        index
        for index in free
        if not never.intersection(header_words(headers[index]))
        or ballot.names.is_own(headers[index])
        or (
            ballot.names_nominee(headers[index].partition(" (")[0])
            and never.isdisjoint(person(headers[index]).names[:-1])
        )
    ]
    if numbered := _numbered(headers, free):
        return numbered
    labels = {index: label for index in free if (label := label_of(ballot, headers[index]))}
    # A name may head a second question further right: any party's, or one after "Question".
    labels = {
        at: label
        for at, label in labels.items()
        for between in [headers[first_headed(headers, at, free) : at]]
        if not (between and (ballot.of_lists or "question" in map(squash, between)))
    }
    raw = [at for at in labels if listed("shares", "raw") & set(header_words(headers[at]))]
    if len(raw) > 1:
        labels = {index: labels[index] for index in raw}
    main = {ballot.sides[side] for side in ballot.standing_in(NATION)}
    if {ballot.party(label) for label in labels.values()} >= main:
        # Beside "Dem" and "Rep", a header such as "Turnout Dem" is no second Democrat.
        labels = {at: label for at, label in labels.items() if not _is_teammate(ballot, label)}
    if len(labels) < len(main) and not ballot.of_lists:
        loosely = _alike(ballot, headers, free) or _with_unknown_party(ballot, headers, free)
        labels = loosely if len(loosely) > len(labels) else labels
    names = {
        party: index
        for index in free
        for rest, marks in [_without(headers[index], listed("shares", "name"))]
        if marks and (party := ballot.party(rest))
    }
    # "Democratic candidate" needs no label in the "%" beside it.
    labels |= {
        index: party
        for party, index in names.items()
        if _before_shares(headers, index) and party not in map(ballot.party, labels.values())
    }
    shares = []
    for index, label in sorted(labels.items()):
        if not holds_names(grid, index, top):
            shares.append(ShareColumn(index, label, names.get(ballot.party(label))))
        elif _before_shares(headers, index):
            shares.append(ShareColumn(index + 1, label, index))
        elif party := ballot.party(label):
            names[party] = index
    return [
        ShareColumn(column.index, column.label, names.get(ballot.party(column.label), column.name))
        for column in shares
    ]


def first_headed(headers: list[str], index: int, among: list[int]) -> int:
    """The first of some columns that has the same header as this one."""
    return next(at for at in among if headers[at] == headers[index])


def _before_shares(headers: list[str], index: int) -> bool:
    return (role_of("".join(headers[index + 1 : index + 2])) or ("",))[0] == "share"


def label_of(ballot: Ballot, header: str) -> str:
    """The candidate or party that a header names, without affixes, or nothing."""
    if ballot.names.is_own(header) or ballot.names.list_of(header):
        return header.replace("%", "").strip()
    core, affixes = _strip_affixes(header)
    label = header.replace("%", "").strip()
    label = core if affixes and not ballot.party(label) else label
    name, party = ballot.split(label)
    if listed("shares", "name").intersection(words(name)):
        return ""
    known = "".join(person(name).names[-1:]) in listed("candidates", "third")
    if party or known or ballot.names.list_of(label) or ballot.names_nominee(name):
        return label
    # A web table's lines may run together, as in "JoeBidenDemocratic".
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)
    return (
        spaced if len(spaced.split()) > 2 and " " not in label and all(ballot.split(spaced)) else ""
    )


def _with_unknown_party(ballot: Ballot, headers: list[str], free: list[int]) -> dict[int, str]:
    """One header for each side that starts with its nominee's name, as "Le Pen RN" does."""
    found: dict[int, dict[int, str]] = {}
    for index in free:
        parts = headers[index].split()
        for stop in range(min(len(parts), 6), 0, -1):
            name = " ".join(parts[:stop])
            capitals = all(part != part.lower() or len(part) < 4 for part in parts[stop:])
            if capitals and ballot.names_nominee(name):
                found.setdefault(ballot.answer("", name, "").side, {})[index] = name
                break
    labels = {at: name for side in found if side >= 0 for at, name in found[side].items()}
    return labels if len(labels) == len(found) > 1 else {}


def _alike(ballot: Ballot, headers: list[str], free: list[int]) -> dict[int, str]:
    """Headers that differ only in a nominee's name, as `q1_harris` and `q1_trump` do."""
    shapes: dict[tuple[str, ...], dict[int, str]] = {}
    for index in free:
        found = header_words(headers[index])
        for at, word in enumerate(found):
            if len(word) > 2 and ballot.names_nominee(word) and "_" in headers[index]:
                shapes.setdefault((*found[:at], "", *found[at + 1 :]), {})[index] = word
    pairs = [labels for labels in shapes.values() if len(labels) > 1]
    return pairs[0] if len(pairs) == 1 else {}


def header_words(header: str) -> tuple[str, ...]:
    return words(_spaced(header))


def _spaced(header: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_.%]", " ", header)


def _without(header: str, unwanted: frozenset[str]) -> tuple[str, tuple[str, ...]]:
    """A header without some words at its ends, and those words."""
    parts = re.sub(r"\(\s*\)", " ", _spaced(header)).split()
    gone = []
    for end in (0, -1):
        while len(parts) > 1 and squash(parts[end]) in unwanted:
            gone.append(squash(parts.pop(end)))
    return " ".join(parts), tuple(gone)


def without_affixes(header: str) -> str:
    core, affixes = _strip_affixes(header)
    return core if affixes else header.replace("%", "").replace("()", "").strip()


def _strip_affixes(header: str) -> tuple[str, tuple[str, ...]]:
    if header.isalpha() and len(header) < 4:  # The "P" of a party's "FrP" is no percentage.
        return header, ()
    affixes = listed("shares", "affixes") | listed("shares", "raw")
    return _without(re.sub(r"(?i)(?<=[a-z]{3})(pct|share|percent)$", r" \1", header), affixes)


def _numbered(headers: list[str], free: list[int]) -> list[ShareColumn]:
    """Columns such as `cand1_name`, `cand1_party` and `cand1_pct`."""
    parts: dict[str, dict[str, int]] = {}
    for index in free:
        found = header_words(headers[index])
        numbers = [word for word in found if word.isdigit()]
        if len(numbers) != 1:
            continue
        rest = [word for word in found if word not in (*numbers, *listed("shares", "numbered"))]
        kind = role_of(" ".join(rest) or ("%" if "%" in headers[index] else "candidate"))
        if kind and len(found) > 1:
            parts.setdefault(numbers[0], {}).setdefault(kind[0], index)
    shares = [
        ShareColumn(found["share"], "" if len(found) > 1 else THIRD_PARTY, *columns)
        for found in parts.values()
        if "share" in found
        for columns in [(found.get("candidate"), found.get("party"))]
    ]
    return shares if sum(not column.label for column in shares) > 1 else []


def first_cells(grid: Grid, index: int, top: int) -> list[str]:
    column = grid.column(index, np.arange(top, min(top + 200, len(grid))))
    cells = map(clean, column.map(str))
    return [cell for cell in cells if not is_missing(cell)]


def holds_names(grid: Grid, index: int, top: int) -> bool:
    cells = first_cells(grid, index, top)
    return bool(cells) and sum(not re.search("[0-9]", cell) for cell in cells) > 0.8 * len(cells)
