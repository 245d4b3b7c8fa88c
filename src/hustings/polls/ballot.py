"""Who an answer in a poll stands for, given who is on the ballot."""

import re
from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from hustings.elections import NATION, Election
from hustings.elections.schema import Candidate
from hustings.polls.party_names import PartyNames
from hustings.polls.people import Person, given_names, is_namesake, person, same_person
from hustings.polls.vocabulary import TAG, listed, meanings, phrases
from hustings.tables.headers import squash, words

CONGRESS = ("senate", "house", "governor")


class Standing(Enum):
    NOMINEE = 0
    # Named, in a race where the side has no nominee yet.
    HOPEFUL = 1
    # Of the side's party, but not its nominee.
    TEAMMATE = 2
    # Headed with the side's key, though the side's nominee is of another party.
    STAND_IN = 3
    # One of the parties on the side's joint list.
    MEMBER = 4
    # Named, and none of the election's parties. The side is their party's, if another has it.
    OUTSIDER = 5
    OTHERS = 6
    UNDECIDED = 7


class Answer(NamedTuple):
    standing: Standing
    side: int = -1


class Ballot:
    """The election's parties and nominees, under the names that files give them.

    With `whole_field`, the parties are only those asked about, and everyone else counts as much.
    """

    def __init__(self, election: Election, *, whole_field: bool = False) -> None:
        self.election = election
        self.whole_field = whole_field
        self.of_lists = election.counting.is_parliament
        self.sides = tuple(election.parties)
        self.names = PartyNames(election)
        self.party = self.names.party
        self._by_surname: dict[str, set[Person]] = {}
        for race in (NATION, *election.races):
            for side in self.standing_in(race):
                for known in self.nominee(race, side):
                    for surname in known.surnames:
                        self._by_surname.setdefault(surname, set()).add(known)

    def standing_in(self, race: str) -> list[int]:
        """The sides on the ballot of `race`, or all of them for a race that is not known."""
        known = race == NATION or race in self.election.races
        keys = self.election.ballot(race) if known else self.sides
        return [side for side, key in enumerate(self.sides) if key in keys]

    def split(self, label: str) -> tuple[str, str]:
        """The name and the party in "Harris (D)", "Kamala Harris Democratic" or "Dem"."""
        if self.names_nominee(label) and not self.of_lists:
            return label, ""
        if party := self.party(label) or self.names.personal(label):
            return "", party
        bare = " ".join(TAG.sub("", label).split())
        if self.of_lists and (party := self.party(bare)):
            return "", party
        for tag in TAG.findall(label):
            if party := self.party(tag) or self.party(re.split("[-–,]", tag)[0]):
                return "" if self.of_lists else bare, party
        # "Left Alliance" is not a person of the party "Alliance".
        parts = [bare] if self.of_lists else re.split(r"[\s_]+|(?<=\w)[-–,](?=\s|[A-Z]$)", bare)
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
        return None if party in listed("candidates", "generic") else candidate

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
        written = label or party_cell
        if joint := self.names.list_of(written):
            return Answer(Standing.MEMBER, self.sides.index(joint))
        if not self.party(written) and (nobody := self.unnamed(written)):
            return Answer(nobody)
        name, party = self.split(label)
        party = self.party(party_cell) or party or self.names.personal(party_cell)
        party = party or squash(party_cell)
        if (side := self._nominee_named(race, label, name, party)) is not None:
            return Answer(Standing.NOMINEE, side)
        generic = "generic" in words(label)
        if generic and not party:
            party = self.party(" ".join(word for word in words(label) if word != "generic"))
        running = self.standing_in(race)
        sides = [side for side in running if self.affiliation(race, side) == party]
        if len(sides) != 1:
            if not name and party in (self.sides[side] for side in running):
                return Answer(Standing.STAND_IN, self.sides.index(party))
            if generic or party == "none" or not written:
                return Answer(Standing.OTHERS)
            displaced = [side for side in running if self.sides[side] == party and not sides]
            return Answer(Standing.OUTSIDER, *displaced)
        side = sides[0]
        if not name or self.of_lists:
            return Answer(Standing.NOMINEE, side)
        if self.nominee(race, side):
            # Two independents are rivals, with no party in common.
            alone = party == self.party("independent")
            return Answer(Standing.OUTSIDER) if alone else Answer(Standing.TEAMMATE, side)
        if race == NATION and generic and self.election.office != "president":
            return Answer(Standing.NOMINEE, side)
        if race == NATION and self.election.office in CONGRESS:
            return Answer(Standing.OUTSIDER)
        return Answer(Standing.HOPEFUL, side)

    def unnamed(self, label: str) -> Standing | None:
        """Whether an answer is the others taken together, or no vote at all."""
        found, rest = phrases(words(label), meanings("unnamed"))
        # Among lists, a "DK" may be a party.
        if not found or not set(rest) <= {"or", "and"} or (self.of_lists and label == "DK"):
            return None
        return Standing.UNDECIDED if "undecided" in found else Standing.OTHERS

    def _nominee_named(self, race: str, label: str, name: str, party: str) -> int | None:
        if not name:
            return None
        running = self.standing_in(race)
        sides = [side for side in running if self._is_nominee(race, side, label, name, party)]
        if len(sides) > 1:
            exact = [side for side in sides if person(name) in self.nominee(race, side)]
            own = [side for side in sides if self.affiliation(race, side) == party]
            sides = own or exact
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
        """Whether `party` is that of another side's nominee, and not of this side's."""
        others = {self.affiliation(race, each) for each in self.standing_in(race)}
        # A third candidate may be filed under any party, or an independent under none.
        others.discard(self.party("independent") if len(others) > 2 else "")
        return party in others and party not in (self.affiliation(race, side), self.sides[side])

    def sponsor(self, text: str, race: str, tagged: Mapping[str, str]) -> str:
        """The side that a sponsor's cell or a pollster's tag names, if it names just one.

        `tagged` has the sides by the parties that the poll file gives their candidates.
        """
        tags = [re.split("[-–:,]", tag)[0] for tag in TAG.findall(text)]
        parties = {self.party(part) for part in (tags or re.split("[,/|]", text))}
        # An independent's own poll favours the side for which they stand.
        running = self.standing_in(race) if text and race in self.election.races else ()
        stands_for = {self.affiliation(race, side): self.sides[side] for side in running}
        stands_for = {**tagged, **stands_for}
        sides = {stands_for.get(party, party) for party in parties}.intersection(self.sides)
        return sides.pop() if len(sides) == 1 else ""
