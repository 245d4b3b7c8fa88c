"""Days that worker processes replay are those that this process would have."""

import operator
import os
import time
from concurrent.futures import wait
from functools import partial

import loky
import pandas as pd
import pytest
from campaigns import START, days_before
from simulation import DAY, invent_election

import hustings
from hustings import evaluate, workers

pytestmark = pytest.mark.slow


@pytest.fixture
def share(monkeypatch):
    """Once called, a worker finishes every day that it is offered. It returns their futures."""
    futures, offer = [], workers._offer

    def patiently(job, days, wanted, stack):
        offered = offer(job, days, 1, stack)
        futures.extend(wait(offered.values(), timeout=120).done)
        return offered

    def begin():
        monkeypatch.setattr(loky, "cpu_count", lambda: 2)
        monkeypatch.setattr(workers, "_offer", patiently)
        return futures

    return begin


def results(days):
    with workers.shared_out(operator.call, days) as found:
        return list(found)


def test_a_short_job_starts_no_process():
    assert set(results([os.getpid] * 200)) == {os.getpid()}


def test_a_long_job_is_shared_and_comes_back_in_order(monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)
    monkeypatch.setattr(workers, "LEAST_SECONDS", 1e-12)
    days = [partial(int, number) for number in range(60)]
    with workers.shared_out(operator.call, [*days, os.getpid]) as found:
        # Meanwhile the last days are handed to the worker.
        time.sleep(0.5)
        *numbers, process = found
    assert numbers == list(range(60))
    assert process != os.getpid()


def test_one_core_keeps_the_work_here(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.setattr(workers, "LEAST_SECONDS", 1e-12)
    monkeypatch.setattr(loky, "ProcessPoolExecutor", lambda *_, **__: pytest.fail("It started."))
    assert set(results([os.getpid] * 60)) == {os.getpid()}


def test_the_first_error_is_raised_here(share):
    share()
    with pytest.raises(ValueError, match="'first'"):
        results([int] * 5 + [partial(int, "first"), partial(int, "second")])


def test_a_job_that_cannot_be_sent_is_done_here(share):
    share()
    with workers.shared_out(lambda day: -day, range(9)) as found:
        assert list(found) == [-day for day in range(9)]


def test_histories_and_backtests_are_the_same_to_the_last_digit(share):
    election = invent_election(10)
    polls = pd.DataFrame(
        {"race": f"R{day % 10}", "pollster": f"Firm {day % 3}", "end_date": days_before(day)}
        | {"n": 800, "dem": 45 + day % 7, "rep": 46}
        for day in range(1, 40)
    )
    votes = pd.DataFrame({"race": list(election.races), "dem": range(41, 61, 2), "rep": 50})
    options = {"parameters": START, "draws": 400}
    forecast = hustings.forecast(election, polls, as_of=DAY, **options)

    def tables():
        past = evaluate.backtest(election, days=range(8), polls=polls, results=votes, **options)
        return forecast.history(days=8), past.forecasts, past.seats, past.horizons

    alone, futures = tables(), share()
    for one, other in zip(alone, tables(), strict=True):
        pd.testing.assert_frame_equal(one, other, check_exact=True)
    assert [future.exception() for future in futures] == [None] * 10
