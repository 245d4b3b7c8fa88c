"""Sharing the days of a long replay among the machine's cores.

This process works forward from the first day. If the rest would take long, worker processes start
from the last day and work backward until they meet it. Every day is the same function of the same
inputs wherever it runs, so the answers do not depend on the number of workers.

Workers are fresh interpreters, which neither fork this one nor run the user's script again. Setting
the environment variable `LOKY_MAX_CPU_COUNT` to 1 keeps all the work in one process.
"""

import gc
import pickle
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from statistics import median
from typing import Any, TypeVar

from hustings.carrying import carrying

Day = TypeVar("Day")
Result = TypeVar("Result")

# A worker takes about a second to start, and 200 MB, so each needs this much work to be worth it.
LEAST_SECONDS, LEAST_DAYS = 1.5, 24
MOST_WORKERS = 3
TRIAL_DAYS = 3
IDLE_SECONDS = 30

# In a worker: the pickled job, and the `carrying` that lasts for the worker's life.
_job, _lifetime = b"", ExitStack()


@contextmanager
def shared_out(job: Callable[[Day], Result], days: Sequence[Day]) -> Iterator[Iterator[Result]]:
    """`map(job, days)`, with the work carried from day to day.

    Any workers start on entry, so the block may do something else before it reads the results.

    >>> with shared_out(abs, [-1, 2, -3]) as results:
    ...     list(results)
    [1, 2, 3]
    """
    with carrying(), ExitStack() as workers:
        tried, seconds = [], [0.0]
        for day in days[:TRIAL_DAYS]:
            began = time.perf_counter()
            tried.append(job(day))
            seconds.append(time.perf_counter() - began)
        rest = days[TRIAL_DAYS:]
        # The first day also does what the others carry, and so is no guide.
        expected = len(rest) * median(seconds[2:] or seconds)
        wanted = int(min(expected / LEAST_SECONDS, len(rest) / LEAST_DAYS, MOST_WORKERS))
        offered: dict[int, Future[Result]] = {}
        # Where processes cannot start, or the job cannot be sent, it is all done here.
        with suppress(
            OSError, NotImplementedError, pickle.PicklingError, TypeError, AttributeError
        ):
            offered = _offer(job, rest, wanted, workers)

        def results() -> Iterator[Result]:
            yield from tried
            for place, day in enumerate(rest):
                future = offered.pop(place, None)
                # A day that failed there is done again here, where its error can be raised.
                is_mine = future is None or future.cancel() or future.exception()
                yield job(day) if future is None or is_mine else future.result()

        yield results()


def _offer(
    job: Callable[[Day], Result], days: Sequence[Day], wanted: int, stack: ExitStack
) -> dict[int, Future[Result]]:
    """Start as many of the `wanted` workers as there are spare cores, until `stack` closes."""
    if not wanted or getattr(sys, "frozen", False):
        return {}
    import multiprocessing

    import loky

    count = min(wanted, loky.cpu_count() - 1)
    # In someone else's worker, the other cores are already in use.
    if not count or multiprocessing.parent_process():
        return {}
    # As bytes, the job is handed over at once, and not after the worker's imports.
    pool = loky.ProcessPoolExecutor(
        count, initializer=_begin, initargs=(pickle.dumps(job),), timeout=IDLE_SECONDS
    )
    stack.callback(pool.shutdown, wait=False)
    futures = {}
    for place in reversed(range(len(days))):
        futures[place] = pool.submit(_work, days[place])
        stack.callback(futures[place].cancel)
    return futures


def _begin(job: bytes) -> None:
    global _job
    _job = job
    _lifetime.enter_context(carrying())
    # An interruption is for the main process to answer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _work(day: Any) -> Any:
    return _loaded()(day)


@cache
def _loaded() -> Any:
    gc.disable()
    job = pickle.loads(_job)
    # The libraries' objects would otherwise be searched for cycles every second.
    gc.freeze()
    gc.enable()
    return job
