"""The public files and tables, each pinned, and getting them onto this machine."""

from hustings.catalogue.files import catalogue, checksum, path
from hustings.catalogue.tables import load

__all__ = ["catalogue", "checksum", "load", "path"]
