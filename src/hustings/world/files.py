"""Opening the public files of this package's catalogue."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from hustings.catalogue import files

FOLDER = "world"


def path(name: str) -> Path:
    return files.path(f"{FOLDER}/{name}")


def unpinned(name: str) -> Path | None:
    """A file that has no public copy to download, if the `HUSTINGS_DATA` folder holds it."""
    folder = os.environ.get("HUSTINGS_DATA")
    file = Path(folder or "").expanduser() / FOLDER / name
    return file if folder and file.is_file() else None


def read_csv(name: str, **options: Any) -> pd.DataFrame:
    table: pd.DataFrame = pd.read_csv(path(name), **options)
    return table
