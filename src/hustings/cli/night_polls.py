"""Which poll files go to which election of a night."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hustings.cli.poll_options import ReaderOptions
from hustings.datasets import read_polls
from hustings.elections import NATION, Election
from hustings.errors import InputError, did_you_mean
from hustings.polls import Polls
from hustings.polls.ballot import CONGRESS
from hustings.polls.collection import LEFT_OUT

# A night's elections, by the name or path that was typed for each.
Elections = Mapping[str, Election]


class Tie(NamedTuple):
    """A file, and its election as that was typed. A file for every election has None."""

    file: str
    election: str | None = None


def parse_ties(entries: Sequence[str], elections: Elections) -> list[Tie]:
    """Each `--polls FILE` or `--polls ELECTION=FILE`."""
    ties = list(dict.fromkeys(_tie(entry, elections) for entry in entries))
    readers = [tie.election for tie in ties if tie.file == "-"]
    if None in readers or len(readers) > 1:
        raise InputError(
            "Standard input can be read only once. Give a file, or tie it to one election with "
            "--polls ELECTION=-."
        )
    return ties


def read_for_each(
    ties: Sequence[Tie], elections: Elections, options: ReaderOptions
) -> dict[str, Polls]:
    """The polls of each election that has a file: its own, and its rows of those for all."""
    shared = [tie.file for tie in ties if tie.election is None]
    read = {}
    for typed, election in elections.items() if shared else ():
        try:
            read[typed] = read_polls(shared, election=election, allow_empty=True, **options)
        except InputError as error:
            raise InputError(
                f"{error}\nThat was on reading for {typed}. If the file is another election's "
                "alone, tie it to that one with --polls ELECTION=FILE."
            ) from None
    for typed in read:
        if source := _ambiguous_source(typed, read, elections):
            raise InputError(_how_to_tie(source, elections))
    for typed, election in elections.items():
        if own := [tie.file for tie in ties if tie.election == typed]:
            read[typed] = read_polls([*shared, *own], election=election, **options)
    return read


def _tie(entry: str, elections: Elections) -> Tie:
    """A path or a URL may have `=` in it, so only an election's name before one makes a tie."""
    if _exists(entry):
        return Tie(entry)
    for cut in (place for place, character in enumerate(entry) if character == "="):
        if typed := election_named(entry[:cut], elections):
            if not entry[cut + 1 :]:
                raise InputError(f"--polls {entry}: put the poll file after the =.")
            return Tie(entry[cut + 1 :], typed)
    name, _, file = entry.partition("=")
    if file and "://" not in name and (_exists(file) or "://" in file or file == "-"):
        raise InputError(
            f"--polls {name}=...: {name!r} is not one of this night's elections."
            f"{did_you_mean(name, list(elections))} Use one of: {', '.join(elections)}."
        )
    return Tie(entry)


def election_named(name: str, elections: Elections) -> str | None:
    if name in elections:
        return name
    found = [
        typed
        for typed, election in elections.items()
        if name.casefold() in (election.name.casefold(), Path(typed).name.casefold())
    ]
    return found[0] if len(found) == 1 else None


def _exists(path: str) -> bool:
    try:
        return Path(path).expanduser().exists()
    except (OSError, RuntimeError):
        return False  # Such as a URL too long to be a file's name.


def _ambiguous_source(typed: str, read: Mapping[str, Polls], elections: Elections) -> str | None:
    """A source from which this election would take polls that may be another's."""
    # The generic ballot serves the Senate, the House and the governors alike.
    common = {NATION} if all(each.office in CONGRESS for each in elections.values()) else set()
    for source, races in read[typed].office_unsaid.items():
        if set(races) <= common:
            continue
        if elections[typed].office != "other":
            return source
        # With no office to name, a row says enough if no other election would take it.
        others = (_rows_taken(polls, source) for name, polls in read.items() if name != typed)
        if not all(map(_rows_taken(read[typed], source).isdisjoint, others)):
            return source
    return None


def _rows_taken(polls: Polls, source: str) -> set[int]:
    ledger = polls.ledger
    return set(ledger["row"][(ledger["source"] == source) & (ledger["status"] != LEFT_OUT)])


def _how_to_tie(source: str, elections: Elections) -> str:
    choices = " or ".join(f"--polls {shlex.quote(f'{typed}=FILE')}" for typed in elections)
    return (
        f"{source} does not say which office its polls are about, so one office could be given "
        f"another's. Tie it to its election with --polls ELECTION=FILE: here, {choices}. Or give "
        "it an `office` column, or the candidates' names."
    )
