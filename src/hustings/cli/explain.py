"""`hustings explain`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings.cli import account
from hustings.cli.options import (
    AsOfOption,
    JsonOption,
    ParametersOption,
    PollsOption,
    SeedOption,
    make_forecast,
)
from hustings.cli.poll_options import ReaderOptions, reader_options, reads_polls
from hustings.errors import InputError

if TYPE_CHECKING:
    from hustings.forecasts import Forecast

app = typer.Typer()

PANEL = "Other questions"


@app.command()
@reads_polls()
def explain(
    election: Annotated[
        str,
        typer.Argument(
            metavar="ELECTION",
            help="A built-in name, a TOML file, or a saved forecast: the folder that --out wrote.",
        ),
    ],
    about: Annotated[
        str | None,
        typer.Argument(
            metavar="[RACE]", help="The race to explain. By default the only one, or the nation."
        ),
    ] = None,
    party: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Whose lead, or change, to explain. By default a leader's."
        ),
    ] = None,
    rival: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Over whom. By default the strongest of the others."),
    ] = None,
    polls: PollsOption = None,
    as_of: AsOfOption = None,
    parameters: ParametersOption = None,
    seed: SeedOption = 0,
    top: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many polls or races to list as text.")
    ] = 8,
    as_json: JsonOption = False,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="DATE|PATH",
            help="Why has it changed since this day, or this saved forecast?",
            rich_help_panel=PANEL,
        ),
    ] = None,
    without_poll: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="What if this poll is left out? Repeatable.", rich_help_panel=PANEL
        ),
    ] = None,
    without_pollster: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="What if this firm is left out? Repeatable.", rich_help_panel=PANEL
        ),
    ] = None,
    next_poll: Annotated[
        bool,
        typer.Option(
            "--next-poll", help="Where would one more poll teach most?", rich_help_panel=PANEL
        ),
    ] = False,
    *,
    options: ReaderOptions,
) -> None:
    """Say why a race's estimate is what it is, or why the forecast moved."""
    from hustings.cli import explanations, terminal
    from hustings.elections import find_race

    named = about or options["race"]
    if since is not None and (rival or (party and named)):
        raise InputError(
            "--since explains the change in one party's headline, or in the margin between a "
            "race's top two. Give --party or the race, and leave out --rival."
        )
    if next_poll and (party or rival):
        raise InputError("--next-poll is about the whole election. Leave out --party and --rival.")
    if not (polls or about):
        # With no file to describe, --race names the race to explain.
        options["race"] = None
    full = _saved(election)
    if full is None:
        full = make_forecast(
            election, polls, options, as_of=as_of, parameters=parameters, seed=seed
        )
    elif polls or as_of or parameters or seed or options != reader_options():
        raise InputError(
            f"{election} is a saved forecast, which has its own polls, date, parameters and seed. "
            "Leave those options out, or name the election instead."
        )
    code = None if named is None else find_race(full.election, named)
    contrast = full.contrast(code, party, rival)
    result, answers = full, []
    if without_poll or without_pollster:
        result = full.without(polls=without_poll or (), pollsters=without_pollster or ())
        chosen = contrast if code or party or rival else None
        answers.append(explanations.without(full, result, chosen, top))
    if since is not None:
        answers.append(explanations.change(result, since, code, party, top))
    if next_poll:
        answers.append(explanations.next_poll(result, top))
    answers = answers or [explanations.estimate(result, contrast, top)]
    if as_json:
        document: dict[str, Any] = {"election": full.election.name, "as_of": str(full.as_of)}
        for answer in answers:
            document |= answer.data
        typer.echo(json.dumps(document | {"notes": result.notes}, indent=1, allow_nan=False))
    else:
        blocks = [[terminal.title(result)], *(b for each in answers for b in each.blocks)]
        typer.echo("\n\n".join("\n".join(block) for block in blocks))
    account.print_notes(result.notes)


def _saved(argument: str) -> "Forecast | None":
    from hustings.elections import builtin_names
    from hustings.forecasts import Forecast

    path = Path(argument)
    if argument in builtin_names() or not (path.suffix == ".json" or path.is_dir()):
        return None
    loaded = Forecast.load(path)
    if loaded.conditions:
        account.print_notes([f"{argument} holds a what-if. This is the forecast without it."])
    return loaded.unconditioned
