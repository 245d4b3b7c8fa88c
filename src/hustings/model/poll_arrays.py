"""A table of polls as plain arrays, from which a replay takes each day's rows without pandas."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.carrying import carried
from hustings.elections import NATION, OTHER, Election
from hustings.engine.arrays import Bools, Floats, Ints
from hustings.polls import Polls
from hustings.polls.rounds import RUNOFF

POPULATIONS = ("rv", "v", "a")
MODES = ("live", "automated", "online", "mixed")


class PollArrays(NamedTuple):
    """One entry a poll. Codes are -1 where a poll has none of the levels.

    Attributes:
        race: Its place among the election's races and then the nation.
        pollster: A code common to a firm's polls, and `name` that firm's name.
        population, mode, sponsor: Its places in `POPULATIONS`, `MODES` and the election's sides.
        is_dated: Whether its day of publication is known.
        shares: (polls, parties) as published, and NaN for a party that the poll did not list.
        others: The share of named answers that are not the election's parties, or NaN.
    """

    race: Ints
    is_runoff: Bools
    pollster: Ints
    name: NDArray[np.object_]
    population: Ints
    mode: Ints
    sponsor: Ints
    start: NDArray[np.datetime64]
    end: NDArray[np.datetime64]
    is_dated: Bools
    n: Floats
    shares: Floats
    others: Floats

    def rows(self, which: Ints | slice) -> "PollArrays":
        return PollArrays._make(np.asarray(column)[which] for column in self)


def arrays_of(election: Election, polls: Polls | pd.DataFrame) -> PollArrays:
    """The rows of `polls.table`, or of a table like it."""
    shares: Mapping[str, Floats]
    if isinstance(polls, pd.DataFrame):
        listed = (side for side in (*election.sides, OTHER) if side in polls)
        arrays, shares = _described(election, polls), {s: polls[s].to_numpy(float) for s in listed}
    else:
        arrays, shares = _described(election, polls.versions).rows(polls.chosen), polls.shares
    unlisted = np.full(len(arrays.race), np.nan)
    by_party = np.column_stack([shares.get(side, unlisted) for side in election.sides])
    return arrays._replace(shares=by_party, others=shares.get(OTHER, unlisted))


@carried
def _described(election: Election, table: pd.DataFrame) -> PollArrays:
    """All but the shares."""

    def codes(column: str, levels: Sequence[str]) -> Ints:
        found, names = pd.factorize(table[column])
        place = {level: index for index, level in enumerate(levels)}
        return np.array([*(place.get(name, -1) for name in names.tolist()), -1])[found]

    has_rounds = election.counting.rule == "two-round" and "round" in table
    (pollster, names), blank = pd.factorize(table["pollster"]), np.zeros(len(table))
    return PollArrays(
        race=codes("race", [*election.races, NATION]),
        is_runoff=(table["round"].to_numpy() if has_rounds else blank) == RUNOFF,
        pollster=pollster,
        name=names.to_numpy(object)[pollster],
        population=codes("population", POPULATIONS),
        mode=codes("mode", MODES),
        sponsor=codes("sponsor", election.sides),
        start=table["start"].to_numpy("datetime64[s]").astype("datetime64[D]"),
        end=table["end"].to_numpy("datetime64[s]").astype("datetime64[D]"),
        is_dated=table["published"].notna().to_numpy() if "published" in table else blank > 0,
        n=table["n"].to_numpy(float),
        shares=blank,
        others=blank,
    )
