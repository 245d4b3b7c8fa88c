"""Joint draws of every race, and the seats and outcome that each leads to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr, logit, ndtri_exp

from hustings import engine
from hustings.counting import SeatDraws, draw_seats
from hustings.elections import OTHER, Election, outcomes, seats_won
from hustings.engine.arrays import Floats, Ints
from hustings.forecasts import rounds
from hustings.model.priors import Priors

# A log-ratio so large that the share is 1 to rounding.
CERTAIN = 50.0
# Keeps the districts' noise apart from all else that is drawn from the same seed.
DISTRICT_STREAM = 650


@dataclass(frozen=True, eq=False)
class Draws:
    """Draws of one election, not in random order.

    Races are the election's and then the nation, and parties are in the order of `Election.sides`.

    Attributes:
        seed: For what is drawn outside the model, such as a runoff that nobody polled.
    """

    priors: Priors
    seed: int
    _ratios: Floats
    # Mixed races that are still to be worked out in `_ratios`.
    _unmixed: Ints

    @classmethod
    def of(cls, priors: Priors, free: Floats, seed: int) -> Self:
        """From draws of the free coordinates, which it may overwrite, and what is settled."""
        election, result = priors.election, rounds.first_result(priors)
        is_open = not any(election.settled(code, priors.as_of) for code in election.races)
        # The nation is the dearest mix, and a race's seats do not need it. So it waits if it can.
        mixes = np.flatnonzero(~priors.geometry.is_free)
        waits = (mixes == priors.ballots.nation) & (is_open and result is None)
        ratios = np.asfortranarray(priors.geometry.completed(free, mixes[~waits]))
        if not is_open:
            _impose_settled(priors, ratios)
        if result is not None:
            strengths = np.tile(np.log(np.maximum(result, 1e-12)), (len(priors.ballots.codes), 1))
            counted = priors.ballots.race <= priors.ballots.nation
            ratios[:, counted] = priors.ballots.ratios(strengths)[counted]
        return cls(priors, seed, ratios, mixes[waits])

    def __len__(self) -> int:
        return len(self._ratios)

    @cached_property
    def ratios(self) -> Floats:
        """(draws, coordinates), as `model.ballots` defines them.

        Each coordinate's draws are together in memory, since most work goes race by race.
        """
        with engine.one_thread():
            self.priors.geometry.mix(self._ratios, self._unmixed)
        return self._ratios

    @property
    def election(self) -> Election:
        return self.priors.election

    @cached_property
    def shares(self) -> Floats:
        """(draws, races, parties), and 0 for a party that is not running."""
        return self.shares_in(np.arange(self.priors.ballots.nation + 1))

    def shares_in(self, races: Ints) -> Floats:
        """`shares[:, races]`, without the memory for the others."""
        return self.priors.ballots.shares(self.ratios, races)

    @cached_property
    def winner(self) -> Ints:
        """(draws, races) who has the most votes, or in a referendum whether it has enough."""
        ballots = self.priors.ballots
        return ballots.winners(self.ratios, handicaps(self.election), np.arange(ballots.nation + 1))

    @cached_property
    def runoff(self) -> rounds.Runoff:
        """The second round of each draw, in a two-round election."""
        return rounds.runoff(self.priors, self.ratios, self.seed)

    @cached_property
    def counted(self) -> SeatDraws:
        """The count of each draw of a parliament, with its thresholds and districts."""
        random = np.random.default_rng([self.seed, DISTRICT_STREAM])
        return draw_seats(self.election, self.shares, self.priors.parameters.swing, random)

    @cached_property
    def seats(self) -> Ints:
        """(draws, parties) in the order of `Election.seated`, with seats not up for election."""
        if self.election.counting.is_parliament:
            return self.counted.seats.astype(np.int64)
        if self.election.counting.rule == "two-round":
            return seats_won(self.election, self.runoff.winner[:, None])
        ballots, handicap = self.priors.ballots, handicaps(self.election)
        winners = ballots.winners(self._ratios, handicap, np.arange(ballots.nation))
        return seats_won(self.election, winners)

    @cached_property
    def outcome(self) -> NDArray[np.str_]:
        """(draws,) the key of the party in control, "tie" or "none"."""
        return outcomes(self.election, self.seats)


def handicaps(election: Election, *, most_votes: bool = False) -> Floats:
    """(parties,) the log-ratio by which each must lead to win. `other` is many, and never does."""
    handicap = np.where(np.array(election.sides) == OTHER, np.inf, 0.0)
    if election.counting.needs and not most_votes:
        handicap[0] = logit(election.counting.needs)
    return handicap


def _impose_settled(priors: Priors, ratios: Floats) -> None:
    """Give each settled race to its winner. The nation keeps the vote that a contest would give."""
    election, geometry, ballots = priors.election, priors.geometry, priors.ballots
    winners = {
        race: election.sides.index(side)
        for race, code in enumerate(election.races)
        if (side := election.settled(code, priors.as_of))
    }
    unopposed = {race for race in winners if election.unopposed(ballots.codes[race], priors.as_of)}
    called = [race for race in winners if race not in unopposed]

    def lift(race: int, amount: Floats | float) -> None:
        own = np.flatnonzero(ballots.race == race)
        signs = (ballots.party[own] == winners[race]) - 1.0 * (ballots.last[race] == winners[race])
        ratios[:, own] += np.multiply.outer(amount, signs)

    def call(race: int) -> None:
        # Each draw keeps its rank, among the outcomes in which the winner leads.
        strengths = ballots.strengths(ratios, np.array([race]))[:, 0] - handicaps(election)
        lead = strengths[:, winners[race]] - np.delete(strengths, winners[race], 1).max(axis=1)
        mean, sd = lead.mean(), max(lead.std(), 1e-9)
        ahead = mean - sd * ndtri_exp(log_ndtr((mean - lead) / sd) + log_ndtr(mean / sd))
        lift(race, np.maximum(ahead, 1e-9) - lead)

    parts = [race for race in called if geometry.is_free[race]]
    for race in parts:
        call(race)
    wholes = np.flatnonzero(geometry.weights[: ballots.nation, parts].any(axis=1))
    if len(wholes := wholes[~geometry.is_free[wholes]]):
        geometry.mix(ratios, wholes)
    for race in called:
        if race not in parts:
            call(race)
    for race in unopposed:
        lift(race, CERTAIN)
