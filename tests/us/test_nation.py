"""Approval, growth and the long record, against published figures."""

import datetime as dt

import pandas as pd
import pytest

from hustings import InputError, us
from hustings.catalogue import path
from hustings.elections import load_election
from hustings.elections.fields import latest_on
from hustings.us.nation import approval
from hustings.us.nation.economy import releases
from hustings.us.workbooks import first_sheet

pytestmark = pytest.mark.usefixtures("data_folder")


def test_approval_counts_a_firm_once_and_no_poll_before_it_was_out(tmp_path, monkeypatch):
    rows = [("Daily", "2018-06-22", 40, 50)] * 9 + [
        ("Monthly", "2018-06-01", 50, 30),
        ("Late", "2018-06-24", 90, 5),
        ("Of the last president", "2017-01-19", 90, 5),
    ]
    polls = pd.DataFrame(rows, columns=["polling_institute", "poll_end", "approval", "disapproval"])
    polls.assign(poll_start=polls["poll_end"]).to_csv(tmp_path / "polls.csv")
    files = {approval.FILES[0]: tmp_path / "polls.csv"}
    monkeypatch.setattr(approval, "path", lambda name: files.get(name) or path(name))
    net, newest = approval.approval_on(dt.date(2018, 6, 26))
    assert (net, newest) == (pytest.approx((-10 + 0.5 * 20) / 1.5), dt.date(2018, 6, 25))
    assert approval.approval_on(dt.date(2017, 2, 1)) is None


def test_approval_in_june_is_near_the_course_datas():
    ours = us.national_votes("president", days=125)["approval"]
    assert ours.corr(us.national_history()["approval"]) > 0.97


def test_growth_is_as_it_was_published_and_not_as_revised():
    by_day = {release.known: release for release in releases()}
    # The advance estimates put these quarters at 1.8% and -9.5% on the year before.
    assert by_day[dt.date(2008, 8, 15)].growth == pytest.approx(1.8, abs=0.05)
    assert by_day[dt.date(2020, 8, 15)].growth == pytest.approx(-9.5, abs=0.05)
    assert max(day for day, release in by_day.items() if release.revised).year == 1965
    assert max(by_day) == dt.date(2024, 2, 15)


@pytest.mark.parametrize("days", [1, 120])
@pytest.mark.parametrize(("office", "year"), [("president", 2020), ("house", 2018)])
def test_an_election_and_the_record_have_the_same_figures(office, year, days):
    election, row = load_election(f"us-{office}-{year}"), us.national_votes(office, days=days)
    day, national = election.date - dt.timedelta(days=days), election.national
    for name, series in (
        ("approval", national.approval_by_day),
        ("growth", national.growth_by_day),
    ):
        assert latest_on(series, day).value == pytest.approx(row.loc[year, name], abs=0.051)


def test_the_house_vote_swings_with_jacobsons_districts():
    districts = first_sheet(path("us/results/house_jacobson_1946-2016.xls"))
    now, last = (pd.to_numeric(districts[name], errors="coerce") for name in ("dv", "dvp"))
    swing = (now - last).groupby(districts["year"]).mean() / 100
    votes = us.national_votes("house")
    assert list(votes.index) == list(range(1946, 2025, 2))
    assert (votes["share"].diff() - swing).loc[1948:1990].abs().max() < 0.025
    assert list(votes.loc[[1974, 1994], "president_party"]) == ["rep", "dem"]


def test_polling_errors_have_the_known_signs():
    house, president = (us.polling_errors(office)["error"] for office in ("house", "president"))
    assert (house.index[0], house.index[-1], len(president)) == (1946, 2020, 12)
    assert min(house[2020], president[2016], president[1980]) > 0 > president[2012]
    # With the file's swapped columns, 2008 would be ten points out.
    assert house.loc[2000:].abs().max() < 0.045
    assert (us.polling_errors("president", days=60)["age"] >= 60).all()
    with pytest.raises(InputError, match="Use president or house"):
        us.polling_errors("senate")
