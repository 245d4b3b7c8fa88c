"""The results files, read into contests."""

import csv
import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from hustings.us.congress.contests import Contest, Runner
from hustings.us.congress.facts import Side, facts
from hustings.us.congress.names import from_capitals
from hustings.us.law import election_day
from hustings.us.states import STATES

Row = dict[str, str]
SeatYear = tuple[str, int, str, str]

FIRST_YEAR = 1988
OFFICE_NAMES = {"U.S. Senate": "senate", "U.S. House": "house", "Governor": "governor"}
FIRST_STAGES = ("general", "jungle primary", "recall")
PARTY_LINES: dict[str, Side] = {
    "DEM": "dem",
    "DEMOCRAT": "dem",
    "DEMOCRATIC-FARMER-LABOR": "dem",
    "DEMOCRATIC-NONPARTISAN LEAGUE": "dem",
    "REP": "rep",
    "REPUBLICAN": "rep",
    "INDEPENDENT-REPUBLICAN": "rep",
}
# Here the file puts November's loser in a special election, as its winner. MIT's file is used.
MUDDLED = {("house", 2004, "NC", "1")}
# The last primaries of a year are held in the first three weeks of September.
PRIMARIES_OVER = (9, 23)


def rows(file: Path) -> Iterator[Row]:
    with file.open(encoding="utf-8-sig", newline="") as stream:
        yield from csv.DictReader(stream)


class Calendar:
    """The list of races: their days, their primaries' days, and who held each seat."""

    def __init__(self, file: Path) -> None:
        self.races = {row["id"]: row for row in rows(file) if _is_wanted(row)}
        self._primaries: dict[SeatYear, list[dt.date]] = defaultdict(list)
        self._holders: dict[SeatYear, Side | None] = {}
        for row in self.races.values():
            if row["stage"] in FIRST_STAGES:
                self._holders[_seat_year(row)] = PARTY_LINES.get(row["incumbent_party"])
            elif "primary" in row["stage"] and row["date"]:
                self._primaries[_seat_year(row)].append(_day(row["date"]))

    def contest(self, seat_year: SeatYear, date: dt.date, *, special: bool = False) -> Contest:
        """A contest with nobody in it yet."""
        office, _, state, seat = seat_year
        primaries = [day for day in self._primaries.get(seat_year, ()) if day < date]
        nominated = max(primaries, default=_primaries_over(state, date.year))
        held_by = self._holders.get(seat_year)
        return Contest(office, state, seat, date, date, nominated, special, held_by)

    def scheduled(self, office: str, year: int) -> list[Contest]:
        """The contests listed for a general election."""
        return [
            self.contest(_seat_year(row), election_day(year), special=row["special"] == "true")
            for row in self.races.values()
            if row["stage"] == "general" and _seat_year(row)[:2] == (office, year)
        ]


def fivethirtyeight_contests(file: Path, calendar: Calendar) -> list[Contest]:
    """Every contest in one of FiveThirtyEight's results files, each with its runoff."""
    stages: dict[tuple[SeatYear, bool], dict[str, list[Row]]] = defaultdict(dict)
    for row in rows(file):
        if _is_wanted(row) and row["candidate_name"] and _seat_year(row) not in MUDDLED:
            races = stages[_seat_year(row), row["special"] == "true"]
            races.setdefault(row["race_id"], []).append(row)
    contests: list[Contest] = []
    for (seat_year, special), races in stages.items():
        days = {race: _day(calendar.races[race]["date"]) for race in races}
        for race in sorted(races, key=days.__getitem__):
            lines = races[race]
            if lines[0]["stage"] in FIRST_STAGES:
                contests.append(calendar.contest(seat_year, days[race], special=special))
                contests[-1].runners = _runners(lines)
            else:
                contests[-1].decided = days[race]
                winners = {line["politician_id"] for line in lines if line["winner"] == "true"}
                for runner in contests[-1].runners:
                    runner.won = runner.person in winners
    return contests


def mit_contests(file: Path, calendar: Calendar, *, skip: set[SeatYear]) -> list[Contest]:
    """The House contests in the MIT file, which has neither identifiers nor a winner's flag."""
    races: dict[SeatYear, list[Row]] = defaultdict(list)
    for row in rows(file):
        key = "house", int(row["year"]), row["state_po"], str(max(int(row["district"]), 1))
        named = row["party"] not in ("", "NA") and row["writein"] != "TRUE"
        if named and _is_covered(key[1], key[2]) and key not in skip:
            races[key].append(row)
    contests = []
    for key, lines in races.items():
        contest = calendar.contest(key, election_day(key[1]))
        runners: dict[str, Runner] = {}
        runoff: dict[str, float] = {}
        for line in lines:
            name, votes = line["candidate"], float(line["candidatevotes"])
            runner = runners.setdefault(name, Runner(from_capitals(name), None))
            if line["runoff"] == "TRUE":
                runoff[name] = votes
                continue
            runner.votes += votes
            if side := PARTY_LINES.get(line["party"]):
                # Only a sitting member is nominated by both parties.
                runner.side = side if runner.side in (None, side) else contest.held_by or side
        final = runoff or {name: runner.votes for name, runner in runners.items()}
        runners[max(final, key=final.__getitem__)].won = True
        contest.runners = list(runners.values())
        contests.append(contest)
    return contests


def _runners(lines: list[Row]) -> list[Runner]:
    runners: dict[str, Runner] = {}
    rounds = [int(line["ranked_choice_round"] or 1) for line in lines]
    last = max(rounds)
    for line, round_number in zip(lines, rounds, strict=True):
        person, votes = line["politician_id"], float(line["votes"] or 0)
        runner = runners.setdefault(person, Runner(line["candidate_name"], None, person))
        runner.side = runner.side or PARTY_LINES.get(line["ballot_party"])
        runner.won |= line["winner"] == "true"
        runner.votes += votes * (round_number == 1)
        runner.last_round += votes * (round_number == last)
    return list(runners.values())


def _primaries_over(state: str, year: int) -> dt.date:
    days = (held.by for held in facts().primaries if held.by.year == year and state in held.states)
    return next(days, dt.date(year, *PRIMARIES_OVER))


def _is_wanted(row: Row) -> bool:
    return row["office_name"] in OFFICE_NAMES and _is_covered(
        int(row["cycle"]), row["state_abbrev"]
    )


def _is_covered(year: int, state: str) -> bool:
    return year >= FIRST_YEAR and state in STATES and state != "DC"


def _seat_year(row: Row) -> SeatYear:
    seat = row["office_seat_name"].removeprefix("District ")
    return OFFICE_NAMES[row["office_name"]], int(row["cycle"]), row["state_abbrev"], seat


@cache
def _day(text: str) -> dt.date:
    return dt.datetime.strptime(text, "%m/%d/%y").date()
