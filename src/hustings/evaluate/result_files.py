"""What happened in an election, and a user's own file of that."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from hustings.counting import count_votes
from hustings.counting.ballots import seated_as
from hustings.datasets.past import RUNOFF, compared_parties
from hustings.elections import NATION, OTHER, Election
from hustings.elections.counting import NOBODY
from hustings.errors import InputError
from hustings.evaluate.race_table import RaceTable
from hustings.evaluate.vote_columns import by_column, by_row, lists_named
from hustings.forecasts.sentences import listed
from hustings.tables import Source
from hustings.tables.headers import squash

ROLES = {
    "share": ("share", "result", "two-party share", "vote share", "percent", "pct", "%"),
    "votes": ("votes",),
    "winner": ("winner",),
    "candidate": ("candidate", "name"),
    "seats": ("seats", "seats won"),
    "round": ("round", "stage"),
}
NO_SIDE = (NOBODY, OTHER, "neither")
SECOND_ROUND = ("2", "2nd", "second", "round2", "2ndround", "secondround", RUNOFF)


@dataclass(frozen=True, eq=False)
class Results:
    """What happened.

    Attributes:
        shares: A row a race and a column a side, in any unit within a row. NaN where unknown.
        winners: By race, a side or "none". A second round is the race "runoff".
        seats: A parliament's, by party, where they are known.
        districts: The winners of a parliament's single-member districts, where they are known.
    """

    shares: pd.DataFrame
    winners: "pd.Series[str]"
    seats: Mapping[str, int] = field(default_factory=dict)
    districts: Mapping[str, str] = field(default_factory=dict)


def read_results(source: Source, election: Election, *, shared: bool = False) -> Results:
    """The file has a row a race, with a column of votes or shares for each side, or the first
    party's two-party `share`; or a row for each race and `party`, with `votes` or `share`.

    A `winner` column overrides the count, as after a runoff.
    """
    file = RaceTable.read(source, ROLES).of(election, shared=shared)
    if file.frame.empty:
        raise InputError(f"{file.name} has no row about {election.name}. Add its results.")
    if election.counting.rule == "two-round":
        return _two_rounds(file, election)
    votes, counted, named = _count(file, election, file.races(election))
    winners = _all_winners(file, election, named.reindex(counted.index).fillna(counted))
    shares = _shares(votes, election)
    return Results(shares, winners, _seats(file, election, shares))


def _count(
    file: RaceTable, election: Election, races: "pd.Series[str]"
) -> tuple[pd.DataFrame, "pd.Series[str]", "pd.Series[str]"]:
    """By race: the votes, who won by them, and whom the file names as the winner."""
    is_long = "party" in file or (
        "candidate" in file and ("votes" in file or races.duplicated().any())
    )
    if not is_long:
        file.refuse(races.duplicated(), "this race is listed twice. Keep one row for each.")
    named = _named_winners(file, election, races)
    # Only where the winner is known anyway may a count be missing. The share is then unknown.
    settled = [code for code in election.races if election.settled(code, election.date)]
    needed = ~races.isin([*named.index, *settled])
    votes = (by_row if is_long else by_column)(file, election, races, needed)
    fields = {race: compared_parties(election, race) for race in votes.index}
    is_whole = [votes.loc[race, list(fields[race])].notna().all() for race in votes.index]
    own = votes[[*election.parties, NOBODY]].fillna(0.0)
    if needs := election.counting.needs:
        # Exactly the share that is needed is enough.
        own[election.sides[0]] *= (1 - needs) / needs * (1 + 1e-12)
    is_alone = own.eq(own.max(axis=1), axis=0).sum(axis=1) == 1
    return votes, own.idxmax(axis=1).astype(str).where(is_alone & np.array(is_whole)), named


def _shares(votes: pd.DataFrame, election: Election) -> pd.DataFrame:
    shares = votes[list(election.sides)]
    return shares.div(shares.sum(axis=1), axis=0).reindex([*election.races, NATION])


def _all_winners(file: RaceTable, election: Election, found: "pd.Series[str]") -> "pd.Series[str]":
    winners = found.dropna().to_dict()
    for code in election.races:
        winners[code] = winners.get(code) or election.settled(code, election.date) or ""
        if not winners[code]:
            raise InputError(
                f"{file.name} does not show who won {code} in {election.name}. "
                "Give that race's votes or share, or its `winner`."
            )
    return pd.Series(winners, dtype=str).reindex([*election.races, NATION])


def _two_rounds(file: RaceTable, election: Election) -> Results:
    """The first round's shares and leader, and who was elected."""
    (code,), is_second = election.races, pd.Series(False, file.frame.index)
    for role in {"round", "race"} & file.headers.keys():
        is_second |= file.texts(role).map(squash).isin(SECOND_ROUND)
    first, second = (replace(file, frame=file.frame[rows]) for rows in (~is_second, is_second))
    if first.frame.empty:
        raise InputError(f"{file.name} has only the runoff. Add the first round's results.")
    votes, counted, named = _count(first, election, first.races(election))
    winners, elected = _all_winners(file, election, counted.fillna(named)), named.get(code)
    if len(second.frame):
        races = pd.Series(code, second.frame.index)
        elected = _named_winners(second, election, races).get(code)
        if not elected:
            read = by_row if "party" in file or "candidate" in file else by_column
            elected = str(read(second, election, races, races == "").iloc[0].drop(OTHER).idxmax())
    own = votes.loc[code].drop(NOBODY)
    if elected:
        winners[RUNOFF] = elected
    elif 2 * own[list(election.parties)].max() <= own.sum():
        raise InputError(
            f"{file.name} does not show who won the runoff. Name them in a `winner` column, or "
            "add its votes, with 2 in a `round` column."
        )
    return Results(_shares(votes, election), winners)


def _seats(file: RaceTable, election: Election, shares: pd.DataFrame) -> dict[str, int]:
    """A parliament's seats: as the file gives them, or else where the national vote fixes them."""
    counting = election.counting
    if not counting.is_parliament:
        return {}
    nation = NATION if len(election.races) > 1 else next(iter(election.races))
    if "seats" in file and "party" in file:
        seats, keys = file.numbers("seats").fillna(0), lists_named(file, "party", election)
        file.refuse((seats < 0) | (seats % 1 > 0), "the seats are not a whole number. Mend them.")
        rows = (file.races(election) == nation) & keys.notna()
        holders = keys[rows].map(lambda key: seated_as(election, key or OTHER))
        return {str(key): int(won) for key, won in seats[rows].groupby(holders).sum().items()}
    if counting.districts or counting.assumed_wins or counting.lists:
        return {}
    votes = shares.loc[[nation]].dropna().to_dict("records")
    return count_votes(election, {str(k): v for k, v in votes[0].items()}).seats if votes else {}


def _named_winners(
    file: RaceTable, election: Election, races: "pd.Series[str]"
) -> "pd.Series[str]":
    if "winner" not in file:
        return pd.Series(dtype=str)
    texts, sides = file.texts("winner"), file.sides("winner", election, races)
    sides = sides.mask(texts.str.casefold().isin(NO_SIDE), NOBODY)
    file.refuse(
        (sides == "") & (texts != ""),
        f"the winner is not recognised. Write {listed([*election.parties, NOBODY], last=' or ')}.",
    )
    return sides[sides != ""].groupby(races).first()
