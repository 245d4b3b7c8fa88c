"""Poll files as one tidy table, with a ledger of what was left out and why.

The manual's "Poll files" says what a file may hold. These are the rules in full.

**Columns.** A column of pollsters' names is preferred to one of numbers. A column whose name the
election does not know is another candidate's if it adjoins the known ones and keeps the rows within
100, which a turnout or a bloc's total does not. `other` is the sum of those named answers. A column
headed "Other" counts towards it only in a parliament, and "Undecided" never does. Sample sizes that
fill the range 1, 2, 3... are codes left by a faulty conversion, and are treated as missing. Merged
and spanned cells are filled in, and footnote marks are dropped. A note in a spreadsheet's margin is
not an extra cell.

**Dates.**

- Day or month first is decided by a date such as `10/14`, or by a range that would otherwise run
  backwards.
- A year or month in its own column, a heading or a row of its own completes the dates, and holds
  for the blank cells below it. A year that contradicts its row's date is refused. A column headed
  just "Year" is taken for the election's year if the file has an office or an election date, and
  may be up to six years after the date if every date has its own year.
- If a race's rows have no year and run steadily back for more than one, their order gives the
  years.
- A two-digit year first, as in `19.03.14–19.03.15`, is read so where any other order would keep a
  poll in the field for over six months. Single dates that would lie much closer together if read
  that way are refused. Where there are only one or two such dates, they are read day first, with a
  note.
- Fieldwork dated a year or more before its publication may have the wrong year. A note names the
  rows, and the polls stay, since some publishers' dates are those of data entry. Another note
  counts the polls that came out after election day.
- Beside a start and an end, a third date that mostly follows the end is that of publication.
- If all of a table's years are after the election, `--ignore year` reads its dates without them.
- A row with no dates of fieldwork goes by its date of publication, or else by a second column of
  dates or by its month, with a note. A row with no publication date takes that of another row of
  its survey. Where at least half of the polls have one, a note names those without that ended
  within 30 days of the newest.
- Any header with "confidential" or a form of "embargo" is an embargo. One with a form of "publish"
  or "release" is the publication date if its cells say when or whether. Under a "Publication" that
  names newspapers, only a cell such as "TBD" holds its poll back. In a column of ticks, a blank
  does. So do "embargo", "confidential" and "do not publish" in a heading above the row, in the
  pollster's name, or in any cell of a row that has no date of publication.

**Which rows count.**

- Polls that ended after election day are left out. In a file that names no election, so are those
  from over two years before it for Congress and governors, five for a parliament, and otherwise
  four. A `scope` other than national is left out.
- Results are told by their label, or by a size of 500,000 or more. A smaller count is a result if
  it is ten times the file's median size (and 3,000 or more) and twice its largest poll, is of one
  day, has no population but "voters", and its label is on no other day. Such a row with a blank
  size and no undecided is a result too, if every poll has a size and most took several days. So is
  a rare row of one day and no size in which four shares have two decimals.
- Exit polls are those called so, and those whose fieldwork starts on election day. Where every poll
  has just one date, that is its last day, so one with a size is kept.
- The office is told by an office column, a race's code or a nominee's name. A poll with none of
  these is left out if its candidates are those of a built-in election for another office, or if its
  table's heading or else the file's name gives another, as `president_az.csv` does in a Senate
  forecast. The generic ballot is race `US` in every Senate, House and governor election of its
  cycle. Two Senate races in a state are told apart by class, by the word "special", or by the
  candidates.
- Given names, initials or nicknames must agree, so Donald Trump Jr. and Michelle Obama are other
  people.
- For a side with no nominee, a candidate counts until two later polls of the race leave them out,
  the newest by 180 days or more. So does a nominee's only rival, if the row gives its office and no
  party for them. Where a table has no poll of a nominee, so does such a rival from before the day
  on which the nominee was `known`.
- Several candidates of one party are summed, as in a jungle primary, but not for president, and not
  where both sides are of that party. Independents are never summed.
- An election with `kind = "primary"` takes the rows of primaries, whose party's voters are then no
  subgroup.
- Rounds are told by a `round`, `stage` or `tour` column, or by a heading. A two-round election
  keeps both, and where the file does not say, a question with just two names is a runoff. A plain
  election between two takes the runoff's polls once there are any, but there a number under `round`
  means ranked choice.
- National polls belong to the race of an election that has just one, unless it has a `lean` or is a
  US state.

**A missing contender** is in most recent surveys of the race, with 10% or more. They also have 0.6
of the leader's share, or else 0.75 of the runner-up's and 0.4 of the leader's. It takes three
surveys in an election of several races, or if they are asked about against one nominee alone.
Someone of a main party, or whom surveys try in place of a listed candidate, is a possible nominee
instead. A built-in election on its own public polls gives a note, and is not refused.

**Parliaments.**

- A party that the election lacks is refused with 5% in most recent national surveys, or 15% in a
  region's, unless it is a column of independents.
- `other` is the remaining parties and the file's own "Other", or without that column the rest of
  100. It is missing if the listed parties make up the whole, or if the gap is over 10 points plus
  what the parties' `last` shares leave.
- The undecided are inside the 100 if the row then adds up to 102.5 at most, and otherwise outside
  it.
- A joint list's figure is its own column, or else the sum of those `members` that the poll lists. A
  name such as `GL+PvdA` or `CDU/CSU` implies its members. There is no sum if the poll lacks a
  member who usually has over twice as much. One figure of 5% or more in adjoining columns is a
  joint list's, if the row is over 103 and is from 90 to 103 with it counted once.
- "Did not exist" or "with Red" in place of a share is no figure.
- Beside tables of the national vote, one headed as seats, a region, a European election or a
  scenario is left out, unless the election has a race for that region. In an election of one race,
  so are the rows of any other place.
- Whole numbers without percent signs that add up to the size of the house are seats, unless it has
  81 to 107. Shares are in proportion to them, with half a seat more under D'Hondt. No seat is two
  thirds of the threshold, unless the cell gives the share, as `(2.1%)`. Where seats are won in
  districts alone, the row is left out. Seats after a share, as in `28.4 104/109`, are dropped, and
  a survey's shares are preferred to its seats.
- A party that is 0 in every row, of five or more, is taken as not reported.
- Impossible ranges of dates are left out with a note if they are at most 2% of the rows.

**One survey counts once.** Rows are versions of one survey if they have the same race, pollster and
field dates, unless the file gives them different sample sizes for one population, or different poll
ids. But two ids are one survey if one's population is part of the other's, and their sponsors do
not differ. Across files, a single date within the other's fieldwork is enough if the shares agree.
So is a similar name, such as "Acme" and "Globe/Acme Research", if the dates and figures agree. A
copy with its dates shifted by up to six days also counts once, if pollster, size, population and
all shares are the same and chance cannot explain that: either the two leading shares have decimals,
or the size is no multiple of 25 and the firm has not used it for other figures, as a tracker does.
From the third day on which a file's same figures come out, they are a tracker's, and each counts.
The version used is the first by these tests:

1. nearest the ballot as it stood on the poll's last day;
2. likely voters, then registered voters, voters, adults;
3. the latest round of ranked choice;
4. not hypothetical or generic;
5. with any other candidate who has 10% in most recent surveys, and so is plainly standing;
6. with both field dates, and then with a publication date;
7. the fewest other candidates;
8. the latest revision of its figures;
9. the largest sample, and then the fewest undecided.

**Copies that disagree** stop the run: those in two files whose leads are over 5 points apart or
whose shares are swapped, and those in one file whose lead changes hands by over 5 points with the
same total. `skip_bad` leaves out the whole survey. A copy published later replaces the earlier one
from that day, and one with the same poll id in another file stops the run only if its shares are
swapped. Any other gap of over 2 points gets a note.
"""

from hustings.polls.collection import Polls
from hustings.polls.files import PollFile, read_polls
from hustings.polls.pollsters import pollster_key

__all__ = ["PollFile", "Polls", "pollster_key", "read_polls"]
