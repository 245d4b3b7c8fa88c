"""Copies of one survey that disagree about what it found."""

from collections.abc import Iterator
from itertools import combinations
from math import isnan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.polls.matchups import some
from hustings.polls.poll_table import group_codes
from hustings.polls.publication import NEVER
from hustings.polls.surveys import COMPARED, ROUNDING

# Rounding both shares moves a lead by up to 2 points, and pressing the undecided by a few more.
BY_ROUNDING, BY_WORDING = 0.0201, 0.0501
COLUMNS = "source row poll_id question population n ranked matchup lineup published"


class Dispute(NamedTuple):
    """Two rows of one survey, with `COLUMNS` and `shares`. If `grave`, one must be wrong."""

    survey: int
    one: Any
    other: Any
    grave: bool


def find_disputes(versions: pd.DataFrame, shares: NDArray[np.float64]) -> Iterator[Dispute]:
    """For each survey, the worst disagreement between its copies. `versions` are by survey."""
    by_survey = pd.DataFrame(shares).groupby(versions["survey"].to_numpy())
    spread = (by_survey.transform("max") - by_survey.transform("min")).sum(axis=1).to_numpy()
    suspects = versions[
        (spread > BY_ROUNDING) & (versions["available"] != NEVER) & ~versions["lone"]
    ]
    suspects = suspects.assign(figures=group_codes(*shares[suspects.index].T))
    suspects = suspects.drop_duplicates(
        ["survey", "figures", *COLUMNS.replace(" row ", " ").split()]
    )
    suspects = suspects.groupby("survey").head(COMPARED).fillna({"n": 0})
    suspects = suspects[["survey", *COLUMNS.split()]].assign(shares=shares[suspects.index].tolist())
    rows: list[Any] = list(suspects.itertuples(index=False))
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


def _common(one: Any, other: Any) -> list[tuple[float, float]]:
    """The two rows' shares of each party that both list."""
    return [pair for pair in zip(one.shares, other.shares, strict=True) if not isnan(sum(pair))]


def _gap(one: Any, other: Any) -> float:
    """The most that any party's lead over another differs."""
    changes = [ours - theirs for ours, theirs in _common(one, other)]
    return max(changes, default=0) - min(changes, default=0)


def _swapped(one: Any, other: Any) -> bool:
    ours, theirs = map(sorted, zip(*_common(one, other), strict=True))
    return all(abs(a - b) < ROUNDING for a, b in zip(ours, theirs, strict=True))


def _ask_the_same(one: Any, other: Any) -> bool:
    if (one.ranked, one.matchup) != (other.ranked, other.matchup) or len(_common(one, other)) < 2:
        return False
    same_sample = (one.population, one.n) == (other.population, other.n)
    if one.source == other.source:
        return same_sample and (one.question, one.lineup) == (other.question, other.lineup)
    if one.population and other.population and one.population != other.population:
        return False
    # Another file may leave out the population, the size or the minor candidates.
    same_sample = one.n == other.n or (one.population == other.population and not one.n * other.n)
    return bool(same_sample and one.lineup == other.lineup) or (
        _gap(one, other) <= BY_ROUNDING or _swapped(one, other) or _reversed(one, other)
    )


def _reversed(one: Any, other: Any) -> bool:
    """The lead changes hands by far, though as many name a side: no wording does that."""
    ours, theirs = zip(*_common(one, other), strict=True)
    turned = ours[theirs.index(max(theirs))] < max(ours) and theirs[ours.index(max(ours))] < max(
        theirs
    )
    as_many = abs(sum(ours) - sum(theirs)) <= BY_ROUNDING
    return bool(turned and as_many and _gap(one, other) > BY_WORDING)


def _is_grave(one: Any, other: Any) -> bool:
    if pd.notna(one.published) and pd.notna(other.published) and one.published != other.published:
        return False  # The later is a revision, and is the one used.
    if one.source == other.source:
        return _reversed(one, other)
    republished = one.poll_id and one.poll_id == other.poll_id
    return _swapped(one, other) or (_gap(one, other) > BY_WORDING and not republished)


def fault(dispute: Dispute) -> str:
    rows = zip(*_common(dispute.one, dispute.other), strict=True)
    one, other = ("-".join(f"{share * 100:g}" for share in shares) for shares in rows)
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
