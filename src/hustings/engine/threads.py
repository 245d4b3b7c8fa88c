"""Threads slow small matrices down, and make the last digits depend on the machine's size."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_is_held = ContextVar("is_held", default=False)


@cache
def _libraries() -> Any:
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Run BLAS on one thread, as a `with` block or a decorator. Nested, it costs nothing."""
    if _is_held.get():
        yield
        return
    token = _is_held.set(True)
    try:
        with _libraries().limit(limits=1, user_api="blas"):
            yield
    finally:
        _is_held.reset(token)
