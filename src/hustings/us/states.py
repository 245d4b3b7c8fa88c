"""The states' names and their Census Bureau divisions."""

from typing import NamedTuple

from hustings.elections.countries import place_names

DIVISIONS = {
    "East North Central": "IL IN MI OH WI",
    "East South Central": "AL KY MS TN",
    "Middle Atlantic": "NJ NY PA",
    "Mountain": "AZ CO ID MT NM NV UT WY",
    "New England": "CT MA ME NH RI VT",
    "Pacific": "AK CA HI OR WA",
    "South Atlantic": "DC DE FL GA MD NC SC VA WV",
    "West North Central": "IA KS MN MO ND NE SD",
    "West South Central": "AR LA OK TX",
}


class State(NamedTuple):
    name: str
    division: str


STATES = {
    code: State(name, division)
    for code, name in place_names().items()
    for division, members in DIVISIONS.items()
    if code in members.split()
}
STATE_CODES = {state.name: code for code, state in STATES.items()}
# The order in which older files number the fifty states.
BY_NAME = [STATE_CODES[name] for name in sorted(STATE_CODES) if STATE_CODES[name] != "DC"]
