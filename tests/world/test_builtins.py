import datetime as dt

import pandas as pd
import pytest

from hustings import datasets, world
from hustings.elections import builtin_names, load_election
from hustings.elections.fields import known_on
from hustings.errors import InputError
from hustings.world import derive, votes
from hustings.world.facts import builtin_facts

NAMES = list(builtin_facts())
HELD = [name for name in NAMES if not name.endswith("-next")]


def derived(name):
    facts = builtin_facts()[name]
    return datasets.derive_election(facts.office, facts.date.year)


def test_every_built_in_outside_the_united_states_has_a_builder():
    assert set(NAMES) == {name for name in builtin_names() if not name.startswith("us-")}


@pytest.mark.parametrize("name", NAMES)
def test_the_shipped_file_is_what_the_builder_gives(name, data_folder):
    assert derived(name) == load_election(name)


@pytest.mark.parametrize(
    "name", ["ca-commons-2021", "de-bundestag-2025", "es-congress-2023", "uk-commons-2019"]
)
def test_an_elections_own_votes_do_not_reach_its_file(name, data_folder, monkeypatch):
    day = builtin_facts()[name].day

    def one_vote_each(country, asked):
        table = votes.district_votes(country, asked)
        counts = table.select_dtypes("number").drop(columns="seats", errors="ignore")
        return table.assign(**counts.clip(upper=1), winner="nobody") if asked == day else table

    def earlier_shares(country):
        return votes.national_shares(country).drop(day)

    monkeypatch.setattr(derive, "district_votes", one_vote_each)
    monkeypatch.setattr(derive, "national_shares", earlier_shares)
    assert derived(name) == load_election(name)


def test_a_first_round_is_known_only_the_day_after():
    first = load_election("fr-president-2022").counting.first_round
    assert known_on(first, dt.date(2022, 4, 10)) is None
    assert known_on(first, dt.date(2022, 4, 11))["macron"] == pytest.approx(0.2785, abs=1e-4)


def test_a_joint_list_starts_from_its_members_votes():
    assert load_election("nl-tweede-kamer-2023").parties["glpvda"].last == 0.109


def test_the_notional_votes_give_the_published_notional_seats():
    districts = load_election("uk-commons-2024").counting.districts.values()
    last = pd.DataFrame([each.votes for each in districts]).replace("new", 0).astype(float)
    won = last.drop(columns="other").idxmax(axis=1).value_counts()
    # Rounding to three decimals makes a tie of the closest seats.
    assert (won["con"], won["lab"]) == pytest.approx((372, 200), abs=2)


@pytest.mark.parametrize("name", HELD)
def test_results_are_whole(name, data_folder):
    election, results = load_election(name), datasets.results(name)
    assert results[list(election.sides)].sum(axis=1).to_numpy() == pytest.approx(1)
    assert (results.loc["national", list(election.parties)] > 0).all()


@pytest.mark.parametrize(
    ("name", "race", "party", "percent"),
    [
        ("ca-commons-2019", "national", "cpc", 34.34),
        ("de-bundestag-2021", "national", "linke", 4.89),
        ("de-bundestag-2025", "national", "union", 28.52),
        ("de-bundestag-2025", "national", "greens", 11.61),
        ("es-congress-2023", "national", "pp", 33.06),
        ("fr-president-2017", "runoff", "macron", 66.10),
        ("fr-president-2022", "runoff", "macron", 58.55),
        ("uk-commons-2024", "national", "lab", 34.66),
    ],
)
def test_shares_are_the_published_ones(name, race, party, percent, data_folder):
    assert 100 * world.results(name).loc[race, party] == pytest.approx(percent, abs=0.03)


def test_the_declared_votes_match_other_copies(data_folder):
    copy = pd.read_csv(data_folder / "world/results/national_2013-2025.csv")
    for code, country in {"nl": "Netherlands", "nz": "New Zealand", "se": "Sweden"}.items():
        for day, shares in votes.national_shares(code).drop(columns="other").iterrows():
            theirs = copy[(copy["country"] == country) & (copy["election"] == int(day[:4]))]
            assert shares.nlargest(6).tolist() == pytest.approx(
                (theirs["pct"].nlargest(6) / 100).tolist(), abs=1e-4
            )
    copy = pd.read_csv(data_folder / "world/results/france_president_2022_round1.csv")
    ours = votes.national_shares("fr").loc["2022-04-10"].drop(["lassalle", "poutou", "arthaud"])
    assert sorted(100 * ours.dropna()) == pytest.approx(sorted(copy["result_percent"]), abs=0.011)


def test_an_election_to_come_has_no_results():
    with pytest.raises(InputError, match="no public results"):
        datasets.results("de-bundestag-next")
