"""Seats in proportion to votes, for any number of elections at once.

Parties are the first axis of every array in this package, so that a sum or a maximum over them
runs along whole rows of draws.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hustings.elections.rules import Method

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]

# A first guess must not fall on a quotient that two parties share, or rounding would break the tie.
OFF_ROUND_NUMBERS = 1 + np.pi * 1e-5


def apportion(
    votes: ArrayLike, seats: ArrayLike, method: Method, *, first_divisor: float = 1
) -> Ints:
    """`seats[party, ...]` from `votes[party, ...]` and the `seats[...]` to be filled.

    D'Hondt and Sainte-Laguë give the seats to the largest quotients of votes over 1, 2, 3...
    and over `first_divisor`, 3, 5... Largest remainder gives each party its whole Hare quotas,
    and what is left to the largest fractions (Pukelsheim, *Proportional Representation*, 2017).
    A tie goes to the party that comes first. Where nobody has a vote, no seat is filled.

    >>> apportion([100, 80, 30, 20], 8, "dhondt").tolist()
    [4, 3, 1, 0]
    >>> apportion([100, 80, 30, 20], 8, "sainte-lague").tolist()
    [3, 3, 1, 1]
    """
    given = np.asarray(votes)
    flat = given.reshape(len(given), -1).astype(np.result_type(given, np.float32), copy=False)
    total = flat.sum(axis=0)
    size = np.broadcast_to(seats, given.shape[1:]).ravel() * (total > 0)
    size, total = size.astype(flat.dtype), np.where(total > 0, total, 1)
    if method == "largest-remainder":
        won = _by_remainders(flat, total, size)
    else:
        won = _by_quotients(flat, total, size, Divisors.of(method, first_divisor))
    return won.astype(np.int32).reshape(given.shape)


@dataclass(frozen=True)
class Divisors:
    """The divisor for a party's nth seat is n - `offset`, and no less than `first`."""

    offset: float
    first: float

    @classmethod
    def of(cls, method: Method | None, first_divisor: float) -> "Divisors":
        return cls(0.5, first_divisor / 2) if method == "sainte-lague" else cls(0, 1)

    def for_seat(self, nth: Floats | Ints) -> Floats:
        return np.asarray(np.maximum(nth - self.offset, self.first))

    def reached(self, quotas: Floats) -> Floats:
        """How many divisors are no larger than `quotas`."""
        return np.asarray(np.floor(quotas + self.offset) * (quotas >= self.first))


def first_largest(values: Floats) -> Flags:
    """Marks the largest along the first axis, and the first of equals."""
    marks: Flags = values == values.max(axis=0)
    seen = marks[0].copy()
    for row in range(1, len(marks)):
        marks[row] &= ~seen
        seen |= marks[row]
    return marks


def _by_quotients(votes: Floats, total: Floats, size: Floats, divisors: Divisors) -> Floats:
    """Round at a price that nearly fills the house, then add or take seats one at a time."""
    rounded_off = (0.5 - divisors.offset) * (votes > 0).sum(axis=0, dtype=votes.dtype)
    seats = divisors.reached(votes * ((size + rounded_off) * OFF_ROUND_NUMBERS / total))
    lacking = size - seats.sum(axis=0)
    for step in (1, -1):
        at = np.flatnonzero(lacking * step > 0)
        while len(at):
            own, held = votes.take(at, axis=1), seats.take(at, axis=1)
            if step > 0:
                held += first_largest(own / divisors.for_seat(held + 1))
            else:
                weakest = np.where(held > 0, -own / divisors.for_seat(held), -np.inf)
                held -= first_largest(weakest[::-1])[::-1]
            seats[:, at] = held
            lacking[at] -= step
            at = at[lacking[at] != 0]
    return seats


def _by_remainders(votes: Floats, total: Floats, size: Floats) -> Floats:
    # Remainders of whole votes are whole, so that equal ones are found equal.
    seats, remainders = np.divmod(votes * size, total)
    rank = np.argsort(-remainders, axis=0, kind="stable").argsort(axis=0)
    return np.asarray(seats + (rank < size - seats.sum(axis=0)))
