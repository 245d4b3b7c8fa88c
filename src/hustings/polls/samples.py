"""Who was asked and how many, and the rows that are a count of votes or of voters leaving."""

import re
from collections.abc import Callable, Collection
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.polls import cells
from hustings.polls.fieldwork import Fieldwork
from hustings.polls.poll_table import Mask, PollTable
from hustings.polls.share_columns import first_cells
from hustings.polls.vocabulary import listed, role_of
from hustings.tables import Column
from hustings.tables.headers import words
from hustings.tables.numbers import is_blank
from hustings.wording import count

NOT_A_POLL = "an average or a result, not a poll"
EXIT_POLL = "an exit poll, or taken on election day"
# Hardly any real poll has fewer people, and none has more.
FEWEST_PEOPLE, MOST_PEOPLE = 20, 500_000
# Fewer is what is left of a number that was split at its comma.
FEWEST_POSSIBLE = 10
TIMES_USUAL_SIZE, TIMES_LARGEST_POLL = 10, 2
FEW_SIZELESS = 0.25
# What a result's shares add up to: after rounding, and without its minor candidates.
WHOLE_VOTE, LEAST_NAMED = 0.99, 0.9
HUNDREDTHS = re.compile(r"[1-9][0-9]?[.,][0-9][1-9] ?%?")
FEWEST_COUNTED, RARE = 4, 0.05
USUAL_SIZE = re.compile(r"([2-9][0-9]{2}|[1-9],?[0-9]{3})( ?\(?[A-Za-z]{1,2}\)?)?")


def _samples(table: PollTable, ignore: Collection[str]) -> list[Column]:
    """The cells that may give the sample's size, best first."""
    if table.has("n") or "n" in ignore:
        return table.columns("n") or [table.at(None)]
    return [table.column("pollster").rewrite(lambda text: cells.split_pollster(text)[1])]


def populations(table: PollTable, primary: Mask, ignore: Collection[str]) -> NDArray[np.object_]:
    def read(column: Column, parse: Callable[..., str]) -> NDArray[np.object_]:
        if not primary.any():
            return column.map(parse)
        return np.where(primary, column.map(partial(parse, in_primary=True)), column.map(parse))

    said = [read(column, cells.parse_population) for column in table.columns("population")]
    said += [read(column, cells.parse_subgroup) for column in table.columns("subgroup")]
    cell = table.column("population")
    unknown = cell.map(
        lambda text: not (cells.is_missing(text) or cells.parse_population(text)), bool
    )
    if len(rows := np.flatnonzero(unknown & ~table.left_out)):
        table.note(
            f"the population in {count(len(rows), 'row')}, such as {cell[rows[0]]!r}, is not "
            "recognised and is treated as missing. If that is a subgroup, remove those rows."
        )
    if "population" not in ignore:
        said += [read(column, cells.parse_population) for column in _samples(table, ignore)]
    population = np.full(len(table), "", dtype=object)
    for found in said:
        population = np.where((population == "") | (found == cells.SUBGROUP), found, population)
    return population


def sample_sizes(
    table: PollTable, offices: NDArray[np.object_], ignore: Collection[str]
) -> NDArray[np.float64]:
    """Sample sizes, or none where they are the codes 1, 2, 3... left by a botched conversion."""
    n = table.parse(_samples(table, ignore)[0], cells.parse_sample, np.nan, float)
    if not table.has("n") and "n" not in ignore and np.isnan(n).all():
        _note_unread_sizes(table)
    for office in sorted(set(offices[~table.left_out])) if not table.layout.own else ():
        values = np.unique(n[(offices == office) & ~np.isnan(n)])
        if (values < FEWEST_PEOPLE).sum() >= 3 and len(values) > values[-1] / 4:
            n[offices == office] = np.nan
            table.note(
                f"the sample sizes fill the range from {values[0]:,.0f} to {values[-1]:,.0f} like "
                "codes, not counts of people, so they are treated as missing."
            )
    table.fault(
        table.narrow() & (n <= 100),
        lambda at: f"a cell seems to be missing: the sample size would be {n[at]:g}",
    )
    table.fault(n < FEWEST_POSSIBLE, lambda at: f"impossible sample size: {n[at]:g}")
    return n


def _note_unread_sizes(table: PollTable) -> None:
    taken = {index for indexes in table.layout.roles.values() for index in indexes}
    for index, header in enumerate(table.layout.headers):
        if (
            index in taken
            or role_of(header)
            or not listed("shares", "never").isdisjoint(words(header))
        ):
            continue
        found = first_cells(table.grid, index, table.layout.top)
        if header and sum(bool(USUAL_SIZE.fullmatch(cell)) for cell in found) > 0.9 * len(found):
            table.note(
                f"no column was read as the sample size. If {header!r} is that, "
                f'add --column n="{header}".'
            )
            return


