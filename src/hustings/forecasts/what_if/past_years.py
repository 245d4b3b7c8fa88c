"""A past year's polling errors, laid over this election's races."""

import datetime as dt

import numpy as np
import pandas as pd

from hustings.engine.arrays import Floats
from hustings.errors import InputError
from hustings.model.parameters import FORMAT_1_BETWEEN
from hustings.model.priors import Priors
from hustings.model.vintage import past_misses


def errors_of(year: int, priors: Priors) -> tuple[Floats, Floats]:
    """Rows (races, coordinates) that read the shared error, and their values in that year.

    A race takes its state's error for the same office, else for the others, else the nation's.
    """
    election, ballots = priors.election, priors.ballots
    if election.office == "other" or not {*FORMAT_1_BETWEEN} <= {*election.sides}:
        raise InputError(
            f"miss={year}: past errors are on file only for US general elections between dem and "
            f"rep. Give a size instead, like miss={election.sides[1]}:3."
        )
    known = [past for past in past_misses() if dt.date(int(past), 12, 31) < priors.as_of]
    if str(year) not in known:
        choices = f"Use one of: {', '.join(known)}" if known else "Give a size, like miss=rep:3"
        raise InputError(f"miss={year}: no errors of that year were known by this date. {choices}.")
    offices = pd.DataFrame(past_misses()[str(year)])
    by_state = offices.get(election.office, offices.mean(axis=1)).fillna(offices.mean(axis=1))
    dem, rep = map(election.sides.index, FORMAT_1_BETWEEN)
    races = np.flatnonzero(priors.geometry.is_local & ballots.running[:, [dem, rep]].all(axis=1))
    states = [election.races[code].state or code[:2] for code in np.array(ballots.codes)[races]]
    rows = ballots.contrasts(races, np.full(len(races), dem), np.full(len(races), rep)).toarray()
    return rows, by_state.reindex(states).fillna(by_state.mean()).to_numpy()
