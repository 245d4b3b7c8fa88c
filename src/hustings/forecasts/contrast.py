"""What a margin, an explanation or a chart is about: one party against another, in one race."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hustings.engine.arrays import Floats, Ints
from hustings.model.ballots import Ballots


class Contrast(NamedTuple):
    """`party`'s share less `rival`'s in `race`, all by their keys."""

    race: str
    party: str
    rival: str


@dataclass(frozen=True)
class Contrasts:
    """Many contrasts, as places among the races and the parties."""

    race: Ints
    party: Ints
    rival: Ints

    def __getitem__(self, which: Ints | slice) -> "Contrasts":
        return Contrasts(self.race[which], self.party[which], self.rival[which])

    def rows(self, ballots: Ballots) -> sparse.csr_array:
        """(contrasts, coordinates), which gives their log-ratios."""
        return ballots.contrasts(self.race, self.party, self.rival)

    def margins(self, shares: Floats) -> Floats:
        """(..., contrasts) from (..., races, parties)."""
        return np.asarray(shares[..., self.race, self.party] - shares[..., self.race, self.rival])

    def totals(self, shares: Floats) -> Floats:
        """(..., contrasts) the part of the vote that the two have between them."""
        return np.asarray(shares[..., self.race, self.party] + shares[..., self.race, self.rival])


def placed(ballots: Ballots, contrast: Contrast) -> Contrasts:
    party, rival = (np.array([ballots.sides.index(side)]) for side in contrast[1:])
    return Contrasts(np.array([ballots.codes.index(contrast.race)]), party, rival)
