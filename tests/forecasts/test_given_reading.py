import json

import numpy as np
import pandas as pd
import pytest

from hustings import InputError, load_election
from hustings.forecasts import Condition, parse_given
from hustings.forecasts.what_if import read_given
from hustings.forecasts.what_if.conditions import describe

ELECTION = load_election("us-president-2016")


@pytest.mark.parametrize(
    ("text", "python", "expected"),
    [
        ("PA=rep", {"PA": "rep"}, ("PA", "rep", 0.5, None, True)),
        (" pennsylvania = TRUMP ", pd.Series({"pa": "Republican"}), ("PA", "rep", 0.5, None, True)),
        ("US=dem:52", {"US": np.float64(0.52)}, ("US", "dem", 0.52, 0.52)),
        ("national=Trump: 52,5 %", {"US": ("rep", 0.525)}, ("US", "rep", 0.525, 0.525)),
        ("WI=dem:48..50", {"WI": (0.48, 0.5)}, ("WI", "dem", 0.48, 0.5)),
        ("WI=rep:48-50", {"WI": {"Trump": [0.48, 0.5]}}, ("WI", "rep", 0.48, 0.5)),
        ("WI=dem:48% to 50%", {"WI": "dem:48–50"}, ("WI", "dem", 0.48, 0.5)),
        ("WI=dem:48..", {"WI": pd.Series([0.48, 1])}, ("WI", "dem", 0.48, None)),
        ("WI=dem:..48.5", {"WI": (None, 0.485)}, ("WI", "dem", None, 0.485)),
        ("WI=dem:0..48", {"WI": (0, 0.48)}, ("WI", "dem", None, 0.48)),
        ("PA=Trump+3", {"PA": "rep +3"}, ("PA", "rep", 0.515, 0.515)),
        ("PA=rep+0..1", {"PA": ("rep", (0.5, 0.505))}, ("PA", "rep", 0.5, 0.505)),
        ("miss=rep:3", {"miss": ("Trump", 0.03)}, (None, "rep", 0.03, 0.03)),
        ("MISS=rep+0.5", {"miss": {"rep": 0.005}}, (None, "rep", 0.005, 0.005)),
        ("miss=dem:-2..2", {"miss": (-0.02, 0.02)}, (None, "dem", -0.02, 0.02)),
    ],
)
def test_text_and_python_say_the_same(text, python, expected):
    wanted = (
        Condition(**dict(zip(("race", "party", "low", "high", "wins"), expected, strict=False))),
    )
    assert parse_given(ELECTION, [text]) == wanted
    assert read_given(ELECTION, python, None) == wanted
    assert read_given(ELECTION, wanted, None) == wanted


def test_several_conditions_in_one_text():
    apart = parse_given(ELECTION, ["PA=rep", "WI=rep", "US=dem:51"])
    assert parse_given(ELECTION, "PA=rep, WI=rep; US=dem:51") == apart
    assert parse_given(ELECTION, "PA=rep,WI=rep,US=dem:51,0,") == apart
    assert describe(ELECTION, apart) == (
        "Pennsylvania and Wisconsin go to Trump, and the two-party share for Clinton is 51% "
        "nationally"
    )


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("PA", "has no '='"),
        ("PA=", "no party or candidate"),
        ("Pensylvania=rep", "Did you mean 'Pennsylvania'"),
        ("PA=Trumpp", "Did you mean 'Trump'"),
        ("PA=green:40", "no party or candidate 'green'"),
        ("PA=52", "PA=rep:52 for a share"),
        ("PA=rep:50 52", "Cannot read"),
        ("PA=rep:-52", "out of range"),
        ("PA=rep:0.52", "Write 52"),
        ("PA=rep:100", "above 0 and below 100"),
        ("PA=rep:52..48", "runs backwards"),
        ("PA=rep:0..100", "rules nothing out"),
        ("PA=rep:" + "1" * 5000, "characters long"),
        ("miss=rep", "like miss=rep:3"),
        ("miss=3", "like miss=rep:3"),
        ({"PA": 52}, "such as 0.52"),
        ({"PA": float("nan")}, "out of range"),
        ({"PA": True}, "Cannot read"),
        ({"PA": None}, "Cannot read"),
        ({"PA": (0.4, 0.5, 0.6)}, "Cannot read"),
        ({"PA": {"dem": 0.5, "rep": 0.5}}, "Cannot read"),
        ({"miss": ("rep", 3)}, "0.03 is three points"),
        (7, "Give a dict"),
        ([Condition(race="ZZ", party="dem", low=0.5)], "no race 'ZZ'"),
        (["PA=rep"] * 4000, "3,000 conditions"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_mistakes_are_named(given, cause):
    with pytest.raises(InputError, match=cause):
        read_given(ELECTION, given, None)


@pytest.mark.slow
def test_the_command_takes_what_ifs(run):
    command = "forecast", "us-president-2028", "--as-of", "2026-01-01", "--given", "PA=rep"
    result = json.loads(run(*command, "--given", "US=dem:52", "--json").out)
    rows = {(row["race"], row["party"]): row for row in result["races"]}
    assert rows["PA", "rep"]["win"] == 1
    assert rows["US", "dem"]["share"] == pytest.approx(0.52)
    assert "Suppose that Pennsylvania goes to Republicans" in run(*command).out
    refused = run(*command, "--given", "PA=dem")
    assert (refused.status, refused.out) == (2, "")
    assert "impossible" in refused.err
