"""A forecast on disk: everything needed to make it again, and the results as they stood."""

import datetime as dt
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, Field, JsonValue

from hustings.elections import Election
from hustings.encoding import decode
from hustings.errors import InputError
from hustings.forecasts.estimate import Estimate, Published
from hustings.forecasts.exports import SAVED_NAME, records
from hustings.forecasts.history import AnyEstimate
from hustings.forecasts.what_if import Condition, read_given
from hustings.model import Parameters, View
from hustings.output import write_file
from hustings.polls import Polls

FORMAT = 2
MAX_BYTES = 500_000_000


class Saved(BaseModel, extra="forbid", defer_build=True):
    kind: Literal["hustings forecast"]
    format: Literal[2]
    made_by: str
    election: Election
    as_of: dt.date
    parameters: Parameters
    seed: int = Field(ge=0)
    draws: int = Field(gt=0)
    view: View
    given: list[Condition] = []
    races: list[dict[str, JsonValue]]
    outcome: list[dict[str, JsonValue]]
    polls: dict[str, object]


def saved_text(forecast: Estimate) -> str:
    document = {
        "kind": "hustings forecast",
        "format": FORMAT,
        "made_by": f"hustings {version('hustings')}",
        "election": forecast.election.model_dump(mode="json", exclude_defaults=True),
        "as_of": forecast.as_of.isoformat(),
        "parameters": forecast.parameters.model_dump(mode="json"),
        "seed": forecast.seed,
        "draws": forecast.draw_count,
        "view": forecast.view,
        "given": [condition.to_dict() for condition in forecast.conditions],
        "races": records(forecast.quantities),
        "outcome": records(forecast.outcome),
        "polls": forecast.polls.to_dict(),
    }
    return json.dumps(document, separators=(",", ":"), allow_nan=False) + "\n"


def save(forecast: Estimate, path: str | Path) -> None:
    write_file(path, saved_text(forecast))


def load(kind: type[AnyEstimate], path: str | Path) -> AnyEstimate:
    file = Path(path) / SAVED_NAME if Path(path).is_dir() else Path(path)
    remedy = f"Give the {SAVED_NAME} that --out wrote, or a file from Forecast.save."
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{file} is over {MAX_BYTES // 1_000_000} MB. {remedy}")
        document = json.loads(decode(file.read_bytes()))
        if document["kind"] == "hustings forecast" and document["format"] > FORMAT:
            raise InputError(
                f"{file} is in format {document['format']}, and this version of hustings reads "
                f"format {FORMAT}. Upgrade hustings."
            )
        saved = Saved.model_validate(_migrated(document))
        polls = Polls.from_dict(saved.polls)
        races = pd.DataFrame(saved.races).astype({"candidate": "str"})
        outcome = pd.DataFrame(saved.outcome).astype({"win": float})
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. {remedy}") from None
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{file} is not a saved forecast, or is damaged. {remedy}") from None
    inputs = saved.election, polls, saved.as_of, saved.parameters, saved.seed, saved.draws
    conditions = read_given(saved.election, saved.given, None)
    return kind(*inputs, saved.view, conditions, published=Published(races, outcome))


def _migrated(document: dict[str, Any]) -> dict[str, Any]:
    """Format 1 left its election's format unsaid, and had a win as a share of at least a half."""
    if document["format"] != 1:
        return document
    given = [
        each | {"wins": True}
        if each["race"] and (each["low"], each["high"]) == (0.5, None)
        else each
        for each in document.get("given", [])
    ]
    election = document["election"] | {"format": 1}
    return document | {"format": FORMAT, "election": election, "given": given}
