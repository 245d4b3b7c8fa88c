"""Which office a poll is about: by its cells, its table's headings or its candidates' names."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hustings.elections import NATION, Election, builtin_names, load_election
from hustings.polls.ballot import CONGRESS, Ballot
from hustings.polls.cells import is_missing
from hustings.polls.contenders import VERSUS
from hustings.polls.people import person, same_person
from hustings.polls.races import parse_place
from hustings.polls.sheet import Mask, Sheet, as_column, distinct
from hustings.polls.vocabulary import mentioned
from hustings.tables import Column
from hustings.tables.headers import words

Texts = NDArray[np.object_]

ANOTHER_OFFICE = "another office"
# A term's polls: candidates of elections further back are not looked up.
YEARS_BACK = 4
OTHER_HOUSES = re.compile(r"\b(in|white|polling|survey) house\b|\bhouse effects?\b|\bgov uk\b")


def stated_offices(sheet: Sheet, races: Column) -> Texts:
    """Each row's office, from its own column, its race's code or a heading; or else ""."""
    offices = sheet.column("office").map(_office)
    offices = np.where(offices == "", races.map(lambda text: parse_place(text).office), offices)
    headed = next(filter(None, map(_only_office, sheet.grid.headings[::-1])), "")
    return np.where(offices == "", headed, offices)


def _office(text: str) -> str:
    if is_missing(text):
        return ""
    lesser = {"lieutenant", "lt", "state", "vice"}.intersection(words(text))
    place = parse_place(text)
    if place.state and not place.office:
        return ""  # The column names races, and only some of them by their office.
    named = [*mentioned(text, "offices"), place.office][0]
    return named if named and not lesser else text.casefold()


def _only_office(title: str) -> str:
    named = set(mentioned(OTHER_HOUSES.sub("", " ".join(words(title))), "offices"))
    return named.pop() if len(named) == 1 else ""


def is_other(offices: Texts, national: Mask, election: Election) -> Mask:
    """The rows of another office. The generic ballot serves Senate, House and governors alike."""
    generic = national & np.isin(offices, ("house", "senate")) & (election.office in CONGRESS)
    other: Mask = (offices != "") & (offices != election.office) & ~generic
    return other & (election.office != "other")


def leave_out_strays(
    sheet: Sheet, ballot: Ballot, race: Texts, matchup: Texts, unsaid: Mask
) -> None:
    """Of the rows that give no office and no nominee, leave out those that point to another."""
    election = ballot.election
    if election.office == "other":
        return
    kinds, groups = distinct([as_column(race), as_column(matchup)])
    for kind in np.unique(groups[unsaid & (matchup != "") & ~sheet.left_out]).tolist():
        code, names = kinds[kind]
        if other := _standing_elsewhere(ballot, code, names.split(VERSUS)):
            sheet.leave_out(unsaid & (groups == kind), f"{ANOTHER_OFFICE}: a matchup of {other}")
    office = _only_office(sheet.grid.name.rpartition("/")[2])
    strays = is_other(np.full(len(sheet), office, dtype=object), race == NATION, election)
    if (strays := strays & unsaid & ~sheet.left_out).any():
        sheet.leave_out(strays, ANOTHER_OFFICE)
        sheet.note(
            f"its name says that it is about another office ({office}), and its rows do not say. "
            f"If they are {election.office} polls, rename it or add an office column."
        )


def _standing_elsewhere(ballot: Ballot, race: str, labels: list[str]) -> str:
    """The built-in election for another office that these possible nominees belong to, if any.

    People move between offices, so one name is enough only if both elections are on one day.
    """
    election = ballot.election
    people = [person(ballot.split(label)[0]) for label in labels]
    state = parse_place(race).state
    for other in _other_elections(election.office, election.date.year):
        for code in _races_in(other, state):
            nominees = (other.candidate(code, side) for side in other.sides)
            found = [
                nominee is not None and same_person(written, person(nominee.name))
                for written, nominee in zip(people, nominees, strict=False)
            ]
            if all(found) or (any(found) and other.date == election.date):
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
    return sorted(map(load_election, names), key=lambda other: other.date, reverse=True)
