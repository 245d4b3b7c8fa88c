import datetime as dt
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from simulation import DAY, invent_election, simulate

import hustings
from hustings import Election, Forecast, InputError
from hustings.elections import builtin_names
from hustings.forecasts import Draws, exports

PARAMETERS = hustings.load_parameters("starting")


@pytest.fixture(scope="module")
def base():
    """Twelve polled races, a whole made of two of them, and a settled race."""
    plain = invent_election(seed=3)
    table, _ = simulate(plain, PARAMETERS, polls=150, days=(20, 80), seed=1)
    document = plain.model_dump()
    document["races"] |= {
        "W": {"name": "Whole", "parts": ["R4", "R5"], "seats": 2},
        "S": {"name": "Safe", "settled": "dem", "weight": 0.5, "prior": {"share": 0.9, "sd": 0.01}},
    }
    election = Election.model_validate(document)
    return hustings.forecast(election, table, as_of=DAY, parameters=PARAMETERS)


@pytest.fixture(scope="module")
def many(base):
    return replace(base, draw_count=400_000, seed=5)


def first(forecast, column):
    races = forecast.races
    return races[races["party"] == forecast.election.sides[0]].set_index("race")[column]


def closest(forecast, count=1):
    return list(
        (first(forecast, "win").drop(["US", "W"], errors="ignore") - 0.5)
        .abs()
        .nsmallest(count)
        .index
    )


@pytest.mark.slow
def test_the_law_of_total_probability(base):
    (race,) = closest(base)
    nation = base.draws["US"].quantile([0.2, 0.7]).tolist()
    partitions = [
        [{race: "dem"}, {race: "rep"}],
        [{"US": ends} for ends in ((None, nation[0]), tuple(nation), (nation[1], None))],
        ["miss=rep:2..", "miss=rep:-1..2", "miss=dem:1.."],
    ]
    for partition in partitions:
        parts = [base.given(part) for part in partition]
        chances = np.array([part.scenario.chance for part in parts])
        assert chances.sum() == pytest.approx(1, abs=0.004)
        for column, error in (("win", 0.012), ("share", 0.001)):
            total = chances @ np.array([first(part, column) for part in parts]) / chances.sum()
            assert total == pytest.approx(first(base, column).to_numpy(), abs=error)
        wins = [part.outcome["win"][0] for part in parts]
        assert chances @ wins == pytest.approx(base.outcome["win"][0], abs=0.015)


@pytest.mark.parametrize("races", [["R0"], ["R0", "R7", "US"], ["R4", "R5", "W"], ["W", "US"]])
def test_ranges_match_brute_force(base, many, races):
    draws = many.draws
    levels = [(0.6, 0.999), (0.05, 0.7), (0.45, 0.8)]
    ranges = {r: tuple(draws[r].quantile(list(q))) for r, q in zip(races, levels, strict=False)}
    kept = draws[np.all([draws[r].between(*ends) for r, ends in ranges.items()], axis=0)]
    found, error = base.given(ranges), np.sqrt(1 / len(kept) + 1 / base.draw_count)
    assert found.scenario.chance == pytest.approx(len(kept) / len(draws), rel=4 * error)
    assert first(found, "win").to_numpy() == pytest.approx((kept > 0.5).mean(), abs=2 * error)
    assert ((first(found, "share") - kept.mean()).abs() <= 4 * error * kept.std() + 1e-12).all()
    assert first(found, "sd").to_numpy() == pytest.approx(kept.std(), rel=5 * error, abs=1e-12)


def test_winners_match_brute_force_in_every_table(base, many):
    one, other = closest(base, 2)
    found = base.given({one: "Red", other: "Blues"})
    codes = list(base.draws)
    shares = many.joint.shares[..., 0]
    fits = (shares[:, codes.index(one)] < 0.5) & (shares[:, codes.index(other)] > 0.5)
    brute = replace(base, draw_count=int(fits.sum()))
    free = many.posterior.geometry.free
    vars(brute)["joint"] = Draws.of(many.joint.priors, many.joint.ratios[fits][:, free], 0)
    assert found.scenario.chance == pytest.approx(fits.mean(), rel=0.025)
    assert found.outcome["win"].to_numpy() == pytest.approx(brute.outcome["win"], abs=0.02)
    assert found.split == pytest.approx(brute.split, abs=0.015)
    for table, keys in (("seats", ["party", "seats"]), ("tipping_points", ["race"])):
        ours, theirs = (getattr(f, table).set_index(keys)["chance"] for f in (found, brute))
        assert ours.sub(theirs, fill_value=0).abs().max() < 0.02
    assert first(found, "win")[[one, other]].tolist() == [0, 1]


