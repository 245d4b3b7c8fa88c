"""The public files: where each is pinned, and getting it onto this machine."""

import hashlib
import os
import sys
import tempfile
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hustings.errors import InputError, did_you_mean

HOST = "https://raw.githubusercontent.com"


class PublicFile(NamedTuple):
    """One file, pinned by the commit of a public copy and by its checksum."""

    repository: str
    commit: str
    path: str
    publisher: str
    licence: str
    sha256: str

    @property
    def url(self) -> str:
        return f"{HOST}/{self.repository}/{self.commit}/{self.path}"


@cache
def catalogue() -> dict[str, PublicFile]:
    """Every public file, by its place in a `HUSTINGS_DATA` folder.

    Returns:
        Each file's address, checksum, publisher and licence, by its place in that folder.

    Examples:
        >>> catalogue()["polls/president_2012.csv"].publisher
        'The Economist'
    """
    return {
        name: PublicFile(copy["repository"], copy["commit"], **file)
        for part in sorted(Path(__file__).parent.glob("catalogue*.toml"))
        for copy in tomllib.loads(part.read_text(encoding="utf-8"))["copies"]
        for name, file in copy["files"].items()
    }


def path(name: str) -> Path:
    """Where a public file is on this machine, once it has been fetched and checked.

    With `HUSTINGS_DATA` set, it is in that folder, and nothing is downloaded. Otherwise it is
    downloaded once into `HUSTINGS_CACHE`, or the user's cache folder. Either way it has the
    catalogue's checksum.

    Args:
        name: A key of `catalogue()`.

    Returns:
        The file's path.

    Examples:
        >>> path("polls/president_2012.csv").name  # public data
        'president_2012.csv'
    """
    if name not in catalogue():
        raise InputError(
            f"There is no public file {name!r}.{did_you_mean(name, catalogue())} "
            "`hustings.datasets.catalogue()` lists them."
        )
    folder = os.environ.get("HUSTINGS_DATA")
    return _in_folder(name, Path(folder).expanduser()) if folder else _downloaded(name)


def checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _in_folder(name: str, folder: Path) -> Path:
    file, entry = folder / name, catalogue()[name]
    remedy = f"Save {entry.url} there, or unset HUSTINGS_DATA to have it downloaded."
    try:
        found = checksum(file)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. {remedy}") from None
    if found != entry.sha256:
        raise InputError(f"{file} is not the public file: its checksum differs. {remedy}")
    return file


def _downloaded(name: str) -> Path:
    from platformdirs import user_cache_dir

    from hustings.tables.download import download

    entry = catalogue()[name]
    folder = Path(os.environ.get("HUSTINGS_CACHE") or user_cache_dir("hustings")).expanduser()
    file = folder / name
    remedy = f"Try again, or save that file as {name} in a folder and set HUSTINGS_DATA to it."
    try:
        if file.is_file() and checksum(file) == entry.sha256:
            return file
        file.parent.mkdir(parents=True, exist_ok=True)
        print(f"Downloading {name} ({entry.publisher}) to {folder}", file=sys.stderr)
        content = download(entry.url, entry.url, remedy)
        if hashlib.sha256(content).hexdigest() != entry.sha256:
            raise InputError(f"{entry.url} came with the wrong checksum. {remedy}")
        # Moved into place whole, since another run may be reading it.
        with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
            Path(scratch, file.name).write_bytes(content)
            Path(scratch, file.name).replace(file)
    except OSError as error:
        raise InputError(
            f"Cannot download {entry.url} to {folder}: {error.strerror}. {remedy}"
        ) from error
    return file
