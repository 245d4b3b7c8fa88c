"""Charts of regressions: the data, the checks and the forecasts."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hustings.charts.style import FIRST, INK, MUTED, colours, styled
from hustings.errors import InputError
from hustings.regression import Check, Prediction, Validation
from hustings.regression.columns import as_frame, complete_rows, numbers, rows

SQUARE = 360
MOST_POINTS = 2000
MOST_INTERVALS = 500


def one_election_against_next(
    data: Any,
    *,
    share: str,
    election: str,
    place: str,
    first: object,
    second: object,
    colour: str | None = None,
) -> alt.LayerChart:
    """Each place's share at one election against another. Points off the diagonal have swung.

    Args:
        data: A table with a row for each place in each election.
        share: The column of shares.
        election: The column that names the election.
        place: The column that names the place.
        first: The election along the bottom.
        second: The election up the side.
        colour: A column to colour the points by.

    Returns:
        The Altair chart.

    Examples:
        >>> data = {"state": list("abcabc"), "year": [1, 1, 1, 2, 2, 2], "vote": range(47, 53)}
        >>> chart = one_election_against_next(
        ...     data, share="vote", election="year", place="state", first=1, second=2
        ... )
    """
    table = as_frame(data)
    complete_rows(table, [election, place, *([colour] if colour else [])])
    sides = []
    for when in (first, second):
        chosen = table.loc[table[election] == when]
        if chosen.empty:
            raise InputError(f"No row has {election} {when!r}. Choose one that is in the data.")
        repeated = chosen.duplicated(place, keep=False).to_numpy()
        if repeated.any():
            raise InputError(f"{place!r} repeats within {when}, in {rows(chosen, repeated)}.")
        chosen = complete_rows(chosen, [share], drop=True)
        side = {"share": numbers(chosen[share]), "kind": chosen[colour or place].astype(str).array}
        sides.append(pd.DataFrame(side, index=pd.Index(chosen[place].astype(str), name="place")))
    points = sides[0].join(sides[1]["share"].rename("next"), how="inner").reset_index()
    if not 3 <= len(points) <= MOST_POINTS:
        raise InputError(
            f"{len(points):,} places have a {share!r} in both elections; "
            f"the chart takes 3 to {MOST_POINTS:,}."
        )
    scale, diagonal = _diagonal(points[["share", "next"]])
    marks = (
        alt.Chart(points)
        .mark_text(fontSize=11)
        .encode(
            alt.X("share:Q", title=f"{share}, {first}", scale=scale),
            alt.Y("next:Q", title=f"{share}, {second}", scale=scale),
            alt.Text("place:N"),
            color=alt.Color("kind:N", title=colour) if colour else alt.value(FIRST),
            tooltip=["place:N", "share:Q", "next:Q"],
        )
    )
    left_out = table.loc[table[election].isin([first, second]), place].nunique() - len(points)
    subtitle = f"Correlation {points['share'].corr(points['next']):.2f}. The line is no change."
    if left_out:
        subtitle += f" Missing from either: {left_out:,}."
    return _square([diagonal, marks], f"{second} against {first}", subtitle)


def predictive_check(check: Check) -> alt.LayerChart:
    """T for a replica against T for the data, a point a draw. The p-value is the share above.

    Args:
        check: From `Fit.check`. Its first 2,000 draws are shown.

    Returns:
        The Altair chart.

    Examples:
        >>> from hustings import regression
        >>> fit = regression.fit("y ~ 1", {"y": [1, 3, 2, 5, 4]}, draws=200)
        >>> chart = predictive_check(fit.check(lambda y, theta: y.max()))
    """
    points = pd.DataFrame({"realised": check.realised, "replicated": check.replicated})
    points = points.head(MOST_POINTS)
    scale, diagonal = _diagonal(points)
    marks = (
        alt.Chart(points)
        .mark_circle(size=14, opacity=0.35, color=FIRST)
        .encode(
            alt.X("realised:Q", title="T for the data", scale=scale),
            alt.Y("replicated:Q", title="T for a replica", scale=scale),
        )
    )
    return _square([marks, diagonal], "Posterior predictive check", check.verdict)


def forecasts_against_results(
    predictions: Mapping[str, Prediction],
    *,
    results: ArrayLike,
    labels: ArrayLike,
    response: str = "Forecast and result",
    level: float = 0.95,
) -> alt.LayerChart:
    """Each model's interval for each row, beside what happened.

    Args:
        predictions: Each model's prediction of the same rows, by name.
        results: What happened in each row.
        labels: Each row's name.
        response: The title of the axis.
        level: The probability within each interval.

    Returns:
        The Altair chart.

    Examples:
        >>> from hustings import regression
        >>> fit = regression.fit("y ~ x", {"x": range(5), "y": [1, 3, 2, 5, 4]})
        >>> predictions = {"line": fit.predict({"x": [5, 6]})}
        >>> chart = forecasts_against_results(predictions, results=[5, 7], labels=["a", "b"])
    """
    observed = np.ravel(np.asarray(results, dtype=float))
    names = [str(label) for label in np.ravel(labels)]
    lengths = {len(observed), len(set(names)), *(len(each.data) for each in predictions.values())}
    if lengths != {len(names)} or not np.isfinite(observed).all():
        raise InputError("results and labels need one value for each row, with no label repeated.")
    tables = {
        name: each.summary(level=level).assign(label=names, result=observed)
        for name, each in predictions.items()
    }
    order = [names[i] for i in np.argsort(-observed)]
    return _intervals(tables, order, response, "Forecasts beside the results", level)


def held_out_errors(validations: Mapping[str, Validation]) -> alt.LayerChart:
    """Each left-out group's mean error, against the range that each model expected for it.

    Args:
        validations: Each model's result from `leave_one_group_out`, by name.

    Returns:
        The Altair chart.

    Examples:
        >>> from hustings import regression
        >>> data = {"year": list("aabbcc"), "y": [1, 3, 2, 5, 4, 4]}
        >>> validation = regression.leave_one_group_out("y ~ 1", data, by="year")
        >>> chart = held_out_errors({"flat": validation})
    """
    if len({(each.by, each.level) for each in validations.values()}) != 1:
        raise InputError("validations must be one or more, with the same by and level.")
    tables = {
        name: each.groups.assign(label=each.groups.index, result=each.groups["mean_error"])
        for name, each in validations.items()
    }
    first = next(iter(validations.values()))
    title = f"The mean error in each {first.by}, predicted from the others"
    return _intervals(
        tables, list(first.groups.index), "Observed less predicted", title, first.level
    )


def _intervals(
    tables: Mapping[str, pd.DataFrame], order: Sequence[str], axis: str, title: str, level: float
) -> alt.LayerChart:
    """A row of intervals for each label, one for each model, with a dot for the result."""
    if not 0 < len(tables) * len(order) <= MOST_INTERVALS:
        raise InputError(
            f"The chart takes 1 to {MOST_INTERVALS} intervals, not {len(tables) * len(order):,}."
        )
    long = pd.concat([table.assign(model=name) for name, table in tables.items()])
    base = alt.Chart(long[["model", "label", "low", "high", "result"]]).encode(
        alt.Y("label:N", title=None, sort=order),
        alt.YOffset("model:N", sort=list(tables), scale=alt.Scale(paddingOuter=0.5)),
    )
    bars = base.mark_rule(strokeWidth=3).encode(
        alt.X("low:Q", title=axis, scale=alt.Scale(zero=False)),
        alt.X2("high:Q"),
        alt.Color("model:N", title=None, scale=colours(list(tables))),
    )
    dots = base.mark_circle(size=24, color=INK, opacity=1).encode(alt.X("result:Q"))
    held = ", ".join(
        f"{name} {table['result'].between(table['low'], table['high']).sum()} of {len(table)}"
        for name, table in tables.items()
    )
    subtitle = f"Dots are what happened. Within the {100 * level:g}% interval: {held}."
    height = max(240, len(order) * (4 + 6 * len(tables)))
    chart = alt.LayerChart(layer=[bars, dots], title=alt.Title(title, subtitle=subtitle))
    return styled(chart.properties(height=height))


def _diagonal(values: pd.DataFrame) -> tuple[alt.Scale, alt.Chart]:
    """One scale for both axes, and the line on which they are equal."""
    low, high = float(values.to_numpy().min()), float(values.to_numpy().max())
    margin = (high - low) / 20 or 1
    ends = [low - margin, high + margin]
    scale = alt.Scale(domain=ends, nice=False, zero=False)
    line = alt.Chart(pd.DataFrame({"end": ends})).mark_line(color=MUTED, strokeWidth=1)
    return scale, line.encode(alt.X("end:Q", scale=scale), alt.Y("end:Q", scale=scale))


def _square(layers: list[alt.Chart], title: str, subtitle: str) -> alt.LayerChart:
    heading = alt.Title(title, subtitle=subtitle)
    return styled(alt.LayerChart(layer=layers, title=heading, width=SQUARE, height=SQUARE))
