"""One race up close: its trend, its own polls, and the polls with most weight in it."""

from collections import defaultdict
from dataclasses import dataclass, replace

from hustings.charts.content import pairings, polls, rankings, trends
from hustings.charts.content.shapes import Ranking, Timeline
from hustings.charts.content.standings import Standing, races_of, standings
from hustings.charts.content.subject import Subject
from hustings.elections import NATION
from hustings.forecasts.sentences import main_race
from hustings.report.rendering import Context

MANY_RACES = 100
# How many polls are weighed and how many listed: for one race, for several, and for very many.
HEAVIEST, NEWEST = (5, 5, 3), (40, 12, 5)


@dataclass(frozen=True)
class Panel:
    """`step` says how the forecast differs from the average of its `polled` polls."""

    race: Standing
    ballot: list[str]
    note: str
    polled: int
    step: str
    shares: Ranking | None
    matchups: Ranking | None
    trend: Timeline | None
    heaviest: Ranking | None
    newest: list[tuple[str, str, str]]


def contents(subject: Subject) -> Context:
    election, plain, races = subject.election, subject.plain, races_of(subject)
    if len(races) > MANY_RACES:
        races.sort(key=lambda race: race.place)
    else:
        races.sort(key=lambda race: race.name.casefold())
    featured = min(races, key=lambda race: (not race.tipping, abs(race.margin))).code
    if nation_matters(subject):
        races.insert(0, standings(subject)[NATION])
    size = (len(races) > 1) + (len(races) > MANY_RACES)
    dots = trends.poll_dots(plain)
    polled = [race.code for race in races if race.code in dots and race.fixed != "settled"]
    timelines, heaviest = trends.race_trends(plain, polled) if polled else {}, defaultdict(list)
    if plain.forecast.polls_used:
        for poll in plain.forecast.top_polls(HEAVIEST[size]).to_dict("records"):
            heaviest[poll["explains"]].append(poll)
    listed = {code: own.rows[::-1][: NEWEST[size]].tolist() for code, own in dots.items()}
    rows = [row for own in listed.values() for row in own]
    records, panels = plain.forecast.polls.table.iloc[rows].to_dict("records"), []
    by_row = dict(zip(rows, records, strict=True))
    unsettled = set(plain.forecast.polls.matchups["race"])
    for race in races:
        code, running = race.code, subject.running(race.code)
        newest = [by_row[row] for row in listed.get(code, ())]
        has_shares = len(running) > 2 and subject.layout == "chamber"
        is_named = subject.layout == "chamber" and not has_shares
        panels.append(
            Panel(
                race=race,
                ballot=[name for p in running if is_named and (name := subject.full_name(p, code))],
                note=(code in election.races and election.races[code].note) or "",
                polled=len(dots[code].rows) if code in dots else 0,
                step=_step(plain, code) if code in timelines else "",
                shares=rankings.vote_shares(plain, code) if has_shares else None,
                matchups=polls.matchups(plain, code) if code in unsettled else None,
                trend=timelines.get(code),
                heaviest=polls.heaviest_polls(plain, code, heaviest[code])
                if heaviest[code]
                else None,
                newest=polls.as_published(plain, newest, running, plain.forecast.as_of.year),
            )
        )
    return {
        "panels": panels,
        "featured": featured if subject.layout == "chamber" else main_race(election),
    }


def runoff_polls(subject: Subject) -> Context:
    """The newest polls of each likely runoff, and the trend of the likeliest that has any."""
    plain, listed = subject.plain, []
    polled, forecast = pairings.polled_pairings(plain), plain.forecast
    for rank, pairing in enumerate(polled):
        rows = pairing.dots.rows
        newest = forecast.polls.table.iloc[rows[::-1][: NEWEST[rank > 0]]].to_dict("records")
        published = polls.as_published(plain, newest, pairing.parties, forecast.as_of.year)
        listed.append((pairing.name, published, len(rows)))
    trend = pairings.pairing_trend(plain, polled[0]) if polled else None
    return {"runoff_polls": listed, "runoff_trend": trend}


def leaner(panels: list[Panel], featured: str, thrift: int) -> list[Panel]:
    """For very many polled races: the details of only the closer one in `thrift`."""
    closer = sorted(panels, key=lambda panel: abs(panel.race.margin))[: len(panels) // thrift]
    kept = {NATION, featured, *(panel.race.code for panel in closer)}
    return [
        panel if panel.race.code in kept else replace(panel, trend=None, heaviest=None, newest=[])
        for panel in panels
    ]


def nation_matters(subject: Subject) -> bool:
    is_polled = NATION in trends.poll_dots(subject.plain)
    return len(subject.election.races) > 1 and (is_polled or subject.election.partition)


def search_terms(subject: Subject, code: str) -> str:
    """What a reader may call a race, besides its code."""
    race = subject.election.races[code]
    people = [name for each in race.candidates.values() for name in (each.name, each.label)]
    special = [subject.say("races.special")] * race.special
    return " ".join([race.name or "", *race.aliases, *people, *special])


def _step(subject: Subject, code: str) -> str:
    if not subject.is_duel(code):
        return ""
    race, average = standings(subject)[code], trends.polling_averages(subject)[code]
    count = len(trends.poll_dots(subject)[code].rows)
    party, rival = (average[subject.election.sides.index(side)] for side in race.contrast[1:])
    lead = subject.say.lead(party - rival, *(side.text for side in race.sides))
    return subject.say("detail.step", count=count, average=lead, lead=race.lead)
