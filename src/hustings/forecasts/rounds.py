"""Two rounds: who reaches the runoff, and who wins it.

A pairing that has been polled is a race of the model, which shares its parties' national errors and
swings with the first round. One that has not is drawn from the first round itself:

    logit of a's share against b = log((a + rest / 2) / (b + rest / 2)) + a wide error
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from hustings.counting.given import ROUNDING
from hustings.elections import known_on
from hustings.engine.arrays import Bools, Floats, Ints
from hustings.engine.mixture import mirrored_normals
from hustings.errors import InputError
from hustings.model.priors import Priors

# Eleven points of share, as the others' voters may go three to one either way. A judgement.
UNPOLLED_SD = 0.45
LATEST_POLLS = 10


@dataclass(frozen=True)
class Runoff:
    """One entry a draw. Parties are given by their places.

    Attributes:
        outright: Whether the leader won a majority in the first round, so that there is no runoff.
        pair: (draws, 2) the first round's top two, in the election's order.
        share: The first of the pair's, in the runoff.
    """

    outright: Bools
    pair: Ints
    share: Floats
    winner: Ints


def first_result(priors: Priors) -> Floats | None:
    """(parties,) each one's share of all the first round's votes, once that round is over."""
    election = priors.election
    if priors.as_of <= election.date:
        return None
    given = known_on(election.counting.first_round, priors.as_of)
    if given is None:
        example = ", ".join(f"{side} = ..." for side in election.ballot(priors.ballots.codes[0]))
        raise InputError(
            f"The first round was on {election.date}. Add its votes or shares to the election "
            f"file, under [counting]: first_round = {{ {example} }}. Or give an earlier --as-of."
        )
    total = sum(given.values())
    # Shares add up to less than the whole if they leave someone out, or to more by rounding.
    whole = next((whole for whole in (1, 100) if total <= whole * (1 + ROUNDING)), total)
    shares = np.array([given.get(side, np.nan) for side in election.sides]) / whole
    missing = np.isnan(shares) & priors.ballots.running[0]
    second = np.sort(shares[np.isfinite(shares)])[-2]
    shares[missing] = min((1 - np.nansum(shares)) / max(missing.sum(), 1), second / 2)
    return np.where(shares > 0, shares, 0.0)


def uncounted(priors: Priors) -> list[str]:
    """Those who stood in a first round that is over, and whose votes the file does not give."""
    election = priors.election
    given = known_on(election.counting.first_round, priors.as_of)
    if given is None or priors.as_of <= election.date:
        return []
    running = np.flatnonzero(priors.ballots.running[0])
    return [election.sides[at] for at in running if election.sides[at] not in given]


def runoff(priors: Priors, ratios: Floats, seed: int) -> Runoff:
    ballots, draws = priors.ballots, np.arange(len(ratios))
    shares = ballots.shares(ratios, np.array([0]))[:, 0]
    ranked = np.argsort(-shares, axis=1)[:, :2]
    pair = np.sort(ranked, axis=1)
    first, second = shares[draws, pair[:, 0]], shares[draws, pair[:, 1]]
    logit = np.log((1 + first - second) / np.maximum(1 - first + second, 1e-12) + 1e-12)
    logit += UNPOLLED_SD * mirrored_normals(len(ratios), 1, seed=seed + 1)[:, 0]
    for race in range(ballots.nation + 1, len(ballots.codes)):
        meet = (pair == np.flatnonzero(ballots.running[race])).all(axis=1)
        logit[meet] = ratios[meet, ballots.index[race].max()]
    # A count of exactly half is no majority, however the arithmetic rounds.
    outright = np.maximum(first, second) * _named_part(priors) > 0.5 + 1e-12
    winner = np.where(outright, ranked[:, 0], np.where(logit > 0, pair[:, 0], pair[:, 1]))
    return Runoff(outright, pair, expit(logit), winner)


def _named_part(priors: Priors) -> float:
    """The part of the first round's vote that goes to those whom the election file names."""
    if (result := first_result(priors)) is not None:
        return float(result.sum())
    sample = priors.sample
    latest = np.flatnonzero(sample.race == 0)[-LATEST_POLLS:]
    named = np.nansum(sample.published[latest])
    return float(named / (named + np.nansum(sample.others[latest]))) if named else 1.0


def candidate_table(priors: Priors, drawn: Runoff) -> pd.DataFrame:
    """Each party's chance of winning `outright`, of being in a `runoff`, and of a `win` in all."""
    running, size = np.flatnonzero(priors.ballots.running[0]), len(priors.ballots.sides)
    counted = {
        "outright": drawn.winner[drawn.outright],
        "runoff": drawn.pair[~drawn.outright].ravel(),
        "win": drawn.winner,
    }
    chances = {key: np.bincount(each, minlength=size)[running] for key, each in counted.items()}
    table = pd.DataFrame(chances) / len(drawn.winner)
    table.insert(0, "party", np.array(priors.ballots.sides)[running])
    return table


def pairing_table(priors: Priors, drawn: Runoff) -> pd.DataFrame:
    """Each runoff's `chance` of taking place and its number of `polls`. Given that it does,
    `party`'s chance to `win` it against `rival`, and its mean `share` with `q10` and `q90`."""
    ballots, sides = priors.ballots, np.array(priors.ballots.sides)
    held = pd.DataFrame(sides[drawn.pair], columns=["party", "rival"]).assign(share=drawn.share)
    shares = held[~drawn.outright].groupby(["party", "rival"])["share"]
    table = pd.DataFrame(
        {
            "chance": shares.size() / len(held),
            "win": shares.apply(lambda share: (share > 0.5).mean()),
            "share": shares.mean(),
            "q10": shares.quantile(0.1),
            "q90": shares.quantile(0.9),
        }
    )
    counts = np.bincount(priors.sample.race, minlength=len(ballots.codes))
    polled = range(ballots.nation + 1, len(ballots.codes))
    polls = {tuple(sides[ballots.running[race]]): counts[race] for race in polled}
    table["polls"] = [polls.get(pair, 0) for pair in table.index]
    return table.sort_values("chance", ascending=False, kind="stable").reset_index()
