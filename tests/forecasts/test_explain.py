import datetime as dt
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, special
from simulation import DAY, invent_election, simulate

import hustings
from hustings import Election, Forecast, InputError
from hustings.engine.mixture import normal_nodes

PARAMETERS = hustings.load_parameters("starting").replace(
    {
        "error.lean_slope": -0.1,
        "polling.registered": 0.02,
    }
)
GAUSSIAN = PARAMETERS.replace({"error.tail": 0})
TODAY, EARLIER = DAY - dt.timedelta(days=10), DAY - dt.timedelta(days=30)
NASTY = "</script><b>$x$"


def campaign(races=12, *, polls=200, **more):
    election = invent_election(races, seed=3, **more)
    table, _ = simulate(invent_election(races, seed=3), PARAMETERS, polls=polls, days=(10, 80))
    table.loc[::7, "sponsor"] = "dem"
    table.loc[::3, "start"] -= pd.Timedelta(days=4)
    return election, table


def make(election, table, *, as_of=TODAY, parameters=PARAMETERS, **options):
    return hustings.forecast(election, table, as_of=as_of, parameters=parameters, **options)


def edited(election, races):
    document = election.model_dump()
    for code, changes in races.items():
        document["races"][code] = document["races"].get(code, {}) | changes
    return Election.model_validate(document)


def every_kind(kind):
    if kind == "one race":
        return make(*campaign(1, polls=30, partition=False))
    if kind == "no control":
        return make(*campaign(partition=False, counting={"control": False}))
    election, table = campaign()
    if kind == "no polls":
        return make(election, None)
    if kind == "polls only":
        return make(election, table).polls_only()
    if kind == "fundamentals only":
        return make(election, table).fundamentals_only()
    extra = {
        "W": {"parts": ["R4", "R5"]},
        "S": {"settled": "rep", "unopposed": True, "weight": 0.5},
    }
    return make(edited(election, extra), table)


KINDS = ["college", "one race", "no control", "no polls", "polls only", "fundamentals only"]


@pytest.fixture(scope="module", params=KINDS)
def each(request):
    return every_kind(request.param)


@pytest.fixture(scope="module")
def gaussian():
    return make(*campaign(), parameters=GAUSSIAN)


def margins(forecast):
    return 2 * forecast.races.iloc[::2].set_index("race")["share"] - 1


def dense(forecast):
    """The polls' covariance by source, and every poll's weight in every race, by one big solve."""
    polling, (component,) = forecast.posterior.observations, forecast.posterior.components
    design = polling.design.toarray()
    sources = {
        name: (term.loadings @ term.loadings.T).toarray() * term.kernel(term.time, term.time)
        for name, term in polling.terms.items()
    }
    sources["noise"] = np.diag(polling.noise)
    total = sum(sources.values()) + design @ component.target @ design.T
    return sources, total, linalg.solve(total, design @ component.opinion).T


@pytest.mark.sweep
def test_parts_add_up_to_the_estimate(each):
    for race, logit in zip(margins(each).index, each.posterior.opinion.mean, strict=True):
        found = each.explain(race)
        parts, polls = found.parts.set_index("part"), found.polls
        assert parts["logit"].sum() == pytest.approx(logit, abs=1e-8)
        assert parts["margin"].sum() == pytest.approx(margins(each)[race], abs=1e-8)
        for kind in ("own", "national", "other"):
            pulls = polls.loc[polls["kind"] == kind, ["pull_logit", "pull"]].sum()
            line = parts.loc[f"{kind}_polls", ["logit", "margin"]]
            assert pulls.tolist() == pytest.approx(line.tolist(), abs=1e-10)
        assert len(polls) == each.polls_used
        json.dumps(found.to_dict(), allow_nan=False)


def test_the_fundamentals_line_is_the_forecast_without_polls():
    forecast = every_kind("college")
    parts = forecast.explain("R3").parts.set_index("part")["logit"]
    assert parts["fundamentals"] == pytest.approx(forecast.fundamentals_only().explain("R3").logit)
    assert abs(parts["tail"]) > 1e-6


