"""A past election, as calibration sees it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hustings.elections import Election
from hustings.engine.arrays import Floats
from hustings.model import load_parameters
from hustings.model.priors import Priors, priors_for
from hustings.model.sample import Sample, sample_of

CAMPAIGN_DAYS = 240


@dataclass(frozen=True, eq=False)
class Past:
    """An election, its polls (a `Polls.table`, if it has any) and its result.

    `shares` has a row a race, and a column a party; a series is the first party's two-party share.
    A race is learned from only if everyone on its ballot has a share.
    """

    election: Election
    polls: pd.DataFrame | None
    shares: "pd.Series[float] | pd.DataFrame"

    @cached_property
    def unpolled(self) -> Priors:
        """Its predictors and geometry, with the parties' scales that the fundamentals imply."""
        columns = ["race", "pollster", "start", "end", "n", "population", "mode", "sponsor"]
        sample = sample_of(self.election, pd.DataFrame(columns=columns), self.election.date)
        return priors_for(self.election, load_parameters("starting"), self.election.date, sample)

    @cached_property
    def result(self) -> Floats:
        """(races, parties) log shares: NaN in an uncontested race, and 0 off the ballot."""
        election, ballots, shares = self.election, self.unpolled.ballots, self.shares
        if isinstance(shares, pd.Series):
            shares = pd.DataFrame(
                dict(zip(election.main_parties, (shares, 1 - shares), strict=True))
            )
        table = shares.reindex(index=ballots.codes, columns=election.sides).to_numpy(float)
        logs = np.log(np.where(ballots.running, np.where(table > 0, table, np.nan), 1.0))
        unopposed = [election.unopposed(code, election.date) for code in ballots.codes]
        logs[np.isnan(logs).any(axis=1) | np.array(unopposed)] = np.nan
        return np.asarray(logs)

    @cached_property
    def sample(self) -> Sample | None:
        """The campaign's polls of contested races, with no two of a series sharing a day.

        Overlapping releases scatter less than their weights imply, and would shrink the noise.
        """
        if self.polls is None:
            return None
        contested = np.array(self.unpolled.ballots.codes)[np.isfinite(self.result[:, 0])]
        days_left = (pd.Timestamp(self.election.date) - self.polls["end"]).dt.days
        polls = self.polls[self.polls["race"].isin(contested) & days_left.between(0, CAMPAIGN_DAYS)]
        if "round" in polls:
            polls = polls[polls["round"] == 1]
        polls = polls.sort_values("end", ascending=False, kind="stable")
        taken_from: dict[tuple[str, str], pd.Timestamp] = {}
        keep = []
        series = zip(polls["pollster"], polls["race"], strict=True)
        for key, start, end in zip(series, polls["start"], polls["end"], strict=True):
            keep.append(key not in taken_from or end < taken_from[key])
            if keep[-1]:
                taken_from[key] = start
        return sample_of(self.election, polls[keep], self.election.date) if keep else None
