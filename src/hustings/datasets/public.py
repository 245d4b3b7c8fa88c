"""Reading the public polls, with each file's known faults allowed for."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from hustings import polls as reader
from hustings.datasets.countries import countries
from hustings.elections import ElectionSource, builtin_names, load_election
from hustings.elections.schema import Race
from hustings.errors import InputError, did_you_mean
from hustings.polls import PollFile, Polls
from hustings.us import poll_file

Options = ParamSpec("Options")


def public_polls(election: ElectionSource, *, dataset: str | None = None) -> Polls:
    """The polls of an election's own public set, or of the set named by `dataset`.

    Args:
        election: A built-in name, a TOML file, a dict of its keys or an `Election`.
        dataset: The name of another set, such as "late-polls".

    Returns:
        The polls, with their ledger.

    Examples:
        >>> public_polls("us-president-2016").rows_read
        4208
    """
    election = load_election(election)
    name = dataset or election.dataset
    covering = {each: country for country in countries() for each in country.poll_sets(election)}
    if name in covering:
        polls = reader.read_polls(covering[name].poll_files(name), election=election)
        return replace(polls, public=True)
    if name is None:
        cause = f"{election.name} names no public polls."
    else:
        cause = f"No poll set {name!r} covers {election.name}.{did_you_mean(name, covering)}"
    others = f", or name one of these sets: {', '.join(covering)}" if covering else ""
    raise InputError(f"{cause} Give a poll file with --polls{others}.")


def known_places() -> dict[str, Race]:
    """The races that can be named without an election file: the states and their districts."""
    latest = load_election(max(name for name in builtin_names() if name.startswith("us-president")))
    return {code: Race(name=race.name, aliases=race.aliases) for code, race in latest.races.items()}


def with_known_faults(source: Any) -> list[PollFile]:
    """The sources, with the faults of any copy of a public file allowed for."""
    sources = source if isinstance(source, list | tuple) else [source]
    return [each if isinstance(each, PollFile) else poll_file(each) for each in sources]


def _wary(
    read: Callable[Concatenate[Any, Options], Polls],
) -> Callable[Concatenate[Any, Options], Polls]:
    """The reader, with the faults of any copy of a public file allowed for."""

    @wraps(read, assigned=("__name__", "__doc__"))
    def wary(source: Any, /, *args: Options.args, **options: Options.kwargs) -> Polls:
        return read(with_known_faults(source), *args, **options)

    return wary


read_polls = _wary(reader.read_polls)
