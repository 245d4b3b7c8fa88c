"""The polls of one day's forecast, before any parameter touches them."""

import datetime as dt
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from hustings.elections import OTHER, Election
from hustings.engine.arrays import Bools, Floats, Ints, ranked
from hustings.model.ballots import Ballots, ballots_of
from hustings.model.poll_arrays import MODES, PollArrays, arrays_of
from hustings.model.unlisted import net_of_unpolled, with_dropped

# A poll's weight in a party's recent share falls by e over this many days.
RECENT_DAYS = 14.0
# A poll's `other` is not the election's if it hides parties with more than this between them.
HIDDEN_IN_OTHER = 0.01
# A week of polling counts less toward a firm's activity, by e over this many days, down to a floor.
ACTIVE_DAYS, LEAST_ACTIVITY = 42.0, 0.1


@dataclass(frozen=True)
class Sample:
    """One entry a poll. Codes are -1 where a poll has no such effect.

    Attributes:
        vote_day: The next day of voting: election day, or between two rounds that of the second.
        race: Its place in `ballots`.
        pollster: Its place in `pollsters`.
        population: Its place in `POPULATIONS`; likely voters are the reference.
        sponsor: The sponsor's place among the parties.
        days_left: From the middle of its field dates to `vote_day`.
        published: (polls, parties) shares, and NaN for a party that the poll did not list.
        others: The share of named answers that are not the election's parties, or NaN.
        fresh: The part of its interviews that is its own, net of overlapping releases.
    """

    ballots: Ballots
    vote_day: dt.date
    race: Ints
    pollster: Ints
    pollsters: list[str]
    population: Ints
    mode: Ints
    sponsor: Ints
    days_left: Floats
    published: Floats
    others: Floats
    n: Floats
    fresh: Floats

    def __len__(self) -> int:
        return len(self.race)

    @property
    def horizon(self) -> float:
        """Days from the latest poll to the vote."""
        return float(self.days_left.min()) if len(self) else 0.0

    @cached_property
    def recent(self) -> Floats:
        """(races, parties) a plain mean of the latest published shares, and NaN without any."""
        shape = self.ballots.listed.shape
        poll, party = np.nonzero(np.isfinite(self.published))
        cell, days = self.race[poll] * shape[1] + party, self.days_left[poll]
        newest = np.full(shape[0] * shape[1], np.inf)
        np.minimum.at(newest, cell, days)
        weight = self.fresh[poll] * np.exp((newest[cell] - days) / RECENT_DAYS)
        total = np.bincount(cell, weight * self.published[poll, party], len(newest))
        weights = np.bincount(cell, weight, len(newest))
        return np.asarray(total / np.where(weights, weights, np.nan)).reshape(shape)

    @cached_property
    def pairs(self) -> Ints:
        """A label common to one firm's polls of one race."""
        both = self.pollster * len(self.ballots.codes) + self.race
        return ranked(both)[1]

    @cached_property
    def firm_activity(self) -> Floats:
        """(pollsters,) the number of weeks in which each has polled, with old weeks fading.

        Weeks are counted and not polls, so that a firm cannot buy weight with a burst of them.
        """
        return _activity(self.pollster, self.days_left, self.horizon)

    @cached_property
    def race_activity(self) -> Floats:
        """The same for each of `pairs`, going back from the latest poll of its race."""
        newest = np.full(len(self.ballots.codes), np.inf)
        np.minimum.at(newest, self.race, self.days_left)
        return _activity(self.pairs, self.days_left, newest[self.race])

    @cached_property
    def mode_contrasts(self) -> Floats:
        """(polls, modes) each poll's mode, less the mix of modes. An unstated mode is one more.

        What the mix as a whole gets wrong is in the shared error, which was learned with it. As an
        effect here it would average away, and a mode column would narrow the forecast.
        """
        marks = np.eye(len(MODES) + 1)[self.mode]
        weight = self.fresh * np.exp((self.horizon - self.days_left) / ACTIVE_DAYS)
        return np.asarray(marks - weight @ marks / (weight.sum() or 1.0))

    @cached_property
    def mismatches(self) -> Bools:
        """(polls, parties) where a poll lists a party that is not running, or omits one that is."""
        differs = np.isfinite(self.published) != self.ballots.running[self.race]
        return np.asarray(differs & (np.array(self.ballots.sides) != OTHER))

    @cached_property
    def counted(self) -> Bools:
        """(polls, parties) the shares that the model uses."""
        counted = np.isfinite(self.published) & self.ballots.running[self.race]
        if self.ballots.sides[-1] == OTHER:
            hidden = np.nansum(self.recent[self.race] * (self.mismatches & ~counted), axis=1)
            counted[:, -1] &= hidden <= HIDDEN_IN_OTHER
        return np.asarray(counted & (counted.sum(axis=1, keepdims=True) > 1))


