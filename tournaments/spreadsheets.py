"""CSV files that a spreadsheet reads as they were meant."""

import csv
import io
from collections.abc import Iterable

from aig.core.text import printable


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """With the byte order mark, which a spreadsheet needs to read accents."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return "\ufeff" + text.getvalue()


def as_cell(name: str) -> str:
    """A cell that a spreadsheet takes for neither a formula nor a number."""
    name = printable(name)
    start = name.lstrip()[:1]
    return f"'{name}" if start in ("=", "+", "-", "@") or start.isdigit() else name
