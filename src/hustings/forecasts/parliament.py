"""What only a parliament's forecast has: thresholds, the largest party, and districts."""

import numpy as np
import pandas as pd

from hustings.counting import DistrictDraws
from hustings.counting.ballots import POOLED, seated_as
from hustings.counting.methods import Floats, Ints
from hustings.elections import OTHER, Election, house_size
from hustings.errors import InputError
from hustings.forecasts.draws import Draws
from hustings.model.shares import LEVELS

DISTRICT_LEVELS = ("q10", "q90")
DIGITS = 5


def party_chances(draws: Draws) -> pd.DataFrame:
    """Each party's chance of being `largest`, of clearing the `threshold`, and that it `qualifies`.

    Parties that tie for the most seats share that draw. A party qualifies for list seats by the
    threshold or by a waiver. Both are NaN for a party that faces no national threshold.
    """
    election, counted = draws.election, draws.counted
    own = np.where(np.array(election.seated) == OTHER, -1, counted.seats)
    most = own == own.max(axis=1, keepdims=True)
    faces = np.array([election.counting.threshold_of(key) > 0 for key in election.seated])
    chances = {
        "largest": (most / most.sum(axis=1, keepdims=True)).mean(axis=0),
        "threshold": np.where(faces, counted.clears.mean(axis=0), np.nan),
        "qualifies": np.where(faces, counted.qualifies.mean(axis=0), np.nan),
    }
    return pd.DataFrame(chances, index=list(election.seated))


def house_figures(draws: Draws) -> dict[str, float]:
    sizes = house_size(draws.election, draws.seats)
    quantiles = np.quantile(sizes, list(LEVELS.values()), method="inverted_cdf")
    return {"seats": float(sizes.mean()), **dict(zip(LEVELS, map(float, quantiles), strict=True))}


def district_table(draws: Draws) -> pd.DataFrame:
    """A row for each list in each district, the likeliest winner first."""
    election, found = draws.election, _districts(draws)
    ballots, rows = found.ballots, list(election.counting.districts.values())
    keys = np.array(ballots.keys)[ballots.lists]
    district, place = np.nonzero((ballots.stands & (keys != POOLED)).T)
    shares = np.sort(found.shares[place, district], axis=1)
    codes = np.array(list(election.counting.districts))
    table = pd.DataFrame(
        {
            "district": codes[district],
            "name": [rows[at].name or str(codes[at]) for at in district],
            "region": pd.array([rows[at].region for at in district], dtype="str"),
            "party": [seated_as(election, key) for key in keys[place, district].tolist()],
            "list": keys[place, district],
            "win": found.any_seat[place, district],
            "seats": found.seats[place, district],
            "share": shares.mean(axis=1, dtype=float),
        }
    )
    for name in DISTRICT_LEVELS:
        table[name] = shares[:, int(LEVELS[name] * shares.shape[1])].astype(float)
    order = np.lexsort((-table["share"], -table["seats"], district))
    return table.iloc[order].round(DIGITS).reset_index(drop=True)


def tipping_table(draws: Draws) -> pd.DataFrame:
    """How often each district gives a party its majority, counting from the party's best.

    No district decides a house that lists fill, so there the table is empty.
    """
    election = draws.election
    districts = election.counting.districts if election.counting.rule == "plurality" else {}
    tips = np.zeros(len(districts))
    if districts:
        found = _districts(draws)
        outcome = draws.outcome[found.kept]
        for party in np.intersect1d(outcome, election.seated).tolist():
            deciding = _deciding(election, found, party, found.shares[..., outcome == party])
            tips += np.bincount(deciding, minlength=len(tips)) / len(found.kept)
    names = [district.name or code for code, district in districts.items()]
    table = pd.DataFrame({"race": list(districts), "name": names, "chance": tips})
    table = table.astype({"race": "str", "name": "str"})
    return table.sort_values("chance", ascending=False, kind="stable", ignore_index=True)


def _deciding(election: Election, found: DistrictDraws, party: str, shares: Floats) -> Ints:
    ballots = found.ballots
    is_own = np.array([seated_as(election, key) == party for key in ballots.keys])[ballots.lists]
    is_rival = ~is_own & (ballots.lists != ballots.keys.index(POOLED))
    lead = (shares * is_own[..., None]).max(axis=0) - (shares * is_rival[..., None]).max(axis=0)
    lead[ballots.settled.any(axis=0)] = -np.inf
    lead[(ballots.settled & is_own).any(axis=0)] = np.inf
    needed = election.total_seats // 2 + 1 - election.counting.held.get(party, 0)
    if needed < 1:
        return np.zeros(0, dtype=int)
    return np.asarray(np.argpartition(-lead, needed - 1, axis=0)[needed - 1])


def _districts(draws: Draws) -> DistrictDraws:
    if not draws.election.counting.districts or draws.counted.districts is None:
        raise InputError(f"{draws.election.name} has no districts. See counting.districts.")
    return draws.counted.districts
