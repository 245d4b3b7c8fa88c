"""A table with a row a district and a column a party, as the `counting.districts` it stands for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hustings.elections.districts import MAX_DISTRICTS, NEW
from hustings.elections.fields import OTHER
from hustings.errors import InputError, did_you_mean
from hustings.tables import EXTRA_CELLS, ColumnRoles, Grid, Source, has_extra_cells, read_grids
from hustings.tables.headers import squash, words
from hustings.tables.numbers import is_blank, parse_number

TITLE_ROWS = 50
ROLES = ColumnRoles(
    {
        "district": ["district", "code", "id", "district code", "constituency", "riding"],
        "name": ["name", "district name", "constituency name"],
        "region": ["region", "state"],
        "race": ["race"],
        "seats": ["seats", "mandates", "magnitude"],
        "settled": ["settled"],
        "total": ["total", "valid votes", "valid", "votes", "total votes"],
        "top_other": ["top other"],
        "note": ["note", "notes", "remarks", "comment", "comments", "source"],
        "unread": ["electorate", "turnout", "invalid", "winner"],
    }
)
TEXT_ROLES = ("district", "name", "region", "race", "settled")
OTHER_HEADERS = (OTHER, "others", "blank")
# The most that a row of percentages adds up to, with rounding.
WHOLE = 101.5


@dataclass(frozen=True)
class Layout:
    """Where each role is, and which party's `votes` or `first` votes each other column holds."""

    headers: list[str]
    roles: dict[str, int]
    parties: dict[int, tuple[str, str]]


def read_districts(source: Source, names: Mapping[str, Sequence[str]]) -> dict[str, dict[str, Any]]:
    """Each district's keys, by its code. `names` are the other headers that each party may have.

    Columns of one party are added up. A party that has a column but stands nowhere in it is kept,
    with no votes, so that it is not taken for a new party.
    """
    known = {squash(header): OTHER for header in OTHER_HEADERS}
    known |= {squash(name): key for key, spellings in names.items() for name in spellings}
    known |= {squash(key): key for key in names}
    grid = max(read_grids(source), key=lambda grid: int(grid.filled().sum()))
    top, layout = _find_header(grid, known)
    rows = _rows(grid, top, layout)
    numbers = _numbers(grid.name, rows, layout)
    in_shares = _whole(numbers, layout)
    districts: dict[str, dict[str, Any]] = {}
    regions: dict[str, str] = {}
    for row, cells in rows.items():
        district = _district(cells, numbers[row], layout, in_shares)
        code = district.pop("district", None) or district.pop("name", None)
        if not code or code in districts:
            fault = f"{code} is listed twice. Keep one" if code else "no district is named. Name it"
            raise InputError(f"{grid.name}, row {row}: {fault}.")
        if district.get("seats") == 0:
            raise InputError(f"{grid.name}, row {row}: {code} has no seats. Give it one or more.")
        if "region" in district:
            district["region"] = regions.setdefault(squash(district["region"]), district["region"])
        if "settled" in district:
            district["settled"] = known.get(squash(district["settled"]), district["settled"])
        districts[code] = district
    for kind, key in layout.parties.values():
        if not any(key in district.get(kind, ()) for district in districts.values()):
            next(iter(districts.values())).setdefault(kind, {})[key] = 0
    return districts


def _party(header: str, known: Mapping[str, str]) -> tuple[str, str] | None:
    if squash(header) in known:
        return "votes", known[squash(header)]
    rest = [word for word in words(header) if word not in ("vote", "votes", "share")]
    kind = "first" if "first" in rest else "votes"
    key = known.get("".join(word for word in rest if word not in ("first", "second", "list")))
    return (kind, key) if key else None


def _find_header(grid: Grid, known: Mapping[str, str]) -> tuple[int, Layout]:
    tops = range(min(len(grid), TITLE_ROWS))
    found = [sum(bool(_party(cell, known)) for cell in grid.row(at)) for at in tops]
    if not any(found):
        raise InputError(
            f"{grid.name} has no column for any party. Give a row to each district, and a column "
            f"to each of {', '.join(dict.fromkeys(known.values()))}."
        )
    top = found.index(max(found))
    headers = grid.row(top)
    parties = {at: party for at, header in enumerate(headers) if (party := _party(header, known))}
    rest = ["" if at in parties else header for at, header in enumerate(headers)]
    found_roles = ROLES.find(rest)
    roles = {role: columns[0] for role, columns in found_roles.items()}
    if len(found_roles.get("district", ())) > 1:
        roles.setdefault("name", found_roles["district"][1])
    unknown = [at for at, header in enumerate(rest) if header and not ROLES.role_of(header)]
    if not {"district", "name"} & roles.keys():
        # The first column names the districts, whatever the country calls them.
        if 0 in parties or 0 in roles.values():
            raise InputError(f"{grid.name} names no districts. Add a column `district`.")
        roles["district"] = 0
    for at in unknown:
        if at not in roles.values():
            raise InputError(
                f"{grid.name}: the column {headers[at]!r} is no party or list of this election."
                f"{did_you_mean(headers[at], [*known.values(), 'seats', 'region', 'district'])} "
                "Add it to a party's `aliases`, call it `other`, or remove it."
            )
    return top, Layout(headers, roles, parties)


