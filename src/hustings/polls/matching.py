"""Matching all of a table's answers against the ballot."""

import numpy as np
from numpy.typing import NDArray

from hustings.errors import InputError
from hustings.polls.ballot import Answer, Ballot, Standing
from hustings.polls.fieldwork import Days
from hustings.polls.people import given_names, is_namesake, person, same_person
from hustings.polls.poll_table import Mask, PollTable, as_column, distinct
from hustings.polls.publication import NEVER
from hustings.tables import Column

Index = NDArray[np.intp]
Matches = dict[tuple[str, ...], Answer]
ALWAYS = np.datetime64("0001-01-01")


def match_answers(
    table: PollTable,
    ballot: Ballot,
    labels: Column,
    parties: Column,
    question: Index,
    race: NDArray[np.object_],
    sibling: NDArray[np.object_],
) -> tuple[NDArray[np.object_], Index, Index]:
    """Each question's race, and each answer's standing (its value) and side.

    Where a state has two races and the table does not say which, the candidates' names do.
    """
    matches, standing, side = _match(ballot, race, labels, parties, question)
    if (sibling != "").any():
        second = np.where(sibling != "", sibling, race)
        theirs = _match(ballot, second, labels, parties, question)[1]
        here, there = (
            np.bincount(question[found == Standing.NOMINEE.value], minlength=len(race))
            for found in (standing, theirs)
        )
        unsure = sorted(set(race[(sibling != "") & (here == there) & (here > 1)]))
        if unsure and not table.layout.own:
            table.note(
                f"nothing in it tells apart the two races in {', '.join(unsure)}, so its polls "
                f"there are read as the regular one's. Write the other as {unsure[0]}-special."
            )
        race = np.where(there > here, second, race)
        matches, standing, side = _match(ballot, race, labels, parties, question)
    _note_near_misses(table, ballot, matches)
    return race, standing, side


def lone_rivals(
    ballot: Ballot,
    race: NDArray[np.object_],
    question: Index,
    standing: Index,
    side: Index,
    is_open: Mask,
) -> Index:
    """For each question that pits one nominee against one other person, the side that lacks one.

    `is_open` is (questions, sides), where no nominee was known. It is -1 for every other question.
    """
    nominee = standing == Standing.NOMINEE.value
    named, nominees, taken = (
        np.bincount(question, weights, len(race))
        for weights in (standing < Standing.OTHERS.value, nominee, nominee * side)
    )
    lacking = np.full(len(race), -1, dtype=np.intp)
    duels = {code: ballot.standing_in(code) for code in ballot.election.races}
    duels = {code: sides for code, sides in duels.items() if len(sides) == 2}
    for index in {side for sides in duels.values() for side in sides}:
        theirs = {code for code, sides in duels.items() if index in sides}
        open_race = is_open[:, index] & as_column(race).map(theirs.__contains__, bool)
        lacking[open_race & (named == 2) & (nominees == 1) & (taken != index)] = index
    return lacking


def nomination_days(ballot: Ballot, race: NDArray[np.object_]) -> Days:
    """(questions, sides) the day from which each nominee is known: `ALWAYS`, a date or `NEVER`."""
    election, races = ballot.election, as_column(race)

    def day(code: str, side: int) -> np.datetime64:
        if code not in election.races:
            return ALWAYS
        if (candidate := ballot.candidate(code, side)) is None:
            return NEVER
        # A third contender's date is that of their entry, and leaves no place open until then.
        is_dated = candidate.known and ballot.sides[side] in election.main_parties
        return np.datetime64(candidate.known) if is_dated else ALWAYS

    days = [[day(code, side) for side in range(len(ballot.sides))] for code in races.texts]
    return np.array(days, "datetime64[D]").reshape(-1, len(ballot.sides))[races.codes]


def _match(
    ballot: Ballot, race: NDArray[np.object_], labels: Column, parties: Column, question: Index
) -> tuple[Matches, Index, Index]:
    races = as_column(race)
    # Races with the same ballot and no candidates of their own have a name matched once.
    election = ballot.election
    plain = [code for code, each in election.races.items() if not each.candidates]
    first = {election.ballot(code): code for code in plain}
    alike = {code: first[election.ballot(code)] for code in plain}
    races = races.rewrite(lambda code: alike.get(code, code))
    kinds, groups = distinct([Column(races.texts, races.codes[question]), labels, parties])
    matches = {kind: ballot.answer(*kind) for kind in kinds}
    _part_namesakes(ballot, matches)
    found = np.array([(match.standing.value, match.side) for match in matches.values()], np.intp)
    standing, side = found.reshape(-1, 2)[groups].T
    return matches, standing, side


def _part_namesakes(ballot: Ballot, matches: Matches) -> None:
    """Where several of a table's names fit one nominee, keep those that are one person's."""
    fits: dict[tuple[str, int], list[tuple[str, ...]]] = {}
    for kind, match in matches.items():
        if match.standing is Standing.NOMINEE and ballot.split(kind[1])[0]:
            fits.setdefault((kind[0], match.side), []).append(kind)
    for (race, side), kinds in fits.items():
        known = ballot.nominee(race, side)
        people = {kind: person(ballot.split(kind[1])[0]) for kind in kinds}
        exact = {written.names for written in people.values() if written in known}
        for kind, written in people.items():
            junior = written.names in exact and written.suffix
            stranger = exact and not any(same_person(written, each) for each in known)
            if written not in known and (junior or (stranger and len(written.names) > 1)):
                matches[kind] = Answer(Standing.OUTSIDER)
        full = [kind for kind in kinds if len(people[kind].names) > 1]
        if known and all(len(each.names) == 1 for each in known):
            for kind in full[1:]:
                if not same_person(people[kind], people[full[0]]):
                    raise InputError(
                        f"{ballot.election.label(race, ballot.sides[side])!r} could be "
                        f"{full[0][1]!r} or {kind[1]!r}. Give the candidate's full name."
                    )


def _note_near_misses(table: PollTable, ballot: Ballot, matches: Matches) -> None:
    """Point out a name that may be the nominee's, in a race where no name was."""
    found = {(kind[0], match.side) for kind, match in matches.items() if not match.standing.value}
    for (race, label, _), match in matches.items():
        written = person(ballot.split(label)[0])
        unknown = match.standing.value and not (is_namesake(written) or ballot.of_lists)
        for side in ballot.standing_in(race) if unknown else ():
            candidate = ballot.candidate(race, side)
            unseen = (race, side) not in found
            if candidate and unseen and given_names(written, person(candidate.name)):
                table.note(
                    f"{label!r} was not taken for {candidate.name}. If they are one person, "
                    "add that spelling to the candidate's aliases in the election file."
                )
