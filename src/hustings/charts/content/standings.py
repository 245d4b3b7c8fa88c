"""The races in order of margin, and what the counting rule makes of that order."""

import numpy as np
import pandas as pd

from hustings import wording
from hustings.charts.content.ratings import rate, ratings
from hustings.elections import NATION, Election, seats_at_stake
from hustings.elections.fields import known_on
from hustings.forecasts import Forecast
from hustings.forecasts.sentences import contender


def contenders(election: Election) -> list[str]:
    return [contender(election, side) for side in election.sides]


def is_single(election: Election) -> bool:
    """Whether one race decides everything, so that seats are not worth counting."""
    return len(election.races) == 1 and not any(election.counting.held.values())


def seats_needed(election: Election) -> list[int]:
    """What each side needs to win: a majority, or half with the tie-break."""
    tie_break = election.counting.tie_break
    return [(election.total_seats + 2 - (side == tie_break)) // 2 for side in election.sides]


def seats_held(election: Election) -> list[int]:
    return [election.counting.held.get(side, 0) for side in election.sides]


def held_by_camp(election: Election) -> dict[str, int]:
    """The seats not up, of the first party ("a"), the second ("b") and neither ("n")."""
    return dict(
        zip("abn", (*seats_held(election), election.counting.held.get("none", 0)), strict=True)
    )


def favourite(forecast: Forecast) -> int:
    """The place of the side likelier to win; the first, where nothing is controlled."""
    first, second = forecast.outcome["win"][:2]
    return int(second > first)


def standings(forecast: Forecast) -> pd.DataFrame:
    """A row a race, indexed by code, from the first side's best to its worst, and then `US`.

    `win`, `margin`, `low` and `high` (the 80% interval) are the first side's. `fixed` is "settled",
    "given" or empty. `running` counts the favourite's seats from its best race to this one, and
    `tipping` marks the race in which that count first suffices.
    """
    election = forecast.election
    first = forecast.quantities[::2].set_index("race")
    codes, at_stake = list(first.index), seats_at_stake(election)
    table = pd.DataFrame(
        {
            "place": range(len(codes)),
            "name": first["name"],
            "seats": first["seats"],
            "first": [_label(election, code, election.sides[0]) for code in codes],
            "second": [_label(election, code, election.sides[1]) for code in codes],
            "camps": [_camps(election, code) for code in codes],
            "fixed": [_fixed(forecast, code) for code in codes],
            "win": first["win"],
            "margin": 2 * first["share"] - 1,
            "low": 2 * first["q10"] - 1,
            "high": 2 * first["q90"] - 1,
        }
    )
    if not election.partition:
        # No such vote is counted: it is what national polls of the parties measure.
        table.loc[NATION, "name"] = "National mood"
    rows = table.to_dict("records")
    table["rating"] = [rate(row["win"], row["camps"]) for row in rows]
    table["chance"] = [
        row["fixed"].capitalize() or wording.chance(max(row["win"], 1 - row["win"])) for row in rows
    ]
    table["favourite"] = table["first"].where(table["win"] >= 0.5, table["second"])
    table["lead"] = [
        favoured
        if row["fixed"] == "settled"
        else wording.lead(row["margin"], row["first"], row["second"])
        for row, favoured in zip(rows, table["favourite"], strict=True)
    ]
    races = table[:-1].sort_values(["margin", "place"], ascending=[False, True])
    side = favourite(forecast)
    if_lost, if_won = at_stake[:, 1 - side, side], at_stake[:, side, side]
    from_best = races["place"].to_numpy()[:: -1 if side else 1]
    running = np.zeros(len(codes), dtype=int)
    running[from_best] = np.cumsum((if_won - if_lost)[from_best])
    running += seats_held(election)[side] + if_lost.sum()
    table["running"] = running
    table["tipping"] = table.index == _tipping_point(forecast, running[from_best], races, side)
    return table.loc[[*races.index, NATION]]


def stacked_seats(election: Election, table: pd.DataFrame) -> pd.DataFrame:
    """The `seats` in each `rating`, from left to right, and whether they are `up`."""
    seats, held = table.groupby("rating")["seats"].sum(), held_by_camp(election)
    up = [(rating.key, seats.get(rating.key, 0), True) for rating in ratings(election)]
    a, b, n = ((f"held-{camp}", held[camp], False) for camp in "abn")
    return pd.DataFrame([a, *up[:3], n, *up[3:], b], columns=["rating", "seats", "up"])


def is_decided(election: Election, table: pd.DataFrame) -> bool:
    """Whether the races that are settled or given leave the outcome in no doubt."""
    races, at_stake = table.drop(NATION).sort_values("place"), seats_at_stake(election)
    fixed = (races["fixed"] != "").to_numpy()
    won = at_stake[races["place"], (races["win"] < 0.5).astype(int)]
    least = np.where(fixed[:, None], won, at_stake.min(axis=1)).sum(axis=0)
    return bool(fixed.all() or np.any(least + seats_held(election) >= seats_needed(election)))


def _tipping_point(forecast: Forecast, running: np.ndarray, races: pd.DataFrame, side: int) -> str:
    election, needed = forecast.election, seats_needed(forecast.election)[side]
    assured = seats_held(election)[side] + seats_at_stake(election)[:, 1 - side, side].sum()
    if is_single(election) or not election.counting.control or not assured < needed <= running[-1]:
        return ""
    return str(races.index[:: -1 if side else 1][int(np.argmax(running >= needed))])


def _label(election: Election, code: str, side: str) -> str:
    """A race's own candidate is tagged with a party, since readers cannot know hundreds."""
    label = election.label(code, side)
    own = election.races[code].candidates.get(side) if code in election.races else None
    initials = {party.name[0].upper() for party in election.parties.values()}
    if not own or is_single(election) or len(initials) < 2:
        return label
    return f"{label} ({(own.affiliation or election.parties[side].name)[0].upper()})"


def _camps(election: Election, code: str) -> str:
    letters = dict(zip(election.sides, "ab", strict=True))
    candidates = {side: election.candidate(code, side) for side in election.sides}
    return "".join(letters.get((c and c.caucus) or side, "n") for side, c in candidates.items())


def _fixed(forecast: Forecast, code: str) -> str:
    race = forecast.election.races.get(code)
    if race and known_on(race.settled, forecast.as_of):
        return "settled"
    bounds = [each.bounds for each in forecast.conditions if each.race == code]
    one_sided = ((low >= 0.5) != (high <= 0.5) for low, high in bounds)
    return "given" if any(one_sided) else ""
