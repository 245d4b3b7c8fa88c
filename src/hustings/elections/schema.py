"""What an election file may say. `docs/elections.md` describes every key."""

import datetime as dt
from collections import Counter
from collections.abc import Generator, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from hustings.elections.districts import MAX_SEATS
from hustings.elections.fields import (
    OTHER,
    CountryCode,
    Figure,
    Named,
    Prose,
    Share,
    Shares,
    Table,
    Text,
    check_name,
    known_on,
)
from hustings.elections.parliament import check_parliament
from hustings.elections.rules import DAYS_TO_RUNOFF, Counting

FORMAT = 2
# The code of the overall vote, in an election of several races.
NATION = "US"
# The code of the one race of a file that lists none.
ONLY_RACE = "national"
MAX_RACES = 1000
MAX_PARTIES = 60
# Outcomes and poll-table columns that sit beside the parties' keys.
RESERVED_KEYS = frozenset(
    [
        "tie",
        "none",
        "other",
        "id",
        "race",
        "pollster",
        "start",
        "end",
        "published",
        "n",
        "population",
        "mode",
        "sponsor",
        "source",
        "round",
        "president",
        "unknown",
    ]
)


Office = Literal["president", "senate", "house", "governor", "other"]
Kind = Literal["local", "primary", "referendum", "national"]
Points = Annotated[float, Field(ge=-100, le=100)]
PARTICLES = frozenset(
    {"da", "de", "del", "den", "der", "di", "dos", "du", "la", "le", "st.", "ter", "van", "von"}
)


def surname(name: str) -> str:
    """The last word of a name that is not a suffix such as "Jr." or "(AL)"."""
    words = [word.rstrip(",") for word in name.split() if not word.startswith("(")]
    names = [word for word in words if word.rstrip(".") not in ("Jr", "Sr", "II", "III", "IV")]
    return (names or [name])[-1]


def whole_surname(name: str) -> str:
    """The surname with the particles before it, as in "Le Pen" or "von der Leyen"."""
    words, last = [word.rstrip(",") for word in name.split()], surname(name)
    if last not in words:
        return last
    end = start = words.index(last)
    while start and words[start - 1].casefold() in PARTICLES:
        start -= 1
    # These two are also given names.
    start += start == 0 < end and words[0] in ("Del", "Van")
    return " ".join(words[start : end + 1])


class Candidate(Table):
    """Who stands for one party. A bare string is the name."""

    name: Text
    short: Text | None = None
    aliases: tuple[Text, ...] = ()
    affiliation: Text | None = None
    caucus: Text | None = None
    experience: Literal["statewide", "district"] | None = None
    known: dt.date | None = None
    withdrew: dt.date | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @property
    def label(self) -> str:
        """The name for headlines: `short`, else the surname."""
        return self.short or whole_surname(self.name)


class Party(Named):
    """A party, list or answer, with its candidate where one stands in every race."""

    candidate: Candidate | None = None
    members: tuple[Text, ...] = ()
    last: Share | None = None
    bloc: Text | None = None
    withdrew: dt.date | None = None
    home: Figure[Text] | None = None
    running_mate_home: Figure[Text] | None = None

    @model_validator(mode="before")
    @classmethod
    def _named_for_its_candidate(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"name": given}
        if isinstance(given, dict) and "name" not in given and "candidate" in given:
            person = given["candidate"]
            return given | {"name": person.get("name") if isinstance(person, dict) else person}
        return given


class Prior(Table):
    """The shares expected, stated outright. `sd` is that of the leader's."""

    share: Shares
    sd: Annotated[float, Field(gt=0, le=0.25)]
    known: dt.date | None = None

    @model_validator(mode="after")
    def _check_spread(self) -> Self:
        # Past one logit, the prior's mean falls far short of `share`.
        share = max(self.share.values()) if isinstance(self.share, dict) else self.share
        widest = round(share * (1 - share), 4)
        if self.sd > widest:
            raise ValueError(
                f"a share of {share:g} leaves no room for an sd of {self.sd:g}; "
                f"give at most {widest:g}, or a share nearer to 0.5"
            )
        return self


class Predictor(Table):
    """One of the races' `traits`, used to predict the vote.

    Each unit adds `weight` to the share of `party` (by default the first) in a close race, give or
    take `sd`. Without a weight it is fitted.
    """

    weight: Annotated[float, Field(ge=-0.5, le=0.5)] | None = None
    sd: Annotated[float, Field(ge=0, le=0.5)] | None = None
    party: Text | None = None


