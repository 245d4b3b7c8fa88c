"""Writing results, so that no run harms a user's files and text stays text."""

from hustings.output.files import check_folder, write_file, write_files
from hustings.output.spreadsheets import csv_text

__all__ = ["check_folder", "csv_text", "write_file", "write_files"]
