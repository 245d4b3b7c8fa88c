"""The polling average of one race, without an election file."""

import datetime as dt
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from hustings import datasets, wording
from hustings.elections import NATION, Election, find_race
from hustings.elections.schema import MAX_PARTIES, RESERVED_KEYS, Candidate, Party, Race
from hustings.errors import InputError
from hustings.forecasts import caveats
from hustings.forecasts.dates import parse_day
from hustings.forecasts.exports import records
from hustings.forecasts.history import MAX_DAYS
from hustings.forecasts.smoothed_field import SIDES, between, smooth_field
from hustings.output import csv_text
from hustings.polls import Polls
from hustings.polls.field import Field, read_field
from hustings.polls.files import Options
from hustings.polls.party_names import SHORT, joined_parts, party_key
from hustings.polls.pollsters import Aliases

UNNAMED = "the race"
MAX_NAME = 300
DAYS_UNPOLLED = 30


@dataclass(frozen=True, eq=False)
class Average:
    """What a typical pollster would find, net of each firm's own tilt.

    Shares are as polls publish them. A band is the 95% doubt about the average, and leaves out the
    error that all polls share.

    Attributes:
        shares: By day: `date`, `candidate`, `share` and its band (`low`, `high`).
        pair: The two candidates in the order given or, of more, the leader and the runner-up.
        trend: A row a day: `date`, the pair's shares (`first`, `second`), and the first one's
            `margin` with its band (`low`, `high`).
        house_effects: Each pollster's tilt in that margin.
        round: 1 or 2, where the file tells rounds apart.
    """

    candidates: tuple[str, ...]
    race: str
    as_of: dt.date
    polls: Polls
    trend: pd.DataFrame
    house_effects: pd.DataFrame
    notes: tuple[str, ...]
    shares: pd.DataFrame
    pair: tuple[str, str]
    round: int | None = None

    @property
    def latest(self) -> pd.DataFrame:
        """The last day of `shares`, with the leader first."""
        last: pd.DataFrame = self.shares[self.shares["date"] == self.shares["date"].max()]
        return last.sort_values("share", ascending=False, kind="stable", ignore_index=True)

    def tables(self) -> dict[str, str]:
        """The CSV files of `--out`, by name."""
        frames = {"average": self.trend, "house_effects": self.house_effects}
        frames |= {"shares": self.shares} if len(self.candidates) > 2 else {}
        return {f"{name}.csv": csv_text(frame) for name, frame in frames.items()}

    def to_dict(self) -> dict[str, object]:
        """The summary that `hustings average --json` prints.

        Returns:
            Plain Python values.

        Examples:
            >>> import pandas as pd
            >>> rows = {"firm": ["A", "B"], "end": "2024-10-20", "Yes": [54, 50], "No": [40, 44]}
            >>> "trend" in average(pd.DataFrame(rows), ["Yes", "No"]).to_dict()
            True
        """
        days = _records(self.trend)
        summary = {
            "race": self.race,
            "as_of": self.as_of.isoformat(),
            "candidates": dict(zip(SIDES, self.pair, strict=True)),
            "polls": {"read": self.polls.rows_read, "used": len(self.polls)},
            "average": days[-1],
            "trend": days,
            "notes": list(self.notes),
        }
        if len(self.candidates) == 2:
            return summary
        field = {"shares": _records(self.latest), "share_trend": _records(self.shares)}
        return summary | {"round": self.round} | field


def _records(table: pd.DataFrame) -> list[Any]:
    return records(table.assign(date=table["date"].dt.strftime("%Y-%m-%d")))


