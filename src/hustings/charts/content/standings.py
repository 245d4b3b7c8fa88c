"""The races in order of margin, and what the counting rule makes of that order."""

from bisect import bisect_right
from dataclasses import dataclass, replace

import numpy as np

from hustings.charts.content.shapes import FULL, Label, Paint
from hustings.charts.content.subject import Subject, remembered
from hustings.elections import NATION, OTHER, seats_at_stake
from hustings.forecasts.contrast import Contrast

# The favourite's chance at which a race stops being a toss-up, becomes likely, and very likely.
STEPS = (0.6, 0.75, 0.95)


@dataclass(frozen=True)
class Standing:
    """One race as it is shown.

    Attributes:
        contrast: Its two leaders, with the one that is drawn to the left first.
        margin, low, high: The mean of that contrast, and its 80% range.
        fixed: "settled", "given" or empty.
        running: The overall favourite's seats, if it won all from its best race to this one.
        tipping: Whether this is the race in which that count first suffices.
    """

    code: str
    place: int
    name: str
    seats: int
    contrast: Contrast
    sides: tuple[Label, Label]
    margin: float
    low: float
    high: float
    favourite: str
    ahead: str
    win: float
    paint: Paint
    fixed: str
    chance: str
    lead: str
    interval: str
    running: int = 0
    tipping: bool = False

    @property
    def hue(self) -> int:
        """That of whoever leads."""
        return self.sides[self.margin < 0].hue


def grade(chance: float) -> int:
    """From 0 for a toss-up to 3, for a favourite's chance as it is printed.

    >>> grade(0.59), grade(0.597), grade(0.99)
    (0, 1, 3)
    """
    return bisect_right(STEPS, round(chance, 2))


def wing(subject: Subject, hue: int) -> int:
    """-1 for the party on the left, 1 for that on the right, and 0 for any other."""
    left, right = map(subject.palette.hue, subject.wings)
    return (hue == right) - (hue == left)


@remembered
def standings(subject: Subject) -> dict[str, Standing]:
    """By code, from the left's best race to its worst, and then the nation."""
    *races, nation = (_standing(subject, place) for place in range(len(subject.codes)))
    races.sort(key=lambda race: -race.margin)
    if subject.layout == "chamber":
        races = _counted(subject, races)
    return {race.code: race for race in (*races, nation)}


def races_of(subject: Subject) -> list[Standing]:
    return [race for race in standings(subject).values() if race.code != NATION]


def closest(races: list[Standing], most: int) -> list[Standing]:
    """In their order. The tipping point is always among them."""
    kept = sorted(races, key=lambda race: (not race.tipping, abs(race.margin)))[:most]
    return sorted(kept, key=lambda race: -race.margin)


def is_decided(subject: Subject) -> bool:
    """Whether the races that are settled or given leave the outcome in no doubt."""
    election, races = subject.election, races_of(subject)
    if subject.layout == "parliament" or election.counting.rule == "two-round":
        return False
    at_stake, sides = seats_at_stake(election), election.sides
    least = np.array([election.counting.held.get(side, 0) for side in sides])
    for race in races:
        possible = [race.favourite] if race.fixed else election.ballot(race.code)
        least += at_stake[race.place, [sides.index(side) for side in possible]].min(axis=0)
    is_won = any(seats >= subject.needed(side) for side, seats in zip(sides, least, strict=True))
    return is_won or all(race.fixed for race in races)


def _standing(subject: Subject, place: int) -> Standing:
    election, say, code = subject.election, subject.say, subject.codes[place]
    figures = {name: each[place] for name, each in subject.figures.items()}
    strongest = np.argsort(-np.nan_to_num(figures["share"], nan=-1), kind="stable")
    leaders = sorted([at for at in strongest if election.sides[at] != OTHER][:2])
    named = {at: subject.side(election.sides[at], code) for at in leaders}
    party, rival = sorted(leaders, key=lambda at: wing(subject, named[at].hue))
    margin = float(figures["share"][party] - figures["share"][rival])
    if subject.forecast.posterior.ballots.is_duel[place]:
        low, high = (figures[a][party] - figures[b][rival] for a, b in _MIRRORED)
    else:
        drawn = subject.forecast.joint.shares_in(np.array([place]))[:, 0]
        low, high = np.quantile(drawn[:, party] - drawn[:, rival], [0.1, 0.9])
    favourite, win = election.sides[np.nanargmax(figures["win"])], float(np.nanmax(figures["win"]))
    fixed, ahead = _fixed(subject, code), subject.side(favourite, code)
    names = named[party].text, named[rival].text
    return Standing(
        code=code,
        place=place,
        name=subject.race_name(code),
        seats=election.races[code].seats if code != NATION else 0,
        contrast=Contrast(code, election.sides[party], election.sides[rival]),
        sides=(named[party], named[rival]),
        margin=margin,
        low=float(low),
        high=float(high),
        favourite=favourite,
        ahead=ahead.text,
        win=win,
        paint=Paint(ahead.hue, FULL if fixed else grade(win)),
        fixed=fixed,
        chance=say(f"race.{fixed}") if fixed else say.chance(win),
        lead=ahead.text if fixed == "settled" else say.lead(margin, *names),
        interval=say.leads(low, high, *names),
    )


# In a duel, one side's low is the other's high.
_MIRRORED = (("q10", "q90"), ("q90", "q10"))


def _fixed(subject: Subject, code: str) -> str:
    forecast = subject.forecast
    if subject.election.settled(code, forecast.as_of):
        return "settled"
    is_duel = subject.is_duel(code)
    for each in forecast.conditions:
        if each.race != code or each.rival:
            continue
        low, high = each.bounds
        if each.wins or (low >= 0.5) != (is_duel and high <= 0.5):
            return "given"
    return ""


def _counted(subject: Subject, races: list[Standing]) -> list[Standing]:
    election, favourite = subject.election, subject.favourite
    at_stake = seats_at_stake(election)[..., election.sides.index(favourite)]
    way = -1 if favourite == subject.wings[1] else 1
    from_best = races[::way]
    # What the favourite gets if each race falls its way, and if it falls the other.
    won, lost = np.array(
        [
            at_stake[race.place, [election.sides.index(side) for side in race.contrast[1:]]][::way]
            for race in from_best
        ]
    ).T
    start = election.counting.held.get(favourite, 0) + lost.sum()
    running, needed = start + np.cumsum(won - lost), subject.needed(favourite)
    can_tip = election.counting.control and start < needed <= running.max()
    tip = int(np.argmax(running >= needed)) if can_tip else None
    return [
        replace(race, running=int(seats), tipping=at == tip)
        for at, (race, seats) in enumerate(zip(from_best, running, strict=True))
    ][::way]
