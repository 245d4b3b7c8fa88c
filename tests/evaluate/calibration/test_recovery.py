import datetime as dt

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from simulation import invent_election, simulate

from hustings import Election, load_parameters
from hustings.evaluate.calibration.hyperpriors import FUNDAMENTALS, weak_priors
from hustings.evaluate.calibration.learning import History, learn, lessons_of
from hustings.evaluate.calibration.likelihoods import of_results
from hustings.evaluate.calibration.nation import fit_nation
from hustings.evaluate.calibration.national_error import Misses, fit_national_error
from hustings.evaluate.calibration.past import Past
from hustings.evaluate.calibration.search import maximise

pytestmark = pytest.mark.slow

START = load_parameters("starting")
# All far from where the priors are centred.
TRUTH = {
    "walk.national": 0.006,
    "walk.race": 0.014,
    "error.national": 0.09,
    "error.similar": 0.065,
    "error.race": 0.06,
    "error.lean_slope": -0.15,
    "fundamentals.race": 0.15,
    "fundamentals.similar": 0.05,
    "fundamentals.lean": 1.1,
    "fundamentals.earlier_lean": -0.1,
    "polling.design_effect": 1.7,
    "polling.noise": 0.065,
    "polling.house": 0.1,
    "polling.house_race": 0.06,
    "polling.registered": 0.07,
}


def test_calibration_recovers_simulated_truth():
    truth, history = START.replace(TRUTH | {"polling.population": 0.02}), []
    for cycle in range(14):
        election = invent_election(24, seed=cycle, date=dt.date(1950 + 4 * cycle, 11, 1))
        history.append(Past(election, *simulate(election, truth, polls=450, firms=8, seed=cycle)))
    fixed = ["error.persistence"]
    learned = learn(History(history), name="test", fixed=fixed, half_life=np.inf)

    for name, value in TRUTH.items():
        error = learned.uncertainty[name]
        assert abs(learned.get(name) - value) < 3 * error, name
        assert abs(learned.get(name) - value) < abs(START.get(name) - value), name
    assert learned.fitted_on == tuple(past.election.name for past in history)
    assert learned.known > history[-1].election.date


def test_a_predictors_weight_is_learned_from_past_results():
    history, random = [], np.random.default_rng(0)
    for cycle in range(3):
        plain = invent_election(40, seed=cycle, date=dt.date(1950 + 4 * cycle, 11, 1))
        shares, ratings = simulate(plain, START, seed=cycle)[1], random.integers(-3, 4, 40)
        document = plain.model_dump(exclude_defaults=True) | {"predictors": {"rating": {}}}
        for race, rating in zip(document["races"].values(), ratings, strict=True):
            race["traits"] = {"rating": rating}
        shares.iloc[:40] = expit(logit(shares.iloc[:40]) + 4 * 0.02 * ratings)
        history.append(Past(Election.model_validate(document), None, shares))
    learned = learn(History(history), name="test")
    assert learned.predictors["rating"] == pytest.approx(0.02, abs=0.004)


def test_learning_one_election_at_a_time_agrees_with_fitting_all_at_once():
    truth, history = START.replace(TRUTH), []
    for cycle in range(6):
        election = invent_election(40, seed=cycle, date=dt.date(1950 + 4 * cycle, 11, 1))
        history.append(Past(election, None, simulate(election, truth, seed=cycle)[1]))
    priors = weak_priors(FUNDAMENTALS, START, frozenset())
    at_once = maximise(lambda trial: sum(of_results(p, trial) for p in history), START, priors)
    in_turn = lessons_of(history, START, half_life=np.inf)[-1].beliefs
    assert in_turn.keys() == at_once.keys()
    for name, belief in at_once.items():
        assert belief.moved(-0.6) < in_turn[name].value < belief.moved(0.6), name
        assert in_turn[name].sd == pytest.approx(belief.sd, rel=0.4), name


def test_a_few_quiet_years_are_drawn_toward_other_records_and_many_are_not():
    random = np.random.default_rng(0)

    def misses(sd, count):
        return Misses(random.normal(0, np.hypot(sd, 0.01), count), np.full(count, 0.01**2))

    def median(own, *others):
        return fit_national_error(own, others, START, frozenset())["error.national"].value

    few, others = misses(0.03, 3), [misses(0.09, 50) for _ in range(3)]
    assert median(few) + 0.015 < median(few, *others) < 0.09
    assert median(misses(0.03, 300), *others) == pytest.approx(0.03, rel=0.12)


def national_years(count, rng):
    years = pd.DataFrame(
        {"approval": rng.normal(0, 20, count), "growth": rng.uniform(-3, 8, count)}
    )
    signal = -0.05 + 0.004 * years.approval + 0.015 * years.growth
    return years.assign(share=expit(signal + rng.normal(0, 0.07, count)))


def test_the_national_regression_recovers_simulated_truth():
    fitted = START.replace(fit_nation(national_years(150, np.random.default_rng(0)), START))
    assert fitted.nation.approval.effect == pytest.approx(0.004, abs=0.0009)
    assert fitted.nation.growth.effect == pytest.approx(0.015, abs=0.005)
    assert fitted.fundamentals.national == pytest.approx(0.07, abs=0.012)
    assert fitted.nation.running == 0


def test_a_freak_quarter_does_not_stretch_the_fitted_range():
    years = national_years(18, np.random.default_rng(0))
    years.loc[17, "growth"] = -28
    assert fit_nation(years, START)["nation.growth"]["low"] == years.growth[:17].min()
