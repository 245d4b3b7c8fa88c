import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from hustings.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SLOW_FIXTURES = {"browser", "data_folder", "reference_folder"}


def pytest_addoption(parser):
    parser.addoption(
        "--refresh", action="store_true", help="rewrite the output that the manual shows"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test is also slow if it needs a browser or public files, or is a sweep's later case."""
    for item in items:
        is_later_case = item.get_closest_marker("sweep") and any(item.callspec.indices.values())
        if is_later_case or SLOW_FIXTURES.intersection(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)


def _folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def data_folder():
    """The public data sets."""
    return _folder("HUSTINGS_DATA")


@pytest.fixture(scope="session")
def reference_folder():
    """Other people's answers, to test against."""
    return _folder("HUSTINGS_REFERENCE")


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys):
    """Run the command in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Run(ended.value.code, *capsys.readouterr())

    return run
