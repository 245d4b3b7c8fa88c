"""A whole election, refused unless its keys agree with one another."""

from collections import Counter
from typing import Any, Self

from pydantic import model_validator

from hustings.elections.districts import MAX_SEATS
from hustings.elections.fields import OTHER, check_name
from hustings.elections.parliament import check_parliament
from hustings.elections.schema import FORMAT, NATION, RESERVED_KEYS, Prior
from hustings.elections.standing import Standing


class Election(Standing):
    """What is being voted on: races, seats, candidates, prior figures and the counting rule."""

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, given: Any) -> Any:
        """Format 1 had no `unopposed`: a settled race that names only its winner was one."""
        if not (isinstance(given, dict) and given.get("format") == 1):
            return given
        given = given | {"format": FORMAT}
        if isinstance(races := given.get("races"), dict):
            given["races"] = {code: _mark_unopposed(race) for code, race in races.items()}
        return given

    @model_validator(mode="after")
    def _check_parties(self) -> Self:
        if len(self.parties) < 2:
            raise ValueError(f"parties: name two or more, not {len(self.parties)}")
        for key in self.parties:
            if key.casefold() in RESERVED_KEYS:
                raise ValueError(f"parties.{key}: that word has another use; choose another key")
        if len({key.casefold() for key in self.parties}) < len(self.parties):
            raise ValueError("parties: the keys differ only in letter case; rename one")
        if sum(party.last or 0 for party in self.parties.values()) > 1.02:
            raise ValueError("parties: the `last` shares add up to over 1; check them")
        sides, or_none = list(self.parties), [*self.parties, "none"]
        check_name("national.president_party", self.national.president_party, sides)
        check_name("counting.tie_break", self.counting.tie_break, [*sides, "president"])
        for key, party in self.parties.items():
            caucus = party.candidate.caucus if party.candidate else None
            check_name(f"parties.{key}.candidate.caucus", caucus, or_none)
        traits = sorted({name for race in self.races.values() for name in race.traits})
        for name, predictor in self.predictors.items():
            if not traits:
                raise ValueError(f"predictors.{name}: give races a value, as traits.{name}")
            check_name("predictors", name, traits)
            check_name(f"predictors.{name}.party", predictor.party, sides)
        for key in self.counting.held:
            check_name("counting.held", key, [*self.seated, "none"])
        lists: dict[str, Any] = {f"coalitions.{key}": keys for key, keys in self.coalitions.items()}
        lists["national.prior.share"] = self.national.prior and self.national.prior.share
        for code, race in self.races.items():
            check_name(f"races.{code}.incumbent", race.incumbent, [*or_none, "unknown"])
            check_name(f"races.{code}.holder", race.holder, sides)
            check_name(f"races.{code}.settled", race.settled, sides)
            for key, candidate in race.candidates.items():
                check_name(f"races.{code}.candidates.{key}.caucus", candidate.caucus, or_none)
            for key in ("parties", "candidates", "last_home", "lean", "earlier_lean", "prior"):
                if given := getattr(race, key):
                    inner = given.share if isinstance(given, Prior) else given
                    lists[f"races.{code}.{key}"] = getattr(inner, "value", inner)
        seated = [key for key in self.seated if key != OTHER]
        for place, keys in lists.items():
            for key in keys if isinstance(keys, tuple | dict) else ():
                check_name(place, key, seated if place.startswith("coalitions.") else sides)
            if isinstance(keys, tuple) and len(set(keys)) < len(keys):
                raise ValueError(f"{place}: a party is listed twice; keep one")
        return self

    @model_validator(mode="after")
    def _check_ballots(self) -> Self:
        for code, race in self.races.items():
            if len(race.parties) == 1:
                raise ValueError(
                    f"races.{code}.parties: list two or more. For a race without a contest, write "
                    f'settled = "{race.parties[0]}" and unopposed = true'
                )
            if race.unopposed and not race.settled:
                raise ValueError(f"races.{code}.unopposed: add `settled`, the party that wins")
            check_name(f"races.{code}.settled", race.settled, list(self.ballot(code)))
            if all(self.withdrew(code, side) for side in self.ballot(code)):
                raise ValueError(f"races.{code}: everyone has withdrawn; remove one `withdrew`")
        return self

    @model_validator(mode="after")
    def _check_counting(self) -> Self:
        counting = self.counting
        if counting.needs and len(self.parties) > 2:
            raise ValueError("counting.needs: that is for a choice between two, as in a referendum")
        if counting.is_parliament:
            if len(self.races) > 1 and not self.partition:
                raise ValueError("races: a parliament's races are regions; add partition = true")
            undivided = [code for code, race in self.races.items() if not race.parts]
            check_parliament(counting, self.parties, undivided)
        if counting.rule != "two-round":
            return self
        if len(self.races) > 1:
            raise ValueError("counting.rule: a two-round election has one race; give each a file")
        if self.last_day <= self.date:
            raise ValueError(f"counting.runoff_date: give a day after the first round, {self.date}")
        votes = counting.first_round.value if counting.first_round else None
        for key in votes or ():
            check_name("counting.first_round", key, [*self.parties, OTHER])
        if votes is not None and sum(count > 0 for key, count in votes.items() if key != OTHER) < 2:
            raise ValueError("counting.first_round: give the votes or shares of two or more")
        return self

    @model_validator(mode="after")
    def _check_races(self) -> Self:
        if NATION in map(str.upper, self.races):
            raise ValueError(f"races.{NATION}: that code is the national vote; choose another")
        if len({code.casefold() for code in self.races}) < len(self.races):
            raise ValueError("races: two codes differ only in letter case; rename one")
        if self.total_seats == 0:
            raise ValueError("races: no race has a seat; give at least one `seats = 1`")
        if self.total_seats > MAX_SEATS:
            raise ValueError(f"races: over {MAX_SEATS:,} seats in all, the limit; check `seats`")
        for key, party in self.parties.items():
            check_name(f"parties.{key}.home", party.home, list(self.races))
            check_name(
                f"parties.{key}.running_mate_home", party.running_mate_home, list(self.races)
            )
        undivided = [code for code, race in self.races.items() if not race.parts]
        parts = Counter(part for race in self.races.values() for part in race.parts)
        for code, race in self.races.items():
            for part in race.parts:
                check_name(f"races.{code}.parts", part, undivided)
                if parts[part] > 1:
                    raise ValueError(f"races.{code}.parts: {part!r} is listed twice; keep one")
        for code in undivided if self.partition else parts:
            if self.races[code].weight is None:
                raise ValueError(f"races.{code}: add a `weight` (its expected votes)")
        return self


def _mark_unopposed(race: Any) -> Any:
    if not (isinstance(race, dict) and isinstance(named := race.get("candidates"), dict)):
        return race
    settled = race.get("settled")
    winner = settled.get("value") if isinstance(settled, dict) else settled
    return {"unopposed": True} | race if list(named) == [winner] else race
