import numpy as np
import pytest
from simulation import DAY, invent_election, simulate

import hustings
from hustings.cli.night_options import conditions_for_each, parameters_for_each
from hustings.model.shocks import joint_ratios, with_shocks

START = hustings.load_parameters("starting")


def office(name, *, parameters=START, polls=True, **more):
    document = invent_election(12, partition=False, name=name, **more).model_dump()
    for code, race in document["races"].items():
        race.update(state=code, seats=1)
    election = hustings.Election.model_validate(document)
    table = simulate(election, START, days=(10, 60), seed=len(name))[0] if polls else None
    return hustings.forecast(election, table, as_of=DAY, parameters=parameters, draws=60_000)


@pytest.mark.slow
def test_each_office_keeps_its_own_forecast():
    forecasts = [office("upper"), office("lower house")]
    draws = joint_ratios([with_shocks(each.posterior) for each in forecasts], 200_000, seed=0)
    for each, logits in zip(forecasts, draws, strict=True):
        opinion = each.posterior.opinion
        np.testing.assert_allclose(logits.mean(axis=0), opinion.mean, atol=1e-3)
        np.testing.assert_allclose(np.cov(logits.T), opinion.covariance, atol=1e-4)


@pytest.mark.slow
def test_without_polls_the_offices_share_just_what_the_parameters_say():
    posteriors = [office(name, polls=False).posterior for name in ("upper", "lower")]
    upper, lower = joint_ratios([*map(with_shocks, posteriors)], 400_000, seed=0)
    between = np.cov(upper.T, lower.T)[:13, 13:]
    national = START.offices.national * 0.12**2
    local = START.offices.state * (START.fundamentals.similar**2 + START.fundamentals.race**2)
    assert between[-1, -1] == pytest.approx(national, rel=0.03)
    np.testing.assert_allclose(between.diagonal()[:-1], national + local, rtol=0.03)


def test_the_senate_and_the_house_have_one_national_vote():
    posteriors = [office(name, office=name, polls=False).posterior for name in ("senate", "house")]
    senate, house = joint_ratios([*map(with_shocks, posteriors)], 20_000, seed=0)
    assert np.corrcoef(senate[:, -1], house[:, -1])[0, 1] > 0.99


@pytest.mark.slow
def test_offices_go_the_same_way_more_often_than_chance():
    result = hustings.night([office(name, polls=False) for name in ("upper", "lower")])
    chance = result.control.set_index(["upper", "lower"]).chance
    assert chance.sum() == pytest.approx(1)
    assert chance["dem", "dem"] > 1.3 * chance["dem"].sum() * chance[:, "dem"].sum()


@pytest.mark.slow
def test_a_tied_senate_follows_the_president_of_the_same_draw():
    president = office("president", office="president", polls=False, counting={"held": {"dem": 1}})
    senate = office("senate", polls=False, counting={"tie_break": "president"})
    assert senate.outcome.set_index("party").win["tie"] > 0.05
    result = hustings.night([president, senate])
    seats = result.seats
    expected = (seats.senate > 6) | ((seats.senate == 6) & (seats.president > 6))
    outcome = result.outcome.set_index(["election", "party"]).win
    assert outcome["senate", "dem"] == pytest.approx(expected.mean())
    assert outcome["senate", "tie"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("text", ["R0=rep", "R0=dem:48", "miss=rep:6"])
def test_a_what_if_gives_its_own_office_what_it_would_alone(text):
    upper, lower = office("upper"), office("lower house")
    alone, before = upper.given(text), hustings.night([upper, lower]).seats.mean()
    after = hustings.night([alone, lower]).seats.mean()
    assert after["upper"] == pytest.approx(alone.outcome.seats[0], abs=0.05)
    assert abs(after["upper"] - before["upper"]) > 0.1


@pytest.mark.slow
def test_a_what_if_on_one_office_moves_the_other():
    upper, lower = (office(name, polls=False) for name in ("upper", "lower"))
    lost, won = (
        hustings.night([upper.given(f"US=dem:{n}"), lower]).seats for n in ("..48", "52..")
    )
    assert won["lower"].mean() > lost["lower"].mean() + 1


def test_what_ifs_and_parameters_are_tied_to_their_elections():
    elections = {
        name: hustings.load_election(name) for name in ("us-president-2020", "us-senate-2020")
    }
    found = conditions_for_each(["us-senate-2020=AZ=dem", "PA=rep", "miss=rep:2"], elections)
    assert [[each.race for each in own] for own in found.values()] == [["PA", None], ["AZ", None]]
    with pytest.raises(hustings.InputError, match="more than one election"):
        conditions_for_each(["AZ=dem"], elections)
    chosen = parameters_for_each(["starting", "us-senate-2020=mine.toml"], elections)
    assert list(chosen.values()) == ["starting", "mine.toml"]


@pytest.mark.slow
def test_elections_on_different_days_are_refused():
    forecasts = [
        hustings.forecast(n, as_of="2024-01-01") for n in ("us-president-2024", "us-president-2028")
    ]
    with pytest.raises(hustings.InputError, match="different days"):
        hustings.night(forecasts)


@pytest.mark.slow
def test_an_offices_chances_are_the_very_figures_of_its_own_forecast():
    forecasts = [office(name, polls=False) for name in ("upper", "lower")]
    result = hustings.night(forecasts)
    for own in forecasts:
        name, alone = own.election.name, own.outcome.set_index("party").win
        in_all = result.control.groupby(name).chance.sum().reindex(alone.index, fill_value=0)
        np.testing.assert_allclose(in_all, alone, atol=1e-12)
        assert list(result.outcome[result.outcome.election == name].win) == list(alone)
