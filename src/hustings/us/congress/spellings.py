"""Candidates' names as the poll files spell them. Nothing else is taken from those files."""

from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from hustings.catalogue import path
from hustings.elections.names import surname
from hustings.elections.schema import Candidate
from hustings.us.congress.contests import Runner
from hustings.us.congress.facts import facts
from hustings.us.congress.names import names_agree, short_name
from hustings.us.congress.returns import OFFICE_NAMES, rows
from hustings.us.public_sets import (
    GENERIC_2026,
    GENERIC_BALLOT,
    POLL_SETS,
    RACES_2026,
    VOTEHUB_2026,
)
from hustings.us.states import STATE_CODES


class Spellings:
    """The full names and the answers in one election's public polls, by state."""

    def __init__(self, office: str, year: int) -> None:
        self._polled: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        poll_set = POLL_SETS.get(f"us-{office}-{year}")
        for file in poll_set.files if poll_set else ():
            if file not in (GENERIC_BALLOT, VOTEHUB_2026, GENERIC_2026):
                read = _wide_answers if file == RACES_2026 else _answers
                for (*election, state, name, answer), count in read(path(file)).items():
                    if election == [office, str(year)]:
                        self._polled[state][name, answer] += count

    def candidate(self, state: str, runner: Runner) -> Candidate:
        """A runner under their best name, with every other that polls give them."""
        known = [runner.name, *runner.spellings, *facts().other_names.get(runner.name, ())]
        polled = [
            (name, answer)
            for (name, answer), _ in self._polled[state].most_common()
            if name in known or (names_agree(name, runner.name) and not self._has(state, runner))
        ]
        name = runner.name if runner.person or not polled else polled[0][0]
        others = [name, *known, *(spelling for pair in polled for spelling in pair)]
        name = facts().better_names.get(state, {}).get(name, name)
        # Polls show where a surname has several words.
        whole = [answer for _, answer in polled if name.endswith(f" {answer}")]
        short = max([short_name(name), *whole], key=len)
        return Candidate(
            name=name,
            short=None if short == surname(name) else short,
            aliases=tuple(other for other in dict.fromkeys(others) if other not in (name, short)),
            affiliation="independent" if runner.caucus else None,
            caucus=runner.caucus,
            known=runner.known,
        )

    def _has(self, state: str, runner: Runner) -> bool:
        """Whether polls have the very name, so that a near one is somebody else's."""
        return any(name == runner.name for name, _ in self._polled[state])


@cache
def _answers(file: Path) -> Counter[tuple[str, str, str, str, str]]:
    return Counter(
        (
            OFFICE_NAMES[row["office_type"]],
            row["cycle"],
            STATE_CODES.get(row["state"], row["state"]),
            row["candidate_name"],
            row["answer"],
        )
        for row in rows(file)
    )


@cache
def _wide_answers(file: Path) -> Counter[tuple[str, str, str, str, str]]:
    """The same from the file with a row a question, whose races are like "AK-SEN" and "AK-01"."""
    offices = {"SEN": "senate", "GOV": "governor"}
    return Counter(
        (offices.get(row["race_code"][3:], "house"), "2026", row["race_code"][:2], name, name)
        for row in rows(file)
        for name in (row["dem_name"], row["rep_name"], row["oth_name"])
        if name
    )
