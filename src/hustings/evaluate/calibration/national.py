"""Scales for the national election of any country, from the record of all of them."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from hustings import engine, world
from hustings.counting import SwingScales, learn_swing
from hustings.elections import OTHER, Election
from hustings.errors import InputError
from hustings.evaluate.calibration import one_race
from hustings.evaluate.calibration.learning import Progress, rounded
from hustings.evaluate.calibration.trials import Question, Trial, Trials, trial_of
from hustings.model import Parameters, load_parameters
from hustings.model.parameters import Country
from hustings.world import PastElection

START = "national-starting"
# Days before the vote, and how much a forecast made then counts.
HORIZONS = {1: 1.0, 30: 0.5, 120: 0.5, 365: 0.25}
# Polls have changed, so an election counts half after this many years.
HALF_LIFE = 25
# Two fifths of the record are one country's states, which are not national elections.
STATE_WEIGHT = 0.25
# Parties are scored from this share of the polls up. Smaller ones are on record only if they rose.
LEAST_SHARE = 0.01
# The polls' own scales are sharply known from this many elections.
LATEST_ELECTIONS = 10
# The prior sds, in logs but for the slopes and the weight.
RESULTS = {
    "error.national": 0.7,
    "error.tail": 0.28,
    "error.size_slope": 0.05,
    "walk.national": 0.7,
    "walk.campaign": 0.4,
    "walk.levelling": 0.05,
    "fundamentals.national": 0.5,
    "fundamentals.no_lean": 0.35,
    "nation.last": 0.2,
    "parties.smallness": 0.17,
    "parties.floor": 0.7,
    "parties.bloc": 0.35,
    "parties.new": 0.35,
    "parties.surprise": 0.5,
}
# How far, in logs, one country's error and walk may be from those of all. A judgement.
COUNTRY_SD = 0.25

Asked = tuple[Trial, list[Question]]


def national_before(day: dt.date, *, name: str, progress: Progress) -> Parameters:
    """From the public record of the elections held before `day`."""
    progress("reading the history")
    record = [past for past in world.past_elections() if past.election.date < day]
    counted = [pair for pair in world.swing_record() if pair[0].date < day]
    if not record:
        raise InputError("There is no earlier election to learn from. Choose a later one.")
    return _with_swing(learn_national(record, name=name, progress=progress), counted)


@engine.one_thread()
def learn_national(
    record: Sequence[PastElection],
    *,
    name: str,
    progress: Progress = lambda step: None,
) -> Parameters:
    """Scales for all countries together, and each one's factors on them. `record` is by date."""
    start, latest = load_parameters(START), record[-1].election.date
    progress("pollsters")
    recent = [past for past in record if past.level != "state"][-LATEST_ELECTIONS:]
    observed = [
        one_race.observed_on(past.election, past.polls, start, past.election.date)
        for past in recent
    ]
    polled = [each for each in observed if each is not None]
    found = one_race.fit_polls(polled, start, one_race.priors_around(start, one_race.POLLING))
    parameters = one_race.with_values(start, found)

    progress("error, walk and fundamentals")
    asked = [
        (past, (trial, _questions(past, trial, weight * importance)))
        for past, weight in zip(record, _weights(record), strict=True)
        for trial, importance in _trials(past)
    ]
    trials = Trials([each for _, each in asked])
    found |= one_race.fit_results(trials, parameters, one_race.priors_around(start, RESULTS))
    parameters = one_race.with_values(parameters, found)

    progress("countries")
    by_country, years = defaultdict(list), defaultdict(list)
    for past, each in asked:
        if past.level != "state":
            by_country[past.country].append(each)
    for past in record:
        years[past.series].append(past.election.date.year)
    countries = {code: _country(by_country[code], parameters) for code in sorted(by_country)}
    # Doubt about a country's factor is one more unknown scale, and is greatest without a record.
    tail = float(np.hypot(parameters.error.tail, COUNTRY_SD))
    # Set before the fit, this would shrink the scales, and so the ranges of a file without `last`.
    changes = {"countries": countries, "error.tail": tail, "nation.narrows": False}
    return one_race.finished(
        parameters.replace(changes),
        found,
        name=name,
        known=latest + one_race.COUNTED,
        fitted_on=(f"{key}: {len(held)} to {held[-1]}" for key, held in sorted(years.items())),
    )


