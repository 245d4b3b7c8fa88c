"""Why a forecast says what it says. Given the scales it is linear in the polls, so parts add up."""

from hustings.forecasts.explain.change import Change, compare
from hustings.forecasts.explain.next_poll import next_poll_table
from hustings.forecasts.explain.race import Explanation, top_poll_table
from hustings.forecasts.explain.uncertainty import uncertainty_table

__all__ = [
    "Change",
    "Explanation",
    "compare",
    "next_poll_table",
    "top_poll_table",
    "uncertainty_table",
]
