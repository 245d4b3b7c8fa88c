"""An `Election` as TOML that a person can read and edit."""

import re
from typing import Any

import tomli_w

from hustings.elections.election import Election
from hustings.elections.fields import Figure, Table
from hustings.elections.schema import Candidate

WIDTH = 100


def election_toml(election: Election) -> str:
    """The text of an election file: one short table a race, with defaults left out."""
    top: dict[str, Any] = {"format": election.format} | _stated(election)
    parties, races = top.pop("parties"), top.pop("races", {})
    tables = {f"parties.{_key(key)}": party for key, party in parties.items()}
    tables |= {key: top.pop(key) for key in ("national", "counting", "coalitions") if key in top}
    if "counting" in tables:
        counting = tables["counting"] = _stated(tables["counting"])
        for key in ("lists", "districts"):
            tables |= {f"counting.{key}": counting.pop(key)} if key in counting else {}
    tables |= {f"races.{_key(code)}": race for code, race in races.items()}
    sections = [f"[{heading}]\n{toml_lines(_stated(table))}" for heading, table in tables.items()]
    return "\n".join([toml_lines(top), *sections])


def _stated(table: Table | dict[str, Any]) -> dict[str, Any]:
    if isinstance(table, dict):
        return table
    fields = type(table).model_fields
    return {key: value for key, value in table if value != fields[key].default}


def toml_lines(entries: dict[str, Any], prefix: str = "") -> str:
    lines = []
    for key, value in entries.items():
        line = f"{prefix}{_key(key)} = {_inline(value)}\n"
        if key == "candidates" and not prefix:
            line = toml_lines(value, prefix="candidates.")
        elif isinstance(value, tuple) and len(line) > WIDTH:
            line = f"{key} = [\n" + "".join(f"    {_inline(item)},\n" for item in value) + "]\n"
        lines.append(line)
    return "".join(lines)


def _inline(value: Any) -> str:
    if isinstance(value, Table):
        stated = _stated(value)
        if isinstance(value, Figure | Candidate) and len(stated) == 1:
            return _inline(*stated.values())
        return _inline(stated)
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_inline(value[key])}" for key in value) + " }"
    if isinstance(value, tuple):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return tomli_w.dumps({"x": value}).removeprefix("x = ").removesuffix("\n")


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _inline(key)
