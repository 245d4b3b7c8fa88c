"""A lead in one race as its fundamentals plus the pull of each poll."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hustings import wording
from hustings.engine.arrays import Floats, Ints
from hustings.errors import InputError
from hustings.forecasts import display
from hustings.forecasts.contrast import Contrast, Contrasts, placed
from hustings.forecasts.estimate import Estimate
from hustings.forecasts.explain import points
from hustings.forecasts.explain.listing import decided, listing
from hustings.forecasts.exports import records
from hustings.forecasts.sentences import NOTICED, PLAIN, lead, name_poll, the, toward

PARTS = {
    "fundamentals": "Fundamentals",
    "own_polls": "Its own polls",
    "national_polls": "National polls",
    "other_polls": "Polls of other races",
    "expected_error": "Error expected in all polls",
    "tail": PLAIN("cause.tail"),
    "remainder": "From logit to mean share",
}
KINDS = np.array(["own", "national", "other"])


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Why one party's lead over a rival is what it is. In margins, 0.02 is two points.

    The parts are these:

    - `fundamentals`: the estimate before any poll.
    - `own_polls`, `national_polls`, `other_polls`: the sums of those polls' pulls.
    - `expected_error`: the error that all polls are expected to have, such as understating a
      lopsided lead.
    - `tail`: the effect of the polls' reweighting the scales of the tail mixture.
    - `remainder`: zero in logits. The published margin is a mean over outcomes, which differs a
      little from the margin at the mean logit.

    Logits become points by one rate, (change in margin) / (change in logit), so the parts add up in
    points too, in any order. Among more than two, the logit is the pair's log-ratio, and their
    combined share is held at the forecast's.
    """

    forecast: Estimate
    contrast: Contrast

    @property
    def race(self) -> str:
        return self.contrast.race

    @cached_property
    def _places(self) -> Contrasts:
        return placed(self.forecast.posterior.ballots, self.contrast)

    @cached_property
    def _row(self) -> Floats:
        return np.asarray(self._places.rows(self.forecast.posterior.ballots).toarray()[0])

    @cached_property
    def _kinds(self) -> Ints:
        return _kinds(self.forecast, self._places.race, self.forecast.posterior.sample.race)

    @cached_property
    def _by_poll(self) -> tuple[Floats, Floats]:
        return _by_poll(self.forecast, self._places)

    @property
    def logit(self) -> float:
        """The log-ratio that the parts' logits add up to."""
        return float(self._row @ self.forecast.posterior.opinion.mean)

    @property
    def margin(self) -> float:
        """The mean lead in `Forecast.races`, which the parts' margins add up to."""
        return float(self._places.margins(self.forecast.by_race("share"))[0])

    @cached_property
    def parts(self) -> pd.DataFrame:
        """A row for each `part` of the estimate, with its `label`, `logit` and `margin`."""
        posterior, row = self.forecast.posterior, self._row
        start, (total,) = (
            row @ posterior.priors.mean,
            self._places.totals(self.forecast.by_race("share")),
        )
        pulls = np.bincount(self._kinds, self._by_poll[1][0], minlength=len(KINDS))
        expected = posterior.observations.design @ posterior.priors.error_mean
        error = row @ (posterior.centring - self.forecast.influence.weights @ expected)
        tail = (posterior.weights - posterior.prior_weights) @ posterior.opinion.means @ row
        moves = np.array([*pulls, error, tail])
        margins = total * np.array(
            [points.margin(start), *(moves * points.rate(start, self.logit))]
        )
        return pd.DataFrame(
            {
                "part": list(PARTS),
                "label": list(PARTS.values()),
                "logit": [start, *moves, 0.0],
                "margin": np.array([*margins, self.margin - total * points.margin(self.logit)]),
            }
        )

    @cached_property
    def polls(self) -> pd.DataFrame:
        """Every poll, heaviest first: as published, each adjustment, `weight` and `pull`.

        `first`, `second` and `margin` are its shares of `party` and `rival`, and their margin among
        the decided. `kind` is "own", "national" or "other". The `for_` columns are what the model
        adds for the pollster, the population, the mode, the sponsor, a question unlike the ballot
        (`for_undecided`) and the change in opinion since (`for_movement`), and `adjusted` is the
        sum. `fresh` and `trust` are discounts already in the weight, for overlapping releases and
        for being far from other polls.

        `weight` is how far the race's logit moves for each unit of this poll's. `pull` is that
        times the poll's gap from its own race's fundamentals, allowing only for the tilts that were
        expected beforehand. What this campaign teaches about a pollster acts through the weights.
        """
        return self._heaviest(len(self._kinds))

    def _heaviest(self, count: int) -> pd.DataFrame:
        order = np.argsort(-np.abs(self._by_poll[0][0]), kind="stable")[:count]
        return _poll_rows(self.forecast, self._places, self._by_poll, 0 * order, order)

    @cached_property
    def sentences(self) -> tuple[str, ...]:
        """The parts, in words."""
        forecast, contrast, race = self.forecast, self.contrast, self.race
        election, name = forecast.election, forecast.election.race_name(race)
        if side := election.settled(race, forecast.as_of):
            return (f"{name} is settled for {election.label(race, side)}, whatever the polls say.",)
        wins = forecast.by_race("win")[self._places.race[0]]
        favourite = election.label(race, election.sides[np.nanargmax(wins)])
        part = dict(zip(self.parts["part"], self.parts["margin"], strict=True))
        behind = election.label(race, contrast.party if self.margin < 0 else contrast.rival)
        is_duel = forecast.posterior.ballots.is_duel[self._places.race[0]]
        scope = "in the two-party vote" if is_duel else f"against {behind}"
        is_a_win = election.counting.rule == "plurality" and not election.counting.needs
        prize = (
            "winning it" if is_a_win and not election.counting.is_parliament else "the most votes"
        )
        said = [
            f"{name}: {lead(election, contrast, self.margin)} {scope}. "
            f"Chance of {prize}: {favourite} {wording.chance(np.nanmax(wins))}.",
            f"The fundamentals alone say {lead(election, contrast, part['fundamentals'])}.",
        ]
        if not len(self._kinds):
            return (*said, "There are no polls to move it.")
        own, national, other = np.bincount(self._kinds, minlength=len(KINDS)).tolist()
        movers = {
            "own_polls": own and the(own, "poll of its own", "polls of its own"),
            "national_polls": national and the(national, "national poll"),
            "other_polls": other and the(other, "poll of another race", "polls of other races"),
            "expected_error": abs(part["expected_error"]) >= NOTICED
            and "The error expected in all polls",
            "tail": abs(part["tail"]) >= NOTICED
            and "A new estimate of how far the polls may be wrong",
        }
        moves = [
            f"{mover} {toward(election, contrast, part[key])}."
            for key, mover in movers.items()
            if mover
        ]
        (poll,) = self._heaviest(1).to_dict("records")
        shares = [
            f"{election.label(poll['race'], poll[side])} {poll[key] * 100:.0f}"
            for side, key in (("party", "first"), ("rival", "second"))
            if pd.notna(poll[key])
        ]
        found = f" It found {', '.join(shares)}." if shares else ""
        return (
            *said,
            *(() if own else ("It has no poll of its own.",)),
            *moves,
            f"The heaviest poll is by {name_poll(election, poll)}, with a weight of "
            f"{poll['weight']:.1%}.{found}",
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.contrast._asdict(),
            "logit": self.logit,
            "margin": self.margin,
            "sentences": list(self.sentences),
            "parts": records(self.parts),
            "polls": records(self.polls),
        }

    def __repr__(self) -> str:
        return "\n".join(self.sentences)

    def _repr_html_(self) -> str:
        heading = f"{self.forecast.election.label(self.race, self.contrast.party)} lead, points"
        rows = zip(self.parts["label"], self.parts["margin"], strict=True)
        cells = [(label, display.signed(part)) for label, part in (*rows, ("In all", self.margin))]
        return display.html(self.sentences, ("Part", heading), cells)


