"""Where the figures came from: credits, and the tables to download."""

import base64
import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import urlsplit

from hustings import datasets
from hustings.charts.content.subject import Voice
from hustings.language import Words
from hustings.polls import Polls
from hustings.polls.collection import LEFT_OUT
from hustings.report.rendering import Context
from hustings.us.public_sets import DSLABS

# Larger tables are zipped.
LARGEST_PLAIN = 100_000
SHOWN_LEFT_OUT = 40
# What the catalogue adds to a publisher or a licence is for those who check it, not for readers.
REMARK = re.compile(r"( \(|, from a | for its own).*")


class Download(NamedTuple):
    """`url` is empty for a table that there is no room for."""

    name: str
    about: str
    url: str


def poll_sources(polls: Polls) -> list[str]:
    return list(polls.ledger["source"].unique())


def without_addresses(text: str, sources: Sequence[str]) -> str:
    """A link to a newsroom's private sheet must not be published, so only its host is kept."""
    for source in sorted(sources, key=len, reverse=True):
        if "://" in source:
            text = text.replace(source, urlsplit(source).hostname or "a web address")
    return text


def credits(voice: Voice, polls: Polls) -> list[str]:
    """The publishers of the public polls that were read, and the election's own credits."""
    say, election = voice.say, voice.election
    # A user's own file may share a public file's name, but not for an election of their own.
    is_credited = any(credit.startswith("Polls:") for credit in election.credits)
    public = poll_sources(polls) if election.dataset and not is_credited else []
    licences = {"FiveThirtyEight, by way of the dslabs package": ""} if DSLABS in public else {}
    for name, file in datasets.catalogue().items():
        if PurePosixPath(name).name in public:
            publisher, licence = (REMARK.sub("", text) for text in (file.publisher, file.licence))
            licences[publisher] = licences.get(publisher) or licence * (licence != "unstated")
    named = [
        say("credit.licensed", name=name, licence=licence) if licence else name
        for name, licence in licences.items()
    ]
    return [say("credit.polls", name="; ".join(named))] * bool(named) + [*election.credits]


def account(voice: Voice, polls: Polls, used: int) -> Context:
    """What became of the rows read, and the newest polls left out. The ledger names none that
    was still unpublished."""
    say, ledger = voice.say, polls.ledger
    lines = [
        (say(f"status.{status.replace(' ', '_')}"), say.phrase(reason), rows)
        for status, reason, rows in polls.account.to_numpy()
    ]
    named = ledger[ledger["status"] == LEFT_OUT].reindex(columns=["pollster", "end", "reason"])
    named = named.assign(reason=named["reason"].str.partition(": ")[0] if len(named) else "")
    named = named.dropna().drop_duplicates().sort_values("end", ascending=False, kind="stable")
    return {
        "account": lines,
        "rows_read": polls.rows_read,
        "polls_used": used,
        "left_out": [
            (pollster, say.day(end, "short_day_year"), say.phrase(reason))
            for pollster, end, reason in named.head(SHOWN_LEFT_OUT).to_numpy()
        ],
        "more_left_out": max(len(named) - SHOWN_LEFT_OUT, 0),
    }


def downloads(say: Words, tables: Mapping[str, str], sources: Sequence[str] = ()) -> list[Download]:
    return [_download(say, name, without_addresses(text, sources)) for name, text in tables.items()]


def without_largest(files: list[Download]) -> list[Download]:
    largest = max(files, key=lambda file: len(file.url))
    absent = Download(largest.name.removesuffix(".zip"), "", "")
    return [absent if file is largest else file for file in files]


def _download(say: Words, name: str, text: str) -> Download:
    about = say.patterns.get(f"download.{name.removesuffix('.csv')}", "")
    content, kind = text.encode(), "text/csv"
    if len(content) > LARGEST_PLAIN:
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as zipped:
            # A bare ZipInfo has a fixed date, so the same forecast gives the same page.
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            zipped.writestr(entry, content, zipfile.ZIP_DEFLATED)
        name, content, kind = f"{name}.zip", archive.getvalue(), "application/zip"
    return Download(name, about, f"data:{kind};base64,{base64.b64encode(content).decode()}")
