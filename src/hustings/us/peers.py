"""Other people's published forecasts, as the Democrat's chance and two-party share."""

import json
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import pandas as pd

from hustings.catalogue import path
from hustings.elections import NATION, Election
from hustings.us.law import election_day
from hustings.us.offices import is_us_general
from hustings.us.states import STATES

FIVETHIRTYEIGHT, ECONOMIST, TIMES = "FiveThirtyEight", "The Economist", "New York Times"
BACKTESTS = "economist_backtests.csv"
BACKTEST_YEARS = (2008, 2012, 2016)


def published_forecasts(election: Election) -> tuple[list[pd.DataFrame], list[str]]:
    """Tables of `forecaster`, `date`, `race` `party` and its forecasts; and notes."""
    if not is_us_general(election):
        return [], []
    office, year = election.office, election.date.year
    tables = [read(election) for read in READERS.get((office, year), ())]
    notes = []
    if office == "president" and year in BACKTEST_YEARS:
        file = Path(os.environ.get("HUSTINGS_REFERENCE", "")).expanduser() / BACKTESTS
        if os.environ.get("HUSTINGS_REFERENCE") and file.is_file():
            tables.append(_economist_backtest(file, year))
            notes.append(f"{ECONOMIST}'s figures before 2020 are its own replay, made in 2020.")
        else:
            notes.append(
                f"{ECONOMIST} is left out before 2020: its {BACKTESTS} has no public download. "
                "If you have it, set HUSTINGS_REFERENCE to its folder."
            )
    races = [*election.races, NATION]
    return [table[table["race"].isin(races)].assign(party="dem") for table in tables], notes


def _public(name: str) -> pd.DataFrame:
    return _read(path(f"forecasts/{name}.csv"))


@cache
def _read(file: Path) -> pd.DataFrame:
    return pd.read_csv(file)


def _fivethirtyeight_final(election: Election) -> pd.DataFrame:
    table = _public("538_president_2008-2016")
    polls_plus = table["forecast_type"].fillna("polls-plus") == "polls-plus"
    # District rows are unlabelled, and follow their state's. "US" is the electoral college.
    table = table[(table["year"] == election.date.year) & polls_plus & (table["state"] != NATION)]
    dem, rep = (
        table[table["party"] == party].drop_duplicates("state").set_index("state") for party in "DR"
    )
    votes = dem["projected_voteshare"]
    columns = {
        "forecaster": FIVETHIRTYEIGHT,
        "date": pd.to_datetime(dem["forecast_date"]),
        "win": dem["probwin"],
        "share": votes / (votes + rep["projected_voteshare"]),
    }
    return pd.DataFrame(columns).rename_axis("race").reset_index()


def _fivethirtyeight_daily(election: Election) -> pd.DataFrame:
    table = _public("538_president_2020_daily")
    codes = {state.name: code for code, state in STATES.items()}
    both = table["voteshare_chal"] + table["voteshare_inc"]
    return pd.DataFrame(
        {
            "forecaster": FIVETHIRTYEIGHT,
            "date": pd.to_datetime(table["modeldate"], format="%m/%d/%Y"),
            "race": table["state"].replace(codes),
            "win": table["winstate_chal"],
            "share": table["voteshare_chal"] / both,
            # The margin is the Republican's.
            "q10": (1 - table["margin_hi"] / both) / 2,
            "q90": (1 - table["margin_lo"] / both) / 2,
        }
    )


def _fivethirtyeight_midterms(election: Election) -> pd.DataFrame:
    table = _public("538_midterms_2018")
    table = table[table["branch"].str.casefold() == election.office]
    state, seat = table["race"].str[:2], table["race"].str[3:]
    if election.office == "house":
        race = state + "-" + seat.str.zfill(2)
    else:
        race = state.mask(seat == "S2", state + "-special")
    return pd.DataFrame(
        {
            "forecaster": f"{FIVETHIRTYEIGHT} " + table["version"],
            "date": pd.to_datetime(table["forecastdate"], format="%m/%d/%y"),
            "race": race,
            "win": table["Democrat_WinProbability"],
        }
    )


def _fivethirtyeight_2024(election: Election) -> pd.DataFrame:
    """Its final forecast. An independent who has a chance takes the Democrats' side."""
    text = path(f"us/forecasts/538_{election.office}_2024.json").read_text(encoding="utf-8")
    rows = []
    for each in json.loads(text):
        final, last = each["latest"], max(each["timeseries"], key=lambda day: day["date"])
        chances, seat = final["latest"], final.get("seat", "").replace("-2", "-special")
        side = "ind" if chances.get("ind") else "dem"
        votes, rival = last[side]["median"], last["rep"]["median"]
        race = seat or final["state"].replace("-0", "-")
        rows.append(
            (race, pd.Timestamp(last["date"]), chances[side] / 100, votes / (votes + rival))
        )
    table = pd.DataFrame(rows, columns=["race", "date", "win", "share"])
    return table.assign(forecaster=FIVETHIRTYEIGHT)


def _times(election: Election) -> pd.DataFrame:
    table = _public("nyt_2016_daily")
    table = table[(table["office"] == election.office[0].upper()) & (table["party"] == "D")]
    return pd.DataFrame(
        {
            "forecaster": TIMES,
            "date": pd.to_datetime(table["date"]),
            "race": table["state"],
            "win": table["win_prob"],
            # It gives only the lead, which is taken to be of the two-party vote.
            "share": (1 + table["est_diff"]) / 2,
        }
    )


def _economist_final(election: Election) -> pd.DataFrame:
    table = _public("economist_president_2020")
    return pd.DataFrame(
        {
            "forecaster": ECONOMIST,
            "date": pd.to_datetime(table["date"]),
            "race": table["state"],
            "win": table["projected_win_prob"],
            "share": table["projected_vote_mean"],
            "q025": table["projected_vote_low"],
            "q975": table["projected_vote_high"],
        }
    )


def _economist_backtest(file: Path, year: int) -> pd.DataFrame:
    table = _read(file).rename(columns={"low": "q025", "high": "q975"})
    table = table.loc[table["year"] == year, ["race", "win", "share", "q025", "q975"]]
    return table.assign(forecaster=ECONOMIST, date=pd.Timestamp(election_day(year)))


READERS: dict[tuple[str, int], tuple[Callable[[Election], pd.DataFrame], ...]] = {
    ("president", 2008): (_fivethirtyeight_final,),
    ("president", 2012): (_fivethirtyeight_final,),
    ("president", 2016): (_fivethirtyeight_final, _times),
    ("president", 2020): (_fivethirtyeight_daily, _economist_final),
    ("president", 2024): (_fivethirtyeight_2024,),
    ("senate", 2016): (_times,),
    ("senate", 2018): (_fivethirtyeight_midterms,),
    ("senate", 2024): (_fivethirtyeight_2024,),
    ("house", 2018): (_fivethirtyeight_midterms,),
    ("governor", 2018): (_fivethirtyeight_midterms,),
}
