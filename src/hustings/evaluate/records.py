"""Each pollster's record in past elections."""

import datetime as dt
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hustings import datasets
from hustings.errors import InputError, did_you_mean
from hustings.evaluate.cases import Case, Elections, gather
from hustings.evaluate.firm_effects import firm_effects
from hustings.evaluate.herding import herding
from hustings.forecasts.dates import parse_day
from hustings.polls import pollster_key
from hustings.polls.pollsters import Pollsters
from hustings.us.law import election_day
from hustings.us.public_sets import LATE_POLLS

FORMAT = 1
LATE_DAYS = 21
# Every state has certified by the new year, eight weeks on.
CERTIFIED = pd.Timedelta(weeks=8)
USUAL_N = 600


def pollster_records(
    elections: Elections | None = None,
    *,
    before: str | dt.date | None = None,
    polls: Any = None,
    results: Any = None,
) -> pd.DataFrame:
    """A row a pollster, from its polls in the last three weeks of elections certified `before`.

    By default the elections are the US general elections since 1998. `elections`, `polls` and
    `results` name others, as for `backtest`. `docs/pollsters.md` gives the method.

    Errors and leans are of the two-party margin (0.02 is two points), toward the Democrat or else
    the first party. The columns are:

    - `polls`, `races`, `first_year`, `last_year`;
    - `raw_error`, `raw_bias`: the mean absolute and signed miss of its last poll in each race;
    - `error`, `lean`, each with its sd: the miss to expect in a race of typical difficulty, and
      the tilt against other firms in the same races. Both are shrunk, and favour recent years;
    - `house`: that tilt on the logit scale; `noise`: the multiplier of its polls' scatter;
    - `tests`, `scatter`, `herding_p`, `herds`: the test for herding, where it has enough races.
    """
    day = dt.date.today() if before is None else parse_day(before, "The date")
    if elections is not None:
        cases = gather(elections, polls=polls, results=results)
        history = pd.concat(map(_late_polls_of, cases), ignore_index=True).drop_duplicates()
    elif polls is not None or results is not None:
        raise InputError("Name the elections that those polls and results are about.")
    else:
        history = _public_late_polls(datasets.path(LATE_POLLS))
    history = history[history["held"] + CERTIFIED < pd.Timestamp(day)]
    return records_of(history, at=day)


def records_of(history: pd.DataFrame, *, at: dt.date) -> pd.DataFrame:
    """`history` has a row a poll: `pollster`, `contest`, `held`, `days_left`, `n`, the shares
    `first` and `second`, the `tilt` of its sponsor (1, 0 or -1) and the two-party `result`."""
    n = history["n"].fillna(USUAL_N)
    first, second = n * history["first"] + 0.5, n * history["second"] + 0.5
    polls = history.assign(
        pollster=_one_spelling(history["pollster"]),
        year=history["held"].dt.year,
        value=np.log(first / second),
        sampling=1 / first + 1 / second,
        miss=2 * (history["first"] / (history["first"] + history["second"]) - history["result"]),
    ).sort_values(["held", "days_left"], ascending=[True, False], kind="stable")
    last = polls.drop_duplicates(["contest", "pollster"], keep="last")
    if not last["contest"].duplicated().any():
        raise InputError(
            f"No race certified before {at} was polled by two firms in its last {LATE_DAYS} days, "
            "so there is nothing to compare. Give a later date, or more elections."
        )
    firm, names = pd.factorize(last["pollster"], sort=True)
    last = last.assign(firm=firm, size=last["miss"].abs())
    # Elections fall late in their year, and `year` stands for that day.
    now = last["year"].max() + (pd.Timestamp(at) - last["held"].max()).days / 365.25
    tilts = firm_effects(last.assign(covariate=last["tilt"]), len(names), at=now)
    # Twice a margin is about a logit, the scale for which the priors are meant.
    sizes = last.assign(value=2 * last["size"], covariate=last["days_left"] / LATE_DAYS)
    misses = firm_effects(sizes, len(names), at=now)
    by_firm = last.groupby("pollster")
    table = pd.DataFrame(
        {
            "polls": polls.groupby("pollster").size(),
            "races": by_firm.size(),
            "first_year": by_firm["year"].min(),
            "last_year": by_firm["year"].max(),
            "raw_error": by_firm["size"].mean(),
            "raw_bias": by_firm["miss"].mean(),
        }
    ).reindex(names)
    table = table.assign(
        error=np.maximum(last["size"].mean() + (misses.mean - misses.mean[firm].mean()) / 2, 0),
        error_sd=misses.sd / 2,
        lean=np.tanh(tilts.mean / 2),
        lean_sd=tilts.sd / 2,
        house=tilts.mean,
        noise=tilts.noise,
    ).join(herding(polls))
    table = table.assign(tests=table["tests"].fillna(0).astype(int), herds=table["herds"].eq(True))
    return table.rename_axis("pollster").sort_values("polls", ascending=False, kind="stable")


