import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import hustings

POLLS = """State,Pollster,Start,End,Sample,Clinton,Trump
Ohio,Acme,2016-10-01,2016-10-03,800,44,46
National,[bold]Borealis,2016-10-02,2016-10-05,1200,47,42
"""
MAYOR = """name = "mayor"
date = 2021-05-06
parties.green = { name = "Greens", candidate = "Ada Okafor" }
parties.civic = { name = "Civic List", candidate = "Bo Lindqvist" }
[races.mayor]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("polls.csv").write_text(POLLS)
    Path("mayor.toml").write_text(MAYOR)
    Path("mayor.csv").write_text("Pollster,Date,n,Okafor,Lindqvist\nAcme,2021-05-01,600,70,20\n")


def test_json_has_the_fixed_shape(run):
    status, out, err = run("forecast", "us-president-2016", "--polls", "polls.csv", "--json")
    document = json.loads(out)
    assert status == 0
    assert (document["election"], document["as_of"]) == ("us-president-2016", "2016-11-08")
    assert (document["polls"]["read"], document["polls"]["used"]) == (2, 2)
    assert [entry["party"] for entry in document["outcome"]] == ["dem", "rep", "tie", "none"]
    # Utah and New Mexico have a third contender.
    assert len(document["races"]) == 57 * 2 + 2
    race = next(r for r in document["races"] if (r["race"], r["party"]) == ("PA", "dem"))
    assert race["candidate"] == "Clinton"
    assert 0 < race["q025"] < race["q10"] < race["share"] < race["q90"] < race["q975"] < 1
    assert "stale: the newest ended 34 days" in err


def test_a_landslide_is_never_called_certain(run):
    status, out, _ = run("forecast", "mayor.toml", "--polls", "mayor.csv")
    assert status == 0
    assert "Okafor >99%, Lindqvist <1%" in out
    assert not re.search(r"\b(100|0)%", out)


def test_a_local_race_has_no_national_vote():
    assert set(hustings.forecast("mayor.toml", "mayor.csv").races.race) == {"mayor"}


@pytest.mark.slow
def test_governors_control_nothing(run):
    Path("none.csv").write_text("State,Pollster,Date,n,Dem,Rep\nUS,Acme,2018-10-01,900,48,42\n")
    out = run("forecast", "us-governor-2018", "--polls", "none.csv", "--json").out
    assert [entry["win"] for entry in json.loads(out)["outcome"]] == [None, None]


@pytest.mark.slow
def test_out_writes_the_files_and_a_failed_run_leaves_them_whole(run):
    arguments = ("forecast", "mayor.toml", "--polls", "mayor.csv", "--out", "out")
    out = run(*arguments, "--json").out
    written = {file.name: file.read_bytes() for file in Path("out").iterdir()}
    assert {"index.html", "races.csv", "trend.csv", "ledger.csv", "saved.json"} <= set(written)
    assert json.loads(written["forecast.json"]) == json.loads(out)
    assert hustings.Forecast.load("out").to_dict() == json.loads(out)
    assert pd.read_csv("out/races.csv").as_of.tolist() == ["2021-05-06"] * 2

    Path("mayor.csv").write_text("Pollster,Date,n,Okafor,Lindqvist\nAcme,2021-05-01,600,70,60\n")
    assert run(*arguments).status == 2
    assert {file.name: file.read_bytes() for file in Path("out").iterdir()} == written


@pytest.mark.slow
def test_a_second_run_leaves_nothing_of_the_first(run):
    run("forecast", "mayor.toml", "--polls", "mayor.csv", "--out", "out")
    run("forecast", "mayor.toml", "--given", "mayor=green", "--out", "out")
    assert [file.name for file in Path("out").glob("trend*")] == ["trend_without_what_if.csv"]


@pytest.mark.slow
def test_out_never_replaces_the_polls_being_read(run):
    status, _, err = run("forecast", "us-president-2016", "--polls", "polls.csv", "--out", ".")
    assert (status, Path("polls.csv").read_text()) == (2, POLLS)
    assert "being read" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("us-president-2016 --polls absent.csv", "absent.csv"),
        ("us-presdent-2016", "Did you mean 'us-president-2016'"),
        ("us-president-2016 --polls mayor.csv --race Narnia", "Narnia"),
        ("us-president-2016 --as-of 2016-11-09", "after the election"),
        ("us-president-2016 --as-of soon", "like 2020-10-01"),
        ("us-president-2020 --polls polls.csv", "polls.csv"),
        ("us-president-2016 --race PA", "--polls"),
        ("us-president-2028 --seed -1", "seed"),
        ("us-president-2028 --parameters absent.toml", "absent.toml"),
        ("us-president-2028 --parameters mayor.toml", "unknown key"),
        ("us-president-2028 --given XX=rep", "XX"),
        ("mayor.toml --out polls.csv", "Cannot write"),
    ],
)
def test_bad_input_gets_one_message(run, arguments, message):
    status, out, err = run("forecast", *arguments.split())
    assert (status, out) == (2, "")
    assert err.count("Error:") == 1
    assert message in err


@pytest.mark.slow
def test_swapped_candidates_are_pointed_out(run):
    rows = [
        f"Firm {day},2021-05-0{day},600,{shares}"
        for day, shares in enumerate(["60,33", "61,34", "32,62", "59,33"], 1)
    ]
    Path("mayor.csv").write_text("\n".join(["Pollster,Date,n,Okafor,Lindqvist", *rows]))
    for command in (
        "polls mayor.csv --election mayor.toml",
        "forecast mayor.toml --polls mayor.csv",
    ):
        assert "1 poll. Check: Firm 3" in run(*command.split()).err


@pytest.mark.slow
def test_average_needs_no_election_file(run):
    document = json.loads(run("average", "polls.csv", "Trump", "Clinton", "--json").out)
    assert (document["race"], document["as_of"]) == ("National vote", "2016-10-05")
    assert document["average"]["margin"] == pytest.approx(-0.05, abs=0.002)


def test_the_unedited_2026_files(run, data_folder):
    files = [f"--polls={data_folder}/polls/{name}_2026_nyt.csv" for name in ("senate", "house")]
    senate = json.loads(run("forecast", "us-senate-2026", *files, "--json").out)
    assert senate["polls"]["used"] > 300
    night = json.loads(run("night", "us-senate-2026", "us-house-2026", *files, "--json").out)
    assert night["outcome"][0]["win"] == pytest.approx(senate["outcome"][0]["win"], abs=0.015)


def test_help_imports_nothing_heavy():
    code = "import sys, hustings.cli; print({'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.slow
def test_national_polls_of_a_lone_race_are_not_quietly_discounted(run):
    Path("all.csv").write_text("Race,Pollster,Date,n,green,civic\nNational,A,2021-05-01,900,60,35")
    for options in ([], ["--ignore", "race"]):
        assert "Okafor >99%" in run("forecast", "mayor.toml", "--polls", "all.csv", *options).out
    Path("mayor.toml").write_text(MAYOR + "lean = 0.5")
    assert run("forecast", "mayor.toml", "--polls", "all.csv")[0] == 0


def test_one_race_has_one_chance(run):
    assert run("forecast", "mayor.toml", "--polls", "mayor.csv")[1].count(">99%") == 1


def test_no_table_where_every_race_is_unopposed(run):
    Path("mayor.toml").write_text(MAYOR + 'settled = "green"\nunopposed = true')
    assert run("forecast", "mayor.toml")[1].endswith("Okafor >99%, Lindqvist <1%.\n")


@pytest.mark.slow
def test_a_crowded_field_and_borrowed_scales_are_pointed_out(run):
    _, _, err = run("forecast", "mayor.toml", "--polls", "mayor.csv")
    assert "borrowed from American" in err
    assert "only part of the vote" not in err
    Path("mayor.csv").write_text("Pollster,Date,n,Okafor,Lindqvist\nAcme,2021-05-01,600,22,12\n")
    _, out, err = run("forecast", "mayor.toml", "--polls", "mayor.csv")
    assert "mayor (34%)" in err
    assert ">99%" not in out
    assert "borrowed" not in run("forecast", "us-president-2016", "--polls", "polls.csv")[2]


def test_a_mistyped_year_is_refused(run):
    status, _, err = run("forecast", "mayor.toml", "--as-of", "1021-05-01")
    assert status == 2
    assert "Check its year" in err
