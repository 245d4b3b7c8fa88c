"""Charts of a backtest, and of a forecast's residuals."""

import altair as alt
import numpy as np
import pandas as pd

from hustings import wording
from hustings.charts.style import FIRST, GRID, INK, MUTED, SECOND, WIDTH, colours, styled
from hustings.errors import InputError, did_you_mean
from hustings.evaluate import Backtest, Check
from hustings.evaluate.checks import USUAL_Z

PANEL = 170
# Altair refuses more than 5,000 rows in a notebook.
MOST_ROWS = 4500
MOST_HORIZONS = 6
MOST_POLLSTERS = 25
TITLES = {
    "brier": "Brier score",
    "brier_weighted": "Brier score, weighted by seats",
    "log_score": "Log score",
    "crps": "CRPS (points)",
    "rmse": "RMSE of the share (points)",
    "mae": "Mean absolute error of the share (points)",
    "bias": "Bias of the share (points)",
    "cover80": "Inside the 80% interval",
    "cover95": "Inside the 95% interval",
    "energy": "Energy score (points)",
    "joint_log": "Joint log score, per race",
}
PERCENT = alt.Axis(format="%", tickCount=5)
DAYS_LEFT = "Days before the election"


def calibration(backtest: Backtest, *, days: int | None = None) -> alt.FacetChart:
    """How often a party won, against the chance it was given, for each forecaster.

    Offices are pooled.

    Args:
        backtest: From `evaluate.backtest` or `evaluate.score`.
        days: The horizon, by default the nearest to the election.

    Returns:
        The Altair chart.

    Examples:
        >>> from hustings import evaluate
        >>> scored = evaluate.backtest("us-president-2012", days=[0, 30])  # public data
        >>> chart = calibration(scored, days=30)
    """
    table = backtest.calibration
    if table.empty:
        raise InputError("These forecasts give no chances. Add a `win` column to them.")
    days = int(table["days"].min()) if days is None else days
    table = table[table["days"] == days]
    if table.empty:
        raise InputError(f"Nothing was scored at {days} days. Choose one of the backtest's days.")
    sums = table.assign(chance=table["chance"] * table["races"], won=table["won"] * table["races"])
    bins = sums.groupby(["forecaster", "low"], as_index=False)[["races", "chance", "won"]].sum()
    bins = bins.assign(chance=bins["chance"] / bins["races"], won=bins["won"] / bins["races"])
    scale = alt.Scale(domain=[0, 1], padding=10)
    axis = alt.Axis(
        format="%", values=[0, 0.25, 0.5, 0.75, 1], labelOverlap=True, labelSeparation=8
    )
    base = alt.Chart().encode(
        alt.X("chance:Q", title="Chance given", scale=scale, axis=axis),
        alt.Y("won:Q", title="Share won", scale=scale, axis=axis),
    )
    ideal = alt.Chart().mark_rule(color=MUTED, strokeDash=[3, 3])
    ideal = ideal.encode(x=alt.datum(0), y=alt.datum(0), x2=alt.datum(1), y2=alt.datum(1))
    dots = base.mark_circle(opacity=0.8).encode(
        alt.Size("races:Q", title="Races", scale=alt.Scale(range=[15, 300], zero=False)),
        tooltip=[
            "races:Q",
            alt.Tooltip("chance:Q", format=".0%"),
            alt.Tooltip("won:Q", format=".0%"),
        ],
    )
    panels = alt.layer(ideal, base.mark_line(strokeWidth=1), dots, data=bins)
    title = alt.Title(
        f"Calibration, {_when(days)}",
        subtitle="A duel counts once. Races miss together, so dots stray more than size suggests.",
    )
    facet = alt.Facet("forecaster:N", title=None, sort=_forecasters(backtest))
    chart = panels.properties(width=PANEL, height=PANEL).facet(facet, columns=3, title=title)
    with_axes: alt.FacetChart = chart.resolve_axis(x="independent")
    return styled(with_axes)


