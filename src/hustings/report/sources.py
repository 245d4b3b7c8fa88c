"""Where the figures came from: credits, and the tables to download."""

import base64
import io
import zipfile
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import urlsplit

from hustings import datasets
from hustings.forecasts import Forecast
from hustings.us.public_sets import DSLABS

# Larger tables are zipped.
LARGEST_PLAIN = 100_000
ABOUT = {
    "races": "Each race’s chance, share and ranges",
    "outcome": "The overall chances",
    "seats": "The chance of every total",
    "tipping_points": "Each race’s chance of deciding it",
    "house_effects": "Every pollster’s tilt",
    "trend": "Opinion in each race, week by week",
    "trend_without_what_if": "Opinion in each race, without the what-if",
    "polls": "The polls used",
    "ledger": "What became of each row read",
}


class Download(NamedTuple):
    """`url` is empty for a table that there is no room for."""

    name: str
    about: str
    url: str


def poll_sources(forecast: Forecast) -> list[str]:
    return list(forecast.polls.ledger["source"].unique())


def without_addresses(text: str, sources: list[str]) -> str:
    """A link to a newsroom's private sheet must not be published, so only its host is kept."""
    for source in sorted(sources, key=len, reverse=True):
        if "://" in source:
            text = text.replace(source, urlsplit(source).hostname or "a web address")
    return text


def credits(forecast: Forecast) -> list[str]:
    """The publishers of the public polls that were read, and the election's own credits."""
    publishers = {DSLABS: "FiveThirtyEight, by way of the dslabs package"}
    for name, file in datasets.catalogue().items():
        licence = "" if file.licence == "unstated" else f", {file.licence}"
        publishers[PurePosixPath(name).name] = file.publisher + licence
    # A user's own file may share a public file's name, but not for an election of their own.
    public = poll_sources(forecast) if forecast.election.dataset else []
    named = dict.fromkeys(publishers[source] for source in public if source in publishers)
    return [*(f"Polls: {publisher}" for publisher in named), *forecast.election.credits]


def downloads(forecast: Forecast, tables: Mapping[str, str]) -> list[Download]:
    sources = poll_sources(forecast)
    return [_download(name, without_addresses(text, sources)) for name, text in tables.items()]


def without_largest(files: list[Download]) -> list[Download]:
    largest = max(files, key=lambda file: len(file.url))
    absent = Download(largest.name.removesuffix(".zip"), "Too large to include in this page", "")
    return [absent if file is largest else file for file in files]


def _download(name: str, text: str) -> Download:
    about, content, kind = ABOUT.get(name.removesuffix(".csv"), ""), text.encode(), "text/csv"
    if len(content) > LARGEST_PLAIN:
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as zipped:
            # A bare ZipInfo has a fixed date, so the same forecast gives the same page.
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            zipped.writestr(entry, content, zipfile.ZIP_DEFLATED)
        name, content, kind = f"{name}.zip", archive.getvalue(), "application/zip"
    return Download(name, about, f"data:{kind};base64,{base64.b64encode(content).decode()}")
