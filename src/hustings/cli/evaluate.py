"""`hustings backtest`, `score`, `pollsters` and `check`."""

import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings.cli import account
from hustings.cli.options import (
    AsOfOption,
    ElectionArgument,
    JsonOption,
    ParametersOption,
    PollsOption,
    SeedOption,
    make_forecast,
)
from hustings.cli.poll_options import ReaderOptions, reader_options, reads_polls
from hustings.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from hustings.evaluate import Backtest
    from hustings.polls import Polls

app = typer.Typer()

DAYS = re.compile(r"([0-9]{1,4})(?:(?:-|\.\.)([0-9]{1,4})(?::([1-9][0-9]{0,3}))?)?")
ELECTIONS_HELP = "Built-in names, such as us-president-2016, or TOML files."

ElectionsArgument = Annotated[list[str], typer.Argument(metavar="ELECTION...", help=ELECTIONS_HELP)]
DaysOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="N,N|A-B[:STEP]",
        help="Days before the election: 0,30,60 or 0-150, or 0-150:10 for every tenth.",
    ),
]
ResultsOption = Annotated[
    str | None,
    typer.Option(metavar="PATH", help="A file of results. By default, the public results."),
]
PeersOption = Annotated[
    bool, typer.Option("--peers/--no-peers", help="Whether to score others on the same days.")
]
OutOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Write the CSV tables, and any charts, to this folder."),
]


@app.command()
@reads_polls()
def backtest(
    elections: ElectionsArgument,
    days: DaysOption = None,
    polls: PollsOption = None,
    results: ResultsOption = None,
    forecasts: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Your own forecasts, to score too. Repeatable."),
    ] = None,
    parameters: ParametersOption = None,
    peers: PeersOption = True,
    seed: SeedOption = 0,
    out: OutOption = None,
    as_json: JsonOption = False,
    *,
    options: ReaderOptions,
) -> None:
    """Replay past elections, by default on election eve, and score the forecasts."""
    from hustings import evaluate

    horizons = _parse_days(days or ["0"])
    result = evaluate.backtest(
        elections,
        days=horizons,
        parameters=parameters,
        peers=peers,
        polls=_own_polls(elections, polls, options),
        results=results,
        forecasts=forecasts or None,
        seed=seed,
    )
    _report(result, out, as_json, inputs=[*(polls or ()), *(forecasts or ()), results])


