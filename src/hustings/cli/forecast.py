"""`hustings forecast`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings.cli import account
from hustings.cli.options import (
    AsOfOption,
    ElectionArgument,
    JsonOption,
    ParametersOption,
    PollsOption,
    SeedOption,
    StyleOption,
    check_style,
    make_forecast,
)
from hustings.cli.poll_options import ReaderOptions, reads_polls

if TYPE_CHECKING:
    from hustings.forecasts import Forecast

app = typer.Typer()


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
    from hustings.forecasts import exports
    from hustings.output import write_files
    from hustings.report.assembly import forecast_files

    files = forecast_files(result, style=style)
    write_files(folder, files, inputs=inputs, outdates=exports.TREND_FILES)
