"""First and second votes in Germany's 299 districts."""

import difflib
from xml.etree import ElementTree

import pandas as pd

from hustings.elections.fields import OTHER
from hustings.world.files import path, read_csv
from hustings.world.votes.tables import FIRST, by_district, with_winners

PARTIES = {
    **{name: name for name in ("cdu", "csu", "spd", "fdp", "afd", "bsw", "ssw")},
    "grüne": "greens",
    "grüne/b 90": "greens",
    "die linke": "linke",
}
# In the order of their official numbers.
STATES = [
    *("Schleswig-Holstein", "Hamburg", "Niedersachsen", "Bremen", "Nordrhein-Westfalen", "Hessen"),
    *("Rheinland-Pfalz", "Baden-Württemberg", "Bayern", "Saarland", "Berlin", "Brandenburg"),
    *("Mecklenburg-Vorpommern", "Sachsen", "Sachsen-Anhalt", "Thüringen"),
]
CARVED_FROM = {"Bad Tölz-Wolfratshausen – Miesbach": "Starnberg"}
COLUMNS = ["district", "name", "state", "party", "is_first", "votes"]


def votes(year: int) -> pd.DataFrame:
    return with_winners(_table(_rows_of_2021("Anzahl") if year == 2021 else _rows_of_xml(year)))


def votes_before(year: int) -> pd.DataFrame:
    """The previous election's votes in this one's districts."""
    if year == 2021:
        return _table(_rows_of_2021("VorpAnzahl"))
    return (
        _table(_rows_recounted_for_2025()) if year == 2025 else _by_name(votes(2013), votes(2017))
    )


def population(year: int) -> dict[str, int]:
    """The Germans in each state, by which the seats were first shared out."""
    rows = read_csv(
        f"results/germany_population_{year}.csv",
        **{"sep": ";", "comment": "#", "header": 1, "index_col": 0, "decimal": ","},
    )
    return {state: round(1000 * rows.iloc[:, -1][state]) for state in STATES}


def _table(rows: pd.DataFrame) -> pd.DataFrame:
    party = rows["party"].str.casefold().map(PARTIES).fillna(OTHER)
    return by_district(
        rows.assign(
            district=rows["district"].astype(int).astype(str),
            region=rows["state"].astype(int).map(dict(enumerate(STATES, 1))),
            party=party.mask(rows["is_first"], party + FIRST),
            votes=pd.to_numeric(rows["votes"], errors="coerce").fillna(0),
        )
    )


def _rows_of_xml(year: int) -> pd.DataFrame:
    areas = ElementTree.parse(path(f"results/germany_{year}.xml")).getroot()
    rows = [
        (
            *(area.get("Gebietsnummer"), area.findtext("GebietText"), area.get("UegGebietsnummer")),
            *(group.get("Name"), count.get("Stimmart") == "DIREKT", count.get("Anzahl")),
        )
        for area in areas.findall("Gebietsergebnis[@Gebietsart='WAHLKREIS']")
        for group in area.findall("Gruppenergebnis")
        # The independents are listed one by one, and again as a sum.
        if group.get("Gruppenart") not in ("ALLGEMEIN", "EINZELBEWERBER")
        for count in group.findall("Stimmergebnis")
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _rows_of_2021(count: str) -> pd.DataFrame:
    rows = read_csv("results/germany_2021.csv", sep=";", skiprows=9)
    is_vote = (rows["Gruppenart"] != "System-Gruppe") | (rows["Gruppenname"] == "Übrige")
    rows = rows[(rows["Gebietsart"] == "Wahlkreis") & is_vote].assign(first=rows["Stimme"] == 1)
    columns = ["Gebietsnummer", "Gebietsname", "UegGebietsnummer", "Gruppenname", "first", count]
    return rows[columns].set_axis(COLUMNS, axis=1)


def _rows_recounted_for_2025() -> pd.DataFrame:
    name = "results/germany_2021_on_2025_districts.csv"
    sheet = read_csv(name, sep=";", skiprows=4, header=None, dtype=str)
    codes = ["SH", "HH", "NI", "HB", "NW", "HE", "RP", "BW", "BY", "SL", "BE", "BB", "MV", "SN"]
    numbers = {code: number for number, code in enumerate([*codes, "ST", "TH"], 1)}
    districts = sheet[pd.to_numeric(sheet[0], errors="coerce") < 300]
    rows = districts.melt([0, 1, 2], list(sheet.columns[13:]), var_name="column")
    party, kind = (rows["column"].map(sheet.iloc[line]) for line in (0, 1))
    columns = [rows[0], rows[2], rows[1].map(numbers), party, kind == "Erststimmen", rows["value"]]
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))


def _by_name(before: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    """No recount is on file, and the numbers moved: take the state's district nearest in name."""
    nearest = []
    for name, region in zip(now["name"], now["region"], strict=True):
        names = before.loc[before["region"] == region, "name"]
        match = difflib.get_close_matches(
            CARVED_FROM.get(name, name), names.tolist(), n=1, cutoff=0
        )[0]
        nearest.append(names.index[names == match][0])
    return before.loc[nearest].set_axis(now.index).assign(name=now["name"]).drop(columns="winner")
