"""What is stated, and not derived, about each built-in election: a file a country in `countries`.

A file gives the country's `parties`, and then what its `elections` share. Each election adds to
the shared `counting`, `coalitions` and `notes`, and replaces the rest.
"""

import datetime as dt
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import Field

from hustings.elections.fields import Table


class Facts(Table):
    """One election.

    Attributes:
        country: The two letters that its name begins with.
        code: The country's three-letter ISO code.
        previous: The day of the election before. By default, that of the one above it.
        polls: The public file of its polls or, if that needs cleaning, the reader of its surveys.
        parties: Those that the polls report, as an election file gives them. By default, all.
        lists: Those that only the count knows.
        last: The previous election's shares, where its votes are not on file.
        heirs: For a party that is gone, those that share its last vote equally.
        joined: By district, a joint list there and the parties whose last votes it takes.
        settled: By district, who is sure to win it.
        retired: Districts whose strongest independent did not stand again.
    """

    name: str
    country: str
    code: str
    title: str
    date: dt.date
    previous: dt.date
    polls: str
    credits: tuple[str, ...]
    notes: tuple[str, ...]
    counting: dict[str, Any]
    coalitions: dict[str, tuple[str, ...]]
    parties: dict[str, dict[str, Any]]
    lists: dict[str, dict[str, Any]]
    last: dict[str, float] = Field(default_factory=dict)
    heirs: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    joined: dict[str, dict[str, tuple[str, ...]]] = Field(default_factory=dict)
    settled: dict[str, str] = Field(default_factory=dict)
    retired: tuple[str, ...] = ()

    @property
    def day(self) -> str:
        return self.date.isoformat()

    @property
    def last_day(self) -> dt.date:
        day: dt.date = self.counting.get("runoff_date", self.date)
        return day

    @property
    def office(self) -> str:
        """The name without its year."""
        return self.name.replace(f"-{self.date.year}", "").removesuffix("-next")

    @property
    def counted(self) -> list[str]:
        """The keys that have votes of their own: not a party that is counted as several lists."""
        divided = {each.get("within") for each in self.lists.values()}
        return [key for key in (*self.parties, *self.lists) if key not in divided]


@cache
def builtin_facts() -> dict[str, Facts]:
    facts = {}
    for file in sorted(Path(__file__).with_name("countries").glob("*.toml")):
        shared = tomllib.loads(file.read_text(encoding="utf-8"))
        for name, own in shared.pop("elections").items():
            facts[name] = _merged(shared, own | {"name": name, "country": file.stem})
            shared["previous"] = facts[name].last_day
    return facts


def _merged(shared: dict[str, Any], own: dict[str, Any]) -> Facts:
    known = shared["parties"]
    known = known | {key: known[key] | {"name": name} for key, name in own.pop("names", {}).items()}
    return Facts.model_validate(
        shared
        | own
        | {key: shared.get(key, {}) | own.get(key, {}) for key in ("counting", "coalitions")}
        | {
            "notes": [*own.get("notes", ()), *shared.get("notes", ())],
            "parties": {key: known[key] for key in own.get("parties", known)},
            "lists": {key: known[key] for key in own.get("lists", ())},
        }
    )
