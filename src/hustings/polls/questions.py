"""From a table's answers to each party's share in each question asked."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.polls import parliaments
from hustings.polls.answers import (
    MOST_IN_ALL,
    Answers,
    Floats,
    Index,
    as_fractions,
    group_rows,
    read_answers,
)
from hustings.polls.ballot import CONGRESS, Ballot, Standing
from hustings.polls.cells import is_missing
from hustings.polls.contests import Contests
from hustings.polls.fieldwork import Days
from hustings.polls.matching import ALWAYS, lone_rivals, match_answers, nomination_days
from hustings.polls.matchups import VERSUS
from hustings.polls.outsiders import outsider_key
from hustings.polls.poll_table import Mask, PollTable, as_column, distinct, firsts
from hustings.polls.publication import NEVER
from hustings.polls.share_columns import THIRD_PARTY
from hustings.polls.storage import NO_MATCHUP
from hustings.tables import Column

# Rounding can add half a point for each answer.
ROUNDING = 0.005
LEAST_OF_USUAL = 0.75


class Questions(NamedTuple):
    """`of_row` is each row's question. The other arrays have one entry a question.

    Attributes:
        shares: (questions, parties), with NaN for a party that is not listed.
        outsiders: The `version` (here the question), `name` and `share` of each other named answer.
        leading: (questions, 2) the two largest shares, by which copies of a survey are known.
        extras: How many answers it has besides the parties', or in a whole field besides two.
        lineup: A number shared by the questions that list the same names.
        settles: The day from which its `matchup` is the nominees', if there is one.
        lapses: The day from which someone whom it names is known not to be the nominee, if any.
        split: Whether an independent who stands for a side is listed with that party's candidate.
        lone: Whether it has just one party, and is kept only to show that party's real rival.
        tagged: The sides by any other party that the table gives to one side's candidates alone.
    """

    of_row: Index
    race: NDArray[np.object_]
    shares: Floats
    other: Floats
    outsiders: pd.DataFrame
    leading: Floats
    extras: Index
    lineup: NDArray[np.uint64]
    matchup: NDArray[np.object_]
    names_nominee: Mask
    settles: Days
    lapses: Days
    split: Mask
    lone: Mask
    tagged: dict[str, str]


class _Tally:
    """A table's answers, matched against the ballot, and their sums by question."""

    def __init__(
        self,
        table: PollTable,
        ballot: Ballot,
        contests: Contests,
        survey: Sequence[NDArray[Any]],
        end: Days,
    ) -> None:
        self.answers = answers = read_answers(table, ballot)
        self.shares = as_fractions(answers)
        self.of_row, self.counted = np.arange(len(table)), np.ones(len(self.shares), dtype=bool)
        if table.layout.long:
            keys = [contests.race, *survey]
            self.of_row, self.counted = group_rows(table, answers, self.shares, keys)
        self.question, self.leader = self.of_row[answers.row], firsts(self.of_row)
        self.size, self.parties = len(self.leader), len(ballot.sides)
        self.race, self.standing, self.side = match_answers(
            table,
            ballot,
            answers.label,
            answers.party,
            self.question,
            contests.race[self.leader],
            contests.sibling[self.leader],
        )
        self.has_party = ~answers.party.map(is_missing, bool)
        self.has_party |= answers.label.map(lambda label: bool(ballot.split(label)[1]), bool)
        self.nominated = nomination_days(ballot, self.race)
        self.overtaken = np.zeros(len(self.shares), dtype=bool)
        if not ballot.whole_field:
            self._admit_hopefuls(table, ballot, (contests.office != "")[answers.row], end)

    def _admit_hopefuls(self, table: PollTable, ballot: Ballot, of_office: Mask, end: Days) -> None:
        """Take those who were polled before a side had its nominee for possible ones."""
        question, is_open = self.question, end[self.leader, None] < self.nominated
        # In a poll said to be of this office, a nominee's only rival needs no party.
        lacking = lone_rivals(ballot, self.race, question, self.standing, self.side, is_open)
        rival = (lacking >= 0)[question] & of_office & self.are(Standing.OUTSIDER)
        rival &= ~self.has_party
        self.side = np.where(rival, lacking[question], self.side)
        nominees = self.by_party(self.are(Standing.NOMINEE))
        # A wide row with two main nominees is a poll of those two for good, whoever else it names.
        main = np.isin(ballot.sides, ballot.election.main_parties)
        wanting = table.layout.long | (nominees[:, main].sum(axis=1, keepdims=True) < 2)
        vacant = (is_open & wanting & (nominees == 0))[question, self.side] & (self.side >= 0)
        self.overtaken = vacant & self.are(Standing.TEAMMATE, Standing.OUTSIDER)
        self.standing = np.where(self.overtaken, Standing.HOPEFUL.value, self.standing)
        polled = {(self.race[at], side) for at, side in zip(*nominees.nonzero(), strict=True)}
        for at in np.flatnonzero(rival).tolist():
            race, side = self.race[question[at]], self.side[at]
            if (race, side) not in polled and (nominee := ballot.candidate(race, side)):
                self.overtaken[at] = False
                table.note(
                    f"it has no poll of {nominee.name} in {race}, so polls of others from before "
                    "the nomination stand in."
                )

    def nominations(self, chosen: Mask, which: np.ufunc) -> Days:
        """The first or last day on which the chosen answers' sides got a nominee, or else NaT."""
        days = np.where(self.by_party(chosen) > 0, self.nominated, np.datetime64("NaT", "D"))
        return np.asarray(which.reduce(days, axis=1))

    def are(self, *kinds: Standing) -> Mask:
        return np.isin(self.standing, [kind.value for kind in kinds]) & self.counted

    def count(self, chosen: Mask) -> Index:
        return np.bincount(self.question[chosen], minlength=self.size)

    def total(self, chosen: Mask) -> Floats:
        """Each question's sum of the chosen shares, or NaN if it has none."""
        sums = np.bincount(self.question[chosen], self.shares[chosen], self.size)
        return np.where(self.count(chosen) > 0, sums, np.nan).round(10)

    def by_party(self, chosen: Mask, weights: Floats | None = None) -> Any:
        """(questions, parties) the number of chosen answers, or the sum of their `weights`."""
        cells = (self.question * self.parties + self.side)[chosen]
        sums = np.bincount(
            cells, weights if weights is None else weights[chosen], self.size * self.parties
        )
        return sums.reshape(self.size, self.parties)


