"""A parliament's districts, and the lists that its count knows but its polls do not."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from hustings.elections.fields import OTHER, Named, Share, Table, Text

MAX_SEATS = 10_000
MAX_DISTRICTS = 1000
MAX_VOTES = 1e12
# In place of a party's votes: it stands here now, and did not last time.
NEW: Literal["new"] = "new"


def _votes_or_new(given: Any) -> Any:
    is_number = isinstance(given, int | float) and not isinstance(given, bool)
    if given != NEW and not (is_number and 0 <= given <= MAX_VOTES):
        raise ValueError(f'{given!r} will not do. Write a number of votes, or "{NEW}"')
    return given


Votes = dict[str, Annotated[float | Literal["new"], BeforeValidator(_votes_or_new)]]


class PartyList(Named):
    """A party that is counted by itself, but polled within another party or within `other`."""

    within: Text = OTHER
    last: Share | None = None


class District(Table):
    """A district and its last result. A party that has no votes here does not stand here."""

    name: Text | None = None
    region: Text | None = None
    race: Text | None = None
    seats: Annotated[int, Field(ge=1, le=MAX_SEATS)] = 1
    votes: Votes = {}
    first: Votes = {}
    top_other: Annotated[float, Field(ge=0)] = 0
    settled: Text | None = None

    @model_validator(mode="after")
    def _check_votes(self) -> Self:
        if not self.settled and not any(count != NEW and count for count in self.votes.values()):
            raise ValueError(
                "no party has a vote here. Give the last result, or name the winner in `settled`"
            )
        pooled = (self.first or self.votes).get(OTHER, 0)
        if pooled == NEW or self.top_other > pooled * 1.001:
            raise ValueError("`top_other` is a part of `other`, so give `other` at least as many")
        return self
