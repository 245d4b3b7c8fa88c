"""The errors that offices on one ballot share, and draws that keep each office's own forecast.

A shock is a standard normal behind one part of an office's priors. Its posterior covariance with
the races is known exactly, so a draw is the shocks' part plus an independent remainder.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from hustings import engine
from hustings.engine.arrays import Floats
from hustings.engine.mixture import mirrored_normals
from hustings.model.parameters import Spread
from hustings.model.parties import tidy
from hustings.model.posterior import Posterior

Shock = tuple[str, str, str, str]
"""The part of the priors, the kind of place, its name, and the party."""

# These offices have one national vote between them, and one set of polls of it.
HOUSE_VOTE = ("senate", "house", "governor")
# The correlation of a thing with itself, short of 1 so that the remainder is never singular.
SAME = 0.995


def with_shocks(
    posterior: Posterior, errors: tuple[Floats, Floats] | None = None
) -> tuple[list[Shock], engine.Mixture]:
    """An office's shocks, and the distribution of them and then of its free coordinates.

    `errors` are rows that read the shared error, and the values that they are supposed to have.
    """
    own, free = _loadings(posterior), posterior.geometry.free
    prior, size = posterior.priors.linear.rows(np.column_stack(list(own.values()))), len(own)
    parts = np.array([part for part, *_ in own])
    powers = {"error": 1.0, "drift": posterior.priors.parameters.walk.tail}
    scaled = np.array([powers.get(part, 0.0) * (place == "nation") for part, place, *_ in own])
    rows = np.zeros((0, posterior.ballots.size)) if errors is None else errors[0]
    rest = posterior.opinion.select(free) if errors is None else posterior.with_errors(rows)
    both = np.tile(np.eye(size + rest.means.shape[1]), (len(rest.weights), 1, 1))
    both[:, size:, size:] = rest.covariances
    for covariance, component in zip(both, posterior.components, strict=True):
        on_target = prior * component.scale**scaled
        learned = component.update.shrink @ on_target
        opinion = on_target * (parts == "fundamentals") - component.opinion @ learned
        error = rows @ (on_target * (parts == "error")) - rows @ component.error @ learned
        left = np.vstack([opinion[free], error])
        covariance[size:, :size], covariance[:size, size:] = left, left.T
    mixture = engine.Mixture(rest.weights, np.pad(rest.means, ((0, 0), (size, 0))), both)
    return list(own), mixture if errors is None else mixture.given_last(errors[1])


def joint_ratios(
    offices: Sequence[tuple[list[Shock], engine.Mixture]], count: int, *, seed: int
) -> Iterator[Floats]:
    """Each office's free coordinates, (count, free), from shocks and a scale that all share."""
    names = sorted({name for own, _ in offices for name in own})
    shocks = mirrored_normals(count, len(names), seed=seed)
    for index, (own, mixture) in enumerate(offices):
        # With the shocks as its first coordinates, a Cholesky factor makes the split.
        size = mixture.means.shape[1] - len(own)
        remainder = mirrored_normals(count, size, seed=seed + index + 1)
        shared = shocks[:, [names.index(name) for name in own]]
        yield mixture.transform(np.hstack([shared, remainder]))[:, len(own) :]


def _loadings(posterior: Posterior) -> dict[Shock, Floats]:
    """Each shock's loadings on the free coordinates, before the error's scale."""
    priors, geometry, parties = posterior.priors, posterior.geometry, posterior.priors.parties
    parameters, days, race = priors.parameters, np.sqrt(posterior.days_of_drift), geometry.free_race
    national, local = np.sqrt([parameters.offices.national, parameters.offices.state])
    has_house_vote = priors.election.office in HOUSE_VOTE and not priors.election.partition
    similar = geometry.similar(parameters.similarity)[race]
    likenesses = [*geometry.region_names, *map(str, range(geometry.by_lean.shape[1]))]
    several = geometry.by_state.sum(axis=0) > 1
    states = geometry.by_state[race] * np.where(several, np.sqrt(parameters.similarity.state), 1.0)
    by_factor: dict[tuple[str, str, str], Floats] = {}

    def add(part: str, spread: Spread, nation: Floats, size: Floats | float) -> None:
        by_factor[part, "nation", ""] = national * nation
        if has_house_vote:
            by_factor[part, "nation", "House vote"] = np.sqrt(SAME - national**2) * nation
        for name, column in zip(likenesses, similar.T * size, strict=True):
            by_factor[part, "similar", name] = (
                local * spread.similar * column[:, None] * parties.shared
            )
        for name, column in zip(geometry.state_names, states.T * size, strict=True):
            by_factor[part, "state", name] = local * spread.race * column[:, None] * parties.own

    if has_house_vote:
        own = parties.own * (race == geometry.ballots.nation)[:, None]
        by_factor["error", "polls", "House vote"] = (
            np.sqrt(SAME) * parameters.error.national_polls * own
        )
    expectation = priors.expectation
    add("fundamentals", parameters.fundamentals, expectation.swing, expectation.rescale)
    add("error", parameters.error, parameters.error.national * parties.shared, 1.0)
    add("drift", parameters.walk, parameters.walk.national * days * parties.shared, days)
    return {
        (*name, side): column
        for name, loadings in by_factor.items()
        for side, column in zip(
            geometry.ballots.sides,
            tidy(loadings[:, : len(parties.basis)] @ parties.basis).T,
            strict=True,
        )
        if column.any()
    }
