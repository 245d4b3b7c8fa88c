from datetime import date

import pytest

from hustings import InputError
from hustings.elections import election_toml, known_on, load_election


def extended(tmp_path, lines):
    file = tmp_path / "mine.toml"
    file.write_text(f'extends = "us-president-2020"\n{lines}\n')
    return load_election(file)


def test_a_figure_gives_way_to_the_one_that_replaces_it(tmp_path):
    lean = "{ value = 0.6, known = 2020-05-01, before = { value = 0.4, known = 2020-03-01 } }"
    election = extended(tmp_path, f"races.PA.lean = {lean}")
    days = [date(2020, month, 1) for month in (2, 3, 4, 5)]
    assert [known_on(election.races["PA"].lean, day) for day in days] == [None, 0.4, 0.4, 0.6]
    assert f"lean = {lean}" in election_toml(election)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("races.PA.lean = { value = 0.6, before = 0.4 }", "give a `known` later"),
        ('races.PA.holder = { value = "dem", known = 2020-05-01, before = "dme" }', "'dme'"),
        ("national.growth_by_day = [{ value = 2, known = 2021-01-01 }]", "after the election"),
    ],
)
def test_faults_in_dated_figures(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        extended(tmp_path, line)


@pytest.mark.parametrize("line", ["national.approval = 5", 'unset = ["national.approval"]'])
def test_ones_own_figure_replaces_the_built_in_series(tmp_path, line):
    national = extended(tmp_path, line).national
    assert national.growth_by_day
    assert not national.approval_by_day