def read_questions(
    table: PollTable, ballot: Ballot, contests: Contests, survey: Sequence[NDArray[Any]], end: Days
) -> Questions:
    """Group the shares into questions, and leave out those that lack two of the parties.

    In a long table, a question's rows agree in all of `survey`.
    """
    tally = _Tally(table, ballot, contests, survey, end)
    of_row, question, labels = tally.of_row, tally.question, tally.answers.label
    jungle = contests.jungle[tally.leader]
    nominees = tally.by_party(tally.are(Standing.NOMINEE))
    # A list's own figure outranks its members', as a nominee's does the column of their side.
    spare = tally.are(Standing.STAND_IN, Standing.MEMBER) & (nominees[question, tally.side] == 0)
    if ballot.of_lists:
        members = tally.are(Standing.MEMBER)
        spare &= ~parliaments.scraps(members, question, tally.side, labels.codes, tally.shares)
    main = tally.are(Standing.NOMINEE, Standing.HOPEFUL) | spare
    pooled = jungle[question] | (ballot.election.office in CONGRESS)
    credited = main | (tally.are(Standing.TEAMMATE) & pooled)
    listed = tally.by_party(main | (credited & jungle[question])) > 0
    shares = np.where(listed, tally.by_party(credited, tally.shares).round(10), np.nan)
    # A second candidate of a nominee's party is a what-if or, in a wide row, another question.
    what_ifs = tally.are(Standing.TEAMMATE) & ~(credited & listed[question, tally.side])
    credited &= ~what_ifs
    outside = tally.are(Standing.OUTSIDER, Standing.STAND_IN) & ~credited
    named = credited | outside
    nameless = labels.map(THIRD_PARTY.__eq__, bool)

    enough = (tally.count(named) if ballot.whole_field else listed.sum(axis=1)) > 1
    plain = tally.count(what_ifs) == 0
    matched = enough & (plain | (not table.layout.long))
    lone = (
        ~enough
        & plain
        & listed.any(axis=1)
        & (tally.count(outside & tally.has_party & ~nameless) > 0)
    )
    unmatched = ~matched & (tally.race != "")
    why = np.where(tally.count(named | what_ifs) > 1, NO_MATCHUP, "a nominee's share is missing")
    table.leave_out((unmatched & ~lone)[of_row], why.astype(object)[of_row])
    polled = np.bincount(labels.codes[unmatched[question]], minlength=len(labels.texts))
    table.unmatched.update(dict(zip(labels.texts, polled.tolist(), strict=True)))
    table.leave_out(
        (jungle & (tally.count(nameless) > 0))[of_row],
        "a jungle primary without every candidate's party",
    )

    other = tally.total(outside)
    if ballot.of_lists:
        rest = (tally.total(tally.are(kind)) for kind in (Standing.OTHERS, Standing.UNDECIDED))
        signed = tally.answers.in_percent
        bare = tally.total((named | tally.are(Standing.OTHERS)) & ~signed)
        in_percent = tally.by_party(credited & signed) > 0
        shares, other, scale = parliaments.of_valid_votes(
            table, ballot.election, of_row, bare, in_percent, shares, other, *rest
        )
        tally.shares = tally.shares * np.where(
            signed & table.in_seats[tally.answers.row], 1, scale[question]
        )
    elif not ballot.whole_field:
        parliaments.note_shares_of_listed(table, ballot.election, of_row, 1 - np.nansum(shares, 1))
    _check(table, ballot, tally, shares, other, credited, (nominees > 1).any(axis=1))
    # A fault in a question that is kept only for what it shows of the field stops nothing.
    lapses = tally.nominations(tally.overtaken, np.fmin)
    aside = lone | ~listed.any(axis=1) | (lapses < NEVER)
    table.leave_out(
        (aside & (np.bincount(of_row, table.faulty, tally.size) > 0))[of_row], NO_MATCHUP
    )

    summed = (tally.by_party(credited & ~tally.are(Standing.MEMBER)) > 1).any(axis=1)
    if races := sorted(set(tally.race[summed & ~aside & ~table.left_out[tally.leader]])):
        table.note(
            f"some polls of {', '.join(races)} have several candidates of one party, "
            "whose shares were summed."
        )
    personal = labels.map(lambda label: bool(ballot.split(label)[0]), bool)
    personal &= labels.map(lambda label: "generic" not in label.casefold(), bool)
    hopeful = tally.count(tally.are(Standing.HOPEFUL)) > 0
    settles = tally.nominations(personal & tally.are(Standing.NOMINEE), np.fmax)
    settles[hopeful | (settles == ALWAYS) | (settles == NEVER)] = "NaT"
    unsettled = (hopeful | ~np.isnat(settles)) & ~summed & ~jungle & ~lone
    names = _outsiders_names(ballot, tally.answers)
    shown = outside & ~nameless & ~tally.are(Standing.STAND_IN) & np.isfinite(tally.shares)
    outsiders = {"version": question, "name": names.map(str), "share": tally.shares.round(10)}
    return Questions(
        of_row,
        tally.race,
        shares,
        other,
        pd.DataFrame({name: values[shown] for name, values in outsiders.items()}),
        _largest(tally, named) if ballot.whole_field else _leading(shares),
        tally.count(named) - (2 if ballot.whole_field else listed.sum(axis=1)),
        _lineups(tally, names, listed, outside),
        _matchups(tally, unsettled[question] & credited),
        tally.count(personal & tally.are(Standing.NOMINEE)) > 0,
        settles,
        np.where(lapses < NEVER, lapses, np.datetime64("NaT", "D")),
        tally.count(outside & (tally.side >= 0) & listed[question, tally.side]) > 0,
        lone,
        _tagged_sides(ballot, tally, names),
    )


