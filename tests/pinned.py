"""One invented campaign that touches every term, with a coefficient for each that is not zero."""

import datetime as dt

import pandas as pd
from simulation import DAY, invent_election, simulate

from hustings import Election

AS_OF = DAY - dt.timedelta(days=12)
CHANGES = {
    "error.lean_slope": -0.1,
    "error.persistence": 0.3,
    "error.lopsided": 0.5,
    "fundamentals.swing": 0.9,
    "nation.midterm": -0.05,
    "polling.registered": 0.02,
    "polling.adults": 0.04,
    "past_errors": {"R1": 0.1, "R2": -0.08},
    "pollsters": {"Firm 1": 0.06},
}


def campaign(parameters, *, partition):
    plain = invent_election(10, seed=5)
    table, _ = simulate(plain, parameters, polls=160, days=(12, 150), seed=1)
    table.loc[::9, "sponsor"], table.loc[4::13, "sponsor"] = "dem", "rep"
    table.loc[::11, "population"] = "a"
    table.loc[::3, "start"] -= pd.Timedelta(days=4)
    table.loc[7, ["dem", "rep"]] = [0.15, 0.75]
    document = plain.model_dump(exclude_defaults=True) | {"partition": partition}
    document["national"] = {"president_party": "rep", "approval": -10, "midterm": not partition}
    document["parties"]["dem"] |= {"home": "R3", "running_mate_home": "R6"}
    races = document["races"]
    races["R0"] |= {"incumbent": "dem", "overperformance": 0.03, "state": "A"}
    races["R1"] |= {"incumbent": "rep", "appointed": True, "state": "A"}
    races["R2"] |= {"incumbent": "none", "redrawn": True, "last_home": {"rep": "candidate"}}
    races["R7"] |= {"incumbent": "unknown", "holder": "rep", "holder_overperformance": -0.04}
    races["R8"] |= {"candidates": {"dem": {"name": "Ivy Stone", "affiliation": "independent"}}}
    races["R8"]["candidates"]["dem"]["experience"] = "statewide"
    races["R9"] = {"weight": 2}
    races["W"] = {"parts": ["R4", "R5"], "seats": 2}
    return Election.model_validate(document), table
