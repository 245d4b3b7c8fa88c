import datetime as dt
import json

import numpy as np
import pandas as pd
import pytest
from simulation import DAY, invent_election, simulate

import hustings
from hustings import Forecast, InputError

START = hustings.load_parameters("starting")
ELECTION = invent_election()
TABLE = simulate(ELECTION, START)[0].drop(columns="sponsor")


def invented(table=TABLE, election=ELECTION, **options):
    return hustings.forecast(election, table, **{"as_of": DAY, "parameters": START} | options)


@pytest.fixture(scope="module")
def year_2016():
    return hustings.forecast("us-president-2016")


@pytest.fixture(scope="module")
def duels():
    """2016 without its third contenders."""
    unset = ["races.UT.candidates", "races.NM.candidates", "parties.ind", "parties.lib"]
    return hustings.forecast({"extends": "us-president-2016", "unset": unset})


@pytest.mark.slow
@pytest.mark.parametrize("parameters", ["starting", None])
def test_2016_is_sane(parameters):
    result = hustings.forecast("us-president-2016", parameters=parameters)
    assert 0.6 < result.outcome.win[0] < 0.92
    assert result.polls.rows_read == 4208


@pytest.mark.parametrize("parameters", ["starting", None])
def test_2020_is_sane(parameters, data_folder):
    result = hustings.forecast("us-president-2020", parameters=parameters, draws=200_000)
    assert 0.8 < result.outcome.win[0] < 0.98


def test_the_tables_agree_with_one_another_and_with_the_draws(duels):
    races, draws = duels.races.set_index(["party", "race"]), duels.draws
    dem, rep = races.loc["dem"], races.loc["rep"]
    np.testing.assert_allclose(dem.win + rep.win, 1)
    np.testing.assert_allclose(dem.q10 + rep.q90, 1)
    np.testing.assert_allclose(dem.share, draws.mean(), atol=0.0005)
    np.testing.assert_allclose(dem.sd, draws.std(), rtol=0.04)
    np.testing.assert_allclose(dem.q025, draws.quantile(0.025), atol=0.003)
    np.testing.assert_allclose(dem.win, (draws > 0.5).mean(), atol=0.012)

    electors, outcome = (draws > 0.5) @ dem.seats, duels.outcome.set_index("party")
    chances = [(electors >= 270).mean(), (electors <= 268).mean(), (electors == 269).mean()]
    assert outcome.win.to_dict() == pytest.approx(
        dict(zip(["dem", "rep", "tie"], chances, strict=True))
    )
    assert outcome.seats.sum() == pytest.approx(538)
    seats = duels.seats.query("party == 'dem'")
    assert seats.seats @ seats.chance == pytest.approx(electors.mean())
    assert duels.split["dem"] == pytest.approx(((draws.US > 0.5) & (electors < 269)).mean())


def test_a_state_and_the_nation_are_the_mix_of_their_parts(duels):
    races, draws = duels.election.races, duels.draws
    undivided = [code for code, race in races.items() if not race.parts]
    for whole, parts in {"ME": races["ME"].parts, "NE": races["NE"].parts, "US": undivided}.items():
        mix = np.average(draws[list(parts)], axis=1, weights=[races[p].weight for p in parts])
        np.testing.assert_allclose(draws[whole], mix)


@pytest.mark.slow
def test_tipping_points_match_a_count_by_hand():
    result, tips = invented(draws=500), dict.fromkeys(ELECTION.races, 0.0)
    for _, draw in result.draws.drop(columns="US").iterrows():
        for shares in (draw, 1 - draw):
            total = 0
            for code, _ in shares[shares > 0.5].sort_values(ascending=False).items():
                total += ELECTION.races[code].seats
                if total > ELECTION.total_seats / 2:
                    tips[code] += 1 / 500
                    break
    assert result.tipping_points.set_index("race").chance.to_dict() == pytest.approx(tips)


@pytest.mark.slow
@pytest.mark.parametrize("days", [3, 40])
def test_as_of_gives_exactly_the_forecast_from_a_file_cut_then(days):
    delays = pd.to_timedelta(np.random.default_rng(0).integers(0, 9, len(TABLE)), unit="D")
    table = TABLE.assign(published=(TABLE.end + delays).clip(upper=pd.Timestamp(DAY)))
    day = DAY - dt.timedelta(days)
    whole, cut = invented(table, as_of=day), invented(table[table.published <= str(day)], as_of=day)
    pd.testing.assert_frame_equal(whole.races, cut.races, check_exact=True)
    pd.testing.assert_frame_equal(whole.outcome, cut.outcome, check_exact=True)


@pytest.mark.parametrize(
    ("election", "file", "column", "day"),
    [
        ("us-president-2016", "president_2016_538.csv", "createddate", "2016-10-01"),
        ("us-president-2020", "president_2020_long.csv", "created_at", "2020-08-15"),
    ],
)
def test_nor_do_real_files_look_ahead(election, file, column, day, data_folder):
    table = pd.read_csv(data_folder / "polls" / file, dtype=str)
    published = pd.to_datetime(table[column].str.split().str[0], format="%m/%d/%y")
    whole, cut = (
        hustings.forecast(election, t, as_of=day) for t in (table, table[published <= day])
    )
    pd.testing.assert_frame_equal(whole.races, cut.races, check_exact=True)


