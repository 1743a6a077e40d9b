"""An agent in another process, as the game system sees it."""

import contextlib
import random
from time import monotonic
from typing import Any

import attrs

from aig.core.agent import Remote
from aig.core.game import AnyGame
from aig.core.result import FaultKind, Forfeit, MatchResult
from aig.core.view import StateView
from aig.entrants.isolation.channel import fit_to_keep
from aig.entrants.isolation.limits import Allowance, Clock
from aig.entrants.isolation.pipe_channel import PipeChannel
from aig.entrants.isolation.requests import Compile
from aig.entrants.isolation.supervisor import Supervisor

_NOT_COMPILED = "Its search does not compile, and is far slower in Python. `aig check` says why."


class IsolatedAgent(Remote):
    """Passes on its own seat's views and events, and nothing else. It keeps the agent's clock."""

    def __init__(self, game: AnyGame, supervisor: Supervisor, seed: int) -> None:
        self._game = game
        self._unpack = game.commands.unpack
        self._supervisor = supervisor
        self._channel = supervisor.process.channel
        self._seed = seed
        self._clock = Clock(supervisor.limits)
        self._searches_in_python = False

    def on_start(self, state_view: StateView[Any]) -> None:
        if self._supervisor.compiles:
            self._compile(state_view)
        overrun = FaultKind.LOAD if self._channel.loads_at_start else FaultKind.TIMEOUT
        allowance = Allowance.to("start", self._supervisor.limits.load, overrun)
        self._channel.start(state_view, self._seed, allowance.cpu)
        self._supervisor.wait(allowance)
        self._supervisor.between_requests = self._clock

    def _compile(self, view: StateView[Any]) -> None:
        """On a slow machine, compiling a search takes longer than an agent has to start."""
        assert isinstance(self._channel, PipeChannel)
        game, seat = self._game, view._seat
        state = game.start(seat.count, random.Random(0))
        if seat.legal is not None:
            seat = seat.with_legal_in(game, state)
        practice = game.view_type._of(game.observe(state, seat.index), 0, seat)
        allowance = Allowance.to("compile", self._supervisor.limits.build, FaultKind.LOAD)
        self._channel.send(
            Compile(self._channel.start_request(practice, self._seed, allowance.cpu))
        )
        self._searches_in_python = self._supervisor.wait(allowance) is False

    def show(self, state_view: StateView[Any]) -> None:
        supervisor = self._supervisor
        supervisor.frame, supervisor.spent, self._shown = state_view._frame, 0.0, monotonic()
        events = list(self.observer) if self.observer._queue else ()
        self._channel.decide(state_view, events, self._clock.begin_decision(), supervisor.own_clock)

    def answer(self) -> Any:
        may_sleep = self._clock.sleep
        try:
            return self._unpack(self._supervisor.wait(self._clock))
        except Forfeit as forfeit:
            if self._searches_in_python and (fault := forfeit.fault).kind is FaultKind.TIMEOUT:
                forfeit.fault = attrs.evolve(fault, message=f"{fault.message} {_NOT_COMPILED}")
            raise
        finally:
            if self._supervisor.spent or self._clock.sleep < may_sleep:
                self._note_time(may_sleep - self._clock.sleep)

    def on_end(self, result: MatchResult) -> None:
        supervisor = self._supervisor
        supervisor.frame, supervisor.spent = result.frames, 0.0
        supervisor.settle(Allowance.to("finish", supervisor.limits.load))
        supervisor.activity.seconds += supervisor.spent
        self._channel.end(list(self.observer), result)
        supervisor.wait(Allowance.to("finish", supervisor.limits.load))
        supervisor.survey()

    def _where_it_returned(self) -> str:
        supervisor = self._supervisor
        if self._channel.ask_where_it_returned():
            with contextlib.suppress(Forfeit):
                lines = supervisor.wait(Allowance.to("finish", supervisor.limits.load))
                return fit_to_keep(lines) if isinstance(lines, str) else ""
        return ""

    def _note_time(self, slept: float) -> None:
        """What was just charged may include earlier decisions that were too quick to be timed."""
        supervisor = self._supervisor
        own = min(supervisor.spent, monotonic() - self._shown)
        supervisor.activity.note_decision(supervisor.frame, own, slept)
        supervisor.activity.seconds += supervisor.spent - own
