"""Tables as CSV in which text stays text."""

import pandas as pd

# A spreadsheet runs a cell that starts like this as a formula.
FORMULA_START = r"[=+\-@\t\r]"


def csv_text(table: pd.DataFrame) -> str:
    """A table as CSV, with an apostrophe before any text that a spreadsheet would run."""

    def defuse(cells: "pd.Series[str]") -> "pd.Series[str]":
        return cells.astype("string").str.replace(f"^('*{FORMULA_START})", r"'\1", regex=True)

    safe = table.copy()
    for name in table.select_dtypes(include=["object", "string", "category"]):
        safe[name] = defuse(table[name])
    header = list(defuse(pd.Series(table.columns)))
    return safe.to_csv(index=False, header=header, lineterminator="\n")
