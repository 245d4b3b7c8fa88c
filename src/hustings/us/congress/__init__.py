"""Senate, House and governor elections and their results, from the public files.

**Leans.** A lean is `expit(logit(share there) - logit(nation's share))` in the last presidential
election, and `earlier_lean` is from the one before. A district's is on the lines of the election
being built. The figures are The Downballot's, with ElectIndex's for the new lines of 2026, and Gary
Jacobson's where those do not reach, before 2010. `earlier_lean` is missing where no source has it
on those lines, as in 2012, 2022 and 2024.

**New lines** make a district `redrawn`, which the model widens: PA in 2018; NC in 2020; every state
with districts in 2022; AL, GA, LA, NC and NY in 2024; and in 2026 CA, LA, OH, TX, UT and parts of
AL, FL, NC and TN. Until they were set, the lean is that of the old district with the same number,
or of the state if there was none. Missouri enacted a map for 2026 that was not used. A replay has
that map from December 2025, and the old one again from 23 September 2026, since no source at hand
dates the change. In a few districts redrawn from 1994 to 2004, no earlier vote on the new lines is
on file, and the old district's stands in.

**Incumbents.** `incumbent` is the side whose candidate is in office on the eve of the vote, even if
in another district. `appointed` marks appointed senators and governors by succession.
`overperformance` is the share at their last contested general election, less what the lean and that
year's national House vote implied, and is positive if more Democratic. For a district it uses the
newest lean known for the lines of that race. There is none for someone who has won only an off-day
special election, or only for the other party. The files lack House special elections before 1998
and governors' elections before 1996. Winners of the first are not seen as incumbents, and most
governors' races of 1998 have an unknown one.

**Candidates.** `experience` is "statewide" after a win for senator or governor, and
"district" after one for the House. For the Senate from 2002 to 2024, any statewide office counts.
`us/contenders.toml` lists the third contenders, with their caucuses and their days of entry and
withdrawal.

**Money.** From 2020, a Senate or House race has the trait `money`: the log of the ratio of what the
two nominees had raised from others, each plus $100,000, less what lean and incumbency predict of it
across that year's races, and held within 2 of that. The figures are the FEC's of 26 July 2020, 8
November 2022 and 23 July 2024, matched by surname, and ElectIndex's of 21 August 2026. A race lacks
it if either has no figure. The first two years only teach its weight. In the others it is phased in
over four weeks, from that day or the later nomination.

**When figures became known.**

- A state's lean: on 6 January after the presidential election.
- A district's lean: on that day, or a later one by which its lines were set, such as 7 June after a
  census.
- `holder` and `holder_overperformance`: 62 days after the holder's election. A district with new
  lines has none.
- `incumbent`, `overperformance` and `settled`: at the state's primary or the end of its month, or
  failing both on 23 September. From 2018, a seat whose governor is term-limited is open throughout.
- The two parties' nominees carry no date before 2026, so an early replay of those years is of the
  matchups that came about. A withdrawal after the primary is dated to the primary.

**2026.** The nominees are those of the November ballot. Osborn counts from 20 May, as do those
whose primary had been held by then, where a source names them. Those confirmed in ElectIndex's list
of 21 August count from that day, and all others from 23 September. From 20 May, a member who was
seeking renomination is presumed to be the incumbent, until the day of the nominee who displaced
them. Eighteen House races are settled: nine are between two of one party, one is listed as
unopposed, and eight have no Republican in the final list. The Florida and Ohio special elections
are included, and South Carolina's Senate seat counts as open.

**Sources.** Results and candidates are FiveThirtyEight's, with the MIT Election Data and Science
Lab's for the House before 1998 and in 2024. The nominees of 2026 are from ElectIndex,
github.com/thisismactan/US-2026 and github.com/scorvec/midterms-2026, and Senate candidates'
statewide offices from Mac Tan. What those lack is entered in this package's three TOML files, where
each entry names its source. Those marked `recalled` were entered by a language model from memory
and not checked against a document. They include the appointments, the term limits, the
independents' caucuses and the governors' ballots of May 2026. Counting each year's winners by the
built-in rules gives the actual Senate, House and governors from 2018 to 2024.
"""

from hustings.us.congress.derive import derive_election, results

__all__ = ["derive_election", "results"]
