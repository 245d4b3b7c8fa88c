"""Charts for the classical methods. Shares and leads go in as fractions, and show as percent."""

import json

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from hustings import wording
from hustings.charts.style import HEIGHT, INK, SECOND, WIDTH, colours, styled
from hustings.errors import InputError
from hustings.inference import Estimate, SamplingDistribution, Trend, checks
from hustings.inference.checks import Array, Column
from hustings.inference.results import figure, percent

MOST_BARS = 60
MOST_QUANTILES = 500
ROW_HEIGHT = 17


def _chart(table: pd.DataFrame) -> alt.Chart:
    # Inline values, because Altair refuses to show a data frame of more than 5,000 rows.
    return alt.Chart({"values": json.loads(table.to_json(orient="records", date_format="iso"))})


def _rule(channel: str, at: float) -> alt.Chart:
    line = _chart(pd.DataFrame({"at": [at]})).mark_rule(color=INK, strokeDash=[4, 3])
    rule: alt.Chart = line.encode(x="at:Q") if channel == "x" else line.encode(y="at:Q")
    return rule


def _finish(
    layers: list[alt.Chart], title: str, subtitle: str, height: int = HEIGHT
) -> alt.LayerChart:
    heading = alt.Title(title, subtitle=subtitle)
    return styled(alt.LayerChart(layer=layers, title=heading, width=WIDTH, height=height))


def _axis(as_percent: bool) -> alt.Axis:
    return alt.Axis(format="~%" if as_percent else "~r", tickCount=8)


def _histogram(values: Array, edges: Array) -> pd.DataFrame:
    share = np.histogram(values, edges)[0] / len(values)
    return pd.DataFrame({"low": edges[:-1], "high": edges[1:], "share": share})


def _bars(bins: pd.DataFrame, x: alt.X, title: str) -> alt.Chart:
    bars: alt.Chart = (
        _chart(bins)
        .mark_rect(stroke="white", strokeWidth=0.5)
        .encode(
            x, alt.X2("high:Q"), alt.Y("share:Q", title=title, axis=_axis(True)), y2=alt.datum(0)
        )
    )
    return bars


def intervals(
    estimates: Estimate, truth: float, *, most: int = 100, as_percent: bool = True
) -> alt.LayerChart:
    """The first `most` of many intervals, coloured by whether they hold the truth.

    Args:
        estimates: Many intervals, such as those of a `Coverage`.
        truth: The true value.
        most: How many to draw.
        as_percent: False for data that are not fractions, such as heights.

    Returns:
        The Altair chart.

    Examples:
        >>> from hustings import inference
        >>> chart = intervals(inference.share_coverage(0.45, 1000).intervals, 0.45)
    """
    truth = checks.one("truth", checks.numbers("truth", truth))
    held = np.ravel(estimates.covers(truth))
    table = estimates.to_frame().assign(
        number=np.arange(1, len(held) + 1), verdict=np.where(held, "Holds the truth", "Misses")
    )[: checks.count("most", most)]
    base = _chart(table).encode(
        alt.X("number:Q", title="Sample", axis=alt.Axis(grid=False, tickMinStep=1)).scale(
            domain=[0, len(table) + 1], nice=False
        ),
        alt.Color("verdict:N", title=None, scale=colours(["Holds the truth", "Misses"])),
        tooltip=[alt.Tooltip(f"{name}:Q", format=".4~r") for name in ("value", "low", "high")],
    )
    low = alt.Y("low:Q", title=estimates.what, axis=_axis(as_percent)).scale(zero=False)
    layers = [
        base.mark_rule(strokeWidth=1.5).encode(low, y2="high:Q"),
        base.mark_circle(size=18, opacity=1).encode(y="value:Q"),
        _rule("y", truth),
    ]
    shown = f"The first {len(table)} are shown. " if len(table) < len(held) else ""
    return _finish(
        layers,
        f"{held.sum():,} of {wording.count(len(held), 'interval')} hold the truth",
        f"{shown}At the {percent(estimates.level)} level. The dashed line is the truth.",
    )


def sampling_distribution(
    simulated: SamplingDistribution, *, as_percent: bool = True
) -> alt.LayerChart:
    """A histogram of simulated estimates, under the normal curve that theory predicts.

    Args:
        simulated: From `simulate_shares` or `simulate_means`.
        as_percent: False for data that are not fractions, such as heights.

    Returns:
        The Altair chart.

    Examples:
        >>> from hustings import inference
        >>> chart = sampling_distribution(inference.simulate_shares(0.45, 100))
    """
    distinct = np.unique(simulated.draws.round(12))
    if len(distinct) < 2:
        raise InputError("The simulated estimates are all the same, so there is nothing to draw.")
    # Shares come in steps of 1/n. Bars that held unequal numbers of steps would look like a comb.
    step, extent = np.diff(distinct).min(), np.ptp(distinct)
    width = step * np.ceil(extent / step / MOST_BARS * 1.5)
    edges = distinct[0] - step / 2 + width * np.arange(int((extent + step / 2) / width) + 2)
    at = np.linspace(edges[0], edges[-1], 200)
    density = np.exp(-(((at - simulated.truth) / simulated.se) ** 2) / 2) / np.sqrt(2 * np.pi)
    curve = pd.DataFrame({"low": at, "share": density * width / simulated.se})
    x = alt.X("low:Q", title="Estimate", axis=_axis(as_percent)).scale(zero=False, nice=False)
    layers = [
        _bars(_histogram(simulated.draws, edges), x, "Share of samples"),
        _chart(curve).mark_line(color=SECOND).encode(x, y="share:Q"),
        _rule("x", simulated.truth),
    ]
    return _finish(
        layers,
        f"Estimates from {len(simulated.draws):,} samples",
        "The curve is the normal approximation. The dashed line is the truth.",
    )


