"""The one group of options that every command which reads polls has."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypedDict

import typer

from hustings.errors import InputError

Command = Callable[..., None]

PANEL = "Reading poll files"

RaceOption = Annotated[
    str | None,
    typer.Option(
        "--race",
        metavar="RACE",
        help="The race of the files that have no race column, such as PA, or US for the nation.",
        rich_help_panel=PANEL,
    ),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=HEADER",
        help="Say what a column holds: pollster=Firm, dates=Fielded, dem=Blue. Repeatable.",
        rich_help_panel=PANEL,
    ),
]
IgnoreOption = Annotated[
    list[str] | None,
    typer.Option(
        "--ignore",
        metavar="ROLE",
        help="Do not trust a column: n, population, mode, published. Repeatable.",
        rich_help_panel=PANEL,
    ),
]
DayFirstOption = Annotated[
    bool | None,
    typer.Option(
        "--day-first/--month-first",
        help="Whether 03/04 is 3 April or March 4. Needed only if no date in the file shows it.",
        show_default=False,
        rich_help_panel=PANEL,
    ),
]
YearOption = Annotated[
    int | None,
    typer.Option(
        "--year",
        metavar="YEAR",
        help="The year of the newest poll, if dates have none and the election's is wrong.",
        rich_help_panel=PANEL,
    ),
]
AliasesOption = Annotated[
    Path | None,
    typer.Option(
        "--aliases",
        metavar="FILE",
        help="A TOML file of pollsters and their other spellings.",
        rich_help_panel=PANEL,
    ),
]
SkipBadOption = Annotated[
    bool,
    typer.Option(
        "--skip-bad",
        help="Leave out the rows that cannot be right, instead of stopping.",
        rich_help_panel=PANEL,
    ),
]


class ReaderOptions(TypedDict):
    """Keyword arguments for `read_polls`."""

    race: str | None
    columns: dict[str, str]
    ignore: list[str]
    day_first: bool | None
    year: int | None
    aliases: Path | None
    skip_bad: bool


def reader_options(
    *,
    race: RaceOption = None,
    column: ColumnOption = None,
    ignore: IgnoreOption = None,
    day_first: DayFirstOption = None,
    year: YearOption = None,
    aliases: AliasesOption = None,
    skip_bad: SkipBadOption = False,
) -> ReaderOptions:
    """The options as `read_polls` takes them. A parameter added here is in every command."""
    columns = {}
    for entry in column or ():
        role, _, header = entry.partition("=")
        if not (role.strip() and header.strip()):
            raise InputError(f'--column {entry}: write ROLE=HEADER, such as pollster="Firm name".')
        columns[role.strip()] = header.strip()
    return ReaderOptions(
        race=race,
        columns=columns,
        ignore=[role.strip() for entry in ignore or () for role in entry.split(",")],
        day_first=day_first,
        year=year,
        aliases=aliases,
        skip_bad=skip_bad,
    )


def refuse_idle(options: ReaderOptions) -> None:
    """Refuse any of the options, for a run that was given no poll file."""
    if options != reader_options():
        raise InputError(
            "--race and the other options for reading describe a poll file, and none was given. "
            "Add --polls PATH, or leave them out."
        )


def reads_polls(*, race: object = RaceOption) -> Callable[[Command], Command]:
    """Give a command the group's options, which reach it together as its argument `options`.

    Args:
        race: The annotation of `--race`, for a command that words it otherwise. None leaves it out.
    """
    group = dict(inspect.signature(reader_options).parameters)
    if race is None:
        del group["race"]
    else:
        group["race"] = group["race"].replace(annotation=race)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(**arguments: Any) -> None:
            options = reader_options(**{name: arguments.pop(name) for name in group})
            command(**arguments, options=options)

        own = dict(inspect.signature(command).parameters)
        del own["options"]
        shown = own | group
        # Typer reads a command's options from these two.
        vars(gathered)["__signature__"] = inspect.Signature(list(shown.values()))
        gathered.__annotations__ = {name: each.annotation for name, each in shown.items()}
        return gathered

    return decorate