def coverage(backtest: Backtest) -> alt.FacetChart:
    """The share of results inside the model's intervals, against the range that it would expect.

    Args:
        backtest: From `evaluate.backtest`.

    Returns:
        The Altair chart.

    Examples:
        >>> from hustings import evaluate
        >>> scored = evaluate.backtest("us-president-2012", days=[0, 30])  # public data
        >>> chart = coverage(scored)
    """
    table = backtest.coverage
    if table.empty:
        raise InputError("Only a backtest of the model has simulated coverage. Run `backtest`.")
    days = _spread_out(table["days"], MOST_HORIZONS)
    table = table[table["days"].isin(days)]
    many = table.groupby(["office", "days"])["election"].transform("nunique") > 2
    pooled = table["election"] == "all"
    table = table.assign(
        label=table["election"].mask(
            pooled, ("All: " + table["office"]).replace("All: other", "All")
        ),
        when=table["days"].map(_when),
        interval=table["level"].astype(str) + "% intervals",
        stated=table["level"] / 100,
        outside=~table["covered"].between(table["low"], table["high"]),
    )[many | ~pooled]
    base = alt.Chart().encode(alt.Y("label:N", title=None, sort=list(table["label"].unique())))
    across = alt.X("low:Q", title="Results inside", axis=PERCENT, scale=alt.Scale(domain=[0, 1]))
    layers = (
        base.mark_bar(color=GRID, height=12).encode(across, x2="high:Q"),
        base.mark_tick(color=MUTED, thickness=1.5).encode(x="stated:Q"),
        base.mark_circle(size=70, opacity=1).encode(
            x="covered:Q",
            color=alt.condition("datum.outside", alt.value(SECOND), alt.value(FIRST)),
            tooltip=["label:N", "races:Q", alt.Tooltip("covered:Q", format=".0%")],
        ),
    )
    title = alt.Title(
        "Coverage",
        subtitle="Dots are what happened. If the model is right, 95% fall within their bars.",
    )
    chart = alt.layer(*layers, data=table).properties(width=240, height=alt.Step(20))
    rows = alt.Row("when:N", title=None, sort=[_when(back) for back in days])
    return styled(chart.facet(row=rows, column=alt.Column("interval:N", title=None), title=title))


