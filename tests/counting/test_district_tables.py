import io
import tomllib

import pytest

import hustings
from hustings import InputError
from hustings.counting import count_districts
from hustings.elections import Election, election_toml, load_election, loading

FILE = """
name = "isles"
date = 2027-09-13
parties.red = { name = "Red Party", aliases = ["R", "Old Reds"] }
parties.blue = { name = "Blå", members = ["Navy", "Sky"] }

[counting]
rule = "proportional"
method = "dhondt"
districts = "districts.csv"
"""
CLEAN = "district,seats,red,blue,other\nNorth,5,12345,987,40\nSouth,3,2100,,900\n"


@pytest.fixture
def load(tmp_path):
    def load(table):
        (tmp_path / "districts.csv").write_bytes(
            table.encode() if isinstance(table, str) else table
        )
        (tmp_path / "isles.toml").write_text(FILE, "utf-8")
        return load_election(tmp_path / "isles.toml")

    return load


@pytest.mark.parametrize(
    "table",
    [
        "Result 2023\n\nFylke;Seats;RED PARTY;Blå;Others\nNorth;5;12.345;987;40\n\n"
        "South;3;2.100;-;900\nTotal;8;14.445;987;940\nSource: the returning officer\n",
        'District,Mandates,R,Blå,Other\nNorth,5,"12,345",987,40\nSouth,3,"2,100",0,900\n'.encode(
            "cp1252"
        ),
        "name\tseats\tred\tblue\tvalid\nNorth\t5\t12 345\t987\t13 372\nSouth\t3\t2100\t\t3000",
        "district,seats,red,Navy,Sky,other\nNorth,5,12345,900,87,40\nSouth,3,2100,,,900\n",
        "district,seats,red,Old Reds,blue,other\nNorth,5,12000,345,987,40\nSouth,3,2100,,,900\n",
    ],
)
def test_a_table_as_users_save_it_reads_like_a_clean_one(load, table):
    assert load(table) == load(CLEAN)


def test_a_region_is_one_however_it_is_typed_and_round_thousands_are_votes(load):
    table = "district;region;red;blue\nA;South;301.000;2.000\nB;SOUTH.;5.000;7.000\n"
    first, second = load(table).counting.districts.values()
    assert (first.region, second.region, first.votes["red"]) == ("South", "South", 301_000)


@pytest.mark.parametrize("row", ["45,5;30", "45.5%;30%", "0.455;0.3"])
def test_shares_leave_the_rest_to_other_and_are_weighted_by_seats(load, row):
    votes = load(f"district;seats;red;blue\nNorth;2;{row}\n").counting.districts["North"].votes
    assert votes == pytest.approx({"red": 91, "blue": 60, "other": 49})


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (CLEAN.replace("blue", "bleu"), "'bleu' is no party.*Did you mean 'blue'"),
        (CLEAN.replace("987", "#REF!"), "row 2: '#REF!' in column 'blue'"),
        (CLEAN.replace("987", "-987"), "row 2: '-987'"),
        (CLEAN.replace("12345", "12,345"), "row 2: more cells than the header"),
        (CLEAN.replace("South", "North"), "row 3: North is listed twice"),
        (CLEAN.replace("North,5", "North,"), "row 2: North has no seats"),
        (CLEAN.replace("2100,,900", ",,"), "South: no party has a vote"),
        ("a,b\n1,2\n", "no column for any party"),
        (CLEAN + "".join(f"d{n},1,5,5,5\n" for n in range(1100)), "1,000 districts"),
    ],
    ids=range(9),
)
def test_a_table_that_cannot_be_trusted_is_refused(load, table, message):
    with pytest.raises(InputError, match=message):
        load(table)


def test_a_printed_or_saved_election_holds_its_districts(load, tmp_path):
    election = load(CLEAN.replace(",,", ",new,"))
    (tmp_path / "districts.csv").unlink()
    (tmp_path / "printed.toml").write_text(election_toml(election), "utf-8")
    assert load_election(tmp_path / "printed.toml") == election
    assert Election.model_validate_json(election.model_dump_json()) == election


def test_extending_can_change_one_district_or_the_whole_table(load, tmp_path, monkeypatch):
    load(CLEAN)
    monkeypatch.setattr(loading, "BUILTIN_FOLDER", tmp_path)
    mine = tmp_path / "mine" / "mine.toml"
    mine.parent.mkdir()
    mine.write_text('extends = "isles"\ncounting.districts.South.seats = 4')
    assert load_election(mine).total_seats == 9
    mine.write_text('extends = "isles"\ncounting.districts = "own.csv"')
    mine.with_name("own.csv").write_text("district,seats,R,blue\nAll,7,600,500\n")
    assert list(load_election(mine).counting.districts) == ["All"]


def test_actual_votes_are_matched_to_districts_and_must_be_complete(load):
    election, header = load(CLEAN), "district,red,blue\n"
    count = count_districts(election, io.StringIO(header + "SOUTH,100,900\nnorth,900,100\n"))
    assert count.districts == {"North": {"red": 5}, "South": {"blue": 3}}
    with pytest.raises(InputError, match="lacks 1 of the 2 districts, such as North"):
        count_districts(election, io.StringIO(header + "South,100,900\n"))
    with pytest.raises(InputError, match="Did you mean 'South'"):
        count_districts(election, io.StringIO(header + "Souht,100,900\n"))


@pytest.mark.slow
@pytest.mark.parametrize("lean", [None, {"red": 0.45, "blue": 0.45, "isles": 0.08}])
def test_a_regional_party_keeps_the_share_that_the_polls_give_it(lean):
    districts = {
        "South": {"seats": 30, "votes": {"red": 1500, "blue": 1440, "other": 60}},
        "North": {"seats": 10, "votes": {"red": 450, "blue": 450, "isles": 80, "other": 20}},
    }
    election = {
        "name": "isles",
        "date": "2025-03-01",
        "partition": True,
        "parties": {"red": "Red", "blue": "Blue", "isles": "Isles"},
        "races": {
            "South": {"weight": 3},
            "North": {"weight": 1} | ({"lean": lean} if lean else {}),
        },
        "counting": {"rule": "proportional", "method": "dhondt", "districts": districts},
    }
    polls = "pollster,end,n,Red,Blue,Isles,Other\nAcme,2025-02-25,2000,49,47,2,2"
    races = hustings.forecast(election, io.StringIO(polls), as_of="2025-02-28").races
    isles = races[races["party"] == "isles"].set_index("race")["share"]
    assert isles.to_dict() == pytest.approx({"North": 0.08, "US": 0.02}, rel=0.1)
    loaded = load_election(election)
    assert load_election(tomllib.loads(election_toml(loaded))) == loaded
