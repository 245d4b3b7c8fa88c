import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit
from simulation import DAY, covariance, invent_election, simulate

from hustings import engine, load_parameters
from hustings.model import default_parameters, smoothing, solve

START = load_parameters("starting")


def polls_of(race, shares, *, firms=None, n=800.0, days_left=1):
    """One poll for each share, a day apart, each by its own firm unless `firms` says otherwise."""
    dates = pd.Timestamp(DAY) - pd.to_timedelta(days_left + np.arange(len(shares)) % 60, unit="D")
    return pd.DataFrame(
        {
            "race": race,
            "pollster": firms or [f"Firm {index}" for index in range(len(shares))],
            "start": dates,
            "end": dates,
            "n": n,
            "population": "lv",
            "mode": None,
            "sponsor": None,
            "dem": np.array(shares, dtype=float),
            "rep": 1 - np.array(shares, dtype=float),
        }
    )


def opinion(election, *tables, parameters=START):
    mixture = solve(election, pd.concat(tables), parameters, DAY).opinion
    return expit(mixture.mean), np.sqrt(mixture.covariance.diagonal())


def test_the_whole_model_equals_a_dense_statement_of_it():
    parameters = START.replace({"error.lean_slope": -0.1, "error.tail": 0})
    election, fitted = invent_election(10), parameters.polling
    table, _ = simulate(election, parameters, polls=150, days=(20, 80))
    table = table[table.race != "US"].reset_index(drop=True)
    # Whole weeks before the election lie on every walk's grid.
    left = 21 + 7 * (np.arange(len(table)) % 9)
    table["start"] = table["end"] = pd.Timestamp(DAY) - pd.to_timedelta(left, unit="D")
    posterior = solve(election, table, parameters, DAY)

    def same(*columns):
        codes = table.groupby(list(columns)).ngroup().to_numpy()
        return codes[:, None] == codes

    def between(spread, **options):
        return covariance(election, spread, parameters.similarity, **options)

    race, prior_mean = table.race.str[1:].astype(int).to_numpy(), posterior.priors.mean[:-1]
    prior, step = between(parameters.fundamentals, national=0.12), between(parameters.walk)
    cells, registered = np.ix_(race, race), (table.population == "rv").to_numpy()
    total = (prior + between(parameters.error))[cells] + step[cells] * np.minimum.outer(left, left)
    for sd, keys in ((fitted.house, ["pollster"]), (fitted.house_race, ["pollster", "race"])):
        newest = table.groupby("race").end.transform("max") if "race" in keys else table.end.max()
        fading = np.exp((table.end - newest).dt.days.to_numpy() / 42)
        activity = same(*keys) @ (fading / same(*keys, "end").sum(axis=1))
        total += sd**2 * same(*keys) * activity ** -np.where(activity < 1, 0.6, fitted.frequent)
    mix = np.exp(-left / 42) / same("pollster", "race", "end").sum(axis=1)
    centring = np.eye(len(left)) - mix / mix.sum()
    total += fitted.mode**2 * centring @ same("mode") @ centring.T
    total += fitted.population**2 * np.outer(registered, registered)
    counts = table[["dem", "rep"]].to_numpy() * table.n.to_numpy()[:, None] + 0.5
    own = (1 / counts).sum(axis=1) + fitted.noise**2
    noise = own * same("pollster", "race", "end").sum(axis=1) / posterior.observations.trust[:, 0]
    total += np.diag(noise)
    surprise = np.log(counts[:, 0] / counts[:, 1]) - 0.9 * prior_mean[race]
    inverse, close = np.linalg.inv(total), {"atol": 1e-8, "rtol": 0}

    gain = prior[:, race] @ inverse
    np.testing.assert_allclose(posterior.opinion.mean[:-1], prior_mean + gain @ surprise, **close)
    expected = prior - gain @ prior[race]
    np.testing.assert_allclose(posterior.opinion.covariance[:-1, :-1], expected, **close)
    assert posterior.log_likelihood == pytest.approx(
        stats.multivariate_normal(cov=total).logpdf(surprise), abs=1e-7
    )

    days = np.array([0.0, 9, 21, 35, 77])
    cross = prior[3, race] + step[3, race] * np.minimum.outer(days, left)
    means, sds = smoothing.paths(
        posterior, engine.indicators(np.full(5, 3), levels=11), days, as_polled=False
    )
    np.testing.assert_allclose(means[0], prior_mean[3] + cross @ inverse @ surprise, **close)
    variance = prior[3, 3] + step[3, 3] * days - (cross @ inverse * cross).sum(axis=1)
    np.testing.assert_allclose(sds[0] ** 2, variance, **close)

    residual, sd = smoothing.residuals(posterior)
    np.testing.assert_allclose(residual, inverse @ surprise / inverse.diagonal(), **close)
    np.testing.assert_allclose(sd**2, 1 / inverse.diagonal() - noise + own, **close)


