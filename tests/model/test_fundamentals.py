import datetime as dt

import numpy as np
import pytest
from scipy.special import expit, logit
from simulation import DAY, invent_election

from hustings import Polls, load_election, load_parameters
from hustings.elections import builtin_names
from hustings.model import default_parameters
from hustings.model import nation as national
from hustings.model.posterior import observe

START = load_parameters("starting")
JULY, JUNE = dt.date(2030, 7, 1), dt.date(2030, 6, 30)


def priors_for(election, parameters, as_of):
    return observe(election, Polls.none(election).table, parameters, as_of).priors


def national_expectation(election, parameters, as_of):
    strengths, _, sd = national.national_expectation(election, parameters, as_of)
    return strengths[0] - strengths[1], sd


def nation(as_of=DAY, **figures):
    known = {"president_party": "rep", "president_running": True, "approval": -19, "growth": 2}
    return national_expectation(invent_election(national=known | figures), START, as_of)


def one_race(as_of=DAY, **race):
    election = invent_election(1, partition=False)
    election = election.model_validate(election.model_dump() | {"races": {"R": race}})
    priors = priors_for(election, START, as_of)
    return priors.mean[0], np.sqrt(priors.covariance[0, 0] + priors.swing[0, 0] ** 2)


def test_the_national_regression():
    assert nation() == pytest.approx((-(-0.107 + 0.116 - 19 * 0.0057 + 2 * 0.019), 0.12))


def test_growth_is_clipped_to_the_range_that_was_fitted():
    assert nation(growth=-28)[0] == nation(growth=-7.9)[0] != nation(growth=-7)[0]
    assert nation(growth=-7.9)[1] == 0.12
    assert nation(growth=-28)[1] == pytest.approx(np.hypot(0.12, 0.019 * (4.1 + 7.9)))


def test_a_figure_is_integrated_out_until_it_is_known():
    approval = {"value": 30, "known": JULY}
    assert nation(JULY, approval=approval) == nation(approval=30)
    assert nation(JUNE, approval=approval) == nation(approval=None)
    mean, sd = nation(approval=None)
    assert mean == nation(approval=10.1)[0]
    assert sd == pytest.approx(np.hypot(0.12, 0.0057 * 26.3))


def test_a_lean_is_not_used_before_it_is_known():
    assert one_race(JUNE, lean={"value": 0.7, "known": JULY}) == one_race()
    assert one_race(JUNE, lean={"value": 0.7, "known": JULY}, earlier_lean=0.6) == one_race(
        lean=0.6
    )
    assert one_race()[1] > 3 * one_race(lean=0.6)[1]


def test_a_stated_prior_is_taken_at_its_word():
    mean, sd = one_race(prior={"share": 0.6, "sd": 0.024}, lean=0.3, incumbent="rep")
    assert (expit(mean), sd) == pytest.approx((0.6, 0.1))


def test_incumbents_gain_and_doubts_widen():
    plain, sd = one_race(lean=0.5)
    assert one_race(lean=0.5, incumbent="rep")[0] == pytest.approx(plain - 0.15)
    assert one_race(lean=0.5, incumbent="dem", appointed=True)[0] == pytest.approx(plain + 0.05)
    assert one_race(lean=0.5, incumbent="unknown")[1] > one_race(lean=0.5, incumbent="none")[1] > sd
    assert one_race(lean=0.5, redrawn=True)[1] == pytest.approx(np.hypot(sd, 0.15))


def test_a_holder_who_may_not_stand_is_integrated_out():
    race = {"lean": 0.3, "holder": "dem", "holder_overperformance": 0.3}
    standing, gone = one_race(**race, incumbent="dem")[0], one_race(**race, incumbent="none")
    mean, sd = one_race(JUNE, **race, incumbent={"value": "none", "known": JULY})
    assert standing - gone[0] == pytest.approx(0.15 + 0.4 * 4 * 0.3)
    assert mean == pytest.approx((2 * standing + gone[0]) / 3)
    gamble = 2 / 9 * (standing - gone[0]) ** 2
    assert sd**2 == pytest.approx(gone[1] ** 2 + START.fundamentals.incumbents**2 + gamble)
    assert one_race(JUNE, **race, incumbent={"value": "dem", "known": JULY}) == (mean, sd)


def test_a_running_mate_helps_at_home_from_the_day_of_the_choice():
    election = load_election("us-president-2016")
    before, after = (priors_for(election, START, dt.date(2016, 7, day)) for day in (21, 22))
    strengths = after.expectation.strengths - before.expectation.strengths
    gain = dict(zip(after.ballots.codes, strengths[:, 0] - strengths[:, 1], strict=True))
    assert gain["VA"] - gain["OH"] == pytest.approx(START.fundamentals.running_mate)


def test_the_races_add_up_to_the_national_expectation():
    election = load_election("us-president-2020")
    priors = priors_for(election, START, election.date)
    races = [(code, race.weight) for code, race in election.races.items() if not race.parts]
    shares = expit([priors.mean[priors.ballots.codes.index(code)] for code, _ in races])
    expected, _ = national_expectation(election, START, election.date)
    assert logit(np.average(shares, weights=[w for _, w in races])) == pytest.approx(expected)


@pytest.mark.parametrize("name", [name for name in builtin_names() if name.startswith("us-")])
@pytest.mark.slow
def test_no_two_races_are_negatively_correlated(name):
    election = load_election(name)
    priors = priors_for(election, default_parameters(election, election.date), election.date)
    duels = np.flatnonzero((priors.ballots.listed.sum(axis=1) == 2) & priors.geometry.is_free)
    rows = priors.ballots.contrasts(duels, 0 * duels, 0 * duels + 1)
    for matrix in (priors.covariance, priors.error_covariance, priors.step_covariance):
        assert (rows @ (rows @ matrix).T).min() >= -1e-15
