"""What single cells mean. A cell that cannot be right raises `CellError`."""

import math
import re

from hustings.polls.vocabulary import TAG, listed, meanings, mentioned, phrases
from hustings.tables.headers import squash, words
from hustings.tables.numbers import is_blank, parse_number

SUBGROUP = "subgroup"
SAMPLE = re.compile(
    r"([-−]?[0-9](?:[0-9.,'’]|\s(?=[0-9]{3}))*(?:e\+?[0-9]+)?)( ?(?:k|m|million)\b)?", re.I
)
DETAIL = re.compile(r"(sampl(?:e|ing) size|margin of error|\bmoe) ?:", re.I)
WITH_SEATS = re.compile(
    r"^([0-9]{1,2}(?:[.,][0-9]{1,2} ?%?| ?%|(?= ?\()))"
    r"(?: | ?\()[0-9?]{1,3}(?: ?[-–/] ?[0-9]{1,3})?\)?$"
)
PLAIN_SHARE = re.compile(r"[0-9]{1,3}(\.[0-9]+)?")
UNKNOWN = re.compile(r"unk(nown)?|not(reported|given|available)|tb[acd]|none")
# In place of a party's share: "Did not exist", "w. PSD".
NOT_ASKED = re.compile(r"w[./]|(with|within|in|part of|did not|not|merged|dissolved)\b", re.I)


class CellError(ValueError):
    """Its message is "the kind of fault: the particulars"."""


def is_missing(text: str) -> bool:
    return is_blank(text.removesuffix("%")) or bool(UNKNOWN.fullmatch(squash(text)))


def parse_share(text: str) -> float:
    """A share as written, or NaN. "Less than x" is half of x, and seats after it are dropped.

    >>> parse_share("47%"), parse_share("47,5"), parse_share("0.47"), parse_share("<1%")
    (47.0, 47.5, 0.47, 0.5)
    >>> parse_share("28.4 104/109"), parse_share("28% (61)")
    (28.4, 28.0)
    """
    if PLAIN_SHARE.fullmatch(text):
        return float(text)
    if is_missing(text) or NOT_ASKED.match(text):
        return math.nan
    figure = re.sub(r"^[<≤~≈%]|\s?(percent|per cent|pct)$", "", text, flags=re.IGNORECASE)
    figure = WITH_SEATS.sub(r"\1", figure)
    number = parse_number(figure.replace(",", ".").strip(), ".")
    if number is None:
        raise CellError(f"unreadable share: {text!r}")
    if number < 0:
        raise CellError(f"negative share: {text!r}")
    return number / 2 if text[0] in "<≤" else number


def unbracketed(text: str) -> str:
    """Among seats, the share of a party that has none is written in brackets.

    >>> unbracketed("(2.1%)"), unbracketed("(+2%)")
    ('2.1%', '(+2%)')
    """
    return re.sub(r"^[(\[]([0-9.,]+ ?%)[)\]]$", r"\1", text)


def share_or_nan(text: str) -> float:
    try:
        return parse_share(text)
    except CellError:
        return math.nan


def parse_sample(text: str) -> float:
    """The number of people in a cell that may also say who they are. NaN for 0 or no number.

    >>> parse_sample("1,004 LV"), parse_sample("n=1.004"), parse_sample("812.5"), parse_sample("RV")
    (1004.0, 1004.0, 812.5, nan)
    """
    found = SAMPLE.search(text)
    if found is None:
        return math.nan
    figure = found[1].rstrip(".,")
    # Nobody polls 1.004 people, so there the point groups thousands.
    grouped = re.fullmatch(r"[0-9]{1,2}(\.[0-9]{3})+", figure) and not found[2]
    number = None if grouped else parse_number(figure, ".")
    number = parse_number(figure, ",") if number is None else number
    if number is None or re.match(r"\s?%|[^\W\d_][0-9]", text[found.end() :]):
        raise CellError(f"unreadable sample size: {text!r}")
    number *= (1000 if "k" in found[2].casefold() else 1e6) if found[2] else 1
    if number < 0:
        raise CellError(f"negative sample size: {text!r}")
    if number > 1e10 or (number < 30 and number % 1):
        raise CellError(f"impossible sample size: {text!r}")
    return number or math.nan


