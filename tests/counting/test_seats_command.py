import json

import pytest
from parliaments import country, listed, parliament

from hustings.elections import election_toml


@pytest.fixture
def seats(run, tmp_path):
    def seats(*arguments, election=None):
        file = tmp_path / "election.toml"
        election = election or listed(seats=100, threshold=0.05)
        file.write_text(election_toml(election), "utf-8")
        return run("seats", file, *arguments)

    return seats


@pytest.mark.parametrize(
    "votes",
    [
        "red=52000 blue=31000 green=4900 other=12100",
        "Reds=52,000 BLUE=31,000 greens=4,900 others=12,100",
        "red=52.000 blue=31.000 green=4.900 other=12.100",
        "red=52 blue=31 green=4,9 other=12,1",
        "red=52% blue=31% green=4.9%",
        "red=52 blue=31 green=4.9",
        "red=0.52 blue=0.31 green=0.049",
    ],
)
def test_votes_and_shares_however_typed_give_the_same_seats(seats, votes):
    status, out, _ = seats(*votes.split(), "--json")
    assert (status, json.loads(out)) == (0, {"seats": {"red": 63, "blue": 37, "green": 0}})


@pytest.mark.parametrize(
    ("votes", "message"),
    [
        ("", "Give either the national votes"),
        ("red", "like red=41200"),
        ("red=many", "like red=41200"),
        ("red=5 red=6", "each party once"),
        ("red=5 Reds=6", "given twice"),
        ("red=-5", "no number of votes"),
        ("red=nan", "will not do"),
        ("rde=5", "Did you mean 'red'"),
        ("red=0 other=5", "No party has a vote"),
        ("red=1 other=500", "No party reaches the threshold"),
        ("red=40 blue=35 green=4", "other=0 for votes, or other=21 for percentages"),
        ("red=500 --wins red=2", "only for a mixed-member election"),
    ],
)
def test_votes_that_cannot_be_counted_are_refused(seats, votes, message):
    status, _, err = seats(*votes.split())
    assert status == 2
    assert message in err


def test_national_votes_in_districts_are_called_an_estimate(seats):
    _, out, _ = seats("red=45", "blue=35", "green=20", election=parliament(districts=country()))
    assert "60 seats, and 31 for a majority" in out
    assert "an estimate" in out


def test_an_election_without_such_a_rule_is_refused(run):
    assert "no rule that turns" in run("seats", "us-president-2016", "dem=5", "rep=4").err
