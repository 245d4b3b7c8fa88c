"""Several offices on one ballot: the chance of each combination of control."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hustings import engine
from hustings.elections import outcomes
from hustings.engine.arrays import Ints
from hustings.errors import InputError
from hustings.forecasts.draws import Draws
from hustings.forecasts.exports import records
from hustings.forecasts.result import Forecast
from hustings.forecasts.summaries import outcome_table
from hustings.forecasts.what_if.together import draw_together
from hustings.output import csv_text


@dataclass(frozen=True, eq=False)
class Night:
    """Forecasts of one election day, drawn together.

    Attributes:
        control: A column of outcomes for each election that has a winner, and the `chance` of that
            combination, likeliest first.
        outcome: Each `election`'s outcome table, with ties settled by the president of each draw.
        seats: The first party's seats: a row a draw, a column an election.
    """

    forecasts: tuple[Forecast, ...]
    control: pd.DataFrame
    outcome: pd.DataFrame
    seats: pd.DataFrame

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(f"{f.election.name}: {note}" for f in self.forecasts for note in f.notes)

    @property
    def given(self) -> dict[str, str]:
        """What is supposed, as a clause, of each election that has a what-if."""
        return {f.election.name: f.scenario.description for f in self.forecasts if f.scenario}

    def tables(self) -> dict[str, str]:
        """The CSV files of `--out`, named apart from a forecast's, which may share the folder."""
        frames = {"control": self.control, "outcome": self.outcome}
        return {f"night_{name}.csv": csv_text(frame) for name, frame in frames.items()}

    def to_dict(self) -> dict[str, object]:
        """The summary that `hustings night --json` prints."""
        return {
            "elections": [forecast.election.name for forecast in self.forecasts],
            "as_of": self.forecasts[0].as_of.isoformat(),
            "control": records(self.control),
            "outcome": records(self.outcome),
            "notes": list(self.notes),
            **({"given": self.given} if self.given else {}),
        }


def night(forecasts: Sequence[Forecast]) -> Night:
    """Join forecasts of the same day through the national and state errors that they share.

    Each office keeps its own forecast: one office's polls do not move another's. A what-if on
    any office's races moves them all. The shocks are standard normals that the offices have in
    common, and for each office's log shares,

        draw = posterior mean + cov(log shares, shocks) @ shocks + an independent remainder

    Args:
        forecasts: Forecasts of two or more elections on one day, made as of one day.

    Returns:
        The chance of each combination of control.

    Examples:
        >>> import hustings
        >>> names = ["us-president-2020", "us-senate-2020"]
        >>> both = night([hustings.forecast(name, hustings.Polls.none(name)) for name in names])
        >>> list(both.control)
        ['us-president-2020', 'us-senate-2020', 'chance']
    """
    _check(forecasts)
    first = forecasts[0]
    count = min(forecast.draw_count for forecast in forecasts)
    seats = {}
    with engine.one_thread():
        draws = draw_together(
            [(f.posterior, f.conditions) for f in forecasts], count, seed=first.seed
        )
        for forecast, free in zip(forecasts, draws, strict=True):
            won = Draws.of(forecast.posterior.priors, free, first.seed).seats
            is_moved = any(other.conditions for other in forecasts if other is not forecast)
            seats[forecast.election.name] = won if is_moved else _own_seats(forecast, won)
    elections = [forecast.election for forecast in forecasts]
    presidents = (outcomes(e, seats[e.name]) for e in elections if e.office == "president")
    president = next(presidents, None)
    winners = {e.name: outcomes(e, seats[e.name], president=president) for e in elections}
    controlled = pd.DataFrame({e.name: winners[e.name] for e in elections if e.counting.control})
    tables = {e.name: outcome_table(e, seats[e.name], winners[e.name]) for e in elections}
    order = np.random.default_rng(first.seed).permutation(len(draws[0]))
    return Night(
        tuple(forecasts),
        controlled.value_counts(normalize=True).rename("chance").reset_index(),
        pd.concat(tables, names=["election"]).reset_index(level="election").reset_index(drop=True),
        pd.DataFrame({name: won[order, 0] for name, won in seats.items()}),
    )


def _own_seats(forecast: Forecast, drawn: Ints) -> Ints:
    """The seats of the forecast's own draws, each in the place of the night's draw of its rank.

    Both are samples of one distribution, so this only takes away the noise between them. With more
    than two main parties, no one ranking would do.
    """
    election, own = forecast.election, forecast.joint.seats
    if len(election.main_parties) != 2:
        return drawn
    first, second = map(election.seated.index, election.main_parties)
    theirs, ours = (np.lexsort((s[:, first], s[:, first] - s[:, second])) for s in (drawn, own))
    spaced = ((np.arange(len(drawn)) + 0.5) * len(own) / len(drawn)).astype(int)
    return np.asarray(own[ours[spaced]][np.argsort(theirs)])


def _check(forecasts: Sequence[Forecast]) -> None:
    elections = [forecast.election for forecast in forecasts]
    if len(elections) < 2 or len({election.name for election in elections}) < len(elections):
        raise InputError("A night needs two or more different elections. Name each one once.")
    if not any(election.counting.control for election in elections):
        raise InputError("None of these elections has an overall winner. Add one that does.")
    for forecast, election in zip(forecasts, elections, strict=True):
        pair = f"{elections[0].name} and {election.name}"
        if election.date != elections[0].date:
            raise InputError(f"{pair} are on different days. Name elections of one day.")
        if election.main_parties != elections[0].main_parties:
            raise InputError(f"{pair} have different parties. Give both the same ones, in order.")
        if forecast.as_of != forecasts[0].as_of:
            raise InputError(f"{pair} were forecast on different days. Use one as-of date.")
