"""The words of poll files, and the form in which text is compared with them."""

import html
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from hustings.tables import ColumnRoles
from hustings.tables.headers import squash, words

LONGEST_CELL = 300
TAG = re.compile(r"\(([^()]*)\)")
MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")
# Sort keys, superscripts and footnote marks that come along when a web table is copied.
ASIDES = re.compile(
    r"@@.*|\^[^^]*\^|\[(\d{1,4}|[a-zA-Z]{1,2}|[a-zA-Z]+ \d+|citation needed)\]|[*†‡¹²³⁴⁵⁶⁷⁸⁹⁰]"
)
INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad]"
    r"|[\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
# The apostrophe that keeps a cell from being run as a formula.
DEFUSED = re.compile(r"^'(?='*[=+\-@])")


def load(file: str) -> dict[str, Any]:
    return tomllib.loads(files("hustings.polls").joinpath(file).read_text(encoding="utf-8"))


VOCABULARY: dict[str, dict[str, list[str]]] = load("vocabulary.toml")
role_of = ColumnRoles(VOCABULARY["columns"], filler=VOCABULARY["headers"]["filler"]).role_of


def clean(text: str) -> str:
    """What a cell says, without markup, footnote marks or odd spacing.

    >>> clean("<a href='x'>Acme &amp; Co.</a>^Sponsor: The Globe^"), clean("1,004\\xa0LV[a]@@1004")
    ('Acme & Co.', '1,004 LV')
    """
    if "<" in text:
        text = MARKUP.sub("", re.sub(r"<br\s*/?>", " ", text))
    text = text[:LONGEST_CELL]
    if "&" in text and ";" in text:
        text = html.unescape(text)
    text = unicodedata.normalize("NFKC", ASIDES.sub("", INVISIBLE.sub("", text)))
    return DEFUSED.sub("", " ".join(text.split()))


@cache
def listed(section: str, key: str) -> frozenset[str]:
    return frozenset(map(squash, VOCABULARY[section][key]))


@cache
def meanings(section: str) -> dict[str, str]:
    """A section turned round: each spelling, and what it means."""
    return spellings(VOCABULARY[section])


def spellings(names: Mapping[str, Iterable[str]]) -> dict[str, str]:
    return {squash(spelling): key for key, known in names.items() for spelling in known}


def phrases(found: Sequence[str], known: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """The meanings of the known phrases among some words, longest first, and the words left."""
    meant, rest, at = [], [], 0
    while at < len(found):
        for stop in range(min(at + 4, len(found)), at, -1):
            if (meaning := known.get("".join(found[at:stop]))) is not None:
                meant.append(meaning)
                at = stop
                break
        else:
            rest.append(found[at])
            at += 1
    return meant, rest


def mentioned(text: str, section: str) -> list[str]:
    """What `text` mentions from one section."""
    return phrases(words(text), meanings(section))[0]
