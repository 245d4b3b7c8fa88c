"""A two-party forecast, to eight places. Only a deliberate change of the model may move it."""

from pathlib import Path

import numpy as np
import pytest
from campaigns import forecast_of
from pinned import AS_OF, CHANGES, campaign

from hustings import load_parameters

STORED = Path(__file__).parents[1] / "formats" / "1" / "parameters.toml"
PINS = {
    True: {
        "mean": [
            -0.06793252,
            -0.52775003,
            -0.13843445,
            0.3090714,
            0.37562709,
            -0.02187765,
            -0.12879789,
            -0.33342133,
            0.32086937,
            0.43469836,
            0.30819157,
            0.09050182,
        ],
        "sd": [
            0.10068799,
            0.1001901,
            0.10859877,
            0.09569215,
            0.09406032,
            0.09598792,
            0.10381039,
            0.10688718,
            0.10617,
            0.10599242,
            0.08865976,
            0.07436921,
        ],
        "log_likelihood": 115.442715,
        "win": [0.9982, 0.0017, 0.0001],
    },
    False: {
        "mean": [
            -0.05470385,
            -0.50771311,
            -0.13375802,
            0.32284254,
            0.39082044,
            -0.00479325,
            -0.11623691,
            -0.32489263,
            0.32136409,
            0.44256748,
            0.32356904,
            0.11889666,
        ],
        "sd": [
            0.10020134,
            0.09945638,
            0.10857192,
            0.09523393,
            0.09363725,
            0.09540335,
            0.10331467,
            0.10649832,
            0.10624801,
            0.10554835,
            0.08812998,
            0.07178479,
        ],
        "log_likelihood": 114.718926,
        "win": [0.9979, 0.002, 0.0001],
    },
}


@pytest.mark.parametrize("partition", PINS)
def test_the_posterior_and_the_outcome_are_as_pinned(partition):
    parameters, pins = load_parameters(STORED).replace(CHANGES), PINS[partition]
    forecast = forecast_of(*campaign(parameters, partition=partition), AS_OF, parameters)
    opinion = forecast.posterior.opinion
    assert opinion.mean == pytest.approx(pins["mean"], abs=1e-8)
    assert np.sqrt(opinion.covariance.diagonal()) == pytest.approx(pins["sd"], abs=1e-8)
    assert forecast.posterior.log_likelihood == pytest.approx(pins["log_likelihood"], abs=1e-6)
    assert forecast.outcome["win"].tolist() == pytest.approx(pins["win"], abs=1e-4)
