import datetime as dt

import pytest
from invented import own_election, ward, without_polls

from hustings.elections import load_election
from hustings.forecasts.explain.disclosures import newly_known
from hustings.forecasts.sentences import PLAIN


def test_a_change_names_the_figure_that_became_known_and_its_value():
    poor = {"prior": {"share": 0.4, "sd": 0.03, "known": "2030-10-20"}}
    races = {"north": poor, "south": ward(0.5), "west": ward(0.5)}
    said = " ".join(without_polls(own_election(races), "2030-10-25").change().sentences)
    assert "News of the expected vote in north (Okafor 60.0%) took away" in said
    assert "The chances moved most in north (Rivera from 50% to " in said


@pytest.mark.parametrize(("days", "count"), [(1, 1), (0, 0)])
def test_a_figure_is_news_only_on_the_day_that_it_became_known(days, count):
    election = load_election("us-president-2016")
    figure = election.national.approval
    found = newly_known(election, figure.known - dt.timedelta(days), figure.known, PLAIN)
    assert found.count(f"the president’s net approval in June ({figure.value:+.1f})") == count


@pytest.mark.parametrize(("day", "is_news"), [(21, False), (22, True), (31, True)])
def test_a_predictor_is_news_while_it_is_phased_in(day, is_news):
    until = dt.date(2026, 8, day)
    found = newly_known(load_election("us-senate-2026"), until - dt.timedelta(1), until, PLAIN)
    assert any(each.startswith("campaign fundraising in ") for each in found) == is_news
