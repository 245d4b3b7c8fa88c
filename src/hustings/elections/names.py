"""Surnames, from the names of people as election files give them."""

from functools import lru_cache

PARTICLES = frozenset(
    {"da", "de", "del", "den", "der", "di", "dos", "du", "la", "le", "st.", "ter", "van", "von"}
)


def surname(name: str) -> str:
    """The last word of a name that is not a suffix such as "Jr." or "(AL)"."""
    words = [word.rstrip(",") for word in name.split() if not word.startswith("(")]
    names = [word for word in words if word.rstrip(".") not in ("Jr", "Sr", "II", "III", "IV")]
    return (names or [name])[-1]


@lru_cache(maxsize=1 << 12)
def whole_surname(name: str) -> str:
    """The surname with the particles before it, as in "Le Pen" or "von der Leyen"."""
    words, last = [word.rstrip(",") for word in name.split()], surname(name)
    if last not in words:
        return last
    end = start = words.index(last)
    while start and words[start - 1].casefold() in PARTICLES:
        start -= 1
    # These two are also given names.
    start += start == 0 < end and words[0] in ("Del", "Van")
    return " ".join(words[start : end + 1])
