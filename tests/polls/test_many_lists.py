"""What other countries' files hold, in invented countries."""

import json

import pytest
from typer.testing import CliRunner

from hustings import InputError, read_polls
from hustings.cli import app
from hustings.elections import Election, load_election

THREE = {"red": "Red", "blue": "Blue", "gold": "Gold"}
JOINT = {"red": "Red", "pact": {"name": "Pact", "members": ["Blue", "Gold"]}}


def parliament(parties=THREE):
    counting = {"rule": "proportional", "seats": 150, "method": "dhondt"}
    return Election(name="test", date="2022-11-08", parties=parties, counting=counting)


@pytest.fixture
def init(tmp_path):
    """The election that `init --from` writes for some text, and its polls."""

    def init(text, *options):
        polls, file = tmp_path / "polls.csv", tmp_path / "e.toml"
        polls.write_text(text, encoding="utf-8")
        arguments = ["init", str(file), "--from", str(polls), *options]
        CliRunner().invoke(app, arguments, catch_exceptions=False)
        return load_election(file), read_polls(polls, election=file)

    return init


@pytest.mark.parametrize("size", ["n", "N", "Utvalg"])
@pytest.mark.slow
def test_a_party_called_n_beside_the_sample_size(init, rows, size):
    _, polls = init(f"Institut;Dato;{size};Å;N;FrP\nAcme;27.10.2022;1.004;50,5;9,5;40")
    assert rows(polls, "n å n_ frp") == [[1004, 0.505, 0.095, 0.4]]


@pytest.mark.parametrize(
    ("figures", "share"),
    [
        ("55,35,35,,10", 0.35),
        ("40,25,25,,10", 0.5),
        ("55,with Gold,w. Blue,35,10", 0.35),
        ("55,31,Did not exist,,14", 0.31),
    ],
)
def test_a_joint_lists_figure_counts_once(read, rows, figures, share):
    text = f"pollster,end,Red,Blue,Gold,Blue+Gold+Teal,Other\nAcme,2022-10-01,{figures}"
    assert rows(read(text, election=parliament(JOINT)), "pact") == [[share]]


def test_a_merged_cell_is_no_figure_for_either_party(read, rows):
    text = "pollster,end,Red,Teal,Blue,Gold\nAcme,2022-10-01,40,25,35,35"
    polls = read(text, election=parliament(THREE | {"teal": "Teal"}))
    assert rows(polls, "red teal blue gold") == [[0.4, 0.25, None, None]]


def test_a_small_member_does_not_stand_for_its_list(read, rows):
    text = "pollster,end,Red,Teal,Blue,Gold\nA,2022-10-01,40,25,32,3\nB,2022-10-02,40,25,,3"
    polls = read(text, election=parliament(JOINT | {"teal": "Teal"}))
    assert rows(polls, "pact") == [[0.35], [None]]


@pytest.mark.slow
def test_init_takes_a_list_together_or_apart_but_not_both(init):
    text = "pollster,end,Red,Blue,Gold,Pact\nA,2022-10-01,55,30,15,\nB,2022-10-02,55,,,45"
    assert list(init(text + "\nC,2022-09-30,54,,,46")[0].parties) == ["red", "pact"]


@pytest.mark.slow
def test_init_finds_the_size_of_the_house(init, rows):
    election, polls = init("pollster,end,Red,Blue\nA,2022-10-01,72,48\nB,2022-10-02,66,54")
    assert election.counting.seats == 120
    assert rows(polls, "red") == [[pytest.approx(72.5 / 121)], [pytest.approx(66.5 / 121)]]


@pytest.mark.slow
def test_init_keeps_every_party_where_shares_stand_among_seats(init):
    election, _ = init(
        "pollster,end,Red,Blue,Gold\nA,2022-10-01,72,48,(2.5%)\nB,2022-10-02,66,54,3%"
    )
    assert (list(election.parties), election.counting.seats) == (["red", "blue", "gold"], 120)


@pytest.mark.slow
def test_init_picks_one_of_several_parliaments(init, rows):
    text = "pollster,end,Land,Red,Blue\nA,2022-10-01,up,60,40\nB,2022-10-02,down,30,70"
    with pytest.raises(InputError, match="its races are down, up"):
        init(text)
    assert rows(init(text, "--race", "up")[1], "race red") == [["up", 0.6]]


def test_a_blocs_total_does_not_turn_shares_into_seats(read, rows):
    text = "pollster,end,Red,Blue,Gold,Left\nAcme,2022-10-01,35.5,50,14.5,50"
    assert rows(read(text, election=parliament()), "red blue") == [[0.355, 0.5]]


