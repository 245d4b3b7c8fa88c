"""Every contest for one office in order, and who held each seat between them."""

import datetime as dt
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hustings.catalogue import path
from hustings.us.congress.contests import SIDES, Contest, Runner
from hustings.us.congress.facts import Ruling, facts
from hustings.us.congress.names import names_agree
from hustings.us.congress.nominees import NOMINEES, final_ballot, listed_races
from hustings.us.congress.returns import Calendar, fivethirtyeight_contests, mit_contests
from hustings.us.law import election_day

RESULTS = {
    "senate": ("results/senate_1998-2024.csv",),
    "house": ("results/house_1998-2023.csv", "results/house_1976-2024.csv"),
    "governor": ("results/governor_1998-2024.csv",),
}


class Holder(NamedTuple):
    """Who has a seat after `since`, with the general elections of their tenure, latest first."""

    since: dt.date
    seat: str
    runner: Runner
    appointed: bool = False
    wins: tuple[Contest, ...] = ()


class History:
    """One office's contests, with the coming year's as far as its ballots are known."""

    def __init__(
        self, office: str, calendar: Calendar, contests: list[Contest], nominees: Path
    ) -> None:
        self.office = office
        self._years: dict[int, dict[str, Contest]] = {}
        self.holders: dict[str, list[Holder]] = defaultdict(list)
        self._sitting: dict[tuple[str, int], dict[str, Holder]] = {}
        self._incumbents: dict[Contest, list[tuple[Runner, Holder]]] = {}
        contests = sorted(_one_a_seat(contests), key=lambda contest: contest.decided)
        for year in sorted({contest.year for contest in contests if contest.in_general}):
            general = [held for held in contests if held.year == year and held.in_general]
            self._years[year] = _by_code(general)
            self._apply_facts(year)
        for change in facts().successions:
            if change.office == office:
                # Only the year is kept: each came before that year's election day.
                since = election_day(change.year) - dt.timedelta(days=1)
                runner = Runner(change.name, change.party)
                self.holders[change.state].append(
                    Holder(since, change.seat, runner, appointed=not change.elected)
                )
        for contest in contests:
            self._record(contest)
        self._add_upcoming(calendar, nominees)

    def general(self, year: int) -> dict[str, Contest]:
        """A general election's contests, by race code."""
        return self._years.get(year, {})

    def sitting(self, state: str, year: int) -> dict[str, Holder]:
        """Who held each of a state's seats on the eve of a general election."""
        if (state, year) not in self._sitting:
            # A House seat lasts one term at most: its district may since have gone.
            earliest = election_day(year - 2) if self.office == "house" else dt.date.min
            self._sitting[state, year] = {
                holder.seat: holder
                for holder in sorted(self.holders[state], key=lambda holder: holder.since)
                if earliest <= holder.since < election_day(year)
            }
        return self._sitting[state, year]

    def incumbents(self, contest: Contest) -> list[tuple[Runner, Holder]]:
        """The two sides' runners who are in office. A representative may change district."""
        if contest not in self._incumbents:
            self._incumbents[contest] = [
                (runner, holder)
                for holder in self.sitting(contest.state, contest.year).values()
                if self.office == "house" or holder.seat == contest.seat
                if (runner := contest.find(holder.runner, seat=holder.seat))
            ]
        return self._incumbents[contest]

    def held(self, year: int) -> dict[str, int]:
        """The seats that are not up, by the party with which their holders sit."""
        up = {(contest.state, contest.seat) for contest in self.general(year).values()}
        parties = Counter(
            holder.runner.caucus or holder.runner.side or "none"
            for state in list(self.holders)
            for seat, holder in self.sitting(state, year).items()
            if (state, seat) not in up
        )
        return dict(sorted(parties.items()))

    def _record(self, contest: Contest) -> None:
        """Seat a contest's winner. Every contest decided before it is already recorded."""
        wins: tuple[Contest, ...] = ()
        if contest.in_general:
            wins = (contest,)
            for runner, holder in self.incumbents(contest):
                if holder.runner.person and not runner.person:
                    runner.take_identity(holder.runner)
                if runner.won:
                    wins += holder.wins
        if contest.winner:
            holder = Holder(contest.decided, contest.seat, contest.winner, wins=wins)
            self.holders[contest.state].append(holder)

    def _apply_facts(self, year: int) -> None:
        for ruling in facts().rulings:
            if ruling.office == self.office and year in ruling.years:
                _apply(ruling, self._years[year][ruling.race])
        for count in facts().final_counts:
            if self.office == "house" and count.year == year:
                for side, votes in count.votes.items():
                    (runner,) = self._years[year][count.race].on(side)
                    runner.last_round = votes

    def _add_upcoming(self, calendar: Calendar, nominees: Path) -> None:
        upcoming = facts().upcoming
        year, contests = upcoming.year, calendar.scheduled(self.office, upcoming.year)
        for vacancy in upcoming.specials if self.office == "senate" else ():
            seat_year = self.office, year, vacancy.state, vacancy.seat
            contests.append(calendar.contest(seat_year, election_day(year), special=True))
        self._years[year] = _by_code(contests)
        lists = [ballots for ballots in upcoming.ballots if ballots.office == self.office]
        for code, contest in self._years[year].items():
            contest.open, contest.nominated = True, upcoming.known
            contest.holder_unknown = any(code in ballots.unknown for ballots in lists)
            if not (contest.holder_unknown or any(code in ballots.leaving for ballots in lists)):
                holder = self.sitting(contest.state, year)[contest.seat].runner
                contest.runners.append(replace(holder, votes=0, last_round=0, won=False))
            for ballots in lists:
                named = ballots.nominees.get(code, {})
                contest.runners += [
                    Runner(name, side, known=upcoming.known) for side, name in named.items()
                ]
        listed = listed_races(nominees, self.office)
        for code, early in self._years[year].items():
            members = [holder.runner for holder in self.sitting(early.state, year).values()]
            self._years[year][code] = final_ballot(early, listed[code], members)
        self._apply_facts(year)


