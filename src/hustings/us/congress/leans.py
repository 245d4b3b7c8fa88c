"""How each state and district votes when the nation is tied, and how the nation voted."""

import datetime as dt
import math
from functools import cache
from statistics import fmean
from typing import Any, NamedTuple

from hustings.elections.schema import NATION
from hustings.us.congress.contests import SIDES, Contest
from hustings.us.congress.district_votes import LAST_CYCLE, SHEETS, district_votes
from hustings.us.congress.history import History, history
from hustings.us.congress.lines import abandoned, is_at_large, is_redrawn, lines_drawn, lines_known
from hustings.us.law import counted
from hustings.us.president.derive import PastVote
from hustings.us.president.votes import results, votes

TERM = 4
# The share from which a win stands for the seats left uncontested.
SAFE_SHARE = 0.65


class Lean(NamedTuple):
    """`before` is the lean of the lines that were expected until `known`."""

    value: float
    known: dt.date
    before: "Lean | None" = None

    def figure(self) -> dict[str, Any]:
        before = self.before and self.before.figure()
        return {"value": round(self.value, 4), "known": self.known, "before": before}


def logit(share: float) -> float:
    return math.log(share / (1 - share))


def expit(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


def last_presidential(year: int) -> int:
    """The last presidential election before those of `year`."""
    return (year - 1) // TERM * TERM


class Leans:
    """Leans and national votes. Each is worked out once, and only from earlier elections."""

    def __init__(self, house: History) -> None:
        self._house = house
        self._presidential = cache(self._read_presidential)
        self._district_votes = cache(district_votes)
        self.national = cache(self._national)

    def of(self, contest: Contest, year: int) -> Lean:
        """A state's lean before a contest, or the newest of a district's lines before `year`.

        Where no earlier vote is on file for those lines, that of the old lines stands in.
        """
        last = last_presidential(year if contest.office == "house" else contest.year)
        newest = (self.measured(contest, past) for past in range(last, contest.year - 5, -TERM))
        return next(filter(None, newest), None) or self._old_lines(contest)

    def dated(self, contest: Contest) -> Lean:
        """The lean for a contest's own election, after those of the lines expected earlier."""
        lean, last = self.of(contest, contest.year), last_presidential(contest.year)
        if plan := abandoned(contest):
            enacted, given_up = plan
            share = self._district_votes(contest.year)[last][contest.code]
            return Lean(lean.value, given_up, Lean(self._relative(share, last), enacted, lean))
        if is_redrawn(contest) and (old := self._old_lines(contest)).known < lean.known:
            return lean._replace(before=old)
        return lean

    def measured(self, contest: Contest, president: int) -> Lean | None:
        """The lean of a contest's state or lines in one presidential election, if on file."""
        if contest.office != "house" or is_at_large(contest):
            return self._presidential(president)[0][contest.state]
        return self._on_lines(contest, contest.year, president)

    def _on_lines(self, contest: Contest, year: int, president: int) -> Lean | None:
        drawn = lines_drawn(contest, year)
        cycles = [
            cycle
            for cycle in range(drawn, LAST_CYCLE + 1, 2)
            if lines_drawn(contest, cycle) == drawn and not abandoned(contest, cycle)
        ]
        # The Downballot's sheets are the best checked; Jacobson's file has Chicago wrong in 2002.
        for cycle in sorted(cycles, key=lambda cycle: (cycle not in SHEETS, abs(cycle - year))):
            if share := self._district_votes(cycle).get(president, {}).get(contest.code):
                known = max(counted(president), lines_known(contest, year))
                return Lean(self._relative(share, president), known)
        return None

    def _old_lines(self, contest: Contest) -> Lean:
        """The last election's district of the same number or, if there was none, the state."""
        last = last_presidential(contest.year)
        old = self._on_lines(contest, contest.year - 2, last)
        return old or self._presidential(last)[0][contest.state]

    def _relative(self, share: float, president: int) -> float:
        return expit(logit(share) - logit(self._presidential(president)[1]))

    def _read_presidential(self, year: int) -> tuple[dict[str, Lean], float]:
        past = PastVote(year, votes(year), {})
        leans = {state: Lean(**past.lean(state)) for state in past.votes.index}
        return leans, results(year)["share"][NATION]

    def _national(self, year: int) -> float:
        """The Democratic share of the two-party House vote, had every seat been contested.

        A seat that one party did not contest counts as the average of the other's safe wins.
        """
        contests = self._house.general(year).values()
        counts = {
            contest: [sum(runner.votes for runner in contest.on(side)) for side in SIDES]
            for contest in contests
            if not math.isnan(contest.share)
        }
        tallies = list(counts.values())
        for index, side in enumerate(SIDES):
            safe = [count for count in counts.values() if count[index] >= SAFE_SHARE * sum(count)]
            typical = [fmean(column) for column in zip(*safe, strict=True)]
            tallies += [typical for contest in contests if contest.settled == side]
        return sum(tally[0] for tally in tallies) / sum(map(sum, tallies))


def leans() -> Leans:
    return _leans(history("house"))


@cache
def _leans(house: History) -> Leans:
    return Leans(house)
