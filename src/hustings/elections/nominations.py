"""An election as it stood before its nominees were known."""

import datetime as dt

from hustings.elections.election import Election
from hustings.elections.schema import Candidate


def nominated_by(election: Election, day: dt.date) -> Election:
    """The election without the nominees who became known after `day`.

    A name picks which matchups' polls are read, so a later one would tell a replay who won the
    primary. An independent faces none and stays, as does a third contender, who has a day of entry.
    """

    def is_later(party: str, candidate: Candidate) -> bool:
        is_nominee = party in election.main_parties and not (
            candidate.caucus or candidate.affiliation
        )
        return is_nominee and candidate.known is not None and candidate.known > day

    changed = {}
    for code, race in election.races.items():
        kept = {party: who for party, who in race.candidates.items() if not is_later(party, who)}
        if len(kept) < len(race.candidates):
            # Names also say who stands, so the ballot is stated in their place.
            ballot = tuple(side for side in election.ballot(code) if side in election.parties)
            stated = {} if race.lean else {"parties": ballot}
            changed[code] = race.model_copy(update={"candidates": kept, **stated})
    return election.model_copy(update={"races": election.races | changed}) if changed else election
