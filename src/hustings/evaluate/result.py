"""The `Backtest`: forecasts of past elections beside what happened, and their scores."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hustings import wording
from hustings.engine.arrays import Floats
from hustings.evaluate import scores, uncertainty
from hustings.forecasts.exports import records

FORMAT = 1
MODEL = "hustings"
# Most races are safe, so the bins are narrow at the ends.
CHANCE_BINS = (0, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 1)
SUMMARIES = (
    *("horizons", "scores", "means", "intervals", "comparisons", "coverage"),
    *("parties", "seats", "districts"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    """The forecasts and scores of `backtest` or `score`, as tables.

    Chances, shares and coverage run from 0 to 1. CRPS, RMSE, MAE, bias and the energy score are in
    points of a share. In a race between two parties, only the first has a row.

    A mean score has a 95% t interval over elections, and one election gives none. A gap between two
    forecasters is paired by election, on just the races and days that both forecast. For the range
    of coverage, each joint draw is treated as the result, and its races are counted inside their
    intervals. Elections are then combined as independent.

    Attributes:
        forecasts: A row for each forecaster, election, horizon, race and party. It has the
            forecast, its `crps`, the `result`, whether the party `won`, whether the race is a
            `duel`, and which scores count it: `scored` for chances, `contested` for coverage and
            `measured` for errors.
        horizons: A row for each election and horizon: whether the polls had `reached` it, the
            number of `polls` and `races_polled`, the `newest` end date, the share `dated`, the
            `parameters`, and whether they had `hindsight`.
        seats: A row for each election, horizon and party, or the first alone of two. It has the
            `actual` seats, the mean `seats` with quantiles, `inside80`, `inside95`, the
            `percentile`, the chance to `win`, the `outcome` and its `chance`, and the joint scores.
        districts: A row for each parliament and horizon: how many `districts` count, in how many
            the favourite won (`called`) and was `expected` to, and their `brier` score.
        reference: The forecaster with which `comparisons` compares the others.
        notes: What a reader of these scores should be told.

    Examples:
        >>> from hustings.evaluate import backtest
        >>> import pandas as pd
        >>> from hustings import load_election
        >>> parties = {"blue": "Blue Party", "gold": "Gold Party"}
        >>> town = load_election({"name": "town", "date": "2019-05-07", "parties": parties})
        >>> votes = pd.DataFrame({"blue": [5200], "gold": [4800]})
        >>> polls = pd.DataFrame({"pollster": ["A"], "end": "2019-05-01", "blue": 48, "gold": 44})
        >>> scored = backtest(town, polls=polls, results=votes)
        >>> "scores" in scored.tables() and "scores" in scored.to_dict()
        True
    """

    forecasts: pd.DataFrame
    horizons: pd.DataFrame
    seats: pd.DataFrame
    districts: pd.DataFrame
    reference: str
    notes: tuple[str, ...]
    _inside: dict[tuple[str, int, int], Floats] = field(default_factory=dict)

    @cached_property
    def _losses(self) -> pd.DataFrame:
        return scores.losses(self.forecasts)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each forecaster, election and horizon, and a column for each score."""
        table = scores.averaged(self._losses).reset_index()
        keys = ["forecaster", "election", "days"]
        joint = self.seats.assign(forecaster=MODEL).reindex(columns=[*keys, *scores.JOINT])
        if joint.empty:
            return table.assign(**dict.fromkeys(scores.JOINT, np.nan))
        return table.merge(joint.drop_duplicates(keys), how="left", on=keys)

    @cached_property
    def parties(self) -> pd.DataFrame:
        """The scores of shares, with a row for each forecaster, election, horizon and party."""
        return scores.by_party(self.forecasts)

    @cached_property
    def means(self) -> pd.DataFrame:
        """Each score's mean over an office's elections: a row for each forecaster and horizon.

        A score is missing unless the forecaster has it in all its `elections`.
        """
        grouped = self.scores.groupby(["forecaster", "office", "days"], sort=False)
        table = grouped[scores.SCORES].mean(skipna=False)
        table.insert(0, "elections", grouped.size())
        return table.reset_index()

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """A row for each mean score, over the `elections` that have it: `se`, `low` and `high`."""
        return uncertainty.intervals(self.scores)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row for each other forecaster, office, horizon and score: `ours`, `theirs`, their
        `difference` with `se`, `low`, `high` and `p`, and in how many `elections` ours was
        `better`. A negative difference favours the reference.
        """
        return uncertainty.comparisons(self._losses, self.reference)

    @cached_property
    def coverage(self) -> pd.DataFrame:
        """A row for each office, election, horizon and level: the number of `races`, the part
        `covered`, its 95% range from `low` to `high` if the model is right, and the chance of
        coverage `as_low`. The election `all` pools the races.
        """
        own = self._losses["forecaster"] == MODEL
        return uncertainty.coverage(self._losses[own & bool(self._inside)], self._inside)

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Forecasts by their chance: the mean `chance` in each bin, and the share `won`."""
        stated = self.forecasts[self.forecasts["scored"] & self.forecasts["win"].notna()]
        place = np.searchsorted(CHANCE_BINS[1:-1], stated["win"], side="right")
        binned = stated.assign(
            low=np.take(CHANCE_BINS, place), high=np.take(CHANCE_BINS, place + 1)
        )
        grouped = binned.groupby(["forecaster", "office", "days", "low", "high"])
        table = grouped.agg(races=("won", "size"), chance=("win", "mean"), won=("won", "mean"))
        return table.reset_index()

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, as `--out` writes them.

        Returns:
            The tables that have rows, by name.
        """
        named = {name: getattr(self, name) for name in (*SUMMARIES, "calibration", "forecasts")}
        return {name: table for name, table in named.items() if len(table)}

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints.

        Returns:
            Every table but `forecasts` and `calibration`, as lists of records, and the notes.
        """
        return {
            "format": FORMAT,
            "reference": self.reference,
            **{name: records(getattr(self, name)) for name in SUMMARIES},
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        sizes = self.scores[["election", "days", "forecaster"]].nunique()
        counts = map(wording.count, sizes, ("election", "horizon", "forecaster"))
        return f"<Backtest of {', '.join(counts)}>"
