"""The public polls of each built-in election, as files for the ordinary reader."""

from pathlib import PurePosixPath

import pandas as pd

from hustings.elections import Election
from hustings.polls import PollFile
from hustings.world.facts import builtin_facts
from hustings.world.files import path
from hustings.world.polls import read_surveys


def poll_sets(election: Election) -> list[str]:
    """A set has the name of its election, and covers one that keeps its `dataset` or its day."""
    return [
        name
        for name, facts in builtin_facts().items()
        if name == election.dataset or facts.date == election.date
    ]


def poll_files(name: str) -> list[PollFile]:
    """The file as it is or, where it needs cleaning, its polls since the previous election."""
    facts = builtin_facts()[name]
    if facts.polls.startswith("polls/"):
        return [PollFile(path(facts.polls))]
    polls = read_surveys(facts.polls)
    days = pd.Timestamp(facts.previous), pd.Timestamp(facts.last_day)
    polls = polls[polls["end"].between(*days, inclusive="neither")]
    # The name says that the ledger's row numbers are not the file's.
    return [
        PollFile(
            rows.drop(columns="source").dropna(axis=1, how="all"),
            f"{PurePosixPath(str(file)).name} (cleaned)",
        )
        for file, rows in polls.groupby("source")
    ]
