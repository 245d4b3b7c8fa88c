"""Which round of voting a poll is about."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hustings.elections import Election
from hustings.polls.ballot import Ballot
from hustings.polls.cells import is_true, whole_number
from hustings.polls.poll_table import PollTable
from hustings.polls.vocabulary import mentioned
from hustings.tables.headers import squash

Ints = NDArray[np.int64]

UNSAID, FIRST, RUNOFF = 0, 1, 2
FINAL_COUNT = 99


class Rounds(NamedTuple):
    """For each row, the round of `voting`, and the count of a `ranked` choice; 0 if not given."""

    voting: Ints
    ranked: Ints


def keeps_both_rounds(ballot: Ballot) -> bool:
    return ballot.whole_field or ballot.election.counting.rule == "two-round"


def may_be_runoff(election: Election) -> bool:
    """A runoff by itself is written as a plain election between two."""
    return election.office == "other" and len(election.sides) == 2


def read_rounds(table: PollTable, ballot: Ballot) -> Rounds:
    ranked = table.column("round").map(whole_number, np.int64)
    ranked[table.column("reallocated").map(is_true, bool) & (ranked == 0)] = FINAL_COUNT
    voting = np.zeros(len(table), dtype=np.int64)
    if ballot.election.office != "other" and not keeps_both_rounds(ballot):
        return Rounds(voting, ranked)
    for column in (table.column("stage"), table.column("round")):
        voting = np.where(voting, voting, column.map(_named, np.int64))
    numbered = table.column("stage").map(
        lambda text: {"1": 1, "2": 2}.get(squash(text), 0), np.int64
    )
    voting = np.where(voting, voting, numbered)
    if keeps_both_rounds(ballot):
        voting = np.where(voting, voting, np.minimum(ranked, RUNOFF))
    headed = next(filter(None, map(_named, table.titles())), UNSAID)
    return Rounds(np.where(voting, voting, headed), ranked)


def _named(text: str) -> int:
    """
    >>> _named("Premier tour"), _named("2º turno"), _named("First and second rounds")
    (1, 2, 0)
    """
    named = set(mentioned(text, "rounds"))
    return {"first": FIRST, "runoff": RUNOFF}[named.pop()] if len(named) == 1 else UNSAID
