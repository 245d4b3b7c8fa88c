"""What an election file says of each race, as arrays, as it was known on one day."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import BaseModel

from hustings.carrying import carried, is_carrying
from hustings.elections import Election, known_on
from hustings.elections.schema import Predictor, Prior, Race
from hustings.engine.arrays import Bools, Floats
from hustings.model.ballots import Ballots

# The chance that a seat's holder will be on the ballot, while that is unknown. A judgement.
STANDS_AGAIN = 2 / 3


@dataclass(frozen=True)
class Predictors:
    """A row for each race of the ballots; that of the nation, or of a runoff, is empty.

    An unknown figure is 0, with a flag or count beside it so that it can be integrated out.

    Attributes:
        has_lean, lean, earlier_lean: (races, parties). Leans are logs of shares, over the nation's
            last where that is given, and centred on 0.
        home, last_home, running_mate, last_running_mate: (races, parties), 1 in a home race.
        elected, appointed: (races, parties), 1 for an incumbent, and less for a likely one.
        overperformance: (races, parties) the incumbent's last result beyond the lean, as strengths.
        experienced: (races, parties), 1 for a challenger who has been elected before.
        own: The file's own predictors by name, each with its (races, parties) strengths for a
            weight of 1.
        unknown_incumbent, may_retire, open_seat, redrawn, independent: (races,) flags.
        new_nominees: Whether those who stand everywhere are all new since the leans were measured.
        stated: Each race's stated prior, if it has one.
    """

    has_lean: Bools
    lean: Floats
    earlier_lean: Floats
    home: Floats
    last_home: Floats
    running_mate: Floats
    last_running_mate: Floats
    unknown_homes: int
    unknown_running_mates: int
    elected: Floats
    appointed: Floats
    overperformance: Floats
    experienced: Floats
    own: dict[str, tuple[Predictor, Floats]]
    unknown_incumbent: Bools
    may_retire: Bools
    open_seat: Bools
    redrawn: Bools
    independent: Bools
    new_nominees: bool
    stated: list[Prior | None]

    @cached_property
    def tilt(self) -> Floats:
        """(races,) the lean between the two parties whose leans vary most, as a logit."""
        one, other = np.argsort(-(self.lean**2).sum(axis=0), kind="stable")[:2]
        both = self.has_lean[:, one] & self.has_lean[:, other]
        return np.asarray((self.lean[:, min(one, other)] - self.lean[:, max(one, other)]) * both)


def stated_on(prior: Prior | None, day: dt.date) -> Prior | None:
    return prior if prior and (prior.known or day) <= day else None


def log_shares(election: Election, shares: list[float | dict[str, float] | None]) -> Floats:
    """(len(shares), parties) from leans or priors' shares, and NaN for a party without one."""
    full = [election.by_party(each) if each else {} for each in shares]
    return np.log([[each.get(side, np.nan) for each in full] for side in election.sides]).T


def centred(strengths: Floats, known: Bools) -> Floats:
    """Less the mean of those `known` along the last axis, and 0 for the others."""
    strengths = np.where(known, strengths, 0.0)
    count = np.maximum(known.sum(axis=-1, keepdims=True), 1)
    return np.asarray((strengths - strengths.sum(axis=-1, keepdims=True) / count) * known)


def read_predictors(election: Election, ballots: Ballots, as_of: dt.date) -> Predictors:
    """They change only on a day that the file names, so a replay reads them only on those."""
    if is_carrying():
        as_of = max((day for day in _days_named(election) if day <= as_of), default=dt.date.min)
    return _read(election, ballots, as_of)


@carried
def _days_named(election: Election) -> set[dt.date]:
    phased = {
        day + dt.timedelta(later)
        for name, predictor in election.predictors.items()
        for day in _days_in([race.traits.get(name) for race in election.races.values()])
        for later in range(predictor.phase_in + 1)
    }
    return _days_in([election.parties, election.races]) | phased


def _days_in(parts: list[object]) -> set[dt.date]:
    days = set()
    # Each part's own parts join the end of the list.
    for part in parts:
        if isinstance(part, dt.date):
            days.add(part)
        elif isinstance(part, tuple | dict):
            parts += part.values() if isinstance(part, dict) else part
        elif part is not None and isinstance(part, BaseModel):
            parts += vars(part).values()
    return days


