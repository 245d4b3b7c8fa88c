"""Which versions are one survey's, and which of them is preferred.

Versions are taken in the order in which they became available, and each joins an earlier one's
survey or founds its own. So nothing decided about a version depends on a later one.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from hustings.polls.poll_table import firsts, group_codes
from hustings.polls.pollsters import Pollsters, akin, check_count, name_key

Index = NDArray[np.intp]

POPULATIONS = ("lv", "rv", "v", "a", "")
# A version is compared with this many like it at most, which keeps the work linear.
COMPARED = 24
# One file may round the shares that another gives in full.
ROUNDING = 0.0051
SIMILAR_SIZE = 0.1
# A weekly poll may repeat its size and its figures by chance.
LONGEST_SHIFT = 6
DIFFERENT, UNRELATED, LIKELY, SAME_SAMPLE, SAME_ID = range(-1, 4)


class Version(NamedTuple):
    """What is compared. Dates are day numbers, and `n` is 0 where it is missing.

    `first` and `second` are its two leading shares, and `figures` numbers all its shares within
    its table.
    """

    firm: str
    source: int
    poll_id: str
    own: bool
    start: int
    end: int
    one_day: bool
    n: float
    population: int
    first: float
    second: float
    lineup: int
    client: str
    figures: int


def gather_surveys(versions: pd.DataFrame, pollsters: Pollsters) -> pd.DataFrame:
    """The versions with `survey`, `tier`, `id` and `available`, and one name for each pollster.

    They are sorted by survey, and within a survey by preference. The index is kept.
    """
    spelling, spellings = pd.factorize(versions["pollster"], sort=True)
    check_count(len(spellings))
    names = np.array([pollsters.listed(name) or name for name in spellings], dtype=object)
    firms, keys = pd.factorize(np.array([name_key(name) for name in names], object), sort=True)
    firm = firms[spelling]
    available = versions["published"].fillna(versions["end"])
    rank = _preference(versions, firm, spelling)
    order = np.lexsort((rank, available.to_numpy()))
    versions = versions.assign(available=available).take(order)
    firm, rank = firm[order], rank[order]
    name_of = np.empty(len(keys), dtype=object)
    name_of[firm[::-1]] = names[spelling[order]][::-1]
    founder = _founders(versions, firm, names[spelling[order]])
    founders, survey = np.unique(founder, return_inverse=True)
    heads = versions.take(founders)
    ids = _ids(heads, keys[firm[founders]])
    last_days = ids.str.replace("^.*_([0-9-]{10}).*", r"\1", regex=True)
    place = np.argsort((last_days + ids).argsort().to_numpy())[survey]
    versions = versions.assign(
        survey=place,
        tier=group_codes(*_merits(versions)),
        id=ids.take(survey).array,
        pollster=pd.array(name_of, dtype="str").take(firm[founder]),
    )
    return _dated_by_other_rows(versions).take(np.lexsort((rank, place)))


def _dated_by_other_rows(versions: pd.DataFrame) -> pd.DataFrame:
    """Where a row does not say when its survey came out, it was when another row says."""
    first_out = versions.groupby("survey")["published"].transform("min")
    published = versions["published"].fillna(first_out.clip(lower=versions["end"]))
    return versions.assign(published=published, available=published.fillna(versions["end"]))


def _sorted_codes(texts: "pd.Series[Any]") -> Index:
    return pd.factorize(texts, sort=True)[0]


def _merits(versions: pd.DataFrame) -> list[NDArray[Any]]:
    """The first tests of a version, least first. Those level on all of them are of one `tier`."""
    return [
        versions["lone"].to_numpy(),
        versions["split"].to_numpy(),
        versions["mismatch"].to_numpy(),
        pd.Index(POPULATIONS).get_indexer(pd.Index(versions["population"])),
        -versions["ranked"].to_numpy(),
        versions["hypothetical"].to_numpy(),
    ]


def _preference(versions: pd.DataFrame, firm: Index, spelling: Index) -> Index:
    """Each version's place in the order of preference, which the order of rows plays no part in."""
    column = {name: cells.to_numpy() for name, cells in versions.items() if cells.dtype.kind != "O"}
    # Figures that first came out later are a revision.
    race = pd.factorize(versions["contest"])[0]
    figures = group_codes(race, firm, column["end"], column["first"], column["second"])
    first_out = versions["published"].groupby(figures).transform("min").fillna(pd.Timestamp(0))
    keys = [
        *_merits(versions),
        column["one_day"],
        np.isnat(column["published"]),
        column["extras"],
        -first_out.to_numpy("datetime64[D]").view(np.int64),
        -np.nan_to_num(column["n"]),
        -np.round(column["first"] + column["second"], 6),
        # What follows only breaks ties, without favouring a side.
        np.abs(np.round(column["first"] - column["second"], 6)),
        column["first"],
        np.nan_to_num(column["other"], nan=-1),
        column["lineup"],
        column["start"],
        column["end"],
        column["published"],
        firm,
        *(-_sorted_codes(versions[name]) for name in ("sponsor", "mode")),
        *(_sorted_codes(versions[name]) for name in ("poll_id", "matchup", "source")),
        spelling,
    ]
    return np.argsort(np.lexsort(keys[::-1]))