def qq(values: ArrayLike) -> alt.LayerChart:
    """Quantiles of `values` against those of a normal curve with their mean and sd.

    Args:
        values: The numbers, such as simulated estimates.

    Returns:
        The Altair chart.

    Examples:
        >>> chart = qq([0.41, 0.44, 0.45, 0.47, 0.52])
    """
    ordered = np.sort(checks.sample("values", values, fewest=3))
    normal = special.ndtri((np.arange(len(ordered)) + 0.5) / len(ordered))
    rows = np.arange(len(ordered))
    if len(rows) > MOST_QUANTILES:
        # Evenly along the axis, not by rank, so that the tails keep every point.
        rows = np.unique(normal.searchsorted(np.linspace(normal[0], normal[-1], MOST_QUANTILES)))
    line = ordered.mean() + ordered.std(ddof=1) * normal
    base = _chart(pd.DataFrame({"normal": normal, "value": ordered, "line": line}).iloc[rows])
    x = alt.X("normal:Q", title="Normal quantile", axis=_axis(False))
    y = alt.Y("value:Q", title="Observed quantile").scale(zero=False)
    layers = [
        base.mark_line(color=SECOND).encode(x, y="line:Q"),
        base.mark_circle(size=22).encode(x, y),
    ]
    return _finish(
        layers, f"{len(ordered):,} values against the normal curve", "Normal data follow the line."
    )


def _strips(
    values: Array, names: ArrayLike, axis: str, title: str, subtitle: str
) -> alt.LayerChart:
    table = pd.DataFrame({"name": names, "value": values})
    means = table.groupby("name", as_index=False).mean()
    y = alt.Y("name:N", title=None, axis=alt.Axis(grid=True, labelLimit=280, ticks=False)).scale(
        domain=means.sort_values("value", ascending=False)["name"].tolist()
    )
    x = alt.X("value:Q", title=axis, axis=_axis(True))
    tooltip = [alt.Tooltip("name:N"), alt.Tooltip("value:Q", format="+.1%")]
    layers = [
        _chart(table).mark_circle(size=45, opacity=0.45).encode(x, y, tooltip=tooltip),
        _chart(means).mark_tick(color=SECOND, thickness=3, opacity=1).encode(x, y, tooltip=tooltip),
        _rule("x", 0),
    ]
    return _finish(layers, title, subtitle, height=ROW_HEIGHT * max(len(means), 4))


def spread_by_pollster(leads: ArrayLike, pollsters: Column) -> alt.LayerChart:
    """Each poll's lead, a row a pollster, in the order of their means.

    Args:
        leads: Each poll's lead, as a fraction.
        pollsters: Each poll's pollster.

    Returns:
        The Altair chart.

    Examples:
        >>> chart = spread_by_pollster([0.05, 0.03, -0.01], ["Acme", "Acme", "Best"])
    """
    values = checks.fractions("leads", checks.sample("leads", leads), lowest=-1)
    names = checks.labels("pollsters", pollsters)
    checks.paired(leads=leads, pollsters=pollsters)
    return _strips(
        values, names, "Lead", "The lead, by pollster", "A dot is a poll; a bar is the firm's mean."
    )


def errors_by_race(errors: ArrayLike, races: Column) -> alt.LayerChart:
    """Each poll's error, a row a state or other race, in the order of their means.

    Args:
        errors: Each poll's error, as a fraction.
        races: Each poll's race.

    Returns:
        The Altair chart.

    Examples:
        >>> chart = errors_by_race([0.05, 0.03, -0.01], ["North", "North", "South"])
    """
    values, names = checks.sample("errors", errors), checks.labels("races", races)
    checks.paired(errors=errors, races=races)
    return _strips(
        values,
        names,
        "Poll's lead minus the result",
        "Poll errors, by race",
        "A dot is a poll; a bar is the race's mean. To the right, the first side was overrated.",
    )


