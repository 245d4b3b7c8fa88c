"""`hustings polls`: what the reader makes of some poll files."""

import datetime as dt
import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings import wording
from hustings.cli import account
from hustings.cli.poll_options import ReaderOptions, reads_polls

if TYPE_CHECKING:
    from hustings.elections import Election
    from hustings.polls import Polls

app = typer.Typer()

NEWEST_SHOWN = 8


@app.command("polls")
@reads_polls()
def show_polls(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Poll files or URLs; - is standard input."),
    ],
    election: Annotated[
        str,
        typer.Option(
            "--election",
            metavar="ELECTION",
            help="A built-in name, such as us-president-2016, or a TOML file.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write polls.csv and ledger.csv to this folder."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")] = False,
    *,
    options: ReaderOptions,
) -> None:
    """Read poll files, and say what was done with every row."""
    from hustings.datasets import read_polls
    from hustings.elections import load_election
    from hustings.forecasts.caveats import outlier_notes
    from hustings.forecasts.history import usable
    from hustings.output import write_files
    from hustings.polls.export import as_files, as_records

    contest = load_election(election)
    polls = _published(read_polls(paths, election=contest, **options))
    if out is not None:
        write_files(out, as_files(polls), inputs=paths)
    if as_json:
        typer.echo(json.dumps(as_records(polls), allow_nan=False))
    else:
        account.print_account(polls)
        if len(polls):
            typer.echo("\n".join(["", *_overview(polls, contest)]))
    account.print_notes(
        [*outlier_notes(contest, usable(polls, contest, contest.date)), *polls.notes]
    )
    if out is not None:
        typer.echo(f"Wrote polls.csv and ledger.csv to {out}.", err=True)


def _published(polls: "Polls") -> "Polls":
    """Without any poll that is still under embargo. A file wholly in the future is a rehearsal."""
    today = dt.date.today()
    begun = (polls.table["start"] <= str(today)).any()
    return polls.as_of(today) if begun and (polls.table["published"] > str(today)).any() else polls


def _overview(polls: "Polls", election: "Election") -> list[str]:
    """The newest polls, so that a misread column shows at a glance."""
    from hustings.cli.columns import aligned

    table = polls.table
    newest = table.fillna({"n": 0, "population": ""}).tail(NEWEST_SHOWN)[::-1]
    sides = [side for side in polls.sides if newest[side].notna().any()]
    rows = [["Race", "Pollster", "Start", "End", "Sample", *sides, "Lead"]]
    for poll in newest.to_dict("records"):
        listed = [side for side in polls.parties if not math.isnan(poll[side])]
        first, second = sorted(listed, key=poll.__getitem__, reverse=True)[:2]
        # A poll of another matchup is not the nominees'.
        is_open = poll["race"] in set(polls.matchups["race"])
        labels = (
            election.parties[side].name if is_open else election.label(poll["race"], side)
            for side in (first, second)
        )
        size = f"{poll['n']:,.0f}" if poll["n"] else ""
        rows.append(
            [
                poll["race"],
                poll["pollster"][:28],
                f"{poll['start']:%Y-%m-%d}",
                f"{poll['end']:%Y-%m-%d}",
                f"{size} {poll['population'].upper()}".strip(),
                *("" if math.isnan(poll[side]) else f"{poll[side]:.1%}" for side in sides),
                wording.lead(poll[first] - poll[second], *labels),
            ]
        )
    return [
        f"{wording.count(table['race'].nunique(), 'race')} and "
        f"{wording.count(table['pollster'].nunique(), 'pollster')}, from "
        f"{wording.day(table['start'].min())} to {wording.day(table['end'].max())}. The newest:",
        *aligned(rows),
    ]
