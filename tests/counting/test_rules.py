import numpy as np
import pandas as pd
import pytest
from apportionment.methods import compute
from parliaments import PARTIES, country, listed, mixed, parliament

from hustings import InputError
from hustings.counting import count_districts, count_votes


def counted(election):
    """The count of the election's own table."""
    rows = [
        {"district": code, "top other": row.top_other, **row.votes}
        | {f"{key} first": votes for key, votes in row.first.items()}
        for code, row in election.counting.districts.items()
    ]
    return count_districts(election, pd.DataFrame(rows))


def seats(count):
    return list(count.seats.values())


def test_the_threshold_is_of_all_valid_votes_and_exactly_it_is_enough():
    election = listed(seats=100, threshold=0.04)
    votes = {"red": 0.5, "blue": 0.26, "green": 0.04, "other": 0.2}
    assert count_votes(election, votes).seats == {"red": 63, "blue": 32, "green": 5}
    assert seats(count_votes(election, votes | {"other": 0.2001})) == [66, 34, 0]


def test_a_party_may_have_a_threshold_of_its_own():
    election = listed(seats=100, threshold=0.05, thresholds={"blue": 0.08, "green": 0})
    assert seats(count_votes(election, {"red": 910, "blue": 70, "green": 20})) == [98, 0, 2]


NORTH = {"seats": 10, "votes": {"red": 500, "blue": 290, "green": 210}}
SOUTH = {"seats": 10, "votes": {"red": 5000, "blue": 3900, "green": 100}}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, [11, 7, 2]),
        ({"district_threshold": 0.25}, [12, 8, 0]),
        ({"threshold": 0.04}, [12, 8, 0]),
        ({"threshold": 0.04, "waiver_share": 0.12}, [11, 7, 2]),
        # The Greens keep their two, and 28 are shared between 5,500 and 4,190.
        ({"threshold": 0.04, "levelling": 10, "threshold_for": "levelling"}, [16, 12, 2]),
        ({"threshold": 0.04, "levelling": 10}, [17, 13, 0]),
        # Their share of 30 is one seat.
        ({"levelling": 10, "method": "sainte-lague"}, [16, 12, 2]),
        ({"levelling": 10, "method": "sainte-lague", "overhang": "removed"}, [16, 13, 1]),
        ({"levelling": 10, "method": "sainte-lague", "overhang": "added"}, [16, 13, 2]),
        (
            {"levelling": 80, "threshold": 0.04, "threshold_for": "levelling", "waiver_wins": 1}
            | {"levelling_method": "largest-remainder"},
            [55, 42, 3],
        ),
    ],
)
def test_districts_of_several_seats_with_thresholds_and_levelling(keys, expected):
    assert seats(counted(listed(districts={"n": NORTH, "s": SOUTH}, **keys))) == expected


@pytest.mark.parametrize(
    ("keys", "expected"),
    [({}, {"red": 5, "blue": 5}), ({"overhang": "removed"}, {"red": 5, "blue": 6, "green": -1})],
)
def test_levelling_seats_are_told_apart_from_the_districts(keys, expected):
    # The districts give 11, 7 and 2, and the Greens' share of all 30 is one seat.
    rule = {"levelling": 10, "levelling_method": "sainte-lague"} | keys
    assert counted(listed(districts={"n": NORTH, "s": SOUTH}, **rule)).levelling == expected


def test_a_district_in_which_no_list_stands_still_fills_its_seat():
    election = listed(districts={"n": NORTH, "isles": {"votes": {"other": 90}}})
    assert counted(election).seats == {"red": 5, "blue": 3, "green": 2, "other": 1}


def test_one_district_waives_the_threshold_and_overhang_enlarges_the_house():
    election = mixed(seats=100, threshold=0.05, waiver_wins=1, overhang="added")
    votes = {"red": 580, "blue": 400, "green": 20}
    assert seats(count_votes(election, votes)) == [59, 41, 0]
    assert seats(count_votes(election, votes, wins={"green": 1})) == [58, 40, 2]
    assert seats(count_votes(election, votes, wins={"green": 5})) == [58, 40, 5]
    assert seats(count_votes(election, votes, wins={"other": 2})) == [58, 40, 0, 2]


def enlarged(votes, wins, people, nominal, partly):
    """The German laws of 2013 and 2020, by adding one seat at a time."""
    allotted = compute("saintelague", people, nominal)
    first = np.array(
        [compute("saintelague", v.tolist(), n) for v, n in zip(votes, allotted, strict=True)]
    )
    floor = np.maximum(first, wins).sum(axis=0)
    if partly:
        floor = np.maximum(wins, np.ceil((wins + first) / 2)).sum(axis=0).clip(first.sum(axis=0))
    for size in range(nominal, 10 * nominal):
        shared = np.array(compute("saintelague", votes.sum(axis=0).tolist(), size))
        if (shared >= first.sum(axis=0)).all() and (floor - shared).clip(0).sum() <= 3 * partly:
            return np.maximum(shared, floor).tolist()
    raise AssertionError


