"""Forecasts that anyone could make, which a model has to beat."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from hustings import inference
from hustings.elections import NATION
from hustings.elections.fields import known_on
from hustings.engine.arrays import Floats
from hustings.errors import InputError
from hustings.evaluate.cases import Case
from hustings.evaluate.scores import INTERVALS
from hustings.us import congress, president
from hustings.us.law import census
from hustings.us.offices import is_us_general

AVERAGE, LAST, TEXTBOOK = "Poll average", "Last result", "Textbook model"
AVERAGE_DAYS, TEXTBOOK_DAYS = 14, 7
# Round figures for the sd of the share, which turn a lead into a chance. They were not fitted.
AVERAGE_SD, LAST_SD = 0.03, 0.06
# Irizarry's sd of the bias in the lead that all polls share.
TEXTBOOK_BIAS = 0.03
# Years back to the seat's last election, latest first. Two states elect a governor every two.
TERMS = {"president": (4,), "senate": (6,), "house": (2,), "governor": (2, 4)}


def last_shares(case: Case) -> "pd.Series[float]":
    """The first party's share when each seat was last contested on the same lines, if on file."""
    election, year = case.election, case.election.date.year
    shares = pd.Series(np.nan, list(election.races))
    if not is_us_general(election):
        return shares
    for back in TERMS[election.office]:
        if election.office == "president":
            shares = shares.fillna(president.results(year - back)["share"])
        elif year - back >= congress.derive.FIRST_YEAR[election.office]:
            shares = shares.fillna(congress.results(election.office, year - back)["share"])
    if election.office == "house":
        new_lines = census(year) != census(year - 2)
        redrawn = np.array([race.redrawn for race in election.races.values()])
        shares = shares.mask(redrawn | new_lines)
    return shares if election.sides[0] == "dem" else 1 - shares


def baselines(
    case: Case, days: int, polls: pd.DataFrame, last: "pd.Series[float]"
) -> dict[str, dict[str, Floats]]:
    """Each baseline's columns, over the races and then the nation, from that day's `polls`.

    Without polls a race keeps its last result, and without that its lean, or else an even split.
    """
    election, day = case.election, case.date(days)
    races = election.races.values()
    lean = np.array([known_on(race.lean, day) for race in races], dtype=float)
    fallback = np.where(last.isna(), lean, last)
    unpolled = np.nan_to_num(fallback, nan=0.5)

    polls = polls[polls["race"] != NATION]
    place = pd.Index(election.races).get_indexer(pd.Index(polls["race"]))
    first, second = (polls[side].to_numpy() for side in election.sides)
    share = first / (first + second)
    ended = polls["end"].to_numpy().astype("datetime64[D]").astype(np.int64)
    newest = np.full(len(races), ended.min())
    np.maximum.at(newest, place, ended)
    age = newest[place] - ended

    recent = age < AVERAGE_DAYS
    count = np.bincount(place[recent], minlength=len(races))
    mean = np.bincount(place[recent], share[recent], len(races)) / np.maximum(count, 1)
    average = np.where(count, mean, unpolled)
    columns = {AVERAGE: _called(average, np.where(count, AVERAGE_SD, LAST_SD))}
    if np.isfinite(fallback).any():
        columns[LAST] = _called(unpolled, LAST_SD)
    if textbook := _textbook(place[age < TEXTBOOK_DAYS], share[age < TEXTBOOK_DAYS], unpolled):
        columns[TEXTBOOK] = textbook
    settled = [known_on(race.settled, day) for race in races]
    certain = np.array([side and side == election.sides[0] for side in settled], dtype=float)
    return {name: _finished(own, certain) for name, own in columns.items()}


def _called(share: Floats, sd: Floats | float) -> dict[str, Floats]:
    return {"win": ndtr((share - 0.5) / sd), "share": share}


def _textbook(place: Floats, share: Floats, unpolled: Floats) -> dict[str, Floats]:
    try:
        averages = inference.race_averages(2 * share - 1, place)
    except InputError:  # No race has two polls, so the model has no sd.
        return {}
    races = inference.electoral_college(
        averages["lead"], averages["se"], 1, to_win=1, shared_sd=TEXTBOOK_BIAS, draws=2
    ).races
    mean, sd = unpolled.copy(), np.full(len(unpolled), LAST_SD)
    polled = races.index.to_numpy(int)
    mean[polled], sd[polled] = (1 + races["lead"]) / 2, races["sd"] / 2
    columns = _called(mean, sd)
    for level, (low, high) in INTERVALS.items():
        reach = ndtri(0.5 + level / 200) * sd
        columns |= {low: mean - reach, high: mean + reach}
    return columns


def _finished(columns: Mapping[str, Floats], certain: Floats) -> dict[str, Floats]:
    """Settled races are certain, and the nation is not forecast."""
    return {
        name: np.append(np.where(np.isnan(certain), values, certain), np.nan)
        for name, values in columns.items()
    }
