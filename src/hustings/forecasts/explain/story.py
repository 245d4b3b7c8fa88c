"""A change in plain sentences, in the words of a catalogue."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from hustings.elections import NATION
from hustings.elections.nominations import with_later_nominees
from hustings.forecasts.contrast import Contrast
from hustings.forecasts.explain.causes import Causes
from hustings.forecasts.explain.disclosures import newly_known
from hustings.forecasts.sentences import NOTICED, PLAIN, contender, lead, name_poll, toward
from hustings.language import Words

SHOWN_RACES, SHOWN_FIGURES = 3, 4
LEAST_SEATS_MOVED = 1


def opening(change: Causes, say: Words) -> str:
    election, (before, after) = change.after.election, change.headlines
    is_chance = change.measure == "win"
    was, now = (say.chance(each) if is_chance else say.number(each, 1) for each in (before, after))
    way = "stayed" if was == now else "risen" if after > before else "fallen"
    return say(
        f"change.{change.measure}_{way}",
        day=say.day(change.before.as_of),
        name=contender(election, change.party),
        unit=say.phrase(election.counting.unit),
        was=was,
        now=now,
    )


def of_headline(change: Causes) -> tuple[str, ...]:
    return tuple(sentence for paragraph in paragraphs(change, PLAIN) for sentence in paragraph)


def paragraphs(change: Causes, say: Words) -> list[list[str]]:
    """How the headline moved, why, the poll that did most, and what else moved."""
    is_chance = change.measure == "win"
    unit = say("change.points") if is_chance else say.phrase(change.after.election.counting.unit)
    scale = 1.0 if is_chance else 0.01

    def effect(amount: float) -> str:
        if abs(amount) < NOTICED:
            return say("change.no_difference")
        key = "change.added" if amount > 0 else "change.took"
        return say(key, size=say.number(100 * abs(amount), 1), unit=unit)

    parts = dict(zip(change.parts["part"], change.parts["change"] * scale, strict=True))
    polls = change.new_polls()
    told = (
        [opening(change, say)],
        _causes(change, say, parts, effect),
        _largest_poll(change, say, polls.assign(change=polls["change"] * scale), effect),
        [*_movers(change, say), *_party_movers(change, say)],
    )
    return [paragraph for paragraph in told if paragraph]


def of_race(change: Causes, row: "pd.Series[Any]") -> tuple[str, ...]:
    election, contrast, say = change.after.election, _contrast(row), PLAIN
    was, now = (lead(election, contrast, row[end], say) for end in ("before", "after"))
    key = "change.race_stayed" if was == now else "change.race_moved"

    def effect(amount: float) -> str:
        return toward(election, contrast, amount, say)

    return (
        say(key, race=row["name"], was=was, now=now, day=say.day(change.before.as_of)),
        *_causes(change, say, {part: row[part] for part in change.parts["part"]}, effect),
        *_largest_poll(change, say, change.new_polls(row["race"]), effect),
    )


def _contrast(row: Any) -> Contrast:
    return Contrast(row["race"], row["party"], row["rival"])


def _causes(
    change: Causes, say: Words, parts: Mapping[str, float], effect: Callable[[float], str]
) -> list[str]:
    before, (new, revised) = change.before, change.poll_counts
    counts = {"new_polls": new, "revised_polls": revised}
    told = [part for part in parts if counts.get(part) or abs(parts[part]) >= NOTICED]
    election = with_later_nominees(before.election, before.as_of, change.after.election)
    known = newly_known(election, before.as_of, change.after.as_of, say)
    said = [
        say(
            "story.calendar" if part == "time" and not known else f"story.{part}",
            effect=effect(parts[part]),
            count=counts.get(part, 0),
            figures=say.listed(known, most=SHOWN_FIGURES),
        )
        for part in sorted(told, key=lambda part: -abs(parts[part]))
    ]
    return said if new else [say("story.no_polls"), *said]


def _largest_poll(
    change: Causes, say: Words, polls: pd.DataFrame, effect: Callable[[float], str]
) -> list[str]:
    if polls.empty or abs(polls["change"].iloc[0]) < NOTICED:
        return []
    election, (poll,) = change.after.election, polls.head(1).to_dict("records")
    said = say(
        "story.largest_poll",
        count=len(polls),
        poll=name_poll(election, poll, say),
        found=lead(election, _contrast(poll), poll["margin"], say),
        expected=lead(election, _contrast(poll), poll["expected"], say),
        effect=effect(poll["change"]),
    )
    return [said]


def _movers(change: Causes, say: Words) -> list[str]:
    """The races whose chances moved most, which are the close ones."""
    election, races = change.after.election, change.races
    races = races.assign(size=(races["win_after"] - races["win_before"]).abs())
    moved = races[(races["race"] != NATION) & (races["size"] >= 0.01)]
    told = [
        say(
            "story.mover",
            race=row["name"],
            name=election.label(row["race"], row["party"]),
            was=say.chance(row["win_before"]),
            now=say.chance(row["win_after"]),
        )
        for row in moved.nlargest(SHOWN_RACES, "size").to_dict("records")
    ]
    return [say("story.movers", races=say.listed(told))] if told and len(races) > 2 else []


def _party_movers(change: Causes, say: Words) -> list[str]:
    """In a parliament, the week's news may be of a party other than the one explained."""
    election = change.after.election
    if not election.counting.is_parliament:
        return []
    was, now = (end.outcome.set_index("party")["seats"] for end in (change.before, change.after))
    moved = (now - was).drop(change.party, errors="ignore").abs()
    told = [
        say(
            "story.party_mover",
            name=contender(election, party),
            was=say.number(was[party], 1),
            now=say.number(now[party], 1),
        )
        for party in moved[moved >= LEAST_SEATS_MOVED].nlargest(SHOWN_RACES).index
    ]
    unit = say.phrase(election.counting.unit)
    return [say("story.party_movers", unit=unit, parties=say.listed(told))] if told else []
