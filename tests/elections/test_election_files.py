import copy
import datetime as dt
import pickle
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hustings.elections import Election, builtin_names, election_toml, load_election
from hustings.errors import InputError

MAYOR = """\
name = "mayor"
date = 2027-05-04
[parties.blue]
name = "Blue"
[parties.gold]
name = "Gold"
[races.city]
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        file = tmp_path / "mine.toml"
        file.write_bytes(text.encode(encoding))
        return load_election(file)

    return load


def test_one_race_needs_only_a_name_a_date_and_two_parties(load):
    election = load(MAYOR)
    assert (election.sides, election.total_seats) == (("blue", "gold"), 1)
    assert load_election(election) is election


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + MAYOR,
        MAYOR.replace("\n", "\r\n"),
        MAYOR.replace("2027-05-04", '"2027-05-04"'),
        MAYOR.replace('"Blue"', '" Blue "'),
    ],
)
def test_a_file_as_editors_save_it_reads_the_same(load, text):
    assert load(text) == load(MAYOR)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MAYOR + "laen = 0.5", "races.city.laen: unknown key. Did you mean 'lean'?"),
        (MAYOR + "zzz = 1", "races.city.zzz: unknown key. Use one of: name, aliases, seats"),
        (MAYOR + "lean = { value = 0.5, know = 2020-01-01 }", "lean.know: unknown key. Did you"),
        (MAYOR + "candidates.blue = { nmae = 'A' }", "Did you mean 'name'?"),
        (MAYOR + "partition = true", "Move it to the top of the file"),
        (MAYOR.replace("date", "dates"), "dates: unknown key. Did you mean 'date'?"),
        (MAYOR + "lean = 52", "races.city.lean: 52 is out of range. It must be below 1: for 52%"),
        (MAYOR + "lean = 4", "a lead of 4 points is 0.52"),
        (MAYOR + "lean = -0.04", "a lead of 4 points is 0.52"),
        (MAYOR + "lean = '52%'", "races.city.lean: '52%' will not do. Write a number"),
        (MAYOR + "lean = nan", "Write a finite number"),
        (MAYOR + "lean = true", "races.city.lean: true"),
        (MAYOR + "lean = 0,52", "not valid TOML"),
        (MAYOR + "prior = { share = 0.5, sd = 5 }", "for 5%, write 0.05"),
        (MAYOR + "prior = { share = 0.95, sd = 0.2 }", "races.city.prior: a share of 0.95 leaves"),
        (MAYOR + "prior = { share = 0.5 }", "races.city.prior.sd: missing. Add sd = 0.05"),
        (MAYOR + "prior = 0.5", "races.city.prior: 0.5 will not do. Write a table"),
        (MAYOR + "seats = 1.5", "Write a whole number"),
        (MAYOR + "seats = 0", "no race has a seat"),
        (MAYOR + "seats = 9000\n[races.b]\nseats = 9000", "over 10,000 seats"),
        (MAYOR + "aliases = 'Town'", "Write a list"),
        (MAYOR + "incumbent = 'Blue'", "races.city.incumbent: 'Blue' is unknown. Did you mean"),
        (MAYOR + "lean = { value = 0.5, known = 2028-01-01 }", "lean.known: 2028-01-01 is after"),
        (MAYOR + 'name = "\\u001b[2J"', "races.city.name: the text holds the control character"),
        (MAYOR + "parts = ['a']\n[races.a]", "races.a: add a `weight`"),
        (MAYOR + "parts = ['a', 'a']\n[races.a]\nweight = 1", "listed twice"),
        (MAYOR + "[races.CITY]", "differ only in letter case"),
        (MAYOR + "[races.us]", "that code is the national vote"),
        (MAYOR.replace('[parties.gold]\nname = "Gold"', ""), "name two or more, not 1"),
        (MAYOR + "lean = { blue = 0.5, red = 0.3 }", "races.city.lean: 'red' is unknown"),
        (MAYOR + "lean = { blue = 52, gold = 0.3 }", "lean.blue: 52 is out of range"),
        (MAYOR + "unopposed = true", "add `settled`"),
        (MAYOR + "[coalitions]\nleft = ['blue', 'blue']", "listed twice"),
        (MAYOR + "[counting]\nrunoff_date = 2027-06-01", 'write rule = "two-round"'),
        (MAYOR.replace("gold", "Tie"), "parties.Tie: that word has another use"),
        (MAYOR.replace("[races.city]", "[[races]]"), "races: a list will not do"),
        (MAYOR.replace("2027-05-04", '"05/04/2027"'), "date: '05/04/2027' will not do. Write a"),
        (MAYOR.replace("2027-05-04", "2027"), "Write a date like 2026-11-03"),
        ("office = 'mayor'\n" + MAYOR, "office: 'mayor' will not do. Write 'president'"),
        ("format = 3\nnovelty = 1\n" + MAYOR, "is in format 3, and this version"),
        ("unset = ['date']\n" + MAYOR, "only a file with `extends`"),
        ("", "name: missing"),
        pytest.param("x = " + "[" * 5000, "deeply", id="nested"),
        pytest.param("#" * 2_000_001, "over 2 MB", id="large"),
        pytest.param(
            MAYOR + "".join(f"[races.r{n}]\n" for n in range(1000)), "limit of 1,000", id="races"
        ),
    ],
)
def test_each_fault_is_one_message_with_file_key_and_remedy(load, text, message):
    with pytest.raises(InputError) as raised:
        load(text)
    assert message in str(raised.value)
    assert "mine.toml" in str(raised.value)
    assert str(raised.value).isprintable()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_file_saved_on_windows_reads_the_same(load, encoding):
    assert load(MAYOR.replace("Blue", "Bleué"), encoding).parties["blue"].name == "Bleué"


def test_unknown_names_and_missing_files(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'us-president-2016'"):
        load_election("us-presidnet-2016")
    for missing in (tmp_path / "absent.toml", tmp_path):
        with pytest.raises(InputError, match="Cannot read the election file"):
            load_election(missing)
    assert load_election("US-President-2016").name == "us-president-2016"


@pytest.mark.parametrize("name", builtin_names())
@pytest.mark.slow
def test_built_in_elections_survive_writing_and_copying(load, name):
    election = load_election(name)
    assert election.name == name
    written = load(election_toml(election))
    assert written == election
    assert (list(written.races), written.sides) == (list(election.races), election.sides)
    assert Election.model_validate_json(election.model_dump_json()) == election
    assert pickle.loads(pickle.dumps(election)) == copy.deepcopy(election)


words = st.text(st.characters(exclude_categories=["Cc", "Cs"]), max_size=12).map("a{}z".format)


@pytest.mark.slow
@given(words, words, st.floats(0.01, 0.99))
def test_any_text_is_written_as_text(key, name, lean):
    election = Election(
        name=name,
        date=dt.date(2027, 5, 4),
        notes=[f"{name}\n{name}"] * 9,
        parties={key: {"name": name, "candidate": name}, "b": {"name": "B"}},
        races={key: {"lean": lean, "candidates": {key: {"name": name, "aliases": [key]}}}},
    )
    assert Election.model_validate(tomllib.loads(election_toml(election))) == election


def test_defaults_are_left_out(load):
    assert election_toml(load(MAYOR)).split() == ["format", "=", "2", *MAYOR.split()]


def test_rivals_with_one_surname_are_named_in_full(load):
    election = load(MAYOR + "candidates = { blue = 'Ann Lee', gold = 'Bo Lee Jr.' }")
    assert [election.label("city", side) for side in election.sides] == ["Ann Lee", "Bo Lee Jr."]
