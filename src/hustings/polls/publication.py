"""When each poll came out, and which have not."""

import re

import numpy as np
import pandas as pd

from hustings.polls.cells import is_true
from hustings.polls.fieldwork import DateReader, Days, Fieldwork
from hustings.polls.matchups import some
from hustings.polls.poll_table import Mask, PollTable
from hustings.tables.headers import squash
from hustings.tables.numbers import is_blank
from hustings.wording import day

NOT_YET = "not yet published"
# The publication date of a poll that is held back with no day set.
NEVER = np.datetime64("9999-12-31")
YEAR = np.timedelta64(365, "D")
RECENT = pd.Timedelta(days=30)
EMBARGOED = re.compile(
    r"embargo(?!.{0,20}(lifted|ended|over))|unpublished|confidential"
    r"|(do not|don.t|not for) (publi|releas)",
    re.I,
)
OUT = re.compile(r"publi(shed|c)|released|live|out\b", re.I)
HELD = re.compile(
    r"embargo|\b(un|not (yet )?)(publi|releas)|\b(draft|hold|held|pending|scheduled|tb[acd])\b",
    re.I,
)


def publication_days(table: PollTable, dates: DateReader, field: Fieldwork) -> Days:
    """The day each row's poll came out: NaT where the table does not say, or else `NEVER`.

    To leave a poll out by mistake costs little, and to leak one costs much. So a cell that is
    neither blank nor a possible date holds its poll back.
    """
    published = np.full(len(table), np.datetime64("NaT", "D"))
    held = _held_by_status(table)
    early = np.zeros(len(table), dtype=bool)
    columns = [(cells, _is_yes) for cells in table.columns("published")[:1]]
    for cells, is_clear in columns + [(cells, _is_no) for cells in table.columns("embargo")]:
        days = dates.later_days(cells, field.end)
        held |= np.isnat(days) & ~cells.map(_is_empty, bool) & ~cells.map(is_clear, bool)
        ticked = cells.map(_is_yes, bool)
        # Where the polls that are out are ticked, a blank is a no.
        held |= ~ticked & (is_clear is _is_yes and ticked.any() and np.isnat(days).all())
        early |= days < field.start
        published = np.fmax(published, days)
    for index in table.layout.roles.get("notes", ()):
        remarks = table.grid.column(index, table.positions)
        held |= np.isnat(published) & remarks.map(lambda text: bool(EMBARGOED.search(text)), bool)
    table.note_rows(
        held & ~table.left_out,
        "left out as not yet published. Give the date of publication once there is one.",
    )
    table.note_rows(
        early & ~table.left_out,
        "left out, as the date of publication is before the fieldwork. Mend whichever is wrong.",
    )
    # A poll that was entered while still in the field had no figures until it ended.
    return np.where(held | early, NEVER, np.maximum(published, field.end))


def _held_by_status(table: PollTable) -> Mask:
    """By a status, or by a mark in the pollster's name or above the table."""
    status = table.column("status")
    held: Mask = status.map(lambda text: bool(HELD.search(text)), bool)
    out = status.map(lambda text: bool(OUT.match(text)), bool) & ~held
    held |= out.any() & ~out & ~status.map(_is_empty, bool)
    held |= table.column("pollster").map(lambda text: bool(EMBARGOED.search(text)), bool)
    return held | any(EMBARGOED.match(title) for title in table.titles())


def _is_yes(text: str) -> bool:
    return is_true(text) or text.casefold() in ("x", "✓", "✔", "☑", "✅")


def _is_empty(text: str) -> bool:
    return is_blank(text) and "?" not in text


def _is_no(text: str) -> bool:
    return squash(text) in ("no", "n", "false", "f", "0", "none", "lifted")


def note_long_delays(table: PollTable, rows: Mask, published: Days, field: Fieldwork) -> None:
    table.note_rows(
        rows & (published != NEVER) & (published - field.end >= YEAR),
        "the fieldwork is dated a year or more before publication. Check the years, unless those "
        "are dates of data entry.",
    )


def undated_notes(table: pd.DataFrame) -> list[str]:
    """Name the recent polls that have no date of publication, in files where most have one."""
    dated = table["published"].notna()
    usual = dated.groupby(table["source"]).transform("mean") >= 0.5
    undated = table[~dated & usual & (table["end"] >= table["end"].max() - RECENT)][::-1]
    if undated.empty:
        return []
    polls = zip(undated["pollster"], undated["end"], strict=True)
    named = some([f"{pollster}, ended {day(end)}" for pollster, end in polls])
    return [f"Used, though the date of publication is blank: {named}. Check that each is out."]