def test_shares_are_preferred_to_seats(read, rows):
    text = "pollster,end,Red,Blue,Gold\nAcme,2022-10-01,81,69,0\nAcme,2022-10-01,52,45,3"
    assert rows(read(text, election=parliament()), "red") == [[0.52]]


@pytest.mark.parametrize("heading", ["Constituency polling", "European election", "Seats"])
def test_tables_of_other_contests_on_a_page(read, rows, heading):
    logos = "<th><img alt=Red><th><a title=Blue><img alt=''></a>"
    table = f"<table><tr><th>Firm<th>Date{logos}<tr><td>%s<td>2022-10-01<td>%d<td>40</table>"
    aside = f"<h2>{heading}</h2><h3>North</h3>" + table % ("Kite", 20)
    page = "<h1>Regional election</h1><h2>Polls</h2>" + table % ("Acme", 55) + aside
    assert rows(read(page, election=parliament()), "pollster red") == [["Acme", 0.55]]
    assert rows(read(aside, election=parliament()), "pollster") == [["Kite"]]


@pytest.mark.parametrize("header", ["O/I", "Ind.", "Independents & Others"])
def test_independents_who_are_in_the_election_file(read, rows, header):
    text = f"pollster,end,Red,Blue,Gold,{header}\nAcme,2022-10-01,40,30,14,16"
    polls = read(text, election=parliament(THREE | {"free": "Independents"}))
    assert rows(polls, "free") == [[0.16]]


def test_waves_that_differ_in_a_small_party_both_count(read):
    text = "pollster,end,n,Red,Blue,Gold\nA,2022-10-01,900,45.6,36.6,12.7\nA,2022-10-03,900,45.6,"
    assert len(read(text + "36.6,12.8", election=parliament())) == 2
    assert len(read(text + "36.6,12.7", election=parliament())) == 1


def test_an_unlabelled_result(read, reasons):
    polls = "".join(f"F{n},2022-09-01,,40.{n % 10},30,15,9\n" for n in range(20))
    text = f"pollster,end,n,Red,Blue,Gold,Teal\n{polls}?,2022-01-01,,40.12,30.27,15.03,9.58"
    assert reasons(read(text, election=parliament())) == {22: "an average or a result, not a poll"}


def test_a_third_date_is_that_of_publication(read, rows):
    text = """
        pollster,date,start,end,Red,Blue
        A,2022-01-04,2022-10-30,2022-11-03,20,70
        """ + "".join(f"F{n},2022-09-05,2022-09-01,2022-09-03,50,40\n        " for n in range(20))
    assert rows(read(text, election=parliament()), "published") == [["2022-09-05"]] * 20


def test_days_beside_a_month_and_a_year_written_once(read, rows):
    text = """
        Year,Month,Fieldwork,Pollster,Red,Blue
        2021,Jul,2-13,Acme,50,40
        13,Aug,24-4,Acme,51,40
        ,Sep,?-17,Acme,52,40
        ,Oct,,Acme,53,40
        """
    ends = [["2021-07-13"], ["2021-09-04"], ["2021-09-17"], ["2021-10-31"]]
    assert rows(read(text, election=parliament()), "end") == ends


def test_json_by_id_with_rounds_and_wrong_years(read, rows):
    def poll(day, stage, **shares):
        asked = {"intentions": shares, "sure": {"of": dict.fromkeys(shares, 90)}}
        return {"institut": "Acme", "date_fin": f"2026-{day}", stage: [asked]}

    first = poll("04-01", "premier_tour", Ash=40, Elm=35, Oak=25)
    text = json.dumps({"polls": {"a": first, "b": poll("04-02", "second_tour", Ash=48, Elm=52)}})
    parties = {name.lower(): {"candidate": name} for name in ("Ash", "Elm", "Oak")}
    election = Election(
        name="test", date="2022-04-10", parties=parties, counting={"rule": "two-round"}
    )
    with pytest.raises(InputError, match="--ignore year"):
        read(text, election=election)
    found = rows(read(text, election=election, ignore="year"), "end round ash")
    assert found == [["2022-04-01", 1, 0.4], ["2022-04-02", 2, 0.48]]


@pytest.mark.slow
@pytest.mark.parametrize("compression", ["gzip", "bzip2", "xz"])
def test_r_data(tmp_path, rows, compression):
    import pandas as pd
    import rdata

    frame = pd.DataFrame({"firm": ["Acme"], "end": ["2022-10-01"], "Red": [0.55], "Blue": [0.4]})
    rdata.write_rda(
        tmp_path / "a.rda",
        {"polls": frame.astype({"firm": object, "end": object})},
        compression=compression,
    )
    polls = read_polls(tmp_path / "a.rda", election=parliament())
    assert rows(polls, "end red") == [["2022-10-01", 0.55]]