def _founders(versions: pd.DataFrame, firm: Index, names: NDArray[np.object_]) -> Index:
    """For each version, the position of the first version of its survey."""
    race, source = (pd.factorize(versions[name])[0] for name in ("contest", "source"))
    start, end, out = (
        versions[name].to_numpy("datetime64[D]").view(np.int64)
        for name in ("start", "end", "available")
    )
    first, second = versions["first"].to_numpy(), versions["second"].to_numpy()
    n = np.nan_to_num(versions["n"].to_numpy())
    population = pd.Index(POPULATIONS[:-1]).get_indexer(pd.Index(versions["population"]))
    poll_id, own, one_day, lineup = (
        versions[name].to_numpy() for name in ("poll_id", "own", "one_day", "lineup")
    )
    fields = [
        names,
        source,
        poll_id,
        own,
        start,
        end,
        one_day,
        n,
        population,
        first,
        second,
        lineup,
        versions["client"].to_numpy(),
        versions["figures"].to_numpy(),
    ]
    copies = group_codes(race, *fields)
    original = firsts(copies)
    figures = group_codes(np.round(first * 100 + 1e-6), np.round(second * 100 + 1e-6))
    blocks: list[tuple[Callable[[Version, Version], int], Index, Index | None]] = [
        (_same_firm_and_day, group_codes(race, firm, end), None),
        (_under_another_name, group_codes(race, end, figures), firm),
        (_shifted, _fingerprints(race, firm, source, end, out, n, population, first, second), None),
    ]
    if source.any():
        blocks += [
            (_under_another_name, group_codes(race, start, end, n), firm),
            (_dated_differently, group_codes(race, firm, figures), source),
        ]
    keyed = [
        (compare, _shared(key[original], None if varied is None else varied[original]))
        for compare, key, varied in blocks
    ]
    entangled = np.flatnonzero(np.any([key >= 0 for _, key in keyed], axis=0))
    founder = original.copy()
    recent: list[dict[int, deque[tuple[int, Version]]]] = [{} for _ in keyed]
    for at, version, keys in _walk(entangled, original, fields, [key for _, key in keyed]):
        scores: dict[int, int] = {}
        queues = []
        for (compare, _), seen, key in zip(keyed, recent, keys, strict=True):
            if key >= 0:
                queues.append(seen.setdefault(key, deque(maxlen=COMPARED)))
                for survey, earlier in queues[-1]:
                    score, best = compare(version, earlier), scores.get(survey, UNRELATED)
                    vetoed = DIFFERENT in (score, best) and SAME_ID not in (score, best)
                    scores[survey] = DIFFERENT if vetoed else max(score, best)
        survey = max(scores, key=lambda each: (scores[each], -each), default=-1)
        if scores.get(survey, UNRELATED) > UNRELATED:
            founder[at] = survey
        for queue in queues:
            queue.append((int(founder[at]), version))
    return founder[copies]


def _fingerprints(
    race: Index, firm: Index, source: Index, end: Index, out: Index, *figures: NDArray[Any]
) -> Index:
    """A number shared by the versions that are too alike for chance, whatever their dates.

    `figures` are the size, the population and the shares. A tracker gives the same size day after
    day, so a size shows nothing once its firm has used it for other figures on another day.
    Nor is a row a copy once its file has had the same figures come out on two other days.
    """
    n, _, *shares = figures
    sizes, results = group_codes(firm, n), group_codes(*shares)
    first_use = firsts(sizes)[sizes]
    reused = pd.Series((results != results[first_use]) & (end != end[first_use]))
    telling = (n % 25 != 0) & ~reused.groupby(sizes).cummax().to_numpy()
    telling |= (n > 0) & np.all([np.round(share * 1000) % 5 != 0 for share in shares], axis=0)
    alike = group_codes(race, firm, source, *figures)
    waves = [
        pd.Series(group_codes(alike, day)).groupby(alike).rank(method="dense") for day in (end, out)
    ]
    telling &= np.min(waves, axis=0) <= 2
    return group_codes(race, firm, *figures, np.where(telling, -1, np.arange(len(n))))


def _shared(key: Index, varied: Index | None) -> Index:
    """`key`, or -1 where no other version has it (with another value of `varied`)."""
    members = key if varied is None else key[firsts(group_codes(key, varied))]
    return np.where(np.bincount(members)[key] > 1, key, -1) if len(key) else key


