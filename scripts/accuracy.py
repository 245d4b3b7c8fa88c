"""Rewrite the tables of docs/accuracy.md from backtests of the shipped vintages."""

import re
from pathlib import Path

import pandas as pd

from hustings import evaluate, load_parameters

PAGE = Path(__file__).parents[1] / "docs" / "accuracy.md"
PRESIDENT = [f"us-president-{year}" for year in (2008, 2012, 2016, 2020)]
CONGRESS = [f"us-{o}-{y}" for o in ("senate", "governor", "house") for y in range(2018, 2025, 2)]
LATEST = "us-president-2024"
COLUMNS = {
    "brier": ("Brier", "{:.4f}"),
    "brier_weighted": ("weighted", "{:.4f}"),
    "log_score": ("log", "{:.3f}"),
    "crps": ("CRPS", "{:.2f}"),
    "rmse": ("RMSE", "{:.2f}"),
    "bias": ("bias", "{:+.2f}"),
    "cover80": ("in 80%", "{:.0%}"),
    "cover95": ("in 95%", "{:.0%}"),
    "joint_log": ("joint", "{:.2f}"),
}
# The elections, the score, release 0.1.0's figure, FiveThirtyEight's model, and the goal.
GOALS = {
    "President 2008-2020, Brier": (PRESIDENT, "brier", 0.0350, "", 0.0320),
    "President 2008-2020, RMSE": (PRESIDENT, "rmse", 2.30, "", 2.22),
    "President 2008-2024, Brier": ([*PRESIDENT, LATEST], "brier", 0.0308, "", 0.0290),
    "Senate 2018, Brier": (["us-senate-2018"], "brier", 0.0530, " deluxe", 0.0473),
    "Senate 2024, Brier": (["us-senate-2024"], "brier", 0.0334, "", 0.0289),
    "Governors 2018, Brier": (["us-governor-2018"], "brier", 0.0702, " classic", 0.0696),
    "House 2018, Brier": (["us-house-2018"], "brier", 0.0357, " lite", 0.0310),
}
SWITCHED_OFF = {
    "slope of error on lean": {"error.lean_slope": 0},
    "persistence of a race's error": {"error.persistence": 0},
    "larger error in lopsided races": {"error.lopsided": 0},
    "pollsters' records": {"pollsters": {}},
    "trust in firms that keep polling": {"polling.frequent": 0},
    "larger error where many are undecided": {"error.undecided": 0},
    "heavy tail": {"error.tail": 0},
    "house effects": {"pollsters": {}, "polling.house": 0, "polling.house_race": 0},
    "national fundamentals": {"fundamentals.national": 2},
}


def markdown(header, rows):
    return "\n".join(
        f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)
    )


def shown(score, value):
    return "" if pd.isna(value) else COLUMNS[score][1].format(value)


def scored(label, rows, scores=tuple(COLUMNS)):
    """A table from pairs of a name and a row of scores."""
    body = [[name, *(shown(score, row[score]) for score in scores)] for name, row in rows]
    return markdown([label, *(COLUMNS[score][0] for score in scores)], body)


def by(table, column):
    return [(row[column], row) for row in table.to_dict("records")]


def covered(result, column):
    rows = {}
    for row in result.coverage.query("election == 'all'").to_dict("records"):
        cell = f"{row['covered']:.0%} ({row['low']:.0%} to {row['high']:.0%})"
        rows.setdefault(row[column], []).append(cell)
    return markdown([column, "in 80%", "in 95%"], [[key, *cells] for key, cells in rows.items()])


def gaps(result):
    rows = [
        [
            row["forecaster"],
            COLUMNS[row["score"]][0],
            row["elections"],
            *(shown(row["score"], row[key]) for key in ("ours", "theirs")),
            " to ".join(shown(row["score"], row[key]) for key in ("low", "high")),
        ]
        for row in result.comparisons.query(
            "days == 0 and score in ('brier', 'rmse') and elections > 1"
        ).to_dict("records")
    ]
    return markdown(["against", "score", "elections", "ours", "theirs", "gap, 95% interval"], rows)


def terms():
    shipped = {name: load_parameters(name) for name in PRESIDENT}
    variants = {"as shipped": shipped}
    variants["`starting` parameters"] = "starting"
    for label, changes in SWITCHED_OFF.items():
        variants[f"no {label}"] = {name: each.replace(changes) for name, each in shipped.items()}
    rows = [
        (label, evaluate.backtest(PRESIDENT, parameters=parameters, peers=False).means.iloc[0])
        for label, parameters in variants.items()
    ]
    return scored("model", rows, ("brier", "rmse", "cover80", "cover95", "joint_log"))


def goals(scores):
    rows = []
    for label, (elections, score, before, model, goal) in GOALS.items():
        own = scores[scores["election"].isin(elections)].groupby("forecaster")[score]
        means = own.mean().where(own.count() == len(elections))
        figures = means["hustings"], before, means.get(f"FiveThirtyEight{model}"), goal
        verdict = "Met" if means["hustings"] < goal else "**Missed**"
        rows.append([label, *(shown(score, figure) for figure in figures), verdict])
    return markdown(["", "hustings", "0.1.0", "FiveThirtyEight", "goal: below", "result"], rows)


def tables():
    president = evaluate.backtest(PRESIDENT, days=(0, 30, 60, 120))
    congress = evaluate.backtest(CONGRESS)
    latest = evaluate.backtest(LATEST)
    ours, eve = "forecaster == 'hustings'", "days == 0"
    seats = congress.seats.to_dict("records")
    briers = congress.scores.query("election.str.endswith('2018')")
    briers = briers.pivot(index="forecaster", columns="office", values="brier").dropna()
    sixty = president.scores.query("days == 60 and election == 'us-president-2020'")
    presidents = pd.concat([president.scores.query(eve), latest.scores])
    return {
        "goals": goals(pd.concat([presidents, congress.scores])),
        "eve": scored(
            "forecaster", by(president.means.query(f"{eve} and elections == 4"), "forecaster")
        ),
        "years": scored("election", by(presidents.query(ours), "election")),
        "gaps": gaps(president),
        "horizons": scored(
            "days", by(president.means.query(ours), "days"), ("brier", "crps", "rmse")
        ),
        "sixty": scored("forecaster", by(sixty, "forecaster"), ("brier", "rmse")),
        "coverage": covered(president, "days"),
        "terms": terms(),
        "midterms": markdown(
            ["forecaster", *briers.columns],
            [[name, *(shown("brier", v) for v in row)] for name, row in briers.iterrows()],
        ),
        "congress": scored(
            "election",
            by(congress.scores.query(ours), "election"),
            ("brier", "rmse", "bias", "cover80", "cover95", "joint_log"),
        ),
        "congress-coverage": covered(congress, "office"),
        "seats": markdown(
            ["election", "expected", "80% interval", "95% interval", "won"],
            [
                [
                    row["election"],
                    f"{row['seats']:.1f}",
                    f"{row['q10']:.0f} to {row['q90']:.0f}",
                    f"{row['q025']:.0f} to {row['q975']:.0f}",
                    f"{row['actual']:.0f}",
                ]
                for row in seats
            ],
        ),
    }


def rewrite(page, blocks):
    text = page.read_text("utf-8")
    for name, table in blocks.items():
        block = f"<!-- {name} -->\n{table}\n<!-- end -->"
        text = re.sub(f"<!-- {name} -->.*?<!-- end -->", block, text, flags=re.DOTALL)
    page.write_text(text, "utf-8")


if __name__ == "__main__":
    rewrite(PAGE, tables())
