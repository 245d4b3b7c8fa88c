"""The forecast's draws given some conditions, and how likely those were."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import linalg
from scipy.special import logit

from hustings import engine
from hustings.engine.arrays import Floats
from hustings.engine.truncation import Region, truncate
from hustings.errors import InputError
from hustings.forecasts.draws import Draws, handicaps
from hustings.forecasts.sentences import odds
from hustings.forecasts.what_if.conditions import Condition, describe
from hustings.forecasts.what_if.limits import Interval, combine, overlap
from hustings.forecasts.what_if.past_years import errors_of
from hustings.model import Posterior, bounds
from hustings.model.bounds import Bound

# Draws that repeat are refused when they are worth fewer independent ones than this.
FEWEST_EFFECTIVE = 400
DRAWS_FOR_CHANCE = 4000
# Below this chance, the answer rests on the assumed shape of the tails alone.
UNTESTED = 1e-4


@dataclass(frozen=True)
class Scenario:
    """A what-if, and how likely the forecast thought it.

    Attributes:
        description: The conditions as a clause, such as "Pennsylvania goes to Trump".
        chance: That all of them hold. An exact figure has no chance of its own, so it counts as
            "this or further from the forecast", and `has_exact` is then true.
        effective_draws: How many independent draws stand behind the what-if's figures.
    """

    conditions: tuple[Condition, ...]
    description: str
    chance: float
    has_exact: bool
    effective_draws: int
    draws: Draws = field(repr=False, compare=False)

    @property
    def sentence(self) -> str:
        """What was supposed, and the chance that it had."""
        subject = "that, or something further out," if self.has_exact else "that"
        return (
            f"Suppose that {self.description}. "
            f"The forecast gave {subject} a chance of {odds(self.chance)}."
        )

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.chance < UNTESTED:
            notes.append(
                "This what-if is rarer than past elections can test: its figures follow from the "
                "model's assumptions alone."
            )
        if self.effective_draws < len(self.draws) / 2:
            notes.append(
                f"This what-if is hard to draw from: its figures rest on about "
                f"{self.effective_draws:,} independent draws."
            )
        return notes

    def to_dict(self) -> dict[str, Any]:
        return {
            "sentence": self.sentence,
            "chance": self.chance,
            "has_exact": self.has_exact,
            "effective_draws": self.effective_draws,
            "conditions": [condition.to_dict() for condition in self.conditions],
        }

    def __str__(self) -> str:
        return self.sentence


def supposed(
    posterior: Posterior, conditions: tuple[Condition, ...]
) -> tuple[engine.Mixture, Region]:
    """The free coordinates and then any polling misses, and where the conditions put them."""
    region = bounds.region(posterior.geometry, combine(posterior.priors, conditions))
    misses = [condition for condition in conditions if condition.race is None]
    if any(miss.year for miss in misses):
        rows, values = exact_errors(posterior, misses)
        return posterior.with_errors(rows).given_last(values), region
    if misses:
        return _with_misses(posterior, misses, region)
    return posterior.opinion.select(posterior.geometry.free), region


def suppose(
    posterior: Posterior, conditions: tuple[Condition, ...], *, count: int, seed: int
) -> Scenario:
    priors, free = posterior.priors, posterior.geometry.free
    description, limits = describe(priors.election, conditions), combine(priors, conditions)
    mixture, region = supposed(posterior, conditions)
    found = truncate(mixture, region, count=count, seed=seed)
    if found.draws is None or found.effective < min(FEWEST_EFFECTIVE, count / 2):
        raise InputError(
            f"It is all but impossible that {description}: too few outcomes fit for an honest "
            "answer. Widen a range, or leave a condition out."
        )
    log_chance, has_exact = found.log_probability, bool(region.exact.any())
    if has_exact:
        above = region.low >= region.measure(mixture.mean[None])[0]
        beyond = replace(
            region,
            low=np.where(region.exact & ~above, -np.inf, region.low),
            high=np.where(region.exact & above, np.inf, region.high),
        )
        log_chance = truncate(mixture, beyond, count=DRAWS_FOR_CHANCE, seed=seed).log_probability
    draws = Draws.of(priors, np.ascontiguousarray(found.draws[:, : len(free)]), seed)
    _draw_lots(draws, limits, np.random.default_rng(seed))
    chance = math.exp(min(log_chance, 0.0))
    if repeats := [condition for condition in conditions if condition.year]:
        chance, has_exact = chance * _as_far_out(posterior, *exact_errors(posterior, repeats)), True
    return Scenario(conditions, description, chance, has_exact, round(found.effective), draws)


def exact_errors(posterior: Posterior, misses: Sequence[Condition]) -> tuple[Floats, Floats]:
    """Rows (n, coordinates) and the values that one exact miss gives them of the shared error."""
    miss, weights = misses[0], miss_weights(posterior, misses[0].party)
    if len(misses) > 1 or miss.low != miss.high:
        raise InputError(
            f"Cannot suppose here that {describe(posterior.priors.election, misses)}. "
            "Give one miss, as a year or as one figure."
        )
    return (
        errors_of(miss.year, posterior.priors)
        if miss.year
        else (weights[None], np.array([miss.low]))
    )


def _as_far_out(posterior: Posterior, rows: Floats, values: Floats) -> float:
    """The chance that the mean of these errors is that of `values`, or further out."""
    on_mean = rows.mean(axis=0, keepdims=True)
    (below,) = posterior.joint(0 * on_mean, on_mean, 0 * on_mean).cdf([values.mean()])
    return float(min(below, 1 - below))


def _draw_lots(draws: Draws, limits: list[Bound], random: np.random.Generator) -> None:
    """Make each exact share in a duel exact, and settle a tie by lot, not by rounding error."""
    ballots = draws.priors.ballots
    for limit in limits:
        if limit.low == limit.high and ballots.listed[limit.race].sum() == 2:
            lots = random.permutation(np.resize([-4e-12, 4e-12], len(draws)))
            draws.ratios[:, ballots.index[limit.race, limit.party]] = logit(limit.low) + lots


def miss_weights(posterior: Posterior, party: str) -> Floats:
    """(coordinates,) from shared errors to the margin by which `party` beats its polls.

    That is its margin over its strongest rival in each contested race where it runs. The mean is
    weighted by their votes if they make up the nation.
    """
    priors, ballots, place = (
        posterior.priors,
        posterior.ballots,
        posterior.ballots.sides.index(party),
    )
    election, races = priors.election, np.arange(ballots.nation)
    contested = [not election.unopposed(code, priors.as_of) for code in election.races]
    votes = posterior.geometry.weights[ballots.nation, races] if election.partition else 1.0
    votes = votes * (posterior.geometry.is_free[races] & ballots.running[races, place] & contested)
    if not (len(posterior.sample) and votes.any()):
        raise InputError("This forecast uses no polls, so none can miss. Leave the miss out.")
    shares, one_hot = ballots.shares(posterior.opinion.mean, races), np.eye(len(ballots.sides))
    rivals = np.where(np.isinf(handicaps(election)) | (one_hot[place] > 0), -1, shares).argmax(
        axis=1
    )
    signed = (one_hot[place] - one_hot[rivals]) * shares
    slopes = signed - shares * signed.sum(axis=1, keepdims=True)
    return np.asarray(-votes / votes.sum() @ ballots.rows(races, slopes))


def _with_misses(
    posterior: Posterior, misses: list[Condition], region: Region
) -> tuple[engine.Mixture, Region]:
    """The free coordinates and then each polling miss, with the region that bounds those too."""
    alike: list[tuple[Floats, list[Condition], list[Interval]]] = []
    for miss in misses:
        weights, (low, high) = miss_weights(posterior, miss.party), miss.bounds
        # One party's miss is its rival's, turned round.
        for known, stated, intervals in alike:
            if np.allclose(np.abs(known), np.abs(weights), atol=1e-12):
                stated.append(miss)
                intervals.append((low, high) if known @ weights > 0 else (-high, -low))
                break
        else:
            alike.append((weights, [miss], [(low, high)]))
    flat = len(region.rows)
    low, high = np.array([overlap(posterior.priors, *each[1:]) for each in alike]).T
    wider = replace(
        region,
        rows=linalg.block_diag(region.rows, np.eye(len(alike))),
        low=np.insert(region.low, flat, low),
        high=np.insert(region.high, flat, high),
    )
    return posterior.with_errors(np.array([weights for weights, _, _ in alike])), wider
