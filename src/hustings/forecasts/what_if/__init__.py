"""What-ifs: conditions as people state them, and the forecast's draws given that they hold."""

from hustings.forecasts.what_if.conditions import Condition
from hustings.forecasts.what_if.parsing import Given, parse_given, read_given
from hustings.forecasts.what_if.scenario import Scenario, suppose

__all__ = ["Condition", "Given", "Scenario", "parse_given", "read_given", "suppose"]
