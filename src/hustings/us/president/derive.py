"""A presidential `Election`, from what was known before it."""

import datetime as dt
from typing import Any, NamedTuple

import pandas as pd

from hustings.elections import Election
from hustings.elections.schema import NATION
from hustings.errors import InputError
from hustings.us.contenders import with_contenders
from hustings.us.law import census, counted, election_day, electors
from hustings.us.nation.presidents import president_on
from hustings.us.nation.series import national_series, series_credits
from hustings.us.president.national import national_figures
from hustings.us.president.tickets import OTHER_NAMES, PRESIDENT_DECIDED, TICKETS
from hustings.us.president.votes import (
    DISTRICT_CODES,
    DISTRICTS,
    FIRST_WITH_DISTRICTS,
    votes,
)
from hustings.us.public_sets import default_poll_set
from hustings.us.states import STATES

TERM = 4
YEARS = range(min(TICKETS) + TERM, max(TICKETS) + 2 * TERM, TERM)
PARTIES = {
    "dem": {"name": "Democrats", "aliases": ("Democrat", "Democratic", "D")},
    "rep": {"name": "Republicans", "aliases": ("Republican", "GOP", "R")},
}
ORDINALS = {"1": "1st", "2": "2nd", "3": "3rd"}


class PastVote(NamedTuple):
    """An earlier election's votes, and the year from which each district's split is taken."""

    year: int
    votes: pd.DataFrame
    split_year: dict[str, int]

    def lean(self, race: str) -> dict[str, Any]:
        """The race's share had the nation been tied: its odds over the nation's."""
        odds = self.votes["dem"] / self.votes["rep"]
        relative = odds[race] / odds[NATION]
        known = counted(max(self.year, self.split_year.get(race, self.year)))
        return {"value": round(relative / (1 + relative), 4), "known": known}


def derive_election(year: int) -> Election:
    """The presidential election of a year from 1980 to 2028. Only earlier results are used."""
    if year not in YEARS:
        raise InputError(
            f"Cannot derive a presidential election for {year}. "
            f"Choose an election year from {YEARS[0]} to {YEARS[-1]}."
        )
    name = f"us-president-{year}"
    last = _past_vote(year - TERM, before=year)
    earlier = _past_vote(year - 2 * TERM, before=year) if year - 2 * TERM in TICKETS else None
    races = {}
    for state in STATES:
        for code in (state, *_parts(state, last)):
            races[code] = _race(code, state, year) | _record(code, year, last, earlier)
        if parts := _parts(state, last):
            weight = sum(races[part]["weight"] for part in parts)
            races[state] |= {"parts": parts, "seats": 2, "weight": weight}
    series = national_series(year)
    tables = {
        "name": name,
        "title": f"{year} US presidential election",
        "office": "president",
        "date": election_day(year),
        "partition": True,
        "dataset": default_poll_set("president", year),
        "parameters": name,
        "credits": [*_credits(year), *series_credits(series)],
        "parties": {side: party | _ticket(year, side) for side, party in PARTIES.items()},
        "national": _national(year) | series,
        "counting": {"unit": "electors", "body": "the electoral college"},
        "races": races,
    }
    return Election.model_validate(with_contenders(tables))


def _past_vote(year: int, *, before: int) -> PastVote:
    """Districts are scaled to add up to their state, with the nearest split known `before`."""
    table = votes(year).astype(float)
    split_year: dict[str, int] = {}
    known = range(FIRST_WITH_DISTRICTS, before, TERM)
    for state, parts in DISTRICTS.items():
        for source in sorted(known, key=lambda source: (source > year, abs(source - year))):
            split = votes(source).reindex(list(parts)).dropna()
            if not split.empty:
                scaled = split / split.sum() * table.loc[state]
                table = pd.concat([table.drop(list(parts), errors="ignore"), scaled])
                split_year |= dict.fromkeys(parts, source)
                break
    return PastVote(year, table, split_year)


def _parts(state: str, last: PastVote) -> tuple[str, ...]:
    return tuple(part for part in DISTRICTS.get(state, ()) if part in last.split_year)


def _race(code: str, state: str, year: int) -> dict[str, Any]:
    name, division = STATES[state]
    place = {"state": state, "region": division}
    if code != state:
        district = f"{name} {ORDINALS[code[-1]]} district"
        return place | {"name": district, "aliases": [DISTRICT_CODES[code]]}
    aliases = ["Washington DC"] if state == "DC" else []
    return place | {"name": name, "aliases": aliases, "seats": electors(state, year)}


def _record(code: str, year: int, last: PastVote, earlier: PastVote | None) -> dict[str, Any]:
    """What earlier elections say of a race."""
    source = last.split_year.get(code)
    homes = {}
    for side, ticket in TICKETS[last.year].items():
        if code in (ticket.home, ticket.running_mate_home):
            homes[side] = "candidate" if code == ticket.home else "running_mate"
    notes = [
        f"No {past.year} result: its state's, split as in {past.split_year[code]}."
        for past in (last, earlier)
        if past and past.split_year.get(code, past.year) != past.year
    ]
    return {
        "weight": round(last.votes.sum(axis=1)[code]),
        "lean": last.lean(code),
        "earlier_lean": earlier and earlier.lean(code),
        "redrawn": source is not None and census(source) != census(year),
        "last_home": homes,
        "note": " ".join(notes) or None,
    }


def _has_new_nominees(year: int) -> bool:
    """Whether both nominees are new since last time, so that the states' leans may change more."""
    now, last = (
        {each.candidate for each in TICKETS.get(y, {}).values()} for y in (year, year - TERM)
    )
    return not now & last


def _ticket(year: int, side: str) -> dict[str, Any]:
    if year not in TICKETS:
        return {}
    ticket = TICKETS[year][side]
    return {
        "candidate": {"name": ticket.candidate, "aliases": OTHER_NAMES.get(ticket.candidate, ())},
        "home": {"value": ticket.home, "known": ticket.clinched},
        "running_mate_home": {"value": ticket.running_mate_home, "known": ticket.named},
    }


def _national(year: int) -> dict[str, Any]:
    seated = counted(year - TERM)
    figures = national_figures().to_dict("index").get(year)
    party = president_on(election_day(year)).party
    running = figures["president_running"] if figures else False
    national = {
        "president_party": {"value": party, "known": seated},
        "president_running": {"value": running, "known": PRESIDENT_DECIDED.get(year, seated)},
        "new_nominees": _has_new_nominees(year),
    }
    if not figures:
        return national
    national["approval"] = {"value": figures["approval"], "known": dt.date(year, 7, 1)}
    national["growth"] = {"value": figures["growth"], "known": dt.date(year, 7, 31)}
    return national


def _credits(year: int) -> list[str]:
    past = [past for past in (year - 2 * TERM, year - TERM) if past in TICKETS]
    publishers = [
        "FiveThirtyEight" if past >= FIRST_WITH_DISTRICTS else "MIT Election Data and Science Lab"
        for past in past
    ]
    credits = [f"Past results: {' and '.join(dict.fromkeys(publishers))}"]
    if year in national_figures().index:
        revised = national_figures().loc[year, "growth_revised"]
        credits += [
            "Approval: github.com/grantbw4/election-blog",
            f"Growth: {'FRED' if revised else 'Alan Abramowitz, by way of The Economist'}",
        ]
    return credits
