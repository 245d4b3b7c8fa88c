"""Results, exit polls, copies and garbled rows do not pass for polls."""

import pytest

from hustings.errors import InputError

HEAD = "poll_id,pollster,dates,sample,Ash,Birch,published,sponsor\n"
POLLS = ",Acme,Oct 14 2022,600,47,44", ",Elm,Oct 16 2022,800,45,46"


@pytest.fixture
def town(read, mayor):
    def town(*files, **options):
        texts = (
            HEAD + "".join(f"{line}{',' * (7 - line.count(','))}\n" for line in lines)
            for lines in files
        )
        return read(*texts, election=mayor, **options)

    return town


@pytest.mark.slow
@pytest.mark.parametrize("size", ["31250", "2.4m", "2400000", "158000000"])
def test_a_result_is_told_by_its_size(town, reasons, size):
    polls = town([*POLLS, f",Scrutin,Oct 20 2022,{size},40,60"])
    assert reasons(polls) == {4: "an average or a result, not a poll"}
    assert "row 4: left out, as the size" in polls.notes[0]


@pytest.mark.parametrize(
    "large",
    [
        [",Big,Oct 10-20 2022,31250,44,46"],
        [",Big,Oct 20 2022,31250 LV,44,46"],
        [",Big,Oct 20 2022,31250,44,46", ",Big,Oct 27 2022,30100,45,46"],
    ],
)
def test_a_large_poll_is_no_result(town, large):
    assert len(town([*POLLS, *large])) == 2 + len(large)


def test_exit_polls(town, reasons):
    late = ",Fir,Nov 8 2022,900,40,60", ",Oak exit poll,Nov 1-8 2022,900,40,60"
    polls = town([*POLLS, *late, ",Yew,Nov 4-8 2022,900,44,46"])
    assert reasons(polls) == dict.fromkeys([4, 5], "an exit poll, or taken on election day")


def test_with_no_election_a_result_dates_the_exit_polls(town):
    vote = ",Count,Oct 20 2022,2400000,40,60", ",Fir,Oct 20 2022,900,41,59"
    assert len(town([*POLLS, *vote], any_contest=True)) == 2


@pytest.mark.parametrize(
    ("other", "polls"),
    [
        ("b,Acme,Oct 12-14 2022,1400 RV,46,42,,Globe", 1),
        ("b,Acme,Oct 12-14 2022,1400 RV,46,42,,Star", 2),
        ("b,Acme,Oct 12-14 2022,1900 RV,46,42", 2),
        ("b,Acme,Oct 11-14 2022,1400 RV,46,42", 2),
    ],
)
def test_one_surveys_populations_under_two_ids(town, rows, other, polls):
    found = rows(town(["a,Acme,Oct 12-14 2022,1600 A,41,33,,Globe", other]), "population")
    assert len(found) == polls
    assert ["rv"] in found


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("one", "other", "polls"),
    [
        ("Oct 14 2022,1213,51,42", "Oct 15 2022,1213,51,42", 1),
        ("Oct 12-14 2022,1213,51,42", "Oct 15-17 2022,1213,51,42", 1),
        ("Oct 14 2022,1000,51.3,42.1", "Oct 16 2022,1000,51.3,42.1", 1),
        ("Oct 14 2022,1213,51,42", "Oct 15 2022,1213,50,42", 2),
        ("Oct 14 2022,1213,51,42", "Oct 21 2022,1213,51,42", 2),
        ("Oct 14 2022,625,51,42", "Oct 15 2022,625,51,42", 2),
    ],
)
def test_a_copy_with_its_date_shifted(town, one, other, polls):
    one, other = f"1,Acme,{one}", f"2,Acme,{other}"
    assert len(town([one, other])) == len(town([one], [other])) == polls
    assert ("rows 2 and 3" in "".join(town([one, other]).notes)) == (polls == 1)


def test_a_tracker_of_constant_size_is_no_copy(town):
    days = [f",Acme,Oct {day} 2022,1213,{ash},42" for day, ash in [(14, 50), (15, 51), (16, 51)]]
    assert len(town(days)) == 3


SURVEY = ",Acme,Oct 12-14 2022,800 LV,51,42"


@pytest.mark.slow
@pytest.mark.parametrize("copy", ["800 LV,42,51", ",42,51", "800 LV,51,24", "800,43,50"])
def test_copies_that_disagree_stop_the_run(town, rows, copy):
    files = [SURVEY, POLLS[1]], [f",Acme,Oct 12-14 2022,{copy}"]
    with pytest.raises(InputError, match=r"2 rows cannot(.|\n)*copies of one survey disagree"):
        town(*files)
    assert rows(town(*files, skip_bad=True), "pollster") == [["Elm"]]


