"""How far one nominee has outraised the other, from summaries as they stood before the vote."""

import datetime as dt
import math
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hustings.catalogue import path
from hustings.elections.names import surname
from hustings.tables.headers import squash
from hustings.us.congress.contests import SIDES, Contest, Runner
from hustings.us.congress.facts import facts
from hustings.us.congress.leans import logit
from hustings.us.congress.nominees import NOMINEES, listed_races
from hustings.us.congress.returns import rows


class Summary(NamedTuple):
    file: str
    day: dt.date


# Totals at a year's end will not do, since a winner goes on raising.
SUMMARIES = {
    2020: Summary("us/fundamentals/fec/asof_2020-07-26.txt", dt.date(2020, 7, 26)),
    2022: Summary("us/fundamentals/fec/asof_2022-11-08.csv", dt.date(2022, 11, 8)),
    2024: Summary("us/fundamentals/fec/asof_2024-07-23.txt", dt.date(2024, 7, 23)),
    2026: Summary("us/fundamentals/fundraising_2026_aug.csv", dt.date(2026, 8, 21)),
}
FEC_COLUMNS = {0: "id", 1: "name", 4: "party", 18: "state", 19: "seat"}
FEC_COLUMNS |= {5: "receipts", 11: "gifts", 12: "loans"}
FEC_SIDES = {"DEM": "dem", "DFL": "dem", "REP": "rep"}
# Added to both sides, so that two sums too small to matter count as level.
TOKEN_DOLLARS = 100_000
# About two sds. Beyond that are celebrities, and the rivals of the notorious, who raise nationally.
FARTHEST = 2.0
PHASE_IN_DAYS = 28
# The doubt about the fitted weight, which is 0 under parameters that lack one. A judgement.
WEIGHT_SD = 0.003
CREDIT = "Fundraising: Federal Election Commission"


def with_money(election: dict[str, Any], contests: Mapping[str, Contest]) -> dict[str, Any]:
    """An election's tables with the trait `money`, in the races whose two nominees raised any.

    It is the log of the ratio of what they raised from others, less what the lean and incumbency
    predict of that ratio. So those two keep their meaning in a race or on a day without it.
    """
    year, races = election["date"].year, dict(election["races"])
    if year not in SUMMARIES or election["office"] == "governor":
        return election
    ratios = {
        code: math.log(raised[0] + TOKEN_DOLLARS) - math.log(raised[1] + TOKEN_DOLLARS)
        for code, contest in contests.items()
        if (raised := _raised(contest)) and races[code]["lean"]
    }
    design, given = np.array([_explaining(races[code]) for code in ratios]), [*ratios.values()]
    expected = design @ np.linalg.lstsq(design, given, rcond=None)[0]
    beyond = np.clip(given - expected, -FARTHEST, FARTHEST)
    for code, value in zip(ratios, beyond.tolist(), strict=True):
        known = max(SUMMARIES[year].day, contests[code].nominated)
        races[code] = races[code] | {
            "traits": {"money": {"value": round(value, 2), "known": known}}
        }
    tables = election | {"races": races}
    # The first year has no earlier one to give a weight, and the second's figures came too late.
    if year > min(SUMMARIES) and SUMMARIES[year].day < election["date"]:
        tables["predictors"] = {"money": {"sd": WEIGHT_SD, "phase_in": PHASE_IN_DAYS}}
    return tables | {"credits": [*election["credits"], CREDIT]}


def _explaining(race: dict[str, Any]) -> list[float]:
    holder = race["incumbent"]["value"] if not race.get("appointed") else None
    return [1.0, logit(race["lean"]["value"]), (holder == SIDES[0]) - (holder == SIDES[1])]


def _raised(contest: Contest) -> list[float] | None:
    fields = [contest.on(side) for side in SIDES]
    if contest.settled or any(len(field) != 1 for field in fields):
        return None
    find = _listed if contest.year == facts().upcoming.year else _filed
    raised = [find(contest, field[0]) for field in fields]
    # Nothing at all may mean a late nominee, or one who filed under another name.
    return raised if all(raised) else None


def _filed(contest: Contest, runner: Runner) -> float:
    """What the runner raised. Given names vary, so in the right seat a lone namesake will do."""
    filers = _filers(path(SUMMARIES[contest.year].file)).get((contest.office[0], contest.state), [])
    rival, last = set(SIDES) - {runner.side}, squash(surname(runner.name))
    named = [each for each in filers if last in each["words"] and each["side"] not in rival]
    given = {squash(word)[:3] for word in runner.name.split() if squash(word) != last}
    same = [each for each in named if given & {word[:3] for word in each["words"] - {last}}]
    seat = int(contest.seat) if contest.office == "house" else 0
    here = [each for each in named if last in each["surnames"] and _sits(each["seat"], seat)]
    found = [each for each in same if each in here] or same
    # A senator's namesake may be in the state's other race.
    return float(max((each["raised"] for each in found or here * (len(here) == 1)), default=0))


def _sits(filed: float, seat: int) -> bool:
    """A Senate seat, or a state's only district, is filed as 0 or not at all."""
    return filed == seat or (seat <= 1 and not filed > 0)


def _words(name: str) -> set[str]:
    """Each word, with the parts of one that is hyphenated, and the whole run together."""
    parts = [name, *re.split(r"[\s,]+", name), *re.split(r"[\s,-]+", name)]
    return {squash(part) for part in parts} - {""}


@cache
def _filers(file: Path) -> dict[Any, list[Any]]:
    """By the office's initial and the state."""
    layout: Any = {"skiprows": 1} if file.suffix == ".csv" else {"sep": "|", "quoting": 3}
    table = pd.read_csv(file, header=None, usecols=[*FEC_COLUMNS], encoding="latin-1", **layout)
    table = table.rename(columns=FEC_COLUMNS)
    table["surnames"] = table["name"].str.split(",").str[0].map(_words)
    # Some file under a married name, or with their names the wrong way round.
    table["words"] = [_words(name) | last for name, last in table[["name", "surnames"]].to_numpy()]
    table["side"] = table["party"].map(FEC_SIDES)
    table["raised"] = (table["receipts"] - table["gifts"] - table["loans"]).clip(lower=0)
    groups = table.groupby([table["id"].str[0].str.lower(), "state"])
    return {key: group.to_dict("records") for key, group in groups}


def _listed(contest: Contest, runner: Runner) -> float:
    """From August's list by race, or 0 for a nominee whom it did not foresee."""
    race = _listed_races(path(NOMINEES), contest.office)[contest.code]
    funds = _funds(path(SUMMARIES[contest.year].file)).get(race["race_code"])
    for column in (*SIDES, "ind"):
        if funds and squash(surname(race[f"{column}_name"])) == squash(surname(runner.name)):
            return max(
                float(funds[f"{column}_funds"] or 0) - float(funds[f"{column}_self"] or 0), 0
            )
    return 0.0


_listed_races = cache(listed_races)


@cache
def _funds(file: Path) -> dict[str, dict[str, str]]:
    return {row["race_code"]: row for row in rows(file)}
