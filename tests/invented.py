"""Small invented results of every shape that the page and the charts must suit."""

from functools import cache

import numpy as np
import pandas as pd

import hustings
from hustings.elections import Election
from hustings.forecasts.night import night

MARKUP = "</script><b>"
AS_OF = "2030-10-25"
PEOPLE = {
    "blue": "Ada Rivera",
    "gold": "Ben Okafor",
    "green": "Cy Lindqvist",
    "red": "Dee Marsh",
    "teal": "Eli Vance",
    **{f"p{letter}": f"Pat {letter.upper()}ndersen" for letter in "abcdefg"},
}


def own_election(races, *, first="Ada Rivera", **more):
    parties = {
        "blue": {"name": "Blue Party", "candidate": first},
        "gold": {"name": "Gold Party", "candidate": first and "Ben Okafor"},
    }
    document = {"name": "town", "date": "2030-11-05", "parties": parties, "races": races}
    return Election.model_validate(document | more)


def with_polls(election, races, *, as_of=AS_OF, pollster="Acme"):
    """Three firms poll each race in the three weeks to `as_of`."""
    election, random = hustings.load_election(election), np.random.default_rng(3)
    rows = [
        {
            "race": race,
            "pollster": firm,
            "end": pd.Timestamp(as_of) - pd.Timedelta(days=days),
            "n": 700,
            election.main_parties[0]: (share := round(random.normal(47, 2))),
            election.main_parties[1]: 93 - share,
        }
        for race in races
        for firm, days in ((pollster, 1), ("Harbour Research", 9), ("Gazette", 20))
    ]
    return hustings.forecast(election, pd.DataFrame(rows), as_of=as_of)


def without_polls(name, as_of=None):
    return hustings.forecast(name, hustings.Polls.none(name), as_of=as_of)


def ward(lean, **more):
    return {"prior": {"share": lean, "sd": 0.05}, **more}


def council():
    """Held seats, a tie-break, a settled race, and an independent who would sit with neither."""
    loner = {"name": "Ivy Stone", "affiliation": "independent", "caucus": "none"}
    races = {
        "north": ward(0.55),
        "south": ward(0.51),
        "east": ward(0.48, candidates={"blue": loner}),
        "west": ward(0.46),
        "hill": ward(0.3),
        "port": {"settled": "blue"},
    }
    counting = {"body": "the council", "held": {"blue": 2, "gold": 2}, "tie_break": "gold"}
    return with_polls(own_election(races, first=None, counting=counting), ["north", "south"])


def crowded(shares, *, races=("national",), pairings=(), **more):
    """Three firms poll everyone near these `shares`, and some pairings as runoffs."""
    parties = {key: {"name": f"{key.title()} Party", "candidate": PEOPLE[key]} for key in shares}
    document = {"name": "town", "date": "2030-11-05", "parties": parties} | more
    election, random = Election.model_validate(document), np.random.default_rng(4)
    questions = [{"race": race, **shares} for race in races]
    if pairings:
        questions = [{"round": 1} | questions[0], *({"round": 2} | pair for pair in pairings)]
    rows = [
        {"pollster": firm, "end": pd.Timestamp(AS_OF) - pd.Timedelta(days=days), "n": 900}
        | asked
        | {key: round(asked[key] * random.normal(1, 0.04), 1) for key in shares if key in asked}
        for asked in questions
        for firm, days in (("Acme", 1), ("Harbour Research", 9), ("Gazette", 20))
    ]
    return hustings.forecast(election, pd.DataFrame(rows), as_of=AS_OF)


def third_contender():
    """A chamber in which one race has an independent beside the two parties."""
    loner = {"name": "Ivy O’Stone", "caucus": "none"}
    three = {"share": {"blue": 0.3, "gold": 0.36, "ind": 0.34}, "sd": 0.05}
    races = {
        "north": ward(0.55),
        "south": ward(0.46),
        "east": {"prior": three, "candidates": {"ind": loner}},
        "west": ward(0.5),
        "hill": ward(0.5),
    }
    parties = {"blue": "Blue Party", "gold": "Gold Party", "ind": "Independents"}
    return with_polls(own_election(races, parties=parties), ["north", "south"])


def parliament(shares=(34, 30, 14, 11, 5), **counting):
    shares = dict(zip(("red", "blue", "green", "gold", "teal"), shares, strict=True))
    parties = {key: {"name": key.title(), "last": share / 100} for key, share in shares.items()}
    coalitions = {"left": ["red", "green"], "right": ["blue", "gold", "teal"]}
    return crowded(shares, parties=parties, counting=counting, coalitions=coalitions)