@pytest.mark.parametrize("race", ["R2", "W", "US"])
def test_an_exact_share_is_the_limit_of_a_range(base, many, race):
    draws = many.draws
    share = draws[race].quantile(0.85)
    near = draws[(draws[race] - share).abs() < 0.001]
    found = base.given({race: ("rep", 1 - share)})
    assert found.draws[race].to_numpy() == pytest.approx(share, abs=1e-12)
    assert (first(found, "share") - near.mean()).abs().max() < 0.0015
    assert found.scenario.chance == pytest.approx(0.15, abs=0.006)
    assert "or something further out" in found.scenario.sentence


def test_an_exact_national_share_is_still_the_sum_of_its_races(base):
    draws = base.given({"US": 0.55, "W": (0.3, 0.7)}).draws
    weights = pd.Series({code: race.weight for code, race in base.election.races.items()}).dropna()
    total = draws[weights.index] @ weights / weights.sum()
    assert total.to_numpy() == pytest.approx(0.55, abs=1e-8)


def test_an_exact_tie_is_a_toss_of_a_coin(base):
    assert first(base.given({"US": 0.5, "R0": 0.5}), "win")[["US", "R0"]].tolist() == [0.5, 0.5]


def test_one_in_a_million_matches_quadrature(base):
    opinion = base.posterior.opinion
    edge = opinion.quantiles([1e-6])[0, 0]
    found = base.given({"R0": (None, special.expit(edge))})
    assert found.scenario.chance == pytest.approx(1e-6, rel=1e-6)
    assert "about 1 in 1,000,000" in found.scenario.sentence
    assert any("rarer than past elections" in note for note in found.notes)
    points = np.linspace(edge - 1.5, edge, 3001)[:, None]
    means, covariances = opinion.means, opinion.covariances
    heights = opinion.weights * stats.norm.pdf(points, means[:, 0], opinion.sds[:, 0])
    for other in range(1, 12):
        slope = covariances[:, 0, other] / covariances[:, 0, 0]
        centre = means[:, other] + slope * (points - means[:, 0])
        sd = np.sqrt(covariances[:, other, other] - slope * covariances[:, 0, other])
        win = (heights * special.ndtr(centre / sd)).sum() / heights.sum()
        assert first(found, "win").iloc[other] == pytest.approx(win, abs=0.012)
        mean = (heights * centre).sum() / heights.sum()
        assert special.logit(found.draws[f"R{other}"]).mean() == pytest.approx(mean, abs=0.004)


def test_a_miss_moves_the_result_point_for_point_when_polls_are_all_that_is_known():
    election = invent_election(1, partition=False)
    table = pd.DataFrame({"pollster": [f"Firm {n}" for n in range(200)]}).assign(
        race="R0", start=str(DAY - dt.timedelta(1)), end=str(DAY), n=5000, dem=0.48, rep=0.48
    )
    parameters = PARAMETERS.replace({"error.tail": 0, "polling.mode": 0})
    polled = hustings.forecast(election, table, as_of=DAY, parameters=parameters).polls_only()
    for party, margin in (("rep", -0.03), ("Ada Blue", 0.03)):
        found = polled.given(miss=(party, 0.03))
        assert 2 * first(found, "share")["R0"] - 1 == pytest.approx(margin, abs=0.0005)
        assert first(found, "sd")["R0"] < first(polled, "sd")["R0"] / 5
    error = parameters.error
    sd = np.linalg.norm([error.national, error.similar, error.race]) / 2
    assert found.scenario.chance == pytest.approx(stats.norm.sf(0.03 / sd), abs=0.003)


