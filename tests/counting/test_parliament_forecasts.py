import json

import numpy as np
import pandas as pd
import pytest
from parliaments import PARTIES, country, listed, mixed, parliament

import hustings
from hustings import Forecast, InputError
from hustings.counting import count_votes
from hustings.elections import election_toml
from hustings.report import page

AS_OF = "2027-09-10"
LEFT = {"coalitions": {"left": ["red", "green"]}}


def poll_table(red, blue, green):
    figures = {"red": red, "blue": blue, "green": green, "other": 100 - red - blue - green}
    days = pd.date_range(end=AS_OF, periods=6, freq="4D")
    return pd.DataFrame({"pollster": list("ABCDEF"), "end": days, "n": 1500, **figures})


def forecast_of(election, shares=(44, 46, 5), draws=4000):
    polls = poll_table(*shares)
    return hustings.forecast(
        election, polls, as_of=AS_OF, draws=draws, parameters="national-starting"
    )


@pytest.fixture(scope="module")
def lists():
    return forecast_of(listed(top=LEFT, seats=100, threshold=0.05))


@pytest.fixture(scope="module")
def commons():
    districts = country() | {"chair": {"settled": "speaker"}}
    election = parliament(districts=districts, lists={"speaker": {"name": "Speaker"}})
    return forecast_of(election, (42, 35, 19))


def test_each_draw_is_counted_by_the_rule(lists):
    for shares, seats in zip(lists.joint.shares[::400, 0], lists.joint.seats[::400], strict=True):
        count = count_votes(lists.election, dict(zip(lists.election.sides, shares, strict=True)))
        assert [*count.seats.values(), 0] == seats.tolist()


def test_the_outcome_has_each_partys_chances(lists):
    outcome, green = lists.outcome.set_index("party"), lists.joint.shares[:, 0, 2]
    assert outcome.index.tolist() == [*PARTIES, "none"]
    assert outcome[["win", "largest", "seats"]].sum().tolist() == pytest.approx([1, 1, 100])
    assert outcome.loc["green", "threshold"] == (green >= 0.05).mean()
    assert 0.3 < outcome.loc["green", "threshold"] < 0.7
    assert outcome.loc["blue", "win"] == (lists.joint.seats[:, 1] > 50).mean()
    assert lists.headline.startswith("Chance of the most seats: Blues")


def test_a_coalition_needs_more_than_half(lists):
    together = lists.joint.seats[:, [0, 2]].sum(axis=1)
    assert (together == 50).any()
    (left,) = lists.to_dict()["coalitions"]
    assert left["coalition"] == "left"
    assert (left["majority"], left["seats"]) == ((together > 50).mean(), together.mean())
    for asked in (["Greens", "red"], "RED + greens", "left"):
        assert lists.coalition(asked)["majority"] == left["majority"]
    for asked in ("red+other", "red+grey", ""):
        with pytest.raises(InputError):
            lists.coalition(asked)


@pytest.mark.slow
def test_a_majority_is_of_the_house_as_it_has_grown():
    election = mixed(seats=100, overhang="added", assumed_wins={"green": 25}, held={"none": 2})
    forecast = forecast_of(election, (53, 37, 5))
    red = forecast.outcome.iloc[0]
    assert 118 < forecast.house["seats"] < 125
    assert red["q10"] > 51
    assert red["win"] < 0.1
    assert forecast.coalition(["red"])["majority"] == red["win"]


def test_a_threshold_can_be_supposed(lists):
    missed, cleared = lists.given({"Greens": "misses"}), lists.given("green=clears")
    assert not missed.joint.seats[:, 2].any()
    assert cleared.joint.seats[:, 2].min() >= 4
    assert missed.scenario.description == "Greens misses the threshold of 5%"
    assert cleared.scenario.chance == pytest.approx(lists.outcome["threshold"][2], abs=0.03)
    assert missed.coalitions["majority"][0] < cleared.coalitions["majority"][0]


def test_there_is_no_what_if_on_a_threshold_that_is_not_there(commons):
    with pytest.raises(InputError, match="no national threshold"):
        commons.given("green=misses")


def test_districts_add_up_to_the_seats(commons):
    districts, outcome = commons.districts, commons.outcome.set_index("party")
    assert districts.groupby("district")["win"].sum().tolist() == pytest.approx([1] * 61, abs=1e-4)
    by_party = districts.groupby("party")["seats"].sum()
    for party in (*PARTIES, "speaker"):
        assert by_party[party] == pytest.approx(outcome.loc[party, "seats"], abs=0.01)
    assert (districts["q10"] <= districts["q90"]).all()
    assert outcome.loc["speaker", ["q025", "q975"]].tolist() == [1, 1]


@pytest.mark.slow
def test_the_districts_are_said_to_lack_the_levelling_seats():
    found = forecast_of(listed(districts=country(6, seats=5), levelling=9), (42, 35, 19), 500)
    assert found.outcome["seats"].sum() - found.districts["seats"].sum() == pytest.approx(9, 1e-3)
    assert any("include 9 levelling seats" in note for note in found.notes)

    assert "Levelling seats, 9 in all" in page(found)


def test_the_tipping_point_is_a_middling_district(commons):
    tipping, red = commons.tipping_points, commons.districts.query("party == 'red'")
    assert tipping["chance"].sum() == pytest.approx(1 - commons.outcome["win"].iloc[-1], abs=0.03)
    rank = red.set_index("district")["win"].rank()
    assert 20 < rank[tipping["race"][0]] < 41


def test_a_saved_parliament_is_whole(commons, tmp_path):
    commons.save(tmp_path / "saved.json")
    loaded = Forecast.load(tmp_path / "saved.json")
    pd.testing.assert_frame_equal(loaded.districts, commons.districts)
    assert loaded.headline == commons.headline


@pytest.mark.slow
def test_a_change_in_seats_is_explained(commons):
    polls = poll_table(42, 35, 19)
    polls.loc[5, ["red", "blue"]] = 46, 31
    after = hustings.forecast(
        commons.election, polls, as_of=AS_OF, draws=4000, parameters="national-starting"
    )
    change = after.change("2027-09-08")
    parts = change.parts.set_index("part")["change"]
    assert parts.sum() == pytest.approx(np.diff(change.headlines)[0])
    assert parts["new_polls"] > 0.5 > 5 * abs(parts["remainder"])


@pytest.mark.slow
def test_the_command_takes_any_coalition(run, lists, tmp_path):
    (tmp_path / "e.toml").write_text(election_toml(lists.election), "utf-8")
    poll_table(44, 46, 5).to_csv(tmp_path / "polls.csv", index=False)
    files = tmp_path / "e.toml", "--polls", tmp_path / "polls.csv"
    _, out, _ = run("forecast", *files, "--as-of", AS_OF, "--coalition", "Blues+Greens", "--json")
    assert [row["coalition"] for row in json.loads(out)["coalitions"]] == ["left", "blue+green"]
