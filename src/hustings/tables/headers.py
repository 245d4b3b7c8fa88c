"""What each column holds, told from its header by a vocabulary."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

# An aside in brackets, or the number that pandas gives to a repeated header, as in "%.1".
ASIDE = re.compile(r"\([^()]*\)|(?<=%)\.[0-9]+$")


@lru_cache(maxsize=1 << 15)
def words(text: str) -> tuple[str, ...]:
    """Runs of letters or of digits, without case, accents or apostrophes.

    >>> words("O’Rourke (TX16)")
    ('orourke', 'tx', '16')
    """
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text.casefold()))
    return tuple(re.findall(r"[0-9]+|[^\W\d_]+", plain))


def squash(text: str) -> str:
    """The form in which names are compared: `Start.Date` and `start_date` are both `startdate`."""
    return "".join(words(text)) or text.strip()


class ColumnRoles:
    """A recogniser of columns, from each role's headers, best first.

    Given `filler` words, it also knows a header that has those, an aside in brackets or a second
    half after a slash. Without them the whole header must match, for tables in which an aside
    such as `share (2019)` changes the meaning.

    >>> roles = ColumnRoles({"firm": ["pollster", "source"], "n": ["sample"]}, filler=["poll"])
    >>> roles.find(["Source", "Poll sample (LV)", "Lead", "POLLSTER"])
    {'firm': [3, 0], 'n': [1]}
    """

    def __init__(self, headers: Mapping[str, Iterable[str]], *, filler: Iterable[str] = ()) -> None:
        self._filler = frozenset(map(squash, filler))
        self._known = {
            squash(header): (role, rank)
            for role, spellings in headers.items()
            for rank, header in enumerate(spellings)
        }

    def role_of(self, header: str) -> tuple[str, int] | None:
        """A header's role, and its rank among that role's headers."""
        found = self._known.get(squash(header))
        if found or not self._filler:
            return found
        bare = ASIDE.sub("", header)
        if found := self._known.get(squash(bare)):
            return found
        first = words(bare.partition("/")[0])
        plain = [word for word in first if word not in self._filler]
        found = self._known.get("".join(first)) or self._known.get("".join(plain))
        return found and (found[0], found[1] + len(self._known))

    def find(self, headers: Sequence[str]) -> dict[str, list[int]]:
        """The positions of each role's columns, best first."""
        ranked = sorted(
            (found, at) for at, text in enumerate(headers) if (found := self.role_of(text))
        )
        roles: dict[str, list[int]] = {}
        for (role, _), at in ranked:
            roles.setdefault(role, []).append(at)
        return roles
