"""The seats of every draw of the vote."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hustings.carrying import carried
from hustings.counting.ballots import Ballots, list_keys
from hustings.counting.methods import Flags, Floats, Ints
from hustings.counting.national import by_holder, list_votes, with_held
from hustings.counting.swing import Noise, Swing, SwingScales
from hustings.counting.tiers import district_seats, house_seats, over_threshold, thresholds
from hustings.elections import Election
from hustings.engine.threads import one_thread

# Districts are drawn in batches of this many votes, which fit the processor's cache.
BATCH_VOTES = 500_000
# The draws whose district shares are kept, for ranges.
KEPT_DRAWS = 2000
# A page counts the same districts many times, and laying them out takes as long as 500 draws.
_carried_swing = carried(Swing)


@dataclass(frozen=True)
class DistrictDraws:
    """What is kept of the districts. Arrays by place are `[place, district]`, as in `ballots`.

    `winner[draw, district]` is the place with the most seats, `seats` each place's mean seats,
    and `any_seat` its chance of one or more. `shares[place, district, draw]` holds only the
    draws numbered in `kept`.
    """

    ballots: Ballots
    winner: Ints
    seats: Floats
    any_seat: Floats
    shares: Floats
    kept: Ints


@dataclass(frozen=True)
class SeatDraws:
    """Arrays by `[draw, party]`, in the order of `election.seated`.

    A party `clears` the threshold by its vote, and `qualifies` for list seats by that or a waiver.
    """

    seats: Ints
    clears: Flags
    qualifies: Flags
    districts: DistrictDraws | None


@one_thread()
def draw_seats(
    election: Election, shares: ArrayLike, scales: SwingScales, rng: np.random.Generator
) -> SeatDraws:
    """Count each draw of `shares[draw, race, party]`: one race, or the regions and the nation.

    Parties are in the order of `election.sides`. Where there are districts, their votes are
    drawn first. Held seats are included.
    """
    counting, drawn = election.counting, np.nan_to_num(np.asarray(shares, dtype=float)).T
    # The only race is the whole vote. The nation then stands for something wider, or nothing.
    drawn = drawn if len(election.races) > 1 else drawn[:, :1]
    if counting.districts:
        votes, wins, districts = _draw_districts(election, drawn, scales, rng)
    else:
        shape = len(list_keys(election)), drawn.shape[-1]
        surges = scales.surge * Noise(rng, shape[0] * shape[1])(*shape) if counting.lists else None
        votes, districts = list_votes(election, election.sides, drawn[:, -1], surges)[:, None], None
        wins = np.zeros(votes.shape, dtype=np.int32)
        for key, chances in counting.assumed_wins.items():
            won = rng.random((drawn.shape[-1], len(chances))) < chances
            wins[list_keys(election).index(key), 0] = won.sum(axis=1)
    over = over_threshold(thresholds(election), votes.sum(axis=1))
    seats, qualifies = house_seats(counting, votes, wins, over)
    clears, qualifies = (by_holder(election, flags) > 0 for flags in (over, qualifies))
    return SeatDraws(with_held(election, seats), clears, qualifies, districts)


def _draw_districts(
    election: Election, drawn: Floats, scales: SwingScales, rng: np.random.Generator
) -> tuple[Floats, Ints, DistrictDraws]:
    """List votes and district seats as `[list, area, draw]`, from `drawn[party, race, draw]`."""
    counting, codes, draws = election.counting, list(election.races), drawn.shape[-1]
    races = [code for code in codes if not election.races[code].parts] if codes[1:] else []
    shares = drawn[:, [codes.index(code) for code in races] or [-1]].swapaxes(0, 1)
    swing = _carried_swing(election, election.sides, scales, races=races)
    ballots, needed = swing.districts.ballots, thresholds(election)
    size = max(BATCH_VOTES // ballots.lists.size, 32)
    noise = Noise(rng, swing.noise_needed * size)
    kept = np.arange(0, draws, -(-draws // KEPT_DRAWS))
    votes, wins, samples = [], [], []
    winner = np.empty((draws, len(ballots.seats)), dtype=np.int8)
    total, any_seat = np.zeros(ballots.lists.shape), np.zeros(ballots.lists.shape)
    for start in range(0, draws, size):
        local, by_area = swing.votes(shares[..., start : start + size], noise)
        seats = district_seats(counting, ballots, local, over_threshold(needed, by_area.sum(1)))
        won = ballots.by_list(seats)
        votes.append(by_area if counting.population else by_area.sum(axis=1, keepdims=True))
        wins.append(won if counting.population else won.sum(axis=1, keepdims=True))
        winner[start : start + size] = _leaders(seats).T
        # A product with ones goes through BLAS, and is far quicker than a sum of small integers.
        ones = np.ones(seats.shape[-1], dtype=np.float32)
        total += seats.astype(np.float32) @ ones
        any_seat += (seats > 0).astype(np.float32) @ ones
        sample = local[..., kept[(kept >= start) & (kept < start + size)] - start]
        samples.append(sample / np.maximum(sample.sum(axis=0), 1e-30))
    districts = DistrictDraws(
        ballots, winner, total / draws, any_seat / draws, np.concatenate(samples, axis=-1), kept
    )
    all_votes = np.concatenate(votes, axis=-1, dtype=np.float64)
    return all_votes, np.concatenate(wins, axis=-1).astype(np.int32), districts


def _leaders(seats: Ints) -> Ints:
    """An argmax over the first axis, which numpy does slowly."""
    most, leaders = seats[0], np.zeros(seats.shape[1:], dtype=np.int8)
    for place in range(1, len(seats)):
        leaders = np.maximum(leaders, (seats[place] > most) * np.int8(place))
        most = np.maximum(most, seats[place])
    return leaders
