"""The answers of `hustings explain`, as text and as JSON."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hustings import wording
from hustings.cli.columns import aligned
from hustings.forecasts import Explanation, Forecast
from hustings.forecasts.contrast import Contrast
from hustings.forecasts.display import signed
from hustings.forecasts.estimate import Estimate
from hustings.forecasts.exports import records
from hustings.forecasts.sentences import contender, lead

ADJUSTMENTS = {
    "for_house": "House",
    "for_population": "Voters",
    "for_mode": "Mode",
    "for_sponsor": "Sponsor",
    "for_undecided": "Undecided",
    "for_movement": "Since",
}


class Answer(NamedTuple):
    """One answer: its keys for the JSON, and its paragraphs and tables as lines."""

    data: dict[str, Any]
    blocks: list[list[str]]


def estimate(forecast: Forecast, about: Contrast, top: int) -> Answer:
    election, (race, party, rival) = forecast.election, about
    explanation = forecast.explain(race, party=party, rival=rival)
    sources = forecast.uncertainty(race, party=party, rival=rival)
    data = {"estimate": explanation.to_dict(), "uncertainty": records(sources)}
    if election.settled(race, forecast.as_of):
        return Answer(data, [list(explanation.sentences)])
    parts = [
        [p["label"], signed(p["margin"])]
        for p in explanation.parts.to_dict("records")
        if p["margin"] or p["part"] == "fundamentals"
    ]
    spread = [
        [source["label"], f"{source['portion']:.0%}", f"{source['sd'] * 100:.1f}"]
        for source in sources[sources["portion"] >= 0.005].to_dict("records")
    ]
    total = ["In all", "100%", f"{np.linalg.norm(sources['sd']) * 100:.1f}"]
    blocks = [
        list(explanation.sentences),
        [
            f"The lead for {_lead_for(forecast, about)}, in points:",
            *aligned([*parts, ["In all", signed(explanation.margin)]], right=[1]),
        ],
        *([_heaviest(explanation, top)] if forecast.polls_used else []),
        [
            "The uncertainty, by source:",
            *aligned([["", "Variance", "Sd, points"], *spread, total], right=[1, 2]),
        ],
    ]
    return Answer(data, blocks)


def _heaviest(explanation: Explanation, top: int) -> list[str]:
    polls = explanation.polls.head(top)
    shown = {key: name for key, name in ADJUSTMENTS.items() if polls[key].abs().max() >= 0.0005}
    margins = {"margin": "Lead", **shown, "adjusted": "Adjusted"}
    rows = [["Poll", *margins.values(), "Weight", "Pull"]]
    for poll in polls.to_dict("records"):
        weight, pull = f"{poll['weight']:.1%}", f"{poll['pull'] * 100:+.2f}"
        leads = ("-" if pd.isna(poll[key]) else signed(poll[key]) for key in margins)
        rows.append([poll["id"], *leads, weight, pull])
    is_duel = _is_duel(explanation.forecast, explanation.race)
    return [
        f"The heaviest polls: {'two-party' if is_duel else 'the'} lead as published, and each "
        "adjustment, in points:",
        *aligned(rows, right=range(1, len(rows[0]))),
        "A pull is the weight times the gap from the fundamentals. Adjustments learned from other",
        "polls act through those polls' weights.",
    ]


def change(forecast: Forecast, since: str, race: str | None, party: str | None, top: int) -> Answer:
    found, election = forecast.change(since, party=party), forecast.election
    labels = dict(zip(found.parts["part"], found.parts["label"], strict=True))
    if race is None:
        sentences, amounts = found.sentences, found.parts["change"].tolist()
        seats = found.measure == "seats"
        unit = election.counting.unit if seats else "points of chance"
        scale, who = (1 if seats else 100), contender(election, found.party)
    else:
        sentences = found.race_sentences(race)
        amounts = found.races.set_index("race")[list(labels)].T[race].tolist()
        unit, scale, who = "points of lead", 100, _lead_for(forecast, forecast.contrast(race))
    rows = [*zip(labels.values(), amounts, strict=True), ("In all", sum(amounts))]
    parts = [
        [label, f"{amount * scale:+.2f}"]
        for label, amount in rows
        if abs(amount * scale) >= 0.005 or label == "In all"
    ]
    blocks = [list(sentences), [f"The change for {who}, in {unit}:", *aligned(parts, right=[1])]]
    polls = [
        [
            poll["id"],
            *_leads(forecast, poll, "margin", "expected"),
            f"{poll['change'] * scale:+.2f}",
        ]
        for poll in found.new_polls(race).head(top).to_dict("records")
    ]
    if polls:
        header = ["Poll", "Found", "Expected", "Change"]
        blocks.append(["The new polls that did most:", *aligned([header, *polls], right=[3])])
    if len(revised := found.revised_polls):
        listed = revised.head(top)[["id", "status"]].to_numpy().tolist()
        more = [f"  and {len(revised) - top:,} more"] if len(revised) > top else []
        blocks.append(["Changed, or no longer used:", *aligned(listed), *more])
    return Answer({"change": found.to_dict(race)}, blocks)


def without(full: Forecast, rest: Forecast, about: Contrast | None, top: int) -> Answer:
    election, codes = full.election, full.races["race"].unique()
    contrasts = [about if about and about.race == code else full.contrast(code) for code in codes]
    races = pd.DataFrame(contrasts)
    races.insert(1, "name", [election.race_name(code) for code in codes])
    said = pd.DataFrame({"name": races["name"]})
    for suffix, forecast in (("", full), ("_without", rest)):
        figures = forecast.races.set_index(["race", "party"])
        own, theirs = (
            figures.loc[list(zip(codes, races[role], strict=True))].reset_index()
            for role in ("party", "rival")
        )
        races[f"margin{suffix}"] = margins = own["share"] - theirs["share"]
        races[f"win{suffix}"] = own["win"]
        said[f"lead{suffix}"] = [lead(election, *p) for p in zip(contrasts, margins, strict=True)]
        said[f"chance{suffix}"] = own["win"].where(margins >= 0, theirs["win"]).map(wording.chance)
    if about:
        shown = said[races["race"] == about.race]
    else:
        moved = (races["win_without"] - races["win"]).abs().head(len(election.races))
        shown = said.loc[moved.nlargest(top).index]
    rows = [["Race", "With", "Chance", "Without", "Chance"], *shown.to_numpy().tolist()]
    left_out = full.polls_used - rest.polls_used
    data = {
        "polls_left_out": left_out,
        "outcome": records(full.outcome),
        "outcome_without": records(rest.outcome),
        "races": records(races),
    }
    headlines = [
        f"With all {wording.count(full.polls_used, 'poll')}: {full.headline}",
        f"Without {wording.count(left_out, 'poll')}: {rest.headline}",
    ]
    return Answer({"without": data}, [headlines, aligned(rows, right=[2, 4])])


def next_poll(forecast: Forecast, top: int) -> Answer:
    table, counting = forecast.next_poll(), forecast.election.counting
    rows = [["Race", "Polls so far", "Chance, points", counting.unit.capitalize()]]
    rows += [
        [row["name"], f"{row['polls']:,}", f"{row['win'] * 100:.2f}", f"{row['seats']:.2f}"]
        for row in table.head(top).to_dict("records")
    ]
    if not counting.control:
        rows = [[*row[:2], row[3]] for row in rows]
    heading = (
        "Where one more poll would teach most, by how far it would typically move the outcome:"
    )
    return Answer({"next_poll": records(table)}, [[heading, *aligned(rows, right=[1, 2, 3])]])


def _leads(forecast: Forecast, poll: Mapping[Hashable, Any], *keys: str) -> list[str]:
    contrast = Contrast(poll["race"], poll["party"], poll["rival"])
    return [lead(forecast.election, contrast, poll[key]) for key in keys]


def _lead_for(forecast: Estimate, contrast: Contrast) -> str:
    """Whose lead it is, and over whom if that needs saying."""
    party, rival = (forecast.election.label(contrast.race, side) for side in contrast[1:])
    return party if _is_duel(forecast, contrast.race) else f"{party} over {rival}"


def _is_duel(forecast: Estimate, race: str) -> bool:
    return len(forecast.election.ballot(race, forecast.as_of)) == 2
