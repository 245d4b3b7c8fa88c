"""A parliament's polls as shares of all valid votes: seats, the undecided, and `other`."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.elections import Election
from hustings.polls.answers import MOST_IN_ALL, Floats, Index
from hustings.polls.poll_table import Mask, PollTable
from hustings.polls.totals import house_size

ROUNDED_TOTAL = 1.025
SEATS_SLACK = 0.03
# Beyond those that had the rest of the vote last time, unreported parties hold this much at most.
MOST_UNREPORTED = 0.10
SHORT_TOTAL, USUALLY_SHORT = 0.95, 0.1
PROJECTION = "a projection of seats, which does not show the vote"


def of_valid_votes(
    table: PollTable,
    election: Election,
    of_row: Index,
    in_percent: Mask,
    shares: Floats,
    outsiders: Floats,
    others: Floats,
    undecided: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Each question's shares, its `other`, and the factor for its outsiders' own figures.

    `outsiders` sums the named parties that the election lacks, and `others` is the column for the
    rest. All have an entry a question, which is NaN where it has no such answer.
    """
    parties = np.nansum(shares, axis=1)
    named = np.nan_to_num(outsiders) + np.nan_to_num(others)
    as_seats = _in_seats(table, election, of_row, parties + named, in_percent)
    scale = np.where(as_seats, 100 / table.house, 1.0)
    # No seat means under the threshold, not no votes.
    shares = np.where(as_seats[:, None] & (shares == 0), np.nan, shares * scale[:, None]).round(10)
    if table.layout.own:
        return shares, outsiders, scale
    # Where an alliance and its members each have a figure, the outsiders count some votes twice.
    twice = (parties + named > MOST_IN_ALL) & ~as_seats & (outsiders > 0)
    named[twice] = 0
    inside = parties + named + undecided <= ROUNDED_TOTAL
    rest = 1 - parties - named - np.where(inside, undecided, 0)
    stated = ~np.isnan(others) & ~twice
    last = sum(party.last or 0 for party in election.parties.values())
    unexplained = rest > np.where(stated, 1 - SHORT_TOTAL, MOST_UNREPORTED + (last and 1 - last))
    short = (unexplained & ~as_seats)[of_row] & ~table.left_out
    table.note_rows(
        short & (short.sum() > USUALLY_SHORT * (~table.left_out).sum()),
        "the shares fall well short of 100. The gap is taken for undecided voters, so if it is a "
        "party, give it a column.",
    )
    other = named + np.where(stated, 0, np.maximum(rest, 0))
    # A poll whose parties make up the whole was scaled to them, and says nothing of the rest.
    unknown = as_seats | (~stated & (unexplained | (other < 0.0005)))
    return shares, np.where(unknown, np.nan, other).round(10), np.where(twice, np.nan, scale)


def _in_seats(
    table: PollTable, election: Election, of_row: Index, totals: Floats, in_percent: Mask
) -> Mask:
    """The questions whose figures add up to the size of the house, and not to 100."""
    counting, totals = election.counting, np.nan_to_num(totals, posinf=0)
    table.house = counting.nominal_seats
    if table.layout.whole_field:  # With no election file yet, the rows must show the house.
        table.house = house_size(100 * totals[~in_percent]) or table.house
    house = table.house / 100
    seats: Mask = ~in_percent & (np.abs(totals / house - 1) <= SEATS_SLACK)
    seats &= (100 * totals).round(6) % 1 == 0
    seats &= not 0.8 < house < MOST_IN_ALL
    if counting.rule == "plurality" or (
        counting.rule == "proportional" and len(counting.districts) > 1 and not counting.levelling
    ):
        table.leave_out(seats[of_row], PROJECTION)
    table.in_seats = seats[of_row] & ~table.left_out
    table.note_rows(table.in_seats, f"the figures are seats, which were divided by {table.house}.")
    return seats


def scraps(
    is_member: Mask, question: Index, side: Index, name: NDArray[np.int32], shares: Floats
) -> Mask:
    """The answers that are too little of a joint list to stand for it.

    That is so where the poll lacks a member who usually has over twice as much as those it lists.
    """
    found = np.zeros(len(shares), dtype=bool)
    for joint in np.unique(side[is_member]):
        own = is_member & (side == joint)
        answers = pd.DataFrame({"asked": question[own], "name": name[own], "share": shares[own]})
        wide = answers.groupby(["asked", "name"])["share"].first().unstack()
        lacking = (wide.isna() * wide.median()).max(axis=1)
        found[own] = (lacking > 2 * wide.sum(axis=1))[question[own]]
    return found
