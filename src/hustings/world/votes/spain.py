"""Votes and seats in Spain's 52 provinces, from the interior ministry's fixed-width files."""

import pandas as pd

from hustings.elections.fields import OTHER
from hustings.world.files import path
from hustings.world.votes.tables import by_district

TOTAL, TERUEL = "99", "44"
# How the name of each party's national list begins. Podemos stood with regional allies.
LISTS = {
    "psoe": "PSOE",
    "pp": "PP$",
    "vox": "VOX",
    "cs": "C'?s$",
    "up": "PODEMOS|ECP",
    "sumar": "SUMAR",
    "maspais": "MÁS PAÍS|MÉS COMPROM",
    "compromis": "COMPROMÍS",
    "erc": "ERC",
    "junts": "CDC|JxCAT",
    "pnv": "EAJ-PNV",
    "bildu": "EH Bildu",
    "cc": "CCa",
    "bng": r"B\.?N\.?G",
    "cup": "CUP",
    "na": r"NA\+",
    "upn": r"U\.P\.N",
    "prc": "PRC$",
    "teruel": "¡TERUEL|EXISTE",
}


def votes(month: str) -> pd.DataFrame:
    """Blank ballots are valid, and so are in `other`. `month` is written as "2019-04"."""
    areas = _fields(month, "districts", region=(9, 11), district=(11, 13), name=(14, 64))
    areas = areas.join(_fields(month, "districts", blank=(125, 133), seats=(149, 155)).astype(int))
    is_total = areas["district"] == TOTAL
    regions = areas[is_total].set_index("region")["name"]
    regions = regions.str.replace(r"Navarr$", "Navarra", regex=True)  # One file cuts it short.
    provinces = areas[~is_total].set_index("district")
    about = provinces.assign(region=provinces["region"].map(regions))[["name", "region"]]
    table = by_district(_lists(month).join(about, on="district"))
    table[OTHER] += provinces["blank"]
    return table.assign(seats=provinces["seats"])


def seats(month: str) -> dict[str, int]:
    won = _lists(month).fillna({"party": OTHER}).groupby("party")["seats"].sum()
    return {str(party): count for party, count in won.items() if count}


def _lists(month: str) -> pd.DataFrame:
    lists = _fields(month, "lists", code=(8, 14), name=(14, 64), national=(226, 232))
    lists = lists.set_index("code")
    name = lists["national"].map(lists["name"])
    party = pd.Series(index=lists.index, dtype="str")
    for key, start in LISTS.items():
        party[name.str.match(start)] = key
    rows = _fields(month, "votes", district=(11, 13), code=(14, 20), votes=(20, 28), seats=(28, 33))
    rows = rows[rows["district"] != TOTAL].astype({"votes": int, "seats": int})
    party = rows["code"].map(party)
    # Teruel Existe's allies in other provinces share its national list, but not its strength.
    return rows.assign(party=party.mask((party == "teruel") & (rows["district"] != TERUEL)))


def _fields(month: str, kind: str, **spans: tuple[int, int]) -> pd.DataFrame:
    lines = path(f"results/spain/{month}_{kind}.dat").read_text("latin-1").splitlines()
    return pd.DataFrame(
        {name: [line[start:end].strip() for line in lines] for name, (start, end) in spans.items()}
    )
