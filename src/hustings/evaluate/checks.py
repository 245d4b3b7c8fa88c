"""Does the model fit these polls? Each is set against what all the others predict for it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from hustings import engine, wording
from hustings.engine.arrays import Ints
from hustings.errors import InputError
from hustings.evaluate.herding import discoveries
from hustings.forecasts import Forecast
from hustings.forecasts.contrast import Contrast
from hustings.forecasts.exports import records
from hustings.forecasts.sentences import main_race
from hustings.model import smoothing

FORMAT = 1
UNSTATED = "not stated"
USUAL_Z = 1.96
# With thousands of polls any misfit is significant, so a flag also needs this ratio of sds.
NOTABLE_SCATTER = 1.2
GROUPINGS = ("pollster", "mode", "population", "week")
POLL_COLUMNS = ["id", "race", "pollster", "start", "end", "n", "population", "mode"]


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    """The result of `check`.

    Each `by_` table has a row a group: its `polls`, the `mean` and root mean square (`scatter`) of
    their z, the share `beyond` 1.96, the group's `tilt`, and a `flag` if it stands out. Among more
    than two parties, `scatter` and `beyond` cover them all, `mean` and `tilt` are about the leader,
    and flags test each party.

    The model's house, mode and population effects soak up a group's mean residual. So `tilt`, the
    group's estimated effect beyond its prior mean in sds of that estimate, is what shows a lean
    larger than the model allows for. For a week it is roughly the mean's distance from 0 in
    standard errors. Likely voters are the reference, and have none.

    Flags hold the false discovery rate to 5% in each table, and a flag for scatter also needs it to
    be off by a factor of 1.2. Overlapping releases of a tracker count for the interviews that are
    their own, but still predict each other, so a tracker that dominates its race can look too
    steady.

    Examples:
        >>> import hustings
        >>> checked = check(hustings.forecast("us-president-2016", as_of="2016-03-01"))
        >>> list(checked.tables())
        ['by_pollster', 'by_mode', 'by_population', 'by_week', 'residuals']
        >>> "overall" in checked.to_dict()
        True
    """

    forecast: Forecast

    @property
    def party(self) -> str:
        """Whom a group's `mean` and `tilt` are about: the first of two, or else the leader."""
        return self._main.party

    @property
    def is_duel(self) -> bool:
        """Whether the election is between two parties, so that one's tilt is the other's."""
        return len(self.forecast.election.ballot(self._main.race, self.forecast.as_of)) == 2

    @cached_property
    def residuals(self) -> pd.DataFrame:
        """A row for each poll and `party`: its `share`, what the other polls `predicted`, and the
        gap's `z`. A poll of two parties has a row for the first alone, against its `rival`."""
        posterior, (poll, party) = self.forecast.posterior, self._cells
        observed, sides = posterior.observations, np.array(self.forecast.election.sides)
        gap, sd = smoothing.residuals(posterior)
        counted = posterior.sample.counted
        published = np.where(counted, np.log(observed.counts), -np.inf)[poll]
        predicted = published - np.nan_to_num(observed.contrasts.by_party(gap))[poll]
        rival = np.where(counted.sum(axis=1) == 2, sides[counted.cumsum(axis=1).argmax(axis=1)], "")
        polls = self.forecast.polls.table[POLL_COLUMNS].take(poll).reset_index(drop=True)
        as_of, own = pd.Timestamp(self.forecast.as_of), (np.arange(len(poll)), party)
        return polls.assign(
            week=as_of - pd.to_timedelta(7 * ((as_of - polls["end"]).dt.days // 7), unit="D"),
            share=special.softmax(published, axis=1)[own],
            predicted=special.softmax(predicted, axis=1)[own],
            z=self._against_rest @ gap / np.sqrt(self._against_rest.power(2) @ sd**2),
            party=sides[party],
            rival=rival[poll],
        )

    @cached_property
    def overall(self) -> dict[str, float]:
        """`polls`, `mean`, `scatter` and `beyond`, the last three ideally 0, 1 and 0.05."""
        z = self.residuals["z"]
        return {
            "polls": len(np.unique(self._cells[0])),
            "mean": float(z[self.residuals["party"] == self.party].mean()),
            "scatter": float(np.sqrt((z**2).mean())),
            "beyond": float((z.abs() > USUAL_Z).mean()),
        }

    @cached_property
    def by_pollster(self) -> pd.DataFrame:
        """The summary for each pollster."""
        return self._by("pollster", term="house")

    @cached_property
    def by_mode(self) -> pd.DataFrame:
        """The summary for each mode."""
        return self._by("mode", term="mode")

    @cached_property
    def by_population(self) -> pd.DataFrame:
        """The summary for each population."""
        return self._by("population", term="population")

    @cached_property
    def by_week(self) -> pd.DataFrame:
        """By the last day of the week in which polls ended, counting back from the as-of date."""
        return self._by("week", term=None).sort_values("week", ignore_index=True)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, as `--out` writes them.

        Returns:
            The tables, by name.
        """
        names = [*(f"by_{grouping}" for grouping in GROUPINGS), "residuals"]
        return {name: getattr(self, name) for name in names}

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints.

        Returns:
            The summaries, as plain Python values.
        """
        return {
            "format": FORMAT,
            "election": self.forecast.election.name,
            "as_of": self.forecast.as_of.isoformat(),
            "party": self.party,
            "overall": self.overall,
            **{name: records(table) for name, table in self.tables().items()},
        }

    def __repr__(self) -> str:
        polls = wording.count(int(self.overall["polls"]), "poll")
        return f"<Check of {polls} of {self.forecast.election.name}>"

    @cached_property
    def _main(self) -> Contrast:
        election, leaders = self.forecast.election, self.forecast.contrasts
        race = main_race(election)
        place = self.forecast.posterior.ballots.codes.index(race)
        return Contrast(race, *(election.sides[at[place]] for at in (leaders.party, leaders.rival)))

    @cached_property
    def _cells(self) -> tuple[Ints, Ints]:
        """The poll and party of each of the `residuals`."""
        counted = self.forecast.posterior.sample.counted
        is_second = (counted.sum(axis=1, keepdims=True) == 2) & (counted.cumsum(axis=1) == 2)
        poll, party = np.nonzero(counted & ~is_second)
        return poll, party

    @cached_property
    def _against_rest(self) -> sparse.csr_array:
        """(residuals, the model's rows): a party's log share less its poll's weighted mean of them.

        A poll's rows are independent, so these weights give the variance as well.
        """
        contrasts, (poll, party) = self.forecast.posterior.observations.contrasts, self._cells
        cell, row = sparse.csr_array(contrasts.by_poll.T)[poll].nonzero()
        scale = contrasts.precision[poll, party][cell] * contrasts.variance[row]
        weights = contrasts.weights[row, party[cell]] / scale
        return sparse.csr_array((weights, (cell, row)), shape=(len(poll), len(contrasts.poll)))

    def _tilts(self, term: str, rows: pd.DataFrame) -> "pd.Series[float]":
        """Each group's estimated effect on each party, over that estimate's sd under the model.

        The model's own effect soaks up a group's mean residual, so the effect is what to test.
        An estimate's variance is the prior's less the posterior's (Harvey and Koopman 1992).
        """
        posterior, firsts = self.forecast.posterior, rows[["group", "party"]].drop_duplicates()
        loadings = posterior.observations.terms[term].loadings
        query = engine.effects(self._against_rest[firsts.index.to_numpy()] @ loadings)
        means, sds = smoothing.effects(posterior, {term: query})
        prior = (query.loadings**2).sum(axis=1)
        learned = prior - posterior.weights @ sds**2
        sd = np.sqrt(np.where(learned > 1e-9 * prior, learned, np.nan))
        return pd.Series(posterior.weights @ means / sd, pd.MultiIndex.from_frame(firsts))

    def _by(self, grouping: str, *, term: str | None) -> pd.DataFrame:
        sample, poll = self.forecast.posterior.sample, self._cells[0]
        z, labels = self.residuals["z"], self.residuals[grouping]
        rows = self.residuals[["party", "z"]].assign(
            group=labels.fillna(UNSTATED) if term else labels,
            poll=poll,
            square=z**2,
            beyond=z.abs() > USUAL_Z,
            # Overlapping releases share their interviews, and so count as fewer polls.
            fresh=sample.fresh[poll],
            # A poll of m parties is m - 1 observations.
            worth=sample.fresh[poll] * (sample.counted[poll].sum(1) - 1) / np.bincount(poll)[poll],
        )
        table = rows.groupby("group").agg(
            polls=("poll", "nunique"), scatter=("square", "mean"), beyond=("beyond", "mean")
        )
        tested = rows[rows["party"] == self.party] if self.is_duel else rows
        by_party = tested.groupby(["group", "party"])
        means, counts = by_party["z"].mean(), by_party["fresh"].sum().clip(lower=1)
        tilts = self._tilts(term, tested) if term else means * np.sqrt(counts)
        own = pd.MultiIndex.from_product([table.index, [self.party]])
        table.insert(1, "mean", means.reindex(own).to_numpy())
        table["tilt"] = tilts.reindex(own).to_numpy()
        worth = rows.groupby("group")["worth"].sum().clip(lower=1)
        table["flag"] = self._flags(tilts, table["scatter"], worth)
        table = table.assign(scatter=table["scatter"] ** 0.5).rename_axis(grouping)
        return table.sort_values("polls", ascending=False, kind="stable").reset_index()

    def _flags(
        self, tilts: "pd.Series[float]", squares: "pd.Series[float]", worth: "pd.Series[float]"
    ) -> list[str]:
        flags: dict[Any, list[str]] = {group: [] for group in squares.index}
        tilted = tilts[discoveries(pd.Series(2 * special.ndtr(-tilts.abs()), tilts.index))]
        for (group, party), tilt in zip(tilted.index, tilted, strict=True):
            if self.is_duel:
                flags[group].append(f"leans {party if tilt > 0 else self._main.rival}")
            else:
                flags[group].append(f"{'high' if tilt > 0 else 'low'} on {party}")
        below = special.chdtr(worth, worth * squares)
        scattered = discoveries(pd.Series(2 * np.minimum(below, 1 - below), squares.index))
        scattered &= ~squares.between(NOTABLE_SCATTER**-2, NOTABLE_SCATTER**2)
        for group, square in squares[scattered].items():
            flags[group].append("too noisy" if square > 1 else "too steady")
        return [", ".join(said) for said in flags.values()]


def check(forecast: Forecast) -> Check:
    """Standardised residuals of a forecast's polls, by pollster, mode, population and week.

    They show whether the polls agree with each other as the model expects. They cannot show an
    error that all the polls share.

    A poll's z is its gap from what all the other polls predict for it, its firm's house effect
    included, over the sd of that gap. If the model fits, these are standard normal. A poll of more
    than two parties has a z for each, which sets that party against the rest, and leaves out one of
    the poll's contrasts at a time.

    Args:
        forecast: The forecast whose polls are to be checked.

    Returns:
        The residuals, and their summaries.

    Examples:
        >>> import hustings
        >>> checked = check(hustings.forecast("us-president-2016", as_of="2016-03-01"))
        >>> list(checked.by_pollster)
        ['pollster', 'polls', 'mean', 'scatter', 'beyond', 'tilt', 'flag']
    """
    if forecast.polls_used < 2:
        raise InputError(
            f"A check sets polls against each other, and this forecast uses "
            f"{wording.count(forecast.polls_used, 'poll')}. Give more polls, or a later date."
        )
    return Check(forecast)
