"""Does the model fit these polls? Each is set against what all the others predict for it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hustings import wording
from hustings.errors import InputError
from hustings.evaluate.herding import discoveries
from hustings.forecasts import Forecast
from hustings.forecasts.exports import records
from hustings.model import smoothing

FORMAT = 1
UNSTATED = "not stated"
USUAL_Z = 1.96
# With thousands of polls any misfit is significant, so a flag also needs this ratio of sds.
NOTABLE_SCATTER = 1.2
GROUPINGS = ("pollster", "mode", "population", "week")


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    """From `check`. `docs/pollsters.md` says how to read it.

    Each `by_` table has a row a group: `polls`, the `mean` and root mean square (`scatter`) of
    their z, the share `beyond` 1.96, the group's `tilt` in sds, and a `flag` if it stands out.
    """

    forecast: Forecast

    @cached_property
    def residuals(self) -> pd.DataFrame:
        """A row a poll: its two-party `share`, what the others `predicted`, and the gap's `z`."""
        posterior, polls = self.forecast.posterior, self.forecast.polls.table
        gap, sd = smoothing.residuals(posterior)
        published = posterior.observations.contrasts.of(np.log(posterior.observations.counts))
        as_of = pd.Timestamp(self.forecast.as_of)
        weeks_back = (as_of - polls["end"]).dt.days // 7
        return polls[["id", "race", "pollster", "start", "end", "n", "population", "mode"]].assign(
            week=as_of - pd.to_timedelta(7 * weeks_back, unit="D"),
            share=special.expit(published),
            predicted=special.expit(published - gap),
            z=gap / sd,
        )

    @cached_property
    def overall(self) -> dict[str, float]:
        """`polls`, `mean`, `scatter` and `beyond`, the last three ideally 0, 1 and 0.05."""
        z = self.residuals["z"]
        return {
            "polls": len(z),
            "mean": float(z.mean()),
            "scatter": float(np.sqrt((z**2).mean())),
            "beyond": float((z.abs() > USUAL_Z).mean()),
        }

    @cached_property
    def by_pollster(self) -> pd.DataFrame:
        return self._by("pollster", term="house")

    @cached_property
    def by_mode(self) -> pd.DataFrame:
        return self._by("mode", term="mode")

    @cached_property
    def by_population(self) -> pd.DataFrame:
        return self._by("population", term="population")

    @cached_property
    def by_week(self) -> pd.DataFrame:
        """By the last day of the week in which polls ended, counting back from the as-of date."""
        return self._by("week", term=None).sort_values("week", ignore_index=True)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by name."""
        names = [*(f"by_{grouping}" for grouping in GROUPINGS), "residuals"]
        return {name: getattr(self, name) for name in names}

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "format": FORMAT,
            "election": self.forecast.election.name,
            "as_of": self.forecast.as_of.isoformat(),
            "overall": self.overall,
            **{name: records(table) for name, table in self.tables().items()},
        }

    def __repr__(self) -> str:
        polls = wording.count(len(self.residuals), "poll")
        return f"<Check of {polls} of {self.forecast.election.name}>"

    def _tilts(self, term: str, labels: "pd.Series[Any]") -> "pd.Series[float]":
        """Each group's estimated effect over that estimate's sd under the model.

        The model's own effect soaks up a group's mean residual, so the effect is what to test.
        An estimate's variance is the prior's less the posterior's (Harvey and Koopman 1992).
        """
        posterior, firsts = self.forecast.posterior, np.flatnonzero(~labels.duplicated())
        query = posterior.observations.terms[term].rows(firsts)
        means, sds = smoothing.effects(posterior, {term: query})
        prior = (query.loadings**2).sum(axis=1)
        learned = prior - posterior.weights @ sds**2
        sd = np.sqrt(np.where(learned > 1e-9 * prior, learned, np.nan))
        return pd.Series(posterior.weights @ means / sd, pd.Index(labels.iloc[firsts]))

    def _by(self, grouping: str, *, term: str | None) -> pd.DataFrame:
        z, labels = self.residuals["z"], self.residuals[grouping]
        labels = labels.fillna(UNSTATED) if term else labels
        fresh = self.forecast.posterior.sample.fresh
        rows = pd.DataFrame({"z": z, "square": z**2, "beyond": z.abs() > USUAL_Z, "fresh": fresh})
        table = rows.groupby(labels).agg(
            polls=("z", "size"),
            mean=("z", "mean"),
            scatter=("square", "mean"),
            beyond=("beyond", "mean"),
            # Overlapping releases share their interviews, and so count as fewer polls.
            worth=("fresh", "sum"),
        )
        worth = table.pop("worth").clip(lower=1)
        table["tilt"] = self._tilts(term, labels) if term else table["mean"] * np.sqrt(worth)
        below = special.chdtr(worth, worth * table["scatter"])
        scattered = discoveries(pd.Series(2 * np.minimum(below, 1 - below), table.index))
        scattered &= ~table["scatter"].between(NOTABLE_SCATTER**-2, NOTABLE_SCATTER**2)
        tilted = discoveries(pd.Series(2 * special.ndtr(-table["tilt"].abs()), table.index))
        first, second = self.forecast.election.sides
        flags = zip(
            np.where(tilted, np.where(table["tilt"] > 0, f"leans {first}", f"leans {second}"), ""),
            np.where(scattered, np.where(table["scatter"] > 1, "too noisy", "too steady"), ""),
            strict=True,
        )
        table = table.assign(
            scatter=table["scatter"] ** 0.5, flag=[", ".join(filter(None, pair)) for pair in flags]
        )
        return table.sort_values("polls", ascending=False, kind="stable").reset_index()


def check(forecast: Forecast) -> Check:
    """Standardised residuals of a forecast's polls, by pollster, mode, population and week.

    They show whether the polls agree with each other as the model expects. They cannot show an
    error that all the polls share.
    """
    if forecast.polls_used < 2:
        raise InputError(
            f"A check sets polls against each other, and this forecast uses "
            f"{wording.count(forecast.polls_used, 'poll')}. Give more polls, or a later date."
        )
    return Check(forecast)
