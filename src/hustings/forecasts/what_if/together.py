"""Draws of several offices on one ballot, given every office's what-if."""

from collections.abc import Sequence

import numpy as np

from hustings.engine.arrays import Floats
from hustings.engine.truncation import Region
from hustings.errors import InputError
from hustings.forecasts.what_if.conditions import Condition
from hustings.forecasts.what_if.limits import combine
from hustings.forecasts.what_if.scenario import FEWEST_EFFECTIVE, exact_errors
from hustings.model import Posterior, bounds
from hustings.model.shocks import joint_ratios, with_shocks

MOST_ROUNDS = 10


def draw_together(
    offices: Sequence[tuple[Posterior, Sequence[Condition]]], count: int, *, seed: int
) -> list[Floats]:
    """Each office's free coordinates, in up to `count` joint draws that meet all the conditions.

    A supposed miss is that office's alone. An exact share moves every office by its regression on
    that share, and draws that break any other condition are dropped.
    """
    shocked, regions = [], []
    for posterior, conditions in offices:
        misses = [condition for condition in conditions if condition.race is None]
        shocked.append(with_shocks(posterior, exact_errors(posterior, misses) if misses else None))
        regions.append(bounds.region(posterior.geometry, combine(posterior.priors, conditions)))
    if not any(len(region.low) for region in regions):
        return list(joint_ratios(shocked, count, seed=seed))
    rounds: list[list[Floats]] = []
    while (kept := sum(len(each[0]) for each in rounds)) < count and len(rounds) < MOST_ROUNDS:
        draws = joint_ratios(shocked, count, seed=seed + len(rounds) * (len(offices) + 1))
        rounds.append(_within(regions, list(draws)))
    if kept < min(FEWEST_EFFECTIVE, count / 2):
        raise InputError(
            "Too few outcomes of the night fit these what-ifs for an honest answer. Widen a range, "
            "or leave a condition out."
        )
    # Draws come in order of the error's scale, so the first of them are no fair sample.
    chosen = np.random.default_rng(seed).permutation(kept)[:count]
    return [np.vstack(each)[chosen] for each in zip(*rounds, strict=True)]


def _within(regions: Sequence[Region], draws: list[Floats]) -> list[Floats]:
    def measured() -> Floats:
        return np.hstack([region.measure(own) for region, own in zip(regions, draws, strict=True)])

    low = np.concatenate([region.low for region in regions])
    high = np.concatenate([region.high for region in regions])
    exact = low == high
    if exact.any():
        values = measured()[:, exact]
        slopes = np.linalg.pinv(values - values.mean(axis=0))
        draws = [own + (low[exact] - values) @ (slopes @ own) for own in draws]
    values = measured()
    holds = (exact | ((values >= low) & (values <= high))).all(axis=1)
    return [own[holds] for own in draws]
