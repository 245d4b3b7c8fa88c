"""What each column holds: by its header where that is known, and else by header and cells."""

import re
from collections.abc import Callable

import numpy as np

from hustings.polls.cells import is_ticked, parse_population
from hustings.polls.dates import is_date, read_span
from hustings.polls.races import parse_place
from hustings.polls.share_columns import first_cells, header_words, holds_names
from hustings.polls.vocabulary import VOCABULARY, clean, meanings, mentioned, role_of
from hustings.tables import Grid
from hustings.tables.headers import squash, words
from hustings.tables.numbers import is_blank

ROLES = tuple(VOCABULARY["columns"])
DATE_ROLES = ("end", "dates", "start", "published")
ROWS_SAMPLED = 5000
RELEASE = re.compile(
    r"\b(publish|publicat|releas|(pub|public|go live|air|launch|posted|run date)\b)"
)
PAST_YEAR = re.compile(r"19[3-9][0-9]|20[0-4][0-9]")
ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
Cells = list[str]


def _most(cells: Cells, test: Callable[[str], object]) -> bool:
    return sum(bool(test(cell)) for cell in cells) > len(cells) / 2


def _is_office(cell: str) -> bool:
    return "".join(words(cell)).removeprefix("us") in meanings("offices")


LOOKS_LIKE: dict[str, Callable[[Cells], bool]] = {
    "office": lambda cells: (
        any(map(_is_office, cells)) or _most(cells, lambda cell: parse_place(cell).office)
    ),
    "pollster": lambda cells: _most(cells, re.compile(r"[^\W\d][\w &-]*").fullmatch),
    "race": lambda cells: any(parse_place(cell).state for cell in cells),
    "stage": lambda cells: _most(cells, lambda cell: len(cell) > 3 and mentioned(cell, "stages")),
    "population": lambda cells: _most(cells, parse_population),
}


def find_roles(grid: Grid, top: int, headers: list[str], free: list[int]) -> dict[str, list[int]]:
    """Each role's columns among the `free` ones, best first."""
    roles: dict[str, list[int]] = {}
    known = {index: rank for index in free if (rank := role_of(headers[index]))}
    for index in sorted(known, key=known.__getitem__):
        roles.setdefault(known[index][0], []).append(index)
    for index in free:
        if index not in known and (role := _described(headers[index], grid, index, top)):
            roles.setdefault(role, []).append(index)
    # A column that speaks of publication outranks a date of data entry.
    roles.get("published", []).sort(key=lambda index: not _is_about_release(headers[index]))
    for role, names in VOCABULARY["vague_columns"].items():
        vague = [index for index in free if squash(headers[index]) in map(squash, names)]
        for index in vague if role not in roles else ():
            if LOOKS_LIKE[role](first_cells(grid, index, top)):
                roles.setdefault(role, [index])
    taken = roles.get("office", []) + roles.get("population", [])
    for role in ("race", "n"):
        roles.get(role, []).sort(key=taken.__contains__)
    firms = roles.get("pollster", [])
    if firms[1:] and _most(first_cells(grid, firms[0], top), re.compile(r"\S*\d\S*").fullmatch):
        firms.sort(key=lambda index: not holds_names(grid, index, top))
    # A sheet may keep a sortable date, with no header, beside the fieldwork as it was written.
    for beside in [index + 1 for index in roles.get("dates", [])[:1]]:
        if headers[beside : beside + 1] == [""] and _most(first_cells(grid, beside, top), is_date):
            roles["dates"].append(beside)
    has_third = {"start", "end", "dates"} <= set(roles) and "published" not in roles
    if has_third and _follows(grid, top, roles["dates"][0], roles["end"][0]):
        roles["published"] = roles["dates"][:1]
    dates = [index for role in DATE_ROLES for index in roles.get(role, ())]
    if dates and "year" not in roles and "start_year" not in roles:
        spare = sorted(set(free).difference(*roles.values()))
        if found := _year_column(grid, top, dates[0], spare):
            roles["year"] = found
    return roles


def _follows(grid: Grid, top: int, index: int, end: int) -> bool:
    """Whether a further date is that of publication: hardly ever before the end, mostly after."""
    rows = np.arange(top, min(top + 200, len(grid)))
    cells = zip(*(grid.column(at, rows).map(str) for at in (index, end)), strict=True)
    pairs = [(one, other) for one, other in cells if ISO_DATE.match(one) and ISO_DATE.match(other)]
    gaps = [(one[:10] > other[:10]) - (one[:10] < other[:10]) for one, other in pairs]
    return gaps.count(1) > len(gaps) / 2 and gaps.count(-1) <= len(gaps) / 20


def _described(header: str, grid: Grid, index: int, top: int) -> str:
    """The role of a header that is not listed, but has a telling word in it."""
    found = header_words(header)
    text = " ".join(found)
    if re.search(r"\b(embargo|unpublished|unreleased|confidential)", text):
        return "embargo"
    if _is_about_release(header) and _says_when(grid, index, top):
        return "published"
    for part in {"year", "yr", "month", "name"}.intersection(found):
        rest = [word for word in found if word not in (part, "of", "in")]
        whose = (role_of(" ".join(rest)) or role_of("".join(rest[:1])) or ("",))[0]
        if part == "name":
            return "pollster" if whose == "pollster" else ""
        if whose in ("start", "end", "dates", "pollster"):
            return ("start_" if whose == "start" else "") + ("month" if part == "month" else "year")
    return ""


def _is_about_release(header: str) -> bool:
    return bool(RELEASE.search(" ".join(header_words(header))))


def _year_column(grid: Grid, top: int, dates: int, spare: list[int]) -> list[int]:
    """A column of nothing but years, under any header, beside dates that lack one."""
    spans = [
        read_span(cell, True) or read_span(cell, False) for cell in first_cells(grid, dates, top)
    ]
    if all(span[1].year for span in spans if span):
        return []
    columns = ((index, first_cells(grid, index, top)) for index in spare)
    return [index for index, cells in columns if cells and all(map(PAST_YEAR.fullmatch, cells))][:1]


def _says_when(grid: Grid, index: int, top: int) -> bool:
    """Whether a column says when or whether: "Publication" may also name a newspaper."""
    texts = grid.column(index, np.arange(top, min(top + ROWS_SAMPLED, len(grid)))).texts
    cells = [cell for cell in map(clean, texts) if not is_blank(cell)]
    if any(re.fullmatch(r"[0-9]{1,2}([.,][0-9]+)? ?%?", cell) for cell in cells):
        return False  # Shares "as published".
    return any(
        squash(cell) in ("tbd", "tba", "tbc", "no", "false") or is_ticked(cell) or is_date(cell)
        for cell in cells
    )
