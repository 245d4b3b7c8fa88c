"""What the terminal says of races that are more than a duel."""

import json
import re

import pandas as pd
import pytest
from parliaments import country, mixed
from typer.testing import CliRunner

import hustings
from hustings import wording
from hustings.cli import app, explanations
from hustings.cli.terminal import forecast_lines
from hustings.forecasts import parse_given

DAY = "2030-10-25"
NAMES = ["Abara", "Brandt", "Costa", "Dunn", "Eze", "Faro"]
NAMES += ["Gill", "Hale", "Ito", "Juhl", "Kerr", "Lund"]


def made(questions, *, as_of=DAY, **keys):
    """Three firms ask each question: a race, the shares found, and any other cells."""
    election = hustings.load_election({"name": "town", "date": "2030-11-05"} | keys)
    rows = [
        {"pollster": firm, "end": pd.Timestamp(DAY) - pd.Timedelta(days=days), "n": 800} | question
        for question in questions
        for firm, days in (("Acme", 1), ("Harbour", 6), ("Gazette", 15))
    ]
    return hustings.forecast(election, pd.DataFrame(rows), as_of=as_of, draws=4000)


def field(count):
    return {name.lower(): {"candidate": f"Pat {name}"} for name in NAMES[:count]}


def row_of(lines, start):
    return re.split(r" {2,}", next(x for x in lines if x.startswith(f"  {start}")).strip())


@pytest.fixture(scope="module")
def mayor():
    return made([{"abara": 20, "brandt": 33, "costa": 37}], parties=field(3))


@pytest.fixture(scope="module")
def senate():
    loner = {"name": "Ivy Stone", "caucus": "none"}
    races = {"N": {"lean": 0.55}, "S": {"lean": 0.5}, "W": {"candidates": {"ind": loner}}}
    questions = [
        {"race": "S", "blue": 46, "gold": 45},
        {"race": "W", "blue": 15, "gold": 38, "ind": 41},
    ]
    parties = {"blue": "Blues", "gold": "Golds", "ind": "Independents"}
    return made(questions, parties=parties, races=races)


@pytest.mark.slow
def test_a_primary_lists_the_whole_field_largest_first():
    shares = dict(zip(field(12), [3, 24, 5, 20, 14, 9, 7, 4, 2, 1, 1, 0], strict=True))
    forecast = made([shares], parties=field(12), kind="primary")
    lines = forecast_lines(forecast)
    table = lines[lines.index("The vote:") + 2 :][:12]
    assert [line.split()[0] for line in table[:4]] == ["Brandt", "Dunn", "Eze", "Faro"]
    dunn = forecast.races.set_index("party").loc["dunn"]
    spread = f"{100 * dunn.q10:.1f} to {100 * dunn.q90:.1f}"
    assert row_of(table, "Dunn") == ["Dunn", f"{dunn.share:.1%}", spread, wording.chance(dunn.win)]
    assert table[-1].split()[0] == "Lund"


def test_a_third_contender_leads_in_the_table_and_says_where_she_would_sit(senate):
    lines = forecast_lines(senate)
    shares = pd.DataFrame(senate.joint.shares[:, 2], columns=senate.election.sides)
    low, high = (shares["ind"] - shares["gold"]).quantile([0.1, 0.9])
    row = row_of(lines, "W ")
    assert row[1].startswith("Stone +")
    assert row[2] == " to ".join(wording.lead(end, "Stone", "Golds") for end in (low, high))
    assert row_of(lines, "Stone")[-1] == "No party"


def test_a_referendum_says_what_it_needs_and_does_not_call_a_lead_a_win():
    forecast = made(
        [{"yes": 55, "no": 42}], parties={"yes": "Yes", "no": "No"}, counting={"needs": 2 / 3}
    )
    lines = forecast_lines(forecast)
    assert lines[2].startswith("Chance of winning: No ")
    assert "Yes needs 66.67% of the vote." in lines
    assert lines[lines.index("The vote:") + 1].endswith("Most votes")


def two_rounds(as_of=DAY, **counting):
    questions = [
        {"round": 1, "abara": 38, "brandt": 27, "costa": 25, "dunn": 10},
        {"round": 2, "abara": 44, "brandt": 56},
    ]
    return made(questions, as_of=as_of, parties=field(4), counting={"rule": "two-round"} | counting)


@pytest.mark.slow
def test_two_rounds_show_who_gets_through_and_each_pairing():
    forecast = two_rounds()
    lines, brandt = forecast_lines(forecast), forecast.rounds.set_index("party").loc["brandt"]
    assert row_of(lines, "Brandt")[-2:] == [*map(wording.chance, brandt[["runoff", "win"]])]
    polled, unpolled = row_of(lines, "Abara v Brandt"), row_of(lines, "Abara v Costa")
    assert (polled[2][:8], polled[4][:6], polled[5], unpolled[5]) == (
        "Brandt +",
        "Brandt",
        "3",
        "0",
    )


