"""The columns of candidates and parties that the election does not name.

A header cannot show that "Cole" is a candidate and "Turnout" is not. The cells can: answers to one
question add up to 100 at most, and a turnout, a bloc's total or a second question does not fit.
"""

import re

import numpy as np
from numpy.typing import NDArray

from hustings.polls.ballot import Ballot, Standing
from hustings.polls.cells import is_missing, share_or_nan, unbracketed
from hustings.polls.share_columns import ShareColumn, first_headed, header_words, without_affixes
from hustings.polls.totals import MOST_UNSEATED, house_size, repeats
from hustings.polls.vocabulary import clean, listed
from hustings.tables import Grid
from hustings.tables.headers import squash

Floats = NDArray[np.float64]

ROWS_SAMPLED = 600
LONGEST_NAME = 8
# Rounding adds a few points to a long row, and some rows are mistyped.
MOST_IN_ALL, MOST_ROWS_OVER = 1.04, 0.1
# No alliance counted twice adds this much.
FAR_OVER = 0.6


def outsider_columns(
    ballot: Ballot,
    grid: Grid,
    top: int,
    headers: list[str],
    free: list[int],
    known: list[ShareColumn],
) -> list[ShareColumn]:
    """The columns among the `free` ones that hold answers to the same question as the `known`."""
    if top >= len(grid) or not (known or ballot.whole_field):
        return []
    taken = {at for column in known for at in (column.index, column.name, column.party)}
    free = [at for at in free if at not in taken and first_headed(headers, at, free) == at]
    named = _with_names(ballot, headers, free)
    free = [index for index in free if index not in {column.index for column in named}]
    # The "vote" of "Would not vote" is no affix.
    labels = {
        at: headers[at] if ballot.unnamed(headers[at]) else without_affixes(headers[at])
        for at in free
    }
    # Where many headers start alike, as `v_red` and `v_blue` do, `v_other` is the rest.
    for index, label in labels.items():
        stem = re.sub("(?i)others?$", "", label)
        if stem not in ("", label) and sum(each.startswith(stem) for each in headers) > 3:
            labels[index] = "other"
    # In a table whose parties have capitals, a header without one is something else.
    capitals = any(not column.label.islower() for column in known)
    maybe = [
        index
        for index in free
        if ballot.unnamed(labels[index]) or _could_be_name(labels[index], capitals)
    ]
    if known and not ballot.of_lists:
        maybe = _beside([column.index for column in known], maybe, headers)
    rows = np.unique(np.linspace(top, len(grid) - 1, ROWS_SAMPLED).astype(np.intp))
    figures = {index: _figures(ballot, grid, index, rows) for index in maybe}
    figures = {index: found for index, found in figures.items() if not np.isnan(found).all()}
    if not figures:
        return named
    # "DK" is "don't know" if it comes after every party.
    named_at = [at for at in figures if not ballot.unnamed(labels[at])]
    last = max([*named_at, *(column.index for column in known)], default=-1)
    labels |= {last: "undecided"} if labels.get(last) == "DK" else {}
    undecided = [index for index in figures if ballot.unnamed(labels[index]) is Standing.UNDECIDED]
    answers = {index: found for index, found in figures.items() if index not in undecided}
    given = [_figures(ballot, grid, column.index, rows) for column in known]
    if ballot.of_lists:
        columns = dict(zip((column.index for column in known), given, strict=True)) | answers
        _drop_shares_among_seats(grid, rows, columns)
        for at, again in repeats(columns).items():
            columns[at][again] = 0
    fitting = _fitting(given, answers, ballot.election.counting.nominal_seats * ballot.of_lists)
    wanted = [
        index
        for index in (*fitting, *undecided)
        if ballot.of_lists or not ballot.unnamed(labels[index])
    ]
    return named + [ShareColumn(index, labels[index], guessed=True) for index in wanted]


def _with_names(ballot: Ballot, headers: list[str], free: list[int]) -> list[ShareColumn]:
    """A column such as `oth`, whose candidate and party are in `oth_name` and `oth_party`."""
    at = {squash(headers[index]): index for index in free}
    return [
        ShareColumn(index, "", at[f"{stem}name"], at.get(f"{stem}party"), guessed=True)
        for index in free
        if f"{(stem := squash(without_affixes(headers[index])))}name" in at
        and (ballot.unnamed(stem) or stem == "third")
    ]