def top_poll_table(forecast: Estimate, count: int) -> pd.DataFrame:
    if count < 1:
        raise InputError(f"count must be 1 or more, not {count}.")
    codes = forecast.posterior.ballots.codes[: len(forecast.contrasts.race)]
    is_open = [not forecast.election.settled(code, forecast.as_of) for code in codes]
    contrasts = forecast.contrasts[np.flatnonzero(is_open)]
    by_poll = _by_poll(forecast, contrasts)
    sizes = -np.abs(by_poll[0])
    count = min(count, sizes.shape[1])
    top = np.argpartition(sizes, count - 1, axis=1)[:, :count] if count else sizes.astype(int)
    top = np.take_along_axis(top, np.take_along_axis(sizes, top, 1).argsort(1, kind="stable"), 1)
    which = np.repeat(np.arange(len(top)), count)
    table = _poll_rows(forecast, contrasts, by_poll, which, top.ravel())
    table.insert(0, "explains", pd.Series(np.array(codes)[contrasts.race[which]], dtype="str"))
    return table


def _by_poll(forecast: Estimate, contrasts: Contrasts) -> tuple[Floats, Floats]:
    return forecast.influence.by_poll(contrasts.race, contrasts.party, contrasts.rival)


def _kinds(forecast: Estimate, explained: Ints, polled: Ints) -> Ints:
    """Each poll's place in `KINDS`."""
    return np.where(
        polled == explained, 0, np.where(polled == forecast.posterior.ballots.nation, 1, 2)
    )


def _poll_rows(
    forecast: Estimate,
    contrasts: Contrasts,
    by_poll: tuple[Floats, Floats],
    which: Ints,
    polls: Ints,
) -> pd.DataFrame:
    """A row for each pair of one of the `contrasts`, by its place in `which`, and a poll."""
    posterior, each = forecast.posterior, contrasts[which]
    observed, sample = posterior.observations, posterior.sample
    table = listing(forecast, polls, each.party, each.rival)
    first, second = (
        table[key].to_numpy() / decided(forecast, polls) for key in ("first", "second")
    )

    def between(by_party: Floats) -> Floats:
        return np.asarray(by_party[polls, each.party] - by_party[polls, each.rival])

    start = between(np.log(observed.counts))
    changes = {name: between(change) for name, change in forecast.influence.adjustments.items()}
    own_rate = (first + second) * points.rate(start, start + sum(changes.values()))
    adjustments = {f"for_{name}": change * own_rate for name, change in changes.items()}
    rows, estimate = contrasts.rows(posterior.ballots), posterior.weights @ posterior.opinion_means
    rate = points.rate(rows @ posterior.priors.mean, rows @ estimate)
    rate *= contrasts.totals(forecast.by_race("share"))
    weight, pull = (array[which, polls] for array in by_poll)
    columns: dict[str, Floats] = {
        "kind": KINDS[_kinds(forecast, each.race, sample.race[polls])],
        "margin": first - second,
        **adjustments,
        "adjusted": first - second + sum(adjustments.values()),
        "fresh": sample.fresh[polls],
        "trust": np.minimum(observed.trust[polls, each.party], observed.trust[polls, each.rival]),
        "weight": weight,
        "pull": pull * rate[which],
        "pull_logit": pull,
    }
    return pd.concat([table, pd.DataFrame(columns)], axis=1)
