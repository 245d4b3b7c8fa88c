from datetime import date
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import hustings
from hustings.datasets import path
from hustings.elections import load_election
from hustings.elections.caveats import contradictions
from hustings.polls import Polls
from hustings.us.congress import money as fundraising
from hustings.us.congress.contests import Runner


def money(name):
    races = load_election(name).races
    return {code: race.traits["money"] for code, race in races.items() if race.traits}


@pytest.mark.sweep
@pytest.mark.parametrize("office", ["senate", "house"])
@pytest.mark.parametrize(("year", "day"), [(2024, date(2024, 7, 23)), (2026, date(2026, 8, 21))])
def test_money_waits_for_its_summary_and_for_both_nominees(office, year, day):
    election = load_election(f"us-{office}-{year}")
    assert election.predictors["money"].phase_in
    for code, figure in money(election.name).items():
        named = (each.known or day for each in election.races[code].candidates.values())
        assert figure.known >= max(day, *named)


@pytest.mark.parametrize("name", ["us-senate-2018", "us-house-2020", "us-senate-2022"])
def test_a_year_without_a_weight_or_an_older_summary_makes_no_use_of_it(name):
    assert not load_election(name).predictors


def test_a_nominee_with_no_figure_is_not_taken_for_one_with_no_money():
    assert "ME" not in money("us-senate-2026")


def test_another_candidate_does_not_inherit_the_money():
    mine = {"extends": "us-senate-2026", "races": {"TX": {"candidates": {"dem": "Ada Rivera"}}}}
    assert money(mine).keys() == money("us-senate-2026").keys() - {"TX"} != set()
    assert "TX" in money("us-senate-2026")


def test_money_is_the_ratio_raised_less_a_plane_in_lean_and_incumbency(data_folder):
    election, figures = load_election("us-house-2026"), money("us-house-2026")
    table = pd.read_csv(path("us/fundamentals/fundraising_2026_aug.csv"), index_col="race_code")
    rows = []
    for code, figure in figures.items():
        race, row = election.races[code], table.loc[code]
        if abs(figure.value) < 2 and not any(c.affiliation for c in race.candidates.values()):
            dem, rep = (row[f"{s}_funds"] - row[f"{s}_self"] + 1e5 for s in ("dem", "rep"))
            holder = {"dem": 1, "rep": -1}.get(race.incumbent.value, 0)
            lean = np.log(race.lean.value / (1 - race.lean.value))
            rows.append([np.log(dem / rep) - figure.value, 1, lean, holder])
    taken, design = np.array(rows)[:, 0], np.array(rows)[:, 1:]
    plane = np.linalg.lstsq(design, taken, rcond=None)[0]
    assert len(rows) > 300
    assert design @ plane == pytest.approx(taken, abs=0.01)
    assert (plane[1:] > 0.5).all()


FILERS = [
    ("RIVERA, ADA", "DEM", 1, 10),
    ("RIVERA, CAI", "REP", 1, 20),
    ("OKAFOR, DI", "REP", 2, 30),
    ("MARSH, EVE LUND", "REP", 1, 40),
    ("STONE, ROBERT", "DEM", 1, 50),
    ("THALER, FAY", "DEM", 1, 60),
    ("FROST, GUS", "DEM", 3, 70),
    ("FROST, HAL", "DEM", 1, 80),
]


@pytest.mark.parametrize(
    ("name", "side", "raised"),
    [
        ("Ada Rivera", "dem", 10),
        ("Ben Okafor", "rep", 0),
        ("Eve Lund", "rep", 40),
        ("Bob Stone", "dem", 50),
        ("Bob Stone", "rep", 0),
        ("Fay Hale", "dem", 0),
        ("Gus Frost", "dem", 70),
    ],
)
def test_money_is_the_runners_own_and_no_namesakes(name, side, raised, tmp_path, monkeypatch):
    lines = (f"H1|{n}|||{party}|{d}||||||0|0||||||PA|{seat}" for n, party, seat, d in FILERS)
    (tmp_path / "fec.txt").write_text("\n".join(lines))
    monkeypatch.setattr(fundraising, "path", lambda _: tmp_path / "fec.txt")
    contest = SimpleNamespace(year=2024, office="house", state="PA", seat="1")
    assert fundraising._filed(contest, Runner(name, side)) == raised


def test_a_misspelt_trait_is_pointed_out():
    races = {"IA": {"traits": {"rating": 2}}, "NC": {"traits": {"ratng": -1}}}
    mine = {"extends": "us-senate-2026", "predictors": {"rating": {"weight": 0.01}}, "races": races}
    (note,) = contradictions(load_election(mine))
    assert note.startswith("races.NC.traits.ratng makes no difference")


def test_parameters_without_a_weight_make_little_of_the_money():
    plain = {"extends": "us-senate-2026", "unset": ["predictors"]}
    ranges = []
    for election in (plain, "us-senate-2026"):
        made = hustings.forecast(election, Polls.none(election), parameters="starting", draws=100)
        texas = made.races.query("race == 'TX' and party == 'dem'")
        ranges.append(texas[["q10", "q90"]].to_numpy())
    assert ranges[1] == pytest.approx(ranges[0], abs=0.002)
