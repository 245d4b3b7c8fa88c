import numpy as np
import pytest
from invented import invented
from parliaments import listed

from hustings.forecasts.what_if import read_given
from hustings.forecasts.what_if.pool import pooled


@pytest.mark.slow
def test_every_combination_has_enough_draws_and_its_own_chance():
    forecast = invented("thresholds")
    ways = [[f"{party}=clears", f"{party}=misses"] for party in ("green", "gold")]
    stated = [["national=red", "national=blue"], *ways]
    choices = [read_given(forecast.election, each, None) for each in stated]
    pool = pooled(forecast.posterior, (), forecast.joint, choices, worth=1000)
    assert pool.weights.sum() == pytest.approx(1, abs=0.005)
    for combination in np.ndindex(2, 2, 2):
        weights = pool.weights * (pool.met == combination).all(axis=1)
        answer = forecast.given([own[at] for own, at in zip(stated, combination, strict=True)])
        seats = answer.joint.seats
        assert weights.sum() ** 2 / (weights @ weights) > 950
        assert weights.sum() == pytest.approx(answer.scenario.chance, rel=0.12)
        gaps = np.average(pool.seats, axis=0, weights=weights) - seats.mean(axis=0)
        assert (np.abs(gaps) <= 4.5 * seats.std(axis=0) / np.sqrt(950) + 0.05).all()


def test_a_party_with_the_code_of_the_only_race_can_miss_the_threshold():
    election = listed({"national": "National", "labour": "Labour"}, seats=120, threshold=0.05)
    (condition,) = read_given(election, "national=misses", None)
    assert (condition.party, condition.high) == ("national", 0.05)
