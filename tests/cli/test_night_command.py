import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hustings import load_election
from hustings.cli.night import app
from hustings.cli.night_polls import Tie, parse_ties

CHAMBER = """name = "{}"
date = 2030-11-05
parties = {{ blue.name = "Blues", gold.name = "Golds" }}
races = {{ a.prior = {{ share = 0.5, sd = 0.05 }}, b.prior = {{ share = 0.5, sd = 0.05 }} }}
"""


@pytest.mark.slow
def test_ties_are_in_words_and_a_forecasts_files_are_left_alone(tmp_path):
    files = [tmp_path / f"{name}.toml" for name in ("upper", "lower")]
    for file in files:
        file.write_text(CHAMBER.format(file.stem))
    (tmp_path / "outcome.csv").write_text("a forecast's")
    result = CliRunner().invoke(app, [*map(str, files), "--out", str(tmp_path)])
    assert ["A", "tie", "A", "tie"] in [line.split()[:-1] for line in result.stdout.splitlines()]
    assert (tmp_path / "outcome.csv").read_text() == "a forecast's"
    assert (tmp_path / "night_outcome.csv").read_text().startswith("election,party,win")
    assert json.loads((tmp_path / "night.json").read_text())["elections"] == ["upper", "lower"]


NIGHT = ("night", "us-president-2024", "us-senate-2024", "--as-of", "2024-10-25")
HEADER = "state,pollster,date,n,Democrat,Republican\n"


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("top.csv").write_text(HEADER + "NV,Ash,2024-10-01,700,44,49\nNV,Elm,2024-10-08,700,45,48")
    Path("seat=1.csv").write_text(HEADER + "NV,Yew,2024-10-03,700,53,41")
    Path("named.csv").write_text("state,pollster,date,n,Harris,Trump\nNV,Oak,2024-10-05,700,46,48")


def polls_used(ran):
    assert ran.status == 0, ran.err
    return [int(number) for number in re.findall(r"\((\d+) polls?\)", ran.out)]


@pytest.mark.slow
@pytest.mark.parametrize("others", [[], ["--polls", "us-senate-2024=seat=1.csv"]])
def test_a_file_that_names_no_office_is_refused(run, files, others):
    status, out, err = run(*NIGHT, "--polls", "top.csv", *others)
    assert (status, out) == (2, "")
    assert "top.csv does not say which office" in err
    assert "--polls us-senate-2024=FILE" in err


@pytest.mark.slow
def test_a_tied_file_goes_to_its_election_alone(run, files):
    senate = f"--polls=US-Senate-2024={Path('seat=1.csv').resolve()}"
    assert polls_used(run(*NIGHT, "--polls=us-president-2024=top.csv", senate)) == [2, 1]


@pytest.mark.slow
def test_a_file_for_all_is_read_beside_a_tied_one(run, files):
    rows = "President,NV,Ash,2024-10-01,700,44,49\nSenate,NV,Ash,2024-10-01,700,53,41"
    Path("both.csv").write_text(f"office,{HEADER}{rows}")
    assert polls_used(run(*NIGHT, "--polls=both.csv", "--polls=us-senate-2024=seat=1.csv")) == [
        1,
        2,
    ]


@pytest.mark.slow
def test_rows_that_name_the_candidates_need_no_tie(run, files):
    answers = ["Harris,DEM,46", "Trump,REP,48", "Rosen,DEM,50", "Brown,REP,43"]
    rows = [f"{n // 2},NV,Ash,2024-10-01,700,{answer}" for n, answer in enumerate(answers)]
    header = "question_id,state,pollster,date,n,candidate,party,pct"
    Path("long.csv").write_text("\n".join([header, *rows]))
    assert polls_used(run(*NIGHT, "--polls=long.csv")) == [1, 1]


@pytest.mark.slow
def test_an_office_column_needs_no_tie(run, files):
    rows = "President,NV,Ash,2024-10-01,700,44,49\nSenate,NV,Ash,2024-10-01,700,53,41"
    Path("year=2024.csv").write_text(f"office,{HEADER}{rows}")
    assert polls_used(run(*NIGHT, "--polls", "year=2024.csv")) == [1, 1]


@pytest.mark.slow
def test_the_generic_ballot_serves_congress_and_not_the_president(run, files):
    Path("generic.csv").write_text(HEADER + "US,Ash,2024-10-01,900,47,46")
    congress = ("night", "us-senate-2024", "us-governor-2024", "--polls", "generic.csv")
    assert polls_used(run(*congress)) == [1, 1]
    assert "does not say which office" in run(*NIGHT, "--polls", "generic.csv").err


@pytest.mark.slow
def test_elections_of_ones_own_share_a_file_only_if_their_races_differ(run, files):
    Path("upper.toml").write_text(CHAMBER.format("upper"))
    Path("lower.toml").write_text(CHAMBER.format("lower"))
    Path("a.csv").write_text("race,pollster,date,n,blue,gold\na,Ash,2030-10-01,700,50,45")
    night = ("night", "upper.toml", "lower.toml", "--as-of", "2030-10-25", "--polls")
    assert "does not say which office" in run(*night, "a.csv").err
    assert polls_used(run(*night, "lower=a.csv")) == [0, 1]
    Path("lower.toml").write_text(CHAMBER.format("lower").replace("a.prior", "c.prior"))
    assert polls_used(run(*night, "a.csv", "--skip-bad")) == [1, 0]


@pytest.mark.parametrize(
    ("entry", "tie"),
    [
        (r"C:\polls\a=b.csv", Tie(r"C:\polls\a=b.csv")),
        (r"us-senate-2024=C:\polls\a=b.csv", Tie(r"C:\polls\a=b.csv", "us-senate-2024")),
        ("https://example.org/pub?output=csv", Tie("https://example.org/pub?output=csv")),
        (
            "us-senate-2024=https://example.org/?a=b",
            Tie("https://example.org/?a=b", "us-senate-2024"),
        ),
        (r"D:\x=1\mine.toml=-", Tie("-", r"D:\x=1\mine.toml")),
    ],
)
def test_paths_and_addresses_keep_their_signs(entry, tie):
    elections = {
        "us-senate-2024": load_election("us-senate-2024"),
        r"D:\x=1\mine.toml": load_election("us-president-2024"),
    }
    assert parse_ties([entry], elections) == [tie]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("us-senat-2024=top.csv", "Did you mean 'us-senate-2024'"),
        ("us-senate-2024=", "after the ="),
        ("us-senate-2024=absent.csv", "no file absent.csv"),
        ("us-senate-2024=named.csv", "named.csv"),
        ("named.csv", "tie it to that one"),
        ("-", "only once"),
    ],
)
def test_a_tie_that_cannot_be_right(run, files, entry, message):
    status, _, err = run(*NIGHT, "--polls", entry)
    assert status == 2
    assert message in err
