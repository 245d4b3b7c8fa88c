import numpy as np
import pandas as pd
import pytest

import hustings


def campaign(lead, count=200, seed=0):
    """Polls of 1,000, one a day, by five firms whose tilts cancel. A tenth are undecided."""
    rng, day = np.random.default_rng(seed), np.arange(count)
    share = 0.5 + (lead(day) + 0.01 * (day % 5 - 2)) / 1.8
    first = rng.binomial(900, share) / 10
    dates = pd.Timestamp("2021-01-01") + pd.to_timedelta(day, unit="D")
    firms = np.array(["Ash", "Birch", "Cedar", "Damson", "Elm"])[day % 5]
    return pd.DataFrame(
        {"pollster": firms, "date": dates, "n": 1000, "Okafor": first, "Lindqvist": 90 - first}
    )


@pytest.mark.parametrize(
    "lead", [lambda day: 0.05 + 0 * day, lambda day: 0.25 * np.sin(day / 25)], ids=["calm", "wild"]
)
def test_the_average_follows_the_truth_within_its_band(lead):
    result = hustings.average(campaign(lead), ["Okafor", "Lindqvist"])
    trend, truth = result.trend, lead(np.arange(200))
    assert np.sqrt(((trend.margin - truth) ** 2).mean()) < 0.016
    assert ((trend.low < truth) & (truth < trend.high)).mean() > 0.9
    np.testing.assert_allclose(trend["first"] + trend["second"], 0.9)
    effects = result.house_effects.set_index("pollster").effect
    assert effects["Elm"] - effects["Ash"] > 0.015


def test_one_poll_is_its_own_average():
    table = campaign(lambda day: 0.4 + 0 * day, count=1)
    last = hustings.average(table, ["Okafor", "Lindqvist"]).trend.iloc[-1]
    assert last["first"] == pytest.approx(table.Okafor[0] / 100, abs=0.003)


def test_a_race_is_chosen_from_several():
    tables = [
        campaign(lambda day, lead=lead: lead + 0 * day, count=30).assign(state=state)
        for state, lead in (("Ohio", 0.1), ("Iowa", -0.1))
    ]
    names, both = ["Okafor", "Lindqvist"], pd.concat(tables)
    chosen, alone = hustings.average(both, names, race="ia"), hustings.average(tables[1], names)
    assert chosen.race == alone.race == "Iowa"
    pd.testing.assert_frame_equal(chosen.trend, alone.trend)
    with pytest.raises(hustings.InputError, match=r"several races \(IA, OH\).*--race"):
        hustings.average(both, names)


def test_a_long_file_with_parties(data_folder):
    file = data_folder / "polls/president_2020_long.csv"
    result = hustings.average(file, ["Biden", "Trump"], race="Pennsylvania")
    assert 0.04 < result.trend.margin.iloc[-1] < 0.09


def few(*rows, race=None):
    table = pd.DataFrame(rows, columns=["pollster", "n", "Okafor", "Lindqvist"])
    table = table.assign(date="2021-03-01")
    return table if race is None else table.assign(race=race)


def test_a_lone_landslide_is_taken_at_its_word():
    result = hustings.average(few(("Ash", 600, 95, 2)), ["Okafor", "Lindqvist"])
    last = result.trend.iloc[-1]
    assert (last["first"], last["second"]) == pytest.approx((0.95, 0.02), abs=0.003)
    assert last["low"] > 0.88
    assert result.notes == ()


def test_a_tiny_poll_does_not_set_how_many_are_undecided():
    table = few(("Ash", 20, 20, 20), ("Elm", 5000, 50, 45))
    last = hustings.average(table, ["Okafor", "Lindqvist"]).trend.iloc[-1]
    assert (last["first"], last["second"]) == pytest.approx((0.5, 0.45), abs=0.005)


def test_a_state_is_not_picked_over_a_race_of_another_kind():
    table = few(("Ash", 600, 60, 30), ("Elm", 600, 30, 60), race=["Springfield", "Ohio"])
    with pytest.raises(hustings.InputError, match=r"several races \(OH, \.\.\.\).*--race"):
        hustings.average(table, ["Okafor", "Lindqvist"])


def test_a_date_years_after_the_polls_is_refused():
    with pytest.raises(hustings.InputError, match="Check its year"):
        hustings.average(few(("Ash", 600, 50, 45)), ["Okafor", "Lindqvist"], as_of="9021-03-01")


def test_the_readers_options_are_taken():
    table = pd.DataFrame(
        [("AR", "03/04", 12, 50, 40), ("Elm", "03/04", 12, 90, 80)],
        columns=["Who", "date", "n", "Left", "Lindqvist"],
    )
    result = hustings.average(
        table,
        ["Okafor", "Lindqvist"],
        columns={"pollster": "Who", "okafor": "Left"},
        ignore=["n"],
        day_first=True,
        year=2021,
        aliases={"Ash Research": ["AR"]},
        skip_bad=True,
    )
    (poll,) = result.polls.table.to_dict("records")
    assert (poll["pollster"], poll["first"]) == ("Ash Research", 0.5)
    assert poll["end"] == pd.Timestamp("2021-04-03")
    assert np.isnan(poll["n"])
