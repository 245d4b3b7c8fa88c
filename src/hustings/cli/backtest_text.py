"""A backtest as lines of plain text."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from hustings import wording
from hustings.cli.columns import (
    Row,
    aligned,
    number,
    percent,
    percent_range,
    printable,
    rows_of,
    tabulated,
)
from hustings.evaluate import Backtest
from hustings.evaluate.baselines import AVERAGE
from hustings.evaluate.uncertainty import ALL
from hustings.forecasts.sentences import NO_WINNER

MOST_HORIZONS = 4
USUAL_HORIZONS = (0, 30, 60, 120)
OFFICES = {"president": "President", "senate": "Senate", "house": "House", "governor": "Governors"}
COLUMNS = {
    "brier": ("Brier", ".4f"),
    "brier_weighted": ("Weighted", ".4f"),
    "log_score": ("Log", ".3f"),
    "crps": ("CRPS", ".2f"),
    "rmse": ("RMSE", ".2f"),
    "mae": ("MAE", ".2f"),
    "bias": ("Bias", "+.2f"),
    "cover80": ("In 80%", ".0%"),
    "cover95": ("In 95%", ".0%"),
    "energy": ("Joint", ".2f"),
}
BY_PARTY = ("bias", "crps", "cover80", "mae")


def backtest_lines(result: Backtest) -> list[str]:
    every = sorted(result.scores["days"].unique().tolist())
    shown = every
    if len(every) > MOST_HORIZONS:
        shown = sorted({min(every, key=lambda back: abs(back - aim)) for aim in USUAL_HORIZONS})
    lines = []
    for office in result.scores["office"].unique():
        for days in shown:
            lines += _horizon(result, office, days)
    vote = "the two-party vote" if result.forecasts["duel"].all() else "each party's vote"
    lines.append(f"Scores of the share are in points of {vote}.")
    if shown != every:
        lines.append(f"This is {len(shown)} of the {len(every)} days; --out and --json have all.")
    return lines


def _horizon(result: Backtest, office: str, days: int) -> list[str]:
    def on_this_day(table: pd.DataFrame) -> pd.DataFrame:
        return table[(table["office"] == office) & (table["days"] == days)]

    scores, means = on_this_day(result.scores), on_this_day(result.means)
    if scores.empty:
        return []
    elections = list(scores["election"].unique())
    when = f"{wording.count(days, 'day')} out" if days else "election eve"
    blank = [name for name in COLUMNS if scores[name].isna().all()]
    forecasts = on_this_day(result.forecasts)
    are_duels = bool(forecasts["duel"].all())
    blank += ["mae"] if are_duels else []
    same = scores["brier"].sub(scores["brier_weighted"]).abs().max() < 1e-12
    names = [name for name in COLUMNS if name not in blank + ["brier_weighted"] * int(same)]
    head = [COLUMNS[name][0] for name in names]

    def cells(row: Row) -> list[str]:
        return [number(row[name], COLUMNS[name][1]) for name in names]

    if len(elections) == 1:
        title = f"{elections[0]}, {when}"
        rows = [
            ["", *head],
            *([printable(row["forecaster"]), *cells(row)] for row in rows_of(means)),
        ]
    else:
        title = f"{OFFICES.get(office, 'Elections')}, {when}: the mean over elections"
        rows = [["", "Elections", *head]]
        for row in rows_of(means):
            only = "only " * (row["elections"] < len(elections))
            rows.append([printable(row["forecaster"]), f"{only}{row['elections']}", *cells(row)])
            if row["forecaster"] == result.reference:
                own = scores[scores["forecaster"] == result.reference]
                rows += [[f"  {each['election']}", "", *cells(each)] for each in rows_of(own)]

    def of_these_elections(table: pd.DataFrame) -> list[Row]:
        return [
            row for row in rows_of(table) if row["election"] in elections and row["days"] == days
        ]

    error = "rmse" if are_duels else "mae"
    blocks = [
        [title, *aligned(rows, right=range(1, len(rows[0])))],
        _differences(
            on_this_day(result.intervals), on_this_day(result.comparisons), result.reference, error
        ),
        _coverage(on_this_day(result.coverage), "race" if are_duels else "share"),
        *(
            _parties(result, table[table["measured"]])
            for _, table in forecasts.groupby("election", sort=False)
            if not table["duel"].all()
        ),
        _seats(of_these_elections(result.seats)),
        _districts(of_these_elections(result.districts)),
    ]
    return [line for block in blocks if block for line in [*block, ""]]


def _differences(
    intervals: pd.DataFrame, comparisons: pd.DataFrame, reference: str, error: str
) -> list[str]:
    own = intervals[intervals["forecaster"] == reference].set_index("score")
    scores = [name for name in ("brier", error) if name in own.index]
    if not scores or own["elections"].max() < 2:
        return ["  One election cannot show whether a score, or a gap between two, is luck."]

    def cell(row: Any, value: str, form: str) -> str:
        ends = "" if pd.isna(row["se"]) else f" ({row['low']:{form}} to {row['high']:{form}})"
        fewer = f" in {row['elections']}" if row["elections"] < own["elections"].max() else ""
        return f"{row[value]:{form}}{ends}{fewer}"

    rows = [["", *(COLUMNS[name][0] for name in scores)]]
    rows.append([printable(reference), *(cell(own.loc[n], "mean", COLUMNS[n][1]) for n in scores)])
    for other, table in comparisons.groupby("forecaster", sort=False):
        found = {row["score"]: row for row in rows_of(table)}
        gaps = [
            cell(found[name], "difference", "+" + COLUMNS[name][1]) if name in found else "-"
            for name in scores
        ]
        rows.append([f"minus {printable(str(other))}", *gaps])
    return [
        "  With 95% intervals across elections. Gaps are on the same races; negative is better:",
        *aligned(rows),
    ]


def _coverage(table: pd.DataFrame, noun: str) -> list[str]:
    return [
        f"  {row['level']}% intervals held {row['covered']:.0%} of "
        f"{wording.count(row['races'], noun)}; if the model is right, expect {row['low']:.0%} "
        f"to {row['high']:.0%}."
        for row in rows_of(table[table["election"] == ALL])
    ]


def _parties(result: Backtest, forecasts: pd.DataFrame) -> list[str]:
    """One election's errors by party on one day, beside the plain average's."""
    own = forecasts[forecasts["forecaster"] == result.reference].dropna(subset="share")
    if own.empty:
        return []
    election, days = own["election"].iloc[0], own["days"].iloc[0]
    scores = result.parties[(result.parties["election"] == election)]
    scores = scores[scores["days"] == days].set_index(["forecaster", "party"])
    rows = []
    for party in own.groupby("party")["result"].sum().sort_values(ascending=False).index:
        ours: Any = scores.loc[result.reference, party]
        row = {election: party}
        if own["race"].nunique() == 1:
            (only,) = rows_of(own[own["party"] == party])
            has_range = pd.notna(only["q10"])
            row |= {"Result": percent(only["result"]), "Forecast": percent(only["share"])}
            row["80% range"] = percent_range(only["q10"], only["q90"]) if has_range else ""
            row["Error"], compared = f"{ours['bias']:+.2f}", "bias"
        else:
            row["Races"], compared = f"{ours['races']:.0f}", "mae"
            row |= {COLUMNS[n][0]: number(ours[n], COLUMNS[n][1]) for n in BY_PARTY}
        plain = scores[compared].get((AVERAGE, party))
        row["Poll average's"] = "" if plain is None else format(plain, COLUMNS[compared][1])
        rows.append(row)
    return tabulated(rows)


def _seats(seats: Sequence[Row]) -> list[str]:
    """A line an election where one party's seats tell all, and else a table of its parties."""
    by_election: dict[str, list[Row]] = {}
    for row in seats:
        by_election.setdefault(row["election"], []).append(row)
    headings, lines = ["Won", "Mean", "80% range", "95% range"], []

    def cells(row: Row) -> list[str]:
        ranges = f"{row['q10']:.0f} to {row['q90']:.0f}", f"{row['q025']:.0f} to {row['q975']:.0f}"
        return [f"{row['actual']:.0f}", f"{row['seats']:.1f}", *ranges]

    firsts = [["First party's seats", *headings, "Chance of outcome"]]
    for election, rows in by_election.items():
        if pd.isna(rows[0].get("actual")):
            continue
        chance: str = "-" if pd.isna(rows[0]["chance"]) else wording.chance(rows[0]["chance"])
        if len(rows) == 1:
            firsts.append([election, *cells(rows[0]), chance])
            continue
        # Where there is one seat, the outcome says it all.
        if sum(row["actual"] for row in rows) > 1:
            ranked = sorted(rows, key=lambda row: -row["actual"])
            table = [[f"Seats, {election}", *headings], *([r["party"], *cells(r)] for r in ranked)]
            lines += ["", *aligned(table, right=range(1, 5))]
        if outcome := rows[0]["outcome"]:
            said = NO_WINNER.get(outcome, f"a win for {outcome}")
            lines += ["", f"  {election} ended in {said}, which had a chance of {chance}."]
    lines = [*(aligned(firsts, right=range(1, 6)) if len(firsts) > 1 else []), *lines]
    return lines[1:] if lines[:1] == [""] else lines


def _districts(districts: Sequence[Row]) -> list[str]:
    return [
        f"  {row['election']}: the favourite won {row['called']:,} of {row['districts']:,} "
        f"districts, where the forecast expected {row['expected']:,.0f}."
        for row in districts
    ]
