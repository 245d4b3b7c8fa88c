"""Laying a user's few lines over a built-in election."""

from typing import Any

from hustings.elections.names import surname
from hustings.elections.schema import ONLY_RACE
from hustings.errors import InputError, did_you_mean

Document = dict[str, Any]

# What a new value makes untrue of the table that it is in.
DEPENDENTS = {
    "lean": ("earlier_lean", "last_home", "redrawn"),
    "incumbent": ("appointed", "overperformance"),
    "settled": ("unopposed",),
    "approval": ("approval_by_day",),
    "growth": ("growth_by_day",),
}
BY_PARTY = ("lean", "earlier_lean", "first_round")


def extend(base: Document, changes: Document) -> Document:
    """`base` with `changes` merged into it, table by table. Both are parsed TOML."""
    unset = changes.get("unset", [])
    for key in unset if isinstance(unset, list) else [unset]:
        _unset(base, str(key))
    changes = {key: value for key, value in changes.items() if key != "unset"}
    for key, party in _tables(changes, "parties").items():
        if key not in base["parties"]:
            if "name" not in party:
                raise InputError(
                    f"parties.{key}: the parties are {', '.join(base['parties'])}. "
                    "To add a party, state its `name`."
                )
        elif _is_another_person(base["parties"][key].get("candidate"), party.get("candidate")):
            _drop(base["parties"][key], "home", "running_mate_home")
    for key in ("approval", "growth"):
        if isinstance(national := changes.get("national"), dict) and key in national:
            _drop(base.get("national", {}), *DEPENDENTS[key])
    for code, race in _tables(changes, "races").items():
        if code in base.get("races", {ONLY_RACE: {}}):
            _drop_outdated(base.get("races", {}).get(code, {}), race)
        elif "seats" not in race:
            # Otherwise a mistyped code would quietly add a seat to the chamber.
            raise InputError(
                f"races.{code}: {base['name']} has no such race."
                f"{did_you_mean(code, base.get('races', ()))} To add a race, state its `seats`."
            )
    return _merge(base, changes)


def _merge(base: Document, changes: Document) -> Document:
    merged = dict(base)
    for key, new in changes.items():
        old = base.get(key)
        if key == "candidate":
            merged[key] = _merge_candidate(old, new)
        elif key == "candidates" and isinstance(new, dict):
            standing = old or {}
            merged[key] = standing | {
                party: _merge_candidate(standing.get(party), new[party]) for party in new
            }
        elif isinstance(old, dict) and isinstance(new, dict) and not _is_figure(key, new):
            merged[key] = _merge(old, new)
        else:
            merged[key] = new
    return merged


def _is_figure(key: str, table: Document) -> bool:
    """A new figure stands whole: the old one's date says nothing of it."""
    return "value" in table or "share" in table or (key in BY_PARTY and "known" not in table)


def _merge_candidate(old: Any, new: Any) -> Any:
    """Another name starts afresh; the same name, or none, amends the old candidate."""
    if old is None or not isinstance(new, dict | str) or _name(new) not in (None, _name(old)):
        return new
    return _as_table(old) | _as_table(new)


def _drop_outdated(race: Document, changes: Document) -> None:
    for key, dependents in DEPENDENTS.items():
        if key in changes and _value(changes[key]) != _value(race.get(key)):
            _drop(race, *dependents)
    named = changes.get("candidates")
    replaced = [
        side
        for side, candidate in race.get("candidates", {}).items()
        if isinstance(named, dict) and _is_another_person(candidate, named.get(side))
    ]
    if replaced:
        _drop(race, "traits")
    if _value(race.get("incumbent")) in replaced:
        race["incumbent"] = "none"
        _drop(race, *DEPENDENTS["incumbent"])


def _unset(document: Document, dotted: str) -> None:
    *tables, last = dotted.split(".")
    table: Any = document
    for key in tables:
        table = table.get(key) if isinstance(table, dict) else None
    if not isinstance(table, dict) or last not in table:
        raise InputError(
            f"unset: the built-in election has no {dotted!r}. Name keys like "
            '"races.TX.incumbent"; `hustings elections NAME` prints them all.'
        )
    del table[last]
    if last in ("settled", "approval", "growth"):
        _drop(table, *DEPENDENTS[last])


def _tables(document: Document, key: str) -> dict[str, Document]:
    """The well-formed tables under `key`; validation reports the others."""
    tables = document.get(key)
    if not isinstance(tables, dict):
        return {}
    return {name: table for name, table in tables.items() if isinstance(table, dict)}


def _drop(table: Document, *keys: str) -> None:
    for key in keys:
        table.pop(key, None)


def _value(figure: Any) -> Any:
    return figure.get("value") if isinstance(figure, dict) else figure


def _as_table(candidate: Any) -> Document:
    return candidate if isinstance(candidate, dict) else {"name": candidate}


def _name(candidate: Any) -> Any:
    return _as_table(candidate).get("name")


def _is_another_person(old: Any, new: Any) -> bool:
    before, after = _name(old), _name(new)
    if not (isinstance(before, str) and isinstance(after, str)):
        return False
    return surname(before).casefold() != surname(after).casefold()
