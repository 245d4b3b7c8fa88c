"""What an election file may say. `docs/elections.md` describes every key."""

import datetime as dt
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
)
from hustings.elections.names import whole_surname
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
    take `sd`. Without a weight it is fitted. A new value arrives over `phase_in` days.
    """

    weight: Annotated[float, Field(ge=-0.5, le=0.5)] | None = None
    sd: Annotated[float, Field(ge=0, le=0.5)] | None = None
    party: Text | None = None
    phase_in: Annotated[int, Field(ge=0, le=100)] = 0


class National(Table):
    """What is known of the national mood without polls of the contest."""

    president_party: Figure[Text] | None = None
    president_running: Figure[bool] | None = None
    midterm: bool = False
    new_nominees: bool = False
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


class ElectionKeys(Table):
    """The top of the file. `Election` adds who stands where, and checks that the keys agree."""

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

    def race_name(self, race: str) -> str:
        return (self.races[race].name or race) if race in self.races else "National vote"
