"""A sheet of text cells, and one column of it."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from hustings.tables import limits


@dataclass(frozen=True)
class Column:
    """Cells stored as distinct texts and a code a row, so that each text is parsed once."""

    texts: list[str]
    codes: NDArray[np.int32]

    @classmethod
    def constant(cls, text: str, rows: int) -> Self:
        return cls([text], np.zeros(rows, dtype=np.int32))

    def __getitem__(self, position: int) -> str:
        return self.texts[int(self.codes[position])]

    def map(self, parse: Callable[[str], Any], dtype: DTypeLike = object) -> NDArray[Any]:
        """What `parse` makes of each row's cell."""
        values = np.fromiter(map(parse, self.texts), dtype=dtype, count=len(self.texts))
        return values[self.codes]

    def rewrite(self, change: Callable[[str], str]) -> "Column":
        """The column with `change` applied to each cell."""
        changed: dict[str, int] = {}
        codes = [changed.setdefault(change(text), len(changed)) for text in self.texts]
        return Column(list(changed), np.array(codes, dtype=np.int32)[self.codes])


@dataclass(frozen=True)
class Grid:
    """Every cell of one table as text, header and titles included. Position 0 is row 1.

    `headings` are the sheet's name, or the headings that a web page has above the table,
    outermost first. `separator` is that of a text file, and `widths` how many cells each of its
    rows was written with. In a workbook, a cell that shows `47%` stores 0.47.
    """

    name: str
    columns: Sequence[pa.ChunkedArray]
    headings: tuple[str, ...] = ()
    separator: str = ""
    widths: NDArray[np.intp] | None = None
    in_workbook: bool = False

    @classmethod
    def from_rows(
        cls, name: str, rows: Sequence[Sequence[str]], headings: tuple[str, ...] = ()
    ) -> Self:
        limits.check_shape(name, len(rows), max(map(len, rows), default=0))
        # One long text may fill many cells of a merged range.
        limits.check_size(name, sum(map(len, chain.from_iterable(rows))), unpacked=True)
        columns = zip_longest(*rows, fillvalue="")
        return cls(name, [pa.chunked_array([cells], pa.string()) for cells in columns], headings)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def row(self, position: int) -> list[str]:
        return [column[position].as_py().strip() for column in self.columns]

    def column(self, index: int, positions: NDArray[np.intp]) -> Column:
        """The cells of one column at ascending `positions`."""
        if not len(positions):
            return Column([], np.zeros(0, dtype=np.int32))
        stretch = self.columns[index][positions[0] : positions[-1] + 1]
        cells = pc.utf8_trim_whitespace(stretch.take(positions - positions[0]))
        coded = cells.combine_chunks().dictionary_encode()
        texts = coded.dictionary.to_numpy(zero_copy_only=False).tolist()
        return Column(texts, coded.indices.to_numpy())

    def filled(self) -> NDArray[np.intp]:
        """How many cells of each row hold something."""
        counts = np.zeros(len(self), dtype=np.intp)
        for column in self.columns:
            counts += pc.not_equal(pc.utf8_trim_whitespace(column), "").to_numpy()
        return counts


def cell_text(value: object) -> str:
    """A typed cell as text that reads back as the same value.

    >>> [cell_text(value) for value in (800.0, 0.47, None, dt.datetime(2016, 11, 8, 9, 30))]
    ['800', '0.47', '', '2016-11-08']
    """
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if isinstance(value, dt.date):
        return value.isoformat()[:10]
    return str(value).encode(errors="replace").decode()
