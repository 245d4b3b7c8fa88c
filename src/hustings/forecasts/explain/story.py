"""A change in plain sentences."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from hustings import wording
from hustings.elections import NATION
from hustings.forecasts.contrast import Contrast
from hustings.forecasts.explain.causes import Causes
from hustings.forecasts.sentences import (
    NOTICED,
    contender,
    lead,
    listed,
    name_poll,
    points,
    the,
    toward,
)

SHOWN_RACES = 3


def of_headline(change: Causes) -> tuple[str, ...]:
    election, (before, after) = change.after.election, change.headlines
    if change.measure == "win":
        was, now = wording.chance(before), wording.chance(after)
        subject, scale = "the chance of winning", 1.0
    else:
        was, now = f"{before:.1f}", f"{after:.1f}"
        subject, scale = f"the expected number of {election.counting.unit}", 0.01
    first = contender(election, change.party)
    verb = f"{'risen' if after > before else 'fallen'} from {was} to {now}"
    opening = (
        f"Since {wording.day(change.before.as_of)}, {subject} for {first} has "
        f"{f'stayed at {now}' if was == now else verb}."
    )

    def say(amount: float) -> str:
        if abs(amount) < NOTICED:
            return "made no difference on balance"
        size = (
            points(abs(amount))
            if scale == 1
            else f"{abs(amount) * 100:.1f} {election.counting.unit}"
        )
        return f"{'added' if amount > 0 else 'took away'} {size}"

    parts = dict(zip(change.parts["part"], change.parts["change"] * scale, strict=True))
    polls = change.new_polls()
    return (
        opening,
        *_causes(change, parts, say),
        *_largest_poll(change, polls.assign(change=polls["change"] * scale), say),
        *_movers(change),
    )


def of_race(change: Causes, row: "pd.Series[Any]") -> tuple[str, ...]:
    election, race, contrast = change.after.election, row["race"], _contrast(row)
    was, now = (lead(election, contrast, row[end]) for end in ("before", "after"))
    opening = (
        f"{row['name']} has {f'stayed at {now}' if was == now else f'gone from {was} to {now}'} "
        f"since {wording.day(change.before.as_of)}."
    )

    def say(amount: float) -> str:
        return toward(election, contrast, amount)

    parts = {part: row[part] for part in change.parts["part"]}
    return (
        opening,
        *_causes(change, parts, say),
        *_largest_poll(change, change.new_polls(race), say),
    )


def _contrast(row: Any) -> Contrast:
    return Contrast(row["race"], row["party"], row["rival"])


def _causes(change: Causes, parts: Mapping[str, float], say: Callable[[float], str]) -> list[str]:
    new, revised = change.poll_counts
    causes = {
        "new_polls": the(new, "new poll"),
        "older_polls": "The reweighing of older polls",
        "revised_polls": the(revised, "changed or dropped poll"),
        "narrowing": "The narrowing of the uncertainty",
        "time": "Figures that became known",
        "election": "Edits to the election file",
        "parameters": "New parameters",
        "tail": "The reweighting of the tails",
        "remainder": "A difference in the draws or the averaging",
    }
    counts = {"new_polls": new, "revised_polls": revised}
    told = [part for part in parts if counts.get(part) or abs(parts[part]) >= NOTICED]
    told.sort(key=lambda part: -abs(parts[part]))
    said = [f"{causes[part]} {say(parts[part])}." for part in told]
    return said if new else ["There are no new polls.", *said]


def _largest_poll(change: Causes, polls: pd.DataFrame, say: Callable[[float], str]) -> list[str]:
    if polls.empty or abs(polls["change"].iloc[0]) < NOTICED:
        return []
    election, (poll,) = change.after.election, polls.head(1).to_dict("records")
    expected = lead(election, _contrast(poll), poll["expected"])
    which = f"{name_poll(election, poll)}, where {expected} was expected"
    if len(polls) == 1:
        return [f"The new poll was {which}."]
    return [f"The poll that did most was {which}. That one {say(poll['change'])}."]


def _movers(change: Causes) -> list[str]:
    """The races whose chances moved most, which are the close ones."""
    election, races = change.after.election, change.races
    races = races.assign(size=(races["win_after"] - races["win_before"]).abs())
    moved = races[(races["race"] != NATION) & (races["size"] >= 0.01)]
    told = [
        f"{row['name']} (from {lead(election, _contrast(row), row['before'])} to "
        f"{lead(election, _contrast(row), row['after'])})"
        for row in moved.nlargest(SHOWN_RACES, "size").to_dict("records")
    ]
    return [f"The chances moved most in {listed(told)}."] if told and len(races) > 2 else []
