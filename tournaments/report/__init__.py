"""A tournament as one page that works offline: `report.html`."""

from aig.tournaments.report.page import write_report

__all__ = ["write_report"]
