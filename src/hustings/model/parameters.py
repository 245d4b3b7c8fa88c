"""Every scale and coefficient of the model. The docstring of `hustings.model` lists them.

All are on the scale of the log-ratio of two parties' shares, where 0.04 is one point of share, or
two of margin, in a close duel. Those with a direction are positive toward the first of `between`.
"""

import datetime as dt
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import tomli_w
from pydantic import Field, ValidationError, model_validator

from hustings.counting import SwingScales
from hustings.elections.fields import Table
from hustings.engine.arrays import Floats
from hustings.errors import InputError, did_you_mean
from hustings.output import write_file

FORMAT = 2
# The parties for which format 1 took its directions.
FORMAT_1_BETWEEN = ("dem", "rep")
CAMPAIGN_DAYS = 21

Scale = Annotated[float, Field(ge=0, le=5)]
PositiveScale = Annotated[float, Field(ge=1e-4, le=5)]
Effect = Annotated[float, Field(ge=-5, le=5)]
Fraction = Annotated[float, Field(ge=0, le=0.99)]


class Spread(Table):
    """Standard deviations of the parts shared by all races, by similar ones, and by none."""

    national: Scale
    similar: Scale
    race: PositiveScale
    source: str = ""

    @property
    def variance(self) -> float:
        """Of all three parts in one race."""
        return self.national**2 + self.similar**2 + self.race**2


class Walk(Spread):
    """Standard deviations of one ordinary day's change in opinion."""

    campaign: Annotated[float, Field(ge=0.1, le=20)] = 1.0
    """How many times as large the steps are in the last three weeks."""
    tail: Annotated[float, Field(ge=0, le=2)] = 0.0
    """The power of the error's unknown scale that multiplies the national drift still to come."""
    levelling: Effect = 0.0
    """The part of their log-ratios that three or more parties lose over a hundred ordinary days."""

    def elapsed(self, days_left: Floats | float) -> Floats:
        """The number of ordinary days that have the variance of the last `days_left`."""
        return np.asarray(days_left + (self.campaign**2 - 1) * np.minimum(days_left, CAMPAIGN_DAYS))


class Parties(Table):
    """How the scales differ between parties. `model/parties.py` has the formula."""

    smallness: Annotated[float, Field(ge=0, le=1)] = 0.5
    """0 if every party moves as far in proportion to its size, and 1 if as far in points."""
    floor: Annotated[float, Field(ge=0.001, le=0.5)] = 0.01
    """A party with less than this share moves no further in proportion."""
    bloc: Annotated[float, Field(ge=0.05, le=5)] = 1.0
    """Under 1 the parties of a bloc trade votes, and over 1 they rise and fall together."""
    new: Annotated[float, Field(ge=0.1, le=10)] = 1.0
    """How many times as far a party moves and misses if it has no `last` share and others do."""
    surprise: Scale = 0.0
    """A further prior sd of a party's strength, for each unit of log that it is from `last`."""
    source: str = ""


class Similarity(Table):
    """What makes races alike."""

    region: Fraction
    """The share of similar-races variance that follows the region. The rest follows the lean."""
    state: Fraction
    """The share of race-only variance common to races in one state."""
    source: str = ""


class Offices(Table):
    """How far the offices on one ballot miss together."""

    national: Fraction
    """The correlation between their national parts."""
    state: Fraction
    """The correlation between their other parts, for races in one state."""
    source: str = ""


class Driver(Table):
    """A national figure's effect on the president's party, and the figures it was fitted on."""

    effect: Effect
    typical: float
    sd: Annotated[float, Field(ge=0)]
    low: float
    high: float
    memory: Annotated[float, Field(gt=0)] = 500.0
    """The days over which a departure from `typical` fades by e."""


class Nation(Table):
    """The national vote expected: from the last one, and for the president's party."""

    last: Effect = 1.0
    """The weight of the log of each party's last share."""
    narrows: bool = True
    """If false, the last shares move the forecast of one race, and leave it as uncertain."""
    president: Effect
    running: Effect
    """Added when the president is the candidate."""
    midterm: Effect
    approval: Driver
    growth: Driver
    source: str = ""


