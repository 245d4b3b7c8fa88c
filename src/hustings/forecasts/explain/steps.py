"""From one forecast to another, changing one input at a time, so that the steps sum to the change.

The tail mixture keeps the earlier forecast's weights until the last step.
"""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from hustings import engine
from hustings.elections.nominations import with_later_nominees
from hustings.engine.arrays import Floats, Ints
from hustings.forecasts.contrast import Contrasts
from hustings.forecasts.estimate import Estimate
from hustings.forecasts.explain import headline
from hustings.forecasts.explain.revisions import Revisions
from hustings.forecasts.history import lightened, unopposed_races
from hustings.forecasts.summaries import expected
from hustings.model import Posterior, solve
from hustings.model.posterior import observe, weigh
from hustings.model.priors import Priors

# Trust so slight that a poll says nothing, yet keeps its place among the terms.
MUTED = 1e-20
# All steps share their draws, so that with hundreds of races a part of them is enough.
STEP_SHARES = 2_000_000


@dataclass
class Steps:
    """Where the walk stands, and each part's change in the log-ratios and the headline figure."""

    contrasts: Contrasts
    party: str
    logit: Floats
    figure: float
    logits: dict[str, Floats] = field(default_factory=dict)
    figures: dict[str, float] = field(default_factory=dict)

    def take(self, part: str, scatter: headline.Scatter, means: Floats) -> Floats:
        """Step to these means and this scatter. Returns the figure in each draw."""
        draws = scatter.draws(means)
        opinion = replace(scatter.posterior.opinion, weights=scatter.weights, means=means)
        measure = headline.measure(draws.election)
        figure = expected(draws, opinion, self.party)[measure]
        logit = self.contrasts.rows(scatter.posterior.ballots) @ (scatter.weights @ means)
        self.logits[part], self.figures[part] = logit - self.logit, figure - self.figure
        self.logit, self.figure = logit, figure
        return headline.figures(draws, self.party)[measure]


@dataclass(frozen=True)
class News:
    """Each new poll's part.

    Attributes:
        logits: (races, new polls).
        figures: (new polls,).
        expected: (new polls, parties) the log shares, up to a constant, that the older polls
            predicted for each.
    """

    logits: Floats
    figures: Floats
    expected: Floats


def logits(forecast: Estimate, contrasts: Contrasts) -> Floats:
    posterior = forecast.posterior
    return np.asarray(
        contrasts.rows(posterior.ballots) @ (posterior.weights @ posterior.opinion_means)
    )


@engine.one_thread()
def walk(before: Estimate, after: Estimate, revisions: Revisions, party: str) -> tuple[Steps, News]:
    weights, final, contrasts = before.posterior.weights, after.posterior, after.contrasts
    steps = Steps(contrasts, party, logits(before, contrasts), headline.published(before, party))
    count = lightened(after, STEP_SHARES).draw_count
    scatter = headline.Scatter(before.posterior, weights, after, count)
    # A saved forecast may have had other draws, or have been worked out by another release.
    steps.take("remainder", scatter, before.posterior.opinion_means)
    for part, posterior in _edits(before, after, revisions):
        if len(posterior.weights) != len(weights):
            weights = posterior.prior_weights
        scatter = headline.Scatter(posterior, weights, after, count)
        steps.take(part, scatter, posterior.opinion_means)
    news = News(
        np.zeros((len(steps.logit), 0)), np.zeros(0), np.zeros((0, len(final.ballots.sides)))
    )
    if len(revisions.new):
        news = _add_polls(steps, scatter, after, revisions.new)
    scatter = headline.Scatter(final, final.weights, after, count)
    joint = after.joint if count == after.draw_count else scatter.draws(final.opinion_means)
    drawn = expected(joint, final.opinion, party)[headline.measure(after.election)]
    steps.logits["tail"] = logits(after, contrasts) - steps.logit
    steps.figures["tail"] = drawn - steps.figure
    steps.figures["remainder"] += headline.published(after, party) - drawn
    return steps, news