def _could_be_name(label: str, capitals: bool) -> bool:
    found = header_words(label)
    measures = listed("shares", "never") | listed("shares", "measures")
    if label.islower() and (capitals or re.search("[0-9_]", label)):
        return False
    has_letters = any(map(str.isalpha, label))
    return (
        has_letters and len(found) <= LONGEST_NAME and measures.isdisjoint((*found, squash(label)))
    )


def _beside(known: list[int], maybe: list[int], headers: list[str]) -> list[int]:
    """Those of `maybe` that are among the known columns or run on from them."""
    first, last = min(known), max(known)
    passable = {*maybe, *(index for index, header in enumerate(headers) if not header)}
    while first - 1 in passable:
        first -= 1
    while last + 1 in passable:
        last += 1
    return [index for index in maybe if first <= index <= last]


def _figures(ballot: Ballot, grid: Grid, index: int, rows: NDArray[np.intp]) -> Floats:
    """A column's shares as written; all NaN unless most of its cells could be shares."""
    cells = grid.column(index, rows).rewrite(clean)
    cells = cells.rewrite(unbracketed) if ballot.of_lists else cells
    figures: Floats = cells.map(share_or_nan, float)
    # A text that is spread across the table, or a header that is repeated, is no sign either way.
    written = cells.map(lambda text: not is_missing(text) and len(text) < 12, bool)
    could_be = (figures <= 1000).sum() > written.sum() / 2 and (figures <= 100).any()
    return figures if could_be else np.full(len(rows), np.nan)


def _drop_shares_among_seats(
    grid: Grid, rows: NDArray[np.intp], columns: dict[int, Floats]
) -> None:
    """In a row of seats, a figure with a percent sign is of a party that has none."""
    signed = {at: grid.column(at, rows).map(lambda text: "%" in text, bool) for at in columns}
    percent = np.nansum([columns[at] * signed[at] for at in columns], axis=0)
    bare = np.nansum(list(columns.values()), axis=0) - percent
    for at, figures in columns.items():
        figures[signed[at] & (bare > 100 * MOST_IN_ALL) & (percent < 100 * MOST_UNSEATED)] = 0


def _fitting(given: list[Floats], maybe: dict[int, Floats], seats: int) -> list[int]:
    """The columns left once those that take the rows past their whole have gone, worst first."""
    if not maybe:
        return []
    table = np.nan_to_num(np.array([*given, *maybe.values()]))
    table = table[:, table.any(axis=0)]
    if not table.size:
        return list(maybe)
    total, columns = table.sum(axis=0), dict(zip(maybe, table[len(given) :], strict=True))
    scale = table[: len(given)] if len(given) > 1 else table
    whole = 1.0 if scale.any() and np.quantile(scale[scale > 0], 0.75) < 0.9 else 100.0

    are_counts = ~(table % 1).any(axis=0)
    seats = house_size(total) if len(given) < 2 else seats

    def misfit(totals: Floats) -> Floats:
        are_seats = are_counts & (np.abs(totals - seats) <= 0.01 * seats)
        return np.where(are_seats, 0, totals / whole - 1)

    def is_over(index: int) -> bool:
        excess = misfit(total)[columns[index] > 0]
        # A party that a few rows also count in an alliance is still a party.
        often = (excess > MOST_IN_ALL - 1).sum() > max(len(excess) / 2, MOST_ROWS_OVER * len(total))
        return bool(often or (excess > FAR_OVER).sum() > len(excess) / 2)

    # A column of fractions among percentages is a figure of another kind.
    for index in [
        at
        for at, found in columns.items()
        if whole > 1 >= found.max() and (found * 1000 % 1 > 1e-6).mean() > 0.5
    ]:
        total = total - columns.pop(index)
    while over := list(filter(is_over, columns)):
        worst = min(over[::-1], key=lambda index: np.abs(misfit(total - columns[index])).sum())
        total = total - columns.pop(worst)
    return list(columns)
