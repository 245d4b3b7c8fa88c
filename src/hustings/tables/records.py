"""Tables whose columns have names and types: data frames, Parquet, R's files and JSON."""

import io
import json
import warnings
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hustings.errors import InputError
from hustings.tables import limits
from hustings.tables.grid import Grid, cell_text


def as_pandas(name: str, frame: Any) -> pd.DataFrame:
    """A pandas frame from any frame that speaks Arrow, with a named index as columns."""
    if not isinstance(frame, pd.DataFrame):
        if not hasattr(frame, "__arrow_c_stream__"):
            raise InputError(
                f"Cannot read a table from a {type(frame).__name__}. Give a path, a URL, an open "
                "file, or a pandas, polars or Arrow frame."
            )
        frame = pa.table(frame).to_pandas()
    limits.check_shape(name, *frame.shape)
    named = [level for level in frame.index.names if level is not None and level not in frame]
    result: pd.DataFrame = frame.reset_index(named) if named else frame
    return result


def frame_grid(name: str, frame: pd.DataFrame) -> Grid:
    """The frame as a spreadsheet would show it, with the header in row 1."""
    columns = []
    for label, cells in frame.items():
        header = " ".join(map(str, label)) if isinstance(label, tuple) else str(label)
        try:
            codes, values = pd.factorize(cells)
        except (TypeError, pa.ArrowException):  # Lists and dictionaries cannot be hashed.
            codes, values = pd.factorize(cells.map(str))
        if values.dtype == np.float32:  # Widened directly, 47.1 would become 47.099998.
            values = values.astype(str)
        texts = pa.array([*map(cell_text, values.tolist()), ""], pa.string())
        columns.append(pa.chunked_array([[cell_text(header)], texts.take(codes % len(texts))]))
    return Grid(name, columns)


def read_parquet(name: str, data: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        about = pyarrow.parquet.read_metadata(pa.BufferReader(data))
        limits.check_shape(name, about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        limits.check_size(name, sum(group.total_byte_size for group in groups), unpacked=True)
        batches, size = [], 0
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        for batch in file.iter_batches(batch_size=1024):
            batches.append(batch)
            size += batch.nbytes - 8 * batch.num_rows * batch.num_columns
            limits.check_size(name, size, unpacked=True)
        return as_pandas(name, pa.Table.from_batches(batches, file.schema_arrow).to_pandas())
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is a damaged Parquet file. Fetch or save it again.") from error


def read_r_data(name: str, data: bytes) -> pd.DataFrame:
    """The largest data frame in an `.rda` or `.rds` file."""
    import rdata

    classes = {**rdata.conversion.DEFAULT_CLASS_MAP}
    classes["Date"] = lambda days, _: pd.to_datetime(np.ma.filled(days * 1.0, np.nan), unit="D")
    classes["POSIXct"] = lambda seconds, _: pd.to_datetime(seconds, unit="s")
    is_workspace = data.startswith(b"RD")
    try:
        with warnings.catch_warnings(action="ignore"):
            read = rdata.read_rda if is_workspace else rdata.read_rds
            found = read(io.BytesIO(data), constructor_dict=classes)
    except Exception as error:  # The library has no errors of its own.
        raise InputError(f"{name} is R data that cannot be read. Save it as CSV.") from error
    objects = found.values() if is_workspace else [found]
    if not (frames := [each for each in objects if isinstance(each, pd.DataFrame)]):
        raise InputError(f"{name} holds no data frame. Save one in it, or write that as CSV.")
    return as_pandas(name, max(frames, key=lambda frame: frame.size).rename(columns=str))


def read_json(name: str, text: str, *, unnest: bool) -> Grid:
    """Records: objects in a list, under their ids or one a line, or an object that holds those.

    With `unnest`, a record that holds a list of records gives a row for each of those. Where like
    lists go by several names, as two rounds may, the name is the row's `stage`.
    """
    limits.check_json(name, text)
    try:
        records = _records(_load(text))
        limits.check_shape(name, len(records), max(map(len, records), default=0))
        records = _unnested(name, records) if unnest else records
        rows = [_flatten(record) for record in records]
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{name} is not valid JSON: {error}. Mend it there.") from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply. Give a flat list of records.") from error
    if not rows:
        raise InputError(f'{name} holds no records. Give a list such as [{{"column": 1}}].')
    header = list(dict.fromkeys(key for row in rows for key in row))
    limits.check_shape(name, len(rows), len(header))
    cells = [[row.get(key, "") for key in header] for row in rows]
    return Grid.from_rows(name, [list(map(cell_text, header)), *cells])


def _load(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        return [json.loads(line) for line in text.split("\n") if line.strip()]


def _records(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return value if all(isinstance(item, dict) for item in value) else []
    if not isinstance(value, dict) or not value:
        return []
    lists = (_records(item) for item in value.values() if isinstance(item, list))
    return next(filter(None, lists), []) or next(
        filter(None, map(_by_id, [value, *value.values()])), [value]
    )


def _by_id(value: Any) -> list[dict[str, Any]]:
    """The values of an object, if they are two or more objects with a field in common."""
    items = list(value.values()) if isinstance(value, dict) else []
    are_objects = len(items) > 1 and all(isinstance(item, dict) for item in items)
    return items if are_objects and set(items[0]).intersection(*items) else []


def _unnested(name: str, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    sizes: Counter[str] = Counter()
    fields: dict[str, set[str]] = {}
    for record in records:
        for key, value in record.items():
            if isinstance(value, list) and _records(value):
                sizes[key] += len(value)
                fields.setdefault(key, set(value[0]))
    usual = fields[sizes.most_common(1)[0][0]] if sizes else set()
    keys = {key for key in sizes if len(fields[key] & usual) > len(usual) / 2}
    if (size := sum(sizes[key] for key in keys)) < len(records):
        return records
    rows, length = [], 0
    for record in records:
        outer = _flatten({field: v for field, v in record.items() if not isinstance(v, list)})
        inner = [
            each | ({"stage": key} if len(keys) > 1 else {})
            for key, value in record.items()
            if key in keys
            for each in _records(value)
        ] or [{}]
        length += len(inner) * sum(map(len, outer.values()))
        limits.check_shape(name, size, len(outer))
        limits.check_size(name, length, unpacked=True)
        rows += [each | outer for each in inner]
    return rows


def _flatten(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat.update(_flatten(value, f"{prefix}{key}."))
        else:
            flat[prefix + key] = cell_text(value)
    return flat