def parse_population(text: str, in_primary: bool = False) -> str:
    """Who was asked: "lv", "rv", "v", "a", "subgroup", or "" where the cell does not say.

    >>> parse_population("1,004 (LV)"), parse_population("Likely Voters - Democrat")
    ('lv', 'subgroup')
    """
    if is_missing(text):
        return ""
    found, rest = phrases(words(re.sub(r"\bn/a\b", "", text, flags=re.I)), meanings("populations"))
    # One party's voters are the whole electorate of its primary.
    groups = listed("subgroups", "words") | (
        frozenset() if in_primary else listed("subgroups", "parties")
    )
    if groups.intersection(rest):
        return SUBGROUP
    return min(found, key=["lv", "rv", "a", "v"].index, default="")


def parse_subgroup(text: str, in_primary: bool = False) -> str:
    """As `parse_population`, for a column in which anything unknown is a subgroup."""
    if is_missing(text) or squash(text) in listed("subgroups", "everyone"):
        return ""
    if in_primary and listed("subgroups", "parties").issuperset(words(text)):
        return ""
    return parse_population(text, in_primary) or SUBGROUP


def parse_mode(text: str) -> str:
    """How people were asked: "live", "automated", "online", "mixed" or "".

    >>> parse_mode("Automated Phone"), parse_mode("IVR/Text-to-Web"), parse_mode("Mail")
    ('automated', 'mixed', '')
    """
    modes = set(mentioned(text, "modes"))
    return "mixed" if len(modes) > 1 else next(iter(modes), "")


def is_summary(pollster: str) -> bool:
    """Whether the name in the pollster's place is that of an average or a result."""
    found = [word for word in words(TAG.sub("", pollster)) if not word.isdigit()]
    anywhere = dict.fromkeys(listed("summaries", "anywhere"), "")
    return (
        squash(pollster) in listed("summaries", "whole")
        or bool(phrases(words(pollster), anywhere)[0])
        or not (listed("summaries", "first").isdisjoint(found[:1]) or _is_firm(pollster))
        or "".join(found[-1:]).endswith(tuple(listed("summaries", "endings")))
        or not listed("summaries", "last").isdisjoint(found[-1:])
    )


def is_exit_poll(text: str) -> bool:
    return bool(mentioned(text, "exit_polls")) and not _is_firm(text)


def _is_firm(name: str) -> bool:
    """Whether a name is a company's, whatever its first word.

    >>> _is_firm("Results Research"), _is_firm("Exit poll by Acme Research")
    (True, False)
    """
    formal, rest = listed("pollsters", "formal"), words(name)[1:]
    if not rest or {"poll", "polls", "polling", "survey"}.intersection(rest):
        return False
    return rest[-1] in formal or listed("pollsters", "common").issuperset(rest)


def split_pollster(text: str) -> tuple[str, str]:
    """The name and the sample in a pollster's cell, which may also describe the poll.

    >>> split_pollster("Acme Margin of error: ±3.9% Sample size: 660 LV")
    ('Acme', '660 LV')
    """
    name, *details = DETAIL.split(text)
    labelled = zip(details[::2], details[1::2], strict=True)
    sizes = (detail for label, detail in labelled if label[0] in "sS")
    return name.strip(" ,;("), next(sizes, "").strip(" ,;)")


def is_true(text: str) -> bool:
    return squash(text) in ("true", "t", "yes", "y", "1")


def is_ticked(text: str) -> bool:
    return is_true(text) or text.casefold().rstrip("\ufe0f") in ("x", "✓", "✔", "☑", "✅")


def whole_number(text: str) -> int:
    """The first number in a cell, or 0."""
    found = re.search("[0-9]{1,9}", text)
    return int(found[0]) if found else 0
