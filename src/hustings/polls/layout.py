"""Finding a table's header, and what each of its columns holds."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hustings.polls.ballot import Ballot
from hustings.polls.cells import is_missing, share_or_nan
from hustings.polls.outsider_columns import outsider_columns
from hustings.polls.roles import DATE_ROLES, ROLES, ROWS_SAMPLED, find_roles
from hustings.polls.share_columns import (
    THIRD_PARTY,
    ShareColumn,
    find_share_columns,
    is_third,
    label_of,
    with_chosen,
)
from hustings.polls.vocabulary import clean, role_of
from hustings.tables import Grid
from hustings.tables.headers import squash

# What `hustings polls --out` writes, besides the sides' shares.
OWN_COLUMNS = frozenset(["id", "race", "pollster", "start", "end", "published", "other", "source"])
SHARES = "(parties|party|shares|results|answers|candidates|intentions)"
NESTING, NESTED = re.compile(rf"^{SHARES}\.(?=.)"), re.compile(rf"(?!{SHARES}\.)[a-z_]+\.\w")
GROUPED = re.compile(r"[1-9][0-9]?[.,][0-9]{3}$")
TITLE_ROWS = 50
MOST_HEADER_ROWS = 5


@dataclass(frozen=True)
class Layout:
    """`roles` gives each role's columns, best first. `top` is the first row below the header."""

    top: int
    headers: list[str]
    roles: dict[str, list[int]]
    shares: list[ShareColumn]
    long: bool = False
    own: bool = False
    whole_field: bool = False

    @property
    def dated(self) -> bool:
        return any(role in self.roles for role in DATE_ROLES)

    @property
    def sourced(self) -> bool:
        return "pollster" in self.roles or "aggregator" in self.roles

    @property
    def has_shares(self) -> bool:
        return self.long or sum(self.whole_field or not each.guessed for each in self.shares) > 1

    @property
    def score(self) -> tuple[int, int]:
        return self.dated + self.sourced + self.has_shares, len(self.roles) + len(self.shares)


