"""What a derived election tells its reader: caveats and credits."""

from hustings import wording
from hustings.us.congress.contests import SIDES, Contest
from hustings.us.congress.district_votes import SHEETS
from hustings.us.congress.facts import facts
from hustings.us.law import census

MEMBERS = {"dem": "Democrat", "rep": "Republican"}


def race_note(contest: Contest) -> str | None:
    """Why a race is not simply one Democrat against one Republican, if it is not."""
    sentences = [contest.ruling.reason] if contest.ruling else []
    for side in SIDES:
        names = sorted(runner.name for runner in contest.on(side))
        if len(names) > 1:
            sentences.append(f"{len(names)} {MEMBERS[side]}s count as one: {', '.join(names)}.")
        elif not names:
            sentences.append(f"No {MEMBERS[side]} is on the ballot.")
    return " ".join(sentences) or None


def election_notes(year: int, redrawn: list[str]) -> list[str]:
    """`redrawn` lists the states that have new district lines."""
    notes, upcoming = [], facts().upcoming
    if year == upcoming.year:
        notes.append(
            f"Nominees are those of the November ballot. Each counts in forecasts from "
            f"{wording.day(upcoming.known)}, {wording.day(upcoming.listed)} or "
            f"{wording.day(upcoming.complete)}, once a source has the name."
        )
    if redrawn:
        where = "every state with districts" if year == census(year) + 2 else ", ".join(redrawn)
        notes.append(
            f"District lines are new in {where}, and those races are less certain. "
            "Forecasts from before the lines were set use the old district of the same number."
        )
    return notes


def election_credits(office: str, year: int) -> list[str]:
    credits = ["Candidates and past results: FiveThirtyEight, MIT Election Data and Science Lab"]
    if office == "house":
        others = ", ElectIndex" if year > max(SHEETS) else ", Gary Jacobson" * (year < min(SHEETS))
        credits.append(f"Presidential votes by district: The Downballot{others}")
    if year == facts().upcoming.year:
        credits.append(
            "Nominees: ElectIndex, github.com/thisismactan/US-2026, "
            "github.com/scorvec/midterms-2026"
        )
    elif office == "senate":
        credits.append("Candidates' experience: Mac Tan")
    if year % 4 == 0:
        credits.append("Approval: github.com/grantbw4/election-blog")
    return credits
