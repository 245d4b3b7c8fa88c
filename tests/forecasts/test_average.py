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


@pytest.mark.slow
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


@pytest.mark.slow
def test_one_poll_is_its_own_average():
    table = campaign(lambda day: 0.4 + 0 * day, count=1)
    last = hustings.average(table, ["Okafor", "Lindqvist"]).trend.iloc[-1]
    assert last["first"] == pytest.approx(table.Okafor[0] / 100, abs=0.003)


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_lone_landslide_is_taken_at_its_word():
    result = hustings.average(few(("Ash", 600, 95, 2)), ["Okafor", "Lindqvist"])
    last = result.trend.iloc[-1]
    assert (last["first"], last["second"]) == pytest.approx((0.95, 0.02), abs=0.003)
    assert last["low"] > 0.88
    assert result.notes == ()


@pytest.mark.slow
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


@pytest.mark.slow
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


NAMES = ["Ash", "Birch", "Cedar", "Damson", "Elm"]


def crowded(seed, *, undecided=0.4, ragged=0.25, count=25):
    """Ash leads every poll by a sixth or more. Polls differ in their undecided and ballots."""
    rng = np.random.default_rng(seed)
    shares = rng.dirichlet([60, 55, 30, 12, 3], count)
    shares[:, 0] = shares[:, 1:].max(axis=1) * rng.uniform(1.17, 1.4, count)
    shares[:, 2:][rng.random((count, 3)) < ragged] = np.nan
    shares *= ((1 - undecided * rng.random(count)) / np.nansum(shares, axis=1))[:, None]
    dates = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.permutation(90)[:count], unit="D")
    firms = {"pollster": rng.choice(list("PQRS"), count), "date": dates}
    about = pd.DataFrame(firms | {"n": rng.integers(300, 2000, count)})
    return about.join(pd.DataFrame((100 * shares).round(1), columns=NAMES))


def by_day(table, names, **options):
    shares = hustings.average(table, names, **options).shares
    return shares.pivot(index="date", columns="candidate", values="share")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_whoever_leads_every_poll_leads_the_average(seed):
    assert (by_day(crowded(seed), NAMES).idxmax(axis=1) == "Ash").all()


@pytest.mark.slow
def test_a_rival_seen_mostly_in_head_to_heads_does_not_overtake():
    table = crowded(0, undecided=0.1, ragged=0)
    duels = table.index % 4 == 0
    table.loc[duels, NAMES] = [54, 44, np.nan, np.nan, np.nan]
    table.loc[~duels & (table.index > 3), "Birch"] = np.nan
    assert by_day(table, NAMES).iloc[-1].idxmax() == "Ash"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_an_average_does_not_depend_on_the_rivals_named(seed):
    table = crowded(seed)
    duels = table[::3].assign(Ash=52.0, Birch=41.0, Cedar=np.nan, Damson=np.nan, Elm=np.nan)
    table = pd.concat([table, duels])
    everyone = by_day(table, NAMES)
    for pair in (["Birch", "Ash"], ["Damson", "Cedar"]):
        np.testing.assert_allclose(by_day(table, pair)[pair].iloc[-30:], everyone[pair].iloc[-30:])


@pytest.mark.slow
def test_the_undecided_do_not_change_who_leads():
    table = few(*[(firm, 1000, 0, 0) for firm in "PQRSTU"]).assign(
        date=pd.date_range("2021-03-01", periods=6, freq="3D"),
        Okafor=[22, 45, 21, 41, 20, 33],
        Lindqvist=[16, 44, 14, 39, 15, 31],
    )
    assert (hustings.average(table, ["Okafor", "Lindqvist"]).trend["margin"] > 0).all()


@pytest.mark.slow
def test_another_matchup_is_left_out():
    table = few(("Ash", 600, 50, 45), ("Elm", 600, None, 60)).assign(Moreau=[None, 35])
    assert hustings.average(table, ["Okafor", "Lindqvist"]).polls.table["second"].tolist() == [0.45]
    assert hustings.average(table, ["Moreau", "Lindqvist"]).polls.table["second"].tolist() == [0.6]


@pytest.mark.slow
@pytest.mark.parametrize(("asked", "taken", "share"), [(None, "first", 0.26), (2, "second", 0.54)])
def test_one_round_is_taken_and_named(asked, taken, share):
    table = few(("Ash", 600, 26, 29), ("Ash", 600, 54, 46)).assign(round=[1, 2])
    result = hustings.average(table, ["Okafor", "Lindqvist"], round=asked)
    assert result.trend["first"].iloc[-1] == pytest.approx(share, abs=0.002)
    assert f"polls of the {taken} round" in result.notes[0]


def test_approval_and_the_keys_of_the_json():
    table = few(("Ash", 600, 41, 52)).set_axis(
        ["pollster", "n", "Approve", "Disapprove", "date"], axis=1
    )
    table = table.assign(Unsure=7)
    two = hustings.average(table, ["Approve", "Disapprove"]).to_dict()
    assert list(two) == ["race", "as_of", "candidates", "polls", "average", "trend", "notes"]
    three = hustings.average(table, ["Approve", "Disapprove", "Unsure"]).to_dict()
    assert [(each["candidate"], round(each["share"], 2)) for each in three["shares"]] == [
        ("Disapprove", 0.52),
        ("Approve", 0.41),
        ("Unsure", 0.07),
    ]


def test_a_name_that_no_poll_lists_is_refused():
    with pytest.raises(hustings.InputError, match=r"lists 'Lindquist'.*found are: Lindqvist"):
        hustings.average(few(("Ash", 600, 50, 45)), ["Okafor", "Lindquist"])
