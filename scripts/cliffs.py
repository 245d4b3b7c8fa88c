"""Rewrite docs/accuracy.md's table of how far one day's fundamentals moved each headline."""

import datetime as dt

import numpy as np
from accuracy import CONGRESS, LATEST, PAGE, PRESIDENT, markdown, rewrite

import hustings
from hustings.evaluate.cases import gather
from hustings.model.nation import national_expectation
from hustings.model.posterior import observe

DAYS, TRIED = 300, 3
DAY = dt.timedelta(days=1)


def dates_in(document):
    if isinstance(document, dict):
        document = [value for key, value in document.items() if not key.endswith("_by_day")]
    if isinstance(document, list | tuple):
        return set().union(*map(dates_in, document))
    return {document} if isinstance(document, dt.date) else set()


def suspects(case, parameters):
    """The days on which the nation's expectation moved most, and those on which races' did."""
    election, none = case.election, case.polls.table.iloc[:0]
    days = [election.date - back * DAY for back in range(DAYS, -1, -1)]
    nation = [national_expectation(election, parameters, day) for day in days]
    steps = np.abs(np.diff([[*strengths, sd] for strengths, _, sd in nation], axis=0)).sum(axis=1)

    def chances(day):
        priors = observe(election, none, parameters, day).priors
        lead = priors.expectation.strengths[:, 0] - priors.expectation.strengths[:, 1]
        return np.tanh(lead / 0.2)

    dated = sorted(dates_in(election.model_dump()).intersection(days))
    dated.sort(key=lambda day: -np.abs(chances(day) - chances(day - DAY)).sum())
    return {days[1 + steps.argmax()], *dated[:TRIED]}


def largest_move(case):
    parameters, moves = hustings.load_parameters(case.election.name), []
    for day in suspects(case, parameters):
        polls = case.polls.as_of(day - DAY)
        before, after = (
            hustings.forecast(case.election, polls, as_of=each, draws=8000).outcome["win"].iloc[0]
            for each in (day - DAY, day)
        )
        moves.append((abs(after - before), day))
    move, day = max(moves)
    return [case.election.name, day, f"{100 * move:.1f}"]


if __name__ == "__main__":
    with_headline = [name for name in (*PRESIDENT, LATEST, *CONGRESS) if "governor" not in name]
    rows = [largest_move(case) for case in gather(with_headline)]
    rewrite(PAGE, {"cliffs": markdown(["election", "day", "points"], rows)})
