"""From votes to seats, and from seats to an outcome."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hustings.carrying import carried
from hustings.elections.election import Election
from hustings.elections.fields import OTHER

TIE = "tie"
NOBODY = "none"
# Draws are counted in batches that fit the processor's cache.
CACHED_DRAWS = 1024


@carried
def seats_at_stake(election: Election) -> NDArray[np.int64]:
    """`seats[race, winner, party]`: what each party gains from each winner of each race."""
    sides = election.sides
    seats = np.zeros((len(election.races), len(sides), len(sides)), dtype=np.int64)
    for row, (code, race) in enumerate(election.races.items()):
        for side in election.ballot(code):
            candidate = election.candidate(code, side)
            caucus = (candidate and candidate.caucus) or side
            if caucus != NOBODY:
                seats[row, sides.index(side), sides.index(caucus)] = race.seats
    return seats


def count_seats(election: Election, shares: ArrayLike) -> NDArray[np.int64]:
    """Each party's seats under plurality, held seats included.

    The largest share takes the race's seats, for the party with which the winner will caucus.

    Args:
        election: The election.
        shares: (draws, races, parties), in the order of `election.races` and `election.sides`.
            Shares of the main parties alone will do.

    Returns:
        (draws, parties) seats.

    Examples:
        >>> from hustings.elections import load_election
        >>> count_seats(load_election("us-president-2020"), [[[0.6, 0.4]] * 56])
        array([[538,   0]])
    """
    if election.counting.is_parliament:
        raise ValueError("a parliament's seats do not go by races; see hustings.counting")
    shares, sides = np.array(shares, dtype=float), election.sides
    given = sides if shares.shape[-1] == len(sides) else election.main_parties
    if shares.shape[-2:] != (len(election.races), len(given)):
        wanted = f"(draws, {len(election.races)}, {len(sides)})"
        raise ValueError(f"shares has shape {shares.shape}, not {wanted}")
    if np.isnan(shares).any():
        raise ValueError("shares holds NaN; give an uncontested race's winner a share of 1")
    if needs := election.counting.needs:
        shares[..., 0] *= (1 - needs) / needs
    # An exact tie goes to the later party.
    places = np.array([sides.index(side) for side in given])
    winners = places[::-1][shares[..., ::-1].argmax(axis=-1)].reshape(-1, len(election.races))
    return seats_won(election, winners)[:, places].reshape(*shares.shape[:-2], len(given))


def seats_won(election: Election, winners: NDArray[np.integer[Any]]) -> NDArray[np.int64]:
    """`seats[draw, party]`, held seats included, from the place of `winners[draw, race]`."""
    at_stake = seats_at_stake(election)
    # A product of floats goes through BLAS, and whole numbers of this size stay exact.
    gains = (at_stake[:, :-1] - at_stake[:, -1:]).astype(np.float32).transpose(1, 2, 0)
    seats = np.zeros((len(election.sides), len(winners)), dtype=np.float32)
    for start in range(0, len(winners), CACHED_DRAWS):
        batch = slice(start, start + CACHED_DRAWS)
        for party, gain in enumerate(gains):
            seats[:, batch] += gain @ np.asarray(party == winners[batch].T, np.float32)
    return np.asarray(seats.T.astype(np.int64) + at_stake[:, -1].sum(axis=0) + _held(election))


def house_size(election: Election, seats: ArrayLike) -> NDArray[np.int64]:
    """The size of the body in each draw of `seats[draw, party]`, which overhang can change."""
    if not election.counting.can_grow:
        return np.full(np.shape(seats)[:-1], election.total_seats)
    return np.asarray(np.sum(seats, axis=-1) + election.counting.held.get(NOBODY, 0))


def outcomes(
    election: Election, seats: ArrayLike, *, president: ArrayLike | None = None
) -> NDArray[np.str_]:
    """Who controls the body in each draw: a party's key, "tie" or "none".

    More than half of all seats wins, and so does exactly half with the tie-break. Where that goes
    to the president, `president` is the party's key, or one label for each draw. Exactly half for
    a party that might yet get the tie-break is "tie". Anything else is "none". A parliament's
    seats are those of `election.seated`, and it has no tie.

    Args:
        election: The election.
        seats: (draws, parties).
        president: The president's party, where that breaks a tie.

    Returns:
        (draws,) a party's key, "tie" or "none".

    Examples:
        >>> from hustings.elections import load_election
        >>> outcomes(load_election("us-president-2020"), [[270, 268], [269, 269]]).tolist()
        ['dem', 'tie']
    """
    surplus = 2 * np.asarray(seats) - house_size(election, seats)[..., None]
    if election.counting.is_parliament:
        wins = (surplus > 0) & (np.array(election.seated) != OTHER)
        labels = np.array([NOBODY, *election.seated])
        return np.asarray(labels[wins @ np.arange(1, len(labels))])
    sides = election.sides if surplus.shape[-1] == len(election.sides) else election.main_parties
    rule = election.counting.tie_break
    breaker = np.asarray(president if rule == "president" and president is not None else rule or "")
    has_break = breaker[..., None] == np.array(sides)
    wins = (surplus > 0) | ((surplus == 0) & has_break)
    tied = (surplus == 0).any(axis=-1) & ~has_break.any(axis=-1)
    labels = np.array([NOBODY, *sides, TIE])
    return np.asarray(labels[wins @ np.arange(1, len(sides) + 1) + (len(sides) + 1) * tied])


def possible_outcomes(election: Election) -> list[str]:
    """The keys of the parties that can hold a seat, then "tie" and "none" where those can happen.

    Args:
        election: The election.

    Returns:
        The values that `outcomes` can give.

    Examples:
        >>> from hustings.elections import load_election
        >>> possible_outcomes(load_election("us-president-2020"))
        ['dem', 'rep', 'tie']
    """
    if (counting := election.counting).is_parliament:
        lone = (row.top_other or row.settled == OTHER for row in counting.districts.values())
        has_other = any(lone) or OTHER in (*counting.held, *counting.assumed_wins)
        holders = [key for key in election.seated if key != OTHER]
        return [*holders, *([OTHER] if has_other else []), NOBODY]
    at_stake, held = seats_at_stake(election), _held(election)
    can_hold = at_stake.any(axis=(0, 1)) | (held > 0)
    holders = [
        side
        for side, can in zip(election.sides, can_hold, strict=True)
        if side in election.parties and (can or side in election.main_parties)
    ]
    if not election.counting.control:
        return holders
    reached = set(outcomes(election, _endings(election, at_stake)).tolist())
    return [*holders, *(label for label in (TIE, NOBODY) if label in reached)]


@carried
def _endings(election: Election, at_stake: NDArray[np.int64]) -> NDArray[np.int64]:
    """Counts of seats that can happen, among them each kind that leaves no party in control."""
    total, held, sides = election.total_seats, _held(election), election.sides
    standing = [[sides.index(side) for side in election.ballot(code)] for code in election.races]
    if len(standing) == 1:
        return seats_won(election, np.array(standing).T)
    pair = np.argsort(-at_stake.sum(axis=(0, 1)) - held, kind="stable")[:2]
    # Bit n of `reach` is set if the first of the two largest parties can end with n seats, for
    # each count of seats that go to neither of them.
    reach = {sum(election.counting.held.values()) - int(held[pair].sum()): 1 << int(held[pair[0]])}
    for race, gains, winners in zip(election.races.values(), at_stake, standing, strict=True):
        after: dict[int, int] = {}
        for first, second in set(map(tuple, gains[winners][:, pair].tolist())):
            for neither, bits in reach.items():
                key = neither + race.seats - first - second
                after[key] = after.get(key, 0) | bits << first
        reach = after
    # Short of a majority, either one party has exactly half, or any one ending stands for all.
    endings = []
    for neither, bits in reach.items():
        fewest = max(total // 2 - neither, 0)
        most = (bits & ((1 << total // 2) - 1)).bit_length() - 1
        firsts = [first for first in (fewest, most, total // 2) if first >= 0 and bits >> first & 1]
        endings += [(first, total - neither - first) for first in firsts]
    seats = np.tile(held, (len(endings), 1))
    seats[:, pair] = np.reshape(endings, (-1, 2))
    return seats


def _held(election: Election) -> NDArray[np.int64]:
    return np.array([election.counting.held.get(side, 0) for side in election.sides])
