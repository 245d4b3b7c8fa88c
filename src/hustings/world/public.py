"""The public polls of each built-in election, as files for the ordinary reader."""

from pathlib import PurePosixPath

import pandas as pd

from hustings.elections import Election
from hustings.polls import PollFile
from hustings.world.facts import builtin_facts
from hustings.world.polls import read_surveys
from hustings.world.polls.surveys import with_columns


def poll_sets(election: Election) -> list[str]:
    """A set has the name of its election, and covers one that keeps its `dataset` or its day."""
    return [
        name
        for name, facts in builtin_facts().items()
        if name == election.dataset or facts.date == election.date
    ]


def poll_files(name: str) -> list[PollFile]:
    """The polls taken since the previous election, cleaned as each file needs."""
    facts = builtin_facts()[name]
    polls = read_surveys(facts.polls)
    polls = polls[
        polls["end"].between(pd.Timestamp(facts.previous), pd.Timestamp(facts.last_day), "neither")
    ]
    members = [member for each in facts.members.values() for member in each]
    polls = polls.assign(**with_columns(polls, facts.members)).drop(columns=members)
    return [
        PollFile(
            rows.drop(columns="source").dropna(axis=1, how="all"), PurePosixPath(str(file)).name
        )
        for file, rows in polls.groupby("source")
    ]