def test_weights_match_a_dense_solve(gaussian):
    weights, ids = dense(gaussian)[2], gaussian.polls.table["id"]
    for place, race in enumerate(margins(gaussian).index):
        found = gaussian.explain(race)
        assert found.polls.set_index("id")["weight"][ids].to_numpy() == pytest.approx(
            weights[place], abs=1e-9
        )
        assert found.parts.set_index("part")["logit"]["tail"] == 0


def test_adjustments_match_a_dense_solve(gaussian):
    polling, (sources, total, _) = gaussian.posterior.observations, dense(gaussian)
    residual = linalg.solve(
        total, polling.values - gaussian.posterior.target_mean[polling.sample.race]
    )
    expected = {name: polling.contrasts.of(each) for name, each in polling.expected.items()}
    groups = {
        "house": ["house", "house_race"],
        "population": ["population"],
        "mode": ["mode"],
        "sponsor": ["sponsor"],
        "movement": ["national_walk", "similar_walk", "race_walk"],
    }
    logits = {
        name: -sum(sources[term] for term in terms) @ residual - expected.get(name, 0)
        for name, terms in groups.items()
    }
    table = gaussian.polls.table
    polls = gaussian.explain("R0").polls.set_index("id").loc[table["id"]]
    published = ((table["dem"] - table["rep"]) / (table["dem"] + table["rep"])).to_numpy()
    adjusted = (
        2 * special.expit(polling.contrasts.of(np.log(polling.counts)) + sum(logits.values())) - 1
    )
    assert polls["margin"].to_numpy() == pytest.approx(published)
    # The model adds half a respondent to each side.
    assert polls["adjusted"].to_numpy() == pytest.approx(adjusted, abs=0.002)
    rate = (polls["adjusted"] - polls["margin"]).to_numpy() / sum(logits.values())
    for name, logit in logits.items():
        assert polls[f"for_{name}"].to_numpy() == pytest.approx(logit * rate, abs=1e-8)
    assert polls.loc[polls["sponsor"] == "dem", "for_sponsor"].nunique() > 1


def test_top_polls_are_the_head_of_each_explanation(each):
    top = each.top_polls(3)
    assert "S" not in set(top["explains"])
    assert len(top) == min(each.polls_used, 3) * len(set(margins(each).index) - {"S"})
    for race, rows in top.groupby("explains"):
        expected = each.explain(race).polls.head(3)
        pd.testing.assert_frame_equal(
            rows.drop(columns="explains").reset_index(drop=True), expected
        )


@pytest.mark.slow
def test_leaving_out_equals_refitting():
    election, table = campaign()
    full = make(election, table)
    poll = full.explain("R0").polls.iloc[0]
    is_it = (table[["race", "pollster", "end"]] == poll[["race", "pollster", "end"]]).all(axis=1)
    for found, kept in (
        (full.without(polls=[poll["id"]]), table[~is_it]),
        (full.without(pollsters="firm 3"), table[table["pollster"] != "Firm 3"]),
    ):
        assert found.polls_used == len(kept) < full.polls_used
        pd.testing.assert_frame_equal(found.races, make(election, kept).races, atol=1e-10, rtol=0)
    with pytest.raises(InputError, match="Did you mean"):
        full.without(pollsters=["Frim 3"])
    with pytest.raises(InputError, match="No poll has the id"):
        full.without(polls=["nothing"])


def assert_adds_up(change):
    parts, (before, after) = list(change.parts["part"]), (change.before, change.after)
    logits = after.posterior.opinion.mean - before.posterior.opinion.mean
    assert change.logits[parts].sum(axis=1).to_numpy() == pytest.approx(logits, abs=1e-8)
    assert change.logits["remainder"].abs().max() < 1e-12
    # A local election has no `US` until it is polled as a whole.
    was = 2 * before.quantities.iloc[::2].set_index("race")["share"] - 1
    moved = (margins(after) - was[margins(after).index]).to_numpy()
    assert change.races[parts].sum(axis=1).to_numpy() == pytest.approx(moved, abs=1e-8)
    ends = [forecast.outcome[change.measure][0] for forecast in (before, after)]
    headline = change.parts.set_index("part")["change"]
    assert headline.sum() == pytest.approx(ends[1] - ends[0], abs=1e-8)
    assert change.new_polls()["change"].sum() == pytest.approx(headline["new_polls"], abs=1e-8)
    for race, logit, margin in zip(
        change.races["race"], change.logits["new_polls"], change.races["new_polls"], strict=True
    ):
        each_poll = change.new_polls(race)[["change_logit", "change"]].sum()
        assert each_poll.tolist() == pytest.approx([logit, margin], abs=1e-8)
    json.dumps(change.to_dict("R0"), allow_nan=False)


