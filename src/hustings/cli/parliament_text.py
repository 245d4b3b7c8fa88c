"""A parliament's forecast as blocks of plain text."""

import pandas as pd

from hustings import wording
from hustings.cli.columns import percent, percent_range, rows_of, tabulated
from hustings.elections import OTHER
from hustings.forecasts import Forecast
from hustings.forecasts.sentences import WORTH_NAMING, contender, main_race

CLOSEST = 8


def parliament_blocks(forecast: Forecast) -> list[list[str]]:
    return [_parties(forecast), coalition_lines(forecast), _districts(forecast)]


def _parties(forecast: Forecast) -> list[str]:
    election, quantities = forecast.election, forecast.quantities
    shares = quantities[quantities["race"] == main_race(election)]
    table = forecast.outcome[forecast.outcome["party"].isin(election.seated)].merge(
        shares[["party", "share", "q10", "q90"]], "outer", "party", suffixes=("", "_share")
    )
    table = table.assign(is_other=table["party"] == OTHER, has_share=table["share"].notna())
    table = table.sort_values(["is_other", "seats", "share"], ascending=[True, False, False])
    chances = {"largest": "Largest", "win": "Majority"}
    chances = {key: name for key, name in chances.items() if table[key].max() >= WORTH_NAMING}
    chances["threshold"] = "Threshold"
    if (table["qualifies"] - table["threshold"]).max() >= WORTH_NAMING:
        chances["qualifies"] = "Or waiver"
    rows = []
    for party in rows_of(table):
        has_share, has_seats = party["has_share"], pd.notna(party["seats"])
        spread = percent_range(party["q10_share"], party["q90_share"])
        figures = {
            "": contender(election, party["party"]),
            "Share": percent(party["share"]) if has_share else "",
            "80% range": spread if has_share else "",
            "Seats": f"{party['seats']:.0f}" if has_seats else "",
            " 80% range": f"{party['q10']:.0f} to {party['q90']:3.0f}" if has_seats else "",
        }
        for key, name in chances.items():
            is_blank = party["is_other"] or pd.isna(party[key])
            figures[name] = "" if is_blank else wording.chance(party[key])
        rows.append(figures)
    return [_house(forecast), *tabulated(rows)]


def _house(forecast: Forecast) -> str:
    house, unit = forecast.house, forecast.election.counting.unit
    if house["q10"] == house["q90"]:
        size = int(house["q10"])
        return f"The vote, and the {size:,} {unit}, of which {size // 2 + 1:,} are a majority:"
    return (
        f"The vote, and about {house['seats']:,.0f} {unit} "
        f"(80% range: {house['q10']:,.0f} to {house['q90']:,.0f}):"
    )


def coalition_lines(forecast: Forecast) -> list[str]:
    if not forecast.election.coalitions:
        return []
    rows = [
        {
            "Coalition": each["coalition"],
            "Parties": "" if each["parties"] == each["coalition"] else each["parties"],
            forecast.election.counting.unit.capitalize(): f"{each['seats']:.0f}",
            "80% range": f"{each['q10']:.0f} to {each['q90']:3.0f}",
            "Majority": wording.chance(each["majority"]),
        }
        for each in rows_of(forecast.coalitions.sort_values("majority", ascending=False))
    ]
    return tabulated(rows, left=["Parties"])


def _districts(forecast: Forecast) -> list[str]:
    """The single-member districts whose favourite is least sure."""
    election = forecast.election
    single = [code for code, row in election.counting.districts.items() if row.seats == 1]
    if not single:
        return []
    table = forecast.districts[forecast.districts["district"].isin(single)]
    favourites = table.drop_duplicates("district")
    rows = []
    for district in rows_of(favourites[favourites["win"] < 0.99].nsmallest(CLOSEST, "win")):
        own = table[(table["district"] == district["district"]) & (table["win"] >= WORTH_NAMING)]
        chances = [
            f"{contender(election, each['list'])} {wording.chance(each['win'])}"
            for each in rows_of(own.head(3))
        ]
        rows.append({"District": district["name"], "Chance": ", ".join(chances)})
    return ["The closest districts:", *tabulated(rows, left=["Chance"])] if rows else []
