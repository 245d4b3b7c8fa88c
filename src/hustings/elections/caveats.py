"""What an election file says that is allowed, but probably not what its author meant."""

import datetime as dt

from hustings.elections.election import Election
from hustings.elections.fields import known_on

# A whole's lean is its parts' weighted mean, but for rounding and changes in turnout.
LEAN_TOLERANCE = 0.02


def contradictions(election: Election) -> list[str]:
    """A note for each whole whose lean does not fit its parts', and each trait that is unused."""
    # Without any predictor, traits are a record from which a later election learns its weights.
    traits = {name: code for code, race in election.races.items() for name in race.traits}
    notes = [
        f"races.{code}.traits.{name} makes no difference. Check its spelling, or add "
        f"[predictors.{name}]."
        for name, code in traits.items()
        if election.predictors and name not in election.predictors
    ]
    for code, race in election.races.items():
        own, parts = _lean(election, code), [_lean(election, part) for part in race.parts]
        if not (own and parts and all(parts)):
            continue
        weights = [election.races[part].weight or 0.0 for part in race.parts]
        for side, share in own.items():
            mean = sum(w * part.get(side, 0) for w, part in zip(weights, parts, strict=True))
            mean /= sum(weights)
            if abs(mean - share) > LEAN_TOLERANCE:
                notes.append(
                    f"The lean of {election.race_name(code)} ({share:g}) does not fit those of its "
                    f"parts, which add up to {mean:.3f}. The forecast uses the parts': change "
                    f"{' and '.join(f'races.{part}.lean' for part in race.parts)}."
                )
                break
    return notes


def _lean(election: Election, code: str) -> dict[str, float]:
    lean = known_on(election.races[code].lean, dt.date.max)
    return election.by_party(lean) if lean else {}
