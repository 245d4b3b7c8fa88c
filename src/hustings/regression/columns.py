"""A user's table to clean numbers and categories, or to a message about the cell at fault."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_complex_dtype, is_list_like, is_numeric_dtype

from hustings.errors import InputError, did_you_mean
from hustings.regression.arrays import Floats, Integers
from hustings.wording import count

ISO_DATE = r"\d{4}[-/]\d\d?[-/]\d\d?([T ]\d.*)?"
OTHER_DATE = (
    r"\d\d?[-/.]\d\d?[-/.](\d\d){1,2}( \d.*)?"
    r"|(\d\d?[- ][A-Za-z]{3,9}\.?|[A-Za-z]{3,9}\.? \d\d?,?)[- ](19|20)\d\d"
)


class Categories(NamedTuple):
    codes: Integers
    levels: list[str]


def as_frame(data: Any) -> pd.DataFrame:
    """A pandas frame with text for column names, from pandas, polars, Arrow or a dictionary."""
    if isinstance(data, dict):
        lengths = {name: len(cells) for name, cells in data.items() if is_list_like(cells)}
        if len(set(lengths.values())) > 1:
            sizes = ", ".join(f"{name!r} has {length:,}" for name, length in lengths.items())
            raise InputError(f"The columns differ in length: {sizes}. Give each as many values.")
        data = pd.DataFrame(data if lengths or not data else [data])
    elif hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"data must be a data frame, not {type(data).__name__}.")
    if data.empty:
        raise InputError("The table has no rows.")
    return data.rename(columns=str)


def rows(data: "pd.DataFrame | pd.Series[Any]", where: NDArray[np.bool_]) -> str:
    """Some rows by their index labels: 'row 7', or '9 rows (3, 4, 7, 8, 9, ...)'."""
    labels = data.index[where]
    if len(labels) == 1:
        return f"row {labels[0]}"
    shown = ", ".join(map(str, labels[:5])) + (", ..." if len(labels) > 5 else "")
    return f"{count(len(labels), 'row')} ({shown})"


def complete_rows(
    data: pd.DataFrame, columns: Sequence[str], *, drop: bool = False, remedy: str = "Fill them in."
) -> pd.DataFrame:
    """The rows with a value in all of `columns`. Others are an error unless `drop` is set."""
    gaps = {}
    for name in columns:
        if name not in data.columns:
            raise InputError(f"There is no column {name!r}.{did_you_mean(name, data.columns)}")
        if (data.columns == name).sum() > 1:
            raise InputError(f"Two columns are named {name!r}. Rename one.")
        missing = data[name].isna().to_numpy()
        if not is_numeric_dtype(data[name]):
            missing = missing | (data[name].astype(str).str.strip() == "").to_numpy()
        if missing.any():
            gaps[name] = missing
    if not gaps:
        return data
    incomplete = np.any(list(gaps.values()), axis=0)
    found = "; ".join(f"column {name!r}, {rows(data, where)}" for name, where in gaps.items())
    if incomplete.all() and drop:
        raise InputError(f"No row is complete. Values are missing in {found}. Fill them in.")
    if not drop:
        raise InputError(f"Values are missing in {found}. {remedy}")
    return data.iloc[np.flatnonzero(~incomplete)]


def _holds_dates(column: "pd.Series[Any]") -> bool:
    if is_numeric_dtype(column):
        return False
    cells = column.astype(str).str.strip()
    return bool(cells.str.fullmatch(f"{ISO_DATE}|{OTHER_DATE}").mean() >= 0.5)


def days(column: "pd.Series[Any]") -> Floats:
    """Dates as days since 1970. Only year first is read, so day and month cannot be confused."""
    cells = column.astype(str).str.strip()
    year_first = cells.where(cells.str.fullmatch(rf"{ISO_DATE}|\d{{8}}"))
    dates = pd.to_datetime(year_first, format="ISO8601", errors="coerce", utc=True)
    if (unread := dates.isna().to_numpy()).any():
        raise InputError(
            f"Column {column.name!r} must hold dates written as 2016-11-08, but has "
            f"{cells[unread].iloc[0][:40]!r} in {rows(column, unread)}. Write them year first."
        )
    elapsed = (dates - pd.Timestamp("1970-01-01", tz="UTC")) / pd.Timedelta(days=1)
    return np.asarray(elapsed, dtype=float)


def holds_categories(column: "pd.Series[Any]") -> bool:
    """Whether a predictor is categories. One stray word must not turn numbers into categories."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    if is_numeric_dtype(column) or column.dtype.kind == "m" or _holds_dates(column):
        return False
    looks_numeric = column.astype(str).str.fullmatch(r"\s*[-+−$€£]?[\d.,\s]*\d\s*%?\s*")
    return bool((looks_numeric | pd.to_numeric(column, errors="coerce").notna()).mean() < 0.5)


def numbers(column: "pd.Series[Any]") -> Floats:
    if _holds_dates(column):
        raise InputError(
            f"Column {column.name!r} holds dates. Write days({column.name}) for a trend over time, "
            f"or C({column.name}) for an effect of each date."
        )
    if column.dtype.kind == "m" or is_complex_dtype(column):
        raise InputError(
            f"Column {column.name!r} holds {column.dtype}, not plain numbers. Convert it, "
            f"or write C({column.name}) to treat it as categories."
        )
    cells = column if is_numeric_dtype(column) else column.astype(object)
    values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    text = np.isnan(values)
    if text.any():
        raise InputError(
            f"Column {column.name!r} must hold numbers, but has text such as "
            f"{str(column[text].iloc[0])[:40]!r} in {rows(column, text)}. Correct it, or, for a "
            f"predictor that is categories, write C({column.name})."
        )
    return values


def categories(column: "pd.Series[Any]") -> Categories:
    """Codes and labels in sorted order, or in a categorical column's own order."""
    codes, values = pd.factorize(column, sort=True)
    merged, levels = pd.factorize(np.array([_label(value) for value in values], dtype=object))
    if not isinstance(column.dtype, pd.CategoricalDtype):
        check_spellings(str(column.name), levels)
    return Categories(merged[codes], list(levels))


def _label(value: object) -> str:
    """The same text for 1992, 1992.0 and '1992 ', since files differ in which they give."""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return " ".join(unicodedata.normalize("NFC", str(value)).split()).removesuffix(" 00:00:00")


def check_spellings(name: str, levels: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for level in levels:
        key = unicodedata.normalize("NFKC", level).casefold().removesuffix(".")
        if seen.setdefault(key, level) != level:
            raise InputError(
                f"{name!r} has both {seen[key]!r} and {level!r}. Spell them alike if "
                "they are the same, or rename one if they are not."
            )
