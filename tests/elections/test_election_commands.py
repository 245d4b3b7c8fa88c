import datetime as dt
import json
import re
import tomllib

import pytest

from hustings.elections import builtin_names, election_toml, load_election


def uncommented(file):
    file.write_text(re.sub(r"(?m)^# (?=\[|[\w.]+ = )", "", file.read_text()))
    return load_election(file)


def test_the_starter_file_is_valid_as_it_is_and_with_every_example_on(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("init").status == 0
    election = load_election("election.toml")
    assert (list(election.races), election.date > dt.date.today()) == (["mayor"], True)
    assert uncommented(tmp_path / "election.toml").total_seats == 7


@pytest.mark.parametrize("name", builtin_names())
@pytest.mark.slow
def test_a_starter_file_can_extend_any_built_in(run, tmp_path, name):
    file = tmp_path / "mine.toml"
    assert run("init", file, "--extends", name).status == 0
    assert load_election(file).races == load_election(name).races
    assert "Ada Rivera" in election_toml(uncommented(file))


def test_init_never_overwrites(run, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text("my work")
    failed = run("init", file)
    assert (failed.status, file.read_text()) == (2, "my work")
    assert "already exists" in failed.err


def test_a_failed_init_writes_nothing(run, tmp_path):
    assert "Did you mean" in run("init", tmp_path / "a.toml", "--extends", "president-2016").err
    assert run("init", tmp_path / "absent" / "a.toml").status == 2
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_elections_lists_every_built_in(run):
    assert [line.split()[0] for line in run("elections").out.splitlines()[1:]] == builtin_names()
    rows = {row["name"]: row for row in json.loads(run("elections", "--json").out)["elections"]}
    assert (rows["us-president-2028"]["races"], rows["us-president-2028"]["dataset"]) == (56, None)


def test_elections_prints_one_in_full(run):
    assert tomllib.loads(run("elections", "us-president-2016").out)["races"]["PA"]["seats"] == 20
    assert json.loads(run("elections", "us-president-2016", "--json").out)["date"] == "2016-11-08"
    assert run("elections", "nowhere").status == 2


def test_init_does_not_write_a_file_that_a_built_in_would_hide(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, _, err = run("init", "us-president-2028")
    assert status == 2
    assert "--extends us-president-2028" in err
    assert not list(tmp_path.iterdir())