class National(Table):
    """What is known of the national mood without polls of the contest."""

    president_party: Figure[Text] | None = None
    president_running: Figure[bool] | None = None
    midterm: bool = False
    approval: Figure[Points] | None = None
    growth: Figure[Points] | None = None
    approval_by_day: tuple[Figure[Points], ...] = ()
    growth_by_day: tuple[Figure[Points], ...] = ()
    prior: Prior | None = None


class Race(Table):
    """One contest. A lean is its vote when the nation is tied, or votes as `Party.last` says."""

    name: Text | None = None
    aliases: tuple[Text, ...] = ()
    seats: Annotated[int, Field(ge=0, le=MAX_SEATS)] = 1
    weight: Annotated[float, Field(gt=0)] | None = None
    parts: tuple[Text, ...] = ()
    state: Text | None = None
    region: Text | None = None
    seat_name: Text | None = None
    special: bool = False
    parties: tuple[Text, ...] = ()
    candidates: dict[str, Candidate] = {}
    lean: Figure[Shares] | None = None
    earlier_lean: Figure[Shares] | None = None
    redrawn: bool = False
    incumbent: Figure[Text] | None = None
    appointed: bool = False
    overperformance: Figure[Annotated[float, Field(gt=-1, lt=1)]] | None = None
    holder: Figure[Text] | None = None
    holder_overperformance: Figure[Annotated[float, Field(gt=-1, lt=1)]] | None = None
    traits: dict[Text, Figure[float]] = {}
    last_home: dict[str, Literal["candidate", "running_mate"]] = {}
    prior: Prior | None = None
    settled: Figure[Text] | None = None
    unopposed: bool = False
    note: Prose | None = None


class Election(Table):
    """What is being voted on: races, seats, candidates, prior figures and the counting rule."""

    format: Literal[2] = 2
    name: Text
    title: Text | None = None
    office: Office = "other"
    kind: Kind | None = None
    country: CountryCode | None = None
    date: dt.date
    partition: bool = False
    dataset: Text | None = None
    parameters: Text | None = None
    credits: tuple[Prose, ...] = ()
    notes: tuple[Prose, ...] = ()
    parties: Annotated[dict[Text, Party], Field(max_length=MAX_PARTIES)]
    national: National = National()
    predictors: Annotated[dict[Text, Predictor], Field(max_length=50)] = {}
    counting: Counting = Counting()
    coalitions: dict[Text, Annotated[tuple[Text, ...], Field(min_length=1)]] = {}
    races: Annotated[dict[Text, Race], Field(min_length=1, max_length=MAX_RACES)] = {
        ONLY_RACE: Race(name="National vote")
    }

    @property
    def sides(self) -> tuple[str, ...]:
        """The parties' keys in the file's order, and then `other` where it takes the rest."""
        return (*self.parties, OTHER) if self.counting.has_other else tuple(self.parties)

    @property
    def seated(self) -> tuple[str, ...]:
        """Who can hold seats: the `sides`, then the lists that polls count under `other`."""
        unpolled = (key for key, entry in self.counting.lists.items() if entry.within == OTHER)
        return (*self.sides, *unpolled)

    @property
    def total_seats(self) -> int:
        """The size of the body, before any overhang."""
        counting = self.counting
        in_races = sum(race.seats for race in self.races.values())
        elected = counting.nominal_seats if counting.is_parliament else in_races
        return elected + sum(counting.held.values())

    @property
    def last_day(self) -> dt.date:
        """The day of the last round."""
        if self.counting.rule != "two-round":
            return self.date
        return self.counting.runoff_date or self.date + dt.timedelta(days=DAYS_TO_RUNOFF)

    def by_party(self, shares: float | dict[str, float]) -> dict[str, float]:
        """A lean or a prior's `share` in full."""
        if isinstance(shares, dict):
            return shares
        return dict(zip(self.parties, (shares, 1 - shares), strict=False))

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

    def race_name(self, race: str) -> str:
        return (self.races[race].name or race) if race in self.races else "National vote"

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        # Pydantic would carry the cached ballots over to a copy with other races.
        copy = super().model_copy(update=update, deep=deep)
        vars(copy).pop("_ballots", None)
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

    def _last_standing(self, race: str, day: dt.date) -> str | None:
        left = {side: self.withdrew(race, side) for side in self.ballot(race)}
        running = [side for side, when in left.items() if when is None or when > day]
        return running[0] if len(running) == 1 else None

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
