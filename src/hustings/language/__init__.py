"""One catalogue of what pages and charts say, and of how they write dates and numbers.

`en-US.toml` has every entry, and `en-GB.toml` those that differ. A newsroom can replace any.
"""

import datetime as dt
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from hustings import wording
from hustings.errors import InputError, did_you_mean

AMERICAN, BRITISH = "en-US", "en-GB"
BLANK = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True, eq=False)
class Words:
    """A catalogue's patterns, by keys such as `"verdict.grade2"`. Call it to fill one in.

    >>> say = catalogue(AMERICAN)
    >>> say("count.polls", count=4208), say.day(dt.date(2016, 11, 8)), say.lead(-0.03, "A", "B")
    ('4,208 polls', 'November 8, 2016', 'B +3.0')
    """

    language: str
    patterns: Mapping[str, str]

    def __call__(self, key: str, /, **values: object) -> str:
        """With a `count` of 1 it takes the entry `key_one`, if there is one."""
        if values.get("count") == 1 and f"{key}_one" in self.patterns:
            key += "_one"
        said = {k: self.number(v) if isinstance(v, int) else str(v) for k, v in values.items()}
        return BLANK.sub(lambda blank: said[blank[1]], self.patterns[key])

    def phrase(self, text: str) -> str:
        """Words from outside the catalogue, such as a unit, as `[words.phrases]` has them."""
        return self.patterns.get(f"phrases.{text}", text)

    def number(self, value: float, decimals: int = 0, *, signed: bool = False) -> str:
        digits = f"{abs(value):,.{decimals}f}"
        sign = "" if not round(value, decimals) else "−" if value < 0 else "+" * signed
        return sign + self.marked(digits)

    def marked(self, digits: str) -> str:
        """A number as Python writes it, with the catalogue's marks."""
        marks = {",": self.patterns["format.thousands"], ".": self.patterns["format.decimal"]}
        return digits.translate(str.maketrans(marks))

    def percent(self, share: float, decimals: int = 0) -> str:
        return self("format.percent", number=self.number(100 * share, decimals))

    def chance(self, probability: float) -> str:
        return self("format.percent", number=wording.chance(probability).removesuffix("%"))

    def lead(self, margin: float, party: str, rival: str) -> str:
        """Who is ahead and by how many points, from `party`'s margin."""
        if not round(100 * margin, 1):
            return self("format.even")
        points = self.number(abs(100 * margin), 1)
        return self("format.lead", name=party if margin > 0 else rival, points=points)

    def span(self, low: str, high: str) -> str:
        return low if low == high else self("format.span", low=low, high=high)

    def leads(self, low: float, high: float, party: str, rival: str) -> str:
        """A range of `party`'s margin, from its best end, unless it leads throughout."""
        ends = (low, high) if low > 0 else (high, low)
        return self.span(*(self.lead(end, party, rival) for end in ends))

    def day(self, date: dt.date, form: str = "day") -> str:
        """`form` is `day`, `short_day`, `short_day_year` or `month`."""
        month, mon = (
            self.patterns[f"format.{names}"].split(",")[date.month - 1].strip()
            for names in ("months", "short_months")
        )
        return self(f"format.{form}", day=date.day, month=month, mon=mon, year=str(date.year))

    def listed(self, items: Sequence[str], *, most: int = 10, last: str = "and") -> str:
        if len(items) > most:
            items = [*items[: most - 1], self("format.more", count=len(items) - most + 1)]
        if len(items) < 2:
            return "".join(items)
        return self(f"format.{last}", items=", ".join(items[:-1]), last=items[-1])


def catalogue(language: str, replaced: Mapping[str, Any] | None = None) -> Words:
    """The words of a language. Any but British English starts from the American entries."""
    patterns = _built_in(AMERICAN) | (_built_in(BRITISH) if language == BRITISH else {})
    own = _flattened(replaced or {})
    for key, pattern in own.items():
        _check(key, pattern, patterns)
    # A replaced plural serves for one as well, or else English would show through.
    kept = {key: text for key, text in patterns.items() if key.removesuffix("_one") not in own}
    return Words(language, kept | own)


def _check(key: str, pattern: object, patterns: Mapping[str, str]) -> None:
    general = key.removesuffix("_one")
    is_free = key.startswith("phrases.")
    if general not in patterns and not is_free:
        raise InputError(f"words.{key}: no such entry.{did_you_mean(key, list(patterns))}")
    if not isinstance(pattern, str):
        raise InputError(f"words.{key}: give a text in quotation marks.")
    if is_free:
        return
    is_date = general.removeprefix("format.") in ("day", "short_day", "short_day_year", "month")
    blanks = ["day", "month", "mon", "year"] if is_date else BLANK.findall(patterns[general])
    for unknown in sorted(set(BLANK.findall(pattern)) - set(blanks)):
        known = ", ".join(f"{{{name}}}" for name in blanks) or "none"
        raise InputError(f"words.{key}: it has no blank {{{unknown}}}. Its blanks are: {known}.")
    if key.endswith("months") and pattern.count(",") != 11:
        raise InputError(f"words.{key}: give twelve names, with commas between them.")


@cache
def _built_in(language: str) -> dict[str, str]:
    text = Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8")
    return _flattened(tomllib.loads(text))


def _flattened(table: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for group, entries in table.items():
        named = entries.items() if isinstance(entries, Mapping) else [("", entries)]
        flat |= {f"{group}.{key}".rstrip("."): text for key, text in named}
    return flat