@pytest.mark.slow
def test_between_the_rounds_the_first_is_a_count():
    votes = {"abara": 400, "brandt": 300, "costa": 200, "dunn": 100}
    lines = forecast_lines(two_rounds("2030-11-09", first_round=votes))
    assert lines[0].endswith("(10 days to the runoff)")
    assert row_of(lines, "Costa")[:2] == ["Costa", "20.0%"]
    assert not any("Abara v Costa" in line for line in lines)


@pytest.mark.slow
def test_an_unsettled_nominees_matchups_stand_side_by_side():
    parties = {"blue": "Blues", "gold": {"name": "Golds", "candidate": "Pat Costa"}}
    election = hustings.load_election({"name": "town", "date": "2030-11-05", "parties": parties})
    found = [("Abara", 48, 44), ("Brandt", 41, 47)]
    rows = [
        {"poll_id": firm, "question_id": f"{firm}{name}", "pollster": firm, "end": end, "n": 800}
        | {"candidate": f"Pat {who}", "party": party, "pct": share}
        for firm, end in (("Acme", "2030-10-20"), ("Harbour", "2030-10-22"))
        for name, own, theirs in found
        for who, party, share in ((name, "blue", own), ("Costa", "gold", theirs))
    ]
    lines = forecast_lines(hustings.forecast(election, pd.DataFrame(rows), as_of=DAY))
    assert row_of(lines, "Pat Abara v Pat Costa")[1:] == ["48 to 44", "2", "2030-10-22"]
    assert row_of(lines, "Pat Brandt v Pat Costa")[1] == "41 to 47"


@pytest.mark.slow
def test_a_parliament_has_shares_seats_thresholds_coalitions_and_districts():
    top = {"date": "2030-11-05", "coalitions": {"left": ["red", "green"]}}
    election = mixed(top=top, seats=120, threshold=0.05, districts=country())
    poll = {
        "pollster": "Acme",
        "end": DAY,
        "n": 2000,
        "red": 45,
        "blue": 44,
        "green": 5,
        "other": 6,
    }
    forecast = hustings.forecast(election, pd.DataFrame([poll]), as_of=DAY, draws=1000)
    lines, green = forecast_lines(forecast), forecast.outcome.set_index("party").loc["green"]
    assert "The vote, and the 120 seats, of which 61 are a majority:" in lines
    row = row_of(lines, "Greens")
    assert (row[1], row[-1]) == (
        f"{forecast.races.set_index('party').share['green']:.1%}",
        wording.chance(green["threshold"]),
    )
    assert f"{green['seats']:.0f}" in row
    assert len(row_of(lines, "Others")) <= 4
    assert row_of(lines, "left")[-1] == wording.chance(forecast.coalitions["majority"].item())
    closest = forecast.districts.groupby("name")["win"].max().idxmin()
    assert lines[lines.index("The closest districts:") + 2].split()[0] == closest


def test_a_what_if_is_shown_for_the_whole_field(mayor):
    lines = forecast_lines(mayor.given(parse_given(mayor.election, ["national=brandt"])))
    assert lines[lines.index("The vote:") + 2].split()[0] == "Brandt"


@pytest.mark.slow
def test_explain_takes_any_two(mayor, tmp_path):
    mayor.save(saved := tmp_path / "mayor.json")

    def run(*options):
        return CliRunner().invoke(app, ["explain", str(saved), *options])

    assert "The lead for Costa over Brandt, in points:" in run().stdout
    assert "The lead for Abara over Costa, in points:" in run("--party", "Pat Abara").stdout
    found = json.loads(run("--party", "brandt", "--rival", "abara", "--json").stdout)["estimate"]
    shares = mayor.races.set_index("party")["share"]
    assert found["margin"] == pytest.approx(shares["brandt"] - shares["abara"])
    assert "The change for Abara, in" in run("--since", "2030-10-20", "--party", "abara").stdout
    assert run("--since", "2030-10-20", "--rival", "abara").exit_code


def test_leaving_polls_out_names_the_right_leader_when_the_order_changes(mayor):
    rest = made([{"abara": 20, "brandt": 40, "costa": 30}], parties=field(3))
    row = row_of(explanations.without(mayor, rest, None, 5).blocks[1], "National")
    brandt = rest.races.set_index("party")["win"]["brandt"]
    assert (row[1][:7], row[3][:8], row[4]) == ("Costa +", "Brandt +", wording.chance(brandt))


def test_printing_an_election_notes_what_it_says_against_itself(tmp_path):
    file = tmp_path / "town.toml"
    file.write_text(
        'name = "town"\ndate = 2030-11-05\nparties = { blue = "Blues", gold = "Golds" }\n'
        "races.N = { lean = 0.6, prior = { share = 0.4, sd = 0.05 } }\nraces.S = { lean = 0.5 }\n"
    )
    result = CliRunner().invoke(app, ["elections", str(file)])
    assert "races.N.lean" in result.stderr
    assert "Note" not in result.stdout
