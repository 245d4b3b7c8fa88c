"""Past winners, counted by the built-in rules, against the chambers that really met."""

import pytest

from hustings.elections import count_seats, load_election, outcomes
from hustings.us import congress

pytestmark = pytest.mark.usefixtures("data_folder")


def seats(office, year):
    election = load_election(f"us-{office}-{year}")
    winners = congress.results(office, year)["winner"]
    shares = [[float(winners[race] == side) for side in election.sides] for race in election.races]
    return election, count_seats(election, [shares])


@pytest.mark.parametrize(
    ("office", "year", "expected"),
    [
        ("senate", 2018, [47, 53]),
        ("senate", 2020, [50, 50]),
        ("senate", 2022, [51, 49]),
        ("senate", 2024, [47, 53]),
        ("house", 2018, [235, 200]),
        ("house", 2020, [222, 213]),
        ("house", 2022, [213, 222]),
        ("house", 2024, [215, 220]),
        ("governor", 2018, [23, 27]),
        ("governor", 2020, [23, 27]),
        ("governor", 2022, [24, 26]),
        ("governor", 2024, [23, 27]),
    ],
)
def test_winners_make_the_actual_chamber(office, year, expected):
    election, counted = seats(office, year)
    assert counted.tolist() == [expected + [0] * (len(election.sides) - 2)]


def test_the_tied_senate_of_2020_follows_the_president():
    election, counted = seats("senate", 2020)
    assert outcomes(election, counted).tolist() == ["tie"]
    assert outcomes(election, counted, president="dem").tolist() == ["dem"]


def test_the_house_of_2018_met_without_north_carolinas_ninth():
    table = congress.results("house", 2018).drop("US")
    assert table.drop("NC-09")["winner"].value_counts().to_dict() == {"dem": 235, "rep": 199}
    assert table.loc["NC-09", "share"] == pytest.approx(138341 / (138341 + 139246))
    # Bishop won the second election; Harris, never seated, was no incumbent when he ran again.
    assert load_election("us-house-2020").races["NC-09"].incumbent.value == "rep"
    assert load_election("us-house-2024").races["NC-08"].incumbent.value == "none"


@pytest.mark.parametrize(
    ("year", "republicans"),
    [(1994, 230), (1998, 223), (2002, 229), (2006, 202), (2010, 242), (2014, 247), (2016, 241)],
)
def test_earlier_houses(year, republicans):
    assert (congress.results("house", year).drop("US")["winner"] == "rep").sum() == republicans
