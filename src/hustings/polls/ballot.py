"""Who an answer in a poll stands for, given who is on the ballot."""

import re
from enum import Enum
from typing import NamedTuple

from hustings.elections import NATION, Election
from hustings.elections.schema import Candidate
from hustings.polls.people import Person, given_names, is_namesake, person, same_person
from hustings.polls.vocabulary import TAG, listed, meanings, phrases, spellings
from hustings.tables.headers import squash, words

CONGRESS = ("senate", "house", "governor")


class Standing(Enum):
    NOMINEE = 0
    # Named, in a race where the side has no nominee yet.
    CONTENDER = 1
    # Of the side's party, but not its nominee.
    TEAMMATE = 2
    # Headed with the side's key, though the side's nominee is of another party.
    STAND_IN = 3
    THIRD = 4
    NOBODY = 5


class Answer(NamedTuple):
    standing: Standing
    side: int = -1


class Ballot:
    """The election's parties and nominees, under the names that files give them."""

    def __init__(self, election: Election) -> None:
        self.election = election
        self.sides = election.sides
        own = {key: [party.name, *party.aliases, key] for key, party in election.parties.items()}
        usual = meanings("parties")
        renamed = {usual[name]: key for name, key in spellings(own).items() if name in usual}
        self._parties = (
            {name: renamed.get(party, party) for name, party in usual.items()}
            | spellings(own)
            | spellings({key: [key] for key in own})
        )
        self._by_surname: dict[str, set[Person]] = {}
        for race in (NATION, *election.races):
            for side in (0, 1):
                for known in self.nominee(race, side):
                    for surname in known.surnames:
                        self._by_surname.setdefault(surname, set()).add(known)

    def party(self, text: str) -> str:
        """A side's key or another party's code, if `text` is a party's name and nothing else."""
        name = squash(text)
        return self._parties.get(name) or self._parties.get(name.removesuffix("party"), "")

    def split(self, label: str) -> tuple[str, str]:
        """The name and the party in "Harris (D)", "Kamala Harris Democratic" or "Dem"."""
        if self.names_nominee(label):
            return label, ""
        if party := self.party(label):
            return "", party
        for tag in TAG.findall(label):
            if party := self.party(tag) or self.party(re.split("[-–,]", tag)[0]):
                return " ".join(TAG.sub("", label).split()), party
        parts = re.split(r"[\s_]+|(?<=\w)[-–,](?=\s|[A-Z]$)", TAG.sub("", label).strip())
        for cut in range(1, len(parts)):
            head, tail = " ".join(parts[:cut]).strip(" -–,"), " ".join(parts[cut:])
            # "Mark Green" is a name, and "dem_turnout" and "turnout_dem" are nobody.
            party = self.party(tail)
            named = head[:1].isupper() and (party != "gre" or cut > 1)
            if party and (named or self.names_nominee(head)):
                return head, party
            party = self.party(head)
            if party and len(squash(head)) > 1 and self.names_nominee(tail):
                return tail, party
        return " ".join(parts), ""

    def candidate(self, race: str, side: int) -> Candidate | None:
        """The side's nominee. "Democrats" in a nominee's place stands for any of them."""
        candidate = self.election.candidate(race, self.sides[side])
        party = candidate and meanings("parties").get(squash(candidate.name))
        return None if party in ("dem", "rep") else candidate

    def nominee(self, race: str, side: int) -> list[Person]:
        """Every spelling of the side's nominee; none if that is not settled."""
        candidate = self.candidate(race, side)
        return [person(name) for name in (candidate.name, *candidate.aliases)] if candidate else []

    def names_nominee(self, name: str) -> bool:
        """Whether `name` is a nominee's in any race."""
        written = person(name)
        alike = (self._by_surname.get(surname, ()) for surname in written.surnames)
        return any(same_person(written, known) for group in alike for known in group)

    def affiliation(self, race: str, side: int) -> str:
        candidate = self.candidate(race, side)
        if candidate is None or candidate.affiliation is None:
            return self.sides[side]
        return self.party(candidate.affiliation) or squash(candidate.affiliation)

    def answer(self, race: str, label: str, party_cell: str) -> Answer:
        if _is_nobody(label or party_cell) and not self.party(label or party_cell):
            return Answer(Standing.NOBODY)
        name, party = self.split(label)
        party = self.party(party_cell) or party or squash(party_cell)
        if (side := self._nominee_named(race, label, name, party)) is not None:
            return Answer(Standing.NOMINEE, side)
        generic = "generic" in words(label)
        if generic and not party:
            party = self.party(" ".join(word for word in words(label) if word != "generic"))
        sides = [side for side in (0, 1) if self.affiliation(race, side) == party]
        if len(sides) != 1:
            if party in self.sides and not name:
                return Answer(Standing.STAND_IN, self.sides.index(party))
            return Answer(Standing.NOBODY if generic or party == "none" else Standing.THIRD)
        side = sides[0]
        if not name:
            return Answer(Standing.NOMINEE, side)
        if self.nominee(race, side):
            # Two independents are rivals, with no party in common.
            return Answer(Standing.THIRD) if party == "ind" else Answer(Standing.TEAMMATE, side)
        if race == NATION and generic and self.election.office != "president":
            return Answer(Standing.NOMINEE, side)
        if race == NATION and self.election.office in CONGRESS:
            return Answer(Standing.THIRD)
        return Answer(Standing.CONTENDER, side)

    def _nominee_named(self, race: str, label: str, name: str, party: str) -> int | None:
        if not name:
            return None
        sides = [side for side in (0, 1) if self._is_nominee(race, side, label, name, party)]
        if len(sides) == 2:
            sides = [side for side in sides if self.affiliation(race, side) == party]
        return sides[0] if len(sides) == 1 else None

    def _is_nominee(self, race: str, side: int, label: str, name: str, party: str) -> bool:
        candidate = self.candidate(race, side)
        if candidate is None:
            return False
        written, known = person(name), self.nominee(race, side)
        if written in known or person(label) in known or squash(name) == squash(candidate.label):
            return len(written.names) > 1 or not self._opposes(race, side, party)
        # A bare surname among the aliases must not let in everyone who has it.
        known = [spelling for spelling in known if len(spelling.names) > 1] or known
        if any(same_person(written, spelling) for spelling in known):
            return not self._opposes(race, side, party)
        given = given_names(written, known[0])
        return (
            given is not None
            and all(given)
            and given[0][0][0] == given[1][0][0]
            and party == self.affiliation(race, side)
            and self.election.office in CONGRESS
            and not is_namesake(written)
            and not (written.suffix and known[0].suffix)
        )

    def _opposes(self, race: str, side: int, party: str) -> bool:
        """Whether `party` is that of the other side's nominee, and not of this side's."""
        others = self.affiliation(race, 1 - side)
        return party == others and party not in (self.affiliation(race, side), self.sides[side])

    def sponsor(self, text: str) -> str:
        """The side that a sponsor's cell or a pollster's tag names, if it names just one."""
        tags = [re.split("[-–:,]", tag)[0] for tag in TAG.findall(text)]
        parties = {self.party(part) for part in (tags or re.split("[,/|]", text))}
        sides = parties.intersection(self.sides)
        return sides.pop() if len(sides) == 1 else ""


def _is_nobody(label: str) -> bool:
    found, rest = phrases(words(label), dict.fromkeys(listed("candidates", "nobody"), ""))
    return bool(found) and set(rest) <= {"or", "and"}
