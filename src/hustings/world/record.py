"""The record: past elections with their polls and results, to learn scales from and to score on."""

import datetime as dt
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from hustings.elections import Election
from hustings.elections.fields import OTHER, Table
from hustings.elections.schema import ONLY_RACE
from hustings.world import parlgov
from hustings.world.past_results import read_results
from hustings.world.polls import read_surveys
from hustings.world.polls.surveys import UNNAMED, with_columns

HORIZON = pd.Timedelta(days=730)
# A party counts if a poll this near to the last one lists it.
STILL_POLLED = pd.Timedelta(days=60)
FINAL_DAYS = 14


@dataclass(frozen=True, eq=False)
class PastElection:
    """One election or round of the record.

    Attributes:
        series: The run of elections that it belongs to, such as "Sweden" or "German states".
        country: The country's three-letter code.
        level: "parliament", "first round" (of a parliament), "president" or "state".
        election: Its parties, with `last` and `bloc`. Unless it is a runoff, shares are of all
            valid votes and `other` takes the rest. Its seats are not the real ones.
        polls: Laid out as `Polls.table`, since the previous election and for two years at most.
            `other` is NaN where a poll leaves out one of the parties.
        result: The share of each of `election.sides`.
    """

    series: str
    country: str
    level: str
    election: Election
    polls: pd.DataFrame
    result: "pd.Series[float]"

    def plain_average(self, days_before: int = 0) -> "pd.Series[float]":
        """The mean of each pollster's last poll among those that ended in a fortnight.

        Args:
            days_before: How long before election day the fortnight closes.

        Returns:
            A share for each party. Without a poll in the fortnight, all are NaN.

        Examples:
            >>> record = {past.election.name: past for past in past_elections()}  # public data
            >>> britain = record["Great Britain 1992-04-09"]
            >>> (100 * (britain.plain_average() - britain.result)).round(1).dropna().to_dict()
            {'Con': -4.8, 'LD': 1.0, 'Lab': 4.0}
        """
        left = (pd.Timestamp(self.election.date) - self.polls["end"]).dt.days - days_before
        polls = self.polls[left.between(0, FINAL_DAYS)]
        is_unnamed = polls["pollster"].str.startswith(UNNAMED)
        is_last = ~polls["pollster"].duplicated(keep="last") | is_unnamed
        return pd.Series({key: polls.loc[is_last, key].mean() for key in self.election.parties})


class _Party(Table):
    parlgov: tuple[str, ...] = ()
    counted: tuple[str, ...] = ()
    members: tuple[str, ...] = Field((), alias="or")
    first: str = Field("", alias="from")
    to: str = "9999"
    bloc: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, given: Any) -> Any:
        return {"parlgov": [given]} if isinstance(given, str) else given


class _Series(Table):
    label: str | None = None
    country: str
    level: str = "parliament"
    polls: str
    results: str | None = None
    states: tuple[str, ...] = ()
    shares: dict[str, dict[str, float]] = Field(default_factory=dict)
    parties: dict[str, _Party]


@cache
def past_elections() -> tuple[PastElection, ...]:
    """Every election of which the public files have both polls and a result.

    The scales of national elections are learned from these, and scored on them.

    - Results, exit polls, misdated rows and repeats are removed. A poll dated only by its month
      is taken to end on the month's last day.
    - A joint list's members are added up in the polls from before it was formed.
    - A party is on the left or the right as its ParlGov score is under 5 or not. A few whose
      score is missing, or belongs to a forerunner, were placed by a language model's knowledge of
      them, as were the parties of the built-in elections.
    - ParlGov lists parties from about 1%, so one that was polled and fell below that is in `other`.
    - Two of ParlGov's shares are replaced by the official ones: Syriza's in May 2023, and that of
      Hungary's opposition in 2022.
    - The last three weeks of Sweden's polls of 2026 have no pinned copy. They are read if the
      `HUSTINGS_DATA` folder has `world/polls/sweden_2026_final.csv`.

    Returns:
        The elections, oldest first. German state elections are among them.

    Examples:
        >>> first = past_elections()[0]  # public data
        >>> first.election.name
        'Great Britain 1945-07-05'
    """
    stated = tomllib.loads(Path(__file__).with_name("record.toml").read_text(encoding="utf-8"))
    record: list[PastElection] = []
    for name, table in stated.items():
        if isinstance(table["parties"], str):
            table["parties"] = stated[table["parties"]]["parties"]
        series = _Series.model_validate({"label": name} | table)
        for state in series.states or [""]:
            record += _elections_of(series, state)
    return tuple(sorted(record, key=lambda past: past.election.date))