def test_chaining_is_the_same_as_giving_all_at_once(base):
    chained = base.given({"R1": "rep"}).given(miss={"dem": (0.01, None)}).given("US=dem:..55")
    at_once = base.given(["R1=rep", "miss=dem:1..", "US=dem:..55"])
    assert np.array_equal(chained.joint.ratios, at_once.joint.ratios)
    assert chained.unconditioned is base
    assert base.given({}) is base
    assert base.scenario is None


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["R0=dem", "R0=rep"], "R0 goes to Blue, and R0 goes to Red"),
        (["R0=dem:50", "R0=dem"], "impossible"),
        (["R0=dem:40..45", "R0=dem:45..50"], "impossible"),
        (["R0=dem:52", "R0=rep:52"], "impossible"),
        (["miss=dem:2", "miss=rep:2"], "impossible"),
        (["R4=dem", "R5=dem", "W=rep"], "leave Blue with over 50%"),
        (["R4=dem:50", "R5=dem:56", "W=dem:53"], "leave Blue with 51%"),
        (["S=rep"], "settled for Blue"),
        (["S=dem:70"], "settled for Blue"),
        (["US=dem:0.5%"], "leave Blue with over 0.7463%"),
        ([*(f"R{n}=dem" for n in range(12)), "US=rep"], "the national vote goes to Red"),
        (["W=dem", *(f"R{n}=dem" for n in range(12) if n not in (4, 5)), "US=rep"], "make up"),
        (["R4=dem", "R5=dem", "W=dem:..50.0001"], "all but impossible"),
    ],
)
def test_the_impossible_is_refused(base, given, cause):
    with pytest.raises(InputError, match=cause):
        base.given(given)


def test_what_is_certain_changes_nothing(base):
    found = base.given({"S": "dem"})
    assert found.scenario.chance == pytest.approx(1)
    assert first(found, "win").to_numpy() == pytest.approx(first(base, "win"), abs=0.015)
    implied = base.given(["R4=dem:50", "R5=dem:56", "W=dem:51"])
    assert implied.draws["W"].to_numpy() == pytest.approx(0.51)


def test_a_miss_needs_polls(base):
    with pytest.raises(InputError, match="no polls"):
        base.fundamentals_only().given(miss=("rep", 0.03))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["us-president-2028", "us-house-2026"])
def test_every_race_can_be_given(name):
    base = hustings.forecast(name, hustings.Polls.none(name), as_of="2026-10-01", draws=1000)
    result = base.draws.iloc[0]
    winners = {race: "dem" if share > 0.5 else "rep" for race, share in result.items()}
    found = base.given(winners)
    assert ((found.draws > 0.5) == (result > 0.5)).all(axis=None)
    assert len(found.seats) == 2
    assert found.scenario.effective_draws > 800


@pytest.mark.parametrize(
    "ask", ["trend", "history", "explain", "change", "uncertainty", "next_poll", "top_polls"]
)
def test_what_cannot_reflect_a_what_if_says_so(base, ask):
    with pytest.raises(InputError, match=f"unconditioned.{ask}"):
        getattr(base.given({"R0": "rep"}), ask)()


def test_a_what_if_survives_other_changes(base):
    found = base.given({"R0": "rep"})
    for other in (found.without(pollsters=["Firm 1"]), found.polls_only()):
        assert first(other, "win")["R0"] == 0
        assert other.scenario.chance == pytest.approx(1 - first(other.unconditioned, "win")["R0"])
        assert other.scenario.chance != pytest.approx(found.scenario.chance)


@pytest.mark.slow
def test_saving_and_exports_keep_the_what_if(base, tmp_path):
    found = base.given({"R0": "rep", "US": 0.51}, miss=("rep", (None, 0.02)))
    found.save(tmp_path / "saved.json")
    loaded = Forecast.load(tmp_path)
    assert loaded.scenario == found.scenario
    assert np.array_equal(loaded.joint.ratios, found.joint.ratios)
    assert json.loads(exports.json_text(loaded)) == found.to_dict()
    assert found.to_dict()["scenario"]["sentence"] == found.scenario.sentence
    pd.testing.assert_frame_equal(loaded.unconditioned.races, base.races)
    assert {"trend.csv", "trend_without_what_if.csv"} & set(exports.tables(found)) == {
        "trend_without_what_if.csv"
    }
    assert "R0 goes to Red" in repr(found)
    assert "R0 goes to Red" in found._repr_html_()


def worst_backfire(base, races):
    """The furthest that giving a party a race lowers its chance in another, in standard errors."""
    before, worst = first(base, "win"), 0.0
    error = np.sqrt((2 * before * (1 - before) + 2 / base.draw_count) / base.draw_count)
    for race in races:
        for party, sign in zip(base.election.main_parties, (1, -1), strict=True):
            after = first(base.given({race: party}), "win")
            worst = max(worst, (sign * (before - after) / error).max())
    return worst


@pytest.mark.parametrize(
    "name",
    [name for name in builtin_names() if name[:3] == "us-" and name[-4:] in ("2018", "2020")],
)
def test_giving_a_party_a_race_never_hurts_it_elsewhere(name, data_folder):
    base = hustings.forecast(name, draws=4000)
    assert worst_backfire(base, closest(base, 1 if "house" in name else 3)) < 4
