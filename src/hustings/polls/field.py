"""One contest's polls with everyone whom they list, for reading without an election file.

The names asked for pick out the contest. Within it they play no part in the choice of a survey's
question, so that a candidate has the same figures whoever else is named.
"""

import datetime as dt
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hustings.elections import NATION, Election
from hustings.errors import InputError
from hustings.polls.ballot import Ballot
from hustings.polls.collection import Polls
from hustings.polls.contests import ANOTHER_RACE
from hustings.polls.files import MOST_NAMES_SHOWN, Gathered, Options, gather, why_empty
from hustings.polls.outsiders import ON_THE_BALLOT, outsider_key, recency
from hustings.polls.publication import NOT_YET
from hustings.polls.rounds import FIRST, RUNOFF
from hustings.polls.storage import NO_MATCHUP, Store

Mask = NDArray[np.bool_]

MOST_IN_FIELD = 150
# A question is another matchup if this part of its answers never meet one of those named.
STRANGE = 0.15
ROUNDS = {FIRST: "first round", RUNOFF: "second round"}


class Field(NamedTuple):
    """The polls of one race and round.

    Attributes:
        polls: Those that list any of the election's parties.
        table: `polls.table`, and the surveys of the contest that list none of them.
        shares: For each row of `table`, everyone's share, with the parties first.
        round: 1 or 2, where the file tells rounds apart.
    """

    polls: Polls
    race: str
    table: pd.DataFrame
    shares: pd.DataFrame
    round: int | None
    notes: list[str]


def read_field(
    source: Any,
    election: Election,
    options: Options,
    *,
    race: str | None,
    round_: int | None,
    day: dt.date,
) -> Field:
    """The parties' contest by `day`: in `race`, or else the only one or the nation."""
    gathered = gather(source, Ballot(election, whole_field=True), options)
    store, parties = gathered.store, len(election.parties)
    _check_names(gathered)
    store = _keep(store, (store.versions["available"] <= str(day)).to_numpy(), NOT_YET)
    store = _keep(store, _of_this_matchup(store, parties), NO_MATCHUP)
    race = race or _only_race(store)
    store = _keep(store, (store.versions["race"] == race).to_numpy(), ANOTHER_RACE)
    primary = store.versions["primary"].to_numpy(bool)
    store = _keep(store, primary == (2 * primary.sum() > len(primary)), "another stage")
    if store.versions.empty:
        raise InputError(
            f"No poll of that race that had come out by {day} lists these candidates together. "
            "Check --race and --as-of."
        )
    store, round_, notes = _one_round(store, round_)
    store = _nearest_first(store, parties)
    everyone = gathered.polls(store).as_of(day)
    shares = _everyones_shares(store, everyone)
    idle = everyone.table[list(election.parties)].isna().all(axis=1).to_numpy()
    surveys = store.versions["survey"].to_numpy()
    store = _keep(store, ~np.isin(surveys, surveys[everyone.chosen[idle]]), NO_MATCHUP)
    return Field(gathered.polls(store).as_of(day), race, everyone.table, shares, round_, notes)


def _keep(store: Store, kept: Mask, reason: str) -> Store:
    return store.take(np.flatnonzero(kept), reason)


def _check_names(gathered: Gathered) -> None:
    store, election = gathered.store, gathered.election
    if store.versions.empty:
        raise InputError(why_empty(gathered.polls(store), election, gathered))
    polled = set(store.answers["party"].unique())
    if missing := [key for at, key in enumerate(election.parties) if at not in polled]:
        names = " or ".join(repr(election.parties[key].name) for key in missing)
        others = store.outsiders["name"].value_counts().index[:MOST_NAMES_SHOWN]
        found = f" The other names found are: {', '.join(others)}." if len(others) else ""
        raise InputError(
            f"No usable poll in {' or '.join(gathered.names)} lists {names}.{found} Give the names "
            f'as the file has them, or add --column {missing[0]}="HEADER".'
        )


