"""What the scripts of a page of several races are given: the posterior itself."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from hustings.charts.content import seats, verdict
from hustings.charts.content.shapes import Axis, Histogram
from hustings.charts.content.standings import standings, wing
from hustings.charts.content.subject import Subject
from hustings.elections import NATION, seats_at_stake
from hustings.engine import Mixture, one_thread
from hustings.engine.arrays import Floats
from hustings.forecasts.draws import handicaps
from hustings.forecasts.sentences import WORTH_NAMING
from hustings.forecasts.what_if.scenario import supposed
from hustings.report.rendering import Context

# Factors are kept to this part of each row's length, which leaves a variance good to 0.1%.
PRECISION = 1 / 2000
# A component's extra factors stop when what is left is this part of each variance.
LEFT_OVER = 0.003
# Added to variances, so that a value that is given exactly leaves a matrix that can be factored.
JITTER = 1e-10


def of_chamber(subject: Subject, axis: Axis, spread: Histogram) -> Context:
    election, sides, counting = subject.election, subject.election.sides, subject.election.counting
    return {
        "races": _races(subject),
        "parties": [
            {
                "name": subject.name(party),
                "held": counting.held.get(party, 0),
                "needed": subject.needed(party),
            }
            for party in sides
        ],
        "shown": [sides.index(party) for party in verdict.shown(subject)],
        "right": sides.index(subject.wings[1]),
        "total": election.total_seats,
        "control": counting.control,
        "tieBreak": counting.tie_break in sides,
        "dots": [
            {
                "outcome": sides.index(key) if key in sides else key,
                "hue": verdict.outcome_hue(subject, key),
            }
            for key in verdict.dot_order(subject)
        ],
        "deadlocks": verdict.deadlock_keys(subject),
        "held": [
            {"position": position, "name": piece.name, "size": piece.size, **piece.paint._asdict()}
            for position, piece in seats.held(subject)
        ],
        "loners": verdict.loners(subject),
        "blanks": verdict.blanks(subject),
        "seatDecimals": verdict.seat_decimals(subject),
        "margins": [axis.start, axis.end],
        "seats": [float(spread.axis.start), float(spread.axis.end)],
        "worthNaming": WORTH_NAMING,
        "posterior": _posterior(subject),
    }


def _races(subject: Subject) -> list[Context]:
    """In the forecast's order. A candidate's `coordinate` is its log-ratio's place, or -1 for 0."""
    election, geometry = subject.election, subject.forecast.posterior.geometry
    ballots, at_stake, handicap = geometry.ballots, seats_at_stake(election), handicaps(election)
    has_own = ballots.has_coordinate & geometry.is_free[:, None]
    coordinates = np.where(has_own, np.searchsorted(geometry.free, ballots.index), -1)
    races = []
    for race in sorted(standings(subject).values(), key=lambda race: race.place):
        place, running = race.place, np.flatnonzero(ballots.running[race.place]).tolist()
        candidates = []
        for party in running:
            key = election.sides[party]
            side, gains = subject.side(key, race.code), at_stake[place, party] if race.seats else []
            candidates.append(
                {
                    "party": party,
                    "key": key,
                    "name": side.text,
                    "hue": side.hue,
                    "wing": wing(subject, side.hue),
                    "coordinate": int(coordinates[place, party]),
                    "handicap": handicap[party],
                    "joins": int(np.argmax(gains)) if np.any(gains) else -1,
                }
            )
        keys = [each["key"] for each in candidates]
        parts = [] if geometry.is_free[place] else np.flatnonzero(geometry.weights[place]).tolist()
        races.append(
            {
                "code": race.code,
                "name": race.name,
                "seats": race.seats,
                "candidates": candidates,
                "parts": [[part, geometry.weights[place, part]] for part in parts],
                "winner": keys.index(race.favourite) if race.fixed else None,
                "isOpen": not race.fixed and race.code != NATION,
                "hasPanel": True,
                "settled": race.fixed == "settled",
                "margin": round(race.margin, 5),
            }
        )
    return races


@one_thread()
def _posterior(subject: Subject) -> Context:
    """The mixture as one triangular factor that all components share, and a few more for each.

    A larger scale only adds to the covariance, so the narrowest component's is the one shared.
    """
    mixture, bounds = _given(subject)
    covariances = mixture.covariances + JITTER * np.eye(mixture.means.shape[1])
    shared = covariances[np.trace(covariances, axis1=1, axis2=2).argmin()]
    components = [
        {"weight": weight, "mean": mean.round(5).tolist(), "extra": _matrix(_extra(own, shared))}
        for weight, mean, own in zip(mixture.weights, mixture.means, covariances, strict=True)
        if weight > 0
    ]
    return {
        "shared": _matrix(np.linalg.cholesky(shared)),
        "components": components,
        "bounds": bounds,
    }


def _given(subject: Subject) -> tuple[Mixture, list[Context]]:
    """The forecast's own what-if: exact values are imposed here, and the rest become bounds."""
    forecast = subject.forecast
    mixture, region = supposed(forecast.posterior, forecast.conditions)
    if not forecast.conditions:
        return mixture, []
    free, centre = forecast.posterior.geometry.free, mixture.mean.copy()
    centre[: len(free)] = forecast.joint.ratios[:, free].mean(axis=0)
    rows, offsets = region.tangent(centre)
    if region.exact.any():
        mixture, _ = mixture.given(rows[region.exact], (region.low - offsets)[region.exact])
    bounds = [
        {
            "index": np.flatnonzero(row).tolist(),
            "slope": (sign * row[row != 0]).tolist(),
            "offset": sign * (offset - end),
        }
        for row, offset, low, high in zip(rows, offsets, region.low, region.high, strict=True)
        for sign, end in ((1, low), (-1, high))
        if low != high and np.isfinite(end)
    ]
    return mixture, bounds


def _extra(covariance: Floats, shared: Floats) -> Floats:
    values, vectors = linalg.eigh(covariance - shared)
    factors = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1]
    left = np.cumsum(factors[:, ::-1] ** 2, axis=1)[:, ::-1] / covariance.diagonal()[:, None]
    return np.asarray(factors[:, left.max(axis=0) > LEFT_OVER])


def _matrix(factors: Floats) -> Context:
    """Row by row, as whole multiples of each row's `step`."""
    steps = np.maximum(np.linalg.norm(factors, axis=1) * PRECISION, 1e-12).astype(np.float32)
    return {"step": steps.tolist(), "entries": packed(np.rint(factors / steps[:, None]))}


def packed(whole_numbers: NDArray[Any]) -> str:
    """As 16 bits each, with all the low bytes before the high ones, which then compress well."""
    planes = whole_numbers.astype("<i2").ravel().view(np.uint8).reshape(-1, 2).T
    # There are no repeats to find, only runs, and not searching is many times quicker.
    squeezer = zlib.compressobj(strategy=zlib.Z_RLE)
    return base64.b64encode(squeezer.compress(planes.tobytes()) + squeezer.flush()).decode()
