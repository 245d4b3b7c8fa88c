"""What American readers expect of a page or a chart."""

from hustings.elections import Election

COUNTRY = "USA"
PARTY_COLOURS = {"dem": "blue", "rep": "red", "ind": "green"}


def is_american(election: Election) -> bool:
    return election.country == COUNTRY or (election.office != "other" and not election.country)
