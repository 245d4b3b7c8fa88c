"""The `hustings` command. Commands import what they need late, so that `--help` is instant."""

import atexit
import gc
import sys
from typing import Annotated

import typer

import hustings
from hustings.cli import (
    average,
    calibrate,
    elections,
    evaluate,
    explain,
    forecast,
    inference,
    night,
    polls,
    regress,
    seats,
)
from hustings.cli.streams import OutputError, standard_streams
from hustings.errors import InputError

app = typer.Typer(
    help="Opinion polls in, an honest election forecast out.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (
    forecast,
    explain,
    polls,
    average,
    night,
    seats,
    evaluate,
    calibrate,
    elections,
    inference,
    regress,
):
    app.add_typer(commands.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"hustings {hustings.__version__}")
        raise typer.Exit


@app.callback()
def _global_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    """Run the command. Bad input ends it with one message and status 2, lost output with 1."""
    # Looking for cycles among the libraries' objects would slow every start and exit.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    try:
        with standard_streams():
            app(arguments, prog_name="hustings")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(2) from None
    except OutputError as error:
        print(f"Error: Cannot write to standard output: {error}.", file=sys.stderr)
        raise SystemExit(1) from None