class Fundamentals(Spread):
    """Each race's expected vote given the nation's, and the spread of results around it."""

    together: Scale
    """The sd of all races at once against a national vote of which they are not the parts."""
    incumbents: Scale
    """The sd of all one party's incumbents at once: what the seat is worth changes by year."""
    swing: Effect
    """The weight of the national vote."""
    lean: Effect
    earlier_lean: Effect
    home: Effect
    running_mate: Effect
    incumbency: Effect
    appointed: Effect
    """The incumbency effect of someone who was not elected to the seat."""
    overperformance: Effect
    experience: Effect = 0.0
    """The effect of a challenger who has been elected to Congress or statewide."""
    new_nominees: Annotated[float, Field(ge=0.01, le=50)] = 1.0
    """How many times as large `race` is where neither nominee stood last time."""
    open_seat: Scale
    """This and the next three are further race-only sds, added in quadrature where they apply."""
    redrawn: Scale
    independent: Scale
    no_lean: Scale


class Error(Spread):
    """What all polls get wrong together."""

    national_polls: Scale
    """The sd of the error that national polls share with no race's polls."""
    lean_slope: Effect
    """The expected error per unit of a race's expected distance from the nation."""
    undecided: Scale = 0.0
    """A further sd for each unit of the vote that the latest polls leave undecided."""
    size_slope: Effect = 0.0
    """The expected error per unit of a party's log share: positive if polls flatter the large."""
    persistence: Effect
    """The weight of `past_errors`."""
    lopsided: Effect
    """0 if the error is the same size in logits in every race, and 1 if it is in points."""
    tail: Annotated[float, Field(ge=0, le=1)]
    """The log sd, from one election to the next, of `national`, which is its median."""


class Polling(Table):
    """How one poll differs from the others."""

    design_effect: Annotated[float, Field(ge=0.1, le=20)]
    noise: PositiveScale
    """Non-sampling sd, which no sample size reduces."""
    default_n: Annotated[int, Field(ge=10)]
    house: Scale
    house_race: Scale
    """These two are for a firm with one poll, the latest."""
    frequent: Fraction = 0.0
    """A firm's effects have variances in proportion to its activity to minus this power."""
    stale: Fraction | None = None
    """In place of `frequent` where the activity is under 1: the firm has stopped polling."""
    mode: Scale
    population: Scale
    """The sd of the effect of each population but likely voters, around the next two."""
    registered: Effect
    adults: Effect
    sponsor: Effect
    """The expected tilt toward a partisan sponsor."""
    sponsor_sd: Scale
    sponsor_noise: Scale
    """A sponsored poll's further non-sampling sd."""
    undecided: Scale
    """The sd of how voters will divide whom a poll leaves with no one on the ballot."""
    source: str = ""


class Country(Table):
    """One country's own record: factors on the sds of all countries, and what replaces theirs."""

    error: PositiveScale = 1.0
    walk: PositiveScale = 1.0
    tail: Annotated[float, Field(ge=0, le=1)] | None = None
    swing: SwingScales | None = None


