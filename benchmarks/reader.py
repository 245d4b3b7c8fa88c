"""How long the poll reader takes, and how its time and memory grow with the rows.

The files are invented. The long one has the 38 columns and the row length of a publisher's
download; the wide one has a poll in every row, which is the most work for each row. Each is read
in a process of its own, so that the peak memory is that of one read.

    python benchmarks/reader.py [ROWS]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from hustings.elections import load_election
from hustings.polls import read_polls
from hustings.polls.pollsters import MAX_POLLSTERS

ELECTION = load_election("us-president-2020")
ROWS_AT_A_TIME = 20_000


def invented_polls(count, first_id, pollsters):
    random = np.random.default_rng(first_id)
    end = pd.Timestamp("2020-11-02") - pd.to_timedelta(random.integers(0, 600, count), "D")
    names = [race.name for race in ELECTION.races.values()]
    return pd.DataFrame(
        {
            "poll_id": first_id + np.arange(count),
            "state": random.choice(names, count),
            "pollster": [f"Firm {number}" for number in random.integers(0, pollsters, count)],
            "start_date": (end - pd.Timedelta(days=3)).strftime("%m/%d/%y"),
            "end_date": end.strftime("%m/%d/%y"),
            "created_at": (end + pd.Timedelta(days=1)).strftime("%m/%d/%y 09:30"),
            "sample_size": random.integers(300, 3000, count),
            "population": random.choice(["lv", "rv", "a"], count),
            "methodology": random.choice(["Live Phone", "Online Panel", "IVR/Text"], count),
            "Biden": random.integers(400, 520, count) / 10,
            "Trump": random.integers(380, 480, count) / 10,
        }
    )


def as_long(polls):
    rows = polls.melt(polls.columns[:-2], var_name="candidate_name", value_name="pct")
    rows = rows.sort_values("poll_id").assign(cycle=2020, office_type="U.S. President")
    rows["url"] = "https://example.org/polls/2020/Léger-toplines-and-crosstabs-" + rows[
        "poll_id"
    ].astype(str)
    return rows.assign(**{f"unused_{letter}": "false" for letter in "abcdefghijklmnopqrstuvwx"})


def write(path, layout, rows):
    with path.open("w", encoding="utf-8") as file:
        for first in range(0, rows, ROWS_AT_A_TIME):
            count = min(ROWS_AT_A_TIME, rows - first) // (2 if layout == "long" else 1)
            polls = invented_polls(count, first, pollsters=min(rows // 100, MAX_POLLSTERS))
            (as_long(polls) if layout == "long" else polls).to_csv(
                file, index=False, header=not first
            )


def read_once(path):
    wall, cpu = time.perf_counter(), time.process_time()
    polls = read_polls(path, election=ELECTION)
    size, _ = len(polls.table), polls.ledger
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )
    print(f"{size:>8,} polls {wall:6.2f} s ({cpu:5.2f} s CPU) {peak:5.0f} MB peak")


def best(repeats, work):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def public_files():
    folder = Path(os.environ["HUSTINGS_DATA"], "polls")
    for year, names in [(2016, ["538"]), (2020, ["long", "final"])]:
        paths = [folder / f"president_{year}_{name}.csv" for name in names]
        election = load_election(f"us-president-{year}")
        seconds = best(5, lambda: read_polls(paths, election=election).table)  # noqa: B023
        print(f"{' + '.join(path.name for path in paths)}: {seconds:.2f} s (best of 5)")


def main(rows):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "polls.csv")
        for layout in ("long", "wide"):
            for size in (rows // 10, rows // 2, rows):
                write(path, layout, size)
                megabytes = path.stat().st_size / 1e6
                print(f"{layout} {size:>8,} rows {megabytes:4.0f} MB:", end=" ", flush=True)
                subprocess.run([sys.executable, __file__, path], check=True)
    polls = read_polls(invented_polls(5000, 0, pollsters=200), election=ELECTION)
    seconds = best(50, lambda: polls.as_of("2020-10-20").table)
    print(f"as_of on {len(polls):,} polls: {seconds * 1000:.1f} ms (best of 50)")
    if os.environ.get("HUSTINGS_DATA"):
        public_files()


if __name__ == "__main__":
    argument = sys.argv[1] if len(sys.argv) > 1 else "500000"
    if argument.isdigit():
        main(int(argument))
    else:
        read_once(argument)
