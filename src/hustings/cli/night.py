"""`hustings night`: several offices on one ballot, forecast together."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings import wording
from hustings.cli import account
from hustings.cli.options import AsOfOption, JsonOption, SeedOption, StyleOption, check_style
from hustings.cli.poll_options import ReaderOptions, reads_polls, refuse_idle
from hustings.errors import InputError

if TYPE_CHECKING:
    from hustings.forecasts.night import Night

app = typer.Typer()

SMALLEST_SHOWN = 0.005


@app.command("night")
@reads_polls(race=None)
def show_night(
    elections: Annotated[
        list[str],
        typer.Argument(metavar="ELECTION...", help="Two or more elections of the same day."),
    ],
    polls: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[ELECTION=]PATH",
            help="A poll file or URL, for every election or for the one named. Repeatable. "
            "An election with none takes its public polls.",
        ),
    ] = None,
    as_of: AsOfOption = None,
    given: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[ELECTION=]RACE=PARTY",
            help="A what-if, such as us-senate-2020=GA=dem, or miss=2020 for every office. "
            "Repeatable.",
        ),
    ] = None,
    parameters: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[ELECTION=]NAME|FILE",
            help="Other parameters, for every election or for the one named. Repeatable.",
        ),
    ] = None,
    seed: SeedOption = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a page, tables and JSON here.")
    ] = None,
    style: StyleOption = None,
    as_json: JsonOption = False,
    *,
    options: ReaderOptions,
) -> None:
    """Forecast offices together: the chance of each combination of control."""
    from hustings.cli.night_options import conditions_for_each, parameters_for_each
    from hustings.cli.night_polls import parse_ties, read_for_each
    from hustings.elections import load_election
    from hustings.forecasts import forecast
    from hustings.forecasts.night import night
    from hustings.output import write_files

    check_style(style, out)
    chosen = {typed: load_election(typed) for typed in elections}
    ties = parse_ties(polls or (), chosen)
    if not ties:
        refuse_idle(options)
    supposed = conditions_for_each(given or (), chosen)
    scales = parameters_for_each(parameters or (), chosen)
    read = read_for_each(ties, chosen, options)
    forecasts = [
        forecast(chosen[typed], read.get(typed), as_of=as_of, parameters=scales[typed], seed=seed)
        for typed in elections
    ]
    own = [each for typed, each in zip(elections, forecasts, strict=True) if typed in read]
    if own and not any(each.polls_used for each in own):
        raise InputError(
            "No poll in these files can be used for any of these elections on that day. "
            "`hustings polls` says what became of each row."
        )
    result = night(
        [f.given(supposed[typed]) for typed, f in zip(elections, forecasts, strict=True)]
    )
    text = json.dumps(result.to_dict(), indent=1, allow_nan=False)
    if out is not None:
        from hustings.report import page

        files = result.tables() | {
            "night.json": text + "\n",
            "night.html": page(result, style=style),
        }
        write_files(out, files, inputs=[tie.file for tie in ties])
    typer.echo(text if as_json else "\n".join(_lines(result)))
    account.print_notes(result.notes)
    if out is not None:
        typer.echo(f"Wrote {out / 'night.html'}, with the tables and JSON beside it.", err=True)


def _lines(result: "Night") -> list[str]:
    from hustings.cli.columns import aligned
    from hustings.forecasts.sentences import NO_WINNER, contender, headline

    elections = {each.election.name: each.election for each in result.forecasts}
    first = result.forecasts[0]
    lines = [f"{wording.day(first.election.date)}, as of {wording.day(first.as_of)}", ""]
    if result.given:
        lines += [*(f"In {name}, suppose that {what}." for name, what in result.given.items()), ""]
    for each in result.forecasts:
        outcome = result.outcome[result.outcome["election"] == each.election.name]
        polls = wording.count(each.polls_used, "poll")
        lines.append(f"{headline(each.election, outcome)} ({polls})")
    columns = [elections[name] for name in result.control.columns[:-1]]
    rows = [[*(election.title or election.name for election in columns), "Chance"]]
    for *winners, chance in result.control.itertuples(index=False):
        names = [
            contender(election, winner)
            if winner in election.sides
            else NO_WINNER[winner].capitalize()
            for election, winner in zip(columns, winners, strict=True)
        ]
        rows += [[*names, wording.chance(chance)]] if chance >= SMALLEST_SHOWN else []
    return [*lines, "", *aligned(rows, right=[len(columns)])]
