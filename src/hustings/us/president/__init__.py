"""Presidential elections and their results, from the public files.

Results are the MIT Election Data and Science Lab's to 1996, and FiveThirtyEight's from 2000.

- `lean` and `earlier_lean` are `expit(logit(race's share) - logit(national share))`, one and two
  elections before, and are known from 6 January after that election. A nominee's votes on every
  party line count. `weight` is the two nominees' votes last time.
- `approval` is net approval in June, from a course's data, and is known from 1 July.
- `growth` is known from 31 July, but is not exactly as it was then. To 2016 it is from The
  Economist's copy of Alan Abramowitz's table, which does not say which release each figure is from.
  For 2020 and 2024 it is FRED's revised series.
- Homes are known from the day the nomination was settled, or the running mate named. They and their
  dates are in no public file: they were entered by a language model, and not checked against one.
- `new_nominees` is true in 1988, 2000, 2008 and 2016, and is assumed for 2028.
- `president_running` is known from the campaign's launch, and in 2024 from the withdrawal on 21
  July.

Districts are on file from 2000, except Nebraska's in 2004. Where one is missing, the state's votes
are split as in the nearest year that is on file and earlier than the election being built, so the
districts still add up to the state. A district is `redrawn` when a census lies between that result
and the election. Elections to 2000 have no districts.
"""

from hustings.us.president.derive import derive_election
from hustings.us.president.national import national_history
from hustings.us.president.votes import results

__all__ = ["derive_election", "national_history", "results"]