@app.command()
def score(
    file: Annotated[
        str, typer.Argument(metavar="PATH", help="Forecasts: `race`, and `win` or `share`.")
    ],
    elections: ElectionsArgument,
    days: DaysOption = None,
    results: ResultsOption = None,
    peers: PeersOption = True,
    out: OutOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a file of your own forecasts, by default on each of its days."""
    from hustings import evaluate

    horizons = _parse_days(days) if days else None
    result = evaluate.score(file, elections, days=horizons, results=results, peers=peers)
    _report(result, out, as_json, inputs=[file, results])


@app.command()
@reads_polls()
def pollsters(
    elections: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ELECTION]...", help=f"{ELECTIONS_HELP} By default, the public record."
        ),
    ] = None,
    before: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Use only the elections certified before this day."),
    ] = None,
    name: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Show the firms with this in their name. Repeatable."),
    ] = None,
    party: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Toward whom to measure. By default a leader."),
    ] = None,
    rival: Annotated[
        str | None, typer.Option(metavar="NAME", help="Against whom. By default the largest other.")
    ] = None,
    top: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many to show, most polls first.")
    ] = 25,
    polls: PollsOption = None,
    results: ResultsOption = None,
    out: OutOption = None,
    as_json: JsonOption = False,
    *,
    options: ReaderOptions,
) -> None:
    """Each pollster's record: its error, its lean, and whether it herds."""
    from hustings import evaluate
    from hustings.cli.evaluate_text import record_lines
    from hustings.evaluate.records import FORMAT, of_firms
    from hustings.forecasts import exports

    own = _own_polls(elections or [], polls, options)
    records = evaluate.pollster_records(
        elections or None, before=before, polls=own, results=results, party=party, rival=rival
    )
    table = (of_firms(records, name) if name else records).reset_index()
    sides = records.attrs["sides"]
    _write(out, {"pollsters": table}, {}, inputs=[*(polls or ()), results])
    document: dict[str, Any] = {"format": FORMAT, "toward": sides[0], "against": sides[1]}
    document["pollsters"] = exports.records(table)
    _show(document if as_json else record_lines(table, sides, top=top))


@app.command()
@reads_polls()
def check(
    election: ElectionArgument,
    polls: PollsOption = None,
    as_of: AsOfOption = None,
    parameters: ParametersOption = None,
    out: OutOption = None,
    as_json: JsonOption = False,
    *,
    options: ReaderOptions,
) -> None:
    """Check a forecast's fit to its polls: residuals by pollster, mode and time."""
    from hustings import evaluate
    from hustings.cli.evaluate_text import check_lines

    made = make_forecast(election, polls, options, as_of=as_of, parameters=parameters)
    result = evaluate.check(made)
    if out is not None:
        from hustings.charts.evaluate import residuals

        _write(out, result.tables(), {"residuals": residuals(result)}, inputs=polls or ())
    _show(result.to_dict() if as_json else check_lines(result))


def _parse_days(entries: Iterable[str]) -> list[int]:
    """
    >>> _parse_days(["0, 30", "60-120:30"])
    [0, 30, 60, 90, 120]
    """
    days: list[int] = []
    for entry in entries:
        for part in entry.split(","):
            found = DAYS.fullmatch(part.strip())
            if not found:
                raise InputError(
                    f"--days {entry}: write days before the election as 0,30,60 or as 0-150."
                )
            near, far = sorted([int(found[1]), int(found[2] or found[1])])
            days += range(near, far + 1, int(found[3] or 1))
    return days


def _own_polls(
    elections: Sequence[str], paths: Sequence[str] | None, options: ReaderOptions
) -> "dict[str, Polls] | None":
    """The files read once for each election, since one file may hold several years."""
    if not paths and options == reader_options():
        return None
    read = [make_forecast(election, paths, options).polls for election in elections]
    return {polls.election: polls for polls in read}


def _report(
    result: "Backtest", out: Path | None, as_json: bool, *, inputs: Iterable[str | None]
) -> None:
    from hustings.cli.backtest_text import backtest_lines

    if out is not None:
        from hustings.charts import evaluate as draw

        charts: dict[str, Any] = {}
        if len(result.calibration):
            charts["calibration"] = draw.calibration(result)
        if len(result.coverage):
            charts["coverage"] = draw.coverage(result)
        for name in ("brier", "rmse") if result.scores["days"].nunique() > 1 else ():
            if result.scores[name].notna().any():
                charts[f"{name}_by_horizon"] = draw.score_by_horizon(result, score=name)
        _write(out, result.tables(), charts, inputs=inputs)
    _show(result.to_dict() if as_json else backtest_lines(result))
    account.print_notes(result.notes)


def _write(
    folder: Path | None,
    tables: "Mapping[str, pd.DataFrame]",
    charts: Mapping[str, Any],
    *,
    inputs: Iterable[str | None],
) -> None:
    from hustings.output import csv_text, write_files

    if folder is None:
        return
    files = {f"{name}.csv": csv_text(table) for name, table in tables.items()}
    for name, chart in charts.items():
        picture = io.StringIO()
        chart.save(picture, format="svg")
        files[f"{name}.svg"] = picture.getvalue()
    write_files(folder, files, inputs=[path for path in inputs if path])
    typer.echo(f"Wrote {', '.join(files)} to {folder}.", err=True)


def _show(content: dict[str, Any] | list[str]) -> None:
    is_json = isinstance(content, dict)
    typer.echo(json.dumps(content, allow_nan=False) if is_json else "\n".join(content))
