"""Where one more poll would teach most: how far each possible poll is expected to move things."""

import numpy as np
import pandas as pd

from hustings import engine
from hustings.engine.arrays import Floats
from hustings.errors import InputError
from hustings.forecasts.estimate import Estimate
from hustings.forecasts.explain import headline

SIZES = 10, 10_000_000


@engine.one_thread()
def next_poll_table(forecast: Estimate, n: int) -> pd.DataFrame:
    if not SIZES[0] <= n <= SIZES[1]:
        raise InputError(f"A poll's size must be from {SIZES[0]} to {SIZES[1]:,}, not {n:,}.")
    posterior, election = forecast.posterior, forecast.election
    weights, opinion = posterior.weights, posterior.opinion
    rows = forecast.contrasts.rows(posterior.ballots).toarray()
    means, variances, cross = _poll_today(forecast, rows, n)
    apart = means - weights @ means
    spread = np.sqrt(weights @ (variances + apart**2))

    scatter, on_free = (
        headline.Scatter(posterior, weights, forecast, forecast.draw_count),
        cross[:, posterior.geometry.free],
    )
    moves = {
        name: np.abs(np.einsum("kf,kfq->q", scatter.slopes(figures), on_free)) / spread
        for name, figures in headline.figures(forecast.joint, forecast.contrast().party).items()
    }
    with_own = (
        np.einsum("qc,kcq->kq", rows, cross) + (opinion.means - opinion.mean) @ rows.T * apart
    )
    learned = (weights @ with_own / spread) ** 2 / (rows @ opinion.covariance * rows).sum(axis=1)
    codes = posterior.ballots.codes[: len(rows)]
    table = pd.DataFrame(
        {
            "race": codes,
            "name": [election.race_name(code) for code in codes],
            "polls": np.bincount(posterior.sample.race, minlength=len(codes))[: len(codes)],
            "win": moves["win"] if election.counting.control else np.nan,
            "seats": moves["seats"],
            "narrows": 1 - np.sqrt(1 - learned),
        }
    )
    is_open = [not election.settled(code, forecast.as_of) for code in codes]
    table = table[table["race"].isin(forecast.races["race"]) & np.array(is_open)]
    return table.sort_values(["win", "seats"], ascending=False, ignore_index=True)


def _poll_today(forecast: Estimate, rows: Floats, n: int) -> tuple[Floats, Floats, Floats]:
    """The top two's log-ratio in a poll of likely voters in each race, by a new pollster who
    uses the usual mix of methods. `rows` gives those log-ratios from the coordinates.

    Returns its means and variances (components, races), and its covariance with election-day
    opinion (components, coordinates, races).
    """
    posterior, top = forecast.posterior, forecast.contrasts
    priors, horizon, fitted = posterior.priors, posterior.days_of_drift, forecast.parameters.polling
    left = float(
        forecast.parameters.walk.elapsed((posterior.sample.vote_day - forecast.as_of).days)
    )
    # Today's drift is this part of the latest poll's, plus a Brownian bridge.
    part = min(left / horizon, 1.0) if horizon else 0.0
    shares = np.clip(posterior.ballots.shares(posterior.opinion.mean), 0.01, 0.99)
    unit = (top.margins(priors.parties.by_race.transpose(2, 0, 1)) ** 2).sum(axis=0)
    habits = fitted.noise**2 + fitted.house**2
    habits += fitted.house_race**2 * (top.race != posterior.ballots.nation)
    own = fitted.design_effect / n * top.totals(1 / shares) + unit * habits
    means, variances, crosses = [], [], []
    for c in posterior.components:
        seen = (c.opinion + c.error + part * c.drift) @ rows.T
        lost = c.update.shrink @ seen
        bridge = (left - part**2 * horizon) * priors.step_at(c.scale)
        prior = (rows @ (c.opinion + c.error + part**2 * c.drift + bridge) * rows).sum(axis=1)
        means.append(rows @ posterior.target_mean + c.update.pull @ seen)
        variances.append(prior - (seen * lost).sum(axis=0) + own)
        crosses.append(c.opinion @ (rows.T - lost))
    return np.array(means), np.array(variances), np.array(crosses)
