"""The four tables that `Polls` keeps, and their compact form for JSON."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.carrying import carried

FORMAT = 2
NO_MATCHUP = "not the nominees' matchup"
DATE = "datetime64[us]"
DESCRIPTION = {
    "id": "str",
    "race": "str",
    "pollster": "str",
    "start": DATE,
    "end": DATE,
    "published": DATE,
    "n": "float64",
    "population": "str",
    "mode": "str",
    "sponsor": "str",
}
VERSIONS = DESCRIPTION | {"source": "str", "available": DATE, "matchup": "str"}
VERSIONS |= dict.fromkeys(("survey", "tier", "round", "lone", "split"), "int64")
VERSIONS |= dict.fromkeys(("settles", "lapses"), DATE)
ANSWERS = {"version": "int64", "party": "int64", "share": "float64"}
OUTSIDERS = {"version": "int64", "name": "str", "share": "float64"}
ROWS = {"source": "str", "row": "int64", "reason": "str", "version": "int64"}
# What is known of a row that has no version.
UNUSED = {"pollster": "str", "race": "str", "end": DATE, "available": DATE}
TABLES = {"versions": VERSIONS, "answers": ANSWERS, "outsiders": OUTSIDERS, "rows": ROWS | UNUSED}


class Store(NamedTuple):
    """Everything read. A `version` in the last three tables is a position in the first.

    Attributes:
        versions: Each question put to one population: by survey, and then by preference.
        answers: Each party's share in each version. The party after the last is `other`.
        outsiders: The named answers that are not the election's parties.
        rows: Every row read, with its version, or -1 and the reason.
    """

    versions: pd.DataFrame
    answers: pd.DataFrame
    outsiders: pd.DataFrame
    rows: pd.DataFrame

    def wide(self, parties: int) -> NDArray[np.float64]:
        """(versions, parties + 1) the shares, with NaN for those not listed and `other` last."""
        shares = np.full((len(self.versions), parties + 1), np.nan)
        shares[self.answers["version"], self.answers["party"]] = self.answers["share"]
        return shares

    def take(self, kept: NDArray[np.intp], reasons: str | NDArray[np.object_] = "") -> "Store":
        """These versions in this order. The rest's rows get `reasons`, one or one a version."""
        places = np.full(len(self.versions) + 1, -1)
        places[kept] = np.arange(len(kept))
        answers, outsiders, rows = (
            table.assign(version=places[table["version"]]) for table in self[1:]
        )
        before = self.rows["version"].to_numpy()
        if (lost := (rows["version"].to_numpy() < 0) & (before >= 0)).any():
            why = reasons if isinstance(reasons, str) else reasons[before]
            rows["reason"] = rows["reason"].mask(lost, why)
            for name in UNUSED:
                rows[name] = rows[name].mask(lost, self.versions[name].array.take(before))
        return Store(
            self.versions.take(kept).reset_index(drop=True),
            answers[answers["version"] >= 0],
            outsiders[outsiders["version"] >= 0],
            rows,
        )

    def withheld(self, day: np.datetime64) -> "Store":
        """Without what describes the unused rows that are not known to be out by `day`."""
        out = self.rows["available"] <= day
        return self._replace(rows=self.rows.assign(**{c: self.rows[c].where(out) for c in UNUSED}))

    def typed(self) -> "Store":
        return Store(*map(_typed, self, TABLES.values()))

    def packed(self) -> dict[str, Any]:
        return dict(zip(TABLES, map(_pack, self), strict=True))


@carried
def without_details(rows: pd.DataFrame) -> pd.DataFrame:
    """What is wrong with a bad row may quote the figures of a poll that is not out."""
    return rows.assign(reason=rows["reason"].str.replace(": .*", "", regex=True))


@cache
def nothing() -> Store:
    return Store(*(table.copy(deep=False) for table in _blank_tables()))


