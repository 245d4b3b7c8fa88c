"""A parliament's parties, thresholds, coalitions and districts, a row each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hustings.charts.content import axes
from hustings.charts.content.seats import rule
from hustings.charts.content.shapes import GREY, Paint, Ranking, Row
from hustings.charts.content.standings import grade
from hustings.charts.content.subject import Subject
from hustings.charts.content.verdict import threshold_text, whole_seats
from hustings.errors import InputError
from hustings.forecasts.sentences import WORTH_NAMING

# A party with fewer seats than this on average is left to the download.
FEWEST_SEATS = 0.1
SHOWN_IN_DISTRICT = 3


@dataclass(frozen=True)
class District:
    """`figure` is its favourite's chance or, where it has several seats, their number."""

    code: str
    name: str
    region: str
    ahead: str
    paint: Paint
    figure: str
    parties: str
    doubt: float


def seat_holders(subject: Subject) -> list[str]:
    """Those with some seats on average, and those that a threshold may yet let in."""
    seats, in_doubt = subject.outcome["seats"], at_risk(subject)
    return [party for party in subject.ranked if seats[party] >= FEWEST_SEATS or party in in_doubt]


def seat_ranges(subject: Subject) -> Ranking:
    say, outcome, parties = subject.say, _parliament(subject).outcome, seat_holders(subject)
    chances = ["largest"] + ["win"] * bool(outcome["win"][parties].max() >= WORTH_NAMING)
    rows = []
    for party in parties:
        row, side = outcome.loc[party].to_dict(), subject.side(party)
        cells = [
            *_seat_cells(subject, [party], row["q10"], row["q90"]),
            *(say.chance(row[key]) for key in chances),
        ]
        rows.append(Row(side.text, side.hue, row["seats"], cells, (row["q10"], row["q90"])))
    axis = axes.counts(say, [0, outcome["q90"].max()], ticks=4)
    half = subject.forecast.house["seats"] / 2
    return Ranking(
        title=say("parliament.seats_title"),
        about=f"{say('parliament.seats_about')} {rule(subject)}",
        axis=axis,
        headings=["", *(say(f"heading.{key}") for key in ("seats", "range", *chances))],
        rows=rows,
        line=half,
        note=say("seats.half_line", unit=subject.unit) if axis.holds(half) else "",
    )


def at_risk(subject: Subject) -> list[str]:
    """The parties that may either clear or miss a national threshold, the safest first."""
    clears = _parliament(subject).outcome["threshold"].dropna()
    clears = clears[clears.between(WORTH_NAMING, 0.99)]
    return [
        key for key in clears.sort_values(ascending=False).index if key in subject.election.sides
    ]


def threshold_risks(subject: Subject) -> Ranking:
    election, say, outcome, parties = (
        subject.election,
        subject.say,
        subject.outcome,
        at_risk(subject),
    )
    has_waiver = (outcome["qualifies"] - outcome["threshold"])[parties].max() >= WORTH_NAMING
    chances, rows = ["threshold"] + ["qualifies"] * bool(has_waiver), []
    for party in parties:
        side, at = subject.side(party), election.sides.index(party)
        share, low, high = (subject.figures[key][-1, at] for key in ("share", "q10", "q90"))
        own = election.counting.threshold_of(party)
        detail = say("parliament.own_threshold", share=threshold_text(say, own))
        cells = [say.percent(share, 1), *(say.chance(outcome[key][party]) for key in chances)]
        detail *= own != election.counting.threshold
        rows.append(Row(side.text, side.hue, share, cells, (low, high), detail))
    line = election.counting.threshold
    return Ranking(
        title=say("parliament.threshold_title"),
        about=say("parliament.threshold_about", share=threshold_text(say, line)),
        axis=axes.shares(say, [0, line, *(row.span[1] for row in rows if row.span)]),
        headings=["", *(say(f"heading.{key}") for key in ("forecast", *chances))],
        rows=rows,
        line=line,
        note=say("parliament.waiver") if has_waiver else "",
    )


def ranked_coalitions(subject: Subject) -> pd.DataFrame:
    return subject.forecast.coalitions.sort_values("seats", ascending=False, kind="stable")


def coalition_chances(subject: Subject) -> Ranking:
    election, say, rows = subject.election, subject.say, []
    table = ranked_coalitions(subject)
    for row in table.to_dict("records"):
        parties = election.coalitions[row["coalition"]]
        members = " + ".join(map(subject.name, parties))
        name = row["coalition"].replace("_", " ")
        is_unnamed = name.replace("-", "+") == row["parties"]
        name, detail = (members, "") if is_unnamed else (name[0].upper() + name[1:], members)
        largest = max(parties, key=lambda party: subject.outcome["seats"].get(party, 0))
        cells = [
            *_seat_cells(subject, parties, row["q10"], row["q90"]),
            say.chance(row["majority"]),
        ]
        hue = subject.palette.hue(largest)
        rows.append(Row(name, hue, row["seats"], cells, (row["q10"], row["q90"]), detail))
    half = subject.forecast.house["seats"] / 2
    return Ranking(
        title=say("coalitions.title"),
        about=say("coalitions.about"),
        axis=axes.counts(say, [half, *table["q10"], *table["q90"]], ticks=4),
        headings=["", *(say(f"heading.{key}") for key in ("seats", "range", "win"))],
        rows=rows,
        line=half,
        note=say("seats.half_line", unit=subject.unit),
    )


def districts(subject: Subject) -> list[District]:
    """The closest first."""
    election, say, found = subject.election, subject.say, []
    by_district: dict[str, list[dict[Any, Any]]] = {}
    for row in subject.forecast.districts.to_dict("records"):
        by_district.setdefault(row["district"], []).append(row)
    names = {key: subject.name(key) for key in (*election.sides, *election.counting.lists)}
    for code, rows in by_district.items():
        district, first = election.counting.districts[code], rows[0]
        hue = subject.palette.hue(first["party"])
        hue = subject.palette.hue(first["list"]) if hue == GREY else hue
        if district.seats > 1:
            paint, figure = Paint(hue), say.number(district.seats)
            parts = [(row, say.number(row["seats"], 1)) for row in rows if row["seats"] >= 0.05]
            doubt = district.seats
        else:
            paint, doubt = Paint(hue, grade(first["win"])), -first["win"]
            figure = say("race.settled") if district.settled else say.chance(first["win"])
            by_share = sorted(rows, key=lambda row: -row["share"])
            shown = [] if district.settled else by_share[:SHOWN_IN_DISTRICT]
            parts = [(row, say.percent(row["share"])) for row in shown]
        parties = ", ".join(
            say("chart.figure", name=names.get(row["list"]) or names[row["party"]], figure=text)
            for row, text in parts
        )
        ahead = names.get(first["list"]) or names[first["party"]]
        name, region = district.name or code, district.region or ""
        found.append(District(code, name, region, ahead, paint, figure, parties, doubt))
    return sorted(found, key=lambda district: -district.doubt)


def _seat_cells(subject: Subject, parties: Sequence[str], low: float, high: float) -> list[str]:
    say, ends = subject.say, {"low": int(low), "high": int(high)}
    span = say.number(low) if np.isclose(low, high) else say("format.short_span", **ends)
    return [say.number(sum(whole_seats(subject)[party] for party in parties)), span]


def _parliament(subject: Subject) -> Subject:
    if subject.layout != "parliament":
        raise InputError(f"{subject.election.name} is not a parliament. Use seat_distribution.")
    return subject
