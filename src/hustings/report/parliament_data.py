"""What the scripts of a parliament's page are given: counted draws for every what-if on offer."""

from contextlib import suppress

import numpy as np

from hustings.charts.content import parliament, seats, verdict
from hustings.charts.content.subject import Subject
from hustings.elections import OTHER, house_size
from hustings.elections.counting import NOBODY
from hustings.errors import InputError
from hustings.forecasts.sentences import WORTH_NAMING, main_race
from hustings.forecasts.what_if import read_given
from hustings.forecasts.what_if.pool import pooled
from hustings.report.rendering import Context
from hustings.report.script_data import packed

# A rare combination takes about a tenth of a second to draw, and its draws take room.
MOST_LEADERS, MOST_COMBINATIONS = 4, 48
ADDED_DRAWS, FEWEST_EACH, MOST_EACH = 40_000, 1000, 4000
# Counting every district of a draw takes far longer than drawing it.
ADDED_WITH_DISTRICTS = 6000
MOST_OWN_DRAWS = 20_000
# Readers wonder whether a party of this size could come first, however unlikely that is.
LARGE_SHARE = 0.15
# Weights are sent as their logs, in whole parts of this size.
LOG_STEP = 0.005


def contents(subject: Subject) -> Context:
    election, forecast, questions = subject.election, subject.forecast, _questions(subject)
    choices = [
        read_given(election, [f"{each['code']}={way['key']}" for way in each["candidates"]], None)
        for each in questions
    ]
    added = ADDED_WITH_DISTRICTS if election.counting.districts else ADDED_DRAWS
    worth = int(np.clip(added / np.prod([*map(len, choices)]), FEWEST_EACH, MOST_EACH))
    draws = forecast.joint
    if len(draws) > MOST_OWN_DRAWS:
        draws = forecast.refitted(draw_count=MOST_OWN_DRAWS).joint
    pool = pooled(forecast.posterior, forecast.conditions, draws, choices, worth=worth)
    won = dict(zip(election.seated, pool.seats.T, strict=True))
    won[OTHER] = won.get(OTHER, 0 * pool.seats[:, 0]) + election.counting.held.get(NOBODY, 0)
    order, whole = seats.seating(subject), verdict.whole_seats(subject)
    coalitions = parliament.ranked_coalitions(subject)["coalition"]
    return {
        "races": questions,
        "parties": [
            {
                "key": party,
                "name": subject.name(party),
                "hue": subject.palette.hue(party),
                "whole": whole[party],
                "isParty": party != OTHER,
                "breaksTies": party == election.counting.tie_break,
                "seats": packed(won[party]),
            }
            for party in order
        ],
        "rows": [*map(order.index, parliament.seat_holders(subject))],
        "coalitions": [[*map(order.index, election.coalitions[name])] for name in coalitions],
        "unit": subject.unit,
        "pool": {
            "own": len(draws),
            "house": packed(house_size(election, pool.seats)),
            "met": [packed(column) for column in pool.met.T],
            "logWeights": packed(np.rint(np.log(pool.weights) / LOG_STEP).clip(-(2**15))),
            "logStep": LOG_STEP,
        },
    }


def _questions(subject: Subject) -> list[Context]:
    """Who has the most votes, and whether each party in doubt clears the threshold.

    They have the form of races, with the codes and keys that `--given` takes.
    """
    election, say, race = subject.election, subject.say, main_race(subject.election)
    wins, shares = (
        dict(zip(election.sides, subject.figures[key][subject.codes.index(race)], strict=True))
        for key in ("win", "share")
    )
    ranked = [party for party in subject.running(race) if party != OTHER]
    leaders = [
        {"key": party, "name": subject.name(party), "hue": subject.palette.hue(party)}
        for place, party in enumerate(ranked[:MOST_LEADERS])
        if place < 2 or wins[party] >= WORTH_NAMING or shares[party] >= LARGE_SHARE
    ]
    # Each threshold doubles the combinations, and the leader may be left open.
    most = int(np.log2(MOST_COMBINATIONS / (len(leaders) + 1)))
    at_risk, thresholds = parliament.at_risk(subject), []
    in_doubt = sorted(at_risk, key=lambda party: abs(subject.outcome["threshold"][party] - 0.5))
    for party in sorted(in_doubt[:most], key=at_risk.index):
        with suppress(InputError):
            read_given(election, {party: "clears"}, None)
            hue = subject.palette.hue(party)
            ways = [
                {"key": way, "name": say(f"suppose.{way}"), "hue": hue}
                for way in ("clears", "misses")
            ]
            thresholds.append(_question(party, subject.name(party), ways))
    return [_question(race, say("suppose.leader"), leaders), *thresholds]


def _question(code: str, name: str, candidates: list[Context]) -> Context:
    return {"code": code, "name": name, "candidates": candidates, "isOpen": True}
