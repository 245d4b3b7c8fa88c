"""The options that several commands have, and the way from them to a `Forecast`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings.cli.poll_options import ReaderOptions, refuse_idle
from hustings.errors import InputError

if TYPE_CHECKING:
    from hustings.forecasts import Forecast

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
    from hustings.forecasts import forecast
    from hustings.forecasts.inputs import forecast_day

    contest = load_election(election)
    day, read = forecast_day(contest, as_of), None
    if polls:
        read = read_polls(polls, election=contest, **options)
    else:
        refuse_idle(options)
    return forecast(contest, read, as_of=day, parameters=parameters, seed=seed)


def check_style(style: Path | None, out: Path | None) -> None:
    if style is not None and out is None:
        raise InputError("--style is for the page. Add --out DIR, which writes one.")