@pytest.mark.slow
@pytest.mark.parametrize("days", [(0, 60), (70, 200)])
def test_intervals_cover_at_their_rates_on_simulated_elections(days):
    election, ranks = invent_election(12), []
    for seed in range(250):
        table, truth = simulate(election, START, polls=100, days=days, seed=seed)
        ranks.append(solve(election, table, START, DAY).opinion.cdf(logit(truth.to_numpy())))
    for level in (0.5, 0.8, 0.95):
        held = abs(np.array(ranks) - 0.5) < level / 2
        for rates in (held[:, :-1].mean(axis=1), held[:, -1]):
            assert abs(rates.mean() - level) < 3 * rates.std() / np.sqrt(len(rates))


def test_the_shared_error_never_averages_out():
    _, sd = opinion(invent_election(), polls_of("R0", [0.52] * 600, n=5000.0))
    prior, error = (
        covariance(invent_election(), spread, START.similarity)[0, 0]
        for spread in (START.fundamentals, START.error)
    )
    assert sd[0] > 0.95 * (1 / prior + 1 / error) ** -0.5


@pytest.mark.parametrize(
    "loud",
    [
        polls_of("R0", [0.56], firms=["Loud"], n=100_000.0),
        polls_of("R0", [0.56] * 200, firms=["Loud"] * 200),
    ],
    ids=["one huge sample", "a flood from one firm"],
)
def test_one_firm_does_not_own_a_race(loud):
    election, others = invent_election(), polls_of("R0", [0.5] * 8)
    before, after = opinion(election, others)[0], opinion(election, others, loud)[0]
    assert 0 < after[0] - before[0] < 0.06 / 3


def test_a_daily_tracker_weighs_about_as_much_as_its_separate_interviews():
    election, firm = invent_election(), ["Tracker"]
    daily = polls_of("R0", [0.55] * 29, firms=firm * 29)
    daily["start"] -= pd.Timedelta(days=6)
    precisions = [
        (1 / solve(election, table, START, DAY).observations.noise).sum()
        for table in (daily, daily.iloc[::7])
    ]
    assert precisions[0] == pytest.approx(precisions[1])


@pytest.mark.parametrize("honest", [0, 1, 2, 3, 10])
def test_swapped_candidates_cannot_drag_a_race(honest):
    races = {"R0": {"lean": 0.65, "weight": 1}, "R1": {"lean": 0.35, "weight": 1}}
    election = invent_election(1).model_validate(invent_election(1).model_dump() | {"races": races})
    good, swapped = polls_of("R0", [0.65] * honest), polls_of("R0", [0.3], firms=["Muddled"])
    assert abs(opinion(election, good, swapped)[0][0] - opinion(election, good)[0][0]) < 0.015


def test_polls_that_agree_overrule_the_fundamentals():
    election = invent_election(1, partition=False)
    assert solve(election, polls_of("R0", [0.8, 0.79]), START, DAY).observations.trust.min() == 1


def test_a_race_without_polls_moves_most_with_the_races_like_it():
    election, polls = invent_election(), polls_of("R0", [0.6] * 5)
    moved = logit(opinion(election, polls)[0]) - logit(opinion(election, polls[:0])[0])
    alike = covariance(election, START.fundamentals, START.similarity)[0]
    assert (moved > 0).all()
    assert stats.spearmanr(moved[:-1], alike).statistic > 0.99


def test_uncertainty_grows_with_the_distance_from_election_day():
    sds = [
        opinion(invent_election(), polls_of("R0", [0.52] * 10, days_left=days))[1][0]
        for days in (0, 30, 100, 300)
    ]
    assert (np.diff(sds) > 0).all()