@carried
def _read(election: Election, ballots: Ballots, as_of: dt.date) -> Predictors:
    blank = Race()
    races = [election.races.get(code, blank) for code in ballots.codes]
    races = [blank if race.parts else race for race in races]
    whole = {part: code for code, race in election.races.items() for part in race.parts}
    sides, codes = np.array(election.sides), np.array(ballots.codes)[:, None]
    wholes = np.array([whole.get(code, code) for code in ballots.codes])[:, None]

    def marks(keys: list[str | None]) -> Floats:
        return np.asarray(np.array([key or "" for key in keys])[:, None] == sides, dtype=float)

    def homes(key: str) -> tuple[Floats, int]:
        """Whose home each race is, and how many candidates' homes are unknown."""
        found = {s: known_on(getattr(party, key), as_of) for s, party in election.parties.items()}
        places = np.array([found.get(side) or "" for side in election.sides])
        at_home = (codes == places) | (wholes == places)
        unknown = sum(found.get(side, "") is None for side in election.main_parties)
        return at_home.astype(float), unknown * (election.office == "president")

    def last_homes(role: str) -> Floats:
        marked = np.zeros(ballots.listed.shape)
        for row, (code, race) in enumerate(zip(ballots.codes, races, strict=True)):
            outer = election.races[whole[code]].last_home if code in whole else {}
            for side, theirs in (outer | race.last_home).items():
                marked[row, election.sides.index(side)] = theirs == role
        return np.asarray(marked * np.isfinite(latest))

    last = np.log([getattr(election.parties.get(side), "last", None) or np.nan for side in sides])
    last = np.nan_to_num(last, nan=float(np.nanmean(last)) if np.isfinite(last).any() else 0.0)
    latest = log_shares(election, [known_on(race.lean, as_of) for race in races]) - last
    earlier = log_shares(election, [known_on(race.earlier_lean, as_of) for race in races]) - last
    lean = np.where(np.isfinite(latest).any(axis=1, keepdims=True), latest, earlier)
    has_lean = np.isfinite(lean) & ballots.listed
    covers = (np.isfinite(earlier) >= has_lean).all(axis=1, keepdims=True)

    holders = [(known_on(r.incumbent, as_of) or "unknown") if r.incumbent else None for r in races]
    undecided = np.array([holder == "unknown" for holder in holders])
    sitting = marks([known_on(race.holder, as_of) for race in races])
    incumbent = np.where(undecided[:, None], STANDS_AGAIN * sitting, marks(holders))
    appointed = np.array([race.appointed for race in races]) & ~undecided
    ahead = np.array([known_on(race.overperformance, as_of) for race in races], dtype=float)
    theirs = np.array([known_on(race.holder_overperformance, as_of) for race in races], dtype=float)
    is_holder = ((incumbent > 0) == sitting).all(axis=1) & ~appointed
    ahead = np.nan_to_num(np.where(is_holder & (undecided | np.isnan(ahead)), theirs, ahead))
    # It is the first party's against the second, and four is the logit's slope at an even split.
    first_over_second = np.pad([2.0, -2.0], (0, len(sides) - 2))
    home, unknown_homes = homes("home")
    running_mate, unknown_running_mates = homes("running_mate_home")
    return Predictors(
        has_lean=has_lean,
        lean=centred(lean, has_lean),
        earlier_lean=centred(np.where(covers, earlier, lean), has_lean),
        home=home,
        last_home=last_homes("candidate"),
        running_mate=running_mate,
        last_running_mate=last_homes("running_mate"),
        unknown_homes=unknown_homes,
        unknown_running_mates=unknown_running_mates,
        elected=incumbent * ~appointed[:, None],
        appointed=incumbent * appointed[:, None],
        overperformance=np.outer(ahead * incumbent.sum(axis=1), first_over_second),
        experienced=np.array([_experienced(election, race, as_of) for race in races])
        * (incumbent == 0),
        own={
            name: (predictor, _strengths_of(election, races, name, as_of))
            for name, predictor in election.predictors.items()
        },
        unknown_incumbent=undecided & ~sitting.any(axis=1),
        may_retire=undecided & sitting.any(axis=1),
        open_seat=np.array([holder in ("none", "unknown") for holder in holders]),
        redrawn=np.array([race.redrawn for race in races]),
        independent=np.array([_has_outsider(race, election.main_parties) for race in races]),
        new_nominees=election.national.new_nominees,
        stated=[stated_on(race.prior, as_of) for race in races],
    )


def _experienced(election: Election, race: Race, as_of: dt.date) -> list[float]:
    named = map(race.candidates.get, election.sides)
    return [float(bool(one and one.experience and (one.known or as_of) <= as_of)) for one in named]


def _strengths_of(election: Election, races: list[Race], name: str, as_of: dt.date) -> Floats:
    """A value that is phased in is the mean of those known on each of the days before."""
    predictor = election.predictors[name]
    behind = range(1, min(predictor.phase_in, as_of.toordinal() - 1) + 1)
    days = [as_of - dt.timedelta(back) for back in behind] or [as_of]
    values = [[known_on(race.traits.get(name), day) or 0.0 for day in days] for race in races]
    favoured = np.array(election.sides) == (predictor.party or election.sides[0])
    return np.outer(np.mean(values, axis=1), 4.0 * favoured)


def _has_outsider(race: Race, main_parties: tuple[str, ...]) -> bool:
    """Whether someone stands for a main party without belonging to it, or sitting with it."""
    holder = race.incumbent.value if race.incumbent else None
    outsiders = (side for side, candidate in race.candidates.items() if candidate.affiliation)
    return any(side != holder and side in main_parties for side in outsiders)
