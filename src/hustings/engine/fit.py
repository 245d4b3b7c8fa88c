"""Stage one: integrate the terms out of the observations, in time linear in their number.

With the noise made standard, the rows have the covariance K + B inverse(P) B', where K holds the
noise and each group's own processes, B is the loadings on the border's latents, and P is their
prior precision. The filters apply inverse(K), and one Cholesky factor of P + B' inverse(K) B does
the rest.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hustings.carrying import carried
from hustings.engine.arrays import Floats, Ints, backward, cholesky, forward, ranked
from hustings.engine.evidence import Evidence
from hustings.engine.layout import Group, Latents, Layout
from hustings.engine.terms import Loadings, Term, compressed
from hustings.engine.threads import one_thread

# Queries are smoothed this many at a time, to bound memory.
QUERY_BATCH = 1000


@dataclass(frozen=True)
class Smoothed:
    """Sums of terms given the observations and the targets x: normal, with mean `mean + slope @ x`.

    Attributes:
        mean: (queries,).
        slope: (queries, targets).
        variance: (queries,).
    """

    mean: Floats
    slope: Floats
    variance: Floats


@dataclass(frozen=True)
class Fit:
    """The result of `integrate`: the `evidence`, and the factors needed to `smooth`."""

    evidence: Evidence
    _names: tuple[str, ...]
    _whitener: sparse.csr_array
    _layout: Layout
    _groups: list[Group]
    # The Cholesky factor over the border's latents, and then its fixed columns.
    _whole_factor: Floats

    @one_thread()
    def weighted(self) -> tuple[Floats, Floats]:
        """The design (rows, targets) and the values (rows,), each times the rows' precision.

        That is the inverse of the covariance of the terms and noise together. So a row of the first
        is the evidence that a row of observations gives for each unit of its value.
        """
        border, size = self._layout.border, self._layout.size
        solved = border @ np.vstack([-self._coefficients, np.eye(border.shape[1] - size)])
        for group in self._groups:
            solved[group.rows] = group.filter.solve(solved[group.rows])
        solved = self._layout.unpacked(self._whitener.T @ solved)
        return solved[:, :-1], solved[:, -1]

    @one_thread()
    def smooth(self, queries: Mapping[str, Term]) -> Smoothed:
        """The posterior of sums of terms, at any times.

            sum | observations, targets ~ normal(mean + slope @ targets, variance)

        Args:
            queries: Some of the terms' names, each with a term of the same kind and width that has
                one row a query.

        Returns:
            The sums' mean and variance, given the targets.

        Examples:
            >>> from hustings.engine import walk
            >>> one = np.ones((1, 1))
            >>> fit = integrate([2.0], [1.0], one, {"walk": walk(one, [1])})
            >>> fit.smooth({"walk": walk(one, [1])}).mean.round(2).tolist()
            [1.0]
        """
        count = len(next(iter(queries.values())).time)
        parts = [
            self._smooth(
                {
                    self._names.index(name): query.rows(slice(start, start + QUERY_BATCH))
                    for name, query in queries.items()
                }
            )
            for start in range(0, max(count, 1), QUERY_BATCH)
        ]
        return Smoothed(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))

    @cached_property
    def _factor(self) -> Floats:
        size = self._layout.size
        return np.asfortranarray(self._whole_factor[:size, :size])

    @cached_property
    def _coefficients(self) -> Floats:
        """The regression of the targets' and the values' columns on the border's latents."""
        size = self._layout.size
        return backward(self._factor, self._whole_factor[size:, :size].T)

    def _smooth(self, queries: dict[int, Term]) -> tuple[Floats, Floats, Floats]:
        layout, count = self._layout, len(next(iter(queries.values())).time)
        weights, variance = np.zeros((layout.border.shape[1], count)), np.zeros(count)
        latents, starts = layout.latents, np.searchsorted(layout.latents.process, layout.offsets)
        for index, query in queries.items():
            variance += query.loadings.power(2).sum(axis=1) * query.variance(query.time)
            own = slice(starts[index], starts[index + 1])
            cross = query.loadings[:, latents.process[own] - layout.offsets[index]].T.toarray("C")
            cross *= query.kernel(latents.time[own], query.time)
            diagonal, beside = (part[own, None] for part in latents.precision)
            slopes = np.multiply(diagonal, cross, out=weights[own])
            slopes[1:] += beside[1:] * cross[:-1]
            slopes[:-1] += beside[1:] * cross[1:]
            variance -= np.einsum("lq,lq->q", slopes, cross)
        by_process = {index: query.loadings.T.tocsr() for index, query in queries.items()}
        for place, group in enumerate(self._groups):
            asked, cross = self._within(group, queries, by_process)
            if len(asked):
                white = group.filter.whiten(cross)
                border = group.filter.whiten(layout.borders[place][0])
                weights[np.ix_(group.columns, asked)] -= border.T @ white
                variance[asked] -= (white**2).sum(axis=0)
        on_latents = weights[: layout.size]
        variance += (forward(self._factor, on_latents) ** 2).sum(axis=0)
        linear = layout.unpacked(weights[layout.size :].T - on_latents.T @ self._coefficients)
        return -linear[:, -1], linear[:, :-1], np.maximum(variance, 0.0)

    def _within(
        self, group: Group, queries: dict[int, Term], by_process: dict[int, sparse.csr_array]
    ) -> tuple[Ints, Floats]:
        """The queries that touch a group's states, and their covariance with its rows."""
        layout, parts = self._layout, []
        for index, query in queries.items():
            first, last = layout.offsets[index : index + 2]
            states = group.states[(group.states >= first) & (group.states < last)]
            if np.diff(by_process[index].indptr)[states - first].any():
                theirs = by_process[index][states - first]
                asked = ranked(theirs.indices)[0]
                overlap = layout.loadings[group.rows][:, states] @ theirs[:, asked].toarray()
                kernel = query.kernel(layout.times[index, group.rows], query.time[asked])
                parts.append((asked, overlap * kernel))
        everyone = np.unique(np.concatenate([np.zeros(0, int), *(asked for asked, _ in parts)]))
        cross = np.zeros((group.rows.stop - group.rows.start, len(everyone)))
        for asked, covariance in parts:
            cross[:, np.searchsorted(everyone, asked)] += covariance
        return everyone, cross


