"""Each party's share of each race, summed up: exactly in a duel, and otherwise from draws."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, ndtr

from hustings.engine.arrays import Floats, Ints
from hustings.engine.mixture import Mixture, mixture_quantiles, normal_nodes
from hustings.model import smoothing
from hustings.model.ballots import Ballots
from hustings.model.posterior import Posterior

LEVELS = {"q025": 0.025, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q975": 0.975}
COLUMNS = ("share", "sd", *LEVELS)


def of_logits(weights: Floats, means: Floats, sds: Floats) -> Floats:
    """(columns, size) for shares whose logits are normal mixtures, given as (components, size)."""
    nodes, node_weights = normal_nodes(24)
    shares = expit(means[..., None] + sds[..., None] * nodes)
    mean = np.minimum(weights @ (shares @ node_weights), 1.0)
    variance = weights @ ((shares - mean[:, None]) ** 2 @ node_weights)
    quantiles = expit(mixture_quantiles(weights, means, sds, list(LEVELS.values())))
    return np.vstack([mean, np.sqrt(variance), quantiles])


def of_draws(shares: Floats) -> Floats:
    """(columns, ...) from (draws, ...)."""
    # Sorting is quicker than the selections that `quantile` would make in unsorted draws.
    quantiles = np.quantile(
        np.sort(shares, axis=0), list(LEVELS.values()), axis=0, overwrite_input=True
    )
    return np.concatenate([[shares.mean(axis=0), shares.std(axis=0)], quantiles])


@dataclass(frozen=True)
class Duels:
    """Races between two, whose shares follow from one log-ratio: `party`'s to `rival`'s."""

    ballots: Ballots
    race: Ints
    party: Ints
    rival: Ints

    @classmethod
    def among(cls, ballots: Ballots, races: Ints) -> Self:
        duels = races[ballots.is_duel[races]]
        return cls(ballots, duels, *np.nonzero(ballots.running[duels])[1].reshape(-1, 2).T)

    def moments(self, opinion: Mixture) -> smoothing.Moments:
        """Those of the log-ratios on election day."""
        pair = self.race, np.array([self.party, self.rival])
        places, signs = self.ballots.index[pair], self.ballots.has_coordinate[pair] * [[1], [-1]]
        covariances = opinion.covariances[:, places[:, None], places] * signs[:, None] * signs
        means, variances = (opinion.means[:, places] * signs).sum(axis=1), covariances.sum((1, 2))
        return means, np.sqrt(np.maximum(variances, 1e-300))

    def fill_shares(self, opinion: Mixture, columns: Floats) -> None:
        """Write these races' entries of `columns`, (columns, races, parties)."""
        first = of_logits(opinion.weights, *self.moments(opinion))
        columns[:, self.race, self.party], columns[:, self.race, self.rival] = first, _mirror(first)

    def fill_chances(self, opinion: Mixture, chances: Floats, handicap: Floats) -> None:
        """Write each one's chance of leading, after its `handicap`, in (races, parties)."""
        means, sds = self.moments(opinion)
        lead = means - handicap[self.party] + handicap[self.rival]
        first = np.minimum(opinion.weights @ ndtr(lead / sds), 1.0)
        chances[self.race, self.party], chances[self.race, self.rival] = first, 1 - first


def over_time(posterior: Posterior, races: Ints, days_left: Floats, *, as_polled: bool) -> Floats:
    """(columns, races, days, parties) the shares on each day, and 0 for a party not running.

    A party's logit is its strength less the others', weighted by their rough shares. That is exact
    in a duel, and elsewhere gives the sds; the means are those of the strengths themselves.
    """
    ballots, days = posterior.ballots, len(days_left)
    running, levels = ballots.running[races], posterior.priors.parties.levels[races]
    mirrored = ballots.is_duel[races, None] & (np.cumsum(running, axis=1) == 2) & running
    race, party = np.nonzero(running & ~mirrored)
    rest = np.maximum(1 - levels, 1e-12)
    weights = (np.eye(running.shape[1])[party] - levels[race]) / rest[race, party, None]
    design = ballots.rows(races[race], weights)[np.repeat(np.arange(len(race)), days)]
    moments = smoothing.paths(posterior, design, np.tile(days_left, len(race)), as_polled=as_polled)
    means, sds = (each.reshape(len(each), len(race), days) for each in moments)
    crowded = ~ballots.is_duel[races[race]]
    odds = np.exp(means[:, crowded] * rest[race, party][crowded, None])
    same_race = (race[crowded, None] == race[crowded]) & ~np.eye(crowded.sum(), dtype=bool)
    means[:, crowded] = np.log(odds / (same_race @ odds))
    found = of_logits(posterior.weights, *(each.reshape(len(each), -1) for each in (means, sds)))
    columns = np.zeros((len(COLUMNS), *running.shape, days))
    columns[:, race, party] = found.reshape(len(COLUMNS), len(race), days)
    duel, second = np.nonzero(mirrored)
    columns[:, duel, second] = _mirror(columns[:, duel, running[duel].argmax(axis=1)])
    columns[0] /= columns[0].sum(axis=1, keepdims=True)
    return columns.swapaxes(-1, -2)


def _mirror(columns: Floats) -> Floats:
    """The columns of the other party in a duel."""
    return np.concatenate([1 - columns[:1], columns[1:2], 1 - columns[:1:-1]])
