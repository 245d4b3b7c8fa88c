"""From a sheet's columns or rows of shares to one pair of shares for each question asked."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.polls.ballot import CONGRESS, Ballot, Standing
from hustings.polls.cells import is_missing, parse_share
from hustings.polls.contenders import VERSUS
from hustings.polls.contests import Contests
from hustings.polls.matching import lone_rivals, match_answers
from hustings.polls.sheet import Mask, Sheet, as_column, firsts, group_codes
from hustings.polls.slots import THIRD_PARTY, Slot
from hustings.tables import Column

Floats = NDArray[np.float64]
Index = NDArray[np.intp]

# Rounding can add half a point for each answer. Third candidates' shares can add more, in files
# that average several versions of a poll.
ROUNDING = 0.005
MOST_IN_ALL = 1.08
NO_SHARES = "no shares (a blank, a note or an event)"


class Answers(NamedTuple):
    """Every share in the sheet: its row, whose it is, and its value as written."""

    row: Index
    label: Column
    party: Column
    share: Floats
    in_percent: Mask


class Questions(NamedTuple):
    """`of_row` is each row's question. The other arrays have one entry a question."""

    of_row: Index
    race: NDArray[np.object_]
    shares: Floats
    other: Floats
    extras: Index
    matchup: NDArray[np.object_]
    names_nominee: Mask


def leave_out_notes(sheet: Sheet) -> None:
    """Leave out the rows with nothing for shares, or with one text spread across the table."""
    columns = [sheet.at(slot.share) for slot in sheet.layout.slots]
    figures = np.zeros(len(sheet), dtype=bool)
    for column in columns:
        figures |= column.map(lambda text: len(text) < 25 and any(map(str.isdigit, text)), bool)
    for at in np.flatnonzero(~figures).tolist():
        texts = [column[at] for column in columns]
        written = [text for text in texts if any(map(str.isalpha, text)) and not is_missing(text)]
        # A word where a poll's share should be is a mistake, not a note.
        mistyped = len(written) > 0 and len(written[0].split()) < 3
        mistyped &= sheet.column("pollster")[at] not in ("", *written)
        figures[at] = mistyped and (len(written) == 1 or len(set(written)) > 1)
    if len(columns) > 1:
        first, second = (column.map(str) for column in columns[:2])
        figures &= ~((first == second) & columns[0].map(lambda text: len(text.split()) > 2, bool))
    sheet.leave_out(~figures, NO_SHARES)


def read_answers(sheet: Sheet) -> Answers:
    parts = [_slot_answers(sheet, slot) for slot in sheet.layout.slots]
    rows, labels, parties, shares, in_percent = zip(*parts, strict=True)
    return Answers(
        np.concatenate(rows),
        _stacked(labels),
        _stacked(parties),
        np.concatenate(shares),
        np.concatenate(in_percent),
    )


def _slot_answers(sheet: Sheet, slot: Slot) -> Answers:
    cells = sheet.at(slot.share)
    shares = sheet.parse(cells, parse_share, np.inf, float)
    rows = np.flatnonzero(~np.isnan(shares) & ~sheet.left_out)
    if slot.name is None:
        label, party = Column.constant(slot.label, len(sheet)), sheet.at(slot.party)
    else:
        label = sheet.at(slot.name)
        party = sheet.at(slot.party) if not slot.label else Column.constant(slot.label, len(sheet))
    for spare in sheet.columns("candidate")[1:2] if sheet.layout.long and "" in label.texts else ():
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


def read_questions(
    sheet: Sheet, ballot: Ballot, contests: Contests, survey: Sequence[NDArray[Any]]
) -> Questions:
    """Group the shares into questions; leave out those that are not the nominees' matchup.

    In a long sheet, a question's rows agree in all of `survey`.
    """
    answers = read_answers(sheet)
    shares = _as_fractions(answers)
    of_row, counted = np.arange(len(sheet)), np.ones(len(shares), dtype=bool)
    if sheet.layout.long:
        of_row, counted = _group_rows(sheet, answers, shares, [contests.race, *survey])
    question, leader = of_row[answers.row], firsts(of_row)
    size = len(leader)
    race, standing, side = match_answers(
        sheet,
        ballot,
        answers.label,
        answers.party,
        question,
        contests.race[leader],
        contests.sibling[leader],
    )
    # In a poll said to be of this office, a nominee's only rival needs no party beside the name.
    lacking = lone_rivals(ballot, race, question, standing, side)[question]
    rival = (
        (lacking >= 0) & (standing == Standing.THIRD.value) & (contests.office != "")[answers.row]
    )
    rival &= answers.party.map(is_missing, bool)
    rival &= answers.label.map(lambda label: not ballot.split(label)[1], bool)
    standing, side = (
        np.where(rival, Standing.CONTENDER.value, standing),
        np.where(rival, lacking, side),
    )

    def total(chosen: Mask, weights: Floats | None = None) -> Any:
        chosen = chosen & counted
        return np.bincount(question[chosen], None if weights is None else weights[chosen], size)

    pooled = ballot.election.office in CONGRESS
    jungle = contests.jungle[leader]
    credited = np.zeros(len(shares), dtype=bool)
    pair, present, doubled = [], [], []
    for index in (0, 1):
        ours = {kind: (side == index) & (standing == kind.value) for kind in Standing}
        nominees = total(ours[Standing.NOMINEE])
        stand_in = ours[Standing.STAND_IN] & (nominees == 0)[question]
        main = ours[Standing.NOMINEE] | ours[Standing.CONTENDER] | stand_in
        teammates = ours[Standing.TEAMMATE] & (pooled | jungle[question])
        credited |= main | teammates
        pair.append(total(main | teammates, shares))
        present.append((total(main) > 0) | (jungle & (total(teammates) > 0)))
        doubled.append(nominees > 1)
    # A second candidate of a nominee's party is a what-if or, in a wide row, another question.
    rivals = (standing == Standing.TEAMMATE.value) & ~credited
    named = (standing != Standing.NOBODY.value) & ~rivals
    other = np.where(total(named & ~credited) > 0, total(named & ~credited, shares), np.nan)
    matched = present[0] & present[1] & ~(sheet.layout.long & (total(rivals) > 0))
    unknown = race == ""
    sheet.leave_out(
        (~matched & ~unknown)[of_row],
        np.where(
            total(named | rivals) > 1, "not the nominees' matchup", "a nominee's share is missing"
        ).astype(object)[of_row],
    )
    unmatched = (~matched & ~unknown)[question]
    polled = np.bincount(answers.label.codes[unmatched], minlength=len(answers.label.texts))
    sheet.unmatched.update(dict(zip(answers.label.texts, polled.tolist(), strict=True)))
    nameless = answers.label.map(THIRD_PARTY.__eq__, bool)
    sheet.leave_out(
        (jungle & (total(nameless) > 0))[of_row], "a jungle primary without every candidate's party"
    )
    sides = np.round(np.column_stack(pair), 10)
    _check(sheet, of_row, sides, other, total(credited), doubled[0] | doubled[1])
    contenders = standing == Standing.CONTENDER.value
    summed = total(credited) > 2
    listed = ((total(contenders) > 0) & ~summed & ~jungle)[question] & credited & counted
    matchup = _matchups(answers.label, listed, question, side, size)
    if races := sorted(set(race[summed & ~sheet.left_out[leader]])):
        sheet.note(
            f"some polls of {', '.join(races)} have several candidates of one party, "
            "whose shares were summed."
        )
    personal = answers.label.map(lambda label: bool(ballot.split(label)[0]), bool)
    personal &= answers.label.map(lambda label: "generic" not in label.casefold(), bool)
    by_name = total(personal & (standing == Standing.NOMINEE.value)) > 0
    return Questions(of_row, race, sides, other.round(10), total(named) - 2, matchup, by_name)


