"""What a reader should be told. `Forecast.notes` are for the publisher, and stay off the page."""

import numpy as np

from hustings.charts.content.subject import Subject
from hustings.forecasts import caveats
from hustings.forecasts.what_if.scenario import UNTESTED
from hustings.model.vintage import kind_of, vintage_names


def warnings(subject: Subject) -> list[str]:
    """Those that go under the headline."""
    say, forecast = subject.say, subject.forecast
    newest, known, found = forecast.newest_poll, forecast.parameters.known, []
    if forecast.scenario and forecast.scenario.chance < UNTESTED:
        found.append(say("live.untested"))
    if newest is None:
        found.append(say("warning.no_polls" if subject.has_fundamentals else "warning.nothing"))
    elif caveats.staleness(newest, forecast.as_of, forecast.posterior.sample.vote_day):
        found.append(
            say("warning.stale", count=(forecast.as_of - newest).days, day=say.day(forecast.as_of))
        )
    if known and known > forecast.as_of:
        found.append(say("warning.hindsight", day=say.day(known)))
    if forecast.view == "polls":
        found.append(say("warning.polls_only"))
    return found


def worth_knowing(subject: Subject) -> list[str]:
    say, forecast, election, found = subject.say, subject.forecast, subject.election, []
    undecided = forecast.posterior.priors.undecided[: len(election.races)]
    unsure = [
        subject.race_name(subject.codes[at])
        for at in np.flatnonzero(undecided > 1 - caveats.LEAST_DECIDED)
    ]
    if forecast.polls_used and unsure:
        key = "note.undecided" if subject.layout == "chamber" else "note.undecided_here"
        found.append(say(key, races=say.listed(unsure, most=4)))
    if len(forecast.outliers):
        found.append(say("note.outliers", count=len(forecast.outliers)))
    if election.counting.rule == "two-round":
        unpolled = forecast.runoffs.query("polls == 0")["chance"].sum()
        if unpolled >= caveats.LEAST_NOTED_CHANCE:
            found.append(say("note.unpolled_runoff", chance=say.chance(unpolled)))
    if (kind := kind_of(election)) and forecast.parameters.name in vintage_names():
        family = forecast.parameters.name.partition("-")[0]
        scales = say(f"note.scales_{family if family in ('primary', 'national') else 'general'}")
        found.append(scales if kind == family else say("note.scales_borrowed", scales=scales))
    # A note that quotes a key of the file is for whoever edits it.
    return [*found, *(note for note in election.notes if "`" not in note)]
