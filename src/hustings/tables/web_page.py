"""The tables of a saved web page."""

import re

from lxml import etree

from hustings.errors import InputError
from hustings.tables import limits
from hustings.tables.grid import Grid

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BREAKS = frozenset(["br", "p", "div", "li", "hr"])
UNSEEN_TAGS = frozenset(["script", "style", "sup", "table"])
UNSEEN = re.compile(r"display:\s*none|\b(sortkey|reference|mw-editsection|mobile_pollster_name)\b")


def read_web_page(name: str, text: str) -> list[Grid]:
    """One grid a table, with spanned cells filled in and footnote marks left off."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    # Rows copied from a browser's inspector come without their table.
    bare_rows = re.match(r"\s*<(tr|thead|tbody)\b", text, re.IGNORECASE)
    page = etree.fromstring((f"<table>{text}" if bare_rows else text).encode(), parser)
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise InputError(f"{name} is nested too deeply to read whole. Save the table by itself.")
    above: dict[str, str] = {}
    tables = []
    cells = 0
    for element in page.iter("table", *HEADINGS) if page is not None else ():
        tag = str(element.tag)
        if tag != "table":
            above = {level: words for level, words in above.items() if level < tag}
            above[tag] = _text(element)
            continue
        caption = [_text(caption) for caption in element.findall("caption")]
        rows = _rows(name, element, cells)
        cells += len(rows) * max(map(len, rows), default=0)
        tables.append((rows, (*above.values(), *caption)))
        limits.check_tables(name, len(tables))
    if not tables:
        raise InputError(
            f"{name} is a web page with no table in it. Give the address of the data file itself, "
            "or save the page from a browser once the table shows."
        )
    return [
        Grid.from_rows(name if len(tables) == 1 else f"{name}, table {number}", rows, headings)
        for number, (rows, headings) in enumerate(tables, start=1)
    ]


def _rows(name: str, table: etree._Element, cells_so_far: int) -> list[list[str]]:
    lines = table.xpath("tr | thead/tr | tbody/tr | tfoot/tr")
    limits.check_shape(name, len(lines), 0)
    rows = []
    hanging: dict[int, tuple[str, int]] = {}
    for number, line in enumerate(lines):
        row = {index: text for index, (text, last) in hanging.items() if last >= number}
        index = 0
        for cell in line.iterchildren("td", "th"):
            while index in row:
                index += 1
            text, height = _text(cell) or _pictured(cell), _span(cell, "rowspan")
            # Authors write colspan="999" for "the rest of the row".
            for _ in range(min(_span(cell, "colspan"), 100)):
                row[index] = text
                if height > 1:
                    hanging[index] = (text, number + height - 1)
                index += 1
            limits.check_shape(name, len(lines), index)
            limits.check_cells(name, cells_so_far + len(lines) * index)
        rows.append([row.get(index, "") for index in range(max(row, default=-1) + 1)])
    return rows


def _span(cell: etree._Element, attribute: str) -> int:
    digits = re.match(r"\s*([0-9]{1,7})", cell.get(attribute, ""))
    return max(1, int(digits[1])) if digits else 1


def _pictured(cell: etree._Element) -> str:
    """What a header's picture stands for, such as a party's logo."""
    names = cell.xpath("self::th//img/@alt[. != '']") or cell.xpath("self::th//a[.//img]/@title")
    return " ".join(str(names[0]).split()) if names else ""


def _text(element: etree._Element) -> str:
    return " ".join(_seen(element).split())


def _seen(element: etree._Element) -> str:
    parts = [element.text or ""]
    for child in element:
        marks = f"{child.get('class', '')} {child.get('style', '')}"
        if child.tag not in UNSEEN_TAGS and not UNSEEN.search(marks):
            parts.append(f" {_seen(child)} " if child.tag in BREAKS else _seen(child))
        parts.append(child.tail or "")
    return "".join(parts)