def causes(change):
    sizes = change.logits[list(change.parts["part"])].abs().max()
    return set(sizes.index[sizes > 1e-10]) - {"tail"}


@pytest.mark.sweep
@pytest.mark.parametrize("since", [None, EARLIER, "2029-01-01", TODAY])
def test_a_change_between_dates_adds_up(each, since):
    change = each.change(since)
    assert_adds_up(change)
    assert causes(change) <= {"new_polls", "older_polls"}
    assert change.poll_counts == (each.polls_used - change.before.polls_used, 0)
    assert change.parts.set_index("part")["change"]["remainder"] == pytest.approx(0, abs=1e-12)


@pytest.mark.slow
def test_each_cause_lands_on_its_own_line():
    election, table = campaign()
    before = make(election, table)
    corrected = table.assign(dem=table["dem"].mask(table.index == 5, 0.3))
    later = edited(election, {"R1": {"prior": {"share": 0.6, "sd": 0.02, "known": DAY}}})
    pairs = [
        ("parameters", before, make(election, table, parameters=GAUSSIAN)),
        ("parameters", make(election, table, parameters=GAUSSIAN), before),
        ("revised_polls", before, make(election, corrected)),
        ("revised_polls", before, before.without(pollsters=["Firm 2"])),
        ("election", before, make(edited(election, {"R1": {"lean": 0.7}}), table)),
        ("time", make(later, table), make(later, table, as_of=DAY)),
    ]
    for cause, earlier, after in pairs:
        change = after.change(earlier)
        assert_adds_up(change)
        assert causes(change) == {cause}
        assert "There are no new polls." in change.sentences
    revised = make(election, corrected.drop(index=9)).change(before).revised_polls
    assert revised["status"].tolist() == ["changed", "dropped"]
    assert revised["first"].tolist() == pytest.approx([0.3, table["dem"][9]])


@pytest.mark.slow
def test_every_cause_at_once_from_a_saved_forecast(tmp_path):
    election, table = campaign()
    election = edited(election, {"R1": {"prior": {"share": 0.6, "sd": 0.02, "known": TODAY}}})
    make(election, table, as_of=EARLIER, seed=9, draws=5000).save(tmp_path / "saved.json")
    after = make(
        edited(election, {"R2": {"lean": 0.4}}),
        table[table["pollster"] != "Firm 1"].iloc[::-1],
        parameters=PARAMETERS.replace({"error.national": 0.08}),
    )
    for since in (tmp_path, str(tmp_path / "saved.json"), Forecast.load(tmp_path)):
        change = after.change(since)
        assert_adds_up(change)
        assert causes(change) == set(change.parts["part"]) - {"narrowing", "tail", "remainder"}


@pytest.mark.slow
def test_a_race_that_is_settled_meanwhile_disturbs_no_other():
    election, table = campaign(partition=False)
    election = edited(election, {"R1": {"settled": {"value": "dem", "known": TODAY}}})
    change = make(election, table).change(make(election, table, as_of=EARLIER))
    assert_adds_up(change)
    others = change.races[change.races["race"] != "R1"]
    assert others[["time", "revised_polls"]].abs().max(axis=None) < 0.03


@pytest.mark.slow
def test_one_new_poll_gets_all_of_the_change_that_it_makes():
    election, table = campaign()
    is_new = table.index == table["end"].sort_values().index[150]
    table = table.assign(start=table["end"])
    # Otherwise it also changes its firm's activity and the mix of modes, and so the older polls.
    parameters = GAUSSIAN.replace({"polling.frequent": 0, "polling.stale": 0, "polling.mode": 0})
    after = make(election, table, parameters=parameters)
    change = after.change(make(election, table[~is_new], parameters=parameters))
    assert causes(change) == {"new_polls"}
    (poll,) = change.new_polls(table["race"][is_new].item()).to_dict("records")
    assert (poll["margin"] - poll["expected"]) * poll["change"] > 0


