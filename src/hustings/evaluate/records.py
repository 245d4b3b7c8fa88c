"""Each pollster's record in past elections."""

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hustings.datasets import past
from hustings.elections import NATION, OTHER, find_party
from hustings.errors import InputError, did_you_mean
from hustings.evaluate.cases import CERTIFIED, Case, Elections, first_round, gather
from hustings.evaluate.firm_effects import firm_effects
from hustings.evaluate.herding import herding
from hustings.forecasts.dates import parse_day
from hustings.polls import pollster_key
from hustings.polls.pollsters import Pollsters

FORMAT = 1
LATE_DAYS = 21
USUAL_N = 600


def pollster_records(
    elections: Elections | None = None,
    *,
    before: str | dt.date | None = None,
    polls: Any = None,
    results: Any = None,
    party: str | None = None,
    rival: str | None = None,
) -> pd.DataFrame:
    """A row a pollster, from its polls in the last three weeks of elections certified `before`.

    By default the elections are those of the public file of late polls. `elections`, `polls` and
    `results` name others, as for `backtest`. `docs/pollsters.md` gives the method.

    Errors and leans are of the margin between two parties, in their joint vote (0.02 is two
    points): `party` and `rival`, by default the two largest. `attrs["sides"]` names them, and
    leans are toward the first. The columns are:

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
        pairs = _pairs(cases, party, rival)
        history = pd.concat(map(_late_polls_of, cases, pairs), ignore_index=True).drop_duplicates()
    elif any(each is not None for each in (polls, results, party, rival)):
        raise InputError("Name the elections that those polls, results or parties are about.")
    else:
        history, pairs = past.late_polls(), [past.RECORD_SIDES]
    records = records_of(history[history["held"] + CERTIFIED <= pd.Timestamp(day)], at=day)
    records.attrs["sides"] = pairs[0] if len(set(pairs)) == 1 else ("first", "second")
    return records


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


def _pairs(cases: Sequence[Case], party: str | None, rival: str | None) -> list[tuple[str, str]]:
    """Each election's two parties: those asked for, or else the largest that all of them have."""
    totals = [
        pd.Series(np.nansum(case.shares, axis=0), case.election.sides)[
            [side for side in past.compared_parties(case.election, NATION) if side != OTHER]
        ]
        for case in cases
    ]
    shared = pd.concat(totals, axis=1, join="inner").sum(axis=1)
    pairs = []
    for case, own in zip(cases, totals, strict=True):
        sizes = shared if len(shared) > 1 else own
        one, other = (name and find_party(case.election, NATION, name) for name in (party, rival))
        usual = list(sizes.index[sizes.index.isin(sizes.nlargest(2).index)])
        usual = list(past.RECORD_SIDES) if set(usual) == set(past.RECORD_SIDES) else usual
        largest = list(sizes.sort_values(ascending=False).index) if one or other else usual
        one = one or next(side for side in largest if side != other)
        other = other or next(side for side in largest if side != one)
        if one == other:
            raise InputError(f"Name two different parties of {case.election.name}.")
        pairs.append((one, other))
    return pairs


def _late_polls_of(case: Case, pair: tuple[str, str]) -> pd.DataFrame:
    election, (first, second) = case.election, pair
    table = first_round(case.polls.as_of(election.date).table)
    shares = pd.DataFrame(case.shares, case.codes, election.sides)
    held = pd.Timestamp(election.date)
    polls = pd.DataFrame(
        {
            "pollster": table["pollster"],
            "contest": table["race"].map({c: past.contest_name(election, c) for c in case.codes}),
            "held": held,
            "days_left": (held - table["start"] + (held - table["end"])).dt.days // 2,
            "n": table["n"],
            "first": table[first],
            "second": table[second],
            "tilt": table["sponsor"].map({first: 1.0, second: -1.0}).fillna(0.0).astype(float),
            "result": table["race"].map(shares[first] / (shares[first] + shares[second])),
        }
    )
    has_both = polls["first"] + polls["second"] > 0
    return polls[(polls["days_left"] <= LATE_DAYS) & polls["result"].notna() & has_both]
