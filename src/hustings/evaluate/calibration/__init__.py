"""Learning `Parameters` from past polls and results."""

from collections.abc import Iterable
from pathlib import Path

from hustings.elections import Election, load_election
from hustings.errors import InputError
from hustings.evaluate.calibration.kinds import LEARNERS
from hustings.evaluate.calibration.learning import History, Progress, learn
from hustings.evaluate.calibration.past import Past
from hustings.evaluate.calibration.public import history_before
from hustings.model import Parameters
from hustings.model.vintage import kind_of

__all__ = ["History", "Past", "calibrate", "history_before", "learn"]


def calibrate(
    election: str | Path | Election,
    *,
    fixed: Iterable[str] = (),
    progress: Progress = lambda step: None,
) -> Parameters:
    """Parameters for an election, learned from the public record of the elections before it.

    Args:
        fixed: Dotted names to leave at their starting values.
        progress: Told of each step as it begins.
    """
    election = load_election(election)
    if (kind := kind_of(election)) in LEARNERS:
        if list(fixed):
            raise InputError(f"No parameter can be fixed for a {kind} election. Leave that out.")
        return LEARNERS[kind](election.date, name=election.name, progress=progress)
    if election.office == "other":
        raise InputError(
            f"{election.name} has no public history. Set its `office` to president, senate, house "
            "or governor, or give your own past elections to evaluate.calibration.learn."
        )
    progress("reading the history")
    history = history_before(election.office, election.date)
    return learn(history, name=election.name, fixed=fixed, progress=progress)
