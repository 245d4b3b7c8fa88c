"""Folders of release 0.1.0. The archive has invented inputs, and what that release made of them."""

import shutil
from pathlib import Path

import pytest

from hustings import InputError, load_parameters
from hustings.output import check_folder, write_files
from hustings.output.ownership import RECORD

FOLDERS = ["forecast", "polls", "average", "check", "night", "backtest", "pollsters"]
FORECAST = ("forecast", "mayor.toml", "--polls", "sheet.csv")


@pytest.fixture(autouse=True)
def unpacked(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("written_by_0.1.0.zip"), tmp_path)
    monkeypatch.chdir(tmp_path)


def names(folder):
    return sorted(file.name for file in Path(folder).iterdir() if file.name != RECORD)


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_file_is_recognised_and_none_of_a_users(folder):
    for name in names(folder):
        file = Path(folder, name)
        original = file.read_bytes()
        file.write_text("pollster,date\nMine,2021-05-01\n")
        with pytest.raises(InputError, match=f"{name} was not written"):
            check_folder(folder, [name])
        file.write_bytes(original.replace(b"\n", b"\r\n"))
    write_files(folder, dict.fromkeys(names(folder), "new"))
    assert {Path(folder, name).read_text() for name in names(folder)} == {"new"}


@pytest.mark.parametrize("later", ["polls", "average"])
def test_a_folder_that_two_commands_shared(later):
    shutil.copytree(later, "forecast", dirs_exist_ok=True)
    write_files("forecast", dict.fromkeys(names("forecast"), "new"))
    assert Path("forecast/polls.csv").read_text() == "new"


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("forecast/polls.csv", "0.465", "0.475"),
        ("forecast/trend.csv", "green", "Okafor"),
        ("forecast/ledger.csv", "2,used,", "2,used,checked"),
        (
            "polls/polls.csv",
            "source\n",
            "source\n,mayor,Oak,2021-05-02,2021-05-02,,500,,,,.5,.4,,\n",
        ),
        ("average/average.csv", "2021-05-01,0.", "2021-05-01,0.1"),
    ],
)
def test_an_edit_that_shows_is_kept(file, old, new):
    file = Path(file)
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"{file.name} has been changed"):
        check_folder(file.parent, [file.name])


@pytest.mark.parametrize("name", ["index.html", "polls.csv", "trend.csv"])
def test_a_copy_kept_elsewhere_is_the_users(name):
    shutil.copy(Path("forecast", name), name)
    with pytest.raises(InputError, match=name):
        check_folder(".", [name])


@pytest.mark.slow
def test_a_what_if_takes_over_the_folder_but_not_a_users_trend(run):
    what_if = (*FORECAST, "--given", "mayor=green", "--out", "forecast")
    assert run(*what_if).status == 0
    assert [name for name in names("forecast") if "trend" in name] == ["trend_without_what_if.csv"]
    Path("forecast/trend.csv").write_text("mine")
    status, out, err = run(*what_if)
    assert (status, out, Path("forecast/trend.csv").read_text()) == (2, "", "mine")
    assert "trend.csv" in err


def test_parameters_are_recognised_unless_a_person_has_been_at_them():
    text = load_parameters("us-president-2016").to_toml()
    Path("fitted.toml").write_text("# Wider on purpose.\n" + text)
    for name in ("fitted.toml", "mayor.toml"):
        with pytest.raises(InputError, match=name):
            check_folder(".", [name])
    Path("fitted.toml").write_text(text)
    write_files(".", {"fitted.toml": "new"})
    assert Path("fitted.toml").read_text() == "new"


def test_calibrate_refuses_before_it_starts(run):
    Path("us-president-2016.toml").write_text('extends = "us-president-2016"')
    status, _, err = run("calibrate", "us-president-2016", "--out", ".")
    assert status == 2
    assert err.startswith("Error: Nothing was written")
