"""Summaries for Jupyter. All text is escaped."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from hustings import wording
from hustings.forecasts.estimate import Estimate

SHOWN_RACES = 10


def signed(fraction: float) -> str:
    """In points, with a sign unless it rounds to nothing.

    >>> signed(0.031), signed(-0.0001)
    ('+3.1', '0.0')
    """
    text = f"{fraction * 100:+.1f}"
    return text if float(text) else "0.0"


def html(lines: Iterable[str], header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Paragraphs above a table."""

    def cells(tag: str, texts: Iterable[str]) -> str:
        return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

    body = "".join(f"<tr>{cells('td', row)}</tr>" for row in rows)
    table = f"<table><thead><tr>{cells('th', header)}</tr></thead><tbody>{body}</tbody></table>"
    # The classes stop Jupyter from reading dollar signs as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">{cells("p", lines)}{table * bool(body)}</div>'
    )


def forecast_html(forecast: Estimate) -> str:
    election, table = forecast.election, forecast.quantities
    contrasts = forecast.contrasts[: len(election.races)]
    closeness = np.abs(contrasts.margins(forecast.by_race("share")))
    rows = []
    for code in np.array(list(election.races))[closeness.argsort(kind="stable")[:SHOWN_RACES]]:
        running = table[table["race"] == code].sort_values("share", ascending=False, kind="stable")
        shown = running.head(1) if len(election.races) > 1 else running
        rows += [
            (
                row["name"],
                election.label(code, row["party"]),
                f"{row['share']:.1%}",
                f"{row['q10']:.1%} to {row['q90']:.1%}",
                wording.chance(row["win"]),
            )
            for row in shown.to_dict("records")
        ]
    lines = [
        f"{election.title or election.name}, as of {wording.day(forecast.as_of)}, from "
        f"{wording.count(forecast.polls_used, 'poll')}.",
        *([forecast.scenario.sentence] if forecast.scenario else []),
        forecast.headline,
        *(f"Note: {note}" for note in forecast.notes),
    ]
    first = "Closest races" if len(election.races) > SHOWN_RACES else "Race"
    return html(lines, (first, "Who", "Share", "80% range", "Chance of most votes"), rows)
