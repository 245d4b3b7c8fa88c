"""The `Forecast` that a user holds."""

from hustings.forecasts.contrast import Contrast
from hustings.forecasts.draws import Draws
from hustings.forecasts.explain import Change, Explanation
from hustings.forecasts.inputs import forecast
from hustings.forecasts.result import Forecast
from hustings.forecasts.what_if import Condition, Scenario, parse_given

__all__ = [
    "Change",
    "Condition",
    "Contrast",
    "Draws",
    "Explanation",
    "Forecast",
    "Scenario",
    "forecast",
    "parse_given",
]
