"""An election as it stood before its nominees were known."""

import datetime as dt

from hustings.carrying import carried
from hustings.elections.election import Election
from hustings.elections.schema import Race


def nominated_by(election: Election, day: dt.date) -> Election:
    """The election without the main parties' nominees who became known after `day`.

    A third contender stays, since their date is that of their entry.
    """
    return _without(election, [nominee[1:] for nominee in _dated(election) if nominee[0] > day])


def with_later_nominees(earlier: Election, day: dt.date, later: Election) -> Election:
    """`later`, if it is the `earlier` election of that `day` and the nominees known since."""
    return later if earlier == nominated_by(later, day) else earlier


@carried
def _dated(election: Election) -> list[tuple[dt.date, str, str]]:
    return [
        (candidate.known, code, party)
        for code, race in election.races.items()
        for party, candidate in race.candidates.items()
        if candidate.known and party in election.main_parties
    ]


@carried
def _without(election: Election, nominees: list[tuple[str, str]]) -> Election:
    changed: dict[str, Race] = {}
    for code, party in nominees:
        race = changed.get(code, election.races[code])
        kept = {side: who for side, who in race.candidates.items() if side != party}
        # Names also say who stands, so the ballot is stated in their place.
        ballot = tuple(side for side in election.ballot(code) if side in election.parties)
        stated = {} if race.lean else {"parties": ballot}
        changed[code] = race.model_copy(update={"candidates": kept, **stated})
    return election.model_copy(update={"races": election.races | changed}) if changed else election
