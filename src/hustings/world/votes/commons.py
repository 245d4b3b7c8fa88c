"""Votes in the single-member districts of the United Kingdom and Canada."""

import pandas as pd

from hustings.elections.fields import OTHER
from hustings.world.files import read_csv
from hustings.world.votes.tables import TOP_OTHER, by_district, with_winners

NORTHERN_IRELAND = "Northern Ireland"
BRITISH = {"Con": "con", "Lab": "lab", "LD": "ld", "RUK": "ref", "Green": "green", "SNP": "snp"}
BRITISH |= {"PC": "pc", "BRX": "ref", "Spk": "speaker", "Commons Speaker": "speaker"}
IRISH = {"DUP": "dup", "SF": "sf", "SDLP": "sdlp", "UUP": "uup", "APNI": "alliance"}
RECODED = {f"S140000{old:02}": f"S14000{new}" for new, old in enumerate([6, 8, 10, 40, 58], 107)}
CANADIAN = {
    "Liberal/Libéral": "lpc",
    "Conservative/Conservateur": "cpc",
    "NPD-Nouveau Parti démocratique": "ndp",
    "Bloc Québécois/Bloc Québécois": "bq",
    "Green Party/Parti Vert": "gpc",
    "Parti populaire": "ppc",
}


def british(year: int) -> pd.DataFrame:
    """`ref` is Reform UK or the Brexit Party, and `ukip` has the same column before 2019."""
    if year == 2024:
        rows = read_csv("results/uk_2024_candidates.csv")
        columns = ["ONS ID", "Constituency name", "Region name", "Party abbreviation", "Votes"]
        is_speaker = rows["Party name"].str.contains("Speaker")
        rows.loc[is_speaker, "Party abbreviation"] = "Spk"
        return with_winners(_british_table(rows[columns], knows_rivals=True))
    seats = read_csv(f"results/uk_{year}.csv", header=None)
    columns = [*list(BRITISH)[:7], *IRISH, OTHER]
    votes = seats.iloc[:, 18:31].set_axis(columns, axis=1)
    # A winner from among the pooled others is told by the majority or, from 2017, by a column.
    is_pooled = seats[12].isin(["Ind", "Spk"])
    won = seats[31] if 31 in seats else votes[columns[:-1]].max(axis=1) + seats[17]
    votes["Spk"] = won.where(seats[12] == "Spk", 0)
    votes[OTHER] -= votes["Spk"]
    rows = seats[[0, 2, 4]].join(votes).melt([0, 2, 4])
    table = _british_table(rows, knows_rivals=False)
    table[TOP_OTHER] = won.where(is_pooled & (seats[12] != "Spk"), 0).set_axis(seats[0])
    return with_winners(table.rename(columns={"ref": "ukip"} if year < 2019 else {}))


def british_notional() -> pd.DataFrame:
    """The votes of 2019 on the boundaries of 2024."""
    rows = read_csv("results/uk_2019_notional.csv", header=None)
    rows = rows[~rows[11].isin(["TOTOTHV", "MAXOTHV"])].replace({2: RECODED})
    return _british_table(rows[[2, 0, 4, 13, 12]], knows_rivals=False)


def _british_table(rows: pd.DataFrame, *, knows_rivals: bool) -> pd.DataFrame:
    """In Northern Ireland the British parties count as `other`, since their polls leave it out."""
    rows = rows.set_axis(["district", "name", "region", "party", "votes"], axis=1)
    rows["region"] = rows["region"].str.strip().replace({"NI": NORTHERN_IRELAND})
    is_irish = rows["region"] == NORTHERN_IRELAND
    rows["party"] = rows["party"].map(BRITISH).mask(is_irish, rows["party"].map(IRISH))
    return _with_top_other(rows) if knows_rivals else by_district(rows)


def canadian(year: int) -> pd.DataFrame:
    """A candidate's party is the tail of their name."""
    file = read_csv(f"results/canada_{year}.csv")
    rows = file.iloc[:, [2, 1, 0, 3, 6]]
    rows = rows.set_axis(["district", "name", "region", "party", "votes"], axis=1)
    rows["district"] = rows["district"].astype(str)
    for column in ("name", "region"):
        rows[column] = rows[column].str.split("/").str[0].str.replace("--", "—")
    rows["party"] = rows["party"].str.extract(f"({'|'.join(CANADIAN)})")[0].map(CANADIAN)
    return with_winners(_with_top_other(rows))


def _with_top_other(rows: pd.DataFrame) -> pd.DataFrame:
    strongest = rows[rows["party"].isna()].groupby("district")["votes"].max()
    return by_district(rows).assign(**{TOP_OTHER: strongest}).fillna({TOP_OTHER: 0})
