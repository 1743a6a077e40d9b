"""A tournament as one page that works offline: `report.html`."""

from aig.tournaments.report.page import FILE_NAME, write_report

__all__ = ["FILE_NAME", "write_report"]
