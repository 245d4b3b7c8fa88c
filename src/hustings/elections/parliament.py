"""How a parliament's lists and districts tie in with its parties and races."""

from collections.abc import Collection, Iterable, Mapping

from hustings.elections.districts import NEW, PartyList
from hustings.elections.fields import OTHER, Named, check_name
from hustings.elections.rules import Counting


def counted_lists(counting: Counting, parties: Iterable[str]) -> tuple[str, ...]:
    """Whom the count tells apart: each party or the lists within it, and last of all `other`."""
    keys: list[str] = []
    for side in (*parties, OTHER):
        within = [key for key, entry in counting.lists.items() if entry.within == side]
        keys += [*within, OTHER] if side == OTHER else within or [side]
    return tuple(keys)


def list_names(
    parties: Mapping[str, Named], lists: Mapping[str, PartyList]
) -> dict[str, list[str]]:
    """The names of each party or list that can have a column in a table of districts."""
    divided = {entry.within for entry in lists.values()}
    entries: dict[str, Named] = {**parties, **lists}
    return {
        key: [*getattr(entry, "members", ()), entry.name, *entry.aliases]
        for key, entry in entries.items()
        if key not in divided
    }


def check_parliament(counting: Counting, parties: Collection[str], races: Collection[str]) -> None:
    """Refuse a name in `[counting]` that is no party, list, region or race of the election."""
    taken = {key.casefold() for key in (*parties, OTHER, "none")}
    for key, entry in counting.lists.items():
        if key.casefold() in taken:
            raise ValueError(f"counting.lists.{key}: that key is in use; choose another")
        taken.add(key.casefold())
        check_name(f"counting.lists.{key}.within", entry.within, [*parties, OTHER])
        in_table = (key in district.votes for district in counting.districts.values())
        is_settled = (key == district.settled for district in counting.districts.values())
        if not (entry.last or any(in_table) or any(is_settled)):
            raise ValueError(
                f"counting.lists.{key}: polls say nothing of it, so give its `last` share, or "
                "its votes in the table of districts"
            )
    lists = list(counted_lists(counting, parties))
    for key in counting.thresholds:
        check_name("counting.thresholds", key, [*dict.fromkeys([*parties, *counting.lists])])
    for key in counting.assumed_wins:
        check_name("counting.assumed_wins", key, lists)
    for key, model in counting.like.items():
        check_name("counting.like", key, lists)
        check_name(f"counting.like.{key}", model, lists)
    for code, district in counting.districts.items():
        for key in (*district.votes, *district.first, district.settled or OTHER):
            check_name(f"counting.districts.{code}", key, lists)
        if district.first and counting.rule != "mixed-member":
            raise ValueError(f'counting.districts.{code}: first votes need rule = "mixed-member"')
    _check_regions(counting, races)


def _check_regions(counting: Counting, races: Collection[str]) -> None:
    districts = counting.districts
    regions = sorted({district.region for district in districts.values() if district.region})
    for key in ("unpolled", "population"):
        for region in getattr(counting, key):
            check_name(f"counting.{key}", region, regions)
    polled = {code: d for code, d in districts.items() if d.region not in counting.unpolled}
    counts = (count for district in polled.values() for count in district.votes.values())
    if districts and not any(count and count != NEW for count in counts):
        raise ValueError("counting.districts: give the last votes of those that polls describe")
    for code, district in districts.items():
        if counting.population and district.region not in counting.population:
            raise ValueError(f"counting.population: add the region of district {code}")
    if len(races) == 1 or not districts:
        return
    covered = {code: district.race or district.region or code for code, district in polled.items()}
    for code, race in covered.items():
        check_name(f"counting.districts.{code}.race", race, list(races))
    for race in races:
        if race not in covered.values():
            raise ValueError(f"races.{race}: no district has it as its `race` or `region`")
