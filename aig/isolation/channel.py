"""The interface between the match and an agent process."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from aig.core.events import Event
from aig.core.result import Fault, FaultKind, Forfeit, MatchResult
from aig.core.view import StateView

SILENCE: Any = object()
"""What `Channel.receive` gives while there is no answer."""


class Channel(ABC):
    """Carries one request at a time to an agent process, and its answer back.

    No method may block for more than a moment, whatever the process does: waiting, and deciding
    when to give up, is the supervisor's job. Nothing that the process sends can be trusted.
    """

    reports_stack: ClassVar[bool] = False
    """Whether the process answers SIGUSR1 with a fault that shows the lines it is running."""

    @abstractmethod
    def start(self, view: StateView[Any], seed: int, time_left: float) -> None:
        """Ask it to get ready for a match. `seed` is the agent's own."""

    @abstractmethod
    def decide(
        self, view: StateView[Any], events: Sequence[Event], time_left: float, since: float
    ) -> None:
        """Ask for a decision. The answer is a command in its packed form.

        `time_left` counts from when the process's own CPU clock read `since`.
        """

    @abstractmethod
    def end(self, events: Sequence[Event], result: MatchResult) -> None:
        """Tell it the result."""

    @abstractmethod
    def receive(self) -> Any:
        """The answer to the last request, or `SILENCE` if none comes within about 10 ms.

        Raises `Forfeit` if the process reports a fault or sends nonsense, and `EOFError` if it
        has closed its end.
        """


def garbled() -> Forfeit:
    return Forfeit(Fault(FaultKind.CRASH, "It wrote over its connection to the game."))
