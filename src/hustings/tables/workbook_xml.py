"""What the XML of a workbook says about its cells, and calamine does not pass on.

That is which cells show as percentages and which formulas were never calculated, and in
OpenDocument also error values and merged cells. Each sheet is measured on the way, since calamine
allocates all the space up to the farthest cell.
"""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import product
from xml.parsers import expat

from hustings.tables import limits
from hustings.tables.faults import UNCALCULATED, is_error

Place = tuple[int, int]
Attributes = dict[str, str]

BUILT_IN_PERCENT = ("9", "10")
# In a number format, a percent sign that is quoted or escaped does not multiply by 100.
LITERAL = re.compile(r'"[^"]*"|[\\_*].')


@dataclass
class CellDetails:
    """One sheet's details, by row and column from 0. `rows` and `columns` are its extent."""

    percent: list[Place] = field(default_factory=list)
    errors: dict[Place, str] = field(default_factory=dict)
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    rows: int = 0
    columns: int = 0


class _Sheets(dict[str, CellDetails]):
    """The sheets by title, with the cells and text of them all kept within the limits."""

    def __init__(self, name: str) -> None:
        self.name, self.cells, self.length = name, 0, 0

    def measure(self, sheet: CellDetails, rows: int, columns: int, length: int) -> None:
        if rows > sheet.rows or columns > sheet.columns:
            self.cells -= sheet.rows * sheet.columns
            sheet.rows, sheet.columns = max(rows, sheet.rows), max(columns, sheet.columns)
            self.cells += sheet.rows * sheet.columns
            limits.check_shape(self.name, sheet.rows, sheet.columns)
            limits.check_cells(self.name, self.cells)
        if length:
            self.length += length
            limits.check_size(self.name, self.length, unpacked=True)


def excel_details(name: str, archive: zipfile.ZipFile) -> dict[str, CellDetails]:
    """The details of each sheet of an .xlsx file, by title."""
    sheets = _Sheets(name)
    book = list(_events(archive, "xl/workbook.xml"))
    links = _events(archive, "xl/_rels/workbook.xml.rels")
    targets = {link.get("Id"): link.get("Target", "") for _, link, _ in links}
    # Programs that cannot calculate store 0 for each formula, and ask the spreadsheet to do it.
    stale = any(about.get("fullCalcOnLoad") in ("1", "true") for _, about, _ in book)
    lengths, percent = _string_lengths(archive), _percent_styles(archive)
    titles = {
        about["name"]: targets.get(about.get("id"), "") for tag, about, _ in book if tag == "sheet"
    }
    limits.check_tables(name, len(titles))
    for title, target in titles.items():
        sheet = sheets[title] = CellDetails()
        member = "xl/" + target.removeprefix("/").removeprefix("xl/")
        for (row, column), cell, parts in _excel_cells(archive, member):
            value = parts.get("v")
            shared = lengths[int(value)] if value and cell.get("t") == "s" else 0
            sheets.measure(sheet, row + 1, column + 1, shared)
            stored = value or "is" in parts or (value == "" and cell.get("t") == "str")
            if "f" in parts and (not stored or (stale and value == "0")):
                sheet.errors[row, column] = UNCALCULATED
            elif cell.get("s") in percent:
                sheet.percent.append((row, column))
    return sheets


def _percent_styles(archive: zipfile.ZipFile) -> set[str]:
    formats, styles = set(BUILT_IN_PERCENT), []
    for tag, about, _ in _events(archive, "xl/styles.xml"):
        if tag == "numFmt" and "%" in LITERAL.sub("", about.get("formatCode", "")):
            formats.add(about["numFmtId"])
        elif tag == "xf":
            styles.append(about.get("numFmtId"))
        elif tag == "cellXfs":  # Those before it are not the styles of cells.
            styles.clear()
        elif tag == "/cellXfs":
            break
    return {str(index) for index, style in enumerate(styles) if style in formats}


def _string_lengths(archive: zipfile.ZipFile) -> list[int]:
    lengths = []
    for tag, _, text in _events(archive, "xl/sharedStrings.xml"):
        if tag == "si":
            lengths.append(0)
        elif tag == "/t":
            lengths[-1] += len(text)
    return lengths


