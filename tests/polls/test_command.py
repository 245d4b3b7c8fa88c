import json
import subprocess
import sys

import pytest

FILE = """\
State,Pollster,Dates,Sample,Clinton,Trump
PA,Acme,Nov 1-3 2016,800 LV,47,44
PA,Acme,Nov 1-3 2016,950 RV,48,42
PA,Acme,Nov 1-3 2016,300 LV (Democrats),90,5
OH,=[bold]Zenith\x1b,Oct 20 2016,,43,46
"""
ELECTION = ("--election", "us-president-2016")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "polls.csv").write_text(FILE)
    return tmp_path / "polls.csv"


def test_text(run, path):
    status, out, _ = run("polls", path, *ELECTION)
    assert status == 0
    assert out.splitlines()[:4] == [
        "2 polls from 4 rows:",
        "  2 used",
        "  1 merged: another version or copy of a survey that is used",
        "  1 left out: a subgroup, not the electorate",
    ]
    assert "Clinton +3.0" in out
    assert "=[bold]Zenith " in out


def test_json(run, path):
    result = json.loads(run("polls", path, *ELECTION, "--json").out)
    fixed = ["race", "pollster", "start", "end", "n", "population", "shares"]
    assert [[poll[key] for key in fixed] for poll in result["polls"]] == [
        ["OH", "=[bold]Zenith", "2016-10-20", "2016-10-20", None, None, {"dem": 0.43, "rep": 0.46}],
        ["PA", "Acme", "2016-11-01", "2016-11-03", 800, "lv", {"dem": 0.47, "rep": 0.44}],
    ]
    assert [(entry["rows"], entry["status"]) for entry in result["dropped"]] == [
        ([3], "merged"),
        ([4], "left out"),
    ]


def test_out_writes_the_polls_and_the_ledger_as_text(run, path, tmp_path):
    assert run("polls", path, *ELECTION, "--out", tmp_path / "out").status == 0
    assert ",'=[bold]Zenith," in (tmp_path / "out/polls.csv").read_text()
    ledger = (tmp_path / "out/ledger.csv").read_text().splitlines()
    assert ledger[:2] == [
        "source,row,status,reason,id,pollster,race,end",
        "polls.csv,2,used,,PA/acme/2016-11-01_2016-11-03,Acme,PA,2016-11-03",
    ]
    assert len(ledger) == 5


def test_out_never_replaces_the_file_being_read(run, path):
    status, _, err = run("polls", path, *ELECTION, "--out", path.parent)
    assert (status, path.read_text()) == (2, FILE)
    assert "would replace" in err


@pytest.mark.slow
def test_the_readers_options(run, tmp_path):
    (tmp_path / "a.csv").write_text("Who,Date,N,Blue,Trump\nA,03/04/16,9,47,44\nB,5/4/16,9,77,44")
    options = ["--column", "pollster=Who", "--column", "dem=Blue", "--race", "PA", "--day-first"]
    command = ["polls", tmp_path / "a.csv", *ELECTION, *options, "--ignore", "n", "--json"]
    status, out, err = run(*command)
    assert (status, out) == (2, "")
    assert "a.csv, row 3: shares over 100%" in err
    (poll,) = json.loads(run(*command, "--skip-bad").out)["polls"]
    assert (poll["race"], poll["end"], poll["n"]) == ("PA", "2016-04-03", None)
    assert "write ROLE=HEADER" in run(*command, "--column", "pollster").err


@pytest.mark.slow
def test_reading_a_csv_loads_no_library_for_other_formats(path):
    code = (
        "import sys; from hustings.polls import read_polls;"
        "read_polls(sys.argv[1], election='us-president-2016');"
        "sys.exit(any(name in sys.modules for name in ('requests', 'python_calamine', 'scipy')))"
    )
    assert subprocess.run([sys.executable, "-c", code, path], check=False).returncode == 0
