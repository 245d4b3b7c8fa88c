"""A forecast's figures in words."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import pandas as pd

from hustings import wording
from hustings.elections import NATION, OTHER, Election
from hustings.elections.schema import ONLY_RACE
from hustings.forecasts.contrast import Contrast
from hustings.language import BRITISH, Words, catalogue

# The words of the terminal and of notebooks.
PLAIN = catalogue(BRITISH)
# A margin or chance below this rounds to nothing, at a tenth of a point.
NOTICED = 0.0005
# A headline names the two favourites, and anyone else with this chance.
WORTH_NAMING = 0.005
NO_WINNER = {"tie": "a tie", "none": "no majority"}


def main_race(election: Election) -> str:
    """The only race, or else the nation."""
    return next(iter(election.races)) if len(election.races) == 1 else NATION


def contender(election: Election, side: str) -> str:
    """Who wins if `side` does: the only race's candidate, a national one, or the party."""
    return election.label(main_race(election), side)


def headline(election: Election, outcome: pd.DataFrame) -> str:
    if election.counting.is_parliament:
        return _parliament_headline(election, outcome)
    sides = outcome[outcome["party"].isin(election.sides)]
    if not election.counting.control:
        expected = [
            f"{contender(election, side)} {seats:.1f}"
            for side, seats in zip(sides["party"], sides["seats"], strict=True)
        ]
        return f"Expected {election.counting.unit}: {', '.join(expected)}."
    ranked = sides.sort_values(["win", "seats"], ascending=False, kind="stable")
    ranked = ranked.head(max((ranked["win"] >= WORTH_NAMING).sum(), 2))
    chances = [
        f"{contender(election, side)} {wording.chance(win)}"
        for side, win in zip(ranked["party"], ranked["win"], strict=True)
    ]
    chances += [
        f"{NO_WINNER[label]} {wording.chance(win)}"
        for label, win in zip(outcome["party"], outcome["win"], strict=True)
        if label in NO_WINNER
    ]
    prize = f" {election.counting.body}" if election.counting.body else ""
    return f"Chance of winning{prize}: {', '.join(chances)}."


def _parliament_headline(election: Election, outcome: pd.DataFrame) -> str:
    parties = outcome[outcome["party"].isin(set(election.seated) - {OTHER})]

    def chances(column: str, fewest: int) -> list[str]:
        ranked = parties.sort_values([column, "seats"], ascending=False, kind="stable")
        ranked = ranked.head(max((ranked[column] >= 2 * WORTH_NAMING).sum(), fewest))
        named = zip(ranked["party"], ranked[column], strict=True)
        return [f"{contender(election, party)} {wording.chance(each)}" for party, each in named]

    nobody = f"no party {wording.chance(1 - parties['win'].sum())}"
    return (
        f"Chance of the most seats: {', '.join(chances('largest', 2))}. "
        f"Chance of a majority alone: {', '.join([*chances('win', 0), nobody])}."
    )


def listed(items: Sequence[str], *, most: int = 10, last: str = " and ") -> str:
    """A list in words, cut short if it is long.

    >>> listed(["a", "b", "c"]), listed(["a", "b", "c", "d"], most=3)
    ('a, b and c', 'a, b and 2 more')
    """
    return PLAIN.listed(items, most=most, last=last.strip())


def odds(probability: float) -> str:
    """A chance that stays readable when it is tiny.

    >>> odds(0.234), odds(0.00123), odds(8e-7), odds(1e-30)
    ('23%', 'about 1 in 810', 'about 1 in 1,200,000', 'less than 1 in a trillion')
    """
    if probability >= 0.01:
        return wording.chance(probability)
    if probability < 1e-12:
        return "less than 1 in a trillion"
    return f"about 1 in {float(f'{1 / probability:.2g}'):,.0f}"


def lead(election: Election, contrast: Contrast, margin: float, say: Words = PLAIN) -> str:
    """Which of the two leads at this `margin`, and by how much."""
    said = say.lead(margin, *(election.label(contrast.race, side) for side in contrast[1:]))
    return say("change.a_tie") if said == say("format.even") else said


def toward(election: Election, contrast: Contrast, change: float, say: Words = PLAIN) -> str:
    """What a change in the margin did, to follow its cause in a sentence."""
    if abs(change) < NOTICED:
        return say("change.no_difference")
    helped = election.label(contrast.race, contrast.rival if change < 0 else contrast.party)
    return say("change.toward", size=say.number(100 * abs(change), 1), name=helped)


def the(number: int, noun: str, plural: str | None = None) -> str:
    """A count to open a sentence.

    >>> the(1, "new poll"), the(1200, "new poll")
    ('The one new poll', 'The 1,200 new polls')
    """
    return f"The one {noun}" if number == 1 else f"The {wording.count(number, noun, plural)}"


def name_poll(election: Election, poll: Mapping[Hashable, Any], say: Words = PLAIN) -> str:
    """Who took a row of `explain.listing`, of what, and when."""
    race = poll["race"]
    key = {NATION: "national_poll", ONLY_RACE: "only_poll"}.get(race, "poll")
    key = f"round{poll['round']}_poll" if "round" in poll else key
    where, day = election.race_name(race), say.day(poll["end"])
    pair = {side: contender(election, poll[side]) for side in ("party", "rival")}
    return say(f"story.{key}", pollster=poll["pollster"], race=where, day=day, **pair)
