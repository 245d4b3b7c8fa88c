import datetime as dt

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from hustings import InputError, datasets, evaluate
from hustings.evaluate import firm_effects, records
from hustings.us.public_sets import LATE_POLLS

AFTER = dt.date(2021, 6, 1)
YEARS = range(2010, 2021, 2)
FIRMS = 40


def history(*, house=0.0, noise=1.0, herders=(), hard=(), tilt=0.0, seed=0):
    """Polls by firms 0 to 39, of which the later ones poll less. `house` may vary by year."""
    rng = np.random.default_rng(seed)
    house, noise = np.broadcast_to(house, (len(YEARS), FIRMS)), np.broadcast_to(noise, FIRMS)
    tilt, often, rows = np.broadcast_to(tilt, FIRMS), 1 / (3 + np.arange(FIRMS)), []
    for index, year in enumerate(YEARS):
        for race in range(50):
            firms = rng.choice(FIRMS, 8, replace=False, p=often / often.sum())
            result, seen = rng.normal(0, 0.2), []
            shared = rng.normal(0, 0.25 if np.isin(firms, hard).any() else 0.06)
            for order, firm in enumerate(firms):
                n = rng.choice([400, 800, 2000])
                value = result + shared + house[index, firm] + 0.1 * tilt[firm]
                value += noise[firm] * rng.normal(0, np.sqrt(4 / n + 0.02**2))
                if firm in herders and seen:
                    value = 0.3 * value + 0.7 * np.mean(seen)
                seen.append(value)
                poll = f"Firm {firm:02}", f"{year} {race}", pd.Timestamp(year, 11, 3), 12 - order
                rows.append((*poll, n, expit(value), expit(-value), tilt[firm], expit(result)))
    columns = ["pollster", "contest", "held", "days_left", "n", "first", "second", "tilt", "result"]
    return pd.DataFrame(rows, columns=columns)


def fitted(**truth):
    return records.records_of(history(**truth), at=AFTER).sort_index()


@pytest.mark.slow
def test_house_effects_and_noise_are_recovered():
    rng = np.random.default_rng(1)
    house, noise = rng.normal(0, 0.06, FIRMS), np.exp(rng.normal(-0.06, 0.25, FIRMS))
    found = fitted(house=house, noise=noise)
    house -= house.mean()
    assert np.sqrt(np.mean((found["house"] - house) ** 2)) < 0.02
    assert 0.85 < np.polyfit(found["house"], house, 1)[0] < 1.15
    assert (abs(found["house"] - house) < 2 * 2 * found["lean_sd"]).mean() > 0.9
    assert np.corrcoef(found["noise"], noise)[0, 1] > 0.8
    assert 0.7 < np.polyfit(np.log(found["noise"]), np.log(noise), 1)[0] < 1.3
    assert np.corrcoef(found["error"], np.hypot(house, 0.08 * noise))[0, 1] > 0.7


@pytest.mark.slow
def test_firms_that_do_not_differ_are_shrunk_together():
    found = fitted()
    assert found["house"].abs().max() < 0.01
    assert found["noise"].between(0.9, 1.1).all()
    assert not found["herds"].any()
    assert found["scatter"].median() == pytest.approx(1, abs=0.1)


@pytest.mark.slow
def test_a_firm_with_one_wild_poll_is_shrunk_more_than_one_with_many():
    polls = history(house=np.random.default_rng(2).normal(0, 0.03, FIRMS))
    rivals = polls[polls["held"].dt.year == 2020].drop_duplicates("contest")
    tilted = rivals.assign(first=rivals["first"] + 0.04, second=rivals["second"] - 0.04)
    more = [polls, tilted.head(1).assign(pollster="Once"), tilted.assign(pollster="Often")]
    house = records.records_of(pd.concat(more, ignore_index=True), at=AFTER)["house"]
    assert abs(house["Once"]) < house["Often"] / 2
    assert house["Often"] > 0.08


@pytest.mark.slow
def test_recent_years_count_more():
    steps = np.random.default_rng(3).normal(0, 0.04, (len(YEARS), FIRMS))
    house = steps.cumsum(axis=0)
    found = fitted(house=house)["house"]
    assert np.std(found - house[-1]) < 0.7 * np.std(house.mean(axis=0) - house[-1])


