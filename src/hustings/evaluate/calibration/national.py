"""Scales for the national election of any country, from the record of all of them."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from hustings import engine, world
from hustings.counting import learn_swing
from hustings.elections import OTHER, Election
from hustings.evaluate.calibration import one_race
from hustings.evaluate.calibration.learning import Progress
from hustings.evaluate.calibration.trials import Question, Trial, Trials, trial_of
from hustings.model import Parameters, load_parameters
from hustings.model.parameters import Country
from hustings.world import PastElection

START = "national-starting"
# Days before the vote, and how much a forecast made then counts.
HORIZONS = {1: 1.0, 30: 0.5, 120: 0.5, 365: 0.25}
# Polls have changed, so an election counts half after this many years.
HALF_LIFE = 25
# Nearly half of the record is one country's states, which must not set the scales for all.
STATE_WEIGHT = 0.25
# Parties are scored from this share of the polls up. Smaller ones are on record only if they rose.
LEAST_SHARE = 0.01
# The polls' own scales are sharply known from this many elections.
LATEST_ELECTIONS = 20
# The prior sds, in logs but for the slope and the weight.
POLLING = {"polling.design_effect": 0.7, "polling.noise": 0.7, "polling.house": 0.7}
RESULTS = {
    "error.national": 0.7,
    "error.tail": 0.28,
    "error.size_slope": 0.05,
    "walk.national": 0.7,
    "walk.campaign": 0.4,
    "fundamentals.national": 0.5,
    "fundamentals.no_lean": 0.35,
    "nation.last": 0.2,
    "parties.smallness": 0.17,
    "parties.floor": 0.7,
    "parties.bloc": 0.35,
}
# How far, in logs, one country's error and walk may be from those of all. A judgement.
COUNTRY_SD = 0.25

Asked = tuple[Trial, list[Question]]


def national_before(day: dt.date, *, name: str, progress: Progress) -> Parameters:
    """From the public record of the elections held before `day`."""
    progress("reading the history")
    record = [past for past in world.past_elections() if past.election.date < day]
    counted = [pair for pair in world.swing_record() if pair[0].date < day]
    start = load_parameters(START).replace({"swing": learn_swing(counted)})
    return learn_national(record, name=name, start=start, progress=progress)


@engine.one_thread()
def learn_national(
    record: Sequence[PastElection],
    *,
    name: str,
    start: str | Parameters = START,
    progress: Progress = lambda step: None,
) -> Parameters:
    """Scales for all countries together, and each one's factors on them. `record` is by date."""
    start, latest = load_parameters(start), record[-1].election.date
    progress("pollsters")
    recent = [past for past in record if past.level != "state"][-LATEST_ELECTIONS:]
    observed = [
        one_race.observed_on(past.election, past.polls, start, past.election.date)
        for past in recent
    ]
    polled = [each for each in observed if each is not None]
    found = one_race.fit_polls(polled, start, one_race.priors_around(start, POLLING))
    parameters = one_race.with_values(start, found)

    progress("error, walk and fundamentals")
    asked = [(past, each) for past in record for each in _asked(past, parameters, latest)]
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
    return one_race.finished(
        parameters.replace({"countries": countries}),
        found,
        name=name,
        known=latest + one_race.COUNTED,
        fitted_on=(f"{key}: {len(held)} to {held[-1]}" for key, held in sorted(years.items())),
    )


def bare(election: Election) -> Election:
    """As a user might write it, with no last result and no blocs."""
    blank = {"last": None, "bloc": None}
    parties = {key: party.model_copy(update=blank) for key, party in election.parties.items()}
    return election.model_copy(update={"parties": parties})


def _asked(past: PastElection, parameters: Parameters, latest: dt.date) -> Iterator[Asked]:
    """The election's forecast at each horizon, both as it is on record and bare."""
    weight = 0.5 ** ((latest - past.election.date).days / 365 / HALF_LIFE)
    weight *= STATE_WEIGHT if past.level == "state" else 1.0
    for days, importance in HORIZONS.items():
        day = past.election.date - dt.timedelta(days=days)
        if observed := one_race.observed_on(past.election, past.polls, parameters, day):
            for election in (past.election, bare(past.election)):
                trial = trial_of(observed, election, day)
                yield trial, _questions(past, trial, weight * importance / 2)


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
    names = {"error": "error.national", "walk": "walk.national"}
    priors = one_race.priors_around(pooled, dict.fromkeys(names.values(), COUNTRY_SD))
    found = one_race.fit_results(Trials(asked), pooled, priors)
    return Country(
        **{key: round(found[name].value / pooled.get(name), 2) for key, name in names.items()}
    )
