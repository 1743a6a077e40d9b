"""An agent in another process, as the game system sees it."""

import pickle
import sys
from collections.abc import Callable
from typing import Any

import cloudpickle

from aig.core.agent import Remote
from aig.core.commands import Choice
from aig.core.errors import Breakdown
from aig.core.game import AnyGame
from aig.core.result import MatchResult
from aig.core.view import StateView
from aig.runtime.isolation import wire
from aig.runtime.isolation.mailbox import ASKED, PIPED, TURN
from aig.runtime.isolation.warden import Warden


class Proxy(Remote):
    """Passes on its own seat's sights and events, and nothing else. It keeps the chess clock."""

    def __init__(self, game: AnyGame, warden: Warden, seed: int) -> None:
        self._game = game
        self._warden = warden
        self._seed = seed
        self._mailbox, self._ring = warden.process.mailbox, warden.process.ring
        self._words = self._mailbox.words
        self._decisions = 0
        """Since the warden last credited their increments."""
        self._unsent: bytes | None = None
        """A request that did not fit into the mailbox."""
        self._choices = game.commands.all if isinstance(game.commands, Choice) else ()
        # The classes of a script or a notebook cannot be imported, so they have to go by value.
        game_type = type(game)
        importable = getattr(sys.modules.get(game_type.__module__), game_type.__qualname__, None)
        by_name = importable is game_type and game_type.__module__ != "__main__"
        self._dumps: Callable[[object], bytes] = pickle.dumps if by_name else cloudpickle.dumps

    def on_start(self, state_view: StateView[Any]) -> None:
        warden, limits = self._warden, self._warden.limits
        seat, sight = state_view._seat, state_view.sight
        start = self._seed, (seat.options, seat.index, seat.count), self._game.dt, sight
        self._post = self._mailbox.poster(sight)
        self._events = self.observer._queue
        warden.allow(limits.load, limits.load, f"the limit of {limits.load:g} s to start")
        warden.ask(wire.request(self._pickle(start)))
        clock = f"its clock of {limits.clock:g} s plus {limits.increment * 1000:g} ms a frame"
        warden.allow(limits.clock, limits.sleep, clock)

    def show(self, sight: Any, frame: int) -> None:
        self._frame, post = frame, self._post
        self._decisions += 1
        posted = post(sight, frame)
        if posted and not self._events:
            self._words[TURN] = ASKED
            return
        request = frame, list(self.observer), sight
        content = self._pickle(request[:2] if posted else request)
        if self._mailbox.post_pickle(content):
            self._words[TURN] = ASKED
        else:
            self._words[TURN] = PIPED
            self._unsent = wire.request(self._pickle(request) if posted else content)

    def answer(self) -> Any:
        number = self._words[TURN]
        if number == ASKED:
            number = self._mailbox.await_answer(self._ring)
        if number >= 0:
            try:
                return self._choices[number]
            except IndexError:
                self._warden.garbled()
        decisions, request = self._decisions, self._unsent
        self._decisions, self._unsent, self._warden.frame = 0, None, self._frame
        return self._game.commands.unpack(self._warden.decision(decisions, request))

    def on_end(self, result: MatchResult) -> None:
        warden, limits = self._warden, self._warden.limits
        warden.frame = result.frames
        warden.allow(limits.load, limits.load, f"the limit of {limits.load:g} s to finish")
        warden.part(wire.request(self._pickle((None, list(self.observer), result))))

    def _pickle(self, message: object) -> bytes:
        try:
            return self._dumps(message)
        except Exception as error:
            raise Breakdown(
                f"A sight, an event or the details of {self._game.name} cannot be sent to an"
                f" agent's process ({error}). Make them of plain data, and of classes defined at"
                " the top of a module."
            ) from None
