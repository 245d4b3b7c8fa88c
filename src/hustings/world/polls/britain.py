"""Polls of Great Britain: Mark Pack's PollBase, and what continues it."""

import calendar
import re
from functools import cache

import pandas as pd
from python_calamine import CalamineWorkbook

from hustings.world.files import path, read_csv
from hustings.world.polls.surveys import followed_by, surveys

POLLBASE = "polls/uk_pollbase_1943-2020.xlsx"
TO_2024 = "polls/uk_2019-2024.csv"
FROM_2024 = "polls/uk_2024-2026.csv"
PARTIES = ["Con", "Lab", "LD", "Green", "UKIP", "Ref"]
DATES = ["Year", "Month", "Fieldwork", "Published"]
SPELLINGS = {"BXP": "Ref", "BXP/Reform": "Ref", "Ukip": "UKIP", "Grn": "Green", "Date": "Published"}
MONTHS = {name: number for number, name in enumerate(calendar.month_abbr) if name}
RENAMED_FIRMS = {
    "BMG": "BMG Research",
    "FindOutNow": "Find Out Now",
    "Ipsos MORI": "Ipsos",
    "Kantar": "Verian",
    "Omnisis": "We Think",
    "R+W": "Redfield & Wilton",
    "Redfield & Wilton Strategies": "Redfield & Wilton",
    "Savanta ComRes": "Savanta",
    "Techne UK": "Techne",
    "WeThink": "We Think",
    "Whitestone": "Whitestone Insight",
}
# Seat models, whose national shares are not those of a poll.
MODELS = r"MRP|SRP|Electoral Calculus"


@cache
def pollbase() -> pd.DataFrame:
    """Every poll from 1943 to the election of 2024."""
    return _polls([*_parliaments(), _last_sheet()])


def _polls(sheets: list[pd.DataFrame]) -> pd.DataFrame:
    rows = pd.concat([_dated(sheet) for sheet in sheets], ignore_index=True)
    rows = rows[~rows["Polling"].str.contains(f"(?i:result|exit|election)|{MODELS}", na=True)]
    firm = rows["Polling"].str.replace(r"\s+", " ", regex=True)
    firm = firm.str.replace(r" \((phone|online)\)", "", regex=True)
    return surveys(
        POLLBASE,
        rows[PARTIES].apply(pd.to_numeric, errors="coerce").dropna(subset=["Con", "Lab"]),
        pollster=firm.replace(RENAMED_FIRMS),
        start=rows["start"],
        end=rows["end"],
        published=rows["published"],
        source=rows["source"],
    )


def results() -> pd.DataFrame:
    """Percent of Great Britain's vote, from the last row of each parliament's sheet, in order."""
    last_rows = [sheet[sheet["Polling"] == "Result"].iloc[-1] for sheet in _parliaments()]
    return pd.DataFrame(last_rows).reindex(columns=PARTIES).astype(float)


def since_2024() -> pd.DataFrame:
    rows = read_csv(FROM_2024).rename(columns=SPELLINGS)
    rows = rows[~rows["pollster"].str.contains(MODELS)]
    return surveys(
        FROM_2024,
        rows[["Con", "Lab", "LD", "Green", "Ref", "SNP", "PC", "RB"]],
        pollster=rows["pollster"],
        start=rows["survey_start"],
        end=rows["date"],
        n=rows["sample_size"],
        sponsor=rows["client"],
    )


def to_2024(europe_elects: pd.DataFrame) -> pd.DataFrame:
    """Europe Elects' polls, which have the SNP and Plaid Cymru, and PollBase's after they stop."""
    return followed_by(europe_elects.replace({"pollster": RENAMED_FIRMS}), _polls([_last_sheet()]))


@cache
def _parliaments() -> list[pd.DataFrame]:
    sheets = []
    with CalamineWorkbook.from_path(path(POLLBASE)) as book:
        for name in filter(re.compile(r"\d\d(-\d\d)?").fullmatch, book.sheet_names):
            header, *rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            sheet = pd.DataFrame(rows, columns=header).rename(columns=SPELLINGS)
            sheet = sheet.loc[:, ~sheet.columns.duplicated()].filter([*DATES, "Polling", *PARTIES])
            sheets.append(sheet.astype(str).replace({r"\.0$": ""}, regex=True).where(sheet != ""))
    return [sheet.assign(source=POLLBASE) for sheet in sheets]


def _last_sheet() -> pd.DataFrame:
    """The last rows, each firm's final poll, have only the date in the unnamed column."""
    rows = read_csv(TO_2024, dtype=str).rename(columns=SPELLINGS)
    day = pd.to_datetime(rows["Unnamed: 3"], format="%d/%m/%y", errors="coerce")
    is_final = rows["Fieldwork"].isna() & (day > pd.Timestamp("2024-05-23"))
    rows.loc[is_final, "Month"] = day.dt.month.map(dict(enumerate(calendar.month_abbr)))
    rows.loc[is_final, "Fieldwork"] = day.dt.strftime("%d")
    return rows.assign(source=TO_2024)


def _dated(sheet: pd.DataFrame) -> pd.DataFrame:
    """A year or month is written once, and is that of the first day of fieldwork.

    A poll with no days at all is taken to span its month.
    """
    year = pd.to_numeric(sheet["Year"], errors="coerce")
    number = sheet["Month"].str.strip().str[:3].map(MONTHS)
    parts = {"year": year.where(year > 1900).ffill(), "month": number.ffill(), "day": 1}
    month = pd.to_datetime(pd.DataFrame(parts), errors="coerce")
    days = sheet["Fieldwork"].str.extract(r"^\D*(\d\d?)(?:\D+(\d\d?))?\D*$").astype(float)
    start = _next_day_numbered(days[0], month)
    end = _next_day_numbered(days[1], start).fillna(start)
    printed = sheet["Published"].str.extract(r"^(\d\d?)\D*$")[0].astype(float)
    published = _next_day_numbered(printed, end.fillna(month))
    is_undated = end.isna() & published.isna()
    return sheet.reindex(columns=["Polling", "source", *PARTIES]).assign(
        start=start.mask(is_undated, month),
        end=end.mask(is_undated, month + pd.offsets.MonthEnd(0)),
        published=published,
    )


def _next_day_numbered(number: "pd.Series[float]", since: "pd.Series[pd.Timestamp]") -> pd.Series:
    """The first day, on or after `since`, that has this number in its month."""
    ahead = number - since.dt.day
    return since + pd.to_timedelta(ahead.mask(ahead < 0, ahead + since.dt.days_in_month), unit="D")
