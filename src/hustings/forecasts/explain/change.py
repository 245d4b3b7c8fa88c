"""Why a forecast differs from an earlier one, in figures and in words."""

import datetime as dt
import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from hustings.elections import find_race
from hustings.errors import InputError
from hustings.forecasts import display, history, saving
from hustings.forecasts.dates import parse_day
from hustings.forecasts.estimate import Estimate
from hustings.forecasts.explain import story
from hustings.forecasts.explain.causes import Causes
from hustings.forecasts.explain.revisions import match
from hustings.forecasts.explain.steps import used_polls, walk
from hustings.forecasts.exports import records

Since: TypeAlias = Estimate | dt.date | str | Path | None

DEFAULT_DAYS = 7
DATE_LIKE = re.compile(r" *(\d+[-./ ]\d+[-./ ]\d+)? *")


class Change(Causes):
    """Why a forecast differs from an earlier one.

    The headline is one party's chance of winning or, in a parliament and where nothing is
    controlled, its expected seats. Margins are between each race's two leaders: 0.02 is two points.
    """

    @cached_property
    def sentences(self) -> tuple[str, ...]:
        """The headline's change, its causes, and the close races that moved most."""
        return story.of_headline(self)

    def race_sentences(self, race: str) -> tuple[str, ...]:
        """One race's change, and its causes."""
        return story.of_race(self, self.races.iloc[self.place(race)])

    def to_dict(self, race: str | None = None) -> dict[str, Any]:
        """Everything, ready for JSON. With a `race`, the sentences and new polls are about it."""
        return {
            "since": self.before.as_of.isoformat(),
            "party": self.party,
            "measure": self.measure,
            **dict(zip(("before", "after"), self.headlines, strict=True)),
            "race": race and find_race(self.after.election, race),
            "sentences": list(self.race_sentences(race) if race else self.sentences),
            "parts": records(self.parts),
            "races": records(self.races),
            "new_polls": records(self.new_polls(race)),
            "revised_polls": records(self.revised_polls),
        }

    def __repr__(self) -> str:
        return "\n".join(self.sentences)

    def _repr_html_(self) -> str:
        scale, unit = (1, "points") if self.measure == "win" else (0.01, "seats")
        rows = zip(self.parts["label"], self.parts["change"], strict=True)
        cells = [(label, display.signed(part * scale)) for label, part in rows if part]
        return display.html(self.sentences, ("Part", f"Change, {unit}"), cells)


def compare(after: Estimate, since: Since, party: str) -> Change:
    before = _earlier(after, since)
    if before.conditions:
        raise InputError("The earlier forecast is a what-if. Compare with its .unconditioned.")
    if before.as_of > after.as_of:
        raise InputError(
            f"The forecast to compare with is from {before.as_of}, after this one's {after.as_of}. "
            "Swap them."
        )
    if _outline(before) != _outline(after):
        raise InputError(
            f"Forecasts of {before.election.name} and {after.election.name} can be compared only "
            "with the same parties, races and kind of outcome, and in the same view (polls only, "
            "fundamentals only or full). Give an earlier forecast of the same election."
        )
    revisions = match(used_polls(before), used_polls(after), after.election.parties)
    return Change(before, after, revisions, *walk(before, after, revisions, party))


def _earlier(after: Estimate, since: Since) -> Estimate:
    if isinstance(since, Estimate):
        return since
    if since is None:
        since = after.as_of - dt.timedelta(days=DEFAULT_DAYS)
    if not isinstance(since, dt.date | str | Path):
        raise InputError(f"since={since!r}: give a date, a Forecast, or a saved forecast's path.")
    # Text that reads as a date is one, even if a folder has that name: write ./2020-10-01 for that.
    if isinstance(since, Path) or (isinstance(since, str) and not DATE_LIKE.fullmatch(since)):
        if not os.path.exists(since):  # noqa: PTH110  (Path.exists raises on an overlong name)
            raise InputError(
                f"{str(since)!r} is neither a date nor a saved forecast. Write a date like "
                "2020-10-01, or give a folder that --out wrote."
            )
        return saving.load(type(after), since)
    return history.rewound(after, parse_day(since, "The earlier date"))


def _outline(forecast: Estimate) -> tuple[object, ...]:
    election, geometry = forecast.election, forecast.posterior.geometry
    own = slice(geometry.ballots.nation + 1)
    arrays = geometry.ballots.listed[own].tolist(), geometry.is_free[own].tolist()
    shape = list(election.races), arrays, election.counting.control
    return election.sides, election.date.year, forecast.view, shape