def test_both_sources_of_the_2016_polls_give_one_forecast(year_2016, data_folder):
    other = hustings.forecast("us-president-2016", data_folder / "polls/president_2016_538.csv")
    pd.testing.assert_frame_equal(other.races, year_2016.races)


@pytest.mark.slow
def test_real_uncertainty_grows_with_the_distance_from_election_day(year_2016):
    days = ["2016-11-08", "2016-10-08", "2016-08-08", "2016-04-08"]
    forecasts = [hustings.forecast(year_2016.election, year_2016.polls, as_of=day) for day in days]
    assert (np.diff([each.races.sd.median() for each in forecasts]) > 0).all()


@pytest.mark.slow
def test_the_same_inputs_give_the_same_numbers_and_the_seed_moves_only_the_draws():
    first, again, reseeded = invented(), invented(TABLE[::-1]), invented(seed=1)
    assert first.to_dict() == again.to_dict()
    assert first.races[:-2].equals(reseeded.races[:-2])
    assert 0 < abs(first.outcome.seats[0] - reseeded.outcome.seats[0]) < 0.2


def test_without_polls_it_is_the_fundamentals():
    none = invented(None)
    pd.testing.assert_frame_equal(none.races, invented().fundamentals_only().races)
    assert none.races.share.iloc[-1] == pytest.approx(0.5, abs=0.001)
    assert "fundamentals alone" in none.notes[0]


@pytest.mark.slow
def test_the_polls_only_view_ignores_the_national_prior():
    elsewhere = invent_election(national={"prior": {"share": 0.58, "sd": 0.02}})
    one, other = invented(), invented(election=elsewhere)
    assert abs(one.races.share - other.races.share).min() > 0.01
    assert abs(one.polls_only().races.share - other.polls_only().races.share).max() < 0.002


def test_the_trend_ends_at_the_forecast():
    result = invented(as_of=DAY - dt.timedelta(20))
    last = result.trend().query("date == date.max() and race != 'US'")
    np.testing.assert_allclose(last[["share", "q10"]], result.races[["share", "q10"]][:-2])


@pytest.mark.slow
def test_a_planted_house_effect_is_found():
    tilt = 0.03 * (TABLE.pollster == "Firm 3")
    before, after = (
        invented(table).house_effects.set_index("pollster").loc["Firm 3"]
        for table in (TABLE, TABLE.assign(dem=TABLE.dem + tilt, rep=TABLE.rep - tilt))
    )
    assert 0.045 < after.effect - before.effect < 0.06 / 0.9
    assert 0.005 < after.sd < 0.02


@pytest.mark.slow
def test_history_is_the_forecast_of_each_day():
    history = invented(draws=2000).history(days=10, step=5).query("party == 'dem'")
    assert history.seats.tolist() == [
        invented(as_of=day, draws=2000).outcome.seats[0] for day in history.date
    ]


@pytest.mark.slow
def test_an_unopposed_race_is_certain_and_its_polls_are_left_out():
    document = ELECTION.model_dump() | {"partition": False}
    document["races"]["R0"]["settled"] = {"value": "rep", "known": DAY - dt.timedelta(5)}
    document["races"]["R0"]["unopposed"] = True
    election = ELECTION.model_validate(document)
    result = invented(election=election)
    assert result.races.win[:2].tolist() == [0, 1]
    assert "R0" not in set(result.polls.table.race)
    earlier = invented(election=election, as_of=DAY - dt.timedelta(6))
    assert result.history(days=6, step=6).seats[0] == earlier.outcome.seats[0]


def test_a_saved_forecast_comes_back_whole(year_2016, tmp_path):
    year_2016.save(tmp_path / "saved.json")
    loaded = Forecast.load(tmp_path)
    assert loaded.to_dict() == year_2016.to_dict()
    assert (loaded.election, loaded.parameters) == (year_2016.election, year_2016.parameters)
    pd.testing.assert_frame_equal(loaded.draws, year_2016.draws, check_exact=True)
    pd.testing.assert_frame_equal(loaded.polls.ledger, year_2016.polls.ledger)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "Upgrade hustings"),
        ({"races": []}, "damaged"),
        ({"kind": "x"}, "not a saved"),
    ],
)
def test_a_saved_forecast_from_the_future_or_damaged_is_refused(change, message, tmp_path):
    file = tmp_path / "saved.json"
    invented().save(file)
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(InputError, match=message):
        Forecast.load(file)


def test_a_saved_forecast_holds_nothing_of_a_poll_that_was_not_yet_out(tmp_path):
    embargoed = TABLE.iloc[:1].assign(pollster="Embargoed", published=pd.Timestamp(DAY))
    result = invented(pd.concat([embargoed, TABLE]), as_of=DAY - dt.timedelta(1))
    result.save(tmp_path / "saved.json")
    assert "embargoed" not in (tmp_path / "saved.json").read_text().lower()
    pd.testing.assert_frame_equal(Forecast.load(tmp_path).polls.ledger, result.polls.ledger)


def test_draws_for_arviz():
    result = invented(draws=400)
    posterior = result.to_xarray()["posterior"]
    assert dict(posterior.sizes) == {"chain": 1, "draw": 400, "race": 13, "party": 2}
    np.testing.assert_array_equal(posterior["share"].sel(party="dem")[0], result.draws)


def test_polls_of_another_election_are_refused(year_2016):
    with pytest.raises(InputError, match="read for us-president-2016"):
        hustings.forecast("us-president-2020", year_2016.polls)
