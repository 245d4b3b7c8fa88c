"""The command as a process: its encodings, and output that cannot be written."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import hustings

CITY = """name = "city"
title = "Mayor of Łódź"
date = 2030-11-05
parties = { blue.name = "Błękitni", gold.name = "Złoci" }
[races.mayor]
"""


def command(*arguments, stdout=subprocess.PIPE, **variables):
    words = [sys.executable, "-m", "hustings", *map(str, arguments)]
    return subprocess.run(words, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | variables)


@pytest.mark.parametrize("encoding", ["cp1252", "cp932", "ascii"])
@pytest.mark.slow
def test_redirected_output_is_utf8(tmp_path, encoding):
    city, copy = tmp_path / "city.toml", tmp_path / "copy.toml"
    city.write_text(CITY, encoding="utf-8")
    copy.write_bytes(command("elections", city, PYTHONIOENCODING=encoding).stdout)
    assert hustings.load_election(copy).title == "Mayor of Łódź"
    assert "Łódź" in command("elections", "Łódź", PYTHONIOENCODING=encoding).stderr.decode()


@pytest.mark.sweep
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("arguments", ["--help", "--version", "elections us-president-2016"])
def test_a_full_disk_gets_one_line(arguments, unbuffered):
    with Path("/dev/full").open("w") as full:
        ended = command(*arguments.split(), stdout=full, PYTHONUNBUFFERED=unbuffered)
    assert ended.returncode == 1
    assert ended.stderr == b"Error: Cannot write to standard output: No space left on device.\n"


@pytest.mark.parametrize("arguments", ["--help", "--version"])
def test_a_closed_pipe_gets_one_line(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    ended = command(arguments, stdout=writer)
    os.close(writer)
    (line,) = ended.stderr.decode().splitlines()
    assert ended.returncode == 1
    assert line.startswith("Error: Cannot write to standard output")


def test_version(run):
    assert hustings.__version__ == version("hustings")
    assert run("--version") == (0, f"hustings {hustings.__version__}\n", "")
