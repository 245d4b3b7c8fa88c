"""What the page of a forecast shows, for each layout."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import AbstractContextManager

import pandas as pd

from hustings.charts.content import (
    distributions,
    history,
    layouts,
    parliament,
    polls,
    rankings,
    seats,
)
from hustings.charts.content.shapes import FULL, OUTLINE, TOSS_UP
from hustings.charts.content.standings import STEPS, races_of, standings
from hustings.charts.content.subject import Subject
from hustings.charts.content.verdict import verdict, win_chances
from hustings.elections import NATION
from hustings.forecasts.explain import Change, story
from hustings.forecasts.history import History, begun
from hustings.forecasts.sentences import main_race
from hustings.forecasts.what_if.conditions import describe
from hustings.report import notes, panels, parliament_data, script_data, sources
from hustings.report.rendering import Context

PICKING = ["unpack.js", "repaint.js", "picks.js"]
SCRIPTS = {
    "race": [],
    "chamber": [*PICKING, "truncation.js", "simulation.js", "chamber.js"],
    "parliament": [*PICKING, "parliament.js"],
}
# Up to this many races, tiles have room for names and a table is not folded.
FEW_RACES = 40
SHOWN_TIPPERS = 4


def history_begun(subject: Subject) -> AbstractContextManager[History]:
    """Spare cores work on the history while this one does the rest. Without polls there is none."""
    plain = subject.plain
    days = history.history_days(plain) if plain.forecast.polls_used else 0
    if days and len(subject.election.races) > history.MANY_RACES:
        # This takes the most memory, so it comes before the history holds any.
        history.latest_change(plain)
    return begun(plain.forecast, days, history.history_step(plain))


def contents(subject: Subject, finished: History) -> Context:
    if not subject.plain.forecast.polls_used:
        return _today(subject) | {"history": None}
    change = history.latest_change(subject.plain)
    return _today(subject) | _campaign(subject.plain, change, finished())


def _today(subject: Subject) -> Context:
    forecast, plain, say = subject.forecast, subject.plain, subject.say
    said, scenario = verdict(subject), forecast.scenario
    supposed = describe(subject.election, forecast.conditions, say)
    suppose = [say("top.suppose", text=supposed)] if scenario else []
    has_dots = subject.election.counting.control and subject.layout != "parliament"
    has_pollsters = len(plain.forecast.house_effects) > 1
    context: Context = {
        "forecast": forecast,
        "election": subject.election,
        "scenario": scenario,
        "supposed": supposed,
        "title": say("top.what_if_title" if scenario else "top.title", title=subject.title),
        "summary": " ".join([*suppose, f"{said.headline}.", said.standfirst]),
        "verdict": said,
        "plain_verdict": verdict(plain),
        "hundred": win_chances(subject) if has_dots else None,
        "warnings": notes.warnings(subject),
        "notes": notes.worth_knowing(subject),
        "tilts": polls.forecast_tilts(plain, polls.SHOWN_POLLSTERS) if has_pollsters else None,
        "credits": sources.credits(subject, forecast.polls),
        **sources.account(subject, forecast.polls, forecast.polls_used),
        **panels.contents(subject),
    }
    by_layout = {"race": _race, "chamber": _chamber, "parliament": _parliament}
    return context | by_layout[subject.layout](subject)


def relevant(subject: Subject, tables: Mapping[str, str]) -> dict[str, str]:
    """Without the tables of seats where there are none to count, or of races that tip nothing."""
    is_race = subject.layout == "race"
    has_tips = not is_race and subject.forecast.tipping_points["chance"].any()
    idle = ["seats.csv"] * is_race + ["tipping_points.csv"] * (not has_tips)
    return {name: text for name, text in tables.items() if name not in idle}


def _campaign(subject: Subject, change: Change, outcomes: pd.DataFrame) -> Context:
    return {
        "history": history.win_history(subject, change, outcomes),
        "weekly": max(history.WEEK // history.history_step(subject), 1),
        "causes": history.change_causes(subject, change),
        "story": story.paragraphs(change, subject.say),
    }


def _race(subject: Subject) -> Context:
    election, code = subject.election, main_race(subject.election)
    is_open = standings(subject)[code].fixed != "settled"
    is_two, has_rounds = len(subject.running(code)) == 2, election.counting.rule == "two-round"
    runoff = (
        [rankings.runoff_places(subject), rankings.runoff_pairings(subject)] if has_rounds else []
    )
    runoff = runoff[1:] if subject.is_counted and runoff[1].rows else runoff
    return {
        "spread": distributions.margin_distribution(subject, code) if is_open and is_two else None,
        "shares": rankings.vote_shares(subject, code) if is_open and not is_two else None,
        "runoff": [shape for shape in runoff if shape.rows],
        **(panels.runoff_polls(subject) if has_rounds else {"runoff_polls": []}),
    }


def _chamber(subject: Subject) -> Context:
    election, say, races = subject.election, subject.say, races_of(subject)
    tippers = subject.forecast.tipping_points.head(SHOWN_TIPPERS).query("chance >= 0.01")
    has_map, axis = layouts.map_tiles(election) is not None, rankings.margin_axis(subject)
    spread, split = distributions.seat_distribution(subject), subject.forecast.split
    return {
        "races": races,
        "by_code": standings(subject),
        "seats": seats.seat_chart(subject),
        "tallies": seats.tallies(subject),
        "grades": [OUTLINE] * any(election.counting.held.values()) + [FULL, 2, 1, TOSS_UP],
        "spread": spread,
        "map": seats.race_map(subject) if has_map else None,
        "board": None if has_map else _board(subject),
        "is_few": len(races) <= FEW_RACES,
        "has_codes": len(races) > panels.MANY_RACES
        and all(r.state for r in election.races.values()),
        "is_weighted": any(race.seats > 1 for race in races),
        "steps": [say.chance(step) for step in STEPS],
        "margin_axis": axis,
        "find": {race.code: panels.search_terms(subject, race.code) for race in races},
        "has_candidates": any(race.candidates for race in election.races.values()),
        "tippers": _figures(subject, dict(zip(tippers["name"], tippers["chance"], strict=True))),
        "nation": standings(subject)[NATION] if panels.nation_matters(subject) else None,
        "split": _figures(subject, {subject.name(party): p for party, p in split.items()}),
        "data": script_data.of_chamber(subject, axis, spread),
    }


def _parliament(subject: Subject) -> Context:
    election = subject.election
    thresholds, coalitions = (
        parliament.threshold_risks(subject),
        parliament.coalition_chances(subject),
    )
    return {
        "seats": seats.seat_chart(subject),
        "seat_ranges": parliament.seat_ranges(subject),
        "shares": rankings.vote_shares(subject, main_race(election)),
        "thresholds": thresholds if thresholds.rows else None,
        "coalitions": coalitions if coalitions.rows else None,
        "members": parliament.seat_holders(subject),
        "districts": parliament.districts(subject) if election.counting.districts else [],
        "data": parliament_data.contents(subject),
    }


def _board(subject: Subject) -> list[Context]:
    """The races by rating. Where there are many, the very likely start folded away."""
    groups = defaultdict(list)
    for race in seats.by_position(subject):
        is_settled = race.fixed == "settled"
        groups[
            subject.say("race.settled") if is_settled else seats.rating(subject, race.paint)
        ].append(race)
    ordered = sorted(groups.items(), key=lambda group: group[1][0].fixed == "settled")
    is_few = len(subject.election.races) <= FEW_RACES
    return [
        {"label": label, "races": races, "open": is_few or races[0].paint.grade < FULL}
        for label, races in ordered
    ]


def _figures(subject: Subject, chances: Mapping[str, float]) -> str:
    say = subject.say
    return ", ".join(
        say("chart.figure", name=name, figure=say.chance(p)) for name, p in chances.items()
    )
