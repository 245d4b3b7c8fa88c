"""An election is the same whatever happened on its day and after."""

import importlib

import numpy as np
import pandas as pd
import pytest

from hustings.datasets import path
from hustings.us import congress
from hustings.us.congress import leans
from hustings.us.law import election_day

OFFICES = ("senate", "house", "governor")
READERS = ("congress.history", "president.votes")


def read(name):
    return pd.read_csv(path(name), dtype=str, keep_default_na=False)


def rewritten_files(year, random):
    """The results with other votes and winners from that election day on, in another order."""
    races = read("results/races.csv")
    days = pd.to_datetime(races["date"], format="%m/%d/%y")
    late_races = races["id"][days >= pd.Timestamp(election_day(year))]
    races.loc[late_races.index, "Winning party"] = "LIB"
    yield "results/races.csv", races
    for name in (
        "president_2000-2024",
        "senate_1998-2024",
        "house_1998-2023",
        "governor_1998-2024",
    ):
        table = read(f"results/{name}.csv")
        late = table["race_id"].isin(late_races)
        table.loc[late, "votes"] = random.integers(1, 10**6, late.sum()).astype(str)
        table.loc[late, "percent"] = "1"
        table = pd.concat([table[~late], table[late].sample(frac=1, random_state=random)])
        named = table[late.reindex(table.index) & (table["candidate_name"] != "")]
        table.loc[named.index, "winner"] = np.where(named.duplicated("race_id"), "false", "true")
        yield f"results/{name}.csv", table
    table = read("results/house_1976-2024.csv")
    late = table["year"].astype(int) >= year
    table.loc[late, "candidatevotes"] = random.integers(1, 10**6, late.sum()).astype(str)
    yield "results/house_1976-2024.csv", table.sample(frac=1, random_state=random)


@pytest.mark.parametrize("year", [2012, 2018, 2024])
def test_later_votes_change_nothing(data_folder, tmp_path, monkeypatch, year):
    before = {office: congress.derive_election(office, year) for office in OFFICES}
    winners = {office: congress.results(office, year)["winner"] for office in OFFICES}
    copies = {}
    for name, table in rewritten_files(year, np.random.default_rng(year)):
        copies[name] = tmp_path / name.replace("/", "-")
        table.to_csv(copies[name], index=False)
    for reader in READERS:
        module = importlib.import_module(f"hustings.us.{reader}")
        monkeypatch.setattr(module, "path", lambda name: copies.get(name) or path(name))
    on_file = leans.district_votes

    def earlier_votes(cycle):
        return {past: shares for past, shares in on_file(cycle).items() if past < year}

    monkeypatch.setattr(leans, "district_votes", earlier_votes)
    for office in OFFICES:
        assert (congress.results(office, year)["winner"] != winners[office]).mean() > 0.2
        assert congress.derive_election(office, year) == before[office]
