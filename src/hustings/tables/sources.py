"""From whatever the user gives to grids. The format is told by content, never by file name."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias

import pandas as pd

from hustings.encoding import decode
from hustings.errors import InputError, did_you_mean
from hustings.tables import limits, records
from hustings.tables.delimited import not_a_table, read_delimited
from hustings.tables.grid import Grid


class ArrowFrame(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Source: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str] | pd.DataFrame | ArrowFrame

URL = re.compile(r"(https?://)(?:[^/?#]*@)?([^?#]*)", re.IGNORECASE)
JSON_START = re.compile(r'\s*(\[\s*[\[{\]]|\{\s*["}])')
TAG = re.compile(r"\s*<[!?a-z]", re.IGNORECASE)
R_DATA = re.compile(rb"RD[XA][23]\n|X\n\0\0\0[\2\3]")
PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh9": bz2, b"\xfd7zXZ": lzma}
TABLE_TAG = re.compile(r"<t(able|r)[\s>]", re.IGNORECASE)


def source_name(source: Source) -> str:
    """What messages call a source: a file's name, or a URL without its password and query."""
    if isinstance(source, str) and (url := URL.match(source)):
        return url[1] + url[2]
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else Path(source).name or str(source)
    return "data frame" if not hasattr(type(source), "read") else "open file"


def read_grids(source: Source, *, name: str | None = None) -> list[Grid]:
    """The tables in a path, a URL, `"-"` (standard input), an open file or a data frame."""
    name = name or source_name(source)
    found = read_source(source, name, unnest=True)
    return [records.frame_grid(name, found)] if isinstance(found, pd.DataFrame) else found


def read_source(source: Source, name: str, *, unnest: bool = False) -> list[Grid] | pd.DataFrame:
    """Grids of text, or a frame where the source has typed columns of its own."""
    if not (isinstance(source, str | os.PathLike) or hasattr(type(source), "read")):
        return records.as_pandas(name, source)
    data = _unpack(name, _fetch(source, name))
    if data.startswith(b"PAR1"):
        return records.read_parquet(name, data)
    if R_DATA.match(data):
        return records.read_r_data(name, data)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from hustings.tables.workbook import read_workbook

        grids = read_workbook(name, data)
    else:
        grids = _read_text(name, data, unnest)
    if not any(map(len, grids)):
        raise InputError(f"{name} is empty. Give a table with a header and at least one row.")
    return grids


def _read_text(name: str, data: bytes, unnest: bool) -> list[Grid]:
    if data.startswith(b"%PDF"):
        raise not_a_table(name)
    text = decode(data)
    if not text or text.isspace():
        return []
    if JSON_START.match(text):
        return [records.read_json(name, text, unnest=unnest)]
    if _is_markup(text):
        from hustings.tables.web_page import read_web_page

        return read_web_page(name, text)
    return [read_delimited(name, text)]


def _is_markup(text: str) -> bool:
    """A tag at the start is not enough: a CSV file's first header may be `<b>Pollster</b>`."""
    return bool(TAG.match(text) and (text.rstrip().endswith(">") or TABLE_TAG.search(text)))


def _fetch(source: Any, name: str) -> bytes:
    if isinstance(source, str) and URL.match(source):
        from hustings.tables.download import download

        return download(name, source, "Check the address, or download the file and give its path.")
    if source == "-":
        return _read_stream(name, getattr(sys.stdin, "buffer", sys.stdin))
    if not isinstance(source, str | os.PathLike):
        return _read_stream(name, source)
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (pathlib's raises for an unknown user)
    try:
        limits.check_size(name, path.stat().st_size)
        with path.open("rb") as stream:
            return _read_stream(name, stream)
    except FileNotFoundError as error:
        beside = (file.name for file in path.parent.glob("*"))
        raise InputError(
            f"There is no file {source}.{did_you_mean(path.name, beside) or ' Check the path.'}"
        ) from error
    except OSError as error:
        raise InputError(
            f"Cannot read {source}: {error.strerror}. Give the path of a file that you can read."
        ) from error


def _read_stream(name: str, stream: Any, *, unpacked: bool = False) -> bytes:
    content = stream.read(limits.MAX_BYTES + 1)
    limits.check_size(name, len(content), unpacked=unpacked)
    return content.encode(errors="replace") if isinstance(content, str) else bytes(content)


def _unpack(name: str, data: bytes) -> bytes:
    """The file inside gzip, bzip2, xz or zip. A workbook is measured and stays packed."""
    try:
        for start, library in PACKED.items():
            if data.startswith(start):
                data = _read_stream(name, library.open(io.BytesIO(data)), unpacked=True)
                break
        return _unzip(name, data)
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        OSError,
        EOFError,
        RuntimeError,
    ) as error:
        raise InputError(
            f"{name} is damaged or locked. Fetch it again, or save it without a password."
        ) from error


def _unzip(name: str, data: bytes) -> bytes:
    if not data.startswith(b"PK\x03\x04"):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_size(name, sum(part.file_size for part in archive.infolist()), unpacked=True)
        files = [file for file in archive.namelist() if not re.search(r"^__MACOSX/|/$", file)]
        if {"[Content_Types].xml", "content.xml"}.intersection(files):
            return data
        if len(files) == 1 and not (inner := archive.read(files[0])).startswith(b"PK\x03\x04"):
            return inner
    raise InputError(f"{name} is an archive of other files. Unpack it and give the one you want.")
