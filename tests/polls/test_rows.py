"""Which rows count, which are left out, and which stop the run."""

import datetime as dt

import pytest

from hustings.elections import Election
from hustings.errors import InputError

WIDE = "state,pollster,dates,sample,Biden,Trump\n"
LONG = "poll_id,question_id,state,pollster,dates,sample,candidate,party,pct\n"
CONGRESS = "question_id,state,seat_name,stage,round,pollster,date,candidate,party,pct\n"


def test_other_contests_are_left_out_with_their_row_numbers(read, reasons):
    polls = read("""
        Polls of everything

        cycle,office,stage,election_date,state,pollster,end,population,dem,rep
        2020,President,general,11/3/20,PA,Acme,10/14/20,lv,47,44
        2016,President,general,11/8/16,PA,Acme,10/14/16,lv,47,44
        2020,U.S. Senate,general,11/3/20,PA,Acme,nonsense,lv,47,99
        2020,President,primary,6/2/20,PA,Acme,5/14/20,lv,47,44

        2020,President,general,11/3/20,Puerto Rico,Acme,10/14/20,lv,47,44
        2020,President,general,11/3/20,PA,Acme,10/14/20,Likely Voters - Democrat,92,4
        2020,President,general,11/3/20,PA,RCP Average,10/14/20,,47,44
        2020,President,general,11/3/20,PA,Final Results,--,,50,49
        2020,President,general,11/3/20,PA,Acme,12/14/20,lv,47,44
        2020,President,general,11/3/20,PA,Acme,10/20/20,lv,47,
        """)
    assert len(polls) == 1
    assert reasons(polls) == {
        5: "another election year",
        6: "another office",
        7: "a primary",
        9: "no such race in this election",
        10: "a subgroup, not the electorate",
        11: "an average or a result, not a poll",
        12: "an average or a result, not a poll",
        13: "ended after election day",
        14: "a nominee's share is missing",
    }


BAD = WIDE + (
    "PA,Acme,Oct 12-14 2020,600,47,44\n"
    "PA,Acme,Oct 20-18 2020,600,47,44\n"
    "PA,Acme,Oct 21 2020,600,67,44\n"
    "PA,Acme,Oct 22 2020,-600,47,44\n"
    "Pensylvania,Acme,Oct 23 2020,600,47,44\n"
    "PA,Acme,Oct 32 2020,600,47,44\n"
    "PA,Acme,Oct 24 2020,600,forty,44\n"
    "PA,,Oct 25 2020,600,47,44\n"
    "PA,Acme,Oct 26 2020,600,0.47,0.44\n"
    "PA,Acme,,600,47,44\n"
)


def test_all_bad_rows_are_listed_at_once(read):
    with pytest.raises(InputError) as refusal:
        read(BAD)
    assert str(refusal.value).replace("open file, ", "").splitlines() == [
        "9 rows cannot be right:",
        "  row 3: ends before it starts: 2020-10-20 to 2020-10-18",
        "  row 4: shares over 100%: 67% and 44%",
        "  row 5: negative sample size: '-600'",
        "  row 6: unknown race: 'Pensylvania'. Did you mean 'Pennsylvania'?",
        "  row 7: unreadable date: 'Oct 32 2020'",
        "  row 8: unreadable share: 'forty'",
        "  row 9: no pollster: give its name",
        "  row 10: shares too small: 0.47% and 0.44%, as the rest of the file is in percent",
        "  row 11: no date: give the day that the poll ended",
        "Mend them, or leave them out with --skip-bad (skip_bad=True in Python).",
    ]


def test_bad_rows_can_be_skipped(read, reasons):
    polls = read(BAD, skip_bad=True)
    assert len(polls) == 1
    assert list(reasons(polls)) == list(range(3, 12))


def test_a_bad_row_takes_its_question_with_it(read, reasons):
    text = LONG + "1,1,PA,A,10/14,600,Biden,DEM,4x\n1,1,PA,A,10/14,600,Trump,REP,44"
    assert reasons(read(text, skip_bad=True, allow_empty=True)) == {
        2: "unreadable share: '4x'",
        3: "another row of its question is bad",
    }


@pytest.mark.slow
def test_a_file_with_no_usable_poll_says_why(read):
    with pytest.raises(InputError, match=r"No usable poll.*ended after election day \(1 row\)"):
        read(WIDE + "PA,Acme,10/14/2024,600,47,44")
    with pytest.raises(InputError, match="no rows below the header"):
        read(WIDE)


