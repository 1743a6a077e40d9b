"""Why something does not compile, and where."""

import linecache
from pathlib import Path
from typing import NamedTuple

from aig.core.errors import AigError


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        source = linecache.getline(self.file, self.line).strip()
        return f"{Path(self.file).name}, line {self.line}" + (source and f" (`{source}`)")


class CannotCompile(AigError):
    """Code that only Python can run. The message has two lines: the cause, and what to do."""

    def __init__(self, problem: str, advice: str, place: Place | None = None) -> None:
        super().__init__(problem, advice, place)
        self.problem, self.advice, self.place = problem, advice, place

    def __str__(self) -> str:
        where = f"{self.place}: " if self.place else ""
        return f"{where}{self.problem}.\n{self.advice}"


class Unreachable(Exception):
    """The path that was being translated has ended, as at a `return` or an error."""