def score_by_horizon(backtest: Backtest, *, score: str = "brier") -> alt.FacetChart:
    """One score against the days left: a panel an election, and a line a forecaster.

    Args:
        backtest: From `evaluate.backtest` or `evaluate.score`.
        score: A column of `Backtest.scores`.

    Returns:
        The Altair chart.

    Examples:
        >>> from hustings import evaluate
        >>> scored = evaluate.backtest("us-president-2012", days=[0, 30])  # public data
        >>> chart = score_by_horizon(scored, score="rmse")
    """
    if score not in TITLES:
        raise InputError(
            f"There is no score {score!r}.{did_you_mean(score, TITLES)} "
            f"Use one of: {', '.join(TITLES)}."
        )
    table = backtest.scores[["forecaster", "election", "days", score]].dropna()
    if table.empty:
        raise InputError(f"None of these forecasts has the score {score!r}. Choose another.")
    lines = table.groupby(["forecaster", "election"]).ngroups
    table = table[table["days"].isin(_spread_out(table["days"], MOST_ROWS // lines))]
    table = table.assign(points=table.groupby(["forecaster", "election"])["days"].transform("size"))
    names = [name for name in _forecasters(backtest) if name in set(table["forecaster"])]
    base = alt.Chart().encode(
        alt.X("days:Q", title=DAYS_LEFT, scale=alt.Scale(reverse=True, padding=8, nice=False)),
        alt.Y(f"{score}:Q", title=TITLES[score]),
        alt.Color("forecaster:N", title=None, scale=colours(names), legend=alt.Legend(columns=4)),
        tooltip=["forecaster:N", "days:Q", alt.Tooltip(f"{score}:Q", format=".4f")],
    )
    own = alt.FieldEqualPredicate(field="forecaster", equal=backtest.reference)
    line = base.mark_line().encode(strokeWidth=alt.condition(own, alt.value(3), alt.value(1.2)))
    dots = base.mark_circle(size=45, opacity=1).transform_filter("datum.points <= 12")
    chart = alt.layer(line, dots, data=table).properties(width=280, height=PANEL)
    facet = alt.Facet("election:N", title=None, sort=list(table["election"].unique()))
    return styled(chart.facet(facet, columns=2, title=f"{TITLES[score]}, by days left"))


def residuals(check: Check) -> alt.VConcatChart:
    """Each poll's z through time with the weekly mean, and the scatter by pollster and by mode.

    Args:
        check: From `evaluate.check`.

    Returns:
        The Altair chart.

    Examples:
        >>> import hustings
        >>> forecast = hustings.forecast("us-president-2016", as_of="2016-03-01")
        >>> chart = residuals(hustings.evaluate.check(forecast))
    """
    own = check.residuals[check.residuals["party"] == check.party]
    polls = own.tail(MOST_ROWS)[["end", "z", "pollster", "race"]]
    party = check.forecast.election.parties[check.party].name
    weeks = check.by_week[check.by_week["week"] >= polls["end"].min()]
    # Dates are days, not moments, so they are kept out of the reader's time zone.
    time = alt.Scale(type="utc")
    long = polls["end"].max() - polls["end"].min() > pd.Timedelta(days=240)
    axis = alt.Axis(format="%b %Y" if long else "%-d %b", tickCount=7)
    dots = (
        alt.Chart(polls.assign(end=polls["end"].dt.strftime("%Y-%m-%d")))
        .mark_circle(size=14, opacity=0.3 if len(polls) > 300 else 0.7, color=MUTED)
        .encode(
            alt.X("end:T", title=None, scale=time, axis=axis),
            alt.Y("z:Q", title=f"Residual toward {party} (sds)"),
            tooltip=["pollster:N", "race:N", alt.Tooltip("z:Q", format=".1f")],
        )
    )
    middles = (weeks["week"] - pd.Timedelta(days=3)).dt.strftime("%Y-%m-%d")
    mean = alt.Chart(weeks[["mean"]].assign(end=middles)).mark_line(color=FIRST)
    bounds = alt.Chart(pd.DataFrame({"z": [-USUAL_Z, USUAL_Z]}))
    through_time = alt.layer(
        dots,
        bounds.mark_rule(color=INK, strokeDash=[3, 3]).encode(y="z:Q"),
        mean.encode(x="end:T", y="mean:Q"),
    ).properties(
        width=WIDTH,
        height=240,
        title=alt.Title(
            "Each poll against what the others predict",
            subtitle="The line is the weekly mean. About 95% should lie between the dashes.",
            frame="group",
        ),
    )
    tables = {"pollster": check.by_pollster.head(MOST_POLLSTERS), "mode": check.by_mode}
    widest = max(1.0, *(table["scatter"].max() for table in tables.values()))
    groups = [_scatter(table, name, widest) for name, table in tables.items() if len(table) > 1]
    return styled(alt.vconcat(through_time, *groups))


def _scatter(table: pd.DataFrame, grouping: str, widest: float) -> alt.LayerChart:
    labels = table[grouping] + " (" + table["polls"].map("{:,}".format) + ")"
    rows = table.assign(label=labels, flagged=table["flag"] != "")
    scale = alt.Scale(domain=[0, 1.15 * widest])
    base = alt.Chart(rows[["label", "scatter", "flag", "flagged"]]).encode(
        alt.X("scatter:Q", title="Root mean square residual (1 is as expected)", scale=scale),
        alt.Y("label:N", title=None, sort=None, axis=alt.Axis(labelLimit=300)),
        color=alt.condition("datum.flagged", alt.value(SECOND), alt.value(FIRST)),
    )
    one = alt.Chart(pd.DataFrame({"scatter": [1]})).mark_rule(color=MUTED).encode(x="scatter:Q")
    flags = base.mark_text(align="left", dx=8, fontSize=11).encode(text="flag:N")
    chart = alt.LayerChart(layer=[one, base.mark_circle(size=60, opacity=1), flags])
    title = alt.Title(f"By {grouping} (polls)", frame="group")
    return chart.properties(width=WIDTH, height=alt.Step(17), title=title)


def _spread_out(days: "pd.Series[int]", most: int) -> list[int]:
    """Up to `most` of the horizons, evenly spaced, with the nearest and the furthest."""
    every = np.unique(days)
    places = np.linspace(0, len(every) - 1, min(max(most, 2), len(every))).round().astype(int)
    return [int(back) for back in every[places]]


def _forecasters(backtest: Backtest) -> list[str]:
    return list(backtest.scores["forecaster"].unique())


def _when(days: int) -> str:
    return f"{wording.count(days, 'day')} out" if days else "election eve"