def average(
    source: object,
    candidates: Sequence[str],
    *,
    race: str | None = None,
    round: int | None = None,
    as_of: str | dt.date | None = None,
    columns: Mapping[str, str] | None = None,
    ignore: Collection[str] = (),
    day_first: bool | None = None,
    year: int | None = None,
    aliases: Aliases | None = None,
    skip_bad: bool = False,
) -> Average:
    """Average one race's polls, up to `as_of` or else the newest poll.

    Each candidate is followed against the rest, as a part of the answers that name someone:

        logit(part in a poll) = level[day] + the poll's effects + noise
        level[day] = level[day + 1] + a step of a random walk, whose speed the polls choose
        share[day] = expit(level[day]) × the share of people who name someone at the time

    Args:
        source: Anything that `read_polls` takes.
        candidates: Two or more candidates, parties or answers, as the file names them.
        race: Which race, where the file holds several. `US` is the nation.
        round: 1 or 2, where the file holds both. By default the first.
        as_of: The last day to include.
        columns: As for `read_polls`. A candidate's role is their name, `first` or `second`.
        ignore: As for `read_polls`.
        day_first: As for `read_polls`.
        year: As for `read_polls`.
        aliases: As for `read_polls`.
        skip_bad: As for `read_polls`.

    Returns:
        The average by day, and the house effects.

    Examples:
        >>> import pandas as pd
        >>> rows = {"firm": ["A", "B"], "end": "2024-10-20", "Yes": [54, 50], "No": [40, 44]}
        >>> average(pd.DataFrame(rows), ["Yes", "No"]).latest["share"].round(2).tolist()
        [0.52, 0.42]
    """
    names = _by_key(candidates, race)
    if round not in (None, 1, 2):
        raise InputError(f"There is no round {round}. Give 1 for the first, or 2 for the last.")
    day = dt.date.today() if as_of is None else parse_day(as_of)
    stand_in, code = _stand_in(names, race, day)
    keys = {name.casefold(): key for key, name in names.items()}
    mapped = {keys.get(role.casefold(), role): header for role, header in (columns or {}).items()}
    options = Options(code, mapped, ignore, day_first, year, aliases, skip_bad, any_contest=True)
    files = datasets.with_known_faults(source)
    field = read_field(files, stand_in, options, race=race and code, round_=round, day=day)
    newest = field.table["end"].max().date()
    day = newest if as_of is None else day
    if (day - newest).days > MAX_DAYS:
        raise InputError(
            f"The as-of date {day} is over {MAX_DAYS:,} days after the newest poll, of {newest}. "
            "Check its year, or leave it out."
        )
    unpolled = _unpolled_notes(field, names)
    paths = smooth_field(field.table, field.shares.to_numpy(float), list(names), day)
    ranked = sorted(names, key=lambda key: -paths[key].days["share"].iloc[-1])
    first, second = names if len(names) == 2 else ranked[:2]
    shares = pd.concat({names[key]: paths[key].days for key in names}, names=["candidate"])
    shares = shares.reset_index("candidate")[["date", "candidate", "share", "low", "high"]]
    far = pd.concat([path.outliers.assign(party=key) for key, path in paths.items()])
    far = far.sort_values("distance", ascending=False, kind="stable").drop_duplicates("id")
    trend, house_effects = between(paths[first], paths[second])
    notes = (
        *field.notes,
        *caveats.staleness(newest, day, day),
        *unpolled,
        *caveats.outliers(stand_in, far),
        *field.polls.notes,
    )
    return Average(
        candidates=tuple(names.values()),
        race=stand_in.race_name(field.race),
        as_of=day,
        polls=field.polls,
        trend=trend,
        house_effects=house_effects,
        notes=notes,
        shares=shares.sort_values("date", kind="stable", ignore_index=True),
        pair=(names[first], names[second]),
        round=field.round,
    )


def _by_key(candidates: Sequence[str], race: str | None) -> dict[str, str]:
    """The names, each under the key of its column in the table of polls."""
    names = [] if isinstance(candidates, str) else [name.strip() for name in candidates]
    if len(names) < 2 or len({party_key(name) for name in names if name}) < len(names):
        raise InputError("Name two different candidates or more, as the file has them.")
    if len(names) > MAX_PARTIES or max(map(len, [*names, race or ""])) > MAX_NAME:
        raise InputError(
            f"Give at most {MAX_PARTIES} names, each of at most {MAX_NAME} characters."
        )
    keys = [name + "_" * (name.casefold() in RESERVED_KEYS) for name in names]
    return dict(zip(SIDES if len(names) == 2 else keys, names, strict=True))


def _stand_in(names: dict[str, str], race: str | None, day: dt.date) -> tuple[Election, str]:
    """An election to read the file against, and the code of the race of files that give none."""
    parties = {
        key: Party(
            name=name,
            candidate=Candidate(name=name, short=name)
            if len(name) > SHORT and not joined_parts(name)
            else None,
        )
        for key, name in names.items()
    }
    title = " v ".join(names.values())[:MAX_NAME]
    election = Election(name=title, date=day, parties=parties, races=datasets.known_places())
    try:
        code = find_race(election, race) if race else UNNAMED
    except InputError:
        code = UNNAMED
    races = election.races
    if code == UNNAMED:
        races = races | {code: Race(name=race or "The race")}
    elif code != NATION:
        # Other places' rows are then not read, so their namesakes and typos stop nothing.
        races = {code: races[code]}
    return election.model_copy(update={"races": races}), code


def _unpolled_notes(field: Field, names: dict[str, str]) -> list[str]:
    notes, ends = [], field.table["end"]
    for key, name in names.items():
        last = ends[field.table[key].notna()].max()
        if pd.isna(last):
            raise InputError(f"{name} is in no question that fits the field. Leave that name out.")
        if (ends.max() - last).days > DAYS_UNPOLLED:
            notes.append(f"{name} was last polled on {wording.day(last)}, and may have withdrawn.")
    return notes