def _answers(store: Store, parties: int) -> pd.DataFrame:
    """Every named answer's `version`, `share` and `who`: a party's place, or past those."""
    own = store.answers[store.answers["party"] < parties].rename(columns={"party": "who"})
    codes, names = pd.factorize(store.outsiders["name"])
    keys = pd.factorize(np.array([*map(outsider_key, names)], dtype=object), sort=True)[0]
    others = store.outsiders.assign(who=parties + keys[codes])
    return pd.concat([own, others], ignore_index=True)


def _of_this_matchup(store: Store, parties: int) -> Mask:
    """Not "Sanders v Trump" where Biden is named; a ballot that omits him is kept."""
    answers, size = _answers(store, parties), len(store.versions)
    version, who, share = (answers[name].to_numpy() for name in ("version", "who", "share"))
    contest = pd.factorize(store.versions["contest"])[0]
    person = contest[version] * (who.max(initial=0) + 1) + who
    kept = np.ones(size, dtype=bool)
    for party in range(parties):
        listed = np.bincount(version[who == party], minlength=size) > 0
        meets = np.isin(person, person[listed[version]])
        strange = np.bincount(version, share * ~meets, size) > STRANGE * np.bincount(
            version, share, size
        )
        kept &= ~strange | (
            np.bincount(version[meets & (share >= ON_THE_BALLOT)], minlength=size) > 1
        )
    return kept


def _only_race(store: Store) -> str:
    """The file's one race, or the nation if it has several."""
    races = sorted(store.versions["race"].unique())
    # A race that the reader does not know by name has been left out.
    unlisted = (store.rows["reason"] == ANOTHER_RACE).any()
    if len(races) + unlisted > 1 and NATION not in races:
        listed = ", ".join(races[:6]) + (", ..." if len(races) > 6 or unlisted else "")
        raise InputError(f"The polls cover several races ({listed}). Choose one with --race.")
    return str(races[0]) if len(races) == 1 else NATION


def _one_round(store: Store, wanted: int | None) -> tuple[Store, int | None, list[str]]:
    """The round wanted, or else the first. A poll that does not say is of the first."""
    said = store.versions["round"].to_numpy()
    if not said.any() and wanted != RUNOFF:
        return store, None, []
    rounds = np.maximum(said, FIRST)
    taken = wanted or int(rounds.min())
    if taken not in rounds:
        raise InputError(
            f"No poll of these candidates is marked as of round {taken}. Leave out --round."
        )
    other = FIRST + RUNOFF - taken
    note = f"These are the polls of the {ROUNDS[taken]}."
    note += f" For the {ROUNDS[other]}, add --round {other}." * (other in rounds)
    return _keep(store, rounds == taken, f"the {ROUNDS[other]}"), taken, [note]


def _nearest_first(store: Store, parties: int) -> Store:
    """Each survey's questions in order of their distance from the field of recent surveys."""
    versions, answers = store.versions, _answers(store, parties)
    answers["survey"] = versions["survey"].to_numpy()[answers["version"]]
    answers["weight"] = recency(versions)[answers["survey"]].to_numpy()
    presence = answers.drop_duplicates(["survey", "who"]).groupby("who")["weight"].sum()
    size = answers.groupby("who")["share"].mean() + 0.01
    cost = size.where(presence <= 0.5, -size)[answers["who"]].to_numpy()
    distance = np.bincount(answers["version"], cost, len(versions)).round(9)
    store = store.take(np.lexsort((distance, versions["survey"])))
    return store._replace(versions=store.versions.assign(tier=np.arange(len(versions))))


def _everyones_shares(store: Store, polls: Polls) -> pd.DataFrame:
    others = _answers(store, len(polls.parties)).dropna(subset="name")
    others = others[others["version"].isin(polls.chosen)]
    others = others[others["who"].isin(others["who"].value_counts().index[:MOST_IN_FIELD])]
    wide = others.pivot_table("share", "version", "who", aggfunc="sum").reindex(polls.chosen)
    wide = wide.rename(columns=others.groupby("who")["name"].last().to_dict()).reset_index(
        drop=True
    )
    return pd.concat([polls.table[list(polls.parties)], wide], axis=1)
