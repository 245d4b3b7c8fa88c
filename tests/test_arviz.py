"""`make test-newest` runs this with ArviZ 1, which Python 3.11 cannot install."""

import warnings

import numpy as np
from invented import invented


def test_arviz_summarises_a_forecast():
    with warnings.catch_warnings(action="ignore"):  # older releases warn on import
        import arviz
    forecast = invented("one race")
    draws = forecast.to_xarray()
    if arviz.__version__.startswith("0."):
        draws = draws["posterior"].to_dataset()

    summary = arviz.summary(draws, var_names=["share"], kind="stats", round_to=6)

    races = forecast.races.query("race == 'mayor'")
    found = summary.loc[[f"share[mayor, {party}]" for party in races["party"]]]
    np.testing.assert_allclose(found[["mean", "sd"]], races[["share", "sd"]], atol=0.002)
