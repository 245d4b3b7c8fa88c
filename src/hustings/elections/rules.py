"""The `[counting]` table of an election file: how votes become seats, and seats an outcome."""

import datetime as dt
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hustings.elections.fields import Figure, Share, Table, Text

MAX_SEATS = 10_000
DAYS_TO_RUNOFF = 14


class Counting(Table):
    """How votes become an outcome."""

    rule: Literal["plurality", "two-round", "proportional"] = "plurality"
    unit: Text = "seats"
    body: Text | None = None
    control: bool = True
    held: dict[str, Annotated[int, Field(ge=0, le=MAX_SEATS)]] = {}
    tie_break: Text | None = None
    needs: Share | None = None
    runoff_date: dt.date | None = None
    first_round: Figure[dict[str, Annotated[float, Field(ge=0)]]] | None = None

    @property
    def has_other(self) -> bool:
        """Whether shares are of all valid votes, so that an implicit `other` takes the rest."""
        return self.rule == "proportional"

    @model_validator(mode="after")
    def _check_rule(self) -> Self:
        if self.rule != "two-round" and (self.runoff_date or self.first_round):
            raise ValueError('`runoff_date` and `first_round` need rule = "two-round"; add it')
        if self.rule != "plurality" and self.needs:
            raise ValueError(f"`needs` has no meaning under the rule {self.rule!r}; remove one")
        return self
