"""Changing a folder's files all together, one run at a time."""

import os
import re
import secrets
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from hustings.errors import InputError
from hustings.output.unrecorded import NAMES

PREFIX = ".hustings-unfinished-"
# Release 0.1.0 staged under a name that a person might also choose.
FIRST_STAGING = re.compile(r"\.hustings-[a-z0-9_]{8}")
WAIT_SECONDS = 60.0

# The system frees either lock when its run is killed, and neither leaves a file behind.
if sys.platform == "win32":
    import msvcrt

    def _open_lock(folder: Path) -> int:
        return os.open(folder / ".hustings.lock", os.O_CREAT | os.O_RDWR | os.O_TEMPORARY)

    def _take(lock: int) -> bool:
        try:
            msvcrt.locking(lock, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

else:
    import fcntl

    def _open_lock(folder: Path) -> int:
        return os.open(folder, os.O_RDONLY)

    def _take(lock: int) -> bool:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            # Some network drives have no locks, and must still be written to.
            return not isinstance(error, BlockingIOError)
        return True


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Wait until no other run is writing to `folder`, and keep the others out."""
    lock, deadline = _open_lock(folder), time.monotonic() + WAIT_SECONDS
    try:
        while not _take(lock):
            if time.monotonic() > deadline:
                raise InputError(
                    f"Another run is still writing to {folder}. End it, or choose another folder."
                )
            time.sleep(0.05)
        yield
    finally:
        os.close(lock)


def swap_in(folder: Path, steps: Sequence[tuple[str, bytes | None]]) -> None:
    """Give each name its content in turn, where None deletes it, and undo all if any step fails.

    Call it inside `exclusive`: any other staging folder is then a dead run's, and is removed.
    """
    _sweep(folder)
    # Not a temporary directory, whose files would on Windows stay private to their owner.
    staging = folder / (PREFIX + secrets.token_hex(4))
    staging.mkdir()
    earlier: dict[str, Path] = {}
    touched: list[str] = []
    try:
        for number, (name, content) in enumerate(steps):
            if (folder / name).exists():
                earlier[name] = staging / f"{number}.old"
                shutil.copy2(folder / name, earlier[name])
            if content is not None:
                (staging / f"{number}.new").write_bytes(content)
                if name in earlier:
                    shutil.copymode(earlier[name], staging / f"{number}.new")
        for number, (name, content) in enumerate(steps):
            touched.append(name)
            _put(None if content is None else staging / f"{number}.new", folder / name)
    except BaseException:
        for name in reversed(dict.fromkeys(touched)):
            with suppress(OSError):
                _put(earlier.get(name), folder / name)
        raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _put(source: Path | None, target: Path) -> None:
    if source is None:
        target.unlink(missing_ok=True)
    else:
        source.replace(target)


def _sweep(folder: Path) -> None:
    for entry in folder.glob(".hustings-*"):
        with suppress(OSError):
            if entry.name.startswith(PREFIX) or (
                FIRST_STAGING.fullmatch(entry.name)
                and all(file.name in NAMES for file in entry.iterdir())
            ):
                shutil.rmtree(entry)
