"""The `[counting]` table of an election file: how votes become seats, and seats an outcome."""

import datetime as dt
import re
import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from hustings.elections.districts import MAX_DISTRICTS, MAX_SEATS, District, PartyList
from hustings.elections.fields import OTHER, Figure, Share, Table, Text

DAYS_TO_RUNOFF = 14
MAX_LISTS = 60

Method = Literal["dhondt", "sainte-lague", "largest-remainder"]
Overhang = Literal["absorbed", "added", "removed", "compensated", "partly-compensated"]
Fraction = Annotated[float, Field(ge=0, lt=1)]
Seats = Annotated[int, Field(ge=0, le=MAX_SEATS)]
Chances = Annotated[tuple[Annotated[float, Field(ge=0, le=1)], ...], Field(max_length=MAX_SEATS)]

OTHER_NAMES = {
    "plurality": ("plurality", "firstpastthepost", "fptp"),
    "two-round": ("tworound",),
    "proportional": ("proportional", "pr", "listpr"),
    "mixed-member": ("mixedmember", "mixedmemberproportional", "mmp"),
    "dhondt": ("dhondt", "jefferson", "hagenbachbischoff"),
    "sainte-lague": ("saintelague", "saintelagueschepers", "webster"),
    "largest-remainder": ("largestremainder", "hare", "hareniemeyer", "hamilton"),
}
LACKING = {
    "the single transferable vote": ("stv", "prstv", "singletransferablevote", "hareclark"),
    "the instant runoff": (
        *("irv", "instantrunoff", "instantrunoffvoting", "alternativevote", "av"),
        *("rcv", "rankedchoice", "rankedchoicevoting", "preferential"),
    ),
    "the single non-transferable vote": ("sntv", "singlenontransferablevote"),
    "parallel voting": ("parallel", "parallelvoting", "mixedmembermajoritarian", "mmm"),
    "a majority bonus": ("majoritybonus", "bonus", "reinforcedproportional"),
    "the block vote": ("block", "blockvote", "blockvoting"),
    "the Borda count": ("borda", "bordacount"),
    "approval voting": ("approval", "approvalvoting"),
    "biproportional apportionment": ("biproportional", "pukelsheim"),
    "the Droop quota": ("droop", "droopquota"),
    "the Imperiali method": ("imperiali",),
}

_LISTS = ("method", "first_divisor", "threshold", "thresholds", "seats", "lists")
_DISTRICTS = ("districts", "unpolled", "like")
_TIERS = ("threshold_for", "waiver_wins", "levelling_method", "overhang")
# The keys that only some rules have a use for.
KEYS_OF = {
    "plurality": ("needs", "seats", "lists", *_DISTRICTS),
    "two-round": ("runoff_date", "first_round"),
    "proportional": (
        *(*_LISTS, *_DISTRICTS, *_TIERS),
        *("levelling", "district_threshold", "waiver_share"),
    ),
    "mixed-member": (*_LISTS, *_DISTRICTS, "waiver_wins", "overhang", "population", "assumed_wins"),
}


