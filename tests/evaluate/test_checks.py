import numpy as np
import pandas as pd
import pytest

import hustings
from hustings import InputError, evaluate


def checked(campaign, **options):
    forecast = hustings.forecast(
        campaign.election, campaign.polls, parameters="starting", **options
    )
    return evaluate.check(forecast)


def shifted(table, which, by):
    return table.assign(dem=table["dem"] + which * by, rep=table["rep"] - which * by)


@pytest.mark.slow
def test_polls_drawn_from_the_model_pass(campaign):
    checks = [checked(campaign(year, polls=400, firms=20)) for year in range(2001, 2007)]
    z = pd.concat(check.residuals["z"] for check in checks)
    assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=0.06)
    firms = pd.concat(check.by_pollster for check in checks)
    assert firms["tilt"].std() == pytest.approx(1, abs=0.2)
    groups = pd.concat([firms, *(check.by_week for check in checks)])
    assert (groups["flag"] != "").mean() < 0.03


@pytest.mark.slow
def test_a_residual_is_the_gap_from_the_other_polls(campaign):
    def one_moved(table):
        return shifted(table, table.index == 0, 0.02)

    plain, moved = (checked(campaign(**how)).residuals for how in ({}, {"edit": one_moved}))
    row = (moved["share"] - plain["share"]).idxmax()
    assert moved.loc[row, "share"] - plain.loc[row, "share"] == pytest.approx(0.02 / 0.9, rel=0.01)
    assert moved.loc[row, "predicted"] == pytest.approx(plain.loc[row, "predicted"], abs=1e-4)
    assert moved.loc[row, "z"] > plain.loc[row, "z"]


@pytest.mark.slow
def test_a_noisy_firm_and_a_tilted_one_are_flagged(campaign):
    def spoil(table):
        noise = np.random.default_rng(0).normal(0, 0.05, len(table))
        table = shifted(table, table["pollster"] == "Firm 1", noise)
        return shifted(table, table["pollster"] == "Firm 2", -0.08)

    firms = checked(campaign(edit=spoil, polls=600)).by_pollster.set_index("pollster")
    assert "too noisy" in firms.loc["Firm 1", "flag"]
    assert "leans rep" in firms.loc["Firm 2", "flag"]


def test_a_noisy_mode_and_a_strange_week_are_flagged(campaign):
    def noise_in(which):
        def spoil(table):
            return shifted(
                table, which(table), np.random.default_rng(0).normal(0, 0.04, len(table))
            )

        return checked(campaign(edit=spoil, polls=600))

    modes = noise_in(lambda table: table["mode"] == "online").by_mode.set_index("mode")
    assert modes.index[modes["flag"] == "too noisy"].tolist() == ["online"]
    weeks = noise_in(lambda table: table["end"].between("2004-04-14", "2004-04-20")).by_week
    assert weeks["week"][weeks["flag"] == "too noisy"].tolist() == [pd.Timestamp("2004-04-20")]


@pytest.mark.slow
def test_there_must_be_polls_to_check(campaign):
    with pytest.raises(InputError, match="uses 0 polls"):
        checked(campaign(), as_of="2003-01-01")
