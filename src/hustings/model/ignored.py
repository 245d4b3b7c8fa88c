"""The keys of a user's election file on which the model does not act."""

from typing import Any

from hustings.elections import Election, builtin_names, load_election
from hustings.model.parameters import Parameters

STANDING = ("president_running", "midterm", "approval", "growth")
OF_ONE_SEAT = ("incumbent", "overperformance", "holder", "redrawn", "prior")


def ignored_keys(election: Election, parameters: Parameters) -> list[str]:
    """Their dotted names. Those that the election has from a built-in one are not the user's."""
    ignored = _ignored(election, parameters)
    base = election.parameters or election.name
    if ignored and base in builtin_names():
        inherited = _ignored(load_election(base), parameters)
        return [key for key, value in ignored.items() if inherited.get(key) != value]
    return list(ignored)


def _ignored(election: Election, parameters: Parameters) -> dict[str, Any]:
    national, nation, fitted = election.national, parameters.nation, parameters.fundamentals
    weights = nation.running, nation.midterm, nation.approval.effect, nation.growth.effect
    has_standing = national.president_party and not national.prior
    idle = [
        key for key, weight in zip(STANDING, weights, strict=True) if not (weight and has_standing)
    ]
    ignored = {f"national.{key}": getattr(national, key) for key in idle}
    coefficients = {
        "lean": fitted.lean,
        "earlier_lean": fitted.earlier_lean,
        "incumbent": fitted.incumbency,
        "overperformance": fitted.overperformance,
    }
    last = {f"parties.{key}.last": party.last for key, party in election.parties.items()}
    if sum(map(bool, last.values())) == 1:
        ignored |= last
    parts = {part for race in election.races.values() for part in race.parts}
    for code, race in election.races.items():
        idle = [key for key, weight in coefficients.items() if not weight or race.prior]
        if race.parts:
            # A whole is the sum of its parts, whatever is said of it.
            idle += ["lean", "earlier_lean", *OF_ONE_SEAT]
        if not race.incumbent:
            idle += ["appointed", "overperformance", "holder", "holder_overperformance"]
        elif race.incumbent.value != "unknown" and not race.incumbent.known:
            idle.append("holder")
        if not election.partition and code not in parts:
            idle.append("weight")
        ignored |= {f"races.{code}.{key}": getattr(race, key) for key in idle}
    return {key: value for key, value in ignored.items() if value}
