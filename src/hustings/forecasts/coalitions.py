"""The seats that parties have together, and their chance of a majority."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from hustings.elections import OTHER, Election, house_size
from hustings.elections.lookup import find_seated
from hustings.errors import InputError
from hustings.forecasts.draws import Draws
from hustings.model.shares import LEVELS


def members(election: Election, parties: str | Iterable[str]) -> tuple[str, ...]:
    """The keys of a named coalition, or of parties given as a list or as `"a+b"`."""
    if isinstance(parties, str):
        named = {name.casefold(): keys for name, keys in election.coalitions.items()}
        if parties.strip().casefold() in named:
            return named[parties.strip().casefold()]
        parties = _split(election, parties)
    keys = tuple(dict.fromkeys(find_seated(election, name) for name in parties))
    if not keys or OTHER in keys:
        raise InputError(
            f"Name a coalition's parties, like {'+'.join(election.sides[:2])}, without `other`."
        )
    return keys


def with_coalitions(election: Election, asked: Iterable[str]) -> Election:
    """The election with more coalitions, each written as `"a+b"` and named by its keys."""
    known = dict(election.coalitions)
    for keys in (members(election, text) for text in asked):
        if set(keys) not in map(set, known.values()):
            known["+".join(keys)] = keys
    return election.model_copy(update={"coalitions": known})


def coalition_table(draws: Draws, coalitions: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """A row a coalition. A majority is over half of a draw's house, or half with a tie-break."""
    election, rows = draws.election, []
    house = house_size(election, draws.seats)
    for name, keys in coalitions.items():
        seats = draws.seats[:, [election.seated.index(key) for key in keys]].sum(axis=1)
        majority = 2 * seats + (election.counting.tie_break in keys) > house
        quantiles = np.quantile(seats, list(LEVELS.values()), method="inverted_cdf")
        rows.append([name, majority.mean(), seats.mean(), *quantiles.astype(float), "+".join(keys)])
    return pd.DataFrame(rows, columns=["coalition", "majority", "seats", *LEVELS, "parties"])


def _split(election: Election, text: str) -> list[str]:
    """The names in `text`. A joint list may have a plus sign in its own name."""
    pieces, names = [piece for piece in re.split("[+,]", text) if piece.strip()], []
    while pieces:
        known = (n for n in range(len(pieces), 1, -1) if _is_party(election, "+".join(pieces[:n])))
        length = next(known, 1)
        names.append("+".join(pieces[:length]).strip())
        del pieces[:length]
    return names


def _is_party(election: Election, name: str) -> bool:
    try:
        return bool(find_seated(election, name))
    except InputError:
        return False