def test_so_does_a_reversed_copy_in_the_same_file(town):
    with pytest.raises(InputError, match=r"rows 2, 3: copies .* 42-51 .* 51-42"):
        town([SURVEY, SURVEY.replace("51,42", "42,51")])


@pytest.mark.slow
def test_a_smaller_difference_is_noted(town):
    polls = town([SURVEY], [SURVEY.replace("51,42", "51,45")])
    assert len(polls) == 1
    assert "different figures for one survey" in polls.notes[0]
    assert town([SURVEY], [SURVEY.replace("51,42", "51.4,41.6")]).notes == ()


@pytest.mark.slow
def test_a_revision_replaces_its_poll_from_the_day_it_came_out(town, rows):
    versions = f"{SURVEY},Oct 15 2022", SURVEY.replace("51,42", "44,47") + ",Oct 18 2022"
    for polls in (town(versions), town(versions[1:], versions[:1])):
        assert rows(polls, "civic") == [[0.44]]
        assert rows(polls.as_of("2022-10-17"), "civic") == [[0.51]]


@pytest.mark.parametrize("size", ["TBC", "0", "not disclosed", "0 LV"])
def test_a_size_that_is_not_known(town, rows, size):
    assert rows(town([f",Acme,Oct 14 2022,{size},47,44"]), "n") == [[None]]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("PA,Elm,10/15/20,47,44,online,1,200", "more cells"),
        ("#N/A,Elm,10/15/20,47,44,online,900", "#N/A"),
        ("PA,Elm,10/15/20,#REF!,#REF!,online,900", "#REF!"),
        ("PA,#NAME?,10/15/20,47,44,online,900", "#NAME"),
        ("PA,Elm,10/15/20,47,44,#VALUE!,900", "#VALUE"),
        ("PA,Elm,10/15/20,47,44,online,1", "impossible sample size"),
    ],
)
def test_garbled_rows(read, rows, row, fault):
    text = f"state,pollster,date,Biden,Trump,mode,n\nPA,Acme,10/14/20,47%,44,online,600\n{row}"
    with pytest.raises(InputError, match=f"row 3: .*{fault}"):
        read(text)
    assert rows(read(text, skip_bad=True), "pollster dem rep") == [["Acme", 0.47, 0.44]]


@pytest.mark.parametrize("header", ["pollster_rating_name", "Firm", "display_name"])
def test_names_are_preferred_to_numbers(read, rows, header):
    text = f"state,pollster,{header},date,Biden,Trump\nPA,17,Acme,10/14/20,47,44"
    assert rows(read(text), "pollster") == [["Acme"]]


RANGED = ",Acme,Oct 12-14 2022,600,47,44", ",Elm,Oct 13-16 2022,800,45,46"


@pytest.mark.slow
def test_a_result_with_no_size(town, reasons):
    polls = town([*RANGED, ",May primary,May 3 2022,,30,70"])
    assert reasons(polls) == {4: "an average or a result, not a poll"}
    assert len(town([*RANGED, ",Fir,Oct 20 2022,TBC,44,46"])) == 3
    # Among polls with one date each, it cannot be told from a poll.
    assert "row 4: used as a poll" in town([*POLLS, ",May primary,May 3 2022,,30,70"]).notes[0]


@pytest.mark.slow
def test_where_polls_have_one_date_it_may_be_election_day(town, reasons):
    polls = town([*POLLS, ",Fir,Nov 8 2022,900,44,46", ",Night,Nov 8 2022,,40,60"])
    assert reasons(polls) == {5: "an exit poll, or taken on election day"}
    assert "row 4: used as a poll that ended on election day" in polls.notes[0]


@pytest.mark.parametrize(
    ("name", "polls"),
    [("Results Research", 3), ("Exit Strategy LLC", 3), ("Exit poll Oak Inc", 2), ("Results", 2)],
)
def test_a_firm_may_be_called_anything(town, name, polls):
    assert len(town([*POLLS, f",{name},Oct 20 2022,900,44,46"])) == polls


def test_a_third_identical_wave_shows_a_tracker(town, rows):
    waves = [f",Acme,Oct {day}-{day + 2} 2022,1004,45,44" for day in range(1, 6)]
    assert [end[-1] for (end,) in rows(town(waves), "end")][1:] == ["5", "6", "7"]


@pytest.mark.parametrize("short", ["45,43,12", "600,45,12"])
def test_a_short_row_does_not_shift_its_cells(read, mayor, short):
    text = "pollster,date,n,Ash,Birch,Undecided\nElm,2022-10-05,700,47,44,9\nAcme,2022-10-03,"
    with pytest.raises(InputError, match="row 3: a cell seems to be missing"):
        read(text + short, election=mayor)
    assert len(read(text + "600,45,43", election=mayor)) == 2