def test_only_the_nominees_matchup_counts(read, rows, reasons):
    polls = read(
        LONG
        + "1,1,PA,A,10/14,600,Joe Biden,DEM,47\n1,1,PA,A,10/14,600,Donald Trump,REP,44\n"
        + "1,2,PA,A,10/14,600,Joe Biden,DEM,57\n1,2,PA,A,10/14,600,Donald Trump Jr.,REP,34\n"
        + "1,3,PA,A,10/14,600,Jill Biden,DEM,50\n1,3,PA,A,10/14,600,Donald Trump,REP,40\n"
        + "1,4,PA,A,10/14,600,Generic Democrat,DEM,50\n1,4,PA,A,10/14,600,Donald Trump,REP,40\n"
    )
    assert rows(polls, "dem rep") == [[0.47, 0.44]]
    assert reasons(polls) == dict.fromkeys(range(4, 10), "not the nominees' matchup")


@pytest.mark.slow
def test_a_second_candidate_of_a_nominees_party(read, rows):
    answers = ["Biden,DEM,30", "Sanders,DEM,20", "Trump,REP,44"]
    with pytest.raises(InputError, match=r"matchup.*nominees are Biden and Trump"):
        read(LONG + "".join(f"1,1,PA,A,10/14,600,{answer}\n" for answer in answers))
    wide = "state,poll,date,Biden (D),Sanders (D),Trump (R)\nPA,A,10/14,49,47,44\n,,,49,47,44"
    assert rows(read(wide), "dem rep other") == [[0.49, 0.44, None]]


@pytest.mark.slow
def test_matchups_without_question_ids_are_told_by_the_order_of_rows(read, rows):
    head = "state,pollster,date,candidate,pct\n"
    answers = ["Sanders,48", "Trump,44", "Biden,50", "Trump,42"]
    assert rows(read(head + "".join(f"PA,A,10/14,{x}\n" for x in answers)), "dem rep") == [
        [0.5, 0.42]
    ]
    with pytest.raises(InputError, match="unclear which rows make one question"):
        read(head + "".join(f"PA,A,10/14,{x}\n" for x in sorted(answers)))


@pytest.mark.slow
def test_a_blank_race_is_national_unless_it_means_ditto(read, rows):
    assert rows(read(WIDE + ",A,10/14,,47,44\nPA,A,10/15,,47,44"), "race") == [["US"], ["PA"]]
    dittos = "".join(f"{race},A,10/14,,47,44\n,B,10/15,,47,44\n" for race in ("PA", "OH", "TX"))
    with pytest.raises(InputError, match="rows 3, 5, 7: no race"):
        read(WIDE + dittos)


def test_an_unknown_population_is_pointed_out(read, rows):
    polls = read("state,poll,date,population,dem,rep\nPA,A,10/14/20,Farmers,47,44")
    assert rows(polls, "population") == [[None]]
    assert "'Farmers'" in polls.notes[0]


def test_a_district_in_the_pollsters_name(read, rows):
    assert rows(read(WIDE + "ME,Acme (2nd CD Only),10/14,,47,44"), "race pollster") == [
        ["ME-2", "Acme"]
    ]


def test_sample_sizes_that_are_codes_are_missing(read):
    polls = read(WIDE + "".join(f"PA,Firm {n},10/14,{n},47,44\n" for n in range(1, 60, 2)))
    assert polls.table["n"].isna().all()
    assert "like codes" in polls.notes[1]