def _edits(before: Estimate, after: Estimate, revisions: Revisions) -> list[tuple[str, Posterior]]:
    """The posterior after each change of input other than new polls."""
    old, edits = used_polls(before), []

    def refit(table: pd.DataFrame, settings: Estimate) -> Posterior:
        election, day = settings.election, after.as_of
        live = table[~table["race"].isin(unopposed_races(election, day))]
        return solve(election, live, settings.parameters, day, view=after.view)

    # Nominees who have become known since are the work of time, and no edit to the file.
    aged = before.refitted(
        election=with_later_nominees(before.election, before.as_of, after.election)
    )
    later = observe(aged.election, old, before.parameters, after.as_of).priors
    if aged.election != before.election or not _same(before.posterior.priors, later):
        edits.append(("time", refit(old, aged)))
    if aged.election != after.election:
        edits.append(("election", refit(old, before.refitted(election=after.election))))
    if before.parameters != after.parameters:
        edits.append(("parameters", refit(old, after)))
    if len(revisions.changed) or len(revisions.withdrawn):
        kept = used_polls(after).drop(index=revisions.new.tolist())
        edits.append(("revised_polls", refit(kept, after)))
    return edits


def used_polls(forecast: Estimate) -> pd.DataFrame:
    return forecast.polls.table.iloc[: forecast.polls_used]


def _same(one: Priors, other: Priors) -> bool:
    def facts(priors: Priors) -> list[object]:
        settled = [priors.election.settled(code, priors.as_of) for code in priors.election.races]
        return [settled, priors.sample.vote_day, priors.ballots.running.tolist()]

    names = ("mean", "swing", "covariance", "error_covariance")
    arrays = (np.array_equal(getattr(one, name), getattr(other, name)) for name in names)
    return facts(one) == facts(other) and all(arrays)


def _add_polls(steps: Steps, earlier: headline.Scatter, after: Estimate, new: Ints) -> News:
    """A new poll's part is its weight times its surprise: its gap from what was predicted."""
    final, weights = after.posterior, earlier.weights
    observed, contrasts = final.observations, final.observations.contrasts
    trust = observed.trust.copy()
    trust[new] *= MUTED
    muted = weigh(replace(observed, held_trust=trust), polls_only=after.view == "polls")
    rows = np.flatnonzero(np.isin(contrasts.poll, new))
    queries = {name: term.rows(rows) for name, term in muted.observations.terms.items()}
    terms, by_poll = muted.observations.fit.smooth(queries), contrasts.by_poll[rows][:, new]
    predicted = terms.mean + muted.target_means @ (terms.slope + observed.design[rows]).T
    surprises = observed.values[rows] - predicted
    gains, evidence = after.influence.gains, after.influence.evidence[rows].T
    pulls = sum(
        w * gain @ evidence * s for w, gain, s in zip(weights, gains, surprises, strict=True)
    )

    latest = headline.Scatter(final, weights, after, earlier.count)
    # A runoff polled for the first time has no coordinate in the earlier forecast.
    is_alike = earlier.posterior.ballots.codes == final.ballots.codes
    steps.take("older_polls", earlier if is_alike else latest, muted.opinion_means)
    earlier.release()
    start = steps.take("narrowing", latest, muted.opinion_means - muted.centring + final.centring)
    end = steps.take("new_polls", latest, final.opinion_means)
    slopes = np.einsum(
        "kf,kfq->kq", latest.slopes((start + end) / 2), gains[:, final.geometry.free]
    )
    figures = (slopes @ evidence * surprises).sum(axis=0) @ by_poll
    # What the straight line misses is shared in proportion to size.
    sizes = np.abs(figures) + 1e-30
    figures += (steps.figures["new_polls"] - figures.sum()) * sizes / sizes.sum()
    gaps = np.zeros(len(observed.values))
    gaps[rows] = weights @ surprises
    foreseen = (np.log(observed.counts) - contrasts.by_party(gaps))[new]
    return News(
        steps.contrasts.rows(final.ballots) @ np.asarray(pulls) @ by_poll, figures, foreseen
    )
