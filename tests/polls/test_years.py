"""Years and months that a file keeps apart from its dates, or writes first."""

import pytest

from hustings.errors import InputError


@pytest.fixture
def dated(read, rows, mayor):
    """Each poll's first and last day, in the order of the rows."""

    def dated(header, *lines, any_contest=True, **options):
        body = "".join(f"{line},Firm {at},47,44\n" for at, line in enumerate(lines))
        text = f"{header},pollster,Ash,Birch\n{body}"
        polls = read(text, election=mayor, any_contest=any_contest, **options)
        return [" ".join(row[1:]) for row in sorted(rows(polls, "pollster start end"))]

    return dated


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("header", "one", "other"),
    [
        ("Year,Dates", "2011,3-5 May", "2009,7-8 Oct"),
        ("Year of fieldwork,Dates", "2011,3-5 May", "2009,7-8 Oct"),
        ("Jahr,Dates", "2011,3-5 May", "2009,7-8 Oct"),
        ("survey_yr,Dates", "11,3-5 May", "'09,7-8 Oct"),
        ("Year,Month,Fieldwork", "2011,May,3-5", "2009,October,7–8"),
        ("bmonth,bday,year,emonth,eday", "5,3,2011,5,5", "10.0,7.0,2009,10,8"),
        ("start_year,start,end", "2011,3 May,5 May", "2009,7 Oct,8 Oct"),
        ("cycle,year,Dates", "2012,2011,3-5 May", "2012,2009,7-8 Oct"),
        ("Dates", "11.05.03–11.05.05", "09.10.07–09.10.08"),
        ("start,end", "11-05-03,11-05-05", "09-10-07,09-10-08"),
    ],
)
def test_a_year_wherever_it_is_written(dated, header, one, other):
    assert dated(header, one, other) == ["2011-05-03 2011-05-05", "2009-10-07 2009-10-08"]


def test_a_year_or_month_given_once_holds_for_the_rows_below(dated):
    found = dated("Year,Month,Day", "2011,May,3", ",,9", ",June,2", "2012,Jan,4")
    assert [days[:10] for days in found] == ["2011-05-03", "2011-05-09", "2011-06-02", "2012-01-04"]


def test_years_in_rows_of_their_own(read, rows, mayor):
    text = "Pollster,Date,Ash,Birch\n2016,,,\nAcme,3 May,47,44\n2014,,,\nAcme,9 Apr,45,44"
    polls = read(text, election=mayor, any_contest=True)
    assert rows(polls, "end") == [["2014-04-09"], ["2016-05-03"]]


def test_fieldwork_over_the_new_year_goes_by_the_rows_beside_it(dated):
    for year in (2010, 2011):
        found = dated("Year,Dates", "2010,5-9 Dec", f"{year},29 Dec - 3 Jan", "2011,20-22 Jan")
        assert found[1] == "2010-12-29 2011-01-03"


@pytest.mark.parametrize(
    ("header", "lines", "any_contest"),
    [
        ("Year,Date", ["2011,3 May", "2012,2011-12-14"], True),
        ("Year,Date", ["2011,2011-05-03", "2009,2011-12-14"], True),
        ("Year polled,Date", ["2011,2011-05-03", "2012,2011-12-14"], True),
        ("Year,Date", ["2022,2022-05-03", "2012,2022-06-14"], False),
    ],
)
def test_a_year_that_contradicts_the_date_is_refused(dated, header, lines, any_contest):
    with pytest.raises(InputError, match=r"1 row cannot(.|\n)*row 3: the year contradicts"):
        dated(header, *lines, any_contest=any_contest)


def test_a_plain_year_may_be_the_elections(dated):
    lines = "2022,2021-05-03", "2018,2018-06-14"
    assert dated("Year,Date", *lines, any_contest=False) == ["2021-05-03 2021-05-03"]


def test_single_dates_that_may_start_with_the_year_are_refused(dated):
    lines = "21/03/14", "21/04/02", "21/04/19"
    with pytest.raises(InputError, match=r"row 2 .* may start with its year"):
        dated("Date", *lines)
    assert dated("Date", *lines, day_first=True)[0] == "2014-03-21 2014-03-21"
    assert dated("Date", "14.03.21", "02.04.19", "19.04.21")[1] == "2019-04-02 2019-04-02"


def test_a_start_in_the_wrong_year_is_refused(dated):
    with pytest.raises(InputError, match="in the field for a year or more"):
        dated("start,end", "2021-05-03,2022-05-03")


def test_fieldwork_a_year_before_publication_is_named_and_kept(read):
    polls = read("""
        state,pollster,end,published,Biden,Trump
        PA,Acme,2020-10-14,2020-10-15,47,44
        PA,Elm,2019-10-16,2020-10-17,47,44
        PA,Fir,2019-12-16,2020-10-17,47,44
        """)
    assert len(polls) == 3
    assert [note[:44] for note in polls.notes] == ["open file, row 3: the fieldwork is dated a y"]


def test_a_lone_date_that_may_start_with_its_year_is_pointed_out(read, mayor):
    text = "pollster,date,Ash,Birch\nAcme,19.03.14,50,40"
    assert "with its day first" in read(text, election=mayor, any_contest=True).notes[0]
    assert read(text, election=mayor, any_contest=True, day_first=True).notes == ()
