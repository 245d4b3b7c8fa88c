"""The polls of each likely runoff, and their trend."""

from typing import NamedTuple

import numpy as np

from hustings.charts.content.rankings import likeliest_pairings
from hustings.charts.content.shapes import Timeline
from hustings.charts.content.subject import Subject
from hustings.charts.content.trends import Dots, dots_of, share_lines, share_paths
from hustings.engine.arrays import Floats


class Pairing(NamedTuple):
    """A runoff that has been polled, with its `place` among the model's races.

    Attributes:
        parties: The favourite first.
        shares: (parties,) the forecast if it takes place, and NaN for all but the two.
    """

    name: str
    place: int
    parties: list[str]
    shares: Floats
    dots: Dots


def polled_pairings(subject: Subject) -> list[Pairing]:
    """Those of the likeliest runoffs that have polls, the likeliest first."""
    ballots, sides = subject.forecast.posterior.ballots, np.array(subject.election.sides)
    later = range(ballots.nation + 1, len(ballots.codes))
    places, found = {tuple(sides[ballots.running[place]]): place for place in later}, []
    for pair in likeliest_pairings(subject).query("polls > 0").to_dict("records"):
        two, share = (pair["party"], pair["rival"]), pair["share"]
        shares = np.select([sides == party for party in two], [share, 1 - share], np.nan)
        parties = list(two[:: -1 if pair["win"] < 0.5 else 1])
        first, second = map(subject.name, parties)
        if dots := dots_of(subject, places[two], shares):
            name = subject.say("name.pairing", first=first, second=second)
            found.append(Pairing(name, places[two], parties, shares, dots))
    return found


def pairing_trend(subject: Subject, pairing: Pairing) -> Timeline:
    """To the next day of voting."""
    posterior, name = subject.forecast.posterior, pairing.name
    code = posterior.ballots.codes[pairing.place]
    days, (path,), past = share_paths(subject, [code], posterior.sample.vote_day)
    sides = {party: subject.side(party) for party in pairing.parties}
    return share_lines(subject, name, sides, pairing.shares, pairing.dots, days, path, past)
