"""Finding parameters: a vintage that ships with the package, or a user's file."""

import datetime as dt
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hustings.carrying import carried
from hustings.elections import Election
from hustings.elections.schema import ONLY_RACE, Kind
from hustings.encoding import decode
from hustings.errors import InputError, did_you_mean
from hustings.model.parameters import FORMAT, Parameters, fault_in

FOLDER = Path(__file__).with_name("vintages")
STARTING = "starting"
# Beside the vintages: what a year's offices share, and how each past year's polls missed.
RECORDS, MISSES = "{}.records.toml", "us.misses.toml"
MAX_BYTES = 2_000_000
REMEDY = "Start from a file written by `hustings calibrate` or `Parameters.save`."
# Seven and a half points of share. A judgement, not a fit.
LOCAL_SWING = 0.3
# The vintages of each kind of contest. Governors' races are the most like a local one.
FAMILIES: dict[Kind, str] = {
    "local": "us-governor",
    "primary": "primary",
    "referendum": "national",
    "national": "national",
}


@carried
def vintage_names() -> list[str]:
    return sorted(file.stem for file in FOLDER.glob("*.toml") if "." not in file.stem)


def load_parameters(source: str | Path | Parameters) -> Parameters:
    """The built-in parameters of that name, or those in that TOML file.

    Args:
        source: A name such as "us-president-2016" or "starting", or a path.

    Returns:
        The parameters.

    Examples:
        >>> "us-president-2012" in load_parameters("us-president-2016").fitted_on
        True
    """
    if isinstance(source, Parameters):
        return source
    if isinstance(source, str) and source in vintage_names():
        return _builtin(source)
    return _read(Path(source))


def kind_of(election: Election) -> Kind | None:
    """The file's `kind`, or else what its counting rule implies. None for a US general election."""
    counting = election.counting
    if election.kind or election.office != "other":
        return election.kind
    if counting.is_parliament or counting.rule == "two-round":
        return "national"
    if election.is_party_vote and ONLY_RACE in election.races:
        return "national"
    return "referendum" if counting.needs else "local"


def default_parameters(election: Election, as_of: dt.date) -> Parameters:
    """The election's own vintage, or else the latest for its kind that was known on `as_of`.

    Before the first, an American office has the starting values, and a primary or another
    country's election has that first vintage, with hindsight.
    """
    kind = kind_of(election)
    family = FAMILIES[kind] if kind else f"us-{election.office}"
    names = [name for name in vintage_names() if re.fullmatch(rf"{family}-\d+", name)][::-1]
    earliest = STARTING if family.startswith("us-") else names[-1]
    if election.parameters is not None:
        if election.parameters not in vintage_names():
            raise InputError(
                f"{election.name}: parameters: {election.parameters!r} is not built in."
                f"{did_you_mean(election.parameters, vintage_names())} "
                "Remove the key, or pass a file with --parameters."
            )
        names.insert(0, election.parameters)
    vintages = (_builtin(name) for name in names)
    chosen = next((v for v in vintages if (v.known or as_of) <= as_of), _builtin(earliest))
    if kind and not chosen.name.startswith(("national-", "primary-")):
        # Records from statewide American races say nothing of a local one.
        # Nor is its overall vote as sure to be even as the American House vote.
        return chosen.replace(
            {"pollsters": {}, "past_errors": {}, "fundamentals.national": LOCAL_SWING}
        )
    # A country's record is that of its national elections.
    return chosen.in_country(election.country if kind == "national" else None)


@cache
def _builtin(name: str) -> Parameters:
    return _read(FOLDER / f"{name}.toml")


@cache
def past_misses() -> dict[str, dict[str, dict[str, float]]]:
    """By year, office and state: polls minus the result, as a logit toward the Democrat."""
    return _document(FOLDER / MISSES)


def _document(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES // 1_000_000} MB")
        return tomllib.loads(decode(content))
    except OSError as error:
        nearest = did_you_mean(str(file), vintage_names())
        raise InputError(
            f"Cannot read the parameters {file}: {error.strerror}.{nearest or ' Check the path.'}"
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not a TOML file of parameters: {error}. {REMEDY}") from None


def _read(file: Path) -> Parameters:
    document = _document(file)
    if isinstance(document.get("records"), str):
        shared = _document(file.with_name(RECORDS.format(Path(document.pop("records")).name)))
        errors = shared.get("past_errors", {}).get(document.get("name"), {})
        document = {"pollsters": shared.get("pollsters", {}), "past_errors": errors} | document
    if document.get("format", FORMAT) not in range(1, FORMAT + 1):
        raise InputError(
            f"{file} is in format {document['format']}, and this version of hustings reads "
            f"format {FORMAT}. Upgrade hustings."
        )
    try:
        return Parameters.model_validate(document)
    except ValidationError as error:
        raise InputError(f"{file}: {fault_in(error)}. {REMEDY}") from None
