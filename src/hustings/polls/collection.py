"""The polls that a user holds: one row a survey, and the account of every row read."""

import datetime as dt
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.carrying import carried
from hustings.elections import OTHER, Election, load_election
from hustings.errors import InputError, did_you_mean
from hustings.polls import storage
from hustings.polls.matchups import matchup_notes, side_by_side, some
from hustings.polls.outsiders import recent_outsiders
from hustings.polls.pollsters import likely_variants, name_key, pollster_key
from hustings.polls.publication import NOT_YET, undated_notes
from hustings.polls.selection import Selection
from hustings.wording import count

USED, MERGED, LEFT_OUT = "used", "merged", "left out"

_wide = carried(storage.Store.wide)


@dataclass(frozen=True, eq=False, repr=False)
class Polls:
    """Polls of one election, from `read_polls`. See `table`, `ledger` and `notes`.

    `office_unsaid` has each source whose polls have no office, heading or nominee to show which
    office they are about, with those polls' races. It is not saved.

    Examples:
        >>> import pandas as pd
        >>> from hustings import read_polls
        >>> rows = {"firm": ["A", "B"], "end": ["2016-10-20", "2016-11-01"], "dem": 47, "rep": 44}
        >>> polls = read_polls(pd.DataFrame(rows), election="us-president-2016", race="PA")
        >>> polls.as_of("2016-10-25").table["id"].tolist()
        ['PA/a/2016-10-20_2016-10-20']
        >>> polls.without(pollsters=["A"]).ledger["status"].tolist()
        ['left out', 'used']
        >>> Polls.from_dict(polls.to_dict())
        <2 polls of us-president-2016, from 2 rows>
        >>> Polls.none("us-president-2016").rows_read
        0
    """

    election: str
    sides: tuple[str, ...]
    _store: storage.Store
    _notes: tuple[str, ...] = ()
    _cutoff: dt.date | None = None
    _set_aside: frozenset[str] = field(default_factory=frozenset)
    # Races whose polls are of no use, and why.
    _closed: frozenset[str] = field(default_factory=frozenset)
    _closed_reason: str = ""
    two_rounds: bool = False
    # Whether these are a built-in set of public polls. Not saved.
    public: bool = False
    # Source -> the races of its polls that name neither their office nor a nominee. Not saved.
    office_unsaid: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def none(cls, election: Election | str | Path) -> Self:
        """No polls at all.

        Args:
            election: A built-in name, a TOML file, a dict of its keys or an `Election`.

        Returns:
            An empty table and ledger.
        """
        election = load_election(election)
        two_rounds = election.counting.rule == "two-round"
        return cls(election.name, election.sides, storage.nothing(), two_rounds=two_rounds)

    @property
    def parties(self) -> tuple[str, ...]:
        """The `sides` without `other`."""
        return tuple(side for side in self.sides if side != OTHER)

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each survey of a race, or of a round and pairing, oldest first.

        The columns are `id`, `race`, `pollster`, `start`, `end`, `published`, `n`, `population`,
        `mode`, `sponsor`, `round` if there are two, each party's share (0 to 1 as published, and
        NaN if it was not listed), `other` and `source`. Several matchups give their mean.
        """
        described = [*storage.DESCRIPTION, *["round"] * self.two_rounds]
        columns = {name: self.versions[name].array.take(self.chosen) for name in described}
        source = self.versions["source"].array.take(self.chosen)
        return pd.DataFrame(columns | self.shares | {"source": source}, copy=False)

    @cached_property
    def shares(self) -> dict[str, NDArray[np.float64]]:
        """The columns of `table` for each party and for `other`, as arrays."""
        selection = self._selection
        shares = self._shares[selection.used]
        if len(selection.used) > len(self):
            surveys = self.versions["survey"].to_numpy()[selection.used]
            shares = pd.DataFrame(shares).groupby(surveys).mean().round(10).to_numpy()
        return dict(zip((*self.parties, OTHER), shares.T, strict=True))

    @cached_property
    def answers(self) -> pd.DataFrame:
        """The shares of `table` held long: the poll's `id`, the `party` and its `share`."""
        shares = self.table.set_index("id")[[*self.parties, OTHER]].rename_axis(columns="party")
        return pd.Series(shares.stack(), name="share").dropna().reset_index()

    @cached_property
    def matchups(self) -> pd.DataFrame:
        """One row for each matchup of a race with an unsettled nominee, most polled first.

        The columns are `race`, `matchup`, its number of `polls`, the end of the `newest`, and each
        party's mean share as published, in which recent polls weigh more.
        """
        selection = self._selection
        shares = pd.DataFrame(self._shares[selection.used, :-1], columns=list(self.parties))
        versions = self.versions.assign(matchup=self.versions["matchup"].where(selection.unsettled))
        return side_by_side(versions.take(selection.used), shares)

    @cached_property
    def outsiders(self) -> pd.DataFrame:
        """Who is polled in each `race` but is not in the election: `name`, `share` and `presence`.

        `share` is their mean in recent surveys, and `presence` the part of those that list them.
        """
        selection = self._selection
        versions = self.versions[["survey", "race", "end"]]
        return recent_outsiders(
            versions[selection.shown], self._shares[:, :-1], selection.outsiders
        )

    @cached_property
    def ledger(self) -> pd.DataFrame:
        """One row for each row read: `source`, `row`, `status`, `reason` and its poll's `id`.

        Its `pollster`, `race` and `end` follow, where they are known and the poll is out.
        """
        selection = self._selection
        # One more place than there are versions, for the rows that have none.
        status = np.append(np.where(selection.why_out, 2, 1), 2)
        reason = np.append(selection.why_out + 1, 0)
        status[selection.used] = reason[selection.used] = 0
        rows = self._store.withheld(selection.day).rows
        version = rows["version"].to_numpy()
        reasons = pd.array([None, *selection.reasons], dtype="str")
        out = np.where(np.append(selection.published, False)[version], version, -1)
        described = {
            name: rows[name].where(
                version < 0, self.versions[name].array.take(out, allow_fill=True)
            )
            for name in ("pollster", "race", "end")
        }
        return pd.DataFrame(
            {
                "source": rows["source"],
                "row": rows["row"],
                "status": pd.array([USED, MERGED, LEFT_OUT], dtype="str").take(status[version]),
                "reason": rows["reason"].where(version < 0, reasons.take(reason[version])),
                "id": self.versions["id"].array.take(
                    np.where(status[version] < 2, version, -1), allow_fill=True
                ),
                **described,
            }
        )

    @property
    def rows_read(self) -> int:
        """The number of rows read, apart from titles, the header and empty rows."""
        return len(self._store.rows)

    @cached_property
    def account(self) -> pd.DataFrame:
        """The ledger's number of `rows` for each `status` and `reason`, largest first."""
        kinds = self.ledger["reason"].fillna("").str.replace(": .*", "", regex=True)
        counts = self.ledger.assign(reason=kinds).groupby(["status", "reason"]).size()
        account = counts.rename("rows").reset_index()
        account = account.sort_values(["status", "rows"], ascending=False, kind="stable")
        return account.reset_index(drop=True)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What the reader assumed, and what deserves a look."""
        return (
            *self._notes,
            *undated_notes(self.table),
            *matchup_notes(self.matchups),
            *self._spelling_notes(),
        )

    def as_of(self, date: dt.date | str) -> Self:
        """What had been published by that day; where a file does not say, what had ended.

        Args:
            date: The last day to include.

        Returns:
            The polls that a file cut at that day would give, with each survey's version chosen
            again. The ledger gives only the kind of a bad row's fault, which could otherwise quote
            an unpublished poll.
        """
        try:
            day = dt.date.fromisoformat(str(date)[:10])
        except ValueError as error:
            raise InputError(f"{date!r} is not a date. Write it as 2016-11-08.") from error
        if self._cutoff:
            return replace(self, _cutoff=min(day, self._cutoff))
        rows = storage.without_details(self._store.rows)
        return replace(self, _cutoff=day, _store=self._store._replace(rows=rows))

    def without(self, *, ids: Iterable[str] = (), pollsters: Iterable[str] = ()) -> Self:
        """These polls less some surveys, and less all those of some pollsters.

        Args:
            ids: Values of the table's `id`, which is made of race, pollster and dates, so that a
                revised poll keeps it.
            pollsters: Pollsters' names.

        Returns:
            The remaining polls.
        """
        ids = {ids} if isinstance(ids, str) else set(ids)
        known = self.versions["id"]
        for unknown in sorted(ids.difference(known[known.isin(ids)])):
            raise InputError(f"No poll has the id {unknown!r}. Take ids from the table of polls.")
        for name in [pollsters] if isinstance(pollsters, str) else pollsters:
            names = self.versions["pollster"].unique().tolist()
            keys = name_key(name), pollster_key(name)
            named = [each for each in names if name_key(each) in keys]
            if not named:
                hint = did_you_mean(name, names) or " Take names from the table of polls."
                raise InputError(f"No poll is by {name!r}.{hint}")
            ids.update(known[self.versions["pollster"].isin(named)])
        return replace(self, _set_aside=self._set_aside | ids)

    def outside(self, races: Iterable[str], *, reason: str) -> Self:
        """These polls less those of some races, in place of any that an earlier call named."""
        return replace(self, _closed=frozenset(races), _closed_reason=reason)

    def to_dict(self) -> dict[str, Any]:
        """Everything, ready for JSON. `from_dict` gives it back.

        A poll that was not yet published keeps its place in the ledger, but not its figures.

        Returns:
            Plain Python values.
        """
        selection = self._selection
        out = self._store.take(np.flatnonzero(selection.published), NOT_YET)
        return {
            "format": storage.FORMAT,
            "election": self.election,
            "sides": list(self.sides),
            "two_rounds": self.two_rounds,
            **out.withheld(selection.day).packed(),
            "notes": list(self._notes),
            "as_of": self._cutoff and self._cutoff.isoformat(),
            "set_aside": sorted(
                self._set_aside.intersection(self.versions["id"][selection.published])
            ),
            "closed": {"races": sorted(self._closed), "reason": self._closed_reason},
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        """Polls as they were saved.

        Args:
            saved: What `to_dict` gave.

        Returns:
            The polls.
        """
        try:
            if saved["format"] not in (1, storage.FORMAT):
                raise InputError(
                    f"The polls were saved in format {saved['format']!r}, and this version of "
                    f"hustings reads up to {storage.FORMAT}. Read them again from their files."
                )
            sides = tuple(saved["sides"])
            store = storage.unpacked(saved, len(set(sides) - {OTHER}))
            cutoff = dt.date.fromisoformat(saved["as_of"]) if saved["as_of"] else None
            notes, set_aside = tuple(saved["notes"]), frozenset(saved["set_aside"])
            polls = cls(saved["election"], sides, store, notes, cutoff, set_aside)
            polls = replace(polls, two_rounds=bool(saved.get("two_rounds")))
            return polls.outside(saved["closed"]["races"], reason=saved["closed"]["reason"])
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise InputError(
                "The saved polls are damaged. Read them again from their files."
            ) from error

    def __len__(self) -> int:
        return len(self.chosen)

    def __repr__(self) -> str:
        return (
            f"<{count(len(self), 'poll')} of {self.election}, from {count(self.rows_read, 'row')}>"
        )

    @property
    def versions(self) -> pd.DataFrame:
        """Every version of every survey that was read, without its shares. See `chosen`."""
        return self._store.versions

    @property
    def chosen(self) -> NDArray[np.intp]:
        """For each row of `table`, the place of its version among all that were read."""
        return self._selection.chosen

    @cached_property
    def _selection(self) -> Selection:
        return Selection(
            self._store,
            np.datetime64(self._cutoff or dt.date.max),
            self._set_aside,
            self._closed,
            self._closed_reason,
            two_rounds=self.two_rounds,
            by_surname=OTHER not in self.sides,
        )

    @cached_property
    def _shares(self) -> NDArray[np.float64]:
        return _wide(self._store, len(self.parties))

    def _spelling_notes(self) -> list[str]:
        pairs = likely_variants(self.table["pollster"].unique())
        listed = some([f"{one!r} and {other!r}" for one, other in pairs])
        note = (
            f"These were kept apart, but may be one pollster: {listed}. Join them with --aliases."
        )
        return [note] if pairs else []
