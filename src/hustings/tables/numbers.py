"""Numbers and blanks as people type them."""

import re

BLANKS = frozenset(["", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "?", "."])
GROUPED = {
    ".": re.compile(r"[+-]?([1-9][0-9]{0,2}([, '’][0-9]{3})+|[0-9]*)(\.[0-9]*)?([eE][+-]?[0-9]+)?"),
    ",": re.compile(r"[+-]?([1-9][0-9]{0,2}([. '’][0-9]{3})+|[0-9]*)(,[0-9]*)?([eE][+-]?[0-9]+)?"),
}


def is_blank(text: str) -> bool:
    """Whether a cell says that there is no value.

    >>> is_blank("N/A"), is_blank("--"), is_blank("0")
    (True, True, False)
    """
    return text.strip(" -–—−").casefold() in BLANKS


def parse_number(text: str, decimal: str) -> float | None:
    """The number in a cell, given its decimal mark, or None. A percent sign is left off.

    >>> parse_number("1,004.5", "."), parse_number("47,5 %", ","), parse_number("47,5", ".")
    (1004.5, 47.5, None)
    """
    text = " ".join(text.replace("−", "-").removesuffix("%").split())
    if not GROUPED[decimal].fullmatch(text):
        return None
    digits = re.sub("[, '’]" if decimal == "." else "[. '’]", "", text).replace(",", ".")
    try:
        number = float(digits)
    except ValueError:
        return None
    return number if abs(number) < float("inf") else None
