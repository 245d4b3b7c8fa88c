"""What-ifs as people write them, in Python or on a command line."""

import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

from hustings.elections import Election, find_party, find_race
from hustings.elections.lookup import find_seated
from hustings.errors import InputError
from hustings.forecasts.sentences import main_race
from hustings.forecasts.what_if.conditions import MAX_MISS, Condition

Given = Mapping[str, Any] | Iterable[str | Condition] | str | Condition

MISS, RUNOFF = "miss", "runoff"
THRESHOLD_ENDS = {"misses": "high", "clears": "low"}
MAX_CONDITIONS, MAX_LENGTH = 3000, 700
NUMBER = r"-?(?:\d+(?:[.,]\d+)?|\.\d+) ?%?"
AMOUNT = re.compile(rf"(?P<low>{NUMBER})? ?(?P<range>\.\.|-|–|to)? ?(?P<high>{NUMBER})?")
FORMS = "Write PA=rep for a winner, PA=rep:52 for a share, or PA=rep:48..50 for a range."


class _Amount(NamedTuple):
    low: float | None
    high: float | None
    rival: str | None = None
    wins: bool = False


def parse_given(election: Election, texts: str | Iterable[str]) -> tuple[Condition, ...]:
    """Conditions from the command's `--given`, whose numbers are percentages or points.

    `PA=rep` is a winner, `US=dem:52` a share, `WI=dem:48..50` and `WI=dem:48..` ranges,
    `PA=rep+3` a lead, and `miss=rep:3` polls that understate that party's margin by three points.
    `miss=2020` repeats that year's errors.
    Among more than two, `PA=rep+3 over dem` names the rival, and `runoff=dem+rep` the top two.
    In a parliament, `green=misses` or `green=clears` is about the threshold.

    >>> from hustings import load_election
    >>> parse_given(load_election("us-president-2016"), ["Wisconsin=Clinton:48..50"])
    (Condition(race='WI', party='dem', low=0.48, high=0.5),)
    """
    return read_given(election, texts, None)


def read_given(election: Election, given: Given | None, miss: Any) -> tuple[Condition, ...]:
    """Conditions from the arguments of `Forecast.given`."""
    if isinstance(given, str | Condition):
        given = [given]
    if hasattr(given, "items"):
        pairs = given.items()  # type: ignore[union-attr]
        conditions = [_named(election, str(key), value) for key, value in pairs]
    elif given is None or isinstance(given, Iterable):
        conditions = [found for entry in given or () for found in _entry(election, entry)]
    else:
        raise InputError(f"Cannot read the what-if {given!r}. Give a dict such as {{'PA': 'rep'}}.")
    if miss is not None:
        conditions.append(_read(election, None, miss))
    if len(conditions) > MAX_CONDITIONS:
        raise InputError(f"A what-if can have {MAX_CONDITIONS:,} conditions. Give fewer.")
    return tuple(conditions)


def _entry(election: Election, entry: object) -> list[Condition]:
    if isinstance(entry, Condition):
        race = entry.race and find_race(election, entry.race)
        party = _party(election, race, entry.party)
        rival = entry.rival and _party(election, race, entry.rival)
        return [entry.model_copy(update={"race": race, "party": party, "rival": rival})]
    if not isinstance(entry, str) or "=" not in entry:
        raise InputError(f"The what-if {entry!r} has no '='. {FORMS}")
    # A comma starts a new condition only if an equals sign follows: 52,5 is a number.
    pieces = re.split(r"[,;](?=[^,;=]*=)", entry.strip(",; ")) if entry.count("=") > 1 else [entry]
    pairs = [piece.partition("=") for piece in pieces]
    return [_named(election, name, value) for name, _, value in pairs]


def _named(election: Election, name: str, value: Any) -> Condition:
    """What is supposed of a race, of the polling miss, of the runoff or of a threshold."""
    name = name.strip()
    word = None if name in election.races else name.casefold()
    # A party may have a race's code, as New Zealand's National does.
    may_be_party = word is not None or name in election.parties
    if may_be_party and isinstance(value, str) and value.strip().casefold() in THRESHOLD_ENDS:
        return _of_threshold(election, name, THRESHOLD_ENDS[value.strip().casefold()])
    if word != RUNOFF:
        return _read(election, None if word == MISS else find_race(election, name), value)
    race = main_race(election)
    names = re.split(r"[+,&]| v | and ", value) if isinstance(value, str) else _plain(value)
    pair = (
        {_party(election, race, str(each)) for each in names}
        if isinstance(names, Iterable)
        else {*()}
    )
    if len(pair) != 2 or election.counting.rule != "two-round":
        raise InputError(f"{RUNOFF}={value}: in a two-round election, name two, like {RUNOFF}=a+b.")
    party, rival = sorted(pair, key=election.sides.index)
    return Condition(race=race, party=party, rival=rival, wins=True)


