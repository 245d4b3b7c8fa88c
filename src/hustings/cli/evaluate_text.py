"""Pollsters' records and model checks as lines of plain text."""

import pandas as pd

from hustings import wording
from hustings.cli.columns import aligned, number, percent, printable, rows_of
from hustings.evaluate import Check

MOST_GROUPS = 10
MOST_POLLS = 5


def record_lines(table: pd.DataFrame, sides: tuple[str, ...], *, top: int) -> list[str]:
    rows = [
        ["Pollster", "Polls", "Years", "Raw error", "Raw bias", "Error", "Lean", "Noise", "Herding"]
    ]
    for firm in rows_of(table.head(top)):
        herding: str = "-" if pd.isna(firm["scatter"]) else f"{firm['scatter']:.2f}"
        rows.append(
            [
                printable(firm["pollster"]),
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
    election, is_duel = forecast.election, check.is_duel
    toward = f" toward {check.party}" if is_duel else ", party by party"
    lines = [
        f"{election.title or election.name}, as of {wording.day(forecast.as_of)}",
        "",
        f"Each of {overall['polls']:,} polls against what the others predict, in sds{toward}:",
        f"  the scatter is {overall['scatter']:.2f} (expect 1), and {overall['beyond']:.1%} are "
        "beyond 1.96 (expect 5%).",
    ]
    if not is_duel:
        lines.append(f"  The means and tilts below are toward {check.party}.")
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
    for poll in rows_of(far):
        names = [election.label(poll["race"], poll[k]) for k in ("party", "rival") if poll[k]]
        leads = (
            wording.lead(2 * share - 1, *names) if poll["rival"] else f"{names[0]} {percent(share)}"
            for share in (poll["share"], poll["predicted"])
        )
        when = f"{poll['end']:%Y-%m-%d}"
        rows.append([printable(poll["pollster"]), poll["race"], when, *leads, f"{poll['z']:+.1f}"])
    caution = "An error that all the polls share leaves no trace here."
    return [*lines, "", *aligned(rows, right=[5]), "", caution]


def _groups(heading: str, table: pd.DataFrame) -> list[str]:
    """The first few groups, and as many again of the rest that are flagged."""
    rest = table.iloc[MOST_GROUPS:]
    shown = pd.concat([table.head(MOST_GROUPS), rest[rest["flag"] != ""].head(MOST_GROUPS)])
    rows = [[heading, "Polls", "Mean", "Scatter", "Tilt", ""]]
    rows += [
        [
            printable(row[table.columns[0]]),
            f"{row['polls']:,}",
            number(row["mean"], "+.2f"),
            f"{row['scatter']:.2f}",
            number(row["tilt"], "+.1f"),
            row["flag"],
        ]
        for row in rows_of(shown)
    ]
    lines = aligned(rows, right=range(1, 5))
    if hidden := len(table) - len(shown):
        flagged = (table["flag"] != "").sum() - (shown["flag"] != "").sum()
        lines.append(f"  and {hidden:,} more, {flagged or 'none'} of them flagged")
    return lines
