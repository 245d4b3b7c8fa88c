"""Standard output and error: UTF-8 when redirected, and a plain message when they fail."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, TextIO, cast


class OutputError(Exception):
    """Standard output cannot be written. It is no OSError, which Typer would end on in silence."""


@contextmanager
def standard_streams() -> Iterator[None]:
    """Run a command with the streams set up, and with all that it printed flushed at the end."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives files and pipes its own code page. A terminal knows what it can show.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if sys.stdout is None:
        raise OutputError("it is closed")
    checked = _Checked(sys.stdout)
    with redirect_stdout(cast(TextIO, checked)):
        try:
            yield
        finally:
            checked.flush()


class _Checked:
    """A stream whose failures are told apart from those of any other file."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        if text == "":
            return 0  # Typer probes a stream with this, and hides any error.
        with self._reported():
            # Unbuffered, Python drops what a filling disk does not take. A second write then fails.
            return self._stream.write(text[:-1]) + self._stream.write(text[-1:])

    def flush(self) -> None:
        with self._reported():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Python flushes once more as it exits, and would complain a second time.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
            raise OutputError(error.strerror) from None
