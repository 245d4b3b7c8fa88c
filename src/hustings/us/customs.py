"""What American readers expect of a page or a chart."""

from collections.abc import Iterable

from hustings.elections import Election
from hustings.us.president.tickets import TICKETS

COUNTRY = "USA"
PARTY_COLOURS = {"dem": "blue", "rep": "red", "ind": "green"}
PARTY_NAMES = {
    "dem": ("d", "dem", "dems", "democrat", "democrats", "democratic"),
    "rep": ("r", "rep", "gop", "republican", "republicans"),
}


def two_parties(names: Iterable[str]) -> dict[str, str]:
    """Each party's key by name, if just one name is that party's or its presidential nominee's.

    >>> two_parties(["Trump", "Kamala Harris", "Stein"]), two_parties(["Trump", "Haley"])
    ({'Trump': 'rep', 'Kamala Harris': 'dem'}, {})
    """
    keys = {name: key for key, known in PARTY_NAMES.items() for name in known}
    for tickets in TICKETS.values():
        for key, ticket in tickets.items():
            name = ticket.candidate.casefold()
            keys |= {name: key, name.split()[-1]: key}
    found = {name: keys[name.casefold()] for name in names if name.casefold() in keys}
    return found if sorted(found.values()) == sorted(PARTY_NAMES) else {}


def is_american(election: Election) -> bool:
    return election.country == COUNTRY or (election.office != "other" and not election.country)