def trend(fitted: Trend, *, as_percent: bool = True) -> alt.LayerChart:
    """Polls over time, with each series' loess curve and band.

    Args:
        fitted: From `inference.trend`.
        as_percent: False for data that are not fractions, such as heights.

    Returns:
        The Altair chart.

    Examples:
        >>> from hustings import inference
        >>> leads = [0.01, 0.03, 0.02, 0.05, 0.04, 0.06, 0.05, 0.08]
        >>> chart = trend(inference.trend(range(8), leads, span=1))
    """
    names = fitted.curve["series"].unique().tolist()
    if pd.api.types.is_numeric_dtype(fitted.curve["date"]):
        x = alt.X("date:Q", title="Time").scale(zero=False, nice=False)
    else:
        x = alt.X("date:T", title=None, axis=alt.Axis(tickCount=8))
    legend = alt.Legend(symbolOpacity=1) if len(names) > 1 else None
    colour = alt.Color("series:N", title=None, scale=colours(names), legend=legend)
    y = alt.Y("value:Q", title=None if legend else names[0], axis=_axis(as_percent)).scale(
        zero=False
    )
    curve = _chart(fitted.curve)
    layers = [
        _chart(fitted.polls).mark_circle(size=18, opacity=0.25).encode(x, y, colour),
        curve.mark_area(opacity=0.25).encode(x, colour, alt.Y("low:Q").stack(None), y2="high:Q"),
        curve.mark_line(strokeWidth=2.5).encode(x, y, colour),
    ]
    return _finish(
        layers,
        f"The trend in {wording.count(len(fitted.polls) // len(names), 'poll')}",
        f"Loess, span {fitted.span:g}. The {percent(fitted.level)} band leaves out any error "
        "that the polls share.",
    )


def prior_sensitivity(table: pd.DataFrame, *, as_percent: bool = True) -> alt.LayerChart:
    """The chance of a win against the prior's sd, from `inference.prior_sensitivity`.

    Args:
        table: From `inference.prior_sensitivity`.
        as_percent: False for data that are not fractions, such as heights.

    Returns:
        The Altair chart.

    Examples:
        >>> from hustings import inference
        >>> chart = prior_sensitivity(inference.prior_sensitivity(0.02, 0.01, prior_sd=[0.01, 0.1]))
    """
    if not {"prior_mean", "prior_sd", "bias_sd", "win"} <= set(table.columns):
        raise InputError("table must be the one that inference.prior_sensitivity returns.")

    def shown(value: float) -> str:
        return percent(value) if as_percent else figure(value)

    cases = [
        f"Prior mean {shown(mean)}, bias sd {shown(bias)}"
        for mean, bias in zip(table["prior_mean"], table["bias_sd"], strict=True)
    ]
    lines = (
        _chart(table.assign(case=cases))
        .mark_line(point=alt.OverlayMarkDef(size=16))
        .encode(
            alt.X("prior_sd:Q", title="Standard deviation of the prior", axis=_axis(as_percent)),
            alt.Y("win:Q", title="Chance of a win", axis=_axis(True)).scale(domain=[0, 1]),
            alt.Color("case:N", title=None, scale=colours(list(dict.fromkeys(cases)))).legend(
                columns=2, labelLimit=260
            ),
            tooltip=["case:N", "prior_sd:Q", alt.Tooltip("win:Q", format=".1%")],
        )
    )
    return _finish([lines], "How much the prior matters", "A narrow prior overrules the polls.")


def electors(
    draws: ArrayLike,
    *,
    to_win: int,
    candidate: str = "The first candidate",
    result: int | None = None,
) -> alt.LayerChart:
    """The distribution of one candidate's electors or seats, from any model's draws.

    A bar never straddles `to_win`, so the blue area is exactly the chance of winning.

    Args:
        draws: The total in each draw, as whole numbers.
        to_win: The total needed.
        candidate: Whose they are.
        result: What happened, to be marked.

    Returns:
        The Altair chart.

    Examples:
        >>> chart = electors([250, 268, 281, 303, 332], to_win=270, result=233)
    """
    totals = checks.counts("draws", checks.sample("draws", draws))
    to_win = checks.count("to_win", to_win)
    lowest, highest = min(totals.min(), to_win - 1), max(totals.max(), to_win)
    width = int(highest - lowest) // MOST_BARS + 1
    steps = np.arange((lowest - to_win) // width, (highest - to_win) // width + 2)
    bins = _histogram(totals.astype(float), to_win - 0.5 + width * steps)
    sides = [f"{to_win} or more", f"Fewer than {to_win}"]
    bins["side"] = np.where(bins["high"] > to_win, *sides)
    x = alt.X("low:Q", title="Electors", axis=alt.Axis(grid=False, tickMinStep=1, format="d"))
    bars = _bars(bins, x.scale(zero=False, nice=False), "Share of simulations").encode(
        alt.Color("side:N", title=None, scale=colours(sides)),
        tooltip=["side:N", alt.Tooltip("share:Q", format=".1%")],
    )
    layers = [bars, _rule("x", to_win - 0.5)]
    if result is not None:
        result = checks.count("result", result, lowest=0)
        mark = _chart(pd.DataFrame({"at": [result], "label": [f"Result: {result}"]}))
        layers += [
            mark.mark_rule(color=INK, strokeWidth=2).encode(x="at:Q"),
            mark.mark_text(color=INK, dy=-8).encode(x="at:Q", y=alt.value(0), text="label:N"),
        ]
    return _finish(
        layers,
        f"{candidate} wins in {wording.chance(float(np.mean(totals >= to_win)))} of simulations",
        f"{totals.mean():.0f} electors on average, in {wording.count(len(totals), 'draw')}.",
    )
