"""Whole commands, from start-up to exit, beside the same commands of release 0.1.0.

    python benchmarks/commands.py [--once] [JOB ...]

The release comes from the git history, and needs the `benchmark` extra. Both sources are compiled
first, as an installation would be. They take turns at each job, and the median run is shown.
"""

import compileall
import datetime as dt
import io
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from random import Random

import loky
from _measure import ROOT, python, typical

RELEASE, TODAY, COMMIT = "0.1.0", "today", "41eaed9"
DAY = dt.date(2024, 6, 4)
REPLAY = """
from hustings import evaluate
campaigns = [f"us-president-{year}" for year in (2008, 2012, 2016, 2020)]
evaluate.backtest(campaigns, days=range(150)).tables()
"""


def sources(folder):
    archive = subprocess.check_output(["git", "archive", "--format=zip", COMMIT, "src"], cwd=ROOT)
    zipfile.ZipFile(io.BytesIO(archive)).extractall(folder / RELEASE)
    shutil.copytree(ROOT / "src", folder / TODAY / "src")
    compileall.compile_dir(folder, quiet=1)
    return {version: folder / version / "src" for version in (RELEASE, TODAY)}


def invented(folder, name, tables, races, polls):
    """Arguments for an election with these TOML `tables`, and its shares by race and party.

    Its polls are by 30 firms, over the last 120 days, and take the races in turn.
    """
    random, codes = Random(0), list(races)
    lines = [",".join(["race", "pollster", "end_date", "sample_size", *races[codes[0]]])]
    for number in range(polls):
        code, day = codes[number % len(codes)], DAY - dt.timedelta(random.randint(1, 120))
        shares = [f"{92 * share * random.gauss(1, 0.04):.1f}" for share in races[code].values()]
        lines.append(",".join([code, f"Firm {random.randrange(30)}", str(day), "800", *shares]))
    election, table = folder / f"{name}.toml", folder / f"{name}.csv"
    election.write_text("\n".join([f'name = "{name}"', f"date = {DAY}", *tables]))
    table.write_text("\n".join(lines))
    return [election, "--polls", table]


def many_races(folder, count):
    """Duels in ten regions, with three polls each."""
    random = Random(1)
    leans = {f"R{number}": random.uniform(0.3, 0.7) for number in range(count)}
    tables = [f'[parties.{key}]\nname = "{key.title()}"' for key in ("blue", "gold")]
    tables += [
        f'[races.{code}]\nlean = {lean:.3f}\nregion = "Region {number % 10}"'
        for number, (code, lean) in enumerate(leans.items())
    ]
    races = {code: {"blue": lean, "gold": 1 - lean} for code, lean in leans.items()}
    return invented(folder, f"races-{count}", tables, races, 3 * count)


def crowded_race(folder):
    """Twelve candidates, with 500 polls."""
    names = "Ash Birch Cedar Elm Fir Hazel Larch Maple Oak Pine Rowan Yew".split()  # noqa: SIM905
    tables = [f'[parties.{name.lower()}]\ncandidate = "Pat {name}"' for name in names]
    shares = {name: (12 - place) / 78 for place, name in enumerate(names)}
    return invented(folder, "crowded", [*tables, "[races.mayor]"], {"mayor": shares}, 500)


def jobs(folder):
    """By name: Python's arguments, the number of runs, and the versions that can do it."""
    both, forecast = (RELEASE, TODAY), ["-m", "hustings", "forecast"]
    page = ["--out", folder / "page"]
    return {
        "help": (["-m", "hustings", "--help"], 3, both),
        "president": ([*forecast, "us-president-2016"], 3, both),
        "senate": ([*forecast, "us-senate-2018"], 3, both),
        "house": ([*forecast, "us-house-2018"], 3, both),
        "crowded": ([*forecast, *crowded_race(folder)], 3, (TODAY,)),
        "president-page": ([*forecast, "us-president-2020", *page], 3, both),
        "house-page": ([*forecast, "us-house-2018", *page], 1, both),
        "100-races-page": ([*forecast, *many_races(folder, 100), *page], 1, both),
        "1000-races-page": ([*forecast, *many_races(folder, 1000), *page], 1, both),
        "replay": (["-c", REPLAY], 1, both),
    }


def main(folder, chosen, *, once):
    source, found = sources(folder), {}
    print(f"Long histories and backtests may use {loky.cpu_count()} cores.")
    print(f"{'':16}{RELEASE:>27}{TODAY:>27}{'ratio':>14}")
    print(f"{'':16}{'   seconds      CPU      MB' * 2}{'seconds   CPU':>16}")
    for name, (arguments, runs, versions) in jobs(folder).items():
        if chosen and name not in chosen:
            continue
        costs = {version: [] for version in versions}
        for version in versions * (1 if once else runs):
            shutil.rmtree(folder / "page", ignore_errors=True)
            costs[version].append(python(*arguments, source=source[version]))
        old, new = typical(costs[RELEASE]) if RELEASE in costs else None, typical(costs[TODAY])
        cells = [
            "{:10.2f}{:9.2f}{:8.0f}".format(*each) if each else " " * 27 for each in (old, new)
        ]
        ratios = f"{new.seconds / old.seconds:10.2f}{new.cpu / old.cpu:6.2f}" if old else ""
        print(f"{name:16}{''.join(cells)}{ratios}", flush=True)
        found[name] = new.seconds
    if {"100-races-page", "1000-races-page"} <= {*found}:
        growth = found["1000-races-page"] / found["100-races-page"]
        print(f"1,000 races take {growth:.1f} times as long as 100.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), {*sys.argv[1:]} - {"--once"}, once="--once" in sys.argv)
