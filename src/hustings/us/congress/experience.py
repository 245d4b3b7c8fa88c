"""The highest office to which a candidate had been elected before."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Literal

from hustings.catalogue import path
from hustings.us.congress.contests import SIDES, Contest, Runner
from hustings.us.congress.history import History, history
from hustings.us.congress.returns import OFFICE_NAMES, rows
from hustings.us.law import election_day
from hustings.us.states import STATE_CODES

SENATE_FILE = "us/fundamentals/senate_incumbents_1994-2024.csv"


class Experience:
    """Earlier wins for Congress or governor and, for the Senate, any statewide office."""

    def __init__(self, year: int) -> None:
        self._statewide = _elected_statewide(path(SENATE_FILE))
        self._wins: dict[str, list[tuple[str, Runner]]] = defaultdict(list)
        for past in map(history, OFFICE_NAMES.values()):
            self._add(past, year)

    def of(self, contest: Contest, runner: Runner) -> Literal["statewide", "district"] | None:
        offices = {
            office
            for office, winner in self._wins[contest.state]
            if runner.is_same_person(winner, same_seat=False)
        }
        key = contest.year, contest.state, contest.seat.count("I"), runner.side
        if offices - {"house"} or (contest.office == "senate" and key in self._statewide):
            return "statewide"
        return "district" if offices else None

    def _add(self, past: History, year: int) -> None:
        for state, holders in past.holders.items():
            self._wins[state] += [
                (past.office, holder.runner)
                for holder in holders
                if holder.since < election_day(year) and not holder.appointed
            ]


@cache
def _elected_statewide(file: Path) -> set[tuple[int, str, int, str]]:
    return {
        (int(row["year"]), STATE_CODES[row["state"]], int(row["class"]), side)
        for row in rows(file)
        for side in SIDES
        if row[f"{side}_statewide_elected"] == "TRUE"
    }
