"""A replay that carries its work gives what a solve from nothing gives on each day."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from campaigns import START, days_before
from scipy import sparse
from simulation import DAY, invent_election

import hustings
from hustings.carrying import carried, carrying, same
from hustings.elections import Election
from hustings.forecasts.history import rewound

DAYS, DRAWS = 12, 400


def poll(race, firm, ended, dem, *, out=None, n=800, **more):
    dates = {"end_date": days_before(ended), "published": days_before(out or ended)}
    return {"race": race, "pollster": firm, "n": n, "dem": dem, "rep": 94 - dem} | dates | more


def campaign(*more, election=None):
    """Ten races with old polls, and then whatever happens in the last days."""
    election = election or invent_election(10)
    rng = np.random.default_rng(0)
    old = [
        poll(f"R{race}", f"Firm {firm}", 20 + 3 * firm + race, 47 + rng.integers(-1, 2))
        for race in range(10)
        for firm in range(4)
    ]
    polls = hustings.read_polls(pd.DataFrame([*old, *more]), election=election)
    return hustings.forecast(election, polls, as_of=DAY, parameters=START, draws=DRAWS)


def replayed(forecast):
    """The carried forecasts by days left, once each has been checked against a fresh one."""
    with carrying():
        days = {back: rewound(forecast, days_before(back)) for back in range(DAYS, -1, -1)}
        found = {back: (day.races, day.outcome) for back, day in days.items()}
    history = forecast.history(days=DAYS).set_index("date")
    for back, (races, outcome) in found.items():
        fresh = rewound(forecast, days_before(back))
        in_history = history.loc[str(fresh.as_of)].reset_index(drop=True)
        for one, other in [(races, fresh.races), (outcome, fresh.outcome), (in_history, outcome)]:
            pd.testing.assert_frame_equal(one, other, rtol=0, atol=1e-8)
    return days


def moves(days, race=0):
    """The days on which the first party's share of a race changed."""
    share = {back: day.by_race("share")[race, 0] for back, day in days.items()}
    return [back for back in range(DAYS) if abs(share[back] - share[back + 1]) > 1e-9]


@pytest.mark.slow
def test_a_day_without_news_is_not_solved_again():
    days = replayed(campaign(poll("R0", "Firm 0", 5, 50)))
    posteriors = [days[back].posterior for back in (7, 6, 5)]
    assert posteriors[0].observations.fit is posteriors[1].observations.fit
    assert posteriors[1].observations.fit is not posteriors[2].observations.fit
    assert posteriors[0].geometry is posteriors[2].geometry


def test_a_poll_published_late_counts_from_the_day_it_came_out():
    assert moves(replayed(campaign(poll("R0", "Slow", 40, 51, out=4)))) == [4]


@pytest.mark.slow
def test_a_revised_survey_replaces_its_first_release():
    first = poll("R0", "Firm 0", 10, 46, out=9, population="rv", poll_id="7")
    days = replayed(campaign(first, first | poll("R0", "Firm 0", 10, 51, out=3, population="lv")))
    assert days[4].polls_used == days[3].polls_used
    assert moves(days) == [3, 9]


@pytest.mark.slow
def test_an_outlier_regains_its_weight_when_another_firm_bears_it_out():
    days = replayed(campaign(poll("R0", "Bold", 10, 68), poll("R0", "Second", 6, 68)))
    assert days[7].outliers["pollster"].tolist() == ["Bold"]
    assert days[6].outliers.empty


@pytest.mark.slow
@pytest.mark.parametrize(
    "news",
    [
        {"lean": {"value": 0.7, "known": days_before(6)}},
        {"incumbent": {"value": "dem", "known": days_before(6)}},
        {"prior": {"share": 0.6, "sd": 0.02, "known": days_before(6)}},
        {"settled": {"value": "rep", "known": days_before(6)}},
    ],
)
def test_a_dated_fact_counts_from_its_day(news):
    document = invent_election(10).model_dump(exclude_defaults=True)
    document["races"]["R0"] |= news
    assert moves(replayed(campaign(election=Election.model_validate(document)))) == [6]


def test_nothing_is_remembered_outside_a_replay():
    copy = carried(np.copy)
    with carrying():
        inside = copy([1.0])
        assert copy([1.0]) is inside
    assert copy([1.0]) is not inside
    with carrying():
        assert copy([1.0]) is not inside


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (np.ones(2), np.array([1.0, 1 + 1e-15])),
        (np.ones(2), np.ones((1, 2))),
        (sparse.csr_array(np.eye(2)), sparse.csr_array(np.eye(2)[::-1])),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        (DAY, DAY + dt.timedelta(days=1)),
        (pd.Series([1]), pd.Series([2])),
    ],
)
def test_arguments_that_differ_at_all_are_told_apart(one, other):
    assert not same(one, other)
