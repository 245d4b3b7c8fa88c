"""A public workbook's first sheet."""

from pathlib import Path

import pandas as pd
from python_calamine import CalamineWorkbook


def first_sheet(file: Path, *, header: bool = True) -> pd.DataFrame:
    """Empty cells are missing. Without a `header` row, the columns are numbered."""
    with CalamineWorkbook.from_path(file) as book:
        rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python(skip_empty_area=False)
    table = pd.DataFrame(rows[1:], columns=rows[0]) if header else pd.DataFrame(rows)
    return table.where(table != "").infer_objects()
