"""Who stands in which race, under what name, and until when."""

import datetime as dt
from collections import Counter
from collections.abc import Generator, Mapping
from functools import cached_property
from typing import Any, Self

from hustings.elections.fields import OTHER, known_on
from hustings.elections.schema import NATION, Candidate, ElectionKeys


class Standing(ElectionKeys):
    """An election's keys, and the ballots that follow from them."""

    def ballot(self, race: str, day: dt.date | None = None) -> tuple[str, ...]:
        """The parties that stand in `race`, or in most races for the nation.

        With a `day`, it leaves out those who had withdrawn by then or were yet to enter, unless
        that would leave fewer than two.
        """
        ballot = self._ballots[race]
        if day is None or len(ballot) == 2:
            return ballot
        running = [side for side in ballot if not self._is_out(race, side, day)]
        spare = sorted(
            ballot, key=lambda side: (side not in running, side not in self.main_parties)
        )
        return tuple(side for side in ballot if side in spare[: max(len(running), 2)])

    @property
    def is_party_vote(self) -> bool:
        """Whether it is one race of four parties or more, with no candidate: likely a country's."""
        race, *others = self.races
        is_named = (self.candidate(race, key) for key in self.parties)
        return len(self.parties) > 3 and not others and not any(is_named)

    @property
    def main_parties(self) -> tuple[str, ...]:
        """Those that stand in most races."""
        return self._ballots[NATION]

    def withdrew(self, race: str, party: str) -> dt.date | None:
        """The day on which `party` or its candidate left `race`, if either did."""
        candidate, own = self.candidate(race, party), self.parties.get(party)
        return (candidate and candidate.withdrew) or (own and own.withdrew) or None

    def settled(self, race: str, day: dt.date) -> str | None:
        """The party known by `day` to win `race`: it is called, or has one candidate left."""
        if race not in self.races:
            return None
        return known_on(self.races[race].settled, day) or self._last_standing(race, day)

    def unopposed(self, race: str, day: dt.date) -> bool:
        """Whether it was known by `day` that the winner of `race` has no rival."""
        if not self.settled(race, day):
            return False
        return self.races[race].unopposed or self._last_standing(race, day) is not None

    def candidate(self, race: str, party: str) -> Candidate | None:
        """Who stands for `party` in `race` (which may be the nation), if that is settled."""
        own = self.races[race].candidates.get(party) if race in self.races else None
        return own or (self.parties[party].candidate if party != OTHER else None)

    def label(self, race: str, party: str) -> str:
        """The candidate's short name (in full if a rival shares it), else the party's name."""
        if party in self.counting.lists:
            return self.counting.lists[party].name
        candidate = self.candidate(race, party)
        if candidate is None:
            return "Others" if party == OTHER else self.parties[party].name
        rivals = (self.candidate(race, side) for side in self.parties if side != party)
        shared = any(rival and rival.label == candidate.label for rival in rivals)
        return candidate.name if shared else candidate.label

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        # Pydantic would carry the cached ballots over to a copy with other races.
        copy = super().model_copy(update=update, deep=deep)
        for cached in ("_ballots", "_withdrawals"):
            vars(copy).pop(cached, None)
        return copy

    def __iter__(self) -> Generator[tuple[str, Any], None, None]:
        yield from ((key, getattr(self, key)) for key in type(self).model_fields)

    @cached_property
    def _ballots(self) -> dict[str, tuple[str, ...]]:
        named = Counter(side for race in self.races.values() for side in race.candidates)
        everywhere = {s for s in self.sides if not named[s] or self.candidate(NATION, s)}
        ballots = {}
        for code, race in self.races.items():
            led = self.by_party(race.lean.value) if race.lean else {}
            standing = (
                {*race.parties, OTHER} if race.parties else {*race.candidates, *led, *everywhere}
            )
            ballots[code] = self._at_least_two(standing, named)
        for code, race in self.races.items():
            if race.parts:
                ballots[code] = self._at_least_two(
                    {s for p in race.parts for s in ballots[p]}, named
                )
        stands = Counter(side for ballot in ballots.values() for side in ballot)
        least = 0 if self.counting.has_other else len(ballots) / 2
        main = {s for s in stands if stands[s] > least or self.parties[s].last}
        ballots[NATION] = self._at_least_two(main, stands)
        return ballots

    def _at_least_two(self, standing: set[str], often: Counter[str]) -> tuple[str, ...]:
        """`standing` in order. If it is short of two, the parties seen most `often` join it."""
        second = sorted(often[side] for side in self.parties)[-2]
        is_short = len(standing & self.parties.keys()) < 2
        return tuple(s for s in self.sides if s in standing or (is_short and often[s] >= second))

    def _is_out(self, race: str, party: str, day: dt.date) -> bool:
        left, candidate = self.withdrew(race, party), self.candidate(race, party)
        # A main party stands even while its nominee is unknown.
        enters = candidate.known if candidate and party not in self.main_parties else None
        return bool((left and left <= day) or (enters and enters > day))

    @cached_property
    def _withdrawals(self) -> dict[str, dict[str, dt.date | None]]:
        """For each race that anyone left, the day on which each party did, if it did."""
        days = {r: {side: self.withdrew(r, side) for side in self.ballot(r)} for r in self.races}
        return {race: left for race, left in days.items() if any(left.values())}

    def _last_standing(self, race: str, day: dt.date) -> str | None:
        if race not in self._withdrawals:
            return None
        left = self._withdrawals[race]
        running = [side for side, when in left.items() if when is None or when > day]
        return running[0] if len(running) == 1 else None
