"""A forecast's inputs, and the posterior, draws and tables that follow, worked out on first use."""

import datetime as dt
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from hustings import engine
from hustings.elections import NATION, OTHER, Election, find_party, find_race
from hustings.engine.arrays import Floats
from hustings.errors import InputError
from hustings.forecasts import (
    caveats,
    coalitions,
    parliament,
    sentences,
    summaries,
    trends,
    what_if,
)
from hustings.forecasts.contrast import Contrast, Contrasts
from hustings.forecasts.draws import Draws
from hustings.forecasts.rounds import Runoff, candidate_table, pairing_table
from hustings.model import Parameters, Posterior, View, solve
from hustings.model.ballots import MAX_COORDINATES
from hustings.model.influence import Influence
from hustings.model.poll_arrays import PollArrays, arrays_of
from hustings.polls import Polls
from hustings.polls.contenders import contender_notes

DRAWS, MIN_DRAWS, MAX_DRAWN_SHARES = 20_000, 100, 60_000_000


@dataclass(frozen=True, eq=False)
class Published:
    """The tables of a saved forecast, which stand even if a later release would differ."""

    quantities: pd.DataFrame
    outcome: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """One election on one day. `Forecast` adds what can be asked of it."""

    election: Election
    polls: Polls
    as_of: dt.date
    parameters: Parameters
    seed: int = 0
    draw_count: int = DRAWS
    view: View = "full"
    conditions: tuple[what_if.Condition, ...] = ()
    published: Published | None = field(default=None, kw_only=True)
    # The same forecast without its conditions, where that has been worked out already.
    parent: Self | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        ballots = map(self.election.ballot, (*self.election.races, NATION))
        # An election past the model's own limit is refused there, and in better words.
        most = MAX_DRAWN_SHARES // min(sum(len(ballot) - 1 for ballot in ballots), MAX_COORDINATES)
        if not MIN_DRAWS <= self.draw_count <= most:
            raise InputError(
                f"draws must be from {MIN_DRAWS} to {most:,}, not {self.draw_count:,}."
            )
        if self.seed < 0:
            raise InputError(f"seed must be 0 or more, not {self.seed}.")

    def refitted(self, **inputs: Any) -> Self:
        """The same kind of object from other inputs."""
        return replace(self, published=None, parent=None, **inputs)

    def without_draws(self) -> Self:
        """The same forecast, holding its main tables and not the draws behind them."""
        return replace(self, published=Published(self.quantities, self.outcome))

    @cached_property
    def posterior(self) -> Posterior:
        """The model's state, on the scale of log-ratios. It knows nothing of a what-if."""
        if self.conditions:
            return self.unconditioned.posterior
        return solve(self.election, self.poll_arrays, self.parameters, self.as_of, view=self.view)

    @cached_property
    def poll_arrays(self) -> PollArrays:
        """`polls.table` as arrays, which a replay makes far more quickly than the table."""
        return arrays_of(self.election, self.polls)

    @cached_property
    def scenario(self) -> what_if.Scenario | None:
        """The what-if, if there is one: its `sentence`, and the `chance` that it had."""
        if not self.conditions:
            return None
        return what_if.suppose(
            self.posterior, self.conditions, count=self.draw_count, seed=self.seed
        )

    @cached_property
    def unconditioned(self) -> Self:
        """This forecast without its what-if."""
        return self.parent or (self.refitted(conditions=()) if self.conditions else self)

    @cached_property
    def joint(self) -> Draws:
        """The joint draws, as arrays: `shares`, `winner`, `seats` and `outcome`."""
        if self.scenario:
            return self.scenario.draws
        opinion = self.posterior.opinion.select(self.posterior.geometry.free)
        with engine.one_thread():
            return Draws.of(
                self.posterior.priors, opinion.draw(self.draw_count, seed=self.seed), self.seed
            )

    @cached_property
    def races(self) -> pd.DataFrame:
        """A row for each party running in each race: `win`, `share`, `sd` and quantiles.

        The nation comes last, unless the election is local: neither its parts nor polled as one.
        """
        table = self.quantities
        return table if self.has_nation else table[table["race"] != NATION]

    @cached_property
    def quantities(self) -> pd.DataFrame:
        """`races`, always with the nation."""
        if self.published:
            return self.published.quantities
        return summaries.race_table(self.joint.priors, self._figures)

    @cached_property
    def outcome(self) -> pd.DataFrame:
        """A row for each outcome: its chance `win`, and a party's mean `seats` with quantiles.

        In a parliament `win` is a majority alone. There are also the chances that the party is
        the `largest`, that it clears the `threshold`, and that it `qualifies` by that or a waiver.
        """
        if self.published:
            return self.published.outcome
        return summaries.overall_table(self.joint, self._exact)

    @cached_property
    def seats(self) -> pd.DataFrame:
        """The distribution of each party's seats or electors: `party`, `seats`, `chance`."""
        return summaries.seat_table(self.joint)

    @cached_property
    def house(self) -> dict[str, float]:
        """The mean number of `seats` in the whole body, with quantiles. Overhang makes it vary."""
        return parliament.house_figures(self.joint)

    @cached_property
    def coalitions(self) -> pd.DataFrame:
        """Each named `coalition`'s chance of a `majority`, and its mean `seats` with quantiles."""
        return coalitions.coalition_table(self.joint, self.election.coalitions)

    @cached_property
    def districts(self) -> pd.DataFrame:
        """A row for each `list` in each of a parliament's districts, the likeliest winner first.

        `win` is its chance of a seat there, and `seats` their mean, both before any levelling.
        `share`, `q10` and `q90` are of the district's vote, or of its first votes.
        """
        return parliament.district_table(self.joint)

    @cached_property
    def tipping_points(self) -> pd.DataFrame:
        """Each race's `chance` of giving the winner the deciding seat, likeliest first."""
        return summaries.tipping_table(self.joint)

    @cached_property
    def split(self) -> dict[str, float]:
        """Each party's chance of winning the national vote while another wins the election."""
        return summaries.split_chances(self.joint)

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """In two rounds, each party's chance of an `outright` win, a `runoff`, and a `win`."""
        return candidate_table(self.posterior.priors, self._runoff)

    @cached_property
    def runoffs(self) -> pd.DataFrame:
        """In two rounds, each pairing's `chance`, and then `party`'s `win` and `share` in it."""
        return pairing_table(self.posterior.priors, self._runoff)

    @cached_property
    def house_effects(self) -> pd.DataFrame:
        """Each pollster's tilt in the margin of `contrast()`, where 0.02 is two points, with `sd`.

        Like `outliers`, it compares polls with one another, and takes no account of a what-if.
        """
        return trends.house_table(self.posterior, *self.unconditioned.contrast()[1:])

    @cached_property
    def outliers(self) -> pd.DataFrame:
        """Polls far from their neighbours: `distance` in sds, and the `trust` left in them."""
        return trends.outlier_table(self.posterior.observations, self.polls.table)

    @cached_property
    def influence(self) -> Influence:
        """Every poll's weight in every race, as arrays. `explain` labels them."""
        return Influence(self.plain("influence").posterior)

    @property
    def polls_used(self) -> int:
        return len(self.posterior.sample)

    @property
    def newest_poll(self) -> dt.date | None:
        """The last field day of any poll used."""
        return self.polls.table["end"].max().date() if self.polls_used else None

    @property
    def headline(self) -> str:
        """The chances of winning, as a sentence."""
        return sentences.headline(self.election, self.outcome)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a reader should be told: stale or odd polls, and figures unknown or clipped."""
        two_rounds = self.election.counting.rule == "two-round"
        return (
            *(self.scenario.notes if self.scenario else ()),
            *caveats.staleness(self.newest_poll, self.as_of, self.posterior.sample.vote_day),
            *caveats.outliers(self.election, self.outliers),
            *caveats.of_polls(self.posterior.priors, self.polls),
            *(caveats.unpolled_runoffs(self.election, self.runoffs) if two_rounds else ()),
            *caveats.unknown_figures(self.election, self.parameters, self.as_of),
            *caveats.of_file(self.election, self.parameters),
            *contender_notes(self.polls, self.election),
            *self.polls.notes,
            *self.election.notes,
        )

    @property
    def has_nation(self) -> bool:
        """Whether the nation's vote is a figure of its own."""
        polled = (self.polls.table["race"] == NATION).any()
        return bool(self.election.partition or self.election.office != "other" or polled)

    def by_race(self, column: str) -> Floats:
        """(races, parties) a column of `quantities`, and NaN for a party that is not running."""
        if not self.published and column in self._figures:
            return self._figures[column].copy()
        figures = np.full((len(self.election.races) + 1, len(self.election.sides)), np.nan)
        figures[self._cells] = self.quantities[column].to_numpy(float)
        return figures

    @cached_property
    def _figures(self) -> dict[str, Floats]:
        return summaries.race_figures(self.joint, self._exact)

    @cached_property
    def _cells(self) -> tuple[list[int], list[int]]:
        """The race and party of each row of `quantities`."""
        races = {code: place for place, code in enumerate([*self.election.races, NATION])}
        race, party = (self.quantities[column].tolist() for column in ("race", "party"))
        return [races[code] for code in race], list(map(self.election.sides.index, party))

    @cached_property
    def contrasts(self) -> Contrasts:
        """What each race is about, and then the nation: its two likeliest leaders."""
        shares = np.nan_to_num(self.by_race("share"), nan=-1.0)
        shares[:, np.array(self.election.sides) == OTHER] = -1.0
        return Contrasts(np.arange(len(shares)), *self.posterior.ballots.leading(shares))

    def contrast(
        self, race: str | None = None, party: str | None = None, rival: str | None = None
    ) -> Contrast:
        """A race and two of its parties: what a lead or an explanation is about.

        Args:
            race: A code or name. By default the only race, or the nation, or in a local election
                the closest.
            party: A key or name. By default the two parties are the race's leaders: in a duel in
                the file's order, and otherwise the first ahead.
            rival: The party that it is set against.

        Returns:
            The race and the two parties, by their keys.
        """
        code, sides = self.race_code(race), self.election.sides
        place = self.posterior.ballots.codes.index(code)
        usual = sides[self.contrasts.party[place]], sides[self.contrasts.rival[place]]
        one, other = (name and find_party(self.election, code, name) for name in (party, rival))
        one = one or next(side for side in usual if side != other)
        other = other or next(side for side in usual if side != one)
        if one == other or not {one, other} <= {*self.election.ballot(code, self.as_of)}:
            raise InputError(f"Name two different parties that are still running in {code}.")
        return Contrast(code, one, other)

    def race_code(self, name: str | None) -> str:
        """The code of a race given by code or name, or by default as in `contrast`."""
        code = find_race(self.election, str(name)) if name else sentences.main_race(self.election)
        if code != NATION or self.has_nation:
            return code
        if name:
            raise InputError(f"{self.election.name} has no national vote. Name one of its races.")
        margins = self.contrasts.margins(self.by_race("share"))[: len(self.election.races)]
        return list(self.election.races)[np.abs(margins).argmin()]

    def plain(self, method: str) -> Self:
        """This forecast, for what cannot reflect a what-if."""
        if self.conditions:
            raise InputError(f"A what-if has no {method} of its own. Use .unconditioned.{method}.")
        return self

    @property
    def _exact(self) -> engine.Mixture | None:
        return None if self.conditions else self.posterior.opinion

    @property
    def _runoff(self) -> Runoff:
        if self.election.counting.rule != "two-round":
            raise InputError(
                f'{self.election.name} has one round. See counting.rule = "two-round".'
            )
        return self.joint.runoff
