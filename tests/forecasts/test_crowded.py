"""What can be asked of a forecast with more than two candidates, in one round or two."""

import json

import numpy as np
import pandas as pd
import pytest
from campaigns import LOCAL, column, days_before, field, forecast_of, table_of
from simulation import DAY

import hustings
from hustings import InputError
from hustings.elections.schema import Candidate
from hustings.forecasts.rounds import uncounted

POLLS = [{"a": 29 + n % 3, "b": 33 - n % 2, "c": 24 + n % 4, "d": 8} for n in range(12)]
POLLS[3].pop("d"), POLLS[5].pop("a")


@pytest.fixture(scope="module")
def crowded():
    return forecast_of(field(4), table_of(POLLS, firms=list("XYZ") * 4))


@pytest.fixture(scope="module")
def many(crowded):
    return crowded.refitted(draw_count=400_000, seed=1).joint.shares[:, 0]


@pytest.mark.parametrize(
    ("given", "fits"),
    [
        ("national=c", lambda s: s.argmax(axis=1) == 2),
        ("national=d:..7", lambda s: s[:, 3] < 0.07),
        ("national=a+2..4 over b", lambda s: abs(s[:, 0] - s[:, 1] - 0.03) < 0.01),
        (["national=a", "national=c:28.."], lambda s: (s.argmax(axis=1) == 0) & (s[:, 2] > 0.28)),
    ],
)
def test_a_what_if_matches_brute_force(crowded, many, given, fits):
    found, kept = crowded.given(given), many[fits(many)]
    assert found.scenario.chance == pytest.approx(len(kept) / len(many), rel=0.08)
    assert column(found, "share").tolist() == pytest.approx(kept.mean(axis=0), abs=0.001)
    assert fits(found.joint.shares[:, 0]).all()


def test_exact_shares_hold_even_when_all_are_given(crowded):
    found = crowded.given(
        [f"national={key}:{share}" for key, share in zip("abcd", (35, 30, 25, 10), strict=True)]
    )
    assert column(found, "share").tolist() == pytest.approx([0.35, 0.3, 0.25, 0.1], abs=1e-6)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["national=a", "national=b"], "impossible"),
        (["national=a:60..", "national=b:45.."], "nothing for the others"),
        (["national=a+3"], "say over whom"),
        (["runoff=a+b"], "two-round"),
    ],
)
def test_a_what_if_that_cannot_be_is_refused(crowded, given, cause):
    with pytest.raises(InputError, match=cause):
        crowded.given(given)


def test_a_miss_is_against_the_strongest_rival(crowded):
    def lead(forecast):
        return column(forecast, "share")["c"] - column(forecast, "share")["b"]

    assert lead(crowded.given(miss=("c", 0.04))) - lead(crowded) == pytest.approx(0.04, abs=0.006)


@pytest.mark.parametrize("pair", [{}, {"party": "c"}, {"party": "d", "rival": "a"}])
def test_an_explanation_adds_up_for_any_two(crowded, pair):
    found = crowded.explain(**pair)
    shares, (_, party, rival) = column(crowded, "share"), found.contrast
    assert (party, rival) == (pair.get("party", "b"), pair.get("rival", "b" if pair else "a"))
    assert found.parts["margin"].sum() == pytest.approx(shares[party] - shares[rival])
    assert found.parts["logit"].sum() == pytest.approx(found.logit)
    assert abs(found.parts.set_index("part")["margin"]["remainder"]) < 0.005
    sources = crowded.uncertainty(**pair)
    drawn = crowded.joint.shares[:, 0]
    margins = drawn[:, "abcd".index(party)] - drawn[:, "abcd".index(rival)]
    assert np.linalg.norm(sources["sd"]) == pytest.approx(margins.std(), rel=1e-6)
    json.dumps(found.to_dict(), allow_nan=False)


def test_a_polls_weight_is_how_far_it_moves_the_estimate():
    # With no difference between large and small parties, and none between counts, it is exact.
    parameters = LOCAL.replace({"error.tail": 0, "parties.smallness": 0})
    table = table_of(POLLS, n=1e9)
    before = forecast_of(field(4), table, parameters=parameters).explain(party="a", rival="c")
    table.loc[2, ["a", "c"]] *= np.exp([0.005, -0.005])
    after = forecast_of(field(4), table, parameters=parameters).explain(party="a", rival="c")
    weight = before.polls.set_index("id")["weight"][table["id"][2]]
    assert (after.logit - before.logit) / 0.01 == pytest.approx(weight, rel=0.02)


