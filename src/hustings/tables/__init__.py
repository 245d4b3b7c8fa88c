"""Files, URLs, standard input and data frames as grids of cells."""

from hustings.tables.faults import EXTRA_CELLS, error_fault, has_extra_cells, is_error
from hustings.tables.grid import Column, Grid
from hustings.tables.headers import ColumnRoles
from hustings.tables.sources import Source, read_grids, source_name
from hustings.tables.typed import Table, read_frame, read_table

__all__ = [
    "EXTRA_CELLS",
    "Column",
    "ColumnRoles",
    "Grid",
    "Source",
    "Table",
    "error_fault",
    "has_extra_cells",
    "is_error",
    "read_frame",
    "read_grids",
    "read_table",
    "source_name",
]