def _tagged_sides(ballot: Ballot, tally: _Tally, names: Column) -> dict[str, str]:
    nominee, found = tally.are(Standing.NOMINEE), set()
    for cell in np.unique(names.codes[nominee] * tally.parties + tally.side[nominee]).tolist():
        name, side = divmod(cell, tally.parties)
        found.add((ballot.split(names.texts[name])[1], ballot.sides[side]))
    times = Counter(party for party, _ in found)
    others = times.keys() - {"", *ballot.sides}
    return {party: side for party, side in found if party in others and times[party] == 1}


def _outsiders_names(ballot: Ballot, answers: Answers) -> Column:
    """Each answer as "Ivy (ind)", with the party only where it is a well-known one."""

    def name(label: str, party_cell: str) -> str:
        who, party = ballot.split(label)
        party = ballot.party(party_cell) or party
        return f"{who} ({party})" if who and party else label or party_cell

    kinds, groups = distinct([answers.label, answers.party])
    return Column([name(*kind) for kind in kinds], groups.astype(np.int32))


def _leading(shares: Floats) -> Floats:
    places = np.sort(np.argsort(-shares, axis=1, kind="stable")[:, :2], axis=1)
    return np.nan_to_num(np.take_along_axis(shares, places, axis=1), posinf=0)


