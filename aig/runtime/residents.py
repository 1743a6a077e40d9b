"""Submissions that run in our own process, where prints are live and breakpoints work."""

import sys
import time
from collections.abc import Callable
from typing import Any

from aig.core.agent import AnyAgent
from aig.core.game import AnyGame
from aig.core.result import Fault, Forfeit
from aig.core.system import stops_everything
from aig.runtime.chance import Dice, borrowed_generators
from aig.runtime.conduct import Conduct, Footprint, Tap
from aig.runtime.submissions import LOADING_SEED, Candidate, Room, Submission, candidates


class Resident:
    """A freshly loaded submission, whose `agent` enters its room for each call.

    With a seed, it has the global generators to itself, as it would in a process of its own.
    Raises `Forfeit` if it cannot be loaded.
    """

    def __init__(self, submission: Submission, game: AnyGame, seed: int | None = None) -> None:
        self.conduct = Conduct()
        self.footprint = Footprint()
        self._room = Room(submission, type(game), self.footprint)
        self._frame = 0
        self.dice = None if seed is None else Dice(LOADING_SEED)
        self._gambles = True
        (agent_type,) = _loading(self._inside, self._room.load).values()
        self.dice = None if seed is None else Dice(seed)
        self.agent: AnyAgent = _loading(self._inside, agent_type)
        # Swapping the generators' states takes longer than most decisions, and few agents need it.
        self._gambles = self._room.mentions("random")
        self._house()

    def _house(self) -> None:
        agent = self.agent
        on_start, decide, on_end = agent.on_start, agent.decide, agent.on_end

        def timed_decide(state_view: Any, *arguments: Any, **named: Any) -> Any:
            if self._room.is_entered:  # It is calling itself.
                return decide(state_view, *arguments, **named)
            self._frame, began = state_view.frame, time.perf_counter()
            try:
                return self._inside(decide, state_view, *arguments, *named.values())
            finally:
                self.conduct.note_decision(self._frame, time.perf_counter() - began)

        vars(agent).update(
            on_start=lambda state_view: self._inside(on_start, state_view),
            decide=timed_decide,
            on_end=lambda result: self._inside(on_end, result),
        )

    def _inside(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self.dice and self._gambles:
            self.dice.take()
        stdout = sys.stdout
        sys.stdout = Tap(self._hear, stdout)
        try:
            with self._room:
                return function(*arguments)
        finally:
            sys.stdout = stdout

    def _hear(self, text: str) -> None:
        self.conduct.note_output(self._frame, text)


def inspect_here(submission: Submission, game: AnyGame, footprint: Footprint) -> list[Candidate]:
    """The agents in a submission. Raises `Forfeit` if it cannot be loaded."""
    room = Room(submission, type(game), footprint)
    with borrowed_generators(), room:
        Dice(LOADING_SEED)
        return candidates(_loading(room.load))


def _loading(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except BaseException as error:
        if stops_everything(error):
            raise
        raise Forfeit(Fault.from_error(error, 0, loading=True)) from error
