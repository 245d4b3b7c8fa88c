"""Forecasts that anyone could make, which a model has to beat.

Arrays are (races and the nation, parties), as in `Case`.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from hustings import inference
from hustings.carrying import carried
from hustings.elections import OTHER, known_on
from hustings.engine.arrays import Floats, Ints
from hustings.engine.mixture import normal_nodes
from hustings.errors import InputError
from hustings.evaluate.cases import Case
from hustings.evaluate.scores import INTERVALS
from hustings.model.poll_arrays import PollArrays

AVERAGE, LAST, TEXTBOOK = "Poll average", "Last result", "Textbook model"
AVERAGE_DAYS, TEXTBOOK_DAYS = 14, 7
# Round figures for the sd of half a lead, which turn it into a chance. They were not fitted.
AVERAGE_SD, LAST_SD = 0.03, 0.06
# Irizarry's sd of the bias in the lead that all polls share.
TEXTBOOK_BIAS = 0.03
NODES, WEIGHTS = normal_nodes(40)


def baselines(
    case: Case, days: int, polls: PollArrays, last: pd.DataFrame
) -> dict[str, dict[str, Floats]]:
    """Each baseline's columns, over `Case.entries`, from that day's `polls` and the `last` shares.

    Without polls a race keeps its last result, and without that its lean, or else an even split.
    """
    election, day = case.election, case.date(days)
    known = _known(case, [known_on(race.lean, day) for race in election.races.values()], last)
    unpolled = _completed(case, known)

    shares = np.where(case.compared[polls.race], polls.shares, np.nan)
    usable = (np.isfinite(shares).sum(axis=1) > 1) & (np.nansum(shares, axis=1) > 0)
    usable &= ~polls.is_runoff
    place, shares, ended = polls.race[usable], shares[usable], polls.end[usable].astype(np.int64)
    newest = np.full(len(case.codes), np.iinfo(np.int64).min)
    np.maximum.at(newest, place, ended)
    age = newest[place] - ended

    recent, is_polled = age < AVERAGE_DAYS, np.isin(np.arange(len(case.codes)), place)[:, None]
    average = np.where(is_polled, _average(case, place[recent], shares[recent], known), unpolled)
    columns = {AVERAGE: _called(case, average, np.where(is_polled, AVERAGE_SD, LAST_SD))}
    if np.isfinite(known[: len(election.races)]).any():
        columns[LAST] = _called(case, unpolled, LAST_SD)
    recent = (age < TEXTBOOK_DAYS) & (place < len(election.races))
    if case.is_duel.all() and (own := _textbook(case, place[recent], shares[recent], unpolled)):
        columns[TEXTBOOK] = own
    settled = np.array([election.settled(code, day) or "" for code in case.codes])
    return {name: _finished(case, settled[case.cells[0]], own) for name, own in columns.items()}


@carried
def _known(case: Case, leans: list[Any], last: pd.DataFrame) -> Floats:
    """Each race's `last` shares, else its lean, else the parties' own `last`; NaN for none."""
    election = case.election
    national = {key: party.last for key, party in election.parties.items() if party.last}
    stated = [election.by_party(lean) if lean else national for lean in (*leans, None)]
    table = np.array([[each.get(side, np.nan) for side in election.sides] for each in stated])
    own = last.reindex(index=case.codes, columns=election.sides).to_numpy(float)
    table = np.where(np.isfinite(own).any(axis=1, keepdims=True), own, table)
    return np.where(case.compared, table, np.nan)


def _completed(case: Case, shares: Floats) -> Floats:
    """Those without a figure split the rest evenly."""
    missing = np.isnan(shares) & case.compared
    rest = np.maximum(1 - np.nansum(shares, axis=1), 0) / np.maximum(missing.sum(axis=1), 1)
    return case.among_compared(np.where(missing, rest[:, None], shares))


def _average(case: Case, place: Ints, shares: Floats, known: Floats) -> Floats:
    """The mean of each race's polls without their undecided. A party in none keeps its `known`."""

    def mean(values: Floats) -> Floats:
        totals, counts = np.zeros((2, *known.shape))
        np.add.at(totals, place, np.nan_to_num(values))
        np.add.at(counts, place, np.isfinite(values))
        table = totals / np.where(counts, counts, np.nan)
        is_other = np.array(case.election.sides) == OTHER
        unlisted = np.where(np.isnan(table) & ~is_other, np.nan_to_num(known), 0.0)
        # Polls count a party that they do not list under `other`.
        table = np.maximum(table - is_other * unlisted.sum(axis=1, keepdims=True), 0)
        return _completed(case, np.where(np.isnan(table) & ~is_other, unlisted, table))

    # Each poll is scaled to the part of the vote that the parties which it lists have in all.
    listed = np.where(np.isfinite(shares), mean(shares)[place], 0.0).sum(axis=1)
    return mean(shares * (listed / np.nansum(shares, axis=1))[:, None])


def _called(case: Case, shares: Floats, sd: Floats | float) -> dict[str, Floats]:
    """Parties miss independently and normally, so that half of any lead has this `sd`."""
    sides, needs = np.array(case.election.sides), case.election.counting.needs or 0.5
    handicap = (np.arange(len(sides)) == 0) * (2 * needs - 1)
    can_win = case.compared & (sides != OTHER)
    heights = np.where(can_win, shares - handicap, -1e3) / (np.sqrt(2) * sd)
    if case.is_duel.all() and (can_win == case.compared).all():
        # Between two, the integral below has a closed form.
        lead = 2 * heights - (heights * can_win).sum(axis=1, keepdims=True)
        return {"win": ndtr(lead / np.sqrt(2)), "share": shares}
    ahead = ndtr((heights[:, :, None] - heights[:, None, :])[..., None] + NODES)
    ahead[:, *np.diag_indices(len(sides))] = 1
    return {"win": ahead.prod(axis=2) @ WEIGHTS, "share": shares}


def _textbook(case: Case, place: Ints, shares: Floats, unpolled: Floats) -> dict[str, Floats]:
    """The classroom's model of a lead, which knows only duels."""
    signs = np.where(case.compared, 3 - 2 * case.compared.cumsum(axis=1), 0)
    leads = np.nansum(shares * signs[place], axis=1) / np.nansum(shares, axis=1)
    try:
        averages = inference.race_averages(leads, place)
    except InputError:  # No race has two polls, so the model has no sd.
        return {}
    mean, sd = unpolled.copy(), np.full((len(unpolled), 1), LAST_SD)
    polled, lead, se = np.unique(place), averages["lead"].to_numpy(), averages["se"].to_numpy()
    # Under a flat prior, these are the means and sds of `inference.electoral_college`.
    mean[polled] = (1 + lead[:, None] * signs[polled]) / 2
    sd[polled] = np.hypot(se, TEXTBOOK_BIAS)[:, None] / 2
    columns = _called(case, mean, sd)
    for level, (low, high) in INTERVALS.items():
        reach = ndtri(0.5 + level / 200) * sd
        columns |= {low: mean - reach, high: mean + reach}
    return columns


def _finished(
    case: Case, settled: NDArray[np.str_], columns: dict[str, Floats]
) -> dict[str, Floats]:
    """Settled races are certain, and the nation is forecast only where it is scored."""
    election, (race, party) = case.election, case.cells
    certain = (settled == np.array(election.sides)[party]).astype(float)
    is_forecast = (race < len(election.races)) | case.flags["scored"]
    return {
        name: np.where(is_forecast, np.where(settled == "", values[race, party], certain), np.nan)
        for name, values in columns.items()
    }
