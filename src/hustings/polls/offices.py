"""Which office a poll is about: by its cells, its table's headings or its candidates' names."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hustings.elections import NATION, Election, builtin_names, load_election
from hustings.polls.ballot import CONGRESS, Ballot
from hustings.polls.cells import is_missing
from hustings.polls.matchups import VERSUS
from hustings.polls.people import person, same_person
from hustings.polls.poll_table import Mask, PollTable, as_column, distinct
from hustings.polls.races import parse_place
from hustings.polls.vocabulary import mentioned
from hustings.tables import Column
from hustings.tables.headers import words

Texts = NDArray[np.object_]

ANOTHER_OFFICE = "another office"
# A term's polls: candidates of elections further back are not looked up.
YEARS_BACK = 4
OTHER_HOUSES = re.compile(r"\b(in|white|polling|survey) house\b|\bhouse effects?\b|\bgov uk\b")


def stated_offices(table: PollTable, races: Column) -> Texts:
    """Each row's office, from its own column or its race's code; or else ""."""
    offices = table.column("office").map(office_named)
    return np.where(offices == "", races.map(lambda text: parse_place(text).office), offices)


def office_named(text: str) -> str:
    """A cell's office: one that can be forecast, else the cell's own words, or "" for none."""
    if is_missing(text):
        return ""
    lesser = {"lieutenant", "lt", "state", "vice"}.intersection(words(text))
    place = parse_place(text)
    if place.state and not place.office:
        return ""  # The column names races, and only some of them by their office.
    named = [*mentioned(text, "offices"), place.office][0]
    return named if named and not lesser else text.casefold()


def _only_office(title: str) -> str:
    plain = re.sub("generic(?! ballot)", "", OTHER_HOUSES.sub("", " ".join(words(title))))
    named = set(mentioned(plain, "offices"))
    return named.pop() if len(named) == 1 else ""


def is_other(offices: Texts, national: Mask, election: Election) -> Mask:
    """The rows of another office. The generic ballot serves Senate, House and governors alike."""
    generic = national & np.isin(offices, ("house", "senate")) & (election.office in CONGRESS)
    other: Mask = (offices != "") & (offices != election.office) & ~generic
    return other & (election.office != "other")


def leave_out_strays(
    table: PollTable, ballot: Ballot, race: Texts, matchup: Texts, unsaid: Mask
) -> Mask:
    """Of the rows that give no office and no nominee, leave out those that point to another.

    Returns the rows that still do not say. A heading can vouch for them; a file's name cannot.
    """
    election = ballot.election
    if election.office == "other" or not unsaid.any():
        return unsaid
    asked = table.verbatim("question")[0].map(lambda text: _matchup_in(text, ballot))
    matchup = np.where(matchup == "", asked, matchup)
    kinds, groups = distinct([as_column(race), as_column(matchup)])
    reasons = np.full(len(kinds), "", dtype=object)
    for kind in np.unique(groups[unsaid & (matchup != "") & ~table.left_out]).tolist():
        code, names = kinds[kind]
        if other := _standing_elsewhere(ballot, code, names.split(VERSUS)):
            reasons[kind] = f"{ANOTHER_OFFICE}: a matchup of {other}"
    table.leave_out(unsaid & (reasons[groups] != ""), reasons[groups])
    headed = next(filter(None, map(_only_office, table.titles())), "")
    office = headed or _only_office(table.grid.name.rpartition("/")[2])
    strays = is_other(np.full(len(table), office, dtype=object), race == NATION, election)
    if (strays := strays & unsaid & ~table.left_out).any():
        table.leave_out(strays, ANOTHER_OFFICE)
        table.note(
            f"its {'heading' if headed else 'name'} says that it is about another office "
            f"({office}), and its rows do not say. If they are {election.office} polls, rename it "
            "or add an office column."
        )
    return unsaid & (not headed)


def _matchup_in(question: str, ballot: Ballot) -> str:
    """The names in a cell such as "Harris vs. Trump", unless one is a nominee's."""
    names = re.split(r"\s(?:vs?\.?|versus)\s", question[:200])[:2]
    return VERSUS.join(names) if names[1:] and not any(map(ballot.names_nominee, names)) else ""


def _standing_elsewhere(ballot: Ballot, race: str, labels: list[str]) -> str:
    """The built-in election for another office that these possible nominees belong to, if any.

    People move between offices, so one name is enough only if both elections are on one day.
    """
    election = ballot.election
    people = [person(ballot.split(label)[0]) for label in labels]
    state = parse_place(race).state
    for other in _other_elections(election.office, election.date.year):
        for code in _races_in(other, state):
            nominees = filter(None, (other.candidate(code, side) for side in other.parties))
            known = [person(nominee.name) for nominee in nominees]
            found = [each for each in people if any(same_person(each, one) for one in known)]
            # Among a state's many House candidates, a surname alone shows nothing.
            telling = any(len(each.names) > 1 or other.office != "house" for each in found)
            if len(found) == len(people) or (telling and other.date == election.date):
                return other.name
    return ""


def _races_in(election: Election, state: str) -> Iterator[str]:
    yield NATION
    if election.office != "president":
        yield from (code for code, race in election.races.items() if race.state == state)


@cache
def _other_elections(office: str, year: int) -> list[Election]:
    years = tuple(str(each) for each in range(year - YEARS_BACK, year + 1))
    names = (name for name in builtin_names() if name.endswith(years) and office not in name)
    others = (load_election(name) for name in names if name.startswith("us-"))
    return sorted(others, key=lambda other: other.date, reverse=True)
