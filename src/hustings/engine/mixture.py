"""Stage two's result: a small mixture of Gaussians, which is what one shared scale makes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.typing import ArrayLike
from scipy import linalg, special
from scipy.linalg import blas

from hustings.carrying import carried, is_carrying
from hustings.engine.arrays import Floats, Ints, cholesky, forward
from hustings.engine.threads import one_thread

SCALE_NODES = 5
# Draws are made this many at a time, to bound memory.
DRAW_BATCH = 1024
# Beyond this many drawn figures, their normals are not worth the memory of carrying.
MOST_KEPT = 4_000_000


@cache
def normal_nodes(count: int) -> tuple[Floats, Floats]:
    """Points and weights that integrate smooth functions of a standard normal."""
    nodes, weights = hermegauss(count)
    weights /= weights.sum()
    nodes.flags.writeable = weights.flags.writeable = False
    return nodes, weights


def scale_mixture(spread: float) -> tuple[Floats, Floats]:
    """Scales and their weights for a log-normal scale with log sd `spread` and median 1.

    Held to a mean square of 1 instead, a larger spread would narrow every interval up to 95%.
    """
    nodes, weights = normal_nodes(SCALE_NODES if spread else 1)
    return np.exp(spread * nodes), weights


class Departures(NamedTuple):
    """Some `rows` of the draws of one component: `values`, (pairs, size), has one for each two."""

    component: int
    rows: slice
    values: Floats


@dataclass(frozen=True)
class Mixture:
    """A mixture of multivariate normals.

    Attributes:
        weights: (components,), summing to 1.
        means: (components, size).
        covariances: (components, size, size).

    Examples:
        >>> mixture = Mixture(np.ones(1), np.zeros((1, 2)), np.array([[[1, 0.5], [0.5, 1]]]))
        >>> mixture.cdf([0, 0]).tolist(), mixture.quantiles([0.975]).round(2).tolist()
        ([0.5, 0.5], [[1.96, 1.96]])
        >>> given, _ = mixture.given(np.array([[1.0, 0]]), np.array([2.0]))
        >>> given.mean.round(2).tolist(), mixture.draw(100, seed=0).shape
        ([2.0, 1.0], (100, 2))
    """

    weights: Floats
    means: Floats
    covariances: Floats

    @property
    def mean(self) -> Floats:
        """(size,)."""
        return self.weights @ self.means

    @property
    def covariance(self) -> Floats:
        """(size, size)."""
        apart = self.means - self.mean
        within = np.tensordot(self.weights, self.covariances, axes=1)
        return np.asarray(within + (apart.T * self.weights) @ apart)

    @property
    def sds(self) -> Floats:
        """(components, size)."""
        return np.sqrt(np.maximum(np.diagonal(self.covariances, axis1=1, axis2=2), 1e-300))

    @cached_property
    @one_thread()
    def factors(self) -> Floats:
        """(components, size, size) the covariances' lower Cholesky factors."""
        factors = self.covariances.astype(float, order="C").swapaxes(1, 2)
        for each in factors:
            each[:] = cholesky(each.T)
        return factors

    def select(self, which: Ints) -> Self:
        if np.array_equal(which, np.arange(self.means.shape[1])):
            return self
        covariances = self.covariances[:, which[:, None], which]
        return type(self)(self.weights, self.means[:, which], covariances)

    def cdf(self, points: ArrayLike) -> Floats:
        """Each coordinate's chance of being below a point.

        Args:
            points: (size,).

        Returns:
            (size,) chances.
        """
        return np.asarray(self.weights @ special.ndtr((np.asarray(points) - self.means) / self.sds))

    def quantiles(self, levels: ArrayLike) -> Floats:
        """Each coordinate's quantiles.

        Args:
            levels: Probabilities.

        Returns:
            (levels, size).
        """
        return mixture_quantiles(self.weights, self.means, self.sds, levels)

    def log_density(self, point: Floats) -> float:
        """The joint log density at `point`, (size,)."""
        surprises = np.array(
            [
                forward(*each)
                for each in zip(self.factors, (point - self.means)[..., None], strict=True)
            ]
        )
        volumes = np.log(np.sqrt(2 * np.pi) * np.diagonal(self.factors, axis1=1, axis2=2))
        return reweigh(self.weights, -(surprises[..., 0] ** 2 / 2 + volumes).sum(axis=1))[1]

    @one_thread()
    def given(self, rows: Floats, values: Floats) -> tuple[Self, float]:
        """Condition on `rows @ x == values`.

        Each component's weight is multiplied by its density of those values, and it becomes

            gain = covariance @ rows.T @ (rows @ covariance @ rows.T)⁻¹
            normal(mean + gain @ (values - rows @ mean), covariance - gain @ rows @ covariance)

        Args:
            rows: (conditions, size).
            values: (conditions,).

        Returns:
            The conditional mixture, and the log density of those values.
        """
        means, covariances, densities = [], [], []
        for mean, covariance in zip(self.means, self.covariances, strict=True):
            cross = rows @ covariance
            factor = np.linalg.cholesky(cross @ rows.T)
            gain = linalg.solve_triangular(factor, cross, lower=True)
            surprise = linalg.solve_triangular(factor, values - rows @ mean, lower=True)
            means.append(mean + surprise @ gain)
            covariances.append(covariance - gain.T @ gain)
            volume = np.log(np.sqrt(2 * np.pi) * factor.diagonal()).sum()
            densities.append(-surprise @ surprise / 2 - volume)
        weights, density = reweigh(self.weights, np.array(densities))
        return type(self)(weights, np.array(means), np.array(covariances)), density

    def given_last(self, values: Floats) -> Self:
        """The other coordinates, given that the last ones have these values."""
        size = self.means.shape[1]
        kept = size - len(values)
        return self.given(np.eye(size)[kept:], values)[0].select(np.arange(kept))

    @one_thread()
    def transform(self, normals: Floats) -> Floats:
        """Joint draws from standard `normals`, (draws, size). Covariances must be non-singular.

        Each component takes its exact share of consecutive pairs of draws, so the rows are in order
        of component, and the same normals give draws that change smoothly with the mixture. Each
        coordinate's draws are together in memory.
        """
        draws = np.empty(normals.shape, order="F")
        for rows, mean, factor in zip(self.deal(len(draws)), self.means, self.factors, strict=True):
            np.matmul(factor, normals[rows].T, out=draws[rows].T)
            draws[rows] += mean
        return draws

    def deal(self, count: int) -> list[slice]:
        """Each component's rows among `count` draws."""
        edges = 2 * np.round(np.cumsum(self.weights)[:-1] * count / 2).astype(int)
        return [slice(*ends) for ends in pairwise([0, *np.minimum(edges, count), count])]

    @one_thread()
    def draw(self, count: int, *, seed: int, width: int = 0) -> Floats:
        """Joint draws: `transform` of `mirrored_normals`, at half the work and memory.

        Args:
            count: How many.
            seed: The same seed gives the same draws.
            width: Mixtures of different sizes share their normals if given the larger size here.

        Returns:
            (count, size), in order of component.
        """
        return mirrored_draws(self.means, self.departures(count, seed=seed, width=width), count)

    def departures(self, count: int, *, seed: int, width: int = 0) -> Iterator[Departures]:
        """What `draw` adds to the means, a batch at a time."""
        size, random = self.means.shape[1], np.random.default_rng(seed)
        width = max(width, size)
        # A replay asks for the same normals every day.
        is_kept = is_carrying() and count * width <= MOST_KEPT
        kept = _standard_normals((count + 1) // 2, width, seed) if is_kept else None
        for component, (rows, factor) in enumerate(
            zip(self.deal(count), self.factors, strict=True)
        ):
            for start in range(rows.start, rows.stop, DRAW_BATCH):
                stop = min(start + DRAW_BATCH, rows.stop)
                pairs = (stop - start + 1) // 2
                normals = (
                    random.standard_normal((pairs, width))
                    if kept is None
                    else kept[start // 2 : start // 2 + pairs]
                )
                values = blas.dtrmm(1.0, factor, normals[:, :size], side=1, lower=1, trans_a=1)
                yield Departures(component, slice(start, stop), values)


def mirrored_draws(means: Floats, departures: Iterable[Departures], count: int) -> Floats:
    """(count, size): its component's mean plus each departure, and then minus it."""
    draws = np.empty((count, means.shape[1]), order="F")
    for component, rows, values in departures:
        ones, mirrors = draws[rows][::2], draws[rows][1::2]
        np.add(means[component], values, out=ones)
        np.subtract(means[component], values[: len(mirrors)], out=mirrors)
    return draws


@carried
def _standard_normals(count: int, size: int, seed: int) -> Floats:
    return np.asfortranarray(np.random.default_rng(seed).standard_normal((count, size)))


def mirrored_normals(count: int, size: int, *, seed: int) -> Floats:
    """Standard normals, (count, size), each row followed by its negative to cut the error."""
    random, normals = np.random.default_rng(seed), np.empty((count, size))
    for start in range(0, count, DRAW_BATCH):
        ones, mirrors = (normals[start + row : start + DRAW_BATCH : 2] for row in (0, 1))
        ones[:] = random.standard_normal(ones.shape)
        mirrors[:] = -ones[: len(mirrors)]
    return normals


def reweigh(weights: Floats, log_likelihoods: Floats) -> tuple[Floats, float]:
    """Bayes' rule for components: their new weights, and the overall log likelihood."""
    best = log_likelihoods[weights > 0].max()
    joint = weights * np.exp(np.minimum(log_likelihoods - best, 0.0))
    return joint / joint.sum(), float(best + np.log(joint.sum()))


def mixture_quantiles(weights: Floats, means: Floats, sds: Floats, levels: ArrayLike) -> Floats:
    """Quantiles (levels, size) of separate normal mixtures, given as (components, size)."""
    levels = np.asarray(levels, dtype=float)[:, None]
    each = means[:, None] + sds[:, None] * special.ndtri(levels)
    low, high = each.min(axis=0), each.max(axis=0)
    point = np.tensordot(weights, each, axes=1)
    for _ in range(60):
        z = (point - means[:, None]) / sds[:, None]
        excess = np.tensordot(weights, special.ndtr(z), axes=1) - levels
        if np.abs(excess).max(initial=0.0) < 1e-13:
            break
        slope = np.tensordot(weights, np.exp(-(z**2) / 2) / sds[:, None], axes=1)
        low, high = np.where(excess < 0, point, low), np.where(excess < 0, high, point)
        newton = point - excess * np.sqrt(2 * np.pi) / np.maximum(slope, 1e-100)
        point = np.where((newton >= low) & (newton <= high), newton, (low + high) / 2)
    return np.asarray(point)
