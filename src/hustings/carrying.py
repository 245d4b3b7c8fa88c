"""Carrying work from one day of a replay to the next.

Inside `carrying()`, a `carried` function remembers its last arguments and result, and returns that
result for as long as it is given the same arguments. What is reused is thus chosen by the actual
inputs and never by the date, so a late poll, a revised survey or a changed weight cannot leave
anything stale. Outside it nothing is remembered.

    >>> @carried
    ... def total(values):
    ...     print("adding")
    ...     return int(values.sum())
    >>> with carrying():
    ...     [total(np.arange(size)) for size in (3, 3, 4)]
    adding
    adding
    [3, 3, 6]
"""

import dataclasses
import datetime as dt
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_last_calls: ContextVar[dict[object, tuple[Any, Any]] | None] = ContextVar("calls", default=None)


@contextmanager
def carrying() -> Iterator[None]:
    """Let `carried` functions reuse their results, as a `with` block or a decorator."""
    # Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise it gives
    # each day's arrays back to the system, and a fifth of a replay goes on asking for them again.
    np.empty(20_000_000, np.uint8)
    token = _last_calls.set({})
    try:
        yield
    finally:
        _last_calls.reset(token)


def is_carrying() -> bool:
    return _last_calls.get() is not None


def carried(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function of its arguments alone. Nothing may change them, or its result, in place."""

    @functools.wraps(function)
    def remembering(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        calls, given = _last_calls.get(), (arguments, options)
        if calls is None:
            return function(*arguments, **options)
        if function not in calls or not same(calls[function][0], given):
            # The old result goes first, so that the two are never in memory together.
            calls.pop(function, None)
            calls[function] = given, function(*arguments, **options)
        result: Result = calls[function][1]
        return result

    return remembering


def same(one: Any, other: Any) -> bool:
    """Whether two arguments are equal to the last digit. Arrays may be sparse, by rows."""
    if one is other or type(one) is not type(other):
        return one is other
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other, equal_nan=one.dtype.kind == "f")
    if isinstance(one, tuple | list):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, dict):
        return same(list(one.items()), list(other.items()))
    if dataclasses.is_dataclass(one):
        names = [field.name for field in dataclasses.fields(one)]
    elif hasattr(one, "indptr"):
        names = ["shape", "indptr", "indices", "data"]
    else:
        # Anything larger, such as an election or a table, must be the very same object.
        return isinstance(one, str | int | float | dt.date) and one == other
    return all(same(getattr(one, name), getattr(other, name)) for name in names)
