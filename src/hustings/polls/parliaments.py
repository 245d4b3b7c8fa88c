"""A parliament's polls as shares of all valid votes: seats, the undecided, and `other`."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.elections import Election
from hustings.polls.answers import MOST_IN_ALL, Floats, Index
from hustings.polls.party_names import has_catch_all
from hustings.polls.poll_table import Mask, PollTable
from hustings.polls.totals import MOST_UNSEATED, house_size

ROUNDED_TOTAL = 1.025
SEATS_SLACK = 0.03
# Beyond those that had the rest of the vote last time, unreported parties hold this much at most.
MOST_UNREPORTED = 0.10
SHORT_TOTAL, USUALLY_SHORT = 0.95, 0.1
# Polls list a party with no seat when it is in reach of one: this part of the vote that it needs.
NO_SEAT = 2 / 3
NOTABLE_REST = 0.03
PROJECTION = "a projection of seats, which does not show the vote"


def of_valid_votes(
    table: PollTable,
    election: Election,
    of_row: Index,
    bare: Floats,
    in_percent: Mask,
    shares: Floats,
    outsiders: Floats,
    others: Floats,
    undecided: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Each question's shares, its `other`, and the factor for its outsiders' own figures.

    `bare` sums the figures without a percent sign, and `in_percent` marks the shares with one.
    `outsiders` sums the named parties that the election lacks, and `others` is the column for the
    rest. All have an entry a question, which is NaN where it has no such answer.
    """
    parties = np.nansum(shares, axis=1)
    named = np.nan_to_num(outsiders) + np.nan_to_num(others)
    is_mostly_bare = np.nansum(np.where(in_percent, shares, 0), axis=1) < MOST_UNSEATED
    as_seats = _in_seats(table, election, of_row, np.where(is_mostly_bare, bare, 0))
    votes, per_seat = _votes_behind(election, table.house, shares, in_percent)
    shares = np.where(as_seats[:, None], votes, shares).round(10)
    scale = np.where(as_seats, 100 * per_seat, 1.0)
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
    # A poll whose parties make up the whole was scaled to them, and says nothing of the rest,
    # unless one of them is the rest.
    scaled = (other < 0.0005) & (not has_catch_all(election))
    unknown = as_seats | (~stated & (unexplained | scaled))
    return shares, np.where(unknown, np.nan, other).round(10), np.where(twice, np.nan, scale)


def _votes_behind(
    election: Election, house: int, figures: Floats, in_percent: Mask
) -> tuple[Floats, Floats]:
    """The shares that would win these seats, given in hundreds, and each question's share a seat.

    D'Hondt rounds every party down, by half a seat on average, so s seats of H among K parties
    stand for (s + 1/2) / (H + K/2) of their vote (Schuster and others, 2003). Without that half,
    the count would favour the large parties a second time. The other methods are unbiased.
    """
    counting, seats = election.counting, np.where(in_percent, np.nan, 100 * figures)
    lost = 0.5 * ((counting.levelling_method or counting.method) == "dhondt")
    needed = np.maximum([counting.threshold_of(key) for key in election.parties], 1 / house)
    unseated = np.where(seats == 0, NO_SEAT * needed, np.where(in_percent, figures, np.nan))
    seated = 1 - np.minimum(np.nansum(unseated, axis=1), MOST_UNSEATED)
    per_seat = seated / (house + lost * (seats > 0).sum(axis=1))
    return np.where(seats > 0, (seats + lost) * per_seat[:, None], unseated), per_seat


def _in_seats(table: PollTable, election: Election, of_row: Index, totals: Floats) -> Mask:
    """The questions whose bare figures add up to the size of the house, and not to 100."""
    counting, totals = election.counting, np.nan_to_num(totals, posinf=0)
    table.house = counting.nominal_seats
    if table.layout.whole_field:  # With no election file yet, the rows must show the house.
        table.house = house_size(100 * totals[totals > 0]) or table.house
    house = table.house / 100
    seats: Mask = np.abs(totals / house - 1) <= SEATS_SLACK
    seats &= (100 * totals).round(6) % 1 == 0
    seats &= not 0.8 < house < MOST_IN_ALL
    if counting.rule == "plurality" or (
        counting.rule == "proportional" and len(counting.districts) > 1 and not counting.levelling
    ):
        table.leave_out(seats[of_row], PROJECTION)
    table.in_seats = seats[of_row] & ~table.left_out
    if table.in_seats.any():
        table.note(
            f"figures that add up to {table.house} are seats, and were turned into shares. No seat "
            "is taken as two thirds of the vote that one needs."
        )
    return seats


def note_shares_of_listed(
    table: PollTable, election: Election, of_row: Index, rest: Floats
) -> None:
    """Warn where a file of bare party names seems to be a parliament's that lacks its rule."""
    is_bare = (
        election.is_party_vote
        and election.kind in (None, "national")
        and election.counting.rule == "plurality"
    )
    rest = rest[of_row][~table.left_out]
    if is_bare and len(rest) and np.median(rest) >= NOTABLE_REST:
        table.note(
            "the forecast's shares are of the listed parties' vote alone, and so above those in "
            'these polls. For a parliament, add [counting] with rule = "proportional".'
        )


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