@pytest.mark.slow
def test_a_change_adds_up_and_names_the_polls(crowded):
    change = crowded.change(days_before(4), party="c")
    before, after = change.headlines
    assert after == column(crowded, "win")["c"]
    assert change.parts["change"].sum() == pytest.approx(after - before)
    news = change.new_polls()
    assert len(news) == 3
    assert news["change"].sum() == pytest.approx(
        change.parts.set_index("part")["change"]["new_polls"]
    )
    assert (news["expected"] - news["margin"]).abs().max() < 0.04
    assert "for C" in change.sentences[0]
    json.dumps(change.to_dict("national"), allow_nan=False)


def test_the_trend_ends_at_the_forecast(crowded):
    trend = crowded.trend(step=3)
    assert trend.groupby("date")["share"].sum().to_numpy() == pytest.approx(1)
    last = trend[trend["date"] == pd.Timestamp(DAY)].set_index("party")
    for name in ("share", "q10", "q90"):
        assert (last[name] - column(crowded, name)).abs().max() < 0.002


def test_the_other_tables_have_every_party(crowded):
    assert crowded.draws.columns.tolist()[:4] == [("national", key) for key in "abcd"]
    assert crowded.history(days=4, step=2).groupby("date")["win"].sum().tolist() == pytest.approx(
        [1] * 3
    )
    assert crowded.headline.startswith("Chance of winning: B ")
    assert 0 < crowded.next_poll()["narrows"].max() < 0.2
    assert len(crowded.house_effects) == 3
    json.dumps(crowded.to_dict(), allow_nan=False)


def test_a_referendum_that_needs_sixty_percent():
    table = table_of([{"a": 54, "b": 38.5}] * 4)
    forecast = forecast_of(field(2, counting={"needs": 0.6}), table)
    passes = (forecast.joint.shares[:, 0, 0] > 0.6).mean()
    assert forecast.outcome["win"][0] == pytest.approx(passes, abs=0.01)
    assert 0.1 < passes < 0.35
    assert column(forecast, "win")["a"] > 0.99
    assert forecast.given("national=a").joint.shares[:, 0, 0].min() > 0.6


def two_rounds(first, pairings=(), *, as_of=DAY, other=np.nan, **counting):
    election = field(len(first), counting={"rule": "two-round", **counting})
    tables = [table_of([first] * 8, round=1, other=other)]
    tables += [
        table_of([pairing] * 8, round=2, days_left=2 + n) for n, pairing in enumerate(pairings)
    ]
    return forecast_of(election, pd.concat(tables), as_of)


FIRST = {"a": 36, "b": 25, "c": 23, "d": 12}


@pytest.mark.slow
def test_the_runoffs_polls_decide_the_end_and_the_first_rounds_who_gets_there():
    forecast = two_rounds(FIRST, [{"a": 42, "b": 54}, {"a": 56, "c": 40}])
    rounds, runoffs = (
        forecast.rounds.set_index("party"),
        forecast.runoffs.set_index(["party", "rival"]),
    )
    assert column(forecast, "win")["a"] > 0.99
    assert rounds["runoff"].sum() == pytest.approx(2)
    assert 0.6 < rounds["runoff"]["b"] < 0.9
    assert runoffs["share"]["a", "b"] == pytest.approx(42 / 96, abs=0.012)
    assert runoffs["win"]["a", "c"] > 0.95
    assert forecast.outcome["win"].tolist() == pytest.approx(rounds["win"].tolist())
    assert forecast.outcome.set_index("party")["win"].idxmax() == "b"
    # A candidate who does well in the first round does so in the second.
    drawn = forecast.joint
    meet = (drawn.runoff.pair == [0, 1]).all(axis=1)
    assert np.corrcoef(drawn.shares[meet, 0, 0], drawn.runoff.share[meet])[0, 1] > 0.15
    assert forecast.given("runoff=a+c").outcome["win"][0] > 0.95
    assert forecast.change(days_before(3)).parts["change"].notna().all()


def test_an_upset_in_the_first_round_moves_its_runoff_only_in_part():
    parameters = hustings.load_parameters("national-starting")
    forecast = two_rounds({"a": 27, "b": 23, "c": 17, "d": 15, "e": 15}, [{"a": 58, "c": 42}])
    runoffs = forecast.refitted(parameters=parameters).runoffs.set_index(["party", "rival"])
    assert 0.545 < runoffs["share"]["a", "c"] < 0.58


def test_an_unpolled_runoff_is_wide_and_says_so():
    forecast = two_rounds(FIRST)
    likeliest = forecast.runoffs.iloc[0]
    assert 0.55 < likeliest["win"] < 0.8
    assert likeliest["q90"] - likeliest["q10"] > 0.25
    assert any("nobody has polled" in note for note in forecast.notes)