def test_a_sponsors_poll_is_discounted_toward_the_other_side():
    election, poll = invent_election(), polls_of("R0", [0.5])
    dem, neither, rep = (
        opinion(election, poll.assign(sponsor=side))[0][0] for side in ("dem", None, "rep")
    )
    assert dem < neither < rep


def test_the_order_of_the_parties_does_not_matter():
    parameters = START.replace(
        {
            "polling.registered": 0.05,
            "error.lean_slope": -0.1,
            "error.persistence": 0.3,
            "past_errors": {"R1": 0.1},
            "pollsters": {"Firm 1": 0.1},
        }
    )
    election = invent_election()
    document = election.model_dump()
    document["parties"] = dict(reversed(document["parties"].items()))
    for race in document["races"].values():
        for key in ("lean", "earlier_lean"):
            race[key]["value"] = 1 - race[key]["value"]
    table, _ = simulate(election, parameters)
    forward, backward = (
        solve(each, table, parameters, DAY).opinion.mean
        for each in (election, election.model_validate(document))
    )
    np.testing.assert_allclose(forward, -backward, atol=1e-10)


def test_several_firms_that_find_a_collapse_are_believed():
    before = polls_of("R0", [0.65] * 10, days_left=40)
    after = polls_of("R0", [0.4] * 3, firms=["Ash", "Birch", "Cedar"])
    assert opinion(invent_election(), before, after)[0][0] < 0.52


def test_a_flood_cannot_make_outliers_of_the_other_firms():
    flood = polls_of("R0", [0.65] * 200, firms=["Loud"] * 200)
    assert opinion(invent_election(), flood, polls_of("R0", [0.42] * 5))[0][0] < 0.55


def test_a_lead_among_few_who_have_chosen_is_less_sure():
    election, polls = invent_election(), polls_of("R0", [0.6] * 8)
    sds = [
        opinion(election, polls.assign(dem=0.6 * chosen, rep=0.4 * chosen, n=800 / chosen))[1][0]
        for chosen in (0.95, 0.8, 0.6, 0.3)
    ]
    assert sds[0] == pytest.approx(sds[1])
    assert sds[3] > sds[2] > 1.5 * sds[1]


@pytest.mark.parametrize("race", [{}, {"prior": {"share": 0.6, "sd": 0.03}}])
def test_a_lone_poll_stands_where_there_is_no_lean(race):
    election = invent_election(1, partition=False)
    election = election.model_validate(election.model_dump() | {"races": {"R0": race}})
    assert solve(election, polls_of("R0", [0.03]), START, DAY).observations.trust.min() == 1


def test_a_local_elections_overall_vote_follows_its_polls():
    election = invent_election(national={})
    parameters = default_parameters(election, DAY)
    assert opinion(election, polls_of("US", [0.72]), parameters=parameters)[0][-1] > 0.68


def test_each_scale_of_the_tails_equals_a_solve_of_its_own():
    election, parameters = invent_election(10), START.replace({"walk.tail": 1.0})
    table, _ = simulate(election, parameters, polls=60, days=(20, 80))
    posterior, close = solve(election, table, parameters, DAY), {"atol": 1e-10, "rtol": 0}
    assert len(posterior.components) == 5
    for index, part in enumerate(posterior.components):
        update = posterior.observations.fit.evidence.against(posterior.target_mean, part.target)
        mean, variance = update.apply(posterior.priors.mean, part.opinion, part.opinion)
        np.testing.assert_allclose(posterior.opinion.means[index], mean, **close)
        np.testing.assert_allclose(posterior.opinion.covariances[index], variance, **close)
        assert part.update.log_likelihood == pytest.approx(update.log_likelihood, abs=1e-8)


def test_many_polls_of_a_landslide_are_not_overruled_by_the_slope_on_lean():
    election = invent_election(1).model_validate(
        invent_election(1).model_dump()
        | {"races": {"R0": {"lean": 0.94, "weight": 1}, "R1": {"lean": 0.49, "weight": 99}}}
    )
    parameters = START.replace({"error.lean_slope": -0.12, "error.lopsided": 0.9})
    assert opinion(election, polls_of("R0", [0.93] * 24), parameters=parameters)[0][0] < 0.945
    # Nor by fundamentals that expect still more.
    parameters = parameters.replace({"fundamentals.lean": 1.0, "error.lean_slope": 0})
    assert opinion(election, polls_of("R0", [0.93] * 24), parameters=parameters)[0][0] < 0.945
