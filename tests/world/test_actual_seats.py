"""The votes that were cast give the seats that were won, party by party."""

import pandas as pd
import pytest

from hustings import world
from hustings.counting import count_districts, count_votes
from hustings.elections import Election, load_election
from hustings.world import votes
from hustings.world.facts import builtin_facts
from hustings.world.votes import germany

# The house's size and its two largest parties' seats, as published.
BY_DISTRICT = {
    "ca-commons-2019": (338, 157, 121),
    "ca-commons-2021": (338, 160, 119),
    "de-bundestag-2017": (709, 246, 153),
    "de-bundestag-2021": (736, 206, 197),
    "de-bundestag-2025": (630, 208, 152),
    "es-congress-2019-april": (350, 123, 66),
    "es-congress-2019-november": (350, 120, 89),
    "es-congress-2023": (350, 137, 121),
    "uk-commons-2015": (650, 330, 232),
    "uk-commons-2017": (650, 317, 262),
    "uk-commons-2019": (650, 365, 202),
    "uk-commons-2024": (650, 411, 121),
}
NEW_ZEALAND = {"ACT": "act", "Green": "green", "Te Pāti Māori": "maori", "National": "national"}


def won(count):
    return {key: seats for key, seats in count.seats.items() if seats}


def declared_votes(name):
    facts = builtin_facts()[name]
    return votes.declared(facts.country)[facts.day]["votes"]


@pytest.mark.parametrize("name", BY_DISTRICT)
def test_by_district(name, data_folder):
    seats = won(count_districts(load_election(name), world.district_results(name)))
    assert seats == world.seats_won(name)
    assert (sum(seats.values()), *sorted(seats.values())[:-3:-1]) == BY_DISTRICT[name]


def test_britains_winners_are_those_declared(data_folder):
    declared = pd.read_csv(data_folder / "world/results/uk_2024.csv", index_col="ONS ID")
    keys = {"ruk": "ref", "apni": "alliance", "spk": "speaker", "ind": "other", "tuv": "other"}
    winners = world.district_results("uk-commons-2024").set_index("district")["winner"]
    assert winners.to_dict() == declared["First party"].str.lower().replace(keys).to_dict()


def test_germany_2013_under_its_full_rule(data_folder):
    """The built-in has no districts, so this takes the rule and districts from the result."""
    actual = world.district_results("de-bundestag-2013")
    regions = germany.votes(2013)["region"]
    stated = load_election("de-bundestag-2013").model_dump(exclude_defaults=True)
    stated["counting"] |= {
        "assumed_wins": {},
        "overhang": "compensated",
        "population": germany.population(2013),
        "lists": load_election("de-bundestag-2017").counting.lists,
        "districts": {
            code: {"region": region, "votes": {"cdu": 1, "csu": 1}, "first": {"cdu": 1}}
            for code, region in regions.items()
        },
    }
    seats = won(count_districts(Election.model_validate(stated), actual))
    assert seats == world.seats_won("de-bundestag-2013")
    assert sum(seats.values()) == 631


@pytest.mark.parametrize(
    "name", ["nl-tweede-kamer-2021", "nl-tweede-kamer-2023", "se-riksdag-2018", "se-riksdag-2022"]
)
def test_nationally(name):
    assert won(count_votes(load_election(name), declared_votes(name))) == world.seats_won(name)


@pytest.mark.parametrize(("year", "size"), [(2017, 120), (2020, 120), (2023, 122)])
def test_new_zealand(year, size, data_folder):
    name = f"nz-parliament-{year}"
    rows = pd.read_csv(data_folder / "world/results/nz_electorates_won_2011-2023.csv")
    held = rows[rows["year"] == year].set_index("party")["electorates"]
    wins = {key: int(held.get(party, 0)) for party, key in NEW_ZEALAND.items()}
    seats = won(count_votes(load_election(name), declared_votes(name), wins=wins))
    assert seats == world.seats_won(name)
    assert sum(seats.values()) == size


def test_swedens_levelling_seats_of_2026(data_folder):
    cast, declared = (
        pd.read_csv(data_folder / f"world/results/sweden_2026_{name}.csv", sep=";", comment="#")
        for name in ("votes", "seats")
    )
    parties = ["S", "M", "SD", "C", "V", "KD", "L", "MP"]
    table = cast[["valkrets", "valid", *parties]]
    size = declared.set_index("valkrets")["fixed"].to_dict()
    rule = {"rule": "proportional", "method": "sainte-lague", "first_divisor": 1.2}
    rule |= {"levelling": 39, "threshold": 0.04, "waiver_share": 0.12, "overhang": "removed"}
    rule["districts"] = {name: {"seats": n, "votes": {"S": 1}} for name, n in size.items()}
    keys = {"name": "se", "date": "2026-09-13", "parties": {key: key for key in parties}}
    count = count_districts(keys | {"counting": rule}, table)
    assert count.seats == declared[parties].sum().to_dict()
    assert count.levelling == {key: declared[f"{key}_adj"].sum() for key in parties}