def _rows(grid: Grid, top: int, layout: Layout) -> dict[int, list[str]]:
    """The cells of each district, by the row number that a spreadsheet shows."""
    positions = np.flatnonzero(grid.filled() > 1)
    positions = positions[positions > top]
    if len(positions) > MAX_DISTRICTS + 1:
        raise InputError(f"{grid.name} has over {MAX_DISTRICTS:,} districts, which is the limit.")
    for at in positions[has_extra_cells(grid, layout.headers, top + 1, positions)]:
        raise InputError(f"{grid.name}, row {at + 1}: {EXTRA_CELLS}.")
    label = layout.roles.get("district", layout.roles.get("name", 0))
    rows = {int(at) + 1: grid.row(int(at)) for at in positions}
    rows = {
        row: cells
        for row, cells in rows.items()
        if cells != layout.headers and squash(cells[label]) not in ("total", "totals", "sum")
    }
    if not rows:
        raise InputError(f"{grid.name} has no rows. Give one to each district.")
    return rows


def _numbers(name: str, rows: dict[int, list[str]], layout: Layout) -> dict[int, dict[int, float]]:
    """Each row's numbers by column, read with the decimal mark that makes sense of them all."""
    counts = [layout.roles[role] for role in ("seats", "total") if role in layout.roles]
    columns = [
        *layout.parties,
        *counts,
        *(at for r, at in layout.roles.items() if r == "top_other"),
    ]
    readings, faults = [], []
    for mark in ".,":
        numbers: dict[int, dict[int, float]] = {row: {} for row in rows}
        wrong = []
        for row, cells in rows.items():
            for at in columns:
                if is_blank(cells[at]) or (cells[at].casefold() == NEW and at in layout.parties):
                    continue
                number = parse_number(cells[at], mark)
                if number is None or number < 0:
                    wrong.append(f"row {row}: {cells[at]!r} in column {layout.headers[at]!r}")
                numbers[row][at] = number or 0.0
        faults.append(wrong)
        readings += [] if wrong else [numbers]
    if not readings:
        raise InputError(
            f"{name}, {min(faults, key=len)[0]} is no number of votes or seats. Write a number, "
            f"leave the cell empty where the party does not stand, or write `{NEW}`."
        )

    def sense(numbers: dict[int, dict[int, float]]) -> tuple[bool, bool, float]:
        # 12.345 is a share if the rows add up to a whole, and else a count of votes.
        typical = float(np.median(_sums(numbers, layout)))
        are_whole = all(n.is_integer() for row in numbers.values() for n in row.values())
        return typical > 0.8 * (_whole(numbers, layout) or np.inf), are_whole, typical

    return max(readings, key=sense)


def _sums(numbers: dict[int, dict[int, float]], layout: Layout) -> list[float]:
    columns = [at for at, (kind, _) in layout.parties.items() if kind == "votes"]
    return [sum(row.get(at, 0) for at in columns) for row in numbers.values()]


def _whole(numbers: dict[int, dict[int, float]], layout: Layout) -> float | None:
    """1 or 100 if the table holds shares, and None if it holds votes."""
    most = max(_sums(numbers, layout))
    return 1 if most <= WHOLE / 100 else 100 if most <= WHOLE else None


def _district(
    cells: list[str], numbers: dict[int, float], layout: Layout, whole: float | None
) -> dict[str, Any]:
    """A row's keys. Shares become votes of the `total`, or else of 100 for each seat."""
    roles = layout.roles
    district: dict[str, Any] = {
        role: cells[at] for role, at in roles.items() if role in TEXT_ROLES and cells[at]
    }
    seats, total, top_other = (
        numbers.get(roles.get(role, -1)) for role in ("seats", "total", "top_other")
    )
    if "seats" in roles:
        district["seats"] = seats or 0
    size = (total or 100 * (seats or 1)) if whole else total
    scale = size / whole if size and whole else 1
    for at, (kind, key) in layout.parties.items():
        votes = district.setdefault(kind, {})
        if count := numbers.get(at):
            votes[key] = count * scale + (0 if votes.get(key, NEW) == NEW else votes[key])
        elif cells[at].casefold() == NEW:
            votes.setdefault(key, NEW)
    if size and ("votes", OTHER) not in layout.parties.values():
        votes = district.setdefault("votes", {})
        rest = round(size - sum(count for count in votes.values() if count != NEW), 6)
        votes |= {OTHER: rest} if rest > 0 else {}
    return district | ({"top_other": top_other * scale} if top_other else {})
