"""`hustings seats`."""

import json
import re
from typing import TYPE_CHECKING, Annotated

import typer

from hustings import wording
from hustings.cli.account import print_notes
from hustings.cli.options import ElectionArgument, JsonOption
from hustings.errors import InputError

if TYPE_CHECKING:
    from hustings.counting import Count
    from hustings.elections import Election

app = typer.Typer()


@app.command()
def seats(
    election: ElectionArgument,
    votes: Annotated[
        list[str] | None,
        typer.Argument(metavar="PARTY=VOTES...", help="Votes or shares, `other` among them."),
    ] = None,
    districts: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Count this table of each district's votes instead."),
    ] = None,
    wins: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PARTY=N", help="Districts won, in a mixed-member election with no table."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Count the seats that given votes would win in a parliament."""
    from hustings.counting import count_districts, count_votes
    from hustings.elections import load_election

    loaded = load_election(election)
    if bool(votes) == bool(districts) or (districts and wins):
        example = " ".join(f"{key}=..." for key in loaded.sides)
        raise InputError(f"Give either the national votes, as {example}, or --districts PATH.")
    if districts:
        count = count_districts(loaded, districts)
    else:
        won = _figures(wins or [])
        count = count_votes(loaded, _figures(votes or []), wins=won)
    if not as_json:
        print("\n".join(_lines(loaded, count)))
        return
    print(json.dumps({"seats": count.seats}, indent=2))
    print_notes(count.notes)


def _figures(entries: list[str]) -> dict[str, float]:
    """Each PARTY=VOTES as a number, by the decimal mark that makes sense of them all."""
    from hustings.tables.numbers import parse_number

    texts: dict[str, str] = {}
    for entry in entries:
        name, _, text = (part.strip() for part in entry.rpartition("="))
        texts[name] = "" if name in texts else re.sub(r"_|[,;]$", "", text)
        if not name or all(parse_number(texts[name], mark) is None for mark in ".,"):
            raise InputError(
                f"{entry!r} will not do. Give each party once, with a number, like red=41200."
            )
    readings = []
    for mark in ".,":
        read = {name: parse_number(text, mark) for name, text in texts.items()}
        numbers = {name: number for name, number in read.items() if number is not None}
        readings += [numbers] if len(numbers) == len(read) else []
    if not readings:
        raise InputError("The numbers have both decimal points and decimal commas. Use one kind.")

    def sense(numbers: dict[str, float]) -> tuple[bool, bool]:
        # 12.345 is a share if the figures add up to about 100, and else a count of votes.
        return 80 < sum(numbers.values()) < 102, all(n.is_integer() for n in numbers.values())

    figures = max(readings, key=sense)
    if any(text.endswith("%") for text in texts.values()):
        return {name: number / 100 for name, number in figures.items()}
    return figures


def _lines(election: "Election", count: "Count") -> list[str]:
    from hustings.cli.columns import aligned
    from hustings.elections import NATION

    house = sum(count.seats.values()) + election.counting.held.get("none", 0)
    rows = [["", "Vote", "Seats"]]
    for key in sorted(count.shares, key=lambda key: -count.seats.get(key, -1)):
        if key in election.parties or count.shares[key] or count.seats.get(key):
            name, won = election.label(NATION, key), count.seats.get(key, 0)
            rows.append([name, f"{count.shares[key]:.1%}", str(won)])
        rows += [
            [f"  {election.label(NATION, part)}", "", str(won)]
            for part, won in count.lists.items()
            if election.counting.lists[part].within == key
        ]
    title = election.title or election.name
    lines = [f"{title}: {house} seats, and {house // 2 + 1} for a majority", ""]
    lines += aligned(rows, right=[1, 2])
    if election.coalitions:
        rows = [["Coalition", "Seats", ""]]
        for name, members in election.coalitions.items():
            won = sum(count.seats[key] for key in members)
            rows.append([name, str(won), "majority" if 2 * won > house else ""])
        lines += ["", *aligned(rows, right=[1])]
    notes = list(count.notes)
    if election.counting.levelling:
        gains = (f"{election.label(NATION, key)} {gain}" for key, gain in count.levelling.items())
        notes.append(f"Of these, levelling seats: {', '.join(gains)}.")
    if count.unseated:
        winners = wording.count(len(count.unseated), "district winner")
        notes.append(f"The list votes leave {winners} without a seat.")
    return [*lines, *([""] if notes else []), *notes]
