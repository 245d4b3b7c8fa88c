"""Validation errors in the words of someone who edits a TOML file."""

from typing import Any, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from hustings.elections.election import Election
from hustings.elections.fields import FORM_TAGS
from hustings.errors import did_you_mean

EXAMPLES = {
    "name": 'name = "..."',
    "date": "date = 2026-11-03",
    "parties": "two or more tables like [parties.blue], each with a `name`",
    "races": "a table like [races.mayor]",
    "value": "value = ...",
    "share": "share = 0.52",
    "sd": "sd = 0.05",
}
EXPECTED = {
    "string": "text in double quotes",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "tuple": 'a list, like ["a", "b"]',
    "dict": "a table, like { key = value } or a [heading] with single brackets",
    "model": "a table, like { key = value } or a [heading] with single brackets",
    "date": "a date like 2026-11-03 (year, month, day)",
}
MARKS = ("[key]", *FORM_TAGS)
BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}
FRACTIONS = (
    *("lean", "earlier_lean", "overperformance", "share", "sd", "last", "needs"),
    *("threshold", "thresholds", "district_threshold", "waiver_share"),
)


def describe(error: ValidationError) -> str:
    """The key, cause and remedy of one fault."""
    faults = error.errors()
    # A mistyped key is also a missing one, and the typing is what to mend.
    fault = min(faults, key=lambda fault: fault["type"] != "extra_forbidden")
    keys = [key for key in fault["loc"] if isinstance(key, str) and key not in MARKS]
    keys = [key if key.isprintable() and 0 < len(key) <= 60 else repr(key[:60]) for key in keys]
    if "value" in keys[-2:] and fault["type"] not in ("missing", "extra_forbidden"):
        keys.remove("value")
    place = f"{'.'.join(keys)}: " if keys else ""
    cause = _cause(fault, keys)
    return f"{place}{cause}{'' if cause.endswith(('.', '?')) else '.'}"


def _cause(fault: ErrorDetails, keys: list[str]) -> str:
    kind, limits = fault["type"], fault.get("ctx", {})
    if kind == "value_error":
        return str(limits["error"])
    if kind == "extra_forbidden":
        return _unknown_key(keys)
    if kind == "missing":
        return f"missing. Add {EXAMPLES[keys[-1]]}"
    if kind.startswith(("greater_than", "less_than")):
        key = next((key for key in keys[:-3:-1] if key in FRACTIONS), keys[-1])
        return _out_of_range(fault["input"], key, limits)
    if kind == "string_pattern_mismatch":
        return f'{_shown(fault["input"])} will not do. Write a colour like "#1f77b4"'
    if kind.endswith("too_short"):
        return f"empty. Add {EXAMPLES['races']}" if keys == ["races"] else "empty. Fill it in"
    if kind.endswith("too_long"):
        unit = "characters" if kind.startswith("string") else "entries"
        return f"over the limit of {limits['max_length']:,} {unit}. Shorten it"
    expected = limits["expected"] if kind == "literal_error" else EXPECTED.get(kind.split("_")[0])
    return f"{_shown(fault['input'])} will not do. Write {expected}" if expected else fault["msg"]


def _shown(given: object) -> str:
    if isinstance(given, dict | list):
        return "a table" if isinstance(given, dict) else "a list"
    return (repr(given) if isinstance(given, str) else str(given).lower())[:60]


def _out_of_range(given: object, key: str, limits: dict[str, Any]) -> str:
    [(bound, limit)] = limits.items()
    cause = f"{_shown(given)} is out of range. It must be {BOUNDS[bound]} {limit:g}"
    if key not in FRACTIONS or not isinstance(given, int | float):
        return cause
    if key in ("lean", "earlier_lean") and given < 20:
        return f"{cause}: it is a share, so a lead of 4 points is 0.52 and a deficit 0.48"
    if 1 <= abs(given) < 100:
        return f"{cause}: for {given:g}%, write {given / 100:g}"
    return cause


def _unknown_key(keys: list[str]) -> str:
    *tables, key = keys
    allowed = _keys_of(tables)
    top = [*Election.model_fields, "extends", "unset"]
    if not tables and key == "unset":
        return "only a file with `extends` has anything to unset. Remove it"
    if tables and key in top:
        return "unknown key here. Move it to the top of the file, above every [heading]"
    nearest = did_you_mean(key, allowed if tables else top)
    return f"unknown key.{nearest or ' Use one of: ' + ', '.join(allowed)}"


def _keys_of(tables: list[str]) -> list[str]:
    """The keys that the table at this place may have."""
    kind: Any = Election
    for key in tables:
        if get_origin(kind) is dict:
            kind = get_args(kind)[1]
        else:
            kind = kind.model_fields[key].annotation
            if type(None) in get_args(kind):
                kind = get_args(kind)[0]
    return list(kind.model_fields)
