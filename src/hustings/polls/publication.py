"""When each poll came out, and which have not."""

import re

import numpy as np
import pandas as pd

from hustings.polls.answers import NO_SHARES
from hustings.polls.cells import is_ticked
from hustings.polls.fieldwork import DateReader, Days, Fieldwork
from hustings.polls.matchups import some
from hustings.polls.poll_table import Mask, PollTable
from hustings.tables import Column
from hustings.tables.headers import squash
from hustings.tables.numbers import is_blank
from hustings.wording import day

NOT_YET = "not yet published"
# The publication date of a poll that is held back with no day set.
NEVER = np.datetime64("9999-12-31")
YEAR = np.timedelta64(365, "D")
MOST_HEADINGS = 5000
RECENT = pd.Timedelta(days=30)
EMBARGOED = re.compile(
    r"embargo(?!.{0,20}(lifted|ended|over))|unpublished|confidential"
    r"|(do not|don.t|not for) (publi|releas)",
    re.I,
)
LINK = re.compile(r"https?://\S*")
OUT = re.compile(r"publi(shed|c)|released|live|out\b", re.I)
HELD = re.compile(
    EMBARGOED.pattern
    + r"|\b(un|not (yet )?)(publi|releas)|\b(draft|hold|held|pending|scheduled|tb[acd])\b",
    re.I,
)
OUTLET_HEADERS = ("publication", "publisher", "publishedin", "publishedby")


def publication_days(table: PollTable, dates: DateReader, field: Fieldwork) -> Days:
    """The day each row's poll came out: NaT where the table does not say, or else `NEVER`.

    To leave a poll out by mistake costs little, and to leak one costs much. So a cell that is
    neither blank nor a possible date holds its poll back.
    """
    published = np.full(len(table), np.datetime64("NaT", "D"))
    held = _held_by_status(table) | _held_by_heading(table)
    early = np.zeros(len(table), dtype=bool)
    for index in table.layout.roles.get("published", [])[:1] + table.layout.roles.get(
        "embargo", []
    ):
        days = dates.later_days(table.at(index), field.end)
        held |= np.isnat(days) & _held_by_word(table, index, undated=bool(np.isnat(days).all()))
        early |= days < field.start
        published = np.fmax(published, days)
    # A remark may be in any column. Once a date is given, it is about the past.
    for index in range(len(table.layout.headers)) if np.isnat(published).any() else ():
        if index not in table.layout.roles.get("embargo", ()):
            remarks = table.grid.column(index, table.positions)
            held |= np.isnat(published) & _says(remarks, EMBARGOED)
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


def _says(cells: Column, pattern: re.Pattern[str]) -> Mask:
    """Not in a link: a release keeps the name of its file once it is out."""
    return cells.map(lambda text: bool(pattern.search(LINK.sub("", text))), bool)


def _held_by_word(table: PollTable, index: int, *, undated: bool) -> Mask:
    """What the cells that are not dates mean, in a column of publication or of embargo."""
    cells = table.at(index)
    filled, ticked = ~cells.map(_is_empty, bool), cells.map(is_ticked, bool)
    held: Mask = filled & ~ticked
    if index in table.layout.roles.get("embargo", ()):
        held = filled & ~cells.map(_is_no, bool)
    elif undated and squash(table.layout.headers[index]) in OUTLET_HEADERS and not ticked.any():
        held &= _says(cells, HELD) | cells.map(
            lambda text: _is_no(text) or not text[:1].isupper(), bool
        )
    elif undated and ticked.any():
        held = ~ticked  # Where the polls that are out are ticked, a blank is a no.
    return held


def _held_by_status(table: PollTable) -> Mask:
    """By a status, or by a mark in the pollster's name."""
    status = table.column("status")
    held = _says(status, HELD)
    out = status.map(lambda text: bool(OUT.match(text)), bool) & ~held
    held |= out.any() & ~out & ~status.map(_is_empty, bool)
    return held | _says(table.column("pollster"), EMBARGOED)


def _held_by_heading(table: PollTable) -> Mask:
    """By a mark above the table, or in a row of its own, which holds for the rows below it."""
    whole = any(EMBARGOED.search(title) for title in table.titles())
    marks = np.full(len(table), np.nan)
    for at in np.flatnonzero(table.reasons == NO_SHARES)[:MOST_HEADINGS].tolist():
        if len(texts := set(table.grid.row(int(table.positions[at]))) - {""}) == 1:
            text = texts.pop()
            # "Published" ends it; any other row of text, such as a state's name, does not.
            marks[at] = 1 if EMBARGOED.search(text) else 0 if OUT.match(text) else np.nan
    held: Mask = pd.Series(marks).ffill().fillna(int(whole)).to_numpy() > 0
    return held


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