class TestDates:
    def ends(self, read, dates, **options):
        polls = read(
            WIDE + "".join(f"PA,F{n},{d},,47,44\n" for n, d in enumerate(dates)), **options
        )
        by_row = polls.table.set_index("id").loc[polls.ledger["id"], "end"]
        return by_row.dt.strftime("%Y-%m-%d").tolist()

    @pytest.mark.slow
    def test_one_date_decides_the_order_for_all(self, read):
        assert self.ends(read, ["03/04/2020", "13/04/2020"]) == ["2020-04-03", "2020-04-13"]
        assert self.ends(read, ["03/04/2020", "04/13/2020"]) == ["2020-03-04", "2020-04-13"]

    @pytest.mark.slow
    def test_an_undecided_order_is_refused(self, read):
        with pytest.raises(InputError, match=r"row 2 \('03/04/2020'\).*--day-first"):
            self.ends(read, ["03/04/2020", "05/06/2020"])
        assert self.ends(read, ["03/04/2020"], day_first=True) == ["2020-04-03"]
        assert self.ends(read, ["03/04/2020"], day_first=False) == ["2020-03-04"]

    def test_a_range_that_runs_backwards_decides_it(self, read):
        assert self.ends(read, ["9/9/20 - 10/2/20"]) == ["2020-10-02"]

    def test_mixed_orders_are_refused(self, read):
        with pytest.raises(InputError, match=r"row 3 .* month first, but .*row 2 .* day first"):
            self.ends(read, ["13/04/2020", "04/13/2020"])

    @pytest.mark.parametrize("step", [1, -1])
    def test_years_follow_the_order_of_rows(self, read, step):
        days = [dt.date(2020, 10, 20) - dt.timedelta(days=70 * n) for n in range(9)][::step]
        assert self.ends(read, [f"{day:%b %d}" for day in days]) == [str(day) for day in days]

    def test_rows_in_no_order_fall_in_the_last_twelve_months(self, read):
        ends = self.ends(read, ["Oct 5", "Sep 1", "Oct 20", "Mar 3", "Aug 3", "Dec 9", "Jun 1"])
        assert [end[:4] for end in ends] == ["2020"] * 5 + ["2019", "2020"]

    def test_a_row_added_late_moves_no_other_to_another_year(self, read):
        ends = self.ends(read, ["Aug 1", "Sep 1", "Sep 20", "Oct 1", "Oct 10", "Oct 30", "Aug 15"])
        assert {end[:4] for end in ends} == {"2020"}

    def test_a_range_across_the_new_year(self, read, rows):
        polls = read(WIDE + "PA,A,Dec 28 - Jan 3,,47,44")
        assert rows(polls, "start end") == [["2019-12-28", "2020-01-03"]]
        assert "without a year" in polls.notes[0]

    @pytest.mark.parametrize("filed", [2019, 2020])
    def test_the_rows_beside_such_a_range_settle_its_year(self, read, filed):
        text = f"""
            Year,Pollster,Dates,Biden,Trump
            2020,A,Jan 8 - 13,47,44
            {filed},B,Dec 28 - Jan 3,48,43
            2019,C,Dec 8 - 14,46,45
            """
        polls = read(text, race="PA")
        assert polls.table["end"].dt.year.tolist().count(2020) == 2
        assert polls.notes == ()

    def test_polls_of_a_year_to_come_are_not_after_its_election(self, read):
        parties = {"red": "Red", "blue": "Blue"}
        election = Election(name="test", date="2130-11-05", parties=parties)
        polls = read("pollster,end,Red,Blue\nAcme,2130-10-01,47,44", election=election)
        assert not any("after the election" in note for note in polls.notes)

    @pytest.mark.slow
    def test_the_year_can_be_given(self, read):
        assert self.ends(read, ["Oct 5"], year=2019) == ["2019-10-05"]
        with pytest.raises(InputError, match="2019 has no 29 February"):
            self.ends(read, ["Feb 29"], year=2019)


