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
    """Each pollster's record, from its polls in the last three weeks of past elections.

    Only a firm's last poll of each race is scored, so that a tracker counts once, and polls of a
    runoff are left out. `error` and `lean` compare firms only within a race, in one model each:

        value = race's level + firm's effect that year + slope × covariate + noise
        firm's effect that year = a lasting part, which fades + a part for that year alone
        variance of noise = design effect × sampling variance + a non-sampling variance

    For `lean` the value is the poll's logit, and the covariate is its sponsor's party. For `error`
    the value is the absolute miss, and the covariate is the days left. Races' levels are free. The
    scales, the slope and the half-life of the fading are chosen by marginal likelihood, under weak
    priors. The record is the lasting part, carried forward to the date.

    `noise` comes from each poll's leave-one-out residual in the model for `lean`, capped at four
    sds. The firms' multipliers have a log-normal prior, whose spread is also chosen by marginal
    likelihood. All years count equally in it.

    For herding, each poll is set against the mean of the latest polls by at least two other firms
    in the 14 days before it. Sampling alone sets a floor under that gap, and house effects and real
    change only add to it. `scatter` is the root mean square gap over that floor, and `herding_p` is
    the chi-square chance of one so small. A firm needs five such `tests`, and `herds` marks those
    that stand out at a false discovery rate of 5%.

    Args:
        elections: As for `backtest`. By default those of FiveThirtyEight's file of late polls, in
            which a Democrat faced a Republican, from 1998 to 2022.
        before: Keep the elections held at least 62 days before this day, by when they are
            certified.
        polls: As for `backtest`.
        results: As for `backtest`.
        party: The party toward which leans are measured.
        rival: The party against which they are. By default the two are the largest that all the
            elections share, in the order of the file, but with `dem` before `rep`.

    Returns:
        A row a pollster. Errors and leans are of the margin between the two parties, in their joint
        vote, where 0.02 is two points. `attrs["sides"]` names them. `polls`, `races`, `first_year`
        and `last_year` are what the record rests on. `raw_error` and `raw_bias` are its mean
        absolute and signed miss. `error` is the absolute miss to expect in a race of typical
        difficulty, and `lean` the tilt against other firms, apart from a sponsor's, each with its
        sd. `house` is that tilt on the logit scale, and `noise` the multiplier of its polls'
        scatter. `tests`, `scatter`, `herding_p` and `herds` are the test for herding.

    Examples:
        >>> records = pollster_records(before="2001-06-01")  # public data
        >>> int(records["last_year"].max())
        2000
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


def of_firms(records: pd.DataFrame, texts: Iterable[str]) -> pd.DataFrame:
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
