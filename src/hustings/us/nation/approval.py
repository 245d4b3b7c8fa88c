"""The president's net approval as it stood on a day."""

import datetime as dt
from functools import cache
from pathlib import Path

import pandas as pd

from hustings.catalogue import path
from hustings.us.nation.presidents import president_on

FILES = ("us/polls/approval_1937-2025.csv", "us/polls/approval_2026_aug.csv")
# The files have no publication dates.
PUBLISHED_WITHIN = pd.Timedelta(days=3)
HALF_LIFE = pd.Timedelta(days=21)


def approval_on(day: dt.date) -> tuple[float, dt.date] | None:
    """Net approval in points from the polls published by `day`, and the newest one's date.

    A poll's weight halves every three weeks. A firm's polls are averaged first, and the firm then
    weighs as its newest poll does, so that a daily tracker counts once.
    """
    polls = _polls(*map(path, FILES))
    in_office = polls["start"] >= pd.Timestamp(president_on(day).since)
    polls = polls[in_office & (polls["published"] <= pd.Timestamp(day))]
    if polls.empty:
        return None
    newest = polls["published"].max()
    weight = 0.5 ** ((newest - polls["published"]) / HALF_LIFE)
    by_firm = weight.groupby(polls["firm"])
    weight *= by_firm.transform("max") / by_firm.transform("sum")
    return float(weight @ polls["net"] / weight.sum()), newest.date()


@cache
def _polls(history: Path, current: Path) -> pd.DataFrame:
    old = pd.read_csv(history, parse_dates=["poll_start", "poll_end"]).drop_duplicates()
    new = pd.read_csv(current, parse_dates=["end_date"])
    # A poll of the outgoing president may end on the day the next takes office, but not start.
    return pd.DataFrame(
        {
            "firm": _joined(old["polling_institute"].fillna("unnamed"), new["pollster"]),
            "start": _joined(old["poll_start"], new["end_date"]),
            "published": _joined(old["poll_end"], new["end_date"]) + PUBLISHED_WITHIN,
            "net": _joined(
                old["approval"] - old["disapproval"], new["approve"] - new["disapprove"]
            ),
        }
    )


def _joined(*columns: pd.Series) -> pd.Series:
    return pd.concat(columns, ignore_index=True)
