"""The change between two forecasts, split by cause."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hustings.engine.arrays import Floats
from hustings.forecasts.estimate import Estimate
from hustings.forecasts.explain import headline, points
from hustings.forecasts.explain.listing import decided, listing, with_own_leaders
from hustings.forecasts.explain.revisions import Revisions
from hustings.forecasts.explain.steps import News, Steps, logits
from hustings.forecasts.sentences import PLAIN

PARTS = {
    part: PLAIN(f"cause.{part}")
    for part in (
        *("new_polls", "older_polls", "revised_polls", "narrowing", "time"),
        *("election", "parameters", "tail", "remainder"),
    )
}


@dataclass(frozen=True, eq=False, repr=False)
class Causes:
    """The figures of a `Change`."""

    before: Estimate
    after: Estimate
    _revisions: Revisions
    _steps: Steps
    _news: News

    @property
    def party(self) -> str:
        """Whose headline it is."""
        return self._steps.party

    @property
    def measure(self) -> str:
        """The column of `Forecast.outcome` that is the headline: "win" or "seats"."""
        return headline.measure(self.after.election)

    @property
    def headlines(self) -> tuple[float, float]:
        """The headline, before and after."""
        return headline.published(self.before, self.party), headline.published(
            self.after, self.party
        )

    @property
    def poll_counts(self) -> tuple[int, int]:
        """How many polls are new, and how many were changed or dropped."""
        new, changed, withdrawn = map(len, self._revisions)
        return new, changed + withdrawn

    @cached_property
    def parts(self) -> pd.DataFrame:
        """A row for each `part` of the headline's `change`, with its `label`."""
        changes = [self._steps.figures.get(part, 0.0) for part in PARTS]
        return pd.DataFrame({"part": list(PARTS), "label": list(PARTS.values()), "change": changes})

    @cached_property
    def logits(self) -> pd.DataFrame:
        """A row a race: the log-ratio of its `party` to its `rival` `before` and `after`, the
        `change`, and a column a part."""
        before, after = (logits(f, self.after.contrasts) for f in (self.before, self.after))
        parts = {part: self._steps.logits.get(part, np.zeros(len(after))) for part in PARTS}
        return self._by_race(before, after, parts)

    @cached_property
    def races(self) -> pd.DataFrame:
        """The same for the margins in `Forecast.races`, with `win_before` and `win_after`."""
        contrasts, ends = self.after.contrasts, (self.before, self.after)
        before, after = (contrasts.margins(np.nan_to_num(f.by_race("share"))) for f in ends)
        parts = {part: self.logits[part].to_numpy() * self._rate for part in PARTS}
        parts["remainder"] = after - before - sum(parts.values())
        wins = (np.nan_to_num(f.by_race("win"))[contrasts.race, contrasts.party] for f in ends)
        table = self._by_race(before, after, parts)
        table["win_before"], table["win_after"] = wins
        return table[table["race"].isin(self.after.races["race"])]

    def new_polls(self, race: str | None = None) -> pd.DataFrame:
        """Each new poll's part in the headline's `change`, or in a race's margin.

        Args:
            race: A race's code or name. By default the headline is meant.

        Returns:
            A row a new poll, largest first. `expected` is the margin that the older polls predicted
            for it, its pollster's habits included.
        """
        new = self._revisions.new
        party, rival = with_own_leaders(self.after, new)
        table, odds = listing(self.after, new, party, rival), np.exp(self._news.expected)
        table["margin"] = (table["first"] - table["second"]) / decided(self.after, new)
        shares, each = odds / np.nansum(odds, axis=1, keepdims=True), np.arange(len(new))
        table["expected"] = shares[each, party] - shares[each, rival]
        if race is None:
            table["change"] = self._news.figures
        else:
            place = self.place(race)
            table["change"] = self._news.logits[place] * self._rate[place]
            table["change_logit"] = self._news.logits[place]
        return table.sort_values(
            "change", key=abs, ascending=False, kind="stable", ignore_index=True
        )

    @cached_property
    def revised_polls(self) -> pd.DataFrame:
        """The polls whose `status` is "changed" (shown as they now are) or "dropped"."""
        revised = {
            "changed": (self.after, self._revisions.changed),
            "dropped": (self.before, self._revisions.withdrawn),
        }
        tables = [
            listing(forecast, polls, *with_own_leaders(forecast, polls)).assign(status=status)
            for status, (forecast, polls) in revised.items()
        ]
        return pd.concat(tables, ignore_index=True)

    def place(self, race: str) -> int:
        """A race's row in `logits` and `races`."""
        return self.after.posterior.ballots.codes.index(self.after.race_code(race))

    @cached_property
    def _rate(self) -> Floats:
        totals = self.after.contrasts.totals(self.after.by_race("share"))
        return np.asarray(totals * points.rate(self.logits["before"], self.logits["after"]))

    def _by_race(self, before: Floats, after: Floats, parts: dict[str, Floats]) -> pd.DataFrame:
        election, contrasts = self.after.election, self.after.contrasts
        codes, sides = self.after.posterior.ballots.codes[: len(after)], np.array(election.sides)
        about = {
            "race": codes,
            "name": [election.race_name(code) for code in codes],
            "party": sides[contrasts.party],
            "rival": sides[contrasts.rival],
        }
        ends = {"before": before, "after": after, "change": after - before}
        return pd.DataFrame({**about, **ends, **parts})
