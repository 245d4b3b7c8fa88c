"""From a built-in name or a TOML file to a validated `Election`."""

import datetime as dt
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import BaseModel, ValidationError

from hustings.elections.districts import PartyList
from hustings.elections.election import Election
from hustings.elections.extending import extend
from hustings.elections.faults import describe
from hustings.elections.parliament import list_names
from hustings.elections.regions import with_regions
from hustings.elections.schema import FORMAT, Party
from hustings.encoding import decode
from hustings.errors import InputError, did_you_mean

BUILTIN_FOLDER = Path(__file__).with_name("builtin")
MAX_BYTES = 2_000_000

ElectionSource: TypeAlias = str | Path | Mapping[str, Any] | Election


def builtin_names() -> list[str]:
    """The names of the elections that come with the package."""
    return sorted(file.stem for file in BUILTIN_FOLDER.glob("*.toml"))


def load_election(election: ElectionSource) -> Election:
    """The built-in election of that name, the one in that TOML file, or a dict of its keys.

    Args:
        election: A built-in name, a TOML file, a dict of its keys or an `Election`.

    Returns:
        The election, checked.

    Examples:
        >>> load_election("us-president-2016").total_seats
        538
    """
    if isinstance(election, Election):
        return election
    if isinstance(election, Mapping):
        file, document = Path("The election"), dict(election)
    else:
        file = _locate(election)
        document = _read(file)
    try:
        if "extends" in document:
            base = _with_districts(_read(builtin_file(document.pop("extends"))), BUILTIN_FOLDER)
            name = base["name"] if isinstance(election, Mapping) else file.stem
            document = extend(base, {"name": name, **document})
        loaded = with_regions(Election.model_validate(_with_districts(document, file.parent)))
        _check_known_in_time(loaded.model_dump(), loaded.last_day)
        return loaded
    except ValidationError as error:
        raise InputError(f"{file}: {describe(error)}") from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _with_districts(document: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The document with the districts themselves in place of the name of their table."""
    counting = document.get("counting")
    if not (isinstance(counting, dict) and isinstance(counting.get("districts"), str | Path)):
        return document
    # Tables need pandas, which is slow to import.
    from hustings.elections.district_table import read_districts

    names = _Named.model_validate(document)
    headers = list_names(names.parties, names.counting.lists)
    districts = read_districts(folder / counting["districts"], headers)
    return document | {"counting": counting | {"districts": districts}}


class _Lists(BaseModel):
    lists: dict[str, PartyList] = {}


class _Named(BaseModel):
    """As much of an election as the headers of its table of districts can name."""

    parties: dict[str, Party]
    counting: _Lists


def _check_known_in_time(table: dict[str, Any], day: dt.date, place: str = "") -> None:
    """A figure dated after the vote would be ignored by every forecast, without a word."""
    for key, value in table.items():
        if isinstance(value, dict):
            _check_known_in_time(value, day, f"{place}{key}.")
        elif isinstance(value, tuple) and key.endswith("_by_day"):
            for figure in value:
                _check_known_in_time(figure, day, f"{place}{key}.")
        elif key in ("known", "withdrew") and isinstance(value, dt.date) and value > day:
            raise InputError(
                f"{place}{key}: {value} is after the election, on {day}. "
                f"Give the day that it became known, or leave `{key}` out."
            )


def _builtin(name: str) -> Path | None:
    name = name.strip().lower()
    return BUILTIN_FOLDER / f"{name}.toml" if name in builtin_names() else None


def _locate(election: str | Path) -> Path:
    if isinstance(election, str) and (builtin := _builtin(election)):
        return builtin
    file = Path(election)
    if file.suffix or len(file.parts) > 1 or file in Path().iterdir():
        return file
    nearby = [*builtin_names(), *(toml.name for toml in Path().glob("*.toml"))]
    raise InputError(
        f"Unknown election {str(election)!r}.{did_you_mean(str(election), nearby)} "
        "`hustings elections` lists the built-in ones, and `hustings init` starts a TOML file."
    )


def builtin_file(name: object) -> Path:
    """The file of a built-in election, for another to extend."""
    if builtin := _builtin(str(name)):
        return builtin
    raise InputError(
        f"extends: {name!r} is not a built-in election.{did_you_mean(str(name), builtin_names())} "
        "`hustings elections` lists them."
    )


def _read(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read the election file {file}: {error.strerror}. "
            "Check the path, or start a file with `hustings init`."
        ) from None
    if len(content) > MAX_BYTES:
        raise InputError(
            f"{file} is over {MAX_BYTES // 1_000_000} MB, the limit for an election file. "
            "Check that it is the election and not the polls."
        )
    try:
        document = tomllib.loads(decode(content))
    except RecursionError:
        raise InputError(f"{file} nests brackets too deeply. Write one table a race.") from None
    except ValueError as error:
        raise InputError(
            f"{file} is not valid TOML: {error}. Write `key = value`, each key once, with text "
            "in straight double quotes, shares like 0.52 and dates like 2026-11-03."
        ) from None
    version = document.get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{file}: format: the file is in format {version}, and this version of hustings "
            f"reads format {FORMAT}. Upgrade hustings."
        )
    return document
