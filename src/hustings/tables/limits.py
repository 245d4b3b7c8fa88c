"""How much is read before a file is refused."""

from hustings.errors import InputError

MAX_BYTES = 300_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 500
MAX_CELLS = 50_000_000
MAX_TABLES = 1_000
MAX_JSON_OBJECTS = 10_000_000
DOWNLOAD_SECONDS = 60.0


def check_size(name: str, size: int, *, unpacked: bool = False) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} is larger than the limit of {MAX_BYTES / 1e6:g} MB"
            f"{' when unpacked' if unpacked else ''}. Keep only the rows and columns that you need."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    _check(name, rows, MAX_ROWS, "rows")
    _check(name, columns, MAX_COLUMNS, "columns")
    check_cells(name, rows * columns)


def check_cells(name: str, cells: int) -> None:
    _check(name, cells, MAX_CELLS, "cells")


def check_tables(name: str, tables: int) -> None:
    _check(name, tables, MAX_TABLES, "tables")


def check_json(name: str, text: str) -> None:
    """Each object or list takes some twenty times its length in memory, so count them first."""
    _check(name, text.count("{") + text.count("["), MAX_JSON_OBJECTS, "objects and lists")


def _check(name: str, found: int, limit: int, what: str) -> None:
    if found > limit:
        raise InputError(
            f"{name} has more than the limit of {limit:,} {what}. Keep only those that you need."
        )