def commons():
    random, keys = np.random.default_rng(5), ["red", "blue", "green", "gold", "teal", "other"]
    districts = {
        f"d{number}": {
            "name": f"St Mary’s {number}" if number == 7 else f"Borough {number}",
            "region": ("Coast", "Hills")[number % 2],
            "votes": dict(zip(keys, random.gamma([9, 8, 4, 3, 2, 1], 1000).round(), strict=True)),
        }
        for number in range(1, 32)
    }
    return parliament(districts=districts)


def polling_average():
    polls = invented("three-way").polls.table.rename(columns=PEOPLE)
    names = [PEOPLE[key] for key in ("blue", "gold", "green")]
    return hustings.average(polls[["pollster", "end", "n", *names]], names, as_of=AS_OF)


def election_night():
    chambers = [
        own_election(
            {code: ward(lean) for code, lean in zip("abc", leans, strict=True)},
            first=None,
            name=body,
            counting={"body": f"the {body}"},
        )
        for body, leans in (("council", (0.55, 0.52, 0.45)), ("board", (0.5, 0.47, 0.44)))
    ]
    return night([without_polls(election, AS_OF) for election in chambers])


def unsettled():
    rows = [
        {"poll_id": firm, "question_id": f"{firm}{blue}", "pollster": firm, "end": "2030-10-20"}
        | {"n": 600, "candidate": name, "party": party, "pct": share}
        for firm in ("Acme", "Gazette")
        for blue, lead in (("Ann Alder", 4), ("Bo Birch", -2))
        for name, party, share in ((blue, "blue", 45 + lead), ("Cal Cedar", "gold", 45))
    ]
    election = own_election({"mayor": {}}, first=None)
    return hustings.forecast(election, pd.DataFrame(rows), as_of=AS_OF)


def marked_up():
    """Markup in every text that a user supplies."""
    person = {"name": f"Ada {MARKUP}", "short": MARKUP}
    races = {
        f"a{MARKUP}": ward(0.5, name=f"'\"{MARKUP}", note=MARKUP, candidates={"gold": person}),
        "b": ward(0.5),
        "c": ward(0.5),
    }
    counting = {"body": f"{{leader}}{MARKUP}", "unit": MARKUP}
    texts = {"title": f"</title>{MARKUP}", "credits": [MARKUP], "notes": [f"<!--{MARKUP}"]}
    election = own_election(races, first=person, counting=counting, **texts)
    return with_polls(election, ["b", "c"], pollster=f"Polls {MARKUP}")


MAKERS = {
    "college": lambda: with_polls("us-president-2016", ["US", "PA", "FL"], as_of="2016-10-25"),
    "what-if": lambda: invented("college").given({"PA": "rep"}),
    "no polls": lambda: without_polls("us-president-2028", "2027-01-01"),
    "senate": lambda: without_polls("us-senate-2024"),
    "governors": lambda: with_polls("us-governor-2020", ["NC", "MT"], as_of="2020-11-03"),
    "house": lambda: without_polls("us-house-2018"),
    "one race": lambda: with_polls(own_election({"mayor": {"name": "Springfield"}}), ["mayor"]),
    "council": council,
    "markup": marked_up,
    "third contender": third_contender,
    "three-way": lambda: crowded({"blue": 34, "gold": 31, "green": 27}),
    "primary": lambda: crowded(
        dict(zip(PEOPLE, (24, 21, 14, 9, 6, 4, 3, 3, 2, 1, 1, 1), strict=True)), kind="primary"
    ),
    "two rounds": lambda: crowded(
        {"blue": 42, "gold": 22, "green": 20, "red": 10},
        pairings=[{"blue": 52, "gold": 44}],
        counting={"rule": "two-round"},
    ),
    "referendum": lambda: crowded(
        {"blue": 55, "gold": 38}, parties={"blue": "Yes", "gold": "No"}, counting={"needs": 0.6}
    ),
    "parliament": lambda: parliament(
        rule="proportional", seats=120, method="dhondt", threshold=0.05
    ),
    "thresholds": lambda: parliament(
        (42, 30, 7.5, 7.5, 3.2), rule="proportional", seats=120, method="dhondt", threshold=0.05
    ),
    "commons": commons,
    "unsettled": unsettled,
    "average": polling_average,
    "night": election_night,
}


@cache
def invented(kind):
    return MAKERS[kind]()
