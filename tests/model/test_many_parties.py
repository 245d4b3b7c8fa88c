"""The model with more than two parties."""

import numpy as np
import pandas as pd
import pytest
from campaigns import LOCAL, NAMES, START, column, days_before, field, forecast_of, table_of
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg, special, stats
from simulation import DAY

import hustings
from hustings.model import solve

GAUSSIAN = LOCAL.replace({"error.tail": 0, "polling.frequent": 0, "polling.stale": 0})
percentages = st.lists(st.integers(1, 40), min_size=3, max_size=7).map(
    lambda sizes: dict(zip(NAMES, 92 * np.array(sizes) / sum(sizes), strict=False))
)


def test_five_parties_and_ragged_ballots_equal_a_dense_solve():
    """The dense model has a strength for every party, and takes a poll against its first."""
    random, keys = np.random.default_rng(0), list("abcde")
    standing = {"N": keys, "S": list("abce"), "E": list("abd"), "W": list("ac")}
    races = {
        code: {"parties": own, "region": "x" if code in "NS" else "y", "state": code}
        for code, own in standing.items()
    }
    parties = {key: {"name": key, "last": 0.2} for key in keys}
    election = field(
        0,
        parties=parties,
        races=races,
        national={"prior": {"share": dict.fromkeys(keys, 0.2), "sd": 0.03}},
    )
    parameters = GAUSSIAN.replace(
        {"walk.campaign": 2, "polling.undecided": 0, "parties.smallness": 0.4}
    )
    rows = []
    for race in random.choice(list(standing), 70):
        own = standing[race]
        shares = 95 * random.dirichlet(60 * np.arange(len(own), 0, -1))
        listed = random.permutation(len(own))[: random.integers(2, len(own) + 1)]
        rows.append((race, {own[place]: shares[place] for place in listed}))
    table = table_of(
        [shares for _, shares in rows], firms=[f"F{n}" for n in random.integers(6, size=70)]
    )
    # Whole weeks lie on every walk's grid.
    left = 7 * (1 + np.arange(70) % 8)
    table = table.assign(
        race=[race for race, _ in rows], start=pd.Timestamp(DAY) - pd.to_timedelta(left, "D")
    )
    table["end"] = table["start"]
    posterior = solve(election, table, parameters, DAY)

    levels, fitted = posterior.priors.parties.levels, parameters.polling
    top = np.sort(levels)[:, -2:]
    scale = ((levels + 0.01) / 0.51) ** -0.4
    scale /= np.sqrt((((top / top.sum(1, keepdims=True) + 0.01) / 0.51) ** -0.8).mean(1))[:, None]
    scale[3] = 1
    race, party = np.divmod(np.arange(20), 5)
    same_party, same_race = party[:, None] == party, race[:, None] == race
    shared = same_party * np.outer(scale[4, party], scale[4, party]) / 2
    own = same_party * same_race * scale[race, party] ** 2 / 2
    alike = 0.5 * (race[:, None] // 2 == race // 2) + 0.5

    def between(spread):
        return (spread.national**2 + spread.similar**2 * alike) * shared + spread.race**2 * own

    prior = between(parameters.fundamentals) + 0.6**2 * own + 0.05**2 * shared
    poll, answer = np.nonzero(table[keys].notna().to_numpy())
    cell = 5 * pd.Index(list(standing)).get_indexer(table["race"])[poll] + answer
    both, firm = np.ix_(cell, cell), table["pollster"].to_numpy()[poll]
    clock = (left + 3 * np.minimum(left, 21))[poll]
    total = (prior + between(parameters.error))[both]
    total += between(parameters.walk)[both] * np.minimum.outer(clock, clock)
    total += (firm[:, None] == firm) * (fitted.house**2 * shared + fitted.house_race**2 * own)[both]
    counts = 1000 * table[keys].to_numpy()[poll, answer] + 0.5
    copies = table.groupby(["race", "pollster", "end"])["n"].transform("size").to_numpy()[poll]
    noise = (1 / counts + fitted.noise**2 * own.diagonal()[cell]) * copies
    total += np.diag(noise / posterior.observations.trust[poll, answer])
    ratios = linalg.block_diag(*(np.eye(m)[1:] - np.eye(m)[0] for m in np.bincount(poll)))
    total, values = ratios @ total @ ratios.T, ratios @ np.log(counts)
    gain = linalg.solve(total, ratios @ prior[cell]).T

    ballots, close = posterior.ballots, {"atol": 1e-8, "rtol": 0}
    read = ballots.ratios(np.eye(25).reshape(5, 5, 25))[ballots.race < 4, :20]
    found = posterior.opinion.select(np.flatnonzero(ballots.race < 4))
    centring = posterior.centring[ballots.race < 4]
    np.testing.assert_allclose(found.mean - centring, read @ gain @ values, **close)
    expected = read @ (prior - gain @ ratios @ prior[cell]) @ read.T
    np.testing.assert_allclose(found.covariance, expected, **close)
    assert posterior.log_likelihood == pytest.approx(
        stats.multivariate_normal(cov=total).logpdf(values), abs=1e-7
    )


def simulated(count, random):
    """Multinomial polls of a race whose shares move as the manual says, and its result."""
    walk, error, polling = GAUSSIAN.walk, GAUSSIAN.error, GAUSSIAN.polling
    truth = random.dirichlet(np.full(count, 2.0)) * 0.9 + 0.1 / count
    top = np.sort(truth)[-2:] / np.sort(truth)[-2:].sum()
    scale = ((truth + 0.01) / ((top + 0.01) ** -1).mean() ** -1) ** -0.5 / np.sqrt(2)

    def shocks(sd, *shape):
        return sd * scale * random.standard_normal((*shape, count))

    days, firm = np.arange(1, 25), random.integers(6, size=24)
    common = np.sqrt(error.variance)
    logs = np.log(truth) + shocks(common) + shocks(np.sqrt(walk.variance), 24).cumsum(axis=0)
    logs += shocks(np.hypot(polling.house, polling.house_race), 6)[firm] + shocks(polling.noise, 24)
    polls = random.multinomial(950, special.softmax(logs, axis=1)) / 10
    polls = [dict(zip(NAMES, each, strict=False)) for each in polls]
    return table_of(polls, firms=[f"F{n}" for n in firm], days_left=days[0]), truth


@pytest.mark.slow
@pytest.mark.parametrize("count", [3, 6, 12])
def test_intervals_cover_at_their_rates(count):
    random, election, held = np.random.default_rng(count), field(count), []
    for _ in range(480 // count):
        table, truth = simulated(count, random)
        draws = forecast_of(election, table, parameters=GAUSSIAN, draw_count=1000).joint.shares[
            :, 0
        ]
        held.append(abs((draws < truth).mean(axis=0) - 0.5)[:, None] < [0.25, 0.4, 0.475])
    rates = np.mean(held, axis=1)
    assert (abs(rates.mean(axis=0) - [0.5, 0.8, 0.95]) < 3 * stats.sem(rates)).all()


@pytest.mark.slow
@settings(max_examples=10)
@given(percentages, st.randoms(use_true_random=False))
def test_the_order_of_parties_changes_nothing(shares, random):
    keys = list(shares)
    parties = {
        key: {"name": key, "last": shares[key] / 130, "bloc": "xy"[place % 2]}
        for place, key in enumerate(keys)
    }
    polls = [
        {
            key: share + (place + day) % 3
            for place, (key, share) in enumerate(shares.items())
            if place != day
        }
        for day in range(6)
    ]
    parameters, found = LOCAL.replace({"parties.bloc": 0.6, "error.size_slope": 0.05}), []
    for order in (keys, random.sample(keys, len(keys))):
        election = field(0, parties={key: parties[key] for key in order})
        posterior = solve(election, table_of(polls, sponsor="b"), parameters, DAY)
        places = np.array([order.index(key) for key in keys])
        rows = posterior.ballots.contrasts(0 * places[1:], places[1:], places[:-1])
        found.append(
            np.append(rows @ posterior.opinion.mean, rows @ posterior.opinion.covariance @ rows.T)
        )
    np.testing.assert_allclose(*found, atol=1e-9)


@pytest.mark.slow
@settings(max_examples=10)
@given(percentages, st.sampled_from([1, 200]))
def test_chances_and_shares_sum_to_one_and_follow_the_polls(shares, days_left):
    forecast = forecast_of(
        field(len(shares)), table_of([shares] * 8, days_left=days_left), draw_count=4000
    )
    assert forecast.races[["win", "share"]].sum().tolist() == pytest.approx([1, 1])
    assert forecast.outcome["win"].tolist() == pytest.approx(forecast.races["win"].tolist())
    polled = pd.Series(shares) / 92
    assert (column(forecast, "share") - polled).abs().max() < (0.012 if days_left == 1 else 0.04)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "shares", [{"a": 48, "b": 45}, {"a": 64, "b": 30}, {"a": 36, "b": 33, "c": 25}]
)
@pytest.mark.parametrize("figure", [0, np.nan])
def test_a_candidate_without_support_changes_almost_nothing(shares, figure):
    extra = NAMES[len(shares)]
    without, with_ = (
        forecast_of(field(len(polled)), table_of([polled] * 6)).races.set_index("party")
        for polled in (shares, shares | {extra: figure})
    )
    assert with_.loc[extra, "win"] < 0.001
    assert with_.loc[extra, "share"] < (0.002 if figure == 0 else 0.015)
    gaps = (with_[["win", "share", "sd"]] - without[["win", "share", "sd"]]).abs().max()
    assert gaps["win"] < 0.02
    assert gaps["share"] < (0.002 if figure == 0 else 0.01)
    assert gaps["sd"] < (0.002 if figure == 0 else 0.004)


@pytest.mark.parametrize("shares", [{"a": 50, "b": 45}, {"a": 38, "b": 34, "c": 23}])
def test_undecided_voters_widen_and_never_change_who_leads(shares):
    found = [
        forecast_of(
            field(len(shares)),
            table_of([{key: part * share for key, share in shares.items()}] * 6, n=1000 / part),
        )
        for part in (1, 0.6, 0.3)
    ]
    for name, sign in (("sd", 1), ("win", -1)):
        assert (sign * np.diff([column(each, name)["a"] for each in found]) > 0).all()
    leads = [each.explain(party="a", rival="b").logit for each in found]
    assert leads == pytest.approx([leads[0]] * 3, abs=1e-3)


def test_the_undecided_are_not_extrapolated_away():
    """The lead shrinks as more decide, but the leader is ahead in every poll."""
    polls = [{"a": 22, "b": 15}, {"a": 30, "b": 29}, {"a": 21, "b": 14}, {"a": 28, "b": 26}]
    assert 0.5 < column(forecast_of(field(2), table_of(polls)), "share")["a"] < 0.6


def test_a_withdrawal_gives_the_support_to_the_others_from_its_date():
    parties = {"a": "A", "b": "B", "c": {"name": "C", "withdrew": days_before(5)}}
    election, table = (
        field(0, parties=parties),
        table_of([{"a": 40, "b": 32, "c": 24}] * 6, days_left=8),
    )
    before, after = (forecast_of(election, table, days_before(days)) for days in (6, 5))
    assert column(before, "share")["c"] == pytest.approx(0.25, abs=0.01)
    assert column(after, "share").to_dict() == pytest.approx({"a": 40 / 72, "b": 32 / 72}, abs=0.01)
    plain = forecast_of(field(2), table_of([{"a": 53.3, "b": 42.7}] * 6, days_left=8))
    assert column(after, "sd")["a"] > 1.4 * column(plain, "sd")["a"]
    # Polls of the new ballot then settle where the support went.
    later = pd.concat([table, table_of([{"a": 45, "b": 52}] * 3, firms=list("XYZ"))])
    assert column(forecast_of(election, later), "share")["b"] > 0.52
    change = after.change(before)
    assert change.parts.set_index("part")["change"].abs().idxmax() == "time"


def senate(**montana):
    races = {
        code: {"lean": lean}
        for code, lean in zip("ABCDM", (0.5, 0.48, 0.55, 0.4, 0.4), strict=True)
    }
    races["M"] |= montana
    parties = {"dem": "Blues", "rep": "Reds"} | ({"ind": "Independents"} if montana else {})
    return field(0, parties=parties, races=races, counting={"held": {"dem": 1, "rep": 1}})


@pytest.mark.parametrize("caucus", ["none", "dem"])
def test_a_third_contender_has_a_real_chance_and_moves_no_other_race(caucus):
    election = senate(candidates={"ind": {"name": "Ivy Stone", "caucus": caucus}})
    none = table_of([{"dem": 48, "rep": 47}], race="C")
    polls = pd.concat(
        [none, table_of([{"dem": 3, "rep": 47, "ind": 45}] * 3, race="M", firms=list("XYZ"))]
    )
    plain, unpolled, polled = (
        forecast_of(each, table, parameters=START)
        for each, table in ((senate(), none), (election, none), (election, polls))
    )
    assert 0.25 < column(polled, "win", "M")["ind"] < 0.5
    assert column(unpolled, "win", "M")["ind"] < 0.03
    for found, gap in ((unpolled, 1e-9), (polled, 0.02)):
        assert column(found, "win", "A").to_dict() == pytest.approx(
            column(plain, "win", "A").to_dict(), abs=gap
        )
    assert polled.outcome["party"].tolist() == [
        "dem",
        "rep",
        *(["none"] if caucus == "none" else []),
    ]
    wins = polled.joint.winner[:, :-1]
    blue = (wins == 0).sum(axis=1) + (wins == 2).sum(axis=1) * (caucus == "dem") + 1
    assert np.array_equal(polled.joint.seats[:, 0], blue)


def test_a_partition_of_crowded_races_adds_up_to_its_nation():
    races = {
        "N": {"weight": 3, "lean": {"a": 0.5, "b": 0.3, "c": 0.2}},
        "S": {"weight": 1, "lean": {"a": 0.2, "b": 0.3, "c": 0.5}},
    }
    election = field(3, races=races, partition=True)
    forecast = forecast_of(election, table_of([{"a": 40, "b": 35, "c": 22}] * 8, race="US"))
    shares = forecast.joint.shares
    np.testing.assert_allclose(shares[:, 2], 0.75 * shares[:, 0] + 0.25 * shares[:, 1], atol=1e-12)
    assert column(forecast, "share", "US").tolist() == pytest.approx(
        [40 / 97, 35 / 97, 22 / 97], abs=0.012
    )
    assert column(forecast, "share", "S").idxmax() == "c"


@pytest.mark.parametrize(("bloc", "sign"), [(0.4, -1), (2.0, 1)])
def test_a_blocs_total_is_surer_or_less_sure_than_its_parts_imply(bloc, sign):
    parties = {key: {"name": key, "bloc": "left" if key in "ab" else None} for key in "abcd"}
    table = table_of([{"a": 28, "b": 20, "c": 27, "d": 22}] * 8)
    plain, tied = (
        forecast_of(
            field(0, parties=parties), table, parameters=LOCAL.replace({"parties.bloc": each})
        )
        .joint.shares[:, 0, :2]
        .sum(axis=1)
        .std()
        for each in (1.0, bloc)
    )
    assert sign * (tied / plain - 1) > 0.1


def test_one_odd_figure_is_discounted_and_the_rest_of_its_poll_is_not():
    polls = [{"a": 40, "b": 35, "c": 17, "d": 4}] * 9
    table = table_of([*polls[:4], polls[0] | {"d": 0.3}, *polls[4:]], n=3000.0)
    trust = solve(field(4), table, LOCAL, DAY).observations.trust
    assert trust[4, 3] < 0.5
    assert trust[4, :3].min() == 1


def test_a_problem_too_large_for_memory_is_refused_at_once():
    shares = dict.fromkeys(NAMES, 8)
    with pytest.raises(hustings.InputError, match="1,500 pollsters"):
        solve(field(12), table_of([shares] * 1500), LOCAL, DAY)


def test_a_main_partys_candidate_whom_every_poll_omits_is_minor():
    election = senate(candidates={"ind": "Ivy Stone"})
    polls = table_of([{"rep": 48, "ind": 45}] * 3, race="M")
    forecast = forecast_of(election, polls, parameters=START)
    assert column(forecast, "win", "M")["dem"] < 0.03
    assert 0.2 < column(forecast, "win", "M")["ind"] < 0.5
