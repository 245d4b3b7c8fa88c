"""Every share in a table, and which of them answer one question."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.polls.ballot import Ballot, Standing
from hustings.polls.cells import is_missing, parse_share, share_or_nan, unbracketed
from hustings.polls.poll_table import Mask, PollTable, as_column, group_codes
from hustings.polls.share_columns import ShareColumn
from hustings.polls.totals import repeats
from hustings.tables import Column

Floats = NDArray[np.float64]
Index = NDArray[np.intp]

# Third candidates' shares can add this much, in files that average several versions of a poll.
MOST_IN_ALL = 1.08
FEWEST_ZEROS = 5
NO_SHARES = "no shares (a blank, a note or an event)"


class Answers(NamedTuple):
    """Every share in the table: its row, whose it is, and its value as written."""

    row: Index
    label: Column
    party: Column
    share: Floats
    in_percent: Mask


def leave_out_notes(table: PollTable) -> None:
    """Leave out the rows with nothing for shares, or with one text spread across the table."""
    shares = [each for each in table.layout.shares if not each.guessed]
    guessed = table.layout.whole_field or not shares
    columns = [table.at(each.index) for each in (table.layout.shares if guessed else shares)]
    figures = np.zeros(len(table), dtype=bool)
    for column in columns:
        figures |= column.map(lambda text: len(text) < 25 and any(map(str.isdigit, text)), bool)
    for at in np.flatnonzero(~figures).tolist():
        texts = [column[at] for column in columns]
        written = [text for text in texts if any(map(str.isalpha, text)) and not is_missing(text)]
        # A word where a poll's share should be is a mistake, not a note.
        mistyped = len(written) > 0 and len(written[0].split()) < 3
        mistyped &= table.column("pollster")[at] not in ("", *written)
        figures[at] = mistyped and (len(written) == 1 or len(set(written)) > 1)
    if len(columns) > 1:
        first, second = (column.map(str) for column in columns[:2])
        figures &= ~((first == second) & columns[0].map(lambda text: len(text.split()) > 2, bool))
    table.leave_out(~figures, NO_SHARES)


def read_answers(table: PollTable, ballot: Ballot) -> Answers:
    columns = table.layout.shares
    shares = {column.index: _shares(table, column, ballot.of_lists) for column in columns}
    labels = {column.index: Column.constant(column.label, len(table)) for column in columns}
    if ballot.of_lists:
        decided = (c.index for c in columns if ballot.unnamed(c.label) is not Standing.UNDECIDED)
        # A figure written across several parties is that of one list, such as "Red+Green".
        for at, again in reversed(repeats({at: shares[at] for at in decided}).items()):
            if again.any():
                left, right = labels[at - 1].map(str), labels[at].map(str)
                labels[at - 1] = as_column(np.where(again, left + "+" + right, left))
                shares[at][again] = np.nan
    parts = [_answers(table, each, labels[each.index], shares[each.index]) for each in columns]
    rows, names, parties, figures, in_percent = zip(*parts, strict=True)
    return Answers(
        np.concatenate(rows),
        _stacked(names),
        _stacked(parties),
        np.concatenate(figures),
        np.concatenate(in_percent),
    )


def _shares(table: PollTable, column: ShareColumn, of_lists: bool) -> Floats:
    cells = table.at(column.index).rewrite(unbracketed) if of_lists else table.at(column.index)
    shares = table.parse(cells, share_or_nan if column.guessed else parse_share, np.inf, float)
    # A candidate may poll nothing throughout, but a party's column of zeros was never filled in.
    if (shares == 0).sum() >= FEWEST_ZEROS and not (shares > 0).any() and column.label:
        if of_lists or column.guessed:
            shares[:] = np.nan
        if not column.guessed:
            taken = "so it is taken as not reported" if of_lists else "which may mean not reported"
            table.note(f"{column.label!r} is 0 in every row, {taken}.")
    return shares


def _answers(table: PollTable, column: ShareColumn, header: Column, shares: Floats) -> Answers:
    rows = np.flatnonzero(~np.isnan(shares) & ~table.left_out)
    label, party = header, table.at(column.party)
    if column.name is not None:
        label, party = table.at(column.name), header if column.label else party
    cells = table.at(column.index)
    for spare in table.columns("candidate")[1:2] if table.layout.long and "" in label.texts else ():
        label = as_column(np.where(label.map(bool, bool), label.map(str), spare.map(str)))
    in_percent = cells.map(lambda text: "%" in text or (text[:1] in "<≤" and "." not in text), bool)
    return Answers(
        rows,
        Column(label.texts, label.codes[rows]),
        Column(party.texts, party.codes[rows]),
        shares[rows],
        in_percent[rows],
    )


def _stacked(columns: Sequence[Column]) -> Column:
    offsets = np.cumsum([0, *(len(column.texts) for column in columns)], dtype=np.int32)
    codes = [column.codes + offset for column, offset in zip(columns, offsets, strict=False)]
    texts = [text for column in columns for text in column.texts]
    return Column(texts, np.concatenate(codes)).rewrite(str)


def as_fractions(answers: Answers) -> Floats:
    """Shares from 0 to 1. Bare numbers are fractions if hardly any of the larger are over 1."""
    bare = answers.share[~answers.in_percent & np.isfinite(answers.share)]
    fractions = (bare > 1).sum() < 0.2 * ((bare > 0.1) & (bare < 1)).sum()
    return np.where(answers.in_percent | (not fractions), answers.share / 100, answers.share)


def group_rows(
    table: PollTable, answers: Answers, shares: Floats, keys: Sequence[NDArray[Any]]
) -> tuple[Index, Mask]:
    """Each row's question, and which answers count, as they are not repeats of another row."""
    asked = [column.codes for role in ("question", "poll_id") for column in table.verbatim(role)]
    of_row = group_codes(*keys, *asked, table.left_out)
    who = group_codes(answers.label.codes, answers.party.codes)
    question = of_row[answers.row]
    repeat = pd.Series(group_codes(question, who, shares)).duplicated().to_numpy()
    again = pd.Series(group_codes(question, who)).duplicated().to_numpy()
    size = len(table)
    clash = np.bincount(question[again & ~repeat], minlength=size) > 0
    too_much = np.bincount(question[~repeat], np.nan_to_num(shares, posinf=0)[~repeat], size)
    mixed = clash | ((too_much > MOST_IN_ALL) & (np.bincount(question[again], minlength=size) > 0))
    tangled = np.flatnonzero(mixed[question])
    tangled = tangled[np.argsort(question[tangled], kind="stable")]
    part = np.zeros(len(table), dtype=np.intp)
    unclear = np.zeros(len(table), dtype=bool)
    for members in np.split(tangled, np.flatnonzero(np.diff(question[tangled])) + 1):
        parts = _untangle(who[members].tolist()) if len(members) else []
        if parts is None:
            unclear[answers.row[members]] = True
        else:
            part[answers.row[members]] = parts
    table.fault(
        unclear,
        lambda _: (
            "unclear which rows make one question: a candidate is in this poll twice, "
            "so put each question's rows together or add a question_id column"
        ),
    )
    return group_codes(of_row, part), ~repeat | (mixed[question] & ~unclear[answers.row])


def _untangle(who: list[int]) -> list[int] | None:
    """Number the questions of one poll from the order of its rows, if that shows them."""
    width, rest = divmod(len(who), int(np.unique(who, return_counts=True)[1].max()))
    even = [at // width for at in range(len(who))]
    if not rest and width > 1 and len(set(zip(even, who, strict=True))) == len(who):
        return even
    parts: list[int] = []
    seen: set[int] = set()
    for candidate in who:
        number = parts[-1] if parts else 0
        if candidate in seen:
            number, seen = number + 1, set()
        seen.add(candidate)
        parts.append(number)
    return parts if np.bincount(parts).min() > 1 else None
