"""Stacked forecasts against `solve`, and the fit of one race's scales against simulated truth."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit

from hustings import load_election, load_parameters
from hustings.evaluate.calibration import one_race
from hustings.evaluate.calibration.national import bare
from hustings.evaluate.calibration.trials import Question, Trials, trial_of
from hustings.model import solve

DAY = dt.date(2031, 5, 11)
START = load_parameters("national-starting")
OTHERS = {
    "error.size_slope": -0.03,
    "error.tail": 0.5,
    "walk.tail": 0.7,
    "parties.surprise": 0.9,
    "walk.levelling": 0.06,
    "nation.last": 0.8,
    "nation.narrows": False,
    "fundamentals.national": 0.2,
    "fundamentals.together": 0.1,
    "fundamentals.no_lean": 0.5,
}
PARLIAMENT = load_election(
    {
        "name": "invented",
        "date": DAY,
        "parties": {
            "red": {"name": "Red", "last": 0.4, "bloc": "left"},
            "blue": {"name": "Blue", "last": 0.3},
            "green": {"name": "Green", "last": 0.05, "bloc": "left"},
            "new": {"name": "New"},
        },
        "counting": {"rule": "proportional", "seats": 100, "method": "dhondt"},
    }
)
DUEL = load_election({"name": "duel", "date": DAY, "parties": {"red": "Red", "blue": "Blue"}})
SHARES = {"red": 0.3, "blue": 0.36, "green": 0.13, "new": 0.15, "other": 0.06}


def polls(shares, days=(70, 55, 41, 40)):
    ends = pd.Timestamp(DAY) - pd.to_timedelta(days, unit="D")
    about = {"race": "national", "pollster": list("abab")[: len(days)], "start": ends, "end": ends}
    blank = dict.fromkeys(["population", "mode", "sponsor"])
    return pd.DataFrame(about | {"n": 1500} | blank | shares)


@pytest.mark.parametrize("election", [PARLIAMENT, bare(PARLIAMENT), DUEL])
def test_a_trial_under_other_parameters_is_the_model_under_them(election):
    start = START.replace({"parties.bloc": 0.7, "parties.smallness": 0.4, "parties.new": 1.5})
    parameters, table = start.replace(OTHERS), polls({key: SHARES[key] for key in election.sides})
    # Stage one is held, so it must be of the same rough shares: here the polls list everyone.
    trial = trial_of(one_race.observed_on(election, table, start, DAY), election, DAY)
    parties = np.eye(len(election.sides), dtype=bool)
    questions = [Question(one, parties[-1], 0.0, 1.0) for one in parties[:-1]]
    weights, means, sds = Trials([(trial, questions)]).predictions(parameters)
    opinion = solve(election, table, parameters, DAY).opinion.select(np.arange(len(questions)))
    assert_allclose(weights[:, 0], opinion.weights, atol=1e-6)
    assert_allclose(means, opinion.means, atol=1e-6)
    assert_allclose(sds, opinion.sds, atol=1e-6)


def test_one_party_against_the_rest_is_as_the_draws_have_it():
    table, green = polls(SHARES), np.arange(5) == 2
    trial = trial_of(one_race.observed_on(PARLIAMENT, table, START, DAY), PARLIAMENT, DAY)
    posterior = solve(PARLIAMENT, table, START, DAY)
    free = posterior.opinion.select(posterior.geometry.free).draw(40_000, seed=0)
    drawn = posterior.ballots.shares(posterior.geometry.completed(free))[:, 0, 2]
    levels = [0.025, 0.2, 0.5, 0.9]
    questions = [Question(green, ~green, each, 1.0) for each in logit(np.quantile(drawn, levels))]
    assert_allclose(Trials([(trial, questions)]).ranks(START), levels, atol=0.01)


def test_the_drift_has_a_heavy_tail_only_if_asked():
    table = polls(SHARES, days=(300, 290))
    sds = {
        power: solve(PARLIAMENT, table, START.replace({"walk.tail": power}), DAY).opinion.sds[:, 0]
        for power in (0, 1)
    }
    assert sds[1][-1] > 1.15 * sds[0][-1]
    assert sds[1][0] < 0.85 * sds[0][0]


def test_the_score_of_results_recovers_the_error_and_the_walk():
    rng, error, step = np.random.default_rng(0), 0.2, 0.03
    plain = {"error.tail": 0, "walk.campaign": 1, "fundamentals.no_lean": 5}
    start, asked = START.replace(plain | {"polling.house": 0.001, "polling.house_race": 0}), []
    for days in (1, 100):
        table = polls({"red": 0.5, "blue": 0.5}, days=[days]).assign(n=100_000)
        trial = trial_of(one_race.observed_on(DUEL, table, start, DAY), DUEL, DAY)
        results = rng.normal(0, np.sqrt(error**2 + days * step**2), 2000)
        asked.append((trial, [Question(*np.eye(2, dtype=bool), each, 1.0) for each in results]))
    priors = one_race.priors_around(start, {"error.national": 0.7, "walk.national": 0.7})
    found = one_race.with_values(start, one_race.fit_results(Trials(asked), start, priors))
    assert found.error.variance**0.5 == pytest.approx(error, rel=0.06)
    assert found.walk.variance**0.5 == pytest.approx(step, rel=0.06)
    assert found.error.race == pytest.approx(found.error.national / 2)
