"""Telling whether two files mean the same person, and what a headline calls them."""

import re
from difflib import SequenceMatcher

from hustings.elections.names import whole_surname
from hustings.polls.people import person, same_person
from hustings.us.congress.facts import facts

NEARLY = 0.85
# The MIT file's accents were read in the wrong encoding and then put in capitals.
GARBLED = {"├Í": "Á", "├⌐": "É", "├¡": "Í", "├│": "Ó", "├║": "Ú", "├▒": "Ñ", "ΓÇÖ": "'"}


def names_agree(one: str, other: str) -> bool:
    """Whether two spellings can be one person's: by their look, or because they are listed.

    >>> names_agree("BEN LUJAN", "Ben Ray Luján"), names_agree("Bill Foster", "G. William Foster")
    (True, True)
    >>> names_agree("Troy E. Nehls", "Trever Nehls")
    False
    """
    if other in facts().other_names.get(one, ()) or one in facts().other_names.get(other, ()):
        return True
    first, second = person(one), person(other)
    if not first.names or first.names[-1:] != second.names[-1:]:
        return False
    # Within one state, three letters are enough to pair "Rudy" with "Rudolph".
    return first.names[0][:3] == second.names[0][:3] or same_person(first, second)


def nearly_equal(one: str, other: str) -> bool:
    """Whether two names differ by no more than a slip of the keys.

    >>> nearly_equal("Bill Arher", "Bill Archer"), nearly_equal("Asa Hutchinson", "Tim Hutchinson")
    (True, False)
    """
    matcher = SequenceMatcher(None, one, other)
    return matcher.quick_ratio() > NEARLY and matcher.ratio() > NEARLY


def short_name(name: str) -> str:
    """The surname, whole where it has several words.

    >>> short_name("Lisa Blunt Rochester"), short_name("Monica De La Cruz"), short_name("Al Green")
    ('Blunt Rochester', 'De La Cruz', 'Green')
    """
    for compound in facts().compound_surnames:
        if compound in name:
            return compound
    return whole_surname(name)


def from_capitals(name: str) -> str:
    """A name that a file has in capitals, as it is usually written.

    >>> from_capitals("SARAH MCBRIDE"), from_capitals("JOHN J. O'NEILL III")
    ('Sarah McBride', "John J. O'Neill III")
    """
    for garbled, letter in GARBLED.items():
        name = name.replace(garbled, letter)
    titled = " ".join(name.replace("\\", "").title().split())
    titled = re.sub(r"\bMc([a-z])", lambda match: f"Mc{match[1].upper()}", titled)
    return re.sub(r"\bI(i|ii|v)$", lambda match: match[0].upper(), titled)
