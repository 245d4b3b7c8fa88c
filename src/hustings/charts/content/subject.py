"""A forecast with the words, names and colours in which it is shown."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Literal, Self, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from hustings.charts.content.newsroom import Style, words_for
from hustings.charts.content.palette import Palette
from hustings.charts.content.shapes import Label
from hustings.elections import NATION, OTHER, Election
from hustings.elections.schema import ONLY_RACE
from hustings.engine.arrays import Floats
from hustings.forecasts import Forecast
from hustings.forecasts.sentences import main_race
from hustings.language import Words

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Voice:
    """How one election's parties and races are named and coloured."""

    election: Election
    style: Style

    @cached_property
    def say(self) -> Words:
        return words_for(self.style, self.election)

    @cached_property
    def palette(self) -> Palette:
        return Palette(self.election, self.style.colours)

    @property
    def title(self) -> str:
        return self.election.title or self.election.name

    @cached_property
    def layout(self) -> Literal["race", "chamber", "parliament"]:
        """Whether one race decides everything, or several races do, or a count of seats."""
        counting = self.election.counting
        if counting.is_parliament:
            return "parliament"
        return "chamber" if len(self.election.races) > 1 or any(counting.held.values()) else "race"

    @cached_property
    def has_fundamentals(self) -> bool:
        """Whether the election file gives the forecast anything but polls to go on."""
        election, national = self.election, self.election.national
        return bool(
            national.prior
            or national.president_party
            or any(party.last for party in election.parties.values())
            or any(race.lean or race.prior or race.incumbent for race in election.races.values())
        )

    @property
    def unit(self) -> str:
        return self.say.phrase(self.election.counting.unit)

    def name(self, party: str, race: str | None = None) -> str:
        """A race's own candidate is tagged with a party, since readers cannot know hundreds."""
        election = self.election
        if party == OTHER:
            return self.say("name.others")
        label = election.label(race or main_race(election), party)
        own = election.races[race].candidates.get(party) if race in election.races else None
        if not own or self.layout != "chamber" or not self._has_initials:
            return label
        initial = (own.affiliation or election.parties[party].name)[0].upper()
        return self.say("name.tagged", name=label, party=initial)

    def full_name(self, party: str, race: str) -> str:
        """The candidate with their party, as far as those say more than `name`."""
        candidate = self.election.candidate(race, party)
        if not candidate:
            return ""
        group = (candidate.affiliation or "").title() or self.election.parties[party].name
        if group.casefold() in ("independent", "independents"):
            group = self.say("name.independent")
        if group in (candidate.name, candidate.label):
            return candidate.name if candidate.name != candidate.label else ""
        return self.say("name.tagged", name=candidate.name, party=group)

    def side(self, party: str, race: str | None = None) -> Label:
        race = race or main_race(self.election)
        return Label(0, self.name(party, race), self.palette.hue(party, race))

    def race_name(self, race: str) -> str:
        if self.election.counting.rule == "two-round":
            return self.say("name.first_round")
        if race == ONLY_RACE and self.layout == "race":
            return self.title
        if race not in (NATION, ONLY_RACE):
            return self.election.race_name(race)
        # Without a partition no such vote is counted: it is what national polls measure.
        is_counted = self.election.partition or race == ONLY_RACE
        return self.say("name.nation" if is_counted else "name.mood")

    @cached_property
    def _has_initials(self) -> bool:
        return len({party.name[0].upper() for party in self.election.parties.values()}) > 1


@dataclass(frozen=True, eq=False)
class Subject(Voice):
    forecast: Forecast

    @classmethod
    def of(cls, forecast: Forecast, style: Style) -> Self:
        return cls(forecast.election, style, forecast)

    @property
    def plain(self) -> Self:
        """Without the what-if."""
        return self._unconditioned if self.forecast.scenario else self

    @cached_property
    def _unconditioned(self) -> Self:
        return self.of(self.forecast.unconditioned, self.style)

    @property
    def is_counted(self) -> bool:
        """Whether a first round is over, so that its shares are results."""
        is_over = self.forecast.as_of > self.election.date
        return is_over and self.election.counting.rule == "two-round"

    @cached_property
    def codes(self) -> list[str]:
        """The races in the order of the forecast's arrays, with the nation last."""
        return [*self.election.races, NATION]

    @cached_property
    def figures(self) -> dict[str, Floats]:
        """(races, parties) by column. `win` takes account of a share that the first needs."""
        forecast = self.forecast
        figures = {name: forecast.by_race(name) for name in ("win", "share", "q10", "q90")}
        if self.election.counting.needs and self.layout == "race":
            figures["win"] = np.tile(self.outcome["win"][list(self.election.sides)], (2, 1))
        elif self.election.counting.needs:
            places = np.arange(len(self.election.sides))
            figures["win"] = (forecast.joint.winner[..., None] == places).mean(axis=0)
        return figures

    @cached_property
    def outcome(self) -> pd.DataFrame:
        return self.forecast.outcome.set_index("party")

    @cached_property
    def ranked(self) -> list[str]:
        """The parties that can hold a seat, the strongest first."""
        parties = self.outcome[self.outcome["seats"].notna()].drop(OTHER, errors="ignore")
        shares = pd.Series(self.figures["share"][0], self.election.sides)
        by = ["win", "share"] if self.layout == "race" else ["seats"]
        return list(
            parties.assign(share=shares).sort_values(by, ascending=False, kind="stable").index
        )

    @cached_property
    def wings(self) -> tuple[str, str]:
        """The two strongest parties in the file's order, which take the left and the right."""
        left, right = sorted(self.ranked[:2], key=self.election.seated.index)
        return left, right

    @cached_property
    def favourite(self) -> str:
        """The party likeliest to win or, where nothing is won, the one with most seats."""
        return max(self.ranked, key=lambda party: np.nan_to_num(self.outcome["win"][party]))

    def running(self, race: str) -> list[str]:
        """Those in a race, the largest first and `other` last."""
        shares = zip(
            self.election.sides, self.figures["share"][self.codes.index(race)], strict=True
        )
        standing = {party: share for party, share in shares if np.isfinite(share)}
        return sorted(standing, key=lambda party: (party == OTHER, -standing[party]))

    def is_duel(self, race: str) -> bool:
        """Whether a race is best told as one lead, and not as each party's share."""
        is_two = self.forecast.posterior.ballots.is_duel[self.codes.index(race)]
        return bool(is_two) and not self.election.counting.needs

    def needed(self, party: str) -> int:
        """The seats that it takes to win: a majority, or half with the tie-break."""
        return (self.election.total_seats + 2 - (party == self.election.counting.tie_break)) // 2


def remembered(function: Callable[[Subject], T]) -> Callable[[Subject], T]:
    """Work it out once for each subject, without keeping a large forecast alive."""
    results = WeakKeyDictionary[Subject, T]()

    @wraps(function)
    def once(subject: Subject) -> T:
        if subject not in results:
            results[subject] = function(subject)
        return results[subject]

    return once