def _of_threshold(election: Election, name: str, end: str) -> Condition:
    """That a party's national share has the threshold for its `end`, "low" or "high"."""
    party, counting = find_seated(election, name, or_list=True), election.counting
    label, needed = election.label(main_race(election), party), counting.threshold_of(party)
    if not needed:
        raise InputError(f"{label} faces no national threshold. Suppose a share instead.")
    if party in counting.lists or any(each.within == party for each in counting.lists.values()):
        raise InputError(
            f"Polls do not report the list that would have to clear the threshold for {label}. "
            "Suppose the share of a party that they do report."
        )
    return Condition.model_validate({"race": main_race(election), "party": party, end: needed})


def _party(election: Election, race: str | None, name: str) -> str:
    return find_party(election, race or main_race(election), name.strip())


def _read(election: Election, race: str | None, value: Any) -> Condition:
    value = _plain(value)
    written = f"{race or MISS}={value}"
    if race is None and re.fullmatch(r"(19|20)\d\d", str(value).strip()):
        return Condition(race=None, party=election.sides[0], year=int(value))
    if isinstance(value, str):
        party, amount = _from_text(election, race, " ".join(value.split()))
    else:
        if isinstance(value, Mapping) and len(value) == 1:
            (value,) = value.items()
        party = election.ballot(race or main_race(election))[0]
        if isinstance(value, tuple | list) and len(value) == 2 and isinstance(value[0], str):
            party, value = _party(election, race, value[0]), value[1]
        amount = _from_numbers(_plain(value), written)
    low, high = amount.low, amount.high
    if low is not None and high is not None and low > high:
        raise InputError(f"{written}: the range runs backwards. Put the lower end first.")
    if race is not None and not amount.rival:
        low, high = None if low == 0 != high else low, None if high == 1 != low else high
    try:
        return Condition(
            race=race, party=party, low=low, high=high, rival=amount.rival, wins=amount.wins
        )
    except ValueError:
        if low is None and high is None:
            raise InputError(f"{written} rules nothing out. Narrow it, or leave it out.") from None
        scale = 100 if isinstance(value, str) else 1
        rule = (
            f"a miss must be under {MAX_MISS * scale:g}, and {0.03 * scale:g} is three points"
            if race is None
            else f"a share must be above 0 and below {scale}, such as {0.52 * scale:g}"
        )
        raise InputError(f"{written} is out of range: {rule}.") from None


def _plain(value: Any) -> Any:
    """An array or a Series, such as two quantiles, as a list."""
    return value.tolist() if hasattr(value, "tolist") else value


def _from_numbers(value: Any, written: str) -> _Amount:
    ends = list(value) if isinstance(value, tuple | list) else [value, value]
    if (
        value is None
        or len(ends) != 2
        or not all(
            end is None or (isinstance(end, Real) and not isinstance(end, bool)) for end in ends
        )
    ):
        raise InputError(
            f"Cannot read the what-if {written}. Give a winner ('rep'), a share (0.52), a range "
            "((0.48, 0.5)), or a party with one of those (('rep', 0.52))."
        )
    low, high = (None if end is None else float(end) for end in ends)
    return _Amount(low, high)


def _from_text(election: Election, race: str | None, text: str) -> tuple[str, _Amount]:
    written = f"{race or MISS}={text}"
    if len(text) > MAX_LENGTH:
        raise InputError(f"{written[:40]}... is over {MAX_LENGTH} characters long. {FORMS}")
    text, _, rival = text.partition(" over ") if "+" in text else (text, "", "")
    split = max(text.rfind(":"), text.rfind("+"))
    found = AMOUNT.fullmatch(text[split + 1 :].strip())
    if split < 1 or not found or not (found["low"] or found["high"]):
        if race is None:
            raise InputError(
                f"{written}: give the party that beats its polls and by how many points of "
                f"margin, like {MISS}={election.sides[1]}:3, or a past year, like {MISS}=2020."
            )
        try:
            return _party(election, race, text), _Amount(
                1 / len(election.ballot(race)), None, wins=True
            )
        except InputError:
            if split < 0 and not re.search(r"\d", text):
                raise
            raise InputError(f"Cannot read the what-if {written}. {FORMS}") from None
    if found["high"] and not found["range"]:
        raise InputError(f"Cannot read the what-if {written}. {FORMS}")
    party, is_share = _party(election, race, text[:split]), race is not None and text[split] == ":"
    rivals = (
        [side for side in election.ballot(race) if side != party] if race and not is_share else []
    )
    if len(rivals) > 1 and not rival:
        raise InputError(f"{written}: say over whom, like {written} over {rivals[0]}.")
    # A lead over the only rival is a share.
    over, as_share = _party(election, race, rival) if len(rivals) > 1 else None, len(rivals) == 1
    if over == party:
        raise InputError(
            f"{written}: a lead is over another party. Name one of {', '.join(rivals)}."
        )

    def number(end: str | None) -> float | None:
        if end is None:
            return None
        percent = float(end.rstrip(" %").replace(",", "."))
        if is_share and 0 < percent < 1 and "%" not in text[split:]:
            raise InputError(
                f"{written}: shares here are percentages. Write {percent * 100:g}, or {end}% if "
                "you mean under one percent."
            )
        return round((50 + percent / 2 if as_share else percent) / 100, 12)

    low, high = number(found["low"]), number(found["high"] if found["range"] else found["low"])
    return party, _Amount(low, high, over)
