"""Races, candidates and runoffs, a row each."""

import numpy as np
import pandas as pd

from hustings.charts.content import axes
from hustings.charts.content.shapes import Axis, Label, Ranking, Row
from hustings.charts.content.standings import closest, races_of
from hustings.charts.content.subject import Subject
from hustings.charts.content.trends import polling_averages
from hustings.elections import OTHER
from hustings.forecasts.sentences import WORTH_NAMING

# The axis of margins suits this many of the closest races.
CLOSE_RACES = 25
MOST_PAIRINGS = 8


def margin_axis(subject: Subject) -> Axis:
    """Safe races may run off it, so that the close ones can be told apart."""
    close = closest(races_of(subject), CLOSE_RACES)
    reach = min(max(0.1, *(max(race.high, -race.low) for race in close)), 0.25)
    return axes.margins(subject.say, [-reach, reach], [*map(subject.side, subject.wings)])


def race_margins(subject: Subject, most: int) -> Ranking:
    say, races = subject.say, races_of(subject)
    shown = closest([race for race in races if race.fixed != "settled"], most)
    ends = [end for race in shown for end in (race.low, race.high)]
    return Ranking(
        title=say("races.closest" if len(shown) < len(races) else "races.title"),
        about=say("races.about"),
        axis=axes.margins(say, ends, [*map(subject.side, subject.wings)]),
        headings=[say("heading.race"), say("heading.lead"), say("heading.chance")],
        rows=[
            Row(
                race.name,
                race.hue,
                race.margin,
                [race.lead, race.chance],
                (race.low, race.high),
                say("races.tipping_point") if race.tipping else "",
                race.tipping,
            )
            for race in shown
        ],
    )


def vote_shares(subject: Subject, code: str) -> Ranking:
    """Each one's polling average, forecast share and range, and chance of the most votes."""
    election, say, place = subject.election, subject.say, subject.codes.index(code)
    averages = polling_averages(subject.plain).get(code)
    is_contest, rows = subject.layout != "parliament", []
    for party in subject.running(code):
        at, side = election.sides.index(party), subject.side(party, code)
        share, low, high, win = (subject.figures[key][place, at] for key in _COLUMNS)
        polled = [] if averages is None else [averages[at]]
        cells = [say.percent(each, 1) if np.isfinite(each) else "–" for each in (*polled, share)]
        # Never "1-1%" or "0-1%".
        places = int(round(100 * low) in (0, round(100 * high)))
        ends = {"low": say.number(100 * low, places), "high": say.percent(high, places)}
        if not subject.is_counted:
            cells += [say("format.short_span", **ends), *[say.chance(win)] * is_contest]
        detail = subject.full_name(party, code) if party != OTHER else ""
        rows.append(Row(side.text, side.hue, share, cells, (low, high), detail))
    is_first_round = election.counting.rule == "two-round"
    ahead = ["forecast", "range", *["first" if is_first_round else "chance"] * is_contest]
    headings = ["polls"] * (averages is not None) + (["result"] if subject.is_counted else ahead)
    return Ranking(
        title=say("shares.title", race=subject.race_name(code)),
        about=say("shares.counted" if subject.is_counted else "shares.about"),
        axis=axes.shares(say, [0, *(row.span[1] for row in rows if row.span)]),
        headings=["", *(say(f"heading.{key}") for key in headings)],
        rows=rows,
        note="" if averages is None or subject.is_counted else say("shares.step"),
    )


_COLUMNS = ("share", "q10", "q90", "win")


def runoff_places(subject: Subject) -> Ranking:
    """Those with a chance of a place in the runoff, or of winning without one."""
    say, table = subject.say, subject.forecast.rounds
    table = table.sort_values(["runoff", "win"], ascending=False, kind="stable")
    shown = table[table["runoff"] + table["outright"] >= WORTH_NAMING]
    rows = []
    for row in shown.to_dict("records"):
        side = subject.side(row["party"])
        cells = [say.chance(row[key]) for key in ("runoff", "outright", "win")]
        rows.append(Row(side.text, side.hue, row["runoff"], cells))
    return Ranking(
        title=say("runoff.places_title"),
        about=say("runoff.places_about", day=say.day(subject.election.last_day)),
        axis=axes.chances(say),
        headings=["", *(say(f"heading.{key}") for key in ("runoff", "outright", "overall"))],
        rows=rows,
        note=say("runoff.others", count=len(table) - len(shown)) if len(table) > len(shown) else "",
    )


def likeliest_pairings(subject: Subject) -> pd.DataFrame:
    table = subject.forecast.runoffs
    return table[table["chance"] >= WORTH_NAMING].head(MOST_PAIRINGS)


def runoff_pairings(subject: Subject) -> Ranking:
    """The likeliest runoffs, with the share of the favourite in each."""
    say, rows = subject.say, []
    for pair in likeliest_pairings(subject).to_dict("records"):
        sides: list[Label] = [subject.side(pair[key]) for key in ("party", "rival")]
        figures = np.array([pair[key] for key in ("win", "share", "q10", "q90")])
        if pair["win"] < 0.5:
            # A runoff is a duel, so the rival has whatever is left.
            sides, figures = sides[::-1], (1 - figures)[[0, 1, 3, 2]]
        win, share, low, high = figures
        name = say("name.pairing", first=sides[0].text, second=sides[1].text)
        polls = say("count.polls", count=pair["polls"]) if pair["polls"] else say("runoff.unpolled")
        cells = [say.chance(pair["chance"]), say.percent(share, 1), say.chance(win)]
        rows.append(Row(name, sides[0].hue, share, cells, (low, high), polls))
    ends = [end for row in rows for end in row.span or ()]
    return Ranking(
        title=say("runoff.pairings_title"),
        about=say("runoff.pairings_about"),
        axis=axes.shares(say, [0.48, 0.52, *ends], ticks=4),
        headings=["", *(say(f"heading.{key}") for key in ("happens", "share", "wins_it"))],
        rows=rows,
        line=0.5,
    )