@pytest.mark.parametrize("overhang", ["compensated", "partly-compensated"])
def test_the_house_grows_as_a_slow_count_says(overhang):
    sizes = set()
    for seed in range(8):
        people = {"r0": 300, "r1": 340, "r2": 410}
        election = mixed(
            seats=80, overhang=overhang, population=people, districts=country(60, 3, seed)
        )
        rows = election.counting.districts.values()
        votes = np.array([[row.votes[key] for key in PARTIES] for row in rows]).reshape(20, 3, 3)
        wins = (votes == votes.max(axis=2, keepdims=True)).sum(axis=0)
        expected = enlarged(votes.sum(0), wins, list(people.values()), 80, "partly" in overhang)
        assert seats(counted(election)) == expected
        sizes.add(sum(expected))
    assert len(sizes) > 3


def test_the_house_does_not_grow_without_end():
    district = {"votes": {"red": 10**9, "green": 1}, "first": {"red": 1, "green": 2}}
    count = counted(mixed(seats=10, overhang="compensated", districts={"d": district}))
    assert seats(count) == [50, 0, 1]


def test_winners_without_cover_from_list_votes_are_unseated_weakest_first():
    votes = {"red": 40, "blue": 60, "green": 0}
    firsts = [{"red": red, "blue": 100 - red, "green": 0} for red in (70, 51, 60)]
    firsts.append({"red": 20, "blue": 30, "green": 50})
    districts = {f"d{at}": {"votes": votes, "first": first} for at, first in enumerate(firsts)}
    count = counted(mixed(seats=5, threshold=0.05, overhang="removed", districts=districts))
    assert (seats(count), count.unseated) == ([2, 3, 0], ("d1", "d3"))


def test_a_party_that_polls_as_one_faces_the_threshold_as_two():
    lists = {
        "north": {"name": "North", "within": "blue", "last": 0.3},
        "south": {"name": "South", "within": "blue", "last": 0.06},
    }
    election = listed(seats=100, threshold=0.05, lists=lists)
    assert count_votes(election, {"red": 64, "blue": 36}).lists == {"north": 30, "south": 6}
    assert count_votes(election, {"red": 76, "blue": 24}).lists == {"north": 21, "south": 0}
    assert count_votes(election, {"red": 76, "north": 19, "south": 5}).seats["blue"] == 24
    with pytest.raises(InputError, match="north is a part of blue"):
        count_votes(election, {"blue": 3, "north": 2})


def test_pooled_others_never_win_but_the_strongest_of_them_may():
    districts = {
        "pooled": {"votes": {"red": 30, "blue": 25, "other": 45}, "top_other": 20},
        "lone": {"votes": {"red": 30, "blue": 25, "other": 45}, "top_other": 40},
        "tied": {"votes": {"blue": 50, "green": 50}},
        "chair": {"votes": {"green": 20}, "settled": "speaker"},
    }
    election = parliament(districts=districts, lists={"speaker": {"name": "Speaker"}})
    winners = {"pooled": "red", "lone": "other", "tied": "blue", "chair": "speaker"}
    assert counted(election).winners == winners
    assert election.total_seats == 4


def test_held_seats_join_the_house():
    election = listed(seats=10, held={"green": 1, "none": 3})
    assert election.total_seats == 14
    assert seats(count_votes(election, {"red": 60, "blue": 40})) == [6, 4, 1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rule": "STV"}, "cannot count the single transferable vote.*shares of the vote"),
        ({"method": "single transferable vote"}, "cannot count the single transferable vote"),
        ({"rule": "instant-runoff"}, "cannot count the instant runoff"),
        ({"method": None, "seats": 9}, "add method"),
        ({}, "add `seats`"),
        ({"seats": 9, "threshold": 5}, "for 5%, write 0.05"),
        ({"seats": 9, "first_divisor": 1.4}, 'needs method = "sainte-lague"'),
        ({"seats": 9, "levelling": 2}, "`levelling` needs `districts`"),
        ({"seats": 9, "thresholds": {"gren": 0}}, "Did you mean 'green'"),
        ({"seats": 9, "lists": {"isles": {"name": "Isles"}}}, "give its `last`"),
        ({"seats": 25, "districts": {"n": NORTH, "s": SOUTH}}, "the districts have 20"),
        ({"rule": "plurality", "method": None, "districts": {"n": NORTH}}, "has one seat"),
        ({"rule": "plurality", "seats": 9}, "`method` has no meaning"),
        ({"districts": {"n": NORTH}, "unpolled": ["Isles"]}, "counting.unpolled"),
        ({"districts": {"n": {"votes": {"red": -1}}}}, "Write a number of votes"),
    ],
)
def test_a_rule_that_cannot_be_counted_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        listed(**keys)


def test_a_method_may_be_spelled_as_in_print():
    assert listed(seats=9, method="Sainte-Laguë").counting.method == "sainte-lague"
    assert listed(seats=9, method="D’Hondt").counting.method == "dhondt"
