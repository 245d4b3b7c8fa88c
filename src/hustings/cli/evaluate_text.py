"""Backtests, pollsters' records and model checks as lines of plain text."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import pandas as pd

from hustings import wording
from hustings.cli.columns import aligned
from hustings.evaluate import Backtest, Check
from hustings.evaluate.uncertainty import ALL

Row = Mapping[Hashable, Any]

MOST_HORIZONS = 4
USUAL_HORIZONS = (0, 30, 60, 120)
MOST_GROUPS = 10
MOST_POLLS = 5
NAME_WIDTH = 32
OFFICES = {"president": "President", "senate": "Senate", "house": "House", "governor": "Governors"}
COLUMNS = {
    "brier": ("Brier", ".4f"),
    "brier_weighted": ("Weighted", ".4f"),
    "log_score": ("Log", ".3f"),
    "crps": ("CRPS", ".2f"),
    "rmse": ("RMSE", ".2f"),
    "bias": ("Bias", "+.2f"),
    "cover80": ("In 80%", ".0%"),
    "cover95": ("In 95%", ".0%"),
    "energy": ("Joint", ".2f"),
}


def backtest_lines(result: Backtest) -> list[str]:
    every = sorted(result.scores["days"].unique().tolist())
    shown = every
    if len(every) > MOST_HORIZONS:
        shown = sorted({min(every, key=lambda back: abs(back - aim)) for aim in USUAL_HORIZONS})
    lines = []
    for office in result.scores["office"].unique():
        for days in shown:
            lines += _horizon(result, office, days)
    lines.append("Scores of the share are in points of the two-party vote.")
    if shown != every:
        lines.append(f"This is {len(shown)} of the {len(every)} days; --out and --json have all.")
    return lines


def _horizon(result: Backtest, office: str, days: int) -> list[str]:
    def here(table: pd.DataFrame) -> pd.DataFrame:
        return table[(table["office"] == office) & (table["days"] == days)]

    scores, means = here(result.scores), here(result.means)
    if scores.empty:
        return []
    elections = list(scores["election"].unique())
    when = f"{wording.count(days, 'day')} out" if days else "election eve"
    blank = [name for name in COLUMNS if scores[name].isna().all()]
    same = scores["brier"].sub(scores["brier_weighted"]).abs().max() < 1e-12
    names = [name for name in COLUMNS if name not in blank + ["brier_weighted"] * int(same)]
    head = [COLUMNS[name][0] for name in names]

    def cells(row: Row) -> list[str]:
        return [_number(row[name], COLUMNS[name][1]) for name in names]

    if len(elections) == 1:
        title = f"{elections[0]}, {when}"
        rows = [["", *head], *([_name(row["forecaster"]), *cells(row)] for row in _rows(means))]
    else:
        title = f"{OFFICES.get(office, 'Elections')}, {when}: the mean over elections"
        rows = [["", "Elections", *head]]
        for row in _rows(means):
            only = "only " * (row["elections"] < len(elections))
            rows.append([_name(row["forecaster"]), f"{only}{row['elections']}", *cells(row)])
            if row["forecaster"] == result.reference:
                own = scores[scores["forecaster"] == result.reference]
                rows += [[f"  {each['election']}", "", *cells(each)] for each in _rows(own)]
    blocks = [
        [title, *aligned(rows, right=range(1, len(rows[0])))],
        _differences(here(result.intervals), here(result.comparisons), result.reference),
        _coverage(here(result.coverage)),
        _seats(result.seats, elections, days),
    ]
    return [line for block in blocks if block for line in [*block, ""]]


def _differences(intervals: pd.DataFrame, comparisons: pd.DataFrame, reference: str) -> list[str]:
    own = intervals[intervals["forecaster"] == reference].set_index("score")
    scores = [name for name in ("brier", "rmse") if name in own.index]
    if not scores or own["elections"].max() < 2:
        return ["  One election cannot show whether a score, or a gap between two, is luck."]

    def cell(row: Any, value: str, form: str) -> str:
        ends = "" if pd.isna(row["se"]) else f" ({row['low']:{form}} to {row['high']:{form}})"
        fewer = f" in {row['elections']}" if row["elections"] < own["elections"].max() else ""
        return f"{row[value]:{form}}{ends}{fewer}"

    rows = [["", *(COLUMNS[name][0] for name in scores)]]
    rows.append([_name(reference), *(cell(own.loc[n], "mean", COLUMNS[n][1]) for n in scores)])
    for other, table in comparisons.groupby("forecaster", sort=False):
        found = {row["score"]: row for row in _rows(table)}
        gaps = [
            cell(found[name], "difference", "+" + COLUMNS[name][1]) if name in found else "-"
            for name in scores
        ]
        rows.append([f"minus {_name(str(other))}", *gaps])
    return [
        "  With 95% intervals across elections. Gaps are on the same races; negative is better:",
        *aligned(rows),
    ]


def _coverage(table: pd.DataFrame) -> list[str]:
    return [
        f"  {row['level']}% intervals held {row['covered']:.0%} of "
        f"{wording.count(row['races'], 'race')}; if the model is right, expect {row['low']:.0%} "
        f"to {row['high']:.0%}."
        for row in _rows(table[table["election"] == ALL])
    ]


def _seats(seats: pd.DataFrame, elections: Sequence[str], days: int) -> list[str]:
    if seats.empty:
        return []
    rows = [["First party's seats", "Won", "Mean", "80% range", "95% range", "Chance of outcome"]]
    for row in _rows(seats[seats["election"].isin(elections) & (seats["days"] == days)]):
        chance: str = "-" if pd.isna(row["chance"]) else wording.chance(row["chance"])
        ranges = f"{row['q10']} to {row['q90']}", f"{row['q025']} to {row['q975']}"
        rows.append([row["election"], str(row["actual"]), f"{row['seats']:.1f}", *ranges, chance])
    return aligned(rows, right=range(1, 6))


def record_lines(table: pd.DataFrame, sides: tuple[str, ...], *, top: int) -> list[str]:
    rows = [
        ["Pollster", "Polls", "Years", "Raw error", "Raw bias", "Error", "Lean", "Noise", "Herding"]
    ]
    for firm in _rows(table.head(top)):
        herding: str = "-" if pd.isna(firm["scatter"]) else f"{firm['scatter']:.2f}"
        rows.append(
            [
                _name(firm["pollster"]),
                f"{firm['polls']:,}",
                "-".join(map(str, sorted({firm["first_year"], firm["last_year"]}))),
                f"{100 * firm['raw_error']:.1f}",
                wording.lead(firm["raw_bias"], *sides),
                f"{100 * firm['error']:.1f} ±{100 * firm['error_sd']:.1f}",
                f"{wording.lead(firm['lean'], *sides)} ±{100 * firm['lean_sd']:.1f}",
                f"{firm['noise']:.2f}",
                herding + ("*" if firm["herds"] else " "),
            ]
        )
    lines = [
        "Polls from the last three weeks of each race, in points of two-party margin (± one sd):",
        *aligned(rows, right=range(1, 9)),
        "",
        "Raw figures are against the results. Error and lean are what to expect now: set against",
        "other firms in the same races, shrunk for few polls, and weighted to recent years.",
        "Noise is the scatter of its polls, where 1 is typical. Herding is their distance from the",
        "running average, where sampling alone gives 1; * marks those too close for chance.",
    ]
    if len(table) > top:
        lines.append(f"This is {top} of {len(table):,} firms; see --top, --name, --out and --json.")
    return lines


def check_lines(check: Check) -> list[str]:
    forecast, overall = check.forecast, check.overall
    election = forecast.election
    lines = [
        f"{election.title or election.name}, as of {wording.day(forecast.as_of)}",
        "",
        f"Each of {overall['polls']:,} polls against what the others predict, in sds toward "
        f"{election.sides[0]}:",
        f"  the scatter is {overall['scatter']:.2f} (expect 1), and {overall['beyond']:.1%} are "
        "beyond 1.96 (expect 5%).",
    ]
    weeks = check.by_week[::-1]
    groups = {
        "Pollster": check.by_pollster,
        "Mode": check.by_mode,
        "Population": check.by_population,
        "Week to": weeks.assign(week=weeks["week"].dt.strftime("%Y-%m-%d")),
    }
    for heading, table in groups.items():
        if len(table) > 1:
            lines += ["", *_groups(heading, table)]
    rows = [["Furthest out", "Race", "End", "Polled", "Predicted", "z"]]
    far = check.residuals.loc[check.residuals["z"].abs().nlargest(MOST_POLLS).index]
    for poll in _rows(far):
        names = [election.label(poll["race"], side) for side in election.sides]
        leads = (wording.lead(2 * poll[key] - 1, *names) for key in ("share", "predicted"))
        when = f"{poll['end']:%Y-%m-%d}"
        rows.append([_name(poll["pollster"]), poll["race"], when, *leads, f"{poll['z']:+.1f}"])
    caution = "An error that all the polls share leaves no trace here."
    return [*lines, "", *aligned(rows, right=[5]), "", caution]


def _groups(heading: str, table: pd.DataFrame) -> list[str]:
    """The first few groups, and as many again of the rest that are flagged."""
    rest = table.iloc[MOST_GROUPS:]
    shown = pd.concat([table.head(MOST_GROUPS), rest[rest["flag"] != ""].head(MOST_GROUPS)])
    rows = [[heading, "Polls", "Mean", "Scatter", "Tilt", ""]]
    rows += [
        [
            _name(row[table.columns[0]]),
            f"{row['polls']:,}",
            f"{row['mean']:+.2f}",
            f"{row['scatter']:.2f}",
            _number(row["tilt"], "+.1f"),
            row["flag"],
        ]
        for row in _rows(shown)
    ]
    lines = aligned(rows, right=range(1, 5))
    if hidden := len(table) - len(shown):
        flagged = (table["flag"] != "").sum() - (shown["flag"] != "").sum()
        lines.append(f"  and {hidden:,} more, {flagged or 'none'} of them flagged")
    return lines


def _rows(table: pd.DataFrame) -> Sequence[Row]:
    return table.to_dict("records")


def _number(value: float, form: str) -> str:
    return "-" if pd.isna(value) else format(value, form)


def _name(text: str) -> str:
    """Short, and without anything that a terminal would obey."""
    plain = "".join(letter if letter.isprintable() else " " for letter in text)
    return plain if len(plain) <= NAME_WIDTH else plain[: NAME_WIDTH - 1] + "…"
