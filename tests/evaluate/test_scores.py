"""The scores of draws, against another library's."""

import numpy as np
import pytest
import scoringrules

from hustings.evaluate.scores import energy_score, ensemble_crps

RANDOM = np.random.default_rng(0)
RESULT, DRAWS = RANDOM.normal(size=4), RANDOM.gamma(2.0, size=(4, 301))


def test_the_crps_of_draws():
    expected = scoringrules.crps_ensemble(RESULT, DRAWS, estimator="nrg")
    assert ensemble_crps(RESULT, np.sort(DRAWS, axis=1)) == pytest.approx(expected)


def test_the_energy_score():
    expected = scoringrules.es_ensemble(RESULT, DRAWS.T, estimator="akr")
    assert energy_score(RESULT, DRAWS) == pytest.approx(expected)
