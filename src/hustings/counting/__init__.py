"""From a parliament's votes to its seats. `docs/parliaments.md` gives the rules and the method."""

from hustings.counting.ballots import reach
from hustings.counting.count import Count, count_districts, count_votes
from hustings.counting.learning import learn_swing
from hustings.counting.methods import apportion
from hustings.counting.simulation import DistrictDraws, SeatDraws, draw_seats
from hustings.counting.swing import SwingScales

__all__ = [
    "Count",
    "DistrictDraws",
    "SeatDraws",
    "SwingScales",
    "apportion",
    "count_districts",
    "count_votes",
    "draw_seats",
    "learn_swing",
    "reach",
]