def _elections_of(series: _Series, state: str) -> Iterator[PastElection]:
    surveys, results = read_surveys(f"{series.polls} {state}"), _results(series, state)
    ends = surveys["end"].to_numpy()
    previous = ""
    for day in results.index:
        since = max(pd.Timestamp(day) - HORIZON, pd.Timestamp(previous or "1900"))
        is_before = (ends > since.to_datetime64()) & (ends < np.datetime64(day))
        if is_before.any():
            last = results.loc[previous].dropna().to_dict() if previous else {}
            yield _past(series, state, day, surveys[is_before], results.loc[day].dropna(), last)
        previous = day


def _results(series: _Series, state: str) -> pd.DataFrame:
    """Each party's share by election day: ParlGov's, unless the series has a better source."""
    parties = series.parties
    table = pd.DataFrame(columns=list(parties), dtype=float)
    if series.level == "parliament":
        table = _summed(parlgov.shares(series.country), {k: p.parlgov for k, p in parties.items()})
    if series.results:
        counted = {key: party.counted or (key.casefold(),) for key, party in parties.items()}
        own = _summed(read_results(f"{series.results} {state}"), counted)
        table = pd.concat([table.drop(own.index, errors="ignore"), own])
    stated = pd.DataFrame.from_dict(series.shares, orient="index") / 100
    table = stated.combine_first(table)[list(parties)].astype(float).sort_index()
    return table.where(table > 0)


def _summed(shares: pd.DataFrame, parts: dict[str, tuple[str, ...]]) -> pd.DataFrame:
    sums = {key: shares.filter(names).sum(axis=1, min_count=1) for key, names in parts.items()}
    return pd.DataFrame(sums, dtype=float)


def _past(
    series: _Series,
    state: str,
    day: str,
    surveys: pd.DataFrame,
    result: "pd.Series[float]",
    last: dict[Any, float],
) -> PastElection:
    stood = {
        key: party
        for key, party in series.parties.items()
        if key in result and party.first <= day and day[: len(party.to)] <= party.to
    }
    shares = with_columns(surveys, {key: party.members for key, party in stood.items()}) / 100
    is_late = surveys["end"] >= surveys["end"].max() - STILL_POLLED
    shares = shares.loc[:, shares[is_late].notna().any()]
    parties = {key: stood[key] for key in shares.columns}
    scores = {
        key: parlgov.left_right(series.country, party.parlgov) for key, party in parties.items()
    }
    is_runoff = series.level == "president" and len(parties) == 2
    election = Election.model_validate(
        {
            "name": " ".join(filter(None, [series.label, state, day])),
            "date": dt.date.fromisoformat(day),
            "kind": "national",
            "country": series.country,
            "parties": {
                key: {
                    "name": key,
                    "last": last.get(key),
                    "bloc": party.bloc or parlgov.bloc(scores[key]),
                }
                for key, party in parties.items()
            },
            "counting": {}
            if is_runoff
            else {"rule": "proportional", "seats": 100, "method": "dhondt"},
        }
    )
    result = result[list(parties)]
    if not is_runoff:
        result[OTHER] = max(1 - result.sum(), 0)
    return PastElection(
        series=series.label or "",
        country=series.country,
        level=series.level,
        election=election,
        polls=_poll_table(surveys, shares, is_runoff=is_runoff),
        result=result,
    )


def _poll_table(surveys: pd.DataFrame, shares: pd.DataFrame, *, is_runoff: bool) -> pd.DataFrame:
    rest = (1 - shares.sum(axis=1, skipna=False)).round(6).clip(lower=0)
    table = pd.DataFrame(
        {
            "id": surveys.index.astype(str),
            "race": ONLY_RACE,
            **{key: surveys[key] for key in ("pollster", "start", "end", "published", "n")},
            "population": pd.Series(index=surveys.index, dtype="str"),
            **{key: surveys[key] for key in ("mode", "sponsor")},
            **{key: shares[key] for key in shares.columns},
            OTHER: np.nan if is_runoff else rest,
            "source": surveys["source"],
        }
    )
    return table[shares.count(axis=1) >= 2].reset_index(drop=True)
