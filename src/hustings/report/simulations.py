"""The draws, packed for the page's script. Seats and outcomes are counted here, not there."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hustings.forecasts import Forecast

# Caps that keep the page small. A winner costs a bit at most, and a margin about four.
MOST_DRAWS, MOST_WINNERS, MOST_MARGINS = 40_000, 9_000_000, 2_000_000
STEPS_PER_SD = 4
# With fewer matching draws than this, a chance could be out by more than 7 points.
FEWEST_DRAWS = 200


def packed(forecast: Forecast, *, thrift: int = 1) -> dict[str, Any]:
    """Every draw's winners, seats and outcome, and the margins of as many as there is room for.

    `thrift` divides the caps.
    """
    quantities, scenario = len(forecast.election.races) + 1, forecast.scenario
    count = min(forecast.draw_count, MOST_DRAWS, MOST_WINNERS // thrift // quantities)
    detailed = min(count, MOST_MARGINS // thrift // quantities)
    rows = np.random.default_rng(forecast.seed).permutation(forecast.draw_count)[:count]
    margins = (
        2 * forecast.posterior.ballots.shares(forecast.joint.ratios[rows[:detailed]])[..., 0].T - 1
    )
    centre = margins.mean(axis=1).round(5)
    step = np.maximum(margins.std(axis=1) / STEPS_PER_SD, 1e-6).round(6)
    steps = np.rint((margins - centre[:, None]) / step[:, None]).clip(-127, 127)
    labels = forecast.outcome["party"].to_numpy(str)
    outcomes = (forecast.joint.outcome[rows, None] == labels).argmax(axis=1)
    return {
        "count": count,
        "detailed": detailed,
        "fewest": FEWEST_DRAWS,
        # The draws of a what-if may repeat, and are then worth less than their number.
        "worth": min(scenario.effective_draws / forecast.draw_count, 1) if scenario else 1,
        "centre": centre.tolist(),
        "step": step.tolist(),
        "firstWins": _squeezed(np.packbits((forecast.joint.winner == 0)[rows].T, axis=1)),
        "margins": _squeezed(steps.astype(np.int8)),
        "seats": _squeezed(forecast.joint.seats[rows].T.astype("<u2")),
        "outcomes": _squeezed(outcomes.astype(np.uint8)),
    }


def _squeezed(array: NDArray[Any]) -> str:
    # Draws have no repeats to find, only runs, and not searching is many times quicker.
    squeezer = zlib.compressobj(strategy=zlib.Z_RLE)
    return base64.b64encode(squeezer.compress(array.tobytes()) + squeezer.flush()).decode()
