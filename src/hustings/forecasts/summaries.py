"""Tables of races, seats and outcomes, from the posterior and its draws."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.elections import (
    NATION,
    OTHER,
    Election,
    outcomes,
    possible_outcomes,
    seats_at_stake,
    seats_won,
)
from hustings.engine.arrays import Floats, Ints
from hustings.engine.mixture import Mixture
from hustings.forecasts import parliament
from hustings.forecasts.draws import Draws, handicaps
from hustings.model import shares
from hustings.model.priors import Priors
from hustings.model.shares import LEVELS, Duels

# Races are summed up, and draws ranked, this many at a time, to bound memory.
RACE_BATCH, DRAW_BATCH = 20, 1000


def race_figures(draws: Draws, opinion: Mixture | None) -> dict[str, Floats]:
    """`win` and `shares.COLUMNS`, each (races and the nation, parties), and NaN if not running.

    With the `opinion` behind the draws, figures are exact where they can be.
    """
    election, ballots = draws.election, draws.priors.ballots
    columns = np.zeros((len(shares.COLUMNS), ballots.nation + 1, len(ballots.sides)))
    exact, drawn = _exact(draws, opinion)
    if opinion:
        exact.fill_shares(opinion, columns)
    for start in range(0, len(drawn), RACE_BATCH):
        races = drawn[start : start + RACE_BATCH]
        columns[:, races] = shares.of_draws(draws.shares_in(races))
    wins = _chances(draws, opinion, handicaps(election, most_votes=True))
    figures = np.where(ballots.running[: ballots.nation + 1], [wins, *columns], np.nan)
    return dict(zip(("win", *shares.COLUMNS), figures, strict=True))


def race_table(priors: Priors, figures: dict[str, Floats]) -> pd.DataFrame:
    """`race_figures`, with a row for each party running in each race, and in the nation."""
    election, ballots = priors.election, priors.ballots
    race, party = np.nonzero(ballots.running[: ballots.nation + 1])
    rows = [(ballots.codes[r], ballots.sides[p]) for r, p in zip(race, party, strict=True)]
    candidates = [election.candidate(*row) for row in rows]
    return pd.DataFrame(
        {
            "race": [code for code, _ in rows],
            "party": [side for _, side in rows],
            "candidate": pd.array([c.label if c else None for c in candidates], dtype="str"),
            **{name: values[race, party] for name, values in figures.items()},
            "name": [election.race_name(code) for code, _ in rows],
            "seats": [_seats_of(election, code) for code, _ in rows],
        }
    )


def _seats_of(election: Election, race: str) -> int:
    """A parliament's regions fill no seats by themselves."""
    if race != NATION and not election.counting.is_parliament:
        return election.races[race].seats
    return election.total_seats if list(election.races) == [race] else 0


def _exact(draws: Draws, opinion: Mixture | None) -> tuple[Duels, Ints]:
    """The races that the posterior gives in closed form, and the others."""
    priors, races = draws.priors, np.arange(draws.priors.ballots.nation + 1)
    in_doubt = [not draws.election.settled(priors.ballots.codes[r], priors.as_of) for r in races]
    is_plain = opinion is not None and priors.as_of <= draws.election.date
    duels = Duels.among(priors.ballots, races[priors.geometry.is_free[races] & in_doubt & is_plain])
    return duels, np.delete(races, duels.race)


def _chances(draws: Draws, opinion: Mixture | None, handicap: Floats) -> Floats:
    """(races, parties) each one's chance of leading, after its `handicap`."""
    ballots, (exact, drawn) = draws.priors.ballots, _exact(draws, opinion)
    chances = np.zeros((ballots.nation + 1, len(ballots.sides)))
    if opinion:
        exact.fill_chances(opinion, chances, handicap)
    winners = ballots.winners(draws.ratios, handicap, drawn)
    for party in range(len(ballots.sides)):
        chances[drawn, party] = (winners == party).mean(axis=0)
    return chances


def outcome_table(election: Election, seats: Ints, winners: NDArray[np.str_]) -> pd.DataFrame:
    """A row for each outcome, from (draws, parties) seats and the outcome of each draw."""
    labels, control = _listed(election, seats), election.counting.control
    wins = [(winners == label).mean() if control else np.nan for label in labels]
    # Each quantile is the fewest seats that so large a part of the draws does not exceed.
    ranks = np.ceil(len(seats) * np.array([*LEVELS.values()]) - 1).astype(int)
    quantiles = np.sort(seats, axis=0)[ranks]
    by_party = {"seats": seats.mean(axis=0), **dict(zip(LEVELS, quantiles, strict=True))}
    # An outcome that is no party's takes the NaN at the end.
    places = [election.seated.index(label) if label in election.seated else -1 for label in labels]
    figures = {name: np.append(values, np.nan)[places] for name, values in by_party.items()}
    return pd.DataFrame({"party": labels, "win": np.array(wins), **figures}, copy=False)


