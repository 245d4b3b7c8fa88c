"""The seats that given votes win: a party's national votes, or a table of every district's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from hustings.counting.ballots import Ballots, Results, list_keys, polled_as, seated_as
from hustings.counting.given import given_districts, given_votes, given_wins
from hustings.counting.methods import Floats, Ints, apportion
from hustings.counting.national import list_votes, with_held
from hustings.counting.swing import Swing, SwingScales
from hustings.counting.tiers import LONE, district_seats, house_seats, over_threshold, thresholds
from hustings.elections import OTHER, Election, ElectionSource, load_election
from hustings.errors import InputError

if TYPE_CHECKING:
    from hustings.tables import Source

# Votes and shares are scaled to whole numbers, among which a tie is found to be one.
DIGITS = 12


@dataclass(frozen=True)
class Count:
    """The result of a count.

    `seats` has each party's seats, held ones included, and `other` only if it won any. `lists`
    has those of each list that is within a party. `shares` are of the national vote. `districts`
    has each district's seats by list, and `levelling` what each list gains beyond those, or gives
    back. `unseated` names the districts whose winner got no seat. `notes` say what was assumed.
    """

    seats: dict[str, int]
    shares: dict[str, float]
    lists: dict[str, int] = field(default_factory=dict)
    districts: dict[str, dict[str, int]] = field(default_factory=dict)
    levelling: dict[str, int] = field(default_factory=dict)
    unseated: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def winners(self) -> dict[str, str]:
        """The list with the most seats in each district."""
        return {code: max(won, key=won.__getitem__) for code, won in self.districts.items()}


def count_votes(
    election: ElectionSource,
    votes: Mapping[str, float],
    *,
    wins: Mapping[str, float] | None = None,
) -> Count:
    """The seats for each party's national votes or shares.

    Districts are swung from their last result to these votes, without noise.

    Args:
        election: A built-in name, a TOML file, a dict of its keys or an `Election`.
        votes: Votes or shares by party, with `other` among them.
        wins: The districts that each party wins, in a mixed-member election with no table of
            districts.

    Returns:
        The seats, with the shares and each district's winners.

    Examples:
        >>> counting = {"rule": "proportional", "seats": 8, "method": "dhondt", "threshold": 0.1}
        >>> parties = {"red": "Reds", "blue": "Blues", "green": "Greens"}
        >>> election = {"name": "x", "date": "2027-09-13", "parties": parties, "counting": counting}
        >>> count_votes(election, {"red": 5200, "blue": 3100, "green": 950, "other": 750}).seats
        {'red': 5, 'blue': 3, 'green': 0}
    """
    election = _parliament(election)
    readings, notes = given_votes(election, votes)
    won, assumed = given_wins(election, wins)
    first, *others = (_count_nation(election, reading, won) for reading in readings)
    if any(other.seats != first.seats for other in others):
        total = sum(readings[0].values())
        raise InputError(
            f"The figures add up to {total:g}, and the seats depend on whether they are votes or "
            f"percentages. Add other=0 for votes, or other={100 - total:g} for percentages."
        )
    return replace(first, notes=(*notes, *assumed, *first.notes))


def count_districts(election: ElectionSource, table: "Source") -> Count:
    """The seats for the votes that were cast in each district.

    Args:
        election: A built-in name, a TOML file, a dict of its keys or an `Election`.
        table: A file or frame, laid out like the election's own table of districts.

    Returns:
        The seats, with the shares and each district's winners.

    Examples:
        >>> from hustings import world
        >>> votes = world.district_results("ca-commons-2021")  # public data
        >>> count_districts("ca-commons-2021", votes).seats
        {'lpc': 160, 'cpc': 119, 'ndp': 25, 'bq': 32, 'gpc': 2, 'ppc': 0}
    """
    election = _parliament(election)
    districts, counting = given_districts(election, table), election.counting
    results = Results.of(election, districts, first=counting.rule != "proportional")
    ballots = Ballots.of(list_keys(election), results.votes > 0, districts)
    by_area = Results.of(election, districts, first=False).votes @ (
        ballots.areas[:, None] == np.unique(ballots.areas)
    )
    return _count(election, ballots, ballots.by_place(results.votes)[..., None], by_area[..., None])


def _parliament(source: ElectionSource) -> Election:
    election = load_election(source)
    if not election.counting.is_parliament:
        raise InputError(
            f"{election.name} has no rule that turns national votes into seats. Give its "
            '[counting] the rule "proportional" or "mixed-member", or a table of `districts`.'
        )
    return election


def _count_nation(election: Election, votes: Mapping[str, float], wins: Ints) -> Count:
    figures = np.array(list(votes.values()))[:, None]
    figures = np.round(figures * 10.0 ** (DIGITS - np.ceil(np.log10(figures.sum()))))
    if not election.counting.districts:
        by_area = list_votes(election, list(votes), figures)[:, None]
        over = over_threshold(thresholds(election), by_area[:, 0])
        seats, qualifies = house_seats(election.counting, by_area, wins[:, None, None], over)
        if not qualifies.any():
            raise InputError("No party reaches the threshold. Check the votes, and `other`.")
        return _result(election, seats, by_area)
    swing = Swing(election, list(votes), SwingScales(), dtype=np.float64)
    local, by_area = swing.votes(figures[None] / figures.sum())
    count = _count(election, swing.districts.ballots, local, by_area * figures.sum())
    note = (
        "Each district was swung from its last result to these votes, with no local noise, so "
        "its seats are an estimate. To count exactly, give a table of the districts' votes."
    )
    return replace(count, notes=(note,))


def _count(election: Election, ballots: Ballots, local: Floats, by_area: Floats) -> Count:
    counting = election.counting
    over = over_threshold(thresholds(election), by_area.sum(axis=1))
    won = district_seats(counting, ballots, local, over)
    wins = ballots.by_list(won).astype(np.int32)
    # Adding up swung districts leaves errors of rounding, which must not break a national tie.
    votes = by_area if counting.population else by_area.sum(axis=1, keepdims=True).round(2)
    seats, _ = house_seats(counting, votes, wins, over)
    codes, names = list(counting.districts), [*ballots.keys[:-1], OTHER]
    districts: dict[str, dict[str, int]] = {code: {} for code in codes}
    for place, at in np.argwhere(won[..., 0]):
        districts[codes[at]][names[ballots.lists[place, at]]] = int(won[place, at, 0])
    unseated = []
    if counting.rule == "mixed-member" and counting.overhang == "removed":
        unseated = _unseated(election, ballots, local[..., 0], won[..., 0], by_area[..., 0], seats)
    gains = zip(names, (seats[:, 0] - wins.sum(axis=(1, 2))).tolist(), strict=True)
    return replace(
        _result(election, seats, by_area),
        districts=districts,
        levelling={name: gain for name, gain in gains if gain},
        unseated=tuple(codes[at] for at in unseated),
    )


def _unseated(
    election: Election, ballots: Ballots, first: Floats, won: Ints, by_area: Floats, seats: Ints
) -> list[int]:
    """The districts whose winners have the lowest shares, where a list's region lacks seats."""
    counting = election.counting
    has_regions = all(district.region for district in counting.districts.values())
    areas = ballots.areas * has_regions
    by_area = by_area if has_regions else by_area.sum(axis=1, keepdims=True)
    left = apportion(by_area.T, seats[:, 0], counting.method or "sainte-lague")
    left[:, LONE:] = len(areas)
    winners = (ballots.lists * won).sum(axis=0)
    unseated = []
    for at in np.argsort(-(first * won).sum(axis=0) / first.sum(axis=0), kind="stable"):
        left[areas[at], winners[at]] -= 1
        unseated += [int(at)] if left[areas[at], winners[at]] < 0 else []
    return sorted(unseated)


def _result(election: Election, seats: Ints, by_area: Floats) -> Count:
    keys, votes = list_keys(election), by_area.sum(axis=(1, 2))
    totals = dict(zip(election.seated, with_held(election, seats)[0].tolist(), strict=True))
    shares = dict.fromkeys(election.seated, 0.0)
    for key, count in zip(keys, votes, strict=True):
        shares[seated_as(election, key)] += float(count / votes.sum())
    return Count(
        seats={key: won for key, won in totals.items() if won or key != OTHER},
        shares=shares,
        lists={
            key: int(seats[keys.index(key), 0])
            for key in election.counting.lists
            if polled_as(election, key) != OTHER
        },
    )