@pytest.mark.slow
def test_hard_races_are_not_held_against_a_firm():
    found = fitted(hard=[15])
    assert found["raw_error"].idxmax() == "Firm 15"
    raw, adjusted = (
        found[name]["Firm 15"] - found[name].median() for name in ("raw_error", "error")
    )
    assert raw > 0.03
    assert abs(adjusted) < 0.005


def test_a_sponsors_tilt_is_not_the_firms():
    found = fitted(tilt=np.resize([1.0, 0, -1, 0], FIRMS))
    assert found["house"].abs().max() < 0.015
    assert found["raw_bias"].iloc[0] > 0.035


@pytest.mark.slow
def test_herding_is_found():
    found = fitted(herders=[1, 6])
    assert found.index[found["herds"]].tolist() == ["Firm 01", "Firm 06"]


def test_a_years_likelihood_and_residuals_match_a_dense_solve():
    rng = np.random.default_rng(4)
    race, firm = np.divmod(rng.choice(30, 22, replace=False), 6)
    year = firm_effects._Year(
        np.arange(6),
        firm,
        race,
        rng.normal(0, 0.1, 22),
        rng.random(22),
        rng.uniform(0.002, 0.01, 22),
    )
    solved = firm_effects._Solved(year, np.array([0.2, -0.3, 0.4, 0.5]))
    value, vague = year.value - 0.1 * year.covariate, 1e4
    covariance = np.diag(np.exp(0.2) * year.sampling + (0.04 * np.exp(-0.3)) ** 2)
    covariance += (0.04 * np.exp(0.4)) ** 2 * (firm[:, None] == firm) + vague * (
        race[:, None] == race
    )
    constants = (22 * np.log(2 * np.pi) + 5 * np.log(vague)) / 2
    dense = stats.multivariate_normal(cov=covariance).logpdf(value)
    assert solved.log_likelihood == pytest.approx(dense + constants, abs=1e-4)
    precision = np.linalg.inv(covariance)
    squares = (precision @ value) ** 2 / precision.diagonal()
    assert solved.left_out()[0] == pytest.approx(squares, abs=1e-4)


@pytest.mark.slow
def test_records_from_ones_own_elections(three):
    elections = [each.election for each in three]
    given = {
        "polls": {each.election.name: each.polls for each in three},
        "results": {each.election.name: each.results for each in three},
    }
    found = evaluate.pollster_records(elections, before="2012-06-01", **given)
    late = sum(
        (each.polls.table["end"] >= pd.Timestamp(each.election.date - dt.timedelta(21))).sum()
        for each in three[:2]
    )
    assert (found["polls"].sum(), found["last_year"].max()) == (late, 2008)
    with pytest.raises(InputError, match="No race certified before 2004-06-01"):
        evaluate.pollster_records(elections, before="2004-06-01", **given)


def test_nothing_after_the_date_matters(data_folder, tmp_path, monkeypatch):
    before = evaluate.pollster_records(before="2008-12-01")
    table = pd.read_csv(datasets.path(LATE_POLLS))
    later = table["year"] > 2006
    table.loc[later, ["cand1_pct", "cand1_actual", "samplesize"]] = 11
    table.loc[later, "pollster"] = table["pollster"].str.upper()
    table.to_csv(tmp_path / "altered.csv", index=False)
    monkeypatch.setattr(datasets, "path", lambda name: tmp_path / "altered.csv")
    pd.testing.assert_frame_equal(evaluate.pollster_records(before="2008-12-01"), before)
    assert before["last_year"].max() == 2006
    assert evaluate.pollster_records(before="2009-01-06")["last_year"].max() == 2008


def test_names_are_the_poll_readers(data_folder):
    found = evaluate.pollster_records(before="2017-01-09")
    polls = datasets.public_polls("us-president-2016", dataset="late-polls").table
    assert set(polls["pollster"]) <= set(found.index)
    assert records.of_firms(found, ["PPP"]).index.tolist() == ["Public Policy Polling"]
