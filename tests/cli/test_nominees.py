from datetime import date

import pytest

from hustings.elections import load_election

CLEAN = "race,party,name\nPA-07,dem,Ada Rivera\nAK-01,rep,Ben Okafor\n"


@pytest.fixture
def imported(run, tmp_path):
    def imported(text, election="us-house-2024"):
        (tmp_path / "names.csv").write_text(text, encoding="utf-8")
        file = tmp_path / "mine.toml"
        file.unlink(missing_ok=True)
        result = run("init", file, "--extends", election, "--nominees", tmp_path / "names.csv")
        return result, load_election(file) if file.exists() else None

    return imported


@pytest.mark.sweep
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Our nominees\n\nState;District;Party;Candidate\n"
        "Pennsylvania;7;Democratic Party;Rivera, Ada\n\nAlaska;At large;GOP;BEN OKAFOR\n",
        "District,Democrat,Republican nominee\npa 7,Ada Rivera (D),TBD\nAK-AL,,Ben Okafor\n",
        "office,seat,party,nominee\nSenate,PA,D,Cai Lund\n"
        "U.S. House,PA-7,D,Ada Rivera\nhouse,AK-1,(R),Ben Okafor\n",
        "office,seat,party,nominee\nState House,PA-8,D,Cai Lund\nSheriff,PA-9,R,Di Marsh\n"
        "House,PA-7,Democratic-Farmer-Labor,Ada Rivera\nUS House,AK-1,R,Ben Okafor\n",
        "race,dem_name,dem_party,rep_name,rep_party\n"
        "PA-7,Ada Rivera,DEM,Republican candidate (PA-07),REP\nAK-1,(No Democrat),,Ben Okafor,REP\n"
        "AL-1,Generic Democrat,DEM,no Republican,\n",
        "race type,seat,party,nominee\nRegular,PA-7,DFL,Ada Rivera\nSpecial,AK-1,R,Ben Okafor\n",
    ],
)
def test_tables_as_people_keep_them(imported, text):
    base, (_, mine) = load_election("us-house-2024"), imported(text)
    assert {code for code in base.races if base.races[code] != mine.races[code]} == {
        "PA-07",
        "AK-01",
    }
    assert mine.candidate("PA-07", "dem").name == "Ada Rivera"
    assert mine.candidate("AK-01", "rep").name == "Ben Okafor"
    assert [mine.races[code].incumbent.value for code in ("PA-07", "AK-01")] == ["none", "dem"]


def test_someone_already_named_keeps_what_is_known_of_them(imported):
    text = "race,party,name,known\nNE,Independent,Daniel Osborn,2024-03-01\nPA,D,Bob Casey,\n"
    base, (_, mine) = load_election("us-senate-2024"), imported(text, "us-senate-2024")
    assert mine.races["PA"] == base.races["PA"]
    osborn = mine.candidate("NE", "dem")
    assert (osborn.caucus, osborn.known) == ("none", date(2024, 3, 1))


def test_a_namesake_is_not_the_incumbent_and_a_rival_unsettles_a_race(imported):
    _, mine = imported('race,party,name\nPA-07,D,Ada Wild\nFL-20,R,"Ben ""B"" Okafor"\n')
    assert mine.races["PA-07"].incumbent.value == "none"
    assert not mine.settled("FL-20", mine.date)
    assert mine.candidate("FL-20", "rep").name == 'Ben "B" Okafor'


@pytest.mark.slow
def test_a_further_party_needs_a_caucus(imported):
    text = "race,party,name,caucus\nPA-07,Green,Cai Lund,\nPA-08,Forward,Dara Novak,Democrats\n"
    result, mine = imported(text)
    assert "Row 2 is left out: Cai Lund" in result.out
    assert (mine.ballot("PA-07"), mine.ballot("PA-08")) == (
        ("dem", "rep"),
        ("dem", "rep", "forward"),
    )
    assert mine.candidate("PA-08", "forward").caucus == "dem"


def test_a_presidential_nominee_needs_no_race(imported):
    _, mine = imported("party,name\nDemocratic,Ada Rivera\n", "us-president-2028")
    assert mine.label("PA", "dem") == "Rivera"


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "PA-07,D,Cai Lund\n", "row 4: PA-07 already has Ada Rivera"),
        (CLEAN + "PA-30,D,Cai Lund\n", "row 4: us-house-2024 has no race 'PA-30'"),
        (CLEAN + "PA-08,Democart,Cai Lund\n", "Did you mean 'Democrat'"),
        (CLEAN + ",D,Cai Lund\n", "the race is missing"),
        ("race,party,name,known\nPA-07,D,Ada Rivera,2025-01-01\n", "after the election"),
        ("race,party,name,known\nPA-07,D,Ada Rivera,03/04/2024\n", "could be swapped"),
        ("race,who\nPA-07,Ada Rivera\n", "needs the columns"),
    ],
)
def test_a_fault_names_its_row_and_writes_nothing(imported, text, message):
    result, mine = imported(text)
    assert (result.status != 0, mine) == (True, None)
    assert message in result.err


def test_a_party_without_a_column_is_pointed_out(imported):
    result, mine = imported("seat,challenger,republican\nAK-1,Ada Rivera,Ben Okafor\n")
    assert mine.candidate("AK-01", "rep").name == "Ben Okafor"
    assert "No column is headed Democrats" in result.out
