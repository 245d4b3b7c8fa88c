import numpy as np
import pandas as pd
import pytest
from campaigns import field, forecast_of, table_of

import hustings
from hustings.model.vintage import past_misses

ELECTION = hustings.load_election("us-president-2024")
STATES = ["WI", "GA", "OH"]


@pytest.fixture(scope="module")
def forecast():
    table = table_of([{"dem": 48, "rep": 48}] * 60).assign(race=STATES * 20)
    table["start"] = table["end"] = pd.Timestamp(ELECTION.date) - pd.Timedelta(days=1)
    scales = hustings.load_parameters("starting").replace({"fundamentals.race": 2})
    return forecast_of(ELECTION, table, ELECTION.date, scales, draw_count=4000)


def test_tied_polls_end_as_far_off_as_that_years_did(forecast):
    repeated = forecast.given("miss=2020")
    shares = repeated.races.query("party == 'dem'").set_index("race")["share"][STATES]
    misses = np.array([past_misses()["2020"]["president"][state] for state in STATES])
    assert shares.to_numpy() == pytest.approx(0.5 - misses / 4, abs=0.003)
    # The polls of 2020 overstated Biden far more in Wisconsin than in Georgia.
    assert shares["WI"] < shares["GA"] - 0.015
    assert "as they did in 2020" in repeated.scenario.sentence
    assert repeated.conditions == forecast.given(miss=2020).conditions


@pytest.mark.parametrize("year", [2024, 2019, 1960])
def test_a_year_that_is_not_past_and_on_file_is_refused(forecast, year):
    with pytest.raises(hustings.InputError, match=r"Use one of: 1998.*2022\."):
        forecast.given(miss=year)


def test_another_kind_of_election_is_refused():
    with pytest.raises(hustings.InputError, match="only for US general elections"):
        forecast_of(field(2), table_of([{"a": 50, "b": 45}])).given(miss=2020)
