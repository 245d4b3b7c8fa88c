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
            -0.0576343,
            -0.52908121,
            -0.17832943,
            0.25590065,
            0.39228317,
            -0.05041113,
            -0.1432995,
            -0.33646085,
            0.41163676,
            0.48726428,
            0.31708992,
            0.0963262,
        ],
        "sd": [
            0.09990521,
            0.098887,
            0.10805006,
            0.0950134,
            0.09341569,
            0.09518975,
            0.1027912,
            0.10627652,
            0.1057859,
            0.10545541,
            0.087982,
            0.0735838,
        ],
        "log_likelihood": 116.480881,
        "win": [0.9956, 0.0043, 0.0001],
    },
    False: {
        "mean": [
            -0.04132825,
            -0.51109859,
            -0.17214674,
            0.26919087,
            0.40591119,
            -0.03338417,
            -0.12649336,
            -0.32734158,
            0.41584733,
            0.49246854,
            0.33108731,
            0.11567913,
        ],
        "sd": [
            0.09947248,
            0.09820472,
            0.10799037,
            0.0946021,
            0.09303432,
            0.09465021,
            0.10240265,
            0.10584526,
            0.105805,
            0.10489896,
            0.08749604,
            0.07063902,
        ],
        "log_likelihood": 114.993132,
        "win": [0.997, 0.0029, 0.0001],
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
