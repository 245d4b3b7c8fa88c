"""What happened in the built-in elections, under their own keys."""

import pandas as pd

from hustings.elections import Election, ElectionSource, load_election
from hustings.elections.schema import ONLY_RACE
from hustings.errors import InputError
from hustings.world import votes
from hustings.world.facts import Facts, builtin_facts
from hustings.world.votes.tables import FIRST, TOP_OTHER, first_votes, party_votes, pooled

RUNOFF = "runoff"


def has_results(election: Election) -> bool:
    """Whether it is a built-in election that was held, or extends one with the same parties."""
    facts = builtin_facts().get(election.dataset or "")
    return (
        facts is not None
        and not facts.name.endswith("-next")
        and facts.date == election.date
        and facts.parties.keys() == election.parties.keys()
    )


def results(election: ElectionSource) -> pd.DataFrame:
    """The national result of a built-in election outside the United States.

    Args:
        election: A built-in name, a TOML file, a dict of its keys or an `Election`.

    Returns:
        A column for each side's share of the valid vote, and `winner` for who had the most. The
        first row is "national", and a two-round election's second is "runoff".

    Examples:
        >>> results("fr-president-2022").loc["runoff", "winner"]  # public data
        'macron'
    """
    election = load_election(election)
    facts = _facts(election)
    days = (
        {facts.day: ONLY_RACE}
        if election.last_day == election.date
        else {facts.day: ONLY_RACE, election.last_day.isoformat(): RUNOFF}
    )
    shares = votes.national_shares(facts.country).loc[list(days)].rename(index=days)
    shares = pooled(_as_polled(shares, facts), list(election.parties))[list(election.sides)]
    return shares.assign(winner=shares[list(election.parties)].idxmax(axis=1)).rename_axis("race")


def seats_won(election: ElectionSource) -> dict[str, int]:
    """The seats that a built-in parliament's election gave.

    Lists that are polled as one party, such as the CDU and CSU, are added up. Counting the votes
    that were cast gives these seats in every built-in, though New Zealand also needs the
    electorates that were won, and Germany 2013 its districts.

    Args:
        election: A built-in name, a TOML file, a dict of its keys or an `Election`.

    Returns:
        The seats of each party or list that won any, with `other` for the rest.

    Examples:
        >>> seats_won("de-bundestag-2025")  # public data
        {'spd': 120, 'union': 208, 'greens': 85, 'afd': 152, 'linke': 64, 'ssw': 1}
    """
    facts = _facts(load_election(election))
    seats = _as_polled(pd.DataFrame([votes.seats_won(facts.country, facts.day)]), facts)
    won = pooled(seats, [*facts.parties, *facts.lists]).iloc[0]
    return {str(key): int(count) for key, count in won.items() if count}


def district_results(election: ElectionSource) -> pd.DataFrame:
    """The votes cast in each district, as a district table that can be counted.

    Args:
        election: A built-in name, a TOML file, a dict of its keys or an `Election`.

    Returns:
        A row a district. Where it has one member, `winner` is the party or list that came first.

    Examples:
        >>> len(district_results("uk-commons-2019"))  # public data
        650
    """
    facts = _facts(load_election(election))
    if facts.day not in votes.BY_DISTRICT.get(facts.country, ()):
        raise InputError(f"The votes of {facts.name} are not on file by district.")
    table = votes.district_votes(facts.country, facts.day)
    parts = [table.filter(["name"]), pooled(party_votes(table), facts.counted)]
    if not first_votes(table).empty:
        parts.append(pooled(first_votes(table), facts.counted).add_suffix(FIRST))
    return pd.concat([*parts, table.filter([TOP_OTHER, "winner"])], axis=1).reset_index(
        names="district"
    )


def swing_record() -> list[tuple[Election, pd.DataFrame]]:
    """Each built-in election that has districts, with `district_results`, oldest first."""
    elections = sorted(map(load_election, builtin_facts()), key=lambda election: election.date)
    return [
        (election, district_results(election))
        for election in elections
        if election.counting.districts and has_results(election)
    ]


def _facts(election: Election) -> Facts:
    if not has_results(election):
        raise InputError(f"There are no public results for {election.name}.")
    return builtin_facts()[str(election.dataset)]


def _as_polled(table: pd.DataFrame, facts: Facts) -> pd.DataFrame:
    within = {key: each["within"] for key, each in facts.lists.items() if "within" in each}
    return table.T.groupby(lambda key: within.get(key, key)).sum().T
