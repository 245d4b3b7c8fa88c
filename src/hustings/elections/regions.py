"""What a parliament's table of districts says of its regional races."""

from collections import Counter

from hustings.elections.districts import NEW
from hustings.elections.election import Election
from hustings.elections.fields import OTHER


def with_regions(election: Election) -> Election:
    """The election with the leans, ballots and `last` shares that its file leaves to the table.

    Without `last`, a region's last result would be read as its vote in a tied nation, which
    inflates every small party. And a regional party would get votes where it has no district.
    """
    counting = election.counting
    if not (counting.districts and len(election.races) > 1):
        return election
    votes: dict[str, Counter[str]] = {}
    is_new: set[tuple[str, str]] = set()
    for code, district in counting.districts.items():
        if district.region in counting.unpolled:
            continue
        region = district.race or district.region or code
        for key, count in district.votes.items():
            side = counting.lists[key].within if key in counting.lists else key
            is_new |= {(region, side)} if count == NEW else set()
            votes.setdefault(region, Counter()).update({side: 0 if count == NEW else count})
    stood = {side for counts in votes.values() for side in +counts} - {OTHER}
    document = election.model_dump(exclude_defaults=True)
    last = dict.fromkeys(stood, 0.0)
    electorate = sum(election.races[region].weight or 0 for region in votes)
    for region, counts in votes.items():
        race, keys = election.races[region], document["races"][region]
        lean = {side: counts[side] / counts.total() for side in election.parties if counts[side]}
        lean = election.by_party(race.lean.value) if race.lean else lean
        if len(lean) < 2:
            return election
        keys.setdefault("lean", lean)
        for side in stood:
            last[side] += lean.get(side, 0) * (race.weight or 0) / electorate
        absent = {s for s in stood if not (counts[s] or s in lean or (region, s) in is_new)}
        if absent:
            keys.setdefault("parties", [side for side in election.parties if side not in absent])
    if not any(party.last for party in election.parties.values()):
        for side in filter(last.get, stood):
            document["parties"][side]["last"] = last[side]
    return Election.model_validate(document)