def bare(election: Election) -> Election:
    """As a user might write it, with no last result, no blocs and no country."""
    blank = {"last": None, "bloc": None}
    parties = {key: party.model_copy(update=blank) for key, party in election.parties.items()}
    return election.model_copy(update={"parties": parties, "country": None})


def _weights(record: Sequence[PastElection]) -> list[float]:
    """Recent elections count most, and a country's n of them as the root of n."""
    latest = record[-1].election.date
    ages = pd.Series([(latest - past.election.date).days / 365 for past in record])
    is_state = pd.Series([past.level == "state" for past in record])
    weights = pd.Series(0.5 ** (ages.to_numpy(float) / HALF_LIFE), dtype=float)
    weights[is_state] *= STATE_WEIGHT
    totals = weights.groupby([pd.Series([p.country for p in record]), is_state]).transform("sum")
    shared = weights / np.sqrt(totals.clip(lower=1))
    return list(shared * weights.sum() / shared.sum())


@cache
def _trials(past: PastElection) -> list[tuple[Trial, float]]:
    """The election's forecast at each horizon, as it is on record and bare, and its importance.

    The polls' evidence changes little with their scales, so all vintages share that of `START`.
    """
    start, trials = load_parameters(START), []
    for days, importance in HORIZONS.items():
        day = past.election.date - dt.timedelta(days=days)
        if observed := one_race.observed_on(past.election, past.polls, start, day):
            forms = past.election, bare(past.election)
            trials += [(trial_of(observed, form, day), importance / 2) for form in forms]
    return trials


def _questions(past: PastElection, trial: Trial, weight: float) -> list[Question]:
    """Each party's share and each bloc's. An election's m shares say about as much as m / 2."""
    result, size = past.result.to_numpy(), len(past.result)
    is_scored = (trial.levels >= LEAST_SHARE) & (past.result.index != OTHER)
    blocs = np.unique(trial.together[trial.together.sum(axis=1) > 1], axis=0)
    sets = [*np.eye(size, dtype=bool)[is_scored], *blocs]
    return [
        Question(one, ~one, float(np.log(result[one].sum() / result[~one].sum())), weight / 2)
        for one in sets
        # A bloc of nearly everyone is a question about `other`, which is not on record.
        if trial.levels[~one].sum() >= 0.1 and result[~one].sum() > 0
    ]


def _country(asked: Sequence[Asked], pooled: Parameters) -> Country:
    names = "error.national", "walk.national"
    priors = one_race.priors_around(pooled, dict.fromkeys(names, COUNTRY_SD))
    found = one_race.fit_results(Trials(asked), pooled, priors)
    error, walk = (round(found[name].value / pooled.get(name), 2) for name in names)
    tail = round(float(np.hypot(pooled.error.tail, found["error.national"].sd)), 2)
    return Country(error=error, walk=walk, tail=tail)


def _with_swing(
    parameters: Parameters, counted: Sequence[tuple[Election, pd.DataFrame]]
) -> Parameters:
    """With the districts' noise. In a country's own, that of all counts as one more election."""
    pooled, countries = learn_swing(counted), dict(parameters.countries)
    for code, country in parameters.countries.items():
        if own := [pair for pair in counted if pair[0].country == code]:
            drawn = {
                key: (len(own) * value + getattr(pooled, key)) / (len(own) + 1)
                for key, value in learn_swing(own, default=pooled)
            }
            countries[code] = country.model_copy(update={"swing": SwingScales(**drawn)})
    changed = parameters.replace({"swing": pooled, "countries": countries})
    return Parameters.model_validate(rounded(changed.model_dump()))
