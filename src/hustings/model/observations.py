"""Stage one: the polls as observations, and their evidence about each coordinate.

Poll i, of n people in race r, reports the share a[i, p] for party p. The model is for

    y[i, p] = log(n a[i, p] + 1/2)
            = constant[i] + target[r, p] + walk[r, p](day of i) + effects[i, p] + noise[i, p]

    var noise[i, p] = (design effect / (n a[i, p] + 1/2) + noise² s[r, p]²) / (fresh[i] trust[i, p])

The target is opinion on the day of the latest poll, plus the error that all polls share, and the
walk runs back from that day. The effects are those of the pollster, overall and in that race, the
mode, the population, the sponsor, and a question whose names differ from the ballot's. Each is
normal, with the scale s of `parties`. `contrasts` removes the constant, and the engine integrates
out the walk and the effects, which leaves a normal likelihood for the targets.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from hustings import engine
from hustings.engine.arrays import Floats, Ints, ranked
from hustings.errors import InputError
from hustings.model import outliers
from hustings.model.contrasts import Contrasts
from hustings.model.parties import tidy
from hustings.model.poll_arrays import POPULATIONS
from hustings.model.priors import Priors
from hustings.model.sample import Sample

# Walks that many races share move on a grid of days, which is coarser for old polls.
RECENT_DAYS = 84
NATIONAL_GRID = (1, 7)
SIMILAR_GRID = (7, 28)
# With this few races, their own walks are solved together and reach the national polls.
FEW_RACES = 8
# With more, national polls do not see a party factor that moves the nation by under this part.
LEAST_FELT = 0.002
# Listing or omitting a party with less than this share makes no difference worth a term.
LEAST_MISMATCH = 0.03


@dataclass(frozen=True)
class Observations:
    """The polls of one forecast, ready for the engine.

    Arrays are (polls, parties), or have an entry for each row of `contrasts`.
    """

    priors: Priors
    held_trust: Floats | None = None
    """Discounts for outliers to use in place of those that these parameters would give."""

    @property
    def sample(self) -> Sample:
        return self.priors.sample

    @cached_property
    def counts(self) -> Floats:
        """Respondents for each party. Half a respondent more keeps a share of 0 finite."""
        n = np.nan_to_num(self.sample.n, nan=self.priors.parameters.polling.default_n)
        return np.asarray(n[:, None] * np.nan_to_num(self.sample.published) + 0.5)

    @cached_property
    def records(self) -> Floats:
        """(pollsters, parties) the house effect to expect of each."""
        known = self.priors.parameters.pollsters
        leans = [known.get(name, 0.0) for name in self.sample.pollsters]
        return np.outer(leans, self.priors.direction)

    @cached_property
    def expected(self) -> dict[str, Floats]:
        """(polls, parties) the prior mean of each effect that has one, by the name of its term."""
        sample, fitted = self.sample, self.priors.parameters.polling
        by_population = np.array([fitted.registered, fitted.registered, fitted.adults, 0.0])
        return {
            "house": self.records[sample.pollster],
            "population": np.outer(by_population[sample.population], self.priors.direction),
            "sponsor": fitted.sponsor * self._sponsored,
        }

    @cached_property
    def logs(self) -> Floats:
        """(polls, parties) y, less its expected effects."""
        return np.asarray(np.log(self.counts) - sum(self.expected.values()))

    @cached_property
    def own_variance(self) -> Floats:
        """(polls, parties) the noise, before overlaps and outliers are discounted."""
        sample, fitted = self.sample, self.priors.parameters.polling
        further = fitted.noise**2 + fitted.sponsor_noise**2 * (sample.sponsor >= 0)
        scales = self.priors.parties.variances[sample.race]
        return np.asarray(fitted.design_effect / self.counts + further[:, None] * scales)

    @cached_property
    def distance(self) -> Floats:
        """(polls, parties) how many sds each figure lies from its neighbours."""
        return outliers.distances(self.priors, self.logs, self.own_variance)

    @cached_property
    def trust(self) -> Floats:
        """(polls, parties)."""
        return outliers.trust(self.distance) if self.held_trust is None else self.held_trust

    @cached_property
    def contrasts(self) -> Contrasts:
        weight = self.sample.counted * self.sample.fresh[:, None] * self.trust
        return Contrasts(weight / self.own_variance)

    @cached_property
    def values(self) -> Floats:
        return self.contrasts.of(self.logs)

    @property
    def noise(self) -> Floats:
        return self.contrasts.variance

    @cached_property
    def race(self) -> Ints:
        return self.sample.race[self.contrasts.poll]

    @cached_property
    def design(self) -> sparse.csr_array:
        """(rows, coordinates)."""
        return self.priors.ballots.rows(self.race, self.contrasts.weights)

    @cached_property
    def house_scales(self) -> tuple[Floats, Floats]:
        """The sds of each firm's effect, and of each of `Sample.pairs`. With one race polled they
        are one effect. Firms that keep polling are nearer the truth than those that call once."""
        fitted, sample = self.priors.parameters.polling, self.sample
        overall, in_race, race = fitted.house, fitted.house_race, sample.race
        if len(race) and (race == race[0]).all() and race[0] != self.priors.ballots.nation:
            overall, in_race = float(np.hypot(overall, in_race)), 0.0

        def factor(activity: Floats) -> Floats:
            stale = fitted.frequent if fitted.stale is None else fitted.stale
            return np.asarray(activity ** (-np.where(activity < 1, stale, fitted.frequent) / 2))

        return overall * factor(sample.firm_activity), in_race * factor(sample.race_activity)

    @cached_property
    def terms(self) -> dict[str, engine.Term]:
        sample, fitted, parties = self.sample, self.priors.parameters.polling, self.priors.parties
        poll, weights = self.contrasts.poll, self.contrasts.weights
        shared = tidy(weights @ parties.national)
        own = tidy(np.einsum("rp,rpf->rf", weights, parties.by_race[self.race]))
        house, house_race = self.house_scales
        # National polls have the house effect alone.
        pairs = np.where(sample.race == sample.ballots.nation, -1, sample.pairs)

        def by(codes: Ints, loadings: Floats, levels: int | None = None) -> sparse.csr_array:
            return engine.indicators(codes[poll], loadings, levels=levels)

        on_sponsor = self.contrasts.of(self._sponsored)[:, None]
        sides = np.where(sample.sponsor < 0, -1, sample.race * weights.shape[1] + sample.sponsor)
        sponsors = [
            by(sample.sponsor, fitted.sponsor_sd * on_sponsor, weights.shape[1]),
            # A side chooses which polls to release, so in one race it is one firm, under any names.
            by(sides, np.hypot(fitted.house, fitted.house_race) * on_sponsor),
        ]
        modes = engine.compressed(tidy(sample.mode_contrasts[poll]))
        effects = {
            "house": by(sample.pollster, house[sample.pollster[poll], None] * shared, len(house)),
            "house_race": by(pairs, house_race[sample.pairs[poll], None] * own),
            "mode": engine.crossed(modes, fitted.mode * shared),
            "population": by(sample.population, fitted.population * shared, len(POPULATIONS)),
            "sponsor": sparse.hstack(sponsors, format="csr"),
            "undecided": engine.crossed(self._mismatches, fitted.undecided * own),
        }
        moving = self.movement(self.design, sample.days_left[poll], on_grid=True)
        return moving | {name: engine.effects(loadings) for name, loadings in effects.items()}

    def movement(
        self, design: sparse.csr_array, days_left: Floats, *, on_grid: bool
    ) -> dict[str, engine.Term]:
        """The terms that change with time, for sums of coordinates on or before the latest poll."""
        walk, horizon = self.priors.parameters.walk, self.sample.horizon

        def age(grid: tuple[int, int] | None) -> Floats:
            days = _snap(days_left, horizon, grid) if grid and on_grid else days_left
            return walk.elapsed(np.maximum(days, horizon)) - walk.elapsed(horizon)

        grids = {"national_walk": NATIONAL_GRID, "similar_walk": SIMILAR_GRID, "race_walk": None}
        return {
            name: engine.walk(design @ loadings, age(grids[name]))
            for name, loadings in self._steps.items()
        }

    @cached_property
    def groups(self) -> Ints:
        """Each state's polls share a filter. Those of a few races are solved together: densely if
        they are duels, and else in one filter, as the dense system has a variable a party a day."""
        geometry = self.priors.geometry
        if geometry.is_free.sum() > FEW_RACES and geometry.ballots.nation > 1:
            return geometry.states[self.race]
        return np.full(len(self.race), -1 if geometry.ballots.is_duel.all() else 0)

    @cached_property
    def fit(self) -> engine.Fit:
        try:
            return engine.integrate(
                self.values, self.noise, self.design, self.terms, groups=self.groups
            )
        except engine.TooLargeError:
            raise InputError(
                f"{len(self.sample):,} polls by {len(self.sample.pollsters):,} pollsters, of "
                f"{len(self.sample.ballots.sides)} parties, are more than the model can hold in "
                "memory. Check the pollster column, or leave out the oldest polls."
            ) from None

    @cached_property
    def _sponsored(self) -> Floats:
        return np.asarray(self.sample.sponsor[:, None] == np.arange(self.counts.shape[1]), float)

    @cached_property
    def _mismatches(self) -> sparse.csr_array:
        """(rows, effects): the share of each party that a poll lists, or omits, unlike the ballot.

        It is the same for all such polls of a race, so the effect is a step and never a slope.
        """
        sample = self.sample
        sizes = np.nan_to_num(sample.recent)[self.race] * sample.mismatches[self.contrasts.poll]
        row, party = np.nonzero(sizes >= LEAST_MISMATCH)
        cells, effect = ranked(self.race[row] * sizes.shape[1] + party)
        entries = sizes[row, party], effect, np.searchsorted(row, np.arange(len(sizes) + 1))
        return sparse.csr_array(entries, shape=(len(sizes), len(cells)))

    @cached_property
    def _steps(self) -> dict[str, sparse.csr_array]:
        """(coordinates, walks) loadings of one day's steps."""
        priors, geometry, parties = self.priors, self.priors.geometry, self.priors.parties
        walk, similarity = priors.parameters.walk, priors.parameters.similarity

        def loadings(by_race: Floats, by_party: Floats) -> Floats:
            both = by_race[geometry.free_race, :, None] * by_party[:, None, :]
            return priors.linear.rows(both.reshape(len(by_party), -1))

        national = priors.national.copy()
        similar = loadings(geometry.similar(similarity), parties.shared)
        own = loadings(geometry.own(similarity), parties.own)
        if geometry.is_free.sum() > FEW_RACES:
            # Many races' own steps all but cancel in the nation; leaving them out decouples them.
            nation = np.flatnonzero(geometry.ballots.race == geometry.ballots.nation)
            own[nation] = 0.0
            # So do those of a party that stands in only a few, which would need a walk of its own.
            sizes = np.linalg.norm(national[nation], axis=0)
            felt = sizes >= LEAST_FELT * sizes.max()
            national[nation] *= felt
            similar[nation] *= np.tile(felt, similar.shape[1] // len(felt))
        return {
            "national_walk": engine.compressed(walk.national * national),
            "similar_walk": engine.compressed(walk.similar * similar),
            "race_walk": engine.compressed(walk.race * own),
        }


def _snap(days_left: Floats, horizon: float, grid: tuple[int, int]) -> Floats:
    """The grid counts from election day, so that a new poll does not move the old ones on it."""
    coarsest = SIMILAR_GRID[1]
    step = np.where(days_left <= np.ceil((horizon + RECENT_DAYS) / coarsest) * coarsest, *grid)
    return np.asarray(np.round(days_left / step) * step)
