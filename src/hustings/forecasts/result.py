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

    Examples:
        >>> import tempfile, hustings
        >>> forecast = hustings.forecast("us-president-2016", as_of="2016-03-01", draws=2000)
        >>> forecast.trend("US", step=7).shape[1], len(forecast.history(days=14, step=7)) > 0
        (10, True)
        >>> forecast.given({"PA": "rep"}).scenario.description
        'Pennsylvania goes to Trump'
        >>> forecast.contrast("Ohio")
        Contrast(race='OH', party='dem', rival='rep')
        >>> why, change = forecast.explain("OH"), forecast.change("2016-02-01")
        >>> sources, heaviest = forecast.uncertainty("OH"), forecast.top_polls(3)
        >>> worth_polling = forecast.next_poll(n=1000)
        >>> views = forecast.polls_only(), forecast.fundamentals_only()
        >>> fewer = forecast.without(pollsters=["Ipsos"])
        >>> list(forecast.to_xarray()["posterior"])
        ['share', 'seats']
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     forecast.save(f"{folder}/march.json")
        ...     Forecast.load(f"{folder}/march.json").to_dict() == forecast.to_dict()
        True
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
        """Smoothed opinion by day, out to election day.

        Args:
            races: Codes or names. By default every race.
            start: The first day, by default that of the first poll.
            step: The days between rows.
            as_polled: Give what an average poll would show, without allowing for the error that all
                polls share.

        Returns:
            A row for each race, party and date, with the share and its bands.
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
        """`outcome` as it would have been on earlier days.

        Args:
            days: How far back to go.
            step: The days between forecasts.

        Returns:
            The rows of `outcome` for each date.
        """
        with history.begun(self.plain("history"), days, step) as finished:
            return finished()

    def given(self, conditions: what_if.Given | None = None, *, miss: Any = None) -> Self:
        """The forecast if these things happen, on top of any earlier what-if.

        Exact figures are conditioned on in closed form. Bounds are drawn by minimax exponential
        tilting (Botev 2017), the tightest first, within each scale of the tail mixture. The scales
        are reweighted by how likely each makes the scenario, so an upset also widens the other
        races. The nation and a state of several districts are sums of shares, so their bounds are
        drawn along a slightly wider straight one, and each draw is then checked exactly. An exact
        share of one is solved for in each draw, and weighted.

        Where the conditions leave only a sliver, draws repeat. A note appears if
        `scenario.effective_draws` is under half of them, and under 400 the what-if is refused. So
        are two winners of one race, ranges that do not overlap, and a national vote that the races
        rule out.

        Args:
            conditions: By race: a winner (`"rep"`, `"Trump"`), a share (`0.52`), a range (`(0.48,
                0.5)`, with None for an open end), or a party with a share or range (`("rep",
                0.52)`). A share without a party is the first party's. Texts such as `"PA=rep"` and
                the result of `parse_given` also serve. By party, in a parliament: `"misses"` or
                `"clears"` the threshold.
            miss: A party and the margin, or range, by which it beats its polls: `("rep", 0.03)`. Or
                a past year, whose errors are repeated state by state.

        Returns:
            The conditioned forecast. All its figures come from its draws: with 20,000, a chance has
            a standard error of at most about 0.35 points.
        """
        added = what_if.read_given(self.election, conditions, miss)
        if not added:
            return self
        every = tuple(dict.fromkeys(self.conditions + added))
        supposed = replace(self, conditions=every, published=None, parent=self.unconditioned)
        supposed.scenario  # noqa: B018  (an impossible what-if is refused here, not on first use)
        return supposed

    def coalition(self, parties: str | Iterable[str]) -> "pd.Series[Any]":
        """The row that `coalitions` would have for any parties.

        Args:
            parties: Their keys or names, as a list or as `"a+b"`.

        Returns:
            Its chance of a `majority`, and its mean `seats` with quantiles.

        Examples:
            >>> import hustings
            >>> parties = {key: {"name": key, "last": 0.3} for key in ("red", "blue", "green")}
            >>> rule = {"rule": "proportional", "seats": 99, "method": "dhondt"}
            >>> election = {"name": "x", "date": "2030-05-01", "parties": parties, "counting": rule}
            >>> forecast = hustings.forecast(election, as_of="2030-04-01")
            >>> bool(forecast.coalition("red+green")["majority"] > 0.8)
            True
        """
        keys = coalitions.members(self.election, parties)
        return coalitions.coalition_table(self.joint, {"+".join(keys): keys}).iloc[0].rename(None)

    def without(self, *, polls: Iterable[str] = (), pollsters: Iterable[str] = ()) -> Self:
        """The forecast fitted again without some polls or pollsters.

        Args:
            polls: Values of the polls' `id`.
            pollsters: Pollsters' names.

        Returns:
            The new forecast.
        """
        return self.refitted(polls=self.polls.without(ids=polls, pollsters=pollsters))

    def explain(
        self, race: str | None = None, *, party: str | None = None, rival: str | None = None
    ) -> Explanation:
        """A lead as the fundamentals plus the polls' pulls.

        Args:
            race: A race's code or name. By default as in `contrast`.
            party: A party's key or name. By default as in `contrast`.
            rival: The party that it is set against.

        Returns:
            The parts of the lead, and each poll's weight and pull.
        """
        return Explanation(self.plain("explain"), self.contrast(race, party, rival))

    def top_polls(self, count: int = 5) -> pd.DataFrame:
        """The heaviest polls of every race.

        Args:
            count: How many for each.

        Returns:
            The first rows of every race's `explain(race).polls`, with the race under `explains`.
        """
        return explain.top_poll_table(self.plain("top_polls"), count)

    def change(
        self, since: Self | dt.date | str | Path | None = None, *, party: str | None = None
    ) -> Change:
        """Why it differs from an earlier forecast.

        Args:
            since: A date, a `Forecast`, or the path of a saved one. By default a week before.
            party: Whose headline to follow. By default as in `contrast`.

        Returns:
            The change, split by cause.
        """
        return explain.compare(self.plain("change"), since, self.contrast(party=party).party)

    def uncertainty(
        self, race: str | None = None, *, party: str | None = None, rival: str | None = None
    ) -> pd.DataFrame:
        """The sources of a lead's uncertainty.

        The error is a weighted sum of independent things, so their variances add up. A source's
        portion is not what removing it would gain, since the weights would then change.

        Args:
            race: A race's code or name. By default as in `contrast`.
            party: A party's key or name. By default as in `contrast`.
            rival: The party that it is set against.

        Returns:
            A row a `source`, with its `variance` on the logit scale, its `portion` of the whole,
            and its `sd` in margin, which adds in squares. `drift` is the change in opinion after
            the latest poll, the undecided's choice included, and `movement` the change between
            polls.
        """
        return explain.uncertainty_table(
            self.plain("uncertainty"), self.contrast(race, party, rival)
        )

    def next_poll(self, *, n: int = 800) -> pd.DataFrame:
        """Races by how much one more poll, taken today by a new pollster, would teach.

        Args:
            n: Its number of likely voters.

        Returns:
            A row a race. `win` and `seats` are the sds of the moves that the poll would cause in
            the chance and expected seats of the party of `contrast()`, to first order. `narrows` is
            the part of the race's own sd that it would remove. Races within a percent or two can
            change places with the seed.
        """
        return explain.next_poll_table(self.plain("next_poll"), n)

    def polls_only(self) -> Self:
        """The forecast with a vague prior for the nation and for each race that has a poll.

        Races without polls keep their place relative to the rest.

        Returns:
            The new forecast.
        """
        return self.refitted(view="polls")

    def fundamentals_only(self) -> Self:
        """The forecast without any poll.

        Returns:
            The new forecast.
        """
        return self.refitted(view="fundamentals")

    def to_dict(self) -> dict[str, Any]:
        """The summary that `hustings forecast --json` prints.

        Returns:
            `election`, `as_of`, `polls`, `outcome`, `races`, `tipping_points`, `split`, `scenario`
            and `notes`, with the tables of a parliament or of two rounds.
        """
        return exports.summary(self)

    def to_xarray(self) -> "xarray.DataTree":
        """The joint draws, for ArviZ. It needs the `arviz` extra.

        Returns:
            A tree whose `posterior` group has `share` and `seats`. Give an ArviZ before 1.0
            `tree["posterior"].to_dataset()`.
        """
        return exports.data_tree(self)

    def save(self, path: str | Path) -> None:
        """Write the forecast as one JSON file.

        It holds the election, the polls published by its date, the ledger, the parameters, the
        seed, and `races` and `outcome` as they stood. Those two always load unchanged, and the rest
        is worked out again.

        Args:
            path: The file to write or replace.
        """
        saving.save(self, path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """A saved forecast.

        Args:
            path: Its file, or the folder written by `--out`.

        Returns:
            The forecast.
        """
        return saving.load(cls, path)

    def __repr__(self) -> str:
        supposing = f", if {self.scenario.description}" if self.scenario else ""
        return f"<Forecast of {self.election.name} as of {self.as_of}{supposing}: {self.headline}>"

    def _repr_html_(self) -> str:
        return display.forecast_html(self)
