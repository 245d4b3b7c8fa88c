"""Third contenders, from `contenders.toml`: each is a further party, named in their own race."""

import tomllib
from pathlib import Path
from typing import Any


def with_contenders(election: dict[str, Any]) -> dict[str, Any]:
    """An election's tables with its third contenders, if it has any."""
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    parties, races = dict(election["parties"]), dict(election["races"])
    for code, contenders in listed.get(election["name"], {}).items():
        parties |= {key: listed["parties"][key] for key in contenders}
        races[code] = races[code] | {"candidates": races[code].get("candidates", {}) | contenders}
    return election | {"parties": parties, "races": races}