def _as_fractions(answers: Answers) -> Floats:
    """Shares from 0 to 1. Bare numbers are fractions if hardly any of the larger are over 1."""
    bare = answers.share[~answers.in_percent & np.isfinite(answers.share)]
    fractions = (bare > 1).sum() < 0.2 * ((bare > 0.1) & (bare < 1)).sum()
    return np.where(answers.in_percent | (not fractions), answers.share / 100, answers.share)


def _group_rows(
    sheet: Sheet, answers: Answers, shares: Floats, keys: Sequence[NDArray[Any]]
) -> tuple[Index, Mask]:
    """Each row's question, and which answers count, as they are not repeats of another row."""
    asked = [column.codes for role in ("question", "poll_id") for column in sheet.verbatim(role)]
    of_row = group_codes(*keys, *asked, sheet.left_out)
    who = group_codes(answers.label.codes, answers.party.codes)
    question = of_row[answers.row]
    repeat = pd.Series(group_codes(question, who, shares)).duplicated().to_numpy()
    again = pd.Series(group_codes(question, who)).duplicated().to_numpy()
    size = len(sheet)
    clash = np.bincount(question[again & ~repeat], minlength=size) > 0
    too_much = np.bincount(question[~repeat], np.nan_to_num(shares, posinf=0)[~repeat], size)
    mixed = clash | ((too_much > MOST_IN_ALL) & (np.bincount(question[again], minlength=size) > 0))
    tangled = np.flatnonzero(mixed[question])
    tangled = tangled[np.argsort(question[tangled], kind="stable")]
    part = np.zeros(len(sheet), dtype=np.intp)
    unclear = np.zeros(len(sheet), dtype=bool)
    for members in np.split(tangled, np.flatnonzero(np.diff(question[tangled])) + 1):
        parts = _untangle(who[members].tolist()) if len(members) else []
        if parts is None:
            unclear[answers.row[members]] = True
        else:
            part[answers.row[members]] = parts
    sheet.fault(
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


def _check(
    sheet: Sheet, of_row: Index, sides: Floats, other: Floats, answers: Index, doubled: Mask
) -> None:
    both = sides.sum(axis=1)
    everyone = both + np.nan_to_num(other, posinf=0)

    def written(at: int) -> str:
        first, second = sides[of_row[at]] * 100
        rest = other[of_row[at]] * 100
        return f"{first:g}% and {second:g}%" + (f", with {rest:g}% for others" if rest > 0 else "")

    sheet.fault(
        doubled[of_row],
        lambda _: (
            "two shares for one side: give the nominee's full name in the election file, "
            'or choose the column with --column PARTY="HEADER"'
        ),
    )
    over = (both > 1 + ROUNDING * answers + 1e-9) | (everyone > MOST_IN_ALL)
    sheet.fault((over & np.isfinite(both))[of_row], lambda at: f"shares over 100%: {written(at)}")
    sheet.fault(
        (both <= 0.02)[of_row],
        lambda at: f"shares too small: {written(at)}, as the rest of the file is in percent",
    )
    sheet.fault((sides.min(axis=1) == 0)[of_row], lambda at: f"a side has nothing: {written(at)}")


def _matchups(
    labels: Column, listed: Mask, question: Index, side: Index, size: int
) -> NDArray[np.object_]:
    """Who was polled, for the questions in which a side has no nominee."""
    names: dict[int, list[str]] = {}
    for at in np.flatnonzero(listed).tolist():
        names.setdefault(int(question[at]), ["", ""])[side[at]] = labels[at]
    matchups = np.full(size, "", dtype=object)
    for number, pair in names.items():
        matchups[number] = VERSUS.join(pair)
    return matchups
