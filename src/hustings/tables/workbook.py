"""Excel and OpenDocument workbooks."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from xml.parsers.expat import ExpatError

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from hustings.errors import InputError
from hustings.tables import limits
from hustings.tables.faults import is_error
from hustings.tables.grid import Grid, cell_text
from hustings.tables.workbook_xml import CellDetails, Place, excel_details, opendocument_details

DAMAGE = (
    CalamineError,
    ExpatError,
    zipfile.BadZipFile,
    zlib.error,
    OSError,
    EOFError,
    RuntimeError,
    LookupError,
    ValueError,
)


def read_workbook(name: str, data: bytes) -> list[Grid]:
    """One grid for each visible sheet, with merged cells filled in, `47%` and `#REF!` as shown."""
    try:
        details, opendocument = _details(name, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
        limits.check_tables(name, len(titles))
        sheets, cells = {}, 0
        for title in titles:
            sheet = book.get_sheet_by_name(title, load_merged_cells=not opendocument)
            about = details.get(title, CellDetails())
            if sheet.end is not None:
                limits.check_shape(name, sheet.end[0] + 1, sheet.end[1] + 1)
                cells += (sheet.end[0] + 1) * (sheet.end[1] + 1)
                limits.check_cells(name, cells)
                rows = _shown(sheet.to_python(skip_empty_area=False, preserve_errors=True), about)
                sheets[title] = _fill(
                    rows, about.merged if opendocument else sheet.merged_cell_ranges
                )
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(
            f"{name} cannot be opened as a workbook ({error}). "
            "Save it again, without a password, as .xlsx or CSV."
        ) from error
    return [
        replace(
            Grid.from_rows(name if len(sheets) == 1 else f"{name}, sheet {title}", rows, (title,)),
            in_workbook=True,
        )
        for title, rows in sheets.items()
    ]


def _details(name: str, data: bytes) -> tuple[dict[str, CellDetails], bool]:
    """The sheets' details, of which the binary formats give none, and whether it is an .ods."""
    if not data.startswith(b"PK"):
        return {}, False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        opendocument = "content.xml" in archive.namelist()
        return (opendocument_details if opendocument else excel_details)(
            name, archive
        ), opendocument


def _shown(values: Sequence[Sequence[Any]], details: CellDetails) -> list[list[str]]:
    rows = [list(map(_text, row)) for row in values]
    for row, column in details.percent:
        if (
            row < len(rows)
            and column < len(rows[row])
            and type(values[row][column]) in (int, float)
        ):
            rows[row][column] = f"{values[row][column] * 100:.15g}%"
    for (row, column), text in details.errors.items():
        # To calamine these cells are empty, so they may lie outside what it gives.
        rows += [[] for _ in range(row + 1 - len(rows))]
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = text
    return rows


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value if is_error(value.value) else "#ERROR!"
    return cell_text(value)


def _fill(rows: list[list[str]], merged: Sequence[tuple[Place, Place]]) -> list[list[str]]:
    room = sum(map(len, rows))
    for (top, left), (bottom, right) in merged:
        for row in rows[top : bottom + 1]:
            stop = min(right + 1, len(row))
            row[left:stop] = rows[top][left : left + 1] * (stop - left)
            room -= max(stop - left, 1)
        if room < 0:  # Only ranges that overlap can cover more than the sheet.
            break
    return rows
