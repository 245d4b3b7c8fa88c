import pandas as pd
import pytest

from hustings import datasets, world
from hustings.elections import load_election
from hustings.world.facts import builtin_facts
from hustings.world.polls import germany


@pytest.mark.parametrize("name", builtin_facts())
def test_every_party_is_polled_and_the_last_polls_are_near_the_result(name, data_folder):
    election, polls = load_election(name), datasets.public_polls(name).table
    polls = polls[polls["round"] == 1] if "round" in polls else polls
    late = polls[polls["end"] > polls["end"].max() - pd.Timedelta(days=120)]
    assert late[list(election.parties)].notna().any().all()
    assert polls["end"].max() < pd.Timestamp(election.date)
    if world.has_results(election):
        parties = list(election.parties)
        miss = late[parties].ffill().tail(3).mean() - world.results(name).loc["national", parties]
        assert miss.abs().max() < 0.07


def test_what_a_german_poll_lacks_of_100_is_the_bsw(data_folder):
    both = germany.latest().merge(germany.recent(), on=["pollster", "published"])
    gap = (both["BSW_x"] - both["BSW_y"]).dropna().abs()
    assert len(gap) > 80
    assert gap.mean() < 0.1
