"""The kinds of value that election files and parameters are made of."""

import datetime as dt
import re
from collections.abc import Iterable
from typing import Annotated, Any, Generic, Self, TypeVar

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    model_validator,
)

from hustings.errors import did_you_mean

# Pydantic puts these among the keys of a fault, where a reader has no use for them.
FORM_TAGS = ("[number]", "[by party]")
OTHER = "other"
T = TypeVar("T")


def _without_controls(text: str) -> str:
    """Control characters would be obeyed, not shown, by a terminal."""
    if found := re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", text):
        raise ValueError(f"the text holds the control character {found[0]!r}; remove it")
    return text


def _within_the_whole(shares: dict[str, float]) -> dict[str, float]:
    if len(shares) < 2 or sum(shares.values()) > 1.02:
        raise ValueError("give the shares of two parties or more, adding up to 1 at most")
    return shares


def _country_code(text: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", text):
        raise ValueError('give its three-letter ISO code, such as "DEU" for Germany')
    return text.upper()


CountryCode = Annotated[str, AfterValidator(_country_code)]
Prose = Annotated[str, AfterValidator(_without_controls)]
Text = Annotated[str, Field(min_length=1, max_length=300), AfterValidator(_without_controls)]
Share = Annotated[float, Field(gt=0, lt=1)]
Colour = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
Shares = Annotated[
    Annotated[Share, Tag(FORM_TAGS[0])]
    | Annotated[dict[str, Share], AfterValidator(_within_the_whole), Tag(FORM_TAGS[1])],
    Discriminator(lambda given: FORM_TAGS[isinstance(given, dict)]),
]
"""A share by party, or one number: the first party's part of the vote for the first two."""


class Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        str_strip_whitespace=True,
        defer_build=True,
    )


class Named(Table):
    """What a party and a list have in common."""

    name: Text
    aliases: tuple[Text, ...] = ()
    colour: Colour | None = Field(None, validation_alias=AliasChoices("colour", "color"))


class Figure(Table, Generic[T]):
    """A prior figure and the day it became known. A bare value was always known.

    `before` is the figure that it replaced on that day.
    """

    value: T
    known: dt.date | None = None
    before: "Figure[T] | None" = None

    @model_validator(mode="before")
    @classmethod
    def _from_bare_value(cls, given: Any) -> Any:
        if isinstance(given, Figure):
            return dict(given)
        is_dated = isinstance(given, dict) and ({"value", "known"} & given.keys() or not given)
        return given if is_dated else {"value": given}

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.before and not (self.known and (self.before.known or dt.date.min) < self.known):
            raise ValueError("give a `known` later than that of the figure `before` it")
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickle cannot find a class such as Figure[Share] by its name.
        return Figure.model_validate, (dict(self),)


def known_on(figure: Figure[T] | None, day: dt.date) -> T | None:
    """The figure's value on `day`, or None if it is missing or none was yet known."""
    while figure and figure.known and figure.known > day:
        figure = figure.before
    return figure.value if figure else None


def latest_on(series: Iterable[Figure[T]], day: dt.date) -> Figure[T] | None:
    """The newest of a series of figures that was known on `day`."""
    known = [figure for figure in series if (figure.known or day) <= day]
    return max(known, key=lambda figure: figure.known or dt.date.min, default=None)


def check_name(key: str, given: Figure[str] | str | None, allowed: list[str]) -> None:
    """Refuse a name that is not one of those allowed. `key` says where it stands."""
    if isinstance(given, Figure):
        check_name(key, given.before, allowed)
    name = given.value if isinstance(given, Figure) else given
    if name is not None and name not in allowed:
        choices = f" Use one of: {', '.join(allowed[:6])}{', ...' if allowed[6:] else '.'}"
        raise ValueError(f"{key}: {name!r} is unknown.{did_you_mean(name, allowed)}{choices}")