@pytest.mark.slow
def test_a_polls_part_in_the_chance_is_what_its_pull_would_do():
    after = make(*campaign(1, polls=30, partition=False), parameters=GAUSSIAN, draws=400_000)
    change, opinion = after.change(), after.posterior.opinion
    assert change.poll_counts[0] > 1
    pulls = change.new_polls("R0").set_index("id")["change_logit"]
    end, sd = opinion.mean[0], opinion.sds[0, 0]
    slope = (special.ndtr(end / sd) - special.ndtr((end - pulls.sum()) / sd)) / pulls.sum()
    parts = change.new_polls().set_index("id")["change"][pulls.index]
    assert parts.to_numpy() == pytest.approx(slope * pulls.to_numpy(), rel=0.05)


def test_what_cannot_be_compared_is_refused(gaussian, tmp_path):
    refusals = {
        "Swap them": replace(gaussian, as_of=DAY),
        "Go back": DAY,
        "same parties, races": make(invent_election(5), None),
        "same view": gaussian.polls_only(),
        "is a what-if": gaussian.given({"R0": "rep"}),
        "neither a date nor": str(tmp_path / "missing"),
        "is not a date": "2030-13-01",
        "give a date, a Forecast": 7,
    }
    for cause, since in refusals.items():
        with pytest.raises(InputError, match=cause):
            gaussian.change(since)


def test_uncertainty_adds_up(each):
    variances = each.posterior.opinion.covariance.diagonal()
    for (race, sd), variance in zip(each.races[["race", "sd"]].values[::2], variances, strict=True):
        sources = each.uncertainty(race)
        assert sources["variance"].sum() == pytest.approx(variance * (race != "S"), abs=1e-8)
        assert np.linalg.norm(sources["sd"]) == pytest.approx(2 * sd, abs=1e-10)


def test_uncertainty_matches_a_dense_solve(gaussian):
    sources, _, weights = dense(gaussian)
    (component,), on_polls = gaussian.posterior.components, weights[2]
    on_races = on_polls @ gaussian.posterior.observations.design
    missed = np.eye(len(on_races))[2] - on_races
    of = {name: on_polls @ covariance @ on_polls for name, covariance in sources.items()}
    expected = {
        "sampling": of.pop("noise"),
        "movement": sum(of.pop(n) for n in list(of) if n.endswith("walk")),
        "pollsters": sum(of.values()),
        "shared_error": on_races @ component.error @ on_races,
        "drift": on_races @ component.drift @ on_races,
        "fundamentals": missed @ component.opinion @ missed,
        "tail": 0,
    }
    found = gaussian.uncertainty("R2").set_index("source")["variance"].to_dict()
    assert found == pytest.approx(expected, abs=1e-10)


@pytest.mark.slow
@pytest.mark.parametrize("polls", [0, 20])
def test_next_poll_matches_taking_the_poll(polls):
    election, table = campaign(5, polls=20)
    table = table[table["end"] < pd.Timestamp(EARLIER)].head(polls).assign(start=lambda t: t["end"])
    parameters = GAUSSIAN.replace(
        {"polling.frequent": 0, "polling.stale": 0, "polling.mode": 0}
    ).replace({"walk.similar": 0})
    options = {"parameters": parameters, "draws": 100_000}
    before = make(election, table if polls else None, **options)
    best = before.next_poll(n=1000).query("race != 'US'").iloc[0]
    place = list(election.races).index(best["race"])

    def taking(logit):
        share = special.expit(logit)
        poll = {"race": best["race"], "pollster": "New", "n": 1000, "population": "lv"}
        poll |= {"start": pd.Timestamp(TODAY), "end": pd.Timestamp(TODAY)}
        poll = pd.DataFrame([poll | {"dem": share, "rep": 1 - share}])
        return make(election, pd.concat([table, poll]) if polls else poll, **options)

    # The poll's distribution follows from how the likelihood depends on it.
    grid = before.posterior.opinion.mean[place] + np.array([-0.1, 0, 0.1])
    curve = np.polyfit(grid, [taking(logit).posterior.log_likelihood for logit in grid], 2)
    nodes, weights = normal_nodes(5)
    afters = [taking(-curve[1] / curve[0] / 2 + z / np.sqrt(-2 * curve[0])) for z in nodes]
    for column in ("win", "seats"):
        moves = np.array([after.outcome[column][0] for after in afters]) - before.outcome[column][0]
        assert best[column] == pytest.approx(np.sqrt(weights @ moves**2), rel=0.1)
    narrows = 1 - afters[2].posterior.opinion.sds[0, place] / before.posterior.opinion.sds[0, place]
    assert best["narrows"] == pytest.approx(narrows, rel=0.03)


