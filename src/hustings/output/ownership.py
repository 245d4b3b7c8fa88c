"""Which of a folder's files are hustings's own to replace."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from hustings.errors import InputError
from hustings.output.unrecorded import UnrecordedFolder

RECORD = ".hustings.json"
KIND, FORMAT = "hustings files", 1
FOREIGN = "was not written by hustings"
EDITED = "has been changed since hustings wrote it"


class Record:
    """The checksum of each file that earlier runs left in a folder, kept there as `RECORD`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._checksums = _read(folder / RECORD)
        self._unrecorded = UnrecordedFolder(folder)
        self._found: dict[str, str] = {}

    def objection(self, name: str, replacement: bytes | None) -> str | None:
        """Why the file of this name must be kept, or None if nothing of the user's would go."""
        file = self._folder / name
        if file.is_symlink():
            return "is a link"
        if not file.exists():
            return None
        if not file.is_file():
            return "is a folder" if file.is_dir() else FOREIGN
        content = file.read_bytes()
        self._found[name] = _checksum(content)
        if content == replacement:
            return None
        if name in self._checksums:
            return None if self._found[name] in self._checksums[name] else EDITED
        if not self._unrecorded.recognises(name):
            return FOREIGN
        return EDITED if self._unrecorded.shows_edit(name) else None

    def around(self, contents: Mapping[str, bytes], deleted: Iterable[str]) -> tuple[bytes, bytes]:
        """The record while these changes are being made, and the record once they are."""
        new = {name: [_checksum(content)] for name, content in contents.items()}
        both = {name: [old, *new.get(name, [])] for name, old in self._found.items()}
        after = self._checksums | new
        during = after | both
        for name in deleted:
            after.pop(name, None)
        return _text(during), _text(after)


def _checksum(content: bytes) -> str:
    # Git on Windows changes the ends of lines, which is no edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _text(checksums: Mapping[str, list[str]]) -> bytes:
    document = {"kind": KIND, "format": FORMAT, "sha256": dict(sorted(checksums.items()))}
    return (json.dumps(document, indent=1) + "\n").encode()


def _read(file: Path) -> dict[str, list[str]]:
    if not file.exists():
        return {}
    try:
        document = json.loads(file.read_bytes())
        if (document["kind"], document["format"]) == (KIND, FORMAT):
            return {name: list(checksums) for name, checksums in document["sha256"].items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise InputError(
        f"{file} should list the files that hustings wrote there, but is damaged or from a later "
        "version. Move it, or choose another folder."
    )
