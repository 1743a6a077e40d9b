"""What an agent may use, and what it did besides playing."""

from collections.abc import Callable
from typing import TextIO

import attrs

from aig.core.options import require_between

MAX_OUTPUT = 20_000
"""The characters that are kept of what one agent prints in one match."""
OUTPUT_CUT = "\n[further output was dropped]\n"
MAX_FOOTPRINT = 1_000


@attrs.frozen
class Limits:
    """What an isolated agent may use. Times are seconds of its own CPU time."""

    load: float = 10.0
    """To import its file, and again to run `__init__` and `on_start`."""
    clock: float = 2.0
    """The bank with which it starts each match."""
    increment: float = 0.005
    """Added to the bank for each decision."""
    memory: float = 1024
    """In MiB."""

    def __attrs_post_init__(self) -> None:
        require_between("The time to load", self.load, 0.001, 1_000_000)
        require_between("The clock", self.clock, 0, 1_000_000)
        require_between("The increment", self.increment, 0, 1_000_000)
        require_between("The memory limit", self.memory, 64, 1_000_000_000)

    @property
    def sleep(self) -> float:
        """The bank of real time that it may spend asleep or blocked: 5 s with the usual clock."""
        return max(min(2.5 * self.clock, self.clock + 3), 0.25)


DEFAULT_LIMITS = Limits()


@attrs.define
class Conduct:
    """How one agent behaved in one match. Only code from files is followed in this way."""

    output: list[tuple[int, str]] = attrs.Factory(list)
    """What it printed, by frame."""
    seconds: float = 0.0
    """The CPU time of all its decisions."""
    slowest: float = 0.0
    slowest_frame: int = 0
    _printed: int = attrs.field(default=0, init=False, eq=False, repr=False)

    @property
    def is_full(self) -> bool:
        return self._printed > MAX_OUTPUT

    def note_output(self, frame: int, text: str) -> None:
        if self.is_full or not text:
            return
        room = MAX_OUTPUT - self._printed
        self._printed += len(text)
        if self.is_full:
            text = text[:room] + OUTPUT_CUT
        if self.output and self.output[-1][0] == frame:
            text = self.output.pop()[1] + text
        self.output.append((frame, text))

    def note_decision(self, frame: int, seconds: float) -> None:
        self.seconds += seconds
        if seconds > self.slowest:
            self.slowest, self.slowest_frame = seconds, frame


@attrs.define
class Footprint:
    """The files beside its code that a submission has opened, which tell its data from its logs."""

    read: set[str] = attrs.Factory(set)
    written: set[str] = attrs.Factory(set)

    def note(self, name: str, writes: bool) -> None:
        files = self.written if writes else self.read
        if len(files) < MAX_FOOTPRINT:
            files.add(name)


class Tap:
    """A `sys.stdout` that hands what is written to a function, as well as to the real stream."""

    def __init__(self, listener: Callable[[str], None], echo: TextIO) -> None:
        self._listener = listener
        self._echo = echo

    def write(self, text: str) -> int:
        self._echo.write(text)
        self._listener(text)
        return len(text)

    def __getattr__(self, name: str) -> object:
        return getattr(self._echo, name)