def joined(stores: Sequence[Store]) -> Store:
    """Several stores as one, in their order."""
    starts = np.cumsum([0, *(len(store.versions) for store in stores)])
    parts: list[list[pd.DataFrame]] = [[store.versions for store in stores], [], [], []]
    for store, start in zip(stores, starts, strict=False):
        for part, table in zip(parts[1:], store[1:], strict=True):
            part.append(table.assign(version=table["version"] + start * (table["version"] >= 0)))
    filled = ([table for table in part if len(table)] for part in parts)
    return Store(
        *(
            pd.concat(part or [blank], ignore_index=True)
            for part, blank in zip(filled, nothing(), strict=True)
        )
    )


def held_long(shares: NDArray[np.float64]) -> pd.DataFrame:
    version, party = np.nonzero(~np.isnan(shares))
    return pd.DataFrame({"version": version, "party": party, "share": shares[version, party]})


def rows_frame(
    source: str, positions: NDArray[np.intp], reasons: object, places: object
) -> pd.DataFrame:
    columns = {"source": source, "row": positions + 1, "reason": reasons, "version": places}
    return pd.DataFrame(columns).reindex(columns=[*ROWS, *UNUSED]).astype(ROWS | UNUSED)


def unpacked(saved: Mapping[str, Any], parties: int) -> Store:
    """The store in a saved `Polls`. Raises `ValueError` or `LookupError` if it is damaged."""
    if saved["format"] == 1:
        store = _from_format_1(saved)
    else:
        store = Store(*(_unpack(saved[name], columns) for name, columns in TABLES.items()))
    last = len(store.versions) - 1
    fits = [table["version"].between(-(table is store.rows), last) for table in store[1:]]
    if not all(each.all() for each in (*fits, store.answers["party"].between(0, parties))):
        raise ValueError("a row or an answer has no version or party")
    return store


def _from_format_1(saved: Mapping[str, Any]) -> Store:
    """Format 1 had two sides' shares in each version, and used one version of each survey."""
    shares = dict.fromkeys(("first", "second", "other"), "float64")
    added: dict[str, Any] = {"round": 0, "lone": 0, "split": 0, "settles": pd.NaT, "lapses": pd.NaT}
    kept = {name: VERSIONS[name] for name in VERSIONS if name not in ("tier", *added)}
    versions = _unpack(saved["versions"], kept | shares)
    return Store(
        versions.assign(tier=np.arange(len(versions)), **added),
        held_long(versions[list(shares)].to_numpy()),
        nothing().outsiders,
        _unpack(saved["rows"], ROWS).reindex(columns=[*ROWS, *UNUSED]),
    ).typed()


@cache
def _blank_tables() -> list[pd.DataFrame]:
    return [
        pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in columns.items()})
        for columns in TABLES.values()
    ]


def _typed(frame: pd.DataFrame, columns: Mapping[str, str]) -> pd.DataFrame:
    """Just these columns, with these types, and with empty text as missing."""
    frame = frame[list(columns)].astype(dict(columns)).reset_index(drop=True)
    texts = [name for name, dtype in columns.items() if dtype == "str"]
    return frame.assign(**{name: frame[name].mask(frame[name] == "") for name in texts})


def _pack(frame: pd.DataFrame) -> dict[str, Any]:
    """Whole numbers as they are; other columns as distinct values and a code for each row."""
    packed: dict[str, Any] = {}
    for name, column in frame.items():
        if column.dtype == np.int64:
            packed[str(name)] = column.tolist()
            continue
        codes, values = pd.factorize(column)
        if isinstance(values, pd.DatetimeIndex):
            values = values.strftime("%Y-%m-%d")
        packed[str(name)] = {"values": values.tolist(), "codes": codes.tolist()}
    return packed


def _unpack(packed: Mapping[str, Any], columns: Mapping[str, str]) -> pd.DataFrame:
    frame = {}
    for name, dtype in columns.items():
        if dtype == "int64":
            frame[name] = pd.Series(packed[name], dtype=dtype).array
        else:
            values = pd.Series(packed[name]["values"], dtype=dtype).array
            frame[name] = values.take(np.array(packed[name]["codes"], np.intp), allow_fill=True)
    return pd.DataFrame(frame)
