"""A forecast, a polling average or an election night as one web page that works offline."""

from hustings.report.assembly import page

__all__ = ["page"]
