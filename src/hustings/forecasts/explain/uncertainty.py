"""A race's variance by source.

The estimate's error is a weighted sum of things that are independent before any poll is seen, so
their variances add up to the forecast's exactly.
"""

import numpy as np
import pandas as pd

from hustings import engine
from hustings.forecasts.contrast import Contrast, Contrasts, placed
from hustings.forecasts.estimate import Estimate
from hustings.model.influence import EFFECTS

SOURCES = {
    "shared_error": "Error shared by all polls",
    "drift": "Change in opinion after the latest poll",
    "fundamentals": "What the fundamentals miss",
    "movement": "Change in opinion between polls",
    "pollsters": "Pollsters' habits and methods",
    "sampling": "Sampling and noise in single polls",
    "tail": "How far the polls may be wrong",
}


@engine.one_thread()
def uncertainty_table(forecast: Estimate, contrast: Contrast) -> pd.DataFrame:
    posterior, influence = forecast.posterior, forecast.influence
    observed, places = posterior.observations, placed(posterior.ballots, contrast)
    (row,), late = places.rows(posterior.ballots).toarray(), posterior.priors.late_covariance
    unseen = 0.0 if late is None else row @ late @ row
    precision, by_component = observed.fit.evidence.precision, []
    for component, gain in zip(posterior.components, row @ influence.gains, strict=True):
        on_targets, on_polls = gain @ precision, influence.evidence @ gain
        unlearned = row - on_targets
        sampling = on_polls**2 @ observed.noise
        pollsters = sum(
            ((observed.terms[name].loadings.T @ on_polls) ** 2).sum()
            for name in (*EFFECTS, "house_race")
        )
        by_component.append(
            [
                on_targets @ component.error @ on_targets,
                on_targets @ component.drift @ on_targets + unseen,
                unlearned @ component.opinion @ unlearned,
                on_targets @ gain - sampling - pollsters,
                pollsters,
                sampling,
            ]
        )
    means = posterior.opinion.means @ row
    between = posterior.weights @ (means - posterior.weights @ means) ** 2
    variances = np.maximum([*(posterior.weights @ np.array(by_component)), between], 0.0)
    portions = variances / variances.sum()
    if forecast.election.settled(contrast.race, forecast.as_of):
        variances = portions = np.zeros(len(SOURCES))
    table = pd.DataFrame(
        {
            "source": list(SOURCES),
            "label": list(SOURCES.values()),
            "variance": variances,
            "portion": portions,
            "sd": _margin_sd(forecast, places) * np.sqrt(portions),
        }
    )
    return table.sort_values("variance", ascending=False, kind="stable", ignore_index=True)


def _margin_sd(forecast: Estimate, places: Contrasts) -> float:
    """From the two shares' sds in `Forecast.races`, and their correlation in the draws."""
    (race,), pair = places.race, [places.party[0], places.rival[0]]
    sds, drawn = (
        forecast.by_race("sd")[race, pair],
        forecast.joint.shares_in(places.race)[:, 0, pair],
    )
    if not drawn.std(axis=0).all():
        return 0.0
    return float(np.sqrt(sds @ sds - 2 * sds.prod() * np.asarray(np.corrcoef(drawn.T))[0, 1]))
