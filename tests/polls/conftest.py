import datetime as dt
import io
import textwrap

import pytest

from hustings.elections import Election, load_election
from hustings.polls import read_polls

PARTIES = {"dem": {"name": "Democrats"}, "rep": {"name": "Republicans"}}


@pytest.fixture(scope="session")
def president():
    return load_election("us-president-2020")


@pytest.fixture(scope="session")
def read(president):
    """Read some text as a poll file; by default, one of the 2020 presidential election."""

    def read(*texts, election=president, **options):
        files = [io.StringIO(textwrap.dedent(text).lstrip("\n")) for text in texts]
        return read_polls(files, election=election, **options)

    return read


@pytest.fixture(scope="session")
def rows():
    """Some columns of a table of polls as lists, with dates as text and None for missing."""

    def rows(polls, columns):
        table = polls.table[columns.split()].copy()
        for name in table.select_dtypes("datetime"):
            table[name] = table[name].dt.strftime("%Y-%m-%d")
        return table.astype(object).where(table.notna(), None).to_numpy().tolist()

    return rows


@pytest.fixture(scope="session")
def reasons():
    """Row number -> reason, for the rows left out."""

    def reasons(polls):
        left_out = polls.ledger[polls.ledger["status"] == "left out"]
        return dict(zip(left_out["row"], left_out["reason"], strict=True))

    return reasons


@pytest.fixture(scope="session")
def make_election():
    def make_election(office, races, date=dt.date(2022, 11, 8), parties=PARTIES):
        return Election(name="test", office=office, date=date, parties=parties, races=races)

    return make_election


@pytest.fixture(scope="session")
def mayor(make_election):
    parties = {
        "civic": {"name": "Civic League", "candidate": "Ash"},
        "labour": {"name": "Labour", "candidate": "Birch"},
    }
    return make_election("other", {"city": {}}, parties=parties)


@pytest.fixture(scope="session")
def senate(make_election):
    """Invented candidates in every awkward kind of race."""
    independent = {"name": "Dana Oak", "affiliation": "independent"}
    return make_election(
        "senate",
        {
            "PA": {"candidates": {"dem": "Bob Alder", "rep": "Cora Birch"}},
            "NE": {"seat_name": "Class I", "candidates": {"dem": independent, "rep": "Eli Fir"}},
            "NE-special": {
                "seat_name": "Class II",
                "special": True,
                "candidates": {"dem": "Gus Hazel", "rep": "Ida Juniper"},
            },
            "CA": {
                "candidates": {"dem": "Kay Larch", "rep": {"name": "Max Elm", "affiliation": "dem"}}
            },
            "LA": {"candidates": {"dem": "Ola Pine", "rep": "Ray Spruce"}},
            "AK": {"candidates": {"dem": "Tia Teak", "rep": "Val Willow"}},
            "OH": {"candidates": {"rep": "Zed Yew"}},
        },
    )
