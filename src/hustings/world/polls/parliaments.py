"""Europe Elects' polls, and those of Sweden, Spain, New Zealand, Canada and Australia."""

import datetime as dt
import json

import pandas as pd

from hustings.polls.dates import parse_span
from hustings.tables import read_frame
from hustings.world.files import path, read_csv, unpinned
from hustings.world.polls.surveys import UNNAMED, followed_by, surveys, widened

SWEDISH_PARTIES = ["S", "M", "SD", "C", "V", "KD", "L", "MP"]
SPANISH_PARTIES = ["PSOE", "PP", "VOX", "UP", "Cs", "ERC"]


def europe_elects(country: str) -> pd.DataFrame:
    name = f"polls/europe/{country}.csv"
    rows = read_csv(name, dtype=str, na_values=["Not Available", ""], keep_default_na=False)
    rows = rows[rows["Scope"] == "National"]
    shares = rows.loc[:, "Precision":].drop(columns=["Precision", "Other"])
    return surveys(
        name,
        shares.apply(lambda column: column.str.rstrip("%")),
        pollster=rows["Polling Firm"],
        start=rows["Fieldwork Start"],
        end=rows["Fieldwork End"],
        n=rows["Sample Size"],
        sponsor=rows["Commissioners"],
    )


def sweden() -> pd.DataFrame:
    """Without exit polls and quarters. A poll that has only a month is taken to span it."""
    name = "polls/sweden_1967-2026.csv"
    rows = read_csv(name)
    rows = rows[~rows["Company"].str.contains("VALU|TV4|valdag|exit")]
    rows = rows[~rows["PublYearMonth"].str.contains("-K")]
    month = pd.to_datetime([dt.date(*parse_span(text, True)[0]) for text in rows["PublYearMonth"]])
    is_undated = rows["PublDate"].isna() & rows["collectPeriodTo"].isna()
    polls = surveys(
        name,
        rows[[*SWEDISH_PARTIES, "FI"]],
        pollster=rows["house"],
        start=pd.to_datetime(rows["collectPeriodFrom"]).mask(is_undated, month),
        end=pd.to_datetime(rows["collectPeriodTo"]).mask(is_undated, month + pd.offsets.MonthEnd()),
        published=rows["PublDate"],
        n=rows["n"],
    )
    final = "polls/sweden_2026_final.csv"
    if not (file := unpinned(final)):
        return polls
    rows = pd.read_csv(file)
    rows = rows[pd.to_datetime(rows["datum"]) > polls["published"].max()]
    pollster = rows["institut"].replace({"Verian": "Sifo"})
    return followed_by(
        polls, surveys(final, rows[SWEDISH_PARTIES], pollster=pollster, published=rows["datum"])
    )


def spain() -> pd.DataFrame:
    """To February 2020, and Europe Elects' polls after that."""
    name = "polls/spain_2004-2020.csv"
    rows = read_csv(name)
    rows = rows[~rows["house"].str.contains("local elections")]
    polls = surveys(
        name,
        100 * rows[SPANISH_PARTIES].where(rows[SPANISH_PARTIES] > 0),
        pollster=rows["house"],
        start=rows["collectPeriodFrom"],
        end=rows["collectPeriodTo"],
        n=rows["n"],
    )
    return followed_by(polls, spain_since_2018().rename(columns={"Vox": "VOX"}))


def spain_since_2018() -> pd.DataFrame:
    """After the elections of 2019, `Sumar` adds up the parties that joined it in June 2023.

    The file's own column of others is not used: it often leaves the row far short of 100.
    """
    polls = europe_elects("es")
    polls = polls[polls.pop("PSOE+Sumar").isna()]
    members = ["Sumar", "Podemos", "Podemos+Sumar", "UP", "Compromís"]
    is_later = polls["end"] > "2019-11-10"
    joined = polls[members].sum(axis=1, min_count=1).where(is_later)
    polls.loc[is_later, members] = float("nan")
    return polls.assign(Sumar=joined)


def new_zealand() -> pd.DataFrame:
    name = "polls/nz_2002-2020.rda"
    rows = read_frame(path(name)).query("Pollster != 'Election result'")
    rows = widened(rows, ["Pollster", "StartDate", "EndDate"], "Party", "VotingIntention")
    early = surveys(
        name,
        100 * rows.iloc[:, 4:].rename(columns={"Maori": "Te Pāti Māori"}),
        pollster=rows["Pollster"],
        start=rows["StartDate"],
        end=rows["EndDate"],
    )
    name = "polls/nz_2020-2023.json"
    # The first and last entries are the results of 2023 and 2020.
    rows = pd.DataFrame(json.loads(path(name).read_bytes())["polls"][1:-1])
    shares = pd.DataFrame(rows["parties"].tolist())
    # Polls that end on one day are numbered, so as not to pass for copies of one survey.
    pollster = f"{UNNAMED} " + (rows.groupby("date").cumcount() + 1).astype(str)
    late = surveys(name, shares, pollster=pollster, end=rows["date"], n=rows["sample_size"])
    return followed_by(early, late)


def canada() -> pd.DataFrame:
    """The files overlap, and only the later has the People's Party."""
    early, late = (_canadian(f"polls/canada_{years}.csv") for years in ("2015-2021", "2019-2024"))
    return followed_by(early[early["end"] < "2019-10-21"], late)


def _canadian(name: str) -> pd.DataFrame:
    rows = read_csv(name)
    shares = 100 * rows.filter(["LPC", "CPC", "NDP", "BQ", "GPC", "PPC"])
    return surveys(
        name,
        shares.where(shares > 0),
        pollster=rows["Polling_firm"],
        end=rows["PollDate"],
        n=rows["SampleSize"],
    )


def australia() -> pd.DataFrame:
    """First preferences."""
    name = "polls/australia_2007-2019.csv"
    rows = read_csv(name).query("preference_type == 'First preference' & firm != 'Election result'")
    rows = widened(rows, ["firm", "start_date", "end_date"], "party", "intended_vote")
    return surveys(
        name,
        rows[["ALP", "Lib/Nat", "Grn", "ONP"]],
        pollster=rows["firm"],
        start=rows["start_date"],
        end=rows["end_date"],
    )
