import numpy as np
import pandas as pd
import pytest
from parliaments import PARTIES, country, listed, mixed, parliament

from hustings.counting import SwingScales, count_votes, draw_seats, learn_swing, reach
from hustings.counting.swing import Noise, Swing

STILL = SwingScales(**dict.fromkeys(SwingScales.model_fields, 0))


def drawn(election, shares, scales=STILL, draws=1):
    shares = np.tile(np.atleast_2d(shares), (draws, 1, 1))
    return draw_seats(election, shares, scales, np.random.default_rng(0))


def district_shares(election, shares, scales=STILL, draws=1):
    """`[list, district, draw]`."""
    districts = drawn(election, shares, scales, draws).districts
    ballots = districts.ballots
    found = np.zeros((len(ballots.keys), *districts.shares.shape[1:]))
    np.put_along_axis(found, ballots.lists[..., None], districts.shares, axis=0)
    return dict(zip(ballots.keys, found, strict=True))


def last_votes(districts):
    return pd.DataFrame([row["votes"] for row in districts.values()]).fillna(0)


def test_last_times_vote_gives_last_times_districts():
    last = last_votes(country())
    found = district_shares(parliament(districts=country()), last.sum() / last.to_numpy().sum())
    assert found["red"][:, 0] == pytest.approx(last["red"] / last.sum(axis=1), abs=1e-5)


def test_the_swing_lies_between_uniform_and_proportional():
    last = last_votes(country())
    before = last["red"] / last.sum(axis=1)
    after = district_shares(parliament(districts=country()), [0.25, 0.45, 0.25, 0.05])["red"][:, 0]
    strong, weak = before.idxmax(), before.idxmin()
    assert before[strong] - after[strong] > before[weak] - after[weak]
    assert after[strong] / before[strong] > after[weak] / before[weak]


def test_noisy_districts_add_up_to_the_drawn_vote_even_far_from_the_last():
    election, rng = parliament(districts=country()), np.random.default_rng(0)
    shares = rng.dirichlet([1, 1, 1, 0.3], size=400).T
    swing = Swing(election, election.sides, SwingScales())
    local, by_area = swing.votes(shares[None], Noise(rng, 400 * swing.noise_needed))
    assert by_area.sum(axis=1)[[0, 1, 2, 4]] == pytest.approx(shares, abs=1e-5)
    assert local.sum(axis=0) / swing.lists.weights[:, None] == pytest.approx(1, abs=0.03)


def test_districts_of_one_region_miss_together():
    scales = STILL.model_copy(update={"regional": 0.04, "local": 0.02})
    red = district_shares(parliament(districts=country()), [0.4, 0.37, 0.19, 0.04], scales, 2000)
    together = np.corrcoef(red["red"])
    assert together[0, 6] > 0.6
    assert together[0, 1] < 0


def test_a_regional_party_stays_in_its_region_and_a_new_one_stands_everywhere():
    districts = country()
    for row in districts.values():
        row["votes"] |= {"isles": 9000} if row["region"] == "r0" else {}
    election = parliament(PARTIES | {"isles": "Isles", "new": "New"}, districts=districts)
    found = district_shares(election, [0.3, 0.3, 0.17, 0.08, 0.12, 0.03])
    assert not found["isles"][1::6].any()
    assert found["isles"][::6].mean() == pytest.approx(0.08 / reach(election)["isles"], abs=0.02)
    assert found["new"].mean() == pytest.approx(0.12, abs=0.01)
    assert found["new"].min() > 0.05


def test_a_new_party_may_take_anothers_map():
    keys = {"districts": country(), "like": {"new": "green"}}
    election = parliament(PARTIES | {"new": "New"}, **keys)
    found = district_shares(election, [0.36, 0.33, 0.14, 0.14, 0.03])
    assert found["new"] == pytest.approx(found["green"], abs=1e-4)


def test_a_new_party_does_not_inherit_a_candidates_following():
    votes = {"red": 450, "blue": 450, "green": 100}
    districts = {
        "star": {"votes": votes, "first": {"red": 200, "blue": 200, "green": 600}},
        "plain": {"votes": votes, "first": votes},
    }
    election = mixed(PARTIES | {"new": "New"}, seats=9, districts=districts, like={"new": "green"})
    new = district_shares(election, [0.41, 0.41, 0.09, 0.09, 0])["new"]
    assert new[:, 0] == pytest.approx(0.09, abs=0.01)


def test_a_party_may_stand_where_it_did_not():
    districts = country()
    districts["d0"]["votes"]["green"], districts["d1"]["votes"]["green"] = "new", 0
    green = district_shares(parliament(districts=districts), [0.4, 0.37, 0.19, 0.04])["green"]
    assert 0.1 < green[0, 0] < 0.25
    assert green[1, 0] == 0


def test_unpolled_lists_and_regions_do_not_follow_the_polls():
    districts = country()
    districts["far"] = {"region": "Overseas", "votes": {"red": 100, "blue": 120}}
    districts["d0"]["votes"] = {"red": 9000, "blue": 9000, "local": 22_000}
    lists = {"local": {"name": "Locals"}}
    election = parliament(districts=districts, lists=lists, unpolled=["Overseas"])
    for other in (0.001, 0.2):
        found = district_shares(election, [0.55, 0.25 - other, 0.2, other])
        assert found["blue"][-1, 0] == pytest.approx(120 / 220)
        assert 0.45 < found["local"][0, 0] < 0.7