def _largest(tally: _Tally, named: Mask) -> Floats:
    answers = pd.Series(tally.shares[named]).fillna(0).groupby(tally.question[named])
    place = answers.rank(method="first", ascending=False).to_numpy().astype(np.intp) - 1
    largest = np.zeros((tally.size, 2))
    largest[tally.question[named][place < 2], place[place < 2]] = tally.shares[named][place < 2]
    return np.nan_to_num(largest, posinf=0)


def _lineups(tally: _Tally, names: Column, listed: Mask, outside: Mask) -> NDArray[np.uint64]:
    codes = pd.util.hash_array(np.array([*map(outsider_key, names.texts)], dtype=object))
    lineups: NDArray[np.uint64] = listed @ (1 << np.arange(tally.parties, dtype=np.uint64))
    np.add.at(lineups, tally.question[outside], codes[names.codes[outside]])
    return lineups


def _check(
    table: PollTable,
    ballot: Ballot,
    tally: _Tally,
    shares: Floats,
    other: Floats,
    credited: Mask,
    doubled: Mask,
) -> None:
    of_row, parties = tally.of_row, np.nansum(shares, axis=1)
    everyone = parties + np.nan_to_num(other, posinf=0)

    def written(at: int) -> str:
        *most, last = [f"{s * 100:g}%" for s in shares[of_row[at]] if not np.isnan(s)] or ["0%"]
        rest = other[of_row[at]] * 100
        listed = f"{', '.join(most)} and {last}" if most else last
        return listed + (f", with {rest:g}% for others" if rest > 0 else "")

    table.fault(
        doubled[of_row],
        lambda _: (
            "two shares for one party: list a joint list's parties as `members`, not `aliases`"
            if ballot.of_lists
            else "two shares for one side: give the nominee's full name in the election file, "
            'or choose the column with --column PARTY="HEADER"'
        ),
    )
    # A long list of rounded shares can be well over 100.
    slack = ROUNDING * tally.count(credited)
    most = np.maximum(MOST_IN_ALL, 1 + ROUNDING * tally.count(tally.counted))
    over = (parties > 1 + slack + 1e-9) & (not ballot.whole_field) | (everyone > most)
    table.fault(
        (over & np.isfinite(parties))[of_row], lambda at: f"shares over 100%: {written(at)}"
    )
    is_duel = as_column(tally.race).map(lambda race: len(ballot.standing_in(race)) == 2, bool)
    is_duel &= (tally.count(tally.counted) == 2) | (not ballot.whole_field)
    named = tally.total(credited | tally.are(Standing.OUTSIDER))
    table.fault(
        (np.where(is_duel & (not ballot.whole_field), parties, named) <= 0.02)[of_row],
        lambda at: f"shares too small: {written(at)}, as the rest of the file is in percent",
    )
    # Where a share was not typed, the next cell, such as the undecided, has taken its place.
    narrow = table.narrow()
    if len(full := named[of_row][~(narrow | table.left_out | table.faulty)]):
        table.fault(
            narrow & (named[of_row] < LEAST_OF_USUAL * np.fmin.reduce(full)),
            lambda at: f"a cell seems to be missing: the shares would be {written(at)}",
        )
    table.fault(
        (is_duel & (shares == 0).any(axis=1))[of_row],
        lambda at: f"a side has nothing: {written(at)}",
    )


def _matchups(tally: _Tally, listed: Mask) -> NDArray[np.object_]:
    """Who was polled, for the questions in which a side has no nominee."""
    names: dict[int, list[str]] = {}
    chosen = np.flatnonzero(listed)
    for at in chosen[np.argsort(tally.side[chosen], kind="stable")].tolist():
        names.setdefault(int(tally.question[at]), []).append(tally.answers.label[at])
    matchups = np.full(tally.size, "", dtype=object)
    for number, labels in names.items():
        matchups[number] = VERSUS.join(labels)
    return matchups