class Recogniser:
    """Reads headers for one election, with the user's own mapping of roles to headers."""

    def __init__(self, ballot: Ballot, mapped: Mapping[str, str], ignore: Collection[str]) -> None:
        self.ballot = ballot
        self.mapped = mapped
        self.ignore = ignore

    def find(self, grid: Grid, filled: Sequence[int]) -> Layout:
        """The likeliest header among the first of the `filled` rows."""
        best = None
        for position in filled[:TITLE_ROWS]:
            layout = self.at(grid, position)
            if best is None or layout.score > best.score:
                best = layout
            if best.score[0] == 3 and layout is not best:
                break
        assert best is not None
        return best

    def at(self, grid: Grid, position: int) -> Layout:
        """The layout if the header starts at this row. It may go on into the next few."""
        above = [clean(cell) for cell in grid.row(position)]
        layout = self._layout(grid, position + 1, above)
        if len(set(above) - {""}) < 2:
            return layout
        for below in range(position + 1, min(position + MOST_HEADER_ROWS, len(grid))):
            lower = [clean(cell) for cell in grid.row(below)]
            if not any(lower) or any(re.match(r"\W*[0-9]", cell) for cell in lower):
                break
            joined = [
                header if cell == upper else self._joined(header, cell)
                for header, upper, cell in zip(layout.headers, above, lower, strict=True)
            ]
            longer = self._layout(grid, below + 1, joined)
            # A row of parties, or of their colours, adds nothing under the pollster or the dates.
            adds = [cell not in ("", upper) for cell, upper in zip(lower, above, strict=True)]
            under_roles = any(adds[at] for indexes in layout.roles.values() for at in indexes)
            goes_on = layout.sourced and not under_roles and sum(adds) != 1
            if longer.score < layout.score or (longer.score == layout.score and not goes_on):
                break
            layout, above = longer, lower
        return layout

    def _joined(self, upper: str, lower: str) -> str:
        both = upper if lower in ("", upper) else f"{upper} {lower}".strip()
        if self.ballot.of_lists and self.ballot.names.is_own(lower):
            return lower
        if self.ballot.party(upper) and lower.istitle() and not label_of(self.ballot, both):
            return both if role_of(lower) else f"{lower} ({upper})"
        if self.ballot.party(upper) or self.ballot.party(lower):
            return both
        known = (
            header
            for header in (both, lower, upper)
            if label_of(self.ballot, header) or role_of(header) not in (None, role_of("%"))
        )
        return next(known, both)

    def _is_party(self, header: str, grid: Grid, index: int, top: int) -> bool:
        """Whether a header with a role is a party's name, as "N" and "Start" are."""
        own, role = self.ballot.names.is_own(header), role_of(header)
        if (
            not role
            or role[0] == "share"
            or not (own or self.ballot.of_lists or self.ballot.whole_field)
        ):
            return False
        texts = grid.column(index, np.arange(top, min(top + ROWS_SAMPLED, len(grid)))).texts
        cells = [cell for cell in map(clean, texts[:20]) if not is_missing(cell)]
        # No sample is so small, and no place or population is a number.
        telling = own or (self.ballot.of_lists and role[0] in ("n", "race", "population"))
        small = (cell for cell in cells if share_or_nan(cell) <= 100 and not GROUPED.match(cell))
        shares = [cell for cell in small if telling or "%" in cell]
        return len(shares) > len(cells) / 2

    def _layout(self, grid: Grid, top: int, headers: list[str]) -> Layout:
        keys = [squash(header) for header in headers]
        chosen = {
            role: headers.index(header) if header in headers else keys.index(squash(header))
            for role, header in self.mapped.items()
            if squash(header) in keys
        }
        for side in self.ballot.sides:
            if side in headers and keys[0] == "id":
                chosen.setdefault(side, headers.index(side))
        free = [index for index, key in enumerate(keys) if key and index not in chosen.values()]
        # A JSON record may hold its shares in an object, as "parties.SPD".
        if sum(bool(NESTING.match(header)) for header in headers) > 1:
            # Its other objects then hold other figures, though under the same names.
            free = [at for at in free if role_of(headers[at]) or not NESTED.match(headers[at])]
        headers = [NESTING.sub("", header) for header in headers]
        parties = [index for index in free if self._is_party(headers[index], grid, index, top)]
        roles = find_roles(grid, top, headers, [index for index in free if index not in parties])
        described = {index for role in ("embargo", "published") for index in roles.get(role, ())}
        roles |= {role: [index] for role, index in chosen.items() if role in ROLES}
        own = OWN_COLUMNS.issubset(keys)
        if own:
            roles["poll_id"] = [keys.index("id")]
        spare = [index for index in free if not role_of(headers[index]) and index not in described]
        spare = sorted(spare + parties)
        shares = with_chosen(
            self.ballot, find_share_columns(self.ballot, grid, top, headers, spare), chosen
        )
        if own:
            shares.append(ShareColumn(keys.index("other"), THIRD_PARTY))
        long = "share" in roles and ("candidate" in roles or "party" in roles)
        long &= "share" in chosen or len(shares) < 2
        if not (own or long or "other" in chosen) and any(role in roles for role in DATE_ROLES):
            spare = sorted(set(spare).difference(*roles.values()))
            shares += outsider_columns(self.ballot, grid, top, headers, spare, shares)
        if "other" in self.ignore:
            shares = [column for column in shares if not is_third(self.ballot, column.label)]
        roles = {role: indexes for role, indexes in roles.items() if role not in self.ignore}
        if long and "share" in roles:
            name, party = (roles.get(role, [None])[0] for role in ("candidate", "party"))
            return Layout(
                top, headers, roles, [ShareColumn(roles["share"][0], "", name, party)], True
            )
        return Layout(top, headers, roles, shares, own=own, whole_field=self.ballot.whole_field)