class Counting(Table):
    """How votes become an outcome. `docs/parliaments.md` describes the keys from `seats` on."""

    rule: Literal["plurality", "two-round", "proportional", "mixed-member"] = "plurality"
    unit: Text = "seats"
    body: Text | None = None
    control: bool = True
    held: dict[str, Seats] = {}
    tie_break: Text | None = None
    needs: Share | None = None
    runoff_date: dt.date | None = None
    first_round: Figure[dict[str, Annotated[float, Field(ge=0)]]] | None = None

    seats: Annotated[int, Field(ge=1, le=MAX_SEATS)] | None = None
    method: Method | None = None
    first_divisor: Annotated[float, Field(ge=1, le=3)] = 1
    threshold: Fraction = 0
    thresholds: dict[str, Fraction] = {}
    threshold_for: Literal["all", "levelling"] = "all"
    waiver_wins: Annotated[int, Field(ge=1)] | None = None
    waiver_share: Share | None = None
    district_threshold: Fraction = 0
    levelling: Seats = 0
    levelling_method: Method | None = None
    overhang: Overhang = "absorbed"
    population: dict[str, Annotated[float, Field(gt=0)]] = {}
    assumed_wins: dict[str, Chances] = {}
    unpolled: tuple[Text, ...] = ()
    like: dict[str, Text] = {}
    lists: Annotated[dict[Text, PartyList], Field(max_length=MAX_LISTS)] = {}
    districts: Annotated[dict[Text, District], Field(max_length=MAX_DISTRICTS)] = {}

    @property
    def is_parliament(self) -> bool:
        """Whether the seats come from lists or a table of districts, and not from the races."""
        return self.rule in ("proportional", "mixed-member") or bool(self.districts)

    @property
    def has_other(self) -> bool:
        """Whether shares are of all valid votes, so that an implicit `other` takes the rest."""
        return self.is_parliament

    @property
    def district_seats(self) -> int:
        return sum(district.seats for district in self.districts.values())

    @property
    def nominal_seats(self) -> int:
        """The seats that a parliament's count fills, before any overhang."""
        return self.seats or self.district_seats + self.levelling

    @property
    def can_grow(self) -> bool:
        """Whether overhang can enlarge the house."""
        return self.overhang not in ("absorbed", "removed")

    def threshold_of(self, key: str) -> float:
        """The share of the national vote that a party or list needs, or 0."""
        within = self.lists[key].within if key in self.lists else key
        usual = self.thresholds.get(within, self.threshold)
        return 0.0 if key == OTHER else self.thresholds.get(key, usual)

    @field_validator("rule", "method", "levelling_method", mode="before")
    @classmethod
    def _by_its_usual_name(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        plain = re.sub("[^a-z]", "", unicodedata.normalize("NFKD", given.casefold()))
        for system, names in LACKING.items():
            if plain in names:
                raise ValueError(
                    f"hustings cannot count {system}, and another rule would give the wrong "
                    'seats. For a parliament\'s shares of the vote, write rule = "proportional" '
                    'with `seats` and method = "dhondt", and publish none of its seats. For one '
                    'office, rule = "plurality" forecasts first preferences'
                )
        return next((usual for usual, names in OTHER_NAMES.items() if plain in names), given)

    @field_validator("assumed_wins", mode="before")
    @classmethod
    def _sure_wins_as_chances(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {
            key: (1.0,) * wins if isinstance(wins, int) and 0 <= wins <= MAX_SEATS else wins
            for key, wins in given.items()
        }

    @model_validator(mode="after")
    def _check_rule(self) -> Self:
        for key in self._stated(*sorted(set().union(*KEYS_OF.values()))):
            if key not in KEYS_OF[self.rule]:
                rules = " or ".join(f'"{rule}"' for rule, keys in KEYS_OF.items() if key in keys)
                raise ValueError(
                    f"`{key}` has no meaning under the rule {self.rule!r}. "
                    f"Remove it, or write rule = {rules}"
                )
        if self.rule == "plurality":
            self._need("`districts`", self.districts, "seats", "lists")
        if self.is_parliament:
            self._check_parts()
            self._check_size()
        return self

    def _check_parts(self) -> None:
        if self.needs or self.tie_break or not self.control:
            raise ValueError("a parliament has no `needs`, `tie_break` or `control`; remove it")
        if self.rule != "plurality" and not self.method:
            raise ValueError('add method = "dhondt", "sainte-lague" or "largest-remainder"')
        is_sainte_lague = "sainte-lague" in (self.method, self.levelling_method)
        self._need('method = "sainte-lague"', is_sainte_lague, "first_divisor")
        by_district = ("levelling", "district_threshold", "waiver_share", "population")
        self._need("`districts`", self.districts, *_DISTRICTS, *by_district)
        self._need("`threshold`", self.threshold, "threshold_for", "waiver_wins", "waiver_share")
        if self.rule == "proportional":
            self._need("`levelling`", self.levelling, *_TIERS)
            if self.waiver_wins and self.threshold_for == "all" and not self.waiver_share:
                raise ValueError(
                    "`waiver_wins` needs a way to win district seats from below the threshold. "
                    'Add threshold_for = "levelling", or `waiver_share`'
                )
        is_compensated = self.overhang.endswith("compensated")
        self._need('overhang = "compensated"', is_compensated, "population")
        if is_compensated and (self.levelling_method or self.method) == "largest-remainder":
            raise ValueError('overhang is compensated by "sainte-lague" or "dhondt"; choose one')
        if self.districts and self.assumed_wins:
            raise ValueError("`assumed_wins` stands in for `districts`; keep one of them")

    def _check_size(self) -> None:
        filled = self.district_seats + self.levelling
        if not self.seats and (self.rule == "mixed-member" or not self.districts):
            raise ValueError("add `seats`, the size of the house")
        if self.rule != "proportional" and filled > len(self.districts):
            raise ValueError(
                f"under the rule {self.rule!r} each district has one seat. Remove the districts' "
                '`seats`, or write rule = "proportional"'
            )
        if self.rule == "mixed-member":
            if filled + sum(map(len, self.assumed_wins.values())) > self.nominal_seats:
                raise ValueError("there are more districts than `seats`, which is the whole house")
        elif self.districts and filled != self.nominal_seats:
            levelled = f" and `levelling` has {self.levelling}" if self.levelling else ""
            raise ValueError(
                f"`seats` is {self.seats}, but the districts have {self.district_seats}{levelled}. "
                "Check the table's `seats`. Seats that are shared nationally go in `levelling`, "
                "and those outside the count in `held`"
            )

    def _stated(self, *keys: str) -> list[str]:
        return [key for key in keys if getattr(self, key) != Counting.model_fields[key].default]

    def _need(self, what: str, is_there: object, *keys: str) -> None:
        if not is_there and (stated := self._stated(*keys)):
            raise ValueError(f"`{stated[0]}` needs {what}. Add that, or remove it")