def named(records: pd.DataFrame, texts: Iterable[str]) -> pd.DataFrame:
    """The records of the firms that have one of `texts` in their name, or as another spelling."""
    keys, wanted = records.index.map(pollster_key), np.zeros(len(records), dtype=bool)
    for text in texts:
        found = records.index.str.casefold().str.contains(text.casefold(), regex=False)
        found |= keys == pollster_key(text)
        if not found.any():
            hint = did_you_mean(text, records.index) or " Try a part of its name."
            raise InputError(f"No pollster named {text!r} has a record.{hint}")
        wanted |= found
    return records[wanted]


def _one_spelling(names: "pd.Series[str]") -> "pd.Series[str]":
    listed, chosen = Pollsters().listed, dict[str, str]()
    return names.map(
        {
            name: chosen.setdefault(pollster_key(name), listed(name) or name)
            for name in sorted(names.unique())
        }
    )


def _late_polls_of(case: Case) -> pd.DataFrame:
    election, table = case.election, case.polls.as_of(case.election.date).table
    result = table["race"].map(case.races["result"])
    flipped = election.main_parties == ("rep", "dem")
    first, second = election.main_parties[:: -1 if flipped else 1]
    held = pd.Timestamp(election.date)
    polls = pd.DataFrame(
        {
            "pollster": table["pollster"],
            "contest": election.name + " " + table["race"],
            "held": held,
            "days_left": (held - table["start"] + (held - table["end"])).dt.days // 2,
            "n": table["n"],
            "first": table[first],
            "second": table[second],
            "tilt": table["sponsor"].map({first: 1.0, second: -1.0}).fillna(0.0).astype(float),
            "result": 1 - result if flipped else result,
        }
    )
    if election.office in ("senate", "house", "governor"):
        # A year's offices share one generic ballot, and its polls count once.
        polls["contest"] = polls["contest"].mask(table["race"] == "US", f"{held.year} generic")
    return polls[(polls["days_left"] <= LATE_DAYS) & result.notna()]


@cache
def _public_late_polls(file: Path) -> pd.DataFrame:
    """Polls of a Democrat against a Republican on an even year's election day.

    The file carries each race's result, so it needs neither election files nor the poll reader.
    """
    table = pd.read_csv(file)
    held = pd.to_datetime(table["electiondate"], format="%m/%d/%Y")
    general = held.dt.date == table["year"].map(election_day)
    rivals = (table["cand1_party"] == "DEM") & (table["cand2_party"] == "REP")
    polls = pd.DataFrame(
        {
            "pollster": table["pollster"],
            "contest": table["race_id"],
            "held": held,
            "days_left": (held - pd.to_datetime(table["polldate"], format="%m/%d/%Y")).dt.days,
            "n": table["samplesize"],
            "first": table["cand1_pct"] / 100,
            "second": table["cand2_pct"] / 100,
            "tilt": table["partisan"].map({"D": 1.0, "R": -1.0}).fillna(0.0),
            "result": table["cand1_actual"] / (table["cand1_actual"] + table["cand2_actual"]),
        }
    )
    return polls[general & (table["year"] % 2 == 0) & rivals]
