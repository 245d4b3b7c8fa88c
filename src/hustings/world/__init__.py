"""Other countries than the United States: elections, polls and results from the public files.

A built-in has each party's share at the previous election, and for each district the previous
shares, to three decimals, times that district's valid vote to the nearest hundred. A French first
round is dated the day after it. The reader takes the poll files of Canada, France in 2022, the
Netherlands in 2021 and Britain in 2019 as they are, and the others are cleaned first.

**Sources.** `datasets.catalogue()` has the address and licence of each.

- Australia. Polls: Peter Ellis, from Wikipedia. Results: ParlGov.
- Brazil. Polls: Nexo Jornal. Results: Tribunal Superior Eleitoral.
- Canada. Polls: Stephen Wild, from Wikipedia. Results: Elections Canada.
- France. Polls: PollsPosition; NSPPolls. Results: Conseil constitutionnel.
- Germany and its states. Polls: The Economist; Zweitstimme.org; Thomas Camminady. Results: Die
  Bundeswahlleiterin; Zweitstimme.org; ParlGov.
- New Zealand. Polls: Peter Ellis and danylmc, from Wikipedia. Results: Electoral Commission;
  ParlGov.
- Spain. Polls: Ada (Måns Magnusson and others); Europe Elects. Results: Ministerio del Interior.
- Sweden. Polls: SwedishPolls (Måns Magnusson and others). Results: Valmyndigheten; ParlGov.
- United Kingdom. Polls: Mark Pack's PollBase, continued by Samuel Bennett; Europe Elects;
  agoldhammer. Results: House of Commons Library; PollBase.
- The rest of Europe, and Turkey. Polls: Europe Elects. Results: ParlGov (Döring, Manow and others);
  Kiesraad.

Results that no pinned file holds are stated in the package. They were taken from secondary copies
or a language model's recall, and not from the authorities' own documents. The tests check the votes
against other public copies, and the seats by counting the votes.

**Adding a country.** It is data and a counting rule. `record.toml` maps each series of polls to
ParlGov's parties.

1. `countries/XX.toml` states its parties, rule, coalitions and elections.
2. A function in `polls` brings its poll file to one layout, and one in `votes` its results.
3. `python scripts/build_elections.py OFFICE` writes the election files.
"""

from hustings.world.derive import derive_election
from hustings.world.facts import builtin_facts
from hustings.world.outcomes import district_results, has_results, results, seats_won, swing_record
from hustings.world.public import poll_files, poll_sets
from hustings.world.record import PastElection, past_elections

__all__ = [
    "OFFICES",
    "PastElection",
    "derive_election",
    "district_results",
    "has_results",
    "past_elections",
    "poll_files",
    "poll_sets",
    "results",
    "seats_won",
    "swing_record",
]

OFFICES: dict[str, list[int]] = {}
for _facts in builtin_facts().values():
    OFFICES.setdefault(_facts.office, []).append(_facts.date.year)