class TestCongress:
    def question(self, number, state, answers, seat="", stage="general", round=""):
        lead = f"{number},{state},{seat},{stage},{round},Acme,10/14/22"
        return "".join(f"{lead},{answer}\n" for answer in answers.split(";"))

    def test_sides_whoever_stands_for_them(self, read, rows, senate):
        text = CONGRESS + self.question(1, "NE", "Dana Oak,IND,45;Al Ash,DEM,3;Eli Fir,REP,48")
        text += self.question(2, "CA", "Max Elm,DEM,30;Kay Larch,DEM,50")
        text += self.question(3, "PA", "Robert P. Alder Jr.,DEM,49;Birch,REP,46;Lee Box,LIB,2")
        assert rows(read(text, election=senate), "race dem rep other") == [
            ["CA", 0.5, 0.3, None],
            ["NE", 0.45, 0.48, 0.03],
            ["PA", 0.49, 0.46, 0.02],
        ]

    @pytest.mark.parametrize("seat", ["Class II", ""])
    def test_a_second_seat_by_its_class_or_its_candidates(self, read, rows, senate, seat):
        text = CONGRESS + self.question(1, "Nebraska", "Gus Hazel,DEM,38;Ida Juniper,REP,55", seat)
        assert rows(read(text, election=senate), "race") == [["NE-special"]]

    def test_a_jungle_primary_sums_each_party(self, read, rows, senate):
        answers = "Ola Pine,DEM,20;Al Ash,DEM,15;Ray Spruce,REP,50;Bo Bay,REP,5;Cy Cob,IND,4"
        text = CONGRESS + self.question(1, "LA", answers, stage="jungle primary")
        text += self.question(2, "LA", "Ola Pine,DEM,40;Ray Spruce,REP,55", stage="runoff")
        assert rows(read(text, election=senate), "dem rep other") == [[0.35, 0.55, 0.04]]

    def test_ranked_choice_takes_the_final_round(self, read, rows, senate):
        text = CONGRESS + self.question(1, "AK", "Teak,DEM,44;Willow,REP,30;Bay,REP,26", round=1)
        text += self.question(2, "AK", "Teak,DEM,52;Willow,REP,48", round=2)
        assert rows(read(text, election=senate), "dem rep") == [[0.52, 0.48]]

    def test_an_unsettled_side_goes_by_party_and_says_so(self, read, rows, senate):
        text = CONGRESS + self.question(1, "OH", "Al Ash,DEM,44;Zed Yew,REP,47")
        text += self.question(2, "OH", "Generic Democrat,DEM,49;Zed Yew,REP,47")
        text += self.question(3, "OH", "Al Ash,DEM,50;Bo Bay,REP,45")
        polls = read(text, election=senate)
        assert rows(polls, "dem rep") == [[0.44, 0.47]]
        assert "Al Ash v Zed Yew (1)" in polls.notes[0]

    def test_a_name_that_nearly_matches_is_pointed_out(self, read, senate):
        text = CONGRESS + self.question(1, "PA", "Hank Alder,DEM,44;Cora Birch,REP,47")
        with pytest.raises(InputError, match="'Hank Alder' was not taken for Bob Alder"):
            read(text, election=senate)

    def test_the_generic_ballot_serves_every_office(self, read, rows, reasons, senate):
        text = """
            office,state,seat_number,pollster,date,dem,rep
            U.S. House,US,,Acme,10/14/22,45,46
            U.S. House,PA,7,Acme,10/14/22,48,46
            President,US,,Acme,10/14/22,41,46
            """
        polls = read(text, election=senate)
        assert rows(polls, "race dem") == [["US", 0.45]]
        assert reasons(polls) == {3: "another office", 4: "another office"}

    def test_districts(self, read, rows, reasons, make_election):
        house = make_election("house", {"PA-07": {}, "PA-21": {}, "AK-01": {}})
        text = """
            state,district,seat_name,pollster,date,dem,rep
            Pennsylvania,7,District 7,A,10/14/22,45,46
            PA,,Twenty-first Congressional District,A,10/15/22,45,46
            Alaska,,,A,10/16/22,45,46
            AK-AL,,,A,10/17/22,45,46
            PA-7,,,A,10/18/22,45,46
            PA,,,A,10/19/22,45,46
            """
        polls = read(text, election=house)
        assert polls.table["race"].tolist() == ["PA-07", "PA-21", "AK-01", "AK-01", "PA-07"]
        assert reasons(polls) == {7: "a whole state, not one of its districts"}

    def test_an_election_file_may_describe_a_runoff(self, read, rows, make_election):
        runoff = make_election("senate", {"GA": {}}, date=dt.date(2021, 1, 5))
        text = """
            cycle,stage,election_date,state,pollster,date,dem,rep
            2020,general,11/3/20,GA,A,10/14/20,45,46
            2020,runoff,1/5/21,GA,A,12/14/20,49,48
            """
        assert rows(read(text, election=runoff), "dem") == [[0.49]]

    def test_offices_are_never_mixed(self, read, make_election):
        text = (
            "office,state,pollster,date,dem,rep\nSenate,GA,A,10/14,45,46\nGovernor,GA,A,10/14,41,50"
        )
        with pytest.raises(InputError, match="several offices"):
            read(text, election=make_election("other", {"GA": {}}))


def test_any_contest_goes_by_the_candidates_alone(read, rows, reasons, make_election):
    parties = {"a": {"name": "A", "candidate": "Biden"}, "b": {"name": "B", "candidate": "Trump"}}
    election = make_election("other", {"Ohio": {}}, date=dt.date(2100, 1, 1), parties=parties)
    text = """
        cycle,state,pollster,date,Joseph R. Biden Jr.,Donald Trump,Donald Trump Jr.
        2020,OH,Acme,10/14/20,45,46,
        2020,Narnia,Acme,10/14/20,45,46,
        """
    polls = read(text, election=election, any_contest=True)
    assert rows(polls, "race a b") == [["Ohio", 0.45, 0.46]]
    assert reasons(polls) == {3: "another race"}


def test_a_row_that_lacks_its_size_is_refused(read, mayor):
    text = "pollster,date,sample,Ash,Birch,Undecided\nKite,2022-10-01,600,45,43,12\n"
    with pytest.raises(InputError, match="row 3: a cell seems to be missing"):
        read(text + "Acme,2022-10-03,45,43,12", election=mayor)
