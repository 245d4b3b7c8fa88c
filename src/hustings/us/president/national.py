"""The national vote since 1948, beside what was known before it."""

import pandas as pd

from hustings.catalogue import path
from hustings.elections.schema import NATION
from hustings.us.law import election_day
from hustings.us.president.tickets import TICKETS
from hustings.us.president.votes import results


def national_history() -> pd.DataFrame:
    """The national figures of each presidential election from 1948 to 2024.

    Returns:
        A row a year. `share` is the Democrat's two-party share, known from `date`, election day.
        `approval` is the president's net approval in June, in points. `growth` is annualised growth
        of real GDP in the second quarter, in percent, and `growth_revised` marks years with only
        the revised series. The others are `president_party` and `president_running`.

    Examples:
        >>> round(float(national_history().loc[1984, "share"]), 3)  # public data
        0.408
    """
    history = national_figures()
    # The national file's own shares leave out the votes cast on other parties' lines.
    counted = pd.Series({year: results(year)["share"][NATION] for year in TICKETS})
    return history.assign(share=counted.reindex(history.index).fillna(history["share"]))


def national_figures() -> pd.DataFrame:
    """`national_history`, with the shares as the national file has them."""
    nominees = pd.read_csv(path("fundamentals/national_1948-2024.csv"), index_col="year")
    democrat = nominees[nominees["party"] == "democrat"]
    early = pd.read_csv(path("fundamentals/national_1948-2016.csv"), index_col="year")["q2gdp"]
    economy = pd.read_csv(path("fundamentals/economy.csv"), index_col="year")
    revised = economy[economy["quarter"] == 2]["GDP_growth_quarterly"]
    running = nominees.groupby("year")["incumbent"].any()
    running[2024] = False  # The file counts Harris, the vice-president, as the incumbent.
    years = democrat.index
    return pd.DataFrame(
        {
            "share": democrat["pv2p"] / 100,
            "president_party": democrat["deminc"].map({1: "dem", 0: "rep"}),
            "president_running": running,
            "approval": democrat["juneapp"].astype(float),
            "growth": early.reindex(years).fillna(revised),
            "growth_revised": ~years.isin(early.index),
            "date": pd.to_datetime([election_day(year) for year in years]),
        },
        index=years,
    )
