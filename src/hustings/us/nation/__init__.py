"""The nation as a whole: its presidents, their approval, and the economy.

Every US election has two dated series, which begin 88 weeks before the vote and end where their
sources do.

- `approval_by_day` is the president's net approval, weekly in the last 44 weeks. A poll counts from
  three days after it ended, and its weight halves every three weeks. Each firm's polls are averaged
  first, so a daily tracker counts once. The polls end in August 2026.
- `growth_by_day` is the growth of real output over four quarters, worked out within each of the
  Philadelphia Fed's quarterly vintages and dated to the middle of its quarter. The last vintage is
  of February 2024. Before the first, of November 1965, that one's revised figures stand in.
"""
