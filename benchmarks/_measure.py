"""Timing, shared by the benchmarks."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
# The benchmarks state their problems with the tests' own helpers.
sys.path.insert(0, str(ROOT / "tests"))


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def seconds(job, repeats=7):
    """The median time of `job`, after one run to warm up if it is repeated."""
    times = []
    for _ in range(repeats + (repeats > 1)):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times[-repeats:])


def python(*arguments, source=None):
    """The cost of one whole run of Python, with the package in `source` if that is given.

    The CPU time and the memory include those of any workers. Each process's peak is added.
    """
    words = [sys.executable, *map(str, arguments)]
    variables = os.environ | ({"PYTHONPATH": str(source)} if source else {})
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(
            words, stdout=subprocess.DEVNULL, stderr=errors, env=variables
        ) as child:
            ended, workers = threading.Event(), Counter()
            threading.Thread(target=_watch, args=(child.pid, ended, workers), daemon=True).start()
            _, status, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - start
        ended.set()
        if status:
            errors.seek(0)
            sys.exit(f"{' '.join(words)} failed:\n{errors.read()}")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(elapsed, usage.ru_utime + usage.ru_stime, peak + workers.total())


def _watch(parent, ended, peaks):
    """Note the most megabytes seen in each of a process's children, twice a second."""
    while not ended.wait(0.5):
        listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
        for process, its_parent, kilobytes in map(str.split, listing.splitlines()):
            if int(its_parent) == parent:
                peaks[process] = max(peaks[process], int(kilobytes) / 2**10)


def typical(costs):
    """The median of each figure."""
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def economist_problem():
    import economist

    return economist, economist.load(Path(os.environ["HUSTINGS_REFERENCE"], "economist_2016"))
