"""The `Forecast` that a user holds: a thin front on `Estimate` and the functions that read it."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from hustings.errors import InputError
from hustings.forecasts import (
    coalitions,
    display,
    explain,
    exports,
    history,
    saving,
    trends,
    what_if,
)
from hustings.forecasts.dates import parse_day
from hustings.forecasts.estimate import Estimate
from hustings.forecasts.explain import Change, Explanation

if TYPE_CHECKING:
    import xarray


class Forecast(Estimate):
    """One election's forecast on one day. Make it with `hustings.forecast`.

    Shares are of the vote for those on the election's ballot, and they and chances run from 0 to 1.
    Methods that change something return a new `Forecast`.
    """

    @cached_property
    def draws(self) -> pd.DataFrame:
        """Joint draws of shares, in random order. With two main parties, a column a race has
        the first one's; otherwise there is a column for each race and party. See also `joint`."""
        return exports.draw_table(self)

    def trend(
        self,
        races: str | Sequence[str] | None = None,
        *,
        start: str | dt.date | None = None,
        step: int = 1,
        as_polled: bool = False,
    ) -> pd.DataFrame:
        """Opinion on every `step`th day, from `start` (or the first poll) out to election day.

        By default it covers every race. `as_polled` gives what an average poll would show, without
        allowing for the error that all polls share.
        """
        if step < 1:
            raise InputError(f"step must be 1 day or more, not {step}.")
        names = [races] if isinstance(races, str) else () if races is None else races
        codes = [self.race_code(name) for name in names] or list(self.races["race"].unique())
        return trends.trend_table(
            self.plain("trend").posterior,
            codes,
            start=None if start is None else parse_day(start, "The start"),
            end=self.election.date,
            step=step,
            as_polled=as_polled,
        )

    def history(self, *, days: int = 120, step: int = 1) -> pd.DataFrame:
        """`outcome` as it would have been on every `step`th of the last `days` days."""
        return history.history_table(self.plain("history"), days, step)

    def given(self, conditions: what_if.Given | None = None, *, miss: Any = None) -> Self:
        """The forecast if these things happen, on top of any earlier what-if.

        Args:
            conditions: By race: a winner (`"rep"`, `"Trump"`), a share (`0.52`), a range
                (`(0.48, 0.5)`, with None for an open end), or a party with a share or range
                (`("rep", 0.52)`). A share without a party is the first party's. Texts such as
                `"PA=rep"` and the result of `parse_given` also serve. By party, in a parliament:
                `"misses"` or `"clears"` the threshold.
            miss: A party and the margin, or range, by which it beats its polls: `("rep", 0.03)`.
                Or a past year, whose errors are repeated state by state.
        """
        added = what_if.read_given(self.election, conditions, miss)
        if not added:
            return self
        every = tuple(dict.fromkeys(self.conditions + added))
        supposed = replace(self, conditions=every, published=None, parent=self.unconditioned)
        supposed.scenario  # noqa: B018  (an impossible what-if is refused here, not on first use)
        return supposed

    def coalition(self, parties: str | Iterable[str]) -> "pd.Series[Any]":
        """The row that `coalitions` would have for any parties, as a list or as `"a+b"`."""
        keys = coalitions.members(self.election, parties)
        return coalitions.coalition_table(self.joint, {"+".join(keys): keys}).iloc[0].rename(None)

    def without(self, *, polls: Iterable[str] = (), pollsters: Iterable[str] = ()) -> Self:
        """The forecast fitted again without some polls, by `id`, or some pollsters, by name."""
        return self.refitted(polls=self.polls.without(ids=polls, pollsters=pollsters))

    def explain(
        self, race: str | None = None, *, party: str | None = None, rival: str | None = None
    ) -> Explanation:
        """A lead as the fundamentals plus the polls' pulls. The arguments are `contrast`'s."""
        return Explanation(self.plain("explain"), self.contrast(race, party, rival))

    def top_polls(self, count: int = 5) -> pd.DataFrame:
        """The first `count` rows of every race's `explain(race).polls`, named under `explains`."""
        return explain.top_poll_table(self.plain("top_polls"), count)

    def change(
        self, since: Self | dt.date | str | Path | None = None, *, party: str | None = None
    ) -> Change:
        """Why it differs from a date's, another or a saved forecast. By default, a week before.

        The headline is that of `party`, by default the one of `contrast()`.
        """
        return explain.compare(self.plain("change"), since, self.contrast(party=party).party)

    def uncertainty(
        self, race: str | None = None, *, party: str | None = None, rival: str | None = None
    ) -> pd.DataFrame:
        """A lead's logit `variance` by `source`, with its `portion` and the `sd` in margin."""
        return explain.uncertainty_table(
            self.plain("uncertainty"), self.contrast(race, party, rival)
        )

    def next_poll(self, *, n: int = 800) -> pd.DataFrame:
        """Races by how much a new pollster's poll of `n` likely voters, taken today, would teach.

        `win` and `seats` are the sds of the moves that it would cause in the chance and expected
        seats of the party of `contrast()`.
        `narrows` is the part of the race's own sd that it would remove.
        """
        return explain.next_poll_table(self.plain("next_poll"), n)

    def polls_only(self) -> Self:
        """The forecast with fundamentals only for the races that have no poll."""
        return self.refitted(view="polls")

    def fundamentals_only(self) -> Self:
        """The forecast without any poll."""
        return self.refitted(view="fundamentals")

    def to_dict(self) -> dict[str, Any]:
        """The summary that `hustings forecast --json` prints."""
        return exports.summary(self)

    def to_xarray(self) -> "xarray.DataTree":
        """The draws as a `posterior` group, for ArviZ. Needs the `arviz` extra."""
        return exports.data_tree(self)

    def save(self, path: str | Path) -> None:
        """Write the inputs, parameters, seed and results as one JSON file."""
        saving.save(self, path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """A saved forecast: its file, or the folder written by `--out`."""
        return saving.load(cls, path)

    def __repr__(self) -> str:
        supposing = f", if {self.scenario.description}" if self.scenario else ""
        return f"<Forecast of {self.election.name} as of {self.as_of}{supposing}: {self.headline}>"

    def _repr_html_(self) -> str:
        return display.forecast_html(self)
