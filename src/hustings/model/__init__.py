"""The forecasting model: polls and an election to arrays, and those to a posterior.

These are the keys of `Parameters`. Scales are sds on the logit scale.

- `walk.national`, `.similar`, `.race`: one day's change in opinion. `.campaign` multiplies the
  steps of the last three weeks, `.tail` is the power of the error's scale on the national drift,
  and `.levelling` draws three or more parties together.
- `parties.smallness`, `.floor`, `.bloc`, `.new`, `.surprise`: how scales differ between parties.
- `error.national`, `.similar`, `.race`: the error that all polls share. `.national_polls` is the
  further error of national polls, and `.undecided` that for each unit of the vote that is
  undecided. `.lean_slope`, `.persistence` and `.size_slope` give its mean, and `.lopsided` its size
  in lopsided races. `.tail` is the log sd of the scale on `.national`, which is its median.
- `fundamentals.national`, `.similar`, `.race`: results around the fundamentals. `.together` is of
  all races at once, against a national vote of which they are not the parts, and `.incumbents` of
  all one party's incumbents. `.open_seat`, `.redrawn`, `.independent` and `.no_lean` are further
  sds of such races. `.new_nominees` multiplies `.race` in such an election.
- `fundamentals.swing`, `.lean`, `.earlier_lean`, `.home`, `.running_mate`, `.incumbency`,
  `.appointed`, `.overperformance`, `.experience`: coefficients.
- `nation.last`: the weight of the log of each party's last share, and `.narrows` whether those
  shares make a forecast surer as well as move it. `.president`, `.running` and
  `.midterm` are effects on the president's party. `.approval` and `.growth` each have an `effect`,
  the mean, sd and range that were fitted, and the days of their `memory`.
- `similarity.region`, `.state`: what makes races alike.
- `offices.national`, `.state`: correlations between offices on one ballot.
- `polling.design_effect`, `.noise`, `.sponsor_noise`, `.default_n`: a poll's noise. The design
  effect can be under 1, since polls weighted to the same targets scatter less than random samples.
- `polling.house`, `.house_race`, `.mode`, `.population`, `.sponsor_sd`: those effects. `.frequent`
  and `.stale` say how fast a firm's shrink as it keeps polling, and grow once it stops.
  `.undecided` is for how the undecided will divide, where they are over a quarter.
- `polling.registered`, `.adults`, `.sponsor`: mean tilts, toward the first party of `between` and
  toward the sponsor.
"""

from hustings.model.parameters import Parameters
from hustings.model.posterior import Posterior, View, solve
from hustings.model.vintage import default_parameters, load_parameters

__all__ = ["Parameters", "Posterior", "View", "default_parameters", "load_parameters", "solve"]