def leave_out_votes(
    table: PollTable,
    names: Column,
    field: Fieldwork,
    n: NDArray[np.float64],
    population: NDArray[np.object_],
    voting_days: NDArray[np.datetime64] | None,
) -> None:
    """Leave out results and exit polls, whatever they are called.

    A small place's result is no larger than some polls. But it dwarfs the polls beside it, is of
    one day, has no screen of voters, and its label appears on no other day. Such a row with no size
    at all is also a result, if nobody in it is undecided, every poll has a size, and most took
    several days.
    """
    one_day = field.start == field.end
    result = n >= MOST_PEOPLE
    alone = pd.Series(field.end).groupby(names.codes).transform("nunique").to_numpy() == 1
    like_vote = alone & one_day & np.isin(population, ("", "v")) & (not table.layout.own)
    if len(sizes := n[~np.isnan(n) & ~table.left_out]):
        large = n >= TIMES_USUAL_SIZE * max(np.quantile(sizes, 0.5, method="lower"), 300)
        polls = np.flatnonzero(~((large & like_vote) | result | table.left_out | np.isnan(n)))
        if len(polls) > 1:
            result |= large & like_vote & (n >= TIMES_LARGEST_POLL * n[polls].max())
    table.note_rows(
        result & ~table.left_out,
        "left out, as the size is that of a count of votes. For a poll, check the size and give "
        "its first and last day.",
    )
    table.leave_out(result, NOT_A_POLL)
    for column in (names, *map(table.column, ("mode", "population", "dates"))):
        table.leave_out(column.map(cells.is_exit_poll, bool), EXIT_POLL)
    if voting_days is None:
        on_the_day = one_day & np.isin(field.end, field.end[(n >= MOST_PEOPLE) & one_day])
    else:
        on_the_day = field.start == voting_days
        # Where every poll has one date, that is its last day, and it may have begun earlier.
        ended = on_the_day & ~np.isnan(n) & field.one_day[~table.left_out].all()
        table.note_rows(
            ended & ~table.left_out,
            "used as a poll that ended on election day. If it is an exit poll, remove it.",
        )
        on_the_day &= ~ended
        table.note_rows(
            on_the_day & field.one_day & ~table.left_out,
            "left out, as its one date is election day. If it began earlier, give its first day.",
        )
    table.leave_out(on_the_day, EXIT_POLL)
    _check_sizeless(table, like_vote, np.isnan(n), one_day)
    _leave_out_counts(table, one_day & np.isnan(n))


def _leave_out_counts(table: PollTable, sizeless: Mask) -> None:
    """A rare row of no size whose shares have more decimals than polls give is a result."""
    if table.layout.long or len(table.layout.shares) < FEWEST_COUNTED or not sizeless.any():
        return
    columns = [table.at(each.index) for each in table.layout.shares]
    exact = np.sum([column.map(HUNDREDTHS.fullmatch, bool) for column in columns], axis=0)
    result = (exact >= FEWEST_COUNTED) & ~table.left_out
    if result.sum() <= RARE * (~table.left_out).sum() and sizeless[result].all():
        table.note_rows(result, "left out as a result, having no size and two decimals.")
        table.leave_out(result, NOT_A_POLL)


def _check_sizeless(table: PollTable, like_vote: Mask, sizeless: Mask, one_day: Mask) -> None:
    suspect = like_vote & sizeless & table.column("n").map(is_blank, bool) & ~table.left_out
    polls = ~(suspect | table.left_out)
    if polls.sum() < 2 or not suspect.any():
        return
    lacking, ranged = sizeless[polls].mean(), one_day[polls].mean() < 0.5
    if ranged and not lacking:
        result = suspect & _all_decided(table, WHOLE_VOTE)
        table.note_rows(
            result,
            "left out as a result, having one day and no size. For a poll, give its size, or TBC.",
        )
        table.leave_out(result, NOT_A_POLL)
    if lacking <= FEW_SIZELESS:
        table.note_rows(
            suspect & ~table.left_out & _all_decided(table, LEAST_NAMED),
            "used as a poll, though it has no size. Remove any result.",
        )


def _all_decided(table: PollTable, least: float) -> Mask:
    """The rows whose shares add up to `least` of the whole, in percent or as fractions."""
    shares = [table.at(each.index).map(cells.share_or_nan, float) for each in table.layout.shares]
    total = np.nansum(shares, axis=0)
    return np.asarray(np.where(total > 2, total / 100, total).round(6) >= least)
