"""The dated series of an election's `[national]` table."""

import datetime as dt
from typing import Any

from hustings.us.law import election_day
from hustings.us.nation.approval import approval_on
from hustings.us.nation.economy import releases

# Days before the election: every fourth week from the year before, and every week of the last 44.
DAYS = (*range(1 + 7 * 88, 7 * 44, -28), *range(1 + 7 * 43, 0, -7))


def national_series(year: int) -> dict[str, list[dict[str, Any]]]:
    """`approval_by_day` and `growth_by_day` for an election. Each ends where its source does."""
    days = [election_day(year) - dt.timedelta(days=back) for back in DAYS]
    approval, seen = [], days[0] - dt.timedelta(weeks=4)
    for day in days:
        if (found := approval_on(day)) and found[1] > seen:
            approval.append({"value": round(found[0], 1), "known": day})
            seen = day
    since = days[0] - dt.timedelta(weeks=13)
    growth = [
        {"value": round(release.growth, 1), "known": release.known}
        for release in releases()
        if since <= release.known <= days[-1]
    ]
    return {"approval_by_day": approval, "growth_by_day": growth}


def series_credits(series: dict[str, Any]) -> list[str]:
    credits = []
    if approval := series["approval_by_day"]:
        compiler = "ElectIndex" if approval[0]["known"].year >= 2025 else "Lorenzo Ruffino"
        credits.append(f"Approval polls: compiled by {compiler}")
    if series["growth_by_day"]:
        credits.append("Real-time growth: Federal Reserve Bank of Philadelphia")
    return credits