def _listed(election: Election, seats: Ints) -> list[str]:
    """The possible outcomes, and `other` if it was left a seat that no list could take."""
    labels = possible_outcomes(election)
    if OTHER in {*election.seated} - {*labels} and seats[:, election.seated.index(OTHER)].any():
        labels.insert(-1, OTHER)
    return labels


def overall_table(draws: Draws, opinion: Mixture | None) -> pd.DataFrame:
    """`outcome_table`, with the figures of `expected`."""
    election = draws.election
    table = outcome_table(election, draws.seats, draws.outcome)
    if election.counting.is_parliament:
        return table.join(parliament.party_chances(draws), on="party")
    if _is_one_race(election):
        figures = pd.DataFrame([expected(draws, opinion, label) for label in table["party"]])
        table[["win", "seats"]] = figures.where(table[["win", "seats"]].notna())
    return table


def expected(draws: Draws, opinion: Mixture | None, label: str) -> dict[str, float]:
    """An outcome's chance, `win`, and if it is a party's, its mean `seats`.

    Where one race decides them, they follow from that race's own chances, to the digit.
    """
    election = draws.election
    seats: Ints
    if _is_one_race(election):
        chances = _chances(draws, opinion, handicaps(election))[0]
        seats = seats_won(election, np.arange(len(chances))[:, None])
        labels = outcomes(election, seats)
    else:
        chances, seats, labels = np.ones(len(draws)), draws.seats, draws.outcome
    own = seats[:, election.sides.index(label)] if label in election.sides else np.nan * chances
    figures = {"win": labels == label, "seats": own}
    return {name: float(np.average(each, weights=chances)) for name, each in figures.items()}


def _is_one_race(election: Election) -> bool:
    counting = election.counting
    return len(election.races) == 1 and counting.rule == "plurality" and not counting.is_parliament


def seat_table(draws: Draws) -> pd.DataFrame:
    tables, holders = [], _listed(draws.election, draws.seats)
    for side, won in zip(draws.election.seated, draws.seats.T, strict=True):
        if side in holders:
            totals, counts = np.unique(won, return_counts=True)
            tables.append(
                pd.DataFrame({"party": side, "seats": totals, "chance": counts / len(won)})
            )
    return pd.concat(tables, ignore_index=True)


def tipping_table(draws: Draws) -> pd.DataFrame:
    """How often each race gives the winner the deciding seat, counting from their best race."""
    if draws.election.counting.is_parliament:
        return parliament.tipping_table(draws)
    election, ballots = draws.election, draws.priors.ballots
    at_stake, races = seats_at_stake(election), np.arange(len(election.races))
    seats, tips = at_stake.max(axis=(1, 2)), np.zeros(len(races))
    for party, side in enumerate(election.sides if election.counting.control else ()):
        camp, running = at_stake[:, :, party] > 0, ballots.running[races]
        needed = (election.total_seats + (1 if election.counting.tie_break == side else 2)) // 2
        needed -= election.counting.held.get(side, 0)
        won = draws.outcome == side
        if won.any() and needed > seats @ (camp >= running).all(axis=1):
            gains = seats * camp.any(axis=1)
            for start in range(0, len(draws), DRAW_BATCH):
                batch = slice(start, start + DRAW_BATCH)
                if won[batch].any():
                    leads = ballots.leads(draws.ratios[batch], races, camp)[won[batch]]
                    tips += np.bincount(_deciding(leads, gains, needed), minlength=len(tips))
    table = pd.DataFrame(
        {
            "race": list(election.races),
            "name": [election.race_name(code) for code in election.races],
            "chance": tips / len(draws),
        }
    )
    return table.sort_values("chance", ascending=False, kind="stable", ignore_index=True)


def _deciding(leads: Floats, gains: Ints, needed: int) -> Ints:
    """(draws,) the race that brings the `needed` seats, going down from the largest lead."""
    if (gains == 1).all():
        # Finding one rank is quicker than sorting.
        return np.argpartition(-leads, needed - 1, axis=1)[:, needed - 1]
    order = np.argsort(-leads, axis=1)
    place = (np.cumsum(gains[order], axis=1) >= needed).argmax(axis=1)
    return np.asarray(order[np.arange(len(order)), place])


def split_chances(draws: Draws) -> dict[str, float]:
    """Each main party's chance of winning the national vote while another wins the election."""
    election = draws.election
    if not election.partition or not election.counting.control:
        return {}
    ahead, is_won = draws.winner[:, -1], np.isin(draws.outcome, election.sides)
    return {
        side: float(((ahead == place) & is_won & (draws.outcome != side)).mean())
        for place, side in enumerate(election.sides)
        if side in election.main_parties and side in election.parties
    }
