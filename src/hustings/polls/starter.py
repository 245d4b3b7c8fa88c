"""An election file to edit, from a poll file whose columns are parties."""

import datetime as dt
from typing import Any

import pandas as pd

from hustings.elections import NATION, Election
from hustings.elections.schema import FORMAT, MAX_PARTIES, RESERVED_KEYS
from hustings.errors import InputError
from hustings.polls.answers import MOST_IN_ALL
from hustings.polls.ballot import Ballot
from hustings.polls.contenders import LARGE_PARTY, key_for, toml_key, toml_text
from hustings.polls.files import Options, gather, why_empty
from hustings.polls.party_names import joined_parts, party_key
from hustings.polls.people import surname
from hustings.polls.races import parse_place
from hustings.polls.rounds import RUNOFF
from hustings.polls.vocabulary import TAG, meanings
from hustings.tables.headers import squash

SEATS = 150
# A party is written in if this part of recent surveys list it, with at least this share.
LISTED, SMALLEST = 0.25, 0.01
MOST_LEFT_OUT = 15
TOP = """\
# An election for hustings, with the parties that recent polls in your file list.
# It runs as it is, but the date and the rules are guesses: set them before you trust a number.
format = {format}
name = "my-election"
title = "My election"
date = {date}  # election day: year-month-day

# For each party you may add `last` (its share last time, such as 0.26), `colour`, `bloc`,
# `aliases`, and `members` (the columns to add up where polls report a joint list apart).
"""
PARLIAMENT = """
# For a single winner, keep only the first line and write rule = "plurality" or "two-round".
# For a national vote that is not counted here, also put kind = "national" under the title.
[counting]
rule = "proportional"
seats = {seats}        # the size of the house
method = "dhondt"  # or "sainte-lague" or "largest-remainder"
# threshold = 0.04 # of all valid votes
"""
TWO_ROUNDS = """
[counting]
rule = "two-round"
# runoff_date = {runoff}  # by default, 14 days after the first round
"""


def election_from_polls(source: Any, options: Options, today: dt.date) -> tuple[str, list[str]]:
    """The text of the file, and what its reader should be told."""
    counting = {"rule": "proportional", "seats": SEATS, "method": "dhondt"}
    nobody = {key: f"Nobody {key}" for key in ("unread1", "unread2")}
    keys = {"name": "any election", "date": today, "parties": nobody, "counting": counting}
    race = options.race if options.race and parse_place(options.race).state != NATION else ""
    blank = Election.model_validate(keys | ({"races": {race: {}}} if race else {}))
    # A bad row does not hide the parties, and the forecast will name it.
    gathered = gather(source, Ballot(blank, whole_field=True), options._replace(skip_bad=True))
    store = gathered.store
    if store.versions.empty:
        raise InputError(why_empty(gathered.polls(store), blank, gathered))
    if race:
        store = store.take((store.versions["race"] == race).to_numpy().nonzero()[0])
    if store.versions["primary"].mean() > 0.5:
        raise InputError(
            f"The polls in {' and '.join(gathered.names)} are of primaries, and each party and "
            "state has its own. To see one, run `hustings average FILE NAME NAME --race STATE`. "
            'To forecast one, run `hustings init` without --from, set kind = "primary", and name '
            "its candidates and its race."
        )
    runoffs = (store.versions["round"] == RUNOFF).to_numpy()
    two_rounds = bool(runoffs.any() and not runoffs.all())
    polls = gathered.polls(store.take((~runoffs).nonzero()[0]) if two_rounds else store)
    if not len(polls):
        raise InputError(why_empty(polls, blank, gathered))
    found = polls.outsiders
    found = found[found["race"] == polls.table["race"].mode()[0]]
    current = found[(found["presence"] >= LISTED) & (found["share"] >= SMALLEST * (not two_rounds))]
    members = {party_key(part) for name in current["name"] for part in joined_parts(name)}
    current = current[~current["key"].isin(members)]
    newest_names = store.outsiders["name"][store.outsiders["version"] == polls.chosen[-1]]
    names, instead = _one_line_up(current, set(newest_names))
    if len(names) < 2:
        raise InputError(
            f"Fewer than two parties were found in {' or '.join(gathered.names)}. "
            "Run `hustings init` without --from, and name them yourself."
        )
    newest = polls.table["end"].max().date()
    date = newest + dt.timedelta(
        days=2 if two_rounds and store.versions["end"].max().date() > newest else 30
    )
    if not two_rounds and (today - newest).days < 365:
        date = max(date, today + dt.timedelta(weeks=13))
    if pd.notna(stated := store.versions["election_day"].max()):
        date = stated.date()
    lines, taken, are_people = [], {*RESERVED_KEYS}, all(map(_is_candidate, names))
    rest = found[~found["name"].isin(names + instead) & ~found["key"].isin(members)]
    if are_people:
        names = [TAG.sub("", name).strip() for name in names]
    for name in names:
        key = key_for(surname(name) if are_people else name)
        while key in taken:
            key += "_"
        taken.add(key)
        field = "candidate" if two_rounds or are_people else "name"
        lines.append(f"parties.{toml_key(key)} = {{ {field} = {toml_text(name)} }}")
    told = [f"Found: {', '.join(names)}.", "The date and the counting rule are guesses: set them."]
    if instead:
        told.append(
            f"Other polls list {', '.join(instead)} in place of some of those. Add each to the "
            "`members` or `aliases` of its party."
        )
        lines.append(f"# {told[-1]}")
    if len(rest := rest[rest["presence"] > 0.01]):
        lines.append(
            f"# Small or seldom listed, and so left out: {', '.join(rest['name'][:MOST_LEFT_OUT])}."
        )
    if race:
        lines.append(f"races.{toml_key(race)} = {{}}")
    rules = "" if are_people else PARLIAMENT.format(seats=gathered.house or SEATS)
    rules = TWO_ROUNDS.format(runoff=date + dt.timedelta(days=14)) if two_rounds else rules
    return TOP.format(format=FORMAT, date=date) + "\n".join(lines) + "\n" + rules, told


def _is_candidate(name: str) -> bool:
    """Whether it is written as "Ada Rivera (D)" is: a full name, tagged with an American party."""
    tags = {squash(tag) for tag in TAG.findall(name)}
    bare = TAG.sub("", name).casefold().split()
    return len(bare) > 1 and "party" not in bare and not tags.isdisjoint(meanings("parties"))


def _one_line_up(parties: pd.DataFrame, newest: set[str]) -> tuple[list[str], list[str]]:
    """The newest poll's parties with those that fit beside them, and the rest, largest first.

    Where polls report a list together and apart, both together would be well over the whole.
    """
    is_newest = parties["name"].isin(newest)
    kept, total = set(parties["name"][is_newest]), parties["share"][is_newest].sum()
    for name, share in parties.loc[~is_newest, ["name", "share"]].itertuples(index=False):
        if total + share > MOST_IN_ALL and share >= LARGE_PARTY:
            break
        kept.add(name)
        total += share
    names = [name for name in parties["name"] if name in kept][:MAX_PARTIES]
    return names, [name for name in parties["name"] if name not in kept]
