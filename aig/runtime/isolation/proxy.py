"""An agent in another process, as the game system sees it."""

import pickle
import sys
from typing import Any

import cloudpickle

from aig.core.agent import Agent
from aig.core.game import AnyGame
from aig.core.result import MatchResult
from aig.core.view import StateView
from aig.runtime.isolation import wire
from aig.runtime.isolation.warden import Warden


class Proxy(Agent[Any]):
    """Passes on its own seat's sights and events, and nothing else. It keeps the chess clock."""

    def __init__(self, game: AnyGame, warden: Warden, seed: int) -> None:
        self._game = game
        self._warden = warden
        self._seed = seed
        self._unpack = game.commands.unpack
        # The classes of a script or a notebook cannot be imported, so they have to go by value.
        game_type = type(game)
        importable = getattr(sys.modules.get(game_type.__module__), game_type.__qualname__, None)
        by_name = importable is game_type and game_type.__module__ != "__main__"
        self._dumps = pickle.dumps if by_name else cloudpickle.dumps

    def on_start(self, state_view: StateView[Any]) -> None:
        warden, limits = self._warden, self._warden.limits
        seat, sight = state_view._seat, state_view.sight
        start = self._seed, (seat.options, seat.index, seat.count), self._game.dt, sight
        self._pack = wire.Layout(sight).pack
        warden.allow(limits.load, limits.load, f"the limit of {limits.load:g} s to start")
        warden.ask(wire.request(start, self._dumps))
        clock = f"its clock of {limits.clock:g} s plus {limits.increment * 1000:g} ms a frame"
        warden.allow(limits.clock, limits.sleep, clock)

    def decide(self, state_view: StateView[Any], dt: float) -> Any:
        frame, sight = state_view._frame, state_view._sight
        request = None if self.observer._queue else self._pack(frame, sight)
        request = request or wire.request((frame, sight, list(self.observer)), self._dumps)
        return self._unpack(self._warden.decide(frame, request))

    def on_end(self, result: MatchResult) -> None:
        warden, limits = self._warden, self._warden.limits
        warden.frame = result.frames
        warden.allow(limits.load, limits.load, f"the limit of {limits.load:g} s to finish")
        answer = warden.ask(wire.request((None, result, list(self.observer)), self._dumps))
        warden.drew = answer is not False
        warden.look()
