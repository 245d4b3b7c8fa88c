"""`hustings calibrate`: parameters learned from the elections before a given one."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings import wording
from hustings.cli.forecast import JsonOption
from hustings.errors import InputError

if TYPE_CHECKING:
    from hustings.model import Parameters

app = typer.Typer()


@app.command("calibrate")
def show_calibration(
    elections: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ELECTION]...", help="Built-in names or TOML files.", show_default=False
        ),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every built-in election, as the package ships them.")
    ] = False,
    fix: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Leave a parameter at its starting value, such as error.lean_slope. Repeatable.",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each ELECTION.toml to this folder.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Learn an election's parameters from the elections before it."""
    import json

    from hustings.elections import builtin_names, load_election
    from hustings.evaluate.calibration import calibrate
    from hustings.output import check_folder, write_files

    if bool(elections) == everything:
        raise InputError("Name the elections to calibrate for, or give --all, and not both.")
    names = elections or builtin_names()
    chosen = {f"{Path(name).stem}.toml": load_election(name) for name in names}
    if len(chosen) < len(set(names)):
        raise InputError("Two of these elections have the same file name. Run each by itself.")
    if out is not None:
        check_folder(out, chosen, inputs=names)
    learned = {}
    for file, election in chosen.items():
        progress = partial(_say, election.name)
        learned[file] = calibrate(election, fixed=fix or (), progress=progress)
    if out is not None:
        write_files(out, {file: found.to_toml() for file, found in learned.items()}, inputs=names)
    if as_json:
        typer.echo(json.dumps([found.model_dump(mode="json") for found in learned.values()]))
    else:
        typer.echo("\n\n".join(map(_text, learned.values())))


def _say(election: str, step: str) -> None:
    typer.echo(f"{election}: {step}...", err=True)


def _text(parameters: "Parameters") -> str:
    from hustings.cli.columns import aligned

    rows = [["Parameter", "Value", "Standard error"]]
    for name, error in parameters.uncertainty.items():
        rows.append([name, f"{parameters.get(name):.4f}", f"{error:.4f}"])
    earlier = wording.count(len(parameters.fitted_on), "earlier election")
    return "\n".join([f"{parameters.name}, from {earlier}:", *aligned(rows, right=[1, 2])])
