"""`hustings elections` and `hustings init`."""

import datetime as dt
import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

from hustings.cli.account import print_notes
from hustings.cli.poll_options import ReaderOptions, reader_options, reads_polls
from hustings.errors import InputError

app = typer.Typer()


@app.command()
def elections(
    election: Annotated[
        str | None, typer.Argument(help="A built-in name or a TOML file, to check and print.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the built-in elections, or print one in full."""
    from hustings.elections import builtin_names, election_toml, load_election

    if election is not None:
        from hustings.forecasts.caveats import of_file
        from hustings.model import default_parameters

        loaded = load_election(election)
        print(loaded.model_dump_json(indent=2) if as_json else election_toml(loaded).rstrip())
        print_notes(of_file(loaded, default_parameters(loaded, loaded.date)))
        return
    rows = [
        {
            "name": builtin.name,
            "date": builtin.date.isoformat(),
            "races": len(builtin.races),
            "dataset": builtin.dataset,
        }
        for builtin in map(load_election, builtin_names())
    ]
    if as_json:
        print(json.dumps({"elections": rows}, indent=2))
        return
    print(f"{'Election':<27}{'Date':<12}Races  Polls")
    for row in rows:
        polls = "public" if row["dataset"] else "bring your own"
        print(f"{row['name']:<27}{row['date']:<12}{row['races']:>5}  {polls}")


@app.command()
@reads_polls()
def init(
    file: Annotated[Path, typer.Argument(help="The file to write.")] = Path("election.toml"),
    extends: Annotated[
        str | None, typer.Option(metavar="ELECTION", help="Start from this built-in election.")
    ] = None,
    nominees: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="With --extends: a table of race, party and name."),
    ] = None,
    from_polls: Annotated[
        str | None,
        typer.Option("--from", metavar="POLLS", help="Take the parties from this poll file."),
    ] = None,
    *,
    options: ReaderOptions,
) -> None:
    """Write a commented election file to start from."""
    from hustings.elections import builtin_names, load_election
    from hustings.elections.loading import builtin_file
    from hustings.elections.starter import starter_toml

    if str(file) in builtin_names():
        raise InputError(
            f"{file} is a built-in election, which a file of that name would not replace. "
            f"To start from it, run `hustings init --extends {file}`."
        )
    base = None if extends is None else load_election(builtin_file(extends))
    notes: list[str] = []
    if from_polls is not None:
        from hustings.polls.files import Options
        from hustings.polls.starter import election_from_polls

        if extends or nominees:
            raise InputError("--from starts a new election. Leave out --extends and --nominees.")
        reading = Options(**options, any_contest=True)
        text, notes = election_from_polls(from_polls, reading, dt.date.today())
    elif options != reader_options():
        raise InputError("The options for reading describe a poll file. Name it with --from.")
    elif nominees is None:
        text = starter_toml(today=dt.date.today(), extends=base)
    elif base is None:
        raise InputError("--nominees changes a built-in election. Name it with --extends.")
    else:
        from hustings.cli.nominees import nominees_toml

        text, notes = nominees_toml(base, nominees)
    created = False
    try:
        with file.open("x", encoding="utf-8") as stream:
            created = True
            stream.write(text)
    except FileExistsError:
        raise InputError(
            f"{file} already exists. Give a new name, as in `hustings init my-election.toml`."
        ) from None
    except OSError as error:
        if created:
            file.unlink()
        raise InputError(
            f"Cannot write {file}: {error.strerror}. Choose a folder that you can write to."
        ) from None
    for note in notes:
        print(note)
    polls = shlex.quote(from_polls or "polls.csv")
    print(f"Wrote {file}. Edit it, then run:")
    print(f"  hustings forecast {shlex.quote(str(file))} --polls {polls}")