@carried
@one_thread()
def integrate(
    values: ArrayLike,
    noise: ArrayLike,
    design: Loadings,
    terms: Mapping[str, Term],
    *,
    groups: Ints | None = None,
) -> Fit:
    """Integrate `terms` out of `values = design @ targets + sum of terms + noise`.

    Args:
        values: (n,), or (n, d) for vector observations. `design` and the terms then have n * d
            rows, an observation's rows together and at one time.
        noise: Variances (n,), or covariances (n, d, d).
        design: (rows, targets).
        terms: By name. Their times must all put the observations in one order.
        groups: (n,) labels that change the speed and never the answer. Each group has its own
            Kalman filter for the processes that it alone sees; the other processes are solved
            together, densely. A negative label means no filter. By default all is one group.

    Returns:
        The likelihood of the targets as `evidence`, and the means to `smooth`.

    Examples:
        >>> from hustings import engine
        >>> seen = np.ones((3, 1))  # three polls of one race
        >>> terms = {
        ...     "walk": engine.walk(0.01 * seen, [9, 5, 1]),
        ...     "house": engine.effects(engine.indicators(np.array([0, 1, 0]), 0.05)),
        ... }
        >>> fit = integrate([0.10, 0.02, 0.12], [0.004] * 3, seen, terms)
        >>> opinion, error = np.array([[0.12**2]]), np.array([[0.05**2]])
        >>> update = fit.evidence.against(np.zeros(1), opinion + error)
        >>> mean, covariance = update.apply(np.zeros(1), opinion, opinion)
        >>> print(mean.round(3), np.sqrt(covariance).round(3))
        [0.054] [[0.063]]
    """
    values, noise = np.asarray(values, dtype=float), np.asarray(noise, dtype=float)
    if not (np.isfinite(values).all() and np.isfinite(noise).all()):
        raise ValueError("values and noise must be finite.")
    width = 1 if values.ndim == 1 else values.shape[1]
    labels = np.zeros(len(values), int) if groups is None else np.maximum(groups, -1)
    labels = np.repeat(labels, width)
    times = np.array([term.time for term in terms.values()]).reshape(len(terms), len(labels))
    order = np.lexsort([*times[times.any(axis=1)], labels])
    labels, times = labels[order], times[:, order]
    same_filter = (np.diff(labels) == 0) & (labels[1:] >= 0)
    if ((np.diff(times) < 0) & same_filter).any():
        raise ValueError("The terms' times put the observations in different orders.")
    whitener, log_determinant = _whitener(noise.reshape(-1, width, width), order)
    fixed = [compressed(design), compressed(values.reshape(-1, 1))]
    loadings = sparse.hstack([*(term.loadings for term in terms.values()), *fixed], format="csr")
    layout = Layout(list(terms.values()), whitener @ loadings, times, labels)

    loose = layout.border[: layout.loose]
    gram = (loose.T.tocsr() @ loose).toarray()
    filtered, sds = [], np.ones(len(labels))
    for group, border in layout.groups():
        innovations = group.filter.whiten(border)
        cells = (group.columns[:, None] * len(gram) + group.columns).ravel()
        np.add.at(gram.ravel(), cells, (innovations.T @ innovations).ravel())
        sds[group.rows] = group.filter.sds
        filtered.append(group)
    log_determinant += 2 * float(np.log(sds).sum())

    factor, rest = _eliminate(gram, layout.latents)
    log_determinant += layout.latents.log_determinant
    log_determinant += 2 * float(np.log(factor.diagonal()[: layout.size]).sum())
    rest = layout.unpacked(layout.unpacked(rest).T)
    constant = -(values.size * np.log(2 * np.pi) + log_determinant + rest[-1, -1]) / 2
    evidence = Evidence(rest[:-1, :-1], rest[:-1, -1], float(constant))
    return Fit(evidence, tuple(terms), whitener, layout, filtered, factor)


