"""Which of the election's parties a word in a file names."""

import re

from hustings.elections import Election
from hustings.polls.people import person, same_person
from hustings.polls.vocabulary import listed, meanings
from hustings.tables.headers import squash, words

# In so short a name every mark counts: Denmark has both an "A" and an "Å".
SHORT = 2
INDEPENDENTS = re.compile(
    r"(others?\W+(and )?)?ind(ep(endents?)?|s)?\W*((and )?oth(ers?)?)?|o/i|i/o", re.IGNORECASE
)


def party_key(text: str) -> str:
    """What two spellings of a party's name share.

    >>> party_key("GRÜNE") == party_key("Grune"), party_key("Å") == party_key("A")
    (True, False)
    """
    plain = squash(text)
    return re.sub(r"[\s.%()]", "", text.casefold()) if len(plain) <= SHORT else plain


def joined_parts(text: str) -> list[str]:
    """The parties in a name such as "GL+PvdA" or "CDU/CSU"; none in a name of one."""
    parts = [part.strip() for part in re.split(r"(?<=[^+\s])\s?[+/]", text)]
    return parts if len(parts) > 1 and all(parts) else []


def has_catch_all(election: Election) -> bool:
    """Whether a party stands for all the rest, as "Independents and others" does."""
    names = (name for party in election.parties.values() for name in (party.name, *party.aliases))
    return any(
        squash(name) in listed("unnamed", "others")
        or (INDEPENDENTS.fullmatch(name) and "o" in name.casefold())
        for name in names
    )


class PartyNames:
    def __init__(self, election: Election) -> None:
        parties = election.parties
        names = {key: [party.name, *party.aliases] for key, party in parties.items()}
        self._keys = set(parties)
        self._own = {party_key(key): key for key in parties}
        self._own |= {party_key(name): key for key, known in names.items() for name in known}
        usual = meanings("parties")
        if election.counting.is_parliament:
            # There a "D" or an "L" is some party of its own.
            usual = {name: party for name, party in usual.items() if party == "gre" and name[1:]}
        renamed = {usual[name]: key for name, key in self._own.items() if name in usual}
        self._usual = {name: renamed.get(party, party) for name, party in usual.items()}
        pooled = (key for key, known in names.items() if any(map(INDEPENDENTS.fullmatch, known)))
        self._independents = next(pooled, "") * election.counting.is_parliament
        self._joint: dict[frozenset[str], str] = {}
        self._members = {
            party_key(part): key
            for key, known in names.items()
            for part in (part for name in known for part in joined_parts(name))
            if not self._named(part) and not parties[key].candidate
        } | {party_key(member): key for key, party in parties.items() for member in party.members}
        for key in set(self._members.values()):
            self._joint[frozenset(name for name, of in self._members.items() if of == key)] = key
        fielded = {key for race in election.races.values() for key in race.candidates}
        self._people = {
            key: party.name
            for key, party in parties.items()
            if not (party.candidate or key in fielded or election.counting.is_parliament)
            if key not in renamed.values() and "party" not in words(party.name)
        }

    def party(self, text: str) -> str:
        """A side's key or another party's code, if `text` is a party's name and nothing else."""
        # A joint list may have a member more than the election file knows of.
        parts = frozenset(party_key(part) for part in joined_parts(text) if self.is_own(part))
        return self._named(text) or self._joint.get(parts, "")

    def _named(self, text: str) -> str:
        if text in self._keys:
            return text
        names = party_key(text), squash(text).removesuffix("party") * (len(text) > 5)
        found = (self._own.get(name) or self._usual.get(name) for name in names)
        return next(filter(None, found), self._independents * bool(INDEPENDENTS.fullmatch(text)))

    def is_own(self, text: str) -> bool:
        """Whether the election file itself gives `text` as a party's name, or a member's."""
        return party_key(text) in self._own or party_key(text) in self._members

    def list_of(self, text: str) -> str:
        """The party whose joint list has `text` as a member, or as several of its members."""
        if found := self._members.get(party_key(text)):
            return found
        lists = {self._members.get(party_key(part), "") for part in joined_parts(text)}
        return lists.pop() if len(lists) == 1 and not self.party(text) else ""

    def personal(self, text: str) -> str:
        """The party that is named for this person, with or without a given name."""
        found = [
            key
            for key, name in self._people.items()
            if "(" not in text and abs(len(text.split()) - len(name.split())) <= 1
            if same_person(person(text), person(name))
        ]
        return found[0] if len(found) == 1 else ""
