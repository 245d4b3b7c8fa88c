"""Every scale and coefficient of the model. `docs/parameters.md` describes them for users.

All are on the logit scale of the first party's two-party share, where 0.04 is one point of share,
or two of margin, in a close race. Those with a direction are positive toward the Democrat.
"""

import datetime as dt
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import Field

from hustings.elections.fields import Table
from hustings.output import write_file

FORMAT = 1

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


class Nation(Table):
    """The national vote expected for the president's party."""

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
    persistence: Effect
    """The weight of `past_errors`."""
    lopsided: Effect
    """0 if the error is the same size in logits in every race, and 1 if it is in points."""
    tail: Annotated[float, Field(ge=0, le=1)]
    """The log sd of the one scale on the national parts of error, drift and fundamentals."""


class Polling(Table):
    """How one poll differs from the others."""

    design_effect: Annotated[float, Field(ge=0.1, le=20)]
    noise: PositiveScale
    """Non-sampling sd, which no sample size reduces."""
    default_n: Annotated[int, Field(ge=10)]
    house: Scale
    house_race: Scale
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
    """The sd of how those who name neither side will divide, where they are unusually many."""
    source: str = ""


class Parameters(Table):
    """The model's scales, with where they came from.

    `walk` is per square root of a day. `known` is the day by which everything in `fitted_on` was
    public, and `uncertainty` holds the standard error of each fitted value, by dotted name.
    `past_errors` is how the last election's polls missed in each race, and `pollsters` the house
    effect that each firm's record leads one to expect.
    """

    format: Literal[1] = 1
    name: str
    known: dt.date | None = None
    fitted_on: tuple[str, ...] = ()
    walk: Spread
    error: Error
    fundamentals: Fundamentals
    nation: Nation
    similarity: Similarity
    offices: Offices
    polling: Polling
    uncertainty: dict[str, float] = Field(default_factory=dict)
    past_errors: dict[str, Effect] = Field(default_factory=dict)
    pollsters: dict[str, Effect] = Field(default_factory=dict)

    def get(self, name: str) -> float:
        """A number by its dotted name, such as "error.national"."""
        value: Any = self
        for key in name.split("."):
            value = getattr(value, key)
        return float(value)

    def replace(self, changes: Mapping[str, Any]) -> Self:
        """A validated copy with new values, by dotted name.

        >>> from hustings import load_parameters
        >>> load_parameters("starting").replace({"error.national": 0.08}).error.national
        0.08
        """
        document: dict[str, Any] = dict(self)
        for name, value in changes.items():
            *sections, last = name.split(".")
            table = document
            for key in sections:
                table[key] = dict(table.get(key, {}))
                table = table[key]
            table[last] = value
        return self.model_validate(document)

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_none=True))

    def save(self, path: str | Path) -> None:
        """Write them as TOML, for `load_parameters` or `--parameters`."""
        write_file(path, self.to_toml())