@pytest.mark.parametrize(("other", "outright"), [(np.nan, True), (0.12, False)])
def test_a_majority_of_all_the_votes_wins_in_the_first_round(other, outright):
    forecast = two_rounds({"a": 47, "b": 24, "c": 14}, [{"a": 45, "b": 52}], other=other)
    assert (forecast.rounds["outright"][0] > 0.9) == outright
    assert (forecast.outcome["win"][0] > 0.9) == outright


@pytest.mark.parametrize("whole", [1, 100])
@pytest.mark.parametrize(
    ("shares", "outright"),
    [([0.56, 0.34, 0.1], 1), ([0.501, 0.35, 0.151], 1), ([0.5, 0.35, 0.151], 0), ([0.5, 0.3], 0)],
)
def test_a_first_rounds_shares_may_round_to_over_the_whole(shares, outright, whole):
    result = {party: whole * share for party, share in zip("abc", shares, strict=False)}
    forecast = two_rounds(FIRST, [{"a": 42, "b": 54}], as_of=days_before(-3), first_round=result)
    assert forecast.rounds["outright"][0] == outright


def test_between_the_rounds_the_firsts_result_is_given():
    pairings, after = [{"a": 42, "b": 54}, {"a": 56, "c": 40}], days_before(-3)
    with pytest.raises(InputError, match="first_round = "):
        two_rounds(FIRST, pairings, as_of=after).outcome  # noqa: B018
    result = {"a": 3500, "b": 2400, "c": 2600, "d": 1500}
    forecast = two_rounds(FIRST, pairings, as_of=after, first_round=result)
    assert column(forecast, "share").tolist() == pytest.approx([0.35, 0.24, 0.26, 0.15])
    assert forecast.runoffs[["party", "rival", "chance"]].to_numpy().tolist() == [["a", "c", 1]]
    assert forecast.outcome["win"][0] > 0.95
    # On the day itself the result is not yet known.
    assert two_rounds(FIRST, pairings, first_round=result).rounds["runoff"][1] > 0.6
    top_two = two_rounds(FIRST, pairings, as_of=after, first_round={"a": 40, "b": 25})
    assert top_two.rounds["outright"].sum() == 0
    assert uncounted(top_two.posterior.priors) == ["c", "d"]
    assert uncounted(forecast.posterior.priors) == []


def test_an_election_can_be_a_dict():
    forecast = hustings.forecast(
        {"name": "x", "date": DAY, "parties": dict.fromkeys("abc", "P")}, as_of=DAY
    )
    assert forecast.races["win"].tolist() == pytest.approx([1 / 3] * 3, abs=0.015)


def test_the_nation_of_a_file_without_races_is_its_one_race(crowded):
    np.testing.assert_allclose(crowded.joint.shares[:, 1], crowded.joint.shares[:, 0], atol=1e-12)


@pytest.mark.slow
def test_one_states_primary_leaves_out_the_national_polls():
    parties = {name.lower(): {"candidate": name} for name in ("Alder", "Beech", "Cole")}
    election = {"name": "x", "kind": "primary", "date": "2028-02-07", "parties": parties}
    election["races"] = {"IA": {"name": "Iowa"}}
    shares = {"Alder": [20, 45], "Beech": [45, 20], "Cole": 25}
    rows = pd.DataFrame(
        {"pollster": ["A", "B"], "end": "2028-02-04", "state": ["IA", "US"]} | shares
    )
    both, own = (hustings.forecast(election, t, as_of="2028-02-06") for t in (rows, rows[:1]))
    assert both.races["share"].tolist() == pytest.approx(own.races["share"].tolist())
    with pytest.raises(InputError, match="marked as national"):
        hustings.forecast(election, rows[1:], as_of="2028-02-06")


@pytest.mark.slow
def test_an_average_of_many_gives_the_odd_figure_of_an_outlier():
    rows = pd.DataFrame({"pollster": list("ABCDEFGHIJ"), "end": "2024-10-20", "n": 2000})
    rows = rows.assign(Alder=[40] * 9 + [33], Beech=[40] * 9 + [33], Cole=[10] * 9 + [30])
    notes = hustings.average(rows, ["Alder", "Beech", "Cole"]).notes
    assert any("(Cole 30)" in note for note in notes)


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("Anne Le Goff", "Le Goff"),
        ("Le Goff", "Le Goff"),
        ("Ute von der Au Jr.", "von der Au"),
        ("Van Alder", "Alder"),
    ],
)
def test_a_headline_keeps_a_surnames_particles(name, label):
    assert Candidate(name=name).label == label
