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

from hustings.elections import Election, load_election
from hustings.errors import InputError, did_you_mean
from hustings.polls import storage
from hustings.polls.contenders import matchup_notes, no_longer_polled, some
from hustings.polls.pollsters import likely_variants, name_key, pollster_key
from hustings.polls.publication import NOT_YET, undated_notes
from hustings.wording import count

USED, MERGED, LEFT_OUT = "used", "merged", "left out"
SET_ASIDE = "set aside on request"
SAME_SURVEY = "another version or copy of a survey that is used"
GONE = "a possible nominee whom pollsters no longer ask about"


@dataclass(frozen=True, eq=False, repr=False)
class Polls:
    """Polls of one election, from `read_polls`. See `table`, `ledger` and `notes`."""

    election: str
    sides: tuple[str, ...]
    # Every version of every survey, by survey and then by preference.
    _versions: pd.DataFrame
    # Every row read, with the position of its version, or -1 and the reason.
    _rows: pd.DataFrame
    _notes: tuple[str, ...] = ()
    _cutoff: dt.date | None = None
    _set_aside: frozenset[str] = field(default_factory=frozenset)
    # Races whose polls are of no use, and why.
    _closed: frozenset[str] = field(default_factory=frozenset)
    _closed_reason: str = ""
    # Source -> the races of its polls that name neither their office nor a nominee. Not saved.
    office_unsaid: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def none(cls, election: Election | str | Path) -> Self:
        """No polls at all."""
        election = load_election(election)
        versions, rows = storage.empty(storage.VERSIONS), storage.empty(storage.ROWS)
        return cls(election.name, election.sides, versions, rows)

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each survey of a race, oldest first.

        The columns are `id`, `race`, `pollster`, `start`, `end`, `published`, `n`, `population`,
        `mode`, `sponsor`, each side's share (0 to 1, as published), `other` and `source`.
        """
        names = dict(zip(("first", "second"), self.sides, strict=True))
        columns = {
            names.get(name, name): self._versions[name].array.take(self._chosen)
            for name in storage.TABLE
        }
        return pd.DataFrame(columns, copy=False)

    @cached_property
    def ledger(self) -> pd.DataFrame:
        """One row for each row read: `source`, `row`, `status`, `reason` and its poll's `id`."""
        # One more place than there are versions, for the rows that have none.
        status = np.full(len(self._versions) + 1, 2, dtype=np.intp)
        reason = np.zeros(len(status), dtype=np.intp)
        status[:-1][self._live] = reason[:-1][self._live] = 1
        status[self._chosen] = reason[self._chosen] = 0
        closed = self._versions["race"].isin(self._closed).to_numpy()
        why = np.select([~self._published, closed, self._gone], [3, 4, 5], 2)
        reason[:-1][~self._live] = why[~self._live]
        version = self._rows["version"].to_numpy()
        reasons = pd.array(
            [None, SAME_SURVEY, SET_ASIDE, NOT_YET, self._closed_reason, GONE], dtype="str"
        )
        return pd.DataFrame(
            {
                "source": self._rows["source"],
                "row": self._rows["row"],
                "status": pd.array([USED, MERGED, LEFT_OUT], dtype="str").take(status[version]),
                "reason": self._rows["reason"].where(version < 0, reasons.take(reason[version])),
                "id": self._versions["id"].array.take(
                    np.where(status[version] < 2, version, -1), allow_fill=True
                ),
            }
        )

    @property
    def rows_read(self) -> int:
        return len(self._rows)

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
        used = self._versions[["race", "matchup"]].take(self._chosen)
        return (
            *self._notes,
            *undated_notes(self.table),
            *matchup_notes(used),
            *self._spelling_notes(),
        )

    def as_of(self, date: dt.date | str) -> Self:
        """What had been published by that day; where a file does not say, what had ended."""
        try:
            day = dt.date.fromisoformat(str(date)[:10])
        except ValueError as error:
            raise InputError(f"{date!r} is not a date. Write it as 2016-11-08.") from error
        if self._cutoff:
            return replace(self, _cutoff=min(day, self._cutoff))
        # What is wrong with a bad row may quote the figures of a poll that is not out.
        kinds = self._rows["reason"].str.replace(": .*", "", regex=True)
        return replace(self, _cutoff=day, _rows=self._rows.assign(reason=kinds))

    def without(self, *, ids: Iterable[str] = (), pollsters: Iterable[str] = ()) -> Self:
        """These polls less some surveys, and less all those of some pollsters."""
        ids = {ids} if isinstance(ids, str) else set(ids)
        known = self._versions["id"]
        for unknown in sorted(ids.difference(known[known.isin(ids)])):
            raise InputError(f"No poll has the id {unknown!r}. Take ids from the table of polls.")
        for name in [pollsters] if isinstance(pollsters, str) else pollsters:
            names = self._versions["pollster"].unique().tolist()
            keys = name_key(name), pollster_key(name)
            named = [each for each in names if name_key(each) in keys]
            if not named:
                hint = did_you_mean(name, names) or " Take names from the table of polls."
                raise InputError(f"No poll is by {name!r}.{hint}")
            ids.update(known[self._versions["pollster"].isin(named)])
        return replace(self, _set_aside=self._set_aside | ids)

    def outside(self, races: Iterable[str], *, reason: str) -> Self:
        """These polls less those of some races, in place of any that an earlier call named."""
        return replace(self, _closed=frozenset(races), _closed_reason=reason)

    def to_dict(self) -> dict[str, Any]:
        """Everything, ready for JSON. `from_dict` gives it back.

        A poll that was not yet published keeps its place in the ledger, but not its figures.
        """
        places = np.append(np.where(self._published, np.cumsum(self._published) - 1, -1), -1)
        version = places[self._rows["version"].to_numpy()]
        withheld = (version < 0) & (self._rows["version"] >= 0)
        rows = self._rows.assign(
            version=version, reason=self._rows["reason"].mask(withheld, NOT_YET)
        )
        return {
            "format": storage.FORMAT,
            "election": self.election,
            "sides": list(self.sides),
            "versions": storage.pack(self._versions[self._published]),
            "rows": storage.pack(rows),
            "notes": list(self._notes),
            "as_of": self._cutoff and self._cutoff.isoformat(),
            "set_aside": sorted(
                self._set_aside.intersection(self._versions["id"][self._published])
            ),
            "closed": {"races": sorted(self._closed), "reason": self._closed_reason},
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        try:
            if saved["format"] != storage.FORMAT:
                raise InputError(
                    f"The polls were saved in format {saved['format']!r}, and this version of "
                    f"hustings reads format {storage.FORMAT}. Read them again from their files."
                )
            first, second = saved["sides"]
            versions = storage.unpack(saved["versions"], storage.VERSIONS)
            rows = storage.unpack(saved["rows"], storage.ROWS)
            if not rows["version"].between(-1, len(versions) - 1).all():
                raise ValueError("a row has no version")
            cutoff = dt.date.fromisoformat(saved["as_of"]) if saved["as_of"] else None
            notes, set_aside = tuple(saved["notes"]), frozenset(saved["set_aside"])
            polls = cls(
                saved["election"], (first, second), versions, rows, notes, cutoff, set_aside
            )
            return polls.outside(saved["closed"]["races"], reason=saved["closed"]["reason"])
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise InputError(
                "The saved polls are damaged. Read them again from their files."
            ) from error

    def __len__(self) -> int:
        return len(self._chosen)

    def __repr__(self) -> str:
        return (
            f"<{count(len(self), 'poll')} of {self.election}, from {count(self.rows_read, 'row')}>"
        )

    @cached_property
    def _published(self) -> NDArray[np.bool_]:
        published: NDArray[np.bool_] = self._versions["available"].to_numpy() <= np.datetime64(
            self._cutoff or dt.date.max
        )
        return published

    @cached_property
    def _gone(self) -> NDArray[np.bool_]:
        gone = np.zeros(len(self._versions), dtype=bool)
        asked = self._published & self._versions["matchup"].notna().to_numpy()
        if asked.any():
            gone[asked] = no_longer_polled(self._versions[asked])
        return gone

    @cached_property
    def _live(self) -> NDArray[np.bool_]:
        live = self._published & ~self._gone
        for column, unwanted in (("id", self._set_aside), ("race", self._closed)):
            if unwanted:
                live = live & ~self._versions[column].isin(unwanted).to_numpy()
        return live

    @cached_property
    def _chosen(self) -> NDArray[np.intp]:
        live = np.flatnonzero(self._live)
        surveys: NDArray[np.int64] = self._versions["survey"].to_numpy()[live]
        return live[np.flatnonzero(np.diff(surveys, prepend=-1))]

    def _spelling_notes(self) -> list[str]:
        pairs = likely_variants(self.table["pollster"].unique())
        listed = some([f"{one!r} and {other!r}" for one, other in pairs])
        note = (
            f"These were kept apart, but may be one pollster: {listed}. Join them with --aliases."
        )
        return [note] if pairs else []
