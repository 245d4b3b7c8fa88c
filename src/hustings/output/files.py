"""Writing a folder of results, or one file."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from hustings.errors import InputError
from hustings.output.ownership import RECORD, Record
from hustings.output.staging import exclusive, swap_in


def write_files(
    folder: str | Path,
    files: Mapping[str, str | bytes],
    *,
    inputs: Iterable[str | Path] = (),
    outdates: Iterable[str] = (),
) -> None:
    """Write all of `files` into `folder`, or none, and delete those named in `outdates`.

    Only what an earlier run wrote is replaced or deleted, and never one of `inputs`.
    """
    folder = Path(folder)
    contents = {name: _encoded(content) for name, content in files.items()}
    read = _resolved(inputs)
    stale = [name for name in outdates if name not in files and _real(folder / name) not in read]
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with exclusive(folder):
            record = _checked_record(folder, [*files, *stale], read, contents)
            during, after = record.around(contents, stale)
            # The record first vouches for old and new alike, so a kill at any step is harmless.
            steps = [(RECORD, during), *contents.items(), *dict.fromkeys(stale).items()]
            swap_in(folder, [*steps, (RECORD, after)])


def check_folder(
    folder: str | Path, names: Collection[str], *, inputs: Iterable[str | Path] = ()
) -> None:
    """Refuse now, ahead of long work, the names that `write_files` would refuse after it."""
    with _explained(folder):
        _checked_record(Path(folder), names, _resolved(inputs), {})


def write_file(path: str | Path, content: str | bytes) -> None:
    """Write one file whole, or leave the earlier one as it was.

    The caller chose this very name, so a file that has it is replaced. A link is written through.
    """
    file = _real(Path(path))
    with _explained(path):
        if file.exists() and not file.is_file():
            raise InputError(f"{path} is a folder or a device. Give the name of a file.")
        file.parent.mkdir(parents=True, exist_ok=True)
        with exclusive(file.parent):
            swap_in(file.parent, [(file.name, _encoded(content))])


def _checked_record(
    folder: Path, names: Collection[str], read: set[Path], contents: Mapping[str, bytes]
) -> Record:
    for name in names:
        if _real(folder / name) in read:
            raise InputError(
                f"Writing to {folder} would replace {folder / name}, which is being read. "
                "Choose another folder."
            )
    record = Record(folder)
    objections = {name: record.objection(name, contents.get(name)) for name in names}
    if lines := [f"  {folder / name} {why}" for name, why in objections.items() if why]:
        them = "it" if len(lines) == 1 else "them"
        heading = "Nothing was written, since the run would replace or delete what is not its own:"
        raise InputError("\n".join([heading, *lines, f"Move {them}, or choose another folder."]))
    return record


@contextmanager
def _explained(target: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write to {target}: {error.strerror}. Choose a folder that you can write to, "
            "and close any program that has its files open."
        ) from error


def _encoded(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _real(path: Path) -> Path:
    # Unlike Path.resolve, this does not raise on a loop of links.
    return Path(os.path.realpath(path))


def _resolved(inputs: Iterable[str | Path]) -> set[Path]:
    return {_real(Path(path).expanduser()) for path in inputs}
