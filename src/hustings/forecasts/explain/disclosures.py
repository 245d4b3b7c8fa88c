"""The dated figures of an election file that became known between two days, by name and value."""

import datetime as dt
from collections.abc import Iterator
from typing import Any

from hustings.elections import Election, known_on
from hustings.elections.fields import Figure, latest_on
from hustings.elections.schema import Prior
from hustings.language import Words


def newly_known(election: Election, since: dt.date, until: dt.date, say: Words) -> list[str]:
    """Each as a phrase, the national ones first."""
    national = election.national

    def is_new(day: dt.date | None) -> bool:
        return day is not None and since < day <= until

    def new(figure: Figure[Any] | None) -> Any:
        now = known_on(figure, until)
        return None if now == known_on(figure, since) else now

    def shares(race: str, given: float | dict[str, float]) -> str:
        party, share = max(election.by_party(given).items(), key=lambda each: each[1])
        return say("chart.figure", name=election.label(race, party), figure=say.percent(share, 1))

    def stated(race: str, prior: Prior | None) -> list[str]:
        if not (prior and is_new(prior.known)):
            return []
        return [say("known.prior", race=election.race_name(race), value=shares(race, prior.share))]

    def of_nation() -> Iterator[str]:
        for name in ("approval", "growth"):
            series = getattr(national, f"{name}_by_day")
            latest = latest_on(series, until)
            if (value := new(getattr(national, name))) is not None:
                yield say(f"known.{name}", value=say.number(value, 1, signed=True))
            elif latest and latest != latest_on(series, since):
                yield say(f"known.{name}_by_day", value=say.number(latest.value, 1, signed=True))
        if party := new(national.president_party):
            yield say("known.president_party", name=election.parties[party].name)
        if (is_running := new(national.president_running)) is not None:
            yield say("known.president_running" if is_running else "known.president_retiring")
        yield from stated("", national.prior)
        for name, predictor in election.predictors.items():
            # A value that is phased in goes on arriving for that many days.
            first = since - dt.timedelta(predictor.phase_in)
            last = until - dt.timedelta(min(predictor.phase_in, 1))
            figures = (race.traits.get(name) for race in election.races.values())
            if races := sum(known_on(each, first) != known_on(each, last) for each in figures):
                key = "known.money" if name == "money" else "known.predictor"
                yield say(key, name=name.replace("_", " "), count=races)
        for key, each in election.parties.items():
            name = election.label("", key)
            if is_new(election.withdrew("", key)):
                yield say("known.withdrew", name=name)
            for home in ("home", "running_mate_home"):
                if race := new(getattr(each, home)):
                    yield say(f"known.{home}", name=name, race=election.race_name(race))

    def of_race(code: str) -> Iterator[str]:
        race, where = election.races[code], election.race_name(code)
        if party := new(race.settled):
            yield say("known.settled", name=election.label(code, party), race=where)
        if (party := new(race.incumbent)) and party != "unknown":
            key = "known.open_seat" if party == "none" else "known.incumbent"
            yield say(key, race=where)
        if lean := new(race.lean):
            yield say("known.lean", race=where, value=shares(code, lean))
        yield from stated(code, race.prior)
        for candidate in race.candidates.values():
            if is_new(candidate.withdrew):
                yield say("known.withdrew", name=candidate.name)
            elif is_new(candidate.known):
                yield say("known.candidate", name=candidate.name, race=where)

    found = [*of_nation(), *(said for code in election.races for said in of_race(code))]
    return [say("known.first_round")] * (since <= election.date < until) + found
