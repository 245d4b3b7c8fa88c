"""The two steps of a count: the seats of each district, and then those of the whole house.

The last two lists are always `other`, which is a lone candidate, and the pooled rest.
"""

import numpy as np

from hustings.counting.ballots import Ballots, areas_of, list_keys
from hustings.counting.methods import Divisors, Flags, Floats, Ints, apportion, first_largest
from hustings.elections import Election
from hustings.elections.rules import Counting

LONE, POOL = -2, -1
# A share that is typed as the threshold itself must not miss it by a rounding of floats.
JUST_BELOW = 1 - 1e-9
# The overhang seats that Germany's law of 2020 left without compensation.
UNCOMPENSATED = 3
# A district won by a list with next to no votes would otherwise enlarge the house without end.
MAX_GROWTH = 5


def thresholds(election: Election) -> Floats:
    """The share of the national vote that each list needs. `other` never has enough."""
    needed = map(election.counting.threshold_of, list_keys(election)[:LONE])
    return np.array([*needed, np.inf, np.inf])


def over_threshold(needed: Floats, votes: Floats) -> Flags:
    """`[list, draw]`, from the national `votes[list, draw]`."""
    return np.asarray((votes / votes.sum(axis=0) >= needed[:, None] * JUST_BELOW) & (votes > 0))


def district_seats(counting: Counting, ballots: Ballots, votes: Floats, over: Flags) -> Ints:
    """`seats[place, district, draw]` from votes of that shape and who is `over` the threshold."""
    may_win = (ballots.stands & (ballots.lists != len(ballots.keys) + POOL))[..., None]
    if counting.rule == "proportional":
        total = votes.sum(axis=0) * JUST_BELOW
        if counting.district_threshold:
            may_win = may_win & (votes >= counting.district_threshold * total)
        if counting.threshold_for == "all":
            admitted = over.take(ballots.lists, axis=0)
            if counting.waiver_share:
                admitted |= votes >= counting.waiver_share * total
            may_win = may_win & admitted
    counted = votes * may_win
    is_settled = ballots.settled.any(axis=0)
    counted[:, is_settled] = ballots.settled[:, is_settled, None]
    if counting.rule == "proportional":
        seats = _share(counting, counted, ballots.seats[:, None])
    else:
        seats = (first_largest(counted) & (counted > 0)).view(np.int8)
    # Where no list may win, as on islands with parties of their own, the most votes take all.
    if (unfilled := ~counted.any(axis=0)).any():
        size = np.broadcast_to(ballots.seats[:, None], unfilled.shape)[unfilled]
        seats[:, unfilled] = first_largest(votes[:, unfilled]) * size
    return seats


def house_seats(counting: Counting, votes: Floats, wins: Ints, over: Flags) -> tuple[Ints, Flags]:
    """`seats[list, draw]` and who qualifies, from `votes` and `wins` by `[list, area, draw]`."""
    national, won = votes.sum(axis=1), wins.sum(axis=1)
    qualifies = over.copy()
    if counting.waiver_wins:
        qualifies[:LONE] |= ((won >= counting.waiver_wins) & (national > 0))[:LONE]
    if counting.districts and counting.rule != "mixed-member" and not counting.levelling:
        return won, qualifies
    # Winners without a qualifying list keep their seats, unless list votes must cover them.
    kept = won * ~qualifies
    if counting.rule == "mixed-member" and counting.overhang == "removed":
        kept[:LONE] = 0
    national, won = national * qualifies, won * qualifies
    size = counting.nominal_seats - kept.sum(axis=0)
    if counting.overhang == "absorbed":
        seats = _absorbed(counting, national, won, size)
    elif counting.overhang == "added":
        seats = np.maximum(_share(counting, national, size, levelling=True), won)
    elif counting.overhang == "removed":
        seats = _share(counting, national, size, levelling=True)
    else:
        seats = _compensated(counting, votes * qualifies[:, None], wins, qualifies, size)
    seats[LONE] += np.maximum(size - seats.sum(axis=0), 0)
    return seats + kept, qualifies


def _share(counting: Counting, votes: Floats, size: Ints, *, levelling: bool = False) -> Ints:
    method = (levelling and counting.levelling_method) or counting.method or "dhondt"
    return apportion(votes, size, method, first_divisor=counting.first_divisor)


def _absorbed(counting: Counting, votes: Floats, won: Ints, size: Ints) -> Ints:
    """A list that won more than its share keeps that, and the rest is shared again without it."""
    apart = np.zeros(votes.shape, dtype=bool)
    while True:
        seats = _share(counting, votes * ~apart, size - (won * apart).sum(axis=0), levelling=True)
        overhung = (won > seats) & ~apart
        if not overhung.any():
            return np.where(apart, won, seats)
        apart |= overhung


def _compensated(
    counting: Counting, votes: Floats, wins: Ints, qualifies: Flags, size: Ints
) -> Ints:
    """The smallest house, of `size` or more, in which each list's share reaches its floor."""
    national, own = votes.sum(axis=1), wins * qualifies[:, None]
    if counting.population:
        people = [counting.population[region] for region in areas_of(counting.districts)[0]]
        allotted = _share(counting, np.array(people), np.array(counting.nominal_seats))
        first_step = _share(counting, votes, np.maximum(allotted[:, None] - (wins - own).sum(0), 0))
    else:
        own = own.sum(axis=1, keepdims=True)
        first_step = _share(counting, national, size, levelling=True)[:, None]
    divisors = Divisors.of(counting.levelling_method or counting.method, counting.first_divisor)

    def price(nth: Ints) -> Floats:
        """The seats for each vote at which each list gets its `nth` seat."""
        has_claim = (nth > 0) & (national > 0)
        return np.where(has_claim, divisors.for_seat(nth) / np.where(has_claim, national, 1), 0)

    if counting.overhang == "compensated":
        floor = np.maximum(own, first_step).sum(axis=1)
        rate = price(floor).max(axis=0)
    else:
        plain = first_step.sum(axis=1)
        floor = np.maximum(np.maximum(own, (own + first_step + 1) // 2).sum(axis=1), plain)
        dearest = np.concatenate([price(floor - less) for less in range(UNCOMPENSATED + 1)])
        rate = np.maximum(price(plain).max(axis=0), np.sort(dearest, axis=0)[-1 - UNCOMPENSATED])
    needed = divisors.reached(national * rate / JUST_BELOW).sum(axis=0)
    house = np.clip(needed, size, MAX_GROWTH * counting.nominal_seats).astype(np.int64)
    seats = _share(counting, national, house, levelling=True)
    return np.asarray(np.maximum(seats, floor))
