"""Whether two spellings name one person."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from hustings.polls.vocabulary import TAG, VOCABULARY, listed
from hustings.tables.headers import words


class Person(NamedTuple):
    names: tuple[str, ...]
    suffix: str

    @property
    def surnames(self) -> dict[str, tuple[str, ...]]:
        """Each ending that may be the surname, longest first, with the given names before it."""
        return {"".join(self.names[at:]): self.names[:at] for at in range(len(self.names))}


@lru_cache(maxsize=1 << 14)
def person(text: str) -> Person:
    """A name's parts. Of a ticket, such as "Biden/Harris", the first.

    >>> person("Casey, Sen. Robert P., Jr.")
    Person(names=('robert', 'p', 'casey'), suffix='jr')
    """
    suffixes = listed("candidates", "suffixes")
    last, _, first = re.sub("/.*", "", text).partition(",")
    found = (words(first) + words(last))[:12]
    names = [word for word in found if word not in suffixes]
    while len(names) > 1 and names[0] in listed("candidates", "titles"):
        del names[0]
    return Person(tuple(names), next((word for word in found if word in suffixes), ""))


def surname(label: str) -> str:
    """
    >>> surname("Robert F. Kennedy Jr. (I)")
    'kennedy'
    """
    return "".join(person(TAG.sub("", label)).names[-1:])


def given_names(written: Person, known: Person) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """The two people's given names, if their surname is the same."""
    theirs = known.surnames
    shared = (surname for surname in written.surnames if surname in theirs)
    surname = next(shared, None)
    return None if surname is None else (written.surnames[surname], theirs[surname])


def same_person(written: Person, known: Person) -> bool:
    """Whether a file's name can be the known one. A bare surname can.

    >>> same_person(person("Joseph R. Biden Jr."), person("Joe Biden"))
    True
    >>> same_person(person("Donald Trump Jr."), person("Donald Trump"))
    False
    """
    given = given_names(written, known)
    if given is None or (written.suffix and known.suffix and written.suffix != known.suffix):
        return False
    if is_namesake(written) and not is_namesake(known):
        return False
    return not all(given) or _agree(*given) or _agree(*given[::-1])


def is_namesake(written: Person) -> bool:
    return written in _namesakes()


def _agree(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    if ours[0] in (theirs[0][0], "".join(name[0] for name in theirs)):
        return True
    return any(
        (len(one) > 1 and one == other)
        or (len(one) > 2 and other.startswith(one) and len(other) > len(one) + 1)
        or other in _nicknames().get(one, ())
        for one in ours
        for other in theirs
    )


@cache
def _namesakes() -> frozenset[Person]:
    return frozenset(map(person, VOCABULARY["candidates"]["namesakes"]))


@cache
def _nicknames() -> dict[str, set[str]]:
    alike: dict[str, set[str]] = {}
    for group in VOCABULARY["candidates"]["nicknames"]:
        for name in group.split():
            alike.setdefault(name, set()).update(group.split())
    return alike
