"""Scales for primaries, from the last three weeks' polls of America's presidential ones.

The record has the two candidates who finished first and second, and often the poll of a third. A
user's file may list two, or everyone. The scales must serve both, and widen each in its own way:

- With two listed, everyone else's voters look undecided, and `polling.undecided` widens it.
- With the field listed, few are undecided, and the top two's smaller shares widen it.

So each primary is forecast in both forms, and the top two's ratio is scored in each. Nothing that
would move a forecast is fitted, since a runner-up who was chosen by the result tends to have risen.
"""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from hustings import catalogue, engine
from hustings.elections import Election
from hustings.elections.schema import ONLY_RACE
from hustings.errors import InputError
from hustings.evaluate.calibration import one_race
from hustings.evaluate.calibration.learning import Progress
from hustings.evaluate.calibration.search import Belief
from hustings.evaluate.calibration.trials import Question, Trial, Trials, trial_of
from hustings.model import Parameters, load_parameters
from hustings.model.posterior import observe
from hustings.us.public_sets import LATE_POLLS

START = "primary-starting"
EARLY_POLLS = "world/polls/us_primaries_2020_early.csv"
EARLY_POLLS_KNOWN = dt.date(2019, 11, 7)
EARLY_CANDIDATES = 6
HORIZONS = (1, 10)
# The share that a poll of the whole field leaves undecided. A judgement: the record omits it.
FIELD_UNDECIDED = 0.15
# Primaries on one day miss together, so each counts for less than one.
WEIGHT = 0.5
MOST_POLLED = 30
RESULTS = {
    "error.national": 0.7,
    "error.tail": 0.25,
    "walk.campaign": 0.4,
    "polling.undecided": 0.4,
    "parties.smallness": 0.17,
}


@dataclass(frozen=True, eq=False)
class Primary:
    """One state's primary. `polls` has the top two as `a` and `b`, and may have a third, `c`."""

    name: str
    date: dt.date
    polls: pd.DataFrame
    result: tuple[float, float]

    def as_pair(self) -> tuple[Election, pd.DataFrame]:
        return _election(self.name, self.date, ["a", "b"]), self.polls

    def as_field(self) -> tuple[Election, pd.DataFrame]:
        """With a third and a fourth candidate, who have what the polls leave of the decided."""
        rest = 1 - FIELD_UNDECIDED - self.polls["a"] - self.polls["b"]
        third = self.polls["c"].fillna(rest / 2).clip(lower=0.01)
        polls = self.polls.assign(c=third, d=(rest - third).clip(lower=0.01))
        return _election(self.name, self.date, ["a", "b", "c", "d"]), polls


@cache
def past_primaries() -> tuple[Primary, ...]:
    """Oldest first. The top two are in alphabetical order, which says nothing of who won."""
    rows = pd.read_csv(catalogue.path(LATE_POLLS)).query("type_simple == 'Pres-P'")
    rows = rows.assign(end=pd.to_datetime(rows["polldate"]), n=rows["samplesize"])
    primaries = []
    for name, polls in rows.groupby("race"):
        race = polls.iloc[0]
        a, b = sorted(["cand1", "cand2"], key=lambda place: race[f"{place}_name"])
        shares = polls[[f"{a}_pct", f"{b}_pct", "cand3_pct"]].set_axis(["a", "b", "c"], axis=1)
        table = _table(polls.assign(start=polls["end"]), shares)
        result = race[f"{a}_actual"] / 100, race[f"{b}_actual"] / 100
        primaries.append(
            Primary(str(name), pd.Timestamp(race["electiondate"]).date(), table, result)
        )
    return tuple(sorted(primaries, key=lambda primary: primary.date))


def primaries_before(day: dt.date, *, name: str, progress: Progress) -> Parameters:
    """From the public record of the primaries held before `day`."""
    progress("reading the history")
    record = [primary for primary in past_primaries() if primary.date < day]
    if not record:
        raise InputError("There is no earlier primary to learn from. Choose a later one.")
    return learn_primaries(record, name=name, early=day > EARLY_POLLS_KNOWN, progress=progress)


@engine.one_thread()
def learn_primaries(
    record: Sequence[Primary],
    *,
    name: str,
    early: bool = False,
    progress: Progress = lambda step: None,
) -> Parameters:
    """With `early`, the walk before the last three weeks is learned too, from `early_walk`."""
    start = load_parameters(START)
    progress("pollsters")
    busiest = sorted(record, key=lambda primary: len(primary.polls))[-MOST_POLLED:]
    observed = [observe(*primary.as_pair(), start, primary.date) for primary in busiest]
    found = {"walk.national": early_walk(start)} if early else {}
    found |= one_race.fit_polls(observed, start, one_race.priors_around(start, one_race.POLLING))
    parameters = one_race.with_values(start, found)

    progress("error and walk")
    trials = Trials([each for primary in record for each in _asked(primary, parameters)])
    found |= one_race.fit_results(trials, parameters, one_race.priors_around(start, RESULTS))
    return one_race.finished(
        one_race.with_values(parameters, found),
        found,
        name=name,
        known=max(record[-1].date + one_race.COUNTED, EARLY_POLLS_KNOWN if early else dt.date.min),
        fitted_on=dict.fromkeys(f"Primaries of {primary.date.year}" for primary in record),
    )


def early_walk(start: Parameters) -> Belief:
    """The daily walk of the six leading Democrats in the national polls of 2019."""
    rows = pd.read_csv(catalogue.path(EARLY_POLLS)).query("party == 'DEM' and state.isna()")
    shares = rows.pivot_table(index="question_id", columns="answer", values="pct")
    shares = shares[shares.sum().nlargest(EARLY_CANDIDATES).index]
    polls = rows.drop_duplicates("poll_id").set_index("question_id")
    dates = {
        key: pd.to_datetime(polls[f"{key}_date"], format="%m/%d/%y") for key in ("start", "end")
    }
    shares = shares.loc[polls.index].dropna(thresh=EARLY_CANDIDATES - 1)
    table = _table(polls.assign(**dates, n=polls["sample_size"]).loc[shares.index], shares)
    day = table["end"].max().date()
    election = _election("2020", day + dt.timedelta(days=90), list(shares.columns))
    priors = one_race.priors_around(start, one_race.POLLING | {"walk.national": 0.7})
    return one_race.fit_polls([observe(election, table, start, day)], start, priors)[
        "walk.national"
    ]


def _asked(primary: Primary, parameters: Parameters) -> Iterator[tuple[Trial, list[Question]]]:
    answer = float(np.log(primary.result[0] / primary.result[1]))
    for election, polls in (primary.as_pair(), primary.as_field()):
        a, b, *_ = np.eye(len(election.sides), dtype=bool)
        for days in HORIZONS:
            day = primary.date - dt.timedelta(days=days)
            if observed := one_race.observed_on(election, polls, parameters, day):
                yield trial_of(observed, election, day), [Question(a, b, answer, WEIGHT / 4)]


def _election(name: str, day: dt.date, candidates: Sequence[str]) -> Election:
    parties = {key: key for key in candidates}
    return Election.model_validate(
        {"name": name, "kind": "primary", "date": day, "parties": parties}
    )


def _table(polls: pd.DataFrame, percents: pd.DataFrame) -> pd.DataFrame:
    """As much of a `Polls.table` as the model reads."""
    about = polls[["pollster", "start", "end", "n"]].assign(
        race=ONLY_RACE, population=None, mode=None, sponsor=None
    )
    return about.join(percents / 100).sort_values("end", kind="stable").reset_index(drop=True)
