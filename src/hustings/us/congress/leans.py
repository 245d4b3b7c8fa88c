"""How each state and district votes when the nation is tied, and how the nation voted."""

import datetime as dt
import math
from functools import cache
from statistics import fmean
from typing import NamedTuple

from hustings.datasets.files import path
from hustings.elections.schema import NATION
from hustings.us.congress.contests import SIDES, Contest
from hustings.us.congress.facts import facts
from hustings.us.congress.history import History, history
from hustings.us.congress.returns import rows
from hustings.us.law import census, election_day, electors
from hustings.us.president.derive import PastVote
from hustings.us.president.votes import results, votes

# For each cycle with published leans, a day by which their votes and all its lines were known.
PUBLISHED = {2018: dt.date(2018, 2, 19), 2020: dt.date(2020, 1, 6), 2022: dt.date(2022, 6, 1)}
# The rest are on the logit scale, where 0.2 is five points of share in a close race.
INCUMBENCY = 0.15
# What an unopposed party would have had, net of incumbency, and the weight of that guess.
UNOPPOSED, UNOPPOSED_WEIGHT = 0.9, 0.25
# The weight of each election against the one after it.
DECAY = 0.7
# How far a stand-in is drawn towards its state's lean, since new lines mix old districts.
MIXING = 0.2
# The share, not a logit, from which a win stands for the seats left uncontested.
SAFE_SHARE = 0.65
SIGN = {"dem": 1, "rep": -1, None: 0}


class Lean(NamedTuple):
    """`basis` is "published", "president", "house" or "stand-in"."""

    value: float
    known: dt.date
    basis: str


def logit(share: float) -> float:
    return math.log(share / (1 - share))


def expit(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


def last_presidential(year: int) -> int:
    """The last presidential election before those of `year`."""
    return (year - 1) // 4 * 4


def lines_drawn(contest: Contest, year: int) -> int:
    """The first election on the lines that a district of this number had in `year`."""
    redraws = [
        redraw.year
        for redraw in facts().redraws
        if redraw.state == contest.state
        and redraw.year <= year
        and int(contest.seat) in (redraw.districts or [int(contest.seat)])
    ]
    return max([census(year) + 2, *redraws])


def is_at_large(contest: Contest) -> bool:
    return electors(contest.state, contest.year) == 3


class Leans:
    """Leans and national votes. Each is worked out once, and only from earlier elections."""

    def __init__(self, house: History) -> None:
        self._house = house
        self._presidential = cache(self._read_presidential)
        self._published = cache(_published_margins)
        self.national = cache(self._national)
        self.district = cache(self._district)

    def state(self, state: str, president: int) -> Lean:
        """A state's lean in one presidential election."""
        return self._presidential(president)[0][state]

    def of(self, contest: Contest, year: int) -> Lean:
        """The lean of a contest's state or lines, for judging it before the election of `year`."""
        if contest.office == "house":
            return self.district(contest, year)
        return self.state(contest.state, last_presidential(contest.year))

    def _read_presidential(self, year: int) -> tuple[dict[str, Lean], float]:
        past = PastVote(year, votes(year), {})
        leans = {state: Lean(**past.lean(state), basis="president") for state in past.votes.index}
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

    def _district(self, contest: Contest, year: int) -> Lean:
        """The newest lean for the lines of `contest` that was known before `year`'s election."""
        drawn = lines_drawn(contest, contest.year)
        cycles = [
            cycle for cycle in range(drawn, year + 1, 2) if lines_drawn(contest, cycle) == drawn
        ]
        measured = [lean for cycle in cycles for lean in self._measured(contest, cycle)]
        if known := [lean for lean in measured if lean.known < election_day(year)]:
            return max(known, key=lambda lean: lean.known)
        if is_at_large(contest):
            return self.state(contest.state, last_presidential(year))
        if past := [cycle for cycle in cycles if cycle < year]:
            return self.from_results([self._house.general(cycle)[contest.code] for cycle in past])
        return self._stand_in(contest)

    def _measured(self, contest: Contest, cycle: int) -> list[Lean]:
        """The published lean and the presidential votes on one cycle's lines."""
        leans = []
        if cycle in PUBLISHED:
            margin = self._published(cycle)[f"{contest.state}-{contest.seat}"]
            leans.append(Lean(0.5 + margin / 200, PUBLISHED[cycle], "published"))
        for table in facts().district_votes:
            if table.lines == cycle and contest.state in table.margins:
                share = 0.5 + table.margins[contest.state][int(contest.seat) - 1] / 200
                lean = expit(logit(share) - logit(self._presidential(table.president)[1]))
                # Lines that this redraw left alone were measured before it.
                if lines_drawn(contest, cycle) == cycle or table.president == cycle:
                    leans.append(Lean(lean, table.known, "president"))
        return leans

    def from_results(self, contests: list[Contest]) -> Lean:
        """A weighted mean of results on the same lines, net of the nation and of incumbency."""
        odds, weights = [], []
        for age, contest in enumerate(reversed(contests)):
            if math.isnan(contest.share):
                odds.append(UNOPPOSED * SIGN[contest.settled])
                weights.append(UNOPPOSED_WEIGHT * DECAY**age)
                continue
            holding = sum(SIGN[runner.side] for runner, _ in self._house.incumbents(contest))
            nation = logit(self.national(contest.year))
            odds.append(logit(contest.share) - nation - INCUMBENCY * holding)
            weights.append(DECAY**age)
        return Lean(expit(fmean(odds, weights)), certified(contests[-1].year), "house")

    def _stand_in(self, contest: Contest) -> Lean:
        """For new lines: the incumbents' old districts, else those of the party that holds it."""
        year = contest.year
        old = [one for one in self._house.general(year - 2).values() if one.state == contest.state]
        seats = {holder.seat for _, holder in self._house.incumbents(contest)}
        alike = (
            [one for one in old if one.seat in seats]
            or [one for one in old if one.winner and one.winner.side == contest.held_by]
            or old
        )
        odds = fmean(logit(self.district(one, year).value) for one in alike)
        state = logit(self.state(contest.state, last_presidential(year)).value)
        return Lean(expit(odds + MIXING * (state - odds)), contest.nominated, "stand-in")


def leans() -> Leans:
    return _leans(history("house"))


def certified(year: int) -> dt.date:
    """A day by which a general election's results are in: the new Congress meets."""
    return dt.date(year + 1, 1, 3)


@cache
def _leans(house: History) -> Leans:
    return Leans(house)


def _published_margins(cycle: int) -> dict[str, float]:
    """Democratic margins in points, from "R+15.2" or from signed numbers."""
    return {
        row["district"]: float(row[str(cycle)].replace("R+", "-").replace("D+", ""))
        for row in rows(path(f"fundamentals/district_lean_{cycle}.csv"))
    }
