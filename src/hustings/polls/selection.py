"""Which version of each survey counts on a given day, and why each of the others does not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.carrying import carried
from hustings.polls import storage
from hustings.polls.matchups import matchup_keys, no_longer_polled
from hustings.polls.outsiders import needlessly_split, plainly_standing, with_keys
from hustings.polls.publication import NOT_YET
from hustings.polls.rounds import FIRST, RUNOFF

SET_ASIDE = "set aside on request"
SAME_SURVEY = "another version or copy of a survey that is used"
GONE = "a possible nominee whom pollsters no longer ask about"
SPLIT = "splits a side's vote with someone whom recent polls leave out"
FIRST_ROUND = "the first round, where there are polls of the runoff"


@carried
def _matchups_of(versions: pd.DataFrame) -> NDArray[np.intp]:
    return matchup_keys(versions["matchup"])


@carried
def _gone(versions: pd.DataFrame, asked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return no_longer_polled(versions[asked])


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The choice among a store's versions on one `day`. A mask has an entry for each version.

    Attributes:
        set_aside: The ids of surveys that the user has left out.
        closed: Races whose polls are of no use, for the `closed_reason`.
        by_surname: Whether those outside the election are people, and not parties.
    """

    store: storage.Store
    day: np.datetime64
    set_aside: frozenset[str]
    closed: frozenset[str]
    closed_reason: str
    two_rounds: bool
    by_surname: bool

    @cached_property
    def published(self) -> NDArray[np.bool_]:
        return self._passed("available")

    @cached_property
    def unsettled(self) -> NDArray[np.bool_]:
        """The versions that name someone who is only a possible nominee so far."""
        return np.asarray((_matchups_of(self.store.versions) >= 0) & ~self._passed("settles"))

    @cached_property
    def outsiders(self) -> pd.DataFrame:
        return with_keys(self.store.outsiders, by_surname=self.by_surname)

    @property
    def shown(self) -> NDArray[np.bool_]:
        """The versions that show who is being polled."""
        shown = np.isin(self.why_out, (0, len(self.reasons) - 1))
        runoff = self.two_rounds & (self.store.versions["round"].to_numpy() == RUNOFF)
        return np.asarray(shown & ~runoff)

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why a version is not used, by its `why_out`."""
        unwanted = (self.closed_reason, GONE, SET_ASIDE, FIRST_ROUND, SPLIT)
        return (SAME_SURVEY, NOT_YET, storage.NO_MATCHUP, *unwanted, storage.NO_MATCHUP)

    @cached_property
    def why_out(self) -> NDArray[np.intp]:
        """For each version, 0 if it may be used."""
        versions, published = self.store.versions, self.published
        lapsed, gone = self._passed("lapses"), np.zeros(len(versions), dtype=bool)
        if (asked := published & ~lapsed & self.unsettled).any():
            gone[asked] = _gone(versions, asked)
        rounds, lone = versions["round"].to_numpy(), versions["lone"].to_numpy() > 0
        live = published & ~lone & ~lapsed
        has_runoff = not self.two_rounds and (live & (rounds == RUNOFF)).any()
        closed, set_aside = (
            versions[column].isin(unwanted).to_numpy() if unwanted else np.zeros_like(gone)
            for column, unwanted in (("race", self.closed), ("id", self.set_aside))
        )
        early, split = (rounds == FIRST) & has_runoff, needlessly_split(versions, live)
        tests = [~published, lapsed, closed, gone, set_aside, early, split, lone]
        return np.select(tests, range(1, len(tests) + 1))

    @cached_property
    def used(self) -> NDArray[np.intp]:
        """The place of each survey's best version, or of each matchup's in its best tier."""
        versions, live = self.store.versions, np.flatnonzero(self.why_out == 0)
        survey, tier = (versions[name].to_numpy()[live] for name in ("survey", "tier"))
        starts = np.diff(survey, prepend=-1) != 0
        level = tier == tier[starts][np.cumsum(starts) - 1]
        if not (level & ~starts).any():
            return np.asarray(live[starts])
        live, survey = live[level], survey[level]
        others = plainly_standing(versions, self.shown, self.outsiders)
        order = np.lexsort((-others[live], survey))
        live, survey = live[order], survey[order]
        matchup = np.where(self.unsettled, _matchups_of(versions), -1)[live]
        best = np.diff(survey, prepend=-1) != 0
        # A question that names no possible nominee is not averaged with those that do.
        averaged = (matchup >= 0) & (matchup[best] >= 0)[np.cumsum(best) - 1]
        repeated = pd.Index(survey * (matchup.max() + 2) + matchup).duplicated()
        return np.asarray(live[best | (averaged & ~repeated)])

    @cached_property
    def chosen(self) -> NDArray[np.intp]:
        """The first of each survey's `used`."""
        surveys: NDArray[np.int64] = self.store.versions["survey"].to_numpy()[self.used]
        return self.used[np.flatnonzero(np.diff(surveys, prepend=-1))]

    def _passed(self, column: str) -> NDArray[np.bool_]:
        """For each version, whether that day of its own has come."""
        return np.asarray(self.store.versions[column].to_numpy() <= self.day)
