"""What a derived election tells its reader: caveats and credits."""

from hustings import wording
from hustings.us.congress.contests import SIDES, Contest
from hustings.us.congress.facts import facts
from hustings.us.congress.leans import PUBLISHED
from hustings.us.law import census

MEMBERS = {"dem": "Democrat", "rep": "Republican"}


def race_note(contest: Contest) -> str | None:
    """Why a race is not simply one Democrat against one Republican, if it is not."""
    sentences = [contest.ruling.reason] if contest.ruling else []
    for side in SIDES:
        names = sorted(runner.name for runner in contest.on(side))
        if len(names) > 1:
            sentences.append(f"{len(names)} {MEMBERS[side]}s count as one: {', '.join(names)}.")
        elif not names and not contest.upcoming:
            sentences.append(f"No {MEMBERS[side]} is on the ballot.")
    return " ".join(sentences) or None


def election_notes(office: str, year: int, redrawn: list[str]) -> list[str]:
    """`redrawn` lists the states that have districts with no published lean for their lines."""
    notes = []
    if year == facts().upcoming.year:
        notes.append(
            f"Nominees and retirements are as of {wording.day(facts().upcoming.known)}. "
            "An incumbent who is standing again is taken to be the nominee; "
            "any other side without a settled nominee has no candidate."
        )
    if redrawn:
        where = "every state with districts" if year == census(year) + 2 else ", ".join(redrawn)
        basis = (
            "the last presidential vote on the new lines"
            if year > max(PUBLISHED)
            else "each incumbent's old district"
        )
        notes.append(
            f"District lines are new in {where}, with no published lean: "
            f"{basis} stands in, and those races are less certain."
        )
    if office == "house" and year < min(PUBLISHED):
        notes.append("District leans are estimated from earlier House results on the same lines.")
    return notes


def election_credits(office: str, year: int) -> list[str]:
    credits = ["Candidates and past results: FiveThirtyEight, MIT Election Data and Science Lab"]
    if office == "house" and min(PUBLISHED) <= year < facts().upcoming.year:
        credits.append("District leans: FiveThirtyEight (CC BY 4.0)")
    if office == "house" and year > max(PUBLISHED):
        credits.append("Presidential votes by district: The Downballot")
    if office != "governor" and year == facts().upcoming.year:
        credits.append(f"Nominees and new districts of {year}: github.com/thisismactan/US-2026")
    if year % 4 == 0:
        credits.append("Approval: course data, from the copy at github.com/grantbw4/election-blog")
    return credits
