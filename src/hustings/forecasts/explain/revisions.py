"""Which polls two forecasts have in common. Ids can differ between files, so contents decide."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from hustings.engine.arrays import Ints

SURVEY = ["race", "pollster", "start", "end"]
DETAILS = ["n", "population", "mode", "sponsor"]


class Revisions(NamedTuple):
    """Rows of the later table that are `new` or `changed`, and of the earlier one `withdrawn`."""

    new: Ints
    changed: Ints
    withdrawn: Ints


def match(before: pd.DataFrame, after: pd.DataFrame, sides: Iterable[str]) -> Revisions:
    both = pd.concat([before, after], ignore_index=True)
    later = np.arange(len(both)) >= len(before)
    differing = _unpaired(both, later, [*SURVEY, *DETAILS, *sides])
    alone = differing[_unpaired(both.take(differing), later[differing], SURVEY)]
    changed = np.setdiff1d(differing[later[differing]], alone)
    return Revisions(alone[later[alone]] - len(before), changed - len(before), alone[~later[alone]])


def _unpaired(table: pd.DataFrame, later: np.ndarray, columns: list[str]) -> Ints:
    """The rows left when equal ones are paired off, one from each forecast."""
    keys = pd.DataFrame({"key": table.groupby(columns, dropna=False, sort=False).ngroup()})
    keys["copy"] = keys.groupby([keys["key"], later]).cumcount()
    return np.flatnonzero(~keys.duplicated(keep=False))
