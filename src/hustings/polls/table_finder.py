"""From one source's grids to tables of polls, and the rows that belong to none."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hustings.elections import NATION, OTHER
from hustings.errors import InputError, did_you_mean
from hustings.polls.layout import Layout, Recogniser
from hustings.polls.poll_table import PollTable
from hustings.polls.races import RaceFinder
from hustings.polls.share_columns import first_cells, side_of
from hustings.polls.vocabulary import clean, mentioned, role_of
from hustings.tables import Grid, limits
from hustings.tables.headers import squash

HEADER = "a header"
ASIDE = "under a heading about seats, a region or another question"


class Unread(NamedTuple):
    grid: Grid
    positions: NDArray[np.intp]
    reason: str


def find_tables(grids: list[Grid], recogniser: Recogniser) -> tuple[list[PollTable], list[Unread]]:
    """The tables of polls in one source. If it has none, say what the likeliest lacks."""
    tables, unread = [], []
    nearest: tuple[Grid, Layout] | None = None
    for grid in grids:
        filled = np.flatnonzero(grid.filled())
        for layout, positions, repeats in _stacked(grid, filled, recogniser):
            unread.append(Unread(grid, repeats, HEADER))
            if layout.score[0] == 3:
                tables.append(PollTable(grid, layout, positions))
                continue
            polls = layout.dated and layout.sourced
            reason = "a table of other candidates" if polls else "not a table of polls"
            unread.append(Unread(grid, positions, reason))
            if nearest is None or layout.score > nearest[1].score:
                nearest = grid, layout
    if not tables:
        if nearest is None:
            raise InputError(f"{grids[0].name} is empty. Give a header and at least one poll.")
        raise InputError(_what_is_missing(*nearest, recogniser))
    tables = [table for table in tables if len(table)]
    if recogniser.ballot.of_lists:
        finder = RaceFinder(recogniser.ballot.election)
        topics = [_topics(table.grid, finder) for table in tables]
        # A page's title is every table's heading, and may itself name a region.
        shared = set.intersection(*topics) if topics else set()
        if shared in topics:
            asides = [table for table, found in zip(tables, topics, strict=True) if found - shared]
            unread += [Unread(table.grid, table.positions, ASIDE) for table in asides]
            tables = [table for table in tables if table not in asides]
    return tables, unread


def _topics(grid: Grid, finder: RaceFinder) -> set[str]:
    """The headings that put a table apart from the polls of a parliament's national vote."""
    if any(map(finder.is_region, grid.headings)):
        return set()
    return {heading for heading in grid.headings if mentioned(heading, "asides")}


def _stacked(
    grid: Grid, filled: NDArray[np.intp], recogniser: Recogniser
) -> Iterator[tuple[Layout, NDArray[np.intp], NDArray[np.intp]]]:
    """Each header's layout, the rows below it, and those among them that are headers too.

    Tables are often pasted one below another, and their columns need not be in the same order.
    """
    if not len(filled):
        return
    layout = recogniser.find(grid, filled[:100].tolist())
    body = filled[filled >= layout.top]
    headed = np.zeros(len(body), dtype=bool)
    for role in ("pollster", "end", "dates"):
        for index in layout.roles.get(role, [])[:1]:
            headed |= grid.column(index, body).map(_is_header, bool)
    repeats: list[int] = []
    top, number = layout.top, 1
    for position in body[headed].tolist():
        if position < top:
            continue
        if [clean(cell) for cell in grid.row(position)] == layout.headers:
            repeats.append(position)
            continue
        following = recogniser.at(grid, position)
        if following.dated and following.sourced:
            rows = body[np.searchsorted(body, top) : np.searchsorted(body, position)]
            repeats += range(position, following.top)
            yield layout, np.setdiff1d(rows, repeats), np.array(repeats, dtype=np.intp)
            layout, top, repeats, number = following, following.top, [], number + 1
            limits.check_tables(grid.name, number)
    rows = body[np.searchsorted(body, top) :]
    yield layout, rows[~np.isin(rows, repeats)], np.array(repeats, dtype=np.intp)


def _is_header(text: str) -> bool:
    return len(text) < 60 and not text[:1].isdigit() and role_of(clean(text)) is not None


def _what_is_missing(grid: Grid, layout: Layout, recogniser: Recogniser) -> str:
    headers = [header[:40] for header in layout.headers if header]
    election = recogniser.ballot.election
    lacks, options = [], []
    if not layout.sourced:
        lacks.append("the pollster")
        options.append("pollster")
    if not layout.dated:
        lacks.append("the dates")
        options.append("dates")
    if not layout.has_shares:
        if "share" in layout.roles:
            options.append("candidate")
            lacks.append("each row's candidate")
        elif _lists_sides(grid, layout, recogniser):
            options.append("share")
            lacks.append("each row's share")
        elif recogniser.ballot.whole_field and recogniser.ballot.of_lists:
            lacks.append("the parties' shares")
        else:
            found = {side_of(recogniser.ballot, column.label) for column in layout.shares}
            sides = [side for side in election.main_parties if side not in (*found, OTHER)][:6]
            names = " and ".join(election.label(NATION, side) for side in sides)
            lacks.append(f"the share{'s' * (len(sides) > 1)} of {names}")
            options += sides
    flags = " ".join(f'--column {role}="HEADER"' for role in options)
    return (
        f"{grid.name} has no column that is recognised as {' or '.join(lacks)}. Its columns "
        f"(row {layout.top}) are: {', '.join(headers[:60])}. If it has {election.name} polls, "
        f"say which with {flags} (columns= in Python)."
    )


def _lists_sides(grid: Grid, layout: Layout, recogniser: Recogniser) -> bool:
    """Whether the rows are candidates': a column headed "Name" may hold anything."""
    ballot = recogniser.ballot
    return any(
        squash(layout.headers[index]) != "name"
        or any(map(ballot.names_nominee, first_cells(grid, index, layout.top)))
        for index in layout.roles.get("candidate", [])
    )


def check_mapped(recogniser: Recogniser, headers: list[str], source: str) -> None:
    """Refuse a `columns=` entry whose header is nowhere, rather than read another column."""
    keys = set(map(squash, headers))
    for role, header in recogniser.mapped.items():
        if squash(header) not in keys:
            found = ", ".join(dict.fromkeys(header[:40] for header in headers[:60] if header))
            raise InputError(
                f"{source} has no column {header!r} to read as {role}."
                f"{did_you_mean(header, headers)} The columns are: {found}."
            )
