"""What the conditions allow together. Shares add up linearly, so impossibility is exact."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from hustings.errors import InputError
from hustings.forecasts.draws import handicaps
from hustings.forecasts.what_if.conditions import Condition, describe, place
from hustings.model.bounds import Bound
from hustings.model.priors import Priors

Interval = tuple[float, float]

# A range narrower than this is one value.
POINT = 1e-7


def combine(priors: Priors, conditions: Sequence[Condition]) -> list[Bound]:
    """The bounds on the races that are left to impose, without those that are sure to hold."""
    ballots = priors.ballots
    by_race: dict[int, list[Condition]] = {}
    for condition in conditions:
        if condition.race is not None and _is_open(priors, condition, condition.race):
            by_race.setdefault(ballots.codes.index(condition.race), []).append(condition)
    # All that can be said of a duel is one interval for the share of the first in it.
    duels = {
        race: overlap(priors, stated, [_interval(priors, race, each) for each in stated])
        for race, stated in by_race.items()
        if ballots.is_duel[race]
    }
    _check_wholes(priors, duels, by_race)
    bounds = [Bound(race, int(ballots.running[race].argmax()), *duels[race]) for race in duels]
    for race in by_race:
        if not ballots.is_duel[race]:
            bounds += _in_a_crowd(priors, race, by_race[race])
    return bounds


def overlap(priors: Priors, stated: Sequence[Condition], intervals: Sequence[Interval]) -> Interval:
    """What is common to the `intervals` of these conditions."""
    low, high = max(low for low, _ in intervals), min(high for _, high in intervals)
    if high - low >= POINT:
        return low, high
    # Ranges may not merely touch, and a winner needs more than a tie.
    is_value = any(end - start < POINT for start, end in intervals)
    edges = [ends for each, ends in zip(stated, intervals, strict=True) if each.wins]
    tied = any(math.isclose(low, end) for ends in edges for end in ends)
    if low - high > 1e-12 or not is_value or tied:
        raise _impossible(priors, stated)
    return low, low


def _impossible(
    priors: Priors, stated: Sequence[Condition], why: str = ". Leave one out"
) -> InputError:
    return InputError(f"It is impossible that {describe(priors.election, stated)}{why}.")


def _is_open(priors: Priors, condition: Condition, race: str) -> bool:
    """False if the condition is sure to hold. One that is already ruled out is refused."""
    election, day = priors.election, priors.as_of
    if day > election.date:
        raise InputError(
            f"The first round was on {election.date}. Suppose it as of an earlier day."
        )
    for side in {condition.party, condition.rival or condition.party} - {
        *election.ballot(race, day)
    }:
        raise _impossible(
            priors, [condition], f": {election.label(race, side)} is not running then"
        )
    winner = election.settled(race, day)
    if winner and not (condition.wins and condition.party == winner and not condition.rival):
        why = f": that race is settled for {election.label(race, winner)}. Leave it out"
        raise _impossible(priors, [condition], why)
    return not winner


def _interval(priors: Priors, race: int, condition: Condition) -> Interval:
    first, second = np.flatnonzero(priors.ballots.running[race])
    is_first, (low, high) = priors.ballots.sides[first] == condition.party, condition.bounds
    if condition.wins:
        handicap = handicaps(priors.election)
        enough = float(expit(handicap[first] - handicap[second]))
        return (0.0, 1.0) if condition.rival else (enough, 1.0) if is_first else (0.0, enough)
    if condition.rival:
        low, high = (1 + low) / 2, (1 + high) / 2
    return (low, high) if is_first else (1 - high, 1 - low)


def _in_a_crowd(priors: Priors, race: int, stated: list[Condition]) -> list[Bound]:
    sides, ranges, bounds = (
        priors.ballots.sides,
        dict[tuple[str, str | None], list[Condition]](),
        [],
    )
    can_win = priors.ballots.running[race] & np.isfinite(handicaps(priors.election))
    tops = [{each.party, each.rival or each.party} for each in stated if each.wins]
    for top in tops:
        places = [sides.index(side) for side in sorted(top)]
        if not can_win[places].all() or any(not (top <= other or other <= top) for other in tops):
            raise _impossible(priors, stated)
        bounds += [
            Bound(race, party, 0.0, math.inf, int(rival), is_ratio=True)
            for party in places
            for rival in np.setdiff1d(np.flatnonzero(can_win), places)
        ]
    for each in stated:
        if not each.wins:
            ranges.setdefault((each.party, each.rival), []).append(each)
    ends = {key: overlap(priors, own, [each.bounds for each in own]) for key, own in ranges.items()}
    shares = {party: interval for (party, rival), interval in ends.items() if rival is None}
    least, most = (sum(interval[end] for interval in shares.values()) for end in (0, 1))
    if len(shares) == priors.ballots.running[race].sum():
        if least > 1 + POINT or most < 1 - POINT:
            raise _impossible(priors, stated, ": the shares must add up to 100%")
        if most - least < POINT:
            # The last share follows from the others.
            del ends[next(iter(shares)), None]
    elif least >= 1:
        raise _impossible(priors, stated, ": that leaves nothing for the others")
    return list(dict.fromkeys(bounds)) + [
        Bound(race, sides.index(party), *interval, None if rival is None else sides.index(rival))
        for (party, rival), interval in ends.items()
    ]


def _check_wholes(
    priors: Priors, duels: dict[int, Interval], stated: dict[int, list[Condition]]
) -> None:
    """Refuse a whole that its parts rule out, and take from `duels` one that they make sure."""
    election, ballots, reach = priors.election, priors.ballots, dict(duels)
    for race, code in enumerate(election.races):
        if ballots.is_duel[race] and (winner := election.settled(code, priors.as_of)):
            reach[race] = _interval(priors, race, Condition(race=code, party=winner, wins=True))
    for whole, parts in _wholes(priors):
        if not (ballots.running[list(parts)] == ballots.running[whole]).all():
            continue
        least, most = np.array(list(parts.values())) @ [reach.get(p, (0.0, 1.0)) for p in parts]
        low, high = duels.get(whole, (0.0, 1.0))
        if low - POINT <= least and most <= high + POINT:
            duels.pop(whole, None)
        elif high <= least + POINT or low >= most - POINT:
            code, first = ballots.codes[whole], ballots.sides[ballots.running[whole].argmax()]
            side = "" if most - least < POINT else "over " if high <= least + POINT else "under "
            span = f"{side}{(most if side == 'under ' else least) * 100:.4g}%"
            why = (
                f": the races that make up {place(election, code)} leave "
                f"{election.label(code, first)} with {span} of it. Leave one condition out"
            )
            raise _impossible(priors, stated[whole], why)
        reach[whole] = max(low, least), min(high, most)


def _wholes(priors: Priors) -> list[tuple[int, dict[int, float]]]:
    """Each mix of races with its direct parts' weights; the nation, if it is one, comes last."""
    geometry, nation = priors.geometry, priors.ballots.nation
    mixes = np.flatnonzero(~geometry.is_free).tolist()
    within = {int(p): w for w in mixes if w != nation for p in np.flatnonzero(geometry.weights[w])}
    wholes = []
    for whole in mixes:
        parts: dict[int, float] = {}
        for part in np.flatnonzero(geometry.weights[whole]).tolist():
            outer = within.get(part, part) if whole == nation else part
            parts[outer] = parts.get(outer, 0.0) + geometry.weights[whole, part]
        wholes.append((whole, parts))
    return wholes
