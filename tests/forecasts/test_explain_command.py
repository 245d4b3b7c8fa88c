import json

import pytest

import hustings

ELECTION = """
name = "mayor"
date = 2030-11-05
[parties.blue]
name = "Blues"
candidate = "Ada [bold]Blue"
[parties.red]
name = "Reds"
candidate = "Bo Red"
[races.city]
name = "The city"
prior = { share = 0.5, sd = 0.05 }
"""
POLLS = """race,pollster,start,end,n,blue,red
city,Acme,2030-09-01,2030-09-03,600,48,44
city,Brook,2030-10-01,2030-10-03,800,47,45
city,Acme,2030-10-20,2030-10-22,600,44,49
"""
FILES = "mayor.toml", "--polls", "polls.csv"
EXPLAIN = "explain", *FILES, "--as-of", "2030-10-25"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mayor.toml").write_text(ELECTION)
    (tmp_path / "polls.csv").write_text(POLLS)


def forecast(as_of="2030-10-25"):
    return hustings.forecast("mayor.toml", "polls.csv", as_of=as_of)


def test_the_only_race_is_explained_by_default(run):
    text, found = run(*EXPLAIN).out, json.loads(run(*EXPLAIN, "--json").out)
    assert found["estimate"] == forecast().explain("city").to_dict()
    assert sum(source["portion"] for source in found["uncertainty"]) == pytest.approx(1)
    assert "The lead for [bold]Blue, in points:" in text
    assert all(poll["id"] in text for poll in found["estimate"]["polls"])
    assert run(*EXPLAIN, "the city").out == run(*EXPLAIN, "--race", "city").out == text


@pytest.mark.slow
def test_a_change_is_the_same_from_dates_and_from_saved_forecasts(run):
    forecast("2030-10-10").save("2030-10-10/saved.json")
    forecast().given({"city": "red"}).save("today.json")
    by_date = run(*EXPLAIN, "--since", "2030-10-10")
    by_file = run("explain", "today.json", "--since", "./2030-10-10")
    assert by_file.out == by_date.out
    assert "has fallen from" in by_date.out
    assert "holds a what-if" in by_file.err
    assert "The city has gone from" in run(*EXPLAIN, "city", "--since", "2030-10-10").out


@pytest.mark.slow
def test_questions_combine_in_one_document(run):
    asks = "--without-pollster", "brook", "--since", "2030-10-10", "--next-poll"
    found = json.loads(run(*EXPLAIN, *asks, "--json").out)
    rest = forecast().without(pollsters=["Brook"])
    assert found["without"]["polls_left_out"] == 1
    assert found["without"]["races"][0]["win_without"] == rest.races["win"][0]
    assert found["change"]["after"] == rest.outcome["win"][0]
    assert found["next_poll"][0]["race"] == "city"
    assert f"Without 1 poll: {rest.headline}" in run(*EXPLAIN, *asks).out


@pytest.mark.slow
def test_every_poll_can_be_left_out(run):
    ids = [part for poll in forecast().polls.table["id"] for part in ("--without-poll", poll)]
    assert forecast().fundamentals_only().headline in run(*EXPLAIN, *ids).out


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((*EXPLAIN, "town"), "no race 'town'"),
        ((*EXPLAIN, "--since", "last week"), "neither a date nor a saved forecast"),
        ((*EXPLAIN, "--since", "polls.csv"), "not a saved forecast"),
        ((*EXPLAIN, "--without-poll", "3"), "No poll has the id"),
        (("explain", "saved.json", "--as-of", "2030-10-01"), "has its own polls"),
        (("explain", "absent.json"), "Cannot read"),
    ],
)
def test_bad_input_gets_one_message(run, arguments, cause):
    forecast().save("saved.json")
    result = run(*arguments)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err
