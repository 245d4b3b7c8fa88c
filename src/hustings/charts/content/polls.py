"""The polls behind a forecast: those with most weight, the newest, and pollsters' tilts."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from hustings.charts.content import axes
from hustings.charts.content.shapes import GREY, Axis, Label, Ranking, Row
from hustings.charts.content.standings import standings
from hustings.charts.content.subject import Subject, Voice
from hustings.elections import OTHER

SHOWN_POLLSTERS, SHOWN_FIGURES = 15, 6
POPULATIONS = ("lv", "rv", "v", "a")
LEAST_WEIGHT = 0.0005


def heaviest_polls(subject: Subject, code: str, polls: Sequence[Mapping[Any, Any]]) -> Ranking:
    """`polls` are rows of `Explanation.polls`."""
    say, rows = subject.say, []
    for poll in polls:
        race = poll["race"] if poll["race"] in subject.codes else None
        names = [subject.name(poll[side], race) for side in ("party", "rival")]
        leads = [say.lead(poll[k], *names) if pd.notna(poll[k]) else "–" for k in _LEADS]
        weight = poll["weight"]
        share = (
            say.percent(weight, 1) if abs(weight) >= LEAST_WEIGHT else f"<{say.percent(1e-3, 1)}"
        )
        where = "" if poll["kind"] == "own" else subject.race_name(poll["race"])
        where = say("name.runoff") if poll.get("round") == 2 else where
        detail = ", ".join(filter(None, [where, facts(subject, poll, subject.forecast.as_of.year)]))
        rows.append(Row(poll["pollster"], GREY, weight, [*leads, share], detail=detail))
    weights, pair = [row.value for row in rows], standings(subject)[code].sides
    between = say("polls.between", first=pair[0].text, second=pair[1].text)
    notes = [between] * (len(subject.running(code)) > 2)
    notes += [say("polls.negative")] * (min(weights, default=0) <= -LEAST_WEIGHT)
    return Ranking(
        title=say("polls.heaviest_title", race=subject.race_name(code)),
        about=say("polls.heaviest_about"),
        axis=Axis(min([0, *weights]), max([LEAST_WEIGHT, *weights])),
        headings=[say(f"heading.{key}") for key in ("poll", "its_lead", "adjusted", "weight")],
        rows=rows,
        note=" ".join(notes),
    )


_LEADS = ("margin", "adjusted")


def facts(voice: Voice, poll: Mapping[Any, Any], this_year: int) -> str:
    """When a poll ended, whom it asked, and for which party."""
    say, end, sponsor = voice.say, poll["end"], voice.election.parties.get(poll["sponsor"])
    said = [say.day(end, "short_day" if end.year == this_year else "short_day_year")]
    if pd.notna(poll["n"]):
        who = poll["population"] if poll["population"] in POPULATIONS else "people"
        said.append(say(f"sample.{who}", count=round(poll["n"])))
    if sponsor:
        said.append(say("sample.sponsor", name=sponsor.name))
    return ", ".join(said)


def house_effects(voice: Voice, table: pd.DataFrame, sides: Sequence[Label], most: int) -> Ranking:
    """The busiest pollsters in order of their tilt between two `sides`, with 95% ranges."""
    say, names = voice.say, [side.text for side in sides]
    busiest = table.head(most).sort_values("effect", ascending=False, kind="stable")
    rows = [
        Row(
            row["pollster"],
            sides[row["effect"] < 0].hue,
            row["effect"],
            [say.number(row["polls"]), say.lead(row["effect"], *names)],
            (row["q025"], row["q975"]),
        )
        for row in busiest.to_dict("records")
    ]
    more, reach = len(table) - len(busiest), busiest[["q025", "q975"]].abs().to_numpy().max()
    return Ranking(
        title=say("polls.tilt_title"),
        about=say("polls.tilt_about", first=names[0], second=names[1]),
        axis=axes.margins(say, [-reach, reach], sides),
        headings=[say(f"heading.{key}") for key in ("pollster", "count", "tilt")],
        rows=rows,
        note=say("polls.more_pollsters", count=more) if more else "",
    )


def forecast_tilts(subject: Subject, most: int) -> Ranking:
    forecast = subject.forecast
    sides = [subject.side(party) for party in forecast.contrast()[1:]]
    return house_effects(subject, forecast.house_effects, sides, most)


def as_published(
    voice: Voice, polls: Sequence[Mapping[Any, Any]], parties: Sequence[str], this_year: int
) -> list[tuple[str, str, str]]:
    """Each poll's pollster, its facts, and its largest figures."""
    say, rows = voice.say, []
    for poll in polls:
        listed = [party for party in parties if party != OTHER and pd.notna(poll[party])]
        figures = [
            say(
                "chart.figure",
                name=voice.name(party, poll["race"]),
                figure=say.number(100 * poll[party]),
            )
            for party in sorted(listed, key=lambda party: -poll[party])[:SHOWN_FIGURES]
        ]
        rows.append((poll["pollster"], facts(voice, poll, this_year), ", ".join(figures)))
    return rows


def matchups(subject: Subject, code: str) -> Ranking:
    """Where the nominees are unsettled, each matchup's average as published."""
    say, table, race = subject.say, subject.forecast.polls.matchups, standings(subject)[code]
    own, rows = table[table["race"] == code].dropna(subset=list(race.contrast[1:])), []
    for row in own.to_dict("records"):
        first, second = (row[side] for side in race.contrast[1:])
        shares = [row[side] for side in subject.election.parties if pd.notna(row[side])]
        cells = [
            say.number(row["polls"]),
            "–".join(say.number(100 * share) for share in shares),
            say.lead(first - second, *(side.text for side in race.sides)),
        ]
        detail = say("polls.newest", day=say.day(row["newest"], "short_day_year"))
        hue = race.sides[first < second].hue
        rows.append(Row(row["matchup"], hue, first - second, cells, detail=detail))
    return Ranking(
        title=say("polls.matchups_title", race=race.name),
        about=say("polls.matchups_about"),
        axis=axes.margins(say, [row.value for row in rows], race.sides, ticks=4),
        headings=[say(f"heading.{key}") for key in ("matchup", "count", "polls", "lead")],
        rows=rows,
    )