def _eliminate(gram: Floats, latents: Latents) -> tuple[Floats, Floats]:
    """Add the latents' prior precision to `gram`, and factor it in place.

    Returns the factor, and what is left of the fixed columns' block once the latents are gone.
    That may be singular, so its diagonal is raised for the factoring, and lowered afterwards.
    """
    diagonal, beside = latents.precision
    size, index = len(diagonal), np.arange(len(gram))
    raised = np.maximum(gram.diagonal()[size:], np.finfo(float).tiny)
    gram[index, index] += np.append(diagonal, raised)
    gram[index[:size][:-1], index[1:size]] += beside[1:]
    factor = cholesky(gram)
    corner = factor[size:, size:]
    return factor, corner @ corner.T - np.diag(raised)


def _whitener(noise: Floats, order: Ints) -> tuple[sparse.csr_array, float]:
    """The matrix that makes the noise standard and sorts the rows; the noise's log determinant."""
    count, width, _ = noise.shape
    if width == 1 and (noise > 0).all():
        inverse = noise**-0.5
    else:
        inverse = np.asarray(np.linalg.inv(np.linalg.cholesky(noise)), dtype=float)
    rows = count * width
    columns = (order // width * width)[:, None] + np.arange(width)
    matrix = sparse.csr_array(
        (inverse.reshape(rows, width)[order].ravel(), columns.ravel(), np.arange(rows + 1) * width),
        shape=(rows, rows),
    )
    return matrix, -2 * float(np.log(np.diagonal(inverse, axis1=1, axis2=2)).sum())
