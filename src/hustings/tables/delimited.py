"""Text with a separator between its cells."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.csv

from hustings.errors import InputError
from hustings.tables import limits
from hustings.tables.grid import Grid

SEPARATORS = "\t;,|"
SAMPLE_LENGTH = 200_000
SAMPLE_ROWS = 200


def not_a_table(name: str) -> InputError:
    return InputError(
        f"{name} is not a table that can be read. Save it as CSV (UTF-8), Excel, Parquet, "
        "JSON records or an HTML page."
    )


def read_delimited(name: str, text: str) -> Grid:
    sample = text[:SAMPLE_LENGTH]
    if "\0" in sample[:16] or sample.count("\0") > len(sample) / 100:
        raise not_a_table(name)
    separator, width = _separator(sample)
    if separator == " ":
        return _read_spaced(name, text)
    limits.check_shape(name, 0, width)
    grid = _parse(name, text, separator, width)
    last = next((cell for column in reversed(grid.columns) if (cell := column[-1].as_py())), "")
    if "\n" in last and text.count('"') % 2:
        raise _unclosed_quote(name, len(grid))
    return grid


def _separator(sample: str) -> tuple[str, int]:
    """The separator that gives most rows the same number of cells, and that number."""
    best, best_score = (",", 1), (0.0, 0)
    lines = [line[:20_000] for line in islice(io.StringIO(sample, newline=None), SAMPLE_ROWS)]
    for separator in SEPARATORS:
        widths = Counter(len(next(csv.reader([line], delimiter=separator), [])) for line in lines)
        usual = max(widths, key=lambda width: (width > 1, widths[width], width), default=1)
        # Rows may lack their last cells, so any that the separator splits count for something.
        split = sum(rows for width, rows in widths.items() if width > 1)
        score = (widths[usual] + split / 2, usual)
        if usual > 1 and score > best_score:
            best, best_score = (separator, usual), score
    words = Counter(len(_words(line)) for line in lines if line.strip())
    if best[1] == 1 and words:
        usual, rows = words.most_common(1)[0]
        if usual > 1 and rows > max(1, 0.8 * words.total()):
            return " ", usual
    return best


def _words(line: str) -> list[str]:
    found = islice(re.finditer(r'"[^"]*"|\S+', line), limits.MAX_COLUMNS + 1)
    return [word[0].strip('"') for word in found]


def _read_spaced(name: str, text: str) -> Grid:
    limits.check_shape(name, max(text.count("\n"), text.count("\r")), 1)
    lines, rows = text.splitlines(), []
    for line in lines:
        rows.append(_words(line))
        limits.check_shape(name, len(lines), len(rows[-1]))
    return replace(Grid.from_rows(name, rows), widths=np.array(list(map(len, rows))))


def _parse(name: str, text: str, separator: str, width: int) -> Grid:
    """Arrow reads the rows of the usual width; titles and other ragged rows are put back."""
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip" if len(ragged) <= limits.MAX_ROWS else "error"

    names = [str(index) for index in range(width)]
    batches, rows = [], 0
    try:
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ):
            batches.append(batch)
            rows += len(batch)
            limits.check_shape(name, rows + len(ragged), width)
    except pa.ArrowException as error:
        limits.check_shape(name, rows + len(ragged), width)
        raise InputError(
            f"{name} cannot be read past row {rows + len(ragged):,}: a row is megabytes long, or a "
            "quotation mark is never closed. Mend it, or save the file again as CSV (UTF-8)."
        ) from error
    columns = [
        pa.chunked_array([batch[index] for batch in batches], pa.string()) for index in range(width)
    ]
    grid = Grid(name, columns, separator=separator, widths=np.full(rows, width))
    return _with_ragged(grid, ragged) if ragged else grid


def _with_ragged(grid: Grid, ragged: dict[int, str]) -> Grid:
    name, columns, separator = grid.name, grid.columns, grid.separator
    cells = []
    for number, text in ragged.items():
        if "\n" in text.rstrip() and text.count('"') % 2:
            raise _unclosed_quote(name, number)
        try:
            cells.append(next(csv.reader(io.StringIO(text, newline=None), delimiter=separator), []))
        except csv.Error as error:
            raise InputError(f"{name}, row {number}: a cell is too long. Shorten it.") from error
        limits.check_shape(name, len(grid) + len(ragged), len(cells[-1]))
    regular = len(columns[0])
    is_ragged = np.zeros(regular + len(cells), dtype=bool)
    is_ragged[np.array(list(ragged)) - 1] = True
    order = np.argsort(np.argsort(is_ragged, kind="stable"))
    merged = []
    for column, extra in zip_longest(columns, zip_longest(*cells, fillvalue="")):
        usual = [pa.repeat("", regular)] if column is None else column.chunks
        whole = pa.chunked_array([*usual, pa.array(extra or [""] * len(cells), pa.string())])
        merged.append(whole.take(order))
    widths = np.append(np.full(regular, len(columns)), list(map(len, cells)))
    return replace(grid, columns=merged, widths=widths[order])


def _unclosed_quote(name: str, row: int) -> InputError:
    return InputError(
        f"{name}, row {row}: a quotation mark is never closed. Close it or remove it."
    )
