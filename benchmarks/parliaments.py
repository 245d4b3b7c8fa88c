"""Parliaments with 20,000 draws: whole commands, and the count alone. Medians of three runs.

The targets are 3 s for Germany, and 10 s and 1 GB for the United Kingdom with its page.
"""

import tempfile

import numpy as np
from _measure import python, seconds, typical

import hustings
from hustings.counting import draw_seats


def counting_time(name):
    """Seconds to draw and count the districts, given the national draws."""
    forecast = hustings.forecast(name)
    inputs = forecast.election, forecast.joint.shares, forecast.parameters.swing
    return seconds(lambda: draw_seats(*inputs, np.random.default_rng(0)), repeats=3)


with tempfile.TemporaryDirectory() as folder:
    for arguments in (
        ["forecast", "de-bundestag-2025"],
        ["forecast", "uk-commons-2024"],
        ["forecast", "uk-commons-2024", "--out", folder],
    ):
        time, _, memory = typical([python("-m", "hustings", *arguments) for _ in range(3)])
        print(
            f"{time:5.2f} s {memory:4.0f} MB  hustings {' '.join(arguments).replace(folder, 'DIR')}"
        )

for name in ("de-bundestag-2021", "es-congress-2023", "uk-commons-2024"):
    print(f"{counting_time(name):5.2f} s  the count of {name}")
