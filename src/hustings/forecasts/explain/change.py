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

    The inputs are changed one at a time, in this order, and the model is fitted again after each,
    with the same random numbers. Where causes interact, the later one gets the interaction.

    - `time`: figures such as approval, growth or a settled race become known.
    - `election`, `parameters`: the election file or the parameters change.
    - `revised_polls`: polls are corrected, replaced by a better version, or dropped. They are
      matched by race, pollster and field dates.
    - `older_polls`: the new polls arrive, but their results are not yet read. A new release
      overlaps an old one, a lone poll gets neighbours, and the day of the latest poll moves on.
    - `narrowing`: the uncertainty becomes the new forecast's, which helps whoever leads.
    - `new_polls`: their results are read. A poll's part is its weight times its gap from what the
      older polls predicted for it. In the headline, that is multiplied by the headline's slope in
      each race, and what this straight line misses is shared out in proportion to size.
    - `tail`: the weights of the tail mixture, held at the earlier forecast's until now.
    - `remainder`: as in `Explanation` or, in the headline, any difference of seed, number of
      draws or release.

    Examples:
        >>> import hustings
        >>> change = hustings.forecast("us-president-2016", as_of="2016-03-01").change()
        >>> before, after = change.headlines
        >>> bool(abs(change.parts["change"].sum() - (after - before)) < 1e-8)
        True
        >>> polls, words = change.new_polls("OH"), change.race_sentences("OH")
    """

    @cached_property
    def sentences(self) -> tuple[str, ...]:
        """The headline's change, its causes, and the close races that moved most."""
        return story.of_headline(self)

    def race_sentences(self, race: str) -> tuple[str, ...]:
        """One race's change, and its causes.

        Args:
            race: A race's code or name.

        Returns:
            The sentences.
        """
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
    return history.rewound(after, parse_day(since, "The earlier date")).without_draws()


def _outline(forecast: Estimate) -> tuple[object, ...]:
    election, geometry = forecast.election, forecast.posterior.geometry
    own = slice(geometry.ballots.nation + 1)
    arrays = geometry.ballots.listed[own].tolist(), geometry.is_free[own].tolist()
    shape = list(election.races), arrays, election.counting.control
    return election.sides, election.date.year, forecast.view, shape
