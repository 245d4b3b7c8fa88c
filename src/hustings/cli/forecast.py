"""`hustings forecast`, and the way from arguments to a Forecast that other commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings.cli import account
from hustings.cli.poll_options import ReaderOptions, reads_polls, refuse_idle
from hustings.errors import InputError

if TYPE_CHECKING:
    from hustings.forecasts import Forecast

app = typer.Typer()

ElectionArgument = Annotated[
    str,
    typer.Argument(
        metavar="ELECTION", help="A built-in name, such as us-president-2016, or a TOML file."
    ),
]
PollsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--polls",
        metavar="PATH",
        help="A poll file or URL; - is standard input. Repeatable. By default, the public polls.",
    ),
]
AsOfOption = Annotated[
    str | None,
    typer.Option(
        "--as-of",
        metavar="DATE",
        help="Use only what was known on this day, such as 2020-10-01. "
        "By default today, or election day if that is past.",
    ),
]
ParametersOption = Annotated[
    str | None,
    typer.Option(
        "--parameters",
        metavar="NAME|FILE",
        help="Other parameters than the latest fitted before the as-of date.",
    ),
]
SeedOption = Annotated[int, typer.Option("--seed", metavar="N", help="For the random draws.")]
StyleOption = Annotated[
    Path | None,
    typer.Option("--style", metavar="FILE", help="The page's name, colours, fonts and words."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]


def make_forecast(
    election: str,
    polls: Sequence[str] | None,
    options: ReaderOptions,
    *,
    as_of: str | None = None,
    parameters: str | None = None,
    seed: int = 0,
) -> "Forecast":
    """The forecast that these arguments describe."""
    from hustings.datasets import read_polls
    from hustings.elections import load_election
    from hustings.elections.nominations import nominated_by
    from hustings.forecasts import forecast
    from hustings.forecasts.inputs import forecast_day

    contest = load_election(election)
    day, read = forecast_day(contest, as_of), None
    if polls:
        read = read_polls(polls, election=nominated_by(contest, day), **options)
    else:
        refuse_idle(options)
    return forecast(contest, read, as_of=day, parameters=parameters, seed=seed)


def check_style(style: Path | None, out: Path | None) -> None:
    if style is not None and out is None:
        raise InputError("--style is for the page. Add --out DIR, which writes one.")


@app.command("forecast")
@reads_polls()
def show_forecast(
    election: ElectionArgument,
    polls: PollsOption = None,
    as_of: AsOfOption = None,
    given: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RACE=PARTY",
            help="A what-if: PA=rep, US=dem:52, WI=dem:48..50, miss=rep:3, miss=2020, or for a "
            "threshold fdp=misses. Repeatable.",
        ),
    ] = None,
    coalition: Annotated[
        list[str] | None,
        typer.Option(metavar="A+B", help="Also give these parties' chance together. Repeatable."),
    ] = None,
    parameters: ParametersOption = None,
    seed: SeedOption = 0,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the page, CSV tables and JSON to this folder."),
    ] = None,
    style: StyleOption = None,
    as_json: JsonOption = False,
    *,
    options: ReaderOptions,
) -> None:
    """Forecast an election: every race's vote and win chance, and the overall outcome."""
    from hustings.cli.terminal import forecast_lines
    from hustings.forecasts import coalitions, exports, parse_given

    check_style(style, out)
    result = make_forecast(election, polls, options, as_of=as_of, parameters=parameters, seed=seed)
    if coalition:
        result = result.refitted(election=coalitions.with_coalitions(result.election, coalition))
    if given:
        result = result.given(parse_given(result.election, given))
    text = exports.json_text(result) if as_json else "\n".join([*forecast_lines(result), ""])
    if out is not None:
        _publish(result, out, polls or (), style)
    typer.echo(text, nl=False)
    account.print_notes(result.notes)
    if out is not None:
        typer.echo(f"Wrote {out / 'index.html'}, with the tables and JSON beside it.", err=True)


def _publish(result: "Forecast", folder: Path, inputs: Sequence[str], style: Path | None) -> None:
    from hustings.forecasts import exports, saving
    from hustings.output import write_files
    from hustings.report import page

    tables = exports.tables(result)
    files = tables | {
        "forecast.json": exports.json_text(result),
        exports.SAVED_NAME: saving.saved_text(result),
        "index.html": page(result, tables=tables, style=style),
    }
    write_files(folder, files, inputs=inputs, outdates=exports.TREND_FILES)
