"""Polls of races in which a side has no nominee yet."""

from collections import defaultdict
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.polls.people import person, same_person, surname
from hustings.wording import count

VERSUS = " v "
# One campaign's own poll names no rival, so a single poll without someone shows nothing.
POLLS_WITHOUT = 2
TIME_WITHOUT = np.timedelta64(180, "D")
COLUMNS = ("race", "survey", "end", "matchup")
MOST_NAMES = 200
# A poll's weight in its matchup's mean falls by e over this many days.
RECENT_DAYS = 60
MOST_LISTED = 5


def no_longer_polled(versions: pd.DataFrame) -> NDArray[np.bool_]:
    """The versions that name someone whom the race's pollsters have stopped asking about.

    Neither a poll file nor an election file says who has declined or withdrawn, but this shows it.
    """
    ends: dict[str, dict[int, np.datetime64]] = defaultdict(dict)
    last: dict[str, dict[str, np.datetime64]] = defaultdict(dict)
    rows = list(zip(*(versions[key].to_numpy() for key in COLUMNS), strict=True))
    for race, survey, end, matchup in rows:
        ends[race][survey] = max(end, ends[race].get(survey, end))
        for name in matchup.split(VERSUS):
            last[race][name] = max(end, last[race].get(name, end))
    current = {race: _current(np.array([*ends[race].values()]), last[race]) for race in last}
    return np.array([not current[race].issuperset(m.split(VERSUS)) for race, _, _, m in rows])


def _current(ends: NDArray[np.datetime64], last: dict[str, np.datetime64]) -> set[str]:
    """The names still asked about in a race, from its surveys' ends and names' last days."""
    names = sorted(sorted(last), key=last.__getitem__, reverse=True)[:MOST_NAMES]
    seen = {one: next(last[other] for other in names if _same(one, other)) for one in names}
    return {
        name
        for name, day in seen.items()
        if (ends > day).sum() < POLLS_WITHOUT or ends.max() - day < TIME_WITHOUT
    }


@lru_cache(maxsize=1 << 16)
def _same(one: str, other: str) -> bool:
    return person(one) == person(other) or same_person(person(one), person(other))


def matchup_keys(matchups: "pd.Series[str]") -> NDArray[np.intp]:
    """A number shared by the spellings of one matchup, and -1 where there is none."""
    codes, texts = pd.factorize(matchups)
    surnames = [VERSUS.join(map(surname, text.split(VERSUS))) for text in texts.tolist()]
    return np.append(pd.factorize(np.array(surnames, dtype=object))[0], -1)[codes]


def side_by_side(versions: pd.DataFrame, shares: pd.DataFrame) -> pd.DataFrame:
    """A row for each matchup among these versions, whose `shares` have a column a party."""
    asked = versions["matchup"].notna().to_numpy()
    versions, shares = versions[asked].reset_index(drop=True), shares[asked].reset_index(drop=True)
    keys = [versions["race"], matchup_keys(versions["matchup"])]
    groups = versions.groupby(keys)
    weight = np.exp((versions["end"] - groups["end"].transform("max")).dt.days / RECENT_DAYS)
    means = shares.mul(weight, axis=0).groupby(keys).sum(min_count=1)
    means /= shares.notna().mul(weight, axis=0).groupby(keys).sum()
    table = groups.agg(matchup=("matchup", "last"), polls=("end", "size"), newest=("end", "max"))
    table = pd.concat([table, means], axis=1).droplevel(1).reset_index()
    order = ["race", "polls", "matchup"]
    return table.sort_values(order, ascending=[True, False, True], ignore_index=True)


def matchup_notes(matchups: pd.DataFrame) -> list[str]:
    """Who was polled in the most polled of these races, and the names of the rest."""
    races = {str(race): each for race, each in matchups.groupby("race")}
    order = sorted(races, key=lambda race: -races[race]["polls"].sum())
    notes = []
    for race in sorted(order[:MOST_LISTED]):
        counts = zip(races[race]["matchup"], races[race]["polls"], strict=True)
        listed = some([f"{matchup} ({polls})" for matchup, polls in counts])
        notes.append(f"{race} has an unsettled nominee, so these matchups were averaged: {listed}.")
    if rest := sorted(order[MOST_LISTED:]):
        notes.append(
            f"Possible nominees' polls were also used in {count(len(rest), 'other race')}: "
            f"{', '.join(rest)}. Name a candidate in the election file to use only that one's."
        )
    return notes


def some(items: list[str]) -> str:
    more = [f"{len(items) - MOST_LISTED:,} more"] if len(items) > MOST_LISTED else []
    return "; ".join(items[:MOST_LISTED] + more)