def history(office: str) -> History:
    return _history(office, path("results/races.csv"), path(NOMINEES), *map(path, RESULTS[office]))


@cache
def _history(
    office: str, races: Path, nominees: Path, results: Path, older: Path | None = None
) -> History:
    calendar = _calendar(races)
    contests = fivethirtyeight_contests(results, calendar)
    if older:
        on_file = {(office, one.year, one.state, one.seat) for one in contests if one.in_general}
        contests += mit_contests(older, calendar, skip=on_file)
    return History(office, calendar, contests, nominees)


@cache
def _calendar(races: Path) -> Calendar:
    return Calendar(races)


def _one_a_seat(contests: list[Contest]) -> list[Contest]:
    """Without the special elections that only fill a seat until the regular winner takes it."""
    regular = {(one.state, one.seat, one.year) for one in contests if not one.special}
    return [
        one
        for one in contests
        if not one.special
        or (one.state, one.seat, one.year) not in regular
        or one.decided < election_day(one.year)
    ]


def _by_code(contests: list[Contest]) -> dict[str, Contest]:
    in_state = Counter(contest.state for contest in contests)
    for contest in contests:
        if contest.office == "house":
            contest.code = f"{contest.state}-{int(contest.seat):02}"
        elif contest.special and in_state[contest.state] > 1:
            contest.code = f"{contest.state}-special"
        else:
            contest.code = contest.state
    return {contest.code: contest for contest in sorted(contests, key=lambda one: one.code)}


def _apply(ruling: Ruling, contest: Contest) -> None:
    """Give each side that the ruling names to one runner alone."""
    contest.ruling = ruling
    for side in SIDES:
        if name := ruling.stands.get(side):
            (chosen,) = (runner for runner in contest.runners if names_agree(runner.name, name))
            for runner in contest.on(side):
                runner.side = None
            chosen.side, chosen.caucus = side, ruling.caucus
