"""Altair charts. Show one in a notebook, or call its `.save` with an SVG or PNG file's name.

>>> from hustings import charts
>>> charts.race_map.__module__
'hustings.charts.forecast'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hustings.charts.average import *  # noqa: F403
    from hustings.charts.evaluate import *  # noqa: F403
    from hustings.charts.forecast import *  # noqa: F403
    from hustings.charts.inference import *  # noqa: F403
    from hustings.charts.regression import *  # noqa: F403

# Imported on first use: the page needs `charts.content` alone, and Altair is slow to load.
_CHARTS = {
    "average": "average_shares average_tilts average_trend",
    "evaluate": "calibration coverage residuals score_by_horizon",
    "forecast": "change_causes coalition_chances heaviest_polls house_effects margin_distribution "
    "matchups race_map race_margins race_trend runoff_pairings runoff_places seat_chart "
    "seat_distribution seat_ranges threshold_risks vote_shares win_chances win_history",
    "inference": "electors errors_by_race intervals prior_sensitivity qq sampling_distribution "
    "spread_by_pollster trend",
    "regression": "forecasts_against_results held_out_errors one_election_against_next "
    "predictive_check",
}
_HOMES = {name: module for module, names in _CHARTS.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _CHARTS:
        return import_module(f"hustings.charts.{name}")
    if name in _HOMES:
        return getattr(import_module(f"hustings.charts.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'hustings.charts' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_CHARTS])
