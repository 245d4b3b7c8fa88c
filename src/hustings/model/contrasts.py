"""A poll of m parties as m - 1 independent observations.

With independent errors of precision w[j] in the parties' log shares y[j], row i of a poll is

    y[i] - sum over j > i of w[j] y[j] / W[i],   where W[i] = sum over j > i of w[j]

with variance 1 / w[i] + 1 / W[i]. The rows are uncorrelated, need no figure for a party that the
poll left out, and hold all that it says of the ratios. With two parties the one row is the logit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from hustings import engine
from hustings.engine.arrays import Floats, Ints


@dataclass(frozen=True)
class Contrasts:
    """The rows for some polls. `precision` is (polls, parties), and 0 where there is no figure.

    >>> Contrasts(np.array([[1.0, 0.0, 3.0, 1.0]])).weights + 0
    array([[ 1.  ,  0.  , -0.75, -0.25],
           [ 0.  ,  0.  ,  1.  , -1.  ]])
    """

    precision: Floats

    @cached_property
    def _later(self) -> Floats:
        later = np.zeros_like(self.precision)
        later[:, :-1] = np.cumsum(self.precision[:, :0:-1], axis=1)[:, ::-1]
        return later

    @cached_property
    def _cells(self) -> tuple[Ints, Ints]:
        poll, party = np.nonzero((self.precision > 0) & (self._later > 0))
        return poll, party

    @property
    def poll(self) -> Ints:
        """(rows,) the poll of each."""
        return self._cells[0]

    @property
    def party(self) -> Ints:
        """(rows,) the party that each sets against those after it."""
        return self._cells[1]

    @cached_property
    def weights(self) -> Floats:
        """(rows, parties)."""
        after = np.arange(self.precision.shape[1]) > self.party[:, None]
        weights = -self.precision[self.poll] * after / self._later[self._cells][:, None]
        weights[np.arange(len(weights)), self.party] = 1.0
        return np.asarray(weights)

    @cached_property
    def variance(self) -> Floats:
        """(rows,)."""
        return np.asarray(1 / self.precision[self._cells] + 1 / self._later[self._cells])

    @cached_property
    def by_poll(self) -> sparse.csr_array:
        """(rows, polls), which adds up each poll's rows."""
        return engine.indicators(self.poll, levels=len(self.precision))

    def of(self, by_party: Floats) -> Floats:
        """(rows,) from (polls, parties)."""
        return np.asarray((self.weights * by_party[self.poll]).sum(axis=1))

    def by_party(self, rows: Floats) -> Floats:
        """The inverse of `of`, up to a constant in each poll. NaN where there is no figure."""
        values, pulls = np.zeros((2, *self.precision.shape))
        values[self._cells] = rows
        pulls[self._cells] = rows / (1 + self._later[self._cells] / self.precision[self._cells])
        return np.where(self.precision > 0, values - np.cumsum(pulls, axis=1), np.nan)
