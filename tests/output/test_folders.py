"""A run replaces only what an earlier one wrote, however that one ended."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hustings import InputError
from hustings.output import check_folder, staging, write_file, write_files
from hustings.output.ownership import RECORD

OLD = {"index.html": "old page\n", "trend.csv": "old trend\n"}
NEW = {"index.html": "new page\n", "polls.csv": "new polls\n"}
KILLED = """
import os, sys
from hustings.output import staging, write_files
put, steps = staging._put, iter(range(int(sys.argv[2])))
staging._put = lambda *paths: os._exit(9) if next(steps, None) is None else put(*paths)
write_files(sys.argv[1], {"index.html": "killed", "polls.csv": "killed"}, outdates=["trend.csv"])
"""


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.name != RECORD}


def rerun(folder):
    write_files(folder, NEW, outdates=["trend.csv"])


def test_earlier_files_are_replaced_or_deleted_and_others_left(tmp_path):
    write_files(tmp_path, OLD)
    (tmp_path / "notes.txt").write_text("mine")
    rerun(tmp_path)
    assert contents(tmp_path) == NEW | {"notes.txt": "mine"}
    (tmp_path / "trend.csv").write_text("mine")
    with pytest.raises(InputError, match=r"trend\.csv was not written by hustings"):
        rerun(tmp_path)


def test_every_file_in_the_way_is_named(tmp_path):
    mine = dict.fromkeys(["index.html", "polls.csv", "trend.csv"], "mine")
    for name, text in mine.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=r"(?s)index\.html.*polls\.csv.*trend\.csv.*Move them"):
        rerun(tmp_path)
    with pytest.raises(InputError, match=r"polls\.csv"):
        check_folder(tmp_path, ["polls.csv"])
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == mine


@pytest.mark.parametrize("name", OLD)
def test_an_edited_file_is_kept(tmp_path, name):
    write_files(tmp_path, OLD)
    (tmp_path / name).write_text("edited")
    with pytest.raises(InputError, match=f"{name} has been changed"):
        rerun(tmp_path)
    assert contents(tmp_path) == OLD | {name: "edited"}


def test_a_moved_folder_with_windows_line_ends_is_still_ours(tmp_path):
    write_files(tmp_path / "a", OLD)
    folder = (tmp_path / "a").rename(tmp_path / "b")
    for file in folder.iterdir():
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    rerun(folder)
    assert contents(folder) == NEW


@pytest.mark.parametrize("text", ["", "[]", '{"mine": 1}'])
def test_a_damaged_record_is_named(tmp_path, text):
    (tmp_path / RECORD).write_text(text)
    with pytest.raises(InputError, match=RECORD):
        rerun(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("steps", range(5))
def test_a_run_killed_at_any_step_leaves_nothing_after_the_next(tmp_path, steps):
    write_files(tmp_path, OLD)
    assert subprocess.call([sys.executable, "-c", KILLED, tmp_path, str(steps)]) == 9
    assert any(entry.is_dir() for entry in tmp_path.iterdir())
    rerun(tmp_path)
    assert contents(tmp_path) == NEW


def test_the_first_releases_litter_goes_and_a_users_folder_stays(tmp_path):
    for folder, name in ((".hustings-k3x_9q2a", "races.csv"), (".hustings-settings", "mine.txt")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text("x")
    rerun(tmp_path)
    assert [entry.name for entry in tmp_path.glob(".hustings-*")] == [".hustings-settings"]


@pytest.mark.parametrize("failing", range(5))
def test_a_failure_part_way_is_undone(tmp_path, monkeypatch, failing):
    write_files(tmp_path, OLD)
    record, put, calls = (tmp_path / RECORD).read_text(), staging._put, iter(range(99))

    def open_elsewhere(source, target):
        if next(calls) == failing:
            raise PermissionError(13, "Permission denied")
        put(source, target)

    monkeypatch.setattr(staging, "_put", open_elsewhere)
    with pytest.raises(InputError, match="Permission denied"):
        rerun(tmp_path)
    assert (contents(tmp_path), (tmp_path / RECORD).read_text()) == (OLD, record)


def test_runs_at_once_take_turns(tmp_path):
    def write(number):
        write_files(tmp_path, {f"{name}.csv": str(number) for name in "abcdef"})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(24)))
    assert len(contents(tmp_path)) == 6
    assert len(set(contents(tmp_path).values())) == 1


def test_a_live_runs_staging_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(staging, "WAIT_SECONDS", 0)
    with staging.exclusive(tmp_path):
        (tmp_path / f"{staging.PREFIX}live").mkdir()
        with pytest.raises(InputError, match="Another run"):
            rerun(tmp_path)
    assert [entry.name for entry in tmp_path.iterdir()] == [f"{staging.PREFIX}live"]


def test_one_named_file_is_replaced_with_nothing_beside_it(tmp_path):
    (tmp_path / "mine.json").write_text("old")
    write_file(tmp_path / "mine.json", "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("mine.json", "new")]
    with pytest.raises(InputError, match="is a folder"):
        write_file(tmp_path, "new")


@pytest.mark.skipif(os.name == "nt", reason="links and modes are POSIX")
def test_links_and_private_files_stay_so(tmp_path):
    private, link = tmp_path / "private.json", tmp_path / "index.html"
    private.touch(0o600)
    link.symlink_to(private)
    write_file(link, "new")
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("new", 0o600)
    with pytest.raises(InputError, match="is a link"):
        rerun(tmp_path)
    assert Path.readlink(link) == private