class Parameters(Table):
    """The model's scales, with where they came from.

    `walk` is per square root of a day. `known` is the day by which everything in `fitted_on` was
    public, and `uncertainty` holds the standard error of each fitted value, by dotted name.
    `past_errors` is how the last election's polls missed in each race, and `pollsters` the house
    effect that each firm's record leads one to expect. Those two, and the tilts of populations,
    are toward the first of the parties `between`, and apply only to an election that has both.
    `predictors` are fitted weights for an election file's own, in the file's units.
    `swing` is the noise of a parliament's districts, and `countries` is for `in_country`.

    Examples:
        >>> import tempfile, hustings
        >>> swedish = hustings.load_parameters("national-2026").in_country("SWE")
        >>> cautious = swedish.replace({"error.national": 0.2})
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     cautious.save(f"{folder}/cautious.toml")
        ...     hustings.load_parameters(f"{folder}/cautious.toml").get("error.national")
        0.2
    """

    format: Literal[2] = 2
    name: str
    known: dt.date | None = None
    fitted_on: tuple[str, ...] = ()
    between: tuple[str, str] | None = None
    walk: Walk
    error: Error
    fundamentals: Fundamentals
    nation: Nation
    parties: Parties = Parties()
    swing: SwingScales = SwingScales()
    similarity: Similarity
    offices: Offices
    polling: Polling
    countries: dict[str, Country] = Field(default_factory=dict)
    predictors: dict[str, float] = Field(default_factory=dict)
    uncertainty: dict[str, float] = Field(default_factory=dict)
    past_errors: dict[str, Effect] = Field(default_factory=dict)
    pollsters: dict[str, Effect] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("format", 1) == 1:
            return {"between": FORMAT_1_BETWEEN} | given | {"format": FORMAT}
        return given

    def direction(self, sides: Sequence[str]) -> Floats:
        """The strengths, one for each of `sides`, that move the log-ratio of `between` by 1."""
        toward, away = self.between if self.between and {*self.between} <= {*sides} else ("", "")
        return np.array([(side == toward) / 2 - (side == away) / 2 for side in sides])

    def in_country(self, country: str | None) -> Self:
        """With that country's error, walk and swing, if it has a record in `countries`.

        It is then the only one there, with factors of 1, so that none is applied twice.

        Args:
            country: A code such as "SWE".

        Returns:
            The adjusted parameters.
        """
        if (own := self.countries.get(country or "")) is None:
            return self
        changes = {
            f"{section}.{part}": factor * self.get(f"{section}.{part}")
            for section, factor in (("error", own.error), ("walk", own.walk))
            for part in ("national", "similar", "race")
        }
        changes["error.tail"] = own.tail or self.error.tail
        applied = {"swing": own.swing or self.swing, "countries": {country: Country()}}
        return self.replace(changes | applied)

    def get(self, name: str) -> float:
        """A number by its dotted name.

        Args:
            name: Such as "error.national".

        Returns:
            Its value.
        """
        value: Any = self
        for key in name.split("."):
            value = _entries(value, key, name)[key]
        return float(value)

    def replace(self, changes: Mapping[str, Any]) -> Self:
        """A validated copy with new values.

        Args:
            changes: The values, by dotted name.

        Returns:
            The copy.

        Examples:
            >>> from hustings import load_parameters
            >>> load_parameters("starting").replace({"error.national": 0.08}).error.national
            0.08
        """
        document: dict[str, Any] = dict(self)
        for name, value in changes.items():
            # A firm's or a race's name may itself hold a full stop.
            is_named = isinstance(getattr(self, name.partition(".")[0], None), dict)
            *sections, last = name.split(".", 1 if is_named else -1)
            table = document
            for key in sections:
                inner = _entries(table, key, name)[key]
                table[key] = dict(inner) if isinstance(inner, Table | Mapping) else {}
                table = table[key]
            if not is_named:
                _entries(table, last, name)
            table[last] = value
        try:
            return self.model_validate(document)
        except ValidationError as error:
            raise InputError(f"Cannot change the parameters: {fault_in(error)}.") from None

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_none=True))

    def save(self, path: str | Path) -> None:
        """Write them as TOML, for `load_parameters` or `--parameters`.

        Args:
            path: The file to write or replace.
        """
        write_file(path, self.to_toml())


def fault_in(error: ValidationError) -> str:
    """The key and cause of one fault."""
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    cause = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"].lower()
    return f"{'.'.join(map(str, fault['loc']))}: {cause}"


def _entries(table: Any, key: str, name: str) -> dict[str, Any]:
    """The entries of `table`, which must have `key`, one part of the dotted `name`."""
    entries = dict(table) if isinstance(table, Table | Mapping) else {}
    if key not in entries:
        raise InputError(
            f"There is no parameter {name!r}.{did_you_mean(key, entries)} "
            "Use a dotted name, such as error.national."
        )
    return entries
