"""Opinion polls in, an honest election forecast out.

>>> import hustings
>>> hustings.forecast("us-president-2028", as_of="2026-01-01").races.shape[0]
114
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hustings.errors import InputError

if TYPE_CHECKING:
    from hustings.datasets import read_polls
    from hustings.elections import Election, load_election
    from hustings.forecasts import Forecast, forecast
    from hustings.forecasts.average import average
    from hustings.forecasts.night import night
    from hustings.model import Parameters, load_parameters
    from hustings.polls import Polls

    __version__: str

# Imported on first use, so that the command starts at once.
_HOMES = {
    "Election": "elections",
    "Forecast": "forecasts",
    "Parameters": "model",
    "Polls": "polls",
    "average": "forecasts.average",
    "forecast": "forecasts",
    "night": "forecasts.night",
    "load_election": "elections",
    "load_parameters": "model",
    "read_polls": "datasets",
}
_PACKAGES = (
    "charts",
    "counting",
    "datasets",
    "engine",
    "evaluate",
    "inference",
    "regression",
    "report",
    "us",
)

__all__ = [
    "Election",
    "Forecast",
    "InputError",
    "Parameters",
    "Polls",
    "average",
    "forecast",
    "load_election",
    "load_parameters",
    "night",
    "read_polls",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("hustings")
    if name in _PACKAGES:
        return import_module(f"hustings.{name}")
    if name in _HOMES:
        return getattr(import_module(f"hustings.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'hustings' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_PACKAGES, "__version__"])
