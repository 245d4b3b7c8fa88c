"""Who stands where, and the coordinates in which the model holds their support.

Party p has a strength u[r, p] in race r, and its share there is

    share[r, p] = exp(u[r, p]) / sum over those running of exp(u[r, j])

Only differences matter, so a race of m parties has m - 1 coordinates: each party's log-ratio to the
last one. With two parties that is the logit of the first one's share. Priors and polls are stated
for strengths and carried over linearly, so no result depends on which party is last.
"""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hustings.elections import NATION, Election
from hustings.engine.arrays import Bools, Floats, Ints
from hustings.errors import InputError

MAX_COORDINATES = 1600


@dataclass(frozen=True)
class Ballots:
    """The model's races: the election's own, then the nation, then each runoff that was polled.

    Attributes:
        codes: The races' names.
        sides: The parties' keys.
        nation: The nation's place, which is also the number of the election's own races.
        listed: (races, parties), who has ever stood. They keep their coordinates on every day.
        running: (races, parties), those of them who stand on the day of the forecast.
    """

    codes: list[str]
    sides: tuple[str, ...]
    nation: int
    listed: Bools
    running: Bools

    @cached_property
    def last(self) -> Ints:
        """(races,) the party against which each race's coordinates are taken."""
        return np.asarray(len(self.sides) - 1 - self.listed[:, ::-1].argmax(axis=1))

    @cached_property
    def has_coordinate(self) -> Bools:
        """(races, parties)."""
        return np.asarray(self.listed & (np.arange(len(self.sides)) != self.last[:, None]))

    @cached_property
    def race(self) -> Ints:
        """(coordinates,) the race of each."""
        return np.nonzero(self.has_coordinate)[0]

    @cached_property
    def party(self) -> Ints:
        """(coordinates,) the party of each."""
        return np.nonzero(self.has_coordinate)[1]

    @cached_property
    def index(self) -> Ints:
        """(races, parties) the coordinate of each that has one, and 0 for the others."""
        places = np.cumsum(self.has_coordinate).reshape(self.listed.shape) - 1
        return np.where(self.has_coordinate, places, 0)

    @cached_property
    def is_duel(self) -> Bools:
        """(races,) whether just two are running."""
        return np.asarray(self.running.sum(axis=1) == 2)

    @property
    def size(self) -> int:
        return len(self.race)

    def ratios(self, strengths: Floats) -> Floats:
        """Strengths, or their loadings, (races, parties, ...) as (coordinates, ...)."""
        return np.asarray(
            strengths[self.race, self.party] - strengths[self.race, self.last[self.race]]
        )

    def rows(self, race: Ints, weights: Floats) -> sparse.csr_array:
        """(n, coordinates): sums of strengths in each `race`, by weights that add to 0."""
        row, party = np.nonzero(weights * self.has_coordinate[race])
        starts = np.searchsorted(row, np.arange(len(race) + 1))
        entries = weights[row, party], self.index[race[row], party], starts
        return sparse.csr_array(entries, shape=(len(race), self.size))

    def contrasts(self, race: Ints, party: Ints, rival: Ints) -> sparse.csr_array:
        """(n, coordinates): the log-ratio of each `party` to its `rival` in that `race`."""
        parties = np.eye(len(self.sides))
        return self.rows(race, parties[party] - parties[rival])

    def strengths(self, ratios: Floats, races: Ints | slice = slice(None)) -> Floats:
        """(..., races, parties) from (..., coordinates), and minus infinity where not running."""
        # Draws are the inner axis in memory, which makes sums and maxima over the others quick.
        strengths = np.full((*self.running[races].T.shape, *ratios.T.shape[1:]), -np.inf)
        strengths[self.running[races].T] = 0.0
        own = (self.running & self.has_coordinate)[races].T
        strengths[own] = ratios.T[self.index[races].T[own]]
        return strengths.T

    def shares(self, ratios: Floats, races: Ints | slice = slice(None)) -> Floats:
        """(..., races, parties) from (..., coordinates), and 0 where not running."""
        odds = np.zeros((*self.running[races].T.shape, *ratios.T.shape[1:]))
        odds[(self.running & ~self.has_coordinate)[races].T] = 1.0
        own = (self.running & self.has_coordinate)[races].T
        odds[own] = np.exp(ratios.T[self.index[races].T[own]])
        odds /= odds.sum(axis=0)
        return odds.T

    def leading(self, shares: Floats) -> tuple[Ints, Ints]:
        """The top two in each race of `shares`: in a duel in their order, else the leader first."""
        top = np.argsort(-shares, axis=1, kind="stable")[:, :2]
        party, rival = np.where(self.is_duel[: len(top), None], np.sort(top, axis=1), top).T
        return party, rival

    def winners(self, ratios: Floats, handicap: Floats, races: Ints) -> Ints:
        """(draws, races): who is strongest, once each party's `handicap` is taken away."""
        winners = np.zeros((len(races), len(ratios)), dtype=np.int8)
        is_pair, lead, last = self._pairs(races)
        columns, limits = self.index[races, lead], handicap[lead] - handicap[last]
        for at in np.flatnonzero(is_pair).tolist():
            np.less_equal(ratios[:, columns[at]], limits[at], out=winners[at].view(bool))
        winners *= (last - lead).astype(np.int8)[:, None]
        winners += lead.astype(np.int8)[:, None]
        for at in np.flatnonzero(~is_pair).tolist():
            winner, race = winners[at], int(races[at])
            (first, best), *others = self.contenders(ratios, race).items()
            winner[:], best = first, best - handicap[first]
            for party, strength in others:
                theirs = strength - handicap[party]
                np.maximum(winner, (theirs >= best) * np.int8(party), out=winner)
                if party != others[-1][0]:
                    best = np.maximum(best, theirs)
        return winners.T

    def leads(self, ratios: Floats, races: Ints, camp: Bools) -> Floats:
        """(draws, races): the log-ratio of the best in `camp`, (races, parties), to the rest."""
        is_pair, first, last = self._pairs(races)
        sides = camp[np.arange(len(races)), [first, last]].astype(float)
        leads = ratios[:, self.index[races, first]] * (sides[0] - sides[1])
        alike = sides[0] == sides[1]
        leads[:, alike] = np.where(sides[0, alike], np.inf, -np.inf)
        for at in np.flatnonzero(~is_pair).tolist():
            best: list[Any] = [-np.inf, -np.inf]
            for party, strength in self.contenders(ratios, int(races[at])).items():
                best[int(camp[at, party])] = np.maximum(best[int(camp[at, party])], strength)
            leads[:, at] = best[1] - best[0]
        return np.asarray(leads)

    def _pairs(self, races: Ints) -> tuple[Bools, Ints, Ints]:
        """Where only two have ever stood, and so one coordinate decides; its two parties."""
        listed = self.listed[races]
        return listed.sum(axis=1) == 2, listed.argmax(axis=1), self.last[races]

    def contenders(self, ratios: Floats, race: int) -> dict[int, Floats | float]:
        """The strength of each party that is running in one race, from (draws, coordinates)."""
        return {
            party: ratios[:, self.index[race, party]] if self.has_coordinate[race, party] else 0.0
            for party in self.running[race].nonzero()[0].tolist()
        }


def ballots_of(election: Election, day: dt.date, runoffs: Sequence[Sequence[str]] = ()) -> Ballots:
    """The ballots as they stood on `day`, with a race for each pair of parties in `runoffs`."""
    codes = [*election.races, NATION]

    def marks(on: dt.date | None) -> Bools:
        # A lone race is the nation, so a withdrawal from one is from both.
        same = {NATION: codes[0]} if len(election.races) == 1 else {}
        ballots = [*(election.ballot(same.get(code, code), on) for code in codes), *runoffs]
        return np.array(
            [[side in ballot for ballot in ballots] for side in election.sides]
        ).T.copy()

    names = [*codes, *(" v ".join(pair) for pair in runoffs)]
    ballots = Ballots(names, election.sides, len(election.races), marks(None), marks(day))
    if ballots.size > MAX_COORDINATES:
        raise InputError(
            f"{election.name} has {ballots.size + len(names):,} candidacies, and the limit is "
            f"{MAX_COORDINATES + len(names):,} for its number of races. List only the contenders, "
            "or give the districts as a table, as for a parliament."
        )
    return ballots
