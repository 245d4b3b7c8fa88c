"""What a reader of one forecast should be told."""

import datetime as dt

import pandas as pd

from hustings import wording
from hustings.elections import Election
from hustings.elections.fields import known_on
from hustings.forecasts.sentences import listed
from hustings.forecasts.trends import outlier_table
from hustings.model import Parameters, default_parameters
from hustings.model.polling import Polling
from hustings.model.priors import priors_for
from hustings.model.sample import sample_of
from hustings.model.vintage import vintage_names
from hustings.polls import Polls

STALE_DAYS = 10
SHOWN_OUTLIERS = 3
# The scales were learned where the two sides had far more than this between them.
LEAST_DECIDED = 0.7
LATEST_POLLS = 5


def staleness(newest: dt.date | None, as_of: dt.date, election_day: dt.date) -> list[str]:
    """Polls are stale after ten days, or a tenth of the time left if that is longer."""
    if newest is None:
        return ["No polls were used: this is the fundamentals alone."]
    age = (as_of - newest).days
    if age <= max(STALE_DAYS, (election_day - as_of).days / 10):
        return []
    return [f"The polls are stale: the newest ended {wording.count(age, 'day')} before this date."]


def outliers(election: Election, far: pd.DataFrame) -> list[str]:
    if far.empty:
        return []
    first, second = election.sides
    examples = [
        f"{poll['pollster']}, {election.race_name(poll['race'])}, {wording.day(poll['end'])} "
        f"({election.label(poll['race'], first)} {poll[first] * 100:.0f}, "
        f"{election.label(poll['race'], second)} {poll[second] * 100:.0f})"
        for poll in far.head(SHOWN_OUTLIERS).to_dict("records")
    ]
    lead_in = "Furthest out" if len(far) > SHOWN_OUTLIERS else "Check"
    return [
        "Far from the other polls, or from the fundamentals if there are none, and so given little "
        f"weight: {wording.count(len(far), 'poll')}. {lead_in}: {'; '.join(examples)}."
    ]


def undecided(election: Election, polls: pd.DataFrame) -> list[str]:
    """The races in which the latest polls leave much of the vote to neither side."""
    latest = polls.groupby("race").tail(LATEST_POLLS)
    decided = latest[list(election.sides)].sum(axis=1).groupby(latest["race"]).median()
    low = decided[decided < LEAST_DECIDED].sort_values()
    if low.empty:
        return []
    races = [f"{election.race_name(str(code))} ({share:.0%})" for code, share in low.items()]
    return [
        f"In the latest polls the two sides together have only part of the vote: "
        f"{listed(races, most=4)}. That widens the forecast there, which assumes that "
        "no one else wins."
    ]


def borrowed_scales(election: Election, parameters: Parameters) -> list[str]:
    if election.office != "other" or parameters.name not in vintage_names():
        return []
    return [
        "The size of polling error is borrowed from American general elections. "
        "A primary, a referendum or a local race can miss by more."
    ]


def outlier_notes(election: Election, polls: Polls) -> list[str]:
    """The note on outliers, without the cost of a forecast."""
    priors = priors_for(election, default_parameters(election, election.date), election.date)
    polling = Polling(sample_of(election, polls.table), priors)
    return outliers(election, outlier_table(polling, polls.table))


def unknown_figures(election: Election, parameters: Parameters, as_of: dt.date) -> list[str]:
    national, fitted = election.national, parameters.nation
    drivers = {
        "June approval": (national.approval, fitted.approval),
        "second-quarter growth": (national.growth, fitted.growth),
    }
    notes, missing = [], []
    for name, (figure, driver) in drivers.items():
        if not driver.effect or national.prior or not national.president_party:
            continue
        value = known_on(figure, as_of)
        if value is None:
            missing.append(name)
        elif value != (edge := min(max(value, driver.low), driver.high)):
            notes.append(
                f"The {name} of {value:g} is outside the range that the fundamentals were "
                f"fitted on, so it counts as {edge:g}, with less confidence."
            )
    if missing:
        notes.append(f"Not yet known, which widens the fundamentals: {' and '.join(missing)}.")
    if parameters.known and parameters.known > as_of:
        notes.append(
            f"The parameters {parameters.name!r} were fitted on results known only on "
            f"{wording.day(parameters.known)}: this is hindsight, not a forecast."
        )
    return notes