def test_next_poll_ranks_every_open_race(each):
    table = each.next_poll()
    assert set(table["race"]) == set(margins(each).index) - {"S"}
    assert table["win" if each.election.counting.control else "seats"].is_monotonic_decreasing
    assert table["narrows"].between(0, 1).all()
    with pytest.raises(InputError, match="size"):
        each.next_poll(n=0)


@pytest.mark.slow
def test_sentences_name_the_right_side():
    election = invent_election(1, partition=False)
    days = [str(TODAY - dt.timedelta(days=back)) for back in (20, 1)]
    table = pd.DataFrame(
        {"race": "R0", "pollster": ["Old", "New"], "start": days, "end": days, "n": 900}
    ).assign(dem=[0.47, 0.42], rep=[0.48, 0.53])
    forecast = make(election, table)
    said, change = " ".join(forecast.explain().sentences), forecast.change()
    assert said.startswith("R0: Red +")
    assert "The 2 polls of its own moved it" in said
    assert "toward Red. " in said
    assert "heaviest poll is by New in R0, ending on 25 October 2030, with a weight" in said
    assert "It found Blue 42, Red 53." in said
    assert change.sentences[0].startswith(
        "Since 19 October 2030, the chance of winning for Blue has fallen"
    )
    assert change.sentences[1].startswith("The one new poll took away")
    assert change.sentences[-1].startswith("The new poll was by New in R0, ending on ")
    assert change.race_sentences("R0")[1].endswith("toward Red.")
    assert every_kind("college").explain("S").sentences == (
        "S is settled for Red, whatever the polls say.",
    )


@pytest.mark.slow
def test_names_stay_text_in_jupyter():
    parties = {"dem": {"name": NASTY, "candidate": NASTY}, "rep": {"name": "Reds"}}
    election, table = campaign(3, polls=40, parties=parties, title=NASTY)
    forecast = make(edited(election, {"R0": {"name": NASTY}}), table)
    for shown in (
        forecast,
        forecast.given({"R0": "dem"}),
        forecast.explain("R0"),
        forecast.change(),
    ):
        html = shown._repr_html_()
        assert "&lt;/script&gt;&lt;b&gt;" in html
        assert "<b>" not in html
        assert "</script>" not in html


@pytest.mark.parametrize(
    ("name", "race"), [("us-president-2016", "PA"), ("us-house-2018", "PA-01")]
)
def test_real_elections_add_up(name, race, data_folder):
    forecast = hustings.forecast(name, draws=2000)
    found, change = forecast.explain(race), forecast.change()
    assert found.parts["logit"].sum() == pytest.approx(found.logit, abs=1e-8)
    logits = change.logits.set_index("race")
    parts = logits[list(change.parts["part"])].sum(axis=1)
    assert parts.to_numpy() == pytest.approx(logits["change"], abs=1e-8)
    each_poll = change.new_polls(race)["change_logit"]
    assert each_poll.sum() == pytest.approx(logits["new_polls"][race], abs=1e-8)


def test_a_trend_takes_dates_and_races_as_users_have_them(gaussian):
    typed = gaussian.trend(pd.Series(["r1", "US"]), start=str(EARLIER))
    pd.testing.assert_frame_equal(typed, gaussian.trend(["R1", "US"], start=EARLIER))