def sample_of(election: Election, polls: PollArrays | pd.DataFrame, as_of: dt.date) -> Sample:
    """The polls, or a `Polls.table` of them, against the ballots as they stood on `as_of`."""
    if isinstance(polls, pd.DataFrame):
        polls = arrays_of(election, polls)
    vote_day = election.date if as_of <= election.date else election.last_day
    race, published, runoffs = polls.race.copy(), polls.shares.copy(), []
    if election.counting.has_other:
        published[:, -1] = net_of_unpolled(election, published)
    if polls.is_runoff.any():
        listed = np.isfinite(published[polls.is_runoff])
        pairs, which = np.unique(listed, axis=0, return_inverse=True)
        runoffs = [np.array(election.sides)[pair].tolist() for pair in pairs]
        race[polls.is_runoff] = len(election.races) + 1 + which.ravel()
    ballots = ballots_of(election, as_of, runoffs)
    pollster, firms = pd.factorize(polls.pollster)
    names = np.empty(len(firms), object)
    names[pollster] = polls.name
    oldest, newest = (np.datetime64(vote_day) - np.array([polls.start, polls.end])).astype(np.int64)
    sample = Sample(
        ballots=ballots,
        vote_day=vote_day,
        race=race,
        pollster=pollster,
        pollsters=names.tolist(),
        population=polls.population,
        mode=polls.mode,
        sponsor=polls.sponsor,
        days_left=np.maximum((oldest + newest) // 2, 0).astype(float),
        published=published,
        others=polls.others,
        n=polls.n,
        fresh=fresh_shares(pollster * len(ballots.codes) + race, newest, oldest),
    )
    if not election.counting.has_other:
        return sample
    recent = np.where(ballots.running, sample.recent, np.nan)
    return replace(sample, published=with_dropped(published, sample.days_left, race, recent))


def _activity(series: Ints, days_left: Floats, newest: Floats | float) -> Floats:
    weeks = (days_left // 7).astype(np.int64)
    span = int(weeks.max(initial=0)) + 1
    cells, cell = ranked(series * span + weeks)
    credit = np.zeros(len(cells))
    np.maximum.at(credit, cell, np.exp((newest - days_left) / ACTIVE_DAYS))
    return np.maximum(np.bincount(cells // span, credit), LEAST_ACTIVITY)


def fresh_shares(series: Ints, first_day: Ints, last_day: Ints) -> Floats:
    """Each poll's mean, over its days, of one over the number of its series' polls in the field.

    A three-day tracker released daily gets a third, so that each interview counts once:

    >>> fresh_shares(np.zeros(5, int), np.arange(5), np.arange(5) + 2).round(2)
    array([0.61, 0.39, 0.33, 0.39, 0.61])
    """
    if not len(series):
        return np.zeros(0)
    shift = series.astype(np.int64) * (int(last_day.max()) - int(first_day.min()) + 2)
    ends = np.concatenate([shift + first_day, shift + last_day + 1])
    breaks, place = np.unique(ends, return_inverse=True)
    opens, closes = np.split(place, 2)
    change = np.bincount(opens, minlength=len(breaks)) - np.bincount(closes, minlength=len(breaks))
    in_field = np.cumsum(change)[:-1]
    credit = np.where(in_field > 0, np.diff(breaks) / np.maximum(in_field, 1), 0.0)
    earned = np.concatenate([[0.0], np.cumsum(credit)])
    return np.asarray((earned[closes] - earned[opens]) / (last_day - first_day + 1))
