"""The history of American elections before a given one, from the public data."""

import datetime as dt
from functools import cache

import numpy as np
import pandas as pd

from hustings import datasets, us
from hustings.elections import Election
from hustings.elections.fields import known_on
from hustings.evaluate.calibration.learning import History
from hustings.evaluate.calibration.past import Past
from hustings.evaluate.cases import CERTIFIED
from hustings.evaluate.records import pollster_records
from hustings.us.law import election_day

FIRST_YEAR = {"president": 1980, "senate": 1998, "governor": 1998, "house": 1994}
LAST_YEAR = 2024
FIRST_PUBLISHED_LEANS = 2018
# The file behind this set needs no optional package, and has the same polls.
DATED = {"us-president-2016": "us-president-2016-dated"}
MIN_RACES = 3


def history_before(office: str, day: dt.date) -> History:
    """Everything about `office` that was certified by `day`."""
    own = _elections(office, day)
    others = [past for other in FIRST_YEAR if other != office for past in _elections(other, day)]
    statewide = [past for past in others if past.election.office in ("senate", "governor")]
    return History(
        elections=own,
        related=statewide if office == "president" else (),
        ballot=[*own, *others],
        nation=_national_votes(office, day),
        records=_records(day),
    )


def _elections(office: str, day: dt.date) -> list[Past]:
    years = range(FIRST_YEAR[office], LAST_YEAR + 1, 4 if office == "president" else 2)
    return [_past(office, year) for year in years if election_day(year) + CERTIFIED <= day]


@cache
def _past(office: str, year: int) -> Past:
    election = datasets.derive_election(office, year)
    polls = None
    if election.dataset:
        found = datasets.public_polls(election, dataset=DATED.get(election.dataset))
        polls = found.as_of(election.date).table
    return Past(election, polls, datasets.results(election)["share"], _stand_ins(election))


def _stand_ins(election: Election) -> frozenset[str]:
    """A lean from House results describes a member, and fails once they or their lines go."""
    if election.office != "house" or election.date.year >= FIRST_PUBLISHED_LEANS:
        return frozenset()
    return frozenset(
        code
        for code, race in election.races.items()
        if race.redrawn or known_on(race.incumbent, election.date) not in election.sides
    )


def _national_votes(office: str, day: dt.date) -> pd.DataFrame | None:
    if office == "president":
        years = us.national_history().rename(columns={"president_running": "running"})
        years = years[pd.to_datetime(years["date"]) + CERTIFIED <= pd.Timestamp(day)]
        years = years[["share", "president_party", "running", "approval", "growth"]]
    else:
        # The national House vote is the nation of all three other offices.
        rows = {
            p.election.date.year: _row(p.election, float(np.ravel(p.shares.loc["US"])[0]))
            for p in _elections("house", day)
        }
        years = pd.DataFrame.from_dict(rows, orient="index")
    if years.empty:
        return None
    share = years["share"].where(years.pop("president_party") == "dem", 1 - years["share"])
    return years.assign(share=share)


def _row(election: Election, share: float) -> dict[str, object]:
    party = known_on(election.national.president_party, election.date)
    return {"share": share, "president_party": party, "midterm": election.national.midterm}


def _records(day: dt.date) -> dict[str, float]:
    records = pollster_records(before=day).query(f"races >= {MIN_RACES}").sort_index()
    return dict(zip(records.index, records["house"].round(4), strict=True))
