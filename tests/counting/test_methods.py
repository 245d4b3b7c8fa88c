import numpy as np
import pytest
from apportionment import methods

from hustings.counting import apportion

ORACLE = [
    ("dhondt", 1, "dhondt"),
    ("sainte-lague", 1, "saintelague"),
    ("sainte-lague", 1.4, "modified_saintelague"),
    ("largest-remainder", 1, "largest_remainder"),
]


@pytest.mark.parametrize(("method", "first", "theirs"), ORACLE)
@pytest.mark.parametrize("parties", [2, 5, 14])
def test_random_votes_get_the_seats_that_another_library_gives(method, first, theirs, parties):
    rng = np.random.default_rng(parties)
    votes = (rng.dirichlet(np.full(parties, 0.6), size=150).T * 5e6).astype(int)
    votes[-1, :20] = 0
    sizes = rng.choice([1, 2, 3, 7, 30, 150], size=150)
    expected = [
        methods.compute(theirs, each.tolist(), int(size))
        for each, size in zip(votes.T, sizes, strict=True)
    ]
    assert apportion(votes, sizes, method, first_divisor=first).T.tolist() == expected


@pytest.mark.parametrize(("method", "first", "theirs"), ORACLE[:3])
def test_a_tie_goes_to_the_party_listed_first(method, first, theirs):
    rng = np.random.default_rng(1)
    votes, sizes = rng.integers(1, 7, size=(4, 300)) * 7, rng.integers(1, 12, size=300)
    expected = [
        methods.compute(theirs, each.tolist(), int(size), fractions=True)
        for each, size in zip(votes.T, sizes, strict=True)
    ]
    assert apportion(votes, sizes, method, first_divisor=first).T.tolist() == expected


def test_equal_remainders_go_to_the_party_listed_first():
    assert apportion([35, 28, 35, 14], 5, "largest-remainder").tolist() == [2, 1, 1, 1]
    assert apportion([10, 40, 70], 4, "largest-remainder").tolist() == [1, 1, 2]


def test_a_higher_first_divisor_keeps_out_a_small_party():
    assert apportion([89, 11], 5, "sainte-lague").tolist() == [4, 1]
    assert apportion([89, 11], 5, "sainte-lague", first_divisor=1.2).tolist() == [5, 0]


@pytest.mark.parametrize("method", ["dhondt", "sainte-lague", "largest-remainder"])
def test_no_votes_and_no_seats_fill_nothing(method):
    assert apportion([[0, 5], [0, 3]], [4, 0], method).tolist() == [[0, 0], [0, 0]]