def test_each_region_follows_its_own_race():
    races = {"r0": {"weight": 1}, "r1": {"weight": 1}}
    election = parliament(top={"races": races, "partition": True}, districts=country(regions=2))
    shares = [[0.6, 0.2, 0.16, 0.04], [0.2, 0.6, 0.16, 0.04], [0.4, 0.4, 0.16, 0.04]]
    red = district_shares(election, shares)["red"]
    assert [red[::2].mean(), red[1::2].mean()] == pytest.approx([0.6, 0.2], abs=0.01)


def test_first_votes_keep_their_gap_to_list_votes():
    votes, first = {"red": 400, "blue": 420, "green": 180}, {"red": 520, "blue": 420, "green": 60}
    election = mixed(seats=9, districts={"d": {"votes": votes, "first": first}})
    assert count_votes(election, {"red": 38, "blue": 44, "green": 18}).winners == {"d": "red"}
    assert count_votes(election, {"red": 30, "blue": 52, "green": 18}).winners == {"d": "blue"}


@pytest.mark.parametrize(
    "election",
    [
        parliament(districts=country()),
        listed(seats=99, threshold=0.1, method="largest-remainder"),
        listed(districts=country(12, seats=5), district_threshold=0.05),
        listed(districts=country(12, seats=5), threshold=0.1, waiver_share=0.12, levelling=9),
        mixed(seats=120, threshold=0.1, overhang="removed", districts=country()),
        mixed(seats=90, threshold=0.1, waiver_wins=3, overhang="compensated", districts=country()),
    ],
)
def test_draws_without_noise_are_counted_as_given_votes_are(election):
    shares = np.random.default_rng(3).dirichlet([9, 9, 3, 1], size=12)
    seats = draw_seats(election, shares[:, None], STILL, np.random.default_rng(0)).seats
    counts = [count_votes(election, dict(zip(election.sides, s, strict=True))) for s in shares]
    given = np.array([[count.seats[key] for key in PARTIES] for count in counts])
    # Draws are solved less closely, which can tip a near tie.
    assert (seats[:, :3] == given).all(axis=1).sum() >= 10
    noisy = draw_seats(election, shares[:, None], SwingScales(), np.random.default_rng(0)).seats
    assert noisy.sum(axis=1).min() >= election.total_seats
    assert election.counting.can_grow or noisy.sum(axis=1).max() == election.total_seats
    assert not noisy[:, 3].any()


def test_assumed_wins_are_drawn_with_their_chances():
    keys = {"threshold": 0.05, "waiver_wins": 1, "overhang": "added"}
    election = mixed(seats=100, assumed_wins={"green": [0.5, 0.4]}, **keys)
    found = drawn(election, [0.5, 0.46, 0.03, 0.01], draws=4000)
    assert found.qualifies[:, 2].mean() == pytest.approx(1 - 0.5 * 0.6, abs=0.03)


@pytest.mark.slow
def test_learning_recovers_the_noise_of_simulated_elections():
    election = parliament(districts=country(300, 15))
    truth = SwingScales(regional=0.02, local=0.035, slope=0.1, fade=0.2)
    found = district_shares(election, [0.36, 0.38, 0.22, 0.04], truth, 20)
    columns = {key: found[key] for key in PARTIES} | {"other": found["(pooled)"]}
    tables = [
        pd.DataFrame(
            {key: (40_000 * shares[:, at]).round() for key, shares in columns.items()}
        ).assign(district=list(election.counting.districts))
        for at in range(20)
    ]
    learned = learn_swing([(election, table) for table in tables], default=STILL)
    for name in ("regional", "local", "slope", "fade"):
        assert getattr(learned, name) == pytest.approx(getattr(truth, name), rel=0.25), name
    assert learned.local_large == 0


def test_an_unpolled_lists_odds_move_as_much_as_regional_parties_have():
    districts = country()
    for code in ("d0", "d1"):
        districts[code]["votes"] = {"red": 10_000, "blue": 10_000, "local": 20_000}
    districts["far"] = {"region": "Overseas", "votes": {"red": 100, "isles": 120}}
    lists = {"local": {"name": "Locals"}, "isles": {"name": "Islanders"}}
    election = parliament(districts=districts, lists=lists, unpolled=["Overseas"])
    scales = STILL.model_copy(update={"surge": SwingScales().surge})
    found = district_shares(election, [0.4, 0.35, 0.15, 0.1], scales, 2000)
    odds = np.log(found["local"][0] / (1 - found["local"][0]))
    assert odds.std() == pytest.approx(0.36, rel=0.1)
    assert found["isles"][-1].std() < 1e-6


def test_an_unpolled_list_is_not_sure_of_its_last_share_without_districts():
    lists = {"local": {"name": "Locals", "last": 0.05}}
    election = listed(seats=100, threshold=0.04, lists=lists)
    clears = drawn(election, [0.4, 0.3, 0.15, 0.15], SwingScales(), 4000).clears
    # The logistic distribution with an sd of 0.36, above logit(0.04) - logit(0.05).
    assert clears[:, election.seated.index("local")].mean() == pytest.approx(0.765, abs=0.03)