def _walk(
    chosen: Index, original: Index, fields: list[NDArray[Any]], keys: list[Index]
) -> Iterator[tuple[int, Version, tuple[int, ...]]]:
    for part in np.array_split(chosen, len(chosen) // 20_000 + 1):
        rows = zip(*(field[original[part]].tolist() for field in fields), strict=True)
        part_keys = zip(*(key[part].tolist() for key in keys), strict=True)
        yield from zip(part.tolist(), map(Version._make, rows), part_keys, strict=True)


def _same_shares(one: Version, other: Version) -> bool:
    return abs(one.first - other.first) < ROUNDING and abs(one.second - other.second) < ROUNDING


def _same_figures(one: Version, other: Version) -> bool:
    return (one.n, one.first, one.second) == (other.n, other.first, other.second)


def _unusual(n: float) -> bool:
    """Many polls have 600 people by design; two have 612 only by chance."""
    return n % 50 != 0


def _told_apart(one: Version, other: Version) -> bool:
    """Whether one file gives the two different ids."""
    ids = one.poll_id, other.poll_id
    return one.source == other.source and all(ids) and ids[0] != ids[1]


def _same_firm_and_day(one: Version, other: Version) -> int:
    if one.poll_id and one.poll_id == other.poll_id:
        return SAME_ID
    same_file = one.source == other.source
    same_sample = one.n == other.n and one.population == other.population
    if _told_apart(one, other):
        # One sample gets two ids if it was asked with more candidates, or was entered twice.
        twice = _same_shares(one, other) and _unusual(one.n)
        again = same_sample and one.n and (twice or one.lineup != other.lineup) and not one.own
        if one.start == other.start and again:
            return SAME_SAMPLE
        return LIKELY if one.start == other.start and _two_populations(one, other) else DIFFERENT
    if one.start != other.start and not (one.one_day or other.one_day):
        if same_file:
            return LIKELY if same_sample and _same_shares(one, other) else DIFFERENT
        return LIKELY if same_sample or _same_shares(one, other) else UNRELATED
    if same_sample:
        return SAME_SAMPLE
    if one.n == other.n or not (one.n and other.n):
        return LIKELY
    # Two files may be one publisher's, whose numbers for different samples mean what they say.
    if one.poll_id.isdigit() and other.poll_id.isdigit() and not _same_shares(one, other):
        return UNRELATED
    if one.population != other.population and min(one.population, other.population) >= 0:
        return LIKELY
    if same_file:
        return DIFFERENT
    similar = abs(one.n / other.n - 1) < SIMILAR_SIZE
    return LIKELY if similar or _same_shares(one, other) else UNRELATED


def _two_populations(one: Version, other: Version) -> bool:
    """Whether these are one survey's voters and adults, say, which some files list as two polls."""
    wider, narrower = (one, other) if one.population > other.population else (other, one)
    return (
        wider.population > narrower.population >= 0
        and (narrower.n <= wider.n or not wider.n)
        and (one.client == other.client or not (one.client and other.client))
        and not one.own
    )


def _shifted(one: Version, other: Version) -> int:
    """A copy may be dated in another time zone, or by its release."""
    if (one.own and other.own) or (one.source == other.source and one.figures != other.figures):
        return UNRELATED
    starts = 0 if one.one_day or other.one_day else abs(one.start - other.start)
    shifted = one.end != other.end and max(abs(one.end - other.end), starts) <= LONGEST_SHIFT
    return LIKELY if shifted else UNRELATED


def _under_another_name(one: Version, other: Version) -> int:
    if one.firm == other.firm or _told_apart(one, other) or not akin(one.firm, other.firm):
        return UNRELATED
    if one.start != other.start and not (one.one_day or other.one_day):
        return UNRELATED
    if _same_shares(one, other):
        return LIKELY if one.n == other.n or not (one.n and other.n) else UNRELATED
    # Two files may give different questions of a survey, which an unusual sample size gives away.
    return (
        LIKELY if one.source != other.source and one.n == other.n and _unusual(one.n) else UNRELATED
    )


def _dated_differently(one: Version, other: Version) -> int:
    """A file with one date for each poll may give any day of the fieldwork."""
    if one.source == other.source:
        return UNRELATED if one.end == other.end or _same_figures(one, other) else DIFFERENT
    single, ranged = (one, other) if one.one_day else (other, one)
    within = single.one_day and ranged.start <= single.end <= ranged.end
    if within and one.poll_id and one.poll_id == other.poll_id:
        return SAME_ID
    return LIKELY if within else UNRELATED


def _ids(founders: pd.DataFrame, firms: NDArray[np.object_]) -> "pd.Series[str]":
    """Race, pollster and field dates, numbered where several surveys have them in common."""
    founders = founders.reset_index(drop=True)
    slugs = pd.Series(firms, dtype="str").str.replace("/", "+")
    start, end = (
        pd.Series(pa.array(founders[name].to_numpy("datetime64[D]")).cast("string"), dtype="str")
        for name in ("start", "end")
    )
    stems = founders["contest"] + "/" + slugs + "/"
    ids = stems + start + "_" + end
    if founders["own"].any():  # A file that we wrote keeps its ids.
        own = founders["own"] & (
            founders["poll_id"].str.replace("[0-9].{20}(/[0-9]+)*$", "", regex=True) == stems
        )
        ids = ids.mask(own, founders["poll_id"])
    while (again := ids.duplicated()).any():
        clashing = ids[ids.isin(ids[again])]
        number = clashing.groupby(clashing).cumcount() + 1
        ids[again] = ids[again] + "/" + number[number > 1].astype("str")
    result: pd.Series[str] = ids
    return result
