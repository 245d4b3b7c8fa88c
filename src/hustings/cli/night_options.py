"""Which what-ifs and parameters go to which election of a night."""

import re
from collections.abc import Sequence

from hustings.cli.night_polls import Elections, election_named
from hustings.errors import InputError
from hustings.forecasts.what_if import Condition, parse_given


def parameters_for_each(entries: Sequence[str], elections: Elections) -> dict[str, str | None]:
    """From each `--parameters SOURCE` or `--parameters ELECTION=SOURCE`."""
    chosen = dict(_tied(entry, elections) for entry in entries)
    if len(chosen) < len(set(entries)):
        raise InputError(
            "--parameters is given twice for one election. Tie each to its own, with "
            "--parameters ELECTION=NAME."
        )
    return {typed: chosen.get(typed, chosen.get(None)) for typed in elections}


def conditions_for_each(entries: Sequence[str], elections: Elections) -> dict[str, list[Condition]]:
    """A what-if is of the election that it names, or of the only one that it fits. A polling miss
    that names none is of every election."""
    found: dict[str, list[Condition]] = {typed: [] for typed in elections}
    for entry in entries:
        named, text = _tied(entry, elections)
        fits, faults = {}, []
        for typed in [named] if named else elections:
            try:
                fits[typed] = parse_given(elections[typed], [text])
            except InputError as fault:
                faults.append(fault)
        is_miss = all(each.race is None for conditions in fits.values() for each in conditions)
        if faults and is_miss:
            raise faults[0]
        if len(fits) > 1 and not is_miss:
            choices = " or ".join(f"--given {typed}={text}" for typed in fits)
            raise InputError(f"{text} could be about more than one election. Write {choices}.")
        for typed, conditions in fits.items():
            found[typed] += conditions
    return found


def _tied(entry: str, elections: Elections) -> tuple[str | None, str]:
    for mark in re.finditer("[=:]", entry):
        if typed := election_named(entry[: mark.start()], elections):
            return typed, entry[mark.end() :]
    return None, entry
