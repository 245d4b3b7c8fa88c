"""Copies of one survey that disagree about what it found."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hustings.polls.contenders import some
from hustings.polls.publication import NEVER
from hustings.polls.surveys import COMPARED, ROUNDING

# Rounding both shares moves a lead by up to 2 points, and pressing the undecided by a few more.
BY_ROUNDING, BY_WORDING = 0.0201, 0.0501
COLUMNS = "source row poll_id question population n round matchup extras published first second"


class Dispute(NamedTuple):
    """Two rows of one survey, as tuples of `COLUMNS`. If `grave`, one of them must be wrong."""

    survey: int
    one: Any
    other: Any
    grave: bool


def find_disputes(versions: pd.DataFrame) -> Iterator[Dispute]:
    """For each survey, the worst disagreement between its copies. `versions` are by survey."""
    leads = (versions["first"] - versions["second"]).groupby(versions["survey"])
    spread = leads.transform("max") - leads.transform("min")
    suspects = versions[(spread > BY_ROUNDING) & (versions["available"] != NEVER)]
    suspects = suspects.drop_duplicates(["survey", *COLUMNS.replace(" row ", " ").split()])
    suspects = suspects.groupby("survey").head(COMPARED).fillna({"n": 0})
    rows: list[Any] = list(suspects[["survey", *COLUMNS.split()]].itertuples(index=False))
    starts = np.flatnonzero(np.diff(suspects["survey"], prepend=-1)).tolist()
    for start, stop in zip(starts, [*starts[1:], len(rows)], strict=False):
        pairs = [pair for pair in combinations(rows[start:stop], 2) if _ask_the_same(*pair)]
        # Files that agree on one version differ only in which others they list.
        agreed = {_files(*pair) for pair in pairs if _gap(*pair) <= BY_ROUNDING}
        disputes = [
            Dispute(one.survey, one, other, _is_grave(one, other))
            for one, other in pairs
            if _gap(one, other) > BY_ROUNDING
            if one.source == other.source or _files(one, other) not in agreed
        ]
        if disputes:
            yield max(disputes, key=lambda dispute: dispute.grave)


def _files(one: Any, other: Any) -> frozenset[str]:
    return frozenset([one.source, other.source])


def _gap(one: Any, other: Any) -> float:
    return float(abs((one.first - one.second) - (other.first - other.second)))


def _swapped(one: Any, other: Any) -> bool:
    return bool(max(abs(one.first - other.second), abs(one.second - other.first)) < ROUNDING)


def _ask_the_same(one: Any, other: Any) -> bool:
    if (one.round, one.matchup) != (other.round, other.matchup):
        return False
    same_sample = (one.population, one.n) == (other.population, other.n)
    if one.source == other.source:
        return same_sample and (one.question, one.extras) == (other.question, other.extras)
    if one.population and other.population and one.population != other.population:
        return False
    # Another file may leave out the population, the size or the minor candidates.
    same_sample = one.n == other.n or (one.population == other.population and not one.n * other.n)
    return bool(same_sample and one.extras == other.extras) or (
        _gap(one, other) <= BY_ROUNDING or _swapped(one, other) or _reversed(one, other)
    )


def _reversed(one: Any, other: Any) -> bool:
    """The lead changes hands by far, though as many name a side: no wording does that."""
    turned = (one.first - one.second) * (other.first - other.second) < 0
    as_many = abs(one.first + one.second - other.first - other.second) <= BY_ROUNDING
    return bool(turned and as_many and _gap(one, other) > BY_WORDING)


def _is_grave(one: Any, other: Any) -> bool:
    if pd.notna(one.published) and pd.notna(other.published) and one.published != other.published:
        return False  # The later is a revision, and is the one used.
    if one.source == other.source:
        return _reversed(one, other)
    republished = one.poll_id and one.poll_id == other.poll_id
    return _swapped(one, other) or (_gap(one, other) > BY_WORDING and not republished)


def fault(dispute: Dispute) -> str:
    one, other = (f"{row.first * 100:g}-{row.second * 100:g}" for row in dispute[1:3])
    return (
        f"copies of one survey disagree: {one} in {_where(dispute.one)}, "
        f"but {other} in {_where(dispute.other)}"
    )


def dispute_notes(disputes: list[Dispute]) -> list[str]:
    pairs = some([_both(each.one, each.other) for each in disputes])
    note = (
        f"These rows give different figures for one survey, which counts once: {pairs}. "
        "The ledger says which was used."
    )
    return [note] if disputes else []


def shift_notes(versions: pd.DataFrame) -> list[str]:
    """Point out the rows of one file that count once though they end on different days."""
    days = versions.drop_duplicates(["survey", "source", "end"])
    copies = days[days.duplicated(["survey", "source"], keep=False)]
    rows = list(copies.groupby(["survey", "source"]).head(2).itertuples())
    rows.sort(key=lambda row: (row.survey, row.source))
    pairs = some(list(map(_both, rows[::2], rows[1::2])))
    note = f"These rows are alike in all but their dates, so they count once: {pairs}."
    return [note] if pairs else []


def _both(one: Any, other: Any) -> str:
    if one.source == other.source:
        return f"{one.source}, rows {min(one.row, other.row)} and {max(one.row, other.row)}"
    return f"{_where(one)} and {_where(other)}"


def _where(version: Any) -> str:
    return f"{version.source}, row {version.row}"
