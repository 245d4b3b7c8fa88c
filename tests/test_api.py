"""Holds every docstring that `docs/api/` shows to one form. Their examples run as doctests."""

import inspect
import pkgutil
import re
from functools import cached_property
from pathlib import Path

import pytest

import hustings

PAGES = sorted((Path(__file__).parents[1] / "docs" / "api").glob("*.md"))
ENTRY = re.compile(r"^::: (\S+)\n(?: +options:\n +members: (\[[^\]]*\]))?", re.MULTILINE)


def documented(name, members=None):
    """The name, the thing, and its class, for `name` and whatever is shown under it."""
    thing = pkgutil.resolve_name(name)
    yield name, thing, None
    if inspect.ismodule(thing):
        for member in thing.__all__ if members is None else members:
            yield from documented(f"{name}.{member}")
    elif inspect.isclass(thing):
        public = [each for each in dir(thing) if not each.startswith("_")]
        for member in public if members is None else members:
            found = getattr(thing, member, None)
            function = getattr(found, "fget", getattr(found, "func", found))
            if inspect.isroutine(function) and is_ours(function):
                yield f"{name}.{member}", found, thing


def is_ours(function):
    return (getattr(function, "__module__", None) or "").startswith("hustings")


PUBLIC = [
    each
    for page in PAGES
    for name, members in ENTRY.findall(page.read_text("utf-8"))
    for each in documented(name, re.findall(r"\w+", members) if members else None)
]


def section(thing, title):
    found = re.search(rf"^{title}:\n((?:    .*\n?|\n)+)", inspect.getdoc(thing) or "", re.M)
    return found[1] if found else ""


@pytest.mark.parametrize(("name", "thing", "owner"), PUBLIC, ids=[name for name, _, _ in PUBLIC])
def test_a_docstring_gives_arguments_result_and_example(name, thing, owner):
    assert thing.__doc__
    if isinstance(thing, property | cached_property | type) or not callable(thing):
        return
    signature = inspect.signature(thing)
    arguments = [each for each in signature.parameters if each != "self"]
    # A class, or a module of like functions, may show them all in one example.
    holders = [thing, *(owner.__mro__ if owner else [inspect.getmodule(thing)])]
    if not owner and not section(thing, "Args") and section(holders[1], "Examples"):
        assert all(f"`{each}`" in thing.__doc__ + holders[1].__doc__ for each in arguments)
    else:
        assert re.findall(r"^    \**(\w+):", section(thing, "Args"), re.MULTILINE) == arguments
        assert section(thing, "Returns") or signature.return_annotation is None
    examples = "".join(section(holder, "Examples") for holder in holders)
    assert re.search(rf"(>>>|\.\.\.) .*\b{name.rpartition('.')[2]}\(", examples)


@pytest.mark.parametrize("name", hustings.__all__)
def test_every_export_is_shown(name):
    assert any(thing is getattr(hustings, name) for _, thing, _ in PUBLIC)