def _excel_cells(
    archive: zipfile.ZipFile, member: str
) -> Iterator[tuple[Place, Attributes, dict[str, str]]]:
    """The place, attributes and children's texts of each cell that is not empty."""
    row, column = 0, -1
    cell: Attributes = {}
    parts: dict[str, str] = {}
    for tag, about, text in _events(archive, member):
        if tag == "c":
            cell, parts, column = about, {}, column + 1
            if letters := cell.get("r", "").rstrip("0123456789"):
                row, column = int(cell["r"][len(letters) :]), _column_index(letters)
        elif tag in ("/v", "/f", "/is"):
            parts[tag[1:]] = text
        elif tag == "/c" and parts:
            yield (row - 1, column), cell, parts
        elif tag == "row":
            row, column = int(about.get("r", row + 1)), -1


@cache
def _column_index(letters: str) -> int:
    places = enumerate(reversed(letters.upper()))
    return sum((ord(letter) - 64) * 26**place for place, letter in places) - 1


def opendocument_details(name: str, archive: zipfile.ZipFile) -> dict[str, CellDetails]:
    """The details of each sheet of an .ods file, by title."""
    sheets, sheet = _Sheets(name), CellDetails()
    rows = columns = range(0)
    cell: Attributes = {}
    shown = None
    for tag, about, text in _events(archive, "content.xml"):
        if tag == "table":
            sheet = sheets[about.get("name", "")] = CellDetails()
            rows = range(0)
            limits.check_tables(name, len(sheets))
        elif tag == "table-row":
            rows, columns = _following(rows, about.get("number-rows-repeated")), range(0)
        elif tag in ("table-cell", "covered-table-cell"):
            cell, shown = about, None
            columns = _following(columns, about.get("number-columns-repeated"))
        elif tag == "/p":
            shown = text
        elif tag.endswith("table-cell") and ("value-type" in cell or "formula" in cell):
            length = len(shown or "") * len(rows) * len(columns)
            sheets.measure(sheet, rows.stop, columns.stop, length)
            _note_cell(sheet, rows, columns, cell, shown)
    return sheets


def _following(last: range, repeats: str | None) -> range:
    return range(last.stop, last.stop + int(repeats or 1))


def _note_cell(
    sheet: CellDetails, rows: range, columns: range, about: Attributes, shown: str | None
) -> None:
    if "formula" in about and shown is None and "value-type" not in about:
        shown = UNCALCULATED
    if "formula" in about and shown and is_error(shown):
        sheet.errors |= dict.fromkeys(product(rows, columns), shown)
    elif about.get("value-type") == "percentage":
        sheet.percent += product(rows, columns)
    down, across = (int(about.get(f"number-{way}-spanned", 1)) - 1 for way in ("rows", "columns"))
    if down or across:
        sheet.merged.append(
            ((rows.start, columns.start), (rows.start + down, columns.start + across))
        )


def _events(archive: zipfile.ZipFile, member: str) -> Iterator[tuple[str, Attributes, str]]:
    """Each start tag with its attributes, and each end tag, as `/tag`, with the text before it.

    Names are without their prefixes. No tree is built, so memory does not grow with the file.
    """
    if member not in archive.namelist():
        return
    events: list[tuple[str, Attributes, str]] = []
    texts: list[str] = []

    def start(tag: str, attributes: Attributes) -> None:
        if ":" in "".join(attributes):
            attributes = {_local(key): value for key, value in attributes.items()}
        events.append((_local(tag), attributes, ""))
        texts.clear()

    def end(tag: str) -> None:
        events.append(("/" + _local(tag), {}, "".join(texts)))

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = texts.append
    with archive.open(member) as stream:
        while block := stream.read(1 << 16):
            parser.Parse(block)
            yield from events
            events.clear()
    parser.Parse(b"", True)
    yield from events


@lru_cache
def _local(name: str) -> str:
    return name.rpartition(":")[2]
