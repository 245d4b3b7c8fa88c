import datetime as dt
import tomllib

import pytest

from hustings.elections import Election, load_election
from hustings.elections.extending import extend
from hustings.errors import InputError

SENATE = """\
name = "senate"
date = 2026-11-03
parties = { dem.name = "Democrats", rep.name = "Republicans" }
counting.held = { dem = 3, rep = 4 }
[races.TX]
candidates.dem = "Ann Low"
candidates.rep = { name = "Bo High", aliases = ["Robert High"], caucus = "none" }
lean = { value = 0.45, known = 2025-01-06 }
earlier_lean = 0.44
incumbent = "rep"
overperformance = 0.03
"""


def extended(text):
    return Election.model_validate(extend(tomllib.loads(SENATE), tomllib.loads(text)))


def test_a_new_candidate_inherits_nothing_from_the_incumbent_replaced():
    race = extended("races.TX.candidates.rep = { name = 'Cy New' }").races["TX"]
    assert (race.candidates["rep"].aliases, race.candidates["rep"].caucus) == ((), None)
    assert (race.incumbent.value, race.overperformance) == ("none", None)
    assert (race.candidates["dem"].name, race.lean.value) == ("Ann Low", 0.45)


@pytest.mark.parametrize("change", ["dem = 'Cy New'", "rep = 'Robert High'", "rep.short = 'Bo'"])
def test_the_incumbent_stays_while_still_standing(change):
    race = extended(f"races.TX.candidates.{change}").races["TX"]
    assert (race.incumbent.value, race.overperformance.value) == ("rep", 0.03)


def test_a_candidate_can_be_amended():
    race = extended("races.TX.candidates = { rep.caucus = 'rep', dem.aliases = ['A'] }").races["TX"]
    assert race.candidates["rep"].aliases == ("Robert High",)
    assert race.candidates["rep"].caucus == "rep"
    assert (race.candidates["dem"].name, race.candidates["dem"].aliases) == ("Ann Low", ("A",))


@pytest.mark.parametrize("lean", ["0.5", "{ value = 0.5 }"])
def test_a_new_lean_stands_alone(lean):
    race = extended(f"races.TX.lean = {lean}").races["TX"]
    assert (race.lean.value, race.lean.known, race.earlier_lean) == (0.5, None, None)


def test_tables_merge_and_keys_can_be_unset():
    election = extended("unset = ['races.TX.lean']\ncounting.held.dem = 5\nraces.NEW.seats = 1")
    assert election.counting.held == {"dem": 5, "rep": 4}
    assert (election.races["TX"].lean, election.total_seats) == (None, 11)


def test_a_file_extends_a_built_in_under_its_own_name(tmp_path):
    file = tmp_path / "what-if.toml"
    file.write_text('extends = "us-president-2020"\nparties.dem.candidate = "Ada Rivera"')
    election, base = load_election(file), load_election("us-president-2020")
    assert (election.name, election.parameters) == ("what-if", "us-president-2020")
    assert (election.date, election.races) == (dt.date(2020, 11, 3), base.races)
    assert (election.parties["dem"].candidate.aliases, election.parties["dem"].home) == ((), None)
    assert election.parties["rep"] == base.parties["rep"]
    assert base.label("PA", "dem") == "Biden"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("races.pa.lean = 0.5", "races.pa: us-president-2020 has no such race. Did you mean 'PA'"),
        ("parties.dme.candidate = 'Ada'", "the parties are dem, rep. To add a party"),
        ("unset = ['races.PA.prior']", "has no 'races.PA.prior'"),
        ("unset = 'date.x.y'", "has no 'date.x.y'"),
        ("races.PA.lean = 52", "races.PA.lean: 52 is out of range"),
        ("races.PA = 3", "races.PA: 3 will not do"),
        ("races = 3", "races: 3 will not do"),
        ("races.PA.candidates = 'Ada'", "races.PA.candidates: 'Ada' will not do"),
        ("parties.dem.candidate = 3", "parties.dem.candidate: 3 will not do"),
        ("parties.dem.candidates = { dem = 'A' }", "Did you mean 'candidate'"),
    ],
)
def test_faults_in_an_extension(tmp_path, change, message):
    file = tmp_path / "mine.toml"
    file.write_text(f'extends = "us-president-2020"\n{change}')
    with pytest.raises(InputError, match=r"mine\.toml: ") as raised:
        load_election(file)
    assert message in str(raised.value)
