"""The coming election's nominees: August's public list, and what changed after it."""

import datetime as dt
from dataclasses import replace
from pathlib import Path

from hustings.elections.names import surname
from hustings.us.congress.contests import SIDES, Contest, Runner
from hustings.us.congress.facts import Side, facts
from hustings.us.congress.names import names_agree
from hustings.us.congress.returns import Row, rows

NOMINEES = "us/fundamentals/nominees_2026_aug.csv"


def listed_races(file: Path, office: str) -> dict[str, Row]:
    return {
        row["race_code" if office == "house" else "state"]: row
        for row in rows(file)
        if row["race_type"] == office
    }


def final_ballot(early: Contest, row: Row, members: list[Runner]) -> Contest:
    """A contest as it went on the ballot. `early` is the same one as it stood in spring.

    `members` are those in office who may be standing in it, under whichever spelling.
    """
    upcoming = facts().upcoming
    changes = upcoming.final[early.office].get(early.code, {})
    runners: list[Runner] = []
    for side in SIDES:
        listed, status = row[f"{side}_name"], row[f"{side}_status"]
        if side == "dem" and row["ind_name"] and not status:
            listed, status = row["ind_name"], row["ind_status"]
        if name := changes.get(side, listed if status else ""):
            is_listed = _surname(name) == _surname(listed)
            known = upcoming.listed if is_listed and status == "confirmed" else upcoming.complete
            spellings = (name, listed) if is_listed else (name,)
            runners.append(_runner(early, side, spellings, known, members))
    if row["same_party"]:
        runners.append(
            _runner(early, runners[0].side, (row["cand2_name"],), upcoming.listed, members)
        )
    # A side that a later list leaves empty may have had a candidate until then.
    days = [runner.known or upcoming.complete for runner in runners]
    nominated = upcoming.complete if "" in changes.values() else max(days)
    return replace(
        early, runners=runners, nominated=nominated, early=early, open=False, holder_unknown=False
    )


def _runner(
    early: Contest,
    side: Side | None,
    spellings: tuple[str, ...],
    known: dt.date,
    members: list[Runner],
) -> Runner:
    def is_named(runner: Runner) -> bool:
        return runner.side == side and any(names_agree(runner.name, name) for name in spellings)

    # A nominee of the spring has the day then known; a member was only presumed to stand.
    known = next((each.known for each in early.runners if each.known and is_named(each)), known)
    member = next(filter(is_named, members), None)
    if member is None:
        return Runner(spellings[0], side, known=known, spellings=spellings)
    spellings += (member.name,)
    return Runner(
        spellings[0], side, member.person, member.caucus, known=known, spellings=spellings
    )


def _surname(name: str) -> str:
    return surname(name).casefold()
