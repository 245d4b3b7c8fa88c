"""`hustings average`: one race's polling average."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings import wording
from hustings.cli import account
from hustings.cli.options import JsonOption, StyleOption, check_style
from hustings.cli.poll_options import ReaderOptions, reads_polls

if TYPE_CHECKING:
    from hustings.forecasts.average import Average

app = typer.Typer()

DAYS_BACK = (0, 7, 14, 30, 60)

RaceOption = Annotated[
    str | None,
    typer.Option(
        "--race", metavar="RACE", help="Which race, if the file has several. US is the nation."
    ),
]


@app.command("average")
@reads_polls(race=RaceOption)
def show_average(
    path: Annotated[
        str, typer.Argument(metavar="PATH", help="A poll file or URL; - is standard input.")
    ],
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME NAME...",
            help="Two or more candidates or answers, as the file names them.",
        ),
    ],
    round_: Annotated[
        int | None,
        typer.Option("--round", metavar="N", help="1 or 2, if the file has both. By default, 1."),
    ] = None,
    as_of: Annotated[
        str | None,
        typer.Option(
            metavar="DATE", help="The average on this day. By default, the newest poll's."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a page, tables and JSON here.")
    ] = None,
    style: StyleOption = None,
    as_json: JsonOption = False,
    *,
    options: ReaderOptions,
) -> None:
    """Average one race's polls, with a band. Needs no election file."""
    from hustings.forecasts.average import average
    from hustings.output import write_files

    check_style(style, out)
    result = average(path, names, round=round_, as_of=as_of, **options)
    text = json.dumps(result.to_dict(), indent=1, allow_nan=False)
    if out is not None:
        from hustings.report import page

        files = result.tables() | {"average.json": text, "average.html": page(result, style=style)}
        write_files(out, files, inputs=[path])
    typer.echo(text if as_json else "\n".join(_lines(result)))
    account.print_notes(result.notes)


def _field_lines(result: "Average") -> list[str]:
    from hustings.cli.columns import aligned

    earlier = result.shares.pivot(index="date", columns="candidate", values="share")[::-1]
    backs = [back for back in DAYS_BACK[1:] if back < len(earlier)]
    rows = [["", "Share", "95% band", *(f"{back} days ago" for back in backs)]]
    for each in result.latest.to_dict("records"):
        before = earlier[each["candidate"]].iloc[backs]
        rows.append(
            [
                each["candidate"],
                f"{each['share'] * 100:.1f}",
                f"{each['low'] * 100:.1f} to {each['high'] * 100:.1f}",
                *("" if math.isnan(share) else f"{share * 100:.1f}" for share in before),
            ]
        )
    return aligned(rows, right=list(range(1, len(rows[0]))))


def _pair_lines(result: "Average") -> list[str]:
    from hustings.cli.columns import aligned

    days = result.trend.to_dict("records")[::-1]
    rows = [["Date", *result.pair, "Lead", "95% band"]]
    for day in (days[back] for back in DAYS_BACK if back < len(days)):
        lead, low, high = (wording.lead(day[k], *result.pair) for k in ("margin", "low", "high"))
        shares = (f"{day[side] * 100:.1f}" for side in ("first", "second"))
        rows.append([wording.day(day["date"]), *shares, lead, f"{low} to {high}"])
    return aligned(rows, right=[0, 1, 2])


def _lines(result: "Average") -> list[str]:
    race = result.race + {1: ", first round", 2: ", second round", None: ""}[result.round]
    lead = wording.lead(result.trend["margin"].iloc[-1], *result.pair)
    return [
        f"{race}, polling average on {wording.day(result.as_of)}: {lead}",
        "",
        *(_pair_lines if len(result.candidates) == 2 else _field_lines)(result),
        "",
        "The band is the doubt about the average. It leaves out the error that all polls share,",
        "so the result can fall well outside it: `hustings forecast` allows for that.",
        "",
        *account.account_lines(result.polls),
        f"The newest poll ended on {wording.day(result.polls.table['end'].max())}.",
    ]
