"""Learning `Parameters` from past polls and results.

**US general elections** take these steps.

1. The national vote is regressed on approval and growth as they stood on the eve: for the president
   from 1948, and for the House from 1946, with a term for the Democrats' hold on the South until
   1994.
2. The fundamentals are fitted to the races' results, given the national vote: for the president
   from 1980, the Senate and governors from 1998, and the House from 1994. An election's weight
   halves every 1.5 elections.
3. The walk and the polls' effects are fitted to the last 240 days' polls, given the results, with
   overlapping releases thinned out. There are whole campaigns for the president from 2004 and the
   other offices from 2018, and before that the last three weeks.
4. The races' shared error is fitted to the same polls.
5. The national error and its tail are fitted to one miss an election. An office's own years are too
   few, so they are drawn toward the other offices', state averages from 1972, the generic ballot
   from 1946 and other countries. Each record has a median of its own, within a factor of 1.8 of a
   common one 19 times in 20, and all share the tail. The older and foreign records are of plain
   averages, whose sampling error and drift are allowed for.
6. The correlations between offices, and pollsters' records, come from late polls since 1998.

Steps 2 to 4 maximise the marginal likelihood under weak priors around `starting`: a scale is within
a factor of four of its starting value 19 times in 20, and a fraction stays between 0 and 1. Each
office learns from its own history, one election at a time. What the earlier ones said is carried
forward as a normal likelihood, so an election is fitted once however many vintages follow it.
`no_lean`, `sponsor_sd`, `experience`, `stale`, `polling.undecided` and `default_n` are not fitted,
nor is anything on which an office's history is silent.

Doubt about the scales comes from the curvature at the maximum. Each sd is its root mean square
under that doubt, and the doubt about the national error is added to the tail. The national
regression's sd includes the doubt about its coefficients, and that about others is left out.

A year's shipped `pollsters` and `past_errors` are in one file, such as `us-2016.records.toml`,
which its vintages name in `records`. `us.misses.toml` holds the errors that `miss=2020` repeats.
Any other file that is written stands alone.

**Other countries and primaries.** The polls' own scales (`design_effect`, `noise` and `house`)
maximise the marginal likelihood of the polls. That would fit the walk to their week-to-week wobble,
so the rest maximise the log score of past results, forecast from the polls as they then stood. All
have weak priors around `national-starting` or `primary-starting`. One race cannot tell a national
error from a race's own, so their ratio is a judgement, as are the scales of regions and the effects
of leans and incumbents.

A national election is forecast 1, 30, 120 and 365 days out, both with its parties' `last` and
`bloc` and without, since a user's file may have neither. The score is that of each party with 1% in
the polls, and of each bloc. An election's weight halves in 25 years, a German state's is a quarter,
and a country's n elections count as √n. The districts' noise comes from the built-in elections
before the vintage. A country's own factors on the error and the walk have a prior log sd of 0.25,
so one election moves them little. What doubt remains joins the tail, which is therefore heaviest
for a country without a record.

The record of primaries has polls of the two who finished first and second, and often of a third. A
file that lists only two leaves the others' voters looking undecided, and one that lists the field
gives the top two smaller shares. Both widen a forecast, so each primary is scored in both forms, 1
and 10 days out, and neither gets the doubt twice. The field is made up: it takes 15% to be
undecided, and gives the rest to a third and a fourth candidate. A runner-up who is picked by the
result tends to have risen, so only a forecast's width is fitted. Before the last three weeks the
walk is 0.03 a day by judgement. In `primary-2024` it is fitted to the Democrats' national polls of
2019, which give 0.034.
"""

from collections.abc import Iterable
from pathlib import Path

from hustings.elections import Election, load_election
from hustings.errors import InputError
from hustings.evaluate.calibration.kinds import LEARNERS
from hustings.evaluate.calibration.learning import History, Progress, learn
from hustings.evaluate.calibration.past import Past
from hustings.evaluate.calibration.public import history_before
from hustings.model import Parameters
from hustings.model.vintage import kind_of

__all__ = ["History", "Past", "calibrate", "history_before", "learn"]


def calibrate(
    election: str | Path | Election,
    *,
    fixed: Iterable[str] = (),
    progress: Progress = lambda step: None,
) -> Parameters:
    """Parameters for an election, learned from the public record of the elections before it.

    Args:
        election: A built-in name, a TOML file or an `Election`.
        fixed: Dotted names to leave at their starting values.
        progress: Told of each step as it begins.

    Returns:
        The vintage for that election.

    Examples:
        >>> parameters = calibrate("us-president-2004")  # public data
        >>> "us-president-2000" in parameters.fitted_on
        True
    """
    election = load_election(election)
    if (kind := kind_of(election)) in LEARNERS:
        if list(fixed):
            raise InputError(f"No parameter can be fixed for a {kind} election. Leave that out.")
        return LEARNERS[kind](election.date, name=election.name, progress=progress)
    if election.office == "other":
        raise InputError(
            f"{election.name} has no public history. Set its `office` to president, senate, house "
            "or governor, or give your own past elections to evaluate.calibration.learn."
        )
    progress("reading the history")
    history = history_before(election.office, election.date)
    return learn(history, name=election.name, fixed=fixed, progress=progress)
