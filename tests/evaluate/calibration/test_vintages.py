import datetime as dt
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from hustings import InputError, load_election, load_parameters
from hustings.datasets import catalogue
from hustings.elections import builtin_names
from hustings.evaluate import calibrate
from hustings.model import default_parameters
from hustings.us.law import election_day


@pytest.mark.parametrize("name", [name for name in builtin_names() if name.startswith("us-")])
def test_each_election_ships_with_a_vintage_from_before_it(name):
    election = load_election(name)
    parameters = default_parameters(election, election.date)
    assert parameters.name == name
    assert max(int(past[-4:]) for past in parameters.fitted_on) < election.date.year
    earlier = default_parameters(election, parameters.known - dt.timedelta(1))
    assert earlier.known is None or earlier.known < parameters.known


def test_parameters_come_back_from_their_file(tmp_path):
    parameters = load_parameters("us-senate-2026")
    parameters.save(tmp_path / "copy.toml")
    assert load_parameters(tmp_path / "copy.toml") == parameters


def test_a_mistyped_name_cannot_be_fixed(data_folder):
    with pytest.raises(InputError, match=r"Did you mean 'error\.lean_slope'"):
        calibrate("us-president-2004", fixed=["error.leanslope"])


FIGURES = {"votes", "percent", "candidatevotes", "pv", "pv2p", "juneapp", "q2gdp", "incvote", "dem"}
FIGURES |= {"GDP_growth_quarterly", "democratic", "pct", "cand1_pct", "cand1_actual", "obama"}


# The command, but taking the data folder's files whatever their checksums.
UNCHECKED = """
import hustings.cli, hustings.catalogue.files
hustings.catalogue.files._in_folder = lambda name, folder: folder / name
hustings.cli.main()
"""


def altered_copy(source, target, year):
    """The public data, with every result and poll from `year` on changed."""
    rng, changed = np.random.default_rng(0), 0
    for name in catalogue():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes((source / name).read_bytes())
        if not name.startswith(
            ("polls/", "results/", "fundamentals/national", "fundamentals/econ")
        ):
            continue
        separator = "\t" if name.endswith(".tsv") else ","
        table = pd.read_csv(source / name, sep=separator, dtype=str, keep_default_na=False)
        when = next((table[key] for key in ("cycle", "year") if key in table), None)
        # The files with no such column are each of one election, from 2008 on.
        later = np.ones(len(table), bool) if when is None else pd.to_numeric(when) >= year
        for column in FIGURES.intersection(table):
            values = pd.to_numeric(table[column], errors="coerce")[later].dropna()
            altered = values * rng.uniform(0.7, 0.95, len(values))
            table.loc[values.index, column] = altered.round().astype(int).astype(str)
            changed += len(values)
        table.to_csv(target / name, sep=separator, index=False)
    assert changed > 100_000


def test_a_vintage_knows_nothing_after_its_date_and_is_the_one_shipped(data_folder, tmp_path):
    """Each run is a process of its own, since the data sets are cached."""
    for year in (2008, 2006):
        altered_copy(data_folder, tmp_path / f"from {year}", year)

    def calibrated(folder):
        out = tmp_path / "out" / folder.name
        command = [sys.executable, "-c", UNCHECKED, "calibrate", "us-president-2008", "--out", out]
        environment = os.environ | {"HUSTINGS_DATA": str(folder)}
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
        return load_parameters(out / "us-president-2008.toml")

    folders = data_folder, tmp_path / "from 2008", tmp_path / "from 2006"
    with ThreadPoolExecutor() as pool:
        real, future_altered, past_altered = pool.map(calibrated, folders)
    assert future_altered == real
    assert past_altered.error != real.error
    assert real.known < election_day(2008)
    shipped = load_parameters("us-president-2008")
    for name, error in shipped.uncertainty.items():
        assert real.get(name) == pytest.approx(shipped.get(name), abs=error / 10), name
