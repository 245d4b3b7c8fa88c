"""An election's prior figures as arrays, as they were known on one day."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from hustings.elections import Election
from hustings.elections.fields import known_on
from hustings.elections.schema import Prior, Race
from hustings.engine.arrays import Floats

AMERICAN = {("dem", "rep"): 1.0, ("rep", "dem"): -1.0}
# The chance that a seat's holder will be on the ballot, while that is unknown. A judgement.
STANDS_AGAIN = 2 / 3


def orientation(election: Election) -> float:
    """1 if the first party is the Democrats, -1 if the second is, and 0 for other parties."""
    return AMERICAN.get(election.sides, 0.0)


@dataclass(frozen=True)
class Figures:
    """One entry for each undivided race. Sides are 1 for the first party and -1 for the second.

    An unknown figure is 0, with a flag or count beside it so that it can be integrated out.
    """

    codes: list[str]
    lean: Floats
    earlier_lean: Floats
    no_lean: Floats
    home: Floats
    last_home: Floats
    running_mate: Floats
    last_running_mate: Floats
    unknown_homes: int
    unknown_running_mates: int
    elected: Floats
    appointed: Floats
    unknown_incumbent: Floats
    may_retire: Floats
    overperformance: Floats
    open_seat: Floats
    redrawn: Floats
    independent: Floats
    settled: Floats
    stated: list[Prior | None]


def stated_on(prior: Prior | None, day: dt.date) -> Prior | None:
    return prior if prior and (prior.known or day) <= day else None


def read_figures(election: Election, as_of: dt.date) -> Figures:
    codes = [code for code, race in election.races.items() if not race.parts]
    races = [election.races[code] for code in codes]
    whole = {part: code for code, race in election.races.items() for part in race.parts}
    wholes = [whole.get(code, code) for code in codes]
    sign: dict[str | None, float] = dict(zip(election.sides, (1.0, -1.0), strict=True))

    def sides(keys: list[str | None]) -> Floats:
        return np.array([sign.get(key, 0.0) for key in keys])

    def homes(key: str) -> tuple[Floats, int]:
        """The net home advantage in each race, and how many candidates' homes are unknown."""
        found = {
            side: known_on(getattr(party, key), as_of) for side, party in election.parties.items()
        }
        net = [
            sum(sign[side] for side, home in found.items() if home in pair)
            for pair in zip(codes, wholes, strict=True)
        ]
        unknown = list(found.values()).count(None) if election.office == "president" else 0
        return np.array(net, dtype=float), unknown

    def last_homes(role: str) -> Floats:
        marks = [
            election.races[outer].last_home | race.last_home
            for outer, race in zip(wholes, races, strict=True)
        ]
        return np.array(
            [sum(sign[s] for s, r in mark.items() if r == role) for mark in marks], float
        )

    latest = np.array([known_on(race.lean, as_of) for race in races], dtype=float)
    earlier = np.array([known_on(race.earlier_lean, as_of) for race in races], dtype=float)
    lean = np.where(np.isnan(latest), earlier, latest)
    holders = [(known_on(r.incumbent, as_of) or "unknown") if r.incumbent else None for r in races]
    undecided = np.array([holder == "unknown" for holder in holders])
    sitting = sides([known_on(race.holder, as_of) for race in races])
    incumbent = np.where(undecided, STANDS_AGAIN * sitting, sides(holders))
    appointed = np.array([race.appointed for race in races]) & ~undecided
    ahead = np.array([known_on(race.overperformance, as_of) for race in races], dtype=float)
    theirs = np.array([known_on(race.holder_overperformance, as_of) for race in races], dtype=float)
    is_holder = (np.sign(incumbent) == sitting) & ~appointed
    ahead = np.nan_to_num(np.where(is_holder & (undecided | np.isnan(ahead)), theirs, ahead))
    home, unknown_homes = homes("home")
    running_mate, unknown_running_mates = homes("running_mate_home")
    return Figures(
        codes=codes,
        lean=np.nan_to_num(logit(lean)),
        earlier_lean=np.nan_to_num(logit(np.where(np.isnan(earlier), lean, earlier))),
        no_lean=np.isnan(lean).astype(float),
        home=home,
        last_home=last_homes("candidate") * np.isfinite(latest),
        running_mate=running_mate,
        last_running_mate=last_homes("running_mate") * np.isfinite(latest),
        unknown_homes=unknown_homes,
        unknown_running_mates=unknown_running_mates,
        elected=incumbent * ~appointed,
        appointed=incumbent * appointed,
        unknown_incumbent=(undecided & (sitting == 0)).astype(float),
        may_retire=(undecided & (sitting != 0)).astype(float),
        # Four is the logit's slope at an even split.
        overperformance=4 * ahead * np.abs(incumbent),
        open_seat=np.array([holder in ("none", "unknown") for holder in holders], dtype=float),
        redrawn=np.array([race.redrawn for race in races], dtype=float),
        independent=np.array([_has_outsider(race) for race in races], dtype=float),
        settled=sides([known_on(race.settled, as_of) for race in races]),
        stated=[stated_on(race.prior, as_of) for race in races],
    )


def _has_outsider(race: Race) -> bool:
    """Whether someone stands for a side without belonging to it, or sitting with it already."""
    holder = race.incumbent.value if race.incumbent else None
    return any(c.affiliation and side != holder for side, c in race.candidates.items())
