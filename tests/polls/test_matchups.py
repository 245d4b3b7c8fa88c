import pytest

from hustings.polls import Polls

HEADER = "state,pollster,date,stage,question_id,candidate,party,pct\n"


def question(state, date, answers, stage="general"):
    asked = answers.replace(",", "")
    return "".join(f"{state},Acme,{date},{stage},{asked},{each}\n" for each in answers.split(";"))


@pytest.fixture(scope="module")
def open_race(read, senate):
    """Cy Cedar is asked about once and never again."""
    text = HEADER + question("OH", "2021-03-01", "Cy Cedar,DEM,52;Zed Yew,REP,45")
    text += question("OH", "2021-03-01", "Al Ash,DEM,41;Zed Yew,REP,46")
    text += question("OH", "2021-04-01", "Al Ash,DEM,42;Zed Yew,REP,46")
    text += question("OH", "2022-03-01", "Albert Ash,DEM,43;Yew,REP,46")
    return read(text, election=senate)


def test_someone_no_longer_asked_about_is_left_out(open_race, rows, reasons):
    assert rows(open_race, "dem") == [[0.41], [0.42], [0.43]]
    assert set(reasons(open_race)) == {2, 3}
    assert "no longer ask" in reasons(open_race)[2]
    assert Polls.from_dict(open_race.to_dict()).table.equals(open_race.table)


def test_later_polls_do_not_decide_who_was_in_the_running(open_race, rows):
    assert rows(open_race.as_of("2022-02-28"), "dem") == [[0.465], [0.42]]


def test_one_poll_without_someone_shows_nothing(read, senate):
    text = HEADER + question("OH", "2021-03-01", "Cy Cedar,DEM,52;Zed Yew,REP,45")
    text += question("OH", "2022-03-01", "Al Ash,DEM,43;Zed Yew,REP,46")
    assert len(read(text, election=senate)) == 2


def test_a_jungle_race_is_not_called_unsettled(read, rows, senate):
    answers = "Cy Cedar,DEM,22;Al Ash,DEM,20;Zed Yew,REP,45"
    polls = read(HEADER + question("OH", "2022-10-01", answers, "jungle primary"), election=senate)
    assert rows(polls, "dem rep") == [[0.42, 0.45]]
    (note,) = polls.notes
    assert "OH have several candidates of one party" in note


@pytest.mark.slow
def test_many_open_races_share_a_note(read, make_election):
    states = ["AL", "AK", "AZ", "AR", "CA", "CO", "CT"]
    polled = (question(state, "2022-10-01", "Al Ash,DEM,44;Zed Yew,REP,45") for state in states)
    election = make_election("senate", {state: {} for state in states})
    notes = read(HEADER + "".join(polled), election=election).notes
    assert len(notes) == 6
    assert "2 other races: CO, CT" in notes[-1]


def test_two_independents_are_not_one_party(read, rows, senate):
    answers = "Dana Oak,IND,46;Eli Fir,REP,44;Bo Bay,IND,3"
    polls = read(HEADER + question("NE", "2022-10-01", answers), election=senate)
    assert rows(polls, "dem rep other") == [[0.46, 0.44, 0.03]]


def test_matchups_are_averaged_and_shown_side_by_side(read, rows, senate):
    text = HEADER + question("OH", "2022-05-01", "Cy Cedar,DEM,54;Zed Yew,REP,41")
    text += question("OH", "2022-05-01", "Al Ash,DEM,42;Zed Yew,REP,51")
    text += question("OH", "2022-05-01", "Generic Democrat,DEM,60;Zed Yew,REP,30")
    text += question("OH", "2022-05-08", "Ash,DEM,42;Yew,REP,51")
    polls = read(text, election=senate)
    assert rows(polls, "dem rep") == [[0.48, 0.46], [0.42, 0.51]]
    assert polls.ledger["status"].tolist() == ["used"] * 4 + ["merged"] * 2 + ["used"] * 2
    shown = polls.matchups[["matchup", "polls", "dem"]].round(6).to_numpy().tolist()
    assert shown == [["Ash v Yew", 2, 0.42], ["Cy Cedar v Zed Yew", 1, 0.54]]
